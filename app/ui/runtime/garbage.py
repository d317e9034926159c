"""Collecting garbage on the GUI thread alone: a worker that did so could destroy Qt objects there."""

import gc
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from PySide6.QtCore import QObject, QTimer

_TICK_MILLISECONDS = 500
_TICKS_BETWEEN_FULL = 120

_holders: list[bool] = []  # the first says whether collection was on


@contextmanager
def no_automatic_collection() -> Iterator[None]:
    _holders.append(gc.isenabled())
    gc.disable()
    try:
        yield
    finally:
        was_enabled = _holders.pop()
        if not _holders:
            gc.unfreeze()
            if was_enabled:
                gc.enable()


class GarbageCollector(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._hold = ExitStack()
        self._hold.enter_context(no_automatic_collection())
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
        self._hold.close()
