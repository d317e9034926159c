"""The Regularisation labs report in the user's coordinates: against hand calculations, and as the points move."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import linprog
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from svmlab.engine.document.create import from_example
from svmlab.engine.labs import LABS, LabInput
from svmlab.engine.runtime.work import run_to_completion
from svmlab.engine.scene.field import Viewport
from worked_examples import SEVEN_POINTS_HARD, WORKED_EXAMPLES, random_change_of_coordinates, shifted_and_scaled

worked = pytest.mark.parametrize("example", WORKED_EXAMPLES, ids=lambda example: example.name)
moves = pytest.mark.parametrize(("kernel", "seed"), [("linear", 0), ("linear", 1), ("rbf", 2)])


def run(name, document, view=None, **options):
    lab = LABS[name]
    view = view or Viewport.around(document.points, 120, 90)
    return run_to_completion(lab.compute(LabInput(document, lab.options(options), view)))


def gram(example, A, B):
    products = np.asarray(A, dtype=float) @ np.asarray(B, dtype=float).T
    return products if example.settings["kernel"] == "linear" else (1 + products) ** 2


def with_finite_c(example):
    """A C above every alpha gives the hard margin's solution."""
    return example.document(hard_margin=False, C=example.settings.get("C", 100.0), tol=1e-8)


def check_expansion(example, coef, b):
    assert b == approx(example.b, abs=1e-5)
    assert gram(example, example.points, example.points) @ coef + b == approx(example.decision_values, abs=1e-5)
    assert (coef * example.y).sum() == approx(example.alpha_sum, abs=1e-5)
    if example.alpha is not None:
        assert coef * example.y == approx(example.alpha, abs=1e-5)
    if example.w is not None:
        assert coef @ example.points == approx(example.w, abs=1e-5)


@worked
def test_representer_on_a_worked_example(example):
    result = run("representer", example.document(tol=1e-8), terms=1)
    numbers, coef = result.numbers(), np.zeros(len(example.points))
    coef[numbers["rows"]] = numbers["coefficients"]
    check_expansion(example, coef, numbers["intercept"])
    assert not numbers["scaled"]
    first = gram(example, example.points, result.places[:1])[:, 0] * result.coef[0] + example.b
    if np.abs(first).min() > 1e-6:
        assert numbers["partial_error"] == approx(np.mean(first * example.y < 0))
    for index, place in enumerate(result.places):
        term = result.term(index)
        line = np.column_stack([term.xs, np.full(len(term.xs), place[1])])
        terms = gram(example, line, result.places) * result.coef
        assert term.own == approx(terms[:, index], abs=1e-5)
        assert term.partial == approx(terms[:, 0] + example.b, abs=1e-4)
        assert term.whole == approx(example.f(*line.T), abs=1e-4)


@worked
def test_losses_on_a_worked_example(example):
    result = run("losses", with_finite_c(example))
    hinge = result.numbers()["machines"]["hinge"]
    check_expansion(example, hinge["coefficients"], hinge["intercept"])
    assert result.loss_fits[0].places == approx(example.y * example.decision_values, abs=1e-5)


@worked
def test_the_path_on_a_worked_example(example):
    document = with_finite_c(example)
    result, C = run("path", document, page="frontier"), document.settings.C
    penalty, loss = result.corner
    check_expansion(example, result.numbers()["l2"]["coefficients"], example.b)
    assert approx(C) == result.C and 2 / np.sqrt(penalty) == approx(example.margin_width, rel=1e-5)
    assert penalty / 2 + C * len(document) * loss == approx(example.objective, rel=1e-4)


def test_the_contour_of_a_term_does_not_depend_on_the_view():
    document = SEVEN_POINTS_HARD.document()
    for view in (Viewport.around(document.points), Viewport.around(3 * document.points - 5)):
        result = run("representer", document, view)
        term = result.term(0)
        contour = term.regions.margins[np.isfinite(term.regions.margins[:, 0])]
        assert len(contour) and np.abs(contour @ term.place) == approx(term.place @ term.place / 2, rel=1e-3)


def pair(kernel, seed, generator="overlap", size=20):
    """A document and a view, the same in other coordinates, and the shift and scale between them."""
    document = replace(from_example(generator, size, kernel=kernel, gamma=0.5, C=1.0, tol=1e-8), origin=None)
    shift, scale = random_change_of_coordinates(seed)
    moved = shifted_and_scaled(document, shift, scale)
    return [(each, Viewport.around(each.points, 120, 90)) for each in (document, moved)], shift, scale


def check_moved_line(before, after, shift, scale):
    assert np.isfinite(before).any()
    np.testing.assert_allclose((after - shift) / scale, before, atol=1e-3)


@moves
def test_losses_follow_a_change_of_coordinates(kernel, seed):
    both, shift, scale = pair(kernel, seed)
    before, after = (run("losses", *each) for each in both)
    unit = scale**2 if kernel == "linear" else 1.0
    assert after.lam == approx(before.lam * unit) and after.worst == before.worst
    for old, new in zip(before.penalised, after.penalised, strict=True):
        w = old.coef @ before.points / scale if kernel == "linear" else np.zeros(2)
        assert new.coef * unit == approx(old.coef, abs=1e-4)
        assert new.bias == approx(old.bias - w @ shift, rel=1e-4, abs=1e-4)
        assert new.places == approx(old.places, abs=1e-4) and new.training_error == old.training_error
        check_moved_line(old.picture.regions.boundary, new.picture.regions.boundary, shift, scale)


@moves
def test_representer_follows_a_change_of_coordinates(kernel, seed):
    both, shift, scale = pair(kernel, seed)
    before, after = (run("representer", *each) for each in both)
    old, new = before.numbers(), after.numbers()
    unit = scale**2 if kernel == "linear" else 1.0
    w = before.coef @ before.places / scale if kernel == "linear" else np.zeros(2)
    assert dict(zip(new["rows"], new["coefficients"] * unit, strict=True)) == approx(
        dict(zip(old["rows"], old["coefficients"], strict=True)), abs=1e-4
    )
    assert new["intercept"] == approx(old["intercept"] - w @ shift, rel=1e-4, abs=1e-4)
    assert new["training_error"] == old["training_error"]
    check_moved_line(before.final.regions.boundary, after.final.regions.boundary, shift, scale)


@moves
def test_the_networks_follow_a_change_of_coordinates(kernel, seed):
    both, shift, scale = pair(kernel, seed, "sinc")
    unit = scale**2 if kernel == "linear" else 1.0
    before, after = run("representer", *both[0]), run("representer", *both[1], stiffness=scale**3 / unit)
    for old, new in zip(before.networks, after.networks, strict=True):
        if kernel == "rbf" or old.name != "rbf":  # beside a linear SVR, the RBF network's gamma did not move
            assert new.rmse == approx(old.rmse, rel=1e-4) and new.used.tolist() == old.used.tolist()
    assert after.degrees_of_freedom == approx(before.degrees_of_freedom) and after.centre == approx(
        scale * before.centre + shift[0]
    )
    if kernel == "linear":
        x, green = after.networks[0].green.T
        assert green == approx(x * after.centre)


@pytest.mark.parametrize("seed", [0, 1])
def test_the_ridge_follows_a_change_of_coordinates(seed):
    both, shift, scale = pair("linear", seed)
    before, after = (run("ill-posed", *each, resamples=10) for each in both)
    assert after.lam == approx(before.lam * scale**2) and after.weights * scale == approx(before.weights)
    assert after.bias == approx(before.bias - after.weights @ shift) and not after.scaled
    assert after.condition == approx(before.condition) and after.rmse == approx(before.rmse)
    assert np.multiply(after.spread, scale) == approx(before.spread)
    np.testing.assert_allclose(np.multiply(after.clouds, scale), before.clouds, atol=1e-9)
    for old, new in zip((*before.bootstrap_lines, before.line), (*after.bootstrap_lines, after.line), strict=True):
        check_moved_line(old, new, shift, scale)


@pytest.mark.parametrize(
    ("kernel", "seed", "page"), [("linear", 0, "path"), ("rbf", 2, "expansion"), ("rbf", 1, "noise")]
)
def test_the_path_follows_a_change_of_coordinates(kernel, seed, page):
    both, shift, scale = pair(kernel, seed)
    before, after = (run("path", *each, page=page, noise=3) for each in both)
    unit = scale**2 if kernel == "linear" else 1.0
    assert (after.lam, after.C) == approx((before.lam * unit, before.C / unit))
    for old, new in zip(before.paths, after.paths, strict=True):
        assert new.coef[after.current_row] * unit == approx(old.coef[before.current_row], abs=1e-4)
        assert new.penalty[after.current_row] * unit == approx(old.penalty[before.current_row], rel=1e-4)
        for name in ("loss", "training_error", "test_error"):
            assert getattr(new, name)[after.current_row] == approx(getattr(old, name)[before.current_row], abs=1e-4)
    for old, new in zip(before.pictures, after.pictures, strict=True):
        check_moved_line(old.regions.boundary, new.regions.boundary, shift, scale)


def test_the_l1_expansion_uses_the_linear_kernel_of_the_users_points():
    document = SEVEN_POINTS_HARD.document(hard_margin=False, C=1.0)
    result, X, y = run("path", document, page="expansion"), document.points, SEVEN_POINTS_HARD.y
    l1, K, ones = result.paths[1], X @ X.T, np.ones((7, 1))
    # Over the positive and negative parts of a and of b, and the slacks.
    constraints = np.hstack([-y[:, None] * np.hstack([K, -K, ones, -ones]), -np.eye(7)])
    best = linprog(np.r_[np.full(14, result.lam), 0, 0, np.full(7, 1 / 7)], constraints, -np.ones(7))
    assert result.lam * l1.penalty[result.current_row] + l1.loss[result.current_row] == approx(best.fun)
    assert l1.coef[result.current_row] == approx(best.x[:7] - best.x[7:14], abs=1e-6)
    boundary = result.pictures[1].regions.boundary
    f = boundary[np.isfinite(boundary[:, 0])] @ (l1.coef[result.current_row] @ X) + best.x[14] - best.x[15]
    assert len(f) and f == approx(0, abs=1e-4)


def test_an_l1_fit_that_rounding_spoils_is_not_passed_off_as_optimal():
    document = SEVEN_POINTS_HARD.document(hard_margin=False, C=1.0)
    for shift, solved in ((1e3, True), (1e9, False)):
        result = run("path", shifted_and_scaled(document, (shift, shift), 1.0), page="expansion")
        assert ("did not converge" not in result.conclusion()) == solved


def test_with_scaling_a_number_is_in_the_users_units_or_says_that_it_is_not():
    plain = pair("linear", 0)[0][1][0].with_settings(C=1.0)
    document = plain.with_settings(scale="standard")
    scaler, y = StandardScaler().fit(document.points), 2 * document.labels - 1
    Z = scaler.transform(document.points)
    svm, ridge = SVC(kernel="linear", tol=1e-9).fit(Z, y), Ridge(alpha=0.5).fit(Z, y)
    results = {name: run(name, document) for name in ("losses", "ill-posed", "path", "representer")}
    for name, result in results.items():
        assert result.numbers()["scaled"] and "scaled" in result.conclusion(), name
    assert not any("scaled" in run(name, plain).conclusion() for name in ("losses", "ill-posed", "representer"))

    user_bias = svm.intercept_[0] - svm.coef_[0] @ (scaler.mean_ / scaler.scale_)
    assert results["losses"].loss_fits[0].bias == approx(user_bias, rel=1e-4)
    assert results["representer"].bias == approx(svm.intercept_[0], abs=1e-4)
    assert results["representer"].readings()[1].name == "b (scaled features)"
    assert results["path"].corner[0] == approx(svm.coef_[0] @ svm.coef_[0], rel=1e-4)
    assert results["ill-posed"].weights == approx(ridge.coef_)
    assert all("scaled" in name for name in results["ill-posed"].axis_names)


def test_the_first_frame_of_the_ridge_is_least_squares():
    document = LABS["ill-posed"].example()
    result = run("ill-posed", document, factor=0, resamples=10)
    fitted = LinearRegression().fit(document.points, 2 * document.labels - 1)
    assert result.sequence_values()[0] == result.lam == 0
    assert [*result.weights, result.bias] == approx([*fitted.coef_, fitted.intercept_])
