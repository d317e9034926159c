"""The inner loop of `online.py`.

It keeps w as `state` / divisor, so that shrinking w changes one number. Likewise the sum of t w_t is
clock * pushes[:, 0] - pushes[:, 1], where the clock sums t / divisor, and a push is logged with the clock's time.
For PEGASOS the divisor and the clock are both t.
"""

import math

from ..base.arrays import Floats, Ints
from ..runtime.compiled import compiled

# The places in `tally`. NORM is |state|^2, and RATE and PROJECTION are those of the last step.
BIAS, BIAS_SUM, DIVISOR, CLOCK, NORM, RATE, PROJECTION, FETCHED = range(8)

_LARGEST_DIVISOR = 1e4  # past it, the two terms of the sum would cancel each other's digits
_AHEAD = 32
_CACHED_POINTS = 10_000


@compiled
def _rescale(state: Floats, pushes: Floats, divisor: float, clock: float) -> None:
    """To a divisor of 1 and a clock of 0."""
    for c in range(len(state)):
        state[c] /= divisor
    for i in range(len(pushes)):
        pushes[i, 1] -= clock * pushes[i, 0]
        pushes[i, 0] /= divisor


@compiled
def _fetch(table: Floats, rows: Ints, y: Floats, force: Floats, first: int) -> float:
    """Read the next draws, with no branch between them, so that their cache misses overlap."""
    total = 0.0
    for step in range(first, min(first + _AHEAD, len(rows))):
        i = rows[step, 0]
        total += y[i] + force[i] + table[i, table.shape[1] - 1]
        for c in range(0, table.shape[1], 8):
            total += table[i, c]
    return total


@compiled
def online_steps(
    table: Floats,
    state: Floats,
    linear: bool,
    rows: Ints,
    places: Ints,
    y: Floats,
    force: Floats,
    epsilon: float,
    bias_gain: float,
    first_rate: float,
    decay: float,
    radius: float,
    tally: Floats,
    pushes: Floats,
    values: Floats,
    signs: Floats,
    t: int,
) -> int:
    """One step for each batch in `rows`. `values` and `signs` are left as the last batch's f and directions.

    A negative `epsilon` asks for the hinge. `first_rate`, `decay` and `radius` are those of a `StepRule`.
    Linear: `table` is X and `state` is divisor w. Otherwise `table` is a kernel matrix, `state` is
    divisor (f - bias) at its points, and `places` are the draws' indices in it.
    """
    # PEGASOS's own rule has a closed form for the divisor, and needs no norm.
    batch, general = rows.shape[1], radius < math.inf or decay != 1.0 or first_rate != 1.0
    bias, bias_sum, divisor, clock, norm = tally[BIAS], tally[BIAS_SUM], tally[DIVISOR], tally[CLOCK], tally[NORM]
    rate = gain = projection = 1.0
    for step in range(len(rows)):
        if step % _AHEAD == 0 and linear and len(y) > _CACHED_POINTS:
            tally[FETCHED] = _fetch(table, rows, y, force, step)
        for k in range(batch):
            place, target = places[step, k], y[rows[step, k]]
            score = 0.0
            if linear:
                for c in range(len(state)):
                    score += state[c] * table[place, c]
            else:
                score = state[place]
            values[k] = f = score / divisor + bias
            if epsilon < 0:
                signs[k] = target if target * f < 1.0 else 0.0
            else:
                signs[k] = 1.0 if target - f > epsilon else -1.0 if f - target > epsilon else 0.0
        t += 1
        if general:
            rate = first_rate / (math.sqrt(t) if decay == 0.5 else float(t) if decay == 1.0 else 1.0)
            divisor = divisor / (1.0 - rate) if t > 1 else 1.0
            gain = rate * divisor
        else:
            divisor = float(t)
        for k in range(batch):
            if signs[k] != 0.0:
                i, place = rows[step, k], places[step, k]
                push = signs[k] * force[i] * gain
                if general and not linear:
                    norm += push * (2.0 * state[place] + push * table[place, place])
                for c in range(len(state)):
                    state[c] += push * table[place, c]
                if general and linear:
                    norm = 0.0
                    for c in range(len(state)):
                        norm += state[c] * state[c]
                pushes[i, 0] += push
                pushes[i, 1] += push * clock
                bias += bias_gain * push / divisor
        bias_sum += t * bias
        if not general:
            clock = divisor
            continue
        reach = radius * divisor
        projection = reach / math.sqrt(norm) if norm > reach * reach else 1.0
        divisor /= projection
        clock += t / divisor
        if divisor > _LARGEST_DIVISOR:
            _rescale(state, pushes, divisor, clock)
            norm, divisor, clock = norm / divisor / divisor, 1.0, 0.0
    tally[BIAS], tally[BIAS_SUM], tally[DIVISOR], tally[CLOCK], tally[NORM] = bias, bias_sum, divisor, clock, norm
    tally[RATE], tally[PROJECTION] = rate if general else 1.0 / t, projection
    return t


@compiled
def average(pushes: Floats, clock: float, weight: float, coef: Floats) -> None:
    for i in range(len(coef)):
        coef[i] = (clock * pushes[i, 0] - pushes[i, 1]) / weight
