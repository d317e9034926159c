"""The scikit-learn script is run, and compared with the fit that it came from."""

import runpy
from dataclasses import replace

import numpy as np
import pytest
from consumers import AWKWARD, around, blobs, fit_of, live, weighted, with_text

from support import case
from svmlab.engine.base.task import Task
from svmlab.engine.data.scaling import Scaling
from svmlab.engine.data.table import Column
from svmlab.engine.data.training_set import TrainingSet
from svmlab.engine.formats.codegen.sklearn_code import sklearn_code
from svmlab.engine.formats.points import write_points
from svmlab.engine.runtime.work import run_to_completion
from svmlab.engine.svm.calibration import calibrate

FROZEN = Scaling(np.array([3.0, -1.0]), np.array([2.0, 0.3]))
EXACT = {
    **{kernel: (blobs(2), {"kernel": kernel, "coef0": 1}) for kernel in ("linear", "poly", "rbf", "laplacian")},
    "expression": (blobs(2), {"kernel": "0.5*rbf(gamma=2) + warp(linear, x1^2, sin(x2))", "scale": "standard"}),
    "formula": (blobs(2), {"kernel": "exp(-||a-b||) + 1/(1 + ||a-b||^2)"}),
    "regression": (blobs(0), {"task": "regress", "epsilon": 0.2, "C": 5, "scale": "minmax"}),
    "frozen scaling": ((replace(TrainingSet.of(*blobs(2), Task.CLASSIFY), scaling=FROZEN),), {"scale": "standard"}),
    "constant feature": ((np.c_[blobs(2)[0], np.ones(60)], blobs(2)[1]), {"scale": "minmax", "kernel": "poly"}),
    "balanced": (blobs(3, rows=61), {"class_weight": "balanced"}),
    "weights": (blobs(2), {"class_weight": {0: 5}}),
    "hard margin": (blobs(2, rows=20), {"hard_margin": True, "gamma": 2}),
    "threshold": (blobs(2), {"threshold": 0.7, "scale": "standard", "class_weight": {0: 2}}),
    "ovr": (blobs(4), {"multiclass": "ovr"}),
    "ovr, weights": (blobs(3), {"multiclass": "ovr", "class_weight": {1: 4}}),
    "ecoc": (blobs(4), {"multiclass": "ecoc", "scale": "standard"}),
    "no bias": (blobs(2), {"kernel": "linear", "fit_intercept": False}),
    "no bias, ovo": (blobs(3), {"kernel": "linear", "fit_intercept": False, "class_weight": {1: 4}}),
    "no bias, regression": (blobs(0), {"kernel": "linear", "fit_intercept": False, "task": "regress"}),
    "text": ((with_text(AWKWARD, AWKWARD, AWKWARD[1:]),), {"class_weight": {'"""': 2}}),
    "unsorted classes": ((TrainingSet(*blobs(4), ("d", "b", "a", "c")),), {"kernel": "linear"}),
    "offset_linear": (case("offset_linear"), {"kernel": "linear", "C": 10}),
    "offset_linear, rbf": (case("offset_linear"), {"gamma": 0.5, "C": 10}),
    "onnx_offset": (case("onnx_offset"), {"gamma": 1, "C": 10}),
    "vote_tie": (case("vote_tie"), {"kernel": "linear", "C": 100}),
    "svr_inside_tube": (case("svr_inside_tube"), {"kernel": "linear", "task": "regress"}),
    "fractional_labels": (case("fractional_labels"), {"kernel": "linear"}),
    "nu": (blobs(2), {"nu": 0.3, "scale": "standard"}),
    "nu, class weights": (blobs(3), {"nu": 0.4, "class_weight": {1: 2}}),
    "nu, regression": (blobs(0), {"task": "regress", "nu": 0.4, "C": 2}),
    "break_ties": (blobs(4), {"break_ties": True}),
    "sample weights": ((weighted(blobs(2)),), {"scale": "standard", "class_weight": "balanced", "threshold": 0.3}),
    "sample weights, nu": ((weighted(blobs(2)),), {"nu": 0.3, "kernel": "laplacian"}),
    "sample weights, ovr": ((weighted(blobs(3)),), {"multiclass": "ovr", "scale": "minmax"}),
    "sample weights, hard margin": ((weighted(blobs(2, rows=20)),), {"hard_margin": True, "gamma": 2}),
    "sample weights, deviance": ((weighted(blobs(2)),), {"loss": "deviance", "scale": "standard"}),
    "sample weights, regression": ((weighted(blobs(0), Task.REGRESS),), {"task": "regress", "nu": 0.5}),
    "sample weights, ridge": (
        (weighted(blobs(0), Task.REGRESS),),
        {"task": "regress", "loss": "squared", "scale": "standard"},
    ),
    "squared hinge": (blobs(2), {"loss": "squared_hinge", "class_weight": {0: 3}}),
    "squared hinge, linear": ((weighted(blobs(3)),), {"loss": "squared_hinge", "kernel": "linear", "C": 3}),
    "squared hinge, no bias": (blobs(2), {"loss": "squared_hinge", "fit_intercept": False}),
}


def run(code, folder):
    (folder / "script.py").write_text(code, encoding="utf-8")
    return runpy.run_path(str(folder / "script.py"))


@pytest.mark.parametrize("name", EXACT)
def test_the_script_reproduces_the_fit(name, tmp_path):
    data, settings = EXACT[name]
    fit = fit_of(*data, tol=1e-8, **settings)
    code, X = sklearn_code(fit), around(fit.sample.X)
    assert "Approximate" not in code
    script, expected = run(code, tmp_path), live(fit.model, X)
    assert np.array_equal(script["X"], fit.sample.without_absent_rows().X)
    if not fit.model.classes:
        np.testing.assert_allclose(script["model"].predict(X), expected.labels, atol=1e-4)
        return
    predicted = script["model"].predict(X).tolist()
    assert (script["CLASSES"][predicted].tolist() if "CLASSES" in script else predicted) == expected.labels
    if len(fit.model.classes) == 2 or fit.model.settings.multiclass != "ovo":
        np.testing.assert_allclose(script["model"].decision_function(X), expected.scores, atol=1e-4)


@pytest.mark.parametrize("listed", [True, False])
def test_the_script_reproduces_a_weighted_one_class_model(listed, tmp_path, monkeypatch):
    sample = weighted(blobs(2), Task.NOVELTY)
    if not listed:
        monkeypatch.setattr("svmlab.engine.formats.codegen.sklearn_data.INLINE_CELLS", 100)
        monkeypatch.chdir(tmp_path)
        np.savetxt("points.csv", sample.X, delimiter=",", header="x1,x2", comments="")
    fit, X = fit_of(sample, task="novelty", nu=0.2, scale="standard"), around(sample.X)
    script = run(sklearn_code(fit), tmp_path)
    assert ("DATA" not in script) == listed and len(script["X"]) == np.count_nonzero(sample.weights)
    np.testing.assert_allclose(script["model"].decision_function(X), live(fit.model, X).scores, atol=1e-4)


def test_a_large_linear_squared_hinge_needs_no_gram_matrix(tmp_path):
    fit = fit_of(*blobs(2, rows=3001), loss="squared_hinge", kernel="linear")
    code = sklearn_code(fit)
    assert "# Approximate: LinearSVC" in code
    np.testing.assert_allclose(run(code, tmp_path)["model"].coef_, fit.model.user_weights, atol=1e-3)


@pytest.mark.parametrize("classes", [("a", "b"), ("b", "a"), (0.2, 0.7)])
@pytest.mark.parametrize(("loss", "kernel"), [("hinge", "rbf"), ("deviance", "linear"), ("deviance", "rbf")])
def test_the_script_keeps_a_moved_threshold(classes, loss, kernel, tmp_path):
    fit = fit_of(TrainingSet(*blobs(2), classes), loss=loss, kernel=kernel, threshold=0.8, tol=1e-8)
    script, X = run(sklearn_code(fit), tmp_path), around(fit.sample.X, 200)
    predicted, expected = script["model"].predict(X), live(fit.model, X).labels
    assert (script["CLASSES"][predicted] if "CLASSES" in script else predicted).tolist() == expected
    assert expected != live(fit.model.with_threshold(0), X).labels


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    ("data", "settings", "reason"),
    [
        (blobs(2), {"fit_intercept": False}, "no bias"),
        (blobs(2), {"solver": "pegasos", "max_iter": 100}, "'pegasos' stopped"),
        (case("sigmoid_indefinite"), {"kernel": "sigmoid", "gamma": 1, "C": 10}, "indefinite"),
        (case("offset_poly"), {"kernel": "poly", "degree": 2, "gamma": 1}, "single precision"),
    ],
)
def test_it_says_where_it_only_approximates(data, settings, reason, tmp_path):
    code = sklearn_code(fit_of(*data, **settings))
    assert any(line.startswith("# Approximate:") and reason in line for line in code.splitlines())
    assert len(run(code, tmp_path)["model"].predict(data[0])) == len(data[0])


@pytest.mark.parametrize("strategy", ["ovo", "ecoc"])
def test_probabilities_are_close_and_said_to_be(strategy, tmp_path):
    fit = fit_of(*blobs(3, rows=150), multiclass=strategy)
    fit = replace(fit, model=run_to_completion(calibrate(fit)).model)
    code = sklearn_code(fit)
    assert "# Approximate: calibrated.predict_proba" in code
    theirs = run(code, tmp_path)["calibrated"].predict_proba(fit.sample.X)
    assert np.abs(theirs - live(fit.model, fit.sample.X).probabilities).mean() < 0.1


@pytest.mark.parametrize("labels", [AWKWARD, [1.0, 2.0], [0.2, 0.7]])
def test_large_data_is_read_from_a_csv_file(labels, tmp_path, monkeypatch):
    monkeypatch.setattr("svmlab.engine.formats.codegen.sklearn_data.INLINE_CELLS", 100)
    monkeypatch.chdir(tmp_path)
    sample = with_text(labels, AWKWARD[:3])
    fit = fit_of(sample, tol=1e-8)
    X, padded = sample.X, lambda values, last=0.0: np.append(values, last)
    colour = Column(name="colour", values=padded(X[:, 1:4].argmax(axis=1)), levels=tuple(AWKWARD[:3]))
    columns = [Column(name="weight", values=padded(X[:, 4])), colour, Column(name="size", values=padded(X[:, 0]))]
    textual = labels is AWKWARD
    y = padded(sample.y if textual else fit.model.labels[sample.y], np.nan)
    write_points(
        "points.csv", columns, Column(name=sample.target, values=y, levels=sample.classes if textual else None)
    )
    code = sklearn_code(fit)
    assert "read from a CSV file" in code
    assert repr(float(sample.X[0, 0])) not in code
    script = run(code, tmp_path)
    assert np.array_equal(script["X"], sample.X)
    predicted = script["model"].predict(sample.X).tolist()
    assert (script["CLASSES"][predicted].tolist() if labels == [0.2, 0.7] else predicted) == live(
        fit.model, sample.X
    ).labels


OTHER_LOSSES = {
    "two classes": (blobs(2), {"class_weight": {0: 3}, "scale": "standard"}),
    "no bias": (blobs(2), {"fit_intercept": False}),
    "ovo": (blobs(3), {"class_weight": {1: 2}}),
    "ecoc": (blobs(3), {"multiclass": "ecoc"}),
}


@pytest.mark.parametrize("kernel", ["linear", "laplacian"])
@pytest.mark.parametrize("name", OTHER_LOSSES)
@pytest.mark.parametrize("loss", ["deviance", "exponential", "squared"])
def test_the_script_reproduces_a_smooth_loss(loss, name, kernel, tmp_path):
    data, settings = OTHER_LOSSES[name]
    fit = fit_of(*data, loss=loss, kernel=kernel, C=2, **settings)
    code, X = sklearn_code(fit), around(fit.sample.X)
    assert "Approximate" not in code
    model, expected = run(code, tmp_path)["model"], live(fit.model, X)
    assert model.predict(X).tolist() == expected.labels
    if name != "ovo":
        log_odds = hasattr(model, "predict_proba")
        np.testing.assert_allclose(model.decision_function(X), (1 + log_odds) * expected.scores, atol=1e-6)


@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_the_script_reproduces_ridge_regression(kernel, bias, tmp_path):
    fit = fit_of(*blobs(0), task="regress", loss="squared", kernel=kernel, fit_intercept=bias, C=3)
    X = around(fit.sample.X)
    predicted = run(sklearn_code(fit), tmp_path)["model"].predict(X)
    np.testing.assert_allclose(predicted, live(fit.model, X).labels, atol=1e-6)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_the_perceptron_is_said_to_differ(kernel, tmp_path):
    code = sklearn_code(fit_of(*blobs(2), loss="perceptron", kernel=kernel))
    assert "# Approximate: scikit-learn's perceptron" in code
    assert run(code, tmp_path)["model"].score(*blobs(2)) > 0.85
