"""A pair of labelled axes with a legend and a drawing."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QMarginsF, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QSizePolicy

from ...engine.scene.field import Viewport
from ..runtime.garbage import no_automatic_collection
from ..runtime.scheduling import Debouncer
from ..theme import Theme
from .axis import OVERHANG, Axis
from .drawing import Drawing
from .legend import Legend, LegendEntry

_MARGINS, _BARE_MARGINS = QMarginsF(2, 4, OVERHANG, 2), QMarginsF(3, 3, 3, 3)
_LEAST_FRAME = QSizeF(1, 1)


class Plot(pg.GraphicsView):
    """Draw on `drawing`, then set the range with `fit` or `show_view`. Signals carry data coordinates.

    It is no `PlotWidget`, which builds menus and spare axes for five times as long as all the rest takes.
    """

    hovered = Signal(float, float)
    pressed = Signal(float, float)
    dragged = Signal(float, float)
    released = Signal()
    pointer_left = Signal()
    frames_painted = 0  # painted so far
    blank = False  # while a figure is made, which paints the scene itself
    _arranging = True  # also until there is something to arrange
    _unsettled = _held = False
    _cropped: Viewport | None = None

    def __init__(
        self,
        theme: Theme,
        x_label: str = "",
        y_label: str = "",
        title: str = "",
        log_x: bool = False,
        log_y: bool = False,
        bare: bool = False,
    ) -> None:
        """A `bare` plot has no axes: it is a small picture of the canvas's own plane, or of no plane at all."""
        self.axis = {} if bare else {"bottom": Axis("bottom", theme, log_x), "left": Axis("left", theme, log_y)}
        with no_automatic_collection():  # PySide crashes if an old plot is collected while a view box is half made
            self.box: pg.ViewBox = pg.ViewBox(enableMenu=False, enableMouse=False)
            self.box.disableAutoRange()
            self._assemble()
        self.legend, self.drawing = Legend(self.centralWidget), Drawing(self.box)
        self.drawing.logarithmic = log_x, log_y
        self._labels, self._title = (x_label, y_label), title
        self._keys: Sequence[LegendEntry] = ()
        self._rearrangement, self._arranging = Debouncer(self._arrange, self), False
        self.box.sigYRangeChanged.connect(self._rearrangement.request)
        self.setMinimumSize(120, 110)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAccessibleName(title or f"Plot of {y_label} against {x_label}")
        self.set_theme(theme)

    def set_theme(self, theme: Theme) -> None:
        self.theme = self.drawing.theme = theme
        self.setBackground(theme.paper)
        self.box.setBorder(pg.mkPen(theme.line))
        self._dress_axes()
        self.set_legend(self._keys)

    def set_labels(self, x_label: str, y_label: str) -> None:
        if (x_label, y_label) != self._labels:
            self._labels = x_label, y_label
            self._dress_axes()

    def set_legend(self, keys: Sequence[LegendEntry], title: str | None = None) -> None:
        self._keys, self._title = keys, self._title if title is None else title
        if self.legend.show_entries(self.theme, keys, self._title):
            self._rearrangement.request()

    def set_ticks(self, side: str, ticks: Sequence[tuple[float, str]] | None) -> None:
        """Own ticks for "left" or "bottom", or None for automatic ones."""
        self.axis[side].setTicks(None if ticks is None else [list(ticks)])
        self._rearrangement.request()

    def show_percent(self, side: str = "left") -> None:
        self.axis[side].percent = True

    def fit_view(
        self, x: tuple[float | None, float | None] = (None, None), y: tuple[float | None, float | None] = (None, None)
    ) -> None:
        """Show all that is drawn. An end that is given stays where it is put."""
        drawn = np.concatenate([np.empty((0, 2)), *self.drawing.range_points])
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
        self._cropped = None
        self.box.setRange(xRange=ranges[0], yRange=ranges[1], padding=0)

    def show_view(self, view: Viewport, equal: bool = True, crop: bool = False) -> None:
        """Show all of a rectangle, or with `crop` nothing outside it. With `equal`, a unit is as long on both axes."""
        self._cropped = view if crop and equal else None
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

    def visible_area(self) -> Viewport:
        (left, right), (bottom, top) = self.box.viewRange()
        return Viewport(left, right, bottom, top, max(1, round(self.box.width())), max(1, round(self.box.height())))

    def map_to_data(self, position: QPointF) -> tuple[float, float]:
        """The data coordinates of a position in the widget."""
        inside, frame = self.box.mapFromScene(self.viewportTransform().inverted()[0].map(position)), self.box.rect()
        (left, right), (bottom, top) = self.box.viewRange()
        x = left + (right - left) * inside.x() / max(frame.width(), 1)
        y = top + (bottom - top) * inside.y() / max(frame.height(), 1)
        log_x, log_y = self.drawing.logarithmic
        return 10.0 ** min(x, 300) if log_x else x, 10.0 ** min(y, 300) if log_y else y

    def map_from_data(self, x: float, y: float) -> QPointF:
        """Where data coordinates lie in the widget."""
        x, y = (float(np.log10(v)) if log else v for v, log in zip((x, y), self.drawing.logarithmic, strict=True))
        ((left, right), (bottom, top)), frame = self.box.viewRange(), self.box.rect()
        inside = QPointF(frame.width() * (x - left) / (right - left), frame.height() * (y - top) / (bottom - top))
        return QPointF(self.viewportTransform().map(self.box.mapToScene(inside)))

    def contains_position(self, position: QPointF) -> bool:
        return bool(self.box.sceneBoundingRect().contains(self.mapToScene(position.toPoint())))

    def defer_painting(self, held: bool) -> None:
        """While it is held, what is drawn waits to be painted."""
        self._held, modes = held, self.ViewportUpdateMode
        self.setViewportUpdateMode(modes.NoViewportUpdate if held else modes.MinimalViewportUpdate)
        # Showing it would paint it. One that is seen keeps its updates, or it could be painted over with paper.
        self.setUpdatesEnabled(not held or self.isVisible())
        if not held and self.isVisible():
            self.update_layout()
            self.viewport().update()

    def update_layout(self) -> bool:
        """Fit the box, the axes and the legend to the widget's size. Returns whether that moved the box."""
        if self.closed or not self._unsettled:
            return False
        before = self.box.geometry()
        self._arranging, self._unsettled = True, False
        try:
            self._place_parts()
            # A plot that is not seen has no true size, and so no true ticks.
            while self.axis and self.isVisible() and self.axis["left"].widen():
                self._place_parts()
        finally:
            self._arranging = False
        return bool(self.box.geometry() != before)

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        if self._held:  # a change of layout would paint all plots in one go
            self.setUpdatesEnabled(False)
        self._arrange()

    def showEvent(self, event: Any) -> None:
        super().showEvent(event)
        self._arrange()

    def paintEvent(self, event: Any) -> None:
        self.update_layout()
        if not self.blank:
            super().paintEvent(event)
            self.frames_painted += 1

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self.contains_position(event.position()):
            self.pressed.emit(*self.map_to_data(event.position()))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self.dragged.emit(*self.map_to_data(event.position()))
        elif self.contains_position(event.position()):
            self.hovered.emit(*self.map_to_data(event.position()))
        else:
            self.pointer_left.emit()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.released.emit()

    def leaveEvent(self, event: Any) -> None:
        self.pointer_left.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def _assemble(self) -> None:
        """Make the widget, with the box and the axes in its scene."""
        pg.GraphicsView.__init__(self)
        for item in (self.box, *self.axis.values()):
            item.setParentItem(self.centralWidget)
        for axis in self.axis.values():
            axis.linkToView(self.box)

    def _dress_axes(self) -> None:
        for axis, label in zip(self.axis.values(), self._labels, strict=False):
            axis.dress(self.theme, label)
        self._rearrangement.request()

    def _arrange(self) -> None:
        """While it is not painted, a plot may be resized many times, so it then waits for `update_layout`."""
        if not (self._arranging or self.closed):
            self._unsettled = True
            if self.updatesEnabled() and not self._held:
                self.update_layout()

    def _place_parts(self) -> None:
        frame = QRectF(self.rect()).marginsRemoved(_MARGINS if self.axis else _BARE_MARGINS)
        below, beside = (axis.thickness for axis in self.axis.values()) if self.axis else (0, 0)
        frame.adjust(beside, 0, 0, -below)
        frame.setTop(frame.top() + self.legend.lay_out(frame.topLeft(), frame.width()))
        frame.setSize(frame.size().expandedTo(_LEAST_FRAME))
        if self.axis:
            self.axis["left"].place(QRectF(frame.left() - beside, frame.top(), beside, frame.height()))
            self.axis["bottom"].place(QRectF(frame.left(), frame.bottom(), frame.width(), below))
        if frame != self.box.geometry():
            self.box.setGeometry(frame)
            if self._cropped is not None:
                self.show_view(self._cropped, crop=True)
