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
from .sheet import LabFrame


class LabHost(QWidget):
    def __init__(self, store: Store, canvas: ScenePlot) -> None:
        super().__init__()
        self.store, self.canvas = store, canvas
        self.lab: Lab | None = None
        self.sheet: LabFrame | None = None
        self.result: LabResult | None = None
        self.options: dict[str, Any] = {}
        self.setObjectName("paper")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)

    def open(self, lab: Lab | None, options: Mapping[str, Any]) -> None:
        self.clear(lab, options)
        for _ in self.building():
            pass

    def clear(self, lab: Lab | None, options: Mapping[str, Any]) -> None:
        """Drop the sheet. From here on `lab` takes options, though it has no sheet until `building` ends."""
        clear_layout(self._layout)
        self.lab, self.sheet, self.options = lab, None, dict(options)
        self.show_result(None)

    def building(self) -> Iterator[None]:
        if self.lab is None:
            self.show_options()
            return
        view, theme = VIEWS[self.lab.name](self), self.store.choices.theme
        sheet = LabFrame(self.lab, view, theme, self.set_option, self.use_example, self.cancel)
        sheet.hide()
        self._layout.addWidget(sheet)
        yield
        yield from view.build() or ()
        yield
        self.sheet = sheet
        sheet.dress(self.store.choices)
        self.show_options()
        yield
        sheet.show()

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
        if self.sheet is not None:
            self.sheet.show_options(self.options)
        self.store.choose(style=CanvasStyle() if self.sheet is None else self.sheet.view.canvas_style())

    def show_result(self, result: LabResult | None) -> None:
        self.result = result
        self.redraw()

    def redraw(self) -> None:
        """Draw the last result again."""
        canvas = self.canvas
        canvas.underlay.clear()
        canvas.overlay.clear()
        canvas.handles, canvas.lab_legend_entries = [], []
        if self.sheet is not None and self.result is not None:
            for plot in self.sheet.view.findChildren(Plot):
                plot.drawing.clear()
            self.sheet.show_result(self.result)
            self.sheet.view.show_result(self.result)
        canvas.refresh_legend()
