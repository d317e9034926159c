"""Painting one plot in each turn of the event loop, since all of a lab's plots at once would stall the window."""

from collections import deque
from collections.abc import Callable, Iterator

from PySide6.QtCore import QObject

from ..runtime.scheduling import StepRunner
from .paint_errors import catch_paint_errors
from .plot import Plot


class RepaintQueue(StepRunner):
    """Plots that wait to paint, in order. Whatever already waits keeps its place, so that a drag starves none."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._waiting: deque[Plot | None] = deque()  # None is the turn of `_draw`
        self._draw: Callable[[], None] | None = None

    def draw(self, draw: Callable[[], None]) -> None:
        """Call `draw` once the waiting plots are painted, in place of any earlier function."""
        self._draw = draw
        self._enqueue(None)

    def hold(self, plot: Plot) -> None:
        """Defer the plot's painting until its turn. Call this before drawing on it."""
        if plot not in self._waiting:
            plot.defer_painting(True)
        self._enqueue(plot)

    def release_all(self) -> None:
        """Drop the drawing that waits, and let all plots paint."""
        self.stop()
        self._draw = None
        while self._waiting:
            if (plot := self._waiting.popleft()) is not None:
                plot.defer_painting(False)

    def _enqueue(self, entry: Plot | None) -> None:
        if entry not in self._waiting:
            self._waiting.append(entry)
        if not self.busy:
            self.start(self._paint_stepwise())

    def _paint_stepwise(self) -> Iterator[None]:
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
