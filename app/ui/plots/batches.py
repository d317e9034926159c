"""Painting many lines or sprites in one call to Qt.

PySide has no public way to pass it an array. pyqtgraph's private `PrimitiveArray` is used in the versions that are
known to have it, and other versions take the public calls, which are slower.
"""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QPainter, QPixmap

from ...engine.base.arrays import Floats

_KNOWN_VERSIONS = ("0.14.",)
_USES_PRIVATE_ARRAYS = pg.__version__.startswith(_KNOWN_VERSIONS)

if _USES_PRIVATE_ARRAYS:
    from pyqtgraph.Qt.internals import PrimitiveArray

    _LINES, _FRAGMENTS = PrimitiveArray(QLineF, 4), PrimitiveArray(QPainter.PixmapFragment, 10)


def draw_lines(painter: QPainter, starts: Floats, ends: Floats) -> None:
    """Draw a separate line from each start to its end."""
    if not _USES_PRIVATE_ARRAYS:
        painter.drawLines([QLineF(*row) for row in np.hstack([starts, ends]).tolist()])
        return
    _LINES.resize(len(starts))
    _LINES.ndarray()[:, :2], _LINES.ndarray()[:, 2:] = starts, ends
    painter.drawLines(*_LINES.drawargs())


def draw_pixmaps(painter: QPainter, pixmap: QPixmap, centres: Floats, scale: float) -> None:
    """Draw a copy of the pixmap, scaled, at each centre."""
    if not _USES_PRIVATE_ARRAYS:
        source, width, height = QRectF(pixmap.rect()), scale * pixmap.width(), scale * pixmap.height()
        for x, y in centres.tolist():
            painter.drawPixmap(QRectF(x - width / 2, y - height / 2, width, height), pixmap, source)
        return
    _FRAGMENTS.resize(len(centres))
    fields = _FRAGMENTS.ndarray()
    fields[:, :2] = centres
    fields[:, 2:] = 0, 0, pixmap.width(), pixmap.height(), scale, scale, 0, 1
    painter.drawPixmapFragments(*_FRAGMENTS.drawargs(), pixmap)  # type: ignore[call-arg]
