"""What the program does about an exception that nothing caught."""

import contextlib
import math
import sys
import threading
import time
import traceback
from types import TracebackType
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, Signal

if TYPE_CHECKING:
    from .exception_dialog import ExceptionDialog
    from .window import Window

_QUIET_SECONDS = 60.0  # after the dialog is closed
_MOST_KEPT = 10


class ExceptionHandler(QObject):
    """There is one dialog. A fault opens it once, however often it recurs, and none does just after it was closed."""

    _happened = Signal(str, str)

    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window = window
        self._reports: dict[str, str] = {}  # by the place of the fault
        self._shown: set[str] = set()
        self._closed_at = -math.inf
        self.dialog: ExceptionDialog | None = None
        # Queued, since the fault may come from another thread, or from the midst of painting.
        self._happened.connect(self._respond, Qt.ConnectionType.QueuedConnection)

    def install(self) -> None:
        sys.excepthook = self._catch
        threading.excepthook = lambda fault: self._catch(fault.exc_type, fault.exc_value, fault.exc_traceback)

    def _catch(self, kind: type[BaseException], error: BaseException | None, trace: TracebackType | None) -> None:
        report = "".join(traceback.format_exception(kind, error, trace))
        # A lab's fault arrives as text from its own process, so the place is read from the text.
        places = [line for line in report.splitlines() if line.lstrip().startswith('File "')]
        place = f"{kind.__name__} {places[-1:]}"
        if place not in self._reports and sys.stderr is not None:
            with contextlib.suppress(OSError):
                sys.stderr.write(report)
        with contextlib.suppress(RuntimeError):  # the window has gone
            self._happened.emit(place, report)

    def _respond(self, place: str, report: str) -> None:
        self._reports.setdefault(place, report)
        try:
            self._keep_work(first=place not in self._shown)
            if place not in self._shown and time.monotonic() - self._closed_at >= _QUIET_SECONDS:
                self._shown.update(self._reports)
                self._show()
        except Exception:  # it would come straight back here
            traceback.print_exc()

    def _keep_work(self, first: bool) -> None:
        if not first:
            self._window.recovery.schedule()
            return
        self._window.store.end_gesture()  # no copy is made during one, and its end may never come
        self._window.recovery.keep()

    def _show(self) -> None:
        from .exception_dialog import ExceptionDialog

        if self.dialog is None:
            self.dialog = ExceptionDialog(self._window, self._window.commands.actions["save_as"].trigger)
            self.dialog.finished.connect(self._closed)
        self.dialog.show_reports(list(self._reports.values())[-_MOST_KEPT:])

    def _closed(self) -> None:
        self._closed_at = time.monotonic()
