"""Drawing and painting by turns, since a lab's plots all in one go would stall the window."""

from collections import deque
from collections.abc import Callable, Iterator

from PySide6.QtCore import QObject

from ..runtime.scheduling import StepRunner
from .paint_errors import catch_paint_errors
from .plot import Plot


class RepaintQueue(StepRunner):
    """A plot that waits already keeps its place, and so does drawing, so that a drag starves none of them."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._waiting: deque[Plot | None] = deque()  # None is the turn of `_draw`
        self._draw: Callable[[], None] | None = None

    def draw(self, draw: Callable[[], None]) -> None:
        """Call it once the plots that wait are painted, in place of any earlier one."""
        self._draw = draw
        self._enter(None)

    def hold(self, plot: Plot) -> None:
        """Call it before drawing on the plot."""
        if plot not in self._waiting:
            plot.defer_painting(True)
        self._enter(plot)

    def release_all(self) -> None:
        """Drop the drawing that waits, and let all plots paint."""
        self.stop()
        self._draw = None
        while self._waiting:
            if (plot := self._waiting.popleft()) is not None:
                plot.defer_painting(False)

    def _enter(self, entry: Plot | None) -> None:
        if entry not in self._waiting:
            self._waiting.append(entry)
        if not self.busy:
            self.start(self._turns())

    def _turns(self) -> Iterator[None]:
        while self._waiting:
            if (plot := self._waiting[0]) is not None and plot.isVisible() and plot.update_layout():
                yield
            self._waiting.popleft()
            if plot is not None:
                plot.defer_painting(False)
            elif (draw := self._draw) is not None:
                self._draw = None
                catch_paint_errors(draw)()  # or its fault would leave the canvas held for ever
            if plot is None or plot.isVisible():
                yield
