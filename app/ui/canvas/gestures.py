"""What a press, a drag and a release mean with each tool."""

import numpy as np
from PySide6.QtCore import QPointF, Qt

from ...engine.base.arrays import Floats, Ints
from .commands import step_weights
from .interactive_plot import InteractivePlot
from .scene_plot import DragHandler
from .tools import WEIGHT_TOOL

BRUSH_PIXELS = 26
ERASER_PIXELS = 16
_SPRAY_SPACING = 7  # pixels of travel for each sprayed point


class Gesture:
    """One press, drag and release. `move_to` is called once the pointer has passed the drag threshold."""

    has_no_threshold = False  # a move of one pixel already starts the drag
    row: int | None = None  # the point that it holds

    def __init__(self, canvas: InteractivePlot, start: QPointF) -> None:
        self.canvas, self.store, self.start = canvas, canvas.store, start
        self._zoom = canvas.theme.zoom

    def _to_data(self, position: QPointF) -> Floats:
        return np.array(self.canvas.map_to_data(position))

    def move_to(self, position: QPointF) -> None:
        """The pointer is now at `position`."""

    def click(self) -> None:
        """The button was released where it was pressed."""


class PanGesture(Gesture):
    """Drags the view. A click adds a point of class `label`, if one is given."""

    def __init__(self, canvas: InteractivePlot, start: QPointF, label: int | None = None) -> None:
        super().__init__(canvas, start)
        self._label, self._anchor = label, self._to_data(start)

    def move_to(self, position: QPointF) -> None:
        self.canvas.pan(*(self._anchor - self._to_data(position)).tolist())

    def click(self) -> None:
        if (label := self._label) is None:
            return
        document, point = self.store.document, self.canvas.snapped(self._anchor)
        # Snapping can land on a point that is there already, where a copy could not be seen.
        same = np.flatnonzero((document.points == point).all(axis=1) & (document.labels == label))
        self.store.select(same[:1])
        if not len(same):
            self.store.edit("Add point", lambda document: document.added(point[None], label))


class MoveGesture(Gesture):
    """Drags a point, or the selection that it belongs to. A click selects it."""

    def __init__(self, canvas: InteractivePlot, start: QPointF, row: int, extend: bool) -> None:
        super().__init__(canvas, start)
        self.has_no_threshold = canvas.snap_steps is None  # on a grid, a shaky click must not move the point
        selected = self.store.selected_rows
        self.row, self._extend = row, extend
        self._rows = selected if row in selected else np.array([row])
        points = self.store.document.points
        self._grip, self._offsets = points[row] - self._to_data(start), points[self._rows] - points[row]

    def move_to(self, position: QPointF) -> None:
        self.canvas.dragged_rows = self._rows
        points = self._offsets + self.canvas.snapped(self._grip + self._to_data(self.canvas.clamp_to_plot(position)))
        if not np.array_equal(points, self.store.document.points[self._rows]):
            self.store.edit("Move points" if len(points) > 1 else "Move point", lambda d: d.moved(self._rows, points))

    def click(self) -> None:
        rows = np.array([self.row])
        self.store.select(np.setxor1d(self.store.selected_rows, rows) if self._extend else rows)


class BrushGesture(Gesture):
    """Scatters new points along the pointer's path."""

    def __init__(self, canvas: InteractivePlot, start: QPointF, label: int) -> None:
        super().__init__(canvas, start)
        self._label, self._last = label, start
        self._random = np.random.default_rng(len(self.store.document))
        self._spray([start] * 3)

    def move_to(self, position: QPointF) -> None:
        travel = position - self._last
        if count := int(np.hypot(travel.x(), travel.y()) // (_SPRAY_SPACING * self._zoom)):
            self._spray([self._last + travel * ((step + 1) / count) for step in range(count)])
            self._last = position

    def _spray(self, centres: list[QPointF]) -> None:
        scatter = np.clip(self._random.normal(0, BRUSH_PIXELS / 2.2, (len(centres), 2)), -BRUSH_PIXELS, BRUSH_PIXELS)
        offsets = (self._zoom * scatter).tolist()
        positions = [centre + QPointF(*offset) for centre, offset in zip(centres, offsets, strict=True)]
        if points := [self._to_data(position) for position in positions if self.canvas.contains_position(position)]:
            self.store.edit("Spray points", lambda document: document.added(np.array(points), self._label))


class EraseGesture(Gesture):
    """Removes the points near the pointer's path."""

    def __init__(self, canvas: InteractivePlot, start: QPointF) -> None:
        super().__init__(canvas, start)
        self._last = start
        self.move_to(start)

    def move_to(self, position: QPointF) -> None:
        travel = position - self._last
        reach = ERASER_PIXELS * self._zoom
        count = int(travel.manhattanLength() // (reach / 2)) + 1
        along = (self._last + travel * ((step + 1) / count) for step in range(count))
        rows = np.flatnonzero(np.any([self.canvas.distances_to(each) <= reach for each in along], axis=0))
        self._last = position
        if len(rows):
            self.store.edit("Erase points", lambda document: document.removed(rows))


class SelectGesture(Gesture):
    """Selects the points inside a dragged rectangle, or the one that is clicked."""

    def __init__(self, canvas: InteractivePlot, start: QPointF, extend: bool) -> None:
        super().__init__(canvas, start)
        self._corner = self._to_data(start)
        self._kept: Ints = self.store.selected_rows if extend else np.zeros(0, dtype=np.int64)

    def move_to(self, position: QPointF) -> None:
        low, high = np.sort([self._corner, self._to_data(position)], axis=0)
        points, pointer = self.canvas.row_positions, self.canvas.pointer
        self.store.select(np.union1d(self._kept, np.flatnonzero(((points >= low) & (points <= high)).all(axis=1))))
        outline = [low, (low[0], high[1]), high, (high[0], low[1]), low]
        pointer.fill(outline, pointer.theme.accent, 0.1)
        pointer.line(outline, pointer.theme.accent, 1.2)

    def click(self) -> None:
        row = self.canvas.row_at(self.start)
        self.store.select(self._kept if row is None else np.setxor1d(self._kept, [row]))


class WeightGesture(PanGesture):
    """A click makes a point, or the selection that it belongs to, heavier or lighter. A drag pans."""

    def __init__(self, canvas: InteractivePlot, start: QPointF, row: int, heavier: bool) -> None:
        super().__init__(canvas, start)
        selected = self.store.selected_rows
        self._rows, self._heavier = selected if row in selected else np.array([row]), heavier

    def click(self) -> None:
        step_weights(self.store, self._rows, self._heavier)


class HandleGesture(Gesture):
    """Drags something that is not a point: a lab's handle, or the tube's edge."""

    has_no_threshold = True

    def __init__(self, canvas: InteractivePlot, start: QPointF, on_drag: DragHandler) -> None:
        super().__init__(canvas, start)
        self._on_drag = on_drag

    def move_to(self, position: QPointF) -> None:
        self._on_drag(*self.canvas.map_to_data(self.canvas.clamp_to_plot(position)))


def start_gesture(
    canvas: InteractivePlot, start: QPointF, button: Qt.MouseButton, modifiers: Qt.KeyboardModifier
) -> Gesture:
    view_state, right = canvas.store.view_state, button == Qt.MouseButton.RightButton
    # The other class is the next one, so that with two it is simply the other.
    label = (view_state.current_class + right) % len(canvas.store.document.classes)
    extend = bool(modifiers & (Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier))
    if button not in (Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton):
        return PanGesture(canvas, start)
    if not canvas.can_edit:
        if right:
            return PanGesture(canvas, start)
        on_drag = canvas.handle_at(start)
        return SelectGesture(canvas, start, extend) if on_drag is None else HandleGesture(canvas, start, on_drag)
    if view_state.tool == "brush":
        return BrushGesture(canvas, start, label)
    if view_state.tool == "erase":
        return EraseGesture(canvas, start)
    if view_state.tool == WEIGHT_TOOL and not extend and (row := canvas.row_at(start)) is not None:
        return WeightGesture(canvas, start, row, heavier=not right)
    if not right:
        if (on_drag := canvas.handle_at(start)) is not None:
            return HandleGesture(canvas, start, on_drag)
        if (row := canvas.row_at(start)) is not None:
            return MoveGesture(canvas, start, row, extend)
        if (on_drag := canvas.tube_edge_at(start)) is not None:
            return HandleGesture(canvas, start, on_drag)
        if view_state.tool in ("select", WEIGHT_TOOL) or extend:
            return SelectGesture(canvas, start, extend)
    return PanGesture(canvas, start, label if view_state.tool == "add" else None)
