"""The results that the table shows for each row, against scikit-learn."""

import csv
import io

import numpy as np
import pytest
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.svm import SVC, SVR

from svmlab.engine.data.table import Column
from svmlab.engine.document.create import from_example, from_model, from_points
from svmlab.engine.formats.results import held_out_results, results_csv, sort_rows, training_results
from svmlab.engine.runtime.work import run_to_completion
from svmlab.engine.svm.fit import Fit
from svmlab.engine.svm.train import train
from svmlab.engine.svm.validation import predict_held_out


def trained(document):
    fit = train(document.sample, document.settings)
    results = run_to_completion(training_results(document, fit, fit.model))
    return fit.model, results, {each.title: each.column for each in results.columns}


def dual_sizes(reference, rows):
    sizes = np.zeros(rows)
    sizes[reference.support_] = np.abs(reference.dual_coef_).max(axis=0)
    return sizes


def test_training_and_held_out_results_of_two_classes():
    document = from_example("moons", 60, 0.5, tol=1e-8)
    X, y, reference = document.values, document.labels, SVC(C=10, gamma=0.5, tol=1e-8)
    model, results, columns = trained(document)
    np.testing.assert_allclose(columns["f"].values, reference.fit(X, y).decision_function(X), atol=1e-4)
    np.testing.assert_allclose(columns["α"].values, dual_sizes(reference, 60), atol=1e-2)
    assert results.errors.tolist() == (reference.predict(X) != y).tolist()

    held_out = run_to_completion(predict_held_out(document.sample, document.settings))
    results = held_out_results(document, model, held_out)
    expected = cross_val_predict(reference, X, y, cv=PredefinedSplit(held_out.folds), method="decision_function")
    errors = np.flatnonzero(results.errors)[::-1]
    saved = list(csv.DictReader(io.StringIO(results_csv(document, results.columns, errors))))
    assert list(saved[0]) == ["row", "x1", "x2", "label", "held_out_prediction", "held_out_f", "alpha"]
    assert [int(row["row"]) - 1 for row in saved] == np.flatnonzero((expected > 0) != y)[::-1].tolist()
    np.testing.assert_allclose([float(row["held_out_f"]) for row in saved], expected[errors], atol=1e-4)
    assert [float(row["x1"]) for row in saved] == X[errors, 0].tolist()


def test_a_saved_model_has_results_for_its_support_vectors():
    model, _, columns = trained(from_example("moons", 40))
    loaded = from_model(model)
    fit = Fit(model=model, sample=loaded.sample, binary_fits=())
    results = run_to_completion(training_results(loaded, fit, model))
    for each in results.columns:
        np.testing.assert_allclose(each.column.values, columns[each.title].values[model.support], atol=1e-9)


def test_the_errors_of_a_regression_are_its_bound_support_vectors():
    x = np.linspace(0, 6, 40)
    y = np.sin(x) + np.random.default_rng(0).normal(0, 0.2, 40)
    _, results, columns = trained(from_points(np.column_stack([x, y]), np.zeros(40), task="regress", C=1.0, tol=1e-7))
    reference = SVR(C=1, gamma=0.5, epsilon=0.1, tol=1e-9).fit(x[:, None], y)
    np.testing.assert_allclose(columns["Residual"].values, y - reference.predict(x[:, None]), atol=1e-4)
    assert results.errors.tolist() == (dual_sizes(reference, 40) == 1).tolist()


def test_a_class_without_rows_does_not_shift_the_predictions():
    document = from_points([[0, 0], [0, 1], [5, 0], [5, 1], [9, 9], [9, 8]], [0, 0, 2, 2, 3, 3])
    _, results, columns = trained(document)
    assert columns["Predicted"].texts() == list("AADDEE") and not results.errors.any() and "Largest α" in columns


@pytest.mark.parametrize(("descending", "expected"), [(False, [2, 0, 3, 1]), (True, [0, 3, 2, 1])])
def test_missing_values_are_sorted_last(descending, expected):
    column = Column(name="x", values=np.array([2, np.nan, 1, 2]))
    assert sort_rows(np.arange(4), column, descending).tolist() == expected
