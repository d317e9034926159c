"""A plot for each loss, and one that compares them."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ....engine.base.arrays import Floats
from ....engine.labs.regularisation.losses import LossesResult, LossFit
from ....engine.losses import LOSSES
from ...canvas.layers import draw_coefficients
from ...plots.legend import LegendEntry
from ...plots.markers import Marker
from ...plots.plot import Plot
from ..common.model_drawing import draw_background, draw_outline
from ..view import LabView

_DASHES = ("solid", "dotted", "dashed", "solid", "dashed")
_WIDTHS = (2.0, 2.0, 1.5, 3.4, 3.4)  # with the dashes, they tell the losses apart without colour
_COLUMNS = 3


class LossesView(LabView):
    """The view of the losses lab."""

    name = "losses"
    prompt = "Drag the marked point, and compare the fits. Click a plot to train with its loss."

    def build(self) -> Iterator[None]:
        self.maps: dict[str, Plot] = {}
        self.charts: dict[str, Plot] = {}
        self.overview = self.add_plot(0, 0, "", "", "All the losses")
        self._shown: list[Plot] = []
        for name in LOSSES:
            yield
            self.maps[name] = self.add_plot(0, 0, "", "", name, bare=True)
            self.charts[name] = self.add_plot(0, 0, "", "", name)
            for plot in (self.maps[name], self.charts[name]):
                plot.pressed.connect(partial(self._choose, name))

    def show_result(self, result: LossesResult) -> None:
        page = self.options["page"]
        plots = [(self.maps if page == "fits" else self.charts)[loss_fit.name] for loss_fit in result.shown]
        self._arrange([*plots, self.overview])
        draw = {"fits": self._draw_fit, "curves": self._draw_curve, "coefficients": self._draw_coefficients}[page]
        for plot, loss_fit in zip(plots, result.shown, strict=True):
            draw(plot, loss_fit, result)
        (self._draw_shares if page == "coefficients" else self._draw_all_curves)(result)
        self.overlay.markers(result.points[result.worst], self._mark(19))
        self.add_canvas_legend_entry(LegendEntry(f"Worst fitted by the {result.loss_fits[0].method}", self._mark(11)))

    def _choose(self, name: str, *_: float) -> None:
        self.store.set("Change Loss", loss=name)

    def _arrange(self, plots: list[Plot]) -> None:
        if plots == self._shown:
            return
        self._shown, columns = plots, min(_COLUMNS, len(plots) - 1)
        for plot in self.findChildren(Plot):
            self.grid.removeWidget(plot)
            plot.setVisible(plot in plots)
        for index, plot in enumerate(plots):
            row, column = divmod(index, columns)
            self.grid.addWidget(plot, row, column, 1, columns - column if plot is self.overview else 1)
        for index in range(_COLUMNS):
            self.grid.setColumnStretch(index, int(index < columns))
            self.grid.setRowStretch(index, int(index * columns < len(plots)))
        self.grid.activate()

    def _mark(self, size: float) -> Marker:
        return Marker("diamond", size, None, self.theme.warning, 2.0)

    def _style(self, loss_fit: LossFit) -> tuple[str, float, str]:
        order = LOSSES[loss_fit.name].order
        colours = (self.theme.ink, self.theme.ink, *self.theme.colours[2:4], self.theme.accent)
        return colours[order % len(colours)], _WIDTHS[order % len(_WIDTHS)], _DASHES[order % len(_DASHES)]

    def _draw_points(self, plot: Plot, points: Floats, result: LossesResult) -> None:
        plot.drawing.classes(points, result.labels, 6 if len(points) <= 120 else 4)
        plot.drawing.markers(points[result.worst], self._mark(13))

    def _draw_fit(self, plot: Plot, loss_fit: LossFit, result: LossesResult) -> None:
        colour, _, dash = self._style(loss_fit)
        draw_background(plot.drawing, loss_fit.picture)
        entry = draw_outline(plot.drawing, loss_fit.picture, _usage(loss_fit), colour, dash)
        draw_coefficients(plot.drawing, result.points, loss_fit.sizes, 5.5 if len(result.points) <= 120 else 3.5)
        self._draw_points(plot, result.points, result)
        plot.set_legend([entry], loss_fit.title)
        plot.show_view(result.view, result.equal_axes, crop=True)

    def _draw_curve(self, plot: Plot, loss_fit: LossFit, result: LossesResult) -> None:
        colour, width, dash = self._style(loss_fit)
        plot.drawing.reference_line(self.theme.line, x=0.0, dash="solid")
        plot.drawing.line(loss_fit.curve, colour, width, dash)
        self._draw_points(plot, np.column_stack([loss_fit.places, loss_fit.losses]), result)
        plot.set_labels(_place(result), "Loss")
        plot.set_legend([LegendEntry("", line=colour, dash=dash)], loss_fit.title)
        plot.fit_view()

    def _draw_coefficients(self, plot: Plot, loss_fit: LossFit, result: LossesResult) -> None:
        plot.drawing.reference_line(self.theme.muted, y=0.0)
        plot.drawing.line(loss_fit.stems, self.theme.line, 1.2)
        self._draw_points(plot, np.column_stack([loss_fit.places, loss_fit.alphas]), result)
        plot.set_labels(_place(result), "α")
        plot.set_legend([LegendEntry(_usage(loss_fit))], loss_fit.title)
        plot.fit_view()

    def _draw_all_curves(self, result: LossesResult) -> None:
        """The other plots' titles are its legend."""
        plot = self.overview
        for loss_fit in result.loss_fits:
            plot.drawing.line(loss_fit.overview, *self._style(loss_fit))
        plot.set_labels(_place(result), "Loss")
        plot.set_ticks("left", None)
        plot.set_legend([], "All the losses")
        plot.fit_view(y=(None, None) if result.task.is_regression else (-0.15, 4.0))

    def _draw_shares(self, result: LossesResult) -> None:
        plot, heights = self.overview, range(len(result.shown), 0, -1)
        for height, loss_fit in zip(heights, result.shown, strict=True):
            share = 100 * float(loss_fit.shares[result.worst])
            low, high = height - 0.36, height + 0.36
            plot.drawing.fill([(0, low), (share, low), (share, high), (0, high)], self.theme.warning, 0.45)
            plot.drawing.text((0, height), f"{loss_fit.title} {share:.0f}%", anchor=(0, 0.5))
        plot.set_labels("% of Σ|α|", "")
        plot.set_ticks("left", [])
        plot.set_legend([], "The marked point's share")
        plot.fit_view(x=(0, None))


def _usage(loss_fit: LossFit) -> str:
    return f"α ≠ 0: {loss_fit.nonzero} of {len(loss_fit.coef)}"


def _place(result: LossesResult) -> str:
    return "Residual y − f" if result.task.is_regression else "Margin y f"


VIEW = LossesView
