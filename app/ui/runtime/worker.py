"""A background thread with one running job and one replaceable waiting job."""

import atexit
import threading
import time
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from ...engine.base.errors import SvmLabError
from ...engine.runtime.throttle import ProgressThrottle
from ...engine.runtime.work import Work, WorkRunner

_REPORT_SECONDS = 0.06


class LatestJobWorker(QObject):
    """Runs jobs on a background thread, where a new job replaces the older ones.

    A replaced job may run until it is `grace` seconds old: if none could finish, a drag would show nothing.
    Signals arrive on the GUI thread. Their last argument says whether the job is the latest one.
    """

    finished = Signal(object, bool)
    progressed = Signal(object, object, bool)  # the fraction done and a preview, each or None
    failed = Signal(object)  # a SvmLabError of the latest job
    _event_posted = Signal(object)

    def __init__(self, parent: QObject, grace: float = 0.0) -> None:
        super().__init__(parent)
        self._grace = grace
        self._condition = threading.Condition()
        self._waiting: tuple[int, Callable[[], Work[Any]]] | None = None
        self._latest = self._answered = self._cancelled = 0
        self._closed = False
        self._thread: threading.Thread | None = None
        self._event_posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self._answered < self._latest

    def submit(self, job: Callable[[], Work[Any]]) -> None:
        if self._closed:
            return
        with self._condition:
            self._latest += 1
            self._waiting = self._latest, job
            self._condition.notify()
        if self._thread is None:
            self._thread = threading.Thread(target=self._serve, name="svmlab worker", daemon=True)
            self._thread.start()
            atexit.register(self.close)  # a script may end with its window open, and Qt then goes first

    def cancel(self) -> None:
        """Drop all jobs submitted so far. They emit no more signals."""
        with self._condition:
            self._waiting, self._cancelled, self._answered = None, self._latest, self._latest

    def close(self) -> None:
        self.cancel()
        with self._condition:
            self._closed = True
            self._condition.notify()
        if self._thread is not None:
            self._thread.join()
            atexit.unregister(self.close)

    def _serve(self) -> None:
        while True:
            with self._condition:
                self._condition.wait_for(lambda: self._waiting is not None or self._closed)
                if self._waiting is None:
                    return
                (serial, job), self._waiting = self._waiting, None
            try:
                self._perform(serial, job())
            except Exception as error:
                self._event_posted.emit((serial, "error", error))

    def _perform(self, serial: int, work: Work[Any]) -> None:
        def send(fraction: float | None, preview: Any) -> None:
            self._event_posted.emit((serial, "progress", (fraction, preview)))

        began, runner = time.monotonic(), WorkRunner(work)
        throttle = ProgressThrottle(send, report_seconds=_REPORT_SECONDS, preview_seconds=_REPORT_SECONDS)
        for progress in runner:
            if serial <= self._cancelled or (serial < self._latest and time.monotonic() - began >= self._grace):
                work.close()
                return
            if throttle.is_due(progress):
                throttle.report(progress)
        self._event_posted.emit((serial, "result", runner.result))

    def _deliver(self, event: tuple[int, str, Any]) -> None:
        serial, kind, value = event
        if serial <= self._cancelled:
            return
        latest = serial == self._latest
        if kind == "progress":
            self.progressed.emit(*value, latest)
            return
        self._answered = serial
        if kind == "result":
            self.finished.emit(value, latest)
        elif not isinstance(value, SvmLabError):
            self.failed.emit(SvmLabError(f"Something unexpected went wrong ({type(value).__name__})."))
            raise value
        elif latest:
            self.failed.emit(value)
