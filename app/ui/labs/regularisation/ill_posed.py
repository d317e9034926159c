"""The cloud of resampled weights, and the condition number and the cloud's size along λ."""

from ....engine.base.arrays import Floats
from ....engine.base.formatting import format_number
from ....engine.labs.regularisation.ill_posed import IllPosedResult
from ....engine.scene.field import Viewport
from ...plots.legend import LegendEntry
from ...plots.markers import Marker
from ...plots.plot import Plot
from ...theme import blend
from ...view_state import CanvasStyle
from ..common.series import draw_curve
from ..view import LabView


class IllPosedView(LabView):
    """The view of the ill-posed fits lab."""

    name = "ill-posed"
    prompt = "Raise λ from 0, and watch the green estimates contract. Drag a point off the line."
    playback_symbol = "λ"
    rare_options = ("resamples",)

    def build(self) -> None:
        self.cloud = self.add_plot_page("weights", "Bootstrap estimates of w", "w₁", "w₂")
        self.condition = self.add_plot_page(
            "condition", "Condition number", "λ", "Condition number", log_x=True, log_y=True
        )
        self.spread = self.add_plot_page("spread", "Spread of w", "λ", "Spread of w", log_x=True, log_y=True)
        for plot in (self.condition, self.spread):
            plot.pressed.connect(self._pick)
            plot.dragged.connect(self._pick)

    def canvas_style(self) -> CanvasStyle:
        return CanvasStyle(shows_model=False, used_settings=frozenset({"task", "fit_intercept", "scale"}))

    def hidden_options(self) -> set[str]:
        return set() if self.document.sample.X.shape[1] == 1 else {"degree"}

    def show_result(self, result: IllPosedResult) -> None:
        ridge = f"λ = {format_number(result.lam, 3)}"
        self._draw_canvas(result, ridge)
        self._draw_cloud(result, ridge)
        self.spread.set_labels("λ", "Spread of scaled w" if result.scaled else "Spread of w")
        self._draw_along_lambda(self.condition, result, result.conditions, result.condition)
        self._draw_along_lambda(self.spread, result, result.spreads, result.spread)

    def _draw_cloud(self, result: IllPosedResult, ridge: str) -> None:
        theme, plot = self.theme, self.cloud
        plot.drawing.reference_line(theme.line, x=0.0, dash="solid")
        plot.drawing.reference_line(theme.line, y=0.0, dash="solid")
        clouds = [("least-squares", result.clouds[0], "Least squares", Marker("cross", 7, None, theme.muted, 1.6))]
        if result.lam:
            clouds.append(("ridge", result.clouds[1], f"Ridge, {ridge}", Marker("circle", 11, theme.colour(2))))
        clouds.append(("all-points", result.centre, "All points", Marker("plus", 6, theme.ink)))
        for key, points, _, marker in clouds:
            with plot.drawing.series(key):
                plot.drawing.markers(points, marker)
        if result.lam:  # a tight cloud is easy to miss
            with plot.drawing.series("ridge"):
                plot.drawing.text(result.centre, "Ridge", theme.colour(2), (-0.3, 1.2), 1.3, bold=True, background=True)
        plot.set_labels(*result.axis_names)
        plot.set_legend([LegendEntry(text, marker, key=key) for key, _, text, marker in clouds])
        plot.update_layout()
        shape = plot.visible_area()
        if result.true_plane:
            plot.show_view(Viewport.around(result.extent, shape.width, shape.height))
        else:
            plot.box.setAspectLocked(False)
            plot.fit_view()

    def _draw_along_lambda(self, plot: Plot, result: IllPosedResult, curve: Floats, pair: tuple[float, float]) -> None:
        theme, drawing, (at_zero, now) = self.theme, plot.drawing, pair
        entries = [draw_curve(drawing, "ridge", "Ridge", result.lambdas, curve, theme.colour(2), width=3.0)]
        if 0 < at_zero < float("inf"):
            ends = result.lambdas[[0, -1]]
            entries.append(draw_curve(drawing, "least-squares", "λ = 0", ends, [at_zero] * 2, theme.muted, "dashed"))
        if result.lam:
            drawing.markers([(result.lam, now)], Marker("circle", 12, theme.ink, theme.paper))
        plot.set_legend(entries)
        plot.fit_view()

    def _draw_canvas(self, result: IllPosedResult, ridge: str) -> None:
        theme = self.theme
        faint = blend(theme.paper, theme.muted, 0.6 if result.lam else 0.9)
        fits = [("least-squares", result.bootstrap_lines[0], "Resamples, λ = 0", faint, 1.0, "dashed")]
        if result.lam:
            fits.append(("ridge", result.bootstrap_lines[1], f"Resamples, {ridge}", theme.colour(2), 1.0, "solid"))
        fits.append(("all-points", result.line, f"All points, {ridge}", theme.ink, 2.6, "solid"))
        for key, lines, text, colour, width, dash in fits:
            with self.underlay.series(key):
                self.underlay.line(lines, colour, width, dash)
            self.add_canvas_legend_entry(LegendEntry(text, line=colour, dash=dash, width=max(width, 1.5), key=key))

    def _pick(self, lam: float, _: float) -> None:
        if isinstance(result := self.result, IllPosedResult):
            self.set_option("factor", result.factor_at(lam))


VIEW = IllPosedView
