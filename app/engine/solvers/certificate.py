"""A solution's objective, and the proof of how near the optimum it is."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import EPSILON, Floats
from ..losses.base import SmoothLoss
from .equivalence import equivalent, has_vanished
from .problem import Iterate, Problem

OPTIMAL_GAP = 1e-4
AIMED_GAP = 0.6 * OPTIMAL_GAP  # for a solver that estimates the gap as it goes
_MOST_BLUR = 0.01


@dataclass(frozen=True, kw_only=True)
class Certificate:
    """The two terms of the primal objective, the dual objective, and the relative duality gap."""

    penalty: float  # 1/2 |w|^2
    loss: float  # the points' losses, each times its cost
    dual: float = math.nan  # in its minimised form, as LIBSVM prints it
    gap: float = math.nan  # relative to the primal objective; NaN where nothing is proved

    @property
    def primal(self) -> float:
        return self.penalty + self.loss


def certify(problem: Problem, solution: Iterate, scores: Floats, online: bool = False) -> Certificate:
    """Compute the objectives and the duality gap. `scores` are f - bias at the training points.

    A solution with nu is judged as that of the equivalent C or epsilon, which has the same gap.
    """
    if has_vanished(problem, solution):
        return Certificate(penalty=0.0, loss=0.0, dual=0.0)
    if problem.nu is not None and not problem.task.is_novelty:
        problem, solution = equivalent(problem, replace(solution, scores=scores))
        assert solution.scores is not None
        scores = solution.scores
    coef, f = solution.coef, scores + solution.bias
    if solution.weights is None:
        penalty = dual_penalty = float(coef @ scores) / 2
    else:
        penalty = float(solution.weights @ solution.weights) / 2
        dual_penalty = float(np.square(coef @ problem.X).sum()) / 2
    if problem.definiteness == "definite":
        penalty = max(penalty, 0.0)
    slack = problem.losses(f)
    loss = 0.0 if problem.hard else float(problem.cost @ slack)
    if online:
        return Certificate(penalty=penalty, loss=loss)
    if problem.task.is_novelty:
        return _one_class_certificate(problem, solution, penalty, loss)
    if not problem.loss.has_svm_dual:
        smooth = problem.loss.smooth
        if smooth is None or problem.definiteness != "definite":
            return Certificate(penalty=penalty, loss=loss)
        if problem.loss.dual_ridge is not None and solution.weights is None:  # `coef` is feasible as it stands
            dual = float(problem.cost @ smooth.dual(problem.y, coef / problem.cost)) - dual_penalty
        else:
            dual = _fenchel_dual(problem, smooth, coef)
        gap = abs(penalty + loss - dual) / max(penalty + loss, abs(dual), 1e-300)
        return Certificate(
            penalty=penalty,
            loss=loss,
            dual=-dual,
            gap=max(gap if math.isfinite(gap) else 1.0, rounding_error(problem, solution)),
        )
    dual = float(problem.y @ coef - (problem.epsilon * np.abs(coef).sum() if problem.epsilon else 0.0)) - dual_penalty
    if problem.definiteness != "definite":
        return Certificate(penalty=penalty, loss=loss, dual=-dual)

    primal = math.inf if problem.hard else penalty + loss
    least = float((problem.y * f).min())
    if problem.task.is_classification and least > 0:
        # (w, b) / min(y f) has no slack, so that a huge C cannot magnify a rounding error.
        if penalty / least / least < primal:
            primal = penalty = penalty / least / least
            loss = 0.0
    elif problem.task.is_regression and slack.max() <= 1e-12 * np.abs(problem.y).max():
        primal, loss = penalty, 0.0
    if problem.task.is_classification and least >= 1 - 1e-9:
        loss = 0.0
    # Weak duality rules out a negative gap, so one measures rounding, and counts against the proof.
    gap = 1.0 if math.isinf(primal) else abs(primal - dual) / max(primal, abs(dual), 1e-300)
    return Certificate(penalty=penalty, loss=loss, dual=-dual, gap=max(gap, rounding_error(problem, solution)))


def _one_class_certificate(problem: Problem, solution: Iterate, penalty: float, slack: float) -> Certificate:
    """The primal is 1/2 |w|^2 + sum(cost slack) - rho nu sum(cost), with rho = -bias. The dual is -1/2 |w|^2."""
    assert problem.nu is not None
    loss = slack + solution.bias * problem.nu * float(problem.cost.sum())
    if problem.definiteness != "definite":
        return Certificate(penalty=penalty, loss=loss, dual=penalty)
    gap = abs(2 * penalty + loss) / max(abs(penalty + loss), penalty, 1e-300)
    return Certificate(penalty=penalty, loss=loss, dual=penalty, gap=max(gap, rounding_error(problem, solution)))


def _fenchel_dual(problem: Problem, smooth: SmoothLoss, coef: Floats) -> float:
    """sum_i cost_i min_f (loss(y_i, f) + f a_i / cost_i) - 1/2 a'Ka, at a feasible a near `coef`.

    It bounds the objective from below for any a where it is finite, and whose sum is 0 if there is a bias.
    """
    y, cost = problem.y, problem.cost
    if smooth.dual_limit is not None:
        coef = y * np.clip(y * coef, 0.0, smooth.dual_limit * cost)
    if problem.fit_intercept:
        up, down = float(coef[coef > 0].sum()), -float(coef[coef < 0].sum())
        coef = coef * (min(up, down) / np.maximum(np.where(coef > 0, up, down), 1e-300))
        if problem.task.is_regression:
            y = y - y.mean()  # the bias takes it up, and a far offset would cancel the digits
    if problem.linear:
        square = float(np.square(coef @ problem.X).sum())
    else:
        square = float(coef @ problem.kernel.expand(problem.X, problem.X, coef))
    return float(cost @ smooth.dual(y, coef / cost)) - square / 2


def rounding_error(problem: Problem, solution: Iterate) -> float:
    """The share of the targets' spread that rounding may add to f, where that is too much to prove anything; or 0.

    Huge coefficients that cancel can leave scores that are all rounding, and yet agree with each other.
    """
    if solution.weights is not None:
        return 0.0
    unit = problem.half_span or float(np.abs(problem.y).max()) or 1.0
    if solution.margin and not problem.task.is_regression:
        unit = abs(solution.margin)
    if 4 * EPSILON * problem.kernel_size * math.sqrt(solution.coef @ solution.coef) <= _MOST_BLUR * unit:
        return 0.0
    sizes = np.abs(problem.diagonal)
    terms = math.sqrt(sizes.max(where=solution.coef != 0, initial=0.0) * float(np.square(solution.coef) @ sizes))
    share = 4 * EPSILON * terms / unit
    return min(share, 1.0) if share > _MOST_BLUR else 0.0
