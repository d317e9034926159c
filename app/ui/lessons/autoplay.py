"""Plays the open lab's sequence to its end, within a fixed time."""

import time
from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from ..labs.pane import LabPane

LONGEST_SECONDS = 12.0
_TICK_MILLISECONDS = 25


class Autoplay(QObject):
    """Shows the frame that is due by the clock, so that a long sequence or a slow computer skips frames.

    It stops when the user moves to a frame, or opens another lab.
    """

    ended = Signal()

    def __init__(self, labs: LabPane, parent: QObject) -> None:
        super().__init__(parent)
        self._labs = labs
        self._timer = QTimer(self, interval=_TICK_MILLISECONDS)
        self._timer.timeout.connect(self._tick)
        self._lab = labs.lab
        self._frames: Sequence[Any] = ()  # empty until the lab has a result
        self._requested: Any = None
        self._started_at = self._seconds = 0.0
        self._hurried = False

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    @property
    def can_skip(self) -> bool:
        """False once the end has been asked for, though the lab may still be computing it."""
        return self.playing and not self._hurried

    def start(self) -> None:
        """Play from the frame on screen, or from the first if that is the last."""
        self.stop()
        self._lab, self._frames, self._hurried = self._labs.lab, (), False
        self._timer.start()

    def skip_to_end(self) -> None:
        self._hurried = True

    def stop(self) -> None:
        """Stop, and also pause the lab's own Play button."""
        self._timer.stop()
        if (frame := self._labs.frame) is not None and frame.playback is not None:
            frame.playback.set_playing(False)

    def _tick(self) -> None:
        labs, option = self._labs, None if self._lab is None else self._lab.sequence_option
        if option is None or labs.lab is not self._lab or (self._frames and labs.options[option] != self._requested):
            self._end()
        elif not labs.busy:
            if self._frames or self._plan():
                self._show_due_frame(option)
            else:
                self._end()

    def _plan(self) -> bool:
        """Choose the frames and the duration. Return whether there is anything to play."""
        frame, result = self._labs.frame, self._labs.result
        if frame is None or frame.playback is None or result is None:
            return False
        values, played = list(result.sequence_values()), set(result.played_values())
        shown = frame.playback.slider.value()
        first = shown if shown < len(values) - 1 else 0
        self._frames = values[first : first + 1] + [value for value in values[first + 1 :] if value in played]
        self._seconds = min(LONGEST_SECONDS, (len(self._frames) - 1) / frame.view.frames_per_second)
        self._started_at = time.monotonic()
        return len(self._frames) > 1

    def _show_due_frame(self, option: str) -> None:
        share = 1.0 if self._hurried else min(1.0, (time.monotonic() - self._started_at) / self._seconds)
        self._labs.set_option(option, self._frames[int(share * (len(self._frames) - 1))])
        self._requested = self._labs.options[option]
        if share == 1:
            self._end()

    def _end(self) -> None:
        self._timer.stop()
        self.ended.emit()
