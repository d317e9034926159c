"""f term by term, or three regularisation networks above their Green's functions."""

from collections.abc import Iterator

import numpy as np

from ....engine.base.formatting import format_number
from ....engine.labs.regularisation.representer import ExpansionTerm, NetworksResult, TermsResult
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

_DASHES = ("solid", "dashed", "dotted")
_NETWORK_FORMULA = (
    r"\min_f\ \frac1m\sum_i\ell(y_i,f(x_i))+\lambda J(f)\quad\Rightarrow\quad f(x)=\sum_i a_i\,G(x,x_i)+p(x)"
)
_NETWORK_SETTINGS = KERNEL_SETTINGS | {"task", "C", "epsilon", "fit_intercept", "scale"}
_TERM_SETTINGS = _NETWORK_SETTINGS | {"loss", "hard_margin", "class_weight"}


class RepresenterView(LabView):
    """The view of the representer lab."""

    name = "representer"
    prompt = "Press Play to add the terms one at a time. Point at a support vector to see its term."
    frames_per_second = 2

    def build(self) -> Iterator[None]:
        terms = {"page": "bumps"}
        self.section = self.add_plot_page("terms", "Sum of terms", "", "f", sets=terms)
        self.heights = self.add_plot_page("coefficients", "Coefficients", "Term", "Coefficient a", sets=terms)
        self.fits: list[Plot] = []
        self.greens: list[Plot] = []
        for _ in range(3):
            yield
            self.fits.append(Plot(self.theme, "x", "y"))
            self.greens.append(Plot(self.theme, "x", "G(x, xᵢ)"))
        networks = TileGrid()
        networks.show_tiles([*self.fits, *self.greens], 3)
        self.add_page(
            "networks",
            "Regularisation networks",
            networks,
            sets={"page": "networks"},
            uses=("stiffness",),
            formula=_NETWORK_FORMULA,
            prompt="Drag one point far from the others. Which of the three fits follows it least?",
        )
        self.hovered: int | None = None
        self.heights.hovered.connect(lambda x, _: self._hover(round(x) - 1))
        self.heights.pointer_left.connect(lambda: self._hover(None))
        self.canvas.pointer_left.connect(self._leave)

    def canvas_style(self) -> CanvasStyle:
        networks = self.document.settings.task.is_regression and self.options["page"] == "networks"
        return CanvasStyle(shows_model=False, used_settings=_NETWORK_SETTINGS if networks else _TERM_SETTINGS)

    def hidden_pages(self) -> set[str]:
        return {"networks"} if self.document.settings.task.is_classification else set()

    def probe(self, x: float, y: float) -> None:
        if isinstance(result := self.result, TermsResult):
            self._hover(result.term_at(x, y))

    def show_result(self, result: TermsResult | NetworksResult) -> None:
        self.set_playback_visible(isinstance(result, TermsResult))
        if isinstance(result, NetworksResult):
            self._draw_networks(result)
            return
        hovering = self.hovered is not None and 0 <= self.hovered < len(result.coef)
        index = self.hovered if hovering and self.hovered is not None else max(result.count - 1, 0)
        finished = result.count == len(result.coef)
        term = result.term(0 if finished and not hovering else index) if len(result.coef) else None
        self._draw_canvas(result, term, hovering)
        self._draw_heights(result, term)
        if term is not None:
            self._draw_section(result, term)
        else:
            self.section.set_legend([], "f is the constant b")

    def _leave(self) -> None:
        self._hover(None)

    def _hover(self, index: int | None) -> None:
        if index != self.hovered:
            self.hovered = index
            self.redraw()

    def _draw_canvas(self, result: TermsResult, term: ExpansionTerm | None, hovering: bool) -> None:
        theme, accent = self.theme, self.theme.colour(2)
        name = "Partial sum" if result.count < len(result.coef) else "f"
        if hovering and term is not None and term.regions is not None:
            self.underlay.tint(term.regions)
            entries = [draw_outline(self.underlay, result.picture, name, theme.ink, "solid")]
        else:
            entries = draw_model(self.underlay, result.picture, name)
        if result.count < len(result.coef):
            entries.append(draw_outline(self.underlay, result.final, "All terms", theme.muted, "dotted"))
        ring = Marker("circle", 17, None, theme.ink, 1.5)
        self.overlay.markers(result.places[: result.count], ring)
        waiting = Marker("square", 14, None, theme.muted, 1.0)
        self.overlay.markers(result.places[result.count :], waiting)
        entries.append(LegendEntry("Added", ring.zoomed(0.75)))
        if result.count < len(result.coef):
            entries.append(LegendEntry("Not yet added", waiting.zoomed(0.75)))
        if term is not None:
            self.overlay.markers(term.place, Marker("circle", 22, None, accent, 3.0))
            if term.regions is None:
                self.underlay.curve(term.xs, term.own, accent, 2.0, "dashed")
                entries.append(LegendEntry(f"Term {term.index + 1}", line=accent, dash="dashed"))
            else:
                self.underlay.line(term.regions.margins, accent, 2.0, "dashed")
                self.underlay.reference_line(theme.ink, y=float(term.place[1]), dash="dotted")
                entries.append(
                    LegendEntry(f"|Term {term.index + 1}| = {format_number(term.level, 3)}", line=accent, dash="dashed")
                )
        for entry in entries:
            self.add_canvas_legend_entry(entry)

    def _draw_section(self, result: TermsResult, term: ExpansionTerm) -> None:
        theme, plot, drawing = self.theme, self.section, self.section.drawing
        faint, name = blend(theme.paper, theme.muted, 0.75), f"Term {term.index + 1}"
        drawing.reference_line(theme.line, y=0.0, dash="solid")
        with drawing.series("terms"):
            drawing.line(term.others, faint, 1.3)
        with drawing.series("term"):
            drawing.band(term.xs, np.zeros(len(term.xs)), term.own, theme.colour(2), 0.3)
        entries = [
            draw_curve(drawing, "term", name, term.xs, term.own, theme.colour(2), "dashed"),
            LegendEntry("Other terms", line=faint, width=1.3, key="terms"),
        ]
        is_partial = result.count < len(result.coef)
        if is_partial:
            entries.append(draw_curve(drawing, "whole", "f", term.xs, term.whole, theme.muted, "dotted"))
        sum_name = "Partial sum" if is_partial else "Their sum plus b: f"
        entries.append(draw_curve(drawing, "sum", sum_name, term.xs, term.partial, theme.ink, width=3.4))
        across, up = (self.document.features[axis].name for axis in self.document.axes)
        if term.regions is not None and not self.document.on_line:
            across = f"{across}, along the dotted line {up} = {format_number(term.place[1], 3)}"
        plot.set_labels(across, "Value")
        plot.set_legend(entries, "")
        plot.fit_view((result.view.left, result.view.right))

    def _draw_heights(self, result: TermsResult, term: ExpansionTerm | None) -> None:
        theme, plot, numbers = self.theme, self.heights, np.arange(len(result.coef)) + 1
        if term is not None:
            low, high = min(result.coef.min(), 0.0), max(result.coef.max(), 0.0)
            plot.drawing.bars([term.index + 1], [high], 1.0, blend(theme.paper, theme.colour(2), 0.35), low)
        for label in np.unique(result.labels).tolist():
            for added, share in ((True, 1.0), (False, 0.25)):
                chosen = (result.labels == label) & ((numbers <= result.count) == added)
                colour = blend(theme.paper, theme.colour(label), share)
                plot.drawing.bars(numbers[chosen], result.coef[chosen], 0.6, colour)
        plot.drawing.reference_line(theme.muted, y=0.0, dash="solid")
        plot.set_legend([], term.caption if term else "")
        plot.set_ticks("bottom", [(n, str(n)) for n in numbers[:: 1 + len(numbers) // 12].tolist()])
        plot.fit_view((0.3, len(numbers) + 0.7))

    def _draw_networks(self, result: NetworksResult) -> None:
        theme, view = self.theme, result.view
        names = [self.document.features[axis].name for axis in self.document.axes]
        for index, (network, fit, green) in enumerate(zip(result.networks, self.fits, self.greens, strict=True)):
            colour = (theme.ink, theme.colour(1), theme.colour(2))[index]
            self.add_canvas_legend_entry(
                draw_outline(self.underlay, network.picture, network.title, colour, _DASHES[index], network.name)
            )
            used = Marker("circle", 5, theme.colour(0))
            fit.drawing.markers(result.points[~network.used], Marker("circle", 4, None, theme.muted))
            fit.drawing.markers(result.points[network.used], used)
            draw_background(fit.drawing, network.picture)
            draw_outline(fit.drawing, network.picture, network.title, colour, "solid")
            fit.set_labels(*names)
            fit.set_legend([], network.title)
            fit.fit_view((view.left, view.right), (view.bottom, view.top))
            green.drawing.reference_line(theme.muted, x=result.centre)
            green.drawing.line(network.green, colour, 2.2)
            green.set_labels(names[0], "G(x, xᵢ)")
            green.set_legend([], network.green_title)
            green.set_ticks(
                "left", [(height, format_number(height, 2)) for height in (0.0, np.nanmax(network.green[:, 1]))]
            )
            green.fit_view((view.left, view.right))


VIEW = RepresenterView
