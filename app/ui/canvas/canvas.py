"""The picture, joined to the store and taking the mouse and the keys."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRect, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QMouseEvent, QWheelEvent

from ...engine.base.arrays import Floats
from ...engine.scene.readout import describe_place, describe_point
from ..plots.drawing import point_size
from ..plots.markers import Marker
from ..plots.repaint_queue import RepaintQueue
from ..store import Store
from ..workbench import Workbench
from .messages import message_for
from .notices import Banner, HoverTip, Message
from .scene_plot import DragHandler, ScenePlot
from .tools import BRUSH_PIXELS, ERASER_PIXELS, Gesture, gesture_for

_CLICK_PIXELS = 4
_FRAME_MILLISECONDS = 16
_ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, 1), Qt.Key.Key_Down: (0, -1)}


class Canvas(ScenePlot):
    def __init__(self, store: Store, workbench: Workbench) -> None:
        super().__init__(store.view_state.theme)
        self.store, self._workbench = store, workbench
        self.held = np.zeros(0, dtype=np.int64)
        self.tip, self.banner = HoverTip(self.viewport()), Banner(self.viewport())
        self.repaint_queue = RepaintQueue(self)  # a lab's plots share them
        self._gesture: Gesture | None = None
        self._button, self._has_moved = Qt.MouseButton.NoButton, False
        self._pointer_at: QPointF | None = None
        self._fitted = True  # the view still shows the whole of the points, and goes on doing so when resized
        self._shape = self._document_shape()
        self._passing: Message | None = None
        self._passing_timer = QTimer(self, singleShot=True)
        self._passing_timer.timeout.connect(self._forget_passing)
        self._late = QTimer(self, singleShot=True, interval=_FRAME_MILLISECONDS)
        self._late.timeout.connect(self.redraw)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAcceptDrops(False)  # the window takes them
        self.setMinimumSize(300, 240)
        self.setAccessibleDescription("Enter adds a point, the arrow keys move it, and , and . choose another.")
        store.document_changed.connect(self._document_changed)
        store.view_state_changed.connect(self.redraw)
        store.replaced.connect(self.fit_all)
        store.refused.connect(self.show_warning)
        store.informed.connect(self.show_info)
        store.proposed.connect(self.show_suggestion)
        store.gesture_ended.connect(self._drop)
        workbench.scene_changed.connect(self.redraw)
        workbench.state_changed.connect(self._show_state)
        self.box.sigResized.connect(self._resized)
        self.box.sigRangeChanged.connect(self._view_changed)
        self.redraw()

    def redraw(self) -> None:
        self._late.stop()
        self.draw(self.store.document, self._workbench.scene, self.store.view_state, self.held)
        self._show_state()
        if self._gesture is None:
            self._hover()

    def show_message(self, message: Message, seconds: float = 6.0) -> None:
        """Say something for a while, in place of the state."""
        self._passing = message
        self._passing_timer.start(round(1000 * seconds))
        self._show_state()

    def show_warning(self, text: str) -> None:
        self.show_message(Message(text, True, "Close", self._forget_passing), 30)

    def show_info(self, text: str) -> None:
        self.show_message(Message(text, False, "Close", self._forget_passing), 6 + len(text) / 12)

    def show_suggestion(self, text: str, remedy: str, act: Callable[[], None]) -> None:
        self.show_message(Message(text, True, remedy, act), 30)

    # The view

    @property
    def fitted(self) -> bool:
        return self._fitted

    def fit_all(self) -> None:
        self._fitted = True
        self.fit_points(self.store.document)

    def pan(self, across: float, up: float) -> None:
        self._fitted = False
        self.box.translateBy(x=across, y=up)

    def zoom(self, factor: float, centre: tuple[float, float] | None = None) -> None:
        view = self.visible_area()
        sizes = view.pixel / factor
        if (sizes > 1e-14 * np.abs([view.left, view.top]) + 1e-100).all() and sizes.max() < 1e90:
            self._fitted = False
            self.box.scaleBy((1 / factor, 1 / factor), None if centre is None else QPointF(*centre))

    def _resized(self) -> None:
        if self._fitted and self._gesture is None:
            self.fit_all()
        self.banner.keep_in(self._frame())
        self._view_changed()

    def _view_changed(self) -> None:
        if self.isVisible():
            self._workbench.set_view(self.visible_area())

    def showEvent(self, event: Any) -> None:
        super().showEvent(event)
        self._resized()

    def _frame(self) -> QRect:
        return QRect(self.mapFromScene(self.box.sceneBoundingRect()).boundingRect())

    def _document_shape(self) -> tuple[object, ...]:
        document = self.store.document
        return document.axes, document.settings.task

    def _document_changed(self) -> None:
        if self.updatesEnabled() and not self.store.in_gesture:  # the panels change too, which is enough for one turn
            self.repaint_queue.hold(self)
        if self._shape != (shape := self._document_shape()):
            self._shape = shape
            self.fit_all()
        elif self._gesture is not None:
            self._fitted = False  # the view must not jump under the hand
        self._passing = None
        if self.store.in_gesture and self._workbench.keeps_up:
            # The new model is a few milliseconds away, and one frame with both beats two.
            if not self._late.isActive():
                self._late.start()
        else:
            self.redraw()

    def _show_state(self) -> None:
        self.set_faded(self._workbench.lagging)
        self.banner.show_message(self._passing or message_for(self.store, self._workbench))

    def _forget_passing(self) -> None:
        self._passing = None
        self._show_state()

    # What lies under the pointer

    def clamped(self, position: QPointF) -> QPointF:
        frame = self._frame().adjusted(2, 2, -2, -2)
        return QPointF(
            min(max(position.x(), frame.left()), frame.right()), min(max(position.y(), frame.top()), frame.bottom())
        )

    def distances(self, position: QPointF, places: Floats | None = None) -> Floats:
        """In pixels, to each of the document's points or of `places`."""
        offsets = (
            (self.store.document.points if places is None else places) - self.map_to_data(position)
        ) / self.visible_area().pixel
        return np.asarray(np.hypot(offsets[:, 0], offsets[:, 1]), dtype=np.float64)

    def row_at(self, position: QPointF) -> int | None:
        distances = self.distances(position)
        reach = (point_size(len(distances)) / 2 + 3) * self.theme.zoom
        return int(distances.argmin()) if len(distances) and distances.min() <= reach else None

    def handle_at(self, position: QPointF) -> DragHandler | None:
        distances = self.distances(position, np.array([place for place, _ in self.handles]).reshape(-1, 2))
        return (
            self.handles[distances.argmin()][1] if len(distances) and distances.min() <= 11 * self.theme.zoom else None
        )

    def tube_edge_at(self, position: QPointF) -> DragHandler | None:
        scene, view_state = self._workbench.scene, self.store.view_state
        if (
            scene is None
            or scene.curves is None
            or "margins" not in view_state.layers
            or not view_state.style.shows_model
        ):
            return None
        curves = scene.curves
        if not (self.distances(position, curves.tube) <= 4).any():
            return None
        return lambda x, y: self.store.set("Change ε", epsilon=curves.epsilon_through(x, y))

    def _hover(self) -> None:
        self.pointer.clear()
        position, tool = self._pointer_at, self.store.view_state.tool
        if position is None or not self.contains_position(position):
            self.tip.hide()
            self.viewport().unsetCursor()
            return
        text, cursor = "", Qt.CursorShape.CrossCursor
        if tool in ("brush", "erase"):
            self._draw_nib(position)
        elif self.handle_at(position) is not None:
            cursor = Qt.CursorShape.SizeAllCursor
        elif (row := self.row_at(position)) is not None:
            text, cursor = self._about_point(row), Qt.CursorShape.OpenHandCursor
        elif self.tube_edge_at(position) is not None:
            text, cursor = "Drag the tube's edge to set ε.", Qt.CursorShape.SizeVerCursor
        elif tool == "probe" and self._workbench.model is not None and self._model_is_drawn():
            text = describe_place(self._workbench.model, self.store.document, *self.map_to_data(position))
        self.viewport().setCursor(cursor)
        self.tip.show_text(text, position.toPoint(), self._frame())

    def _draw_nib(self, position: QPointF) -> None:
        view_state = self.store.view_state
        if view_state.tool in ("brush", "erase"):
            brush = view_state.tool == "brush"
            size = 2 * (BRUSH_PIXELS if brush else ERASER_PIXELS) / self.theme.zoom
            colour = self.theme.colour(view_state.current_class) if brush else self.theme.muted
            self.pointer.markers(self.map_to_data(position), Marker("circle", size, None, colour, 1.3))

    def _model_is_drawn(self) -> bool:
        return self._workbench.current and self.store.view_state.style.shows_model

    def _about_point(self, row: int) -> str:
        scene, shown = self._workbench.scene, self._model_is_drawn()
        fit, roles = (scene.fit, scene.roles) if scene is not None and shown else (None, None)
        return describe_point(self.store.document, row, fit, roles)

    # Input

    def add_in_middle(self) -> None:
        """Add a point, and select it."""
        store, view, count = self.store, self.visible_area(), len(self.store.document)
        middle = np.array([[view.left + view.right, view.bottom + view.top]]) / 2
        store.edit("Add point", lambda d: d.added(middle, store.view_state.current_class))
        store.select(np.arange(count, len(store.document)))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._gesture is None and self.contains_position(event.position()):
            self.setFocus()
            self.tip.hide()
            self._fitted, self._button, self._has_moved = False, event.button(), False
            self.store.begin_gesture()
            self._gesture = gesture_for(self, event.position(), event.button(), event.modifiers())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer_at, gesture = event.position(), self._gesture
        if gesture is None:
            self._hover()
            if self.contains_position(event.position()):
                self.hovered.emit(*self.map_to_data(event.position()))
            return
        travel = (event.position() - gesture.start).manhattanLength()
        self._has_moved |= travel >= (1 if gesture.eager else _CLICK_PIXELS)
        if self._has_moved:
            self.pointer.clear()
            gesture.moved(event.position())
            self._draw_nib(event.position())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._gesture is not None and event.button() == self._button:
            if not self._has_moved:
                self._gesture.clicked()
            self.store.end_gesture()

    def _drop(self) -> None:
        """The gesture is over, by a release or because a command cut in."""
        if self._gesture is not None:
            self._gesture, self.held = None, self.held[:0]
            self.redraw()

    def leaveEvent(self, event: Any) -> None:
        self._pointer_at = None
        self._hover()
        self.pointer_left.emit()

    def focusOutEvent(self, event: Any) -> None:
        if self._gesture is not None:  # a dialog has opened, and the release will never come
            self.store.end_gesture()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(1.0015 ** event.angleDelta().y(), self.map_to_data(event.position()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        store, key, view = self.store, Qt.Key(event.key()), self.visible_area()
        rows, document = store.selected_rows, store.document
        if key in _ARROWS:
            step = (
                np.array(_ARROWS[key])
                * view.pixel
                * (1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 10)
            )
            if not len(rows):
                self.pan(*(4 * step).tolist())
                return
            if not store.in_gesture:
                store.begin_gesture()
            store.edit("Move points", lambda d: d.moved(rows, d.points[rows] + step))
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.add_in_middle()
        elif key in (Qt.Key.Key_Comma, Qt.Key.Key_Period) and len(document):
            forward = key == Qt.Key.Key_Period
            store.select(np.array([(rows[0] + (1 if forward else -1)) % len(document) if len(rows) else 0]))
        else:
            event.ignore()

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() in _ARROWS and not event.isAutoRepeat() and self._gesture is None:
            self.store.end_gesture()
