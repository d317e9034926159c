"""The role of each training point in a fit."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Bools, Floats, Ints
from ..solvers import SOLVERS
from ..svm.fit import Fit

_LEAST_SLACK = 0.02  # a free support vector of an approximate solver may have less


@dataclass(frozen=True, eq=False, kw_only=True)
class PointRoles:
    """Each training point's alpha, slack and kind of support vector.

    With several binary classifiers, a point has its largest alpha and slack among them.
    Under a loss without support vectors, `alpha` is |coefficient| and `slack` the loss.
    """

    alpha: Floats
    slack: Floats
    free: Bools  # 0 < alpha < C; for a solver without alphas, on the margin
    bound: Bools  # alpha = C; for a solver without alphas, past the margin
    wrong: Bools  # misclassified, or an outlier of a one-class model
    seen: Bools  # trained on by the binary classifiers in question, which needs a weight above 0
    classifier: int | None = None  # the only one in question, among several
    trained: bool = True  # false for rows that a loaded model was not trained on, of which only `wrong` is known

    @property
    def has_slack(self) -> Bools:
        """The support vectors past their margin: the bound ones, or under the squared hinge all of them."""
        return self.bound | (self.free & (self.slack > _LEAST_SLACK))

    @property
    def size(self) -> Floats:
        """Alpha on a scale from 0 to 1."""
        return np.sqrt(self.alpha / (self.alpha.max() or 1.0))


def _as_index(rows: Ints, count: int) -> Ints | slice:
    """A slice where the rows are all, in order: it is many times as fast, in every frame of a drag."""
    return slice(None) if len(rows) == count and (rows[1:] > rows[:-1]).all() else rows


def roles_of(fit: Fit, only: int | None = None) -> PointRoles:
    """Return the roles in all binary classifiers, or in the one numbered `only`."""
    count, online = len(fit.sample.y), SOLVERS[fit.model.settings.solver].online
    alpha, slack = np.zeros(count), np.zeros(count)
    support, bound, seen, wrong = np.zeros((4, count), dtype=bool)
    for index in range(len(fit.binary_fits)) if only is None else [only]:
        binary_fit = fit.binary_fits[index]
        rows, problem, size = _as_index(binary_fit.rows, count), binary_fit.problem, np.abs(binary_fit.solution.coef)
        f = fit.decision_values[rows, index]
        is_hinged = problem.task.is_classification and problem.loss.has_support_vectors
        losses = np.maximum(1 - problem.y * f, 0.0) if is_hinged else problem.losses(f)  # ξ, even where it is squared
        if online:
            # Every point that ever caused a step keeps a small coefficient, so the margin decides.
            unit = 1.0 if problem.task.is_classification else float(problem.y.std())
            past = 1 - problem.y * f if problem.task.is_classification else np.abs(problem.y - f) - problem.epsilon
            support[rows] |= (past > -0.02 * unit) & (size > 0)
            bound[rows] |= (past > 0.02 * unit) & (size > 0)
        elif problem.loss.has_support_vectors:
            support[rows] |= size > 0
            bound[rows] |= size >= problem.alpha_limit
        alpha[rows], slack[rows], seen[rows] = np.maximum(alpha[rows], size), np.maximum(slack[rows], losses), True
        if only is not None:
            wrong[rows] = (f >= fit.model.threshold) != (problem.y > 0)
    if only is None and fit.model.task.is_classification:
        wrong = fit.model.predicted_indices(fit.decision_values) != fit.sample.y
    elif fit.model.task.is_novelty:
        wrong = bound & (fit.decision_values[:, 0] < 0)
    if fit.sample.weights is not None:
        wrong &= fit.sample.weights > 0
    return PointRoles(
        alpha=alpha, slack=slack, free=support & ~bound, bound=bound, wrong=wrong, seen=seen, classifier=only
    )
