"""The optimum of one binary or regression problem, in the terms of a textbook.

The engine solves a linear problem on centred points. Here the centring is undone, and rounding noise is set to zero.
"""

import math
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property

import numpy as np

from ....base.arrays import EPSILON, Floats, Ints
from ....base.fractions import TOLERANCE, without_noise
from ....solvers import Problem
from ....solvers.certificate import OPTIMAL_GAP
from ....solvers.dual import Dual
from ....solvers.iterates import weights_of
from ....svm.fit import BinaryFit
from ....svm.least_norm import EXACT, SolvedDual
from ....svm.uniqueness import Uniqueness


class KktCase(IntEnum):
    """Where a point's alpha lies in its box."""

    ZERO = 0
    FREE = 1
    BOUND = 2


@dataclass(frozen=True, eq=False, kw_only=True)
class Optimum:
    """f = sum_i coef_i K(points_i, .) + bias. coef is alpha y for classes, and alpha - alpha* in regression."""

    points: Floats  # as the kernel sees them: encoded and scaled
    y: Floats
    cost: Floats  # each point's C; infinite for a hard margin
    coef: Floats
    bias: float
    weights: Floats | None
    f: Floats
    slack: Floats
    squared_norm: float  # of w
    dual: float
    bias_interval: tuple[float, float]  # the values that the KKT conditions allow
    uniqueness: Uniqueness  # of the alphas
    exact: bool  # to rounding, and not just to the solver's tolerance
    converged: bool

    @property
    def alpha(self) -> Floats:
        return np.abs(self.coef)

    @cached_property
    def support(self) -> Ints:
        return np.flatnonzero(self.coef)

    @cached_property
    def cases(self) -> Ints:
        """Each point's `KktCase`."""
        return np.asarray((self.coef != 0).astype(np.int64) + (self.alpha >= self.cost))

    @property
    def is_hard(self) -> bool:
        return math.isinf(self.cost[0])

    @property
    def has_unique_bias(self) -> bool:
        return self.bias_interval[0] == self.bias_interval[1]

    @property
    def total_loss(self) -> float:
        return 0.0 if self.is_hard else float(self.cost @ self.slack)

    @property
    def primal(self) -> float:
        return self.squared_norm / 2 + self.total_loss

    @property
    def margin(self) -> float:
        return 2 / math.sqrt(self.squared_norm) if self.squared_norm else math.inf

    @property
    def coef_sum(self) -> float:
        """The left side of the dual's equality constraint."""
        return without_noise([math.fsum(self.coef), float(self.alpha.sum())])[0]

    def reordered(self, order: Ints) -> "Optimum":
        per_point = ("points", "y", "cost", "coef", "f", "slack")
        return replace(self, **{name: getattr(self, name)[order] for name in per_point})


def optimum_of(binary: BinaryFit, points: Floats, origin: Floats) -> Optimum:
    """`points` are the problem's before `origin` was subtracted."""
    problem, solution = binary.problem, binary.solution
    assert solution.scores is not None and binary.certificate is not None
    solved = SolvedDual(binary)
    dual, unit, exact = solved.dual, solved.unit, solved.exact
    coef, uniqueness = solved.least_norm() if exact else (dual.per_point(dual.beta), Uniqueness.UNDECIDED)
    weights = _weights(binary) if problem.linear else None
    shift = 0.0 if weights is None else float(weights @ origin)
    bias = without_noise([solution.bias - shift, shift, unit])[0]
    low, high = (end - shift for end in _bias_interval(dual, solved.gradient))
    f = solution.scores + solution.bias
    f[np.abs(f) <= TOLERANCE * np.abs(f).max()] = 0.0
    slack = problem.losses(f)
    slack[slack <= max(10 * EXACT * unit, dual.noise())] = 0.0
    squared_norm = _squared_norm(problem, coef, solution.scores) if weights is None else float(weights @ weights)
    return Optimum(
        points=points,
        y=problem.y,
        cost=problem.cost,
        coef=coef,
        bias=bias,
        weights=weights,
        f=f,
        slack=slack,
        squared_norm=squared_norm,
        dual=0.0 - binary.certificate.dual,
        bias_interval=_without_noise_in(low, high, unit) if high - low > solved.tolerance else (bias, bias),
        uniqueness=uniqueness,
        exact=exact,
        converged=binary.certificate.gap <= OPTIMAL_GAP,
    )


def _bias_interval(dual: Dual, gradient: Floats) -> tuple[float, float]:
    """The gradient is at most b where a variable can rise, and at least b where it can fall."""
    if not dual.problem.fit_intercept:
        return 0.0, 0.0
    return float(gradient[dual.beta < dual.high].max()), float(gradient[dual.beta > dual.low].min())


def _without_noise_in(low: float, high: float, unit: float) -> tuple[float, float]:
    low, high, _ = without_noise([low, high, unit])
    return low, high


def _weights(binary: BinaryFit) -> Floats:
    """A weight is noise if it is lost both in the sum that gives it and in f."""
    problem, weights = binary.problem, weights_of(binary.problem, binary.solution)
    sizes = np.abs(problem.X)
    lost_in_sum = np.abs(weights) <= TOLERANCE * (np.abs(binary.solution.coef) @ sizes)
    lost_in_f = np.abs(weights) * sizes.max(axis=0) <= TOLERANCE * (problem.half_span or 1.0)
    return np.where(lost_in_sum & lost_in_f, 0.0, weights)


def _squared_norm(problem: Problem, coef: Floats, scores: Floats) -> float:
    rounding = 4 * EPSILON * problem.kernel_size * float(np.abs(coef).sum())
    return 0.0 if np.abs(scores).max() <= min(rounding, EXACT) else max(float(coef @ scores), 0.0)
