"""The cloud of resampled weights, and the condition number and the cloud's size along λ."""

from ....engine.base.formatting import format_number
from ....engine.labs.regularisation.ill_posed import IllPosedResult
from ....engine.scene.field import Viewport
from ...plots.legend import LegendEntry
from ...plots.markers import Marker
from ...store import CanvasStyle
from ...theme import blend
from ..view import LabView


class IllPosedView(LabView):
    """The view of the ill-posed fits lab."""

    name = "ill-posed"
    prompt = "Slide λ up from 0, and watch the green cloud shrink. Drag a point off the line."

    def build(self) -> None:
        self.cloud = self.add_plot(0, 0, "w₁", "w₂", "Resampled w", span=(2, 1))
        self.condition = self.add_plot(0, 1, "λ", "Condition number", log_x=True, log_y=True)
        self.spread = self.add_plot(1, 1, "λ", "Spread of w", log_x=True, log_y=True)
        self.grid.setColumnStretch(0, 6)
        self.grid.setColumnStretch(1, 5)
        for plot in (self.condition, self.spread):
            plot.pressed.connect(self._pick)
            plot.dragged.connect(self._pick)

    def canvas_style(self) -> CanvasStyle:
        return CanvasStyle(shows_model=False, used_settings=frozenset({"task", "fit_intercept", "scale"}))

    def hidden_options(self) -> set[str]:
        return set() if self.document.sample.X.shape[1] == 1 else {"degree"}

    def show_result(self, result: IllPosedResult) -> None:
        theme, drawing = self.theme, self.cloud.drawing
        unpenalised, penalised = (
            Marker("cross", 5, None, theme.muted, 1.1),
            Marker("circle", 6, theme.colour(2), theme.paper, 0.5),
        )
        own = Marker("diamond", 11, None, theme.ink, 1.6)
        drawing.reference_line(theme.line, x=0.0, dash="solid")
        drawing.reference_line(theme.line, y=0.0, dash="solid")
        ridge = f"λ = {format_number(result.lam, 3)}"
        clouds = [(result.clouds[0], "λ = 0", unpenalised), *[(result.clouds[1], ridge, penalised)] * bool(result.lam)]
        clouds.append((result.centre, "All points", own))
        for points, _, marker in clouds:
            drawing.markers(points, marker)
        self.cloud.set_labels(*result.axis_names)
        self.cloud.set_legend([LegendEntry(text, marker) for _, text, marker in clouds], "")
        self.spread.set_labels("λ", "Spread of scaled w" if result.scaled else "Spread of w")
        self.cloud.update_layout()
        shape = self.cloud.visible_area()
        if result.true_plane:
            self.cloud.show_view(Viewport.around(result.extent, shape.width, shape.height))
        else:
            self.cloud.box.setAspectLocked(False)
            self.cloud.fit_view()

        for plot, curve, (at_zero, now), name in (
            (self.condition, result.conditions, result.condition, "XᵀX + mλI"),
            (self.spread, result.spreads, result.spread, "Ridge"),
        ):
            entries = [LegendEntry(name, line=theme.colour(2))]
            if 0 < at_zero < float("inf"):
                plot.drawing.curve(result.lambdas[[0, -1]], [at_zero, at_zero], theme.muted, 1.4, "dashed")
                entries.append(LegendEntry("λ = 0", line=theme.muted, dash="dashed", width=1.4))
            plot.drawing.curve(result.lambdas, curve, theme.colour(2), 2.2)
            if result.lam:
                plot.drawing.markers([(result.lam, now)], Marker("circle", 10, theme.ink, theme.paper))
            plot.set_legend(entries)
            plot.fit_view()

        faint = blend(theme.paper, theme.muted, 0.5 if result.lam else 0.9)
        fits = [(result.bootstrap_lines[0], "Resamples, λ = 0", faint, 1.0, "dashed")]
        if result.lam:
            fits.append((result.bootstrap_lines[1], f"Resamples, {ridge}", theme.colour(2), 1.0, "solid"))
        for lines, text, colour, width, dash in (*fits, (result.line, f"All points, {ridge}", theme.ink, 2.4, "solid")):
            self.underlay.line(lines, colour, width, dash)
            self.add_canvas_legend_entry(LegendEntry(text, line=colour, dash=dash, width=max(width, 1.5)))

    def _pick(self, lam: float, _: float) -> None:
        if isinstance(result := self.result, IllPosedResult):
            self.set_option("factor", result.factor_at(lam))


VIEW = IllPosedView
