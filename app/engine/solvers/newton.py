"""Newton's method on 1/2 |w|^2 + sum_i cost_i loss(y_i, f_i), for a convex loss with two derivatives.

With g and W the first and second derivatives of the costed losses, each step is a weighted ridge regression. It is
solved for w where there are few features, and otherwise for the a of f = K a + b, where the optimum has a = -g.
The squared loss takes one step, and a second to refine it.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..base.arrays import EPSILON, Floats
from ..base.errors import Remedy, SvmLabError
from .certificate import OPTIMAL_GAP, certify
from .dense import Pieces, cholesky_solve, cholesky_stepwise, gram_matrix, too_many_points
from .problem import Budget, Iterate, Problem, Solver

_MOST_STEPS, _MOST_REFINEMENTS = 300, 12
_LAST_STEP = 1e-11  # a step that promises this share of the objective leaves only rounding
_CHUNK_CELLS = 4e8
_INDEFINITE = (
    "The kernel is indefinite on these points, so the penalty ‖w‖² can be negative, and the objective may have no "
    "minimum. Use another kernel, or the hinge loss."
)


class _Point(NamedTuple):
    """A function, or a step between two."""

    theta: Floats  # w or a
    bias: float
    scores: Floats


class _Space(ABC):
    """The coordinates in which a step is solved for."""

    def __init__(self, problem: Problem, size: int) -> None:
        self.problem, self.size = problem, size
        self._factor: tuple[Floats, Floats] | None = None

    def point(self, theta: Floats, bias: float) -> _Point:
        return _Point(theta, bias, self.scores(theta))

    @abstractmethod
    def scores(self, theta: Floats) -> Floats: ...

    @abstractmethod
    def dot(self, first: _Point, second: _Point) -> float:
        """The dot product of the two points' weight vectors."""

    @abstractmethod
    def step(self, theta: Floats, slopes: Floats, curvatures: Floats) -> Pieces[_Point]: ...

    @abstractmethod
    def answer(self, at: _Point, slopes: Floats, steps: int) -> Iterate: ...

    def factor(self, curvatures: Floats, matrix: Callable[[], Pieces[Floats]]) -> Pieces[Floats]:
        """Where rounding has spoilt the matrix, a little more on its diagonal still gives a step downhill."""
        if self._factor is not None and np.array_equal(self._factor[0], curvatures):
            return self._factor[1]
        self._factor = None
        for damping in (0.0, 4 * self.size * EPSILON, 1e3 * self.size * EPSILON):
            damped = yield from matrix()
            damped.flat[:: len(damped) + 1] *= 1 + damping
            try:
                self._factor = curvatures, (yield from cholesky_stepwise(damped))
            except np.linalg.LinAlgError:
                continue
            return self._factor[1]
        if self.problem.definiteness != "definite":
            raise SvmLabError(_INDEFINITE)
        raise SvmLabError(
            "C times the kernel's values is too large for 16 digits. Scale the features, or lower C.",
            Remedy.SCALE_FEATURES,
        )


class _Weights(_Space):
    """(I + X'WX) dw = -(w + X'g), with X about its weighted mean where there is a bias."""

    def scores(self, theta: Floats) -> Floats:
        return self.problem.X @ theta

    def dot(self, first: _Point, second: _Point) -> float:
        return float(first.theta @ second.theta)

    def step(self, theta: Floats, slopes: Floats, curvatures: Floats) -> Pieces[_Point]:
        X, biased, total = self.problem.X, self.problem.fit_intercept, float(curvatures.sum())
        mean = curvatures @ X / total if biased else np.zeros(self.size)

        def hessian() -> Pieces[Floats]:
            matrix, height = np.eye(self.size), int(np.clip(_CHUNK_CELLS / self.size**2, 64, 50_000))
            for top in range(0, len(X), height):
                block = (X[top : top + height] - mean) * np.sqrt(curvatures[top : top + height, None])
                matrix += block.T @ block
                yield
            return matrix

        change = -cholesky_solve(
            (yield from self.factor(curvatures, hessian)), theta + slopes @ X - slopes.sum() * mean
        )
        return self.point(change, -float(slopes.sum() / total + mean @ change) if biased else 0.0)

    def answer(self, at: _Point, slopes: Floats, steps: int) -> Iterate:
        return Iterate(coef=-slopes, bias=at.bias, iterations=steps, scores=at.scores, weights=at.theta)


class _Expansion(_Space):
    """(I + WK) da + W db = -(a + g) with sum(a + da) = 0, through the definite matrix I + sqrt(W) K sqrt(W)."""

    def __init__(self, problem: Problem, gram: Floats) -> None:
        super().__init__(problem, len(gram))
        self._gram = gram

    def scores(self, theta: Floats) -> Floats:
        return self._gram @ theta

    def dot(self, first: _Point, second: _Point) -> float:
        return float(first.theta @ second.scores)

    def step(self, theta: Floats, slopes: Floats, curvatures: Floats) -> Pieces[_Point]:
        roots = np.sqrt(curvatures)

        def system() -> Pieces[Floats]:
            yield
            matrix = self._gram * roots
            matrix *= roots[:, None]
            matrix.flat[:: self.size + 1] += 1
            return matrix

        factor = yield from self.factor(curvatures, system)
        change, per_bias = cholesky_solve(factor, np.column_stack([-(theta + slopes) / roots, roots])).T * roots
        bias = float((theta.sum() + change.sum()) / per_bias.sum()) if self.problem.fit_intercept else 0.0
        return self.point(change - bias * per_bias, bias)

    def answer(self, at: _Point, slopes: Floats, steps: int) -> Iterate:
        # A coefficient too small to move f takes its exact value, and so the right sign.
        faint = np.maximum(np.abs(at.theta), np.abs(slopes)) < 1e-13 * np.abs(at.theta).max()
        coef = np.where(faint, -slopes, at.theta)
        return Iterate(
            coef=coef, bias=at.bias, iterations=steps, scores=self.scores(coef) if faint.any() else at.scores
        )


class _Descent:
    def __init__(self, problem: Problem) -> None:
        smooth = problem.loss.smooth
        assert smooth is not None
        self._problem, self._smooth = problem, smooth
        self.latest = Iterate(coef=np.zeros(len(problem.y)), bias=0.0, iterations=0)

    def run(self, start: Iterate | None, most: int | None) -> Pieces[None]:
        most = most or (_MOST_REFINEMENTS if self._smooth.quadratic else _MOST_STEPS)
        problem, (rows, columns) = self._problem, self._problem.X.shape
        space: _Space = _Weights(problem, columns)
        if not problem.linear or columns > rows:
            space = _Expansion(problem, (yield from gram_matrix(problem, problem.X)))
        at = yield from self._first(space, start)
        slopes, curvatures = self._derivatives(at.scores + at.bias)
        for steps in range(1, most + 1):
            step = yield from space.step(at.theta, slopes, curvatures)
            level = self._objective(space, at)
            promise = -space.dot(at, step) - float(slopes @ (step.scores + step.bias))
            done = not abs(promise) > _LAST_STEP * level
            whole = _moved(at, step, 1.0)
            if done and self._objective(space, whole) <= level * (1 + 1e-9):  # too flat here to judge the step
                # Slopes that follow the step keep the digits that a tiny residual has lost.
                slopes = slopes + curvatures * (step.scores + step.bias)
                self.latest = space.answer(space.point(whole.theta, whole.bias), slopes, steps)
                return
            if found := self._search(space, at, step, level, promise):
                at = space.point(found.theta, found.bias)
                slopes, curvatures = self._derivatives(at.scores + at.bias)
            self.latest = space.answer(at, slopes, steps)
            if found is None:
                return
            yield

    def _first(self, space: _Space, start: Iterate | None) -> Pieces[_Point]:
        """A constant, or if it is better the minimum of the losses' quadratic models about the guessed f."""
        problem, zeros = self._problem, np.zeros(space.size)
        centred = problem.fit_intercept and problem.task.is_regression
        constant = space.point(zeros, float(problem.y.mean()) if centred else 0.0)
        if start is None or start.scores is None:
            return constant
        guess = start.scores + start.bias
        if not float(problem.cost @ problem.losses(guess)) < self._objective(space, constant):
            return constant
        slopes, curvatures = self._derivatives(guess)
        near = yield from space.step(zeros, slopes - curvatures * guess, curvatures)
        return near if self._objective(space, near) < self._objective(space, constant) else constant

    def _search(self, space: _Space, at: _Point, step: _Point, level: float, promise: float) -> _Point | None:
        """Armijo's backtracking."""
        for halvings in range(40 if promise > 0 else 0):
            trial = _moved(at, step, 0.5**halvings)
            if self._objective(space, trial) < level - 1e-4 * 0.5**halvings * promise:
                return trial
        return None

    def _objective(self, space: _Space, at: _Point) -> float:
        # A negative penalty is rounding, and must not pass for progress.
        return abs(space.dot(at, at)) / 2 + float(self._problem.cost @ self._problem.losses(at.scores + at.bias))

    def _derivatives(self, f: Floats) -> tuple[Floats, Floats]:
        first, second = self._smooth.derivatives(self._problem.y, f)
        curvatures = self._problem.cost * second
        return self._problem.cost * first, np.maximum(curvatures, max(1e-30 * float(curvatures.max()), 1e-300))


def _moved(at: _Point, step: _Point, length: float) -> _Point:
    return _Point(at.theta + length * step.theta, at.bias + length * step.bias, at.scores + length * step.scores)


def solve(problem: Problem, start: Iterate | None, budget: Budget) -> Iterator[Iterate]:
    """Run Newton's method. `start` is a guess at f, and needs only scores and a bias."""
    descent = _Descent(problem)
    for _ in descent.run(start, budget.max_iter):
        yield descent.latest
    answer = descent.latest
    assert answer.scores is not None
    # The dual's value says how far the steps came, even where an unproved kernel makes it no bound.
    gap = certify(replace(problem, definiteness="definite"), answer, answer.scores).gap
    yield replace(answer, converged=gap <= OPTIMAL_GAP)


def newton_warm_start(old: Problem, solution: Iterate, new: Problem) -> Iterate | None:
    """A start for `new`: the old function, evaluated at the new points."""
    smooth = new.loss.smooth
    if smooth is None or smooth.quadratic or old.X.shape[1] != new.X.shape[1]:
        return None
    with np.errstate(all="ignore"):
        if old.linear:
            scores = new.X @ (solution.coef @ old.X if solution.weights is None else solution.weights)
        elif too_many_points(replace(new, kernel=old.kernel)):
            return None
        else:
            scores = old.kernel.expand(new.X, old.X, solution.coef)
    return Iterate(coef=np.zeros(len(scores)), bias=solution.bias, iterations=0, scores=scores)


def declines_indefinite(problem: Problem) -> SvmLabError | None:
    return SvmLabError(_INDEFINITE) if problem.definiteness == "indefinite" else None


def _declines(problem: Problem) -> SvmLabError | None:
    return too_many_points(problem) or declines_indefinite(problem)


NEWTON = Solver(
    name="newton",
    title="Newton's method",
    summary="Iteratively reweighted ridge regression.",
    order=0,
    solve=solve,
    declines=_declines,
    warm_start=newton_warm_start,
    needs_gram_matrix=True,
)
