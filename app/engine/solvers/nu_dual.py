"""The dual of `dual.py` with the equality constraints of nu, in LIBSVM's scale.

With T = nu sum(cost), the sum of |beta| is held at T:

    nu-SVC      target 0    the positive betas sum to T/2, and the negative to -T/2    multipliers b - rho, b + rho
    nu-SVR      target y    likewise                                                   multipliers b + eps, b - eps
    one class   target 0    all betas are positive, and sum to T                       multiplier  b = -rho

So the margin rho, or the tube's half-width epsilon, is read from the multipliers, as the bias is.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ..base.arrays import Floats, Ints
from ..runtime.compiled import compiled
from .dual import HARD_REACH, Dual
from .problem import Iterate, Problem

_SIDES = np.array([1.0, -1.0])  # the sign of beta in each group
_TOUCHING = 1e-14  # |w|^2 / (T^2 K): the reduced convex hulls are within 2e-7 of the points' extent


def dual_of(problem: Problem) -> Dual:
    return Dual(problem) if problem.nu is None else NuDual(problem)


class NuDual(Dual):
    """`margin`, `scale` and `span` follow the latest call of `optimality`."""

    def __init__(self, problem: Problem) -> None:
        assert problem.nu is not None
        super().__init__(problem)
        self._mass = problem.nu * self.total_cost
        self._signs = np.where(self.high > 0, 1.0, -1.0)
        self.totals = [self._mass]
        if not problem.task.is_novelty:
            self.groups, self.totals = (self._signs < 0).astype(np.int64), (_SIDES * self._mass / 2).tolist()
        self._members = [np.flatnonzero(self._signs == side) for side in _SIDES[: len(self.totals)]]
        if problem.task.is_regression:
            self.target = self.per_variable(problem.y)
        else:
            self.target, self._largest_target = np.zeros(self.points), 0.0
        self.margin = self._earlier_margin = 0.0
        self.extremes: list[int] = []  # each group's pair that violates the KKT conditions most

    def adopt(self, start: Iterate | None) -> Iterator[Iterate]:
        """Move to the start, and from there to the nearest point that has the right sums. Zero is not feasible."""
        if start is not None:
            self.beta, self._earlier_margin = (
                np.clip(self.per_variable(start.coef), self.low, self.high),
                start.margin or 0.0,
            )
            self.settle()
            if start.scores is None or self.problem.linear:
                yield from self.refresh()
            else:
                self.scores, self.drift = start.scores.copy(), start.drift
        preference = self.gradient() if self.beta.any() else _scattered(len(self.beta))
        for members, total in zip(self._members, self.totals, strict=True):
            yield from self._restore_sum(members, total, preference)

    def _unfelt(self) -> float:
        """The margin is not known yet when a start is settled, so only rounding sets the limit."""
        return math.inf

    def _restore_sum(self, members: Ints, total: float, preference: Floats) -> Iterator[Iterate]:
        """Raise the variables of highest preference as far as they go, or lower those of lowest."""
        shortfall = total - float(self.beta[members].sum())
        rounding = 1e-13 * abs(total)
        if abs(shortfall) <= rounding:
            return
        sign = math.copysign(1.0, shortfall)
        members = members[np.argsort(-sign * preference[members], kind="stable")]
        room = np.abs((self.high if sign > 0 else self.low)[members] - self.beta[members])
        left = abs(shortfall) - (np.cumsum(room) - room)
        steps = np.where(left >= room - rounding, room, left) * (left > rounding)
        yield from self.move(members[steps > 0], sign * steps[steps > 0])

    def optimality(self, gradient: Floats) -> tuple[float, float, int]:
        violation, multipliers, all_free, self.extremes = 0.0, [], 0, []
        for members in self._members:
            top, bottom, total, free, *pair = _survey(gradient, self.beta, self.low, self.high, members)
            violation, all_free = max(top - bottom, violation), all_free + free
            multipliers.append(self._multiplier(top, bottom, total / free if free else (top + bottom) / 2))
            self.extremes += pair
        return violation, self.read_multipliers(multipliers), all_free

    def _multiplier(self, top: float, bottom: float, multiplier: float) -> float:
        """Correct the usual estimate. At the largest feasible nu, the KKT interval has only one end."""
        if math.isinf(top) or math.isinf(bottom):
            return bottom if math.isinf(top) else top
        # From `top` up, only a bound support vector can be an outlier, so that nu bounds their share exactly.
        return max(multiplier, top) if self.problem.task.is_novelty else multiplier

    def read_multipliers(self, multipliers: list[float]) -> float:
        task, bias = self.problem.task, sum(multipliers) / len(multipliers)
        if task.is_regression:
            self.margin = (multipliers[0] - multipliers[1]) / 2
            return bias
        self.margin = -bias if task.is_novelty else (multipliers[1] - multipliers[0]) / 2
        # At the optimum rho T is |w|^2 plus the slack. Before that, rho itself may even be negative.
        rho = max(self.margin, abs(self._square_norm()) / self._mass, self._least_margin())
        self.span, self.scale = 2 * rho, min(rho, 1.0) if task.is_novelty else rho
        return bias

    def slopes(self, gradient: Floats, bias: float) -> Floats:
        return gradient - bias + self._shift(self.margin)

    def slopes_at(self, f: Floats) -> Floats:
        return self.target - self.per_variable(f) + self._shift(self._earlier_margin)

    def _shift(self, margin: float) -> Floats | float:
        """The bias less the multiplier of each variable's group."""
        if self.groups is None:
            return 0.0
        return self._signs * (-margin if self.problem.task.is_regression else margin)

    def _square_norm(self) -> float:
        return float(self.beta @ self.scores if self.weights is None else self.weights @ self.weights)

    def _least_margin(self) -> float:
        """A rho below this is lost in the rounding of the scores."""
        return self._mass * self.problem.kernel_size / HARD_REACH

    def has_no_margin(self) -> bool:
        """Whether w has vanished. The solver only shortens it, so it will not come back."""
        if self.problem.task.is_regression:
            return False
        if self.problem.definiteness != "definite":
            return float(np.abs(self.scores).max()) <= self._least_margin()
        limit = _TOUCHING**1.5 if self.problem.linear else _TOUCHING  # w itself has more digits than beta' K beta
        return self._square_norm() / self._mass <= limit * self._mass * self.problem.kernel_size

    def iterate(self, bias: float | None = None, converged: bool = False, step: Any = None) -> Iterate:
        iterate, task = super().iterate(bias, converged, step), self.problem.task
        if task.is_regression:
            return replace(iterate, margin=max(self.margin, 0.0))
        nonconvex_failure = converged and task.is_classification and self.margin <= 0
        if nonconvex_failure or self.has_no_margin():
            return replace(iterate, margin=0.0, converged=True)
        if task.is_classification:
            return replace(iterate, margin=self.span / 2)
        # Points on the boundary are inliers, however their f is rounded.
        allowance = 1e-11 * abs(iterate.bias) + 2 * (self.drift + self.noise())
        return replace(iterate, bias=iterate.bias + allowance, margin=-iterate.bias)


@compiled
def _survey(
    gradient: Floats, beta: Floats, low: Floats, high: Floats, members: Ints
) -> tuple[float, float, float, int, int, int]:
    """Of one group: the highest gradient that can rise, the lowest that can fall, the sum and number of the free ones,
    and the variables that have the first two.
    """
    top, bottom, total, free, riser, faller = -np.inf, np.inf, 0.0, 0, members[0], members[0]
    for t in members:
        rises, falls = beta[t] < high[t], beta[t] > low[t]
        if rises & (gradient[t] > top):
            top, riser = gradient[t], t
        if falls & (gradient[t] < bottom):
            bottom, faller = gradient[t], t
        if rises & falls:
            total, free = total + gradient[t], free + 1
    return top, bottom, total, free, riser, faller


def _scattered(count: int) -> Floats:
    """A low-discrepancy order, so that a cold start spreads over the points even where they are sorted."""
    return np.asarray(np.arange(count) * ((math.sqrt(5) - 1) / 2) % 1.0)
