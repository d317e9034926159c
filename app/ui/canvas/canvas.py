"""The live plot of the document: it follows the store, and turns mouse and key events into edits."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QWheelEvent

from ...engine.base.arrays import Floats
from ...engine.scene.descriptions import describe_place, describe_point, describe_position, describe_weight
from ..plots.markers import Marker
from ..plots.repaint_queue import RepaintQueue
from ..runtime.scheduling import Debouncer
from ..store import Store
from ..workbench import Workbench
from .announcer import Announcer
from .gestures import BRUSH_PIXELS, ERASER_PIXELS, Gesture, WeightGesture, start_gesture
from .interactive_plot import InteractivePlot
from .notices import Banner, HoverTip, Message
from .point_marks import write_beside
from .tools import WEIGHT_TOOL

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
        self._weighed_row: int | None = None  # just clicked with the weight tool, and still under the pointer
        self._picture: tuple[object, ...] = ()
        self._is_blank_paper = False
        self._announcer = Announcer(store, workbench, self.banner)
        self._deferred_redraw = Debouncer(self.redraw, self, _FRAME_MILLISECONDS)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAcceptDrops(False)  # the window takes them
        self.setMinimumSize(220, 170)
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
        projection = self.projection
        self.draw(self.store.document, self._workbench.scene, self.store.view_state, self.dragged_rows)
        if self._picture != (picture := self._current_picture()):
            self._picture = picture
            self.fit_all()
        elif self._fitted and self.projection is not projection:
            self.fit_all()
        self._fit_squared_paper()
        self._update_banner()
        if self._gesture is None:
            self._update_hover()

    def show_message(self, message: Message, seconds: float = 6.0) -> None:
        """Show a message for some seconds, in place of the one that describes the state."""
        self._announcer.show_for(message, seconds)

    def show_warning(self, text: str) -> None:
        self.show_message(Message(text, True, "Close", self._announcer.dismiss), 30)

    def show_info(self, text: str) -> None:
        self.show_message(Message(text, False, "Close", self._announcer.dismiss), 6 + len(text) / 12)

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

    def _current_picture(self) -> tuple[object, ...]:
        """What the axes stand for. When that changes, the old view means nothing."""
        document = self.store.document
        return None if self.is_projected else document.axes, document.settings.task

    def _fit_squared_paper(self) -> None:
        """Once the canvas is both empty and ruled, show the range in which textbook exercises lie."""
        was_blank, self._is_blank_paper = self._is_blank_paper, self._has_grid and not len(self.store.document)
        if self._is_blank_paper and not was_blank and self._gesture is None:
            self.fit_all()

    def _document_changed(self) -> None:
        # The panels change too, so paint in a later turn of the event loop.
        if self.updatesEnabled() and not self.store.in_gesture:
            self.repaint_queue.hold(self)
        if self._gesture is not None:
            self._fitted = False  # the view must not jump during a drag
        self._announcer.dismiss()
        if self.store.in_gesture and self._workbench.keeps_up and not self.is_projected:
            # The new model is a few milliseconds away, and one frame with both is cheaper than two.
            self._deferred_redraw.request()
        else:
            self.redraw()

    def _update_banner(self) -> None:
        self.set_faded(self._workbench.lagging)
        self._announcer.refresh()

    # Hovering

    def _update_hover(self) -> None:
        self.pointer.clear()
        position, tool = self._pointer_at, self.store.view_state.tool
        if position is None or not self.contains_position(position):
            self.tip.hide()
            self.viewport().unsetCursor()
            return
        text, cursor = "", Qt.CursorShape.CrossCursor
        if tool in ("brush", "erase") and self.can_edit:
            self._draw_tool_outline(position)
        elif self.handle_at(position) is not None:
            cursor = Qt.CursorShape.SizeAllCursor
        elif (row := self.row_at(position)) is not None:
            text = self._describe_point(row)
            if row == self._weighed_row:  # the whole tip would cover the boundary that has just moved
                text = describe_weight(self.store.document, row)
            moves = self.can_edit and tool != WEIGHT_TOOL
            cursor = Qt.CursorShape.OpenHandCursor if moves else Qt.CursorShape.PointingHandCursor
        elif self.tube_edge_at(position) is not None:
            ending = ", which then takes the place of ν" if self.store.document.settings.uses_nu else ""
            text, cursor = f"Drag the tube's edge to set ε{ending}.", Qt.CursorShape.SizeVerCursor
        elif not self.is_projected:
            text = self._describe_place(position)
        self.viewport().setCursor(cursor)
        self.tip.show_text(text, position.toPoint(), self.plot_rect())

    def _draw_tool_outline(self, position: QPointF) -> None:
        view_state = self.store.view_state
        if view_state.tool in ("brush", "erase") and self.can_edit:
            brush = view_state.tool == "brush"
            size = 2 * (BRUSH_PIXELS if brush else ERASER_PIXELS)
            colour = self.theme.colour(view_state.current_class) if brush else self.theme.muted
            self.pointer.markers(self.map_to_data(position), Marker("circle", size, None, colour, 1.3))

    def _describe_place(self, position: QPointF) -> str:
        """Mark the nearest crossing of a grid. With the probe, return the prediction there."""
        place = self.snapped(np.array(self.map_to_data(position)))
        if self._has_grid:
            self.pointer.markers(place, Marker("circle", 9, None, self.theme.accent, 2.0))
            self._write_coordinates(place)
        if self.can_edit or self._workbench.model is None or not self._model_is_drawn():
            return ""
        return describe_place(self._workbench.model, self.store.document, *place.tolist())

    def _write_coordinates(self, place: Floats) -> None:
        x, y = place.tolist()
        text = describe_position(self.store.document, x, y, 4 if self.ignores_grid else 12)
        write_beside(self.pointer, (x, y), text, 12, 1.2, self.theme.ink)

    def _model_is_drawn(self) -> bool:
        view_state = self.store.view_state
        return self._workbench.current and view_state.style.shows_model and not view_state.solution_hidden

    def _describe_point(self, row: int) -> str:
        scene, shown = self._workbench.scene, self._model_is_drawn()
        fit, roles = (scene.fit, scene.roles) if scene is not None and shown else (None, None)
        return describe_point(self.store.document, row, fit, roles)

    # Input

    def add_in_middle(self) -> None:
        """Add a point in the middle of the view, and select it."""
        store, view, count = self.store, self.visible_area(), len(self.store.document)
        middle = self.snapped(np.array([view.left + view.right, view.bottom + view.top]) / 2)
        store.edit("Add point", lambda d: d.added(middle[None], store.view_state.current_class))
        store.select(np.arange(count, len(store.document)))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self.click_legend(event.position()):
            return
        if self._gesture is None and self.contains_position(event.position()):
            self.setFocus()
            self.tip.hide()
            if self.can_edit:
                self.hold_still()
            self._button, self._has_moved, self.ignores_grid = event.button(), False, _holds_alt(event)
            self.store.begin_gesture()
            self._gesture = start_gesture(self, event.position(), event.button(), event.modifiers())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer_at, self.ignores_grid, gesture = event.position(), _holds_alt(event), self._gesture
        if gesture is None:
            if self._weighed_row is not None and self.row_at(event.position()) != self._weighed_row:
                self._weighed_row = None
            self._update_hover()
            if self.contains_position(event.position()) and not self.is_projected:
                self.hovered.emit(*self.map_to_data(event.position()))
            return
        travel = (event.position() - gesture.start).manhattanLength()
        self._has_moved |= travel >= (1 if gesture.has_no_threshold else _CLICK_PIXELS)
        if self._has_moved:
            self.pointer.clear()
            gesture.move_to(event.position())
            self._draw_tool_outline(event.position())
            if self._has_grid and gesture.row is not None:
                self._write_coordinates(self.store.document.points[gesture.row])

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._gesture is not None and event.button() == self._button:
            if not self._has_moved:
                self._gesture.click()
                self._weighed_row = self.row_at(event.position()) if isinstance(self._gesture, WeightGesture) else None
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
        store, key, self.ignores_grid = self.store, Qt.Key(event.key()), _holds_alt(event)
        rows, document = store.selected_rows, store.document
        if key in _ARROWS:
            self._nudge(np.array(_ARROWS[key]), bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.can_edit:
            self.add_in_middle()
        elif key in (Qt.Key.Key_Comma, Qt.Key.Key_Period) and len(document):
            forward = key == Qt.Key.Key_Period
            store.select(np.array([(rows[0] + (1 if forward else -1)) % len(document) if len(rows) else 0]))
        else:
            event.ignore()

    def _nudge(self, direction: Floats, finely: bool) -> None:
        """Move the selected points, by one cell where there is a grid. Without any that can move, pan."""
        store, rows = self.store, self.store.selected_rows
        step = direction * self.visible_area().pixel * (1 if finely else 10)
        if not (len(rows) and self.can_edit):
            self.pan(*(4 * step).tolist())
            return
        points = store.document.points[rows]
        if (steps := self.snap_steps) is None or finely:
            points = points + step
        else:
            points = points - points[0] + self.snapped(points[0] + direction * [each.size for each in steps])
        if not store.in_gesture:
            store.begin_gesture()
        store.edit("Move points", lambda document: document.moved(rows, points))

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() in _ARROWS and not event.isAutoRepeat() and self._gesture is None:
            self.store.end_gesture()


def _holds_alt(event: QKeyEvent | QMouseEvent) -> bool:
    return bool(event.modifiers() & Qt.KeyboardModifier.AltModifier)
