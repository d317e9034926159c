"""Each method twice: with the plain dot product on the left, and with the kernel on the right."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ....engine.base.arrays import Floats
from ....engine.document.create import suits_equal_axes
from ....engine.labs.kernels.kernel_comparison import ComparedPoints
from ....engine.labs.kernels.kmeans import KMeansResult
from ....engine.labs.kernels.neighbours import NeighboursResult
from ....engine.labs.kernels.pca import PcaResult
from ....engine.scene.field import Regions, segments
from ....engine.svm.settings import KERNEL_SETTINGS
from ...plots.drawing import point_size
from ...plots.legend import LegendEntry
from ...plots.markers import Marker
from ...plots.plot import Plot
from ...store import CanvasStyle
from ..view import LabView
from .shared import draw_field, ring_marker

_TITLES = ("Linear", "Kernel")
_USED_SETTINGS = KERNEL_SETTINGS | {"expression", "scale"}
_PALETTE_SIZE = 8
_OWN_OPTIONS = {"pca": {"component"}, "knn": {"neighbours"}, "kmeans": {"clusters", "seed"}}


def _shift_colours(regions: Regions, offset: int) -> Regions:
    return replace(regions, classes=np.where(regions.classes < 0, -1, regions.classes + offset))


class KernelMethodsView(LabView):
    """The view of the lab kernel-methods."""

    name = "kernel-methods"
    prompt = "Move γ, and watch the right side. Then choose k-means and press Play."
    frames_per_second = 2

    def build(self) -> Iterator[None]:
        self.maps = [self.add_plot(0, column, "", "", title, bare=True) for column, title in enumerate(_TITLES)]
        yield
        self.charts = [self.add_plot(1, column, "", "") for column in range(2)]
        for plot, title in zip(self.charts, _TITLES, strict=True):
            plot.setAccessibleName(f"{title} form's chart")

    def hidden_options(self) -> set[str]:
        return set(self.options) - {"method"} - _OWN_OPTIONS[self.options["method"]]

    def canvas_style(self) -> CanvasStyle:
        return CanvasStyle(shows_model=False, used_settings=_USED_SETTINGS)

    def show_result(self, result: PcaResult | NeighboursResult | KMeansResult) -> None:
        self.set_playback_visible(isinstance(result, KMeansResult) and not self.in_figure)
        for row, stretch in enumerate((1, 1) if isinstance(result, PcaResult) else (3, 2)):
            self.grid.setRowStretch(row, stretch)
        for plot in self.charts:
            plot.set_ticks("bottom", None)
        if isinstance(result, PcaResult):
            self._draw_components(result)
        elif isinstance(result, NeighboursResult):
            self._draw_neighbours(result)
        else:
            self._draw_kmeans(result)
        for plot in self.maps:
            plot.show_view(result.compared.frame, suits_equal_axes(self.document))

    def _point_size(self, compared: ComparedPoints) -> float:
        return 0.7 * point_size(len(compared.rows))

    def _draw_components(self, result: PcaResult) -> None:
        theme, compared, chosen = self.theme, result.compared, result.component
        other = 2 if chosen == 1 else 1
        for plot, chart, variant in zip(self.maps, self.charts, result.variants, strict=True):
            exists = bool(variant.components.eigenvalues[chosen - 1])
            shading = draw_field(plot.drawing, compared.view, variant.field, f"PC {chosen}")
            plot.drawing.line(variant.lines, theme.muted, 1.0)
            plot.drawing.classes(compared.places, compared.labels, self._point_size(compared))
            plot.set_legend([shading] if exists else [LegendEntry(f"has no component {chosen}")])
            chart.drawing.classes(
                variant.embedding[:, [chosen - 1, other - 1]], compared.labels, self._point_size(compared)
            )
            chart.set_labels(f"Component {chosen}", f"Component {other}")
            chart.set_legend([], "Embedding")
            chart.fit_view()
        kernel = result.variants[1]
        draw_field(self.underlay, compared.view, kernel.field, "")
        self.underlay.line(kernel.lines, theme.muted, 1.2)
        self.add_canvas_legend_entry(LegendEntry(f"Contours of kernel PC {chosen}", line=theme.muted, width=1.2))

    def _draw_neighbours(self, result: NeighboursResult) -> None:
        theme, compared = self.theme, result.compared
        query, edge = (
            Marker("star", 15, theme.paper, theme.ink, 1.5),
            LegendEntry("Boundary", line=theme.ink, width=1.4),
        )
        highest = max(float(variant.errors.max()) for variant in result.variants)
        for plot, chart, variant, near in zip(self.maps, self.charts, result.variants, result.neighbours, strict=True):
            plot.drawing.regions(variant.regions, 1.4)
            plot.drawing.classes(compared.places, compared.labels, self._point_size(compared))
            plot.drawing.markers(compared.places[near], ring_marker(theme, 11))
            plot.drawing.markers(result.query, query)
            plot.set_legend([edge, LegendEntry("Neighbour", ring_marker(theme, 11))])
            counts = np.arange(len(variant.errors)) + 1
            self._draw_curve(chart, np.column_stack([counts, 100 * variant.errors]), result.count - 1)
            chart.set_labels("Neighbours k", "LOO error, %")
            chart.fit_view(y=(-0.05 * max(100 * highest, 5), max(110 * highest, 5)))
        self.underlay.regions(result.variants[1].regions, 1.4)
        self.add_canvas_legend_entry(LegendEntry("Kernel k-NN", line=theme.ink, width=1.4))
        ends = compared.places[result.neighbours[1]]
        self.underlay.line(segments(ends, np.broadcast_to(result.query, ends.shape)), theme.accent, 1.6)
        self.overlay.markers(ends, ring_marker(theme, 17))
        self.overlay.markers(result.query, query.zoomed(1.3))
        self.add_canvas_legend_entry(LegendEntry("Query (drag it)", query.zoomed(0.75)))
        self.add_canvas_legend_entry(LegendEntry("Its neighbours", line=theme.accent, width=1.6))
        self.add_handle((result.query[0], result.query[1]), lambda x, y: self.set_options(x=x, y=y))

    def _draw_kmeans(self, result: KMeansResult) -> None:
        theme, compared = self.theme, result.compared
        centre = Marker("plus", 14, theme.ink, theme.paper, 1.2)
        first_colour = len(self.document.classes) % _PALETTE_SIZE  # clusters take the colours after the classes'
        regions = [_shift_colours(variant.regions, first_colour) for variant in result.variants]
        for plot, chart, variant, clusters in zip(self.maps, self.charts, result.variants, regions, strict=True):
            plot.drawing.regions(clusters, 1.4)
            plot.drawing.classes(compared.places, first_colour + variant.members, self._point_size(compared))
            plot.drawing.markers(variant.centres, centre)
            entries = [LegendEntry("Cluster edge", line=theme.ink, width=1.4), LegendEntry("Centre", centre)]
            plot.set_legend(entries[: 1 + bool(len(variant.centres))])
            curve = np.column_stack([np.arange(len(variant.objectives)), variant.objectives])
            self._draw_curve(chart, curve, min(result.step, len(curve) - 1))
            chart.set_labels("Step", "Σ distance²")
            chart.fit_view()
        self.underlay.regions(regions[1], 1.4)
        self.add_canvas_legend_entry(LegendEntry("Edge of the kernel clusters", line=theme.ink, width=1.4))

    def _draw_curve(self, chart: Plot, curve: Floats, now: int) -> None:
        chart.drawing.line(curve, self.theme.accent, 1.8)
        chart.drawing.markers(curve[now], Marker("circle", 10, self.theme.accent, self.theme.paper))
        chart.set_ticks("bottom", [(x, f"{x:g}") for x in curve[:: 1 + len(curve) // 8, 0]])
        chart.set_legend([], "")


VIEW = KernelMethodsView
