"""The base class of the labs' views, and the interface that they are handed."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, ClassVar, Protocol

from PySide6.QtWidgets import QGridLayout, QWidget

from ...engine.document.document import Document
from ...engine.labs import LabResult
from ..canvas.scene_plot import ScenePlot
from ..plots.drawing import Drawing
from ..plots.legend import LegendEntry
from ..plots.plot import Plot
from ..store import CanvasStyle, Store


class LabContext(Protocol):
    """All that a view may ask of whatever shows it. `LabView` documents each member."""

    store: Store
    canvas: ScenePlot
    options: dict[str, Any]
    result: LabResult | None

    @property
    def in_figure(self) -> bool: ...
    def set_options(self, **values: Any) -> None: ...
    def show_options(self) -> None: ...
    def show_option_value(self, name: str, value: Any) -> None: ...
    def set_playback_visible(self, visible: bool) -> None: ...
    def redraw(self) -> None: ...


class LabView(QWidget):
    """The plots of one lab. It is built anew for each theme, and keeps its state in the lab's options.

    The frame round it shows the title, the prompt, a control for each option, Play, the readout and the conclusion.
    """

    name: ClassVar[str]
    prompt: ClassVar[str]  # follows "Try this:"
    order: ClassVar[int] = 0
    frames_per_second: ClassVar[int] = 5  # of playback and of a GIF, until the user chooses

    def __init__(self, context: LabContext, parent: QWidget) -> None:
        super().__init__(parent)
        self._context = context
        self.store, self.canvas, self.theme = context.store, context.canvas, context.store.view_state.theme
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
        """The pointer is at this place on the canvas. Call `redraw` to show something for it."""

    def hidden_options(self) -> set[str]:
        """The options that get no control just now: they don't apply, or the view sets them itself."""
        return set()

    def playback_label(self) -> str | None:
        """Return the text beside the playback slider for the shown result, or None to count frames."""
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
        """Add a plot to `grid`. `kind` may set log_x, log_y or bare."""
        plot = Plot(self.theme, x_label, y_label, title, **kind)
        self.grid.addWidget(plot, row, column, *span)
        return plot

    def add_handle(self, place: tuple[float, float], on_drag: Callable[[float, float], None]) -> None:
        """Let the user drag something that `show_result` drew on the canvas at `place`."""
        self.canvas.handles.append((place, on_drag))

    def add_canvas_legend_entry(self, entry: LegendEntry) -> None:
        """Name in the canvas's legend something that `show_result` drew there."""
        self.canvas.lab_legend_entries.append(entry)
