"""One choice of alpha where several are optimal, so that the canvas, the table and the labs all show the same."""

from dataclasses import replace

import numpy as np

from ..base.arrays import Floats
from ..runtime.work import Progress, Work
from ..solvers import SOLVERS
from ..solvers.dual import Dual
from .fit import BinaryFit, Fit
from .model import Model
from .uniqueness import Uniqueness, least_norm_solution

EXACT = 1e-9  # a KKT violation that counts as none, in units of f
MOST_EXACT_POINTS = 2000  # beyond this the last digits would cost too much in a drag


class SolvedDual:
    """The dual of a solved problem, and how nearly it meets the KKT conditions."""

    def __init__(self, binary: BinaryFit) -> None:
        problem, solution = binary.problem, binary.solution
        assert solution.scores is not None
        self.dual = dual = Dual(problem)
        dual.beta, dual.scores = np.clip(dual.per_variable(solution.coef), dual.low, dual.high), solution.scores
        dual.settle()
        self.gradient, self.unit, self._bias = dual.gradient(), problem.half_span or 1.0, solution.bias
        violation = dual.optimality(self.gradient)[0]
        self.tolerance = max(EXACT * self.unit, 2 * violation, dual.noise())
        self.exact = violation <= 10 * EXACT * self.unit

    def least_norm(self) -> tuple[Floats, Uniqueness]:
        """By complementary slackness, only the variables of points on the margin can differ between optima."""
        dual, slopes = self.dual, self.gradient - self._bias
        movable = (np.abs(slopes) <= self.tolerance) | ((dual.low < dual.beta) & (dual.beta < dual.high))
        low, high = (dual.per_point(np.where(movable, bound, dual.beta)) for bound in (dual.low, dual.high))
        residuals = None if self.exact else dual.per_point(np.where(movable, slopes, 0.0)) / self.unit
        return least_norm_solution(dual.problem, dual.per_point(dual.beta), low, high, residuals)


def with_least_norm_alphas(fit: Fit) -> Work[Fit]:
    """The same f, with the alphas of least norm. It is `fit` itself where alpha is unique."""
    if not _may_have_several_optima(fit):
        return fit
    binary_fits = list(fit.binary_fits)
    for index, binary in enumerate(fit.binary_fits):
        coef, uniqueness = SolvedDual(binary).least_norm()
        if uniqueness is Uniqueness.NOT_UNIQUE:
            binary_fits[index] = replace(binary, solution=replace(binary.solution, coef=coef))
            yield Progress()
    if tuple(binary_fits) == fit.binary_fits:
        return fit
    return replace(fit, model=_with_coefficients(fit, binary_fits), binary_fits=tuple(binary_fits))


def _with_coefficients(fit: Fit, binary_fits: list[BinaryFit]) -> Model:
    sample, coef = fit.sample, np.zeros((len(binary_fits), len(fit.sample.y)))
    for row, binary in zip(coef, binary_fits, strict=True):
        row[binary.rows] = binary.solution.coef
    support, classes = np.flatnonzero(coef.any(axis=0)), None
    if sample.task.is_classification:  # grouped by class, as in every model
        support = support[np.argsort(sample.y[support], kind="stable")]
        classes = sample.y[support]
    coef = coef.take(support, axis=1)
    return replace(fit.model, support=support, vectors=sample.X[support], coef=coef, support_classes=classes)


def _may_have_several_optima(fit: Fit) -> bool:
    model, settings, X = fit.model, fit.model.settings, fit.sample.X
    has_dual = settings.loss_function.has_svm_dual and not (SOLVERS[settings.solver].online or settings.task.is_novelty)
    if not (has_dual and model.outcome.converged and len(X) <= MOST_EXACT_POINTS):
        return False
    if fit.binary_fits[0].problem.definiteness != "definite":
        return False
    return not model.kernel.universal or _has_repeated_rows(X)


def _has_repeated_rows(X: Floats) -> bool:
    first = np.sort(X[:, 0])  # one column usually settles it, and a drag asks at every step
    return bool((first[1:] == first[:-1]).any()) and len({row.tobytes() for row in X + 0.0}) < len(X)
