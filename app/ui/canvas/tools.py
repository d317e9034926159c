"""The tools of the canvas's toolbar. What each does is in gestures.py."""

from dataclasses import dataclass

from ...engine.scene.scene import PROJECTION
from ..store import Store

READ_ONLY_TOOL, WEIGHT_TOOL = "probe", "weight"
PROJECTION_HINT = "Click or drag a box to select rows. Points cannot be moved here."
_HINTS_WITHOUT_CLASSES = {
    "add": "Click to add a point, or drag a point.",
    "brush": "Drag to spray points.",
    "select": "Drag a box around points, then move or delete them.",
}


@dataclass(frozen=True)
class Tool:
    """A tool's button, shortcut key and one-line hint."""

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
    Tool("select", "Select", "selection-drag", "S", "Drag a box around points, then move, delete or relabel them."),
    Tool(WEIGHT_TOOL, "Weight", "weight", "W", "Click a point to double its weight, or right-click to halve it."),
    Tool(READ_ONLY_TOOL, "Probe", "crosshairs", "P", "Point to read f(x). A click or a drag only selects."),
)


def tool_hint(store: Store) -> str:
    """What the current tool does, without a word on classes where the task has none."""
    name = store.view_state.tool
    hint = next(tool.hint for tool in TOOLS if tool.name == name)
    return hint if store.document.settings.task.is_classification else _HINTS_WITHOUT_CLASSES.get(name, hint)


def show_as_table(store: Store) -> None:
    """Prepare the canvas for real data: no click edits it, and a model of many columns is shown on its rows."""
    store.set_view_state(tool=READ_ONLY_TOOL, layers=store.view_state.layers | {PROJECTION})
