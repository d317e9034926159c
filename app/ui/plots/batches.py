"""Painting many lines or sprites in one call to Qt.

PySide has no public way to pass it an array. pyqtgraph's private `PrimitiveArray` is used in the versions that are
known to have it, and other versions take the public calls, which are slower.
"""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QPainter, QPixmap

from ...engine.base.arrays import Floats

_KNOWN_VERSIONS = ("0.14.",)
_USES_PRIVATE_ARRAYS = pg.__version__.startswith(_KNOWN_VERSIONS)


class _Buffer:
    """Rows of floats that Qt reads as an array of `kind`. Its pointer is kept, since PySide is slow to make one."""

    def __init__(self, kind: type, columns: int) -> None:
        from pyqtgraph.Qt.internals import PrimitiveArray

        self._array = PrimitiveArray(kind, columns, use_array=True)
        self._rows: Floats = self._array.ndarray()
        self.pointer: Any = None

    def rows(self, count: int) -> Floats:
        if count > len(self._rows):
            self._array.resize(count)
            self._rows, self.pointer = self._array.ndarray(), self._array.drawargs()[0]
        return self._rows[:count]


if _USES_PRIVATE_ARRAYS:
    _LINES, _FRAGMENTS = _Buffer(QLineF, 4), _Buffer(QPainter.PixmapFragment, 10)


def draw_lines(painter: QPainter, starts: Floats, ends: Floats) -> None:
    """Draw a separate line from each start to its end."""
    if not _USES_PRIVATE_ARRAYS:
        painter.drawLines([QLineF(*row) for row in np.hstack([starts, ends]).tolist()])
        return
    rows = _LINES.rows(len(starts))
    rows[:, :2], rows[:, 2:] = starts, ends
    painter.drawLines(_LINES.pointer, len(starts))


def draw_pixmaps(painter: QPainter, pixmap: QPixmap, centres: Floats, scale: float) -> None:
    """Draw a copy of the pixmap, scaled, at each centre."""
    if not _USES_PRIVATE_ARRAYS:
        source, width, height = QRectF(pixmap.rect()), scale * pixmap.width(), scale * pixmap.height()
        for x, y in centres.tolist():
            painter.drawPixmap(QRectF(x - width / 2, y - height / 2, width, height), pixmap, source)
        return
    fields = _FRAGMENTS.rows(len(centres))
    fields[:, :2] = centres
    fields[:, 2:] = 0, 0, pixmap.width(), pixmap.height(), scale, scale, 0, 1
    painter.drawPixmapFragments(_FRAGMENTS.pointer, len(centres), pixmap)
