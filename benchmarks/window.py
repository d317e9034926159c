"""The real window, and a simulated drag of its points."""

import itertools
import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from event_loop import pause, until
from measure import SETTINGS, moons
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication
from sklearn import svm

import svmlab
from svmlab.engine.document.create import from_points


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


class PointDrag:
    """Drags a point round a small circle: by default, a free support vector."""

    def __init__(self, window: Any, row: int | None = None) -> None:
        self._window, self._steps, self._shown_at = window, itertools.count(1), math.inf
        row = int(np.flatnonzero(window.workbench.scene.roles.free)[0]) if row is None else row
        self._start = window.canvas.map_from_data(*window.store.document.points[row])
        self._send(QMouseEvent.Type.MouseButtonPress, self._start)
        window.model_shown.connect(lambda: setattr(self, "_shown_at", window.canvas.frames_painted))

    def move(self) -> None:
        angle, self._shown_at = 0.2 * next(self._steps), math.inf
        self._send(QMouseEvent.Type.MouseMove, self._start + 15 * QPointF(np.sin(angle), 1 - np.cos(angle)))

    def step(self) -> None:
        """From the mouse's move to the new model, painted."""
        self.move()
        until(lambda: self._window.canvas.frames_painted > self._shown_at)

    def release(self) -> None:
        self._send(QMouseEvent.Type.MouseButtonRelease, self._start)

    def _send(self, kind: QMouseEvent.Type, place: QPointF) -> None:
        _send_mouse(self._window.canvas.viewport(), kind, place)


class SliderDrag:
    """Drags a setting's slider to and fro over the middle third of its range, by two pixels at a time."""

    def __init__(self, window: Any, name: str) -> None:
        self._window, self._shown_at = window, math.inf
        self._slider = window.sidebar.model_form.controls[name].slider
        along = range(self._slider.width() // 3, 2 * self._slider.width() // 3, 2)
        self._places = itertools.cycle([QPointF(x, self._slider.height() / 2) for x in (*along, *along[-2:0:-1])])
        _send_mouse(self._slider, QMouseEvent.Type.MouseButtonPress, next(self._places))
        window.workbench.scene_changed.connect(self._note_scene)

    def step(self) -> None:
        """From the mouse's move to a picture of the new setting, painted."""
        self._shown_at = math.inf
        _send_mouse(self._slider, QMouseEvent.Type.MouseMove, next(self._places))
        until(lambda: self._window.canvas.frames_painted > self._shown_at)

    def release(self) -> None:
        _send_mouse(self._slider, QMouseEvent.Type.MouseButtonRelease, QPointF())

    def _note_scene(self) -> None:
        if self._window.workbench.scene.request.document is self._window.store.document:
            self._shown_at = min(self._shown_at, self._window.canvas.frames_painted)


def _send_mouse(widget: Any, kind: QMouseEvent.Type, place: QPointF) -> None:
    left, none = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton
    button = none if kind == QMouseEvent.Type.MouseMove else left
    buttons = none if kind == QMouseEvent.Type.MouseButtonRelease else left
    QApplication.sendEvent(widget, QMouseEvent(kind, place, place, button, buttons, Qt.KeyboardModifier.NoModifier))


def peer_fit(window: Any) -> Any:
    """scikit-learn's model of the document."""
    document = window.store.document
    settings = {"C": document.settings.C, "gamma": document.settings.gamma, "tol": 1e-6}
    return svm.SVC(**settings).fit(document.points, document.labels)


def distance_from_peer(window: Any) -> float:
    until(lambda: window.idle)
    points = window.store.document.points
    return float(np.abs(peer_fit(window).decision_function(points) - window.model.decision_function(points)).max())


def distance_from_cold_fit(window: Any) -> float:
    until(lambda: window.idle)
    points, labels = window.store.document.points, window.store.document.labels
    cold = svmlab.SVC(**SETTINGS).fit(points, labels)
    return float(np.abs(cold.decision_function(points) - window.model.decision_function(points)).max())
