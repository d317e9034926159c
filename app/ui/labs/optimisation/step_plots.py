"""Draw what one iteration did, for each type of step."""

import math

import numpy as np

from ....engine.labs.optimisation.solver_steps_result import SolverStepsResult
from ....engine.labs.optimisation.step_explanations import OnlineUpdate, PairSubproblem
from ....engine.scene.field import Viewport, join_lines
from ...plots.legend import LegendEntry
from ...plots.markers import Marker, class_marker
from ...plots.plot import Plot
from ...theme import blend

_MAX_ALPHA_PATHS = 150
_ANGLES = np.linspace(0, 2 * np.pi, 361)
_UNIT_CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


def draw_subproblem(plot: Plot, subproblem: PairSubproblem) -> None:
    """Draw SMO's box of feasible alphas, the dual's contours and the step."""
    theme, drawing, paired = plot.theme, plot.drawing, len(subproblem.names) == 2
    width, faint = float(subproblem.limits[0]), blend(theme.paper, theme.muted, 0.45)
    gain = float(subproblem.after[1]) or 1.0
    bottom, top = (0.0, float(subproblem.limits[1])) if paired else (-0.6 * gain, 1.6 * gain)
    corners = [(0, bottom), (width, bottom), (width, top), (0, top), (0, bottom)]
    drawing.fill(corners, theme.accent, 0.09)
    drawing.line(subproblem.contours, faint, 1.0)
    drawing.line(corners, theme.ink, 1.4)
    drawing.line(subproblem.line, theme.muted, 1.6, "dashed")
    start, ideal = Marker("circle", 8, theme.ink), Marker("star", 11, theme.paper, theme.ink, 1.3)
    entries = [LegendEntry("Σyα = 0" if paired else "Dual", line=theme.muted, dash="dashed", width=1.6)]
    entries += [LegendEntry("Dual contours", line=faint, width=1.0)] if paired else []
    entries.append(LegendEntry("Step", line=theme.accent, width=3))
    if subproblem.clipped and np.isfinite(subproblem.unclipped).all():
        drawing.line([subproblem.after, subproblem.unclipped], theme.warning, 2.4, "dotted")
    if subproblem.clipped:
        drawing.text(subproblem.after, " clipped ", theme.warning, (0.5, 1.4), bold=True, background=True)
    drawing.markers(subproblem.unclipped, ideal)
    drawing.markers(subproblem.before, start)
    drawing.arrow(subproblem.before, subproblem.after, theme.accent, 3)
    plot.set_legend([*entries, LegendEntry("Maximum", ideal)], "")
    plot.set_labels(subproblem.names[0], subproblem.names[1] if paired else "Increase of the dual")

    # An alpha far under C gets a closer view, or its step would not show.
    seen = [4 * max(subproblem.before[k], subproblem.after[k]) for k in range(len(subproblem.names))]
    sides = np.minimum(subproblem.limits, max(seen)) if max(seen) < 0.25 * width else subproblem.limits
    ranges = [(-0.3 * side, 1.3 * side) for side in sides.tolist()]
    for side, limit, shown in zip(("bottom", "left"), subproblem.limits, sides, strict=False):
        plot.set_ticks(side, [(0, "0"), (limit / 2, "C/2"), (limit, "C")] if shown == limit else None)
    plot.fit_view(ranges[0], ranges[1] if paired else (bottom, top))


def draw_alphas(plot: Plot, result: SolverStepsResult, names: list[str]) -> None:
    """Draw each alpha / C against the iterations of the interior point method."""
    assert result.relative_alphas is not None
    theme, drawing, relative_alphas = plot.theme, plot.drawing, result.relative_alphas
    paths = np.arange(0, len(result.labels), math.ceil(len(result.labels) / _MAX_ALPHA_PATHS))
    steps = result.iterations[1 : len(relative_alphas) + 1]
    classes = np.unique(result.labels).tolist()
    for label in classes:
        lines = [np.column_stack([steps, relative_alphas[:, k]]) for k in paths[result.labels[paths] == label]]
        drawing.line(join_lines(lines), blend(theme.paper, theme.colour(label), 0.6), 1.1)
    for bound in (0.0, 1.0):
        drawing.reference_line(theme.ink, y=bound, dash="dashed")
    drawing.classes(
        np.column_stack([np.full(len(result.labels), result.iteration), relative_alphas[-1]]), result.labels, 8
    )
    entries = [LegendEntry(names[label], class_marker(theme, label)) for label in classes]
    plot.set_legend([*entries, LegendEntry("Bounds", line=theme.ink, dash="dashed", width=1.4)], "Each point's α")
    plot.set_labels("Iteration", "α / C")
    height = float(relative_alphas[-1].max())
    height = 1.0 if height > 0.1 else 2 * height or 1.0
    plot.fit_view((0.5, max(result.total_iterations, 1) + 0.5), (-0.05 * height, 1.05 * height))


def draw_update(plot: Plot, update: OnlineUpdate, result: SolverStepsResult) -> None:
    """Draw an online step as arrows from the old w to the new."""
    theme, drawing = plot.theme, plot.drawing
    shrink, push, faint = theme.colour(3), theme.accent, blend(theme.paper, theme.muted, 0.4)
    entries = [LegendEntry("New w", line=theme.ink), LegendEntry("Old w", line=theme.muted, dash="dashed", width=1.4)]
    entries.append(LegendEntry("Regulariser term", line=shrink, width=4.5))
    entries.append(LegendEntry("Loss term", line=push, width=2.6))
    if result.trail is not None:
        drawing.line(result.trail, faint, 1.0)
        entries.append(LegendEntry("Earlier w", line=faint, width=1.0))
    if update.ball_radius is not None:
        drawing.line(update.ball_radius * _UNIT_CIRCLE, theme.warning, 1.4, "dotted")
        drawing.arrow(update.pushed, update.after, theme.warning, 2.0)
        entries.append(LegendEntry("Projection ball", line=theme.warning, dash="dotted", width=1.4))
    drawing.line([(0, 0), update.before], theme.muted, 1.4, "dashed")
    drawing.line([(0, 0), update.after], theme.ink, 1.8)
    drawing.markers(update.after, Marker("circle", 7, theme.ink))
    drawing.arrow(update.before, update.shrunk, shrink, 4.5)
    drawing.arrow(update.shrunk, update.pushed, push, 2.6)
    drawing.text((0, 0), "0", theme.muted, (1, 0))
    if update.optimum is not None:
        star = Marker("star", 12, theme.colour(2), theme.paper)
        drawing.markers(update.optimum, star)
        entries.append(LegendEntry("Optimum", star))
    plot.set_legend(entries, "")
    if update.in_weight_space:
        plot.set_labels(*(f"{name} (scaled features)" if update.scaled else name for name in ("w₁", "w₂")))
    else:
        plot.set_labels("Along the old w", "Perpendicular to it, in feature space")
    x, y = ((update.before + update.pushed) / 2).tolist()
    # The typical push sets the scale, so that the view does not jump between steps with and without one.
    shrinking, pushing = math.dist(update.before, update.shrunk), math.dist(update.shrunk, update.pushed)
    reach = max(1.3 * update.typical_push, 1.2 * pushing, 1.5 * shrinking) or 1.0
    plot.show_view(Viewport(x - reach, x + reach, y - reach, y + reach))


def draw_kkt_conditions(plot: Plot, result: SolverStepsResult) -> None:
    """Draw how near each point is to its KKT condition, before the first step or after the last."""
    assert result.margins_and_alphas is not None
    theme, drawing, (margins, relative_alphas) = plot.theme, plot.drawing, result.margins_and_alphas.T
    left, right = float(margins.min(initial=0)) - 0.3, float(margins.max(initial=2)) + 0.3
    drawing.line([(left, 1), (1, 1), (1, 0), (right, 0)], theme.muted, 1.6, "dashed")
    drawing.classes(result.margins_and_alphas, result.labels, 8)
    plot.set_legend([LegendEntry("Where the KKT conditions hold", line=theme.muted, dash="dashed", width=1.6)], "")
    plot.set_labels("Functional margin y f", "α / C")
    plot.fit_view((left, right), (-0.06, 1.06 * float(relative_alphas.max(initial=1))))
