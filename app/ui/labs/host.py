"""Shows one lab's results beside a picture of the canvas. `pane.LabPane` makes it live."""

from collections.abc import Iterator, Mapping
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QVBoxLayout, QWidget

from ...engine.labs import Lab, LabResult
from ..canvas.scene_plot import ScenePlot
from ..plots.plot import Plot
from ..store import CanvasStyle, Store
from ..widgets import clear_layout
from . import VIEWS
from .frame import LabFrame


class LabHost(QWidget):
    """Holds one lab's frame, options and result. It is the `LabContext` of the lab's view."""

    def __init__(self, store: Store, canvas: ScenePlot) -> None:
        super().__init__()
        self.store, self.canvas = store, canvas
        self.lab: Lab | None = None
        self.frame: LabFrame | None = None
        self.result: LabResult | None = None
        self.options: dict[str, Any] = {}
        self.setObjectName("paper")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)

    @property
    def in_figure(self) -> bool:
        return self.frame is not None and self.frame.form.isHidden()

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
        view, theme = VIEWS[self.lab.name](self, self), self.store.view_state.theme
        frame = LabFrame(self.lab, view, theme, self.set_option, self.use_example, self.cancel)
        frame.hide()
        self._layout.addWidget(frame)
        yield
        yield from view.build() or ()
        yield
        self.frame = frame
        frame.apply_view_state(self.store.view_state)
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

    def use_example(self) -> None:
        if self.lab is not None and self.lab.example is not None:
            self.store.commit(self.lab.example(), "Use example points", replaces=True)

    def compute(self) -> None:
        """Only a live pane computes."""

    def cancel(self) -> None:
        """Only a live pane has anything to cancel."""

    def show_options(self) -> None:
        if self.frame is not None:
            self.frame.show_options(self.options)
        self.store.set_view_state(style=CanvasStyle() if self.frame is None else self.frame.view.canvas_style())

    def show_option_value(self, name: str, value: Any) -> None:
        if self.frame is not None:
            self.frame.form.controls[name].show_value(value)

    def set_playback_visible(self, visible: bool) -> None:
        if self.frame is not None and self.frame.playback is not None:
            self.frame.playback.setVisible(visible)

    def show_result(self, result: LabResult | None) -> None:
        self.result = result
        self.redraw()

    def redraw(self) -> None:
        """Draw the last result again."""
        canvas = self.canvas
        canvas.underlay.clear()
        canvas.overlay.clear()
        canvas.handles, canvas.lab_legend_entries = [], []
        if self.frame is not None and self.result is not None:
            for plot in self.frame.view.findChildren(Plot):
                plot.drawing.clear()
            self.frame.show_result(self.result)
            self.frame.view.show_result(self.result)
        canvas.refresh_legend()
