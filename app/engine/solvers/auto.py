"""The exact solver for any C: decomposition of the dual in `dual.py` (Osuna, Freund and Girosi 1997).

Each round takes the free variables and some violators, solves for them on their dense kernel matrix, and
updates every score. SMO does a round while it makes headway. Where it stalls, and for the last digits,
the active-set method takes over. The fit ends when the duality gap proves it. Where many variables are
free, the rounds are those of `large_rounds.py`.
"""

import math
from collections.abc import Generator, Iterator

import numpy as np

from ..base import limits
from ..base.arrays import EPSILON, Floats, Ints
from .active_set import ActiveSet
from .block_pivoting import solve_by_pivoting
from .certificate import OPTIMAL_GAP, certify
from .dual import Dual
from .large_rounds import LargeRounds
from .nu_dual import dual_of
from .pair_steps import OPTIMAL, bounds_by_group, pair_steps, single_steps
from .problem import Budget, Iterate, Problem, Solver
from .warm_start import warm_start
from .working_set import WorkingSets

_EXACT_FREE = 48  # up to so many free variables, the last digits cost next to nothing
_EXACT = 1e-9
_SMO_SWEEPS = 6  # SMO gets at least so many steps for each variable of a round
_CHUNK_CELLS = 2e7
_IDLE_ROUNDS = 8
_UNWATCHED_ROUNDS = 16  # most fits end sooner, and never pay for the objective that a setback is told by
_MOST_SETBACKS = 24
_SPARE_ROUNDS = 1000  # beyond one for each variable


class _Watchdog:
    """Ends a fit that rounding has sent round a cycle, or slowed to a crawl. Either can pass for headway for ever.

    In exact arithmetic no round lowers the objective, and few are needed.
    """

    def __init__(self, dual: Dual) -> None:
        self._dual, self._rounds, self._setbacks, self._objective = dual, 0, 0, -math.inf
        self.expired = False

    def count_round(self) -> None:
        self._rounds += 1
        if self._rounds > _UNWATCHED_ROUNDS:
            previous, self._objective = self._objective, self._dual.objective()
            self._setbacks += self._objective < previous - 1e-12 * abs(previous)
            self.expired = self._setbacks >= _MOST_SETBACKS or self._rounds >= _SPARE_ROUNDS + len(self._dual.beta)


def solve(problem: Problem, start: Iterate | None, budget: Budget) -> Iterator[Iterate]:
    dual = dual_of(problem)
    yield from dual.adopt(start)
    yield from improve(dual, budget, None if start is None else start.earlier)


def improve(dual: Dual, budget: Budget, earlier: Floats | None = None) -> Iterator[Iterate]:
    """Take `dual` to the optimum from wherever it is. `earlier` is as in `Iterate`."""
    problem = dual.problem
    convex = problem.definiteness == "definite"
    last = budget.max_iter or 2**62
    accuracy, stalled, working_sets = budget.tol, False, WorkingSets(dual, earlier)
    least_violation, best, idle, refreshes = np.inf, -np.inf, 0, 0
    watchdog, large_rounds = _Watchdog(dual), LargeRounds(dual, budget)
    unreported = 0  # kernel values' worth of work since the last yield
    while True:
        gradient = dual.gradient()
        violation, bias, free = dual.optimality(gradient)
        if dual.has_no_margin():
            yield dual.iterate(bias)
            return
        unit = dual.unit
        exact = convex and (free <= _EXACT_FREE * (8 if stalled else 1) or len(gradient) <= 4 * _EXACT_FREE)
        noise = dual.noise()
        goal = max(min(accuracy * dual.scale, _EXACT * unit if exact else math.inf), noise)
        stuck = idle >= _IDLE_ROUNDS or watchdog.expired or dual.iterations >= last or not math.isfinite(violation)
        if violation <= goal or stuck:
            if dual.has_drifted and refreshes < 3:
                yield from dual.refresh()
                refreshes += 1
                continue
            answer = dual.iterate(bias, converged=violation <= max(budget.tol * dual.scale, noise if convex else 0.0))
            # The gap is at most the violation times the sum of the costs, which often settles it at once.
            proved = max(violation, noise) * dual.total_cost <= 0.01 * OPTIMAL_GAP * dual.objective()
            if (
                not convex
                or (proved and problem.nu is None)
                or certify(problem, answer, dual.scores).gap <= OPTIMAL_GAP
            ):
                yield answer
                return
            if stuck or goal <= noise:
                yield dual.iterate(bias)
                return
            goal = max(violation / 8, noise)
            accuracy = goal / dual.scale
            if violation <= noise:
                continue
        elif budget.stride or stalled or unreported > _CHUNK_CELLS / 8:
            unreported = 0
            yield dual.iterate(bias)

        if large_rounds.suit(free) and (not stalled or free > limits.GRAM_POINTS):
            stalled = yield from large_rounds.run(
                dual.slopes(gradient, bias), violation, max(accuracy * dual.scale, noise)
            )
            refreshes = 0  # its scores may be rough
            watchdog.count_round()
            continue

        working = working_sets.choose(gradient, bias, free, goal, limits.GRAM_POINTS if stalled else 2048)
        whole = len(working) == len(gradient)
        # While much is left to do outside the working set, a rough answer inside it serves as well.
        near = whole or violation < 0.05 * unit or working_sets.has_all_violators
        rough = goal if near else max(goal, 0.04 * min(violation, unit))
        before, gram = dual.slopes(gradient, bias)[working], _gram_of(dual, working)
        if large := gram.size > _CHUNK_CELLS / 16:
            yield dual.iterate(bias)
        change, after, stalled = yield from _solve_round(dual, working, gram, before, rough, exact, stalled, last)
        if large:
            yield dual.iterate(bias)
        moved = change.nonzero()[0]
        rows = gram[moved, : dual.points] if whole and dual.ridge is None else None
        unreported += len(working) * (dual.points + len(working)) * problem.X.shape[1]
        yield from dual.move(working[moved], change[moved], rows)

        # A round's own gain can be all rounding, so it counts only where no ground has been lost.
        headway = violation < least_violation
        if not headway:
            gain, objective = float(change @ (before + after)) / 2, dual.objective()
            headway = gain > noise * float(np.abs(change).sum()) and objective >= best - 1e-9 * abs(best)
            best = max(best, objective)
        idle = 0 if headway and len(moved) else idle + 1
        least_violation = min(least_violation, violation)
        watchdog.count_round()


def _gram_of(dual: Dual, working: Ints) -> Floats:
    """The dual's matrix for the working variables."""
    problem = dual.problem
    if len(working) == len(dual.beta) and problem.shared_gram is not None:
        gram = problem.shared_gram()
    else:
        points = problem.X.take(working, axis=0, mode="wrap")
        gram = problem.kernel.gram(points, points)
    if dual.ridge is not None:
        gram.flat[:: len(gram) + 1] += dual.ridge[working]
    return gram


def _solve_round(
    dual: Dual, working: Ints, gram: Floats, gradient: Floats, tol: float, exact: bool, stalled: bool, last: int
) -> Generator[Iterate, None, tuple[Floats, Floats, bool]]:
    """Returns the change of the working variables, their new gradient, and whether SMO has stalled."""
    problem, count = dual.problem, len(working)
    # Solving for the change keeps its digits where beta itself is huge.
    change, gradient, beta = np.zeros(count), gradient.copy(), dual.beta[working]
    low, high = dual.low[working] - beta, dual.high[working] - beta
    groups = None if dual.groups is None else dual.groups[working]
    convex = problem.definiteness == "definite"
    finishing = exact and tol < 1e-4 * dual.span

    if dual.ridge is not None and convex:
        signs = np.sign(dual.high[working] + dual.low[working])
        if found := solve_by_pivoting(gram, gradient, beta, signs, problem.fit_intercept):
            dual.iterations = min(last, dual.iterations + found[1])
            return found[0], gradient - gram @ found[0], stalled

    if not stalled or count > 4 * _EXACT_FREE:
        steps = pair_steps if problem.fit_intercept else single_steps
        slots, diagonal, bounds = np.arange(count), gram.diagonal().copy(), bounds_by_group(low, high, groups)
        # SMO has stalled once it has spent what the active-set method would, which goes by the cube of the basis.
        free = int(np.count_nonzero((low < 0) & (high > 0)))
        patience = min(last, dual.iterations + max(_SMO_SWEEPS * count * (1 if convex else 4), free * free // 6))
        while True:
            status, dual.iterations, _, _ = steps(
                gram, slots, slots.copy(), diagonal, gradient, change, *bounds,
                4 * EPSILON * problem.kernel_size, max(tol, 0.05 * dual.span) if finishing else tol,
                dual.iterations, min(patience, dual.iterations + int(_CHUNK_CELLS / count)),
            )  # fmt: skip
            if status == OPTIMAL or dual.iterations >= patience:
                break
            yield dual.iterate()
        if not convex or (status == OPTIMAL and not finishing):
            return change, gradient, stalled
        stalled = stalled or status != OPTIMAL

    active = ActiveSet(gram, gradient, change, low, high, problem.fit_intercept, groups)
    last = min(last, dual.iterations + 40 * count + 200)
    while dual.iterations < last:
        solved, pivots = active.pivot(tol, min(last - dual.iterations, max(1, int(4 * _CHUNK_CELLS / count**2))))
        dual.iterations += pivots
        if solved:
            break
        yield dual.iterate()
    return change, gradient, stalled


SOLVER = AUTO = Solver(
    name="auto",
    title="Automatic (exact)",
    summary="SMO, followed by an active-set method where it stalls. Exact at any C.",
    order=0,
    solve=solve,
    warm_start=warm_start,
    takes_nu=True,
    exact_at_any_cost=True,
    suits_threads=True,
)
