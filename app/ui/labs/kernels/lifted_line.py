"""The points of one feature lifted into a plane, with the line that separates them there."""

import numpy as np

from ....engine.base.arrays import Floats
from ....engine.base.formatting import format_number
from ....engine.labs.common.hulls import line_across
from ....engine.labs.kernels.lift_result import FeatureSpaceResult
from ...plots.drawing import point_size
from ...plots.legend import LegendEntry
from ...plots.markers import Marker
from ...plots.plot import Plot
from .shared import ring_marker

_MAX_RINGS = 400


def draw_lifted_line(plot: Plot, result: FeatureSpaceResult, lift: float, hovered: int | None) -> None:
    theme, drawing, points = plot.theme, plot.drawing, result.points.at(lift)
    corners = _corners(result)
    drawing.line(result.mesh.at(lift), theme.muted, 1.6, auto_range=False)
    entries = [LegendEntry("φ(x)" if lift == 1 else "Input line", line=theme.muted, width=1.6)]
    if lift == 1:  # on the way up, the points are not yet in feature space
        entries += _draw_hyperplanes(plot, result, corners)
    if len(result.boundary.flat):
        crossing = Marker("diamond", 11, theme.paper, theme.ink, 1.8)
        drawing.markers(result.boundary.at(lift), crossing)
        entries.append(LegendEntry("Boundary", crossing))
    size = 1.2 * point_size(len(points))
    drawing.classes(points, result.labels, size)
    if 0 < result.support.sum() <= _MAX_RINGS:
        drawing.markers(points[result.support], ring_marker(theme, 1.7 * size))
        entries.append(LegendEntry("Support vector", ring_marker(theme)))
    if hovered is not None and hovered < len(points) and lift == 1:
        numbers = ", ".join(format_number(value, 3) for value in points[hovered])
        drawing.text(points[hovered], f"({numbers})", anchor=(0.5, 1.8), background=True)
    units = "" if result.settings.scale == "none" else ", after scaling"
    titles = {"": "No second feature" if result.space.names[0] else "No variance", "w": "Coordinate along w"}
    plot.set_labels(*(titles.get(name, name) + units for name in result.space.names))
    plot.set_legend(entries)
    plot.fit_view(tuple(corners[:, 0]), tuple(corners[:, 1]))


def _corners(result: FeatureSpaceResult) -> Floats:
    """Of a view that holds the points both before and after the lift, so that it stays still."""
    both = np.concatenate([result.points.flat, result.points.lifted])
    low, high = both.min(axis=0), both.max(axis=0)
    padding = np.where(high - low > 1e-9 * np.abs(high), 0.1 * (high - low), np.maximum(0.1 * np.abs(high), 1.0))
    return np.array([low - padding, high + padding])


def _draw_hyperplanes(plot: Plot, result: FeatureSpaceResult, corners: Floats) -> list[LegendEntry]:
    if result.plane is None:
        return []
    theme, (normal, offset), threshold = plot.theme, result.plane, result.settings.threshold
    length = float(np.hypot(*normal))

    def draw(level: float, colour: str, width: float, dash: str) -> None:
        ends = line_across(normal * (level - offset) / length**2, normal / length, corners)
        plot.drawing.line(ends, colour, width, dash, auto_range=False)

    draw(threshold, theme.ink, 2.8, "solid")
    entries = [LegendEntry(f"Line f = {format_number(threshold)}", line=theme.ink, width=2.8)]
    if result.settings.loss_function.has_support_vectors:
        for level in (-1, 1):
            draw(level, theme.muted, 1.4, "dashed")
        entries.append(LegendEntry("f = ±1", line=theme.muted, dash="dashed", width=1.4))
    return entries
