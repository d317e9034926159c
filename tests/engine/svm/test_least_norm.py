"""Where alpha is not unique, the canvas shows the optimum of least norm."""

import numpy as np
import pytest

from svmlab.engine.document.create import from_example, from_points
from svmlab.engine.runtime.work import run_to_completion
from svmlab.engine.svm.least_norm import with_least_norm_alphas
from svmlab.engine.svm.train import train
from worked_examples import PARABOLA, SEVEN_POINTS_HARD


def fits(document):
    fit = train(document.sample, document.settings)
    return fit, run_to_completion(with_least_norm_alphas(fit))


# By hand. The seven points' optima are (1 + t, 3 - t, t, 4 - t), and the parabola's pairs share 2/9 each.
@pytest.mark.parametrize("solver", ["auto", "smo", "qp"])
@pytest.mark.parametrize(
    ("example", "alpha"), [(SEVEN_POINTS_HARD, [0, 2.5, 1.5, 0, 1.5, 2.5, 0]), (PARABOLA, [1 / 9] * 4)]
)
def test_every_solver_of_the_dual_gives_the_same_alphas(example, alpha, solver):
    _, shown = fits(example.document(solver=solver))
    np.testing.assert_allclose(np.abs(shown.binary_fits[0].solution.coef), alpha, atol=1e-3)
    assert sorted(shown.model.support) == np.flatnonzero(alpha).tolist()


@pytest.mark.parametrize("name", ["three", "sinc"])
def test_copies_of_a_point_share_its_alpha_and_f_stays(name):
    once = from_example(name, 15)
    twice = from_points(np.tile(once.points, (2, 1)), np.tile(once.labels, 2), task=once.settings.task, C=100.0)
    fit, shown = fits(twice)
    coef = np.zeros((len(shown.model.coef), 30))
    coef[:, shown.model.support] = shown.model.coef
    np.testing.assert_allclose(coef[:, :15], coef[:, 15:], atol=1e-8)
    np.testing.assert_allclose(shown.model.decision_values(twice.sample.X), fit.decision_values, atol=1e-8)


def test_points_that_are_only_near_the_margin_get_no_alpha():
    fit, shown = fits(from_example("overlap", 400, kernel="linear", solver="smo", tol=0.05))
    assert shown is fit
