"""The SVM's loss under an L2 or an L1 penalty, fitted along a range of λ."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ...base.arrays import Floats
from ...base.errors import SvmLabError
from ...data.training_set import TrainingSet
from ...runtime.work import Progress, Work, run_as_part
from ...solvers import Iterate, Problem
from ...svm.fit import BinaryFit, Fit
from ...svm.settings import Settings
from ...svm.setup import TrainingSetup
from ...svm.train import train_stepwise
from ...svm.validation import assign_folds, prediction_error
from .problem import c_to_lambda

_LP_SECONDS = 5.0
_LP_GAP = 1e-3  # relative


@dataclass(frozen=True, eq=False, kw_only=True)
class PathPoint:
    """The minimum of λ penalty + loss, where the loss is a mean with the class weights in it."""

    fit: Fit
    coef: Floats  # what is penalised: w, or the coefficients of the expansion
    penalty: float
    loss: float
    converged: bool = True


Fitter = Callable[[TrainingSet, float, PathPoint | None], Work[PathPoint]]


def _mean_loss(fit: Fit) -> float:
    problem = fit.binary_fits[0].problem
    return float(np.mean(problem.cost / fit.model.settings.C * problem.losses(fit.decision_values[:, 0])))


def fit_l2(
    settings: Settings, on_weights: bool, sample: TrainingSet, lam: float, last: PathPoint | None
) -> Work[PathPoint]:
    """Fit the SVM, whose penalty is |w|^2, warm-started from `last`."""
    at_lambda = settings.changed(C=min(c_to_lambda(lam, len(sample.y)), 1e100), tol=min(settings.tol, 1e-5))
    fit = yield from run_as_part(train_stepwise(sample, at_lambda, last.fit if last else None), 0, 1)
    weights, outcome = fit.model.weights, fit.model.outcome
    coef = weights[0] if on_weights and weights is not None else fit.binary_fits[0].solution.coef
    return PathPoint(fit=fit, coef=coef, penalty=2 * outcome.penalty, loss=_mean_loss(fit), converged=outcome.converged)


def fit_l1(
    settings: Settings, on_weights: bool, sample: TrainingSet, lam: float, last: PathPoint | None
) -> Work[PathPoint]:
    """Fit with the penalty |w|_1, for the linear kernel, or else |a|_1 in f = K a + b."""
    yield Progress()
    setup = TrainingSetup(sample, settings.changed(C=1.0))
    rows, problem = setup.problem(0)
    weights: Floats | None
    if on_weights:
        design = problem.X
        coef, bias, solved = sparse_fit(design, problem, lam)
        expansion, weights = np.zeros(len(rows)), coef
    else:
        # Unlike an SVM's, these coefficients need not sum to zero, so centred support vectors would pose another
        # problem. Centring the other argument of a linear kernel only moves a constant into the bias.
        vectors = problem.X + setup.origin
        design = problem.kernel.gram(problem.X, vectors)
        coef, bias, solved = sparse_fit(design, problem, lam)
        expansion, weights = coef, coef @ vectors if problem.linear else None
    solution = Iterate(coef=expansion, bias=bias, iterations=0, converged=True, scores=design @ coef, weights=weights)
    fit = setup.assemble([BinaryFit(rows=rows, problem=problem, solution=solution)])
    return PathPoint(fit=fit, coef=coef, penalty=float(np.abs(coef).sum()), loss=_mean_loss(fit), converged=solved)


def sparse_fit(design: Floats, problem: Problem, lam: float) -> tuple[Floats, float, bool]:
    """Minimise λ |v|_1 + mean(cost loss) for f = design v + b, as a linear programme.

    Its dual is the smaller: maximise y . u - epsilon |u|_1, with each u in the SVM's box, |design' u| <= m λ, and
    sum(u) = 0 where there is a bias. v and b are the multipliers of those constraints.

    Returns v, b, and whether the duality gap shows them to be optimal.
    """
    from scipy.optimize import linprog

    y, count, biased = problem.y, len(problem.y), problem.fit_intercept
    middle = design.mean(axis=0) * biased
    size = float(np.abs(design - middle).max()) or 1.0
    if problem.task.is_classification:
        level, unit = 0.0, 1.0
        signs, rows, gains = y, np.arange(count), np.ones(count)
    else:
        level = float(y.mean()) * biased
        unit = float(np.abs(y - level).max()) or 1.0
        signs, rows = np.repeat([1.0, -1.0], count), np.tile(np.arange(count), 2)
        gains = (signs * (y[rows] - level) - problem.epsilon) / unit
    constraints = ((design - middle) / size)[rows].T * signs
    limit = min(count * lam / size, 1e12)
    answer = linprog(
        -gains,
        A_ub=np.vstack([constraints, -constraints]),
        b_ub=np.full(2 * len(constraints), limit),
        A_eq=signs[None] if biased else None,
        b_eq=[0.0] if biased else None,
        bounds=np.column_stack([np.zeros(len(rows)), problem.cost[rows]]),
        method="highs-ds",
        options={"presolve": False, "time_limit": _LP_SECONDS},
    )
    if answer.status != 0:
        raise SvmLabError("The L1 model's linear programme is too badly scaled to solve. Scale the features.")
    above, below = -answer.ineqlin.marginals.reshape(2, -1)
    coef = np.where(np.abs(above - below) > 1e-11, above - below, 0.0) * unit / size
    bias = level - float(answer.eqlin.marginals[0]) * unit - float(middle @ coef) if biased else 0.0
    # The solver's tolerance is absolute, so u may far exceed a tiny limit. Shrinking u makes it feasible.
    dual = -answer.fun * unit * limit / max(limit, float(np.abs(constraints @ answer.x).max()))
    primal = count * lam * float(np.abs(coef).sum()) + float(problem.cost @ problem.losses(design @ coef + bias))
    return coef, bias, bool(primal - dual <= _LP_GAP * primal + 1e-9 * count * unit)


@dataclass(frozen=True, eq=False, kw_only=True)
class RegularisationPath:
    """The fits along a range of λ. Each array has a row for each λ, from the smallest up."""

    lambdas: Floats
    coef: Floats
    penalty: Floats
    loss: Floats
    training_error: Floats
    test_error: Floats  # NaN where there are too few points to hold any out
    converged: bool

    @property
    def nonzero(self) -> Floats:
        return np.asarray(np.count_nonzero(self.coef, axis=1), dtype=np.float64)

    @property
    def relative(self) -> Floats:
        """The coefficients as shares of the largest at each λ."""
        return np.asarray(self.coef / np.maximum(np.abs(self.coef).max(axis=1, keepdims=True), 1e-300))

    @property
    def best(self) -> int | None:
        """The largest λ with the least test error."""
        if np.isnan(self.test_error).all():
            return None
        return len(self.lambdas) - 1 - int(np.nanargmin(self.test_error[::-1]))

    def with_point(self, single: "RegularisationPath") -> tuple["RegularisationPath", int]:
        """Return the path with one more λ, which replaces any that it nearly equals, and the row of that λ."""
        kept = ~np.isclose(self.lambdas, single.lambdas[0], rtol=1e-9, atol=0)
        row = int(np.searchsorted(self.lambdas[kept], single.lambdas[0]))
        names = ("lambdas", "coef", "penalty", "loss", "training_error", "test_error")
        arrays = {name: np.insert(getattr(self, name)[kept], row, getattr(single, name)[0], axis=0) for name in names}
        return replace(self, converged=self.converged and single.converged, **arrays), row


@dataclass(frozen=True, eq=False)
class PathEvaluator:
    """Fits paths to a sample, and scores them on test points, or else by cross-validation."""

    sample: TrainingSet
    test: TrainingSet | None
    folds: int

    @property
    def can_fold(self) -> bool:
        counts = np.array([len(self.sample.y)]) if self.sample.task.is_regression else self.sample.counts()
        return bool(counts[counts > 0].min() >= self.folds)

    @property
    def judged_by(self) -> str:
        return "Test" if self.test is not None else f"{self.folds}-fold CV" if self.can_fold else ""

    def sweep(self, fitter: Fitter, falling: Floats) -> Work[tuple[RegularisationPath, Fit]]:
        """Return the path, and the fit at the last λ."""
        folds = self.folds if self.test is None and self.can_fold else 0
        points, errors = yield from run_as_part(_fit_path(fitter, self.sample, self.test, falling), 0, 1 + folds)
        if folds:
            assigned, sums = assign_folds(self.sample, folds, 0), np.zeros(len(falling))
            power = 2 if self.sample.task.is_regression else 1
            for fold in range(folds):
                rest, held = self.sample.rows(assigned != fold), self.sample.rows(assigned == fold)
                _, held_errors = yield from run_as_part(_fit_path(fitter, rest, held, falling), 1 + fold, 1 + folds)
                sums += len(held.y) * held_errors**power
            errors = (sums / len(assigned)) ** (1 / power)
        rising = points[::-1]
        path = RegularisationPath(
            lambdas=falling[::-1],
            coef=np.array([point.coef for point in rising]),
            penalty=np.array([point.penalty for point in rising]),
            loss=np.array([point.loss for point in rising]),
            training_error=np.array(
                [prediction_error(point.fit.model, point.fit.sample, point.fit.decision_values) for point in rising]
            ),
            test_error=errors[::-1],
            converged=all(point.converged for point in points),
        )
        return path, points[-1].fit


def _fit_path(
    fitter: Fitter, sample: TrainingSet, test: TrainingSet | None, lambdas: Floats
) -> Work[tuple[list[PathPoint], Floats]]:
    points: list[PathPoint] = []
    errors = np.full(len(lambdas), np.nan)
    for index, lam in enumerate(lambdas.tolist()):
        points.append(
            (yield from run_as_part(fitter(sample, lam, points[-1] if points else None), index, len(lambdas)))
        )
        if test is not None:
            errors[index] = prediction_error(points[-1].fit.model, test)
    return points, errors
