"""When the GUI thread does its work. There are two schedulers, since there are two jobs.

- `Debouncer` merges many requests into one later call.
- `StepRunner` splits one long task into steps, and lets input through between them.

`plots.repaint_queue.RepaintQueue` only decides the order of the steps that it gives to a `StepRunner`.
A bare `QTimer` is for what merges and splits nothing: a steady beat, or a timeout.
"""

import time
from collections.abc import Callable, Iterator

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, QTimer

_LONG_TURN_SECONDS = 0.008


class Debouncer(QObject):
    """Calls its function once, however often that is requested in the meantime.

    The call comes `milliseconds` after the first request. Without a delay it comes with Qt's layouts: after the
    present event and before anything is painted, which no timer can promise.
    """

    def __init__(self, function: Callable[[], object], parent: QObject, milliseconds: int | None = None) -> None:
        super().__init__(parent)
        self._function, self.pending = function, False
        self._timer: QTimer | None = None
        if milliseconds is not None:
            self._timer = QTimer(self, singleShot=True, interval=milliseconds)
            self._timer.timeout.connect(self._call)

    def request(self) -> None:
        if self.pending:
            return
        self.pending = True
        if self._timer is None:
            QCoreApplication.postEvent(self, QEvent(QEvent.Type.LayoutRequest))
        else:
            self._timer.start()

    def cancel(self) -> None:
        self.pending = False
        if self._timer is not None:
            self._timer.stop()

    def event(self, event: QEvent) -> bool:
        if event.type() != QEvent.Type.LayoutRequest:
            return super().event(event)
        self._call()
        return True

    def _call(self) -> None:
        if self.pending:
            self.pending = False
            self._function()


class StepRunner(QObject):
    """Runs a generator, and lets the event loop turn at each of its yields."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._steps: Iterator[None] | None = None
        self._timer = QTimer(self, singleShot=True, interval=1, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._step_or_give_way)
        self._scheduled_at, self._gave_way = 0.0, False

    @property
    def busy(self) -> bool:
        return self._steps is not None

    def start(self, steps: Iterator[None]) -> None:
        """Run `steps`, in place of any that have not ended."""
        self._steps = steps
        self._schedule()

    def stop(self) -> None:
        self._steps = None
        self._timer.stop()

    def finish(self) -> None:
        """Run all remaining steps now."""
        while self.busy:
            self.step()

    def _schedule(self) -> None:
        self._scheduled_at = time.perf_counter()
        self._timer.start()

    def _step_or_give_way(self) -> None:
        # Where this turn of the event loop has been long already, the mouse and the keys go first.
        self._gave_way = not self._gave_way and time.perf_counter() - self._scheduled_at > _LONG_TURN_SECONDS
        self._schedule() if self._gave_way else self.step()

    def step(self) -> None:
        """Run the next step now."""
        steps, ended = self._steps, True
        try:
            ended = steps is None or next(steps, True) is True
        finally:
            if steps is self._steps:  # a step may have stopped them, or started others
                self.stop() if ended else self._schedule()
