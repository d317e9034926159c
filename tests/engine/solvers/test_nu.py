"""nu-SVC, nu-SVR and the one-class SVM, against scikit-learn and against what the theory promises."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import svm

from problems import EXACT_SOLVERS, blobs, fitted, kkt_violation, notices, posed, wave
from svmlab.engine.base.errors import InfeasibleNuError, Remedy, SvmLabError
from svmlab.engine.svm.model import NoticeKind
from svmlab.engine.svm.nu import largest_nu
from svmlab.engine.svm.settings import Settings

REFERENCES = {"classify": svm.NuSVC, "regress": svm.NuSVR, "novelty": svm.OneClassSVM}
every_task = pytest.mark.parametrize("task", REFERENCES)


def points(task, seed, rows=60):
    X, y = (wave if task == "regress" else blobs)(seed, rows)
    return X + 3 * (task == "novelty"), y  # away from the origin, or a linear one-class SVM would have w = 0


def f_of(fit, X):
    return fit.model.decision_values(X)[:, 0]


@every_task
@pytest.mark.parametrize("solver", EXACT_SOLVERS)
@pytest.mark.parametrize("kernel", ["rbf", "linear", "poly"])
def test_decision_values_are_those_of_scikit_learn(task, solver, kernel):
    for seed, weights in enumerate([None, np.random.default_rng(0).uniform(0.3, 3, 60)]):
        (X, y), unseen = points(task, seed), points(task, 9)[0]
        values = {"nu": 0.57, "kernel": kernel, "gamma": 0.2, "coef0": 1, "tol": 1e-8}
        reference = REFERENCES[task](**values).fit(X, y, sample_weight=weights)
        expected = (reference.predict if task == "regress" else reference.decision_function)(unseen)
        fit = fitted(X, y, task=task, solver=solver, weights=weights, **values)
        np.testing.assert_allclose(f_of(fit, unseen), expected, atol=1e-4 * np.abs(expected).max())
        assert fit.model.outcome.converged and fit.model.outcome.gap < 1e-6 and not notices(fit)


def test_several_classes_match_scikit_learn():
    X, y = blobs(1, 90, classes=3, apart=2)
    reference = svm.NuSVC(nu=0.45, gamma=0.5, tol=1e-8, decision_function_shape="ovo").fit(X, y)
    fit = fitted(X, y, nu=0.45, gamma=0.5)
    np.testing.assert_allclose(fit.model.decision_values(X), -reference.decision_function(X), atol=1e-4)
    assert len({summary.C for summary in fit.nu_summaries}) == 3


@every_task
def test_more_points_than_one_round_takes(task):
    X, y = points(task, 2, 900)
    reference = REFERENCES[task](nu=0.45, gamma=0.5, tol=1e-6).fit(X, y)
    expected = (reference.predict if task == "regress" else reference.decision_function)(X)
    np.testing.assert_allclose(f_of(fitted(X, y, task=task, nu=0.45, gamma=0.5), X), expected, atol=3e-3)


def test_two_points_worked_by_hand():
    # Each alpha is nu / 2 = 1/4 in the scale alpha <= 1/m, so w = 1/2, rho = 1/2 and C = 1 / (m rho) = 1.
    fit = fitted([[-1], [1]], [0, 1], nu=0.5, kernel="linear")
    (summary,) = fit.nu_summaries
    assert (summary.rho, summary.C, fit.model.settings.C, fit.model.user_weights[0, 0]) == pytest.approx((0.5, 1, 1, 1))


@pytest.mark.parametrize("task", ["classify", "regress"])
def test_the_equivalent_c_or_epsilon_gives_the_same_model_and_the_same_nu(task):
    X, y = points(task, 3)
    by_nu = fitted(X, y, task=task, nu=0.47)
    found = by_nu.model.settings
    by_cost = fitted(X, y, task=task, C=found.C, epsilon=found.epsilon)
    np.testing.assert_allclose(f_of(by_cost, X), f_of(by_nu, X), atol=1e-7)
    assert by_cost.nu_summaries[0].nu == pytest.approx(0.47) and kkt_violation(by_nu) < 1e-7
    assert by_cost.model.outcome.primal == pytest.approx(by_nu.model.outcome.primal)


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(
    task=st.sampled_from(list(REFERENCES)),
    kernel=st.sampled_from(["rbf", "linear", "laplacian"]),
    seed=st.integers(0, 10_000),
    rows=st.integers(2, 70),
    share=st.sampled_from([1e-6, 1.0]) | st.floats(0.01, 1),
    weighted=st.booleans(),
    on_a_grid=st.booleans(),
)
def test_nu_lies_between_the_shares_of_errors_and_support_vectors(task, kernel, seed, rows, share, weighted, on_a_grid):
    X, y = points(task, seed, rows)
    X = X.round() if on_a_grid else X  # which makes duplicates, some of them in different classes
    weights = np.random.default_rng(seed).uniform(0.1, 4, rows) if weighted else np.ones(rows)
    nu = share * largest_nu(*posed(X, y, task=task, weights=weights))
    fit = fitted(X, y, task=task, kernel=kernel, gamma=1, nu=nu, weights=weights)
    model, f = fit.model, f_of(fit, X)
    assert np.isfinite(f).all() and model.outcome.converged
    if model.outcome.notice(NoticeKind.FLAT) and not len(model.support):
        assert task != "regress"
        return
    if task == "regress":
        errors = np.abs(y - f) > model.settings.epsilon + 1e-7
    else:
        errors = f < 0 if task == "novelty" else (2 * y - 1) * f < 1 - 1e-4
    assert weights @ errors / weights.sum() <= nu + 1e-9
    assert fit.nu_summaries[0].margin_errors <= nu + 1e-9
    if task != "regress" or model.settings.epsilon > 1e-9:  # a tube of no width leaves the bound on alpha's sum slack
        assert weights[model.support].sum() / weights.sum() >= nu - 1e-9


@every_task
@pytest.mark.parametrize(
    ("solver", "kernel", "rows"), [("auto", "rbf", 500), ("auto", "linear", 80), ("smo", "rbf", 50)]
)
def test_a_warm_start_reaches_the_cold_fit(task, solver, kernel, rows):
    X, y = points(task, 4, rows)
    values = {"task": task, "solver": solver, "kernel": kernel, "gamma": 0.5, "tol": 1e-8}
    fit = fitted(X, y, **values)  # by C or epsilon, unless it is novelty
    moved, heavier = X + 0.3 * (np.arange(rows) == fit.model.support[0])[:, None], np.where(np.arange(rows) == 5, 3, 1)
    edits = [(X, y, 0.613, None), (moved, y, 0.613, None), (X[3:], y[3:], 0.613, None), (X, y, 0.713, heavier)]
    for step, (new_X, new_y, nu, weights) in enumerate(edits):
        fit = fitted(new_X, new_y, fit, nu=nu, weights=weights, **values)
        cold = fitted(new_X, new_y, nu=nu, weights=weights, **values)
        np.testing.assert_allclose(f_of(fit, X), f_of(cold, X), atol=1e-5)
        assert step != 1 or solver == "smo" or fit.model.outcome.iterations < cold.model.outcome.iterations


@pytest.mark.parametrize(
    ("y", "values", "largest", "words"),
    [
        ([0] * 9 + [1] * 3, {}, 0.5, "25.0% of the points"),
        ([0] * 9 + [1] * 3, {"weights": [1] * 9 + [1, 0, 0]}, 0.2, "total weight"),
        ([0] * 7 + [1] * 3 + [2] * 2, {}, 0.444, "2 against 0"),
        ([0] * 7 + [1] * 3 + [2] * 2, {"multiclass": "ovr"}, 0.333, "2 against the rest"),
    ],
)
def test_an_infeasible_nu_names_the_largest_that_works(y, values, largest, words):
    X = blobs(0, 12)[0]
    with pytest.raises(InfeasibleNuError, match=f"{words}.*{largest}") as caught:
        fitted(X, y, nu=0.55, **values)
    assert caught.value.largest == largest and caught.value.remedy is Remedy.LOWER_NU
    for solver in EXACT_SOLVERS:
        assert fitted(X, y, nu=largest, solver=solver, **values).model.outcome.converged


def test_balanced_class_weights_make_every_nu_feasible():
    assert fitted(blobs(0, 12)[0], [0] * 9 + [1] * 3, nu=1, class_weight="balanced").model.outcome.gap < 1e-9


@pytest.mark.parametrize("solver", EXACT_SOLVERS)
def test_a_vanished_margin_is_explained_and_a_larger_nu_recovers(solver):
    X, y = blobs(0, 61, apart=0.6)
    fit = fitted(X, y, nu=0.05, kernel="linear", solver=solver)
    assert fit.model.outcome.notice(NoticeKind.FLAT).remedy is Remedy.RAISE_NU
    assert (f_of(fit, X) == -1).all() and fit.nu_summaries[0].rho == 0  # class 0 has one point more
    assert not notices(fitted(X, y, fit, nu=0.9, kernel="linear", solver=solver))


def test_a_linear_one_class_svm_around_the_origin_is_explained():
    fit = fitted(blobs(0)[0], None, task="novelty", kernel="linear", nu=0.2)
    assert "origin" in fit.model.outcome.notice(NoticeKind.FLAT).text and not fit.decision_values.any()


@pytest.mark.parametrize("solver", EXACT_SOLVERS)
@pytest.mark.parametrize("copies", [1, 4])
@pytest.mark.parametrize("nu", [1e-9, 0.5, 1])
def test_one_point_or_its_copies(solver, copies, nu):
    X = np.tile([1.0, 2.0], (copies, 1))
    model = fitted(X, None, task="novelty", nu=nu, solver=solver).model
    assert model.predictions(model.decision_values(np.array([[1.0, 2.0], [5.0, 5.0]]))).tolist() == [1, -1]
    assert f_of(fitted(X, [7.0] * copies, task="regress", nu=nu, solver=solver), X) == pytest.approx(7)


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"solver": "pegasos"}, "auto, smo, qp"),
        ({"fit_intercept": False}, "bias"),
        ({"hard_margin": True}, "hard margin"),
        ({"loss": "squared_hinge"}, "hinge loss"),
    ],
)
def test_a_setting_that_cannot_go_with_nu_is_refused_or_gives_way(values, words):
    with pytest.raises(SvmLabError, match=words):
        fitted(*blobs(0), nu=0.5, **values)
    assert Settings().changed(**values).changed(nu=0.3) == Settings(nu=0.3)
    assert Settings(nu=0.3).changed(**values) == Settings().changed(**values)
    assert Settings().changed(**values).changed(task="novelty").clash is None


def test_nu_gives_way_to_what_it_replaces_and_needs_the_second_format():
    assert Settings(nu=0.3).changed(C=2).nu is None
    regression = Settings().changed(task="regress", nu=0.3)
    assert regression.changed(C=2).nu == 0.3 and regression.changed(epsilon=1).nu is None
    novelty = regression.changed(task="novelty")
    assert novelty.nu == 0.5 and novelty.changed(task="classify").nu is None
    assert [each.format_version for each in (Settings(), regression, novelty)] == [1, 2, 2]
    assert Settings().for_storage().checked() == Settings() and regression.for_storage().checked() == regression
