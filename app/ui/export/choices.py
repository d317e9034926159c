"""The figures that can be made of what is on screen."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ...engine.document.saved_view import ALL_PLOTS
from ...engine.labs import Lab
from ..labs.pages import Page, enlarging, options_for_tab
from ..labs.tiles import TileGrid
from ..labs.view import LabView
from ..plots.plot import Plot
from .subject import Content, FigureSubject

_MOST_PLOTS = 8  # of a page, to offer one by one


@dataclass(frozen=True)
class FigureChoice:
    """An entry of the dialog's list."""

    title: str
    content: Content = Content.BOTH
    shown_plot: str | None = None  # None for the plots that are on screen
    sets: Mapping[str, Any] = field(default_factory=dict)  # the options under which the lab computes the plot
    is_tiled: bool = False

    def applied_to(self, subject: FigureSubject, *, with_text: bool) -> FigureSubject:
        options, view_state = {**subject.options, **self.sets}, subject.view_state
        return replace(
            subject,
            content=self.content,
            with_text=with_text,
            is_tiled=self.is_tiled,
            view_state=replace(view_state, shown_plot=self.shown_plot or view_state.shown_plot),
            options=options,
            result=subject.result if options == subject.options else None,
        )


def figure_choices(lab: Lab | None, view: LabView | None) -> list[FigureChoice]:
    """First all that is on screen, and then each part of it."""
    canvas = FigureChoice("The canvas", Content.CANVAS)
    if lab is None:
        return [canvas]
    is_tiled = view is not None and sum(plot.isVisibleTo(view) for plot in view.findChildren(Plot)) > 1
    choices = [FigureChoice(lab.title, is_tiled=is_tiled)]
    if lab.example is not None:
        choices = [FigureChoice(f"{lab.title}, with the canvas", is_tiled=is_tiled), canvas]
    if view is None or view.is_concealed:
        return choices
    pages = view.available_pages()
    choices += [choice for page in pages for choice in _page_choices(page)]
    if (sets := options_for_tab(pages, ALL_PLOTS, view.options)) is not None:
        choices.append(FigureChoice("All of the lab's plots", Content.LAB, ALL_PLOTS, sets))
    return choices


def _page_choices(page: Page) -> list[FigureChoice]:
    if isinstance(page.widget, Plot):  # enlarged, it loses the widgets that stand beside every page
        return [FigureChoice(page.title, Content.LAB, enlarging(page.key, page.key), page.sets)]
    plots = {key: plot for key, plot in page.plots().items() if plot.isVisibleTo(page.widget)}
    is_tiled = len(plots) > 1 or isinstance(page.widget, TileGrid)  # whose plots may be made only when it is shown
    choices = [FigureChoice(page.title, Content.LAB, page.key, page.sets, is_tiled)]
    if 1 < len(plots) <= _MOST_PLOTS:
        for number, (key, plot) in enumerate(plots.items(), start=1):
            name = plot.title or plot.labels[1] or f"plot {number}"
            choices.append(FigureChoice(f"{page.title}: {name}", Content.LAB, enlarging(page.key, key), page.sets))
    return choices
