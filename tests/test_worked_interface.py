"""The problems that were solved by hand, through the estimators, `svmlab train` and the exported models."""

import json
import runpy

import numpy as np
import pytest
from consumers import by_libsvm, by_onnxruntime
from sklearn import svm

from support import CASES, case
from svmlab import SVC, load
from svmlab.cli import main
from worked_examples import SEVEN_POINTS_SOFT, WORKED_EXAMPLES

examples = pytest.mark.parametrize("example", WORKED_EXAMPLES, ids=lambda example: example.name)


def close(expected):
    return pytest.approx(expected, abs=1e-5)


def fitted(example, shift=0.0, **changes):
    settings = example.settings | changes
    if settings.pop("hard_margin", False):
        settings["C"] = float("inf")
    return SVC(tol=1e-8, **settings).fit(np.add(example.points, shift), example.labels)


@examples
@pytest.mark.parametrize("solver", ["auto", "smo", "qp"])
def test_the_estimator(example, solver):
    model = fitted(example, solver=solver)
    alpha = np.zeros(len(example.y))
    alpha[model.support_] = model.dual_coef_[0] * example.y[model.support_]
    assert (model.intercept_[0], model.objective_) == close((example.b, example.objective))
    assert alpha.min() >= 0 and alpha.sum() == close(example.alpha_sum)
    assert model.support_vectors_.tolist() == [list(example.points[row]) for row in model.support_]
    assert model.decision_function(example.points) == close(example.decision_values)
    if example.alpha is not None:
        assert alpha == close(example.alpha)
    if example.w is not None:
        assert model.coef_[0] == close(example.w)
        assert model.dual_coef_[0] @ model.support_vectors_ == close(example.w)


@examples
def test_the_report_and_the_exports(example, tmp_path, capsys):
    data = tmp_path / "points.csv"
    np.savetxt(data, np.column_stack([example.points, example.labels]), delimiter=",", header="a,b,label", comments="")
    flags = [f"--{k.replace('_', '-')}" + ("" if v is True else f"={v}") for k, v in example.settings.items()]
    assert main(["train", str(data), "--json", "--tol=1e-8", "-o", str(tmp_path / "m.json"), *flags]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["objective"], -report["dual_objective"]) == close((example.objective, example.objective))
    assert report["intercept"] == close([example.b])
    assert report["coef"] is None if example.w is None else report["coef"][0] == close(example.w)

    model, X = load(tmp_path / "m.json"), np.array(example.points, dtype=float)
    for suffix in ("model", "py", "onnx"):
        model.save(tmp_path / f"m.{suffix}")
    assert by_libsvm(tmp_path / "m.model", X).scores == close(example.decision_values)
    assert by_onnxruntime(tmp_path / "m.onnx", X).scores == close(example.decision_values)
    assert runpy.run_path(tmp_path / "m.py")["decision_function"](X) == close(example.decision_values)
    assert load(tmp_path / "m.model").intercept_ == close([example.b])


def test_a_shift_changes_only_the_intercept():
    example, shift = SEVEN_POINTS_SOFT, np.array([40.0, -17.0])
    model = fitted(example, shift)
    assert model.coef_[0] == close(example.w) and model.objective_ == close(example.objective)
    assert model.intercept_[0] == close(example.b - shift @ example.w)


def test_under_scaling_w_and_b_are_in_the_user_s_units_and_the_objective_says_that_it_is_not(capsys):
    X, y = case("overlap40")
    scaled = (X - X.mean(axis=0)) / X.std(axis=0)
    reference = svm.SVC(kernel="linear", tol=1e-10).fit(scaled, y)
    f, w = reference.decision_function(scaled), reference.coef_[0]
    model = SVC(kernel="linear", scale="standard", tol=1e-8).fit(X, y)
    assert X @ model.coef_[0] + model.intercept_[0] == pytest.approx(f, abs=1e-4)
    assert model.objective_ == pytest.approx(w @ w / 2 + np.maximum(0, 1 - y * f).sum(), rel=1e-5)
    assert main(["train", str(CASES / "overlap40.csv"), "--scale", "standard", "--cv", "2"]) == 0
    lines = {line[:18].strip(): line[18:] for line in capsys.readouterr().out.splitlines()}
    assert "on standardised features" in lines["Objective"] and "relative duality gap" in lines["Result"]
    assert "held-out" in lines["Cross-validation"] and "Training accuracy" in lines
