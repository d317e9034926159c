"""The real window, and a hand to drag its points. It uses the display, if there is one."""

import itertools
import math
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from measure import SETTINGS, moons
from PySide6.QtCore import QEventLoop, QPointF, Qt, QTimer
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication

import svmlab
from svmlab.engine.opening import from_points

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


@contextmanager
def window_on(size: int, **settings: Any) -> Iterator[Any]:
    window = svmlab.ui.open_window()
    window.resize(1280, 720)
    window.store.reset(from_points(*moons(size), **SETTINGS | settings))
    for _ in range(3):
        pause(0.2)
        until(lambda: window.idle)
    yield window
    window.close()
    window.deleteLater()


class Hand:
    """Drags a point round a small circle: by default, a free support vector."""

    def __init__(self, window: Any, row: int | None = None) -> None:
        self._window, self._steps, self._shown_at = window, itertools.count(1), math.inf
        row = int(np.flatnonzero(window.workbench.scene.roles.free)[0]) if row is None else row
        self._start = window.canvas.position_of(*window.store.document.points[row])
        self._send(QMouseEvent.Type.MouseButtonPress, self._start)
        window.model_shown.connect(lambda: setattr(self, "_shown_at", window.canvas.frames))

    def move(self) -> None:
        angle, self._shown_at = 0.2 * next(self._steps), math.inf
        self._send(QMouseEvent.Type.MouseMove, self._start + 15 * QPointF(np.sin(angle), 1 - np.cos(angle)))

    def step(self) -> None:
        """From the mouse's move to the new model, painted."""
        self.move()
        until(lambda: self._window.canvas.frames > self._shown_at)

    def release(self) -> None:
        self._send(QMouseEvent.Type.MouseButtonRelease, self._start)

    def _send(self, kind: QMouseEvent.Type, place: QPointF) -> None:
        left, none = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton
        button, held = (
            none if kind == QMouseEvent.Type.MouseMove else left,
            none if kind == QMouseEvent.Type.MouseButtonRelease else left,
        )
        event = QMouseEvent(kind, place, place, button, held, Qt.KeyboardModifier.NoModifier)
        QApplication.sendEvent(self._window.canvas.viewport(), event)


def distance_from_cold_fit(window: Any) -> float:
    until(lambda: window.idle)
    points, labels = window.store.document.points, window.store.document.labels
    fresh = svmlab.SVC(**SETTINGS).fit(points, labels)
    return float(np.abs(fresh.decision_function(points) - window.model.decision_function(points)).max())
