import numpy as np
import pytest
from sklearn import calibration, metrics

from svmlab.engine.calibration import calibrating
from svmlab.engine.opening import from_example
from svmlab.engine.picture.field import View
from svmlab.engine.theory import LABS, computing
from svmlab.engine.train import train
from svmlab.engine.work import finish


def run(name, document):
    return finish(computing(name, document, LABS[name].options({}), View()))


def test_calibration_scores_agree_with_scikit_learn():
    document = from_example("overlap", 200)
    model = finish(calibrating(train(document.sample, document.settings))).model
    test = document.test_sample()
    chances, result = model.probabilities(model.values(test.X))[:, 1], run("calibration", document)
    assert result.brier == pytest.approx(metrics.brier_score_loss(test.y, chances), rel=1e-5)
    assert result.log_loss == pytest.approx(metrics.log_loss(test.y, chances), rel=1e-5)
    observed, predicted = calibration.calibration_curve(test.y, chances, n_bins=10)
    np.testing.assert_allclose(
        [result.reliability.observed, result.reliability.predicted], [observed, predicted], atol=1e-5
    )


def test_the_confusion_matrix_and_the_area_without_a_claim():
    document = from_example("three", kernel="linear", multiclass="ovr")
    result = run("multiclass", document)
    model = result.model
    predicted = model.winners(model.values(document.points))
    np.testing.assert_array_equal(result.confusion, metrics.confusion_matrix(document.labels, predicted))
    places = np.random.default_rng(0).uniform((-3, -2.25), (3, 2.25), (20_000, 2))
    assert result.undecided_share == pytest.approx(((model.values(places) >= 0).sum(axis=1) != 1).mean(), abs=0.015)
