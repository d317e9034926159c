"""Waiting on Qt's event loop, and timing it. It uses the display, if there is one, and none of the user's files."""

import itertools
import os
import sys
import tempfile
import time
from collections.abc import Callable

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

os.environ["SVMLAB_HOME"] = tempfile.mkdtemp()
if sys.platform == "linux" and not os.environ.get("DISPLAY"):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


def until(condition: Callable[[], bool]) -> None:
    ticker = QTimer(interval=5)
    ticker.start()
    while not condition():
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)


def pause(seconds: float) -> None:
    end = time.monotonic() + seconds
    until(lambda: time.monotonic() > end)


def longest_pause(begin: Callable[[], object], done: Callable[[], bool], most_seconds: float = 8.0) -> float:
    """The longest gap between ticks of the event loop, from calling `begin` until `done`."""
    ticks, ticker = [time.perf_counter()], QTimer(interval=2)
    ticker.timeout.connect(lambda: ticks.append(time.perf_counter()))
    ticker.start()
    QTimer.singleShot(0, begin)
    until(lambda: len(ticks) > 20 and (done() or ticks[-1] - ticks[0] > most_seconds))
    return max(later - earlier for earlier, later in itertools.pairwise(ticks))
