import numpy as np
import pytest
from sklearn import calibration, metrics
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC, NuSVC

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
    scores = result.held_out.scores
    assert scores.brier == pytest.approx(metrics.brier_score_loss(test.y, probabilities), rel=1e-5)
    assert scores.log_loss == pytest.approx(metrics.log_loss(test.y, probabilities), rel=1e-5)
    observed, predicted = calibration.calibration_curve(test.y, probabilities, n_bins=10)
    np.testing.assert_allclose(
        [scores.reliability.observed, scores.reliability.predicted], [observed, predicted], atol=1e-5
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
    assert [reading.name for reading in tested.readings()[2:]] == ["Test log loss", "Test Brier score"]
    assert [reading.name for reading in held_out.readings()[2:]] == ["Held-out log loss", "Held-out Brier score"]
    assert not tested.zoomed and tested.span == (-3, 3) and held_out.test_frequencies is None
    assert held_out.zoomed and held_out.span == (held_out.held_out.values.min(), held_out.held_out.values.max())


def test_the_sigmoid_of_the_training_points_is_overconfident_on_the_example():
    document = LABS["calibration"].example()
    result, test = run("calibration", document), document.test_sample()
    svc = SVC(gamma=document.settings.gamma, C=document.settings.C, tol=1e-9).fit(document.points, document.labels)
    every = np.arange(len(document))
    peer = calibration.CalibratedClassifierCV(svc, cv=[(every, every)]).fit(document.points, document.labels)
    held_out, training = result.held_out, result.training
    assert training.scores.log_loss == pytest.approx(metrics.log_loss(test.y, peer.predict_proba(test.X)), rel=1e-2)
    assert training.slope < 2.5 * held_out.slope and "too steep" in result.conclusion()
    assert training.scores.log_loss > 1.2 * held_out.scores.log_loss and training.scores.brier > held_out.scores.brier
    smooth = run("calibration", document.with_settings(gamma=0.3))
    assert (
        smooth.training.slope == pytest.approx(smooth.held_out.slope, rel=0.2) and "not clearly" in smooth.conclusion()
    )
    assert run("calibration", document.with_settings(threshold=0.8)).readings() == result.readings()


@pytest.mark.parametrize("strategy", ["ovo", "ovr"])
def test_each_region_is_labelled_with_the_votes_of_scikit_learn(strategy):
    document = LABS["multiclass"].example().with_settings(multiclass=strategy)
    svc = SVC(kernel="linear", C=document.settings.C, tol=1e-9, decision_function_shape="ovo")
    peer = (svc if strategy == "ovo" else OneVsRestClassifier(svc)).fit(document.points, document.labels)
    picture = run("multiclass", document).picture
    assert len(picture.cells) == 7
    for cell in picture.cells:
        wins = peer.decision_function([cell.place])[0] > 0
        pairs = np.where(wins, [0, 0, 1], [1, 2, 2])
        assert cell.votes == tuple(np.bincount(pairs, minlength=3) if strategy == "ovo" else wins)
    sign = -1 if strategy == "ovo" else 1  # scikit-learn's pairwise f favours the first class
    for index, boundary in picture.boundaries.items():
        lines = (boundary.negative_side, boundary.middle, boundary.positive_side)
        below, on, above = (sign * peer.decision_function(line[~np.isnan(line[:, 0])])[:, index] for line in lines)
        assert below.max() < 0 < above.min() and np.abs(on).max() < 0.01


def test_of_too_many_boundaries_only_the_chosen_one_is_drawn():
    document, lab = from_example("eight", 64, kernel="linear"), LABS["multiclass"]
    result = run_to_completion(run_lab(lab.name, document, lab.options({"machine": 5}), Viewport()))
    assert list(result.picture.boundaries) == [4] and "too many boundaries" in result.conclusion()


@pytest.mark.parametrize("name", ["multiclass", "calibration"])
def test_the_labs_take_one_feature(name):
    document = from_example("three", 45, kernel="linear").with_columns((0, 0), False)
    result = run(name, document)
    if name == "calibration":
        assert result.true_posterior is None and result.held_out.slope < 0
    else:
        peer = SVC(kernel="linear", C=document.settings.C, tol=1e-9).fit(document.points[:, :1], document.labels)
        found = [np.nanmean(boundary.middle[:, 0]) for boundary in result.picture.boundaries.values()]
        assert found == pytest.approx(-peer.intercept_ / peer.coef_[:, 0], abs=0.01)


def weighted_classes():
    example, weights = from_example("three", 60, 0.8), np.arange(60) // 3 % 3
    document = from_points(example.points, example.labels, kernel="linear", C=1.0, tol=1e-8)
    return document.reweighted(np.arange(60), weights), weights


def test_the_confusion_matrix_counts_a_weight_as_repeated_points():
    document, weights = weighted_classes()
    X, y = document.points.repeat(weights, axis=0), document.labels.repeat(weights)
    expected = metrics.confusion_matrix(y, SVC(kernel="linear", tol=1e-9).fit(X, y).predict(X))
    np.testing.assert_array_equal(run("multiclass", document).confusion, expected)


def test_calibration_weighs_the_held_out_points():
    document, weights = weighted_classes()
    fitted = run_to_completion(calibrate(train(document.sample, document.settings)))
    probabilities, result = fitted.model.probabilities(fitted.held_out), run("calibration", document)
    expected = metrics.log_loss(document.labels, probabilities, sample_weight=weights)
    assert result.held_out.scores.log_loss == pytest.approx(expected, rel=1e-5)
    assert result.held_out.scores.reliability.counts.sum() == 3 * weights.sum()
    assert len(result.positive) == np.count_nonzero(weights[document.labels < 2])


def test_nu_gives_the_models_of_scikit_learn():
    # Where nu times a class's size is whole, no support vector need be free, and the scale of f is not unique.
    document = from_example("three", 60, 0.8, kernel="linear", tol=1e-8).with_settings(nu=0.43)
    peer = NuSVC(nu=0.43, kernel="linear", tol=1e-9).fit(document.points, document.labels)
    np.testing.assert_allclose(run("multiclass", document).margins, 2 / np.linalg.norm(peer.coef_, axis=1), rtol=1e-4)
    values = run("calibration", document).training.values
    first_pair = -peer.set_params(decision_function_shape="ovo").decision_function(document.points)[:, 0]
    np.testing.assert_allclose(values, first_pair[document.labels < 2], atol=1e-3)
