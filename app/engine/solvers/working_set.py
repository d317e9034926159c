"""Which variables the next round of `auto` works on."""

import numpy as np

from ..arrays import Floats, Ints
from .dual import Dual

_FEWEST, _MOST = 16, 96  # variables at a bound, on each side


def choose_working_set(dual: Dual, gradient: Floats, bias: float, free: int, tol: float, most_free: int) -> Ints:
    """The free variables, and those at each bound that most want to leave it."""
    count = len(gradient)
    at_low, at_high = dual.beta <= dual.low, dual.beta >= dual.high
    pull = gradient - bias
    if not dual.beta.any():
        # Many pulls are equal at the start, and the first rows of a sorted file would be a poor sample.
        pull = np.sign(pull) * (1 + np.arange(count) * 0.6180339887498949 % 1)
    rising, falling = np.where(at_low, -pull, np.inf), np.where(at_high, pull, np.inf)
    violators = np.count_nonzero(rising < -tol / 2) + np.count_nonzero(falling < -tol / 2)
    side = min(_FEWEST + int(violators), max(_MOST, min(free, most_free) // 4))
    if count <= min(free, most_free) + 2 * side:
        return np.arange(count)

    chosen = ~(at_low | at_high)
    if free > most_free:
        inside = np.flatnonzero(chosen)
        order = np.argpartition(pull[inside], (most_free // 4, free - most_free // 4))
        chosen[inside[order[most_free // 4 : free - most_free // 4]]] = False
    for reluctance in (rising, falling):
        nearest = np.argpartition(reluctance, side)[:side]
        chosen[nearest[reluctance[nearest] < np.inf]] = True
    return np.flatnonzero(chosen)
