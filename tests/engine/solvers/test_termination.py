"""Every fit ends, solved or with a remedy that works, even where rounding swamps the kernel's values."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.svm import SVC

from support import TESTS
from svmlab import SvmLabError
from svmlab.engine.base.task import Task
from svmlab.engine.data.training_set import TrainingSet
from svmlab.engine.solvers import auto
from svmlab.engine.svm.settings import Settings
from svmlab.engine.svm.train import train

NO_BIAS = Settings(kernel="linear", fit_intercept=False)
VARIANTS = {
    "auto": {},
    "large C": {"C": 1e4},
    "qp": {"solver": "qp"},
    "hard": {"hard_margin": True},
    "regression": {"task": "regress", "C": 100.0},
    "poly": {"kernel": "poly", "degree": 2},
    "poly with a bias": {"kernel": "poly", "degree": 2, "fit_intercept": True},
    "rbf": {"kernel": "rbf"},
    "squared": {"loss": "squared"},
    "deviance": {"loss": "deviance"},
    "exponential": {"loss": "exponential"},
}


@pytest.fixture(autouse=True)
def endless_fits_fail(monkeypatch):
    solve_round, rounds = auto._solve_round, iter(range(20_000))

    def counted(*arguments):
        assert next(rounds, None) is not None, "the fit does not end"
        return solve_round(*arguments)

    monkeypatch.setattr(auto, "_solve_round", counted)


def test_the_timestamps_end_with_remedies_that_work():
    X = np.loadtxt(TESTS / "cases" / "faults" / "timestamps_no_bias.csv", delimiter=",", skiprows=1, usecols=(0, 1))
    sample = TrainingSet(X, np.array([0, 1, 0, 1]), ("a", "b"))
    outcome = train(sample, NO_BIAS).model.outcome
    assert not outcome.converged and "scale the features, or turn the bias on" in outcome.notices[0].text
    assert train(sample, NO_BIAS.changed(scale="standard")).model.outcome.converged
    centred = X - X.mean(axis=0)
    peer = SVC(kernel="linear", tol=1e-9).fit(centred, sample.y)
    values = train(sample, NO_BIAS.changed(fit_intercept=True)).decision_values[:, 0]
    np.testing.assert_allclose(values, peer.decision_function(centred), atol=1e-5)


@pytest.mark.parametrize("variant", VARIANTS)
def test_fits_far_from_the_origin_end_solved_or_with_a_remedy_that_works(variant):
    settings = NO_BIAS.changed(**VARIANTS[variant])
    for seed in range(8):
        random = np.random.default_rng(seed)
        X = random.standard_normal((4 + seed, 2))
        labels = np.arange(len(X)) % 2
        X[:, 1] = X[:, 1] / 4 + 2 * labels if settings.hard else X[:, 1]
        X[:, 1] -= X[:, 1].mean()
        sample = TrainingSet(X + np.array([1.7e9, 0]), labels, (0, 1))
        if settings.task.is_regression:
            sample = replace(sample, y=X.sum(axis=1), classes=(), task=Task.REGRESS)
        try:
            outcome = train(sample, settings).model.outcome
        except SvmLabError as error:
            advice = str(error)
        else:
            if outcome.converged:
                assert outcome.gap <= 1e-4
                continue
            advice = outcome.notices[0].text
        assert "scale the features" in advice.lower()
        assert train(sample, settings.changed(scale="standard")).model.outcome.converged
