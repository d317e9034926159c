"""The values that a search tries for each setting, and a count of the work that trying them takes."""

import itertools
import math
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..base.errors import SvmLabError
from ..base.formatting import format_number
from ..data.scaling import Scaling, column_variances
from ..data.training_set import TrainingSet
from ..kernels.parser import free_parameters
from .automatic import target_spread
from .fit import Fit
from .nu import largest_nu
from .setting_parameters import PARAMETERS
from .settings import Settings
from .tuning_record import Choice

Cell = tuple[int, ...]  # an index into each axis

_MOST_VALUES = 13
_FINE_VALUES = 9
_NU_SHARES = (0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)  # of the largest feasible nu
# Work is counted in units of about a nanosecond, so that a search repeats exactly on any computer.
WORK_PER_SECOND = 1e9
PROBLEM_WORK = 1.5e6  # of setting up and checking one binary problem, however small


@dataclass(frozen=True)
class GridAxis:
    """The values of one setting, in rising order."""

    name: str
    values: tuple[float, ...]
    likeliest: float  # by a rule of thumb, which sees neither the labels nor the present settings
    stride: int = 2  # between the values of a coarse search
    ends_at_limit: bool = False  # the last value is about the largest that the setting can take

    @property
    def start(self) -> int:
        return int(np.abs(np.log(self.values) - math.log(self.likeliest)).argmin())

    def between(self, low: float | None, high: float | None) -> "GridAxis":
        """The axis over another range. An end that is None stays where it is."""
        if low is None and high is None:
            return self
        low, high = low or self.values[0], high or self.values[-1]
        if low > high:
            raise SvmLabError(
                f"The range of {PARAMETERS[self.name].title} runs from {format_number(low)} down to "
                f"{format_number(high)}. Give a lower end that is below the upper end."
            )
        values: tuple[float, ...]
        if PARAMETERS[self.name].kind == "integer":
            values = tuple(range(math.ceil(low), max(math.ceil(low), math.floor(min(high, 1e3))) + 1))
        else:
            values = _spread(low, high)
        return GridAxis(self.name, tuple(map(PARAMETERS[self.name].check, values)), self.likeliest, self.stride)


def _spread(low: float, high: float) -> tuple[float, ...]:
    """Half decades where they reach both ends in a fair number of steps, and otherwise equal ratios."""
    usual = half_decades(math.floor(math.log10(low)), math.ceil(math.log10(high)))
    usual = [value for value in usual if low <= value <= high]
    if 5 <= len(usual) <= _MOST_VALUES and (usual[0], usual[-1]) == (low, high):
        return tuple(usual)
    inner = np.geomspace(low, high, _MOST_VALUES if high > 1e4 * low else _FINE_VALUES)[1:-1]
    rounded = {float(f"{value:.2g}") for value in inner}
    return tuple(sorted({low, high, *(value for value in rounded if low < value < high)}))


def half_decades(first: int, last: int) -> list[float]:
    """1, 3, 10, 30 and so on, from one power of ten to another."""
    return [float(f"{digit}e{power}") for power in range(first, last + 1) for digit in (1, 3)][:-1]


def searchable(settings: Settings) -> list[str]:
    """The settings that can be searched, of those that affect this model."""
    names = ["C"] if settings.uses_cost else []
    if settings.uses_nu:
        names.append("nu")
    names += [name for name in ("degree", "gamma") if name in free_parameters(settings.kernel)]
    return [*names, "epsilon"] if settings.uses_epsilon else names


def standard_axis(name: str, sample: TrainingSet, settings: Settings) -> GridAxis:
    """Gamma follows the variance of the scaled features. In regression, C and epsilon follow the target's units."""
    if name == "degree":
        return GridAxis(name, tuple(range(1, 7)), 2, stride=1)
    if name == "gamma":
        return _axis_about(name, 1 / total_variance(sample, settings), -2, 2)
    if name == "nu":
        largest = largest_nu(sample, settings)
        values = tuple(float(f"{share * largest:.2g}") for share in _NU_SHARES)
        return GridAxis(name, values, 0.4 * largest, ends_at_limit=True)
    spread = target_spread(sample) if sample.task.is_regression else 1.0
    spread = spread if spread > 1e-90 else 1.0
    if name == "epsilon":
        return _axis_about(name, spread / 10, -1, 1)
    return _axis_about(name, spread if settings.loss_function.has_svm_dual else 1.0, -2, 4)


def total_variance(sample: TrainingSet, settings: Settings) -> float:
    """The sum of the scaled features' variances, or 1 where they are all constant."""
    scaling = sample.scaling or Scaling.learn(settings.scale, sample.X, sample.weights)
    variance = float(column_variances(scaling.apply(sample.X), sample.weights).sum())
    return variance if variance > 1e-290 else 1.0


def _axis_about(name: str, likeliest: float, below: int, above: int) -> GridAxis:
    power = round(math.log10(likeliest))
    power = min(power, 96) if name == "C" else power  # C has an upper limit
    return GridAxis(name, tuple(half_decades(power + below, power + above)), likeliest)


@dataclass(frozen=True)
class Grid:
    """Every combination of the values of some settings."""

    axes: tuple[GridAxis, ...]

    @classmethod
    def standard(cls, sample: TrainingSet, settings: Settings, fixed: Collection[str] = ()) -> "Grid":
        axes = {name: standard_axis(name, sample, settings) for name in searchable(settings) if name not in fixed}
        if "C" in axes and settings.has_linear_kernel:
            # Multiplying the features by s has the effect of multiplying C by s squared.
            variance = total_variance(sample, settings) / sample.X.shape[1]
            axes["C"] = _axis_about("C", max(axes["C"].likeliest / variance, 1e-290), -3, 3)
        return cls(tuple(axes.values()))

    @cached_property
    def start(self) -> Cell:
        return tuple(axis.start for axis in self.axes)

    @cached_property
    def cells(self) -> list[Cell]:
        """All of them, the likeliest first."""
        start, cells = self.start, itertools.product(*(range(len(axis.values)) for axis in self.axes))
        return sorted(cells, key=lambda cell: self.distance(cell, start))

    @cached_property
    def coarse_cells(self) -> set[Cell]:
        """Those that are whole strides from the start."""
        strides, start = [axis.stride for axis in self.axes], self.start
        return {cell for cell in self.cells if not (np.subtract(cell, start) % strides).any()}

    def distance(self, first: Cell, second: Cell) -> float:
        """In strides, squared."""
        return sum(((a - b) / axis.stride) ** 2 for a, b, axis in zip(first, second, self.axes, strict=True))

    def best(self, losses: Collection[tuple[Cell, float]]) -> Cell:
        """The cell of least loss, and among equals the nearest to the start."""
        start = self.start
        ranked = ((float(f"{loss:.10g}"), self.distance(cell, start), cell) for cell, loss in losses)
        return min(ranked)[2] if losses else start

    def next_cell(self, losses: Collection[tuple[Cell, float]], coarse: bool) -> Cell | None:
        """The untried cell nearest to the best so far.

        With `coarse`, the order is: the best cell's coarse neighbours, its fine ones, and the other coarse cells.
        """
        best, tried = self.best(losses), {cell for cell, _ in losses}

        def priority(cell: Cell) -> float:
            distance = self.distance(cell, best)
            if not coarse or cell in self.coarse_cells:
                return distance
            return distance + (1 if distance <= 0.25 else 1000)

        return min((cell for cell in self.cells if cell not in tried), key=priority, default=None)

    def choice(self, cell: Cell) -> Choice:
        return {axis.name: axis.values[index] for axis, index in zip(self.axes, cell, strict=True)}


def describe_choice(choice: Choice) -> str:
    """Such as "C = 10, γ = 0.3"."""
    titles = {name: PARAMETERS[name].title for name in choice}
    return ", ".join(
        f"{title.lower() if len(title) > 1 else title} = {format_number(choice[name])}"
        for name, title in titles.items()
    )


def work_of(fit: Fit) -> float:
    """An estimate of the work that a fit took, from its kernel values and iterations."""
    work = 0.0
    for binary in fit.binary_fits:
        rows, columns = len(binary.rows), fit.sample.X.shape[1]
        support = np.count_nonzero(binary.solution.coef)
        work += PROBLEM_WORK + rows * (support * (16 + columns / 2) + 2 * binary.solution.iterations)
    return float(work)
