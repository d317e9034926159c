"""Sequential minimal optimisation (Platt 1998) of the dual in `dual.py`, one pair at a time.

It stops when no pair violates the KKT conditions by more than `tol`. Its iterations grow with C.
"""

from collections.abc import Iterator

import numpy as np

from ..base.arrays import EPSILON, Floats
from .certificate import rounding_error
from .dual import Dual
from .nu_dual import dual_of
from .pair_steps import NEEDS_ROW, OPTIMAL, OUT_OF_STEPS, bounds_by_group, pair_steps, single_steps
from .problem import Budget, Iterate, Problem, Solver
from .stepping import PairStep, is_explained, next_pause
from .warm_start import warm_start

FEWEST_ITERATIONS = 1_000_000  # in the default budget
_CHUNK_CELLS = 10_000_000  # kernel values read between two yields
_STRETCH = 512


class _RowCache:
    """Kernel rows. The least recently used one makes way for a new one."""

    def __init__(self, dual: Dual, size: int) -> None:
        self._dual = dual
        variables = len(dual.beta)
        # One step can ask for two pairs, as a near tie may fall otherwise after a row is loaded. With room for
        # fewer, the rows would evict each other for ever.
        capacity = min(dual.points, max(4, size // (8 * variables)))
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


class _Stepper:
    """Runs the inner loop in stretches, each ending at a missing row or after `_STRETCH` iterations.

    How the loop breaks a near tie depends on where it was entered. So that stepping retraces a fit exactly,
    a stretch that was left part way can be run again from its start.
    """

    def __init__(self, dual: Dual, budget: Budget) -> None:
        problem = dual.problem
        self.dual, self.gradient, self._retraces = dual, dual.gradient(), is_explained(budget)
        self._cache = _RowCache(dual, budget.cache_bytes)
        self._diagonal, self._flat = dual.per_variable(problem.diagonal), 4 * EPSILON * problem.kernel_size
        dual.optimality(self.gradient)  # it measures the scale
        self._bounds, self._tol = bounds_by_group(dual.low, dual.high, dual.groups), budget.tol * dual.scale
        self._steps = pair_steps if problem.fit_intercept else single_steps
        self._loads = max(1, min(500, _CHUNK_CELLS // (dual.points * (2 + problem.X.shape[1]))))
        self._stretch = max(1, min(_STRETCH, _CHUNK_CELLS // (len(dual.beta) + 50)))
        self._entered: tuple[int, Floats, Floats] | None = None
        self._pair: list[int] = []

    def advance(self, limit: int) -> int:
        """Step until `limit` or for one chunk of work. The status is OUT_OF_STEPS only at `limit`."""
        dual, cache, loads, cells = self.dual, self._cache, 0, 0
        while dual.iterations < limit:
            if loads >= self._loads or cells >= _CHUNK_CELLS:
                return NEEDS_ROW
            if self._entered is not None:
                dual.iterations, dual.beta[:], self.gradient[:] = self._entered
            elif self._retraces:
                self._entered = dual.iterations, dual.beta.copy(), self.gradient.copy()
            began, end = dual.iterations, dual.iterations + self._stretch
            status, dual.iterations, *self._pair = self._steps(
                cache.rows, cache.slots, cache.used, self._diagonal, self.gradient, dual.beta, *self._bounds,
                self._flat, self._tol, began, min(limit, end),
            )  # fmt: skip
            cells += (dual.iterations - began) * (len(dual.beta) + 50)
            if status == OPTIMAL:
                return status
            if status == NEEDS_ROW:
                cache.load(self._pair[0])
                loads += 1
            if status == NEEDS_ROW or dual.iterations == end:
                self._entered = None
        return OUT_OF_STEPS

    def tighten(self, tol: float) -> bool:
        """Go on to a smaller tolerance, where the margin that it is relative to has shrunk. Returns whether it has."""
        dual = self.dual
        violation = dual.optimality(self.gradient)[0]
        if violation <= tol * dual.scale or self._tol <= dual.noise() or dual.has_no_margin():
            return False
        self._tol, self._entered = min(tol * dual.scale, self._tol) / 2, None
        return True

    def explained_step(self) -> tuple[int, PairStep | None]:
        dual, cache = self.dual, self._cache
        beta, gradient, limit, status = dual.beta.copy(), self.gradient.copy(), dual.iterations + 1, NEEDS_ROW
        while status == NEEDS_ROW:
            status = self.advance(limit)
        if status == OPTIMAL:
            return status, None
        pair = np.array([variable for variable in self._pair if variable >= 0])
        gram = cache.rows[np.ix_(cache.slots[pair], pair)]
        return status, PairStep(
            variables=pair, before=beta[pair], after=dual.beta[pair], gradient=gradient[pair], gram=gram
        )


def solve(problem: Problem, start: Iterate | None, budget: Budget) -> Iterator[Iterate]:
    dual = dual_of(problem)
    yield from dual.adopt(start)
    stepper = _Stepper(dual, budget)
    last = budget.max_iter or max(FEWEST_ITERATIONS, 100 * len(dual.beta))
    status, pause = NEEDS_ROW, next_pause(budget, 0)
    while status != OPTIMAL and dual.iterations < last:
        status, step = stepper.advance(min(last, pause) - is_explained(budget)), None
        if is_explained(budget) and status == OUT_OF_STEPS:
            status, step = stepper.explained_step()
        if dual.iterations == pause:
            pause = next_pause(budget, pause)
        dual.scores = (dual.target - stepper.gradient)[: dual.points]
        if problem.linear:
            dual.weights = dual.per_point(dual.beta) @ problem.X
        if status == OPTIMAL and problem.nu is not None and stepper.tighten(budget.tol):
            status = NEEDS_ROW
        yield dual.iterate(step=step)

    # The running gradient has gathered rounding errors, so the verdict rests on a fresh one.
    dual.settle()
    yield from dual.refresh()
    violation, bias, _ = dual.optimality(dual.gradient())
    converged = violation <= budget.tol * dual.scale * (1 + 1e-6) and not rounding_error(problem, dual.iterate(bias))
    yield dual.iterate(bias, converged)


SOLVER = Solver(
    name="smo",
    title="SMO",
    summary="Sequential minimal optimisation: updates two multipliers α at a time. Slow at a large C.",
    order=1,
    solve=solve,
    takes_nu=True,
    warm_start=warm_start,
    iteration_budget=FEWEST_ITERATIONS,
)
