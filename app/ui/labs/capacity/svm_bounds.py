"""The bounds and the errors side by side, and the smallest enclosing sphere on the canvas."""

import math

import numpy as np

from ....engine.labs.capacity.svm_bounds import SvmBoundsResult, assesses_workbench
from ....engine.svm.setting_parameters import KERNEL_SETTINGS
from ...plots.legend import LegendEntry
from ...plots.markers import Marker
from ...plots.notation import numbered_ticks
from ...view_state import CanvasStyle
from ..common.series import draw_series, shade_vacuous
from ..view import LabView

_TOP = 1.25
_CAPACITY = r"h\le\min(\lceil D^2/M^2\rceil,\ d)+1,\qquad D=2R,\quad M=2/\|w\|"
_USED_SETTINGS = KERNEL_SETTINGS | {"task", "C", "hard_margin", "class_weight", "scale"}


class SvmBoundsView(LabView):
    """The view of the SVM bounds lab."""

    name = "svm-bounds"
    prompt = "Click the plot where the bounds are lowest, then at each end, and watch the canvas."
    rare_options = ("folds",)

    def build(self) -> None:
        self.errors = self.add_plot_page("bounds", "Bounds", log_x=True)
        self.lengths = self.add_plot_page("lengths", "Sphere and margin", log_x=True, log_y=True, formula=_CAPACITY)
        self.capacity = self.add_plot_page("capacity", "VC dimension", log_x=True, log_y=True, formula=_CAPACITY)
        self.errors.set_ticks("left", [(share / 100, f"{share}%") for share in range(0, 101, 25)])
        self._plots = {self.errors: "Error rate", self.lengths: "Length", self.capacity: "Capacity"}
        for plot in self._plots:
            plot.pressed.connect(self._adopt)

    def canvas_style(self) -> CanvasStyle:
        return CanvasStyle(shows_model=assesses_workbench(self.document), used_settings=_USED_SETTINGS)

    def show_result(self, result: SvmBoundsResult) -> None:
        if result.regions is not None:
            self.underlay.regions(result.regions, 2.4)
            self.add_canvas_legend_entry(LegendEntry("Boundary", line=self.theme.ink, width=2.4))
            self.add_canvas_legend_entry(LegendEntry("Margins", line=self.theme.muted, dash="dashed", width=1.4))
        self._draw_sphere(result)
        theme, xs = self.theme, result.values
        ends = xs[0] / 2.2, xs[-1] * 2.2
        self._plot_errors(result, ends)
        diameter, margin, drawing = result.series("diameter"), result.series("margin"), self.lengths.drawing
        self.lengths.set_legend(
            [
                draw_series(drawing, xs, diameter, "Diameter D", theme.colour(2), "circle", key="diameter"),
                draw_series(drawing, xs, margin, "Margin M", theme.ink, "square", "dashed", "margin"),
            ]
        )
        drawing, ratio, estimate = self.capacity.drawing, result.series("squared_ratio"), result.series("vc_estimate")
        self.capacity.set_legend(
            [
                draw_series(drawing, xs, ratio, "D²/M²", theme.colour(2), "circle", "dashed", "ratio"),
                draw_series(drawing, xs, estimate, "h (heuristic)", theme.ink, "square", key="estimate"),
            ]
        )
        for plot, label in self._plots.items():
            units = " (scaled)" if result.scaled and plot is self.lengths else ""
            plot.set_labels("C" if result.swept == "C" else "γ", label + units)
            if math.isfinite(result.current):
                plot.drawing.reference_line(theme.accent, x=result.current, dash="solid")
            plot.set_ticks("bottom", numbered_ticks(map(math.log10, xs[::2]), xs[::2]))
            plot.fit_view(ends, (-0.03, _TOP) if plot is self.errors else (None, None))

    def _adopt(self, x: float, _: float) -> None:
        if isinstance(result := self.result, SvmBoundsResult):
            soft = {"hard_margin": False} if result.swept == "C" else {}
            self.store.set(f"Change {result.swept}", **{result.swept: float(f"{x:.2g}")}, **soft)

    def _plot_errors(self, result: SvmBoundsResult, ends: tuple[float, float]) -> None:
        theme, drawing, xs = self.theme, self.errors.drawing, np.array(result.values)
        shade_vacuous(drawing, *ends, _TOP, label_height=1.14)
        most, folded = result.rates("radius_margin"), result.series("cross_validation_error")
        support, left_out = result.rates("support_vectors"), result.rates("leave_one_out_errors")
        entries = [
            draw_series(drawing, xs, values, text, colour, shape, dash, key)
            for key, values, text, colour, shape, dash in (
                ("radius-margin", most, "Radius–margin bound", theme.colour(3), "down", "dashed"),
                ("support-vectors", support, "Support vector bound", theme.colour(0), "square", "dashed"),
                ("cross-validation", folded, "Cross-validated error", theme.colour(4), "diamond", "dotted"),
                ("leave-one-out", left_out, "Leave-one-out error", theme.ink, "circle", "solid"),
            )
        ]
        with drawing.series("radius-margin"):
            above, arrow = xs[most > _TOP], Marker("triangle", 8, theme.paper, theme.colour(3), 1.8)
            drawing.markers(np.column_stack([above, np.full(len(above), _TOP - 0.04)]), arrow)
        if ends[0] <= result.current <= ends[1]:
            entries.append(LegendEntry("In use", line=theme.accent, width=1.4))
        self.errors.set_legend(entries)

    def _draw_sphere(self, result: SvmBoundsResult) -> None:
        theme, drawn_sphere = self.theme, result.drawn_sphere
        colour = theme.colour(2)
        if drawn_sphere.outline is not None and drawn_sphere.centre is not None:
            self.underlay.line(drawn_sphere.outline, colour, 2.2)
            self.underlay.line([drawn_sphere.centre, drawn_sphere.touching[0]], colour, 1.4, "dotted")
            self.underlay.markers([drawn_sphere.centre], Marker("plus", 9, colour))
            self.overlay.text(
                (drawn_sphere.centre + drawn_sphere.touching[0]) / 2, "R", colour, scale=1.3, bold=True, background=True
            )
            name = "Smallest sphere (scaled)" if result.scaled else "Smallest sphere"
            self.add_canvas_legend_entry(LegendEntry(name, line=colour))
        # Under a kernel many points lie on the sphere, and they would hide the support vectors on the first page.
        shows_sphere = drawn_sphere.outline is not None or self.shown_page != "bounds"
        touching = drawn_sphere.touching if shows_sphere else drawn_sphere.touching[:0]
        for places, shape, edge, text in (
            (touching, "square", colour, "On the sphere"),
            (result.loo_errors, "diamond", theme.warning, "Leave-one-out error"),
        ):
            if len(places):
                self.overlay.markers(places, Marker(shape, 18 if shape == "diamond" else 14, None, edge, 1.6))
                self.add_canvas_legend_entry(LegendEntry(text, Marker(shape, 10, None, edge, 1.6)))


VIEW = SvmBoundsView
