"""What gestures act on: the canvas's view, and what lies under the pointer."""

import numpy as np
from PySide6.QtCore import QPointF, QRect

from ...engine.base.arrays import Floats
from ..plots.drawing import point_size
from ..store import Store
from ..workbench import Workbench
from .scene_plot import DragHandler, ScenePlot


class InteractivePlot(ScenePlot):
    """A plot of the store's document that can pan, zoom and find what is at a position. Positions are in pixels."""

    def __init__(self, store: Store, workbench: Workbench) -> None:
        super().__init__(store.view_state.theme)
        self.store, self._workbench = store, workbench
        self.dragged_rows = np.zeros(0, dtype=np.int64)
        self._fitted = True

    @property
    def fitted(self) -> bool:
        """Whether the view frames all the points, and goes on doing so when it is resized."""
        return self._fitted

    def fit_all(self) -> None:
        self._fitted = True
        self.fit_points(self.store.document)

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

    def distances_to(self, position: QPointF, points: Floats | None = None) -> Floats:
        """The distance in pixels to each of `points`, which by default are the document's."""
        offsets = (
            (self.store.document.points if points is None else points) - self.map_to_data(position)
        ) / self.visible_area().pixel
        return np.asarray(np.hypot(offsets[:, 0], offsets[:, 1]), dtype=np.float64)

    def row_at(self, position: QPointF) -> int | None:
        distances = self.distances_to(position)
        reach = (point_size(len(distances)) / 2 + 3) * self.theme.zoom
        return int(distances.argmin()) if len(distances) and distances.min() <= reach else None

    def handle_at(self, position: QPointF) -> DragHandler | None:
        distances = self.distances_to(position, np.array([point for point, _ in self.handles]).reshape(-1, 2))
        return (
            self.handles[distances.argmin()][1] if len(distances) and distances.min() <= 11 * self.theme.zoom else None
        )

    def tube_edge_at(self, position: QPointF) -> DragHandler | None:
        scene, view_state = self._workbench.scene, self.store.view_state
        if (
            scene is None
            or scene.curves is None
            or "margins" not in view_state.layers
            or not view_state.style.shows_model
        ):
            return None
        curves = scene.curves
        if not (self.distances_to(position, curves.tube) <= 4).any():
            return None
        return lambda x, y: self.store.set("Change ε", epsilon=curves.epsilon_through(x, y))
