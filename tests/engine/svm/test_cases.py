"""Small inputs on which other SVM tools fail, with their right answers."""

import numpy as np
import pytest

from problems import EXACT_SOLVERS, fitted, notices
from support import case
from svmlab import SvmLabError
from svmlab.engine.base.errors import NotSeparableError
from svmlab.engine.formats.models import load_model, save_model
from svmlab.engine.svm.model import NoticeKind
from svmlab.engine.svm.multiclass import undecided, votes

pytestmark = pytest.mark.parametrize("solver", EXACT_SOLVERS)


def solved(name, solver, kernel="linear", **values):
    # SMO stops at its tolerance, where the others go on to the last digits.
    return fitted(*case(name), solver=solver, kernel=kernel, tol=1e-8 if solver == "smo" else 1e-3, **values)


def f_of(fit):
    return fit.model.decision_values(fit.sample.X)[:, 0]


def gave_up(fit):
    """Only SMO may stop at its budget, and it must say so."""
    return fit.model.settings.solver == "smo" and "unconverged" in notices(fit) and not fit.model.outcome.converged


@pytest.mark.parametrize(
    ("name", "C", "w", "b", "dual"),
    [
        ("two_points", 1, (1, 0), -1, -0.5),
        ("huge_scale", 1, (1e-4, 0), -1, None),
        ("tiny_scale", 1, (4e-4, 0), None, None),
        ("duplicate_opposite", 10, (1, 0), -1, -20.5),
        ("no_free_sv", 0.01, (0.09, 0), -0.315, None),
        ("overlap40", 1, (1.006711, 0.671141), -0.845638, None),
        ("overlap40", 1e6, (1.196076, 0.698831), -0.845182, None),
        ("overlap40_pixels", 100, (0.01196076, 0.00698831), None, None),
        ("sandwich", 1e10, (0, 0), -1, None),
    ],
)
def test_lines(solver, name, C, w, b, dual):
    fit = solved(name, solver, C=C)
    if C >= 100 and gave_up(fit):
        return
    model = fit.model
    assert model.outcome.converged and len(model.support)
    np.testing.assert_allclose(model.user_weights[0], w, atol=1e-6 * max(w) or 1e-9, rtol=0)
    assert b is None or model.user_bias[0] == pytest.approx(b, abs=1e-6)
    assert dual is None or model.outcome.dual == pytest.approx(dual)


@pytest.mark.parametrize(
    ("name", "values", "f"),
    [
        ("offset_poly", {"kernel": "poly", "degree": 2, "gamma": 1}, (-2, -1, 1, 2)),
        ("offset_linear", {"C": 10}, (-1, -1, 1, 1)),
        ("overflow_poly", {"kernel": "poly", "degree": 10, "gamma": 1}, (-1, -1, 1, 1.151)),
        ("all_identical", {"kernel": "rbf", "gamma": 1}, (1, 1, 1, 1)),
        ("svr_inside_tube", {"task": "regress"}, (1.02,) * 4),
    ],
)
def test_decision_values(solver, name, values, f):
    np.testing.assert_allclose(f_of(solved(name, solver, **values)), f, atol=1e-3)


def test_xor(solver):
    model = solved("xor", solver, "poly", degree=2, gamma=1, coef0=1, C=10).model
    probes = np.random.default_rng(0).normal(size=(9, 2))
    np.testing.assert_allclose(model.decision_values(probes)[:, 0], probes.prod(axis=1), atol=1e-6)
    np.testing.assert_allclose(np.abs(model.coef), [[1 / 8] * 4], atol=1e-7)
    assert "no boundary" in solved("xor", solver).model.outcome.notice(NoticeKind.FLAT).text


@pytest.mark.parametrize("name", ["xor", "sandwich"])
def test_no_line_separates(solver, name):
    with pytest.raises(NotSeparableError, match=r"not separable.*hard margin off"):
        solved(name, solver, hard_margin=True)


def test_twins_are_pointed_at(solver):
    with pytest.raises(NotSeparableError, match=r"same place.*rows 5, 6") as caught:
        solved("duplicate_opposite", solver, "rbf", hard_margin=True)
    assert caught.value.rows == (4, 5)


def test_a_far_offset_keeps_its_digits_in_the_file(solver, tmp_path):
    fit = solved("offset_linear", solver, "rbf", gamma=0.5, C=10)
    save_model(fit.model, tmp_path / "model.json")
    X, y = case("offset_linear")
    for model in (fit.model, load_model(tmp_path / "model.json")):
        assert np.array_equal(model.predictions(model.decision_values(X)), y)


def test_tiny_features_suggest_scaling(solver):
    assert "Scale them" in solved("tiny_scale", solver).model.outcome.notice(NoticeKind.SCALING).text


def test_one_class_asks_for_a_second(solver):
    with pytest.raises(SvmLabError, match="second class"):
        solved("single_class", solver)


def test_identical_points(solver):
    assert solved("all_identical", solver, "rbf", gamma=1).model.outcome.dual == pytest.approx(-2)


@pytest.mark.parametrize("name", ["sigmoid_indefinite", "overlap40"])
def test_an_indefinite_kernel_warns_and_qp_declines(solver, name):
    if solver == "qp":
        with pytest.raises(SvmLabError, match=r"convex.*indefinite"):
            solved(name, solver, "sigmoid", gamma=1, C=10)
    else:
        fit = solved(name, solver, "sigmoid", gamma=1, C=10)
        assert "indefinite" in notices(fit) and np.isnan(fit.model.outcome.gap) and np.isfinite(f_of(fit)).all()


def test_support_vectors_of_overlap40(solver):
    assert len(solved("overlap40", solver).model.support) == 26
    assert np.array_equal(np.abs(solved("overlap40", solver, C=1e-6).model.coef), np.full((1, 40), 1e-6))
    fit = solved("overlap40", solver, C=1e6)
    assert gave_up(fit) or (case("overlap40")[1] * f_of(fit) <= 1 + 1e-6).sum() == 24


def test_a_cubic_on_pixels_is_solved_or_offers_scaling(solver):
    outcome = solved("overlap40_pixels", solver, "poly", degree=3, gamma=0.5).model.outcome
    assert (
        outcome.gap <= 1e-4
        if outcome.converged
        else "scale the features" in outcome.notice(NoticeKind.UNCONVERGED).text
    )


@pytest.mark.parametrize("step", [1, -1])
def test_the_sign_does_not_follow_the_row_order(solver, step):
    X, y = case("label_order")
    model = fitted(X[::step], y[::step], solver=solver, kernel="linear").model
    assert model.decision_values(np.array([[2.0, 0]]))[0, 0] == pytest.approx(1, abs=1e-3)


def test_fractional_labels_stay_apart(solver):
    model = solved("fractional_labels", solver).model
    X, y = case("fractional_labels")
    assert model.classes == (0.2, 0.7) and np.array_equal(model.predictions(model.decision_values(X)), y)


def test_the_first_class_wins_a_tied_vote(solver):
    model = solved("vote_tie", solver, C=100).model
    values = model.decision_values(np.array([[3.5, 1.75]]))
    assert votes("ovo", model.code, values).tolist() == [[1, 1, 1]] and undecided("ovo", model.code, values).all()
    assert model.predictions(values) == [0] and model.decisions(values).argmax() == 0


def test_regression(solver):
    assert not len(solved("svr_inside_tube", solver, task="regress").model.support)
    line = solved("svr_line", solver, task="regress", C=100, epsilon=0.5).model
    assert (line.user_weights[0, 0], line.user_bias[0]) == pytest.approx((1.75, 1.5))
    f = f_of(solved("svr_duplicate_x", solver, task="regress"))
    assert np.ptp(f) < 1e-9 and 0.9 - 1e-9 <= f[0] <= 1.1 + 1e-9
