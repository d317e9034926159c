"""Stepping through a solver: when it pauses, and what `Iterate.step` says of its last iteration."""

import math
import sys
from dataclasses import dataclass

from ..base.arrays import Floats, Ints
from .problem import Budget, Iterate

_NEVER = sys.maxsize


@dataclass(frozen=True, kw_only=True)
class StepRule:
    """An online solver's step size eta, given as the rate 2 lambda eta = first_rate / t^decay, and its projection."""

    first_rate: float = 1.0  # at most 1, and under 1 without decay
    decay: float = 1.0  # 0, 1/2 or 1
    radius: float = math.inf  # of the ball that w is projected on


@dataclass(frozen=True)
class SteppingBudget(Budget):
    """A budget whose pauses thin out, so that a run of any length can be watched."""

    growth: float = 1.0  # after t iterations, the next pause is growth * t away, or one
    explained: bool = False  # fill `Iterate.step` at each pause, as a stride does
    # For the online solvers:
    averaged: bool = True  # otherwise the latest iterate is given, as in the PEGASOS paper
    in_order: bool = False  # take the points in turn, as a stream, and don't draw them
    rule: StepRule | None = None  # in place of the solver's own


def next_pause(budget: Budget, iterations: int) -> int:
    """The iteration at which the budget next asks for a yield, after one at `iterations`."""
    if isinstance(budget, SteppingBudget):
        return iterations + max(1, int(budget.growth * iterations))
    return _NEVER if budget.stride is None else iterations + budget.stride


def is_explained(budget: Budget) -> bool:
    return budget.explained if isinstance(budget, SteppingBudget) else budget.stride is not None


@dataclass(frozen=True, eq=False, kw_only=True)
class PairStep:
    """SMO's step on the variables of `dual.py`: two of them, or one where there is no bias."""

    variables: Ints
    before: Floats  # their betas
    after: Floats
    gradient: Floats  # theirs, before the step
    gram: Floats  # their kernel matrix


@dataclass(frozen=True)
class NewtonStep:
    """An interior point method's step."""

    barrier: float  # mu: the mean product of a slack and its multiplier, in the objective's units
    previous_barrier: float


@dataclass(frozen=True, eq=False, kw_only=True)
class OnlineStep:
    """w <- projection ((1 - rate) w + sum_k pushes_k phi(x_k)), over the batch of `rows`."""

    rows: Ints
    values: Floats  # f at those points, before the step
    pushes: Floats  # 0 for a point without slack
    rate: float  # 2 lambda times the step size
    projection: float  # 1 where w stayed in its ball
    before: Iterate  # the iterates themselves, and not their average
    after: Iterate
