"""The search for settings, and its nested cross-validation."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.svm import SVR

from svmlab import SvmLabError
from svmlab.engine.document.create import from_example
from svmlab.engine.document.tuning import tune_document
from svmlab.engine.labs import LABS, LabInput
from svmlab.engine.runtime.work import run_to_completion
from svmlab.engine.svm import tuning
from svmlab.engine.svm.held_out import Source
from svmlab.engine.svm.tuning_grid import Grid, GridAxis, searchable
from svmlab.engine.svm.tuning_record import TuningRecord, fold_digest
from svmlab.engine.svm.validation import assign_folds, predict_held_out


def test_the_choice_and_the_nested_predictions_are_those_of_scikit_learn():
    document = from_example("sinc", 40, tol=1e-9)
    X, y = document.sample.X, document.sample.y
    grid = Grid((GridAxis("C", (1.0, 30.0), 1.0), GridAxis("gamma", (0.1, 0.3, 1.0), 0.3)))
    found = run_to_completion(tuning.tune(document.sample, document.settings, folds=4, grid=grid))
    folds = found.held_out.folds

    def best(rows):
        def error(choice):
            model, split = SVR(tol=1e-9, **choice), PredefinedSplit(folds[rows])
            return np.square(cross_val_predict(model, X[rows], y[rows], cv=split) - y[rows]).mean()

        return min(map(grid.choice, grid.cells), key=error)

    assert found.chosen == best(folds >= 0)
    assert len({tuple(choice.values()) for choice in found.record.fold_choices}) > 1
    for fold in range(4):
        rest = folds != fold
        expected = SVR(tol=1e-9, **best(rest)).fit(X[rest], y[rest]).predict(X[~rest])
        assert found.held_out.predicted[~rest] == pytest.approx(expected, abs=1e-3)
    plain = cross_val_predict(SVR(tol=1e-9, **found.chosen), X, y, cv=PredefinedSplit(folds))
    assert found.selection_score == pytest.approx(np.sqrt(np.square(plain - y).mean()), abs=1e-4)
    assert found.score != pytest.approx(found.selection_score, abs=1e-3)


def test_a_tuned_document_is_scored_honestly_or_says_that_it_is_not(monkeypatch):
    monkeypatch.setattr(tuning, "_MOST_CELLS", 10)
    poor = from_example("moons", 40, 0.2, C=0.001, gamma=0.001, threshold=0.3)
    tuned, found = pickle.loads(pickle.dumps(run_to_completion(tune_document(poor))))

    def held_out(document):
        return run_to_completion(predict_held_out(document.sample, document.settings, document.tuned))

    assert found.score >= 0.9 > held_out(poor).score("accuracy")
    assert (tuned.settings.threshold, found.tried) == (0, 10)
    assert held_out(tuned).values.tolist() == found.held_out.values.tolist()
    assert held_out(tuned).source is Source.NESTED
    assert held_out(tuned.removed(np.array([0]))).source is Source.TUNED_ON_THESE_ROWS
    assert held_out(tuned.with_settings(C=7.0)).source is Source.CROSS_VALIDATION


def test_a_moved_threshold_is_judged_on_the_scale_of_the_adopted_model():
    document = from_example("moons", 40, 0.6, C=0.1)
    sample, settings = document.sample, document.settings
    digest = fold_digest(sample.y, assign_folds(sample, 5, 0))
    record = TuningRecord(kernel="rbf", chosen={"C": 0.1}, fold_choices=({"C": 100.0},) * 5, digest=digest)
    nested, moved, plain = (
        run_to_completion(predict_held_out(sample, settings.changed(threshold=threshold), tuned))
        for threshold, tuned in ((0.0, record), (-0.2, record), (-0.2, None))
    )
    assert nested.values.std() > 2 * plain.values.std()
    for each in (moved, nested.at_threshold(-0.2)):
        assert (each.source, each.predicted.tolist()) == (Source.TUNED_ON_THESE_ROWS, plain.predicted.tolist())
    assert moved.at_threshold(0.0).predicted.tolist() == nested.predicted.tolist()

    def evaluated(each):
        return run_to_completion(LABS["evaluation"].compute(LabInput(each, LABS["evaluation"].options({}))))

    assert evaluated(replace(document, tuned=record)).threshold_for(0.9) == evaluated(document).threshold_for(0.9)


def test_only_the_settings_that_affect_the_model_are_searched():
    settings = from_example("moons").settings
    assert searchable(settings.changed(kernel="linear")) == ["C"]
    assert searchable(settings.changed(kernel="poly", hard_margin=True)) == ["degree", "gamma"]
    assert searchable(settings.changed(task="regress")) == ["C", "gamma", "epsilon"]
    assert searchable(settings.changed(task="regress", loss="squared")) == ["C", "gamma"]


def test_the_grid_follows_the_units_of_the_features_and_the_target():
    document = from_example("sinc", 30)
    sample = replace(document.sample, X=10 * document.sample.X, y=1000 * document.sample.y)
    before, after = (Grid.standard(each, document.settings) for each in (document.sample, sample))
    for old, new, factor in zip(before.axes, after.axes, (1000, 0.01, 1000), strict=True):
        assert new.values == pytest.approx(factor * np.array(old.values))


@pytest.mark.parametrize(
    ("settings", "arguments", "message"),
    [
        ({"kernel": "linear"}, {"fixed": {"C"}}, "nothing to tune"),
        ({}, {"metric": "rmse"}, "no metric 'rmse' for classification"),
        ({"kernel": "sigmoid", "hard_margin": True}, {}, "No candidate could be trained"),
    ],
)
def test_a_search_that_cannot_succeed_says_why(settings, arguments, message):
    document = from_example("moons", 20, **settings)
    with pytest.raises(SvmLabError, match=message):
        run_to_completion(tuning.tune(document.sample, document.settings, **arguments))
