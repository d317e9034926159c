"""A round of a dual with a ridge, by block principal pivoting.

The ridge makes the matrix definite, and only the bound at alpha = 0 can be active. So a guess at which alphas are 0
gives the others by one linear system, and all the wrong guesses are exchanged at once.
"""

import numpy as np

from ..base.arrays import Floats, as_float_array
from .dense import cholesky_solve

_MOST_GUESSES = 12


def solve_by_pivoting(
    gram: Floats, gradient: Floats, beta: Floats, signs: Floats, has_bias: bool
) -> tuple[Floats, int] | None:
    """The optimal change of `beta`, whose signs are fixed, and the number of guesses. None if they do not settle."""
    free = (beta != 0) | (signs * gradient > 0)
    for guesses in range(1, _MOST_GUESSES + 1):
        if not len(members := np.flatnonzero(free)):
            return None
        change, rows = np.where(free, 0.0, -beta), gram[members]
        try:
            factor = as_float_array(np.linalg.cholesky(rows[:, members]))
        except np.linalg.LinAlgError:
            return None
        right = np.column_stack([gradient[members] - rows @ change, np.ones(len(members))])
        step, per_bias = cholesky_solve(factor, right).T
        bias = float((step.sum() + change.sum()) / per_bias.sum()) if has_bias else 0.0
        change[members] = step - bias * per_bias
        wrong = np.where(free, signs * (beta + change) < 0, signs * (gradient - gram @ change - bias) > 0)
        if not wrong.any():
            if has_bias:  # keep the sum to the last digit, however ill-conditioned the matrix is
                change[np.abs(beta + change).argmax()] -= change.sum()
            return change, guesses
        free ^= wrong
    return None
