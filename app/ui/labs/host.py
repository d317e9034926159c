"""Shows one lab's results beside a picture of the canvas. `pane.LabPane` makes it live."""

from collections.abc import Iterator, Mapping
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QVBoxLayout, QWidget

from ...engine.labs import Lab, LabResult
from ..canvas.scene_plot import ScenePlot
from ..plots.plot import Plot
from ..scrolling import ScrollingPage
from ..store import Store
from ..view_state import CanvasStyle
from ..widgets import clear_layout
from . import VIEWS
from .frame import LabFrame
from .pages import options_for_tab


class LabHost(QWidget):
    """Holds one lab's frame, options and result. It is the `LabContext` of the lab's view."""

    def __init__(self, store: Store, canvas: ScenePlot, in_figure: bool = False) -> None:
        super().__init__()
        self.store, self.canvas, self.in_figure = store, canvas, in_figure
        self.lab: Lab | None = None
        self.frame: LabFrame | None = None
        self.result: LabResult | None = None
        self.options: dict[str, Any] = {}
        self.setObjectName("paper")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._page: QWidget = self
        if not in_figure:
            self._layout.addWidget(scrolling := ScrollingPage())
            self._page, self._layout = scrolling.page, scrolling.column

    def open(self, lab: Lab | None, options: Mapping[str, Any]) -> None:
        self.clear(lab, options)
        for _ in self.build_stepwise():
            pass

    def clear(self, lab: Lab | None, options: Mapping[str, Any]) -> None:
        """Drop the frame. `lab` takes options at once, though it has no frame until `build_stepwise` ends."""
        clear_layout(self._layout)
        self.lab, self.frame, self.options = lab, None, dict(options)
        self.show_result(None)

    def build_stepwise(self) -> Iterator[None]:
        """Make the frame and the view of `lab`, yielding wherever the window may answer input."""
        if self.lab is None:
            self.show_options()
            return
        view = VIEWS[self.lab.name](self, self._page)
        view.page_area.plot_choice_requested.connect(self._show_plot)
        frame = LabFrame(self.lab, view, self)
        frame.hide()
        self._layout.addWidget(frame)
        yield
        yield from view.build() or ()
        yield
        self.frame = frame
        frame.adopt_view()
        self.show_options()
        yield
        frame.show()

    def set_option(self, name: str, value: Any) -> None:
        self.set_options(**{name: value})

    def set_options(self, **values: Any) -> None:
        """Change some options, and compute again."""
        if self.lab is not None and self.options | values != self.options:
            self.options = self.lab.options(self.options | values)
            self.show_options()
            self.compute()

    def choose_tab(self, key: str) -> None:
        """Show a page or all of them, with any options that this needs."""
        if self.frame is not None:
            self.set_options(**options_for_tab(self.frame.view.available_pages(), key, self.options) or {})
            self._show_plot(key)

    def toggle_curve(self, key: str) -> None:
        self.store.set_view_state(hidden_curves=self.store.view_state.hidden_curves ^ {key})

    def reveal(self) -> None:
        self.store.set_view_state(solution_hidden=False)

    def use_example(self) -> None:
        if self.lab is not None and self.lab.example is not None:
            self.store.commit(self.lab.example(), "Use example points", replaces=True)

    def compute(self) -> None:
        """Only a live pane computes."""

    def cancel(self) -> None:
        """Only a live pane has anything to cancel."""

    def show_options(self) -> None:
        if self.frame is not None:
            self.frame.show_option_values()
            self.frame.refresh()
        self.store.set_view_state(style=CanvasStyle() if self.frame is None else self.frame.view.canvas_style())

    def show_option_value(self, name: str, value: Any) -> None:
        if self.frame is not None:
            self.frame.form.controls[name].show_value(value)

    def set_playback_visible(self, visible: bool) -> None:
        if self.frame is not None:
            self.frame.wants_playback = visible

    def show_result(self, result: LabResult | None) -> None:
        self.result = result
        self.redraw()

    def redraw(self) -> None:
        """Draw the last result again."""
        canvas = self.canvas
        canvas.underlay.clear()
        canvas.overlay.clear()
        canvas.handles, canvas.lab_legend_entries = [], []
        hidden_curves = self.store.view_state.hidden_curves
        canvas.set_hidden_curves(hidden_curves)
        canvas.underlay.hidden_series = canvas.overlay.hidden_series = hidden_curves
        if self.frame is not None and self.result is not None:
            self._draw_view(self.frame, self.result)
        canvas.refresh_legend()

    def _draw_view(self, frame: LabFrame, result: LabResult) -> None:
        frame.refresh()
        for plot in frame.view.findChildren(Plot):
            plot.drawing.clear()
            plot.set_hidden_curves(self.store.view_state.hidden_curves)
        frame.show_result(result)
        if not frame.view.is_concealed:
            frame.view.show_result(result)
            frame.refresh()  # the view may have added plots, or changed what applies
            for plot in frame.view.findChildren(Plot):
                plot.on_legend_click = self.toggle_curve

    def _show_plot(self, shown_plot: str) -> None:
        self.store.set_view_state(shown_plot=shown_plot)
