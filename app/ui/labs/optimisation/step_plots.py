"""What one iteration did, for each kind of solver."""

import numpy as np

from ....engine.labs.optimisation.solver_steps import StepsResult
from ....engine.labs.optimisation.step_explanations import Box, Move
from ....engine.scene.field import Viewport, join_lines
from ...plots.legend import LegendEntry
from ...plots.markers import Marker, class_marker
from ...plots.plot import Plot
from ...theme import blend


def draw_box(plot: Plot, box: Box) -> None:
    theme, drawing, paired = plot.theme, plot.drawing, len(box.names) == 2
    width, faint = float(box.limits[0]), blend(theme.paper, theme.muted, 0.45)
    gain = float(box.after[1]) or 1.0
    bottom, top = (0.0, float(box.limits[1])) if paired else (-0.6 * gain, 1.6 * gain)
    corners = [(0, bottom), (width, bottom), (width, top), (0, top), (0, bottom)]
    drawing.fill(corners, theme.accent, 0.09)
    drawing.line(box.contours, faint, 1.0)
    drawing.line(corners, theme.ink, 1.4)
    drawing.line(box.line, theme.muted, 1.6, "dashed")
    start, ideal = Marker("circle", 8, theme.ink), Marker("star", 11, theme.paper, theme.ink, 1.3)
    keys = [LegendEntry("Σyα = 0" if paired else "Dual", line=theme.muted, dash="dashed", width=1.6)]
    keys += [LegendEntry("Dual", line=faint, width=1.0)] if paired else []
    keys.append(LegendEntry("Step", line=theme.accent, width=3))
    if box.clipped and np.isfinite(box.unclipped).all():
        drawing.line([box.after, box.unclipped], theme.warning, 2.4, "dotted")
    if box.clipped:
        drawing.text(box.after, " clipped ", theme.warning, (0.5, 1.4), bold=True, background=True)
    drawing.markers(box.unclipped, ideal)
    drawing.markers(box.before, start)
    drawing.arrow(box.before, box.after, theme.accent, 3)
    plot.set_legend([*keys, LegendEntry("Unclipped best", ideal)], "")
    plot.set_labels(box.names[0], box.names[1] if paired else "Gain of the dual")

    # An alpha far under C gets a closer view, or its step would not show.
    seen = [4 * max(box.before[k], box.after[k]) for k in range(len(box.names))]
    sides = np.minimum(box.limits, max(seen)) if max(seen) < 0.25 * width else box.limits
    ranges = [(-0.3 * side, 1.3 * side) for side in sides.tolist()]
    for side, limit, shown in zip(("bottom", "left"), box.limits, sides, strict=False):
        plot.set_ticks(side, [(0, "0"), (limit / 2, "C/2"), (limit, "C")] if shown == limit else None)
    plot.fit_view(ranges[0], ranges[1] if paired else (bottom, top))


def draw_alphas(plot: Plot, result: StepsResult, names: list[str]) -> None:
    assert result.shares is not None
    theme, drawing, shares, paths = plot.theme, plot.drawing, result.shares, result.paths
    steps = np.arange(1, len(shares) + 1)
    classes = np.unique(result.labels).tolist()
    for label in classes:
        lines = [np.column_stack([steps, shares[:, k]]) for k in paths[result.labels[paths] == label]]
        drawing.line(join_lines(lines), blend(theme.paper, theme.colour(label), 0.6), 1.1)
    for bound in (0.0, 1.0):
        drawing.reference_line(theme.ink, y=bound, dash="dashed")
    drawing.classes(np.column_stack([np.full(len(result.labels), len(shares)), shares[-1]]), result.labels, 8)
    keys = [LegendEntry(names[label], class_marker(theme, label)) for label in classes]
    plot.set_legend([*keys, LegendEntry("Bounds", line=theme.ink, dash="dashed", width=1.4)], "Each point's α")
    plot.set_labels("Iteration", "α / C")
    height = float(shares[-1].max())
    height = 1.0 if height > 0.1 else 2 * height or 1.0
    plot.fit_view((0.5, result.steps[-1] + 0.5), (-0.05 * height, 1.05 * height))


def draw_move(plot: Plot, move: Move, result: StepsResult) -> None:
    theme, drawing = plot.theme, plot.drawing
    shrink, push, faint = theme.colour(3), theme.accent, blend(theme.paper, theme.muted, 0.4)
    keys = [LegendEntry("New w", line=theme.ink), LegendEntry("Old w", line=theme.muted, dash="dashed", width=1.4)]
    keys += [LegendEntry("Shrink", line=shrink, width=4.5), LegendEntry("Push", line=push, width=2.6)]
    if move.own_axes:
        drawing.line(result.trail, faint, 1.0)
        keys.append(LegendEntry("Path", line=faint, width=1.0))
    if move.ball is not None:
        drawing.line(move.ball, theme.warning, 1.4, "dotted")
        drawing.arrow(move.pushed, move.after, theme.warning, 2.0)
        keys.append(LegendEntry("Ball", line=theme.warning, dash="dotted", width=1.4))
    drawing.line([(0, 0), move.before], theme.muted, 1.4, "dashed")
    drawing.line([(0, 0), move.after], theme.ink, 1.8)
    drawing.markers(move.after, Marker("circle", 7, theme.ink))
    drawing.arrow(move.before, move.shrunk, shrink, 4.5)
    drawing.arrow(move.shrunk, move.pushed, push, 2.6)
    drawing.text((0, 0), "0", theme.muted, (1, 0))
    if move.optimum is not None:
        star = Marker("star", 12, theme.colour(2), theme.paper)
        drawing.markers(move.optimum, star)
        keys.append(LegendEntry("Optimum", star))
    plot.set_legend(keys, "")
    if move.own_axes:
        plot.set_labels(*(f"{name} (scaled features)" if move.scaled else name for name in ("w₁", "w₂")))
    else:
        plot.set_labels("Along the old w", "Perpendicular to it, in feature space")
    x, y = ((move.before + move.pushed) / 2).tolist()
    plot.show_view(Viewport(x - move.reach, x + move.reach, y - move.reach, y + move.reach))


def draw_conditions(plot: Plot, result: StepsResult) -> None:
    """Before the first step and after the last: how near each point is to its KKT condition."""
    assert result.conditions is not None
    theme, drawing, (margins, shares) = plot.theme, plot.drawing, result.conditions.T
    left, right = float(margins.min(initial=0)) - 0.3, float(margins.max(initial=2)) + 0.3
    drawing.line([(left, 1), (1, 1), (1, 0), (right, 0)], theme.muted, 1.6, "dashed")
    drawing.classes(result.conditions, result.labels, 8)
    plot.set_legend([LegendEntry("Where the KKT conditions hold", line=theme.muted, dash="dashed", width=1.6)], "")
    plot.set_labels("Margin y f", "α / C")
    plot.fit_view((left, right), (-0.06, 1.06 * float(shares.max(initial=1))))
