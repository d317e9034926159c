"""The strip above the canvas: where we are in the lesson, the caption, and the question."""

from collections.abc import Mapping

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QHBoxLayout, QSizePolicy, QVBoxLayout

from ..store import Store
from ..widgets import ElidedLabel, action_button, plain_label, small_button
from .caption import Caption, Paragraph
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
        self.reveal = small_button("Show answer", "Reveal the answer. Page Down does so too.", player.reveal)
        self.reveal.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.buttons = {name: action_button(actions[name]) for name in _BUTTONS}
        previous, *others = self.buttons.values()
        row = QHBoxLayout()
        row.setSpacing(4)
        row.addWidget(self.title, 1)
        for widget in (self.own_work_note, self.reveal, previous, self.count, *others):
            row.addWidget(widget)
        column = QVBoxLayout(self)
        column.setContentsMargins(12, 4, 8, 6)
        column.setSpacing(1)
        column.addLayout(row)
        column.addWidget(self.caption)
        player.changed.connect(self.refresh)
        store.view_state_changed.connect(self.refresh)

    def refresh(self) -> None:
        player, step, theme = self._player, self._player.step, self._store.view_state.theme
        self.setVisible(step is not None)
        if step is None:
            return
        self.title.setText(" ".join(step.title.split()))
        self.count.setText(f"{player.index + 1} / {len(player.steps)}")
        self.count.setAccessibleName(f"Step {player.index + 1} of {len(player.steps)}")
        self.own_work_note.setVisible(not player.on_step and self._store.document is not step.document)
        self.reveal.setVisible(player.hides_answer)
        for button in self.buttons.values():
            button.setIconSize(QSize(18, 18) * theme.zoom)
        answer = Paragraph(step.answer if player.revealed else "", "Answer")
        self.caption.show_paragraphs(theme, (Paragraph(step.caption), Paragraph(step.question, "Question"), answer))
        if (step, theme) != self._prepared:
            self._prepared, upcoming = (step, theme), player.steps[player.index + 1 : player.index + 2]
            self.caption.prepare(theme, step.answer, *(text for s in upcoming for text in (s.caption, s.question)))
