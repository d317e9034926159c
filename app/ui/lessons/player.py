"""Moves through a lesson, and sets the user's own work aside meanwhile."""

from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, Signal

from ...engine.document.document import Document
from ...engine.document.lesson import Lesson, Step, StepState
from ...engine.document.saved_view import SavedView
from ...engine.labs import LABS
from ..canvas.canvas import Canvas
from ..canvas.comparison import Comparison
from ..labs.pane import LabPane
from ..labs.view_keeper import ViewKeeper
from ..store import Store
from ..view_state import StepFocus, ViewState
from ..workbench import Workbench
from .autoplay import Autoplay
from .goal_tracker import GoalTracker


@dataclass(frozen=True)
class _OwnWork:
    """What a step displaces, apart from the document, which the store keeps."""

    view: SavedView
    tool: str
    current_class: int
    options: dict[str, dict[str, Any]]  # of every lab
    pinned: Document | None  # of the pinned model


class LessonPlayer(QObject):
    """Shows the steps of the open lesson. `advance` takes each through its stages: start, playing, and answer.

    A lesson may be open with no step on the canvas: while it is recorded, or after a file was opened.
    """

    changed = Signal()
    about_to_switch = Signal()  # the canvas is about to show another step, or the user's own work

    def __init__(
        self,
        store: Store,
        canvas: Canvas,
        labs: LabPane,
        comparison: Comparison,
        parent: QObject,
        *,
        workbench: Workbench,
    ) -> None:
        super().__init__(parent)
        self._store, self._canvas, self._labs, self._comparison = store, canvas, labs, comparison
        self._view_keeper = ViewKeeper(store, canvas, labs)
        self._own_work: _OwnWork | None = None
        self._shown_lab: str | None = None  # of the state that the step has put on screen
        self.lesson: Lesson | None = None
        self.index, self.played, self.revealed = 0, False, False
        self.autoplay, self.goal = Autoplay(labs, self), GoalTracker(store, workbench, labs, self)
        self.autoplay.ended.connect(self.changed)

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
    def busy(self) -> bool:
        return self.autoplay.playing

    @property
    def hides_answer(self) -> bool:
        return self.step is not None and self.step.has_answer and not self.revealed

    @property
    def will_play(self) -> bool:
        """Whether the next `advance` plays the lab's sequence."""
        step, lab = self.step, self._store.view_state.lab
        if step is None or not step.plays or self.played or self.revealed:
            return False
        return lab is not None and lab == step.view.lab and LABS[lab].sequence_option is not None

    @property
    def can_advance(self) -> bool:
        return self.will_play or self.autoplay.can_skip or self.hides_answer or self.index + 1 < len(self.steps)

    @property
    def can_go_back(self) -> bool:
        return self.played or self.revealed or self.index > 0

    def start(self, lesson: Lesson) -> None:
        self.lesson = lesson
        self.go_to(0)
        if step := next((step for step in lesson.steps if step.view.lab is not None), None):
            self._labs.warm_up(str(step.view.lab), step.document, step.view.options)

    def go_to(self, index: int) -> None:
        """Show a step as it was recorded."""
        if 0 <= index < len(self.steps):
            self.index = index
            self._restart("Go to step")

    def reset(self) -> None:
        self._restart("Reset step")

    def advance(self) -> None:
        """Play, skip to the end of playing, reveal the answer, or go on: a clicker has one button for them all."""
        if self.autoplay.can_skip:
            self.autoplay.skip_to_end()
            self.changed.emit()
        elif self.will_play:
            self.played = True
            self.autoplay.start()
            self.changed.emit()
        elif self.hides_answer:
            self.reveal()
        else:
            self.go_to(self.index + 1)

    def back(self) -> None:
        """Take back the answer and the playing, or else go to the previous step."""
        step = self.step
        if step is None or not (self.played or self.revealed):
            self.go_to(self.index - 1)
        elif self.played or step.answer_state is not None:
            self.played = self.revealed = False
            self._show_state(step.start, "Hide answer")
        else:
            self.show_answer_text(False)

    def reveal(self) -> None:
        """Show the answer, and the state that was recorded for it."""
        if self.step is not None and self.step.answer_state is not None:
            self.revealed = True
            self._show_state(self.step.answer_state, "Show answer")
        else:
            self.show_answer_text(True)

    def show_answer_text(self, revealed: bool) -> None:
        """Show or hide the text of the answer, and leave the picture alone."""
        self.revealed = revealed
        self._report()

    def set_lesson(self, lesson: Lesson, index: int) -> None:
        """Replace the lesson with an edited one, and leave the canvas alone."""
        self.lesson, self.index = lesson, index
        self._report()

    def mark_recorded(self, *, answer: bool) -> None:
        """What is on screen has just become the step's start, or its answer."""
        self.autoplay.stop()
        self._shown_lab, self.played = self._store.view_state.lab, False
        self.show_answer_text(answer)

    def stop(self) -> None:
        self.lesson, self.index = None, 0
        self.played = self.revealed = False
        self.restore_own_work()
        self._report()

    def close(self) -> None:
        """Stop for good, as the window closes."""
        self.goal.blockSignals(True)
        self.stop()

    def restore_own_work(self) -> None:
        """Bring back the user's own work. The lesson stays open."""
        self._finish_typing()
        self.autoplay.stop()
        own_work, self._own_work = self._own_work, None
        if own_work is None:
            return
        self.about_to_switch.emit()
        self._comparison.unpin()
        self._labs.close_lab()
        self._labs.kept_options = own_work.options
        # The lab changes first, since opening one would put its example in place of the user's untouched points.
        self._store.set_view_state(focus=None, lab=own_work.view.lab, current_class=0)
        self._labs.close_lab()
        self._store.give_back()
        self._view_keeper.restore(own_work.view, tool=own_work.tool, current_class=own_work.current_class)
        if own_work.pinned is not None:
            self._comparison.pin_document(own_work.pinned)
        self._canvas.setFocus()
        self._report()

    def _restart(self, undo_title: str) -> None:
        if self.step is not None:
            self.played = self.revealed = False
            self._show_state(self.step.start, undo_title, afresh=True)

    def _show_state(self, state: StepState, undo_title: str, afresh: bool = False) -> None:
        """Within a step the lab stays open, so that the picture moves without a blank in between."""
        self._finish_typing()
        self.autoplay.stop()
        store, labs = self._store, self._labs
        self.about_to_switch.emit()
        if afresh or not self.on_step:
            self._set_own_work_aside()
        self._comparison.unpin()
        if afresh or store.document is not state.document or not store.borrowing:
            store.borrow(state.document, undo_title)
        self._shown_lab, usual = state.view.lab, ViewState()
        self._view_keeper.restore(state.view, focus=self._focus(), tool=usual.tool, current_class=usual.current_class)
        if state.pinned is not None:
            self._comparison.pin_document(state.pinned)
        (self._canvas if store.view_state.has_canvas else labs).setFocus()
        self._report()

    def _set_own_work_aside(self) -> None:
        """Close the lab and forget all labs' options. The first time, keep the user's view to restore later."""
        view, view_state, labs = self._view_keeper.capture(), self._store.view_state, self._labs
        labs.close_lab()
        if self._own_work is None:
            pinned = self._comparison.document
            self._own_work = _OwnWork(view, view_state.tool, view_state.current_class, labs.kept_options, pinned)
        labs.kept_options = {}

    def _focus(self) -> StepFocus | None:
        if (step := self.step) is None or not self.on_step:
            return None
        # A student's copy has questions without answers, which a lab's conclusion must not give away either.
        is_open_question = bool(step.question.strip()) and not step.has_answer
        return StepFocus(self._shown_lab, frozenset(step.controls), self.hides_answer or is_open_question)

    def _report(self) -> None:
        step = self.step
        if self.on_step:
            self._store.set_view_state(focus=self._focus())
        self.goal.track(*(((), None) if step is None else (step.goal, step.view.lab)))
        self.changed.emit()

    def _finish_typing(self) -> None:
        """Commit a half-typed field now, or it would commit to the next document as it loses the focus."""
        if (focused := self._labs.window().focusWidget()) is not None:
            focused.clearFocus()
            self._canvas.setFocus()  # or Qt would give the focus to the first tool, which then looks chosen
