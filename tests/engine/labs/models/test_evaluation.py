"""The evaluation lab, against scikit-learn."""

import json
import pickle
from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics as reference
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR

import svmlab
from support import TESTS
from svmlab.cli import main
from svmlab.engine.document import document as documents
from svmlab.engine.document.create import from_dataset, from_example, from_model, from_points
from svmlab.engine.labs import LABS, LabInput
from svmlab.engine.labs.models.evaluation_classes import parse_sensitivity
from svmlab.engine.runtime.work import run_to_completion
from svmlab.engine.svm.train import train

IRIS = TESTS.parent / "resources" / "iris.csv"


def start(document, cache=None, **options):
    lab = LABS["evaluation"]
    return lab.compute(LabInput(document, lab.options(options), cache={} if cache is None else cache))


def run(document, cache=None, **options):
    return pickle.loads(pickle.dumps(run_to_completion(start(document, cache, **options))))


def test_the_command_prints_scikit_learns_scores_for_three_classes(capsys):
    assert main(["lab", "evaluation", str(IRIS), "--scale", "standard", "--gamma", "0.02", "--tol", "1e-9"]) == 0
    ours, data = json.loads(capsys.readouterr().out), svmlab.read_data(IRIS)
    model, split = make_pipeline(StandardScaler(), SVC(gamma=0.02, tol=1e-9)), PredefinedSplit(ours["folds"])
    predicted = cross_val_predict(model, data.X, data.y, cv=split)
    scores = cross_val_predict(model, data.X, data.y, cv=split, method="decision_function")
    members = data.y[:, None] == np.array(ours["classes"])
    assert ours["predictions"] == predicted.tolist()
    assert ours["confusion"] == reference.confusion_matrix(data.y, predicted).tolist()
    assert ours["accuracy"] == pytest.approx(reference.accuracy_score(data.y, predicted))
    assert ours["balanced_accuracy"] == pytest.approx(reference.balanced_accuracy_score(data.y, predicted))
    assert ours["precision"] == pytest.approx(reference.precision_score(data.y, predicted, average=None))
    assert ours["recall"] == pytest.approx(reference.recall_score(data.y, predicted, average=None))
    assert ours["auc"] == pytest.approx(reference.roc_auc_score(members, scores))
    assert ours["average_precision"] == pytest.approx(reference.average_precision_score(members, scores, average=None))


def test_a_regression_has_scikit_learns_scores():
    document = from_example("sinc", 50, tol=1e-9)
    ours, (X, y) = run(document).numbers(), (document.sample.X, document.sample.y)
    predicted = cross_val_predict(SVR(C=10, gamma=0.5, tol=1e-9), X, y, cv=PredefinedSplit(ours["folds"]))
    assert ours["predictions"] == pytest.approx(predicted, abs=1e-3)
    assert ours["rmse"] == pytest.approx(reference.root_mean_squared_error(y, predicted), abs=1e-4)
    assert ours["mae"] == pytest.approx(reference.mean_absolute_error(y, predicted), abs=1e-4)
    assert ours["r2"] == pytest.approx(reference.r2_score(y, predicted), abs=1e-3)


@pytest.mark.parametrize("positive", [0, 1])
def test_a_sensitivity_is_reached_with_the_fewest_false_positives_and_no_training(positive):
    document, cache = from_example("overlap", 80, 1.5), {}
    name = document.classes[positive]
    first = run(document, cache, positive=name)
    rates, recalls, _ = reference.roc_curve(
        document.labels == positive, first.held_out.class_scores(positive), drop_intermediate=False
    )
    for wanted in (0.01, 0.5, 0.95, 1.0):
        moved = document.with_settings(threshold=first.threshold_for(wanted))
        assert not list(start(moved, cache, positive=name))
        result = run(moved, cache, positive=name)
        assert result.sensitivity == pytest.approx(recalls[recalls >= wanted - 1e-12].min())
        assert result.false_positive_rate == pytest.approx(rates[recalls >= wanted - 1e-12].min())
    assert "optimistic" in result.conclusion()
    assert "optimistic" not in first.conclusion()


def test_a_sensitivity_is_typed_in_any_usual_way():
    assert [parse_sensitivity(text) for text in ("95%", " 95 ", "0,95", "1", "1%")] == [0.95, 0.95, 0.95, 1, 0.01]
    for text in ("0", "101", "high"):
        with pytest.raises(svmlab.SvmLabError):
            parse_sensitivity(text)


def test_a_model_that_ignores_a_rare_class_is_called_no_better_than_the_baseline():
    points = np.random.default_rng(0).normal(size=(60, 2))
    result = run(from_points(points, [0] * 4 + [1] * 56, C=0.01))
    assert (result.name(result.positive), result.sensitivity) == ("A", 0)
    assert "misses 4 of 4" in result.conclusion()
    assert "no better than a baseline" in result.conclusion()


def test_a_test_set_is_used_and_named_even_for_a_saved_model_and_an_unknown_class():
    document, other = from_example("moons", 40, 0.5, threshold=0.3), from_example("moons", 30, 0.5, seed=1)
    labels = np.where(np.arange(30) < 2, -1, other.labels)
    test = documents.TestSet(name="test.csv", values=other.values, labels=labels)
    f = SVC(C=10, gamma=0.5, tol=1e-9).fit(document.points, document.labels).decision_function(other.points)
    expected = reference.confusion_matrix(labels, (f >= 0.3).astype(int), labels=[0, 1, -1])
    for each in (document, from_model(train(document.sample, document.settings).model)):
        result = run(each.with_test(test), importance=True)
        assert result.confusion.tolist() == expected.tolist()
        assert result.conclusion().startswith("On the test set")
    assert run(document.with_test(test), source="folds").conclusion().startswith("In 5-fold cross-validation")
    with pytest.raises(svmlab.SvmLabError, match="no test set"):
        run(replace(document, origin=None), source="test")


def test_importance_is_by_original_column_and_finds_the_one_that_matters(tmp_path):
    random = np.random.default_rng(0)
    colours = random.choice(["red", "green", "blue"], 60)
    rows = [f"{random.normal()},{colour},{random.normal()},{'yes' if colour == 'red' else 'no'}" for colour in colours]
    (path := tmp_path / "colours.csv").write_text("\n".join(["a,colour,b,label", *rows]))
    document = from_dataset(svmlab.read_data(path), all_columns=True, kernel="linear", scale="standard")[0]
    ours = run(document, importance=True).numbers()
    assert ours["importance"]["columns"] == ["a", "colour", "b"]
    assert ours["importance"]["mean"] == pytest.approx([0, 0.5, 0], abs=0.12)  # shuffled, the AUC is that of chance
    model = make_pipeline(StandardScaler(), SVC(kernel="linear", tol=1e-5)).fit(document.sample.X, document.labels)
    assert ours["weights"]["values"] == pytest.approx(model[1].coef_ / model[0].scale_, abs=1e-4)
