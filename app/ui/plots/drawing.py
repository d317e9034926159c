"""Lines, markers, fills, text and images for a plot, cleared and added again whenever a result arrives."""

import math
from functools import lru_cache
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QFontMetricsF, QPainter, QPolygonF

from ...engine.base import limits
from ...engine.base.arrays import AnyArray, Bools, Floats, Ints
from ...engine.scene.field import Regions, Viewport, contour
from ..theme import LIGHT, Theme, blend
from .data_item import DataItem
from .image import GridImage
from .markers import Marker, class_marker, draw_sprites
from .strokes import draw_polyline
from .text import printable

_SIDES = ((1, 0), (-1, 0), (0, -1), (0, 1), (1, -1), (-1, -1), (1, 1), (-1, 1))
_TINT_STEPS = 64
_MANY_MARKERS = 20_000  # from this many of one marker, those that are covered by another are left out


class Drawing(DataItem):
    """One layer of a plot.

    `points` are rows of (x, y) in data coordinates, or anything that numpy turns into them. Later calls draw on top,
    but images lie under all else. With `auto_range=False`, an automatic range ignores what is drawn.
    """

    def __init__(self, box: pg.ViewBox, name: str = "") -> None:
        super().__init__(box, name)
        self.theme: Theme = LIGHT
        self._images: list[GridImage] = []  # kept between results, since an item is slow to make
        self._images_shown = 0

    def clear(self) -> None:
        super().clear()
        for image in self._images[: self._images_shown]:
            image.is_blank = True
            image.update()
        self._images_shown = 0

    def line(self, points: Any, colour: str, width: float = 2.0, dash: str = "solid", auto_range: bool = True) -> None:
        """A row of NaN breaks the line. `dash` is "solid", "dashed" or "dotted"."""
        coordinates, width = self._to_view(points, auto_range), width * self.theme.zoom
        self._add_step(lambda painter: self._paint_line(painter, self._to_pixels(coordinates), colour, width, dash))

    def curve(
        self, xs: Any, ys: Any, colour: str, width: float = 2.0, dash: str = "solid", auto_range: bool = True
    ) -> None:
        self.line(np.column_stack([xs, ys]), colour, width, dash, auto_range)

    def reference_line(self, colour: str, x: float | None = None, y: float | None = None, dash: str = "dotted") -> None:
        """A vertical line at `x`, or a horizontal one at `y`, across the whole plot."""
        position, axis = self._to_view([[1.0 if x is None else x, 1.0 if y is None else y]], False), int(x is not None)

        def paint(painter: QPainter) -> None:
            ends = np.repeat(self._to_pixels(position), 2, axis=0)
            ends[:, axis] = 0.0, self._frame.height() if axis else self._frame.width()
            self._paint_line(painter, ends, colour, 1.4 * self.theme.zoom, dash)

        self._add_step(paint)

    def markers(self, points: Any, marker: Marker, auto_range: bool = True) -> None:
        coordinates, marker = (
            self._to_view(points, auto_range),
            marker.zoomed(self.theme.zoom * self.theme.marker_scale),
        )
        if len(coordinates):
            self._add_step(lambda painter: self._paint_markers(painter, coordinates, marker))

    def classes(self, points: Floats, labels: Ints, size: float | None = None, dimmed: bool = False) -> None:
        """Points with the shapes and colours of their classes."""
        for label in range(int(labels.min()), int(labels.max()) + 1) if len(labels) else ():
            if (members := labels == label).any():
                marker = class_marker(self.theme, label, size or point_size(len(points)), dimmed)
                self.markers(points.compress(members, axis=0), marker)

    def fill(
        self, points: Any, colour: str, opacity: float = 0.2, hatched: bool = False, auto_range: bool = True
    ) -> None:
        """A polygon. With NaN rows, several; where two overlap, they make a hole."""
        coordinates, shade = self._to_view(points, auto_range), QColor(colour)
        shade.setAlphaF(opacity)

        def paint(painter: QPainter) -> None:
            pixels = np.clip(self._to_pixels(coordinates), -3e4, 3e4)
            path = pg.arrayToQPath(pixels[:, 0], pixels[:, 1], "finite")
            painter.fillPath(path, QBrush(shade, Qt.BrushStyle.BDiagPattern if hatched else Qt.BrushStyle.SolidPattern))

        if len(coordinates):
            self._add_step(paint)

    def band(self, xs: Any, lower: Any, upper: Any, colour: str, opacity: float = 0.2, auto_range: bool = True) -> None:
        outline = np.concatenate([np.column_stack([xs, lower]), np.column_stack([xs, upper])[::-1]])
        self.fill(outline[np.isfinite(outline[:, 1])], colour, opacity, auto_range=auto_range)

    def bars(self, xs: Any, heights: Any, width: float, colour: str, base: Any = 0.0) -> None:
        left, right, top = np.asarray(xs) - width / 2, np.asarray(xs) + width / 2, np.asarray(heights, dtype=float)
        bottom, gap = np.broadcast_to(base, top.shape), np.full(top.shape, np.nan)
        corners = [(left, bottom), (left, top), (right, top), (right, bottom), (gap, gap)]
        self.fill(np.array(corners, dtype=float).transpose(2, 0, 1).reshape(-1, 2), colour, 1.0)

    def hatch(self, view: Viewport, inside: Bools) -> None:
        """Hatch where a grid over `view` is true."""
        xs, ys = np.linspace(view.left, view.right, inside.shape[1]), np.linspace(view.bottom, view.top, len(inside))
        padded = np.pad(inside, 1).astype(np.float64)
        outline = contour(np.pad(xs, 1, "edge"), np.pad(ys, 1, "edge"), padded, 0.5)
        self.fill(outline, self.theme.ink, 0.55, hatched=True, auto_range=False)

    def arrow(self, tail: Any, head: Any, colour: str, width: float = 2.0) -> None:
        coordinates, width = self._to_view([tail, head], True), width * self.theme.zoom

        def paint(painter: QPainter) -> None:
            start, tip = self._to_pixels(coordinates)
            length = float(np.hypot(*(tip - start)))
            if not 0 < length < 1e5:
                return
            back = (start - tip) * min(5 * width, length) / length
            side = 0.45 * np.array([-back[1], back[0]])
            draw_polyline(painter, np.array([start, tip + back * 0.8]), colour, width, "solid", self._size, False)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colour))
            painter.drawPolygon(QPolygonF([QPointF(*corner) for corner in (tip, tip + back + side, tip + back - side)]))

        self._add_step(paint)

    def labelled_arrow(self, tail: Floats, head: Floats, label: str, points: Floats) -> None:
        """An arrow in the text colour, with its label near its head and clear of `points`."""
        self.arrow(tail, head, self.theme.ink, 2.2)
        shaft = np.linspace(tail, head, 12)[:-2]
        self.label_clear_of(head, label, np.concatenate([points, shaft]), 1.3 if len(label) == 1 else 1.0)

    def text(
        self,
        position: Any,
        text: str,
        colour: str | None = None,
        anchor: tuple[float, float] = (0.5, 0.5),
        scale: float = 1.0,
        bold: bool = False,
        background: bool = False,
    ) -> None:
        """Plain text, kept inside the plot. `anchor` is the point of its box at `position`: (0, 0) is top left."""
        coordinates, font, theme = self._to_view([position], False), self.theme.font(scale, bold), self.theme
        text = printable(text)

        def paint(painter: QPainter) -> None:
            (x, y), frame = self._to_pixels(coordinates)[0], self._frame
            if not frame.adjusted(-2, -2, 2, 2).contains(x, y):
                return
            size = QFontMetricsF(font).size(0, text)
            width, height = size.width() + 6 * theme.zoom, size.height() + 2 * theme.zoom
            left = min(max(x - anchor[0] * width, 0), frame.width() - width)
            box = QRectF(left, min(max(y - anchor[1] * height, 0), frame.height() - height), width, height)
            if background:
                painter.fillRect(box, QColor("#d9" + theme.paper[1:]))
            painter.setFont(font)
            painter.setPen(QColor(colour or theme.ink))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)

        self._add_step(paint)

    def label_clear_of(self, position: Any, text: str, points: Floats, scale: float = 1.0) -> None:
        """Bold text as near to `position` as it can be without hiding any of `points`, or else hiding the fewest."""
        coordinates, theme, text = self._to_view([position], False), self.theme, printable(text)
        font = theme.font(scale, bold=True)

        def paint(painter: QPainter) -> None:
            size = QFontMetricsF(font).size(0, text)
            width, height = size.width() + 6 * theme.zoom, size.height()
            x, y = self._to_pixels(coordinates)[0].tolist()
            if not self._frame.contains(x, y):
                return
            centred = QRectF(x - width / 2, y - height / 2, width, height)
            gaps = (height * step for step in (0.2, 0.8, 1.6, 2.6))
            boxes = [
                centred.translated(i * (width / 2 + gap), j * (height / 2 + gap)) for gap in gaps for i, j in _SIDES
            ]
            box = self._clearest([box for box in boxes if self._frame.contains(box)] or [centred], points)
            painter.fillRect(box, QColor("#d9" + theme.paper[1:]))
            painter.setFont(font)
            painter.setPen(QColor(theme.ink))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)

        self._add_step(paint)

    def _clearest(self, boxes: list[QRectF], points: Floats) -> QRectF:
        """The first of the boxes that touches the fewest points, with their rings."""
        (xs, ys), reach = self._to_pixels(points).T, point_size(len(points)) * self.theme.zoom

        def touched(box: QRectF) -> int:
            across, up = np.abs(xs - box.center().x()), np.abs(ys - box.center().y())
            return int(np.count_nonzero((across < box.width() / 2 + reach) & (up < box.height() / 2 + reach)))

        return boxes[0] if not touched(boxes[0]) else min(boxes, key=touched)

    def image(
        self, colours: AnyArray, left: float, right: float, bottom: float, top: float, smooth: bool = False
    ) -> None:
        """Cells of 0xAARRGGBB, with row 0 at the bottom, stretched over a rectangle."""
        bgra = np.ascontiguousarray(colours[::-1], dtype="<u4")[..., None].view(np.uint8)
        channels = bgra.take([2, 1, 0] if colours.min() >= 0xFF000000 else [2, 1, 0, 3], axis=2)
        self._add_image(channels, [[left, top], [right, bottom]], smooth)

    def tint(self, regions: Regions) -> None:
        """Each class's region in a pale shade of its colour."""
        view, (rows, columns) = regions.view, regions.classes.shape
        steps = (regions.strength * (_TINT_STEPS - 1) + 0.5).astype(np.int16)
        shades = (regions.classes.astype(np.int16) + 1) * _TINT_STEPS + steps
        across, up = (view.right - view.left) / (columns - 1) / 2, (view.top - view.bottom) / (rows - 1) / 2
        corners = [[view.left - across, view.top + up], [view.right + across, view.bottom - up]]
        self._add_image(_tint_channels(self.theme).take(shades[::-1], axis=0, mode="clip"), corners, smooth=True)

    def regions(self, regions: Regions, width: float = 2.0) -> None:
        """A whole classifier: its tint, margins and boundary."""
        self.tint(regions)
        self.line(regions.margins, self.theme.muted, 0.6 * width, "dashed", auto_range=False)
        self.line(regions.boundary, self.theme.ink, width, auto_range=False)

    def _add_image(self, channels: AnyArray, corners: list[list[float]], smooth: bool) -> None:
        if self._skipping:
            return
        if self._images_shown == len(self._images):
            self._images.append(GridImage(self))
        self._images[self._images_shown].show_grid(channels, self._to_view(corners, True), smooth)
        self._images_shown += 1

    def _paint_line(self, painter: QPainter, pixels: Floats, colour: str, width: float, dash: str) -> None:
        draw_polyline(painter, pixels, colour, width, dash, self._size, self._on_screen)

    def _paint_markers(self, painter: QPainter, coordinates: Floats, marker: Marker) -> None:
        pixels = self._to_pixels(coordinates)
        # Qt clips a few markers near the view faster than numpy can filter them.
        if not (self._on_screen and len(pixels) < _MANY_MARKERS and np.abs(pixels).max() < 1e4):
            across, up = (
                np.abs(x - size / 2) < size / 2 + marker.size for x, size in zip(pixels.T, self._size, strict=True)
            )
            pixels = pixels.compress(across & up, axis=0)
        if not self._on_screen:
            marker.paint(painter, [QPointF(*position) for position in pixels.tolist()])
        elif len(pixels):
            draw_sprites(
                painter, marker, pixels if len(pixels) < _MANY_MARKERS else _drop_covered(pixels), self._pixel_ratio
            )


def _drop_covered(pixels: Floats) -> Floats:
    """Keep the last marker in each square of two pixels, in their order."""
    across, up = (((column - column.min()) / 2).astype(np.int64) for column in pixels.T)
    squares, order = across * (up.max() + 1) + up, np.arange(len(pixels), dtype=np.int32)
    last = np.empty(squares.max() + 1, dtype=np.int32)
    last[squares] = order
    return pixels.compress(last[squares] == order, axis=0)


def point_size(count: int) -> float:
    """The size of a point in pixels, which shrinks as the number of points grows."""
    return round(min(10.0, max(3.0, 19.5 - 4.1 * math.log10(count + 1))) * 2) / 2


@lru_cache(maxsize=4)
def tint_table(theme: Theme) -> AnyArray:
    """For no class and then each class, its shades from paper to the deepest tint."""
    deepest = (blend(theme.paper, theme.colour(index), theme.tint) for index in range(-1, limits.CLASSES))
    return np.concatenate([colour_ramp(theme.paper, colour, _TINT_STEPS) for colour in deepest])


@lru_cache(maxsize=4)
def _tint_channels(theme: Theme) -> AnyArray:
    return np.asarray(tint_table(theme)[:, None] >> np.array([16, 8, 0]), dtype=np.uint8)


def colour_ramp(first: str, last: str, steps: int = 256) -> AnyArray:
    """Colours from one to another, as 0xAARRGGBB."""
    ends = np.array([QColor(first).rgb(), QColor(last).rgb()], dtype=np.uint32)[:, None] >> np.array([16, 8, 0]) & 255
    channels = np.round(np.linspace(ends[0], ends[1], steps)).astype(np.uint32)
    return np.asarray(0xFF000000 | channels[:, 0] << 16 | channels[:, 1] << 8 | channels[:, 2], dtype=np.uint32)
