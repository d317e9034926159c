"""Properties that the optimum has, whichever solver found it."""

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog

from problems import EXACT_SOLVERS, blobs, fitted, kkt_violation, notices, wave
from support import case
from svmlab.engine.base.errors import NotSeparableError
from svmlab.engine.svm.model import NoticeKind

seeded = settings(max_examples=40, deadline=None, derandomize=True, database=None)
every_solver = pytest.mark.parametrize("solver", EXACT_SOLVERS)

# A coarse grid gives what solvers trip on: twins, collinear points and ties.
grid_rows = st.lists(st.tuples(st.integers(-3, 3), st.integers(-3, 3), st.integers(0, 1)), min_size=2, max_size=25)


def split(rows):
    table = np.array(rows, dtype=float)
    assume(np.ptp(table[:, 2]))
    return table[:, :2], table[:, 2]


@every_solver
@seeded
@given(
    grid_rows,
    st.sampled_from(["linear", "poly(degree=2, coef0=1)", "rbf", "laplacian"]),
    st.sampled_from([1e-6, 0.1, 1, 30]),
    st.sampled_from([{}, {"class_weight": "balanced"}, {"task": "regress"}, {"task": "regress", "epsilon": 0}]),
    st.booleans(),
)
def test_kkt_conditions_hold(solver, rows, kernel, C, task, bias):
    fit = fitted(*split(rows), solver=solver, kernel=kernel, gamma=0.3, C=C, fit_intercept=bias, **task)
    assert fit.model.outcome.converged
    assert kkt_violation(fit) <= 1.001e-3


@seeded
@given(grid_rows, st.sampled_from(["linear", "rbf"]), st.sampled_from([1e4, 1e6, 1e8]), st.booleans())
def test_auto_is_exact_at_a_large_price(rows, kernel, C, bias):
    fit = fitted(*split(rows), kernel=kernel, gamma=0.3, C=C, fit_intercept=bias)
    assert fit.model.outcome.converged and fit.model.outcome.gap <= 1e-4
    assert kkt_violation(fit) <= 1e-3


@every_solver
@seeded
@given(grid_rows, st.booleans())
def test_a_hard_margin_is_found_exactly_where_a_linear_programme_is_feasible(solver, rows, bias):
    X, y = split(rows[:7])
    signed = np.column_stack([X, np.full(len(y), bias)]) * (2 * y - 1)[:, None]
    if linprog(np.zeros(3), -signed, -np.ones(len(y)), bounds=(None, None)).success:
        assert kkt_violation(fitted(X, y, solver=solver, kernel="linear", hard_margin=True, fit_intercept=bias)) <= 1e-3
    else:
        with pytest.raises(NotSeparableError, match="not separable"):
            fitted(X, y, solver=solver, kernel="linear", hard_margin=True, fit_intercept=bias)


@every_solver
@pytest.mark.parametrize("seed", range(3))
def test_row_order_shifts_and_idle_points_change_nothing(solver, seed):
    X, y = blobs(seed)
    values = {"solver": solver, "gamma": 0.7, "C": 5, "tol": 1e-8}
    model = fitted(X, y, **values).model
    assert len(model.support) < len(y)
    for rows, shift in [(np.random.default_rng(seed).permutation(len(y)), 0), (slice(None), 1e5), (model.support, 0)]:
        other = fitted(X[rows] + shift, y[rows], **values).model
        np.testing.assert_allclose(other.decision_values(X + shift), model.decision_values(X), atol=1e-5)
    np.testing.assert_allclose(
        fitted(X, 1 - y, **values).model.decision_values(X), -model.decision_values(X), atol=1e-5
    )


@every_solver
def test_the_reported_objectives_are_the_models_own(solver):
    X, y = blobs(3)
    model = fitted(X, y, solver=solver, gamma=1, C=3, tol=0.1).model
    gram = np.exp(-np.square(model.vectors[:, None] - model.vectors).sum(axis=2))
    penalty = model.coef[0] @ gram @ model.coef[0] / 2
    loss = 3 * np.maximum(0, 1 - (2 * y - 1) * model.decision_values(X)[:, 0]).sum()
    dual = penalty - np.abs(model.coef).sum()
    outcome = model.outcome
    assert (outcome.penalty, outcome.loss, outcome.dual) == pytest.approx((penalty, loss, dual))
    assert outcome.gap == pytest.approx((penalty + loss + dual) / (penalty + loss), abs=1e-9)


@pytest.mark.parametrize(("task", "data"), [("classify", blobs), ("regress", wave)])
def test_auto_on_more_points_than_one_round_takes(task, data):
    for values in ({"kernel": "linear", "C": 1e6}, {"gamma": 20, "C": 10}):
        fit = fitted(*data(0, 1300), task=task, **values)
        assert fit.model.outcome.converged and fit.model.outcome.gap <= 1e-4
        assert kkt_violation(fit) <= 1e-3


@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize(("task", "data"), [("classify", blobs), ("regress", wave)])
def test_smo_finds_the_same_answer_with_the_smallest_cache(task, data, bias):
    roomy = fitted(*data(0), task=task, solver="smo", fit_intercept=bias, tol=1e-8).model
    cramped = fitted(*data(0), task=task, solver="smo", fit_intercept=bias, tol=1e-8, cache_size=1e-6).model
    assert cramped.outcome.converged
    np.testing.assert_allclose(cramped.decision_values(data(1)[0]), roomy.decision_values(data(1)[0]), atol=1e-5)


def test_smo_stops_at_its_budget_and_says_so():
    outcome = fitted(*case("overlap40"), solver="smo", kernel="linear", C=1e9).model.outcome
    assert not outcome.converged
    assert "Use the solver auto" in outcome.notice(NoticeKind.UNCONVERGED).text


@every_solver
def test_scores_that_are_all_rounding_prove_nothing(solver):
    X, y = np.full((3, 2), [9.98722123, 10.3]), [1, 0, 0]
    fit = fitted(X, y, solver=solver, kernel="poly", degree=2, gamma=1e4, C=1e6, class_weight="balanced")
    assert not fit.model.outcome.converged and fit.model.outcome.gap > 1e-4
    assert "16 digits" in fit.model.outcome.notice(NoticeKind.UNCONVERGED).text


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("offset_poly", {"kernel": "poly", "degree": 2, "gamma": 1}),
        ("overflow_poly", {"kernel": "poly", "degree": 10, "gamma": 1}),
        ("overlap40", {"kernel": "linear", "C": 1e6}),
        ("overlap40", {"kernel": "rbf", "C": 1e16}),
    ],
)
def test_the_interior_point_method_does_its_own_work(name, values):
    fit = fitted(*case(name), solver="qp", **values)
    assert 3 < fit.model.outcome.iterations < 50
    assert fit.model.outcome.converged and not notices(fit)


def test_qp_says_where_the_interior_point_method_failed():
    fit = fitted(*case("overlap40"), solver="qp", kernel="linear", C=1e16)
    assert notices(fit) == {"crossover"}
    np.testing.assert_allclose(fit.model.user_weights, [[1.196076, 0.698831]], atol=1e-6)
