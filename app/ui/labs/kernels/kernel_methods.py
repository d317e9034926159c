"""Each method twice: with the plain dot product on the left, and with the kernel on the right."""

from collections.abc import Iterator

import numpy as np

from ....engine.base.arrays import Floats
from ....engine.document.create import suits_equal_axes
from ....engine.labs.kernels.kernel_comparison import Scatter
from ....engine.labs.kernels.kernel_methods import MeansResult, NeighbourResult, PcaResult
from ....engine.scene.field import segments
from ...plots.drawing import point_size
from ...plots.legend import LegendEntry
from ...plots.markers import Marker
from ...plots.plot import Plot
from ...store import CanvasStyle
from ..view import LabView
from .shared import draw_field, in_figure, ring

_TITLES = ("Linear", "Kernel")
_HEEDED = frozenset({"kernel", "expression", "gamma", "degree", "coef0", "scale"})
_OWN_OPTIONS = {"pca": {"component"}, "knn": {"neighbours"}, "kmeans": {"clusters", "seed"}}


class MethodsView(LabView):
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
        return CanvasStyle(shows_model=False, used_settings=_HEEDED)

    def show_result(self, result: PcaResult | NeighbourResult | MeansResult) -> None:
        self.set_playback_visible(isinstance(result, MeansResult) and not in_figure(self))
        for row, stretch in enumerate((1, 1) if isinstance(result, PcaResult) else (3, 2)):
            self.grid.setRowStretch(row, stretch)
        for plot in self.charts:
            plot.set_ticks("bottom", None)
        if isinstance(result, PcaResult):
            self._draw_components(result)
        elif isinstance(result, NeighbourResult):
            self._draw_neighbours(result)
        else:
            self._draw_means(result)
        for plot in self.maps:
            plot.show_view(result.scatter.frame, suits_equal_axes(self.document))

    def _size(self, scatter: Scatter) -> float:
        return 0.7 * point_size(len(scatter.rows))

    def _draw_components(self, result: PcaResult) -> None:
        theme, scatter, chosen = self.theme, result.scatter, result.component
        other = 2 if chosen == 1 else 1
        for plot, chart, side in zip(self.maps, self.charts, result.sides, strict=True):
            exists = bool(side.components.eigenvalues[chosen - 1])
            shading = draw_field(plot.drawing, scatter.view, side.field, f"PC {chosen}")
            plot.drawing.line(side.lines, theme.muted, 1.0)
            plot.drawing.classes(scatter.places, scatter.labels, self._size(scatter))
            plot.set_legend([shading] if exists else [LegendEntry(f"has no component {chosen}")])
            chart.drawing.classes(side.embedding[:, [chosen - 1, other - 1]], scatter.labels, self._size(scatter))
            chart.set_labels(f"Component {chosen}", f"Component {other}")
            chart.set_legend([], "Embedding")
            chart.fit_view()
        kernel = result.sides[1]
        draw_field(self.underlay, scatter.view, kernel.field, "")
        self.underlay.line(kernel.lines, theme.muted, 1.2)
        self.add_canvas_legend_entry(LegendEntry(f"Contours of kernel PC {chosen}", line=theme.muted, width=1.2))

    def _draw_neighbours(self, result: NeighbourResult) -> None:
        theme, scatter = self.theme, result.scatter
        query, edge = (
            Marker("star", 15, theme.paper, theme.ink, 1.5),
            LegendEntry("Boundary", line=theme.ink, width=1.4),
        )
        highest = max(float(side.errors.max()) for side in result.sides)
        for plot, chart, side, near in zip(self.maps, self.charts, result.sides, result.neighbours, strict=True):
            plot.drawing.regions(side.regions, 1.4)
            plot.drawing.classes(scatter.places, scatter.labels, self._size(scatter))
            plot.drawing.markers(scatter.places[near], ring(theme, 11))
            plot.drawing.markers(result.query, query)
            plot.set_legend([edge, LegendEntry("Neighbour", ring(theme, 11))])
            counts = np.arange(len(side.errors)) + 1
            self._draw_course(chart, np.column_stack([counts, 100 * side.errors]), result.count - 1)
            chart.set_labels("Neighbours k", "LOO error, %")
            chart.fit_view(y=(-0.05 * max(100 * highest, 5), max(110 * highest, 5)))
        self.underlay.regions(result.sides[1].regions, 1.4)
        self.add_canvas_legend_entry(LegendEntry("Kernel k-NN", line=theme.ink, width=1.4))
        ends = scatter.places[result.neighbours[1]]
        self.underlay.line(segments(ends, np.broadcast_to(result.query, ends.shape)), theme.accent, 1.6)
        self.overlay.markers(ends, ring(theme, 17))
        self.overlay.markers(result.query, query.zoomed(1.3))
        self.add_canvas_legend_entry(LegendEntry("Query (drag it)", query.zoomed(0.75)))
        self.add_canvas_legend_entry(LegendEntry("Its neighbours", line=theme.accent, width=1.6))
        self.add_handle((result.query[0], result.query[1]), lambda x, y: self.set_options(x=x, y=y))

    def _draw_means(self, result: MeansResult) -> None:
        theme, scatter = self.theme, result.scatter
        centre = Marker("plus", 14, theme.ink, theme.paper, 1.2)
        for plot, chart, side in zip(self.maps, self.charts, result.sides, strict=True):
            plot.drawing.regions(side.regions, 1.4)
            plot.drawing.classes(scatter.places, result.first_colour + side.members, self._size(scatter))
            plot.drawing.markers(side.centres, centre)
            keys = [LegendEntry("Cluster edge", line=theme.ink, width=1.4), LegendEntry("Centre", centre)]
            plot.set_legend(keys[: 1 + bool(len(side.centres))])
            course = np.column_stack([np.arange(len(side.objectives)), side.objectives])
            self._draw_course(chart, course, min(result.step, len(course) - 1))
            chart.set_labels("Step", "Σ distance²")
            chart.fit_view()
        self.underlay.regions(result.sides[1].regions, 1.4)
        self.add_canvas_legend_entry(LegendEntry("Edge of the kernel clusters", line=theme.ink, width=1.4))

    def _draw_course(self, chart: Plot, course: Floats, now: int) -> None:
        chart.drawing.line(course, self.theme.accent, 1.8)
        chart.drawing.markers(course[now], Marker("circle", 10, self.theme.accent, self.theme.paper))
        chart.set_ticks("bottom", [(x, f"{x:g}") for x in course[:: 1 + len(course) // 8, 0]])
        chart.set_legend([], "")


VIEW = MethodsView
