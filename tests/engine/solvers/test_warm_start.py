"""A warm start changes the work, and never the answer."""

import numpy as np
import pytest

from problems import EXACT_SOLVERS, blobs, fitted, wave
from svmlab import SVC, SVR


def edits(X, y, regression):
    """Each step of a user's work: the points, and the settings that differ from the first ones."""
    random = np.random.default_rng(0)
    for _ in range(4):
        X = X.copy()
        X[random.integers(len(X), size=3)] += random.normal(size=(3, 2))
        yield X, y, {}
    X, y = np.insert(X, 5, [X[0], X[0], [0.1, 0.2]], axis=0), np.insert(y, 5, y[:3])
    yield X, y, {}
    X, y = X[7:], y[7:]
    yield X, y, {}
    y = np.concatenate([y[5:10] if regression else y.max() - y[:5], y[5:]])
    yield X, y, {}
    yield X[::-1], y[::-1], {}
    yield from ((X, y, {"C": C}) for C in (1.3, 0.05, 40, 20, 1))
    yield X, y, {"epsilon": 0.4} if regression else {"class_weight": {0: 3}}
    yield from ((X, y, values) for values in ({"gamma": 2}, {"fit_intercept": False}, {}, {"scale": "standard"}))
    yield X, y, {"kernel": "laplacian"}
    yield X[:, :1], y, {}


@pytest.mark.parametrize("solver", EXACT_SOLVERS[:2])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize(
    ("task", "data"), [("classify", blobs(0, 220)), ("classify", blobs(1, classes=3)), ("regress", wave(0))]
)
def test_warm_fits_equal_cold_ones(solver, kernel, task, data):
    base = {"task": task, "solver": solver, "kernel": kernel, "gamma": 0.5, "tol": 1e-7}
    warm = fitted(*data, **base)
    for X, y, values in edits(*data, task == "regress"):
        warm, cold = fitted(X, y, warm, **base | values), fitted(X, y, **base | values)
        assert warm.model.outcome.converged
        assert warm.model.outcome.primal == pytest.approx(cold.model.outcome.primal, rel=1e-6)
        np.testing.assert_allclose(warm.model.decision_values(X), cold.model.decision_values(X), atol=1e-4)
        np.testing.assert_allclose(warm.decision_values, warm.model.decision_values(X), atol=1e-8)


@pytest.mark.parametrize("solver", EXACT_SOLVERS[:2])
def test_a_small_move_costs_few_steps(solver):
    X, y = blobs(0, 400)
    first = fitted(X, y, solver=solver, gamma=1)
    X = X.copy()
    X[first.model.support[0]] += 0.01
    assert fitted(X, y, first, solver=solver, gamma=1).model.outcome.iterations < first.model.outcome.iterations / 3


def test_to_and_from_a_hard_margin_and_another_task():
    X, y = blobs(0, apart=4)
    warm = None
    for values in ({}, {"hard_margin": True}, {"C": 0.1}, {"hard_margin": True}, {"task": "regress"}, {}):
        warm = fitted(X, y, warm, **values)
        np.testing.assert_allclose(
            warm.model.decision_values(X), fitted(X, y, **values).model.decision_values(X), atol=1e-6
        )


@pytest.mark.parametrize(("kind", "data"), [(SVC, blobs), (SVR, wave)])
def test_editing_the_arrays_in_place_is_noticed(kind, data):
    X, y = data(0)
    estimator = kind(gamma=1, warm_start=True).fit(X, y)
    X[estimator.support_[:4]] += 0.8
    y[:4] = y[4:8]
    np.testing.assert_allclose(
        estimator.fit(X, y).decision_function(X), kind(gamma=1).fit(X, y).decision_function(X), atol=1e-6
    )


def test_the_objective_of_a_separable_fit_is_the_one_that_its_gap_proves():
    random = np.random.default_rng(0)
    X = random.normal(size=(900, 1))
    y = np.sin(2 * X[:, 0]) + X[:, 0] ** 2 + random.normal(size=900) > 0.6
    rough, fine = (SVC(kernel="laplacian", gamma=1.0, C=1e9, tol=tol).fit(X, y) for tol in (1e-3, 1e-8))
    assert rough.objective_ == pytest.approx(fine.objective_, rel=1e-4)
