"""The dual of `dual.py` over the variables of one large round, solved by SMO in single precision."""

import math
from collections.abc import Generator
from enum import Enum, auto

import numpy as np

from ..base import limits
from ..base.arrays import SINGLE_EPSILON, Floats, Ints
from ..runtime.work import WorkRunner
from .band_matrix import BandMatrix
from .certificate import AIMED_GAP
from .dual import Dual
from .problem import Iterate
from .single_precision_steps import single_precision_steps

# In nanoseconds, roughly: a step's cost for each value of a kernel row, its fixed cost, and the time between yields.
_VALUE_COST, _STEP_COST, _CHUNK_COST = 0.7, 200, 1e7
_ROUGH = 0.05  # of the first violation: by then the variables outside have moved by more than is left to do inside
_MOST_BLUR = 0.02  # of the first violation: the rounding error at which single precision has failed
_SMALL_VIOLATION = 1.0  # from under this, a round seldom makes new violators


class Ending(Enum):
    OPTIMAL = auto()  # unless a variable outside the round says otherwise
    ROUGH = auto()  # another round will follow
    STALLED = auto()


def is_merged(dual: Dual) -> bool:
    """Whether a subproblem has one variable for a point's two, which it can where they share a group."""
    return dual.problem.task.is_regression and dual.groups is None


class Subproblem:
    """The working variables, padded with some that cannot move. Slopes are in units of half the targets' span."""

    def __init__(self, dual: Dual, working: Ints, layout: BandMatrix, slopes: Floats) -> None:
        self._dual, self._working, self._layout = dual, working, layout
        self._unit, self._kink = dual.unit, 0.0
        beta, low = dual.beta, dual.low
        if is_merged(dual):
            slopes, self._kink = slopes.reshape(2, -1).mean(axis=0), dual.problem.epsilon / self._unit
            beta, low = dual.per_point(beta), low[dual.points :]
        self._is_whole = len(working) == len(beta)
        self._beta, self._low, self._high = beta, low, high = [self._padded(each) for each in (beta, low, dual.high)]
        self._first_beta, self._first_slopes = beta.copy(), self._padded(slopes) / self._unit
        self._slopes = self._first_slopes.astype(np.float32)
        self._members = np.ones((1, layout.size), dtype=bool)
        if dual.groups is not None:
            self._members = self._padded(dual.groups) == np.arange(2)[:, None]
        rising, falling = np.where(beta < 0, self._kink, -self._kink), np.where(beta > 0, -self._kink, self._kink)
        self._rising = np.where(self._members & (beta < high), rising, -np.inf).astype(np.float32)
        self._falling = np.where(self._members & (beta > low), falling, np.inf).astype(np.float32)

    def _padded(self, values: Floats | Ints) -> Floats:
        padded = np.zeros(self._layout.size)
        padded[: len(self._working)] = values.take(self._working, mode="wrap")
        return padded

    def solve(
        self, violation: float, goal: float, has_all_violators: bool, last: int
    ) -> Generator[Iterate, None, Ending]:
        """Step until the duality gap looks small enough, another round would be quicker, or iteration `last`."""
        dual, layout, problem = self._dual, self._layout, self._dual.problem
        points, diagonal = (
            problem.points[self._working % dual.points],
            self._padded(problem.diagonal).astype(np.float32),
        )
        if dual.ridge is not None:
            diagonal += self._padded(dual.ridge).astype(np.float32)
        tiles = problem.kernel.tiles(points, points, single=True)
        for _ in (matrix := WorkRunner(layout.compute(tiles, diagonal))):
            yield self._iterate()
        first, step_cost = dual.iterations, _VALUE_COST * layout.cells / layout.size + _STEP_COST
        violation, tol = violation / self._unit, goal / self._unit
        may_finish = has_all_violators and (self._is_whole or violation < _SMALL_VIOLATION)
        tol = max(tol, violation * (4 * SINGLE_EPSILON if may_finish else _ROUGH / 8 if has_all_violators else _ROUGH))
        while True:
            solved, dual.iterations = single_precision_steps(
                matrix.result, layout.bands, diagonal, self._slopes, self._rising, self._falling, self._beta, self._low,
                self._high, self._kink, self._unit, 4 * SINGLE_EPSILON * problem.kernel_size, tol, dual.iterations,
                min(dual.iterations + int(_CHUNK_COST / step_cost), last),
            )  # fmt: skip
            up, down = self._centred_pulls()
            change, left, steps = self._beta - self._first_beta, float(up.max() + down.max()), dual.iterations - first
            terms = problem.kernel_size * math.sqrt(change @ change) / self._unit
            blur = SINGLE_EPSILON * max(terms / 4, 8 * violation)
            if not blur < _MOST_BLUR * violation:
                return Ending.STALLED
            if solved and not may_finish:
                return Ending.ROUGH
            if dual.iterations >= last or left <= blur:
                return Ending.OPTIMAL
            if solved:
                if (excess := self._gap(up, down) / AIMED_GAP) <= 1 or tol <= blur:
                    return Ending.OPTIMAL
                tol = min(tol, left) / min(max(1.2 * excess, 1.25), 8)
                continue
            # SMO has stalled once it has spent what the active-set method would.
            free = int(np.count_nonzero(np.isfinite(up + down)))
            if free <= limits.GRAM_POINTS and steps > max(30 * layout.size, free * free // 3):
                return Ending.STALLED
            # Begin again once the steps have wasted what that costs, on stale scores or on variables that are at rest.
            active = np.count_nonzero(np.maximum(up, down) > -left / 2) / layout.size
            is_stale = not self._is_whole and 4 * tol < left < _ROUGH * violation
            wasted = 1.0 if is_stale else 1 - active if active < 0.7 else 0.0
            values = dual.points * np.count_nonzero(change) + active * active * layout.cells
            if wasted * steps * step_cost > tiles.cost * values / 2:
                return Ending.ROUGH
            yield self._iterate()

    def _centred_pulls(self) -> tuple[Floats, Floats]:
        """Each variable's gain from rising and from falling. Slopes near 0 keep the most digits, so centre them."""
        for members, rising, falling in zip(self._members, self._rising, self._falling, strict=True):
            up, down = self._slopes + rising, self._slopes + falling
            free = up == down
            if math.isfinite(
                level := float(up[free].mean()) if free.any() else (float(up.max()) + float(down.min())) / 2
            ):
                np.subtract(self._slopes, level, out=self._slopes, where=members)
        slopes = self._slopes.astype(np.float64)
        return slopes + self._rising.max(axis=0), -slopes - self._falling.min(axis=0)

    def _gap(self, up: Floats, down: Floats) -> float:
        """The relative duality gap, as far as these variables add to it. Each adds its pull times its room."""
        dual, beta, change = self._dual, self._beta, self._beta - self._first_beta
        has_unit_margin = dual.problem.task.is_classification and dual.problem.nu is None and dual.ridge is None
        if has_unit_margin and (np.abs(self.dual_beta()) < dual.high - dual.low).all():
            return float(2 * max(up.max(), down.max()))  # without slack, `certify` scales w instead
        ceiling = np.where((beta < 0) & (self._kink > 0), 0.0, self._high)
        floor = np.where((beta > 0) & (self._kink > 0), 0.0, self._low)
        gap = float(np.maximum(up, 0) @ (ceiling - beta) + np.maximum(down, 0) @ (beta - floor))
        if dual.ridge is not None:  # the room ends where the ridge alone has cancelled the pull
            pulls = np.maximum(np.maximum(up, down), 0)[: len(self._working)]
            gap = float(np.square(pulls) @ (self._unit / dual.ridge[self._working])) / 2
        gain = float(change @ (self._first_slopes + self._slopes)) / 2
        gain -= self._kink * float(np.abs(beta).sum() - np.abs(self._first_beta).sum())
        return gap / max(abs(dual.objective() / self._unit + gain), 1e-300)

    def dual_beta(self) -> Floats:
        """All of the dual's variables, with the working ones as they are now."""
        dual = self._dual
        beta = dual.per_point(dual.beta) if is_merged(dual) else dual.beta.copy()
        beta[self._working] = self._beta[: len(self._working)]
        return np.clip(dual.per_variable(beta), dual.low, dual.high) if is_merged(dual) else beta

    def _iterate(self) -> Iterate:
        return Iterate(coef=self._dual.per_point(self.dual_beta()), bias=0.0, iterations=self._dual.iterations)
