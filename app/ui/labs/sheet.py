"""The frame that every lab shares: its words, its controls and its readout, round its view."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QHBoxLayout, QPushButton, QStackedLayout, QVBoxLayout, QWidget

from ...engine.theory import Lab, LabResult
from ..panels.activity import Activity
from ..panels.controls import Form, control_for
from ..panels.readout import Readout
from ..theme import Theme
from ..widgets import plain_label, small_button
from .transport import Transport
from .view import LabView


class Sheet(QWidget):
    def __init__(
        self,
        lab: Lab,
        view: LabView,
        theme: Theme,
        set_option: Callable[[str, Any], None],
        use_example: Callable[[], None],
        cancel: Callable[[], None],
    ) -> None:
        super().__init__()
        self.lab, self.view = lab, view
        self.activity, self.readout, self.form = Activity(cancel), Readout(across=True), Form(2)
        self.conclusion, self.message = plain_label(wrap=True), plain_label(wrap=True)
        self.remedy, self.transport = QPushButton(), None
        self._act: Callable[[], None] | None = None
        self.remedy.clicked.connect(lambda: self._act and self._act())
        for parameter in lab.parameters:
            self.form.add(control_for(parameter), partial(set_option, parameter.name))

        heading = QHBoxLayout()
        heading.addWidget(plain_label(lab.title, "title"), 1)
        heading.addWidget(self.activity)
        self.example = small_button("Example points", "Put points that suit this lab on the canvas.", use_example)
        heading.addWidget(self.example)
        self.example.setVisible(lab.example is not None)
        self.summary, self.prompt = (
            plain_label(lab.summary, wrap=True),
            plain_label(f"Try this: {lab.prompt}", "prompt", True),
        )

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
        column.addLayout(heading)
        for widget in (self.summary, self.prompt, self.form):
            column.addWidget(widget)
        if lab.played is not None:
            self.transport = Transport(theme, lab.speed)
            self.transport.moved.connect(partial(set_option, lab.played))
            column.addWidget(self.transport)
        column.addLayout(self._pages, 1)
        column.addWidget(self.readout)
        column.addWidget(self.conclusion)
        self.conclusion.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.show_message("Computing…")

    @property
    def shows_view(self) -> bool:
        return self._pages.currentIndex() == 0

    def strip_controls(self) -> None:
        """For a figure, in which nothing can be pressed."""
        for widget in filter(
            None, (self.example, self.prompt, self.form, self.transport, *self.view.findChildren(QAbstractButton))
        ):
            widget.hide()

    def show_options(self, options: Mapping[str, Any]) -> None:
        for name, control in self.form.controls.items():
            control.show_value(options[name])
        self.form.show_rows(self.view.hidden_options() | {self.lab.played or ""})

    def show_result(self, result: LabResult) -> None:
        self._pages.setCurrentIndex(0)
        self.readout.show_readings(result.readings())
        self.conclusion.setText(result.conclusion())
        # It never shrinks, or the plots would jump about as the sentence changes.
        if self.isVisible():
            lines = 4 * self.conclusion.fontMetrics().lineSpacing()
            needed = min(self.conclusion.heightForWidth(self.conclusion.width()), lines)
            self.conclusion.setMinimumHeight(max(self.conclusion.minimumHeight(), needed))

    def show_message(self, text: str, remedy: str = "", act: Callable[[], None] | None = None) -> None:
        self._pages.setCurrentIndex(1)
        self._act = act
        self.message.setText(text)
        self.remedy.setText(remedy)
        self.remedy.setVisible(act is not None)
        self.readout.show_readings(())
        self.conclusion.clear()
        if self.transport is not None and act is not None:
            self.transport.set_playing(False)
