"""A weight of 2 is a repeated point, and a weight of 0 an absent one."""

import numpy as np
import pytest
from sklearn import metrics, svm

from problems import blobs, fitted, posed, wave
from svmlab.engine.base.errors import SvmLabError
from svmlab.engine.data.encoding import Feature, encode
from svmlab.engine.data.training_set import TrainingSet
from svmlab.engine.runtime.work import run_to_completion
from svmlab.engine.svm.automatic import automatic_settings
from svmlab.engine.svm.calibration import calibrate
from svmlab.engine.svm.held_out_split import Split
from svmlab.engine.svm.probability import fit_sigmoid
from svmlab.engine.svm.tuning import tune
from svmlab.engine.svm.tuning_grid import Grid, GridAxis
from svmlab.engine.svm.validation import NoTargetError, predict_held_out

COUNTS = np.random.default_rng(5).integers(0, 4, 45)
MODELS = [
    {},
    {"scale": "standard", "class_weight": "balanced", "multiclass": "ovr"},
    {"scale": "minmax", "kernel": "linear"},
    {"hard_margin": True, "gamma": 3},
    {"solver": "smo", "tol": 1e-10},
    {"solver": "qp"},
    {"solver": "pegasos", "max_iter": 2000},
    {"solver": "ogd", "max_iter": 2000, "kernel": "linear"},
    *({"loss": loss} for loss in ("perceptron", "deviance", "exponential", "squared", "squared_hinge")),
    {"nu": 0.5},
    {"task": "regress"},
    {"task": "regress", "nu": 0.4},
    {"task": "regress", "loss": "squared"},
    {"task": "novelty", "nu": 0.3, "scale": "standard"},
]


@pytest.mark.parametrize("values", MODELS, ids=str)
def test_weights_are_repeats(values):
    X, y = wave(0, 45) if values.get("task") == "regress" else blobs(0, 45, classes=3)
    X[COUNTS == 0] *= 50  # an absent point must not stretch the scaling
    weighted = fitted(X, y, weights=COUNTS, **values)
    repeated = fitted(X.repeat(COUNTS, axis=0), y.repeat(COUNTS), **values)
    np.testing.assert_allclose(weighted.decision_values, repeated.model.decision_values(X), rtol=1e-6, atol=1e-6)
    assert COUNTS[weighted.model.support].all()
    np.testing.assert_array_equal(weighted.model.vectors, X[weighted.model.support])


@pytest.mark.parametrize(("task", "data", "reference"), [("classify", blobs, svm.SVC), ("regress", wave, svm.SVR)])
def test_fractional_weights_match_scikit_learn(task, data, reference):
    (X, y), weights = data(1), np.random.default_rng(1).uniform(0.05, 5, 60)
    theirs = reference(gamma=0.7, C=2, tol=1e-8).fit(X, y, sample_weight=weights)
    ours = fitted(X, y, task=task, gamma=0.7, C=2, weights=weights).decision_values[:, 0]
    np.testing.assert_allclose(ours, (theirs.predict if task == "regress" else theirs.decision_function)(X), atol=1e-5)


def test_a_class_without_weight_is_absent():
    X, y = blobs(0, 45, classes=3, apart=2)
    fit = fitted(X, y, weights=y != 1, class_weight={1: 2, 2: 3})
    without = fitted(X[y != 1], y[y != 1], class_weight={2: 3})
    assert fit.model.classes == (0, 2)
    ours, expected = (run_to_completion(calibrate(each)).model for each in (fit, without))
    np.testing.assert_allclose(
        *(model.probabilities(model.decision_values(X)) for model in (ours, expected)), atol=1e-7
    )
    with pytest.raises(SvmLabError, match="above zero are of one class, 2"):
        fitted(X, y, weights=y == 2)


@pytest.mark.parametrize(
    ("weights", "words"),
    [([1, -1, 1], "row 2 is -1"), ([1, 1, np.nan], "row 3 is nan"), ([1, 1], "hold 3 values"), (0, "weight is zero")],
)
def test_unusable_weights_are_named(weights, words):
    with pytest.raises(SvmLabError, match=words):
        posed(np.eye(3), [0, 1, 1], weights=weights)


def test_sigmoids_rules_of_thumb_and_imputation_count_repeats():
    X, y = wave(2, 45)
    positive, repeat = y > 3, lambda values: values.repeat(COUNTS, axis=0)
    assert fit_sigmoid(X[:, 0], positive, COUNTS * 1.0) == pytest.approx(fit_sigmoid(repeat(X[:, 0]), repeat(positive)))
    X[COUNTS == 0] *= 500
    weighted, repeated = posed(X, y, task="regress", weights=COUNTS), posed(repeat(X), repeat(y), task="regress")
    assert automatic_settings(*weighted) == automatic_settings(*repeated)

    raw, features = np.where(np.arange(45) % 5 == 0, np.nan, X[:, 0])[:, None], (Feature("a"),)
    sample = TrainingSet(encode(features, raw), positive * 1, (0, 1), features, raw=raw, weights=COUNTS * 1.0)
    held = np.arange(45) < 9
    assert Split.of(sample, held).training.features[0].fill == np.nanmedian(raw[~held].repeat(COUNTS[~held]))


def test_cross_validation_ignores_absent_rows_and_weighs_its_scores():
    (X, y), present = blobs(3, 45), COUNTS > 0
    held = run_to_completion(predict_held_out(*posed(X, y, weights=COUNTS)))
    without = run_to_completion(predict_held_out(*posed(X[present], y[present], weights=COUNTS[present])))
    np.testing.assert_allclose(held.values[present], without.values, atol=1e-8)
    for name, score in [("accuracy", metrics.accuracy_score), ("balanced_accuracy", metrics.balanced_accuracy_score)]:
        assert held.score(name) == pytest.approx(score(y, held.predicted, sample_weight=COUNTS))
    assert held.auc == pytest.approx(metrics.roc_auc_score(y, held.values, sample_weight=COUNTS))

    X, y = wave(3, 45)
    held = run_to_completion(predict_held_out(*posed(X, y, task="regress", weights=COUNTS)))
    for name, score in [("r2", metrics.r2_score), ("mae", metrics.mean_absolute_error)]:
        assert held.score(name) == pytest.approx(score(y, held.predicted, sample_weight=COUNTS))


def test_nu_is_tuned_in_place_of_c_and_calibrated_at_its_limit():
    X, y = blobs(0, 60, apart=2)
    X, y = np.delete(X, np.flatnonzero(y)[13:], axis=0), np.delete(y, np.flatnonzero(y)[13:])
    sample, settings = posed(X, y, nu=26 / 43, weights=np.ones(43))  # too large for a fold with 10 of the 13
    assert [axis.name for axis in Grid.standard(sample, settings).axes] == ["nu", "gamma"]
    assert Grid.standard(sample, settings).axes[0].values[-1] < settings.nu
    tuned = run_to_completion(tune(sample, settings, grid=Grid((GridAxis("nu", (0.1, 0.3), 0.3),))))
    assert tuned.settings.nu in (0.1, 0.3) and tuned.score > 0.8
    assert "lowered" in run_to_completion(predict_held_out(sample, settings)).notes[0]
    model = run_to_completion(calibrate(fitted(X, y, nu=settings.nu))).model
    assert (model.probabilities(model.decision_values(X)).argmax(axis=1) == y).mean() > 0.85


@pytest.mark.parametrize("job", [predict_held_out, tune])
def test_novelty_has_nothing_to_validate_against(job):
    with pytest.raises(NoTargetError, match="no target"):
        run_to_completion(job(*posed(blobs(0)[0], None, task="novelty")))
