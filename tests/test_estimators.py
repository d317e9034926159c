import json
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn import svm
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from problems import blobs, wave
from svmlab import SVC, SVR, SvmLabError, load

X, y = blobs(0, classes=3)


def test_the_library_imports_neither_qt_nor_scikit_learn():
    code = "import sys, svmlab.cli; svmlab.SVC().fit([[0], [1]], [0, 1]); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "svmlab" in modules and not {"PySide6", "pyqtgraph", "sklearn", "svmlab.ui"} & set(modules)


@pytest.mark.parametrize(("ours", "theirs", "data"), [(SVC, svm.SVC, (X, y)), (SVR, svm.SVR, wave(0))])
def test_pipelines_and_cross_validation(ours, theirs, data):
    scores = [cross_val_score(make_pipeline(StandardScaler(), kind(tol=1e-6)), *data) for kind in (ours, theirs)]
    np.testing.assert_allclose(*scores, atol=1e-4)


def test_a_grid_search_in_two_processes():
    grid = {"C": [0.1, 10], "kernel": ["linear", "rbf"]}
    ours = GridSearchCV(SVC(), grid, cv=3, n_jobs=2, error_score="raise").fit(X, y)
    theirs = GridSearchCV(svm.SVC(tol=1e-6), grid, cv=3).fit(X, y)
    np.testing.assert_allclose(ours.cv_results_["mean_test_score"], theirs.cv_results_["mean_test_score"])


def test_clone_and_pickle():
    model = SVC(kernel="rbf + linear", class_weight={0: 2}, probability=True, warm_start=True).fit(X, y)
    assert clone(model).get_params() == model.get_params() and not hasattr(clone(model), "classes_")
    assert np.array_equal(pickle.loads(pickle.dumps(model)).predict_proba(X), model.predict_proba(X))


def test_lists_frames_and_text_labels():
    names = np.array(["ant", "bee", "cat"])
    expected = names[SVC().fit(X, y).predict(X)]
    assert np.array_equal(SVC().fit(X.tolist(), names[y].tolist()).predict(X.tolist()), expected)
    frame = pd.DataFrame(X, columns=["a", "b"])
    assert np.array_equal(SVC().fit(frame, pd.Series(names[y])).predict(frame[["b", "a"]]), expected)


@pytest.mark.parametrize(
    ("act", "words"),
    [
        (lambda: SVC().predict(X), "not fitted"),
        (lambda: SVC(C=0).fit(X, y), "C must be"),
        (lambda: SVC(solver="magic").fit(X, y), "solver must be one of"),
        (lambda: SVC(class_weight={7: 1}).fit(X, y), "classes are 0, 1, 2"),
        (lambda: SVR(C=np.inf).fit(X, y), "finite"),
        (lambda: SVC().fit(X[:, 0], y), "Reshape"),
        (lambda: SVC().fit(X, y[1:]), "60 rows"),
        (lambda: SVC().fit([[0], [np.nan]], [0, 1]), r"X\[1, 0\] is NaN"),
        (lambda: SVC().fit([[0], [1]], [0, "a"]), "mix"),
        (lambda: SVC().fit(X, y).predict(X[:, :1]), "expecting 2"),
        (lambda: SVC().fit(X, y).coef_, "linear kernel"),
        (lambda: SVC(kernel="outer(log(x1))").fit(X, y), "undefined"),
        (lambda: SVC(solver="qp").fit(*blobs(0, 3001)), "3,000"),
    ],
)
def test_bad_input_is_explained(act, words):
    with pytest.raises(SvmLabError, match=words):
        act()


@pytest.mark.parametrize(
    "model",
    [
        SVC(kernel="linear", scale="minmax", class_weight={1: 2.0}),
        SVC(kernel="0.5*rbf(gamma=2) + poly(degree=2)*linear", multiclass="ecoc", probability=True),
        SVC(C=np.inf, gamma=3, multiclass="ovr"),
        SVR(solver="pegasos", max_iter=500),
    ],
    ids=repr,
)
def test_json_keeps_every_digit(model, tmp_path):
    model.fit(X, y).save(tmp_path / "m.json")
    loaded = load(tmp_path / "m.json")
    assert (type(loaded), loaded.kernel, loaded.C) == (type(model), model.kernel, model.C)
    for method in ("predict", "decision_function", "predict_proba")[: 2 + hasattr(model, "predict_proba")]:
        assert np.array_equal(getattr(loaded, method)(X), getattr(model, method)(X))
    np.testing.assert_equal(loaded.duality_gap_, model.duality_gap_)


def test_a_damaged_model_is_refused(tmp_path):
    path = tmp_path / "m.json"
    SVC().fit(X, y).save(path)
    text = path.read_text()
    stored = json.loads(text)
    changes = [{"version": 99}, {"classes": [0]}, {"spread": [0, 1]}, {"support_vectors": [[1]]}, {"machines": []}]
    changes += [{key: "?"} for key in stored if key != "target"] + [{"settings": {"kernel": "rbf+", "gamma": 1}}]
    for damaged in ["", "[]", text[:200], *(json.dumps(stored | change) for change in changes)]:
        path.write_text(damaged)
        with pytest.raises(SvmLabError, match=r"m\.json"):
            load(path)


def test_a_frame_is_matched_by_name_even_where_the_names_are_the_default_ones():
    X, y = np.array([[0.0, 5], [1, 4], [3, 0], [4, 1]]), [0, 0, 1, 1]
    model = SVC(kernel="linear").fit(X, y)
    assert model.predict(pd.DataFrame(X[:, ::-1], columns=["x2", "x1"])).tolist() == y
