"""What the labs compute. A module with a `LAB` adds one to the window and to `svmlab lab`."""

from collections.abc import Mapping
from typing import Any

from ..base.registry import Registry
from ..document.document import Document
from ..runtime.user_solver.source import UserSolver
from ..runtime.work import Work
from ..scene.field import Viewport
from .lab import GROUP_PACKAGES, GROUPS, Lab, LabInput, LabResult, UnsuitablePoints
from .variants import require_variants

LABS: Registry[Lab] = Registry("lab", __name__, "LAB", GROUP_PACKAGES)

__all__ = ["GROUPS", "LABS", "Lab", "LabInput", "LabResult", "UnsuitablePoints", "run_lab"]

_caches: dict[str, dict[str, Any]] = {}
_finished: dict[str, dict[str, list[tuple[Any, Any]]]] = {}


def run_lab(
    name: str, document: Document, options: Mapping[str, Any], view: Viewport, user_solver: UserSolver | None = None
) -> Work[LabResult]:
    """Run a lab by its name. Only the last lab's cache is kept, but every lab's finished experiments are."""
    lab = LABS.named(name)
    if document.loaded is not None and lab.example is not None and not lab.takes_saved_model:
        raise UnsuitablePoints(
            "This lab trains on the points, and a saved model does not hold all of its training points. "
            "Open its training data, or use other points."
        )
    if lab.example is not None:  # any other lab has data of its own
        require_variants(document, lab.takes)
    cache = _caches.get(name, {})
    _caches.clear()
    _caches[name] = cache
    return lab.compute(LabInput(document, options, view, cache, _finished.setdefault(name, {}), user_solver))
