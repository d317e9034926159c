"""Problems with many free support vectors, many features, sparse rows or many classes, against scikit-learn."""

import numpy as np
import pytest
import scipy.sparse
from sklearn import datasets, svm
from sklearn.metrics.pairwise import pairwise_kernels, rbf_kernel

import svmlab
from problems import fitted, kkt_violation, quiet_fit
from svmlab.engine.kernels.gaussian import Gaussian
from svmlab.engine.kernels.laplacian import Laplacian
from svmlab.engine.kernels.linear import Linear
from svmlab.engine.kernels.polynomial import Polynomial
from svmlab.engine.runtime import cores
from svmlab.engine.runtime.work import run_to_completion
from svmlab.engine.solvers import subproblem
from svmlab.engine.solvers.band_matrix import BandMatrix
from svmlab.engine.svm import class_blocks


def table(rows=1200, features=30, classes=2):
    return datasets.make_classification(
        rows, features, n_informative=12, n_classes=classes, flip_y=0.05, random_state=0
    )


def regression():
    X, y = table(800)
    return X, np.sin(X[:, 0]) + X[:, 1] / 4 + y


def narrow():
    return datasets.make_moons(1500, noise=0.3, random_state=0)


def sparse():
    X = scipy.sparse.random(700, 1500, 0.006, format="csr", random_state=0)
    return X.toarray(), (X @ np.random.default_rng(0).normal(size=1500) > 0).astype(int)


def images():
    """Some columns are nearly always 0, like the edges of a picture."""
    X, y = table(700, 200)
    return X * (np.random.default_rng(0).random(X.shape) < np.linspace(0, 1, 200) ** 4), y


@pytest.fixture
def layouts(monkeypatch):
    """Of the large rounds that were made."""
    seen, solve = [], subproblem.Subproblem.solve
    monkeypatch.setattr(
        subproblem.Subproblem, "solve", lambda self, *more: seen.append(self._layout) or solve(self, *more)
    )
    return seen


@pytest.mark.parametrize(
    ("kind", "data", "settings"),
    [
        ("SVC", table, {"C": 10}),
        ("SVC", table, {"C": 10, "gamma": 0.05, "cache_size": 1}),
        ("SVC", lambda: table(600, 200), {"kernel": "poly", "coef0": 1}),
        ("SVC", lambda: table(500, 420), {"kernel": "linear", "C": 0.01}),
        ("SVC", narrow, {"C": 10, "gamma": 1000}),
        ("SVC", sparse, {"kernel": "linear", "C": 10}),
        ("SVC", sparse, {"C": 10}),
        ("SVC", images, {"C": 10}),
        ("SVR", regression, {"C": 10}),
        ("SVR", regression, {"C": 10, "epsilon": 0}),
        ("NuSVC", table, {"nu": 0.3, "gamma": 0.05}),
        ("NuSVR", regression, {"C": 10}),
        ("OneClassSVM", table, {"nu": 0.2, "gamma": 0.05}),
    ],
)
def test_large_rounds_reach_the_optimum_of_scikit_learn(layouts, kind, data, settings):
    X, y = data()
    settings = {"gamma": 1 / (X.shape[1] * X.var())} | settings  # scikit-learn's own rule ignores the weights
    weights = np.random.default_rng(0).choice([0.5, 1, 2], len(y)) if kind in ("SVC", "SVR") else None
    ours = getattr(svmlab, kind)(tol=1e-6, **settings).fit(X, y, weights)
    peer = getattr(svm, kind)(tol=1e-6, **settings | {"cache_size": 200}).fit(X, y, weights)
    assert layouts and ours.converged_ and ours.duality_gap_ <= 1e-4
    expected = peer.predict(X) if "SVR" in kind else peer.decision_function(X)
    np.testing.assert_allclose(ours.decision_function(X), expected, atol=1e-4)


@pytest.mark.parametrize(("data", "gamma"), [(table, 0.02), (narrow, 1000)])
def test_the_squared_hinge_is_the_hard_margin_on_the_matrix_with_a_ridge(layouts, data, gamma):
    X, y = data()
    gram = rbf_kernel(X, gamma=gamma)
    peer = svm.SVC(kernel="precomputed", C=1e9, tol=1e-6).fit(gram + np.eye(len(y)) / 4, y)
    ours = svmlab.SVC(loss="squared_hinge", C=2, gamma=gamma, tol=1e-6).fit(X, y)
    assert layouts and ours.duality_gap_ <= 1e-4
    np.testing.assert_allclose(ours.decision_function(X), peer.decision_function(gram), atol=1e-4)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("max_iter", [None, 2500])
def test_the_scores_of_an_answer_are_never_in_single_precision(layouts, max_iter):
    X, y = table(3000)
    fit = fitted(X, y, C=10, gamma=0.02, max_iter=max_iter)
    solution = fit.binary_fits[0].solution
    assert len(layouts) > 1 and solution.converged == (max_iter is None)
    np.testing.assert_allclose(solution.scores, rbf_kernel(X, gamma=0.02) @ solution.coef, atol=1e-10)
    assert solution.iterations == max_iter or kkt_violation(fit) <= 1e-3


@pytest.mark.parametrize("offset", [30, 300])
def test_a_kernel_that_single_precision_cannot_resolve_is_solved_in_double(layouts, offset):
    X, y = table(500, 140)
    fit = fitted(X + offset, y, kernel="poly", degree=2, gamma=0.01, C=1)
    coef, signs = fit.binary_fits[0].solution.coef, 2 * y - 1
    scores = pairwise_kernels(X + offset, metric="poly", degree=2, gamma=0.01, coef0=0) @ coef
    assert layouts and fit.model.outcome.converged and abs(coef.sum()) < 1e-12
    primal = coef @ scores / 2 + np.maximum(0, 1 - signs * (scores + fit.model.bias[0])).sum()
    primal = min(primal, coef @ scores / 2 / (signs * (scores + fit.model.bias[0])).min() ** 2)  # w scaled to no slack
    assert primal == pytest.approx(signs @ coef - coef @ scores / 2, rel=1e-4)


def test_a_narrow_kernel_needs_only_a_band(layouts):
    fitted(*narrow(), C=10, gamma=2000)
    assert all(layout.cells < 0.4 * layout.size**2 for layout in layouts) and layouts


def test_a_round_keeps_to_twice_the_cache_size(layouts):
    fit = fitted(*table(2000), C=10, gamma=0.05, cache_size=3)
    assert 2 * 2**20 < 4 * max(layout.cells for layout in layouts) <= 6 * 2**20
    assert np.count_nonzero(fit.model.coef) > layouts[-1].size and kkt_violation(fit) <= 1e-3


def test_a_band_holds_every_value_that_matters():
    X, kernel = np.sort(np.random.default_rng(0).uniform(size=(700, 1)), axis=0), Gaussian(5000.0)
    layout = BandMatrix(700, X[:, 0] / kernel.reach(2e-8))
    values = run_to_completion(layout.compute(kernel.tiles(X, X, single=True), np.ones(700, dtype=np.float32)))
    matrix = np.zeros((layout.size, layout.size))
    for run, (first, last, start) in enumerate(layout.bands * [128, 128, 1]):
        matrix[128 * run : 128 * run + 128, first:last] = values[start : start + 128 * (last - first)].reshape(128, -1)
    np.testing.assert_allclose(matrix[:700, :700], rbf_kernel(X, gamma=5000), rtol=1e-6, atol=2e-8)


@pytest.mark.parametrize("single", [False, True])
@pytest.mark.parametrize("data", [narrow, table, sparse, images, lambda: (table(300)[0] + 1e4, None)])
@pytest.mark.parametrize(
    ("kernel", "peer"),
    [
        (Gaussian(0.05), {"metric": "rbf", "gamma": 0.05}),
        (Laplacian(0.05), {"metric": "laplacian", "gamma": 0.05}),
        (Linear(), {"metric": "linear"}),
        (Polynomial(0.1, 2, 1.0), {"metric": "poly", "gamma": 0.1, "degree": 2}),
    ],
)
def test_tiles_make_up_the_kernel_matrix(kernel, peer, data, single):
    X = data()[0][:450]
    expected = pairwise_kernels(X - X[0] if kernel.translation_invariant else X, **peer)
    tiles, whole, weights = kernel.tiles(X, X, single), np.empty_like(expected), np.linspace(0, 1, len(X))
    run_to_completion(tiles.write_symmetric(whole))
    error = (1e-5 if single else 1e-12) * expected.max()
    np.testing.assert_allclose(whole, expected, rtol=0, atol=error)
    product = run_to_completion(kernel.tiles(X, X[:300], single).times(weights[:300]))
    np.testing.assert_allclose(product, expected[:, :300] @ weights[:300], atol=error * len(X))


def test_a_narrow_gaussian_of_many_features_keeps_the_digits_of_close_pairs():
    X = table(200)[0]
    X[1] = X[2] + 0.01
    expected = np.exp(-100 * np.square(X[:, None] - X).sum(axis=2))
    np.testing.assert_allclose(Gaussian(100.0).gram(X, X), expected, rtol=0, atol=1e-13)


@pytest.mark.parametrize("sweeps", [20, 1])
def test_pairs_of_classes_are_solved_at_once_or_else_finished_alone(monkeypatch, sweeps):
    monkeypatch.setattr(class_blocks, "_SWEEPS", sweeps)
    X, y = table(700, classes=9)
    weights = np.random.default_rng(0).choice([0, 1, 2], len(y))
    settings = {"C": 5, "gamma": 0.01, "tol": 1e-6, "decision_function_shape": "ovo"}
    ours = quiet_fit(svmlab.SVC(**settings), X.repeat(weights, axis=0), y.repeat(weights))
    weighted = svmlab.SVC(**settings).fit(X, y, weights)
    expected = svm.SVC(**settings).fit(X[weights > 0], y[weights > 0], weights[weights > 0]).decision_function(X)
    for model in (ours, weighted):
        assert model.converged_ and model.duality_gap_ <= 1e-4
        np.testing.assert_allclose(model.decision_function(X), expected, atol=1e-4)


def test_a_fit_of_many_classes_keeps_no_copy_of_each_pair():
    fit = fitted(*table(600, classes=5))
    assert not any(isinstance(vars(binary.problem)["X"], np.ndarray) for binary in fit.binary_fits[1:])
    last = fit.binary_fits[-1]
    assert (fit.sample.X[last.rows] == last.problem.X).all()
    quick = run_to_completion(fit.deciding_values())
    assert (fit.model.predictions(quick) == fit.model.predictions(fit.decision_values)).all() and (quick == 0).any()


def test_the_number_of_cores_changes_no_digit_of_a_large_fit(monkeypatch):
    X, y = table(2500, 150)
    monkeypatch.setattr(cores, "usable_cores", lambda: 3)
    many = fitted(X, y, C=10).model.coef
    monkeypatch.setattr(cores, "usable_cores", lambda: 1)
    assert np.array_equal(many, fitted(X, y, C=10).model.coef)
