"""Bounds on a binary classifier's error, and the estimates to compare them with: leave-one-out and cross-validation."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.errors import SvmLabError
from ...base.parameters import Parameter
from ...data.training_set import TrainingSet
from ...kernels import Kernel
from ...runtime.work import Progress, Work, run_as_part
from ...scene.readout import margin_width
from ...solvers import Budget, Iterate, Problem, auto
from ...solvers.warm_start import rebalance
from ...svm.fit import Fit
from ...svm.held_out_split import Split
from ...svm.model import NoticeKind, require_finite
from ...svm.settings import Settings
from ...svm.train import train_stepwise
from ...svm.validation import assign_folds, prediction_error
from ..lab import UnsuitablePoints
from .vc_theory import DEFAULT_ETA, confidence, feature_dimension, gap_tolerant_vc, smallest_sphere

FOLDS = Parameter("folds", "Folds", "The number of cross-validation folds.", "integer", 5, 2, 20, slider=(2, 10))


class _PrecomputedKernel(Kernel):
    """A kernel that is given by its matrix. A point is its row number."""

    def __init__(self, matrix: Floats) -> None:
        self._matrix = matrix

    def gram(self, A: Floats, B: Floats) -> Floats:
        return self._matrix.take(A[:, 0].astype(np.int64), axis=0).take(B[:, 0].astype(np.int64), axis=1)

    def diagonal(self, A: Floats) -> Floats:
        return self._matrix.diagonal()[A[:, 0].astype(np.int64)]

    def text(self) -> str:
        return "table"

    def latex(self) -> str:
        return "K_{ab}"


@dataclass(frozen=True, kw_only=True)
class ErrorBounds:
    """The quantities that bound a binary classifier's error. What could not be computed is NaN."""

    size: int
    training_errors: int
    margin_errors: int  # the points that have slack
    support_vectors: int
    diameter: float
    margin: float
    vc_estimate: float
    radius_margin: float  # a number of errors

    @property
    def vc_risk(self) -> float:
        """Vapnik's bound with the estimate in the place of h: a heuristic.

        Points inside the margin count as errors, or a tiny C would buy a wide margin for nothing.
        """
        return self.margin_errors / self.size + confidence(self.vc_estimate, self.size, DEFAULT_ETA)


def _solve(problem: Problem, start: Iterate | None) -> Work[Iterate]:
    for solution in auto.solve(problem, start, Budget()):  # noqa: B007
        yield Progress()
    return solution


def _misclassified_rows(problem: Problem, f: Floats) -> Ints:
    return np.flatnonzero((f >= 0) != (problem.y > 0))


def slack_variables(fit: Fit) -> Floats:
    """Each point's slack.

    Only a point whose alpha is at C has any. Others fall short of y f = 1 by the solver's tolerance alone.
    """
    problem, coef = fit.binary_fits[0].problem, fit.binary_fits[0].solution.coef
    shortfall = 1 - problem.y * fit.decision_values[:, 0]
    return np.where((np.abs(coef) >= problem.cost * (1 - 1e-9)) & (shortfall > 1e-6), shortfall, 0.0)


def compute_bounds(fit: Fit) -> Work[ErrorBounds]:
    """Compute the error bounds of a two-class fit with a positive semi-definite kernel."""
    problem, solution = fit.binary_fits[0].problem, fit.binary_fits[0].solution
    gram = problem.kernel.gram(problem.X, problem.X)
    diameter, margin = 2 * (yield from smallest_sphere(gram)).radius, margin_width(fit)
    return ErrorBounds(
        size=len(gram),
        training_errors=len(_misclassified_rows(problem, fit.decision_values[:, 0])),
        margin_errors=int(np.count_nonzero(slack_variables(fit))),
        support_vectors=int(np.count_nonzero(solution.coef)),
        diameter=diameter,
        margin=margin,
        vc_estimate=gap_tolerant_vc(diameter, margin, feature_dimension(problem.kernel, problem.X.shape[1])),
        radius_margin=(yield from radius_margin(gram, problem.y, problem.cost)),
    )


def radius_margin(gram: Floats, y: Floats, cost: Floats) -> Work[float]:
    """4 R^2 sum(alpha) of the hard margin on K + I/C, which bounds that model's leave-one-out errors.

    A soft margin's own |w| must not be used: it shrinks with C while the errors grow.
    """
    ridged = gram + np.diag(1 / cost)
    rows = np.arange(len(y), dtype=np.float64)[:, None]
    solution = yield from _solve(Problem(_PrecomputedKernel(ridged), rows, y, np.full(len(y), math.inf)), None)
    if not solution.converged:
        return math.nan
    sphere = yield from smallest_sphere(ridged)
    return 4 * sphere.radius**2 * float(np.abs(solution.coef).sum())


def leave_one_out_errors(fit: Fit) -> Work[Ints | None]:
    """The rows that are misclassified when left out, with C, gamma and the scaling held. None if a refit fails.

    Leaving out a point that is not a support vector changes nothing, and leaving one out never lowers its own loss.
    So only the support vectors that are classified correctly need a refit. Each class must have two points.
    """
    problem, coef, f = fit.binary_fits[0].problem, fit.binary_fits[0].solution.coef, fit.decision_values[:, 0].copy()
    for row in np.flatnonzero((coef != 0) & (problem.y * f > -1e-6)).tolist():
        kept = np.arange(len(f)) != row
        rest = replace(problem, X=problem.X[kept], y=problem.y[kept], cost=problem.cost[kept])
        refit = yield from _solve(rest, Iterate(coef=rebalance(coef[kept], rest), bias=0.0, iterations=0))
        if not refit.converged:
            return None
        f[row] = problem.kernel.expand(problem.X[[row]], rest.X, refit.coef)[0] + refit.bias
    return _misclassified_rows(problem, f)


def train_to_optimum(sample: TrainingSet, settings: Settings, previous: Fit | None) -> Work[Fit]:
    """Train as `train_stepwise` does, but raise `SvmLabError` unless the fit converges."""
    fit = yield from run_as_part(train_stepwise(sample, settings, previous), 0, 1)
    if notice := fit.model.outcome.notice(NoticeKind.UNCONVERGED):
        raise SvmLabError(notice.text)
    return fit


def require_two_per_class(sample: TrainingSet) -> None:
    """Raise `UnsuitablePoints` if a fold could leave a single class to train on."""
    if np.count_nonzero(sample.counts() >= 2) < 2:
        raise UnsuitablePoints("Holding points out needs at least two points in each of two classes. Add some.")


class WarmStartedFolds:
    """Cross-validation of one setting after another. Each fold starts from its own last solution."""

    def __init__(self, sample: TrainingSet, count: int, seed: int) -> None:
        count = min(count, len(sample.y))
        assigned = assign_folds(sample, count, seed)
        self._parts = [Split.of(sample, assigned == fold) for fold in range(count)]
        self._last: list[Fit | None] = [None] * count

    def __len__(self) -> int:
        return len(self._parts)

    def fold_errors(self, settings: Settings) -> Work[Floats]:
        """The error on each held-out fold."""
        errors = np.empty(len(self))
        for fold, split in enumerate(self._parts):
            rest, held = split.training, split.held
            fit = self._last[fold] = yield from train_to_optimum(rest, settings, self._last[fold])
            errors[fold] = prediction_error(fit.model, held, require_finite(fit.model.decision_values(held.X)))
        return errors
