"""An axis that knows its numbers before it paints them.

pyqtgraph's own learns its width by painting, so a new range can cost two layouts and two paints of the plot.
"""

import html
import itertools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from ...engine.base.formatting import format_number
from ..theme import Theme
from .paint_errors import catch_paint_errors
from .text import one_line, printable

OVERHANG = 12  # pixels by which a number may pass the end of its axis
_TICK, _GAP, _LEAST_NUMBER_WIDTH = 4, 5, 30
_NUMBER_SCALE = 0.92

_Level = Sequence[tuple[float, str]]  # values with their texts


class _Number(NamedTuple):
    place: float  # pixels along the axis
    text: str
    width: float
    extent: float  # along the axis, with the space that it needs from a neighbour


class Axis(pg.AxisItem):
    percent = False

    def __init__(self, side: str, theme: Theme, logarithmic: bool) -> None:
        super().__init__(side, maxTickLength=_TICK)
        self.logMode, self.autoSIPrefix = logarithmic, False
        self.style.update(maxTickLevel=1, maxTextLevel=1, hideOverlappingLabels=OVERHANG)
        self._own_levels: list[_Level] | None = None
        self._theme, self._number_width = theme, 0.0
        self._state: tuple[object, ...] = ()
        self._ticks: list[QLineF] = []
        self._numbers: list[_Number] = []

    @property
    def thickness(self) -> int:
        line = QFontMetricsF(self._theme.font()).height()
        if self.orientation == "bottom":
            return round(2 * line + 10)
        return math.ceil(line + 4 + max(self._number_width, _LEAST_NUMBER_WIDTH) + _GAP + _TICK)

    @property
    def numbers(self) -> list[_Number]:
        self._mark()
        return self._numbers

    def dress(self, theme: Theme, label: str) -> None:
        self._theme, self._number_width = theme, 0.0
        self.label.setFont(theme.font())
        self.setLabel(html.escape(one_line(label)) or " ", color=theme.ink)
        self.resizeEvent()  # which centres the label

    def place(self, frame: QRectF) -> None:
        if frame != self.geometry():
            self.setWidth(frame.width()) if self.orientation == "left" else self.setHeight(frame.height())
            self.setGeometry(frame)

    def widen(self) -> bool:
        """Make room for today's numbers, and say whether that took more.

        An axis that could narrow again would unwrap the legend, change the ticks, widen, and so on for ever.
        """
        before = self.thickness
        self._number_width = max([self._number_width, *(number.width for number in self.numbers)])
        return self.thickness > before

    def setTicks(self, ticks: list[_Level] | None) -> None:
        self._own_levels = ticks and [[(value, printable(text)) for value, text in level] for level in ticks]
        super().setTicks(ticks)

    def updateAutoSIPrefix(self) -> None:
        """No prefix is used, and pyqtgraph would set the label's HTML again at every change of range."""

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self.logMode:
            # Between the decades, 2 and 5 are labelled where few decades show.
            span = abs(self.range[1] - self.range[0])
            wanted = "123456789" if span < 0.7 else "125" if span < 2.2 else "1"
            return [format_number(10.0**value, 3) if f"{10.0**value:.0e}"[0] in wanted else "" for value in values]
        if self.percent:
            return [f"{format_number(100 * round(value, 12))}%" for value in values]
        largest = max(map(abs, values), default=0.0) or 1.0
        digits = min(max(math.ceil(math.log10(largest / spacing)) + 2, 4), 15)
        return [format_number(0.0 if abs(value) < 1e-6 * spacing else value, digits) for value in values]

    @catch_paint_errors
    def paint(self, painter: QPainter, *rest: Any) -> None:
        if self.grid:  # a script may ask the canvas for one
            super().paint(painter, *rest)
            return
        self._mark()
        font = self._theme.font(_NUMBER_SCALE)
        metrics, right = QFontMetricsF(font), self.width() - _TICK - _GAP
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setPen(QColor(self._theme.line))
        painter.drawLines(self._ticks)
        painter.setFont(font)
        painter.setPen(QColor(self._theme.muted))
        for place, text, width, _ in self._numbers:
            if self.orientation == "left":
                painter.drawText(QPointF(right - width, place + metrics.capHeight() / 2), text)
            else:
                painter.drawText(QPointF(place - width / 2, _TICK + 1 + metrics.ascent()), text)

    def _mark(self) -> None:
        state = *self.range, self.width(), self.height(), self._own_levels, self.percent, self._theme
        if state == self._state:
            return
        self._state, self._ticks, self._numbers = state, [], []
        upright, (low, high) = self.orientation == "left", self.range
        length, edge = (self.height(), self.width()) if upright else (self.width(), 0.0)
        if length < 1 or low == high:
            return
        for level, ticks in enumerate(self._levels(length)):
            shares = [((value - low) / (high - low), text) for value, text in ticks]
            seen = [(length * (1 - at if upright else at), text) for at, text in shares if -1e-9 <= at <= 1 + 1e-9]
            reach = _TICK / (1 + level / 2)
            self._ticks += [
                QLineF(edge - reach, at, edge, at) if upright else QLineF(at, 0, at, reach) for at, _ in seen
            ]
            if level == 0:
                numbers = self._measured(seen, length)
                self._numbers = next(numbers[::step] for step in itertools.count(1) if _apart(numbers[::step]))
            elif level == 1:
                # The more numbers there are already, the less of the axis may finer ones fill.
                room = length * 0.1 * max(8 - len(self._numbers), 2)
                finer = sorted(self._numbers + self._measured(seen, length))
                if _apart(finer) and sum(number.extent - _GAP * (not upright) for number in finer) < room:
                    self._numbers = finer

    def _levels(self, length: float) -> list[_Level]:
        if self._own_levels is not None:
            return self._own_levels
        return [
            list(zip(values, self.tickStrings(values, 1.0, spacing), strict=True))
            for spacing, values in self.tickValues(*self.range, length)
        ]

    def _measured(self, ticks: list[tuple[float, str]], length: float) -> list[_Number]:
        metrics, numbers = QFontMetricsF(self._theme.font(_NUMBER_SCALE)), []
        for place, text in sorted(tick for tick in ticks if tick[1]):
            width = metrics.horizontalAdvance(text)
            if self.orientation == "left":
                numbers.append(_Number(place, text, width, 0.8 * metrics.height()))
            elif min(place, length - place) + OVERHANG >= width / 2:
                numbers.append(_Number(place, text, width, width + _GAP))
        return numbers


def _apart(numbers: list[_Number]) -> bool:
    return all(b.place - a.place >= (a.extent + b.extent) / 2 for a, b in itertools.pairwise(numbers))
