"""The change that answers each kind of error or notice."""

from collections.abc import Callable
from functools import partial
from typing import Any

from ...engine.base.errors import Remedy
from ...engine.base.formatting import format_number
from ...engine.base.task import Task
from ...engine.document.columns import with_task
from ...engine.document.create import with_automatic_gamma
from ...engine.document.document import Document
from ...engine.losses.hinge import LOSS as HINGE
from ...engine.scene.nu_form import raised_nu, workable_nu
from ...engine.solvers.auto import AUTO
from ..store import Store
from .commands import remove_weights

Button = tuple[str, Callable[[], None]]  # a title and an action

_CHANGES: dict[Remedy | None, tuple[str, dict[str, Any]]] = {
    Remedy.ALLOW_SLACK: ("Use a soft margin", {"hard_margin": False}),
    Remedy.USE_AUTO_SOLVER: ("Use the automatic solver", {"solver": AUTO.name}),
    Remedy.USE_HINGE_LOSS: ("Use the SVM's loss", {"loss": HINGE.name}),
}


def settings_remedy(store: Store, remedy: Remedy | None) -> Button | None:
    """A button that applies the remedy, or None if there is none or it is in use already."""
    document, settings = store.document, store.document.settings
    if remedy is Remedy.LOWER_NU and settings.uses_nu:
        return _nu_button(store, "Use", workable_nu(document))
    if remedy is Remedy.RAISE_NU and settings.uses_nu and (raised := raised_nu(document)) is not None:
        return _nu_button(store, "Try", raised)
    if remedy is Remedy.USE_C and settings.uses_nu:
        title = f"Use the equivalent {'ε' if settings.task.is_regression else 'C'}"
        return title, partial(store.nu_requested.emit, False)
    if remedy is Remedy.REMOVE_WEIGHTS and document.weights is not None:
        return "Remove the weights", partial(remove_weights, store)
    if remedy is Remedy.CLASSIFY and not settings.task.is_classification:
        return task_button(store, "Switch to Classify", Task.CLASSIFY)
    if remedy is Remedy.SCALE_FEATURES and settings.scale == "none":
        return "Standardise", partial(store.edit, "Standardise", _standardised)
    title, changes = _CHANGES.get(remedy, ("", {}))
    if all(settings.value_of(name) == value for name, value in changes.items()):
        return None
    return title, partial(store.set, title, **changes)


def task_button(store: Store, title: str, task: Task) -> Button:
    return title, partial(store.edit_problem, "Change task", partial(with_task, task=task))


def _nu_button(store: Store, verb: str, nu: float) -> Button:
    return f"{verb} ν = {format_number(nu)}", partial(store.set, "Change ν", nu=nu)


def _standardised(document: Document) -> Document:
    return with_automatic_gamma(document.with_settings(scale="standard"))
