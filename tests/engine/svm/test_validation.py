"""Cross-validation, against a scikit-learn pipeline on the same folds."""

import numpy as np
import pytest
from sklearn import metrics as reference
from sklearn.compose import ColumnTransformer
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.impute import SimpleImputer
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC, SVR

from svmlab.engine.base.task import Task
from svmlab.engine.data.encoding import Feature, encode
from svmlab.engine.data.training_set import TrainingSet
from svmlab.engine.runtime.work import run_to_completion
from svmlab.engine.svm.settings import Settings
from svmlab.engine.svm.validation import TooFewRowsError, predict_held_out


def messy_sample(classes):
    """Unlike ranges, missing values, and a category with a level that occurs once. No classes means regression."""
    random = np.random.default_rng(1)
    raw = np.column_stack([random.normal(size=90), 500 * random.exponential(size=90), random.integers(1, 4, size=90)])
    signal = raw[:, 0] + raw[:, 1] / 500 + (raw[:, 2] == 2) + 0.7 * random.normal(size=90)
    raw[random.random(raw.shape) < 0.15] = np.nan
    raw[0, 2] = 0
    features = (Feature("a", 9.0), Feature("b", 9.0), Feature("c", 1.0, ("p", "q", "r", "s")))
    y = np.digitize(signal, np.quantile(signal, [0.7, 0.3][: classes - 1][::-1])) if classes else signal
    task = Task.CLASSIFY if classes else Task.REGRESS
    return TrainingSet.of(encode(features, raw), y, task, features=features, raw=raw)


def pipeline(estimator):
    category = make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder(handle_unknown="ignore"))
    columns = [("numbers", SimpleImputer(strategy="median"), [0, 1]), ("category", category, [2])]
    return make_pipeline(ColumnTransformer(columns, sparse_threshold=0), StandardScaler(), estimator)


def held_out(sample, **settings):
    settings = Settings(task=sample.task, scale="standard", tol=1e-9).changed(**settings)
    return run_to_completion(predict_held_out(sample, settings))


@pytest.mark.parametrize("classes", [2, 3])
def test_classification_equals_scikit_learn(classes):
    sample = messy_sample(classes)
    ours, y = held_out(sample, class_weight="balanced"), sample.y
    model, split = pipeline(SVC(class_weight="balanced", tol=1e-9)), PredefinedSplit(ours.folds)
    predicted = cross_val_predict(model, sample.raw, y, cv=split)
    values = cross_val_predict(model, sample.raw, y, cv=split, method="decision_function")
    assert ours.predicted.tolist() == predicted.tolist()
    assert ours.values == pytest.approx(values, abs=1e-5)
    assert ours.baseline.tolist() == cross_val_predict(DummyClassifier(), sample.X, y, cv=split).tolist()
    assert ours.confusion.tolist() == reference.confusion_matrix(y, predicted).tolist()
    assert ours.score("accuracy") == pytest.approx(reference.accuracy_score(y, predicted))
    assert ours.score("balanced_accuracy") == pytest.approx(reference.balanced_accuracy_score(y, predicted))
    assert ours.score("f1") == pytest.approx(reference.f1_score(y, predicted, average="macro"))
    assert ours.auc == pytest.approx(reference.roc_auc_score(y if classes == 2 else np.eye(3)[y], values))


def test_regression_equals_scikit_learn():
    sample = messy_sample(0)
    ours, y = held_out(sample), sample.y
    split = PredefinedSplit(ours.folds)
    predicted = cross_val_predict(pipeline(SVR(tol=1e-9)), sample.raw, y, cv=split)
    assert ours.predicted == pytest.approx(predicted, abs=1e-5)
    assert ours.baseline == pytest.approx(cross_val_predict(DummyRegressor(), sample.X, y, cv=split))
    assert ours.score("rmse") == pytest.approx(reference.root_mean_squared_error(y, predicted), abs=1e-5)
    assert ours.score("mae") == pytest.approx(reference.mean_absolute_error(y, predicted), abs=1e-5)
    assert ours.score("r2") == pytest.approx(reference.r2_score(y, predicted), abs=1e-5)


def test_a_class_of_one_row_counts_as_an_error_or_is_named_as_the_obstacle():
    X = np.array([[0.0], [0.1], [0.2], [5.0], [5.1], [5.2], [9.0]])
    ours = held_out(TrainingSet.of(X, list("aaabbbc"), Task.CLASSIFY), C=100.0)
    assert ours.misclassified.tolist() == [False] * 6 + [True]
    assert ours.values.shape == (7, 3)
    assert "'c'" in ours.notes[0]
    with pytest.raises(TooFewRowsError, match="'b' has only one"):
        held_out(TrainingSet.of(X[:4], list("aaab"), Task.CLASSIFY))


def test_four_rows_are_left_out_one_at_a_time_and_an_empty_class_is_skipped():
    sample = TrainingSet(np.array([[0.0], [0.1], [5.0], [5.1]]), np.array([0, 0, 2, 2]), ("a", "b", "c"))
    ours = held_out(sample, C=100.0)
    assert (ours.fold_count, ours.is_binary, ours.predicted.tolist()) == (4, True, [0, 0, 2, 2])
    assert ours.at_threshold(-9.0).predicted.tolist() == [2, 2, 2, 2]
