"""The optimisation labs on problems solved by hand, and under a change of coordinates.

Error sources and More data draw their own points, so the canvas's must not affect them.
"""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from svmlab import SvmLabError
from svmlab.engine.document.create import from_example, from_points
from svmlab.engine.labs import LABS, LabInput
from svmlab.engine.labs.lab import to_builtins
from svmlab.engine.labs.optimisation import more_data, race, timing
from svmlab.engine.labs.optimisation.error_sources import ErrorCurve
from svmlab.engine.runtime.work import run_to_completion
from svmlab.engine.scene.field import Viewport
from worked_examples import (
    SEVEN_POINTS_SOFT,
    WORKED_EXAMPLES,
    random_change_of_coordinates,
    shifted_and_scaled,
)

worked = pytest.mark.parametrize("example", WORKED_EXAMPLES, ids=lambda example: example.name)


def run(name, document, **options):
    lab = LABS[name]
    return run_to_completion(lab.compute(LabInput(document, lab.options(options), Viewport.around(document.points))))


def soft(example, **changes):
    """These labs take a soft margin. With C above every alpha, it has the hard margin's solution."""
    return example.document(**{"hard_margin": False, "C": example.settings.get("C", 20.0)} | changes)


def assert_on_boundary(example, line):
    line = line[np.isfinite(line).all(axis=1)]
    assert len(line) and np.abs(example.f(*line.T)).max() < 0.02


@pytest.fixture
def short_race(monkeypatch):
    """Runs that end by their iterations, and are timed once."""
    monkeypatch.setattr("svmlab.engine.solvers.online.default_iterations", lambda *_: 300)
    monkeypatch.setattr(race, "_TIME_LIMIT", np.inf)
    monkeypatch.setattr(timing, "_REPEATS", 1)
    monkeypatch.setattr(timing, "_PAUSES_MATTER_SECONDS", 0.0)


@worked
@pytest.mark.parametrize("solver", ["smo", "qp"])
def test_solver_steps_ends_at_the_solution_worked_by_hand(example, solver):
    document = soft(example, tol=1e-7)
    result = run("solver-steps", document, solver=solver, step=10**6)
    margins, shares = result.margins_and_alphas.T
    alpha = shares * document.settings.C
    assert [result.optimal_value, result.primal[-1], result.dual[-1]] == approx([example.objective] * 3, rel=1e-4)
    assert margins == approx(example.y * example.decision_values, abs=1e-5)
    assert alpha.sum() == approx(example.alpha_sum, abs=1e-5)
    assert example.alpha is None or alpha == approx(example.alpha, abs=1e-5)
    assert_on_boundary(example, result.regions.boundary)
    assert_on_boundary(example, result.optimal_boundary)
    if solver == "qp":  # the last Newton iterate is there already, with no jump to the answer
        assert result.primal[-2] == approx(example.objective, rel=1e-4)


@worked
def test_an_online_step_is_drawn_beside_the_w_worked_by_hand(example):
    result = run("solver-steps", soft(example, max_iter=5), solver="pegasos")
    assert result.optimal_value == approx(example.objective)
    assert result.update.optimum is None if example.w is None else result.update.optimum == approx(example.w)


@worked
def test_the_race_ends_at_the_boundary_worked_by_hand(example, short_race):
    result = run("solver-race", soft(example), page="iterations")
    for line in (result.snapshot.optimal_boundary, *(result.snapshot.regions[name].boundary for name in ("smo", "qp"))):
        assert_on_boundary(example, line)
    assert result.error_name == "Training error"
    assert result.best_error == approx(np.mean(example.y * example.decision_values < 0))
    assert result.curves["qp"].suboptimality[-2] < 1e-4


def test_the_push_is_what_its_sentence_says():
    example = SEVEN_POINTS_SOFT
    result = run("solver-steps", example.document(max_iter=5), solver="pegasos", step=1)
    (row,), points = result.step_rows, np.array(example.points)
    # lambda = 1 / (2 C m) = 1/14, so the first step size is 7.
    assert result.update.after == approx(7 * example.y[row] * (points[row] - points.mean(axis=0)))
    assert "η y (x − x̄). Here η = 1/(2λt) = 7 " in result.explanation and "λ = 1/(2Cm) = 0.0714" in result.explanation
    result = run("solver-steps", example.document(max_iter=5, fit_intercept=False), solver="pegasos", step=1)
    assert result.update.after == approx(7 * example.y[row] * points[row]) and "η y x." in result.explanation


def test_the_gap_is_named_relative():
    result = run("solver-steps", SEVEN_POINTS_SOFT.document(), step=1)
    gap = next(reading.value for reading in result.readings() if reading.name == "Relative duality gap")
    assert float(gap) == approx(1 - result.dual[1] / result.primal[1], abs=0.005)


def pair_of_documents(kernel, seed):
    document = replace(from_example("overlap", 24, kernel=kernel, C=0.7, max_iter=40), origin=None)
    shift, scale = random_change_of_coordinates(seed)
    return document, shifted_and_scaled(document, shift, scale), shift, scale


def assert_same_line(moved, original, shift, scale):
    moved, original = (line[np.isfinite(line).all(axis=1)] for line in ((moved - shift) / scale, original))
    distances = np.linalg.norm(moved[:, None] - original, axis=-1)
    assert max(distances.min(axis=0).max(), distances.min(axis=1).max()) < 0.1


@pytest.mark.parametrize(("kernel", "seed"), [("linear", 0), ("linear", 1), ("rbf", 2)])
@pytest.mark.parametrize("solver", ["smo", "qp", "pegasos", "ogd"])
def test_solver_steps_follows_a_change_of_coordinates(solver, kernel, seed):
    *documents, shift, scale = pair_of_documents(kernel, seed)
    before, after = (run("solver-steps", document, solver=solver, step=4) for document in documents)
    unit, first = scale**-2 if kernel == "linear" else 1.0, slice(6)
    assert after.optimal_value == approx(before.optimal_value * unit)
    assert after.primal[first] == approx(before.primal[first] * unit, rel=1e-5)
    assert after.dual[first] == approx(before.dual[first] * unit, rel=1e-5)
    assert np.array_equal(after.step_rows, before.step_rows)
    assert after.step_places == approx(scale * before.step_places + shift)
    assert_same_line(after.optimal_boundary, before.optimal_boundary, shift, scale)
    if before.update is not None:
        assert after.update.after == approx(before.update.after * unit**0.5)
    if before.subproblem is not None:
        assert after.subproblem.after == approx(before.subproblem.after * unit)
    if before.relative_alphas is not None:
        assert after.relative_alphas == approx(before.relative_alphas, abs=1e-6)


@pytest.mark.parametrize(("kernel", "seed"), [("linear", 3), ("rbf", 4)])
def test_the_race_follows_a_change_of_coordinates(kernel, seed, short_race):
    *documents, shift, scale = pair_of_documents(kernel, seed)
    before, after = (run("solver-race", document, page="iterations") for document in documents)
    assert after.best_error == before.best_error
    for name, curve in before.curves.items():
        assert after.curves[name].suboptimality[:4] == approx(curve.suboptimality[:4], rel=1e-4)
        assert after.curves[name].error[-1] == curve.error[-1]
    assert_same_line(after.snapshot.optimal_boundary, before.snapshot.optimal_boundary, shift, scale)


def test_numbers_in_scaled_features_say_so(short_race):
    example = SEVEN_POINTS_SOFT
    document, points = example.document(scale="standard", max_iter=5), np.array(example.points, dtype=float)
    by_hand = from_points((points - points.mean(axis=0)) / points.std(axis=0), example.labels, **example.settings)
    scaled, expected = (run("solver-steps", d.with_settings(max_iter=5), solver="ogd") for d in (document, by_hand))
    assert scaled.optimal_value == approx(expected.optimal_value) and scaled.update.after == approx(
        expected.update.after
    )
    assert scaled.update.scaled and "scaled features" in scaled.explanation and "scaled" not in expected.explanation
    assert "scaled features" in run("solver-race", document).conclusion()


@pytest.mark.parametrize("lab", ["solver-steps", "solver-race"])
def test_no_lab_measures_against_an_optimum_that_rounding_hides(lab):
    points = [(1699999999.7, 1.6), (1700000001.0, -0.9), (1699999999.0, 0.2), (1700000000.0, 0.7)]
    with pytest.raises(SvmLabError, match="Scale the features"):
        run(lab, from_points(points, [0, 1, 0, 1], kernel="linear", fit_intercept=False, scale="none"))


def test_labs_with_their_own_points_ignore_the_canvas(monkeypatch):
    for name, value in {"SIZES": (25, 50), "DRAWS": 1, "HORIZON": 20}.items():
        monkeypatch.setattr(more_data, name, value)
    documents = pair_of_documents("linear", 5)[:2]
    for lab, options in (("error-sources", {"draws": 2, "dimension": 2}), ("more-data", {})):
        before, after = (to_builtins(run(lab, document, **options).numbers()) for document in documents)
        assert before == after


def test_bands_are_split_where_an_error_changes_sign():
    # The optimisation error goes from 0.3 to -0.1, so it is 0 three quarters of the way from 1 to 10,000.
    values, levels = ErrorCurve(np.array([1.0, 1e4]), np.array([[[0.1, 0.4, 0.7], [0.1, 0.4, 0.3]]])).bands()
    assert values == approx([1, 1e3, 1e4]) and levels[:, 2] == approx([0.7, 0.4, 0.3])
