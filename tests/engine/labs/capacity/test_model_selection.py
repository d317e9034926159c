"""The model selection lab's metrics, ranges, regression and large tables."""

import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.svm import SVC, SVR

from svmlab import SvmLabError
from svmlab.engine.document.create import from_dataset, from_example
from svmlab.engine.document.from_arrays import dataset_of_arrays
from svmlab.engine.labs import LABS, LabInput
from svmlab.engine.labs.capacity import model_selection
from svmlab.engine.runtime.work import run_to_completion
from svmlab.engine.svm.held_out import Source
from svmlab.engine.svm.validation import assign_folds, predict_held_out


def run(document, **options):
    lab = LABS["model-selection"]
    return run_to_completion(lab.compute(LabInput(document, lab.options({"folds": 3} | options))))


@pytest.mark.parametrize(
    ("example", "metric", "scoring", "parameter"),
    [
        ("moons", "balanced_accuracy", "balanced_accuracy", "gamma"),
        ("moons", "auc", "roc_auc", "gamma"),
        ("sinc", "auto", "neg_root_mean_squared_error", "gamma"),
        ("sinc", "r2", "r2", "epsilon"),
    ],
)
def test_a_typed_range_has_the_scores_of_a_grid_search(example, metric, scoring, parameter):
    document = from_example(example, 35, tol=1e-9)
    ends = {"c_min": 0.1, "c_max": 10, f"{parameter}_min": 0.2, f"{parameter}_max": 0.2}
    result, sample = run(document, metric=metric, parameter=parameter, **ends), document.sample
    assert (result.numbers()["C"], result.numbers()["values"]) == ([0.1, 0.3, 1, 3, 10], [0.2])
    search = GridSearchCV(
        (SVR if example == "sinc" else SVC)(gamma=0.5, tol=1e-9),
        {"C": result.costs, parameter: [0.2]},
        scoring=scoring,
        cv=PredefinedSplit(assign_folds(sample, 3, 0)),
        return_train_score=True,
    ).fit(sample.X, sample.y)
    offset = int(result.metric.higher_is_better)
    assert result.scores()[0] == pytest.approx(offset - search.cv_results_["mean_test_score"], abs=1e-4)
    training = [result.cells[0, column].training_error for column in range(5)]
    assert training == pytest.approx(offset - search.cv_results_["mean_train_score"], abs=1e-4)
    assert result.numbers()["recommended"] == search.best_params_

    adopted = result.adopted(result.choice(), document)
    held_out = run_to_completion(predict_held_out(adopted.sample, adopted.settings, adopted.tuned))
    assert held_out.source is Source.TUNED_ON_THESE_ROWS


def test_a_large_table_gets_all_its_rows_and_the_likeliest_cells(monkeypatch):
    monkeypatch.setattr(model_selection, "MAX_POINTS", 20)
    monkeypatch.setattr(model_selection, "_BUDGET", 1e8)
    result = run(from_example("moons", 40))
    assert result.complete and result.recommends and 9 <= len(result.cells) < 40
    assert result.settings_at(next(iter(result.cells)))["C"] == 1
    assert "likeliest cells" in result.conclusion()
    assert np.count_nonzero(np.isfinite(result.scores())) == len(result.cells)


def test_a_subsample_recommends_nothing(monkeypatch):
    monkeypatch.setattr(model_selection, "MAX_POINTS", 20)
    monkeypatch.setattr(model_selection, "_MOST_GRAM_WORK", 1e3)
    document = from_example("moons", 40, kernel="linear")
    result = run(document)
    assert (result.numbers()["points"], result.numbers()["recommended"]) == (20, None)
    assert "recommends no setting" in result.conclusion() and "C =" not in result.conclusion()
    assert run(document, exhaustive=True).recommends


def test_a_reversed_range_or_a_metric_of_the_other_task_is_refused():
    with pytest.raises(SvmLabError, match="from 10 down to 1"):
        run(from_example("moons", 20), c_min=10, c_max=1)
    with pytest.raises(SvmLabError, match="no metric 'auc' for regression"):
        run(from_example("sinc", 20), metric="auc")


def test_cells_that_share_kernel_values_or_models_have_the_scores_of_a_grid_search():
    X, y = (each[:700] for each in load_digits(return_X_y=True))
    document = from_dataset(dataset_of_arrays(X, y), all_columns=True, scale="none", tol=1e-6)[0]
    result = run(document, exhaustive=True, c_min=0.3, c_max=30, gamma_min=0.001, gamma_max=0.0011)
    grid = [{"gamma": [gamma], "C": result.costs} for gamma in result.values]
    folds = PredefinedSplit(assign_folds(document.sample, 3, 0))
    search = GridSearchCV(SVC(tol=1e-6), grid, cv=folds, refit=False, return_train_score=True).fit(X, y).cv_results_
    cells = [cell for _, cell in sorted(result.cells.items())]
    assert len(result.values) == 2 and len({id(cell) for cell in cells}) < len(cells)
    np.testing.assert_allclose(result.scores().ravel(), 1 - search["mean_test_score"], atol=1e-9)
    np.testing.assert_allclose([cell.training_error for cell in cells], 1 - search["mean_train_score"], atol=1e-9)
