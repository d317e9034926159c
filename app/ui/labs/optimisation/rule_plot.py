"""An online solver's suboptimality under each step rule."""

from ....engine.base.formatting import format_number
from ....engine.labs.optimisation.solver_steps_result import SolverStepsResult
from ....engine.labs.optimisation.step_rules import RuleCurve
from ...plots.legend import LegendEntry
from ...plots.markers import Marker
from ...plots.plot import Plot
from ...theme import blend

_STYLES = {"fixed": ("Fixed step", 1), "sqrt": ("1/√t", 0), "inverse": ("1/t", 2)}  # a title and a colour
_HIGHEST = 100.0  # the first steps can be far worse, and would flatten the rest
_NAME_HEIGHT = 0.13  # of a curve's name, as a share of the plot's height


def draw_rules(plot: Plot, result: SolverStepsResult) -> None:
    """Draw the run that is being stepped through in bold, and the runs with the other rules."""
    assert result.method is not None
    theme, drawing, curves, chosen = plot.theme, plot.drawing, result.rule_curves, result.method.name
    lowest = min(float(curve.suboptimality.min()) for curve in curves.values())
    highest = min(max(float(curve.suboptimality.max()) for curve in curves.values()), _HIGHEST)
    top, entries = 2 * max(highest, 10 * lowest), {}
    bold = 3.4 if result.averaged else 2.2  # the last iterate's curve is too jagged for a wide line
    for name in sorted(curves, key=lambda name: name != chosen):
        curve, (_, index) = curves[name], _STYLES[name]
        colour = theme.colour(index)
        line, width = (colour, bold) if name == chosen else (blend(theme.paper, colour, 0.65), 1.8)
        with drawing.series(name):
            drawing.curve(curve.iterations, curve.suboptimality, line, width)
        entries[name] = LegendEntry(f"η = {curve.method.step_text}", line=line, width=width, key=name)
    height, spacing = 0.0, (top / lowest) ** _NAME_HEIGHT
    for name, curve in sorted(curves.items(), key=lambda item: item[1].final_level):
        height = max(2 * curve.final_level, spacing * height)
        with drawing.series(name):
            place = curve.iterations[-1], min(height, top)
            colour = theme.colour(_STYLES[name][1])
            drawing.text(place, _verdict(name, curve), colour, (1, 1), 1.1, bold=True, background=True)
    now, own = Marker("circle", 12, theme.paper, theme.ink, 2.2), curves[chosen]
    if result.index:
        index = min(result.index, len(own.iterations)) - 1
        with drawing.series(chosen):
            drawing.markers((own.iterations[index], min(own.suboptimality[index], top)), now)
    plot.set_legend([*(entries[name] for name in curves), LegendEntry("Now", now)])
    plot.set_labels("Iteration t", "Relative suboptimality")
    plot.fit_view((0.7, 1.3 * float(result.steps[-1])), (lowest / 2, top))


def _verdict(name: str, curve: RuleCurve) -> str:
    title = _STYLES[name][0]
    return f"{title}: stalls at {format_number(curve.final_level, 2)}" if curve.stalled else title
