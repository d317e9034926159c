"""Drawing and layout that the views of the kernel labs share."""

import numpy as np
from PySide6.QtWidgets import QHBoxLayout, QWidget

from ....engine.base.arrays import AnyArray, Floats, Ints
from ....engine.base.formatting import format_number
from ....engine.scene.field import Viewport
from ...plots.drawing import Drawing, colour_ramp
from ...plots.legend import LegendEntry
from ...plots.markers import Marker
from ...plots.plot import Plot
from ...theme import Theme, blend

_POSITIVE, _NEGATIVE = 2, 3  # colours that the first two classes do not have


def row_of(*widgets: QWidget, stretched: tuple[QWidget, ...] = ()) -> QWidget:
    """Put the widgets side by side. Without `stretched` ones, the spare width is at the end."""
    holder = QWidget()
    row = QHBoxLayout(holder)
    row.setContentsMargins(0, 0, 0, 0)
    for widget in widgets:
        row.addWidget(widget, int(widget in stretched))
    if not stretched:
        row.addStretch()
    return holder


def ring_marker(theme: Theme, size: float = 13) -> Marker:
    return Marker("circle", size, None, theme.ink, 1.4)


def diverging_colours(theme: Theme, values: Floats, name: str, depth: float = 1.0) -> tuple[AnyArray, LegendEntry]:
    """Return colours for signed values, with the background's for zero or no value; and their legend entry."""
    values = np.where(np.isfinite(values), values, 0.0)
    reach = float(np.abs(values).max()) or 1.0
    low, high = (blend(theme.paper, theme.colour(index), depth) for index in (_NEGATIVE, _POSITIVE))
    table = np.concatenate([colour_ramp(low, theme.paper, 128), colour_ramp(theme.paper, high, 128)[1:]])
    colours = table[np.round(127 + 127 * (values / reach)).astype(np.int64)]
    if values.min() >= 0:
        return colours, LegendEntry(name, bar=(theme.paper, high), ticks=("0", format_number(reach, 2)))
    return colours, LegendEntry(
        name, bar=(low, theme.paper, high), ticks=(format_number(-reach, 2), "0", format_number(reach, 2))
    )


def draw_field(drawing: Drawing, view: Viewport, values: Floats, name: str, depth: float = 0.55) -> LegendEntry:
    """Shade by a function on a grid that runs from edge to edge of `view`."""
    colours, entry = diverging_colours(drawing.theme, values, name, depth)
    across, up = (view.right - view.left) / (values.shape[1] - 1) / 2, (view.top - view.bottom) / (len(values) - 1) / 2
    drawing.image(colours, view.left - across, view.right + across, view.bottom - up, view.top + up, smooth=True)
    return entry


def draw_gram(plot: Plot, gram: Floats, labels: Ints) -> LegendEntry:
    """Draw a Gram matrix with cell (i, j), counted from 1, at (j, -i). Strips along two edges give the classes."""
    size, (colours, entry) = len(gram), diverging_colours(plot.theme, gram, "K")
    strip, end = 0.035 * size, size + 0.5
    plot.drawing.image(colours[::-1], 0.5, end, -end, -0.5)
    starts = np.flatnonzero(np.diff(labels, prepend=-1))
    for first, last in zip(starts + 0.5, np.append(starts[1:], size) + 0.5, strict=True):
        colour, near, far = plot.theme.colour(int(labels[int(first)])), 0.5 - 0.3 * strip, 0.5 - 1.3 * strip
        plot.drawing.fill([(first, -near), (last, -near), (last, -far), (first, -far)], colour, 1.0)
        plot.drawing.fill([(near, -first), (near, -last), (far, -last), (far, -first)], colour, 1.0)
    plot.fit_view((0.5 - 1.3 * strip, end), (-end, 1.3 * strip - 0.5))
    return entry
