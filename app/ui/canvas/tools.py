"""The tools of the canvas's toolbar. What each does is in gestures.py."""

from dataclasses import dataclass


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
    Tool("select", "Select", "selection-drag", "S", "Drag a box round points, then move, delete or relabel them."),
    Tool("probe", "Probe", "crosshairs", "P", "Point anywhere to read f(x)."),
)
