"""The change of settings that answers each kind of error or notice."""

from collections.abc import Callable
from functools import partial
from typing import Any

from ...engine.base.errors import Remedy
from ...engine.document.create import with_automatic_gamma
from ...engine.document.document import Document
from ...engine.losses.hinge import LOSS as HINGE
from ...engine.solvers.auto import AUTO
from ..store import Store

Button = tuple[str, Callable[[], None]]  # a title and an action

_CHANGES: dict[Remedy | None, tuple[str, dict[str, Any]]] = {
    Remedy.ALLOW_SLACK: ("Use a soft margin", {"hard_margin": False}),
    Remedy.USE_AUTO_SOLVER: ("Use the automatic solver", {"solver": AUTO.name}),
    Remedy.USE_HINGE_LOSS: ("Use the SVM's loss", {"loss": HINGE.name}),
}


def settings_remedy(store: Store, remedy: Remedy | None) -> Button | None:
    """A button that applies the remedy, or None if it is not a setting or is in use already."""
    settings = store.document.settings
    if remedy is Remedy.SCALE_FEATURES and settings.scale == "none":
        return "Standardise", partial(store.edit, "Standardise", _standardised)
    title, changes = _CHANGES.get(remedy, ("", {}))
    if all(settings.value_of(name) == value for name, value in changes.items()):
        return None
    return title, partial(store.set, title, **changes)


def _standardised(document: Document) -> Document:
    return with_automatic_gamma(document.with_settings(scale="standard"))
