"""SMO's inner loop on the dual of `dual.py`.

Each step takes the variable that most wants to rise, pairs it with the one that promises the largest gain
to second order, and solves for the two exactly (Fan, Chen and Lin 2005). Without a bias there is no sum to
keep, and a step moves one variable. Where two groups each keep their own sum, they take turns to supply the pair.
"""

import numpy as np

from ..base.arrays import EPSILON, Floats, Ints
from ..runtime.compiled import compiled, inlined

OPTIMAL, OUT_OF_STEPS, NEEDS_ROW = range(3)

# An index rides in the low bits of its score, so that an argmax is a max of integers, which vectorises.
_INDEX_MASK = 2**19 - 1
_NONE = -(2**63)


def bounds_by_group(low: Floats, high: Floats, groups: Ints | None) -> tuple[Floats, Floats]:
    """The bounds with a row for each group, in which the variables of the other group can neither fall nor rise."""
    if groups is None:
        return low[None], high[None]
    members = groups == np.arange(2)[:, None]
    return np.where(members, low, np.inf), np.where(members, high, -np.inf)


@inlined
def _bits(value: float) -> int:
    """An integer that sorts as the number does."""
    bits = np.float64(value).view(np.int64)
    return bits ^ 0x7FFFFFFFFFFFFFFF if bits < 0 else bits  # type: ignore[return-value]


@inlined
def _keyed(value: float, index: int) -> int:
    return (_bits(value) & ~_INDEX_MASK) | index


@inlined
def _steepest_riser(gradient: Floats, beta: Floats, highs: Floats, group: int, level: float) -> int:
    best = _NONE
    for t in range(len(beta)):
        key = _keyed(gradient[t] - level, t)
        best = max(best, key if beta[t] < highs[group, t] else _NONE)
    return -1 if best == _NONE else best & _INDEX_MASK


@inlined
def _best_partner(
    i: int, row: Floats, diagonal: Floats, gradient: Floats, beta: Floats, lows: Floats, group: int,
    flat: float, tol: float,
) -> int:  # fmt: skip
    """The partner of `i`, or -1 where no pair violates the KKT conditions by more than `tol`."""
    best, violators = _NONE, 0
    top, own = gradient[i], diagonal[i]
    for t in range(len(beta)):
        slope = top - gradient[t]
        slope = slope if beta[t] > lows[group, t] else 0.0
        curvature = own + diagonal[t] - 2.0 * row[t]
        key = _keyed(slope * slope / (curvature if curvature > flat else flat), t)
        best = max(best, key if slope > 0.0 else _NONE)
        violators += slope > tol
    return best & _INDEX_MASK if violators else -1


@compiled
def pair_steps(
    rows: Floats,
    slots: Ints,
    used: Ints,
    diagonal: Floats,
    gradient: Floats,
    beta: Floats,
    lows: Floats,
    highs: Floats,
    flat: float,
    tol: float,
    clock: int,
    limit: int,
) -> tuple[int, int, int, int]:
    """Step until `clock` reaches `limit`. Returns why it stopped, the clock, and the last pair.

    Variable t's kernel row is `rows[slots[t]]`. At a slot of -1 it stops, with t first in the pair.
    `used` gets the time at which each slot was last read. A curvature under `flat` counts as `flat`.
    `lows` and `highs` come from `bounds_by_group`.
    """
    i = j = -1
    level, optimal_groups = gradient[0], 0
    while clock < limit:
        if optimal_groups == len(lows):
            return OPTIMAL, clock, i, j
        group = (clock + optimal_groups) & (len(lows) - 1)  # there are one or two
        riser = _steepest_riser(gradient, beta, highs, group, level)
        if riser < 0:
            optimal_groups += 1
            continue
        if slots[riser] < 0:
            return NEEDS_ROW, clock, riser, -1
        used[slots[riser]] = clock + 1
        row_i = rows[slots[riser]]
        partner = _best_partner(riser, row_i, diagonal, gradient, beta, lows, group, flat, tol)
        if partner < 0:
            optimal_groups += 1
            continue
        if slots[partner] < 0:
            return NEEDS_ROW, clock, partner, -1
        used[slots[partner]] = clock + 1
        row_j = rows[slots[partner]]

        i, j = riser, partner
        ceiling, floor = highs[group, i], lows[group, j]
        room_i, room_j = ceiling - beta[i], beta[j] - floor
        curvature = max(diagonal[i] + diagonal[j] - 2.0 * row_i[j], flat)
        step = min((gradient[i] - gradient[j]) / curvature, room_i, room_j)
        beta[i] = ceiling if room_i - step <= 4e-15 * step else beta[i] + step
        beta[j] = floor if room_j - step <= 4e-15 * step else beta[j] - step
        for t in range(len(beta)):
            gradient[t] -= step * (row_i[t] - row_j[t])
        level, optimal_groups = gradient[i], 0
        clock += 1
    return OUT_OF_STEPS, clock, i, j


@compiled
def single_steps(
    rows: Floats,
    slots: Ints,
    used: Ints,
    diagonal: Floats,
    gradient: Floats,
    beta: Floats,
    lows: Floats,
    highs: Floats,
    flat: float,
    tol: float,
    clock: int,
    limit: int,
) -> tuple[int, int, int, int]:
    """As `pair_steps`, for a problem without a bias."""
    i, low, high = -1, lows[0], highs[0]
    while clock < limit:
        best = _NONE
        for t in range(len(beta)):
            slope = gradient[t]
            moves = ((slope > tol) & (beta[t] < high[t])) | ((slope < -tol) & (beta[t] > low[t]))
            key = _keyed(abs(slope), t)
            best = max(best, key if moves else _NONE)
        if best == _NONE:
            return OPTIMAL, clock, i, -1
        i = best & _INDEX_MASK
        if slots[i] < 0:
            return NEEDS_ROW, clock, i, -1
        used[slots[i]] = clock + 1
        row = rows[slots[i]]
        moved = min(max(beta[i] + gradient[i] / max(diagonal[i], flat), low[i]), high[i])
        step, beta[i] = moved - beta[i], moved
        for t in range(len(beta)):
            gradient[t] -= step * row[t]
        clock += 1
    return OUT_OF_STEPS, clock, i, -1


@compiled
def _relative_gap(gradient: Floats, beta: Floats, y: Floats, low: Floats, high: Floats) -> tuple[float, float]:
    """The duality gap of a classifier, and its bias. Each variable adds its pull times its room."""
    top, bottom, total, free, bound, objective = -np.inf, np.inf, 0.0, 0, 0, 0.0
    for t in range(len(beta)):
        top = max(top, gradient[t]) if beta[t] < high[t] else top
        bottom = min(bottom, gradient[t]) if beta[t] > low[t] else bottom
        if low[t] < beta[t] < high[t]:
            total, free = total + gradient[t], free + 1
        elif beta[t] != 0.0:
            bound += 1
        objective += beta[t] * (y[t] + gradient[t]) / 2
    bias, gap = total / free if free else (top + bottom) / 2, 0.0
    for t in range(len(beta)):
        gap += (gradient[t] - bias) * ((high[t] if gradient[t] > bias else low[t]) - beta[t])
    # Without slack, the certificate scales w instead.
    return min(gap / objective, np.inf if bound else 2 * (top - bottom)), bias


@compiled
def _pair_gram(first: Floats, second: Floats, between: Floats, start: int, gram: Floats) -> None:
    """Join the kernel matrices within two classes, the second flattened, and the one at the column `start`."""
    split, rest = len(first), len(gram) - len(first)
    for i in range(split):
        left, right, own, others = gram[i], gram[i, split:], first[i], between[i, start:]
        for k in range(split):
            left[k] = own[k]
        for k in range(rest):
            right[k] = others[k]
    for i in range(rest):
        left, right, own = gram[split + i], gram[split + i, split:], second[i * rest :]
        for k in range(split):
            left[k] = between[k, start + i]
        for k in range(rest):
            right[k] = own[k]


@compiled
def solve_class_pairs(
    first: Floats, others: Floats, between: Floats, counts: Ints, cost: Floats, tol: float, gap: float, sweeps: int,
    coef: Floats, scores: Floats, outcomes: Floats,
) -> None:  # fmt: skip
    """Train one class, as the negative one, against each of some others, which have `counts` points.

    `first` is its kernel matrix, `others` holds theirs one after another, and `between` has a column for each of their
    points. `cost`, `coef` and `scores` hold one pair after another. A row of `outcomes` gets whether the relative
    duality gap came under `gap` within so many steps for each point, the bias, and the steps.
    """
    split, column, cell, place = len(first), 0 * len(first), 0, 0  # numba would compile for a literal 0 too
    for pair in range(len(counts)):
        size, flat = split + counts[pair], 1e-290
        gram, y, gradient, diagonal = np.empty((size, size)), np.empty(size), np.empty(size), np.empty(size)
        lows, highs = np.empty((1, size)), np.empty((1, size))
        slots, used = np.empty(size, dtype=np.int64), np.empty(size, dtype=np.int64)
        beta, f = coef[place : place + size], scores[place : place + size]
        _pair_gram(first, others[cell:], between, column, gram)
        for i in range(size):
            y[i] = gradient[i] = -1.0 if i < split else 1.0
            lows[0, i], highs[0, i] = min(y[i] * cost[place + i], 0.0), max(y[i] * cost[place + i], 0.0)
            beta[i], f[i], diagonal[i], slots[i], flat = 0.0, 0.0, gram[i, i], i, max(flat, 4 * EPSILON * gram[i, i])
        clock, goal = 0 * size, tol
        while True:
            status, clock, _, _ = pair_steps(
                gram, slots, used, diagonal, gradient, beta, lows, highs, flat, goal, clock, sweeps * size
            )
            found, bias = _relative_gap(gradient, beta, y, lows[0], highs[0])
            if status != OPTIMAL or found <= gap or not goal > 1e-9:
                break
            goal /= min(max(1.2 * found / gap, 1.5), 16.0)
        for i in range(size):  # afresh, so that the certificate does not rest on the steps' rounding
            row, weight = gram[i], beta[i]
            for t in range(size if weight else 0):
                f[t] += weight * row[t]
        outcomes[pair, 0], outcomes[pair, 1], outcomes[pair, 2] = status == OPTIMAL and found <= gap, bias, clock
        column, cell, place = column + counts[pair], cell + counts[pair] ** 2, place + size
