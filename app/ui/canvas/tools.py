"""What a press, a drag and a release mean with each tool."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPointF, Qt

from ...engine.base.arrays import Floats, Ints

if TYPE_CHECKING:
    from .canvas import Canvas

BRUSH_PIXELS = 26
ERASER_PIXELS = 16
_SPRAY_SPACING = 7  # pixels of travel for each sprayed point


@dataclass(frozen=True)
class Tool:
    name: str
    title: str
    icon: str
    key: str
    hint: str


TOOLS = (
    Tool(
        "add",
        "Add",
        "cursor-default-click-outline",
        "A",
        "Click to add a point, right-click for the other class, or drag a point.",
    ),
    Tool("brush", "Brush", "spray", "B", "Drag to spray points; the right button sprays the other class."),
    Tool("erase", "Erase", "eraser", "E", "Click or drag over points to erase them."),
    Tool("select", "Select", "selection-drag", "S", "Drag a box round points, then move, delete or relabel them."),
    Tool("probe", "Probe", "crosshairs", "P", "Point anywhere to read f(x)."),
)


class Gesture:
    """From a press to its release. `moved` is called only once the pointer has really left the spot."""

    eager = False  # it acts on the smallest move

    def __init__(self, canvas: "Canvas", start: QPointF) -> None:
        self.canvas, self.store, self.start = canvas, canvas.store, start

    def place(self, position: QPointF) -> Floats:
        return np.array(self.canvas.map_to_data(position))

    def moved(self, position: QPointF) -> None:
        """The pointer is now at `position`."""

    def clicked(self) -> None:
        """The button was released where it was pressed."""


class Pan(Gesture):
    """Drags the view. A click adds a point of class `label`, if one is given."""

    def __init__(self, canvas: "Canvas", start: QPointF, label: int | None = None) -> None:
        super().__init__(canvas, start)
        self._label, self._anchor = label, self.place(start)

    def moved(self, position: QPointF) -> None:
        self.canvas.pan(*(self._anchor - self.place(position)).tolist())

    def clicked(self) -> None:
        if (label := self._label) is not None:
            self.store.set_view_state(selection=())
            self.store.edit("Add point", lambda document: document.added(self._anchor[None], label))


class Move(Gesture):
    """Drags a point, or the selection that it belongs to. A click selects it."""

    eager = True

    def __init__(self, canvas: "Canvas", start: QPointF, row: int, extend: bool) -> None:
        super().__init__(canvas, start)
        selected = self.store.selected_rows
        self._row, self._extend = row, extend
        self._rows = selected if row in selected else np.array([row])
        self._offsets = self.store.document.points[self._rows] - self.place(start)

    def moved(self, position: QPointF) -> None:
        self.canvas.held = self._rows
        places = self._offsets + self.place(self.canvas.clamped(position))
        self.store.edit("Move points" if len(places) > 1 else "Move point", lambda d: d.moved(self._rows, places))

    def clicked(self) -> None:
        rows = np.array([self._row])
        self.store.select(np.setxor1d(self.store.selected_rows, rows) if self._extend else rows)


class Spray(Gesture):
    def __init__(self, canvas: "Canvas", start: QPointF, label: int) -> None:
        super().__init__(canvas, start)
        self._label, self._last = label, start
        self._random = np.random.default_rng(len(self.store.document))
        self._spray([start] * 3)

    def moved(self, position: QPointF) -> None:
        travel = position - self._last
        if count := int(np.hypot(travel.x(), travel.y()) // _SPRAY_SPACING):
            self._spray([self._last + travel * ((step + 1) / count) for step in range(count)])
            self._last = position

    def _spray(self, centres: list[QPointF]) -> None:
        scatter = np.clip(self._random.normal(0, BRUSH_PIXELS / 2.2, (len(centres), 2)), -BRUSH_PIXELS, BRUSH_PIXELS)
        spots = [centre + QPointF(*offset) for centre, offset in zip(centres, scatter.tolist(), strict=True)]
        if places := [self.place(spot) for spot in spots if self.canvas.contains_position(spot)]:
            self.store.edit("Spray points", lambda document: document.added(np.array(places), self._label))


class Erase(Gesture):
    def __init__(self, canvas: "Canvas", start: QPointF) -> None:
        super().__init__(canvas, start)
        self._last = start
        self.moved(start)

    def moved(self, position: QPointF) -> None:
        travel = position - self._last
        count = int(travel.manhattanLength() // (ERASER_PIXELS / 2)) + 1
        along = (self._last + travel * ((step + 1) / count) for step in range(count))
        rows = np.flatnonzero(np.any([self.canvas.distances(spot) <= ERASER_PIXELS for spot in along], axis=0))
        self._last = position
        if len(rows):
            self.store.edit("Erase points", lambda document: document.removed(rows))


class RubberBand(Gesture):
    def __init__(self, canvas: "Canvas", start: QPointF, extend: bool) -> None:
        super().__init__(canvas, start)
        self._corner = self.place(start)
        self._kept: Ints = self.store.selected_rows if extend else np.zeros(0, dtype=np.int64)

    def moved(self, position: QPointF) -> None:
        low, high = np.sort([self._corner, self.place(position)], axis=0)
        points, pointer = self.store.document.points, self.canvas.pointer
        self.store.select(np.union1d(self._kept, np.flatnonzero(((points >= low) & (points <= high)).all(axis=1))))
        outline = [low, (low[0], high[1]), high, (high[0], low[1]), low]
        pointer.fill(outline, pointer.theme.accent, 0.1)
        pointer.line(outline, pointer.theme.accent, 1.2)

    def clicked(self) -> None:
        self.store.select(self._kept)


class Pull(Gesture):
    """Drags something that is not a point: a lab's handle, or the tube's edge."""

    eager = True

    def __init__(self, canvas: "Canvas", start: QPointF, pulled: Callable[[float, float], None]) -> None:
        super().__init__(canvas, start)
        self._pulled = pulled

    def moved(self, position: QPointF) -> None:
        self._pulled(*self.canvas.map_to_data(self.canvas.clamped(position)))


def gesture_for(canvas: "Canvas", start: QPointF, button: Qt.MouseButton, keys: Qt.KeyboardModifier) -> Gesture:
    view_state, right = canvas.store.view_state, button == Qt.MouseButton.RightButton
    # The other class is the next one, so that with two it is simply the other.
    label = (view_state.current_class + right) % len(canvas.store.document.classes)
    extend = bool(keys & (Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier))
    if button not in (Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton):
        return Pan(canvas, start)
    if view_state.tool == "brush":
        return Spray(canvas, start, label)
    if view_state.tool == "erase":
        return Erase(canvas, start)
    if not right:
        if (pulled := canvas.handle_at(start)) is not None:
            return Pull(canvas, start, pulled)
        if (row := canvas.row_at(start)) is not None:
            return Move(canvas, start, row, extend)
        if (pulled := canvas.tube_edge_at(start)) is not None:
            return Pull(canvas, start, pulled)
        if view_state.tool == "select" or extend:
            return RubberBand(canvas, start, extend)
    return Pan(canvas, start, label if view_state.tool == "add" else None)
