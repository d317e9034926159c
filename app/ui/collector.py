"""Collecting garbage on the GUI thread alone: a worker that did so could destroy Qt objects there."""

import gc

from PySide6.QtCore import QObject, QTimer

_TICK_MILLISECONDS = 500
_TICKS_BETWEEN_FULL = 120


class Collector(QObject):
    _users = 0
    _was_enabled = False

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        if not Collector._users:
            Collector._was_enabled = gc.isenabled()
            gc.disable()
        Collector._users += 1
        self._ticks = 0
        self._timer = QTimer(self, interval=_TICK_MILLISECONDS)
        self._timer.timeout.connect(self._collect)
        self._timer.start()

    def _collect(self) -> None:
        self._ticks += 1
        if gc.get_count()[0] > 50_000:
            # So many new objects are a library that was just imported, and walking them would stall the window.
            gc.freeze()
        gc.collect(2 if self._ticks % _TICKS_BETWEEN_FULL == 0 else 1)

    def close(self) -> None:
        self._timer.stop()
        Collector._users -= 1
        if not Collector._users:
            gc.unfreeze()
            if Collector._was_enabled:
                gc.enable()
