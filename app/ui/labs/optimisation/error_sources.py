"""The three errors, stacked against each setting, and draw by draw at the chosen ones; and the best lambda."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from ....engine.labs.optimisation.best_lambda import BestLambdaResult
from ....engine.labs.optimisation.error_sources import GRIDS, SOURCES, ErrorCurve, ErrorSourcesResult
from ....engine.scene.field import segments
from ...plots.legend import LegendEntry
from ...plots.markers import Marker
from ...plots.plot import Plot
from ...theme import blend
from ...view_state import CanvasStyle
from ..view import LabView

# The title of each setting's tab, and its axis.
_AXES = {
    "lambda": ("Against λ", "λ"),
    "size": ("Against m", "Training points m"),
    "iterations": ("Against T", "PEGASOS iterations T"),
}
_BOUND = (
    r"\ell(w_\lambda) \le \ell(w_0) + \lambda \|w_0\|^2 + O\left(\frac{1}{\lambda m}\right)"
    r"\quad\text{for any}\ w_0.\quad\text{The bound is least at}\ \lambda \propto \frac{1}{\sqrt{m}}"
)
_LEAST_LABELLED = 0.035  # the height of a band with room for its name
_COLOURS = (0, 4, 3)
_DASHES = ("dotted", "dashed")  # of the upper edges of the first two bands
_OPACITIES = (0.4, 0.25, 0.75, 0.4)  # unlike, so that the bands differ in greyscale too; the last is the total's
_THINNEST = 0.002  # of a band that shows between its two lines
_TOP = 0.8  # a loss past it runs off the plots, so that the rest can be read


class ErrorSourcesView(LabView):
    """The view of the lab error-sources."""

    name = "error-sources"
    prompt = "Allow 10,000 iterations. Then find the best λ for 20 points and for 1,000."
    rare_options = ("dimension", "draws", "seed")
    formula_lines = 2.2

    def build(self) -> Iterator[None]:
        self.plots = {}
        sources: dict[str, Any] = {"sets": {"page": "sources"}, "uses": tuple(GRIDS)}
        for name, (title, label) in _AXES.items():
            self.plots[name] = plot = self.add_plot_page(
                name, title, label, "Expected hinge loss", log_x=True, **sources
            )
            plot.pressed.connect(partial(self._set_from_pointer, name))
            plot.dragged.connect(partial(self._set_from_pointer, name))
            yield
        self.draws = self.add_plot_page("draws", "Each training set", "Expected hinge loss", "", **sources)
        self.best = self.add_plot_page(
            "best-lambda",
            "Best λ",
            "Training points m",
            "Best λ",
            log_x=True,
            log_y=True,
            sets={"page": "best-lambda"},
            formula=_BOUND,
        )

    def canvas_style(self) -> CanvasStyle:
        return CanvasStyle(shows_model=False, used_settings=frozenset())

    def show_result(self, result: ErrorSourcesResult | BestLambdaResult) -> None:
        if isinstance(result, BestLambdaResult):
            self._draw_best_lambda(result)
            return
        top = max(_TOP, 1.15 * float(result.draws[:, -1].mean()))
        for name, plot in self.plots.items():
            entries = self._legend_entries()
            if self._draw_bands(plot, result.curves[name]):
                entries.append(LegendEntry("Negative error", patch=self.theme.warning, hatched=True))
            self._draw_levels(plot, result.curves[name], result.chosen[name], result.least_loss, top)
            self._name_bands(plot, result.curves[name], top)
            plot.set_legend(entries)
        self._draw_draws(result)

    def _set_from_pointer(self, name: str, x: float, y: float) -> None:
        value = float(f"{np.clip(x, GRIDS[name][0], GRIDS[name][-1]):.2g}")
        self.set_option(name, value if name == "lambda" else round(value))

    def _legend_entries(self) -> list[LegendEntry]:
        theme = self.theme
        bands = [
            LegendEntry(source.capitalize(), patch=blend(theme.paper, theme.colour(colour), opacity), key=source)
            for source, colour, opacity in zip(SOURCES, _COLOURS, _OPACITIES, strict=False)
        ]
        return [*bands, LegendEntry("Total ± 1 s.d.", line=theme.ink, width=2.6, key="total")]

    def _name_bands(self, plot: Plot, curve: ErrorCurve, top: float) -> None:
        """Write each source's name in the middle of where its band is thickest, away from the ends of the axis."""
        edges = np.minimum(np.column_stack([np.zeros(len(curve.values)), curve.levels]), top)[1:-1]
        for source, lower, upper in zip(SOURCES, edges.T, edges.T[1:], strict=False):
            thickness = upper - lower
            if thickness.max() >= _LEAST_LABELLED:
                thickest = np.flatnonzero(thickness >= 0.95 * thickness.max())
                index = thickest[len(thickest) // 2]
                with plot.drawing.series(source):
                    place = curve.values[1 + index], (lower[index] + upper[index]) / 2
                    plot.drawing.text(place, source.capitalize(), scale=1.15, bold=True, background=True)

    def _draw_best_lambda(self, result: BestLambdaResult) -> None:
        theme, drawing, points = self.theme, self.best.drawing, np.column_stack([result.sizes, result.best])
        found, bound = (
            Marker("circle", 12, theme.accent, theme.paper),
            Marker("circle", 12, theme.paper, theme.accent, 2),
        )
        with drawing.series("bound"):
            drawing.line(result.bound_curve(), theme.ink, 1.8, "dashed")
        with drawing.series("measured"):
            drawing.line(points, theme.accent, 3.2)
            drawing.markers(points[result.interior], found)
            drawing.markers(points[~result.interior], bound)
        entries = [
            LegendEntry("Measured", found, key="measured"),
            LegendEntry("Slope of the bound, 1/√m", line=theme.ink, dash="dashed", width=1.8, key="bound"),
        ]
        if not result.interior.all():
            entries.append(LegendEntry("At the end of the range tried", bound))
        self.best.set_legend(entries)
        self.best.fit_view()

    def _draw_bands(self, plot: Plot, curve: ErrorCurve) -> bool:
        """A negative error is hatched, and never has its source's colour. Returns whether there is one to see."""
        theme, drawing, (values, levels) = self.theme, plot.drawing, curve.bands()
        bases = np.column_stack([np.zeros(len(values)), levels[:, :-1]])
        for k, source in enumerate(SOURCES):
            with drawing.series(source):
                upper = np.maximum(bases[:, k], levels[:, k])
                drawing.band(values, bases[:, k], upper, theme.colour(_COLOURS[k]), _OPACITIES[k])
        for base, level in zip(bases.T, levels.T, strict=True):
            if (level < base).any():
                xs, ys = np.append(values, values[::-1]), np.append(base, np.minimum(base, level)[::-1])
                drawing.fill(np.column_stack([xs, ys]), theme.paper, 1.0)
                drawing.fill(np.column_stack([xs, ys]), theme.warning, 1.0, hatched=True)
        return bool((levels < bases - _THINNEST).any())

    def _draw_levels(self, plot: Plot, curve: ErrorCurve, chosen: float, least_loss: float, top: float) -> None:
        theme, drawing, values, levels = self.theme, plot.drawing, curve.values, curve.levels
        for source, level, dash in zip(SOURCES, levels.T, _DASHES, strict=False):
            with drawing.series(source):
                drawing.curve(values, level, theme.ink, 1.4, dash)
        ends = [np.column_stack([values, levels[:, -1] + side * curve.spread[:, -1]]) for side in (-1, 1)]
        with drawing.series("total"):
            drawing.curve(values, levels[:, -1], theme.ink, 2.6)
            drawing.line(segments(*ends), theme.ink, 1.0)
        drawing.reference_line(theme.muted, y=least_loss, dash="solid")
        drawing.text((values[0], least_loss), "Least loss of any w", theme.muted, (0, 0), 0.92)
        drawing.reference_line(theme.accent, x=chosen, dash="solid")
        drawing.text((chosen, top), "Chosen", theme.accent, (0, 0), 0.92, bold=True)
        drawing.markers(
            (chosen, levels[np.searchsorted(values, chosen), -1]), Marker("circle", 10, theme.accent, theme.paper)
        )
        plot.fit_view((values[0], values[-1]), (0, top))

    def _draw_draws(self, result: ErrorSourcesResult) -> None:
        theme, drawing, draws = self.theme, self.draws.drawing, result.draws
        dot, jitter = Marker("circle", 5, theme.ink, theme.paper, 0.5), np.linspace(-0.25, 0.25, len(draws))
        for k, colour in enumerate((*_COLOURS, -1)):
            mean, row = float(draws[:, k].mean()), 3 - k
            bar = [(0, row - 0.4), (mean, row - 0.4), (mean, row + 0.4), (0, row + 0.4)]
            if mean < 0:
                drawing.fill(bar, theme.warning, 1.0, hatched=True)
            else:
                drawing.fill(bar, theme.colour(colour), _OPACITIES[k])
            drawing.markers(np.column_stack([draws[:, k], row + jitter]), dot)
        drawing.reference_line(theme.muted, x=0.0, dash="solid")
        self.draws.set_ticks("left", [(3 - k, name.capitalize()) for k, name in enumerate((*SOURCES, "total"))])
        self.draws.set_legend(
            [
                LegendEntry("Mean", patch=blend(theme.paper, theme.muted, _OPACITIES[-1])),
                LegendEntry("One training set", dot),
            ]
        )
        self.draws.fit_view(y=(-0.6, 3.6))


VIEW = ErrorSourcesView
