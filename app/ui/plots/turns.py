"""Plots that take turns to paint, since a lab's all in one go would stall the window."""

from collections import deque
from collections.abc import Iterator

from PySide6.QtCore import QObject

from ..pacing import Paced
from .plot import Plot


class Turns(Paced):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._waiting: deque[Plot] = deque()

    def hold(self, plot: Plot, first: bool = False) -> None:
        """Call it before drawing. A plot that waits already keeps its place, so that a drag starves none."""
        if plot not in self._waiting:
            plot.set_held(True)
            self._waiting.appendleft(plot) if first else self._waiting.append(plot)
            if not self.busy:
                self.start(self._releasing())

    def _releasing(self) -> Iterator[None]:
        while self._waiting:
            plot = self._waiting[0]
            if plot.isVisible() and plot.settle():
                yield
            self._waiting.remove(plot)
            plot.set_held(False)
            if plot.isVisible():
                yield
