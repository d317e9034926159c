"""The steps of the user's solver: its objective, and the path of its w."""

import numpy as np

from ....engine.labs.optimisation.user_run import USER_SOLVER, USER_TITLE
from ....engine.labs.optimisation.user_steps import UserStepsResult
from ....engine.scene.field import Viewport
from ...plots.legend import LegendEntry
from ...plots.markers import Marker
from ...plots.plot import Plot
from ...theme import blend

_HIGHEST = 3.0  # times the later objectives: the first steps can be far worse, and would flatten the rest
_DOTTED_STEPS = 60


def draw_user_objective(plot: Plot, result: UserStepsResult) -> None:
    """Draw the whole run faintly, and the part up to the present step in bold."""
    theme, drawing, run, index = plot.theme, plot.drawing, result.run, result.index
    steps, colour = run.yielded.numbers, theme.accent
    drawing.reference_line(theme.colour(2), y=run.optimum)
    entries = [LegendEntry("Optimum", line=theme.colour(2), dash="dotted", width=1.4)]
    top = 2 * run.optimum
    if index is not None:
        later = float(np.median(run.objectives[len(steps) // 2 :]))
        top = max(min(float(run.objectives.max()), max(_HIGHEST * later, 2.0)), 1.1 * run.optimum)
        values = np.minimum(run.objectives, 10 * top)
        now = Marker("triangle" if values[index] > top else "circle", 12, theme.paper, theme.ink, 2.2)
        with drawing.series(USER_SOLVER):
            drawing.curve(steps, values, blend(theme.paper, colour, 0.35), 1.6)
            drawing.curve(steps[: index + 1], values[: index + 1], colour, 2.4)
            if len(steps) <= _DOTTED_STEPS:
                drawing.markers(np.column_stack([steps, values]), Marker("circle", 6, colour))
            drawing.markers((steps[index], min(values[index], top)), now)
        entries = [LegendEntry(USER_TITLE, line=colour, key=USER_SOLVER), *entries, LegendEntry("Now", now)]
    plot.set_legend(entries)
    spread = top - run.optimum
    bottom = max(run.optimum - 0.12 * spread, -0.03 * top)
    plot.fit_view((0.8, 1.3 * float(steps.max(initial=10))), (bottom, top + 0.06 * spread))


def draw_user_weights(plot: Plot, result: UserStepsResult) -> None:
    """Draw the first two weights up to the present step."""
    theme, drawing, run = plot.theme, plot.drawing, result.run
    if result.index is None or run.shape[1] < 2:
        return
    path, optimum = run.yielded.weights[: result.index + 1, :2], run.optimal_weights[:2]
    star, now = Marker("star", 15, theme.colour(2), theme.paper), Marker("circle", 12, None, theme.ink, 2.2)
    # The view holds 0, the optimum and the present w, and lets wild early steps leave it.
    corners = np.array([[0.0, 0.0], optimum, path[-1]])
    centre, reach = (corners.min(axis=0) + corners.max(axis=0)) / 2, 0.7 * float(np.ptp(corners, axis=0).max()) or 1.0
    drawing.reference_line(theme.line, x=0.0, dash="solid")
    drawing.reference_line(theme.line, y=0.0, dash="solid")
    drawing.line(path, theme.accent, 1.4)
    drawing.markers(path, Marker("circle", 4, theme.accent))
    drawing.markers(optimum, star)
    drawing.markers(path[-1], now)
    plot.set_legend([LegendEntry(USER_TITLE, line=theme.accent), LegendEntry("Optimum", star), LegendEntry("Now", now)])
    plot.set_labels(*(f"{name} (scaled features)" if result.scaled else name for name in ("w₁", "w₂")))
    x, y = centre.tolist()
    plot.show_view(Viewport(x - reach, x + reach, y - reach, y + reach))
