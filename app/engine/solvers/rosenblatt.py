"""The perceptron algorithm: go round the points, and add y K(x, .) to f at each mistake, until there is none.

The bias moves by y R^2, where R^2 is the largest K(x, x), so that the units of the features don't matter.
Classes that overlap keep it going for ever, so after a budget of passes it gives the function that made the fewest
errors on the way (a "pocket"). C plays no part, but the class weights scale the steps.
"""

from collections.abc import Iterator

import numpy as np

from ..base.arrays import Floats, as_float_array
from ..runtime.compiled import compiled
from ..runtime.work import WorkRunner
from .dense import gram_matrix, too_many_points
from .problem import Budget, Iterate, Problem, Solver

_MOST_PASSES = 1000
_BUDGET_CELLS, _CHUNK_CELLS = 5e8, 2e7
_ALWAYS_COUNT = 10_000  # cells; past it, errors are counted only after the longest run without a mistake so far


@compiled
def _passes(
    rows: Floats, linear: bool, steps: Floats, reach: float, count: int, frugal: bool,
    vector: Floats, coef: Floats, pocket: Floats, record: Floats,
) -> int:  # fmt: skip
    """`rows` and `vector` are X and w, or the Gram matrix and the scores. Returns the passes left after a clean one.

    `record` holds the bias, the pocket's bias, the pocket's weighted errors and the longest run.
    """
    size, width = rows.shape
    for done in range(count):
        run = 0
        for i in range(size):
            f = record[0] if linear else record[0] + vector[i]
            for k in range(width if linear else 0):
                f += rows[i, k] * vector[k]
            if steps[i] * f > 0:
                run += 1
                continue
            if not frugal or run >= record[3]:
                record[3], errors = run, 0.0
                for j in range(size):
                    f = record[0] if linear else record[0] + vector[j]
                    for k in range(width if linear else 0):
                        f += rows[j, k] * vector[k]
                    errors += abs(steps[j]) * (steps[j] * f <= 0)
                if errors <= record[2]:
                    record[1], record[2] = record[0], errors
                    for j in range(size):
                        pocket[j] = coef[j]
            run = 0
            coef[i] += steps[i]
            record[0] += steps[i] * reach
            for k in range(width):
                vector[k] += steps[i] * rows[i, k]
        if run == size:
            return count - done - 1
    return -1


def solve(problem: Problem, start: Iterate | None, budget: Budget) -> Iterator[Iterate]:
    """An iteration is a pass over the points, always in the same seeded order."""
    size = len(problem.y)
    order = np.random.default_rng(budget.seed).permutation(size)
    rows, coef, pocket = as_float_array(problem.X[order]), np.zeros(size), np.zeros(size)
    if not problem.linear:
        pieces = WorkRunner(gram_matrix(problem, rows))
        for _ in pieces:
            yield Iterate(coef=np.zeros(size), bias=0.0, iterations=0)
        rows = pieces.result
    steps, places = (problem.y * problem.cost / problem.cost.max())[order], np.argsort(order)
    vector, record = np.zeros(rows.shape[1]), np.array([0.0, 0.0, np.inf, 0.0])
    cells, frugal = rows.size + 8 * size, problem.linear and rows.size > _ALWAYS_COUNT
    most = budget.max_iter or int(np.clip(_BUDGET_CELLS / cells, 20, _MOST_PASSES))
    reach = problem.kernel_size if problem.fit_intercept else 0.0
    chunk = max(1, int(_CHUNK_CELLS / (cells * (size if problem.linear and not frugal else 1))))
    done, left = 0, -1
    while done < most and left < 0:
        count = min(chunk, most - done)
        left = _passes(rows, problem.linear, steps, reach, count, frugal, vector, coef, pocket, record)
        done += count - max(left, 0)
        yield Iterate(coef=pocket[places], bias=float(record[1]), iterations=done, fraction=done / most)
    best, bias = (coef, record[0]) if left >= 0 else (pocket, record[1])
    scores = (rows @ (best @ rows) if problem.linear else rows @ best)[places]
    separated = bool((problem.y * (scores + bias) > 0).all())
    yield Iterate(coef=best[places], bias=float(bias), iterations=done, converged=separated, scores=scores)


PERCEPTRON = Solver(
    name="perceptron",
    title="Perceptron algorithm",
    summary="The perceptron algorithm: one update for each misclassified point.",
    order=0,
    solve=solve,
    declines=too_many_points,
    sequential=True,
    needs_gram_matrix=True,
)
