"""Keeps the axes of a figure still while a slider moves."""

from collections.abc import Iterator
from typing import NamedTuple

from PySide6.QtCore import QCoreApplication, QEvent

from ...canvas.scene_plot import ScenePlot
from ...plots.plot import Plot
from ..widget import FigureWidget

_MOST_GROWTH = 2.5  # of an axis, beyond which the step's own picture would be too small to make its point
_FEWEST_FRAMES = 5

_Range = tuple[float, float]


class _AxisKey(NamedTuple):
    """An axis that changes its title shows another quantity, which gets a range of its own."""

    plot: Plot
    direction: int  # 0 for horizontal
    title: str


class StillAxes:
    """`record` every frame, `choose_frames`, and then `hold` each before it is painted. The canvas keeps its range."""

    def __init__(self, figure: FigureWidget) -> None:
        self._figure = figure
        self._frames: dict[float, dict[_AxisKey, _Range]] = {}
        self._held: dict[_AxisKey, _Range] = {}

    def record(self, value: float) -> None:
        for plot in self._figure.findChildren(Plot):
            plot.keeps_legend_room = True
        self._frames[value] = dict(self._ranges())

    def choose_frames(self, start: float, *, keep_all: bool) -> list[float]:
        """The values of the frames that can share axes with the step's own picture, which comes first."""
        own = self._frames[start]

        def growth(value: float) -> float:
            shared = ((own[key], other) for key, other in self._frames[value].items() if key in own)
            return max((_length(_union(first, other)) / _length(first) for first, other in shared), default=1.0)

        ranked = enumerate(sorted(self._frames, key=lambda value: (value != start, growth(value))))
        chosen = [value for rank, value in ranked if keep_all or rank < _FEWEST_FRAMES or growth(value) <= _MOST_GROWTH]
        for value in chosen:
            for key, shown in self._frames[value].items():
                self._held[key] = _union(shown, self._held.get(key, shown))
        return [value for value in self._frames if value in chosen]

    def hold(self) -> None:
        shown = dict(self._ranges())
        for plot in {key.plot for key in shown}:
            x, y = (self._held.get(key, own) for key, own in shown.items() if key.plot is plot)
            if [list(x), list(y)] != plot.box.viewRange():
                plot.box.setRange(xRange=x, yRange=y, padding=0)
        QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)  # other ticks may need a wider axis

    def _ranges(self) -> Iterator[tuple[_AxisKey, _Range]]:
        for plot in self._figure.findChildren(Plot):
            if plot.isVisible() and not isinstance(plot, ScenePlot):
                for direction, (low, high) in enumerate(plot.box.viewRange()):
                    yield _AxisKey(plot, direction, plot.labels[direction]), (low, high)


def _union(first: _Range, second: _Range) -> _Range:
    return min(first[0], second[0]), max(first[1], second[1])


def _length(shown: _Range) -> float:
    return shown[1] - shown[0]
