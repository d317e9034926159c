"""Choosing points of a scatter plot, by a click or by dragging a rectangle."""

from collections.abc import Callable

import numpy as np

from ....engine.base.arrays import Floats, Ints
from ...plots.plot import Plot

_REACH_PIXELS = 12
_LEAST_DRAG_PIXELS = 4


class PointPicker:
    """Reports the rows under a click or inside a rectangle. `points` is set whenever the plot is drawn."""

    def __init__(self, plot: Plot, picked: Callable[[Ints], None], redraw: Callable[[], None]) -> None:
        self.points: Floats = np.zeros((0, 2))
        self._plot, self._picked, self._redraw = plot, picked, redraw
        self._start, self._end = np.zeros(2), np.zeros(2)
        plot.pressed.connect(self._pressed)
        plot.dragged.connect(self._dragged)
        plot.released.connect(self._released)

    def draw_rectangle(self) -> None:
        if self._is_dragging:
            (left, bottom), (right, top) = self._start, self._end
            corners = [(left, bottom), (right, bottom), (right, top), (left, top)]
            self._plot.drawing.fill(corners, self._plot.theme.accent, 0.18, auto_range=False)

    def nearest(self, x: float, y: float) -> Ints:
        """The row within reach of a place, with any that coincide with it."""
        distances = np.hypot(*self._in_pixels(self.points - (x, y)).T)
        reach = _REACH_PIXELS * self._plot.theme.zoom
        return np.flatnonzero(distances <= distances.min(initial=reach))

    @property
    def _is_dragging(self) -> bool:
        return bool(np.abs(self._in_pixels(self._end - self._start)).max() >= _LEAST_DRAG_PIXELS)

    def _in_pixels(self, offsets: Floats) -> Floats:
        view = self._plot.visible_area()
        return offsets * (view.width / (view.right - view.left), view.height / (view.top - view.bottom))

    def _pressed(self, x: float, y: float) -> None:
        self._start = self._end = np.array([x, y])
        self._picked(self.nearest(x, y))

    def _dragged(self, x: float, y: float) -> None:
        self._end = np.array([x, y])
        self._redraw()

    def _released(self) -> None:
        if self._is_dragging:
            low, high = np.minimum(self._start, self._end), np.maximum(self._start, self._end)
            self._end = self._start
            self._picked(np.flatnonzero(((low <= self.points) & (self.points <= high)).all(axis=1)))
            self._redraw()
