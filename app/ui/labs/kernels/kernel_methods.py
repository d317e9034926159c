"""Each method with the kernel, and on further tabs with the plain dot product."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ....engine.base.arrays import Floats
from ....engine.document.create import suits_equal_axes
from ....engine.document.saved_view import ALL_PLOTS
from ....engine.labs.kernels.kernel_comparison import ComparedPoints
from ....engine.labs.kernels.kmeans import KMeansResult
from ....engine.labs.kernels.neighbours import NeighboursResult
from ....engine.labs.kernels.pca import PcaResult
from ....engine.scene.field import Regions, Viewport, segments
from ....engine.svm.setting_parameters import KERNEL_SETTINGS
from ...plots.drawing import point_size
from ...plots.legend import LegendEntry
from ...plots.markers import Marker
from ...view_state import CanvasStyle
from ..common.series import draw_curve
from ..view import LabView
from .shared import draw_field, ring_marker

_FORMULAS = {
    "pca": r"\tilde{K} v = \lambda v, \quad \text{PC}(x) \propto \sum_i v_i \tilde{K}(x_i, x), \quad "
    r"\tilde{K} = \text{centred kernel}",
    "knn": r"\|\varphi(x) - \varphi(x')\|^2 = K(x, x) - 2 K(x, x') + K(x', x')",
    "kmeans": r"\|\varphi(x) - \mu_S\|^2 = K(x, x) - \frac{2}{|S|} \sum_{i \in S} K(x, x_i) + "
    r"\frac{1}{|S|^2} \sum_{i, j \in S} K(x_i, x_j)",
}
_USED_SETTINGS = KERNEL_SETTINGS | {"expression", "scale"}
_NAMES = ("Linear", "Kernel")
_PALETTE_SIZE = 8
_OWN_OPTIONS = {"pca": {"component"}, "knn": {"neighbours"}, "kmeans": {"clusters", "seed"}}


def _shift_colours(regions: Regions, offset: int) -> Regions:
    return replace(regions, classes=np.where(regions.classes < 0, -1, regions.classes + offset))


class KernelMethodsView(LabView):
    """The view of the lab kernel-methods."""

    name = "kernel-methods"
    prompt = "Change γ, and compare the tabs. Then choose k-means and press Play."
    rare_options = ("seed",)
    frames_per_second = 2

    def build(self) -> Iterator[None]:
        kernel_embedding = self.add_plot_page("embedding", "Kernel PCA")
        linear_embedding = self.add_plot_page("linear-embedding", "Linear PCA")
        yield
        kernel_map = self.add_plot_page("kernel", "With kernel", bare=True)
        self.maps = [self.add_plot_page("linear", "Without kernel", bare=True), kernel_map]
        self.embeddings = [linear_embedding, kernel_embedding]
        self.curves = self.add_plot_page("curve", "Curves")
        self.curves.show_percent()

    def hidden_pages(self) -> set[str]:
        return {"curve"} if self.options["method"] == "pca" else {"embedding", "linear-embedding"}

    def formula(self) -> str:
        return _FORMULAS[self.options["method"]]

    def hidden_options(self) -> set[str]:
        return set(self.options) - {"method"} - _OWN_OPTIONS[self.options["method"]]

    def canvas_style(self) -> CanvasStyle:
        return CanvasStyle(shows_model=False, used_settings=_USED_SETTINGS)

    def show_result(self, result: PcaResult | NeighboursResult | KMeansResult) -> None:
        self.set_playback_visible(isinstance(result, KMeansResult) and not self.in_figure)
        if isinstance(result, PcaResult):
            self._draw_components(result)
        elif isinstance(result, NeighboursResult):
            self._draw_neighbours(result)
        else:
            self._draw_kmeans(result)
        for plot in self.maps:
            plot.show_view(result.compared.frame, suits_equal_axes(self.document))

    def _point_size(self, compared: ComparedPoints) -> float:
        return (0.7 if self.shown_page == ALL_PLOTS else 0.9) * point_size(len(compared.rows))

    def _draw_components(self, result: PcaResult) -> None:
        theme, compared, chosen = self.theme, result.compared, result.component
        other = 2 if chosen == 1 else 1
        for plot, chart, variant, name in zip(self.maps, self.embeddings, result.variants, _NAMES, strict=True):
            exists = bool(variant.components.eigenvalues[chosen - 1])
            shading = draw_field(plot.drawing, compared.view, variant.field, f"PC {chosen}")
            plot.drawing.line(variant.lines, theme.muted, 1.0)
            plot.drawing.classes(compared.places, compared.labels, self._point_size(compared))
            missing = [] if exists else [LegendEntry(f"There is no component {chosen}")]
            plot.set_legend(missing or [shading])
            embedding = variant.embedding[:, [chosen - 1, other - 1]]
            chart.drawing.classes(embedding, compared.labels, self._point_size(compared))
            chart.set_labels(f"{name} PC {chosen}", f"{name} PC {other}")
            chart.set_legend(missing)
            chart.show_view(Viewport.around(embedding, equal=False))  # on equal axes, a rotation looks like one
        index = int(self.shown_page != "linear-embedding")
        draw_field(self.underlay, compared.view, result.variants[index].field, "")
        self.underlay.line(result.variants[index].lines, theme.muted, 1.2)
        text = f"Contours of {_NAMES[index].lower()} PC {chosen}"
        self.add_canvas_legend_entry(LegendEntry(text, line=theme.muted, width=1.2))

    def _draw_neighbours(self, result: NeighboursResult) -> None:
        theme, compared = self.theme, result.compared
        query, edge = (
            Marker("star", 15, theme.paper, theme.ink, 1.5),
            LegendEntry("Boundary", line=theme.ink, width=1.4),
        )
        highest = max(float(variant.errors.max()) for variant in result.variants)
        for plot, variant, near in zip(self.maps, result.variants, result.neighbours, strict=True):
            plot.drawing.regions(variant.regions, 1.4)
            plot.drawing.classes(compared.places, compared.labels, self._point_size(compared))
            plot.drawing.markers(compared.places[near], ring_marker(theme, 15))
            plot.drawing.markers(result.query, query)
            plot.set_legend(
                [edge, LegendEntry("Query", query.zoomed(0.75)), LegendEntry("Neighbour", ring_marker(theme))]
            )
        self._draw_curves([variant.errors for variant in result.variants], 1, result.count)
        self.curves.set_labels("Number of neighbours k", "Leave-one-out error")
        self.curves.fit_view(y=(-0.05 * max(highest, 0.05), max(1.1 * highest, 0.05)))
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
        for plot, variant, clusters in zip(self.maps, result.variants, regions, strict=True):
            plot.drawing.regions(clusters, 1.4)
            plot.drawing.classes(compared.places, first_colour + variant.members, self._point_size(compared))
            plot.drawing.markers(variant.centres, centre)
            entries = [LegendEntry("Cluster boundary", line=theme.ink, width=1.4), LegendEntry("Centroid", centre)]
            plot.set_legend(entries[: 1 + bool(len(variant.centres))])
        # The two objectives are in different spaces, so only their progress can share an axis.
        self._draw_curves([each.objectives / (each.objectives[0] or 1.0) for each in result.variants], 0, result.step)
        self.curves.set_labels("Iteration", "Relative objective")
        self.curves.fit_view(y=(0.0, 1.05))
        self.underlay.regions(regions[1], 1.4)
        self.add_canvas_legend_entry(LegendEntry("Kernel k-means boundary", line=theme.ink, width=1.4))

    def _draw_curves(self, curves: list[Floats], first: int, now: int) -> None:
        """The linear and the kernel variant's values at first, first + 1, ..."""
        drawing, longest = self.curves.drawing, max(map(len, curves))
        looks = (self.theme.muted, "dashed", 4.0), (self.theme.accent, "solid", 2.4)
        entries = [
            draw_curve(drawing, name.lower(), name, first + np.arange(len(values)), values, *look)
            for name, values, look in zip(_NAMES, curves, looks, strict=True)
        ]
        drawing.reference_line(self.theme.ink, x=now)
        self.curves.set_ticks("bottom", [(x, str(x)) for x in range(first, first + longest, 1 + longest // 8)])
        self.curves.set_legend([*entries, LegendEntry("Shown", line=self.theme.ink, dash="dotted", width=1.4)])


VIEW = KernelMethodsView
