import numpy as np
import pytest
from sklearn import svm
from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics import log_loss

from problems import blobs
from support import case, numbers, shared
from svmlab import SVC
from svmlab.engine.svm.probability import couple


def test_log_loss_on_ripley():
    X, y = numbers(shared("data/ripley_synth_train.csv"))
    test, truth = numbers(shared("data/ripley_synth_test.csv"))
    ours = SVC(gamma=4, probability=True).fit(X, y).predict_proba(test)
    theirs = CalibratedClassifierCV(svm.SVC(gamma=4), ensemble=False).fit(X, y).predict_proba(test)
    assert log_loss(truth, ours) == pytest.approx(log_loss(truth, theirs), rel=0.05)


def test_they_rise_with_the_decision_value():
    X, y = blobs(0)
    model = SVC(probability=True).fit(X, y)
    rising = model.predict_proba(X)[model.decision_function(X).argsort(), 1]
    assert np.diff(rising).min() > -1e-12 and rising[0] < 0.3 and rising[-1] > 0.7


@pytest.mark.parametrize(("classes", "strategy"), [(2, "ovo"), (4, "ovo"), (4, "ovr"), (6, "ecoc")])
def test_they_sum_to_one_and_never_change_predict(classes, strategy):
    X, y = blobs(1, 72, 5, classes, apart=3)
    model = SVC(probability=True, multiclass=strategy).fit(X, y)
    probabilities = model.predict_proba(X)
    assert probabilities.min() >= 0 and np.allclose(probabilities.sum(axis=1), 1)
    assert np.mean(probabilities.argmax(axis=1) == y) > 0.8
    assert np.array_equal(model.predict(2 * X), SVC(multiclass=strategy).fit(X, y).predict(2 * X))
    assert classes == 2 or np.array_equal(model.decision_function(2 * X).argmax(axis=1), model.predict(2 * X))


def test_coupling_recovers_consistent_probabilities():
    truth = np.random.default_rng(0).dirichlet(np.ones(5), 20)
    first, second = np.triu_indices(5, 1)
    np.testing.assert_allclose(couple(truth[:, second] / (truth[:, first] + truth[:, second]), 5), truth, atol=1e-9)


def test_too_few_points_give_modest_probabilities_with_the_reason():
    X, y = case("platt_tiny")
    with pytest.warns(UserWarning, match="needs 5 points"):
        model = SVC(gamma=4, probability=True).fit(X, y)
    assert model.score(X, y) == 1
    assert (np.abs(model.predict_proba(X) - 0.5) < 0.35).all()


def test_a_class_of_one_point_gets_a_flat_sigmoid_and_spares_the_others():
    X, y = blobs(0, 60, apart=3)
    with pytest.warns(UserWarning, match="'2' has 1"):
        model = SVC(probability=True).fit(np.vstack([X, [9, 9]]), [*y, 2])
    probabilities = model.predict_proba(X)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert (probabilities.argmax(axis=1) == y).mean() > 0.9 and probabilities[:, 2].max() < 0.15


def test_labels_without_signal_get_the_shares_of_the_classes():
    X, y = np.arange(40.0)[:, None], np.arange(40) % 2  # each point's neighbours are of the other class
    with pytest.warns(UserWarning) as caught:
        model = SVC(gamma=1, C=100, probability=True).fit(X, y)
    assert any("uninformative" in str(warning.message) for warning in caught)
    np.testing.assert_allclose(model.predict_proba(X), 0.5)
