"""The Regularisation labs, against scikit-learn, scipy and plain formulas."""

import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.interpolate import make_smoothing_spline
from scipy.optimize import linprog, minimize
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR

from problems import tube
from svmlab.cli import main
from svmlab.engine.document.create import from_example, from_points
from svmlab.engine.kernels.linear import Linear
from svmlab.engine.labs import LABS, LabInput, UnsuitablePoints
from svmlab.engine.labs.lab import to_builtins
from svmlab.engine.labs.regularisation.networks import SmoothingSpline
from svmlab.engine.labs.regularisation.sweeps import sparse_fit
from svmlab.engine.runtime.work import run_to_completion
from svmlab.engine.scene.field import Viewport
from svmlab.engine.solvers import Problem
from svmlab.engine.svm.validation import assign_folds

NAMES = ("losses", "ill-posed", "path", "representer")


def run(name, document=None, cache=None, **options):
    lab = LABS[name]
    document = lab.example() if document is None else document
    lab_input = LabInput(
        document, lab.options(options), Viewport.around(document.points), {} if cache is None else cache
    )
    return run_to_completion(lab.compute(lab_input))


def test_losses_share_one_lambda_and_differ_in_sparsity():
    document = LABS["losses"].example()
    X, y, numbers = document.points, document.labels, run("losses").numbers()
    by_loss = numbers["machines"]
    assert numbers["lambda"] == 1 / 80 and list(by_loss) == [
        "hinge",
        "perceptron",
        "deviance",
        "exponential",
        "squared",
        "squared_hinge",
    ]
    svm = SVC(kernel="linear", tol=1e-9).fit(X, y)

    def squared_hinge_objective(line):
        return line[:2] @ line[:2] / 2 + np.square(np.maximum(0, 1 - (2 * y - 1) * (X @ line[:2] + line[2]))).sum()

    for name, w in (
        ("hinge", svm.coef_[0]),
        ("deviance", LogisticRegression(C=4, tol=1e-10, solver="newton-cholesky").fit(X, y).coef_[0] / 2),
        ("squared", Ridge(alpha=0.5).fit(X, 2 * y - 1).coef_),
        ("squared_hinge", minimize(squared_hinge_objective, np.zeros(3), method="SLSQP", tol=1e-14).x[:2]),
    ):
        np.testing.assert_allclose(by_loss[name]["coefficients"] @ X, w, atol=1e-5)
    assert [by_loss[name]["nonzero"] for name in ("hinge", "deviance", "squared")] == [len(svm.support_), 40, 40]
    assert numbers["worst_row"] == (svm.decision_function(X) * (2 * y - 1)).argmin()


def test_an_outliers_coefficient_is_capped_by_the_hinge_and_not_by_the_exponential():
    document, pulls = LABS["losses"].example(), []
    row = np.array([run("losses").worst])
    for place in ([2.0, 0.5], [5.0, 2.0]):
        result = run("losses", document.moved(row, np.array([place])))
        pulls.append({loss_fit.name: loss_fit.alphas[row[0]] for loss_fit in result.loss_fits})
        for loss_fit in result.loss_fits:
            np.testing.assert_allclose(np.interp(loss_fit.places, *loss_fit.curve.T), loss_fit.losses, atol=0.01)
    assert pulls[0]["hinge"] == pulls[1]["hinge"] == 1
    assert pulls[1]["deviance"] < 2 < pulls[1]["exponential"] and pulls[0]["exponential"] < pulls[1]["exponential"]


def test_regression_compares_two_losses():
    svr, squared = run("losses", document := from_example("line", kernel="linear")).loss_fits
    x = document.points[:, 0]
    assert abs(svr.coef @ x - 0.6) < 0.08 < abs(squared.coef @ x - 0.6)


def test_the_ridge_and_its_cloud():
    document, result = LABS["ill-posed"].example(), run("ill-posed", factor=3.0, resamples=20)
    X, y, alpha = document.points, 2 * document.labels - 1, 3 * 2
    ridge, scatter = Ridge(alpha=alpha).fit(X, y), 40 * np.cov(X.T, bias=True)
    np.testing.assert_allclose([*result.weights, result.bias], [*ridge.coef_, ridge.intercept_])
    np.testing.assert_allclose(result.condition, [np.linalg.cond(scatter + a * np.eye(2)) for a in (0, alpha)])
    np.testing.assert_allclose(ridge.predict(result.line[:2]), 0, atol=1e-9)
    random = np.random.default_rng(0)
    draws = [random.integers(40, size=40) for _ in range(20)]
    for cloud, each in zip(result.clouds, (1e-14, alpha), strict=True):
        np.testing.assert_allclose(cloud, [Ridge(alpha=each).fit(X[rows], y[rows]).coef_ for rows in draws])
    assert result.spread[0] > 10 * result.spread[1] and (np.diff(result.spreads) < 0).all()


def test_exact_collinearity_is_singular_and_one_input_gives_powers():
    line = from_points([(1e6 + i / 10, 3 * i / 10) for i in range(8)], [0] * 4 + [1] * 4)
    assert "singular" in run("ill-posed", line).conclusion()
    x, y = (document := from_example("sinc")).points.T
    powers = np.interp(x, (x.min(), x.max()), (-1, 1))[:, None] ** np.arange(1, 6)
    np.testing.assert_allclose(run("ill-posed", document, degree=5).weights, Ridge(alpha=0.05).fit(powers, y).coef_)


def test_the_path_is_libsvms_at_each_lambda():
    document, result = LABS["path"].example(), run("path", factor=0.37)
    X, y, test, path = document.points, document.labels, document.test_sample(), result.paths[0]
    assert result.lam == pytest.approx(0.37 / 60)
    for row in (12, result.current_row, 30):
        svm = SVC(C=1 / (120 * path.lambdas[row]), gamma=0.5, tol=1e-9).fit(X, y)
        f, coef = svm.decision_function(X), svm.dual_coef_[0]
        assert path.loss[row] == pytest.approx(np.maximum(0, 1 - (2 * y - 1) * f).mean(), rel=1e-3)
        assert path.penalty[row] == pytest.approx(coef @ (f - svm.intercept_)[svm.support_], rel=1e-3)
        assert path.nonzero[row] == len(svm.support_)
        assert (path.training_error[row], path.test_error[row]) == pytest.approx(
            (1 - svm.score(X, y), 1 - svm.score(test.X, test.y)), abs=1e-3
        )
    assert (
        (np.diff(path.loss) > -1e-7).all() and (np.diff(path.penalty) < 1e-7).all() and result.alphas.max() < 1 + 1e-9
    )
    assert path.test_error.min() + 0.02 < min(path.test_error[[0, -1]])


def test_without_test_points_the_error_is_cross_validated():
    document = replace(from_example("sinc", 30), origin=None)
    result, sample = run("path", document), document.sample
    folds = PredefinedSplit(assign_folds(sample, 5, 0))
    held = cross_val_predict(SVR(C=10 * 30 / 24, gamma=0.5, tol=1e-9), sample.X, sample.y, cv=folds)
    assert result.judged_by == "5-fold CV"
    assert result.paths[0].test_error[result.current_row] == pytest.approx(
        np.sqrt(np.mean((held - sample.y) ** 2)), rel=1e-3
    )


def test_both_constrained_forms_pick_the_penalised_point():
    document = from_example("overlap", 20, kernel="linear", C=0.3)
    penalty, loss = run("path", document, page="frontier").corner
    X, y = document.points, 2 * document.labels - 1

    def solved(objective, budget):
        """Over w, b and the slacks."""
        rules = [lambda v: y * (X @ v[:2] + v[2]) - 1 + v[3:], lambda v: v[3:], budget]
        rules = [{"type": "ineq", "fun": rule} for rule in rules]
        v = minimize(objective, np.r_[0.1, 0.1, 0, np.ones(20)], constraints=rules, method="SLSQP", tol=1e-12).x
        return v[:2] @ v[:2], v[3:].mean()

    assert solved(lambda v: v[3:].mean(), lambda v: penalty - v[:2] @ v[:2]) == pytest.approx((penalty, loss), rel=1e-4)
    assert solved(lambda v: v[:2] @ v[:2], lambda v: loss - v[3:].mean()) == pytest.approx((penalty, loss), rel=1e-4)


@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize("epsilon", [None, 0.3])
def test_the_l1_model_reaches_the_primal_programmes_minimum(epsilon, bias):
    random = np.random.default_rng(1)
    X, cost = 3 * random.normal(size=(30, 8)) + 2, random.uniform(1, 2, 30)
    y = X[:, 0] + random.normal(size=30)
    y = y if epsilon else np.sign(y - 1)
    problem = Problem(Linear(), X, y, cost, **tube(epsilon), fit_intercept=bias)
    w, b, solved = sparse_fit(X, problem, 0.4)
    rows, slack = np.column_stack([X, -X, np.full((30, 2), [bias, -1.0 * bias])]), -np.eye(30)
    if epsilon:
        matrix, limits = np.block([[rows, slack], [-rows, slack]]), np.r_[y + epsilon, epsilon - y]
    else:
        matrix, limits = np.c_[-y[:, None] * rows, slack], -np.ones(30)
    best = linprog(np.r_[np.full(16, 0.4), 0, 0, cost / 30], matrix, limits)
    assert 0.4 * np.abs(w).sum() + np.mean(cost * problem.losses(X @ w + b)) == pytest.approx(best.fun)
    assert solved and 0 < np.count_nonzero(w) < 8


def test_l1_drops_noise_features_and_points():
    noise = run("path", page="noise")
    l2, l1 = noise.paths
    assert (l2.nonzero == 32).all() and np.count_nonzero(l1.coef[l1.best, 2:]) < 8
    assert l1.converged and l1.test_error.min() < l2.test_error.min()
    document, expansion = LABS["path"].example(), run("path", page="expansion")
    assert (expansion.paths[1].nonzero < expansion.paths[0].nonzero).all()
    # On the drawn boundary, the expansion is minus its bias.
    on_boundary = expansion.pictures[1].regions.boundary
    sums = (
        rbf_kernel(np.nan_to_num(on_boundary), document.points, gamma=0.5)
        @ expansion.paths[1].coef[expansion.current_row]
    )
    assert np.ptp(sums[np.isfinite(on_boundary[:, 0])]) < 0.01


def test_the_scaled_losses_bound_the_training_error():
    document, result = LABS["losses"].example(), run("losses", page="losses")
    z = SVC(kernel="linear", tol=1e-9).fit(document.points, document.labels).decision_function(document.points)
    z *= 2 * document.labels - 1
    assert result.surrogate_means == pytest.approx(
        {
            "Hinge": np.maximum(0, 1 - z).mean(),
            "Deviance / ln 2": np.log2(1 + np.exp(-2 * z)).mean(),
            "Exponential": np.exp(-z).mean(),
            "Squared": np.square(1 - z).mean(),
            "Squared hinge": np.square(np.maximum(0, 1 - z)).mean(),
        },
        rel=1e-4,
    )
    assert min(result.surrogate_means.values()) > result.adopted.training_error == np.mean(z <= 0)
    assert "except the perceptron loss" in result.conclusion()


@pytest.mark.parametrize("radius", [0.7, 1.6, 30.0])
def test_each_ball_holds_the_constrained_minimum(radius):
    document = from_example("moons", 24, 0.45, class_weight={"A": 2.0})
    l2, l1 = run("path", document, page="balls", radius=radius).optima
    X, y = StandardScaler().fit_transform(document.points), 2 * document.labels - 1
    costs, signed = np.where(y < 0, 2.0, 1.0) / 24, y[:, None] * X
    # Over the positive and negative parts of w, then b, then the slacks.
    rows = np.vstack([np.c_[-signed, signed, -y, -np.eye(24)], np.r_[np.ones(4), np.zeros(25)]])
    bounds = [(0, None)] * 4 + [(None, None)] + [(0, None)] * 24
    programme = linprog(np.r_[np.zeros(5), costs], rows, np.r_[-np.ones(24), radius], bounds=bounds)
    assert l1.loss == pytest.approx(programme.fun, abs=1e-6) and np.abs(l1.weights).sum() <= radius * (1 + 1e-12)
    rules = [lambda v: signed @ v[:2] + y * v[2] - 1 + v[3:], lambda v: v[3:], lambda v: radius**2 - v[:2] @ v[:2]]
    rules = [{"type": "ineq", "fun": rule} for rule in rules]
    best = minimize(lambda v: costs @ v[3:], np.r_[0.1, 0.1, 0, np.ones(24)], constraints=rules, tol=1e-12)
    assert l2.loss == pytest.approx(best.fun, abs=1e-6) and l2.on_boundary == (radius < 30)


def test_the_level_set_touches_the_l1_ball_at_a_corner():
    result = run("path", page="balls")
    assert [optimum.is_sparse for optimum in result.optima] == [False, True] and "corner" in result.conclusion()
    for level_set, norm in zip(result.touching, (2, 1), strict=True):
        assert np.nanmin(np.linalg.norm(level_set, norm, axis=1)) == pytest.approx(result.radius, rel=0.03)
    real, noise = run("path", from_example("line"), page="balls", radius=0.3).optima[1].weights
    assert (real, noise) == (0.3, 0)


@pytest.mark.parametrize("name", NAMES)
def test_a_moved_threshold_changes_no_number_and_is_named(name):
    plain, moved = (run(name, from_example("moons", 12, threshold=threshold)) for threshold in (0.0, 0.7))
    np.testing.assert_equal(moved.numbers(), plain.numbers())
    assert "threshold 0" in moved.conclusion() and "threshold" not in plain.conclusion()


def test_playing_lambda_gives_what_an_uncached_run_does():
    cache = {}
    frames = run("path", cache=cache).sequence_values()
    swept, played = cache["path"], run("path", cache=cache, factor=frames[9])
    assert cache["path"] is swept and played.current_row == 9 and len(played.paths[0].lambdas) == len(frames)
    assert played.corner == run("path", factor=frames[9]).corner


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_the_terms_add_up_to_f(kernel):
    document = LABS["representer"].example().with_settings(kernel=kernel, gamma=1.0, C=10.0)
    X, result = document.points, run("representer", document, terms=4)
    svm, term = SVC(C=10, kernel=kernel, gamma=1, tol=1e-9).fit(X, document.labels), result.term(2)
    line = np.column_stack([term.xs, np.full(len(term.xs), term.place[1])])
    np.testing.assert_allclose(term.whole, svm.decision_function(line), atol=1e-3)
    assert sorted(result.rows) == sorted(svm.support_) and list(result.sequence_values()) == list(
        range(len(svm.support_) + 1)
    )
    assert result.term_at(*X[result.rows[3]]) == 3 and result.term_at(50, 50) is None
    if kernel == "rbf":
        terms = rbf_kernel(line, X[result.rows], gamma=1) * result.coef
        np.testing.assert_allclose(term.own, terms[:, 2], atol=1e-12)
        np.testing.assert_allclose(term.partial, terms[:, :4].sum(axis=1) + svm.intercept_, atol=1e-3)
    assert run("representer", document, terms=0).errors[0] == 0.5
    assert run("representer", document).errors == pytest.approx([1 - svm.score(X, document.labels)] * 2)


@pytest.mark.parametrize(("weight", "offset"), [(1e-3, 0), (0.5, 1e6), (300, 0)])
def test_the_spline_is_scipys(weight, offset):
    points = from_example("sinc", 40).points
    x, y = points[points[:, 0].argsort()].T
    ours, theirs = SmoothingSpline.fit(x + offset, y, weight), make_smoothing_spline(x, y, lam=weight)
    between = np.linspace(x[0], x[-1], 99)
    np.testing.assert_allclose(ours(between + offset), theirs(between), atol=1e-6)
    for end, step in ((x[0], -2), (x[-1], 2)):
        assert ours(np.array([end + step + offset]))[0] == pytest.approx(theirs(end) + step * theirs(end, 1), abs=1e-5)
    hat = [make_smoothing_spline(x, unit, lam=weight)(at) for unit, at in zip(np.eye(40), x, strict=True)]
    assert ours.degrees_of_freedom == pytest.approx(sum(hat), rel=1e-5)
    doubled = SmoothingSpline.fit(np.tile(x, 2), np.r_[y + 1, y - 1], 2 * weight)
    np.testing.assert_allclose(doubled(between), theirs(between), atol=1e-6)


def test_the_three_networks():
    document = from_example("sinc", 30, kernel="laplacian", fit_intercept=False)
    result = run("representer", document, stiffness=2.0)
    (svr, rbf, spline), (x, y) = result.networks, document.points.T
    ridge = KernelRidge(alpha=0.05, kernel="rbf", gamma=0.5).fit(x[:, None], y)
    np.testing.assert_allclose(rbf.picture.curve[:, 1], ridge.predict(rbf.picture.curve[:, :1]), atol=1e-9)
    assert result.spline_weight == pytest.approx(0.1) and svr.used.sum() < rbf.used.sum() == 30
    for network, formula in (
        (svr, lambda d: np.exp(-d / 2)),
        (rbf, lambda d: np.exp(-d * d / 2)),
        (spline, lambda d: d**3 / 12),
    ):
        np.testing.assert_allclose(network.green[:, 1], formula(np.abs(network.green[:, 0] - result.centre)))


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_the_rbf_network_names_the_gamma_that_it_uses(kernel):
    result = run("representer", from_example("sinc", 12, kernel=kernel, gamma=0.7))
    x, green = result.networks[1].green.T
    np.testing.assert_allclose(green, np.exp(-0.7 * (x - result.centre) ** 2))
    assert "The RBF network has γ = 0.7." in result.conclusion()
    assert ("choose a kernel that has γ" in result.conclusion()) == (kernel == "linear")


@pytest.mark.parametrize("name", NAMES)
def test_large_and_unsuitable_documents(name):
    large = from_example("imbalanced", 5000)
    result = run(name, large)
    assert "of the 5,000 points" in result.conclusion()
    if name in ("losses", "representer"):  # they show coefficients, which this C caps
        assert "C = 125." in result.conclusion()
    if name == "path":
        assert result.recommended_row is None and "none is recommended" in result.conclusion()
    assert result.numbers().get("lambda", 1e-5) == pytest.approx(1e-5)
    json.dumps(to_builtins(result.numbers()))
    for document in (from_points(), from_points(task="regress"), from_example("three")):
        with pytest.raises(UnsuitablePoints, match="This lab needs"):
            run(name, document)


def test_the_command_line(capsys):
    assert main(["lab", "path", "--lambda", "0.02", "--set", "factor=0.5"]) == 0
    assert json.loads(capsys.readouterr().out)["lambda"] == pytest.approx(0.01)
