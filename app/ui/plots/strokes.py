"""Painting long antialiased lines quickly."""

import numpy as np
import pyqtgraph as pg
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from ...engine.arrays import Floats

DASHES = {"solid": None, "dashed": (6.0, 4.5), "dotted": (1.5, 3.5)}  # pixels on and off, for a width of 1.5
_FAR = 1e5
_LINES = PrimitiveArray(QLineF, 4)


def stroke(painter: QPainter, pixels: Floats, colour: str, width: float, dash: str, frame: QRectF, fast: bool) -> None:
    """Draw rows of (x, y), lifting the pen at NaN. `fast` gives up joins, which only a vector figure shows."""
    starts, ends = _visible_segments(pixels, frame.adjusted(-8, -8, 8, 8))
    if not len(starts):
        return
    pen = QPen(QColor(colour), width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)
    pattern = DASHES[dash]
    stretch = max(1.0, width / 1.5)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    if not fast or pen.color().alpha() < 255:
        if pattern:
            pen.setCapStyle(Qt.PenCapStyle.FlatCap)
            pen.setDashPattern([length * stretch / width for length in pattern])
        painter.setPen(pen)
        corners = np.stack([starts, ends], axis=1).reshape(-1, 2)
        joined = np.zeros(len(corners), dtype=np.int32)
        joined[0::2], joined[1:-1:2] = 1, (starts[1:] == ends[:-1]).all(axis=1)
        painter.drawPath(pg.arrayToQPath(corners[:, 0], corners[:, 1], joined))
        return
    # Qt strokes a long path in a time that grows faster than its length, and single lines by a quick route.
    pen.setCapStyle(Qt.PenCapStyle.FlatCap if pattern else Qt.PenCapStyle.SquareCap)
    if pattern:
        starts, ends = _dashes(starts, ends, pattern[0] * stretch, pattern[1] * stretch)
    _LINES.resize(len(starts))
    _LINES.ndarray()[:, :2], _LINES.ndarray()[:, 2:] = starts, ends
    painter.setPen(pen)
    painter.drawLines(*_LINES.drawargs())


def _visible_segments(pixels: Floats, frame: QRectF) -> tuple[Floats, Floats]:
    """The parts of the segments that lie in the frame, so that a far end costs nothing."""
    starts, ends = pixels[:-1], pixels[1:]
    finite = np.isfinite(pixels[:, 0] + pixels[:, 1])
    whole = finite[:-1] & finite[1:]
    starts, ends = starts[whole], ends[whole]
    low, high = np.array([frame.left(), frame.top()]), np.array([frame.right(), frame.bottom()])
    if not len(starts) or ((np.minimum(starts, ends) >= low) & (np.maximum(starts, ends) <= high)).all():
        return starts, ends
    spans = ends - starts
    with np.errstate(all="ignore"):
        crossings = np.stack([low - starts, high - starts]) / np.where(spans == 0, 1e-30, spans)
    enter, leave = np.maximum(crossings.min(axis=0).max(axis=1), 0), np.minimum(crossings.max(axis=0).min(axis=1), 1)
    cut_starts = np.where(enter[:, None] > 0, starts + enter[:, None] * spans, starts)
    cut_ends = np.where(leave[:, None] < 1, starts + leave[:, None] * spans, ends)
    return np.clip(cut_starts[enter < leave], -_FAR, _FAR), np.clip(cut_ends[enter < leave], -_FAR, _FAR)


def _dashes(starts: Floats, ends: Floats, on: float, off: float) -> tuple[Floats, Floats]:
    """Straight dashes along the segments. One that would jump between two lines is cut short."""
    lengths = np.hypot(*(ends - starts).T) + 1e-12
    reached = np.cumsum(lengths)
    line_ends = reached[np.append((starts[1:, 0] != ends[:-1, 0]) | (starts[1:, 1] != ends[:-1, 1]), True)]
    begins = np.arange(0.0, reached[-1], on + off)
    stops = np.minimum(begins + on, line_ends[np.searchsorted(line_ends, begins)])

    def at(distances: Floats) -> Floats:
        index = np.searchsorted(reached, distances)
        back = (reached[index] - distances) / lengths[index]
        return np.asarray(ends[index] - back[:, None] * (ends - starts)[index], dtype=np.float64)

    return at(begins), at(stops)
