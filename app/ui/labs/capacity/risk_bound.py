"""The risks and the bound against the degree, or their scatter over many samples."""

from typing import Any

import numpy as np

from ....engine.base.arrays import Floats
from ....engine.base.formatting import format_number
from ....engine.labs.capacity.risk_bound_result import DEGREES, RiskBoundResult
from ...plots.drawing import point_size
from ...plots.legend import LegendEntry
from ...plots.markers import Marker
from ...theme import blend
from ...view_state import CanvasStyle
from ..common.series import draw_series, shade_vacuous
from ..view import LabView


class RiskBoundView(LabView):
    """The view of the risk bound lab."""

    name = "risk-bound"
    prompt = "Lower N until every bound is vacuous. Then raise it, and watch the bounds fall."
    rare_options = ("eta", "draws")

    def build(self) -> None:
        self.risks = self.add_plot_page(
            "degrees", "Risk by degree", "Polynomial degree (VC dimension h)", "Risk", sets={"page": "degrees"}
        )
        resampled: dict[str, Any] = {"sets": {"page": "resample"}, "uses": ("draws",)}
        self.fixed = self.add_plot_page("fixed", "One fixed model", **resampled)
        self.refitted = self.add_plot_page("refitted", "Fitted to each sample", **resampled)
        self.risks.pressed.connect(self._pick)

    def canvas_style(self) -> CanvasStyle:
        return CanvasStyle(shows_model=False, used_settings=frozenset({"task"}))

    def show_result(self, result: RiskBoundResult) -> None:
        self._place_sliders(N=result.size, degree=result.degree)
        self._draw_model(result)
        if result.draws is None:
            self._plot_risks(result)
        elif len(result.draws):
            self._plot_fixed(result, result.draws[:, 0])
            self._plot_refitted(result, result.draws[:, 1:])

    def _place_sliders(self, **found: int) -> None:
        """An automatic option keeps its empty field, and its slider goes to the value that was found."""
        for name, value in found.items():
            if self.options[name] is None:
                for shown in (value, None):
                    self.show_option_value(name, shown)

    def _pick(self, x: float, _: float) -> None:
        self.set_option("degree", int(np.clip(round(x), DEGREES[0], DEGREES[-1])))

    def _draw_model(self, result: RiskBoundResult) -> None:
        theme = self.theme
        if result.regions is not None:
            self.underlay.regions(result.regions, 2.4)
            self.add_canvas_legend_entry(LegendEntry(f"Degree {result.degree}", line=theme.ink, width=2.4))
        if result.points is None or result.labels is None:
            return
        if result.size < len(self.document):
            ring = Marker("circle", 1.5 * point_size(len(self.document)), None, theme.muted, 1.0)
            self.overlay.markers(result.points, ring)
            self.add_canvas_legend_entry(LegendEntry("Training point", Marker("circle", 12, None, theme.muted, 1.0)))
        else:
            self.underlay.classes(result.points, result.labels, 4)
            self.add_canvas_legend_entry(LegendEntry("Generated", Marker("circle", 4, theme.muted)))

    def _plot_risks(self, result: RiskBoundResult) -> None:
        theme, drawing, degrees = self.theme, self.risks.drawing, result.degrees
        left, right = DEGREES[0] - 0.4, DEGREES[-1] + 0.4
        top = max(1.2, 1.15 * float(result.bound.max(where=np.isfinite(result.bound), initial=0)))
        shade_vacuous(drawing, left, right, top, label_height=top)
        drawing.band([result.degree - 0.3, result.degree + 0.3], [-1, -1], [top, top], theme.accent, 0.08)
        if not result.generated:
            with drawing.series("true"):
                drawing.band(degrees, result.intervals[:, 0], result.intervals[:, 1], theme.colour(2), 0.14)
        entries = [
            draw_series(drawing, degrees, values, text, colour, shape, dash, key)
            for key, values, text, colour, shape, dash in (
                ("empirical", result.empirical, "Empirical risk", theme.colour(0), "circle", "dashed"),
                ("confidence", result.confidence, "Confidence term", theme.colour(4), "triangle", "dotted"),
                ("bound", result.bound, "Bound", theme.ink, "square", "solid"),
                ("true", result.true, result.risk_name, theme.colour(2), "diamond", "solid"),
            )
        ]
        if not result.generated:
            entries.append(LegendEntry("Its 95% interval", patch=blend(theme.paper, theme.colour(2), 0.2)))
        cramped = result.choice is not None and result.confidence[result.choice - 1] < 0.3 * top
        chosen, anchor = [result.choice] if result.choice else [], (0.1, 2.0) if cramped else (-0.1, -0.5)
        with drawing.series("bound"):
            self._mark_lowest(chosen, result.bound, "Lowest bound", theme.ink, anchor)
        with drawing.series("true"):
            best = result.best_degrees.tolist()
            self._mark_lowest(best, result.true, f"Lowest {result.error_name}", theme.colour(2), (-0.1, 1.5))
        if len(beyond := degrees[np.isinf(result.bound)]):
            drawing.text((beyond.mean(), (1 + top) / 2), "No bound: h > N", bold=True, background=True)
        self.risks.set_legend(entries)
        ticks = zip(DEGREES.tolist(), result.vc, strict=True)
        self.risks.set_ticks("bottom", [(p, f"{p} ({format_number(h, 3)})" if h < 1e4 else str(p)) for p, h in ticks])
        self.risks.fit_view((left, right), (-0.03, top))

    def _mark_lowest(
        self, degrees: list[int], risks: Floats, text: str, colour: str, anchor: tuple[float, float]
    ) -> None:
        if 0 < len(degrees) < len(risks):  # where all tie, none is the lowest
            places = [(degree, risks[degree - 1]) for degree in degrees]
            self.risks.drawing.markers(places, Marker("circle", 19, None, colour, 2.2))
            self.risks.drawing.text(places[0], text, colour, anchor, 1.1, bold=True, background=True)

    def _plot_fixed(self, result: RiskBoundResult, risks: Floats) -> None:
        theme, drawing, truth = self.theme, self.fixed.drawing, result.true[result.degree - 1]
        # A bar holds a whole number of possible error counts, or some would look too tall.
        errors = np.round(risks * result.size).astype(np.int64)
        width = 1 + int(np.ptp(errors)) // 20
        bars, counts = np.unique(errors // width, return_counts=True)
        shade = blend(theme.paper, theme.colour(0), 0.7)
        drawing.bars((bars * width + (width - 1) / 2) / result.size, counts, 0.9 * width / result.size, shade)
        drawing.line([(truth, 0), (truth, 1.1 * counts.max())], theme.ink, 2.6)
        self.fixed.set_legend([LegendEntry(result.risk_name, line=theme.ink, width=2.6)])
        self.fixed.set_labels("Error on a new sample" if result.generated else "Error on a resample", "Samples")
        self.fixed.fit_view(y=(0, 1.1 * counts.max()))

    def _plot_refitted(self, result: RiskBoundResult, risks: Floats) -> None:
        theme, drawing, term = self.theme, self.refitted.drawing, result.confidence[result.degree - 1]
        dot, reach = Marker("circle", 6, theme.colour(0), theme.paper, 0.6), max(1.15 * float(risks.max()), 0.02)
        drawing.line([(0, 0), (1, 1)], theme.muted, 1.5, "dashed")
        entries = [LegendEntry("A sample", dot), LegendEntry("Equal risks", line=theme.muted, dash="dashed", width=1.5)]
        if term < reach:
            drawing.line([(0, term), (1, 1 + term)], theme.ink, 2.2)
            entries.append(LegendEntry("Bound", line=theme.ink))
        elif np.isfinite(term):
            drawing.text((0, reach), f"↑ Bound: {term:.2f} above the diagonal", anchor=(0, 0), background=True)
        drawing.markers(risks, dot)
        self.refitted.set_legend(entries)
        self.refitted.set_labels("Empirical risk", result.risk_name)
        self.refitted.fit_view((-0.04 * reach, reach), (0, reach + term if term < reach else reach))


VIEW = RiskBoundView
