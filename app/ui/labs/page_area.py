"""Puts a lab's chosen pages on screen, or one enlarged plot in place of them."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QToolButton, QVBoxLayout, QWidget

from ..plots.plot import Plot
from ..theme import Theme
from ..widgets import icon, set_help
from .pages import Page, PageChoice
from .tiles import TileGrid

# A plot with more room gets larger type and lines, so that it reads from further away.
_LONE_ZOOM, _ENLARGED_ZOOM = 1.2, 1.4
_HEIGHT_FOR_LONE_ZOOM = 660  # of the window
_LEAST_LONE_HEIGHT, _LEAST_HEIGHT = 130, 85  # of a plot's data, before the theme's zoom; the lab scrolls for it
_BUTTON_PIXELS = 18


class PageArea(QWidget):
    """Holds the pages in the middle of `grid`, whose other cells are for widgets that stay beside all pages."""

    plot_choice_requested = Signal(str)  # a value for `ViewState.shown_plot`

    def __init__(self, theme: Theme, parent: QWidget, in_figure: bool) -> None:
        super().__init__(parent)
        self.pages: list[Page] = []
        self.choice = PageChoice()
        self.plots: dict[str, Plot] = {}  # of the pages that have been shown
        self.enlarged: Plot | None = None
        self.magnifies = True  # a plot that has the lab to itself; a figure with a given type size does not
        self.titles_lone_plot = in_figure  # on screen, its tab names it
        self._theme, self._in_figure = theme, in_figure
        self._body, self._tiles = QWidget(), TileGrid()
        self._placeholder: QWidget | None = None  # keeps the enlarged plot's place in its page
        self.grid = QGridLayout(self._body)
        self.grid.setSpacing(4)
        self._column = QVBoxLayout(self)
        self._column.addWidget(self._body)
        for layout in (self.grid, self._column):
            layout.setContentsMargins(0, 0, 0, 0)

    def add(self, page: Page) -> None:
        if not self.pages:
            self.grid.addWidget(self._tiles, 1, 1)
            self.grid.setRowStretch(1, 1)
            self.grid.setColumnStretch(1, 1)
        self.pages.append(page)
        page.widget.setParent(self._tiles)
        page.widget.hide()

    def show_choice(self, choice: PageChoice) -> None:
        """Lay out the chosen pages. Call it again after a view has drawn, since that may add or hide plots."""
        if choice != self.choice or not self._enlargement_holds():
            self._restore_plot()
        self.choice = choice
        self._tiles.show_tiles([page.widget for page in choice.pages])
        for page in choice.pages:
            self._adopt_plots(page)
        plot = self.plots.get(choice.enlarged)
        if self.enlarged is None and plot is not None and plot.isVisibleTo(self._body):
            self._enlarge(plot)
        self._style_plots()

    def _adopt_plots(self, page: Page) -> None:
        """Give each new plot of a page its key and its button."""
        for key, plot in page.plots().items():
            if plot in self.plots.values():
                continue
            self.plots[key] = plot
            if not self._in_figure:
                # Or a page with wrapped text would ask its scroll area for the height that each plot has now.
                plot.setSizePolicy(plot.sizePolicy().horizontalPolicy(), QSizePolicy.Policy.Ignored)
                plot.set_corner_button(self._make_button(key))
                self._label_button(plot, enlarged=False)

    def _make_button(self, key: str) -> QToolButton:
        button, side = QToolButton(), round(_BUTTON_PIXELS * self._theme.zoom)
        button.setStyleSheet("padding: 0;")
        button.setFixedSize(side, side)
        button.setIconSize(QSize(side, side) * 0.8)
        button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        button.clicked.connect(partial(self._toggle, key))
        return button

    def _toggle(self, key: str) -> None:
        choice = self.choice if self.enlarged is not None else replace(self.choice, enlarged="")
        self.plot_choice_requested.emit(choice.toggled(key))

    def _label_button(self, plot: Plot, *, enlarged: bool) -> None:
        if (button := plot.corner_button) is None:
            return
        button.setIcon(icon("arrow-collapse" if enlarged else "arrow-expand", self._theme.muted))
        if enlarged:
            set_help(button, "Restore the plot", "Return the plot to its usual size.")
        else:
            set_help(button, "Enlarge the plot", "Enlarge this plot to fill the lab.")

    def _style_plots(self) -> None:
        """Scale each plot to its room, and title those that no tab names."""
        lone = self.choice.pages[0].widget if len(self.choice.pages) == 1 else None
        shown = lone.tiles if isinstance(lone, TileGrid) else [lone]
        is_low = not self._in_figure and self.window().height() < _HEIGHT_FOR_LONE_ZOOM
        for plot in self.plots.values():
            is_alone = shown == [plot]
            factor = _ENLARGED_ZOOM if plot is self.enlarged else _LONE_ZOOM if is_alone and not is_low else 1.0
            if not self._in_figure and (plot.axis or plot is lone):
                plot.keep_data_height((_LEAST_LONE_HEIGHT if plot is lone else _LEAST_HEIGHT) * self._theme.zoom)
            if plot.theme.zoom != (zoom := self._theme.zoom * (factor if self.magnifies else 1.0)):
                plot.set_theme(replace(self._theme, zoom=zoom))
        for page in self.choice.pages:
            if isinstance(page.widget, Plot):
                named_by_tab = page.widget is lone and not self.titles_lone_plot
                page.widget.set_default_title("" if named_by_tab else page.title)

    def _enlargement_holds(self) -> bool:
        """False once the view has hidden the enlarged plot, or has laid it out again."""
        return self.enlarged is None or (self.enlarged.parentWidget() is self and not self.enlarged.isHidden())

    def _enlarge(self, plot: Plot) -> None:
        parent, placeholder = plot.parentWidget(), QWidget()
        if parent is None or (layout := parent.layout()) is None or layout.replaceWidget(plot, placeholder) is None:
            return
        self.enlarged, self._placeholder = plot, placeholder
        self._body.hide()
        self._column.addWidget(plot)
        plot.show()
        self._label_button(plot, enlarged=True)

    def _restore_plot(self) -> None:
        plot, placeholder = self.enlarged, self._placeholder
        if plot is None or placeholder is None:
            return
        self.enlarged = self._placeholder = None
        parent, was_hidden = placeholder.parentWidget(), plot.isHidden()
        if plot.parentWidget() is self and parent is not None and (layout := parent.layout()) is not None:
            plot.setParent(parent)
            layout.replaceWidget(placeholder, plot)
            plot.setVisible(not was_hidden)
        placeholder.hide()
        placeholder.deleteLater()
        self._body.show()
        self._label_button(plot, enlarged=False)
