"""A plot's title and legend, in a strip above it, where they hide no data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QFont, QFontMetricsF, QLinearGradient, QPainter
from PySide6.QtWidgets import QGraphicsItem

from ..theme import LIGHT, Theme
from .markers import Marker
from .paint_errors import catch_paint_errors
from .strokes import make_pen
from .text import one_line

_HIDDEN_OPACITY = 0.4
_BAR_PIXELS = 170
_TEXT_SCALES = 1.0, 0.92, 0.84, 0.76
_MOST_EMS = 22  # of an entry's text
_LEFT = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignLeft


@dataclass(frozen=True)
class LegendEntry:
    """One entry of a legend: a marker, a line of a colour, a patch, or a colour bar."""

    text: str
    marker: Marker | None = None
    line: str | None = None
    dash: str = "solid"
    width: float = 2.0
    patch: str | None = None
    hatched: bool = False
    bar: tuple[str, ...] = ()  # its colours, evenly spaced
    ticks: tuple[str, ...] = ()  # its labels, evenly spaced
    key: str = ""  # a click hides what was drawn in `Drawing.series(key)`; it is stored in files


class Legend(pg.GraphicsWidget):
    """The title and the entries, wrapped to the plot's width."""

    def __init__(self, parent: QGraphicsItem) -> None:
        super().__init__()
        self.setParentItem(parent)
        self._content: tuple[Theme, str, tuple[LegendEntry, ...]] = LIGHT, "", ()
        self._boxes: list[QRectF] = []
        self._height = 0
        self.title_lines = [""]
        self.hidden_keys: frozenset[str] = frozenset()

    @property
    def entries(self) -> tuple[LegendEntry, ...]:
        return self._content[2]

    @property
    def texts(self) -> list[str]:
        return [entry.text for entry in self.entries]

    @property
    def title_font(self) -> QFont:
        return self._fitting_font(max(self.title_lines, key=len), self.width(), bold=True)

    def _fitting_font(self, text: str, width: float, bold: bool = False) -> QFont:
        """Text shrinks a little before it is elided."""
        fonts = (self._content[0].font(scale, bold) for scale in _TEXT_SCALES)
        fitting = (font for font in fonts if QFontMetricsF(font).horizontalAdvance(text) <= width)
        return next(fitting, self._content[0].font(_TEXT_SCALES[-1], bold))

    def entry_centre(self, key: str) -> QPointF:
        """Where the entry with this key lies in the scene."""
        box = self._boxes[[entry.key for entry in self._content[2]].index(key)]
        return QPointF(self.mapToScene(box.center()))

    def key_at(self, scene_position: QPointF) -> str:
        """The key of the entry at a position, or ""."""
        position, placed = self.mapFromScene(scene_position), zip(self._content[2], self._boxes, strict=True)
        return next((entry.key for entry, box in placed if box.contains(position)), "")

    def set_hidden_keys(self, keys: frozenset[str]) -> None:
        if keys != self.hidden_keys:
            self.hidden_keys = keys
            self.update()

    def show_entries(self, theme: Theme, entries: Sequence[LegendEntry], title: str = "") -> bool:
        """Set the entries and the title. Return whether they changed, and so may need another height."""
        title, entries = one_line(title), [_on_one_line(entry) for entry in entries]
        if (theme, title, tuple(entries)) == self._content:
            return False
        self._content = theme, title, tuple(entries)
        self._wrap(self.width())
        return True

    def lay_out(self, corner: QPointF, width: float) -> float:
        """Place the legend, and return its height."""
        if width != self.width():
            self._wrap(width)
        self.setGeometry(QRectF(corner.x(), corner.y(), width, self._height))
        return self._height

    def _sample_width(self, entry: LegendEntry) -> float:
        return self._content[0].zoom * (_BAR_PIXELS if entry.bar else 15 if entry.marker or entry.patch else 22)

    def _text_width(self, entry: LegendEntry) -> float:
        font = self._content[0].font()
        return min(QFontMetricsF(font).horizontalAdvance(entry.text) + 1, _MOST_EMS * font.pixelSize())

    def _wrap(self, max_width: float) -> None:
        theme, title, entries = self._content
        metrics = QFontMetricsF(theme.font())
        zoom = theme.zoom
        step = metrics.height() + 4 * zoom
        x, y = QFontMetricsF(theme.font(bold=True)).horizontalAdvance(title) + 16 * zoom if title else 0.0, 0.0
        self._boxes, self.title_lines = [], [title]
        smallest = QFontMetricsF(theme.font(_TEXT_SCALES[-1], bold=True))
        if 60 <= max_width < smallest.horizontalAdvance(title):
            self.title_lines, y = _in_two_lines(title), step
        for entry in entries:
            width = self._sample_width(entry) + 5 * zoom + self._text_width(entry)
            if entry.bar:  # which can be shorter
                width = max(min(width, max_width), width - _BAR_PIXELS * zoom / 3)
            elif max_width >= 60:  # its text shrinks
                width = min(width, max_width)
            if x and x + width > max(max_width, 60):
                x, y = 0.0, y + step
            self._boxes.append(QRectF(x, y, width, step))
            x += width + 13 * zoom
        self._height = round(y + step + 3 * zoom) if entries or title else 2
        self.update()

    @catch_paint_errors
    def paint(self, painter: QPainter, *_: Any) -> None:
        theme, _title, entries = self._content
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(self.title_font)
        painter.setPen(QColor(theme.ink))
        metrics = QFontMetricsF(painter.font())
        step = QFontMetricsF(theme.font()).height() + 4 * theme.zoom
        for index, line in enumerate(self.title_lines):
            heading = metrics.elidedText(line, Qt.TextElideMode.ElideRight, self.size().width())
            painter.drawText(QRectF(0, index * step, self.size().width(), step), _LEFT, heading)
        for entry, box in zip(entries, self._boxes, strict=True):
            self._paint_entry(painter, entry, box)
        painter.setOpacity(1.0)

    def _paint_entry(self, painter: QPainter, entry: LegendEntry, box: QRectF) -> None:
        """A hidden curve's entry is faded and struck out."""
        theme, is_hidden = self._content[0], entry.key in self.hidden_keys
        sample, text_box = QRectF(box), QRectF(box)
        if entry.bar:
            sample.setLeft(box.left() + self._text_width(entry) + 5 * theme.zoom)
            text_box.setRight(sample.left() - 5 * theme.zoom)
        else:
            sample.setWidth(self._sample_width(entry))
            text_box.setLeft(sample.right() + 5 * theme.zoom)
        painter.setOpacity(_HIDDEN_OPACITY if is_hidden else 1.0)
        self._paint_sample(painter, entry, sample)
        font = self._fitting_font(entry.text, text_box.width() + 1)
        font.setStrikeOut(is_hidden)
        painter.setFont(font)
        painter.setPen(QColor(theme.ink))
        text = QFontMetricsF(font).elidedText(entry.text, Qt.TextElideMode.ElideRight, text_box.width() + 1)
        painter.drawText(text_box, _LEFT | Qt.TextFlag.TextDontClip, text)

    def _paint_sample(self, painter: QPainter, entry: LegendEntry, box: QRectF) -> None:
        theme, middle = self._content[0], box.center()
        if entry.line:
            painter.setPen(make_pen(entry.line, entry.width * theme.zoom, entry.dash))
            painter.drawLine(QPointF(box.left(), middle.y()), QPointF(box.right(), middle.y()))
        if entry.marker:
            entry.marker.zoomed(theme.zoom).paint(painter, [middle])
        if entry.patch:
            painter.setPen(QColor(theme.line))
            style = Qt.BrushStyle.BDiagPattern if entry.hatched else Qt.BrushStyle.SolidPattern
            painter.setBrush(QBrush(QColor(entry.patch), style))
            painter.drawRect(box.adjusted(0, 3 * theme.zoom, 0, -3 * theme.zoom))
        if entry.bar:
            self._paint_bar(painter, entry, box.adjusted(0, 1, 0, -1))

    def _paint_bar(self, painter: QPainter, entry: LegendEntry, box: QRectF) -> None:
        theme, gradient = self._content[0], QLinearGradient(box.topLeft(), QPointF(box.right(), box.top()))
        for index, colour in enumerate(entry.bar):
            gradient.setColorAt(index / (len(entry.bar) - 1), QColor(colour))
        painter.setPen(QColor(theme.line))
        painter.setBrush(gradient)
        painter.drawRect(box)
        painter.setFont(theme.font(0.92))
        for index, tick in enumerate(entry.ticks):
            share, width = index / (len(entry.ticks) - 1), painter.fontMetrics().horizontalAdvance(tick) + 6
            painter.setPen(QColor(text_colour_on(entry.bar[round(share * (len(entry.bar) - 1))])))
            tick_box = QRectF(box.left() + share * (box.width() - width), box.top(), width, box.height())
            painter.drawText(tick_box, Qt.AlignmentFlag.AlignCenter, tick)


def _in_two_lines(text: str) -> list[str]:
    """Break it at the space that is nearest to its middle."""
    spaces = [index for index, character in enumerate(text) if character == " "]
    middle = min(spaces, key=lambda index: abs(2 * index - len(text)), default=len(text) // 2)
    return [text[:middle], text[middle:].lstrip()]


def _on_one_line(entry: LegendEntry) -> LegendEntry:
    text = one_line(entry.text)
    return entry if text == entry.text else replace(entry, text=text)  # `replace` is slow, and a drag calls this often


def text_colour_on(colour: str) -> str:
    shade = QColor(colour)
    return "#111111" if 0.3 * shade.red() + 0.59 * shade.green() + 0.11 * shade.blue() > 135 else "#ffffff"
