"""A background thread with one running job and one replaceable waiting job."""

import atexit
import threading
import time
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from ...engine.base.errors import SvmLabError
from ...engine.runtime.work import Work

_REPORT_SECONDS = 0.06


class LatestJobWorker(QObject):
    """A job that is overtaken may run on for `grace` seconds: if none could finish, a drag would show nothing.

    Signals arrive on the GUI thread. Their last argument says whether the job is the latest one.
    """

    finished = Signal(object, bool)
    progressed = Signal(object, object, bool)  # the fraction done and a preview, each or None
    failed = Signal(object)  # a SvmLabError of the latest job
    _happened = Signal(object)

    def __init__(self, parent: QObject, grace: float = 0.0) -> None:
        super().__init__(parent)
        self._grace = grace
        self._condition = threading.Condition()
        self._waiting: tuple[int, Callable[[], Work[Any]]] | None = None
        self._latest = self._answered = self._cancelled = 0
        self._closed = False
        self._thread: threading.Thread | None = None
        self._happened.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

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
            self._thread = threading.Thread(target=self._serve, name="svmlab lane", daemon=True)
            self._thread.start()
            atexit.register(self.close)  # a script may end with its window open, and Qt then goes first

    def cancel(self) -> None:
        """Nothing more is heard of any job so far."""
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
                self._happened.emit((serial, "error", error))

    def _perform(self, serial: int, work: Work[Any]) -> None:
        began = time.monotonic()
        next_report = began + _REPORT_SECONDS
        while True:
            try:
                progress = next(work)
            except StopIteration as stop:
                self._happened.emit((serial, "result", stop.value))
                return
            now = time.monotonic()
            if serial <= self._cancelled or (serial < self._latest and now - began >= self._grace):
                work.close()
                return
            if now >= next_report or progress.worth_showing:
                preview = progress.preview() if progress.preview else None
                self._happened.emit((serial, "progress", (progress.fraction, preview)))
                # Previews take at most a fifth of the time.
                next_report = time.monotonic() + max(_REPORT_SECONDS, 4 * (time.monotonic() - now))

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
