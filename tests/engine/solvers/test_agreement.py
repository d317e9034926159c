"""The exact solvers against scikit-learn, and against general optimisers where it has no such machine."""

import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn import svm
from sklearn.metrics.pairwise import laplacian_kernel, rbf_kernel
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from problems import EXACT_SOLVERS, blobs, fitted, iris, wave
from support import numbers, shared
from svmlab import SVC, SVR

pytestmark = pytest.mark.parametrize("solver", EXACT_SOLVERS)

TOL = 1e-8
KERNELS = [
    {"kernel": "linear"},
    {"kernel": "poly", "degree": 2, "gamma": 0.5, "coef0": 1.0},
    {"kernel": "rbf", "gamma": "scale"},
    {"kernel": "rbf", "gamma": "auto"},
]


def close(ours, theirs, atol=1e-3):
    """LIBSVM keeps kernel values in float32, which limits how near it comes."""
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=atol)


@pytest.mark.parametrize("kernel", KERNELS, ids=str)
@pytest.mark.parametrize(("rows", "features", "C"), [(30, 1, 0.3), (60, 2, 10), (260, 5, 1), (40, 50, 3)])
def test_two_classes(solver, kernel, rows, features, C):
    X, y = blobs(rows, rows + 20, features)
    ours = SVC(solver=solver, C=C, tol=TOL, **kernel).fit(X[20:], y[20:])
    theirs = svm.SVC(C=C, tol=TOL, **kernel).fit(X[20:], y[20:])
    close(ours.decision_function(X), theirs.decision_function(X))
    assert ours.converged_ and ours.duality_gap_ < 1e-6


def test_attributes_have_scikit_learns_shapes_signs_and_order(solver):
    X, y = blobs(1)
    ours, theirs = (
        kind.fit(X, y) for kind in (SVC(kernel="linear", solver=solver, tol=TOL), svm.SVC(kernel="linear", tol=TOL))
    )
    for name in ("classes_", "support_", "support_vectors_", "dual_coef_", "intercept_", "coef_"):
        assert getattr(ours, name).shape == getattr(theirs, name).shape
        close(getattr(ours, name), getattr(theirs, name))


def test_laplacian_and_an_expression(solver):
    X, y = blobs(2, features=3)
    for text, gram in [
        ("laplacian(gamma=0.4)", laplacian_kernel(X, gamma=0.4)),
        ("0.5*rbf(gamma=2) + poly(degree=2, gamma=0.3)*linear", rbf_kernel(X, gamma=2) / 2 + 0.09 * (X @ X.T) ** 3),
    ]:
        theirs = svm.SVC(kernel="precomputed", tol=TOL).fit(gram, y).decision_function(gram)
        close(SVC(kernel=text, solver=solver, tol=TOL).fit(X, y).decision_function(X), theirs)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_hard_margin(solver, kernel):
    X, y = blobs(3, apart=4)
    ours = SVC(kernel=kernel, C=np.inf, solver=solver, tol=TOL).fit(X, y)
    close(ours.decision_function(X), svm.SVC(kernel=kernel, C=1e9, tol=TOL).fit(X, y).decision_function(X))


@pytest.mark.parametrize("weights", ["balanced", {0: 5.0}, {0: 0.3, 1: 2}], ids=str)
def test_class_weights(solver, weights):
    X, y = blobs(4, 90, classes=3)
    y = np.minimum(y, 1)
    ours = SVC(solver=solver, class_weight=weights, tol=TOL).fit(X, y)
    close(ours.decision_function(X), svm.SVC(class_weight=weights, tol=TOL).fit(X, y).decision_function(X))


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize(("scale", "scaler"), [("standard", StandardScaler()), ("minmax", MinMaxScaler((-1, 1)))])
def test_scaling_is_kept_and_attributes_are_in_the_users_units(solver, kernel, scale, scaler):
    X, y = blobs(5)
    X = X * [1000, 0.01] + [5000, -3]
    ours = SVC(kernel=kernel, solver=solver, scale=scale, tol=TOL).fit(X, y)
    theirs = make_pipeline(scaler, svm.SVC(kernel=kernel, tol=TOL)).fit(X, y)
    close(ours.decision_function(X[:9]), theirs.decision_function(X[:9]))
    assert np.array_equal(ours.support_vectors_, X[ours.support_])
    if kernel == "linear":
        close(X @ ours.coef_[0] + ours.intercept_, ours.decision_function(X), 1e-9)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("data", [iris, lambda: blobs(6, 100, 6, classes=5, apart=3)], ids=["iris", "blobs"])
def test_several_classes(solver, kernel, data):
    X, y = data()
    probes = np.vstack([X, X + np.random.default_rng(0).normal(size=X.shape)])
    theirs = svm.SVC(kernel=kernel, tol=TOL, decision_function_shape="ovo").fit(X, y)
    model = fitted(X, y, kernel=kernel, solver=solver, tol=TOL).model
    close(model.decision_values(probes), -theirs.decision_function(probes))
    assert np.array_equal(model.predictions(model.decision_values(probes)), theirs.predict(probes))

    theirs = OneVsRestClassifier(svm.SVC(kernel=kernel, tol=TOL)).fit(X, y)
    ours = SVC(kernel=kernel, solver=solver, multiclass="ovr", tol=TOL).fit(X, y)
    close(ours.decision_function(probes), theirs.decision_function(probes))
    assert np.array_equal(ours.predict(probes), theirs.predict(probes))


@pytest.mark.parametrize("kernel", KERNELS[:3], ids=str)
@pytest.mark.parametrize(("rows", "features", "C", "epsilon"), [(41, 1, 1, 0), (60, 2, 10, 0.3), (150, 4, 1, 0.1)])
def test_regression(solver, kernel, rows, features, C, epsilon):
    X, y = wave(rows, rows, features)
    ours = SVR(solver=solver, C=C, epsilon=epsilon, tol=TOL, **kernel).fit(X, y)
    theirs = svm.SVR(C=C, epsilon=epsilon, tol=TOL, **kernel).fit(X, y)
    close(ours.predict(X + 0.1), theirs.predict(X + 0.1))
    assert ours.score(X, y) == pytest.approx(theirs.score(X, y), abs=1e-4)
    assert ours.converged_ and ours.duality_gap_ < 1e-6


def test_mcycle(solver):
    X, y = numbers(shared("data/mcycle.csv"))
    settings = {"C": 100, "epsilon": 5, "gamma": 0.02, "tol": TOL}
    close(SVR(solver=solver, **settings).fit(X, y).predict(X), svm.SVR(**settings).fit(X, y).predict(X))


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("regression", [False, True])
def test_without_a_bias(solver, kernel, regression):
    X, y = wave(7, 40) if regression else blobs(7, 40)
    X = X + 0.7
    gram = X @ X.T if kernel == "linear" else rbf_kernel(X, gamma=1)
    # Without a bias the dual has only a box, which a quasi-Newton method can keep.
    signed = np.hstack([np.eye(40), -np.eye(40)]) if regression else np.diag(2.0 * y - 1)
    linear = np.concatenate([y - 0.1, -y - 0.1]) if regression else np.ones(40)
    Q = signed.T @ gram @ signed
    alphas = np.zeros(len(Q))
    for _ in range(5):  # on a singular Q it can stop early, and a restart clears its memory
        best = minimize(
            lambda a: (a @ Q @ a / 2 - linear @ a, Q @ a - linear), alphas, jac=True, method="L-BFGS-B",
            bounds=[(0, 2)] * len(Q), options={"ftol": 0, "gtol": 1e-10},
        )  # fmt: skip
        alphas = best.x
    ours = (SVR if regression else SVC)(kernel=kernel, gamma=1, C=2, solver=solver, fit_intercept=False, tol=TOL)
    close(ours.fit(X, y).decision_function(X), gram @ signed @ best.x)
    assert ours.objective_ == pytest.approx(-best.fun, rel=1e-6)
    assert ours.intercept_ == [0]
