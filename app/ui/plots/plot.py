"""A pair of labelled axes with a legend and a drawing."""

import html
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetricsF, QMouseEvent, QWheelEvent

from ...engine.picture.field import View
from ...engine.picture.readout import figure
from ..theme import Theme
from .drawing import Drawing
from .legend import Key, Legend


class _Axis(pg.AxisItem):
    percent = False

    def updateAutoSIPrefix(self) -> None:
        """No prefix is used, and pyqtgraph would set the label's HTML again at every change of range."""

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self.logMode:
            # Between the decades, 2 and 5 are labelled where few decades show.
            span = abs(self.range[1] - self.range[0])
            wanted = "123456789" if span < 0.7 else "125" if span < 2.2 else "1"
            return [figure(10.0**value, 3) if f"{10.0**value:.0e}"[0] in wanted else "" for value in values]
        if self.percent:
            return [f"{figure(100 * value)}%" for value in np.round(values, 12)]
        largest = max(map(abs, values), default=0.0) or 1.0
        digits = int(np.clip(np.ceil(np.log10(largest / spacing)) + 2, 4, 15))
        return [figure(0.0 if abs(value) < 1e-6 * spacing else value, digits) for value in values]


class Plot(pg.PlotWidget):
    """Draw on `drawing`, then set the range with `fit` or `show_view`. Signals carry data coordinates."""

    hovered = Signal(float, float)
    pressed = Signal(float, float)
    dragged = Signal(float, float)
    released = Signal()
    left = Signal()
    frames = 0  # painted so far
    blank = False  # while a figure is made, which paints the scene itself

    def __init__(
        self,
        theme: Theme,
        x_label: str = "",
        y_label: str = "",
        title: str = "",
        log_x: bool = False,
        log_y: bool = False,
    ) -> None:
        axes = {side: _Axis(side, maxTickLength=4) for side in ("left", "bottom")}
        super().__init__(axisItems=axes, enableMenu=False)
        item = self.getPlotItem()
        item.hideButtons()
        item.titleLabel.setMaximumWidth(0)
        item.layout.removeItem(item.titleLabel)
        self.legend = Legend()
        item.layout.addItem(self.legend, 0, 1)
        item.layout.setRowMaximumHeight(0, 1000)
        item.layout.setContentsMargins(2, 4, 12, 2)
        self.box: pg.ViewBox = item.getViewBox()
        self.box.disableAutoRange()
        self.box.setMouseEnabled(False, False)
        self.drawing = Drawing(self.box)
        self.drawing.logarithmic = log_x, log_y
        for axis, logarithmic in ((axes["bottom"], log_x), (axes["left"], log_y)):
            axis.logMode = logarithmic
            axis.enableAutoSIPrefix(False)
            # An axis that could narrow again would unwrap the legend, change the ticks, widen, and so on for ever.
            axis.setStyle(autoReduceTextSpace=False)
        self._axes: dict[str, _Axis] = axes
        self._labels, self._title = (x_label, y_label), title
        self._keys: Sequence[Key] = ()
        self.setMinimumSize(120, 110)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAccessibleName(title or f"Plot of {y_label} against {x_label}")
        self.set_theme(theme)

    def set_theme(self, theme: Theme) -> None:
        self.theme = self.drawing.theme = theme
        self.setBackground(theme.paper)
        self.box.setBorder(pg.mkPen(theme.line))
        for axis in self._axes.values():
            axis.setPen(pg.mkPen(theme.line))
            axis.setTextPen(QColor(theme.muted))
            axis.setStyle(tickFont=theme.font(0.92), maxTickLevel=1, maxTextLevel=1, tickAlpha=255)
            axis.label.setFont(theme.font())
        self._axes["bottom"].setHeight(QFontMetricsF(theme.font()).height() * 2 + 10)
        self._write_labels()
        self.legend.show_keys(theme, self._keys, self._title)

    def set_labels(self, x_label: str, y_label: str) -> None:
        if (x_label, y_label) != self._labels:
            self._labels, self._axes["left"].textWidth = (x_label, y_label), 30
            self._write_labels()

    def set_keys(self, keys: Sequence[Key], title: str | None = None) -> None:
        self._keys, self._title = keys, self._title if title is None else title
        self.legend.show_keys(self.theme, keys, self._title)

    def set_ticks(self, side: str, ticks: Sequence[tuple[float, str]] | None) -> None:
        """Own ticks for "left" or "bottom", or None for automatic ones."""
        self._axes[side].setTicks(None if ticks is None else [list(ticks)])

    def show_percent(self, side: str = "left") -> None:
        self._axes[side].percent = True

    def hide_axes(self) -> None:
        """For a small picture of the canvas's own plane."""
        for side in self._axes:
            self.getPlotItem().hideAxis(side)
        self.getPlotItem().layout.setContentsMargins(3, 3, 3, 3)

    def fit(
        self, x: tuple[float | None, float | None] = (None, None), y: tuple[float | None, float | None] = (None, None)
    ) -> None:
        """Show all that is drawn. An end that is given stays where it is put."""
        drawn = np.concatenate([np.empty((0, 2)), *self.drawing.extent])
        ranges = []
        for axis, given in enumerate((x, y)):
            values, logarithmic = drawn[np.isfinite(drawn[:, axis]), axis], self.drawing.logarithmic[axis]
            found = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
            low, high = (
                f if g is None else float(np.log10(g)) if logarithmic else g for f, g in zip(found, given, strict=True)
            )
            room = 0.05 * (high - low) if high - low > 1e-12 * abs(high) else max(0.5, 0.1 * abs(high))
            low, high = low - room * (given[0] is None), high + room * (given[1] is None)
            ranges.append((low, high if high > low else low + 1))
        self.box.setRange(xRange=ranges[0], yRange=ranges[1], padding=0)

    def show_view(self, view: View, equal: bool = True, crop: bool = False) -> None:
        """Show all of a rectangle, or with `crop` nothing outside it. With `equal`, a unit is as long on both axes."""
        self.box.setAspectLocked(equal)
        half_width, half_height = (view.right - view.left) / 2, (view.top - view.bottom) / 2
        if crop and equal and self.box.height() > 0:
            shape = self.box.width() / self.box.height()
            half_width, half_height = (
                min(half_width, half_height * shape),
                min(half_height, half_width / max(shape, 1e-9)),
            )
        x, y = (view.left + view.right) / 2, (view.bottom + view.top) / 2
        self.box.setRange(xRange=(x - half_width, x + half_width), yRange=(y - half_height, y + half_height), padding=0)

    def visible(self) -> View:
        (left, right), (bottom, top) = self.box.viewRange()
        return View(left, right, bottom, top, max(1, round(self.box.width())), max(1, round(self.box.height())))

    def place_of(self, position: QPointF) -> tuple[float, float]:
        """The data coordinates of a position in the widget."""
        inside, frame = self.box.mapFromScene(self.viewportTransform().inverted()[0].map(position)), self.box.rect()
        (left, right), (bottom, top) = self.box.viewRange()
        x = left + (right - left) * inside.x() / max(frame.width(), 1)
        y = top + (bottom - top) * inside.y() / max(frame.height(), 1)
        log_x, log_y = self.drawing.logarithmic
        return 10.0 ** min(x, 300) if log_x else x, 10.0 ** min(y, 300) if log_y else y

    def position_of(self, x: float, y: float) -> QPointF:
        """Where data coordinates lie in the widget."""
        x, y = (float(np.log10(v)) if log else v for v, log in zip((x, y), self.drawing.logarithmic, strict=True))
        ((left, right), (bottom, top)), frame = self.box.viewRange(), self.box.rect()
        inside = QPointF(frame.width() * (x - left) / (right - left), frame.height() * (y - top) / (bottom - top))
        return QPointF(self.viewportTransform().map(self.box.mapToScene(inside)))

    def holds(self, position: QPointF) -> bool:
        return bool(self.box.sceneBoundingRect().contains(self.mapToScene(position.toPoint())))

    def paintEvent(self, event: Any) -> None:
        if not self.blank:
            super().paintEvent(event)
            self.frames += 1

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self.holds(event.position()):
            self.pressed.emit(*self.place_of(event.position()))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self.dragged.emit(*self.place_of(event.position()))
        elif self.holds(event.position()):
            self.hovered.emit(*self.place_of(event.position()))
        else:
            self.left.emit()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.released.emit()

    def leaveEvent(self, event: Any) -> None:
        self.left.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def _write_labels(self) -> None:
        for side, text in zip(("bottom", "left"), self._labels, strict=True):
            self._axes[side].setLabel(html.escape(text) or " ", color=self.theme.ink)
            self._axes[side].resizeEvent()  # which centres the label
