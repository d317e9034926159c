"""The live plot of the document: it follows the store, and turns mouse and key events into edits."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QMouseEvent, QWheelEvent

from ...engine.scene.readout import describe_place, describe_point
from ..plots.markers import Marker
from ..plots.repaint_queue import RepaintQueue
from ..runtime.scheduling import Debouncer
from ..store import Store
from ..workbench import Workbench
from .gestures import BRUSH_PIXELS, ERASER_PIXELS, Gesture, start_gesture
from .interactive_plot import InteractivePlot
from .messages import message_for
from .notices import Banner, HoverTip, Message

_CLICK_PIXELS = 4
_FRAME_MILLISECONDS = 16
_ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, 1), Qt.Key.Key_Down: (0, -1)}


class Canvas(InteractivePlot):
    """The window's main plot, with its banner and its hover tip."""

    def __init__(self, store: Store, workbench: Workbench) -> None:
        super().__init__(store, workbench)
        self.tip, self.banner = HoverTip(self.viewport()), Banner(self.viewport())
        self.repaint_queue = RepaintQueue(self)  # shared with a lab's plots
        self._gesture: Gesture | None = None
        self._button, self._has_moved = Qt.MouseButton.NoButton, False
        self._pointer_at: QPointF | None = None
        self._axes_and_task = self._current_axes_and_task()
        self._temporary_message: Message | None = None
        self._message_timer = QTimer(self, singleShot=True)
        self._message_timer.timeout.connect(self._dismiss_message)
        self._deferred_redraw = Debouncer(self.redraw, self, _FRAME_MILLISECONDS)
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
        store.gesture_ended.connect(self._end_gesture)
        workbench.scene_changed.connect(self.redraw)
        workbench.state_changed.connect(self._update_banner)
        self.box.sigResized.connect(self._resized)
        self.box.sigRangeChanged.connect(self._view_changed)
        self.redraw()

    def redraw(self) -> None:
        self._deferred_redraw.cancel()
        self.draw(self.store.document, self._workbench.scene, self.store.view_state, self.dragged_rows)
        self._update_banner()
        if self._gesture is None:
            self._update_hover()

    def show_message(self, message: Message, seconds: float = 6.0) -> None:
        """Show a message for some seconds, in place of the one that describes the state."""
        self._temporary_message = message
        self._message_timer.start(round(1000 * seconds))
        self._update_banner()

    def show_warning(self, text: str) -> None:
        self.show_message(Message(text, True, "Close", self._dismiss_message), 30)

    def show_info(self, text: str) -> None:
        self.show_message(Message(text, False, "Close", self._dismiss_message), 6 + len(text) / 12)

    def show_suggestion(self, text: str, button_title: str, action: Callable[[], None]) -> None:
        self.show_message(Message(text, True, button_title, action), 30)

    # Following the view and the document

    def _resized(self) -> None:
        if self._fitted and self._gesture is None:
            self.fit_all()
        self.banner.position_in(self.plot_rect())
        self._view_changed()

    def _view_changed(self) -> None:
        if self.isVisible():
            self._workbench.set_view(self.visible_area())

    def showEvent(self, event: Any) -> None:
        super().showEvent(event)
        self._resized()

    def _current_axes_and_task(self) -> tuple[object, ...]:
        document = self.store.document
        return document.axes, document.settings.task

    def _document_changed(self) -> None:
        if (
            self.updatesEnabled() and not self.store.in_gesture
        ):  # the panels change too, so paint in a later turn of the event loop
            self.repaint_queue.hold(self)
        if self._axes_and_task != (axes_and_task := self._current_axes_and_task()):
            self._axes_and_task = axes_and_task
            self.fit_all()
        elif self._gesture is not None:
            self._fitted = False  # the view must not jump during a drag
        self._temporary_message = None
        if self.store.in_gesture and self._workbench.keeps_up:
            # The new model is a few milliseconds away, and one frame with both is cheaper than two.
            self._deferred_redraw.request()
        else:
            self.redraw()

    def _update_banner(self) -> None:
        self.set_faded(self._workbench.lagging)
        self.banner.show_message(self._temporary_message or message_for(self.store, self._workbench))

    def _dismiss_message(self) -> None:
        self._temporary_message = None
        self._update_banner()

    # Hovering

    def _update_hover(self) -> None:
        self.pointer.clear()
        position, tool = self._pointer_at, self.store.view_state.tool
        if position is None or not self.contains_position(position):
            self.tip.hide()
            self.viewport().unsetCursor()
            return
        text, cursor = "", Qt.CursorShape.CrossCursor
        if tool in ("brush", "erase"):
            self._draw_tool_outline(position)
        elif self.handle_at(position) is not None:
            cursor = Qt.CursorShape.SizeAllCursor
        elif (row := self.row_at(position)) is not None:
            text, cursor = self._describe_point(row), Qt.CursorShape.OpenHandCursor
        elif self.tube_edge_at(position) is not None:
            text, cursor = "Drag the tube's edge to set ε.", Qt.CursorShape.SizeVerCursor
        elif tool == "probe" and self._workbench.model is not None and self._model_is_drawn():
            text = describe_place(self._workbench.model, self.store.document, *self.map_to_data(position))
        self.viewport().setCursor(cursor)
        self.tip.show_text(text, position.toPoint(), self.plot_rect())

    def _draw_tool_outline(self, position: QPointF) -> None:
        view_state = self.store.view_state
        if view_state.tool in ("brush", "erase"):
            brush = view_state.tool == "brush"
            size = 2 * (BRUSH_PIXELS if brush else ERASER_PIXELS) / self.theme.zoom
            colour = self.theme.colour(view_state.current_class) if brush else self.theme.muted
            self.pointer.markers(self.map_to_data(position), Marker("circle", size, None, colour, 1.3))

    def _model_is_drawn(self) -> bool:
        return self._workbench.current and self.store.view_state.style.shows_model

    def _describe_point(self, row: int) -> str:
        scene, shown = self._workbench.scene, self._model_is_drawn()
        fit, roles = (scene.fit, scene.roles) if scene is not None and shown else (None, None)
        return describe_point(self.store.document, row, fit, roles)

    # Input

    def add_in_middle(self) -> None:
        """Add a point in the middle of the view, and select it."""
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
            self._gesture = start_gesture(self, event.position(), event.button(), event.modifiers())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer_at, gesture = event.position(), self._gesture
        if gesture is None:
            self._update_hover()
            if self.contains_position(event.position()):
                self.hovered.emit(*self.map_to_data(event.position()))
            return
        travel = (event.position() - gesture.start).manhattanLength()
        self._has_moved |= travel >= (1 if gesture.has_no_threshold else _CLICK_PIXELS)
        if self._has_moved:
            self.pointer.clear()
            gesture.move_to(event.position())
            self._draw_tool_outline(event.position())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._gesture is not None and event.button() == self._button:
            if not self._has_moved:
                self._gesture.click()
            self.store.end_gesture()

    def _end_gesture(self) -> None:
        """Finish the gesture, after a release or a command that interrupted it."""
        if self._gesture is not None:
            self._gesture, self.dragged_rows = None, self.dragged_rows[:0]
            self.redraw()

    def leaveEvent(self, event: Any) -> None:
        self._pointer_at = None
        self._update_hover()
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
