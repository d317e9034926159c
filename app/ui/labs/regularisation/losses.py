"""All the losses over the 0–1 loss, and then a plot of each loss's fit, points or coefficients."""

from functools import partial

import numpy as np

from ....engine.base.arrays import Floats
from ....engine.labs.regularisation.losses_result import LossesResult, LossFit
from ....engine.losses import LOSSES
from ...canvas.point_marks import draw_coefficients
from ...plots.legend import LegendEntry
from ...plots.markers import Marker
from ...plots.plot import Plot
from ...theme import blend
from ..common.model_drawing import draw_background, draw_outline
from ..common.series import draw_curve
from ..tiles import TileGrid
from ..view import LabView

_DASHES = ("solid", "dotted", "dashed", "solid", "dashed", "dotted")
_WIDTHS = (4.2, 2.0, 2.8, 2.2, 2.0, 3.4)  # with the dashes, they tell the losses apart without colour
_COLUMNS = 3
_TOP = 3.2  # of the plot of all the classification losses
_TILED_PAGES = {"fits": "Fitted models", "curves": "Loss at each point", "coefficients": "Coefficients"}
_TILED_PROMPT = "Drag the marked point, and compare the losses. Click a plot to train with its loss."
_OBJECTIVE = r"\min_f\ \lambda\|w\|^2+\frac1m\sum_{i=1}^m\ell(z_i),\qquad "
_MARGIN, _RESIDUAL = r"z_i=y_i f(x_i)", r"z_i=y_i-f(x_i)"


class LossesView(LabView):
    """The view of the losses lab."""

    name = "losses"
    prompt = "Drag the marked point to make its error larger. Which loss grows fastest?"

    def build(self) -> None:
        self.overview = self.add_plot_page("losses", "All losses", sets={"page": "losses"})
        self.plots: dict[tuple[str, str], Plot] = {}  # by page, and by loss or "summary"
        self._tiles = {page: TileGrid() for page in _TILED_PAGES}
        for page, title in _TILED_PAGES.items():
            self.add_page(page, title, self._tiles[page], sets={"page": page}, prompt=_TILED_PROMPT)

    def formula(self) -> str:
        page, is_regression = self.options["page"], self.document.settings.task.is_regression
        if page == "coefficients":
            return (
                r"\alpha_i=C\,\ell'(z_i),\qquad " + _RESIDUAL
                if is_regression
                else r"\alpha_i=-C\,\ell'(z_i),\qquad " + _MARGIN
            )
        if is_regression:
            return _OBJECTIVE + _RESIDUAL
        return super().formula() if page == "losses" else _OBJECTIVE + _MARGIN

    def show_result(self, result: LossesResult) -> None:
        self.overlay.markers(result.points[result.worst], self._mark(19))
        self.add_canvas_legend_entry(LegendEntry(f"Worst fitted by the {result.loss_fits[0].method}", self._mark(11)))
        if result.page == "losses":
            self._draw_overview(self.overview, result, is_tile=False)
            return
        plots = [self._tile(result.page, loss_fit.name) for loss_fit in result.shown]
        # All the losses have a tab of their own, so they are not worth a further row here.
        has_summary = result.page == "coefficients" or len(plots) % _COLUMNS > 0
        summary = [self._tile(result.page, "summary")] if has_summary else []
        self._tiles[result.page].show_tiles([*plots, *summary], min(_COLUMNS, len(plots)))
        draws = {"fits": self._draw_fit, "curves": self._draw_curve, "coefficients": self._draw_coefficients}
        for plot, loss_fit in zip(plots, result.shown, strict=True):
            draws[result.page](plot, loss_fit, result)
        if result.page == "coefficients":
            self._draw_shares(summary[0], result)
        elif summary:
            self._draw_overview(summary[0], result, is_tile=True)

    def _tile(self, page: str, name: str) -> Plot:
        """It is made when first needed, so that the lab opens sooner. A click on a loss's tile adopts that loss."""
        if (page, name) not in self.plots:
            plot = self.plots[page, name] = Plot(self.theme, title=name, bare=page == "fits" and name in LOSSES)
            plot.setObjectName(name)
            plot.set_hidden_curves(self.store.view_state.hidden_curves)
            if name in LOSSES:
                plot.pressed.connect(partial(self._choose, name))
        return self.plots[page, name]

    def _choose(self, name: str, *_: float) -> None:
        self.store.set("Change loss", loss=name)

    def _mark(self, size: float) -> Marker:
        return Marker("diamond", size, None, self.theme.warning, 2.0)

    def _style(self, loss_fit: LossFit) -> tuple[str, str, float]:
        """The colour, the dash and the width."""
        theme, order = self.theme, LOSSES[loss_fit.name].order
        colours = (theme.colour(2), theme.muted, theme.colour(3), theme.colour(4), theme.accent, theme.colour(5))
        return colours[order % len(colours)], _DASHES[order % len(_DASHES)], _WIDTHS[order % len(_WIDTHS)]

    def _draw_points(self, plot: Plot, points: Floats, result: LossesResult, size: float = 6) -> None:
        plot.drawing.classes(points, result.labels, size if len(points) <= 120 else 4)
        plot.drawing.markers(points[result.worst], self._mark(size + 8))

    def _draw_zero_one(self, plot: Plot, left: float, right: float, width: float) -> LegendEntry:
        theme = self.theme
        with plot.drawing.series("zero-one"):
            plot.drawing.band([left, 0], [0, 0], [1, 1], theme.ink, 0.14)
        return draw_curve(plot.drawing, "zero-one", "0–1", [left, 0, 0, right], [1, 1, 0, 0], theme.ink, width=width)

    def _draw_overview(self, plot: Plot, result: LossesResult, *, is_tile: bool) -> None:
        """Among the tiles it has no legend, since the other tiles' titles serve as one."""
        (left, right), entries = result.overview_span, []
        if result.task.is_classification:
            entries.append(self._draw_zero_one(plot, left, right, 2.0 if is_tile else 3.0))
        for loss_fit in result.loss_fits:
            colour, dash, width = self._style(loss_fit)
            xs, ys = loss_fit.overview.T
            width *= 0.7 if is_tile else 1.0
            entries.append(draw_curve(plot.drawing, loss_fit.name, loss_fit.scaled_title, xs, ys, colour, dash, width))
        if not is_tile:
            self._draw_rug(plot, result)
        plot.set_labels(_place(result), "Loss ℓ(z)")
        plot.set_legend([] if is_tile else entries, "All losses" if is_tile else "")
        plot.fit_view((left, right), (None, None) if result.task.is_regression else (-0.1 * _TOP, _TOP))

    def _draw_rug(self, plot: Plot, result: LossesResult) -> None:
        """Each point's z under the workbench's loss, along the foot of the plot."""
        top = max(float(each.overview[:, 1].max()) for each in result.loss_fits) if result.task.is_regression else _TOP
        places = result.adopted.places
        self._draw_points(plot, np.column_stack([places, np.full(len(places), -0.05 * top)]), result, 7)
        if result.task.is_classification:
            with plot.drawing.series("zero-one"):
                plot.drawing.text(
                    (result.overview_span[0], 0.5), "Misclassified", anchor=(-0.15, 0.5), scale=1.1, bold=True
                )

    def _draw_fit(self, plot: Plot, loss_fit: LossFit, result: LossesResult) -> None:
        colour, dash, _ = self._style(loss_fit)
        draw_background(plot.drawing, loss_fit.picture)
        entry = draw_outline(plot.drawing, loss_fit.picture, _usage(loss_fit), colour, dash)
        draw_coefficients(plot.drawing, result.points, loss_fit.sizes, 5.5 if len(result.points) <= 120 else 3.5)
        self._draw_points(plot, result.points, result)
        plot.set_legend([entry], loss_fit.title)
        plot.show_view(result.view, result.equal_axes, crop=True)

    def _draw_curve(self, plot: Plot, loss_fit: LossFit, result: LossesResult) -> None:
        """The tiles share their axes, except that of a loss without a penalty, whose margins have no scale."""
        (colour, dash, width), (left, right, top) = self._style(loss_fit), result.shared_axes
        if result.task.is_classification:
            self._draw_zero_one(plot, left, right, 1.2)
        plot.drawing.line(loss_fit.curve, colour, 0.7 * width, dash)
        self._draw_points(plot, np.column_stack([loss_fit.places, loss_fit.losses]), result)
        plot.set_labels(_place(result), "Loss")
        plot.set_legend([LegendEntry("", line=colour, dash=dash)], loss_fit.title)
        if loss_fit in result.penalised:
            plot.fit_view((left, right), (-0.08 * top, 1.12 * top))
        else:
            plot.fit_view()

    def _draw_coefficients(self, plot: Plot, loss_fit: LossFit, result: LossesResult) -> None:
        size = 10 if self.page_area.choice.enlarged else 6
        plot.drawing.reference_line(self.theme.muted, y=0.0)
        plot.drawing.line(loss_fit.stems, self.theme.line, size / 5)
        self._draw_points(plot, np.column_stack([loss_fit.places, loss_fit.alphas]), result, size)
        plot.set_labels(_place(result), "α")
        plot.set_legend([LegendEntry(_usage(loss_fit))], loss_fit.title)
        plot.fit_view()

    def _draw_shares(self, plot: Plot, result: LossesResult) -> None:
        shade = blend(self.theme.paper, self.theme.warning, 0.45)
        for height, loss_fit in zip(range(len(result.shown), 0, -1), result.shown, strict=True):
            share, low, high = float(loss_fit.shares[result.worst]), height - 0.4, height + 0.4
            plot.drawing.fill([(0, low), (share, low), (share, high), (0, high)], shade, 1.0)
            plot.drawing.text((0, height), f"{loss_fit.title} {share:.0%}", anchor=(0, 0.5))
        plot.set_labels("Share of Σ|α|", "")
        plot.show_percent("bottom")
        plot.set_ticks("left", [])
        plot.set_legend([], "Marked point")
        plot.fit_view(x=(0, None))


def _usage(loss_fit: LossFit) -> str:
    return f"α ≠ 0: {loss_fit.nonzero} of {len(loss_fit.coef)}"


def _place(result: LossesResult) -> str:
    return "Residual z = y − f" if result.task.is_regression else "Margin z = y f"


VIEW = LossesView
