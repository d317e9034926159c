"""`plot`, `run_lab` and `open_window` on a program's own arrays."""

import json
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from sklearn import svm

import svmlab
from svmlab.cli import main
from svmlab.engine.formats.documents import load_document, save_document
from svmlab.engine.runtime.work import run_to_completion
from svmlab.engine.scene.builder import SceneBuilder, SceneRequest
from svmlab.engine.scene.field import Viewport
from svmlab.engine.svm.train import train

RANDOM = np.random.default_rng(0)
pytestmark = pytest.mark.filterwarnings("ignore:The model misses")

X = RANDOM.normal(size=(60, 3))
HEIGHTS = X[:, 0] - X[:, 1] ** 2 + 0.5 * RANDOM.normal(size=60)
LABELS = np.where(HEIGHTS > -0.5, "<b>up</b>", "down")
THREE = np.digitize(HEIGHTS, [-1.5, 0])


def scene_of(figure):
    request = SceneRequest(figure._picture.document, Viewport(), quick=True)
    return run_to_completion(SceneBuilder().build(request))


@pytest.mark.parametrize(
    ("kind", "settings", "y", "weights"),
    [
        ("SVC", {"class_weight": {"down": 3}}, LABELS, None),
        ("SVC", {"kernel": "linear"}, LABELS, 1 + np.arange(60) % 3 / 2),
        ("SVC", {}, THREE, None),
        ("SVR", {"epsilon": 0.3}, HEIGHTS, None),
        ("NuSVC", {"nu": 0.4}, LABELS, None),
        ("NuSVR", {"nu": 0.4}, HEIGHTS, None),
        ("OneClassSVM", {"nu": 0.3}, None, None),
    ],
)
def test_a_model_is_shown_as_it_is_with_the_support_vectors_of_scikit_learn(kind, settings, y, weights):
    model, reference = (getattr(library, kind)(tol=1e-7, **settings).fit(X, y, weights) for library in (svmlab, svm))
    scene = scene_of(svmlab.plot(model, X, y))
    assert np.array_equal(scene.fit.model.coef, model._model.coef)
    assert set(np.flatnonzero(scene.roles.free | scene.roles.bound)) == set(reference.support_)
    if y is not THREE:
        cost = np.ones(60) if weights is None else weights
        cost = cost * np.where(LABELS == "down", settings.get("class_weight", {}).get("down", 1), 1)
        share = np.abs(reference.dual_coef_[0]) / cost[reference.support_]
        assert set(np.flatnonzero(scene.roles.bound)) == set(reference.support_[np.isclose(share, share.max())])


@pytest.mark.parametrize(
    ("kind", "settings", "y"),
    [("SVC", {"class_weight": "balanced"}, LABELS), ("NuSVR", {}, HEIGHTS), ("OneClassSVM", {"nu": 0.3}, None)],
)
def test_training_rows_keep_their_weights_and_retrain_to_the_same_model(kind, settings, y, tmp_path):
    weights = np.arange(60) % 4 / 2
    model = getattr(svmlab, kind)(tol=1e-8, **settings).fit(X, y, weights)
    figure = svmlab.plot(model, X, y)
    save_document(figure._picture.document.with_loaded(None), tmp_path / "a.svmlab")
    document = load_document(tmp_path / "a.svmlab")
    again = train(document.sample, document.settings).model
    assert again.decision_values(X)[:, 0] == pytest.approx(model.decision_function(X), abs=1e-5)
    if y is HEIGHTS:
        expected = f"{np.average((model.predict(X) - y) ** 2, weights=weights) ** 0.5:.4g}"
    else:
        expected = f"{np.average(model.predict(X) != (1 if y is None else y), weights=weights):.1%}"
    assert scene_of(figure).readings[0].value == expected
    assert svmlab.plot(model, X + 1, y)._picture.document.weights is None


def test_a_balanced_model_is_scored_on_rows_of_one_class():
    model, rows = svmlab.SVC(class_weight="balanced").fit(X, LABELS), LABELS != "down"
    reading = scene_of(svmlab.plot(model, X[rows], LABELS[rows])).readings[0]
    assert reading[:2] == ("Error on these points", f"{np.mean(model.predict(X[rows]) == 'down'):.1%}")


def test_other_rows_get_only_their_errors_marked():
    model = svmlab.SVC().fit(X[:30], LABELS[:30])
    roles = scene_of(svmlab.plot(model, X[30:], LABELS[30:])).roles
    assert np.array_equal(roles.wrong, model.predict(X[30:]) != LABELS[30:]) and roles.wrong.any()
    assert not (roles.free | roles.bound).any()


def test_a_data_frame_with_a_kernel_function_is_saved(tmp_path):
    frame = pd.DataFrame(X[:, :2], columns=["a & b", "<i>c</i>"])
    model = svmlab.SVC(kernel=lambda A, B: (1 + A @ B.T) ** 2).fit(frame, LABELS)
    svmlab.plot(model, frame[["<i>c</i>", "a & b"]], pd.Series(LABELS)).save(tmp_path / "a.svg")
    texts = {text.strip() for text in ElementTree.parse(tmp_path / "a.svg").getroot().itertext()}
    assert {"a & b", "<i>c</i>", "<b>up</b> (−1)", "Boundary", "Free SV"} <= texts


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("lab", "y", "options", "flags"),
    [
        ("evaluation", LABELS, {"folds": 3, "C": 5, "scale": "standard"}, "--set folds=3 --C 5 --scale standard"),
        ("evaluation", HEIGHTS, {"kernel": "linear"}, "--kernel linear"),
        ("multiclass", THREE, {"multiclass": "ovr"}, "--multiclass ovr"),
    ],
)
def test_the_numbers_are_those_of_the_command_line(lab, y, options, flags, tmp_path, capfd):
    frame = pd.DataFrame(X, columns=list("abc")).assign(colour=np.array(["red", "green", None])[np.arange(60) % 3])
    frame.loc[5, "a"] = np.nan
    frame.assign(label=y).to_csv(tmp_path / "d.csv", index=False)
    assert main(["lab", lab, str(tmp_path / "d.csv"), *flags.split()]) == 0
    assert svmlab.run_lab(lab, frame, y, **options).numbers == json.loads(capfd.readouterr().out)


def test_imputing_is_reported_and_a_flat_list_is_one_feature():
    with pytest.warns(UserWarning, match="missing"):
        result = svmlab.run_lab("solution", [0, 1, None, 3, 4], [0, 0, 0, 1, 1], kernel="linear", C=np.inf)
    assert result.numbers["w"] == pytest.approx([2]) and result.numbers["b"] == pytest.approx(-5)


FITTED = svmlab.SVC(kernel="linear")


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: svmlab.plot(svmlab.SVC(), X, LABELS), "not fitted"),
        (lambda: svmlab.plot(svm.SVC(), X, LABELS), "sklearn.SVC"),
        (lambda: svmlab.plot(FITTED, X[:, :2], LABELS), "2 features"),
        (lambda: svmlab.plot(FITTED, X), "y is None"),
        (lambda: svmlab.plot(FITTED, X, ["other"] * 60), "'other'"),
        (lambda: svmlab.plot(svmlab.SVC(kernel="precomputed").fit(X @ X.T, LABELS), X, LABELS), "Gram matrix"),
        (lambda: svmlab.plot(FITTED, X, LABELS).save("a.jpg"), ".png, .svg, .pdf"),
        (lambda: svmlab.run_lab("nothing", X, LABELS), "no lab called"),
        (lambda: svmlab.run_lab("path", X, LABELS, colour=1), "no option 'colour'"),
        (lambda: svmlab.run_lab("path", X, LABELS, C=-1), "C"),
        (lambda: svmlab.run_lab("path", X, LABELS[:5]), "60 rows"),
        (lambda: svmlab.run_lab("path", [[0, 1], [2]], [0, 1]), "equal length"),
        (lambda: svmlab.run_lab("structured", X, LABELS), "data of its own"),
        (lambda: svmlab.ui.open_window(data=X), r"data=\(X, y\)"),
        (lambda: svmlab.ui.open_window((X, LABELS)), r"data=\(X, y\)"),
        (lambda: svmlab.ui.open_window("a.csv", data=(X, LABELS)), "not both"),
    ],
)
def test_bad_input_is_named(call, cause):
    FITTED.fit(X, LABELS)
    with pytest.raises(svmlab.SvmLabError, match=cause):
        call()


@pytest.mark.parametrize("given", [False, True])
def test_the_window_opens_on_arrays(qtbot, given):
    model = svmlab.SVC(C=0.3, gamma=2).fit(X[:40], LABELS[:40]) if given else None
    window = svmlab.ui.open_window(data=(X, LABELS), model=model)
    try:
        qtbot.waitUntil(lambda: window.idle and window.model is not None, timeout=120_000)
        assert len(window.store.document) == 60 and window.model.n_features_in_ == 3
        assert model is None or np.array_equal(window.model.decision_function(X), model.decision_function(X))
    finally:
        window.close()
