"""The one dual to which every support vector machine reduces:

    maximise  target . beta - 1/2 beta' K beta,   low <= beta <= high,   a fixed sum of beta in each group of variables.

Here all the variables are one group, whose sum is 0. `nu_dual.py` has the problems with other groups and sums.

Classification has beta = y alpha and target = y. Regression has two variables for each point: one in [0, C]
with target y - epsilon, then one in [-C, 0] with target y + epsilon. Without a bias the sum is free.
At the optimum, the gradient is at most b where beta can rise, and at least b where it can fall.
The squared hinge adds a ridge to the diagonal of K, and has no upper bound on alpha.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..base.arrays import EPSILON, SINGLE_EPSILON, Floats, Ints
from ..runtime.compiled import compiled, compiled_sum
from ..runtime.work import WorkRunner
from .problem import Iterate, Problem

HARD_REACH = 1e13  # alpha times the kernel's size, past which rounding swamps a hard margin
_FEW_OPERATIONS = 8e7
_MOST_DRIFT = 1e-9
_LARGEST = 2**63 - 1


def finite_cost(problem: Problem) -> Floats:
    """A bound on each |beta|. Where the problem has none, it is one that the optimum does not reach."""
    if problem.loss.dual_ridge is not None:
        # alpha = 2 cost slack, and cost slack^2 is at most the objective of f = 0, which is the sum of the costs.
        return np.asarray(4 * np.sqrt(problem.cost) * math.sqrt(problem.cost.sum()))
    return np.full(len(problem.y), HARD_REACH / problem.kernel_size) if problem.hard else problem.cost


class Dual:
    """A feasible point of the dual, with K beta kept up to date."""

    groups: Ints | None = None  # each variable's, where there are two
    scale = 1.0  # the unit of f in which a tolerance is meant

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.points = len(problem.y)
        cost = finite_cost(problem)
        if not problem.task.is_regression:
            self.target = problem.y
            self.high = cost * (problem.y > 0)
            self.low = self.high - cost
        else:
            self.target = np.concatenate([problem.y - problem.epsilon, problem.y + problem.epsilon])
            self.high = np.concatenate([cost, np.zeros(self.points)])
            self.low = np.concatenate([np.zeros(self.points), -cost])
        self.totals = [0.0] if problem.fit_intercept else []  # of beta, for each group
        self.ridge = None if problem.loss.dual_ridge is None else problem.loss.dual_ridge / problem.cost
        self.total_cost = float(cost.sum())
        least, most = float(self.target.min()), float(self.target.max())
        self.span, self._largest_target = most - least, max(most, -least)
        self.beta = np.zeros(len(self.target))
        self.scores = np.zeros(self.points)
        self.weights = np.zeros(problem.X.shape[1]) if problem.linear else None
        self.drift = 0.0
        self.iterations = 0

    def adopt(self, start: Iterate | None) -> Iterator[Iterate]:
        """Move to a feasible start, unless zero is a better one."""
        if start is None:
            return
        self.beta = np.minimum(np.maximum(self.per_variable(start.coef), self.low), self.high)  # quicker than clip
        self.settle()
        if start.scores is None or self.problem.linear:
            yield from self.refresh()
        else:
            self.scores, self.drift = start.scores.copy(), start.drift
        if not self.objective() >= 0:
            self.beta[:] = 0.0
            yield from self.refresh()

    def settle(self) -> None:
        """Put on its bound what only rounding keeps off it. It would count as free, and so fix the bias."""
        _settle(self.beta, self.low, self.high, min(1e-13 * float(np.abs(self.beta).max()), self._unfelt()))

    def _unfelt(self) -> float:
        """A change of beta that is too small to move f."""
        return 1e-11 * self.span / self.problem.kernel_size

    def per_variable(self, per_point: Floats) -> Floats:
        return np.concatenate([per_point, per_point]) if self.problem.task.is_regression else per_point

    def per_point(self, per_variable: Floats) -> Floats:
        if not self.problem.task.is_regression:
            return per_variable.copy()
        return per_variable[: self.points] + per_variable[self.points :]

    def gradient(self) -> Floats:
        return self.target - self._products()

    def objective(self) -> float:
        return float(self.target @ self.beta - self.beta @ self._products() / 2)

    def _products(self) -> Floats:
        """K beta, with the ridge."""
        return self.per_variable(self.scores) if self.ridge is None else self.scores + self.ridge * self.beta

    def optimality(self, gradient: Floats) -> tuple[float, float, int]:
        """The KKT violation, the bias and the number of free variables."""
        return _optimality(gradient, self.beta, self.low, self.high, self.problem.fit_intercept)

    def slopes(self, gradient: Floats, bias: float) -> Floats:
        """The gradient less the multiplier of each variable's group. At the optimum it is 0 for a free variable."""
        return gradient - bias

    def slopes_at(self, f: Floats) -> Floats:
        """The slopes that these decision values would give."""
        return self.target - self.per_variable(f)

    def read_multipliers(self, multipliers: list[float]) -> float:
        """The bias, given the multiplier of each group's sum."""
        return multipliers[0] if multipliers else 0.0

    def has_no_margin(self) -> bool:
        """Whether it is clear by now that the margin is 0, or too thin to compute."""
        return self.problem.hard and self.objective() * self.problem.kernel_size > HARD_REACH / 4

    def noise(self) -> float:
        """The rounding error to expect in a freshly computed gradient."""
        if self.weights is not None:
            terms = math.sqrt(self.problem.kernel_size * (self.weights @ self.weights))
        else:
            terms = self.problem.kernel_size * math.sqrt(self.beta @ self.beta)
        return float(4 * EPSILON * (terms + self._largest_target))

    def move(self, variables: Ints, change: Floats, gram: Floats | None = None) -> Iterator[Iterate]:
        """Add `change` to some variables, landing exactly on a bound that rounding alone would miss.

        `gram` holds their kernel rows, where the caller has them.
        """
        _move(self.beta, self.low, self.high, variables, change)
        yield from self._add_to_scores(variables % self.points, change, gram)

    def move_many(self, variables: Ints, change: Floats, roughly: bool) -> Iterator[Iterate]:
        """As `move`. `roughly` updates the scores in single precision, which `drift` then records."""
        _move(self.beta, self.low, self.high, variables, change)
        if self.weights is not None or not (roughly or self.has_drifted):
            yield from self._add_to_scores(variables % self.points, change)
        elif roughly:
            self.drift += SINGLE_EPSILON * self.problem.kernel_size * math.sqrt(change @ change)
            yield from self._add_by_tiles(variables % self.points, change, single=True)
        else:
            yield from self.refresh()

    @property
    def unit(self) -> float:
        """Half the span of the targets, in which violations and rounding are measured."""
        return self.span / 2 or 1.0

    @property
    def has_drifted(self) -> bool:
        """Whether the scores have gathered so much rounding that a proof needs fresh ones."""
        return self.drift > _MOST_DRIFT * self.unit

    def refresh(self) -> Iterator[Iterate]:
        """Compute the scores afresh from beta."""
        coef = self.per_point(self.beta)
        support = np.flatnonzero(coef)
        self.scores = np.zeros(self.points)
        if self.weights is not None:
            self.weights = np.zeros_like(self.weights)
        yield from self._add_to_scores(support, coef[support])
        self.drift = 0.0

    def _add_to_scores(self, rows: Ints, change: Floats, gram: Floats | None = None) -> Iterator[Iterate]:
        X = self.problem.points
        if self.weights is not None:
            # Going through w keeps the scores those of one real line, so later steps can mend its rounding.
            self.weights = self.weights + change @ X[rows]
            self.scores = X @ self.weights
            return
        self.drift += 4 * EPSILON * self.problem.kernel_size * math.sqrt(change @ change)
        if gram is not None:
            self.scores += change @ gram
            return
        problem = self.problem
        if X is problem.X and len(rows) * self.points * (8 + X.shape[1]) < _FEW_OPERATIONS:
            self.scores += problem.kernel.expand(X, X.take(rows, axis=0), change)
        else:
            yield from self._add_by_tiles(rows, change, single=False)

    def _add_by_tiles(self, rows: Ints, change: Floats, single: bool) -> Iterator[Iterate]:
        points = self.problem.points
        for _ in (runner := WorkRunner(self.problem.kernel.tiles(points, points[rows], single).times(change))):
            yield Iterate(coef=self.per_point(self.beta), bias=0.0, iterations=self.iterations)
        self.scores += runner.result

    def iterate(self, bias: float | None = None, converged: bool = False, step: Any = None) -> Iterate:
        if bias is None:
            bias = self.optimality(self.gradient())[1]
        coef, scores = self.per_point(self.beta), self.scores.copy()
        return Iterate(
            coef=coef,
            bias=bias,
            iterations=self.iterations,
            converged=converged,
            scores=scores,
            weights=self.weights,
            drift=self.drift,
            step=step,
        )


@compiled
def _settle(beta: Floats, low: Floats, high: Floats, slack: float) -> None:
    for i in range(len(beta)):
        beta[i] = low[i] if beta[i] - low[i] <= slack else high[i] if high[i] - beta[i] <= slack else beta[i]


@compiled
def _move(beta: Floats, low: Floats, high: Floats, variables: Ints, change: Floats) -> None:
    slack = 0.0
    for k in range(len(change)):
        slack = max(slack, 16 * EPSILON * abs(change[k]))
    for k in range(len(change)):
        i, value = variables[k], beta[variables[k]] + change[k]
        beta[i] = low[i] if value - low[i] <= slack else high[i] if high[i] - value <= slack else value


@compiled
def _ordered(value: float) -> int:
    """An integer that sorts as the number does."""
    bits = np.int64(np.float64(value).view(np.int64))
    return bits ^ _LARGEST if bits < 0 else bits  # type: ignore[return-value]


@compiled
def _number(key: int) -> float:
    return np.int64(key ^ _LARGEST if key < 0 else key).view(np.float64)


@compiled_sum
def _optimality(gradient: Floats, beta: Floats, low: Floats, high: Floats, has_bias: bool) -> tuple[float, float, int]:
    # Maxima of integers vectorise, and those of floats do not.
    highest, lowest, total, free = _ordered(-np.inf), _ordered(np.inf), 0.0, 0
    for i in range(len(beta)):
        rises, falls, key = beta[i] < high[i], beta[i] > low[i], _ordered(gradient[i])
        highest = max(highest, key if rises else -_LARGEST)
        lowest = min(lowest, key if falls else _LARGEST)
        total += gradient[i] if rises & falls else 0.0
        free += rises & falls
    top, bottom = _number(highest), _number(lowest)
    if not has_bias:
        return max(top, -bottom, 0.0), 0.0, free
    if free:
        return top - bottom, total / free, free
    # Without a free variable, the bias is the midpoint of its KKT interval.
    return max(top - bottom, 0.0), (top + bottom) / 2, 0
