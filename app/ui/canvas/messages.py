"""Choosing what the banner says, and the remedy that it offers."""

from collections.abc import Callable, Iterable
from functools import partial

from ...engine.base.errors import Remedy
from ...engine.base.task import Task
from ...engine.kernels.gaussian import Gaussian
from ...engine.labs import LABS
from ...engine.scene.cautions import restates, threshold_warning
from ...engine.scene.concerns import Concern
from ...engine.scene.loaded_roles import is_on_stored_rows
from ...engine.svm.model import NoticeKind
from ..store import Store
from ..workbench import Workbench
from .notices import Message
from .remedies import Button, settings_remedy, task_button
from .tools import tool_hint

_EVALUATION_LAB = "evaluation"


def message_for(store: Store, workbench: Workbench, beside: Concern | None = None) -> Message | None:
    """The state of the fit, without what the concern that is shown `beside` it says already."""
    document, scene = store.document, workbench.scene
    settings = document.settings
    if store.view_state.solution_hidden and len(document):
        return Message("The solution is hidden.", False, "Reveal", partial(store.set_view_state, solution_hidden=False))
    if workbench.compiling:
        return Message("This model needs the compiled solvers. Compiling them happens only once.")
    if document.loaded is not None and not is_on_stored_rows(document):
        text = "A fitted model, shown as it is. To edit it, retrain it on these points."
        return Message(text, False, "Retrain", store.retrain)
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
    if scene.remedy is Remedy.DETECT_NOVELTY:
        offer = "With one class, novelty detection can find the region in which its points lie."
        return Message(f"{scene.message}\n{offer}", True, *task_button(store, "Detect novelty", Task.NOVELTY))
    if scene.message:
        return Message(scene.message, True, *_remedy_button(store, workbench, [scene.remedy]))
    notices = [] if workbench.model is None else [n for n in workbench.model.outcome.notices if not restates(n, beside)]
    if not store.borrowing and (warning := threshold_warning(scene)):
        return _stale_threshold_message(store, "\n".join([warning, *(notice.text for notice in notices)]))
    if workbench.model is not None and notices:
        text = "\n".join(notice.text for notice in notices)
        if (
            settings.task.is_novelty
            and workbench.model.outcome.notice(NoticeKind.FLAT)
            and settings.kernel != Gaussian.name
        ):
            title = "Use the Gaussian kernel"
            return Message(text, True, title, partial(store.set, title, kernel=Gaussian.name))
        return Message(text, True, *_remedy_button(store, workbench, [notice.remedy for notice in notices]))
    if store.is_placeholder and store.view_state.lab is None:
        return Message(tool_hint(store))
    return None


def _stale_threshold_message(store: Store, text: str) -> Message:
    def setting(title: str, threshold: float) -> Button:
        return title, partial(store.edit, title, lambda document: document.with_threshold(threshold))

    keep = setting("Keep it", store.document.settings.threshold)
    return Message(text, True, *setting("Reset the threshold", 0.0), (keep,))


def concern_to_announce(store: Store, workbench: Workbench) -> Concern | None:
    """A poor score on real data. For drawn points and in labs, a poor model is often the very point."""
    document, view_state, score = store.document, store.view_state, workbench.score
    if score is None or view_state.lab is not None or view_state.solution_hidden or store.borrowing:
        return None
    return score.concern if document.is_table or document.test is not None else None


def concern_message(store: Store, concern: Concern, state: Message | None, close: Callable[[], None]) -> Message:
    """The concern with its remedies. A warning about the fit that has a remedy may be the cause, and goes with it."""
    text, buttons = concern.text, list[Button]()
    if state is not None and state.is_warning:
        text = f"{text}\n{state.text}"
    if state is not None and state.is_warning and state.action is not None:
        buttons.append((state.button_title, state.action))
    elif concern.weights_may_help and store.document.loaded is None:
        buttons.append(("Balance classes", partial(store.set, "Balance classes", class_weight="balanced")))
    if _EVALUATION_LAB in LABS:
        buttons.append(("Evaluate", partial(store.set_view_state, lab=_EVALUATION_LAB)))
    (title, action), *further = *buttons, ("Close", close)
    return Message(text, True, title, action, tuple(further))


def _remedy_button(
    store: Store, workbench: Workbench, remedies: Iterable[Remedy | None]
) -> tuple[str, Callable[[], None] | None]:
    """The title and the action of a button for the first of the remedies that is not in use already."""
    for remedy in remedies:
        if remedy is Remedy.TRAIN_AGAIN:
            return "Train again", workbench.retrain
        if (button := settings_remedy(store, remedy)) is not None:
            return button
    return "", None
