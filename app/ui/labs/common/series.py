"""Curves that differ in dash and marker as well as colour, and risks that run off the top of their plot."""

from typing import Any

import numpy as np

from ...plots.drawing import Drawing
from ...plots.legend import LegendEntry
from ...plots.markers import Marker

_WIDTH = 2.6


def draw_curve(
    drawing: Drawing, key: str, text: str, xs: Any, ys: Any, colour: str, dash: str = "solid", width: float = _WIDTH
) -> LegendEntry:
    """Draw a curve, and return the legend entry that names and hides it."""
    with drawing.series(key):
        drawing.curve(xs, ys, colour, width, dash)
    return LegendEntry(text, line=colour, dash=dash, width=width, key=key)


def draw_series(
    drawing: Drawing, xs: Any, ys: Any, text: str, colour: str, shape: str, dash: str = "solid", key: str = ""
) -> LegendEntry:
    """Draw a curve with a marker at each value. Values that are not finite leave a gap."""
    places, marker = np.column_stack([xs, np.where(np.isfinite(ys), ys, np.nan)]), Marker(shape, 7.5, colour)
    with drawing.series(key):
        drawing.line(places, colour, _WIDTH, dash)
        drawing.markers(places, marker)
    return LegendEntry(text, marker, colour, dash, _WIDTH, key=key)


def shade_vacuous(drawing: Drawing, left: float, right: float, top: float, label_height: float) -> None:
    """Hatch and name the risks above 1, of which a bound says nothing."""
    theme = drawing.theme
    drawing.fill([(left, 1), (right, 1), (right, top), (left, top)], theme.muted, 0.3, hatched=True, auto_range=False)
    drawing.reference_line(theme.muted, y=1.0)
    drawing.text((left, label_height), "Vacuous", theme.muted, (-0.15, 0), bold=True, background=True)
