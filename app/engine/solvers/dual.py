"""The one dual to which hinge classification and epsilon-regression both reduce:

    maximise  target . beta - 1/2 beta' K beta,   low <= beta <= high,   sum(beta) = 0.

Classification has beta = y alpha and target = y. Regression has two variables for each point: one in [0, C]
with target y - epsilon, then one in [-C, 0] with target y + epsilon. Without a bias the sum is free.
At the optimum, the gradient is at most b where beta can rise, and at least b where it can fall.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..arrays import EPSILON, Floats, Ints
from ..compiled import compiled
from .problem import Iterate, Problem

HARD_REACH = 1e13  # alpha times the kernel's size, past which rounding swamps a hard margin
_CHUNK_OPERATIONS = 4e7


def finite_cost(problem: Problem) -> Floats:
    return np.full(len(problem.y), HARD_REACH / problem.kernel_size) if problem.hard else problem.cost


class Dual:
    """A feasible point of the dual, with K beta kept up to date."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.points = len(problem.y)
        cost = finite_cost(problem)
        if problem.epsilon is None:
            self.target = problem.y
            self.high = np.where(problem.y > 0, cost, 0.0)
            self.low = self.high - cost
        else:
            self.target = np.concatenate([problem.y - problem.epsilon, problem.y + problem.epsilon])
            self.high = np.concatenate([cost, np.zeros(self.points)])
            self.low = np.concatenate([np.zeros(self.points), -cost])
        self.beta = np.zeros(len(self.target))
        self.scores = np.zeros(self.points)
        self.weights = np.zeros(problem.X.shape[1]) if problem.linear else None
        self.drift = 0.0
        self.iterations = 0

    def adopt(self, start: Iterate | None) -> Iterator[Iterate]:
        """Move to a feasible start, unless zero is a better one."""
        if start is None:
            return
        self.beta = np.clip(self.per_variable(start.coef), self.low, self.high)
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
        unfelt = 1e-11 * float(np.ptp(self.target)) / self.problem.kernel_size
        hair = min(1e-13 * float(np.abs(self.beta).max()), unfelt)
        self._land(np.arange(len(self.beta)), self.beta, hair)

    def _land(self, variables: Ints, values: Floats, slack: float) -> None:
        low, high = self.low[variables], self.high[variables]
        self.beta[variables] = np.where(values - low <= slack, low, np.where(high - values <= slack, high, values))

    def per_variable(self, per_point: Floats) -> Floats:
        return per_point if self.problem.epsilon is None else np.concatenate([per_point, per_point])

    def per_point(self, per_variable: Floats) -> Floats:
        if self.problem.epsilon is None:
            return per_variable.copy()
        return per_variable[: self.points] + per_variable[self.points :]

    def gradient(self) -> Floats:
        return self.target - self.per_variable(self.scores)

    def objective(self) -> float:
        return float(self.target @ self.beta - self.per_point(self.beta) @ self.scores / 2)

    def optimality(self, gradient: Floats) -> tuple[float, float, int]:
        """The KKT violation, the bias and the number of free variables."""
        return _optimality(gradient, self.beta, self.low, self.high, self.problem.fit_intercept)

    def noise(self) -> float:
        """The rounding error to expect in a freshly computed gradient."""
        if self.weights is not None:
            terms = np.sqrt(self.problem.kernel_size * (self.weights @ self.weights))
        else:
            terms = self.problem.kernel_size * np.sqrt(self.beta @ self.beta)
        return float(4 * EPSILON * (terms + np.abs(self.target).max()))

    def move(self, variables: Ints, change: Floats) -> Iterator[Iterate]:
        """Add `change` to some variables, landing exactly on a bound that rounding alone would miss."""
        self._land(variables, self.beta[variables] + change, 16 * EPSILON * np.abs(change).max(initial=0.0))
        yield from self._add_to_scores(variables % self.points, change)

    def refresh(self) -> Iterator[Iterate]:
        """Compute the scores afresh from beta."""
        coef = self.per_point(self.beta)
        support = np.flatnonzero(coef)
        self.scores = np.zeros(self.points)
        if self.weights is not None:
            self.weights = np.zeros_like(self.weights)
        yield from self._add_to_scores(support, coef[support])
        self.drift = 0.0

    def _add_to_scores(self, rows: Ints, change: Floats) -> Iterator[Iterate]:
        X = self.problem.X
        if self.weights is not None:
            # Going through w keeps the scores those of one real line, so later steps can mend its rounding.
            self.weights = self.weights + change @ X[rows]
            self.scores = X @ self.weights
            return
        size = max(1, int(_CHUNK_OPERATIONS / (len(X) * (2 + X.shape[1] / 4))))
        for first in range(0, len(rows), size):
            if first:
                yield Iterate(self.per_point(self.beta), 0.0, self.iterations)
            chunk = slice(first, first + size)
            self.scores += self.problem.kernel.expand(X, X[rows[chunk]], change[chunk])
        self.drift += 4 * EPSILON * self.problem.kernel_size * float(np.sqrt(change @ change))

    def iterate(self, bias: float | None = None, converged: bool = False, step: Any = None) -> Iterate:
        if bias is None:
            bias = self.optimality(self.gradient())[1]
        coef, scores = self.per_point(self.beta), self.scores.copy()
        return Iterate(coef, bias, self.iterations, converged, scores, self.weights, self.drift, step=step)


@compiled
def _optimality(gradient: Floats, beta: Floats, low: Floats, high: Floats, has_bias: bool) -> tuple[float, float, int]:
    top, bottom, total, free = -np.inf, np.inf, 0.0, 0
    for i in range(len(beta)):
        rises, falls = beta[i] < high[i], beta[i] > low[i]
        top = max(top, gradient[i] if rises else -np.inf)
        bottom = min(bottom, gradient[i] if falls else np.inf)
        if rises & falls:
            total += gradient[i]
            free += 1
    if not has_bias:
        return max(top, -bottom, 0.0), 0.0, free
    if free:
        return top - bottom, total / free, free
    # Without a free variable, the bias is the midpoint of its KKT interval.
    return max(top - bottom, 0.0), (top + bottom) / 2, 0
