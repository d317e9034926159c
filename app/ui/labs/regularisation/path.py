"""The SVM along λ: four small plots, or the frontier alone."""

from collections.abc import Iterator

import numpy as np

from ....engine.base.arrays import Floats
from ....engine.base.formatting import format_number
from ....engine.labs.regularisation.path import PathResult
from ....engine.scene.field import join_lines
from ....engine.svm.settings import KERNEL_SETTINGS
from ...plots.legend import LegendEntry
from ...plots.markers import Marker
from ...plots.plot import Plot
from ...store import CanvasStyle
from ...theme import blend
from ..common.model_drawing import draw_model, draw_outline
from ..view import LabView

# C is not among them, since the lab sweeps it. The noise page is always linear, on standardised features.
_NOISE_SETTINGS = frozenset({"task", "epsilon", "fit_intercept", "class_weight"})
_PATH_SETTINGS = _NOISE_SETTINGS | KERNEL_SETTINGS | {"scale"}


class PathView(LabView):
    """The view of the λ path lab."""

    name = "path"
    prompt = "Move the slider from left to right, to go from overfitting to underfitting."

    def build(self) -> Iterator[None]:
        self._along: list[Plot] = []
        for row in range(2):
            self._along += [self.add_plot(row, column, "λ", "", log_x=True) for column in range(2)]
            yield
        self.first, self.second, self.count, self.error = self._along
        self.frontier = self.add_plot(0, 0, "Penalty J = ‖w‖²", "Mean training loss L", span=(2, 2))
        for plot in (*self._along, self.frontier):
            pick = self._pick_budget if plot is self.frontier else self._pick
            plot.pressed.connect(pick)
            plot.dragged.connect(pick)

    def canvas_style(self) -> CanvasStyle:
        return CanvasStyle(
            shows_model=False, used_settings=_NOISE_SETTINGS if self.options["page"] == "noise" else _PATH_SETTINGS
        )

    def hidden_options(self) -> set[str]:
        return set() if self.options["page"] == "noise" else {"noise"}

    def show_result(self, result: PathResult) -> None:
        for plot in (*self._along, self.frontier):
            plot.setVisible((plot is self.frontier) == (result.page == "frontier"))
        self._draw_canvas(result)
        if result.page == "frontier":
            self._draw_frontier(result)
            return
        (self._draw_alphas if result.page == "path" else self._draw_shrinkage)(result)
        self._draw_counts_and_errors(result)
        for plot in self._along:
            plot.drawing.reference_line(self.theme.accent, x=result.lam, dash="solid")
            plot.fit_view(y=(0, None) if plot is self.count else (None, None))

    def _pick(self, lam: float, _: float) -> None:
        if isinstance(result := self.result, PathResult):
            self.set_option("factor", result.factor_at(lam))

    def _pick_budget(self, penalty: float, _: float) -> None:
        if isinstance(result := self.result, PathResult):
            self.set_option("factor", result.factor_for_budget(penalty))

    def _draw_canvas(self, result: PathResult) -> None:
        compared = len(result.pictures) > 1
        entries = draw_model(
            self.underlay, result.pictures[0], "L2" if compared else f"λ = {format_number(result.lam, 3)}"
        )
        ring = Marker("circle", 16, None, self.theme.ink, 1.2)
        if compared:
            entries.append(draw_outline(self.underlay, result.pictures[1], "L1", self.theme.colour(2), "dashed"))
            ring = Marker("circle", 18, None, self.theme.colour(2), 2.2)
        self.overlay.markers(result.used, ring)
        if result.page != "noise":
            entries.append(LegendEntry("Used by L1" if compared else "Support vector", ring.zoomed(0.75)))
        for entry in entries:
            self.add_canvas_legend_entry(entry)

    def _draw_alphas(self, result: PathResult) -> None:
        path, theme = result.paths[0], self.theme
        for label in np.unique(result.labels).tolist():
            colour = blend(theme.paper, theme.colour(label), 0.75)
            self.first.drawing.line(_column_lines(path.lambdas, result.alphas[:, result.labels == label]), colour, 1.0)
        self.first.set_labels("λ", "α / C")
        self.first.set_legend([], "Each point's α")
        entries = []
        for values, text, colour, dash in (
            (path.loss, "Training loss", theme.ink, "solid"),
            (path.lambdas * path.penalty, "λ‖w‖²", theme.colour(3), "dashed"),
        ):
            self.second.drawing.curve(path.lambdas, values, colour, 2.0, dash)
            entries.append(LegendEntry(text, line=colour, dash=dash))
        self.second.set_labels("λ", "Value")
        self.second.set_legend(entries, "")

    def _draw_shrinkage(self, result: PathResult) -> None:
        theme, noisy = self.theme, result.page == "noise"
        real_features, faint = result.real_features if noisy else 0, blend(theme.paper, theme.muted, 0.7)
        for plot, path, title in zip((self.first, self.second), result.paths, ("L2", "L1"), strict=True):
            values = path.coef if noisy else path.relative
            plot.drawing.line(_column_lines(path.lambdas, values[:, real_features:]), faint, 1.0)
            plot.drawing.line(_column_lines(path.lambdas, values[:, :real_features]), theme.colour(3), 2.6)
            entries = [LegendEntry("Real", line=theme.colour(3), width=2.6)] * noisy
            plot.set_legend([*entries, LegendEntry("Noise" if noisy else "A point", line=faint, width=1.0)], title)
            plot.set_labels("λ", "Standardised weight" if noisy else "a / max |a|")

    def _draw_counts_and_errors(self, result: PathResult) -> None:
        theme, first = self.theme, result.paths[0]
        styles = (theme.ink, "solid"), (theme.colour(2), "dashed")
        if len(result.paths) == 1:
            counts = {"": first.nonzero}
            errors = {result.judged_by: first.test_error, "Training": first.training_error}
            styles = (theme.ink, "solid"), (theme.muted, "dashed")
        else:
            counts = {name: path.nonzero for name, path in zip(("L2", "L1"), result.paths, strict=True)}
            errors = {
                name: path.test_error if result.judged_by else path.training_error
                for name, path in zip(counts, result.paths, strict=True)
            }
        scale, kind = (1, "RMSE") if result.task.is_regression else (100, "error, %")
        for plot, curves, factor in ((self.count, counts, 1), (self.error, errors, scale)):
            entries = []
            for (name, values), (colour, dash) in zip(curves.items(), styles, strict=False):
                plot.drawing.curve(first.lambdas, factor * values, colour, 2.0, dash)
                plot.drawing.markers([(result.lam, factor * values[result.current_row])], Marker("circle", 7, colour))
                entries += [LegendEntry(name, line=colour, dash=dash)] * bool(name)
            plot.set_legend(
                entries + [LegendEntry("λ on show", line=theme.accent, width=1.4)] * (plot is self.count), ""
            )
        self.count.set_labels("λ", result.counted)
        judge = f"{result.judged_by or 'Training'} " if len(counts) > 1 else ""
        self.error.set_labels("λ", judge + kind if judge else kind[0].upper() + kind[1:])

    def _draw_frontier(self, result: PathResult) -> None:
        theme, plot, path = self.theme, self.frontier, result.paths[0]
        (penalty, loss), (right, top), drawing = result.corner, result.frontier_span, plot.drawing
        entries = [LegendEntry("Frontier", line=theme.ink, width=2.6)]
        for edge, corner, text, colour, dash in (
            ([(penalty, 0), (penalty, top)], [(0, top), (0, 0)], "Budget on J", theme.colour(0), "dashed"),
            ([(0, loss), (right, loss)], [(right, 0), (0, 0)], "Budget on L", theme.colour(1), "dotted"),
        ):
            drawing.fill([*edge, *corner], colour, 0.1)
            drawing.line(edge, colour, 2.0, dash)
            entries.append(LegendEntry(text, line=colour, dash=dash))
        drawing.line(result.tangent, theme.colour(2), 2.0)
        drawing.curve(path.penalty, path.loss, theme.ink, 2.6)
        drawing.markers(np.column_stack([path.penalty, path.loss]), Marker("circle", 6, theme.ink))
        drawing.markers([result.corner], Marker("circle", 14, theme.paper, theme.ink, 2.5))
        drawing.text((0.7 * right, 0.88 * top), "Models lie on or above the frontier", theme.muted)
        plot.set_labels(result.penalty_name, "Mean training loss L")
        plot.set_legend([*entries, LegendEntry("Least L + λJ", line=theme.colour(2))])
        plot.fit_view((0, right), (0, top))


def _column_lines(lambdas: Floats, values: Floats) -> Floats:
    """A line for each column."""
    return join_lines([np.column_stack([lambdas, column]) for column in values.T])


VIEW = PathView
