"""The three errors, stacked against each setting, and draw by draw at the chosen ones."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ....engine.labs.optimisation.error_sources import GRIDS, SOURCES, ErrorCurve, ErrorSourcesResult
from ....engine.scene.field import segments
from ...plots.legend import LegendEntry
from ...plots.markers import Marker
from ...plots.plot import Plot
from ...store import CanvasStyle
from ...theme import blend
from ..view import LabView

_AXES = {"lambda": "λ", "size": "Training points m", "iterations": "PEGASOS iterations T"}
_COLOURS = (0, 4, 3)
_DASHES = ("dotted", "dashed", "solid")
_OPACITIES = (0.4, 0.25, 0.75, 0.4)  # unlike, so that the bands differ in greyscale too; the last is the total's
_THINNEST = 0.002  # of a band that shows between its two lines
_TOP = 0.8  # a loss past it runs off the plots, so that the rest can be read


class ErrorSourcesView(LabView):
    """The view of the lab error-sources."""

    name = "error-sources"
    prompt = "Drag along the plots. Allow 10,000 iterations, then find the best λ for 20 points and for 1,000."

    def build(self) -> Iterator[None]:
        self.plots = {}
        for column, (name, label) in enumerate(_AXES.items()):
            self.plots[name] = plot = self.add_plot(0, column, label, "Expected hinge loss", log_x=True)
            plot.pressed.connect(partial(self._set_from_pointer, name))
            plot.dragged.connect(partial(self._set_from_pointer, name))
            yield
        self.draws = self.add_plot(1, 0, "Expected hinge loss", "", "At the chosen settings", (1, 3))
        self.grid.setRowStretch(0, 3)
        self.grid.setRowStretch(1, 2)

    def canvas_style(self) -> CanvasStyle:
        return CanvasStyle(shows_model=False, used_settings=frozenset())

    def hidden_options(self) -> set[str]:
        return {"draws", "seed"}

    def show_result(self, result: ErrorSourcesResult) -> None:
        top = max(_TOP, 1.15 * float(result.draws[:, -1].mean()))
        for index, (name, plot) in enumerate(self.plots.items()):
            negative = self._draw_bands(plot, result.curves[name])
            self._draw_levels(plot, result.curves[name], result.chosen[name], result.least_loss, top)
            hatched = LegendEntry("Negative error", patch=self.theme.warning, hatched=True)
            plot.set_legend([*self._legend_entries(index), *([hatched] if negative else [])])
        self._draw_draws(result)

    def _set_from_pointer(self, name: str, x: float, y: float) -> None:
        value = float(f"{np.clip(x, GRIDS[name][0], GRIDS[name][-1]):.2g}")
        self.set_option(name, value if name == "lambda" else round(value))

    def _legend_entries(self, index: int) -> list[LegendEntry]:
        """The three plots share one legend, a part of it over each."""
        theme = self.theme
        patch = blend(theme.paper, theme.colour(_COLOURS[index]), _OPACITIES[index])
        line = LegendEntry(
            ("Ideal w", "Sample's optimum", "Iterate ± 1 s.d.")[index], line=theme.ink, dash=_DASHES[index], width=1.6
        )
        return [LegendEntry(SOURCES[index].capitalize(), patch=patch), line]

    def _draw_bands(self, plot: Plot, curve: ErrorCurve) -> bool:
        """A negative error is hatched, and never has its source's colour. Returns whether there is one to see."""
        theme, drawing, (values, levels) = self.theme, plot.drawing, curve.bands()
        bases = np.column_stack([np.zeros(len(values)), levels[:, :-1]])
        for base, level, colour, opacity in zip(bases.T, levels.T, _COLOURS, _OPACITIES, strict=False):
            drawing.band(values, base, np.maximum(base, level), theme.colour(colour), opacity)
        for base, level in zip(bases.T, levels.T, strict=True):
            if (level < base).any():
                xs, ys = np.append(values, values[::-1]), np.append(base, np.minimum(base, level)[::-1])
                drawing.fill(np.column_stack([xs, ys]), theme.paper, 1.0)
                drawing.fill(np.column_stack([xs, ys]), theme.warning, 1.0, hatched=True)
        return bool((levels < bases - _THINNEST).any())

    def _draw_levels(self, plot: Plot, curve: ErrorCurve, chosen: float, least_loss: float, top: float) -> None:
        theme, drawing, values, levels = self.theme, plot.drawing, curve.values, curve.levels
        for k, dash in enumerate(_DASHES):
            drawing.curve(values, levels[:, k], theme.ink, 1.6, dash)
        ends = [np.column_stack([values, levels[:, -1] + side * curve.spread[:, -1]]) for side in (-1, 1)]
        drawing.line(segments(*ends), theme.ink, 1.0)
        drawing.reference_line(theme.muted, y=least_loss, dash="solid")
        drawing.text((values[0], least_loss), "least possible", theme.muted, (0, 0), 0.92)
        drawing.reference_line(theme.accent, x=chosen, dash="solid")
        drawing.text((chosen, top), "chosen", theme.accent, (0, 0), 0.92, bold=True)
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
            [LegendEntry("Mean", patch=blend(theme.paper, theme.muted, _OPACITIES[-1])), LegendEntry("One draw", dot)]
        )
        self.draws.fit_view(y=(-0.6, 3.6))


VIEW = ErrorSourcesView
