"""The base class of the labs' views, and the interface that they are handed."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any, ClassVar, Protocol

from PySide6.QtWidgets import QVBoxLayout, QWidget

from ...engine.document.document import Document
from ...engine.labs import Lab, LabResult
from ..canvas.scene_plot import ScenePlot
from ..plots.drawing import Drawing
from ..plots.legend import LegendEntry
from ..plots.plot import Plot
from ..store import Store
from ..view_state import CanvasStyle
from .page_area import PageArea
from .pages import Page


class LabContext(Protocol):
    """All that a view may ask of whatever shows it. `LabView` documents each member."""

    store: Store
    canvas: ScenePlot
    options: dict[str, Any]
    result: LabResult | None
    lab: Lab | None
    in_figure: bool

    def set_options(self, **values: Any) -> None: ...
    def show_options(self) -> None: ...
    def show_option_value(self, name: str, value: Any) -> None: ...
    def set_playback_visible(self, visible: bool) -> None: ...
    def redraw(self) -> None: ...


class LabView(QWidget):
    """The plots of one lab. It is built anew for each theme, and keeps its state in the lab's options.

    The frame round it shows the title, the formula, a tab for each page, a control for each option, Play, the readout,
    the conclusion and the prompt.
    """

    name: ClassVar[str]
    prompt: ClassVar[str]  # follows "Try this:"
    order: ClassVar[int] = 0
    frames_per_second: ClassVar[int] = 5  # of playback and of a GIF, until the user chooses
    playback_symbol: ClassVar[str] = ""  # names the field beside the playback slider, in place of the option's title
    rare_options: ClassVar[Collection[str]] = ()  # folded away behind "More options"
    formula_lines: ClassVar[float] = 1.5  # the height of the formula
    draws_hidden_solution: ClassVar[bool] = False  # `show_result` reads `solution_hidden`, and gives nothing away

    def __init__(self, context: LabContext, parent: QWidget) -> None:
        super().__init__(parent)
        self._context = context
        self.store, self.canvas, self.theme = context.store, context.canvas, context.store.view_state.theme
        self.page_area = PageArea(self.theme, self, context.in_figure)
        self.grid = self.page_area.grid  # the pages are at (1, 1), and widgets round them stay on every page
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.page_area)

    def build(self) -> Iterator[None] | None:
        """Add the pages, the main one first. With more than a few plots, yield between them to let input through."""
        raise NotImplementedError

    def show_result(self, result: Any) -> None:
        """Draw a result or a preview. The view's plots and the canvas's drawings were just cleared."""
        raise NotImplementedError

    def probe(self, x: float, y: float) -> None:
        """The pointer is at this place on the canvas. Call `redraw` to show something for it."""

    def show_stale(self, stale: bool) -> None:
        """Grey out, or restore, any text that shows a result. The frame fades the plots itself."""

    def heading_widgets(self) -> list[QWidget]:
        """Small buttons to put beside the title. It is asked after `build`."""
        return []

    def hidden_options(self) -> set[str]:
        """The options that get no control just now: they don't apply, or the view sets them itself."""
        return set()

    def option_choices(self, name: str) -> Mapping[str, str] | None:
        """The entries of an option's drop-down list that apply just now, or None for all of them."""
        return None

    def option_objections(self, name: str) -> Mapping[str, str]:
        """Those of `option_choices` that are disabled, each with its reason."""
        return {}

    def hidden_pages(self) -> set[str]:
        """The keys of the pages that do not apply just now. There may be no result yet."""
        return set()

    def formula(self) -> str:
        """The LaTeX to show. Typesetting is slow, so it should not change with every drag."""
        pages, lab = self.page_area.choice.pages, self._context.lab
        if len(pages) == 1 and pages[0].formula:
            return pages[0].formula
        return "" if lab is None else lab.formula

    def other_formulas(self) -> Sequence[str]:
        """Those that a click may bring next. They are typeset ahead, so that none leaves a blank."""
        return [page.formula for page in self.available_pages() if page.formula]

    def playback_label(self) -> str | None:
        """Return the text beside the playback slider for the shown result, or None for a field to type in."""
        return None

    def canvas_style(self) -> CanvasStyle:
        return CanvasStyle()

    @property
    def options(self) -> Mapping[str, Any]:
        return self._context.options

    @property
    def result(self) -> LabResult | None:
        """The result on screen."""
        return self._context.result

    @property
    def in_figure(self) -> bool:
        """Whether the controls are hidden, as in an exported figure."""
        return self._context.in_figure

    @property
    def solution_hidden(self) -> bool:
        return self.store.view_state.solution_hidden

    @property
    def is_concealed(self) -> bool:
        """Whether a notice stands in place of the view, so that the hidden solution stays hidden."""
        return self.solution_hidden and not self.draws_hidden_solution

    @property
    def shown_page(self) -> str:
        """The key of the chosen tab, which may be `ALL_PLOTS`."""
        return self.page_area.choice.tab

    def shows(self, key: str) -> bool:
        """Whether this page is on screen. A view need not draw the others."""
        return any(page.key == key for page in self.page_area.choice.pages)

    def available_pages(self) -> list[Page]:
        hidden = self.hidden_pages()
        return [page for page in self.page_area.pages if page.key not in hidden]

    def set_option(self, name: str, value: Any) -> None:
        self._context.set_options(**{name: value})

    def set_options(self, **values: Any) -> None:
        """Change some of the lab's options, and compute again."""
        self._context.set_options(**values)

    def refresh_options(self) -> None:
        """Have `hidden_options` and `canvas_style` asked again."""
        self._context.show_options()

    def show_option_value(self, name: str, value: Any) -> None:
        """Show a value in an option's control, without changing the option."""
        self._context.show_option_value(name, value)

    def set_playback_visible(self, visible: bool) -> None:
        self._context.set_playback_visible(visible)

    def redraw(self) -> None:
        """Clear the plots, and call `show_result` again."""
        self._context.redraw()

    @property
    def document(self) -> Document:
        """The present document, which may be newer than the result's."""
        return self.store.document

    @property
    def underlay(self) -> Drawing:
        """On the canvas, under the points."""
        return self.canvas.underlay

    @property
    def overlay(self) -> Drawing:
        """On the canvas, over the points."""
        return self.canvas.overlay

    def add_page(self, key: str, title: str, widget: QWidget, **details: Any) -> None:
        """Add a tab that shows `widget`. `details` are the further fields of `Page`."""
        self.page_area.add(Page(key, title, widget, **details))

    def add_plot_page(
        self,
        key: str,
        title: str,
        x_label: str = "",
        y_label: str = "",
        *,
        log_x: bool = False,
        log_y: bool = False,
        bare: bool = False,
        **details: Any,
    ) -> Plot:
        """Add a tab that shows one plot."""
        plot = Plot(self.theme, x_label, y_label, log_x=log_x, log_y=log_y, bare=bare)
        plot.setAccessibleName(title)
        self.add_page(key, title, plot, **details)
        return plot

    def add_handle(self, place: tuple[float, float], on_drag: Callable[[float, float], None]) -> None:
        """Let the user drag something that `show_result` drew on the canvas at `place`."""
        self.canvas.handles.append((place, on_drag))

    def add_canvas_legend_entry(self, entry: LegendEntry) -> None:
        """Name in the canvas's legend something that `show_result` drew there."""
        self.canvas.lab_legend_entries.append(entry)
