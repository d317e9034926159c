"""The labs margin, risk-bound, svm-bounds and model-selection."""

import math
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.stats import binomtest, norm
from sklearn.model_selection import LeaveOneOut, PredefinedSplit, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from support import COSTS, numbers, shared
from svmlab.engine.document.create import from_example, from_points
from svmlab.engine.labs import LABS, LabInput, UnsuitablePoints
from svmlab.engine.labs.capacity.error_bounds import compute_bounds, leave_one_out_errors, slack_variables
from svmlab.engine.labs.capacity.risk_samples import RiskSampler
from svmlab.engine.labs.capacity.vc_theory import confidence, gap_tolerant_vc, polynomial_vc, smallest_sphere
from svmlab.engine.runtime.work import run_to_completion
from svmlab.engine.scene.field import Viewport
from svmlab.engine.svm.train import train
from svmlab.engine.svm.validation import assign_folds
from worked_examples import SEVEN_POINTS_HARD

CAPACITY = ("margin", "shattering", "risk-bound", "svm-bounds", "model-selection")
STRIP = [(0, 0), (0, 2), (-1, 1), (4, 0), (4, 2)], [0, 0, 0, 1, 1]


def start_lab(name, document, cache=None, **options):
    lab, cache = LABS[name], {} if cache is None else cache
    return lab.compute(LabInput(document, lab.options(options), cache=cache, finished=cache.setdefault("finished", {})))


def run(name, document, cache=None, **options):
    return run_to_completion(start_lab(name, document, cache, **options))


def assess(document):
    fit = train(document.sample, document.settings)
    return run_to_completion(compute_bounds(fit)), run_to_completion(leave_one_out_errors(fit))


@pytest.mark.parametrize("name", CAPACITY)
def test_unsuitable_points_are_refused_with_the_reason(name):
    if name != "model-selection":
        with pytest.raises(UnsuitablePoints, match="about classification, and the task is regression"):
            run(name, from_example("sinc", 10))
    with pytest.raises(UnsuitablePoints, match=r"has 0|are 0"):
        run(name, from_points())
    for present, allowed in ((1, {"shattering"}), (3, {"shattering", "model-selection"})):
        document = from_points(from_example("three", 9).points, np.arange(9) % present, kernel="linear")
        if name in allowed:
            assert run(name, document).readings()
        else:
            with pytest.raises(UnsuitablePoints, match=f"2 classes, and the data has {present}"):
                run(name, document)


def test_the_formulas():
    assert [round(confidence(3, size, 0.05), 2) for size in (10, 50)] == [1.14, 0.60]
    assert confidence(11, 10, 0.05) == math.inf
    assert [polynomial_vc(degree) for degree in (1, 2, 3)] == [3, 6, 10]
    assert polynomial_vc(1, 7) == 8
    assert [gap_tolerant_vc(3, 1, dimension) for dimension in (2, math.inf)] == [3, 10]


@pytest.mark.parametrize("seed", range(4))
def test_the_sphere_is_the_one_that_slsqp_finds(seed):
    points = np.random.default_rng(seed).normal(size=(30, 2 + seed)).round(seed)
    holds_all = {"type": "ineq", "fun": lambda v: v[0] - np.square(points - v[1:]).sum(axis=1)}
    reference = minimize(lambda v: v[0], [50, *points[0]], constraints=holds_all, tol=1e-10)
    sphere = run_to_completion(smallest_sphere(points @ points.T))
    assert sphere.radius**2 == pytest.approx(reference.x[0], rel=1e-6)
    assert sphere.weights @ points == pytest.approx(reference.x[1:], abs=1e-4)


@pytest.mark.parametrize("offset", [0, 1e9])
def test_the_margin_of_a_drawn_line_and_of_the_optimum(offset):
    document = from_points(np.add(STRIP[0], offset), STRIP[1], hard_margin=True)
    for first, second in ((0, 5), (5, 0)):
        found = run("margin", document, x1=offset + 1, y1=offset + first, x2=offset + 1, y2=offset + second).numbers()
        assert [found[key] for key in ("d_plus", "d_minus", "margin", "best_margin")] == pytest.approx([3, 1, 4, 4])
    assert [*found["w"], found["b"]] == pytest.approx([0.5, 0, -1 - offset / 2], abs=1e-6)
    crossing = run("margin", document, x1=offset - 0.5, y1=offset, x2=offset - 0.5, y2=offset + 1).numbers()
    assert (crossing["margin"], crossing["errors"], crossing["d_minus"]) == (None, 2, pytest.approx(-0.5))


def test_the_widest_separation_in_any_direction_is_the_optimums_margin():
    result = run("margin", LABS["margin"].example())
    assert result.separations[:, 1].max() == pytest.approx(result.optimum.width)
    assert math.dist(*result.optimum.hull_segment) == pytest.approx(result.optimum.width)


def test_slack_rescues_an_outlier():
    document = from_points(*STRIP, hard_margin=True, C=1.0).added(np.array([[-0.3, 1.0]]), 1)
    stuck = run("margin", document)
    assert stuck.optimum is None
    assert "hulls meet" in stuck.conclusion()
    best = run("margin", document.with_settings(hard_margin=False)).optimum
    reference = SVC(kernel="linear", tol=1e-9).fit(document.points, document.labels)
    assert [*best.w, best.b] == pytest.approx([*reference.coef_[0], *reference.intercept_], abs=1e-5)


def test_the_true_risk_of_a_line_is_the_gaussian_integral():
    lab = LABS["risk-bound"]
    lab_input = LabInput(from_example("overlap", 60), lab.options({"N": 50}))
    result = run_to_completion(lab.compute(lab_input))
    ((_, fits),) = lab_input.finished["risks"]
    model = fits[1][0]
    b, *ends = model.decision_values(np.array([(0.0, 0), (1, 0), (0, 1)]))[:, 0]
    w = np.array(ends) - b
    exact = np.mean([norm.cdf(-(w @ (0.8, 0.4) + side * b) / (0.8 * np.hypot(*w))) for side in (1, -1)])
    assert result.true[0] == pytest.approx(exact, abs=0.012)
    assert result.bound[0] - result.empirical[0] == pytest.approx(0.60, abs=0.005)
    assert np.isinf(result.bound).tolist() == [h > 50 for h in result.vc]


def test_resampled_risks_scatter_binomially_and_refits_are_optimistic():
    result = run("risk-bound", from_example("overlap", 40), page="resample", degree=3, draws=150)
    (fixed, empirical, true), risk = result.draws.T, result.true[2]
    assert fixed.mean() == pytest.approx(risk, abs=0.02)
    assert fixed.std() == pytest.approx(math.sqrt(risk * (1 - risk) / 40), rel=0.2)
    assert empirical.mean() < true.mean() - 0.05
    assert result.violations == 0


def test_without_a_generator_the_test_points_are_never_trained_on():
    document = replace(from_example("moons", 60), origin=None)
    source = RiskSampler(document)
    assert len(np.unique(np.vstack([source.training_set(500).X, source.test_set.X]), axis=0)) == 60
    result = run("risk-bound", document, N=500)
    assert (result.size, result.judged_on) == (40, "20 held-out points")
    assert "only 40 points" in result.conclusion()


@pytest.mark.parametrize(("kernel", "C"), [("linear", 0.3), ("rbf", 1.0), ("rbf", 100.0), ("poly", 3.0)])
def test_leave_one_out_is_that_of_refitting_every_point(kernel, C):
    document = from_example("moons", 40, 0.6, kernel=kernel, C=C)
    reference = SVC(kernel=kernel, C=C, gamma=0.5, coef0=1, tol=1e-8)
    predicted = cross_val_predict(reference, document.points, document.labels, cv=LeaveOneOut())
    bounds, loo_errors = assess(document)
    assert loo_errors.tolist() == np.flatnonzero(predicted != document.labels).tolist()
    assert 0 < len(loo_errors) <= bounds.support_vectors


@pytest.mark.parametrize("C", [0.01, 0.3, 10])
def test_the_radius_margin_bound_holds_for_its_model(C):
    document = from_example("blobs", 40, 0.8, kernel="linear", C=C)
    ridged, labels = document.points @ document.points.T + np.eye(40) / C, document.labels
    reference, bound = SVC(kernel="precomputed", C=1e9, tol=1e-8), assess(document)[0].radius_margin
    alphas = np.abs(reference.fit(ridged, labels).dual_coef_).sum()
    assert bound == pytest.approx(4 * run_to_completion(smallest_sphere(ridged)).radius ** 2 * alphas, rel=1e-4)
    assert np.count_nonzero(cross_val_predict(reference, ridged, labels, cv=LeaveOneOut()) != labels) <= bound


def test_the_published_mixture():
    document = from_points(*numbers(shared("data/esl_mixture.csv")), gamma=1.0, C=1.0)
    bounds, loo_errors = assess(document)
    assert (len(loo_errors), bounds.support_vectors, round(bounds.radius_margin)) == (33, 116, 801)
    bounds, loo_errors = assess(document.with_settings(C=1e-4))
    assert len(loo_errors) == 200
    assert bounds.radius_margin >= 200
    assert bounds.vc_risk >= 1


def test_a_sweep_passes_through_the_present_model():
    document = from_example("moons", 30, gamma=1.0, C=3.0)
    for swept, value in (("C", 3.0), ("gamma", 1.0)):
        found = run("svm-bounds", document, sweep=swept).numbers()
        sweep = found.pop("sweep")
        for name in found.keys() - {"points", "lengths_scaled"}:
            assert sweep[name][sweep["values"].index(value)] == pytest.approx(found[name], rel=1e-5)


def test_the_drawn_sphere_is_in_the_canvas_units():
    drawn_sphere = run(
        "svm-bounds", from_points([(5, 1), (9, 1), (7, 2), (7, 0.5)], [0, 1, 0, 1], kernel="linear")
    ).drawn_sphere
    assert drawn_sphere.centre == pytest.approx([7, 1])
    assert np.hypot(*(drawn_sphere.outline - (7, 1)).T) == pytest.approx(2)


@pytest.mark.parametrize(("example", "scale"), [("moons", "none"), ("moons", "standard"), ("three", "standard")])
def test_cross_validation_is_scikit_learns_on_the_same_folds(example, scale):
    made = from_example(example, 45, 0.6)
    document = from_points(made.points * (1, 30 if scale == "standard" else 1), made.labels, scale=scale)
    result = run("model-selection", document, folds=3)
    split = PredefinedSplit(assign_folds(document.sample, 3, 0))
    for row, column in ((2, 10), (3, 6), (4, 4), (4, 8), (5, 5), (6, 12)):
        steps = [StandardScaler()] * (scale == "standard")
        steps.append(SVC(C=COSTS[column], gamma=result.values[row], tol=1e-8, break_ties=False))
        scores = cross_val_score(make_pipeline(*steps), document.points, document.labels, cv=split)
        assert result.cells[row, column].errors == pytest.approx(1 - scores)
    assert result.scores()[result.choice()] == pytest.approx(result.scores().min())
    assert (result.choice("radius_margin") is None) == (example == "three")


def test_an_interrupted_map_goes_on_where_it_stopped_and_adopting_a_cell_costs_nothing():
    document, cache = from_example("moons", 24, kernel="poly"), {}
    for progress in start_lab("model-selection", document, cache, folds=2):
        if progress.fraction > 0.4:
            break
    partial = progress.preview()
    whole = run("model-selection", document, cache, folds=2)
    assert not partial.complete
    assert whole.complete
    assert partial.cells
    assert all(whole.cells[place] is cell for place, cell in partial.cells.items())
    assert not list(start_lab("model-selection", document.with_settings(C=7.0, degree=2), cache, folds=2))
    assert list(start_lab("model-selection", document.with_settings(gamma=2.0), cache, folds=2))


def readings(result):
    return {reading.name: reading.value for reading in result.readings()}


def test_the_arrow_w_grows_as_the_margin_narrows():
    for gap in (4, 2, 1):
        document = from_points([(0, 0), (0, 2), (gap, 0), (gap, 2)], [0, 0, 1, 1], hard_margin=True)
        lab_input = LabInput(document, LABS["margin"].options({}), Viewport(-2, 6, -2, 4))
        tail, head, label = run_to_completion(LABS["margin"].compute(lab_input)).optimum.arrow
        assert (tail[0], label) == (pytest.approx(gap / 2), "w")
        assert head - tail == pytest.approx([2 / gap, 0])


def test_a_coarse_tolerance_gives_a_hard_margin_no_slack():
    document = from_example("blobs", 40, 0.3, kernel="linear", hard_margin=True, solver="smo", tol=0.5)
    fit = train(document.sample, document.settings)
    assert not slack_variables(fit).any()


def test_the_error_on_a_few_held_out_points_comes_with_its_count_and_interval():
    result = run("risk-bound", SEVEN_POINTS_HARD.document())
    wrong = np.round(2 * result.true).astype(int)
    assert readings(result)["Held-out error"] == f"{wrong[result.degree - 1]} of 2"
    assert not any("true" in name.lower() for name in readings(result))
    assert readings(result)["Lowest held-out error"] == f"{np.count_nonzero(wrong == wrong.min())} degrees tie"
    for tested, size in ((result, 2), (run("risk-bound", replace(from_example("moons", 30, 0.8), origin=None)), 10)):
        exact = [binomtest(round(size * error), size).proportion_ci() for error in tested.true]
        assert tested.numbers()["true_risk_interval"] == pytest.approx(np.array(exact))
    resampled = run("risk-bound", SEVEN_POINTS_HARD.document(), page="resample", degree=2, draws=3)
    assert readings(resampled)["Bound exceeded"] == "no bound"
    assert "do not test the bound" in resampled.conclusion()


def test_the_bound_is_not_promised_for_points_that_were_edited():
    document = from_example("blobs", 60)
    assert "holds with probability" in run("risk-bound", document).conclusion()
    swapped = run("risk-bound", replace(document, labels=1 - document.labels))
    assert swapped.true[0] > swapped.bound[0]
    assert "need not hold" in swapped.conclusion()


def test_a_criterions_reading_is_named_as_the_cross_validation_error_of_its_pick():
    document = from_example("moons", 24, 0.6, kernel="linear")
    result, split = run("model-selection", document, folds=3), PredefinedSplit(assign_folds(document.sample, 3, 0))
    reference = SVC(kernel="linear", C=result.numbers()["choices"]["radius_margin"]["C"], tol=1e-8)
    error = 1 - cross_val_score(reference, document.points, document.labels, cv=split).mean()
    assert readings(result)["Radius–margin's pick"] == f"CV error {error:.1%}"
    assert "Vacuous in every cell: the radius–margin bound" in result.conclusion()


def test_a_margin_is_said_to_lower_h_only_where_it_does():
    # The triangle's smallest sphere is its circumcircle, of diameter (1.5^2 + 2.4^2) / 2.4.
    triangle = LABS["shattering"].example()
    same, lower = (run("shattering", triangle, least_margin=margin) for margin in (2.5, 3.4))
    assert same.numbers()["diameter"] == pytest.approx(8.01 / 2.4)
    assert "= 3, which holds without a margin too" in same.conclusion()
    assert "= 2, down from h = 3" in lower.conclusion()
    assert "Rank test" not in readings(lower)


def test_the_bounds_bring_their_own_picture_where_the_workbench_has_another_model():
    document = from_points(*STRIP, kernel="linear", C=100.0)
    assert run("svm-bounds", document).regions is None
    for changes in ({"fit_intercept": False}, {"loss": "squared"}, {"solver": "pegasos"}):
        boundary = run("svm-bounds", document.with_settings(**changes)).regions.boundary
        assert boundary[np.isfinite(boundary[:, 0]), 0] == pytest.approx(2, abs=1e-4)


@pytest.mark.parametrize("name", ["margin", "svm-bounds", "model-selection"])
def test_a_lab_names_itself_where_its_loss_is_not_the_workbenchs(name):
    result = run(name, from_points(*STRIP, kernel="linear", loss="deviance"))
    assert "This lab uses the hinge loss and a bias" in result.conclusion()
