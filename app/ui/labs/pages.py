"""A lab's pages, and which of them `ViewState.shown_plot` asks for.

`shown_plot` is None for the first page, a page's key, or `ALL_PLOTS`. "TAB:PLOT" enlarges one plot of such a tab.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from PySide6.QtWidgets import QWidget

from ...engine.document.saved_view import ALL_PLOTS
from ..plots.plot import Plot

_SEPARATOR = ":"


@dataclass(frozen=True, eq=False)
class Page:
    """What one tab of a lab shows."""

    key: str  # stored in documents and lessons, so it never changes
    title: str
    widget: QWidget
    sets: Mapping[str, Any] = field(default_factory=dict)  # the options under which the lab computes this page
    uses: Collection[str] = ()  # options that concern this page alone
    in_all: bool = True
    has_tab: bool = True  # without one, it is seen only under All
    formula: str = ""  # in place of the lab's
    prompt: str = ""  # in place of the view's

    def agrees_with(self, options: Mapping[str, Any]) -> bool:
        return all(options[name] == value for name, value in self.sets.items())

    def plots(self) -> dict[str, Plot]:
        """The plots that it has so far, by their keys."""
        if isinstance(self.widget, Plot):
            return {self.key: self.widget}
        found = enumerate(self.widget.findChildren(Plot), start=1)
        return {f"{self.key}-{plot.objectName() or number}": plot for number, plot in found}


@dataclass(frozen=True)
class PageChoice:
    """The tab that is chosen, the pages that it shows, and the key of any plot that is enlarged."""

    tab: str = ""
    pages: tuple[Page, ...] = ()
    enlarged: str = ""

    def toggled(self, plot_key: str) -> str:
        """The `shown_plot` that enlarges this plot, or that goes back if a plot is enlarged already."""
        return self.tab if self.enlarged else enlarging(self.tab, plot_key)


def enlarging(tab: str, plot_key: str) -> str:
    """The `shown_plot` that shows one plot of a tab alone."""
    return f"{tab}{_SEPARATOR}{plot_key}"


def choose_pages(pages: Sequence[Page], shown_plot: str | None, options: Mapping[str, Any]) -> PageChoice:
    """Find the pages to show. A key that is unknown, or whose page the options rule out, gives the first page."""
    tab, _, enlarged = (shown_plot or "").partition(_SEPARATOR)
    computed = [page for page in pages if page.agrees_with(options)] or list(pages)
    if tab == ALL_PLOTS and len(together := [page for page in computed if page.in_all]) > 1:
        return PageChoice(tab, tuple(together), enlarged)
    for page in computed:
        if page.key == tab:
            return PageChoice(tab, (page,), enlarged)
    return PageChoice(computed[0].key, (computed[0],)) if computed else PageChoice()


def options_for_tab(pages: Sequence[Page], tab: str, options: Mapping[str, Any]) -> Mapping[str, Any] | None:
    """The options that must change for a tab to show, or None if there is no such tab."""
    if tab != ALL_PLOTS:
        return next((page.sets for page in pages if page.key == tab), None)
    candidates: list[Mapping[str, Any]] = [{}, *(page.sets for page in pages)]
    return next((sets for sets in candidates if choose_pages(pages, tab, {**options, **sets}).tab == tab), None)


def options_without_control(pages: Sequence[Page], shown: Collection[Page]) -> set[str]:
    """The options that the tabs set, and those that concern only pages that are not shown."""
    elsewhere = {name for page in pages for name in page.uses} - {name for page in shown for name in page.uses}
    return elsewhere | {name for page in pages for name in page.sets}
