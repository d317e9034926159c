"""Choosing what the banner says, and the remedy that it offers."""

from collections.abc import Callable
from functools import partial

from ...engine.document.create import with_automatic_gamma
from ...engine.document.document import Document
from ..store import Store
from ..workbench import CANCELLED, Workbench
from .notices import Message
from .tools import TOOLS


def message_for(store: Store, workbench: Workbench) -> Message | None:
    document, scene = store.document, workbench.scene
    settings = document.settings
    if workbench.compiling:
        return Message("Compiling the solvers, which happens only once. You can place points meanwhile.")
    if document.loaded is not None:
        kept = "the points that it stores" if settings.loss != "hinge" else "its support vectors"
        placed = ""
        if settings.regression and settings.loss == "hinge":
            placed = " Their targets are not stored, so each is placed ε from its prediction."
        text = f"A saved model, shown with {kept}.{placed} To edit it, retrain it on these points alone."
        return Message(text, False, "Retrain", store.retrain)
    if not len(document):
        return Message("The canvas is empty. Click to add points, or choose one of the Examples.")
    if scene is None or not store.choices.style.model:
        return None
    if scene.message == CANCELLED:
        return Message(CANCELLED, True, "Train again", workbench.retrain)
    if scene.message:
        if settings.hard and "margin" in scene.message:
            return Message(scene.message, True, "Allow slack", partial(store.set, "Allow slack", hard_margin=False))
        return Message(scene.message, True, *_remedy(store, scene.message))
    if workbench.model is not None and workbench.model.outcome.notices:
        text = "\n".join(notice.text for notice in workbench.model.outcome.notices)
        return Message(text, True, *_remedy(store, text))
    if store.is_placeholder and store.choices.lab is None:
        return Message(next(tool.hint for tool in TOOLS if tool.name == store.choices.tool))
    return None


def _remedy(store: Store, text: str) -> tuple[str, Callable[[], None] | None]:
    """A button for the first remedy that the text itself proposes."""
    settings, text = store.document.settings, text.lower()
    if "solver auto" in text and settings.solver != "auto":
        return "Use auto", partial(store.set, "Change solver", solver="auto")
    if ("scale the" in text or "scale them" in text) and settings.scale == "none":
        return "Standardise", partial(store.edit, "Standardise", _standardised)
    return "", None


def _standardised(document: Document) -> Document:
    return with_automatic_gamma(document.with_settings(scale="standard"))
