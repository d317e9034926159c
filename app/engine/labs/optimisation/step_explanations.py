"""One iteration of a solver, as a sentence and as geometry."""

import math
from dataclasses import dataclass

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.formatting import format_number
from ...scene.field import NO_LINES, contour
from ...solvers import Iterate, Problem
from ...solvers.ogd import radius_of
from ...solvers.online import typical_square
from ...solvers.stepping import NewtonStep, OnlineStep, PairStep
from .objective import Objective, weights_of

_NEAR_BOUND = 0.01


def _short(value: float) -> str:
    return format_number(value, 3)


def violators(problem: Problem, iterate: Iterate, scores: Floats, tol: float) -> Bools:
    """The points whose alpha should rise or fall, given the iterate's bias."""
    alpha, shortfall = problem.y * iterate.coef, 1 - problem.y * (scores + iterate.bias)
    return np.asarray(((alpha < problem.cost) & (shortfall > tol)) | ((alpha > 0) & (shortfall < -tol)))


@dataclass(frozen=True, eq=False, kw_only=True)
class Box:
    """SMO's subproblem. With two variables the plane is theirs; with one it is that alpha and the dual's gain."""

    names: tuple[str, ...]
    limits: Floats  # each alpha's C
    before: Floats
    after: Floats
    unclipped: Floats  # the best place on the line; not finite where the line has no curvature
    line: Floats  # the constraint, or for one variable the gain
    contours: Floats  # of the dual
    clipped: bool
    sentence: str


def box_of(problem: Problem, step: PairStep, numbers: Ints) -> Box:
    """`numbers` are the points' rows, as the user counts them."""
    signs, limits = problem.y[step.variables], problem.cost[step.variables]
    before, after = np.abs(step.before), np.abs(step.after)
    way = np.array([1.0, -1.0])[: len(signs)]
    slope, curvature = float(way @ step.gradient), max(float(way @ step.gram @ way), 0.0)
    taken = float(step.after[0] - step.before[0])
    ideal = slope / curvature if curvature else math.copysign(math.inf, slope)
    gain, clipped = taken * (slope - curvature * taken / 2), abs(ideal) > abs(taken) * (1 + 1e-6)
    clipped = clipped and bool(((after == 0) | (after == limits)).any())
    rows = [str(number) for number in numbers[step.variables]]
    names = tuple("α" + row.translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")) for row in rows)
    moves = " and ".join(f"{n} {_short(a)} → {_short(b)}" for n, a, b in zip(names, before, after, strict=True))
    limit = "clipped by the box" if clipped else "the best on that line" if len(signs) == 2 else "its best value"
    ending = f"{moves}, {limit}, and the dual gains {_short(gain)}."
    unclipped = before + signs * way * ideal
    if len(signs) == 1:
        along = np.linspace(-0.25, 1.25, 121) * limits[0]
        change = signs[0] * (along - before[0])
        curve = np.column_stack([along, change * (slope - curvature * change / 2)])
        sentence = f"Point {rows[0]} breaks its KKT condition the most, by {_short(abs(slope))}, so SMO moves {ending}"
        top = np.append(unclipped, slope * ideal / 2)
        return Box(
            names=names,
            limits=limits,
            before=np.append(before, 0),
            after=np.append(after, gain),
            unclipped=top,
            line=curve,
            contours=NO_LINES,
            clipped=clipped,
            sentence=sentence,
        )
    line = before + np.outer([-3, 3], signs * way) * limits.max()
    sentence = (
        f"Points {rows[0]} and {rows[1]} break the KKT conditions by {_short(slope)}, so SMO moves them along "
        f"the line that keeps Σyα = 0: {ending}"
    )
    return Box(
        names=names,
        limits=limits,
        before=before,
        after=after,
        unclipped=unclipped,
        line=line,
        contours=_contours(step, signs, limits, gain),
        clipped=clipped,
        sentence=sentence,
    )


def _contours(step: PairStep, signs: Floats, limits: Floats, gain: float) -> Floats:
    """Level lines of the dual as a function of the pair. One passes through the step's end."""
    xs, ys = (np.linspace(-0.6, 1.6, 111) * limit for limit in limits)
    change = np.stack(np.meshgrid(xs, ys), axis=-1) * signs - step.before
    gains = change @ step.gradient - np.einsum("...i,ij,...j", change, step.gram, change) / 2
    spacing = float(np.ptp(gains[30:81, 30:81])) / 5
    return contour(xs, ys, gains, *(gain + spacing * np.arange(-8, 9)))


def at_bounds(shares: Floats) -> int:
    """How many alphas, given as shares of C, are at a bound or nearly so."""
    return int(np.count_nonzero(np.minimum(shares / max(shares.max(), 1e-300), 1 - shares) < _NEAR_BOUND))


def newton_sentence(step: NewtonStep, shares: Floats) -> str:
    verb = "falls" if step.barrier < step.previous_barrier else "goes"
    return (
        f"One Newton step moves all {len(shares):,} α's at once: the barrier μ that holds them off their bounds {verb} "
        f"from {_short(step.previous_barrier)} to {_short(step.barrier)}, and the count of α's "
        f"within {_NEAR_BOUND:.0%} of a bound is now {at_bounds(shares):,}."
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class Move:
    """An online step in a plane: that of w itself, or the one in feature space that holds the old w and the push."""

    own_axes: bool
    scaled: bool  # w is that of the scaled features
    before: Floats
    shrunk: Floats
    pushed: Floats
    after: Floats
    optimum: Floats | None
    ball: Floats | None  # its outline, where w is kept inside one
    reach: float  # half the width of a view that shows steps of this age
    sentence: str


def move_of(objective: Objective, step: OnlineStep, optimum: Iterate, solver: str, numbers: Ints) -> Move:
    problem = objective.problem
    own_axes = problem.linear and problem.X.shape[1] == 2
    if own_axes:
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
    turn = np.linspace(0, 2 * np.pi, 361)
    ball = radius_of(problem) * np.column_stack([np.cos(turn), np.sin(turn)]) if solver == "ogd" else None
    usual = step.rate * float(problem.cost.sum()) * math.sqrt(typical_square(problem) / len(step.rows))
    reach = max(1.3 * usual, 1.2 * float(np.hypot(*push)), 1.5 * step.rate * float(np.hypot(*before))) or 1.0
    best = weights_of(problem, optimum) if own_axes else None
    sentence = _online_sentence(objective, step, solver, numbers)
    return Move(
        own_axes=own_axes,
        scaled=objective.scaled,
        before=before,
        shrunk=shrunk,
        pushed=pushed,
        after=step.projection * pushed,
        optimum=best,
        ball=ball,
        reach=reach,
        sentence=sentence,
    )


def _online_sentence(objective: Objective, step: OnlineStep, solver: str, numbers: Ints) -> str:
    problem, pushing, batch = objective.problem, int(np.count_nonzero(step.pushes)), len(step.rows)
    size = step.rate / (2 * objective.regularisation)
    rule = "1/(2λt)" if solver == "pegasos" else f"{_short(size * math.sqrt(step.after.iterations))}/√t"
    if batch > 1:
        cause = f"Of the {batch:,} points drawn, {pushing:,} {'has' if pushing == 1 else 'have'} y f < 1"
    else:
        margin = float(problem.y[step.rows[0]] * step.values[0])
        cause = f"Point {numbers[step.rows[0]]} has y f = {_short(margin)} {'<' if pushing else '≥'} 1"
    shrinks = f"shrinks by {_short(100 * step.rate)}%"
    # The panel may write the objective with another lambda, so this one is defined where it is used.
    symbols = f"Here λ = 1/(2Cm) = {_short(objective.regularisation)}"
    if not pushing:
        return f"{cause}, so there is no loss and no push: w only {shrinks}, which is 2λη at η = {rule}. {symbols}."
    weighted = "" if (problem.cost == objective.setup.settings.C).all() else "the class weight times "
    point = "(x − x̄)" if objective.centred else "x" if problem.linear else "φ(x)"
    push = ("η y " if batch == 1 else f"η/{batch} Σ y ") + point
    symbols += ", and x̄ is the mean point" if objective.centred else ""
    back = f", and is then scaled by {_short(step.projection)} back into its ball" if step.projection < 1 else ""
    pushed = f"is pushed by {weighted}{push}, with η = {rule} = {_short(size)}"
    return f"{cause}, so w {shrinks} and {pushed}{back}. {symbols}."
