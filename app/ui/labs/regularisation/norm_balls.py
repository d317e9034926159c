"""The L1 ball and the L2 ball in the plane of two weights, each touched by a level set of the loss."""

from ....engine.labs.regularisation.norm_balls import NormBallsResult
from ...plots.legend import LegendEntry
from ...plots.markers import Marker
from ...plots.plot import Plot
from ...theme import Theme, blend


def penalty_styles(theme: Theme) -> list[tuple[str, str, str, str]]:
    """The key, the name, the colour and the dash of the L2 model, and then of the L1 model."""
    return [("l2", "L2", theme.ink, "solid"), ("l1", "L1", theme.colour(2), "dashed")]


def draw_norm_balls(plot: Plot, result: NormBallsResult) -> None:
    theme, drawing = plot.theme, plot.drawing
    faint = blend(theme.paper, theme.muted, 0.45)
    with drawing.series("level-sets"):
        drawing.line(result.level_sets, faint, 1.0)
    drawing.reference_line(theme.muted, x=0.0)
    drawing.reference_line(theme.muted, y=0.0)
    entries = []
    for (key, name, colour, _), optimum, touching in zip(
        penalty_styles(theme), result.optima, result.touching, strict=True
    ):
        with drawing.series(key):
            drawing.fill(optimum.outline, colour, 0.45 if key == "l1" else 0.1)
            drawing.line(optimum.outline, colour, 1.6)
            drawing.line(touching, colour, 2.6)
        entries.append(LegendEntry(f"{name} ball", _marker(theme, key, colour, 11), key=key))
    for (key, _, colour, _), optimum in zip(penalty_styles(theme), result.optima, strict=True):
        with drawing.series(key):
            drawing.markers([optimum.weights], _marker(theme, key, colour, 14))
    star = Marker("star", 13, theme.warning)
    drawing.markers([result.unconstrained], star)
    entries += [LegendEntry("Level sets of L", line=faint, key="level-sets"), LegendEntry("Least L", star)]
    plot.set_legend(entries)
    plot.set_labels(f"w₁, the weight of {result.names[0]}", f"w₂, of {result.names[1]}")
    plot.update_layout()
    plot.show_view(result.window)


def _marker(theme: Theme, key: str, colour: str, size: float) -> Marker:
    return Marker("diamond" if key == "l1" else "circle", size, colour, theme.paper, 1.5)
