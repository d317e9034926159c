"""Play, pause, step and scrub through a lab's frames."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QHBoxLayout, QToolButton, QWidget

from ..panels.controls import Slider
from ..theme import Theme
from ..widgets import ComboBox, icon, plain_label, set_help

_SPEEDS = (1, 2, 5, 12, 30)  # frames a second


class PlaybackBar(QWidget):
    """Play and step buttons, and a slider. It waits for each frame to be shown, so a slow lab skips none."""

    moved = Signal(object)  # the value of the frame to show

    def __init__(self, theme: Theme, speed: int) -> None:
        super().__init__()
        self._theme = theme
        self._frames: Sequence[Any] = ()
        self._index, self._awaiting_frame = 0, False
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._tick)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(3)
        self.back, self.play, self.forward = QToolButton(), QToolButton(), QToolButton()
        for button, picture, name in (
            (self.back, "skip-previous", "Step back"),
            (self.play, "play", "Play or pause"),
            (self.forward, "skip-next", "Step"),
        ):
            button.setIcon(icon(picture, theme.ink))
            button.setProperty("role", "segment")
            button.setStyleSheet("padding: 2px 5px;")
            set_help(button, name, name)
            row.addWidget(button)
        self.slider, self.speed, self._counter = Slider(), ComboBox(), plain_label(role="muted")
        set_help(self.slider, "Frame", "Drag to go to any frame.")
        set_help(self.speed, "Speed", "Frames a second.")
        self.speed.addItems([f"{rate}/s" for rate in _SPEEDS])
        self.speed.setCurrentIndex(min(range(len(_SPEEDS)), key=lambda index: abs(_SPEEDS[index] - speed)))
        row.addWidget(self.slider, 1)
        row.addWidget(self._counter)
        row.addWidget(self.speed)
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

    def show_frames(self, frames: Sequence[Any], value: Any, label: str | None = None) -> None:
        """Offer `frames`, and move to the one nearest to `value`. None stands for the last.

        `label` is shown in place of the count of frames.
        """
        same_frames = len(frames) == len(self._frames)
        self._frames, self._awaiting_frame = frames, False
        self.setEnabled(len(frames) > 1)
        if not len(frames):
            return
        if value is None:
            self._index = len(frames) - 1
        else:
            self._index = (
                frames.index(value)
                if value in frames
                else min(range(len(frames)), key=lambda i: abs(frames[i] - value))
            )
        self.slider.setMaximum(len(frames) - 1)
        first = int(frames[0] != 0)  # where frame 0 is the start, the count agrees with the lab's own steps
        self._counter.setText(label or f"{self._index + first:,} / {len(frames) - 1 + first:,}")
        # It does not shrink while playing, or the slider would jump about.
        widths = map(
            self._counter.fontMetrics().horizontalAdvance, (f"{len(frames):,} / {len(frames):,} ", f"{label or ''} ")
        )
        self._counter.setMinimumWidth(max(*widths, self._counter.minimumWidth() if same_frames else 0))
        if not self.slider.isSliderDown():
            self.slider.setValue(self._index)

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
        if self._index + 1 < len(self._frames):
            self._request_frame(self._index + 1)
        else:
            self.set_playing(False)
