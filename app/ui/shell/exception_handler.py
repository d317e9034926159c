"""Reports uncaught exceptions, and keeps the user's work safe when one occurs."""

import contextlib
import math
import sys
import threading
import time
import traceback
from collections.abc import Callable
from types import TracebackType
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QWidget

from ..files.recovery import Recovery
from ..store import Store

if TYPE_CHECKING:
    from .exception_dialog import ExceptionDialog

_QUIET_SECONDS = 60.0  # after the dialog is closed
_MAX_REPORTS_SHOWN = 10


class ExceptionHandler(QObject):
    """Opens one dialog, once for each distinct exception, and not soon after the user closed it."""

    _caught = Signal(str, str)

    def __init__(self, store: Store, recovery: Recovery, save: Callable[[], object], parent: QWidget) -> None:
        super().__init__(parent)
        self._store, self._recovery, self._save, self._parent = store, recovery, save, parent
        self._reports: dict[str, str] = {}  # by the exception's type and line
        self._shown: set[str] = set()
        self._closed_at = -math.inf
        self.dialog: ExceptionDialog | None = None
        # Queued, since the exception may come from another thread, or from the midst of painting.
        self._caught.connect(self._respond, Qt.ConnectionType.QueuedConnection)

    def install(self) -> None:
        sys.excepthook = self._catch
        threading.excepthook = lambda fault: self._catch(fault.exc_type, fault.exc_value, fault.exc_traceback)

    def _catch(self, kind: type[BaseException], error: BaseException | None, trace: TracebackType | None) -> None:
        report = "".join(traceback.format_exception(kind, error, trace))
        # A lab's traceback arrives as text from its own process, so the location is read from that.
        locations = [line for line in report.splitlines() if line.lstrip().startswith('File "')]
        location = f"{kind.__name__} {locations[-1:]}"
        if location not in self._reports and sys.stderr is not None:
            with contextlib.suppress(OSError):
                sys.stderr.write(report)
        with contextlib.suppress(RuntimeError):  # the window has gone
            self._caught.emit(location, report)

    def _respond(self, location: str, report: str) -> None:
        self._reports.setdefault(location, report)
        try:
            self._save_recovery_copy(first=location not in self._shown)
            if location not in self._shown and time.monotonic() - self._closed_at >= _QUIET_SECONDS:
                self._shown.update(self._reports)
                self._show_dialog()
        except Exception:  # it would come straight back here
            traceback.print_exc()

    def _save_recovery_copy(self, first: bool) -> None:
        if not first:
            self._recovery.schedule()
            return
        self._store.end_gesture()  # no copy is made during one, and its end may never come
        self._recovery.update_copy()

    def _show_dialog(self) -> None:
        from .exception_dialog import ExceptionDialog

        if self.dialog is None:
            self.dialog = ExceptionDialog(self._parent, self._save)
            self.dialog.finished.connect(self._dialog_closed)
        self.dialog.show_reports(list(self._reports.values())[-_MAX_REPORTS_SHOWN:])

    def _dialog_closed(self) -> None:
        self._closed_at = time.monotonic()
