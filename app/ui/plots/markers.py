"""The shapes of points, as outlines and as cached sprites."""

import itertools
import math
from dataclasses import dataclass, replace
from functools import cache, lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPixmap, QPolygonF

from ...engine.base.arrays import Floats
from ..theme import Theme, blend
from .batches import draw_pixmaps

_OPENING = 0.6  # the part of each arm that an open cross leaves out
_SMOOTHING = QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform


@dataclass(frozen=True)
class Marker:
    """The look of a point.

    `shape` is one of `theme.SHAPES`, "cross" or "open cross". Sizes are in pixels, before the theme's zoom.
    """

    shape: str = "circle"
    size: float = 9.0
    fill: str | None = None
    edge: str | None = None
    width: float = 1.0
    dashed: bool = False

    def zoomed(self, zoom: float) -> "Marker":
        return self if zoom == 1 else replace(self, size=self.size * zoom, width=self.width * zoom)

    def paint(self, painter: QPainter, positions: list[QPointF]) -> None:
        pen = QPen(Qt.PenStyle.NoPen) if self.edge is None else QPen(QColor(self.edge), self.width)
        pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        if self.dashed:
            # A small ring would have so few dashes that it looked like the cross of a misclassified point.
            pen.setDashPattern([1.5, 2.5] if self.size > 11.5 * self.width else [0.1, 1.9])
        painter.setPen(pen)
        painter.setBrush(Qt.BrushStyle.NoBrush if self.fill is None else QColor(self.fill))
        outline = _outline(self.shape, self.size)
        for position in positions:
            painter.drawPath(outline.translated(position))


def class_marker(theme: Theme, index: int, size: float = 9.0, dimmed: bool = False) -> Marker:
    """How a point of a class is drawn; -1 is a point of no class."""
    colour = blend(theme.paper, theme.colour(index), 0.3) if dimmed else theme.colour(index)
    return Marker(theme.shape(max(index, 0)), size, colour, theme.paper, 1.0 if size > 5 else 0.5)


def error_marker(theme: Theme, point_size: float) -> Marker:
    """The mark of a misclassified point. The cross is open in the middle, so that the class still shows."""
    return Marker("open cross", 1.9 * point_size, None, theme.ink, max(1.0, point_size / 5.5))


@lru_cache(maxsize=1024)
def sprite(marker: Marker, ratio: float) -> QPixmap:
    """The marker at `ratio` device pixels to the pixel."""
    side = 2 * math.ceil((0.7 * marker.size + marker.width) * ratio)
    pixmap = QPixmap(side, side)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(side / 2, side / 2)
        painter.scale(ratio, ratio)
        marker.paint(painter, [QPointF()])
    return pixmap


def draw_sprites(painter: QPainter, marker: Marker, pixels: Floats, ratio: float) -> None:
    """Copy the marker's sprite to each position, on whole pixels of the device."""
    painter.setRenderHints(_SMOOTHING, False)
    draw_pixmaps(painter, sprite(marker, ratio), np.rint(pixels * ratio) / ratio, 1 / ratio)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)


@cache
def _corners(shape: str) -> list[QPointF]:
    """The corners of a shape of size 2, scaled so that all shapes look equally large."""

    def ring(radii: list[float], rotation: float = 0.0) -> list[QPointF]:
        angles = [2 * math.pi * (k / len(radii) + rotation) for k in range(len(radii))]
        return [QPointF(r * math.sin(a), -r * math.cos(a)) for r, a in zip(radii, angles, strict=True)]

    if shape == "plus":
        arm = [(-0.42, -1.15), (0.42, -1.15), (0.42, -0.42)]
        quarter_turns = ((1, 0), (0, 1), (-1, 0), (0, -1))
        return [QPointF(c * x - s * y, s * x + c * y) for c, s in quarter_turns for x, y in arm]
    return {
        "triangle": ring([1.35] * 3),
        "down": ring([1.35] * 3, 0.5),
        "square": ring([1.27] * 4, 0.125),
        "diamond": ring([1.3] * 4),
        "pentagon": ring([1.15] * 5),
        "star": ring([1.4, 0.68] * 5),
    }[shape]


def _outline(shape: str, size: float) -> QPainterPath:
    path, half = QPainterPath(), size / 2
    if shape == "circle":
        path.addEllipse(QRectF(-half, -half, size, size))
    elif shape == "cross":
        for side in (-half, half):
            path.moveTo(-half, side)
            path.lineTo(half, -side)
    elif shape == "open cross":
        for x, y in itertools.product((-half, half), repeat=2):
            path.moveTo(_OPENING * x, _OPENING * y)
            path.lineTo(x, y)
    else:
        path.addPolygon(QPolygonF([corner * half for corner in _corners(shape)]))
        path.closeSubpath()
    return path
