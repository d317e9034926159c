"""The frame that every lab shares: its text, its controls and its readout."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QHBoxLayout, QPushButton, QStackedLayout, QVBoxLayout, QWidget

from ...engine.labs import Lab, LabResult
from ..panels.controls import Control, control_for
from ..panels.form import Form
from ..panels.progress import ProgressIndicator
from ..panels.readout import Readout
from ..store import ViewState
from ..theme import Theme
from ..widgets import HIDDEN_IN_LESSONS, plain_label, small_button
from .playback import PlaybackBar
from .view import LabView


class LabFrame(QWidget):
    """A lab's title, controls and readout, around its view or a message in place of the view."""

    def __init__(
        self,
        lab: Lab,
        view: LabView,
        theme: Theme,
        set_option: Callable[[str, Any], None],
        use_example: Callable[[], None],
        cancel: Callable[[], None],
    ) -> None:
        super().__init__(view.parentWidget())
        self.lab, self.view = lab, view
        columns = 2 if lab.example is not None else 3
        self.progress, self.readout, self.form = ProgressIndicator(cancel), Readout(horizontal=True), Form(columns)
        self.conclusion, self.message = plain_label(wrap=True), plain_label(wrap=True)
        self.remedy, self.playback = QPushButton(), None
        self._on_remedy: Callable[[], None] | None = None
        self.remedy.clicked.connect(lambda: self._on_remedy and self._on_remedy())
        for parameter in lab.parameters:
            self.form.add(control_for(parameter), partial(set_option, parameter.name))

        self.heading = QWidget()
        heading = QHBoxLayout(self.heading)
        heading.setContentsMargins(0, 0, 0, 0)
        heading.addWidget(plain_label(lab.title, "title"), 1)
        heading.addWidget(self.progress)
        self.example = small_button("Example points", "Put points that suit this lab on the canvas.", use_example)
        heading.addWidget(self.example)
        self.example.setVisible(lab.example is not None)
        self.summary = plain_label(lab.summary, wrap=True)
        self.prompt = plain_label(f"Try this: {view.prompt}", "prompt", wrap=True)

        notice = QWidget()
        centred = QVBoxLayout(notice)
        centred.setContentsMargins(40, 0, 40, 0)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        centred.addStretch()
        centred.addWidget(self.message)
        centred.addWidget(self.remedy, 0, Qt.AlignmentFlag.AlignCenter)
        centred.addStretch()
        self._pages = QStackedLayout()
        self._pages.addWidget(view)
        self._pages.addWidget(notice)

        column = QVBoxLayout(self)
        column.setContentsMargins(12, 8, 12, 8)
        column.setSpacing(5)
        for widget in (self.heading, self.summary, self.prompt, self.form):
            column.addWidget(widget)
        if lab.sequence_option is not None:
            self.playback = PlaybackBar(theme, view.frames_per_second)
            self.playback.moved.connect(partial(set_option, lab.sequence_option))
            for button in (self.playback.back, self.playback.play, self.playback.forward):
                button.setIconSize(button.iconSize() * theme.zoom)
            column.addWidget(self.playback)
        column.addLayout(self._pages, 1)
        column.addWidget(self.readout)
        self._footer = QHBoxLayout()
        column.addLayout(self._footer)
        self._footer.addWidget(self.conclusion, 1)
        self.conclusion.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.show_message("Computing…")

    @property
    def shows_view(self) -> bool:
        return self._pages.currentIndex() == 0

    @property
    def controls_shown(self) -> list[str]:
        names = list(self.form.shown)
        names += [control.parameter.name for control in self.view.findChildren(Control) if control.isVisible()]
        return list(dict.fromkeys(names if self.lab.sequence_option is None else [*names, self.lab.sequence_option]))

    def apply_view_state(self, view_state: ViewState) -> None:
        """On a lesson's step, hide the lab's own text, and all controls but the step's."""
        step_controls = view_state.step_controls
        for part in (self.heading, self.prompt, *self.view.findChildren(QWidget, HIDDEN_IN_LESSONS)):
            part.setVisible(step_controls is None)
        self.summary.setVisible(step_controls is None and not view_state.presenting)
        hides_answer = step_controls is not None and view_state.focus is not None and view_state.focus.hides_answer
        self.conclusion.setVisible(not hides_answer)  # it would often give the answer away
        for form in self.findChildren(Form):
            form.limit_to(step_controls)
        if self.playback is not None:
            self.playback.setVisible(step_controls is None or self.lab.sequence_option in step_controls)
        if step_controls is not None and self.progress.parent() is not self:
            # The heading is hidden. The indicator gets room of its own, so that it covers nothing and moves no plot.
            policy = self.progress.sizePolicy()
            policy.setRetainSizeWhenHidden(True)
            self.progress.setSizePolicy(policy)
            self.progress.setParent(self)
            self._footer.addWidget(self.progress, 0, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom)

    def strip_controls(self) -> None:
        """Hide all controls, for a figure."""
        for widget in filter(
            None, (self.example, self.prompt, self.form, self.playback, *self.view.findChildren(QAbstractButton))
        ):
            widget.hide()

    def show_options(self, options: Mapping[str, Any]) -> None:
        for name, control in self.form.controls.items():
            control.show_value(options[name])
        self.form.show_rows(self.view.hidden_options() | {self.lab.sequence_option or ""})

    def show_result(self, result: LabResult) -> None:
        self.readout.show_readings(result.readings())
        self.conclusion.setText(result.conclusion())
        # It never shrinks, or the plots would jump about as the sentence changes.
        if self.isVisible():
            lines = 4 * self.conclusion.fontMetrics().lineSpacing()
            needed = min(self.conclusion.heightForWidth(self.conclusion.width()), lines)
            self.conclusion.setMinimumHeight(max(self.conclusion.minimumHeight(), needed))
        self._pages.setCurrentIndex(0)  # last, so that the plots are laid out once

    def show_message(self, text: str, remedy: str = "", on_remedy: Callable[[], None] | None = None) -> None:
        self._pages.setCurrentIndex(1)
        self._on_remedy = on_remedy
        self.message.setText(text)
        self.remedy.setText(remedy)
        self.remedy.setVisible(on_remedy is not None)
        self.readout.show_readings(())
        self.conclusion.clear()
        if self.playback is not None and on_remedy is not None:
            self.playback.set_playing(False)
