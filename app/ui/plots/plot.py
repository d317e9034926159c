"""A pair of labelled axes with a legend and a drawing."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QMarginsF, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QTransform, QWheelEvent
from PySide6.QtWidgets import QGraphicsWidget, QSizePolicy, QToolButton

from ...engine.runtime.garbage import no_automatic_collection
from ...engine.scene.field import Viewport
from ..runtime.scheduling import Debouncer
from ..theme import Theme
from ..widgets import tooltip
from .axis import OVERHANG, Axis
from .drawing import Drawing
from .legend import Legend, LegendEntry

_MARGINS, _BARE_MARGINS = QMarginsF(2, 4, OVERHANG, 2), QMarginsF(3, 3, 3, 3)
_MIN_FRAME = QSizeF(1, 1)
_LEAST_TITLE_SCALE = 0.8


class Plot(pg.GraphicsView):
    """Draw on `drawing`, then set the range with `fit_view` or `show_view`. Signals carry data coordinates.

    It is not a `PlotWidget`, whose menus and spare axes take five times as long to build as all the rest.
    """

    hovered = Signal(float, float)
    pressed = Signal(float, float)
    dragged = Signal(float, float)
    released = Signal()
    pointer_left = Signal()
    frames_painted = 0
    blank = False  # while a figure is made, which paints the scene itself
    keeps_legend_room = False  # a shorter legend leaves the box where it is, as between the frames of a slider
    _legend_room = _least_data_height = 0.0
    _laying_out = True  # also during construction
    _needs_layout = _painting_deferred = _is_closed = False
    _cropped_view: Viewport | None = None
    corner_button: QToolButton | None = None
    on_legend_click: Callable[[str], None] | None = None  # takes the key of the entry
    _default_title = ""
    _is_over_legend = _pressed_inside = False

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
            self.legend = Legend(self._build_widget())
            self.drawing = self._add_drawing()
        self.drawing.logarithmic = log_x, log_y
        self._labels, self._title = (x_label, y_label), title
        self._legend_entries: Sequence[LegendEntry] = ()
        self._layout_debouncer, self._laying_out = Debouncer(self._request_layout, self), False
        self.box.sigYRangeChanged.connect(self._layout_debouncer.request)
        self.setMinimumSize(120, 110)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAccessibleName(title or f"Plot of {y_label} against {x_label}")
        self.set_theme(theme)

    def set_theme(self, theme: Theme) -> None:
        self.theme = self.drawing.theme = theme
        self.setBackground(theme.paper)
        self.box.setBorder(pg.mkPen(theme.line, width=int(theme.zoom) or 1))
        self._set_axis_titles()
        self.set_legend(self._legend_entries)

    @property
    def labels(self) -> tuple[str, str]:
        """The titles of the horizontal and the vertical axis."""
        return self._labels

    @property
    def title(self) -> str:
        return self._title or self._default_title

    def set_labels(self, x_label: str, y_label: str) -> None:
        if (x_label, y_label) != self._labels:
            self._labels = x_label, y_label
            self._set_axis_titles()

    def set_legend(self, entries: Sequence[LegendEntry], title: str | None = None) -> None:
        self._legend_entries, self._title = entries, self._title if title is None else title
        if self.legend.show_entries(self.theme, entries, self.title):
            self._layout_debouncer.request()

    def set_default_title(self, title: str) -> None:
        """The title to show while `set_legend` gives none."""
        if title != self._default_title:
            self._default_title = title
            self.set_legend(self._legend_entries)

    def set_hidden_curves(self, keys: frozenset[str]) -> None:
        """Strike out these entries of the legend, and leave their series out of what is drawn from now on."""
        self.drawing.hidden_series = keys
        self.legend.set_hidden_keys(keys)

    def set_corner_button(self, button: QToolButton) -> None:
        """Put a button at the end of the legend's strip."""
        self.corner_button = button
        button.setParent(self)
        button.show()
        self._request_layout()

    def keep_data_height(self, pixels: float) -> None:
        """Never be so low that the legend and the axes leave less than this for the data."""
        if pixels != self._least_data_height:
            self._least_data_height = pixels
            self._layout_debouncer.request()

    def click_legend(self, position: QPointF) -> bool:
        """Report a click on a legend entry that can be hidden. Return whether there is one at `position`."""
        if self.on_legend_click is None or not (key := self._legend_key_at(position)):
            return False
        self.on_legend_click(key)
        return True

    def set_ticks(self, side: str, ticks: Sequence[tuple[float, str]] | None) -> None:
        """Custom ticks for "left" or "bottom", or None for automatic ones."""
        self.axis[side].setTicks(None if ticks is None else [list(ticks)])
        self._layout_debouncer.request()

    def show_percent(self, side: str = "left", percent: bool = True) -> None:
        self.axis[side].percent = percent

    def fit_view(
        self, x: tuple[float | None, float | None] = (None, None), y: tuple[float | None, float | None] = (None, None)
    ) -> None:
        """Show all that is drawn. An end that is not None is fixed at that value."""
        ranges = []
        for axis, fixed_ends in enumerate((x, y)):
            bounds, logarithmic = self.drawing.dataBounds(axis), self.drawing.logarithmic[axis]
            low, high = (0.0, 1.0) if bounds[0] is None else bounds
            low, high = (
                found if end is None else float(np.log10(end)) if logarithmic else end
                for found, end in zip((low, high), fixed_ends, strict=True)
            )
            padding = 0.05 * (high - low) if high - low > 1e-12 * abs(high) else max(0.5, 0.1 * abs(high))
            low, high = low - padding * (fixed_ends[0] is None), high + padding * (fixed_ends[1] is None)
            ranges.append((low, high if high > low else low + 1))
        self._cropped_view = None
        self.box.setRange(xRange=ranges[0], yRange=ranges[1], padding=0)

    def show_view(self, view: Viewport, equal: bool = True, crop: bool = False) -> None:
        """Show all of a rectangle, or with `crop` nothing outside it. With `equal`, a unit is as long on both axes."""
        self._cropped_view = view if crop and equal else None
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

    def view_transform(self) -> QTransform:
        """From the coordinates of the view, which are logarithms on a logarithmic axis, to those of the widget."""
        ((left, right), (bottom, top)), frame = self.box.viewRange(), self.box.geometry()
        across, up = frame.width() / (right - left), frame.height() / (bottom - top)
        return QTransform(across, 0, 0, up, frame.left() - across * left, frame.top() - up * top)

    def contains_position(self, position: QPointF) -> bool:
        return bool(self.box.sceneBoundingRect().contains(self.mapToScene(position.toPoint())))

    def defer_painting(self, deferred: bool) -> None:
        """While painting is deferred, changes to the drawing do not reach the screen."""
        self._painting_deferred, modes = deferred, self.ViewportUpdateMode
        self.setViewportUpdateMode(modes.NoViewportUpdate if deferred else modes.MinimalViewportUpdate)
        # Showing a hidden plot would paint it. A visible one keeps its updates, or Qt could blank it.
        self.setUpdatesEnabled(not deferred or self.isVisible())
        if not deferred and self.isVisible():
            self.update_layout()
            self.viewport().update()

    def update_layout(self) -> bool:
        """Fit the box, the axes and the legend to the widget's size. Return whether that moved the box."""
        if self._is_closed or not self._needs_layout:
            return False
        before = self.box.geometry()
        self._laying_out, self._needs_layout = True, False
        try:
            self._position_parts()
            # A hidden plot has no true size, and so no true ticks.
            while self.axis and self.isVisible() and self.axis["left"].widen_to_fit():
                self._position_parts()
        finally:
            self._laying_out = False
        return bool(self.box.geometry() != before)

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        if self._painting_deferred:  # a change of layout would paint all plots in one go
            self.setUpdatesEnabled(False)
        self._request_layout()

    def showEvent(self, event: Any) -> None:
        super().showEvent(event)
        self._request_layout()

    def paintEvent(self, event: Any) -> None:
        self.update_layout()
        if not self.blank:
            super().paintEvent(event)
            self.frames_painted += 1

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton or self.click_legend(event.position()):
            return
        self._pressed_inside = self.contains_position(event.position())
        if self._pressed_inside:
            self.pressed.emit(*self.map_to_data(event.position()))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            if self._pressed_inside:
                self.dragged.emit(*self.map_to_data(event.position()))
            return
        self._show_legend_hint(self.on_legend_click is not None and bool(self._legend_key_at(event.position())))
        if self.contains_position(event.position()):
            self.hovered.emit(*self.map_to_data(event.position()))
        else:
            self.pointer_left.emit()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._pressed_inside = False
        self.released.emit()

    def leaveEvent(self, event: Any) -> None:
        self.pointer_left.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def close(self) -> None:
        self._is_closed = True
        super().close()

    def _legend_key_at(self, position: QPointF) -> str:
        return self.legend.key_at(self.mapToScene(position.toPoint()))

    def _show_legend_hint(self, is_over: bool) -> None:
        if is_over != self._is_over_legend:
            self._is_over_legend = is_over
            self.legend.setToolTip(tooltip("Click to hide or show this curve.") if is_over else "")
            self.viewport().setCursor(Qt.CursorShape.PointingHandCursor) if is_over else self.viewport().unsetCursor()

    def _build_widget(self) -> QGraphicsWidget:
        """Initialise the widget, with the box and the axes in its scene. Return the item that holds them."""
        pg.GraphicsView.__init__(self)
        self.setCentralItem(holder := QGraphicsWidget())
        for item in (self.box, *self.axis.values()):
            item.setParentItem(holder)
        for axis in self.axis.values():
            axis.linkToView(self.box)
        return holder

    def _add_drawing(self) -> Drawing:
        self.box.addItem(drawing := Drawing(self.box))
        return drawing

    def _set_axis_titles(self) -> None:
        for axis, label in zip(self.axis.values(), self._labels, strict=False):
            axis.set_title(label, self.theme)
        self._layout_debouncer.request()

    def _request_layout(self) -> None:
        """Lay out now, or at the next paint if painting is deferred, since many resizes may come before that."""
        if not (self._laying_out or self._is_closed):
            self._needs_layout = True
            if self.updatesEnabled() and not self._painting_deferred:
                self.update_layout()

    def _position_legend(self, frame: QRectF) -> float:
        """Place the legend and the corner button along the top of `frame`, and return their height."""
        if (button := self.corner_button) is None:
            return self.legend.lay_out(frame.topLeft(), frame.width())
        button.move(self.width() - button.width(), round(frame.top()))
        return max(self.legend.lay_out(frame.topLeft(), button.x() - frame.left()), button.height() + 1)

    def _position_parts(self) -> None:
        frame = QRectF(self.rect()).marginsRemoved((_MARGINS if self.axis else _BARE_MARGINS) * self.theme.zoom)
        below, beside = (axis.thickness for axis in self.axis.values()) if self.axis else (0, 0)
        frame.adjust(beside, 0, 0, -below)
        self._legend_room = max(self._position_legend(frame), self._legend_room if self.keeps_legend_room else 0.0)
        frame.setTop(frame.top() + self._legend_room)
        if self._least_data_height and self.isVisible():
            title = _LEAST_TITLE_SCALE * self.axis["left"].title_length if self.axis else 0.0
            around = self.height() - frame.height()
            self.setMinimumHeight(math.ceil(max(around + self._least_data_height, title)))
            frame.setHeight(self.height() - around)  # it may just have grown
        frame.setSize(frame.size().expandedTo(_MIN_FRAME))
        if self.axis:
            self.axis["left"].set_frame(QRectF(frame.left() - beside, frame.top(), beside, frame.height()))
            self.axis["bottom"].set_frame(QRectF(frame.left(), frame.bottom(), frame.width(), below))
        for axis in self.axis.values():
            axis.place_title(QRectF(self.rect()))
        if frame != self.box.geometry():
            self._place_box(frame)

    def _place_box(self, frame: QRectF) -> None:
        self.box.setGeometry(frame)
        if self._cropped_view is not None:
            self.show_view(self._cropped_view, crop=True)
