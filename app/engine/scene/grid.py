"""The squared paper of the canvas: round steps that suit the zoom, and snapping to them."""

import math
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats
from .field import Viewport

_SMALLEST_CELL = 20.0  # pixels, before the theme's zoom
_WHOLE_SPAN = 3.0  # an axis that shows this many units has no finer step than 1, as on a textbook's squared paper


class GridStep(NamedTuple):
    """A step of `digit` × 10^`exponent`. The digit is 1 or 5, so a step below 1 reaches every whole number."""

    digit: int
    exponent: int

    @classmethod
    def at_least(cls, least: float) -> "GridStep":
        exponent = math.floor(math.log10(least))
        steps = cls(1, exponent), cls(5, exponent), cls(1, exponent + 1)
        return next(step for step in steps if step.size >= least)

    @property
    def size(self) -> float:
        return self.times(1)

    def times(self, count: int) -> float:
        """The number that one gets by typing it: 0.3, and not 3 × 0.1."""
        return float(f"{count * self.digit}e{self.exponent}")

    def nearest(self, value: float) -> float:
        return self.times(round(value / self.size))

    def lines(self, low: float, high: float) -> tuple[Floats, Floats]:
        """The minor lines in a range, and the major ones, which are at multiples of the next power of ten."""
        first, last = math.ceil(low / self.size), math.floor(high / self.size)
        counts = range(first, last + 1)
        values = np.array([self.times(count) for count in counts])
        major = np.array([count * self.digit % 10 == 0 for count in counts], dtype=bool)
        return values[~major], values[major]


def grid_steps(view: Viewport, zoom: float = 1.0) -> tuple[GridStep, GridStep]:
    """The step of each axis. Equal axes get equal steps, even where rounding makes their pixels differ slightly."""
    across, up = view.pixel.tolist()
    width, height = view.right - view.left, view.top - view.bottom
    if math.isclose(across, up, rel_tol=0.02):
        return (step := _step(up * zoom, max(width, height))), step
    return _step(across * zoom, width), _step(up * zoom, height)


def _step(pixel: float, span: float) -> GridStep:
    return GridStep.at_least(max(pixel * _SMALLEST_CELL, float(span >= _WHOLE_SPAN)))


def snap(point: Floats, steps: tuple[GridStep, GridStep]) -> Floats:
    """The crossing of the grid that is nearest to `point`."""
    return np.array([step.nearest(value) for step, value in zip(steps, point.tolist(), strict=True)])
