"""Which variables the next round of `auto` works on.

The worst violators are a poor choice. They crowd where the present f is most wrong, nearly all of one class, so
few of them can move and f swings to the opposite error. A sample of the variables that violate on average over
the last rounds is spread along the whole boundary, and cuts the rounds to a fifth.
"""

import numpy as np

from ..base.arrays import Floats, Ints
from ..runtime.compiled import compiled
from .dual import Dual
from .nu_dual import NuDual

_MEMORY = 0.65  # of the average
_ALL_AT_ONCE = 400  # from a cold start, one round on so many beats several smaller ones
_FIRST_BLOCK, _PASSES = 256, 3
_NEAR = 16  # variables that are not violators yet, on each side


class WorkingSets:
    def __init__(self, dual: Dual, earlier: Floats | None = None) -> None:
        self._dual, self._round, self._earlier = dual, 0, earlier
        self._trend = np.zeros(len(dual.beta))
        self._block, self._visits = _FIRST_BLOCK, 0
        self._started = self.has_all_violators = False
        # Each round pays for all the scores, so it may be larger where there are more of them.
        self._side = min(192, max(88, int(2.2 * dual.points**0.5)))

    def choose(self, gradient: Floats, bias: float, free: int, tol: float, most_free: int) -> Ints:
        """The free variables, and some of those at each bound that want to leave it or nearly do."""
        dual = self._dual
        if dual.ridge is not None:
            most_free = min(most_free, self._ridge_block(free))
        side = max(self._side, min(free, most_free) // 4)
        fresh = not (self._started or free or dual.iterations)
        if len(gradient) <= max(min(free, most_free) + 2 * side, _ALL_AT_ONCE * fresh):
            return np.arange(len(gradient))
        if self._earlier is not None:
            # A small edit shakes f far more than it moves the optimum, so the old f is the better guide.
            gradient, bias, tol = dual.slopes_at(self._earlier), 0.0, 0.0
            self._earlier = None
        elif isinstance(dual, NuDual):
            gradient, bias = dual.slopes(gradient, bias), 0.0
        if isinstance(dual, NuDual) and not dual.problem.task.is_regression:  # in units of the margin
            gradient, tol = gradient * (2 / dual.span), tol * (2 / dual.span)
        spread = np.zeros(0, dtype=np.int64)
        if dual.ridge is not None and free > most_free:  # the worst free variables crowd too, so most are drawn
            lots = np.random.default_rng(self._round)
            spread = lots.choice(np.flatnonzero(dual.beta), most_free - most_free // 8, replace=False)
            most_free //= 8
        chosen = np.empty(min(free, most_free) + 2 * side, dtype=np.int64)
        memory = _MEMORY if self._started else 0.0
        self._started, self._round = not fresh, self._round + 1
        count = _choose(
            gradient, bias, dual.beta, dual.low, dual.high, self._trend, memory, tol / 2, side, most_free,
            self._round, chosen,
        )  # fmt: skip
        self.has_all_violators = count < min(free, most_free) + side
        # Each group needs its own worst pair to be sure of headway.
        more = dual.extremes if isinstance(dual, NuDual) else spread
        return np.union1d(chosen[:count], more) if len(more) else chosen[:count]

    def _ridge_block(self, free: int) -> int:
        """With a ridge every support vector is free. Small rounds are quickest once they exceed the effective rank of
        the kernel, which is not known, so they double in size after every few passes.
        """
        if self._visits >= _PASSES * free > 0:
            self._block, self._visits = 2 * self._block, 0
        self._visits += self._block
        return free if free <= 1.5 * self._block else self._block


@compiled
def _keep_largest(priorities: Floats, members: Ints, count: int, wanted: int, chosen: Ints, filled: int) -> int:
    """Append to `chosen` the `wanted` members of highest priority, by quickselect."""
    left, right = 0, count - 1
    while left < right and wanted < count:
        pivot, i, j = priorities[(left + right) // 2], left, right
        while i <= j:
            while priorities[i] > pivot:
                i += 1
            while priorities[j] < pivot:
                j -= 1
            if i <= j:
                priorities[i], priorities[j], members[i], members[j] = (
                    priorities[j],
                    priorities[i],
                    members[j],
                    members[i],
                )
                i, j = i + 1, j - 1
        if wanted <= j:
            right = j
        elif wanted >= i:
            left = i
        else:
            break
    for k in range(min(wanted, count)):
        chosen[filled + k] = members[k]
    return filled + min(wanted, count)


@compiled
def _choose(
    gradient: Floats,
    bias: float,
    beta: Floats,
    low: Floats,
    high: Floats,
    trend: Floats,
    memory: float,
    tol: float,
    side: int,
    most_free: int,
    seed: int,
    chosen: Ints,
) -> int:
    size = len(beta)
    members, priorities = np.empty(size + 1, dtype=np.int64), np.empty(size)
    count = 0
    for t in range(size):
        trend[t] = memory * trend[t] + (1 - memory) * (gradient[t] - bias)
        members[count] = t
        count += (beta[t] > low[t]) & (beta[t] < high[t])
    for k in range(count):
        priorities[k] = abs(gradient[members[k]] - bias)
    filled = _keep_largest(priorities, members, count, most_free, chosen, 0)

    for sign in (1.0, -1.0):
        bound = low if sign > 0 else high
        violators = drifters = 0
        for t in range(size):
            violators += (beta[t] == bound[t]) & (sign * (gradient[t] - bias) > tol)
            drifters += (beta[t] == bound[t]) & (sign * trend[t] > tol)
        # Far from the margin nothing is worth ranking.
        floor = tol if drifters >= side else -0.4 if violators + drifters > 4 or size > 2000 else -np.inf
        count = 0
        for t in range(size):
            members[count] = t
            count += (beta[t] == bound[t]) & (max(sign * trend[t], sign * (gradient[t] - bias)) > floor)
        worst, worst_pull = 0, -np.inf
        for k in range(count):
            t = members[k]
            pull, usual = sign * (gradient[t] - bias), sign * trend[t]
            lot = ((t + 1) * (2654435761 + 81006 * seed) >> 7 & 65535) / 65536
            if pull > tol and violators <= side:
                priorities[k] = 2 + lot
            elif usual > tol:
                priorities[k] = 1 + lot
            else:
                priorities[k] = min(max(usual, pull) if violators <= side else usual, 0.0)
            if pull > worst_pull:
                worst, worst_pull = k, pull
        if count:
            priorities[worst] = 4.0  # with it, every round makes headway
        wanted = min(side, _NEAR + violators + violators // 2 + drifters // 4)
        filled = _keep_largest(priorities, members, count, wanted, chosen, filled)
    return filled
