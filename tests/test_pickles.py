"""Estimators that were kept with pickle or joblib. `frozen/pickles/expected.json` is what the release said of each."""

import copy
import json
import pickle
import pickletools
import subprocess
import sys

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn import svm

import svmlab
from support import TESTS

FROZEN = TESTS / "frozen" / "pickles"
EXPECTED = json.loads((FROZEN / "expected.json").read_text(encoding="utf-8"))
X, CLASSES = np.array(EXPECTED["X"]), np.array(EXPECTED["classes"])

pytestmark = pytest.mark.filterwarnings("ignore:Trying to unpickle estimator")


def load(name):
    return joblib.load(FROZEN / name) if name.endswith(".joblib") else pickle.loads((FROZEN / name).read_bytes())


def assert_as_released(model, expected):
    estimator = model[-1] if hasattr(model, "steps") else model
    assert repr(estimator) == expected["repr"]
    for name in expected.keys() - {"repr", "rows"}:
        found = np.asarray(getattr(estimator, name) if name.endswith("_") else getattr(model, name)(expected["rows"]))
        assert found.dtype.kind == np.asarray(expected[name]).dtype.kind, name
        if found.dtype.kind == "f":
            np.testing.assert_allclose(found, expected[name], rtol=1e-10, atol=1e-12, err_msg=name)
        else:
            assert found.tolist() == expected[name], name


@pytest.mark.parametrize("name", EXPECTED["models"])
def test_a_frozen_estimator_answers_as_it_did_and_survives_another_pickling(name):
    model = load(name)
    assert_as_released(model, EXPECTED["models"][name])
    assert_as_released(pickle.loads(pickle.dumps(model)), EXPECTED["models"][name])


def test_a_released_pickle_loads_before_anything_is_imported():
    code = "import pickle, sys; print(*(type(pickle.load(open(name, 'rb'))).__name__ for name in sys.argv[1:]))"
    names = [FROZEN / "dataset.pickle", FROZEN / "warm-start.pickle"]
    assert subprocess.check_output([sys.executable, "-c", code, *names], text=True).split() == ["Dataset", "SVC"]


def test_a_released_warm_start_goes_on_to_the_optimum():
    model = load("warm-start.pickle").set_params(C=7, tol=1e-8).fit(X, CLASSES == 1)
    reference = svm.SVC(C=7, tol=1e-8).fit(X, CLASSES == 1)
    np.testing.assert_allclose(model.decision_function(X), reference.decision_function(X), atol=1e-4)


def test_a_released_unfitted_estimator_keeps_its_parameters():
    model = load("unfitted.pickle")
    assert model.get_params() == svmlab.SVC(kernel="poly", C=4).get_params()
    assert not hasattr(model, "classes_")


def test_a_released_dataset_still_serves_its_model():
    data, expected = load("dataset.pickle"), EXPECTED["dataset"]
    assert (data.X.tolist(), data.y.tolist()) == (expected["X"], expected["y"])
    assert data.feature_names == expected["feature_names"]
    model = load("text-column.pickle")
    with pytest.warns(UserWarning, match="Imputed 1 missing value"):
        assert model.predict(data).tolist() == model.predict(data.X).tolist()


@pytest.mark.parametrize("kind", [svmlab.SVC, svmlab.SVR, svmlab.NuSVC, svmlab.NuSVR, svmlab.OneClassSVM])
def test_a_new_pickle_names_no_private_module(kind):
    content = pickle.dumps(kind(kernel="rbf + linear", warm_start=True).fit(X, CLASSES))
    texts = {argument for _, argument, _ in pickletools.genops(content) if isinstance(argument, str)}
    assert {text for text in texts if text.startswith(("svmlab", "msgspec"))} == {"svmlab.estimators"}


def test_a_copy_keeps_the_column_names_and_the_attributes_that_a_user_added():
    frame = pd.DataFrame(X, columns=pd.Index([np.str_("height"), np.str_("width")], dtype=object))
    model = svmlab.SVC().fit(frame, CLASSES)
    model.note = "mine"
    twin = copy.deepcopy(model)
    assert twin.note == "mine"
    assert np.array_equal(twin.decision_function(frame[["width", "height"]]), model.decision_function(frame))


def test_a_pickle_from_a_newer_release_says_so():
    state = svmlab.SVC().fit(X, CLASSES).__getstate__()
    state["_model"] = state["_model"].replace(b'"version":1', b'"version":99')
    with pytest.raises(svmlab.SvmLabError, match="newer SVM Lab"):
        svmlab.SVC().__setstate__(state)
