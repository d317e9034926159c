"""Published results on public data."""

import numpy as np
import pytest
from sklearn.datasets import load_svmlight_file

from problems import EXACT_SOLVERS, fitted
from support import numbers, shared
from svmlab import SVC


@pytest.mark.parametrize("solver", ["auto", "qp"])
@pytest.mark.parametrize(
    ("settings", "training_error", "test_error", "digits"),
    [
        ({"kernel": "linear", "C": 10000}, 0.270, 0.288, 3),
        ({"kernel": "linear", "C": 0.01}, 0.26, 0.30, 2),
        ({"kernel": "poly", "degree": 4, "gamma": 1, "coef0": 1}, 0.180, 0.245, 3),
        ({"kernel": "rbf", "gamma": 1}, 0.160, 0.218, 3),
    ],
)
def test_figures_12_2_and_12_3_of_the_elements_of_statistical_learning(
    solver, settings, training_error, test_error, digits
):
    X, y = numbers(shared("data/esl_mixture.csv"))
    lattice, prob = numbers(shared("data/esl_mixture_lattice.csv"))
    model = SVC(solver=solver, **settings).fit(X, y)
    expected_error = lattice[:, 2] @ np.where(model.predict(lattice[:, :2]) == 1, 1 - prob, prob)
    assert round(1 - model.score(X, y), digits) == training_error
    assert round(expected_error, digits) == test_error
    if settings.get("C") == 10000:
        np.testing.assert_allclose([*model.coef_[0], *model.intercept_], [-0.189736, 1.207705, -0.731422], atol=1e-6)


@pytest.mark.parametrize("solver", EXACT_SOLVERS)
def test_heart_scale(solver):
    X, y = load_svmlight_file(shared("data/heart_scale"))
    model = fitted(X, y, solver=solver, gamma=0.07).model
    assert model.outcome.dual == pytest.approx(-101.85506, abs=1e-4)
    assert len(model.support) == 130
    assert (model.predictions(model.decision_values(X.toarray())) == y).sum() == 234


def test_ripley():
    model = SVC(gamma=4).fit(*numbers(shared("data/ripley_synth_train.csv")))
    assert model.score(*numbers(shared("data/ripley_synth_test.csv"))) == pytest.approx(1 - 0.096)
