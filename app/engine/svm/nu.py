"""Which values of nu are feasible, and what nu says about a fit."""

import math
from dataclasses import dataclass
from decimal import ROUND_FLOOR, Context

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.errors import InfeasibleNuError
from ..base.formatting import format_percent
from ..data.training_set import TrainingSet
from ..solvers import Iterate, Problem
from ..solvers.equivalence import has_vanished
from . import multiclass
from .class_weights import class_weights
from .settings import Settings

_ROUNDING = 1e-12  # a nu within this of the limit is the limit itself


def _limits(code: Ints, totals: Floats) -> Floats:
    """For each binary classifier, twice the lighter side's share: each side must supply half of the sum of alpha."""
    plus, minus = (code > 0) @ totals, (code < 0) @ totals
    return np.asarray(2 * np.minimum(plus, minus) / (plus + minus))


def _code_and_totals(sample: TrainingSet, settings: Settings) -> tuple[Ints, Floats]:
    totals = (sample.totals() * class_weights(sample, settings))[sample.counts() > 0]
    return multiclass.code_matrix(settings.multiclass, len(totals), settings.random_state), totals


def largest_nu(sample: TrainingSet, settings: Settings) -> float:
    """The largest nu that is feasible for every binary classifier. Without two classes, any nu up to 1 is."""
    if not sample.task.is_classification or np.count_nonzero(sample.counts()) < 2:
        return 1.0
    return min(float(_limits(*_code_and_totals(sample, settings)).min()), 1.0)


def rounded_down(nu: float) -> float:
    """To three digits, so that a limit is still feasible as it is printed."""
    return float(Context(prec=3, rounding=ROUND_FLOOR).create_decimal(nu * (1 + _ROUNDING / 2)))


def with_feasible_nu(sample: TrainingSet, settings: Settings) -> Settings:
    """For a fold, whose classes may be a little less balanced than those of the whole training set."""
    if settings.nu is None or settings.nu <= (largest := largest_nu(sample, settings)):
        return settings
    return settings.changed(nu=largest)


def check_nu(sample: TrainingSet, settings: Settings) -> None:
    """Raise `InfeasibleNuError` if nu is too large for these classes."""
    if settings.nu is None or settings.nu <= (limit := largest_nu(sample, settings)) * (1 + _ROUNDING):
        return
    code, totals = _code_and_totals(sample, settings)
    classes, row = sample.without_empty_classes().classes, code[_limits(code, totals).argmin()]
    whole = "points" if sample.weights is None and settings.class_weight is None else "total weight"
    where = f" in {multiclass.classifier_name(row, classes)}" if len(code) > 1 else ""
    largest = rounded_down(limit)
    raise InfeasibleNuError(
        f"ν = {settings.nu:g} is infeasible: it can be at most twice the share of the smaller class, which{where} is "
        f"{format_percent(limit / 2)} of the {whole}. The largest that works is {largest:g}.",
        largest,
    )


@dataclass(frozen=True, kw_only=True)
class NuSummary:
    """One hinge-loss problem, both as nu and as C and epsilon set it. Shares are of the points' total weight.

    margin_errors <= nu <= support_vectors, unless the margin has vanished.
    """

    nu: float  # for a problem that was set by C or epsilon, the equivalent nu
    margin_errors: float  # the points inside the margin or beyond it, outside the tube, or outside the region
    support_vectors: float
    C: float  # infinite for a hard margin, or where the margin has vanished; NaN for novelty
    epsilon: float  # NaN unless it is regression
    rho: float  # for classes 1 / (m C), the margin in the scale 0 <= alpha <= 1/m; for novelty -b; else NaN

    @classmethod
    def of(cls, problem: Problem, solution: Iterate, weights: Floats) -> "NuSummary":
        """`problem` is the equivalent one, whose costs are C times `weights`."""
        assert solution.scores is not None
        task, total, alpha = problem.task, float(weights.sum()), np.abs(solution.coef)
        C = math.inf if has_vanished(problem, solution) else float(problem.cost[0] / weights[0])
        unit = abs(solution.bias) if task.is_novelty else problem.half_span
        errors = (alpha >= problem.cost) & (problem.losses(solution.scores + solution.bias) > 1e-9 * unit)
        rho = 1 / (total * C) if task.is_classification else solution.margin
        return cls(
            nu=min(float(alpha.sum()) / (C * total), 1.0),
            margin_errors=float(weights @ errors) / total,
            support_vectors=float(weights @ (alpha > 0)) / total,
            C=math.nan if task.is_novelty else C,
            epsilon=problem.epsilon if task.is_regression else math.nan,
            rho=math.nan if rho is None else rho,
        )
