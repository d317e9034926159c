"""Play, pause, step and scrub through a lab's frames."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QSize, QTimer, Signal
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QToolButton, QVBoxLayout, QWidget

from ...engine.base.errors import SvmLabError
from ...engine.base.parameters import Parameter
from ..panels.controls import NumberControl, Slider
from ..theme import Theme
from ..widgets import ComboBox, ProblemLabel, icon, plain_label, set_help

_SPEEDS = (1, 2, 5, 12, 30)  # frames a second


class PlaybackBar(QWidget):
    """Play and step buttons, a slider and a field. It waits for each frame to be shown, so a slow lab skips none."""

    moved = Signal(object)  # the value of the frame to show

    def __init__(self, theme: Theme, speed: int, option: Parameter, symbol: str = "") -> None:
        """`symbol` names the number in the field, where that is not the option itself but a multiple of it."""
        super().__init__()
        self._theme, self._option, self._unit = theme, option, 1.0
        self._frames: Sequence[Any] = ()
        self.played: Sequence[Any] = ()  # the frames that Play visits, where it skips some
        self._index, self._awaiting_frame = 0, False
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._tick)
        self.back = self._make_button("skip-previous", "Step back")
        self.play = self._make_button("play", "Play or pause")
        self.forward = self._make_button("skip-next", "Step forward")
        self.slider, self.speed, self._counter = Slider(), ComboBox(), plain_label(role="muted")
        set_help(self.slider, "Frame", "Drag to go to any frame.")
        set_help(self.speed, "Speed", "Frames per second.")
        self.speed.addItems([f"{rate}/s" for rate in _SPEEDS])
        self.speed.setCurrentIndex(min(range(len(_SPEEDS)), key=lambda index: abs(_SPEEDS[index] - speed)))
        self._build_field(symbol)
        self._lay_out()
        self.back.clicked.connect(lambda: self._pause_at(self._index - 1))
        self.forward.clicked.connect(lambda: self._pause_at(self._index + 1))
        self.play.clicked.connect(lambda: self.set_playing(not self.playing))
        self.slider.actionTriggered.connect(lambda: self._pause_at(self.slider.sliderPosition()))
        self.speed.activated.connect(lambda: self.set_playing(self.playing))

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    def set_playing(self, playing: bool) -> None:
        if playing and not self.playing and self._index >= len(self._frames) - 1:
            self._request_frame(0)
        self._timer.start(1000 // _SPEEDS[self.speed.currentIndex()]) if playing else self._timer.stop()
        self.play.setIcon(icon("pause" if playing else "play", self._theme.ink))

    def show_frames(self, frames: Sequence[Any], value: Any, label: str | None = None, unit: float = 1.0) -> None:
        """Offer `frames`, and move to the one nearest to `value`. None stands for the last.

        The field shows the value times `unit`. `label` is shown in place of the field.
        """
        same_frames = len(frames) == len(self._frames)
        self._frames, self._awaiting_frame, self._unit = frames, False, unit
        self.setEnabled(len(frames) > 1)
        if not len(frames):
            return
        if value is None:
            self._index = len(frames) - 1
        else:
            self._index = min(range(len(frames)), key=lambda index: abs(frames[index] - value))
        self.slider.setMaximum(len(frames) - 1)
        if not self.slider.isSliderDown():
            self.slider.setValue(self._index)
        is_count = self._option.kind == "integer"
        self.control.show_value(frames[self._index] if is_count or value is None else value * unit)
        for widget in (self._name, self.control):
            widget.setVisible(label is None)
        text = label or (f"of {frames[-1]:,}" if is_count else "")
        self._counter.setText(text)
        # It does not shrink while playing, or the slider would jump about.
        width = self._counter.fontMetrics().horizontalAdvance(f"{text} ")
        self._counter.setMinimumWidth(max(width, self._counter.minimumWidth() if same_frames else 0))

    def _make_button(self, picture: str, name: str) -> QToolButton:
        button, side = QToolButton(), round(16 * self._theme.zoom)
        button.setIcon(icon(picture, self._theme.ink))
        button.setIconSize(QSize(side, side))
        button.setProperty("role", "segment")
        button.setStyleSheet("padding: 2px 5px;")
        set_help(button, name, name)
        return button

    def _build_field(self, symbol: str) -> None:
        typed = replace(self._option, slider=None)
        if symbol:
            typed = replace(typed, name=symbol, title=symbol, help=f"Type any value of {symbol}, and press Enter.")
        self._name, self.control = plain_label(typed.title), NumberControl(typed)
        self._name.setContentsMargins(4, 0, 2, 0)
        self.control.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.problem = ProblemLabel()
        self.control.edited.connect(self._typed)
        self.control.problem_changed.connect(self.problem.show_problem)

    def _lay_out(self) -> None:
        column, row = QVBoxLayout(self), QHBoxLayout()
        column.setContentsMargins(0, 0, 0, 0)
        column.addLayout(row)
        column.addWidget(self.problem)
        row.setSpacing(round(3 * self._theme.zoom))
        buttons = self.back, self.play, self.forward
        for widget in (*buttons, self.slider, self._name, self.control, self._counter, self.speed):
            row.addWidget(widget, int(widget is self.slider))

    def _typed(self, number: float | None) -> None:
        """Go to exactly this value, which need not be one of the frames."""
        self.set_playing(False)
        try:
            self.moved.emit(self._option.check(None if number is None else number / self._unit))
        except SvmLabError:
            self.problem.show_problem(f"That value of {self._name.text()} is out of range.")

    def _pause_at(self, index: int) -> None:
        self.set_playing(False)
        self._request_frame(index)

    def _request_frame(self, index: int) -> None:
        if 0 <= index < len(self._frames) and index != self._index:
            self._index, self._awaiting_frame = index, True
            self.moved.emit(self._frames[index])

    def _tick(self) -> None:
        if self._awaiting_frame:
            return
        later = range(self._index + 1, len(self._frames))
        index = next((index for index in later if not len(self.played) or self._frames[index] in self.played), None)
        if index is None:
            self.set_playing(False)
        else:
            self._request_frame(index)
