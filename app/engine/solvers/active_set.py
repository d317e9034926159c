"""An active-set method for a dense piece of the dual in `dual.py`. Its steps do not grow with C.

A basis of free variables is kept at its own optimum. The worst violator outside it moves, and the basis moves
along so as to stay optimal, until the violator is content and joins the basis, or some variable meets a bound.
Where the kernel matrix is singular the move has no curvature, and runs straight to a bound: this is the step
that SMO can only creep along. See Scheinberg 2006, "An efficient implementation of an active set method for
SVMs". The basis is held as the Cholesky factor of K + lift, where a constant is added for each two variables of one
group. That changes nothing while each group keeps its sum, and makes the matrix definite.
"""

import numpy as np

from ..base.arrays import EPSILON, Floats, Ints
from ..runtime.compiled import compiled, compiled_sum

_NO_ONE = -1


class ActiveSet:
    """Improves `beta` and `gradient` in place, a bounded number of pivots at a time."""

    def __init__(
        self, gram: Floats, gradient: Floats, beta: Floats, low: Floats, high: Floats, has_bias: bool,
        groups: Ints | None = None,
    ) -> None:  # fmt: skip
        """`groups` puts each variable in group 0 or 1, of which neither is empty. Otherwise they are all one group."""
        sums = int(has_bias) if groups is None else 2
        groups = np.zeros(len(beta), dtype=np.int64) if groups is None else groups
        self._problem = gram, gradient, beta, low, high, groups, sums
        self._factor = np.empty_like(gram)
        self._basis = np.empty(len(beta), dtype=np.int64)
        self._size, self._mover = 0, _NO_ONE

    def pivot(self, tol: float, limit: int) -> tuple[bool, int]:
        """Returns whether the KKT conditions hold within `tol`, and the pivots made."""
        solved, pivots, self._size, self._mover = _pivots(
            *self._problem, self._factor, self._basis, self._size, self._mover, tol, limit
        )
        return solved, pivots


@compiled_sum
def _dot(a: Floats, b: Floats, size: int) -> float:
    total = 0.0
    for k in range(size):
        total += a[k] * b[k]
    return total


@compiled
def _solve_lower(factor: Floats, size: int, vector: Floats) -> None:
    for i in range(size):
        vector[i] = (vector[i] - _dot(factor[i], vector, i)) / factor[i, i]


@compiled
def _solve_upper(factor: Floats, size: int, vector: Floats) -> None:
    for i in range(size - 1, -1, -1):
        row = factor[i]
        value = vector[i] = vector[i] / row[i]
        for k in range(i):
            vector[k] -= value * row[k]


@compiled
def _leave(factor: Floats, basis: Ints, size: int, place: int) -> None:
    """Drop a row of the factor, and make it triangular again by Givens rotations."""
    for i in range(place, size - 1):
        basis[i] = basis[i + 1]
        for k in range(i + 2):
            factor[i, k] = factor[i + 1, k]
    for k in range(place, size - 1):
        length = np.sqrt(factor[k, k] ** 2 + factor[k, k + 1] ** 2)
        cosine, sine = factor[k, k] / length, factor[k, k + 1] / length
        for i in range(k, size - 1):
            left, right = factor[i, k], factor[i, k + 1]
            factor[i, k], factor[i, k + 1] = cosine * left + sine * right, cosine * right - sine * left


@compiled
def _join(factor: Floats, basis: Ints, size: int, member: int, column: Floats, own: float) -> None:
    """Add a row to the factor. `column` is the member's column of the matrix, after `_solve_lower`."""
    basis[size] = member
    for k in range(size):
        factor[size, k] = column[k]
    factor[size, size] = np.sqrt(max(own - _dot(column, column, size), EPSILON * own, 1e-300))


@compiled
def _worst_violator(
    gradient: Floats, beta: Floats, low: Floats, high: Floats, groups: Ints, levels: Floats, tol: float
) -> int:
    worst, chosen = tol, _NO_ONE
    for t in range(len(beta)):
        slope = gradient[t] - levels[groups[t]]
        pull = max(slope if beta[t] < high[t] else 0.0, -slope if beta[t] > low[t] else 0.0)
        if pull > worst:  # the only branch, and one that is seldom taken
            worst, chosen = pull, t
    return chosen


@compiled
def _first_member(gradient: Floats, beta: Floats, low: Floats, high: Floats, groups: Ints, group: int) -> int:
    """A free variable of the group, or failing that the one that most wants to rise."""
    chosen = _NO_ONE
    for t in range(len(beta)):
        if groups[t] != group:
            continue
        if low[t] < beta[t] < high[t]:
            return t
        if chosen == _NO_ONE or (
            beta[t] < high[t] and (gradient[t] > gradient[chosen] or beta[chosen] >= high[chosen])
        ):
            chosen = t
    return chosen


@compiled
def _level(gradient: Floats, basis: Ints, size: int, groups: Ints, group: int) -> tuple[float, int]:
    """The multiplier of a group's sum, which is the mean gradient of its members in the basis, and their number."""
    first, total, members = 0.0, 0.0, 0
    for k in range(size):
        if groups[basis[k]] == group:
            first = first if members else gradient[basis[k]]
            total += gradient[basis[k]] - first
            members += 1
    return first + total / max(members, 1), members


@compiled
def _direction(
    factor: Floats, basis: Ints, size: int, groups: Ints, sums: int, moved: int, column: Floats, ones: Floats,
    direction: Floats,
) -> None:  # fmt: skip
    """The basis's move that offsets `column`, and that makes up for a unit step in the group `moved`, if any."""
    for k in range(size):
        direction[k] = -column[k]
    length = 1.0
    for group in range(sums):
        row, owed = ones[group], 1.0 if moved == group else 0.0
        for k in range(size):
            row[k] = groups[basis[k]] == group
        _solve_lower(factor, size, row)
        if group:  # made orthogonal to the first group's, so that it leaves that sum alone
            share = _dot(row, ones[0], size) / length
            owed -= share if moved == 0 else 0.0
            for k in range(size):
                row[k] -= share * ones[0, k]
        length = _dot(row, row, size)
        balance = (owed - _dot(row, column, size)) / length
        for k in range(size):
            direction[k] -= balance * row[k]
    _solve_upper(factor, size, direction)
    for group in range(sums):  # keep each sum to the last digit, however ill-conditioned the factor is
        largest, total = _NO_ONE, 0.0
        for k in range(size):
            if groups[basis[k]] == group:
                total += direction[k]
                if largest == _NO_ONE or abs(direction[k]) > abs(direction[largest]):
                    largest = k
        direction[largest] -= total + (1.0 if moved == group else 0.0)


@compiled
def _pivots(
    gram: Floats,
    gradient: Floats,
    beta: Floats,
    low: Floats,
    high: Floats,
    groups: Ints,
    sums: int,
    factor: Floats,
    basis: Ints,
    size: int,
    mover: int,
    tol: float,
    limit: int,
) -> tuple[bool, int, int, int]:
    count = len(beta)
    column, ones, direction, response = np.empty(count), np.empty((2, count)), np.empty(count + 1), np.empty(count)
    levels, lift = np.empty(2), 0.0
    levels[0] = 0.0
    if sums:
        lift = np.inf
        for t in range(count):
            lift = min(lift, gram[t, t]) if gram[t, t] > 0 else lift
        lift = lift if lift < np.inf else 1.0
        for t in range(count):
            lift += gram[t, t] / count

    for pivots in range(limit):
        for group in range(sums):
            levels[group], members = _level(gradient, basis, size, groups, group)
            if not members:
                if mover != _NO_ONE and groups[mover] == group:
                    first, mover = mover, _NO_ONE
                else:
                    first = _first_member(gradient, beta, low, high, groups, group)
                for k in range(size):
                    column[k] = gram[first, basis[k]]
                _solve_lower(factor, size, column)
                _join(factor, basis, size, first, column, gram[first, first] + lift)
                size, levels[group] = size + 1, gradient[first]
        if mover == _NO_ONE:
            mover = _worst_violator(gradient, beta, low, high, groups, levels, tol / 2)
            if mover == _NO_ONE:
                return True, pivots, size, mover
            for k in range(size):
                if basis[k] == mover:  # rounding has pushed the basis off its optimum: move it alone
                    mover = _NO_ONE

        # The direction of the basis, for a unit step of the mover.
        moved = _NO_ONE if mover == _NO_ONE else groups[mover]
        for k in range(size):
            t = basis[k]
            if mover == _NO_ONE:
                column[k] = levels[groups[t]] - gradient[t]
            else:
                column[k] = gram[mover, t] + (lift if groups[t] == moved else 0.0)
        _solve_lower(factor, size, column)
        _direction(factor, basis, size, groups, sums, moved, column, ones, direction)
        moving = size
        if mover != _NO_ONE:
            basis[size], direction[size] = mover, 1.0
            moving += 1

        # The exact line search along it, up to the first bound.
        for t in range(count):
            response[t] = 0.0
        slope = curvature = spread = 0.0
        for k in range(moving):
            row, weight = gram[basis[k]], direction[k]
            for t in range(count):
                response[t] += weight * row[t]
            slope += weight * (gradient[basis[k]] - levels[groups[basis[k]]])
            spread += weight * weight * row[basis[k]]
        for k in range(moving):
            curvature += direction[k] * response[basis[k]]
        sign = 1.0 if slope > 0 else -1.0
        step = abs(slope) / max(curvature, 1e-300)
        blocker = _NO_ONE
        for k in range(moving):
            speed, t = sign * direction[k], basis[k]
            if speed != 0.0:
                room = max(((high[t] if speed > 0 else low[t]) - beta[t]) / speed, 0.0)
                if room <= step:
                    step, blocker = room, k
        for k in range(moving):
            beta[basis[k]] += sign * step * direction[k]
        # A response that is all rounding stands for zero: a step as long as C would magnify it.
        noise, real = 8 * EPSILON * np.sqrt(spread * moving), 0
        if blocker == _NO_ONE or curvature > noise * np.sqrt(spread):
            real = 1
        else:
            for t in range(count):
                real += response[t] ** 2 > noise * noise * gram[t, t]
        if real:
            for t in range(count):
                gradient[t] -= sign * step * response[t]

        if blocker != _NO_ONE:
            t = basis[blocker]
            beta[t] = high[t] if sign * direction[blocker] > 0 else low[t]
            if blocker == size:
                mover = _NO_ONE
            else:
                _leave(factor, basis, size, blocker)
                size -= 1
        elif mover != _NO_ONE:
            _join(factor, basis, size, mover, column, gram[mover, mover] + lift)
            size, mover = size + 1, _NO_ONE
    return False, limit, size, mover
