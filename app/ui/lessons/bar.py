"""The strip above the canvas: where we are in the lesson, the caption, the question and the goal."""

from collections.abc import Mapping

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QHBoxLayout, QSizePolicy, QVBoxLayout

from ...engine.document.lesson import Step
from ..store import Store
from ..widgets import ElidedLabel, action_button, plain_label, set_help, small_button
from .caption import TEXT_SCALE, Caption, Paragraph
from .goal_bar import GoalBar
from .player import LessonPlayer

_BUTTONS = ("previous_step", "next_step", "reset_step", "close_lesson")


class LessonBar(QFrame):
    """Shows the current step's title and text, with buttons to move between steps."""

    def __init__(self, store: Store, player: LessonPlayer, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._store, self._player = store, player
        self._prepared: tuple[object, ...] = ()
        self.setObjectName("lesson")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.title, self.count, self.caption = ElidedLabel("step"), plain_label(role="muted"), Caption()
        self.own_work_note = plain_label("Your own points are showing. Reset shows the step’s.", "muted")
        self.goal = GoalBar(store, player.goal)
        self.reveal = small_button("Show answer", "", player.advance)
        self.reveal.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.buttons = {name: action_button(actions[name]) for name in _BUTTONS}
        previous, *others = self.buttons.values()
        row = QHBoxLayout()
        row.setSpacing(4)
        row.addWidget(self.title, 1)
        for widget in (self.own_work_note, self.reveal, previous, self.count, *others):
            row.addWidget(widget)
        self._column = column = QVBoxLayout(self)
        column.setSpacing(1)
        column.addLayout(row)
        column.addWidget(self.caption)
        column.addWidget(self.goal)
        player.changed.connect(self.refresh)
        store.view_state_changed.connect(self.refresh)

    def refresh(self) -> None:
        player, step, theme = self._player, self._player.step, self._store.view_state.theme
        self.setVisible(step is not None)
        if step is None:
            return
        self.title.setText(" ".join(step.title.split()))
        if (style := f"font-size: {theme.font(TEXT_SCALE).pixelSize()}px;") != self.title.styleSheet():
            self.title.setStyleSheet(style)
        self.count.setText(f"{player.index + 1} / {len(player.steps)}")
        self.count.setAccessibleName(f"Step {player.index + 1} of {len(player.steps)}")
        self.own_work_note.setVisible(not player.on_step and self._store.document is not step.document)
        self._label_reveal_button()
        self._column.setContentsMargins(*(round(pixels * theme.zoom) for pixels in (10, 2, 6, 4)))
        for button in self.buttons.values():
            button.setIconSize(QSize(18, 18) * theme.zoom)
        self.caption.show_paragraphs(theme, _paragraphs(step, player.revealed))
        if (step, theme) != self._prepared:
            self._prepared, upcoming = (step, theme), player.steps[player.index + 1 : player.index + 2]
            self.caption.prepare(theme, step.answer, *(text for s in upcoming for text in (s.caption, s.question)))

    def _label_reveal_button(self) -> None:
        """It says what Page Down will do within this step."""
        player = self._player
        if player.autoplay.can_skip:
            text, help_text = "Skip to the end", "Show the last frame."
        elif player.will_play:
            text, help_text = "Play", "Play the lab's sequence to its end."
        else:
            text, help_text = "Show answer", "Reveal the answer."
        self.reveal.setText(text)
        set_help(self.reveal, text, f"{help_text} Page Down does so too.")
        self.reveal.setVisible(player.autoplay.can_skip or player.will_play or player.hides_answer)


def _paragraphs(step: Step, revealed: bool) -> tuple[Paragraph, ...]:
    """The caption describes the first picture, so an answer that has a picture of its own replaces it."""
    caption, question = Paragraph(step.caption), Paragraph(step.question, "Question")
    if not (revealed and step.answer.strip()):
        return caption, question
    answer = Paragraph(step.answer, "Answer")
    return (caption, question, answer) if step.answer_state is None else (question, answer)
