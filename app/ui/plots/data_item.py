"""A pyqtgraph item that is placed in data coordinates and painted in pixels."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPaintEngine, QPainter, QTransform

from ...engine.base.arrays import Floats
from .paint_errors import catch_paint_errors

PaintStep = Callable[[QPainter], None]


class DataItem(pg.GraphicsObject):
    """Runs a list of paint steps in the pixels of its view box, so that lines and markers keep their size at any zoom.

    Add it to `box`, or to the plot that holds `box`, with `addItem`.
    """

    def __init__(self, box: pg.ViewBox, name: str = "") -> None:
        self._view_rect = QRectF()
        super().__init__()
        self.setObjectName(name)
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        self.logarithmic = (False, False)
        self.range_points: list[Floats] = []  # what an automatic range must include, on the axes' own scales
        self.hidden_series: frozenset[str] = frozenset()
        self._skipping = False  # what is being drawn belongs to a hidden series
        self._box, self._bounds_were_read = box, False
        self._steps: list[PaintStep] = []
        self._on_screen, self._pixel_ratio = True, 1.0  # of the paint that is under way
        box.sigRangeChanged.connect(self._follow_view)
        box.sigResized.connect(self._follow_view)
        self._follow_view()

    def name(self) -> str:
        return str(self.objectName())

    def clear(self) -> None:
        if self._steps:
            self.update()
        if self.range_points:
            self._report_new_bounds()
        self._steps, self.range_points = [], []

    @contextmanager
    def series(self, key: str) -> Iterator[None]:
        """Leave out all that is drawn inside, if the user has hidden the legend entry with this key."""
        outer, self._skipping = self._skipping, self._skipping or key in self.hidden_series
        try:
            yield
        finally:
            self._skipping = outer

    def dataBounds(
        self, axis: int, frac: float = 1.0, orthoRange: tuple[float, float] | None = None
    ) -> tuple[float, float] | tuple[None, None]:
        """The range of the middle `frac` of `range_points`, among those within `orthoRange` on the other axis."""
        self._bounds_were_read = True
        points = np.concatenate([np.empty((0, 2)), *self.range_points])
        included = np.isfinite(points[:, axis])
        if orthoRange is not None:
            included &= (points[:, 1 - axis] >= orthoRange[0]) & (points[:, 1 - axis] <= orthoRange[1])
        values = points[included, axis]
        if not len(values):
            return None, None
        low, high = (values.min(), values.max()) if frac >= 1 else np.quantile(values, [0.5 - frac / 2, 0.5 + frac / 2])
        return float(low), float(high)

    def boundingRect(self) -> QRectF:
        """The whole view, since text and reference lines may be painted anywhere in it."""
        return self._view_rect

    @catch_paint_errors
    def paint(self, painter: QPainter, *_: Any) -> None:
        if not self._steps:
            return
        to_device = _without_view(painter.transform(), self._view_transform)
        painter.setTransform(to_device)
        self._on_screen = painter.paintEngine().type() == QPaintEngine.Type.Raster and not to_device.isScaling()
        self._pixel_ratio = painter.device().devicePixelRatioF()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for step in self._steps:
            step(painter)

    def _add_step(self, step: PaintStep) -> None:
        if not self._skipping:
            self._steps.append(step)
            self.update()

    def _report_new_bounds(self) -> None:
        """Tell the box only if it has used the old bounds, which spares a drag many calls."""
        if self._bounds_were_read:
            self._bounds_were_read = False
            self.informViewBoundsChanged()

    def _follow_view(self) -> None:
        (left, right), (bottom, top) = self._box.viewRange()
        self.prepareGeometryChange()
        self._view_rect, self._frame = QRectF(left, bottom, right - left, top - bottom), self._box.rect()
        # This also brings the box's transform up to date. Left until the next paint, that would cause a second one.
        self._view_transform = self._box.childTransform()
        self._corner, self._size = np.array([left, top]), (self._frame.width(), self._frame.height())
        self._scale = np.array(self._size) / (right - left, bottom - top)
        self.update()

    def _to_view(self, points: Any, auto_range: bool) -> Floats:
        """Rows of (x, y) on the axes' own scales. With `auto_range`, they are added to `range_points`."""
        coordinates = np.array(points, dtype=np.float64).reshape(-1, 2)
        for axis in (0, 1):
            if self.logarithmic[axis]:
                coordinates[:, axis] = np.log10(np.where(coordinates[:, axis] > 0, coordinates[:, axis], np.nan))
        if auto_range and not self._skipping:
            self.range_points.append(coordinates)
            self._report_new_bounds()
        return coordinates

    def _to_pixels(self, coordinates: Floats) -> Floats:
        return np.asarray((coordinates - self._corner) * self._scale, dtype=np.float64)


def _without_view(data_to_device: QTransform, data_to_box: QTransform) -> QTransform:
    """The transform from the box's pixels to the device.

    Qt will not invert a scale under 1e-12, which large data gives. Rounding keeps whole pixels whole.
    """
    across, up = data_to_device.m11() / data_to_box.m11(), data_to_device.m22() / data_to_box.m22()
    left, top = data_to_device.dx() - across * data_to_box.dx(), data_to_device.dy() - up * data_to_box.dy()
    return QTransform(round(across, 12), 0, 0, round(up, 12), round(left, 3), round(top, 3))
