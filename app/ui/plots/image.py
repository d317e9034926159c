"""Grids of colours, shown by pyqtgraph's `ImageItem`."""

import math
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPaintEngine, QPainter, QTransform

from ...engine.base.arrays import AnyArray, Floats
from .paint_errors import catch_paint_errors

_MAX_PIXELS = 1e6  # Qt's image scaling overflows when an image is drawn much larger
_FIGURE_PIXELS = 600


class GridImage(pg.ImageItem):
    """An image under its parent's own painting, with either sharp or interpolated cells."""

    def __init__(self, parent: pg.GraphicsObject) -> None:
        super().__init__(axisOrder="row-major")
        self.setParentItem(parent)
        self.setFlag(self.GraphicsItemFlag.ItemStacksBehindParent)
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        self._smooth = False
        self.is_blank = True  # cheaper than hiding and showing the item in each frame of a drag

    def show_grid(self, channels: AnyArray, corners: Floats, smooth: bool) -> None:
        """Stretch RGB or RGBA bytes, with the top row first, from the top left corner to the bottom right one."""
        (left, top), (right, bottom) = corners.tolist()
        rows, columns = channels.shape[:2]
        self._smooth, self.is_blank = smooth, False
        self.setImage(channels, autoLevels=False, levels=None)
        self.setTransform(QTransform((right - left) / columns, 0, 0, (bottom - top) / rows, left, top))

    @catch_paint_errors
    def paint(self, painter: QPainter, *rest: Any) -> None:
        frame = self.boundingRect()
        on_device = painter.transform().mapRect(frame)
        if self.is_blank or not max(on_device.width(), on_device.height()) < _MAX_PIXELS:
            return
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, self._smooth)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        is_unscaled = math.isclose(painter.transform().m11(), self.sceneTransform().m11())
        if self._smooth or (is_unscaled and painter.paintEngine().type() == QPaintEngine.Type.Raster):
            super().paint(painter, *rest)
        else:  # a figure: its viewer would blur the cells of a small image
            pixmap = self.getPixmap()
            pixmap = pixmap.scaled(pixmap.size() * max(1, _FIGURE_PIXELS // max(pixmap.width(), pixmap.height())))
            painter.drawPixmap(frame, pixmap, QRectF(pixmap.rect()))
