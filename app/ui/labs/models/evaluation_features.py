"""Bars for each column's permutation importance, and for the weights of a linear model."""

from collections.abc import Sequence

import numpy as np

from ....engine.base.arrays import Floats, Ints
from ....engine.base.formatting import format_number
from ....engine.labs.models.evaluation_classes import ClassEvaluation
from ....engine.labs.models.evaluation_result import EvaluationResult
from ...plots.legend import LegendEntry
from ...plots.plot import Plot

_MOST_BARS = 14
_HALF_HEIGHT = 0.36


def shortened(name: str, length: int) -> str:
    """Without its middle, since names often share their start."""
    if len(name) <= length:
        return name
    return f"{name[: length // 2]}…{name[len(name) - (length - 1) // 2 :]}"


def draw_importance(plot: Plot, result: EvaluationResult, title: str) -> None:
    if (importance := result.importance) is None:
        plot.drawing.text((0.5, 0.5), "Shuffling each column…", plot.theme.muted)
        plot.set_ticks("left", [])
        plot.fit_view((0, 1), (0, 1))
        return
    metric, mean, spread = importance.metric, importance.mean, importance.spread
    order = np.argsort(-mean, kind="stable")[:_MOST_BARS]
    _draw_bars(plot, result.columns, order, mean, [plot.theme.accent] * len(order))
    entries = []
    if importance.losses.shape[1] > 1:
        for place, column in enumerate(order.tolist()):
            ends = mean[column] - spread[column], mean[column] + spread[column]
            plot.drawing.curve(ends, (-place, -place), plot.theme.ink, 1.3)
        entries.append(LegendEntry(f"± 1 SD of {importance.losses.shape[1]} shuffles", line=plot.theme.ink, width=1.3))
    change = "Fall" if metric.higher_is_better else "Rise"
    plot.set_labels(f"{change} in {metric.title} when shuffled", _axis_title("Column", order, mean))
    plot.set_legend(entries, title)
    plot.fit_view(y=(0.4 - len(order), 0.6))


def draw_weights(plot: Plot, result: EvaluationResult) -> None:
    """The bars can be compared whatever the features' units. The numbers are the weights in those units."""
    if (weights := result.weights) is None:
        return
    theme, effects = plot.theme, weights.effects
    order = np.argsort(-np.abs(effects), kind="stable")[:_MOST_BARS]
    sides = _sides(result)
    colours = [theme.colour(sides[int(effects[column] >= 0)][1]) for column in order]
    _draw_bars(plot, weights.names, order, effects, colours)
    for place, column in enumerate(order.tolist()):
        anchor = float(effects[column] >= 0), 0.5  # on the empty side of the axis
        plot.drawing.text((0, -place), f"w = {format_number(weights.shown[column], 3)}", theme.muted, anchor, 0.85)
    plot.set_labels("Weight × standard deviation", _axis_title("Feature", order, effects))
    plot.set_legend([LegendEntry(text, patch=theme.colour(colour)) for text, colour in sides], "Trained on all rows")
    reach = 1.08 * float(np.abs(effects).max()) or 1.0
    plot.fit_view((-reach, reach), (0.4 - len(order), 0.6))


def _sides(result: EvaluationResult) -> list[tuple[str, int]]:
    """The meaning and the colour of a negative weight, and of a positive one."""
    if not isinstance(result, ClassEvaluation):
        return [("Lowers f", 0), ("Raises f", 1)]
    if result.held_out.is_binary:
        return [(f"Favours {result.name(label)}", label) for label in result.held_out.trained.tolist()]
    return [("Favours the rest", -1), (f"Favours {result.name(result.positive)}", result.positive)]


def _draw_bars(plot: Plot, names: Sequence[str], order: Ints, lengths: Floats, colours: Sequence[str]) -> None:
    for place, (column, colour) in enumerate(zip(order.tolist(), colours, strict=True)):
        plot.drawing.band([0, lengths[column]], [-place - _HALF_HEIGHT] * 2, [_HALF_HEIGHT - place] * 2, colour, 0.85)
    plot.drawing.reference_line(plot.theme.muted, x=0.0, dash="solid")
    plot.set_ticks("left", [(-place, shortened(names[column], 24)) for place, column in enumerate(order.tolist())])


def _axis_title(noun: str, order: Ints, lengths: Floats) -> str:
    return noun if len(order) == len(lengths) else f"{noun} (top {len(order)} of {len(lengths):,})"
