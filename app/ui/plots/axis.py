"""An axis that lays out its tick labels before it paints them.

pyqtgraph's own learns its width by painting, so a new range can cost two layouts and two paints of the plot.
This one uses only the public methods of `AxisItem`, and keeps its own copy of what they set.
"""

import html
import itertools
import math
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen
from PySide6.QtWidgets import QGraphicsSceneResizeEvent

from ..theme import Theme, blend
from .notation import format_tick, linear_axis_is_scientific, log_axis_is_scientific
from .paint_errors import catch_paint_errors
from .text import one_line, printable

OVERHANG = 12  # pixels by which a label may pass the end of its axis, before the theme's zoom
_TICK_LENGTH, _GAP, _MIN_LABEL_WIDTH = 4, 5, 30
_LABEL_SCALE = 0.92
_TITLE_PADDING = 3  # of the blank margin at each end of a text item

_Level = Sequence[tuple[float, str]]  # values with their texts


class TickLabel(NamedTuple):
    """The text beside a tick, measured."""

    position: float  # pixels along the axis
    text: str
    width: float
    extent: float  # along the axis, with the space that it needs from a neighbour


class Axis(pg.AxisItem):
    """The left or the bottom axis of a `Plot`."""

    percent = False
    _view_range, _has_grid = (0.0, 1.0), False

    def __init__(self, side: str, theme: Theme, logarithmic: bool) -> None:
        super().__init__(side, maxTickLength=_TICK_LENGTH)
        self._is_vertical, self._is_logarithmic = side == "left", False
        self.setLogMode(logarithmic)
        self.enableAutoSIPrefix(False)
        self.setStyle(maxTickLevel=1, maxTextLevel=1, hideOverlappingLabels=OVERHANG)
        self._custom_levels: list[_Level] | None = None
        self._theme, self._label_width = theme, 0.0
        self._laid_out_for: tuple[object, ...] = ()
        self._ticks: list[QLineF] = []
        self._tick_labels: list[TickLabel] = []

    @property
    def thickness(self) -> int:
        line, zoom = QFontMetricsF(self._theme.font()).height(), self._theme.zoom
        if not self._is_vertical:
            return round(2 * line + 10 * zoom)
        return math.ceil(line + max(self._label_width, _MIN_LABEL_WIDTH * zoom) + (4 + _GAP + _TICK_LENGTH) * zoom)

    @property
    def tick_labels(self) -> list[TickLabel]:
        self._lay_out_ticks()
        return self._tick_labels

    def set_title(self, title: str, theme: Theme) -> None:
        self._theme, self._label_width, font = theme, 0.0, theme.font()
        style = {"color": theme.ink, "font-size": f"{font.pixelSize()}px", "font-family": f'"{font.family()}"'}
        self.setLabel(html.escape(one_line(title)) or " ", **style)
        self.resizeEvent(QGraphicsSceneResizeEvent())  # which centres the title

    def set_frame(self, frame: QRectF) -> None:
        if frame != self.geometry():
            self.setWidth(frame.width()) if self._is_vertical else self.setHeight(frame.height())
            self.setGeometry(frame)

    @property
    def title_length(self) -> float:
        return float(self.label.boundingRect().width()) - 2 * _TITLE_PADDING

    def place_title(self, bounds: QRectF) -> None:
        """Centre the title on the axis, as far as it stays within `bounds`. One that is too long for them shrinks."""
        frame, box = self.geometry(), self.label.boundingRect()
        room, middle = (
            (bounds.height(), frame.center().y()) if self._is_vertical else (bounds.width(), frame.center().x())
        )
        scale = min(1.0, max(room, 1.0) / max(self.title_length, 1.0))
        half = scale * self.title_length / 2
        middle, reach = min(max(middle, half), room - half), scale * box.width() / 2
        self.label.setScale(scale)
        if self._is_vertical:
            self.label.setY(int(middle + reach - frame.top()))
        else:
            self.label.setX(int(middle - reach - frame.left()))

    def widen_to_fit(self) -> bool:
        """Make room for the current labels, and return whether the axis grew.

        An axis that could narrow again would unwrap the legend, change the ticks, widen_to_fit, and so on for ever.
        """
        before = self.thickness
        self._label_width = max([self._label_width, *(label.width for label in self.tick_labels)])
        return self.thickness > before

    def setTicks(self, ticks: list[_Level] | None) -> None:
        self._custom_levels = ticks and [[(value, printable(text)) for value, text in level] for level in ticks]
        super().setTicks(ticks)

    def setRange(self, low: float, high: float) -> None:
        super().setRange(low, high)
        self._view_range = low, high

    def setGrid(self, grid: float) -> None:
        super().setGrid(grid)
        self._has_grid = bool(grid)

    def setLogMode(self, *modes: bool, **by_axis: bool) -> None:
        """As in pyqtgraph: one mode for this axis, or the modes of x and y."""
        super().setLogMode(*modes, **by_axis)
        by_axis |= {"x": modes[0], "y": modes[-1]} if modes else {}
        self._is_logarithmic = by_axis.get("y" if self._is_vertical else "x", self._is_logarithmic)

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        """The notation follows from the range alone, so that ticks of all levels share it."""
        low, high = sorted(self._view_range)
        if self._is_logarithmic:
            # Between the decades, 2 and 5 are labelled where few decades show.
            wanted = "123456789" if high - low < 0.7 else "125" if high - low < 2.2 else "1"
            power = partial(format_tick, digits=3, scientific=log_axis_is_scientific(low, high), bare_powers=True)
            return [power(10.0**value) if f"{10.0**value:.0e}"[0] in wanted else "" for value in values]
        factor, suffix = (100, "%") if self.percent else (1, "")
        scientific, largest = linear_axis_is_scientific(factor * low, factor * high), max(map(abs, values), default=0.0)
        digits = min(max(math.ceil(math.log10((largest or spacing) / spacing)) + 2, 4), 15)
        numbers = (0.0 if abs(value) < 1e-6 * spacing else factor * value for value in values)
        return [format_tick(number, digits, scientific=scientific) + suffix for number in numbers]

    @catch_paint_errors
    def paint(self, painter: QPainter, *rest: Any) -> None:
        if self._has_grid:  # a script may ask the canvas for one
            super().paint(painter, *rest)
            return
        self._lay_out_ticks()
        theme = self._theme
        font = theme.font(_LABEL_SCALE)
        metrics, right = QFontMetricsF(font), self.width() - (_TICK_LENGTH + _GAP) * theme.zoom
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setPen(QPen(QColor(blend(theme.line, theme.muted, 0.5)), math.floor(theme.zoom)))
        painter.drawLines(self._ticks)
        painter.setFont(font)
        painter.setPen(QColor(blend(theme.muted, theme.ink, 0.6)))
        for position, text, width, _ in self._tick_labels:
            if self._is_vertical:
                painter.drawText(QPointF(right - width, position + metrics.capHeight() / 2), text)
            else:
                painter.drawText(
                    QPointF(position - width / 2, (_TICK_LENGTH + 1) * theme.zoom + metrics.ascent()), text
                )

    def _lay_out_ticks(self) -> None:
        state = *self._view_range, self.width(), self.height(), self._custom_levels, self.percent, self._theme
        if state == self._laid_out_for:
            return
        self._laid_out_for, self._ticks, self._tick_labels = state, [], []
        vertical, (low, high) = self._is_vertical, self._view_range
        length, edge = (self.height(), self.width()) if vertical else (self.width(), 0.0)
        if length < 1 or low == high:
            return
        for level, ticks in enumerate(self._levels(length)):
            shares = [((value - low) / (high - low), text) for value, text in ticks]
            in_view = [(length * (1 - at if vertical else at), text) for at, text in shares if -1e-9 <= at <= 1 + 1e-9]
            tick_length = _TICK_LENGTH * self._theme.zoom / (1 + level / 2)
            self._ticks += [
                QLineF(edge - tick_length, at, edge, at) if vertical else QLineF(at, 0, at, tick_length)
                for at, _ in in_view
            ]
            if level == 0:
                tick_labels = self._measure_labels(in_view, length)
                self._tick_labels = next(
                    tick_labels[::step] for step in itertools.count(1) if _are_apart(tick_labels[::step])
                )
            elif level == 1:
                # The more labels there are already, the less of the axis may finer ones fill.
                room = length * 0.1 * max(8 - len(self._tick_labels), 2)
                finer = sorted(self._tick_labels + self._measure_labels(in_view, length))
                gap = 0 if vertical else _GAP * self._theme.zoom
                if _are_apart(finer) and sum(label.extent - gap for label in finer) < room:
                    self._tick_labels = finer

    def _levels(self, length: float) -> list[_Level]:
        if self._custom_levels is not None:
            return self._custom_levels
        return [
            list(zip(values, self.tickStrings(values, 1.0, spacing), strict=True))
            for spacing, values in self.tickValues(*self._view_range, length / self._theme.zoom)
        ]

    def _measure_labels(self, ticks: list[tuple[float, str]], length: float) -> list[TickLabel]:
        metrics, tick_labels = QFontMetricsF(self._theme.font(_LABEL_SCALE)), []
        for position, text in sorted(tick for tick in ticks if tick[1]):
            width = metrics.horizontalAdvance(text)
            if self._is_vertical:
                tick_labels.append(TickLabel(position, text, width, 0.8 * metrics.height()))
            elif min(position, length - position) + OVERHANG * self._theme.zoom >= width / 2:
                tick_labels.append(TickLabel(position, text, width, width + _GAP * self._theme.zoom))
        return tick_labels


def _are_apart(tick_labels: list[TickLabel]) -> bool:
    return all(b.position - a.position >= (a.extent + b.extent) / 2 for a, b in itertools.pairwise(tick_labels))
