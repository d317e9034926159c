"""SMO's inner loop on the dual of `dual.py`.

Each step takes the variable that most wants to rise, pairs it with the one that promises the largest gain
to second order, and solves for the two exactly (Fan, Chen and Lin 2005). Without a bias there is no sum to
keep, and a step moves one variable. Where two groups each keep their own sum, they take turns to supply the pair.
"""

import numpy as np

from ..base.arrays import Floats, Ints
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
