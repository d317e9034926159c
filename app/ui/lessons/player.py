"""Moves through a lesson, and sets the user's own work aside meanwhile."""

from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from ...engine.document.document import Document
from ...engine.document.lesson import Lesson, Step
from ..canvas.comparison import Comparison
from ..labs.pane import LabPane
from ..store import DEFAULT_LAYERS, StepFocus, Store, ViewState

_STEP_FIELDS = ("lab", "layers", "tool", "current_class", "convention")


@dataclass(frozen=True)
class _OwnWork:
    """What a step displaces, apart from the document, which the store keeps."""

    view_state: dict[str, Any]
    options: dict[str, dict[str, Any]]
    pinned: Document | None  # of the pinned model


class LessonPlayer(QObject):
    """Shows the steps of the open lesson.

    A lesson may be open with no step on the canvas: while it is recorded, or after a file was opened.
    """

    changed = Signal()
    about_to_switch = Signal()  # the canvas is about to show another step, or the user's own work

    busy = False

    def close(self) -> None:
        self.stop()

    def __init__(
        self,
        store: Store,
        canvas: QWidget,
        labs: LabPane,
        comparison: Comparison,
        parent: QObject,
        *,
        workbench: QObject | None = None,
    ) -> None:
        super().__init__(parent)
        self._store, self._canvas, self._labs, self._comparison = store, canvas, labs, comparison
        self._own_work: _OwnWork | None = None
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
        return self._own_work is not None

    @property
    def hides_answer(self) -> bool:
        return self.step is not None and bool(self.step.answer.strip()) and not self.revealed

    def start(self, lesson: Lesson) -> None:
        self.lesson = lesson
        self.go_to(0)
        if first_in_lab := next((step for step in lesson.steps if step.lab is not None), None):
            self._labs.warm_up(str(first_in_lab.lab), first_in_lab.document, first_in_lab.options)

    def go_to(self, index: int) -> None:
        """Show a step as it was recorded."""
        if 0 <= index < len(self.steps):
            self.index, self.revealed = index, False
            self._show_step(self.steps[index], "Go to step")

    def reset(self) -> None:
        if self.step is not None:
            self.revealed = False
            self._show_step(self.step, "Reset step")

    def advance(self) -> None:
        """Reveal the answer, or else go to the next step: a clicker has one button for both."""
        if self.hides_answer:
            self.reveal()
        else:
            self.go_to(self.index + 1)

    def back(self) -> None:
        self.go_to(self.index - 1)

    def reveal(self) -> None:
        self.revealed = True
        self._update_focus()

    def set_lesson(self, lesson: Lesson, index: int) -> None:
        """Replace the lesson with an edited one, and leave the canvas alone."""
        self.lesson, self.index = lesson, index
        self._update_focus()

    def stop(self) -> None:
        self.lesson, self.index = None, 0
        self.restore_own_work()
        self.changed.emit()

    def restore_own_work(self) -> None:
        """Bring back the user's own work. The lesson stays open."""
        self._finish_typing()
        own_work, self._own_work = self._own_work, None
        if own_work is None:
            return
        self.about_to_switch.emit()
        self._comparison.unpin()
        self._labs.close_lab()
        self._labs.kept_options = own_work.options
        self._store.set_view_state(focus=None, **{**own_work.view_state, "current_class": 0})
        self._store.give_back()
        self._store.set_view_state(current_class=own_work.view_state["current_class"])
        self._labs.open_lab()
        if own_work.pinned is not None:
            self._comparison.pin_document(own_work.pinned)
        self._canvas.setFocus()
        self.changed.emit()

    def _show_step(self, step: Step, undo_title: str) -> None:
        self._finish_typing()
        store, labs = self._store, self._labs
        self.about_to_switch.emit()
        labs.close_lab()
        if self._own_work is None:
            own = {name: getattr(store.view_state, name) for name in _STEP_FIELDS}
            self._own_work = _OwnWork(own, labs.kept_options, self._comparison.document)
        self._comparison.unpin()
        labs.kept_options = {} if step.lab is None else {step.lab: dict(step.options)}
        store.borrow(step.document, undo_title)
        layers = DEFAULT_LAYERS if step.layers is None else step.layers
        shown = ViewState(lab=step.lab, layers=layers, convention=step.convention)
        store.set_view_state(focus=self._focus(step), **{name: getattr(shown, name) for name in _STEP_FIELDS})
        labs.open_lab()
        if step.pinned is not None:
            self._comparison.pin_document(step.pinned)
        (self._canvas if store.view_state.has_canvas else labs).setFocus()
        self.changed.emit()

    def _focus(self, step: Step) -> StepFocus:
        return StepFocus(step.lab, frozenset(step.controls), self.hides_answer)

    def _update_focus(self) -> None:
        if self.on_step and self.step is not None:
            self._store.set_view_state(focus=self._focus(self.step))
        self.changed.emit()

    def _finish_typing(self) -> None:
        """Commit a half-typed field now, or it would commit to the next document as it loses the focus."""
        if (focused := self._labs.window().focusWidget()) is not None:
            focused.clearFocus()
