"""Moving through a lesson, while the user's own work waits."""

from dataclasses import dataclass, replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from ...engine.document.lesson import Lesson, Step
from ..files.recovery import Recovery
from ..labs.pane import LabPane
from ..store import DEFAULT_LAYERS, StepFocus, Store, ViewState

_STEP_CHOICES = ("lab", "layers", "tool", "current_class", "convention")


@dataclass(frozen=True)
class _Home:
    """What a step displaces, beside the document."""

    choices: dict[str, Any]
    options: dict[str, dict[str, Any]]
    recovery: Recovery | None  # of unsaved work


class LessonPlayer(QObject):
    """A lesson may be open with no step on the canvas: while it is recorded, or after a file was opened."""

    changed = Signal()
    about_to_switch = Signal()  # what is on the canvas, for a step or from one
    pin_requested = Signal(object)  # the document of a step's pinned model

    def __init__(self, store: Store, labs: LabPane, parent: QObject) -> None:
        super().__init__(parent)
        self._store, self._labs = store, labs
        self._home: _Home | None = None
        self.lesson: Lesson | None = None
        self.index, self.revealed = 0, False

    @property
    def steps(self) -> tuple[Step, ...]:
        return () if self.lesson is None else self.lesson.steps

    @property
    def step(self) -> Step | None:
        return self.steps[self.index] if self.steps else None

    @property
    def on_step(self) -> bool:
        return self._home is not None

    @property
    def hides_answer(self) -> bool:
        return self.step is not None and bool(self.step.answer.strip()) and not self.revealed

    @property
    def hides_lab_answer(self) -> bool:
        """Whether the open lab is the step's, and its conclusion waits for the step's answer."""
        view_state = self._store.view_state
        return view_state.step_controls is not None and view_state.focus is not None and view_state.focus.hides_answer

    def start(self, lesson: Lesson) -> None:
        self.lesson = lesson
        self.go(0)
        if soon := next((step for step in lesson.steps if step.lab is not None), None):
            self._labs.warm_up(str(soon.lab), soon.document, soon.options)

    def go(self, index: int) -> None:
        """Show a step as it was recorded."""
        if 0 <= index < len(self.steps):
            self.index, self.revealed = index, False
            self._show(self.steps[index], "Go to step")

    def reset(self) -> None:
        if self.step is not None:
            self.revealed = False
            self._show(self.step, "Reset step")

    def advance(self) -> None:
        """A clicker has one button for both the answer and the next step."""
        if self.hides_answer:
            self.reveal()
        else:
            self.go(self.index + 1)

    def back(self) -> None:
        self.go(self.index - 1)

    def reveal(self) -> None:
        self.revealed = True
        self._refocus()

    def revise(self, lesson: Lesson, index: int) -> None:
        """Take an edited lesson, and leave the canvas alone."""
        self.lesson, self.index = lesson, index
        self._refocus()

    def captured(self, step: Step) -> Step:
        """`step`, with what is on screen."""
        view_state = self._store.view_state
        return replace(
            step,
            document=self._store.document,
            lab=view_state.lab,
            options=dict(self._labs.options),
            layers=view_state.layers,
            convention=view_state.convention,
        )

    def stop(self) -> None:
        self.lesson, self.index = None, 0
        self.restore_own_work()
        self.changed.emit()

    def restore_own_work(self) -> None:
        """Bring back the user's own work. The lesson stays open."""
        self._finish_typing()
        home, self._home = self._home, None
        if home is None:
            return
        self.about_to_switch.emit()
        self._labs.close_lab()
        self._labs.kept_options = home.options
        self._store.set_view_state(focus=None, **{**home.choices, "current_class": 0})
        self._store.give_back()
        self._store.set_view_state(current_class=home.choices["current_class"])
        self._labs.open_lab()
        self._labs.canvas.setFocus()
        if home.recovery is not None:
            home.recovery.close(keep_unsaved=False)
            home.recovery.deleteLater()
        self.changed.emit()

    def _show(self, step: Step, undo_title: str) -> None:
        self._finish_typing()
        store, labs = self._store, self._labs
        self.about_to_switch.emit()
        labs.close_lab()
        if self._home is None:
            own = {name: getattr(store.view_state, name) for name in _STEP_CHOICES}
            self._home = _Home(own, labs.kept_options, self._safeguard())
        labs.kept_options = {} if step.lab is None else {step.lab: dict(step.options)}
        store.borrow(step.document, undo_title)
        layers = DEFAULT_LAYERS if step.layers is None else step.layers
        shown = ViewState(lab=step.lab, layers=layers, convention=step.convention)
        store.set_view_state(focus=self._focus(step), **{name: getattr(shown, name) for name in _STEP_CHOICES})
        labs.open_lab()
        if step.pinned is not None:
            self.pin_requested.emit(step.pinned)
        (labs.canvas if store.view_state.has_canvas else labs).setFocus()
        self.changed.emit()

    def _focus(self, step: Step) -> StepFocus:
        return StepFocus(step.lab, frozenset(step.controls), self.hides_answer)

    def _refocus(self) -> None:
        if self.on_step and self.step is not None:
            self._store.set_view_state(focus=self._focus(self.step))
        self.changed.emit()

    def _safeguard(self) -> Recovery | None:
        """Unsaved work must outlive a crash during the lesson too."""
        if not self._store.modified:
            return None
        own = Store(self._store.document)
        own.reset(own.document, saved=False)
        recovery = Recovery(own, self)
        recovery.keep()
        return recovery

    def _finish_typing(self) -> None:
        """A field commits as it loses the focus, which must not happen on the next document."""
        if (focused := self._labs.window().focusWidget()) is not None:
            focused.clearFocus()
