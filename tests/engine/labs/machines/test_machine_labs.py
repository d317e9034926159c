import numpy as np
import pytest
from sklearn import calibration, metrics
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC

from svmlab.engine.document.create import from_example, from_points
from svmlab.engine.labs import LABS, run_lab
from svmlab.engine.runtime.work import run_to_completion
from svmlab.engine.scene.field import Viewport
from svmlab.engine.svm.calibration import calibrate
from svmlab.engine.svm.train import train


def run(name, document, view=None):
    return run_to_completion(run_lab(name, document, LABS[name].options({}), view or Viewport()))


def test_calibration_scores_agree_with_scikit_learn():
    document = from_example("overlap", 200)
    model = run_to_completion(calibrate(train(document.sample, document.settings))).model
    test = document.test_sample()
    probabilities, result = model.probabilities(model.decision_values(test.X))[:, 1], run("calibration", document)
    assert result.brier == pytest.approx(metrics.brier_score_loss(test.y, probabilities), rel=1e-5)
    assert result.log_loss == pytest.approx(metrics.log_loss(test.y, probabilities), rel=1e-5)
    observed, predicted = calibration.calibration_curve(test.y, probabilities, n_bins=10)
    np.testing.assert_allclose(
        [result.reliability.observed, result.reliability.predicted], [observed, predicted], atol=1e-5
    )


def test_the_confusion_matrix_and_the_area_without_a_claim():
    document = from_example("three", kernel="linear", multiclass="ovr")
    result = run("multiclass", document)
    model = result.model
    predicted = model.predicted_indices(model.decision_values(document.points))
    np.testing.assert_array_equal(result.confusion, metrics.confusion_matrix(document.labels, predicted))
    places = np.random.default_rng(0).uniform(document.points.min(axis=0), document.points.max(axis=0), (20_000, 2))
    assert result.undecided_share == pytest.approx(
        ((model.decision_values(places) >= 0).sum(axis=1) != 1).mean(), abs=0.015
    )


def test_the_example_has_a_triangle_of_ties_whose_area_ignores_the_zoom():
    document = LABS["multiclass"].example()
    reference = SVC(kernel="linear", C=document.settings.C, tol=1e-9).fit(document.points, document.labels)
    lines = np.column_stack([reference.coef_, reference.intercept_])
    corners = np.cross(lines, np.roll(lines, 1, axis=0))
    triangle = abs(np.linalg.det(corners / corners[:, 2:])) / 2
    share = triangle / np.ptp(document.points, axis=0).prod()
    assert share > 0.05
    for view in (Viewport(), Viewport(-0.1, 0.1, -0.1, 0.1), Viewport(-90, 90, -90, 90)):
        assert run("multiclass", document, view).undecided_share == pytest.approx(share, abs=5e-4)


def test_against_the_rest_the_bars_are_the_decision_values():
    document = LABS["multiclass"].example().with_settings(multiclass="ovr")
    reference = OneVsRestClassifier(SVC(kernel="linear", C=document.settings.C, tol=1e-9))
    reference.fit(document.points, document.labels)
    result = run("multiclass", document)
    for place in ((0.1, 0), (2, 2), (-2, 0)):
        decision = result.decision_at(*place)
        assert decision.scores == pytest.approx(reference.decision_function([place])[0], abs=1e-3)
        assert [decision.winner] == reference.predict([place]).tolist() == np.nonzero(decision.supporting)[1].tolist()


def test_with_output_codes_the_bars_are_the_bits_that_match():
    eight = from_example("eight", 64)
    result = run(
        "multiclass", from_points(*(a[eight.labels < 4] for a in (eight.points, eight.labels)), multiclass="ecoc")
    )
    for place in np.random.default_rng(0).normal(size=(10, 2)):
        decision = result.decision_at(*place)
        distances = np.array([metrics.hamming_loss(word, np.sign(decision.values)) for word in result.model.code.T])
        assert decision.scores == pytest.approx(7 * (1 - distances)) and distances[decision.winner] == distances.min()


def test_no_class_wins_where_the_kernel_has_no_value():
    three = from_example("three", 30)
    decision = run(
        "multiclass", from_points(three.points + 5, three.labels, kernel="warp(linear, log(x1), x2)")
    ).decision_at(-1, 5)
    assert decision.winner is None and not decision.scores.any() and not decision.supporting.any()


def test_calibration_names_the_rows_of_its_scores_and_zooms_only_into_bunched_ones():
    document = from_example("overlap", 60, gamma=0.3, C=1.0)
    tested = run("calibration", document)
    held_out = run("calibration", from_points(document.points, document.labels, gamma=0.3, C=0.001))
    assert [reading.name for reading in tested.readings()[1:]] == ["Test Brier score", "Test log loss"]
    assert [reading.name for reading in held_out.readings()[1:]] == ["Held-out Brier score", "Held-out log loss"]
    assert not tested.zoomed and tested.curve[[0, -1], 0].tolist() == [-4, 4]
    assert held_out.zoomed and np.array_equal(held_out.clipped_scores, held_out.scores)
