"""What test_extension.py runs, in a process that has the new kernels and the new loss."""

import json
import pickle
import runpy

import numpy as np
import pytest
from consumers import around, assert_same, blobs, by_loading, by_onnxruntime, fit_of
from PySide6.QtWidgets import QApplication
from scipy.optimize import minimize
from sklearn import svm
from sklearn.base import clone
from sklearn.gaussian_process.kernels import RationalQuadratic

from support import CASES, case
from svmlab import SVC, SvmLabError, load
from svmlab.cli import main
from svmlab.engine.document.create import from_example
from svmlab.engine.formats.codegen.sklearn_code import sklearn_code
from svmlab.engine.formats.documents import load_document, save_document
from svmlab.engine.formats.models import MODEL_FORMATS, save_model
from svmlab.engine.svm.settings import Settings

X, y = blobs(2, rows=30)
ROWS = around(X)
REFERENCE = RationalQuadratic(length_scale=1.0, alpha=2.5)  # gamma is 1 / (2 length_scale^2)
NEW_KERNEL = {"kernel": "rq", "gamma": 0.5, "alpha": 2.5}
OVERLAP = str(CASES / "overlap40.csv")


def reference_decisions(X, y, rows, C=1.0):
    return svm.SVC(kernel="precomputed", C=C, tol=1e-9).fit(REFERENCE(X), y).decision_function(REFERENCE(rows, X))


@pytest.mark.parametrize("text", ["rq(alpha=2.5)", "Rational_Quadratic(alpha=2.5)", "0.5*rq(alpha=2.5)*2"])
def test_the_kernel_trains_as_scikit_learns(text):
    model = SVC(kernel=text, gamma=0.5, tol=1e-9).fit(X, y)
    np.testing.assert_allclose(model.decision_function(ROWS), reference_decisions(X, y, ROWS), atol=1e-5)


def test_the_loss_reaches_the_minimum_that_scipy_finds():
    values, vectors = np.linalg.eigh(REFERENCE(X))
    features = vectors * np.sqrt(values.clip(0))

    def objective(v):
        t = 1 - (2 * y - 1) * (features @ v[:-1] + v[-1])
        return v[:-1] @ v[:-1] / 2 + 3 * np.sum(t + np.sqrt(t**2 + 1)) / 2

    best = minimize(objective, np.zeros(len(X) + 1), jac="3-point")
    model = SVC(kernel="rq(alpha=2.5)", gamma=0.5, C=3, loss="smooth_hinge").fit(X, y)
    np.testing.assert_allclose(model.decision_function(X), features @ best.x[:-1] + best.x[-1], atol=1e-4)
    assert model.objective_ == pytest.approx(best.fun, rel=1e-8) and model.duality_gap_ < 1e-8


def test_the_parameter_is_checked_and_the_estimators_get_no_keyword():
    with pytest.raises(SvmLabError, match="alpha must be a finite number above 0"):
        SVC(kernel="rq(alpha=0)").fit(X, y)
    with pytest.raises(SvmLabError, match="alpha must be a finite number above 0"):
        Settings().changed(alpha=-1)
    assert "alpha" not in SVC().get_params()


@pytest.mark.parametrize(
    ("text", "loaded_text"),
    [
        ("rq", "rq(alpha=2.5)"),
        ("rq(gamma=2) * rbf + rq(alpha=7) + RQ ()", "rq(alpha=2.5, gamma=2) * rbf + rq(alpha=7) + rq(alpha=2.5)"),
    ],
)
def test_a_loaded_or_pickled_estimator_keeps_the_parameter_when_it_is_refitted(text, loaded_text, tmp_path):
    model = fit_of(X, y, **NEW_KERNEL | {"kernel": text, "loss": "smooth_hinge"}).model
    save_model(model, tmp_path / "m.json")
    loaded, expected = load(tmp_path / "m.json"), model.decision_values(ROWS)[:, 0]
    assert loaded.kernel == loaded_text
    unpickled = pickle.loads(pickle.dumps(loaded))
    for estimator in (loaded, unpickled, clone(unpickled).fit(X, y)):
        np.testing.assert_allclose(estimator.decision_function(ROWS), expected, atol=1e-9)


def test_a_document_stores_the_parameter_only_where_its_kernel_uses_it(tmp_path):
    path, document = tmp_path / "d.svmlab", from_example("moons", **NEW_KERNEL, loss="smooth_hinge")
    for each, stored in (
        (document, [["alpha", 2.5]]),
        (from_example("moons", kernel="rq"), [["alpha", 1.0]]),
        (from_example("moons"), None),
    ):
        save_document(each, path)
        assert json.loads(path.read_bytes())["settings"].get("kernel_parameters") == stored
        assert load_document(path).settings == each.settings
    other = document.with_settings(kernel="rbf")
    save_document(other, path)
    assert b"kernel_parameters" not in path.read_bytes()
    assert other.with_settings(kernel="rq").settings == document.settings


def by_python(path, rows):
    return runpy.run_path(str(path))["decision_function"](rows)


@pytest.mark.parametrize("suffix", MODEL_FORMATS)
@pytest.mark.parametrize(
    ("settings", "refusing"),
    [
        (NEW_KERNEL, {".model"}),
        (NEW_KERNEL | {"kernel": "rq + linear"}, {".model"}),
        ({"kernel": "cosine"}, {".model", ".onnx", ".py"}),
        ({"loss": "smooth_hinge"}, set()),
    ],
)
def test_each_format_holds_the_model_or_refuses_its_kernel_by_name(settings, refusing, suffix, tmp_path):
    model, path = fit_of(X, y, **settings).model, tmp_path / f"m{suffix}"
    if suffix in refusing:
        with pytest.raises(SvmLabError, match=rf"{settings['kernel'].split()[0]}.* Export to \.json"):
            save_model(model, path)
        assert not list(tmp_path.iterdir())
        return
    save_model(model, path)
    if suffix == ".py":
        np.testing.assert_allclose(by_python(path, ROWS), model.decision_values(ROWS)[:, 0], atol=1e-10)
    else:
        assert_same((by_onnxruntime if suffix == ".onnx" else by_loading)(path, ROWS), model, ROWS)


def test_scikit_learn_code_is_refused_by_name_where_there_is_no_form():
    with pytest.raises(SvmLabError, match="cosine"):
        sklearn_code(fit_of(X, y, kernel="cosine"))
    with pytest.raises(SvmLabError, match="smooth_hinge"):
        sklearn_code(fit_of(X, y, loss="smooth_hinge"))


def test_the_flags_and_the_help(capsys, tmp_path):
    assert main(["train", "--help"]) == 0
    text = " ".join(capsys.readouterr().out.split())
    assert "--alpha ALPHA How alike the mixed widths" in text and ", rq," in text and ",smooth_hinge}" in text
    flags, path = ["--kernel", "rq", "--gamma", "0.5", "--alpha", "2,5", "--tol", "1e-9"], str(tmp_path / "m.json")
    assert main(["train", OVERLAP, *flags, "--json", "-o", path]) == 0
    assert json.loads(capsys.readouterr().out)["kernel"] == "rq(gamma=0.5, alpha=2.5)"
    points, labels = case("overlap40")
    expected = reference_decisions(points, labels, points)
    np.testing.assert_allclose(load(path).decision_function(points), expected, atol=1e-5)
    assert main(["train", OVERLAP, *flags, "--loss", "smooth_hinge"]) == 0
    assert "Optimal" in capsys.readouterr().out
    assert main(["train", OVERLAP, "--alpha", "0"]) == 2 and "alpha must be" in capsys.readouterr().err


def test_the_window(user):
    user.show(from_example("moons", 40, C=1.0, gamma=0.5, tol=1e-9))
    points, labels = user.document.points, user.document.labels
    control = user.window.sidebar.model_form.controls["alpha"]
    assert not control.isVisible()
    user.choose("kernel", "Rational quadratic")
    assert control.isVisible() and control.field.text() == "1"
    user.command("pin")
    user.type("alpha", "2.5")
    expected = reference_decisions(points, labels, points)
    np.testing.assert_allclose(user.scene.fit.decision_values[:, 0], expected, atol=1e-5)
    assert "Pinned: rq, C = 1, γ = 0.5, Mixture = 1" in user.canvas.legend.texts
    assert ("Mixture", "1", "2.5", "") in user.window.sidebar.comparison_table.rows

    user.command("copy_code")
    script = {}
    exec(QApplication.clipboard().text(), script)
    np.testing.assert_allclose(script["model"].decision_function(points), expected, atol=1e-5)

    user.choose("loss", "Smooth hinge (smooth SVM)")
    assert user.scene.fit.model.settings.loss == "smooth_hinge" and user.scene.status.startswith("Optimal")
    user.command("copy_code")
    assert "no scikit-learn code for the smooth_hinge loss" in user.banner

    coef = user.scene.fit.binary_fits[0].solution.coef
    user.open_lab("losses", page="fits")
    found = user.result.numbers()["machines"]["smooth_hinge"]
    np.testing.assert_allclose(found["coefficients"], coef, atol=1e-6)
    assert user.frame.view.plots["fits", "smooth_hinge"].isVisible() and user.control("alpha").field.text() == "2.5"
