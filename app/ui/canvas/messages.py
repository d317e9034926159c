"""Choosing what the banner says, and the remedy that it offers."""

from collections.abc import Callable, Iterable
from functools import partial

from ...engine.base.errors import Remedy
from ...engine.document.create import with_automatic_gamma
from ...engine.document.document import Document
from ...engine.solvers.auto import AUTO
from ..store import Store
from ..workbench import Workbench
from .notices import Message
from .tools import TOOLS


def message_for(store: Store, workbench: Workbench) -> Message | None:
    document, scene = store.document, workbench.scene
    settings = document.settings
    if workbench.compiling:
        return Message("Compiling the solvers, which happens only once. You can place points meanwhile.")
    if document.loaded is not None:
        kept = "the points that it stores" if not settings.loss_function.has_support_vectors else "its support vectors"
        placed = ""
        if settings.task.is_regression and settings.loss_function.has_support_vectors:
            placed = " Their targets are not stored, so each is placed ε from its prediction."
        text = f"A saved model, shown with {kept}.{placed} To edit it, retrain it on these points alone."
        return Message(text, False, "Retrain", store.retrain)
    if not len(document):
        return Message("The canvas is empty. Click to add points, or choose one of the Examples.")
    if scene is None or not store.view_state.style.shows_model:
        return None
    if scene.message:
        return Message(scene.message, True, *_remedy_button(store, workbench, [scene.remedy]))
    if workbench.model is not None and (notices := workbench.model.outcome.notices):
        text = "\n".join(notice.text for notice in notices)
        return Message(text, True, *_remedy_button(store, workbench, [notice.remedy for notice in notices]))
    if store.is_placeholder and store.view_state.lab is None:
        return Message(next(tool.hint for tool in TOOLS if tool.name == store.view_state.tool))
    return None


def _remedy_button(
    store: Store, workbench: Workbench, remedies: Iterable[Remedy | None]
) -> tuple[str, Callable[[], None] | None]:
    """The title and the action of a button for the first of the remedies that is not in use already."""
    for remedy in remedies:
        match remedy:
            case Remedy.TRAIN_AGAIN:
                return "Train again", workbench.retrain
            case Remedy.ALLOW_SLACK:
                return "Allow slack", partial(store.set, "Allow slack", hard_margin=False)
            case Remedy.USE_AUTO_SOLVER:
                return "Use auto", partial(store.set, "Change solver", solver=AUTO.name)
            case Remedy.SCALE_FEATURES if store.document.settings.scale == "none":
                return "Standardise", partial(store.edit, "Standardise", _standardised)
    return "", None


def _standardised(document: Document) -> Document:
    return with_automatic_gamma(document.with_settings(scale="standard"))
