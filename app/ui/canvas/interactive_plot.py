"""What gestures act on: the canvas's view, and what lies under the pointer."""

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRect, QRectF

from ...engine.base.arrays import Floats
from ...engine.scene.field import Viewport
from ...engine.scene.grid import GridStep, grid_steps, snap
from ..plots.drawing import point_size
from ..store import Store
from ..workbench import Workbench
from .scene_plot import DragHandler, ScenePlot
from .tools import READ_ONLY_TOOL


class InteractivePlot(ScenePlot):
    """A plot of the store's document that can pan, zoom and find what is at a position. Positions are in pixels."""

    _held_at: tuple[QPoint, int] | None = None  # the widget's place and width, when the user last edited on it

    def __init__(self, store: Store, workbench: Workbench) -> None:
        super().__init__(store.view_state.theme)
        self.store, self._workbench = store, workbench
        self.dragged_rows = np.zeros(0, dtype=np.int64)
        self.ignores_grid = False  # while Alt is held
        self._fitted = True

    @property
    def fitted(self) -> bool:
        """Whether the view frames all the points, and goes on doing so when it is resized."""
        return self._fitted

    @property
    def can_edit(self) -> bool:
        """Whether the mouse and the keys may add, move or erase points."""
        return self.store.view_state.tool != READ_ONLY_TOOL and not self.is_projected

    @property
    def snap_steps(self) -> tuple[GridStep, GridStep] | None:
        """The steps of the grid, if points snap to it now."""
        return grid_steps(self.visible_area(), self.theme.zoom) if self._has_grid and not self.ignores_grid else None

    def snapped(self, point: Floats) -> Floats:
        """Where a point that is put at `point` will lie."""
        if (steps := self.snap_steps) is not None:
            point = snap(point, steps)
        return np.array([point[0], 0.0]) if self.store.document.on_line else point

    def fit_all(self) -> None:
        self._fitted = True
        self.fit_points(self.store.document)

    def hold_still(self) -> None:
        """Keep each place at its pixel while the legend or the controls grow, so that the next click lands as aimed."""
        self._fitted, self._held_at = False, self._placement()

    def show_view(self, view: Viewport, equal: bool = True, crop: bool = False) -> None:
        self._held_at = None
        super().show_view(view, equal, crop)

    def _placement(self) -> tuple[QPoint, int]:
        return self.mapTo(self.window(), QPoint()), self.width()

    def _place_box(self, frame: QRectF) -> None:
        if self._held_at is None or self._held_at != self._placement():
            self._held_at = None
            super()._place_box(frame)
            return
        (left, top), (right, bottom) = self.map_to_data(frame.topLeft()), self.map_to_data(frame.bottomRight())
        super()._place_box(frame)
        self.box.setRange(xRange=(left, right), yRange=(bottom, top), padding=0)

    def pan(self, across: float, up: float) -> None:
        self._fitted = False
        self.box.translateBy(x=across, y=up)

    def zoom(self, factor: float, centre: tuple[float, float] | None = None) -> None:
        view = self.visible_area()
        sizes = view.pixel / factor
        if (sizes > 1e-14 * np.abs([view.left, view.top]) + 1e-100).all() and sizes.max() < 1e90:
            self._fitted = False
            self.box.scaleBy((1 / factor, 1 / factor), None if centre is None else QPointF(*centre))

    def plot_rect(self) -> QRect:
        return QRect(self.mapFromScene(self.box.sceneBoundingRect()).boundingRect())

    def clamp_to_plot(self, position: QPointF) -> QPointF:
        frame = self.plot_rect().adjusted(2, 2, -2, -2)
        return QPointF(
            min(max(position.x(), frame.left()), frame.right()), min(max(position.y(), frame.top()), frame.bottom())
        )

    @property
    def row_positions(self) -> Floats:
        """Where the rows of the store's document lie, even if the last edit has not been drawn yet."""
        return self.positions if self.is_projected else self.store.document.points

    def distances_to(self, position: QPointF, points: Floats | None = None) -> Floats:
        """The distance in pixels to each of `points`, which by default are the document's rows."""
        points = self.row_positions if points is None else points
        offsets = (points - self.map_to_data(position)) / self.visible_area().pixel
        return np.asarray(np.fmin(np.hypot(offsets[:, 0], offsets[:, 1]), np.inf), dtype=np.float64)  # NaN is far

    def row_at(self, position: QPointF) -> int | None:
        distances = self.distances_to(position)
        own = self.sizes.each if self.sizes.each is not None and len(self.sizes.each) == len(distances) else 0.0
        reach = (np.maximum(own, point_size(len(distances))) / 2 + 3) * self.theme.zoom
        within = np.flatnonzero(distances <= reach)
        return int(within[distances[within].argmin()]) if len(within) else None

    def handle_at(self, position: QPointF) -> DragHandler | None:
        if not self._shows_lab:
            return None
        distances = self.distances_to(position, np.array([point for point, _ in self.handles]).reshape(-1, 2))
        return (
            self.handles[distances.argmin()][1] if len(distances) and distances.min() <= 11 * self.theme.zoom else None
        )

    def tube_edge_at(self, position: QPointF) -> DragHandler | None:
        scene, view_state = self._workbench.scene, self.store.view_state
        is_drawn = self._shows_model and "margins" in view_state.layers
        if scene is None or scene.curves is None or not (is_drawn and self.can_edit):
            return None
        curves = scene.curves
        if not (self.distances_to(position, curves.tube) <= 4 * self.theme.zoom).any():
            return None
        return lambda x, y: self.store.set("Change ε", epsilon=curves.epsilon_through(x, y))
