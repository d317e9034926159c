"""Grids of colours, shown by pyqtgraph's `ImageItem`."""

import math
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QImage, QPaintEngine, QPainter, QTransform

from ...engine.base.arrays import AnyArray, Floats
from .paint_errors import catch_paint_errors

_MAX_PIXELS = 1e6  # Qt's image scaling overflows when an image is drawn much larger
_FIGURE_PIXELS = 600
_MOST_RESAMPLED = 40e6  # pixels of one image in a vector figure


class GridImage(pg.ImageItem):
    """An image under its parent's own painting, with either sharp or interpolated cells."""

    def __init__(self, parent: pg.GraphicsObject) -> None:
        super().__init__(axisOrder="row-major")
        self.setParentItem(parent)
        self.setFlag(self.GraphicsItemFlag.ItemStacksBehindParent)
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        self._smooth = False
        self.least_ppi = 0.0  # of the image that a vector figure embeds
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
        if painter.paintEngine().type() == QPaintEngine.Type.Raster and (self._smooth or is_unscaled):
            super().paint(painter, *rest)
        else:
            image = self._resampled(on_device.size() / painter.device().logicalDpiX())
            painter.drawImage(frame, image, QRectF(image.rect()))

    def _resampled(self, inches: QSizeF) -> QImage:
        """The image at `least_ppi` or more. Sharp cells are always enlarged, or a viewer would blur them."""
        image: QImage = self.getPixmap().toImage()
        cells = np.array([image.width(), image.height()])
        wanted = np.array([inches.width(), inches.height()]) * self.least_ppi
        wanted /= max(1.0, math.sqrt(wanted.prod() / _MOST_RESAMPLED))
        if self._smooth:
            pixels, mode = np.maximum(cells, np.ceil(wanted)), Qt.TransformationMode.SmoothTransformation
        else:  # by whole factors, so that all cells stay equally large
            factors = np.maximum(np.ceil(wanted / cells), max(1, _FIGURE_PIXELS // cells.max()))
            pixels, mode = cells * factors, Qt.TransformationMode.FastTransformation
        return image.scaled(QSize(*pixels.astype(int).tolist()), Qt.AspectRatioMode.IgnoreAspectRatio, mode)
