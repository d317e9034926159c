"""What a lab's view is given, and what it may do."""

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, ClassVar

from PySide6.QtWidgets import QGridLayout, QWidget

from ...engine.document.document import Document
from ..plots.drawing import Drawing
from ..plots.legend import LegendEntry
from ..plots.plot import Plot
from ..store import CanvasStyle

if TYPE_CHECKING:
    from .host import LabHost


class LabView(QWidget):
    """The plots of one lab. It is built anew for each theme, and keeps its state in the lab's options.

    The pane round it shows the title, the prompt, a control for each option, Play, the readout and the conclusion.
    """

    name: ClassVar[str]
    order: ClassVar[int] = 0

    def __init__(self, pane: "LabHost") -> None:
        super().__init__(pane)
        self.pane, self.theme = pane, pane.store.choices.theme
        self.grid = QGridLayout(self)
        self.grid.setContentsMargins(0, 0, 0, 0)
        self.grid.setSpacing(4)

    def build(self) -> Iterator[None] | None:
        """Make the plots and put them in `grid`. With more than a few, yield between them to let the window answer."""
        raise NotImplementedError

    def show_result(self, result: Any) -> None:
        """Draw a result or a preview. The plots of `add_plot` and the canvas's drawings were just cleared."""
        raise NotImplementedError

    def probe(self, x: float, y: float) -> None:
        """The pointer is at this place on the canvas. Call `pane.redraw` to show something for it."""

    def hidden_options(self) -> set[str]:
        """Those that get no control just now: they don't apply, or the view sets them itself."""
        return set()

    def canvas_style(self) -> CanvasStyle:
        return CanvasStyle()

    @property
    def options(self) -> Mapping[str, Any]:
        return self.pane.options

    @property
    def document(self) -> Document:
        """Today's, which may be newer than the result's."""
        return self.pane.store.document

    @property
    def underlay(self) -> Drawing:
        """On the canvas, under the points."""
        return self.pane.canvas.underlay

    @property
    def overlay(self) -> Drawing:
        """On the canvas, over the points."""
        return self.pane.canvas.overlay

    def add_plot(
        self,
        row: int,
        column: int,
        x_label: str,
        y_label: str,
        title: str = "",
        span: tuple[int, int] = (1, 1),
        **kind: bool,
    ) -> Plot:
        """`kind` is log_x, log_y or bare."""
        plot = Plot(self.theme, x_label, y_label, title, **kind)
        self.grid.addWidget(plot, row, column, *span)
        return plot

    def add_handle(self, place: tuple[float, float], pulled: Callable[[float, float], None]) -> None:
        """Let the user drag something that `show_result` drew on the canvas at `place`."""
        self.pane.canvas.handles.append((place, pulled))

    def add_canvas_legend_entry(self, key: LegendEntry) -> None:
        """Name in the canvas's legend something that `show_result` drew there."""
        self.pane.canvas.lab_legend_entries.append(key)
