"""PEGASOS (Shalev-Shwartz, Singer, Srebro and Cotter 2011): stochastic subgradient descent on the primal.

With lambda = 1 / (2 C m), step t shrinks w by 1 - 1/t, and pushes it towards each sampled point that has
slack, by 1 / (2 lambda t) over the batch. So w_t = pushes / t, where `pushes` is their plain sum. The paper has
no bias: here it takes the same pushes and no shrinking, so the objective is that of the exact solvers. The
answer is the average of the iterates, weighted by t (Lacoste-Julien, Schmidt and Bach 2012), with the best bias
for it.
"""

from collections.abc import Iterator

import numpy as np

from ..arrays import Floats, Ints
from ..compiled import compiled
from .problem import Budget, Iterate, Problem, Solver

_WHOLE_GRAM = 2000  # up to so many points, one kernel matrix serves the whole run
_BLOCK_DRAWS = 512  # otherwise, the points drawn for one block of it
_CHUNK_CELLS = 4_000_000


def default_iterations(problem: Problem, batch_size: int) -> int:
    points = len(problem.y)
    if problem.linear:
        draws = max(1_000_000, 20 * points)
    else:
        draws = 400_000 if points <= _WHOLE_GRAM else max(100_000, 5 * points)
    return max(draws // batch_size, 1000)


def best_bias(problem: Problem, scores: Floats) -> float:
    """The bias with the least loss for these scores: a weighted median of the loss's corners."""
    if not problem.fit_intercept:
        return 0.0
    corners, costs = problem.y - scores, problem.cost
    descent = costs[problem.y > 0].sum()
    if problem.epsilon is not None:
        corners = np.concatenate([corners - problem.epsilon, corners + problem.epsilon])
        costs, descent = np.concatenate([costs, costs]), costs.sum()
    order = np.argsort(corners)
    slopes = np.cumsum(costs[order]) / descent
    ends = np.minimum(np.searchsorted(slopes, [1 - 1e-12, 1 + 1e-12]), len(order) - 1)
    return float(corners[order[ends]].mean())


def solve(problem: Problem, start: Iterate | None, budget: Budget) -> Iterator[Iterate]:
    X, points, batch = problem.X, len(problem.y), budget.batch_size
    last = budget.max_iter or default_iterations(problem, batch)
    random = np.random.default_rng(budget.seed)
    force = problem.cost * points / batch
    epsilon = -1.0 if problem.epsilon is None else problem.epsilon
    # The bias moves as the weight of a constant feature of typical size would.
    bias_gain = float(np.abs(problem.diagonal).mean()) if problem.fit_intercept else 0.0
    first_bias = best_bias(problem, np.zeros(points)) if epsilon >= 0 else 0.0
    bias = np.array([first_bias, 0.0])  # now, and its sum weighted by t
    pushes = np.zeros((points, 2))  # their sum, and their sum weighted by t - 1
    whole = problem.linear or points <= _WHOLE_GRAM
    if problem.linear:
        table, state = X, np.zeros(X.shape[1])
    elif whole:
        table, state = problem.kernel.gram(X, X), np.zeros(points)
    # Draws come in blocks of a fixed size, so that stepping sees the same ones.
    block = max(1, (min(65536, _CHUNK_CELLS // table.shape[1]) if whole else _BLOCK_DRAWS) // batch)

    t = 0
    while t < last:
        rows = places = random.integers(points, size=(min(block, last - t), batch))
        if not whole:
            drawn, places = np.unique(rows, return_inverse=True)
            places, support = places.reshape(rows.shape), np.flatnonzero(pushes[:, 0])
            table = problem.kernel.gram(X[drawn], X[drawn])
            state = problem.kernel.expand(X[drawn], X[support], pushes[support, 0])
        stride = budget.stride or len(rows)
        for first in range(0, len(rows), stride):
            part = slice(first, first + stride)
            t = _steps(
                table, state, problem.linear, rows[part], places[part], problem.y, force, epsilon,
                bias_gain, bias, pushes, t,
            )  # fmt: skip
            weight = t * (t + 1) / 2
            coef = (t * pushes[:, 0] - pushes[:, 1]) / weight
            yield Iterate(coef, float(bias[1] / weight), t, fraction=t / last)

    scores, support = np.empty(points), np.flatnonzero(coef)
    height = points if problem.linear else max(32, 5 * _CHUNK_CELLS // max(1, len(support)))
    for first in range(0, points, height):
        if first:
            yield Iterate(coef, float(bias[1] / weight), t, fraction=1.0)
        scores[first : first + height] = problem.kernel.expand(X[first : first + height], X[support], coef[support])
    yield Iterate(coef, best_bias(problem, scores), t, scores=scores, fraction=1.0)


@compiled
def _steps(
    table: Floats,
    state: Floats,
    linear: bool,
    rows: Ints,
    places: Ints,
    y: Floats,
    force: Floats,
    epsilon: float,
    bias_gain: float,
    bias: Floats,
    pushes: Floats,
    t: int,
) -> int:
    """One step for each batch in `rows`. A negative `epsilon` asks for the hinge.

    Linear: `table` is X and `state` is t w. Otherwise `table` is a kernel matrix, `state` is t (f - bias) at
    its points, and `places` are the draws' indices in it.
    """
    batch = rows.shape[1]
    signs = np.empty(batch)
    for step in range(len(rows)):
        for k in range(batch):
            place, target = places[step, k], y[rows[step, k]]
            score = 0.0
            if linear:
                for c in range(len(state)):
                    score += state[c] * table[place, c]
            else:
                score = state[place]
            f = score / max(t, 1) + bias[0]
            if epsilon < 0:
                signs[k] = target if target * f < 1.0 else 0.0
            else:
                signs[k] = 1.0 if target - f > epsilon else -1.0 if f - target > epsilon else 0.0
        for k in range(batch):
            if signs[k] != 0.0:
                i, place = rows[step, k], places[step, k]
                push = signs[k] * force[i]
                for c in range(len(state)):
                    state[c] += push * table[place, c]
                pushes[i, 0] += push
                pushes[i, 1] += push * t
                bias[0] += bias_gain * push / (t + 1)
        t += 1
        bias[1] += t * bias[0]
    return t


def declines(problem: Problem) -> str | None:
    if problem.hard:
        return "PEGASOS steps by 1/λ, and a hard margin has λ = 0. Give a finite C, or use the solver auto."
    return None


SOLVER = Solver(
    "pegasos", "PEGASOS", "Stochastic steps on the primal: cheap, approximate, and without a certificate.",
    3, solve, declines, online=True,
)  # fmt: skip
