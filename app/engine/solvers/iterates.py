"""Run a solver, and read w from its iterates."""

from collections.abc import Iterator

import numpy as np

from ..base.arrays import Floats
from .problem import Iterate, Problem


def without_warnings(iterates: Iterator[Iterate]) -> Iterator[Iterate]:
    """Advance a solver with numpy's warnings off. The caller must check the answer for overflow, and report it."""
    while True:
        with np.errstate(all="ignore"):  # not held across the yield, or it would cover the caller too
            iterate = next(iterates, None)
        if iterate is None:
            return
        yield iterate


def weights_of(problem: Problem, iterate: Iterate) -> Floats:
    """Return w, for the linear kernel."""
    return iterate.coef @ problem.X if iterate.weights is None else iterate.weights
