"""When the GUI thread does its work: once for many requests, or a little in each turn of the event loop."""

import time
from collections.abc import Callable, Iterator

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, QTimer

_LONG_TURN_SECONDS = 0.008


class Debouncer(QObject):
    """Calls its function once, with Qt's layouts: after the present event, and before anything is painted."""

    def __init__(self, function: Callable[[], object], parent: QObject) -> None:
        super().__init__(parent)
        self._function, self._requested = function, False

    def request(self) -> None:
        if not self._requested:
            self._requested = True
            QCoreApplication.postEvent(self, QEvent(QEvent.Type.LayoutRequest))

    def event(self, event: QEvent) -> bool:
        if event.type() != QEvent.Type.LayoutRequest:
            return super().event(event)
        self._requested = False
        self._function()
        return True


class StepRunner(QObject):
    """Runs a generator, and lets the event loop turn at each of its yields."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._steps: Iterator[None] | None = None
        self._timer = QTimer(self, singleShot=True, interval=1, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._take_turn)
        self._armed_at, self._gave_way = 0.0, False

    @property
    def busy(self) -> bool:
        return self._steps is not None

    def start(self, steps: Iterator[None]) -> None:
        """In place of any that have not ended."""
        self._steps = steps
        self._arm()

    def stop(self) -> None:
        self._steps = None
        self._timer.stop()

    def finish(self) -> None:
        while self.busy:
            self._step()

    def _arm(self) -> None:
        self._armed_at = time.perf_counter()
        self._timer.start()

    def _take_turn(self) -> None:
        # Where this turn of the event loop has been long already, the mouse and the keys go first.
        self._gave_way = not self._gave_way and time.perf_counter() - self._armed_at > _LONG_TURN_SECONDS
        self._arm() if self._gave_way else self._step()

    def _step(self) -> None:
        steps, ended = self._steps, True
        try:
            ended = steps is None or next(steps, True) is True
        finally:
            if steps is self._steps:  # a step may have stopped them, or started others
                self.stop() if ended else self._arm()
