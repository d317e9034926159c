"""The held-out score, the projection and the best columns of real tables, against scikit-learn."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_digits, load_iris
from sklearn.metrics import balanced_accuracy_score, precision_score, recall_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR

from svmlab.engine.data.column_roles import assign_roles
from svmlab.engine.data.readers import parse_table
from svmlab.engine.document.create import from_dataset, from_example, from_points
from svmlab.engine.runtime.work import run_to_completion
from svmlab.engine.scene.best_columns import best_axes
from svmlab.engine.scene.builder import SceneBuilder, SceneRequest
from svmlab.engine.scene.concerns import ConcernKind
from svmlab.engine.scene.field import Viewport
from svmlab.engine.scene.readout import Tone
from svmlab.engine.scene.score import score_by_cross_validation
from svmlab.engine.svm.tuning_record import TuningRecord


def table(X, y, **settings):
    lines = [",".join([*(f"c{j}" for j in range(X.shape[1])), "target"])]
    lines += [",".join(map(str, [*row, label])) for row, label in zip(X.tolist(), y.tolist(), strict=True)]
    return from_dataset(assign_roles(parse_table("\n".join(lines)), "target"), all_columns=True, **settings)[0]


def score_of(document):
    return run_to_completion(score_by_cross_validation(document))


def projected(document):
    return run_to_completion(SceneBuilder().build(SceneRequest(document, Viewport(), frozenset({"projection"}))))


def test_a_rare_class_that_is_missed_is_named():
    X, y = load_breast_cancer(return_X_y=True)
    rows = np.concatenate([np.flatnonzero(y == 1), np.flatnonzero(y == 0)[:20]])
    X, y = X[rows], np.array(["malignant", "benign"])[y[rows]]
    document = table(X, y, scale="standard", C=0.6, gamma=0.033, tol=1e-8)
    score = score_of(document)
    reference = make_pipeline(StandardScaler(), SVC(C=0.6, gamma=0.033, tol=1e-8))
    predicted = cross_val_predict(reference, X, y, cv=PredefinedSplit(score.held_out.folds))
    recall = recall_score(y, predicted, pos_label="malignant")
    precisions = precision_score(y, predicted, average=None)
    assert [reading[:2] for reading in score.readings] == [
        ("Cross-validated error", f"{np.mean(predicted != y):.1%}"),
        ("Baseline error", f"{20 / 377:.1%}"),
        ("Cross-validated balanced accuracy", f"{balanced_accuracy_score(y, predicted):.1%}"),
        ("Cross-validated recall of malignant", f"{recall:.1%}"),
        (f"Cross-validated precision of {np.unique(y)[precisions.argmin()]}", f"{precisions.min():.1%}"),
    ]
    assert score.concern.kind is ConcernKind.RECALL and score.concern.weights_may_help
    assert f"misses {round(20 * (1 - recall))} of the 20 rows" in score.concern.text
    assert score.readings[-2].tone is Tone.WARNING

    lenient = document.with_settings(threshold=-0.9)
    assert score.applies_to(lenient) and not score.applies_to(document.with_settings(C=2.0))
    assert score.moved_to(lenient).readings == score_of(lenient).readings != score.readings


@pytest.mark.parametrize("task", ["classify", "regress"])
def test_a_model_of_noise_is_no_better_than_the_baseline(task):
    random = np.random.default_rng(0)
    X, noise = random.normal(size=(200, 3)), random.normal(size=200)
    useless, useful = (table(X, y > 0 if task == "classify" else y, task=task) for y in (noise, X[:, 0]))
    assert score_of(useless).concern.kind is ConcernKind.BASELINE and score_of(useful).concern is None


def test_a_score_says_why_it_is_missing_or_biased():
    (reading,) = score_of(from_points([(0, 0), (1, 1)], [0, 1])).readings
    assert reading.value == "–" and "at least 2 rows" in reading.help
    document = replace(from_example("moons", 30), tuned=TuningRecord(kernel="rbf", chosen={"C": 10.0}))
    assert score_of(document).readings[0].name == "Non-nested CV error"


def test_two_classes_lie_along_the_decision_value():
    X, y = load_breast_cancer(return_X_y=True)
    scene = projected(table(X[::4], y[::4], scale="standard", gamma=0.03, tol=1e-8))
    f = make_pipeline(StandardScaler(), SVC(gamma=0.03, tol=1e-8)).fit(X[::4], y[::4]).decision_function(X[::4])
    np.testing.assert_allclose(scene.projection.points[:, 0], f, atol=1e-5)
    assert (np.rint(scene.projection.points[:, 1]) == y[::4]).all()
    np.testing.assert_allclose(np.nan_to_num(scene.regions.boundary[:, 0]), 0, atol=1e-9)


def test_a_regression_is_predicted_against_actual():
    X = np.random.default_rng(0).normal(size=(40, 3))
    y = X @ [1.0, 2.0, 3.0]
    scene = projected(table(X, y, task="regress", scale="none", gamma=0.1, C=3.0, epsilon=0.1, tol=1e-8))
    expected = np.column_stack([y, SVR(gamma=0.1, C=3, tol=1e-8).fit(X, y).predict(X)])
    np.testing.assert_allclose(scene.projection.points, expected, atol=1e-5)


def test_each_digit_has_a_cluster_of_its_own():
    X, y = load_digits(return_X_y=True)
    points = projected(table(X[:600], y[:600])).projection.points
    centres = np.array([points[y[:600] == digit].mean(axis=0) for digit in range(10)])
    assert np.mean(np.linalg.norm(points[:, None] - centres, axis=2).argmin(axis=1) == y[:600]) > 0.93


def test_the_best_columns():
    assert set(best_axes(table(*load_iris(return_X_y=True)))) == {2, 3}  # the petals
    X = np.random.default_rng(0).normal(size=(200, 7))
    assert set(best_axes(table(X, X[:, 2] * X[:, 5] > 0))) == {2, 5}  # neither says anything alone
    assert 6 not in best_axes(table(np.column_stack([X[:, :6], 1.0 * (X[:, 0] > 0)]), X[:, 0] > 0))
    assert best_axes(table(X, X[:, 4] ** 2, task="regress")) == (4, 7)
