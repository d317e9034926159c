"""A plot's title and key, in a strip above it, where they hide no data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QFontMetricsF, QLinearGradient, QPainter
from PySide6.QtWidgets import QGraphicsItem

from ..theme import LIGHT, Theme
from .markers import Marker
from .paint_errors import catch_paint_errors
from .strokes import pen_for
from .text import one_line


@dataclass(frozen=True)
class LegendEntry:
    """One entry: a marker, a line of a colour, a patch, or a colour bar."""

    text: str
    marker: Marker | None = None
    line: str | None = None
    dash: str = "solid"
    width: float = 2.0
    patch: str | None = None
    hatched: bool = False
    bar: tuple[str, ...] = ()  # its colours, evenly spaced
    ticks: tuple[str, ...] = ()  # its labels, evenly spaced


class Legend(pg.GraphicsWidget):
    def __init__(self, parent: QGraphicsItem) -> None:
        super().__init__()
        self.setParentItem(parent)
        self._content: tuple[Theme, str, tuple[LegendEntry, ...]] = LIGHT, "", ()
        self._boxes: list[QRectF] = []
        self._height = 0

    @property
    def texts(self) -> list[str]:
        return [key.text for key in self._content[2]]

    def show_entries(self, theme: Theme, keys: Sequence[LegendEntry], title: str = "") -> bool:
        """Returns whether they are new, and so may need another height."""
        title, keys = one_line(title), [replace(key, text=one_line(key.text)) for key in keys]
        if (theme, title, tuple(keys)) == self._content:
            return False
        self._content = theme, title, tuple(keys)
        self._wrap(self.width())
        return True

    def lay_out(self, corner: QPointF, width: float) -> float:
        """Returns the height that it takes."""
        if width != self.width():
            self._wrap(width)
        self.setGeometry(QRectF(corner.x(), corner.y(), width, self._height))
        return self._height

    def _sample_width(self, key: LegendEntry) -> float:
        return self._content[0].zoom * (170 if key.bar else 15 if key.marker or key.patch else 22)

    def _wrap(self, room: float) -> None:
        theme, title, keys = self._content
        metrics = QFontMetricsF(theme.font())
        step = metrics.height() + 4
        x, y = QFontMetricsF(theme.font(bold=True)).horizontalAdvance(title) + 16 if title else 0.0, 0.0
        self._boxes = []
        for key in keys:
            width = self._sample_width(key) + 5 + min(metrics.horizontalAdvance(key.text) + 1, 260 * theme.zoom)
            if x and x + width > max(room, 120):
                x, y = 0.0, y + step
            self._boxes.append(QRectF(x, y, width, step))
            x += width + 13
        self._height = round(y + step + 3) if keys or title else 2
        self.update()

    @catch_paint_errors
    def paint(self, painter: QPainter, *_: Any) -> None:
        theme, title, keys = self._content
        left = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignLeft
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(theme.font(bold=True))
        painter.setPen(QColor(theme.ink))
        metrics = QFontMetricsF(painter.font())
        heading = metrics.elidedText(title, Qt.TextElideMode.ElideRight, self.size().width())
        painter.drawText(QRectF(0, 0, self.size().width(), metrics.height() + 4), left, heading)
        for key, box in zip(keys, self._boxes, strict=True):
            sample, words = QRectF(box), QRectF(box)
            if key.bar:
                sample.setLeft(box.right() - self._sample_width(key))
                words.setRight(sample.left() - 5)
            else:
                sample.setWidth(self._sample_width(key))
                words.setLeft(sample.right() + 5)
            self._paint_sample(painter, key, sample)
            painter.setFont(theme.font())
            painter.setPen(QColor(theme.ink))
            text = QFontMetricsF(theme.font()).elidedText(key.text, Qt.TextElideMode.ElideRight, words.width() + 1)
            painter.drawText(words, left | Qt.TextFlag.TextDontClip, text)

    def _paint_sample(self, painter: QPainter, key: LegendEntry, box: QRectF) -> None:
        theme, middle = self._content[0], box.center()
        if key.line:
            painter.setPen(pen_for(key.line, key.width * theme.zoom, key.dash))
            painter.drawLine(QPointF(box.left(), middle.y()), QPointF(box.right(), middle.y()))
        if key.marker:
            key.marker.zoomed(theme.zoom).paint(painter, [middle])
        if key.patch:
            painter.setPen(QColor(theme.line))
            style = Qt.BrushStyle.BDiagPattern if key.hatched else Qt.BrushStyle.SolidPattern
            painter.setBrush(QBrush(QColor(key.patch), style))
            painter.drawRect(box.adjusted(0, 3, 0, -3))
        if key.bar:
            self._paint_bar(painter, key, box.adjusted(0, 1, 0, -1))

    def _paint_bar(self, painter: QPainter, key: LegendEntry, box: QRectF) -> None:
        theme, gradient = self._content[0], QLinearGradient(box.topLeft(), QPointF(box.right(), box.top()))
        for index, colour in enumerate(key.bar):
            gradient.setColorAt(index / (len(key.bar) - 1), QColor(colour))
        painter.setPen(QColor(theme.line))
        painter.setBrush(gradient)
        painter.drawRect(box)
        painter.setFont(theme.font(0.92))
        for index, tick in enumerate(key.ticks):
            share, width = index / (len(key.ticks) - 1), painter.fontMetrics().horizontalAdvance(tick) + 6
            painter.setPen(QColor(text_colour_on(key.bar[round(share * (len(key.bar) - 1))])))
            place = QRectF(box.left() + share * (box.width() - width), box.top(), width, box.height())
            painter.drawText(place, Qt.AlignmentFlag.AlignCenter, tick)


def text_colour_on(colour: str) -> str:
    shade = QColor(colour)
    return "#111111" if 0.3 * shade.red() + 0.59 * shade.green() + 0.11 * shade.blue() > 135 else "#ffffff"
