"""Sequential minimal optimisation (Platt 1998) of the dual in `dual.py`, one pair at a time.

It stops when no pair violates the KKT conditions by more than `tol`. Its iterations grow with C.
"""

from collections.abc import Iterator

import numpy as np

from ..arrays import EPSILON
from .certificate import blur
from .dual import Dual
from .pair_steps import NEEDS_ROW, OPTIMAL, pair_steps, single_steps
from .problem import Budget, Iterate, Problem, Solver

CACHE_BYTES = 200 * 2**20
FEWEST_ITERATIONS = 1_000_000  # in the default budget
_CHUNK_CELLS = 10_000_000  # kernel values read between two yields


class _RowCache:
    """Kernel rows. The least recently used one makes way for a new one."""

    def __init__(self, dual: Dual) -> None:
        self._dual = dual
        variables = len(dual.beta)
        # One step can ask for two pairs, as a near tie may fall otherwise after a row is loaded. With room for
        # fewer, the rows would evict each other for ever.
        capacity = min(dual.points, max(4, CACHE_BYTES // (8 * variables)))
        self.rows = np.empty((capacity, variables))
        self.slots = np.full(variables, -1, dtype=np.int64)
        self.used = np.full(capacity, -1, dtype=np.int64)
        self._holder = np.full(capacity, -1, dtype=np.int64)

    def load(self, variable: int) -> None:
        dual, X = self._dual, self._dual.problem.X
        point, slot = variable % dual.points, int(self.used.argmin())
        if self._holder[slot] >= 0:
            self.slots[self._holder[slot] :: dual.points] = -1
        self.rows[slot] = dual.per_variable(dual.problem.kernel.gram(X[point : point + 1], X)[0])
        self.slots[point :: dual.points], self._holder[slot] = slot, point
        self.used[slot] = dual.iterations + 1


def solve(problem: Problem, start: Iterate | None, budget: Budget) -> Iterator[Iterate]:
    dual = Dual(problem)
    yield from dual.adopt(start)
    cache, variables = _RowCache(dual), len(dual.beta)
    gradient, diagonal = dual.gradient(), dual.per_variable(problem.diagonal)
    steps = pair_steps if problem.fit_intercept else single_steps
    flat = 4 * EPSILON * problem.kernel_size
    last = budget.max_iter or max(FEWEST_ITERATIONS, 100 * variables)
    stride = budget.stride or max(1, _CHUNK_CELLS // (variables + 50))
    rows_per_chunk = max(1, min(500, _CHUNK_CELLS // (dual.points * (2 + problem.X.shape[1]))))
    status = NEEDS_ROW
    while status != OPTIMAL and dual.iterations < last:
        limit, loaded = min(last, dual.iterations + stride), 0
        while True:
            status, dual.iterations, needed, _ = steps(
                cache.rows, cache.slots, cache.used, diagonal, gradient, dual.beta, dual.low, dual.high,
                flat, budget.tol, dual.iterations, limit,
            )  # fmt: skip
            if status != NEEDS_ROW or (loaded >= rows_per_chunk and budget.stride is None):
                break
            cache.load(needed)
            loaded += 1
        dual.scores = (dual.target - gradient)[: dual.points]
        if problem.linear:
            dual.weights = dual.per_point(dual.beta) @ problem.X
        yield dual.iterate()

    # The running gradient has gathered rounding errors, so the verdict rests on a fresh one.
    dual.settle()
    yield from dual.refresh()
    violation, bias, _ = dual.optimality(dual.gradient())
    converged = violation <= budget.tol * (1 + 1e-6) and not blur(problem, dual.iterate(bias))
    yield dual.iterate(bias, converged)


SOLVER = Solver(
    "smo", "SMO", "Sequential minimal optimisation: improves two alphas at a time. Slow at a large C.", 1, solve
)
