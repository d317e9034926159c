"""The evaluation lab's curves, its histogram of decision values, and its plots of a regression."""

from collections.abc import Callable

import numpy as np

from ....engine.base.arrays import Floats, Ints
from ....engine.base.formatting import format_number
from ....engine.labs.models.evaluation_classes import ClassCurves, ClassEvaluation
from ....engine.labs.models.evaluation_result import RegressionEvaluation, format_total
from ...plots.drawing import point_size
from ...plots.legend import LegendEntry
from ...plots.markers import Marker
from ...plots.plot import Plot
from ...theme import blend
from .evaluation_features import shortened

_UNIT_RANGE = (-0.03, 1.04)


def draw_roc(plot: Plot, result: ClassEvaluation, title: str) -> None:
    plot.drawing.line([(0, 0), (1, 1)], plot.theme.muted, 1.2, "dotted")
    plot.drawing.text((0.7, 0.7), "Chance", plot.theme.muted, (0, 0), 0.9)
    entries = _draw_curves(plot, result, lambda curves: (curves.roc, f"AUC {curves.roc_area:.3f}"))
    _finish_curves(plot, result, entries, (result.false_positive_rate, result.sensitivity), title)


def draw_precision_recall(plot: Plot, result: ClassEvaluation, title: str) -> None:
    if (own := result.curves.get(result.positive)) is not None:
        plot.drawing.reference_line(plot.theme.muted, y=own.prevalence)
        plot.drawing.text((0.02, own.prevalence), "Chance", plot.theme.muted, (0, 1), 0.9)
    area = "Average precision" if title else "AP"
    entries = _draw_curves(plot, result, lambda own: (own.precision_steps, f"{area} {own.average_precision:.3f}"))
    _finish_curves(plot, result, entries, (result.sensitivity, result.positive_precision), title)


def _draw_curves(
    plot: Plot, result: ClassEvaluation, curve_of: Callable[[ClassCurves], tuple[Floats, str]]
) -> list[LegendEntry]:
    """The positive class's curve, over faint ones for the others where there are several."""
    theme, entries = plot.theme, []
    others = [] if result.held_out.is_binary else [label for label in result.curves if label != result.positive]
    for label in others:
        with plot.drawing.series("others"):
            plot.drawing.line(curve_of(result.curves[label])[0], blend(theme.paper, theme.colour(label), 0.5), 1.0)
    if result.positive in result.curves:
        (points, area), colour = curve_of(result.curves[result.positive]), theme.colour(result.positive)
        plot.drawing.line(points, colour, 2.4)
        entries.append(LegendEntry(f"{area} ({shortened(result.name(result.positive), 12)})", line=colour, width=2.4))
    else:
        plot.drawing.text((0.5, 0.5), "The curve needs both positive and negative rows.", theme.muted, background=True)
    if others:
        entries.append(LegendEntry("Other classes", line=theme.muted, width=1.0, key="others"))
    return entries


def _finish_curves(
    plot: Plot, result: ClassEvaluation, entries: list[LegendEntry], in_use: tuple[float, float], title: str
) -> None:
    theme = plot.theme
    marker = Marker("circle", 11, theme.paper, theme.ink, 2.2)
    if np.isfinite(in_use).all():
        plot.drawing.markers([in_use], marker)
    if title:
        entries.append(LegendEntry("Threshold" if result.held_out.is_binary else "Predictions", marker))
    plot.set_legend(entries, title)
    plot.fit_view(_UNIT_RANGE, _UNIT_RANGE)


def draw_histogram(plot: Plot, result: ClassEvaluation, title: str) -> None:
    theme, histogram, binary = plot.theme, result.histogram, result.held_out.is_binary
    other = next(label for label in result.held_out.trained.tolist() if label != result.positive) if binary else -1
    xs, entries = histogram.edges.repeat(2), []
    for label, shares, counts in zip((result.positive, other), histogram.shares, histogram.counts, strict=True):
        outline, colour = np.column_stack([xs, np.pad(shares.repeat(2), 1)]), theme.colour(label)
        plot.drawing.fill(outline, colour, 0.35)
        plot.drawing.line(outline, colour, 1.4, "solid" if label == result.positive else "dashed")
        name = "The rest" if label < 0 else shortened(result.name(label), 14)
        entries.append(LegendEntry(f"{name} ({format_total(counts.sum())})", patch=blend(theme.paper, colour, 0.5)))
    top = 1.25 * float(histogram.shares.max())
    if binary:
        _draw_threshold(plot, result, top)
    name = shortened(result.name(result.positive), 14)
    plot.set_labels("Decision value f(x)" if binary else f"Score of class {name}", "Share of class")
    plot.set_legend(entries, title)
    plot.fit_view(y=(0, top))


def _draw_threshold(plot: Plot, result: ClassEvaluation, top: float) -> None:
    drawing, theme, threshold = plot.drawing, plot.theme, result.threshold
    below, above = (shortened(result.name(label), 12) for label in result.held_out.trained.tolist())
    drawing.line([(threshold, 0), (threshold, 0.87 * top)], theme.ink, 2.2)
    drawing.markers([(threshold, 0.45 * top)], Marker("circle", 11, theme.paper, theme.ink, 2.2))
    drawing.text((threshold, top), f"{below}  ←  {format_number(threshold)}  →  {above}", anchor=(0.5, 0), bold=True)


def draw_predictions(plot: Plot, result: RegressionEvaluation, selected: Ints, title: str) -> None:
    ends = np.array([result.predictions.min(), result.predictions.max()])
    entries = _draw_rows(plot, result.predictions, selected)
    plot.drawing.curve(ends, ends, plot.theme.ink, 1.4, "dashed")
    plot.set_labels(f"Actual {result.target}", f"Predicted {result.target}")
    plot.set_legend([LegendEntry("Perfect prediction", line=plot.theme.ink, dash="dashed", width=1.4), *entries], title)
    plot.fit_view()


def draw_residuals(plot: Plot, result: RegressionEvaluation, selected: Ints, title: str) -> None:
    theme, trend = plot.theme, result.residual_trend
    entries = _draw_rows(plot, result.residuals, selected)
    plot.drawing.reference_line(theme.ink, y=0.0, dash="dashed")
    if len(trend):
        with plot.drawing.series("trend"):
            plot.drawing.line(trend, theme.colour(1), 2.4)
        entries.insert(0, LegendEntry("Local mean", line=theme.colour(1), width=2.4, key="trend"))
    plot.set_labels(f"Predicted {result.target}", "Actual − predicted")
    plot.set_legend(entries, title)
    reach = 1.08 * float(np.abs(result.held_out.residuals).max()) or 1.0
    plot.fit_view(y=(-reach, reach))


def _draw_rows(plot: Plot, points: Floats, selected: Ints) -> list[LegendEntry]:
    theme, size = plot.theme, 0.75 * point_size(len(points))
    translucent = f"#90{theme.colour(0)[1:]}"  # so that crowded places look darker
    plot.drawing.markers(points, Marker("circle", size, translucent))
    ring = Marker("circle", size + 5, None, theme.ink, 1.4)
    plot.drawing.markers(points[selected], ring)
    return [LegendEntry(f"Selected ({len(selected):,})", ring)] if len(selected) else []
