"""The squared hinge, against LIBLINEAR and against LIBSVM's hard margin on K + I / (2C)."""

import numpy as np
import pytest
from sklearn import svm
from sklearn.metrics.pairwise import rbf_kernel

from problems import blobs, fitted


@pytest.mark.parametrize(("rows", "features"), [(80, 3), (20, 50), (4000, 2)])
def test_the_linear_kernel_matches_liblinear(rows, features):
    (X, y), weights = blobs(0, rows, features), np.random.default_rng(0).uniform(0.2, 3, rows)
    reference = svm.LinearSVC(C=0.7, fit_intercept=False, dual=False, tol=1e-12).fit(X, y, sample_weight=weights)
    fit = fitted(X, y, loss="squared_hinge", kernel="linear", C=0.7, fit_intercept=False, weights=weights)
    np.testing.assert_allclose(fit.model.user_weights, reference.coef_, atol=1e-6)
    inside = (2 * y - 1) * reference.decision_function(X) < 1
    assert sorted(fit.model.support) == np.flatnonzero(inside).tolist() and fit.model.outcome.gap < 1e-9


@pytest.mark.parametrize(
    ("kernel", "rows", "C"), [("rbf", 70, 0.1), ("rbf", 70, 50), ("linear", 70, 2), ("rbf", 900, 1)]
)
def test_it_is_the_hard_margin_with_a_ridge(kernel, rows, C):
    X, y = blobs(1, rows, apart=0.8)
    gram = rbf_kernel(X, gamma=0.5) if kernel == "rbf" else X @ X.T
    reference = svm.SVC(kernel="precomputed", C=1e9, tol=1e-7).fit(gram + np.eye(rows) / (2 * C), y)
    fit = fitted(X, y, loss="squared_hinge", kernel=kernel, gamma=0.5, C=C, tol=1e-6)
    np.testing.assert_allclose(fit.decision_values[:, 0], reference.decision_function(gram), atol=2e-4)
    assert fit.model.outcome.converged and fit.model.outcome.gap < 1e-6


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_a_warm_start_reaches_the_cold_fit(kernel):
    X, y = blobs(2, 120, classes=3)
    values = {"loss": "squared_hinge", "kernel": kernel, "gamma": 0.5}
    fit = fitted(X, y, **values)
    for rows, C in [(slice(None), 30), (slice(4, None), 30), (slice(None), 0.01)]:
        fit = fitted(X[rows], y[rows], fit, C=C, **values)
        np.testing.assert_allclose(
            fit.decision_values, fitted(X[rows], y[rows], C=C, **values).decision_values, atol=1e-6
        )


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_a_huge_c_on_separable_points_gives_the_hard_margin(kernel):
    X, y = blobs(0, 40, apart=4)
    soft, hard = (
        fitted(X, y, kernel=kernel, **values) for values in ({"loss": "squared_hinge", "C": 1e9}, {"hard_margin": True})
    )
    np.testing.assert_allclose(soft.decision_values, hard.decision_values, atol=1e-5)
    assert soft.model.outcome.converged and sorted(soft.model.support) == sorted(hard.model.support)
