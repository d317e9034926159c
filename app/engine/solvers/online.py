"""Stochastic subgradient descent on the primal, which PEGASOS and online gradient descent share.

With lambda = 1 / (2 C m), a step of size eta is w <- (1 - 2 lambda eta) w + eta mean(y phi(x) [y f(x) < 1]), with the
mean over the batch. Its first term is called the shrinkage here, and its second the push. The papers have no bias: here
it takes the same pushes and no shrinkage, so the objective is that of the exact solvers. The result is the average of
the iterates, weighted by t (Lacoste-Julien, Schmidt and Bach 2012), with the best bias for it.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.errors import Remedy, SvmLabError
from .online_steps import BIAS, BIAS_SUM, CLOCK, DIVISOR, FETCHED, PROJECTION, RATE, average, online_steps
from .problem import Budget, Iterate, Problem
from .stepping import OnlineStep, SteppingBudget, StepRule, is_explained, next_pause

_WHOLE_GRAM = 2000  # up to so many points, one kernel matrix serves the whole run
_BLOCK_DRAWS = 512  # otherwise, the points drawn for one block of it
_CHUNK_CELLS = 4_000_000

_Function = tuple[Floats, float, Floats | None]  # coef, bias and weights


def declines(problem: Problem) -> SvmLabError | None:
    if problem.hard:
        return SvmLabError(
            "An online solver needs λ above 0, and a hard margin has λ = 0. Give a finite C, or use the solver auto.",
            Remedy.ALLOW_SLACK,
        )
    return None


def default_iterations(problem: Problem, batch_size: int) -> int:
    points = len(problem.y)
    if problem.linear:
        draws = max(1_000_000, 20 * points)
    else:
        draws = 400_000 if points <= _WHOLE_GRAM else max(100_000, 5 * points)
    return max(draws // batch_size, 1000)


def best_bias(problem: Problem, scores: Floats) -> float:
    """The bias with the least loss for these scores: a weighted median of the loss's corners."""
    if not problem.fit_intercept:
        return 0.0
    corners, costs, descending = problem.y - scores, problem.cost, problem.y > 0
    if problem.task.is_regression:
        corners = np.concatenate([corners - problem.epsilon, corners + problem.epsilon])
        costs, descending = np.concatenate([costs, costs]), np.arange(len(corners)) < len(costs)
    rank = int(np.count_nonzero(descending))
    if 0 < rank < len(costs) and costs.min() == costs.max():  # equal weights need no sort
        corners.partition(rank)
        return float(corners[:rank].max() + corners[rank]) / 2
    order = np.argsort(corners)
    slopes = np.cumsum(costs[order]) / costs[descending].sum()
    ends = np.minimum(np.searchsorted(slopes, [1 - 1e-12, 1 + 1e-12]), len(order) - 1)
    return float(corners[order[ends]].mean())


def first_bias(problem: Problem) -> float:
    return 0.0 if problem.task.is_classification else best_bias(problem, np.zeros(len(problem.y)))


def typical_square(problem: Problem) -> float:
    """The mean of |phi(x)|^2."""
    return float(np.abs(problem.diagonal).mean())


class _Descent:
    """The state of a run."""

    def __init__(self, problem: Problem, batch: int, rule: StepRule) -> None:
        points = len(problem.y)
        self.problem, self.t = problem, 0
        self._force = problem.cost * points / batch
        # The bias moves as the weight of a constant feature of typical size would.
        bias_gain = typical_square(problem) if problem.fit_intercept else 0.0
        epsilon = -1.0 if problem.task.is_classification else problem.epsilon
        self._rule = epsilon, bias_gain, float(rule.first_rate), float(rule.decay), float(rule.radius)
        self._tally = np.zeros(FETCHED + 1)
        self._tally[[BIAS, DIVISOR]] = first_bias(problem), 1.0
        self._pushes, self._values, self._signs = np.zeros((points, 2)), np.empty(batch), np.empty(batch)
        self._whole = problem.linear or points <= _WHOLE_GRAM
        self._table = problem.kernel.gram(problem.X, problem.X) if self._whole and not problem.linear else problem.X
        self._state = np.zeros(self._table.shape[1])
        draws = min(65536, _CHUNK_CELLS // self._table.shape[1]) if self._whole else _BLOCK_DRAWS
        self._shortest, self._longest = (max(1, count // batch) for count in (2 * _BLOCK_DRAWS, draws))
        self._drawn: Ints | None = np.zeros(0, dtype=np.int64)  # every draw, while they are few beside the points

    def block(self) -> int:
        """How many steps to draw next. Pauses have no say in it, so that they cannot change the run."""
        return min(max(self._shortest, self.t), self._longest)

    def load(self, rows: Ints) -> None:
        """Take a block of batches as the next steps."""
        self._rows = self._places = rows
        self._first = self.t
        if self._drawn is not None:
            few = 32 * (len(self._drawn) + rows.size) < len(self._force)
            self._drawn = np.append(self._drawn, rows) if few else None
        if not self._whole:
            X, kernel = self.problem.X, self.problem.kernel
            drawn, places = np.unique(rows, return_inverse=True)
            self._places, support = places.reshape(rows.shape), np.flatnonzero(self._pushes[:, 0])
            self._table = kernel.gram(X[drawn], X[drawn])
            self._state = kernel.expand(X[drawn], X[support], self._pushes[support, 0])

    def advance(self, until: int) -> None:
        if until > self.t:
            part = slice(self.t - self._first, until - self._first)
            self.t = online_steps(
                self._table, self._state, self.problem.linear, self._rows[part], self._places[part], self.problem.y,
                self._force, *self._rule, self._tally, self._pushes, self._values, self._signs, self.t,
            )  # fmt: skip

    def explained_step(self) -> OnlineStep:
        before, rows = self._snapshot(), self._rows[self.t - self._first]
        self.advance(self.t + 1)
        rate, projection = self._tally[[RATE, PROJECTION]].tolist()
        pushes = rate * self._signs * self._force[rows]
        return OnlineStep(
            rows=rows.copy(),
            values=self._values.copy(),
            pushes=pushes,
            rate=rate,
            projection=projection,
            before=before,
            after=self._snapshot(),
        )

    def _snapshot(self) -> Iterate:
        coef, bias, weights = self.latest()
        return Iterate(coef=coef, bias=bias, iterations=self.t, weights=weights)

    def latest(self) -> _Function:
        divisor = self._tally[DIVISOR]
        weights = self._state / divisor if self.problem.linear else None
        return self._pushes[:, 0] / divisor, float(self._tally[BIAS]), weights

    def averaged(self) -> _Function:
        weight, clock, coef = self.t * (self.t + 1) / 2, self._tally[CLOCK], np.zeros(len(self._pushes))
        if self._drawn is not None:  # the first pauses must not each cost a pass over the points
            drawn = self._drawn[: self.t * len(self._signs)]
            coef[drawn] = (clock * self._pushes[drawn, 0] - self._pushes[drawn, 1]) / weight
        else:
            average(self._pushes, clock, weight, coef)
        return coef, float(self._tally[BIAS_SUM] / weight), None


def descend(problem: Problem, budget: Budget, rule: StepRule) -> Iterator[Iterate]:
    """Take steps by `rule`, unless a `SteppingBudget` brings its own."""
    points, batch = len(problem.y), budget.batch_size
    last = budget.max_iter or default_iterations(problem, batch)
    pace = budget if isinstance(budget, SteppingBudget) else SteppingBudget()
    descent, random = _Descent(problem, batch, pace.rule or rule), np.random.default_rng(budget.seed)
    watch = budget if budget.stride else pace
    pause = next_pause(watch, 0)
    while descent.t < last:
        end = min(descent.t + descent.block(), last)
        if pace.in_order:
            descent.load(np.arange(descent.t * batch, end * batch).reshape(-1, batch) % points)
        else:
            descent.load(random.integers(points, size=(end - descent.t, batch)))
        while descent.t < end:
            until = min(pause, end)
            explained = is_explained(budget) and until in (pause, last)
            descent.advance(until - explained)
            step = descent.explained_step() if explained else None
            if until == pause:
                pause = next_pause(watch, pause)
            coef, bias, weights = descent.averaged() if pace.averaged else descent.latest()
            iterate = Iterate(coef=coef, bias=bias, iterations=until, weights=weights, fraction=until / last, step=step)
            yield iterate
    yield from _finish(problem, replace(iterate, step=None))


def _finish(problem: Problem, iterate: Iterate) -> Iterator[Iterate]:
    X, coef = problem.X, iterate.coef
    if problem.linear:
        weights = coef @ X
        iterate, scores = replace(iterate, weights=weights), X @ weights
    else:
        scores, support = np.empty(len(X)), np.flatnonzero(coef)
        height = max(32, 5 * _CHUNK_CELLS // max(1, len(support)))
        for first in range(0, len(X), height):
            if first:
                yield iterate
            scores[first : first + height] = problem.kernel.expand(X[first : first + height], X[support], coef[support])
    yield replace(iterate, bias=best_bias(problem, scores), scores=scores)
