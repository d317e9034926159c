"""The SVM along λ: its errors first, then its coefficients, its frontier, and L1 against L2."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ....engine.base.arrays import Floats
from ....engine.base.formatting import format_number
from ....engine.labs.common.model_picture import ModelPicture
from ....engine.labs.regularisation.norm_balls import NormBallsResult
from ....engine.labs.regularisation.path_result import PathResult
from ....engine.scene.field import join_lines
from ....engine.svm.setting_parameters import KERNEL_SETTINGS
from ...plots.legend import LegendEntry
from ...plots.markers import Marker
from ...plots.plot import Plot
from ...theme import blend
from ...view_state import CanvasStyle
from ..common.model_drawing import draw_background, draw_model, draw_outline
from ..common.series import draw_curve
from ..tiles import TileGrid
from ..view import LabView
from .norm_balls import draw_norm_balls, penalty_styles

# C is not among them, since the lab sweeps it. Two pages are always linear, on standardised features.
_LINEAR_SETTINGS = frozenset({"task", "epsilon", "fit_intercept", "class_weight"})
_PATH_SETTINGS = _LINEAR_SETTINGS | KERNEL_SETTINGS | {"scale"}
_FORMULAS = {
    "frontier": r"\min\ L+\lambda J\quad\Leftrightarrow\quad\min\ L\ \text{ subject to }\ J\le t,\qquad J=\|w\|^2",
    "balls": r"\min_w\ L(w)\quad\text{subject to}\quad|w_1|+|w_2|\le t\quad\text{or}\quad w_1^2+w_2^2\le t^2",
    "noise": r"\min_w\ L(w)+\lambda\|w\|_2^2\qquad\text{against}\qquad\min_w\ L(w)+\lambda\|w\|_1",
    "expansion": r"f=\sum_i a_i K(x,x_i)+b,\qquad L+\lambda\|w\|^2\quad\text{against}\quad L+\lambda\|a\|_1",
}
_PROMPTS = {
    "frontier": "Drag along the plot to change the budget t, and watch the slope −λ follow.",
    "balls": "Raise t until the level set leaves the corner, and the second weight appears.",
    "noise": "Raise λ, and watch L1 set the weights of the noise features to exactly zero.",
    "expansion": "Raise λ, and compare the numbers of points that the two models use.",
}


class PathView(LabView):
    """The view of the λ path lab."""

    name = "path"
    prompt = "Press Play to raise λ, and watch the model go from overfitting to underfitting."
    playback_symbol = "λ"

    def build(self) -> Iterator[None]:
        path = {"page": "path"}
        self.errors = self.add_plot_page("errors", "Errors", "λ", log_x=True, sets=path)
        self.alphas = self.add_plot_page("coefficients", "Coefficients", "λ", "αᵢ / C", log_x=True, sets=path)
        yield
        self.objective, self.count = (
            self.add_plot_page(key, title, "λ", label, log_x=True, sets=path, has_tab=False)
            for key, title, label in (("objective", "Objective", "Value"), ("support", "Support vectors", "Count"))
        )
        yield
        self.frontier = self.add_plot_page("frontier", "Frontier", **_details("frontier"))
        self.balls = self.add_plot_page("balls", "L1 and L2", uses=("radius",), **_details("balls"))
        self._tiles = {"noise": TileGrid(), "expansion": TileGrid()}
        self.comparisons: dict[str, list[Plot]] = {}
        self.add_page("noise", "Noise features", self._tiles["noise"], uses=("noise",), **_details("noise"))
        self.add_page("expansion", "Expansion", self._tiles["expansion"], **_details("expansion"))
        self._follow_pointer([self.errors, self.alphas, self.objective, self.count])
        self.frontier.pressed.connect(self._pick_budget)
        self.frontier.dragged.connect(self._pick_budget)

    def canvas_style(self) -> CanvasStyle:
        is_linear = self.options["page"] in ("noise", "balls")
        return CanvasStyle(shows_model=False, used_settings=_LINEAR_SETTINGS if is_linear else _PATH_SETTINGS)

    def show_result(self, result: PathResult | NormBallsResult) -> None:
        self.set_playback_visible(isinstance(result, PathResult))
        if isinstance(result, NormBallsResult):
            self._draw_both_models(result.pictures)
            draw_norm_balls(self.balls, result)
            return
        self._draw_canvas(result)
        if result.page == "frontier":
            self._draw_frontier(result)
        elif result.page == "path":
            for key, draw in (
                ("errors", self._draw_errors),
                ("coefficients", self._draw_alphas),
                ("objective", self._draw_objective),
                ("support", self._draw_support),
            ):
                if self.shows(key):
                    draw(result)
        else:
            self._draw_comparison(result, self._comparison_plots(result.page))

    def _follow_pointer(self, plots: Sequence[Plot]) -> None:
        for plot in plots:
            plot.pressed.connect(self._pick)
            plot.dragged.connect(self._pick)

    def _pick(self, lam: float, _: float) -> None:
        if isinstance(result := self.result, PathResult):
            self.set_option("factor", result.factor_at(lam))

    def _pick_budget(self, penalty: float, _: float) -> None:
        if isinstance(result := self.result, PathResult):
            self.set_option("factor", result.factor_for_budget(penalty))

    def _comparison_plots(self, page: str) -> list[Plot]:
        """They are made when first needed, so that the lab opens sooner."""
        if page not in self.comparisons:
            plots = self.comparisons[page] = [Plot(self.theme, "λ", log_x=True) for _ in range(4)]
            for plot, key in zip(plots, ("l2", "l1", "count", "errors"), strict=True):
                plot.setObjectName(key)
                plot.set_hidden_curves(self.store.view_state.hidden_curves)
            self._follow_pointer(plots)
            self._tiles[page].show_tiles(plots)
        return self.comparisons[page]

    def _draw_canvas(self, result: PathResult) -> None:
        if len(result.pictures) > 1:
            self._draw_both_models(result.pictures)
            ring, name = Marker("circle", 18, None, self.theme.colour(2), 2.2), "Used by L1"
        else:
            for entry in draw_model(self.underlay, result.pictures[0], f"λ = {format_number(result.lam, 3)}"):
                self.add_canvas_legend_entry(entry)
            ring, name = Marker("circle", 16, None, self.theme.ink, 1.2), "Support vector"
        if result.page != "noise":
            self.overlay.markers(result.used, ring)
            self.add_canvas_legend_entry(LegendEntry(name, ring.zoomed(0.75)))

    def _draw_both_models(self, pictures: Sequence[ModelPicture]) -> None:
        with self.underlay.series("l2"):
            background = draw_background(self.underlay, pictures[0])
        for (key, name, colour, dash), picture in zip(penalty_styles(self.theme), pictures, strict=True):
            self.add_canvas_legend_entry(draw_outline(self.underlay, picture, name, colour, dash, key))
        for entry in background:
            self.add_canvas_legend_entry(entry)

    def _mark_lambda(self, plot: Plot, result: PathResult, lowest: float | None = None) -> None:
        plot.drawing.reference_line(self.theme.accent, x=result.lam, dash="solid")
        plot.fit_view(y=(lowest, None))

    def _draw_marked(
        self, plot: Plot, result: PathResult, values: Floats, style: tuple[str, str, str, str], width: float = 2.6
    ) -> LegendEntry:
        """Draw a curve along λ, with a dot at the λ shown. `style` is its key, name, colour and dash."""
        key, name, colour, dash = style
        entry = draw_curve(plot.drawing, key, name, result.paths[0].lambdas, values, colour, dash, width)
        with plot.drawing.series(key):
            dot = Marker("circle", 4 * width, colour, self.theme.paper)
            plot.drawing.markers([(result.lam, values[result.current_row])], dot)
        return entry

    def _draw_errors(self, result: PathResult) -> None:
        theme, plot, path = self.theme, self.errors, result.paths[0]
        curves = [(path.training_error, ("training", f"Training {result.error_kind}", theme.muted, "dashed"))]
        if result.judged_by:
            curves.append((path.test_error, ("test", result.score_name, theme.warning, "solid")))
        entries = [self._draw_marked(plot, result, values, style, 3.2) for values, style in curves]
        top = 1.22 * float(np.nanmax([values for values, _ in curves])) or 1.0
        if (best := result.recommended_row) is not None:
            star = Marker("star", 14, theme.ink, theme.paper)
            with plot.drawing.series("test"):
                plot.drawing.markers([(path.lambdas[best], path.test_error[best])], star)
            entries.append(LegendEntry("Lowest", star))
        plot.drawing.reference_line(theme.accent, x=result.lam, dash="solid")
        scale = 1.15 if self.shown_page == "errors" else 0.92
        for applies, lam, text, side in zip(
            result.poor_ends, path.lambdas[[0, -1]], ("← Overfitting", "Underfitting →"), (0, 1), strict=True
        ):
            if applies:
                plot.drawing.text((lam, top), text, anchor=(side, -0.1), scale=scale, bold=True, background=True)
        plot.set_labels("Regularisation strength λ", "RMSE" if result.task.is_regression else "Error rate")
        plot.show_percent(percent=result.task.is_classification)
        plot.set_legend(entries)
        plot.fit_view((0.6 * path.lambdas[0], 1.6 * path.lambdas[-1]), (-0.03 * top, top))

    def _draw_alphas(self, result: PathResult) -> None:
        theme, plot, lambdas = self.theme, self.alphas, result.paths[0].lambdas
        for label in np.unique(result.labels).tolist():
            colour = blend(theme.paper, theme.colour(label), 0.75)
            plot.drawing.line(_column_lines(lambdas, result.alphas[:, result.labels == label]), colour, 1.2)
        plot.set_legend([], "One curve for each point")
        self._mark_lambda(plot, result)

    def _draw_objective(self, result: PathResult) -> None:
        theme, plot, path = self.theme, self.objective, result.paths[0]
        penalties = path.lambdas * path.penalty
        plot.set_legend(
            [
                self._draw_marked(plot, result, path.loss, ("loss", "Loss", theme.ink, "solid")),
                self._draw_marked(plot, result, penalties, ("penalty", "λ‖w‖²", theme.colour(3), "dashed")),
            ]
        )
        self._mark_lambda(plot, result)

    def _draw_support(self, result: PathResult) -> None:
        self._draw_marked(self.count, result, result.paths[0].nonzero, ("", "", self.theme.ink, "solid"))
        self._mark_lambda(self.count, result, 0)

    def _draw_comparison(self, result: PathResult, plots: list[Plot]) -> None:
        *_, count, error = plots
        counts, errors = [], []
        for index, (path, style) in enumerate(zip(result.paths, penalty_styles(self.theme), strict=True)):
            self._draw_shrinkage(plots[index], result, path.coef if result.page == "noise" else path.relative, style[1])
            counts.append(self._draw_marked(count, result, path.nonzero, style))
            scores = path.test_error if result.judged_by else path.training_error
            errors.append(self._draw_marked(error, result, scores, style))
        count.set_labels("λ", "Count")
        count.set_legend(counts, result.counted)
        error.set_labels("λ", "RMSE" if result.task.is_regression else "Error")
        error.show_percent(percent=result.task.is_classification)
        error.set_legend(errors, result.judged_by or "Training")
        for plot in plots:
            self._mark_lambda(plot, result, 0 if plot is count else None)

    def _draw_shrinkage(self, plot: Plot, result: PathResult, values: Floats, title: str) -> None:
        theme, lambdas = self.theme, result.paths[0].lambdas
        faint, real = blend(theme.paper, theme.muted, 0.7), result.real_features if result.page == "noise" else 0
        with plot.drawing.series("others"):
            plot.drawing.line(_column_lines(lambdas, values[:, real:]), faint, 1.0)
        with plot.drawing.series("real"):
            plot.drawing.line(_column_lines(lambdas, values[:, :real]), theme.colour(3), 3.0)
        entries = [LegendEntry("Noise" if real else "A point", line=faint, width=1.0, key="others")]
        if real:
            entries.insert(0, LegendEntry("Real", line=theme.colour(3), width=3.0, key="real"))
        plot.set_legend(entries, title)
        plot.set_labels("λ", "Weight" if real else "a / max |a|")

    def _draw_frontier(self, result: PathResult) -> None:
        theme, plot, path = self.theme, self.frontier, result.paths[0]
        (penalty, loss), (right, top), drawing = result.corner, result.frontier_span, plot.drawing
        entries = [LegendEntry("Frontier", line=theme.ink, width=2.6)]
        for key, edge, corner, text, colour, dash in (
            ("penalty-budget", [(penalty, 0), (penalty, top)], [(0, top), (0, 0)], "J ≤ t", theme.colour(0), "dashed"),
            ("loss-budget", [(0, loss), (right, loss)], [(right, 0), (0, 0)], "Budget on L", theme.colour(1), "dotted"),
        ):
            with drawing.series(key):
                drawing.fill([*edge, *corner], colour, 0.1)
                drawing.line(edge, colour, 2.0, dash)
            entries.append(LegendEntry(text, line=colour, dash=dash, key=key))
        xs, ys = result.tangent.T
        entries.append(draw_curve(drawing, "tangent", "Slope −λ", xs, ys, theme.colour(2)))
        drawing.curve(path.penalty, path.loss, theme.ink, 2.6)
        drawing.markers(np.column_stack([path.penalty, path.loss]), Marker("circle", 6, theme.ink))
        drawing.markers([result.corner], Marker("circle", 14, theme.paper, theme.ink, 2.5))
        drawing.text((0.7 * right, 0.88 * top), "Every model lies on or\nabove the frontier", theme.muted)
        plot.set_labels(result.penalty_name, "Mean training loss L")
        plot.set_legend(entries)
        plot.fit_view((0, right), (0, top))


def _details(page: str) -> dict[str, Any]:
    return {"sets": {"page": page}, "formula": _FORMULAS[page], "prompt": _PROMPTS[page]}


def _column_lines(lambdas: Floats, values: Floats) -> Floats:
    """A line for each column."""
    return join_lines([np.column_stack([lambdas, column]) for column in values.T])


VIEW = PathView
