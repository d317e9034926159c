"""One iteration of a solver, as a sentence and as geometry."""

import math
from dataclasses import dataclass

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.formatting import format_number
from ...scene.field import NO_LINES, contour
from ...solvers import Iterate, Problem
from ...solvers.iterates import weights_of
from ...solvers.online import typical_square
from ...solvers.stepping import NewtonStep, OnlineStep, PairStep
from .objective import Objective
from .step_rules import OnlineMethod

_NEAR_BOUND = 0.01


def _format(value: float) -> str:
    return format_number(value, 3)


def find_kkt_violators(problem: Problem, iterate: Iterate, scores: Floats, tol: float) -> Bools:
    """Mark the points whose alpha should rise or fall, given the iterate's bias."""
    alpha, shortfall = problem.y * iterate.coef, 1 - problem.y * (scores + iterate.bias)
    return np.asarray(((alpha < problem.cost) & (shortfall > tol)) | ((alpha > 0) & (shortfall < -tol)))


@dataclass(frozen=True, eq=False, kw_only=True)
class PairSubproblem:
    """SMO's subproblem. With two variables the plane is theirs; with one it is that alpha and the dual's gain."""

    names: tuple[str, ...]
    limits: Floats  # each alpha's C
    before: Floats
    after: Floats
    unclipped: Floats  # the best place on the line; not finite where the line has no curvature
    line: Floats  # the constraint, or for one variable the gain
    contours: Floats  # of the dual
    clipped: bool
    explanation: str


def explain_pair_step(problem: Problem, step: PairStep, row_numbers: Ints) -> PairSubproblem:
    """Work out SMO's subproblem. `row_numbers` are the points' rows, counted from 1."""
    signs, limits = problem.y[step.variables], problem.cost[step.variables]
    before, after = np.abs(step.before), np.abs(step.after)
    direction = np.array([1.0, -1.0])[: len(signs)]
    slope, curvature = float(direction @ step.gradient), max(float(direction @ step.gram @ direction), 0.0)
    actual_step = float(step.after[0] - step.before[0])
    best_step = slope / curvature if curvature else math.copysign(math.inf, slope)
    gain, clipped = actual_step * (slope - curvature * actual_step / 2), abs(best_step) > abs(actual_step) * (1 + 1e-6)
    clipped = clipped and bool(((after == 0) | (after == limits)).any())
    rows = [str(number) for number in row_numbers[step.variables]]
    names = tuple("α" + row.translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")) for row in rows)
    moves = " and ".join(f"{n} {_format(a)} → {_format(b)}" for n, a, b in zip(names, before, after, strict=True))
    limit = ", clipped to the box" if clipped else ""
    ending = f"{moves}{limit}. The dual rises by {_format(gain)}."
    unclipped = before + signs * direction * best_step
    if len(signs) == 1:
        along = np.linspace(-0.25, 1.25, 121) * limits[0]
        change = signs[0] * (along - before[0])
        curve = np.column_stack([along, change * (slope - curvature * change / 2)])
        explanation = f"Point {rows[0]} violates its KKT condition by {_format(abs(slope))}, so SMO updates {ending}"
        top = np.append(unclipped, slope * best_step / 2)
        return PairSubproblem(
            names=names,
            limits=limits,
            before=np.append(before, 0),
            after=np.append(after, gain),
            unclipped=top,
            line=curve,
            contours=NO_LINES,
            clipped=clipped,
            explanation=explanation,
        )
    line = before + np.outer([-3, 3], signs * direction) * limits.max()
    explanation = (
        f"Points {rows[0]} and {rows[1]} violate the KKT conditions by {_format(slope)}. SMO maximises the dual over "
        f"this pair: {ending}"
    )
    return PairSubproblem(
        names=names,
        limits=limits,
        before=before,
        after=after,
        unclipped=unclipped,
        line=line,
        contours=_dual_contours(step, signs, limits, gain),
        clipped=clipped,
        explanation=explanation,
    )


def _dual_contours(step: PairStep, signs: Floats, limits: Floats, gain: float) -> Floats:
    """Level lines of the dual as a function of the pair. One passes through the step's end."""
    xs, ys = (np.linspace(-0.6, 1.6, 111) * limit for limit in limits)
    change = np.stack(np.meshgrid(xs, ys), axis=-1) * signs - step.before
    gains = change @ step.gradient - np.einsum("...i,ij,...j", change, step.gram, change) / 2
    spacing = float(np.ptp(gains[30:81, 30:81])) / 5
    return contour(xs, ys, gains, *(gain + spacing * np.arange(-8, 9)))


def count_at_bounds(relative_alphas: Floats) -> int:
    """Count the alphas, given as alpha / C, that are at a bound or nearly so."""
    return int(
        np.count_nonzero(
            np.minimum(relative_alphas / max(relative_alphas.max(), 1e-300), 1 - relative_alphas) < _NEAR_BOUND
        )
    )


def explain_newton_step(step: NewtonStep, relative_alphas: Floats) -> str:
    """Describe a step of the interior point method, given each alpha / C after it."""
    verb = "falls" if step.barrier < step.previous_barrier else "changes"
    return (
        f"One Newton step updates all {len(relative_alphas):,} α. The barrier parameter μ {verb} "
        f"from {_format(step.previous_barrier)} to {_format(step.barrier)}. "
        f"The number of α within {_NEAR_BOUND:.0%} of a bound is now {count_at_bounds(relative_alphas):,}."
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class OnlineUpdate:
    """An online step in a plane: that of w itself, or the one in feature space that holds the old w and the push."""

    in_weight_space: bool  # the plane's axes are w1 and w2
    scaled: bool  # w is that of the scaled features
    before: Floats
    shrunk: Floats
    pushed: Floats
    after: Floats
    optimum: Floats | None
    ball_radius: float | None  # where w is projected on a ball
    typical_push: float  # the length of a push at this step size, for a typical point
    explanation: str


def explain_online_step(
    objective: Objective, step: OnlineStep, optimum: Iterate, method: OnlineMethod, row_numbers: Ints
) -> OnlineUpdate:
    """Work out an online step's shrinkage, loss term (the push) and projection. `row_numbers` count from 1."""
    problem = objective.problem
    in_weight_space = problem.linear and problem.X.shape[1] == 2
    if in_weight_space:
        before, push = weights_of(problem, step.before), step.pushes @ problem.X[step.rows]
    else:
        scores = objective.scores(step.before)
        length = math.sqrt(max(float(step.before.coef @ scores), 0.0))
        coef = np.bincount(step.rows, step.pushes, len(scores)).astype(np.float64)
        square = max(float(coef @ objective.scores(Iterate(coef=coef, bias=0.0, iterations=0))), 0.0)
        along = float(coef @ scores) / length if length else math.sqrt(square)
        before, push = np.array([length, 0.0]), np.array([along, math.sqrt(max(square - along * along, 0.0))])
    shrunk = (1 - step.rate) * before
    pushed = shrunk + push
    typical_push = step.rate * float(problem.cost.sum()) * math.sqrt(typical_square(problem) / len(step.rows))
    optimal_weights = weights_of(problem, optimum) if in_weight_space else None
    explanation = _describe_online_step(objective, step, method, row_numbers)
    return OnlineUpdate(
        in_weight_space=in_weight_space,
        scaled=objective.scaled,
        before=before,
        shrunk=shrunk,
        pushed=pushed,
        after=step.projection * pushed,
        optimum=optimal_weights,
        ball_radius=method.rule.radius if method.projected else None,
        typical_push=typical_push,
        explanation=explanation,
    )


def _describe_online_step(objective: Objective, step: OnlineStep, method: OnlineMethod, row_numbers: Ints) -> str:
    problem, violating, batch = objective.problem, int(np.count_nonzero(step.pushes)), len(step.rows)
    if batch > 1:
        cause = f"Of the {batch:,} sampled points, {violating:,} {'has' if violating == 1 else 'have'} y f < 1"
    else:
        margin = float(problem.y[step.rows[0]] * step.values[0])
        cause = f"Point {row_numbers[step.rows[0]]} has y f = {_format(margin)} {'<' if violating else '≥'} 1"
    size = method.step_text
    if method.rule.decay:
        size += f" = {_format(step.rate / (2 * objective.regularisation))}"
    # Other conventions define lambda differently, so this one is defined where it is used.
    symbols = f"Here η = {size} and λ = 1/(2Cm) = {_format(objective.regularisation)}{objective.weight_note}"
    symbols += "; x̄ is the mean point." if objective.centred else "."
    shrinks = f"shrinks by {_format(100 * step.rate)}%"
    if not violating:
        return f"{cause}, so the hinge loss is 0, and w only {shrinks}. {symbols}"
    point = "(x − x̄)" if objective.centred else "x" if problem.linear else "φ(x)"
    term = ("η " if batch == 1 else f"η/{batch} Σ ") + ("c y " if objective.weighted else "y ") + point
    projection = f" The projection scales it by {_format(step.projection)}." if step.projection < 1 else ""
    return f"{cause}, so w {shrinks} and moves by {term}.{projection} {symbols}"
