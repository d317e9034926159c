"""Painting long antialiased lines quickly."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPen

from ...engine.base.arrays import Floats
from .batches import draw_lines

DASHES = {"solid": (), "dashed": (6.0, 4.5), "dotted": (1.5, 3.5)}  # pixels on and off, for a width of 1.5
_MAX_COORDINATE = 1e5
_CLIP_MARGIN = 8  # pixels outside the frame that are still drawn, so that a wide line's end never shows


def make_pen(colour: str, width: float, dash: str = "solid") -> QPen:
    pen = QPen(QColor(colour), width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)
    if pattern := _dash_pattern(width, dash):
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
        pen.setDashPattern([length / width for length in pattern])
    return pen


def _dash_pattern(width: float, dash: str) -> list[float]:
    return [length * max(1.0, width / 1.5) for length in DASHES[dash]]


def draw_polyline(
    painter: QPainter, pixels: Floats, colour: str, width: float, dash: str, size: tuple[float, float], fast: bool
) -> None:
    """Draw rows of (x, y), lifting the pen at NaN. `fast` gives up joins, which only a vector figure shows."""
    starts, ends = _visible_segments(pixels, size)
    if not len(starts):
        return
    painter.setBrush(Qt.BrushStyle.NoBrush)
    if not fast or QColor(colour).alpha() < 255:
        painter.setPen(make_pen(colour, width, dash))
        corners = np.stack([starts, ends], axis=1).reshape(-1, 2)
        joined = np.zeros(len(corners), dtype=np.int32)
        joined[0::2], joined[1:-1:2] = 1, (starts[1:] == ends[:-1]).all(axis=1)
        painter.drawPath(pg.arrayToQPath(corners[:, 0], corners[:, 1], joined))
        return
    # Qt strokes a long path in a time that grows faster than its length, and single lines by a quick route.
    pen, pattern = make_pen(colour, width), _dash_pattern(width, dash)
    pen.setCapStyle(Qt.PenCapStyle.FlatCap if pattern else Qt.PenCapStyle.SquareCap)
    if pattern:
        starts, ends = _split_into_dashes(starts, ends, *pattern)
    painter.setPen(pen)
    draw_lines(painter, starts, ends)


def _visible_segments(pixels: Floats, size: tuple[float, float]) -> tuple[Floats, Floats]:
    """The parts of the segments that lie in a frame of this size, so that a far end costs nothing."""
    xs, ys = pixels.T
    finite = np.isfinite(xs + ys)
    first = (finite[:-1] & finite[1:]).nonzero()[0]
    starts, ends = pixels.take(first, axis=0), pixels.take(first + 1, axis=0)
    low, high = -_CLIP_MARGIN, np.add(size, _CLIP_MARGIN)
    if not len(first) or not ((pixels < low).any() or (xs > high[0]).any() or (ys > high[1]).any()):
        return starts, ends
    spans = ends - starts
    with np.errstate(all="ignore"):
        crossings = np.stack([low - starts, high - starts]) / np.where(spans == 0, 1e-30, spans)
    enter, leave = np.maximum(crossings.min(axis=0).max(axis=1), 0), np.minimum(crossings.max(axis=0).min(axis=1), 1)
    cut_starts = np.where(enter[:, None] > 0, starts + enter[:, None] * spans, starts)
    cut_ends = np.where(leave[:, None] < 1, starts + leave[:, None] * spans, ends)
    return np.clip(cut_starts[enter < leave], -_MAX_COORDINATE, _MAX_COORDINATE), np.clip(
        cut_ends[enter < leave], -_MAX_COORDINATE, _MAX_COORDINATE
    )


def _split_into_dashes(starts: Floats, ends: Floats, on: float, off: float) -> tuple[Floats, Floats]:
    """Straight dashes along the segments. One that would jump between two lines is cut short."""
    spans = ends - starts
    lengths = np.hypot(*spans.T) + 1e-12
    reached = np.cumsum(lengths)
    line_ends = reached[np.append((starts[1:, 0] != ends[:-1, 0]) | (starts[1:, 1] != ends[:-1, 1]), True)]
    begins = np.arange(0.0, reached[-1], on + off)
    stops = np.minimum(begins + on, line_ends[np.searchsorted(line_ends, begins)])
    distances = np.concatenate([begins, stops])
    index = reached.searchsorted(distances)
    positions = ends.take(index, axis=0) - ((reached[index] - distances) / lengths[index])[:, None] * spans.take(
        index, axis=0
    )
    return positions[: len(begins)], positions[len(begins) :]
