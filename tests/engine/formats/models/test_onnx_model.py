"""What the ONNX export promises beyond the contract of all formats."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import onnx
import pytest
from consumers import AWKWARD, assert_same, blobs, by_onnxruntime, model_of, onnx_session, with_text

from svmlab.engine.data.encoding import encode
from svmlab.engine.data.scaling import Scaling
from svmlab.engine.formats.models import save_model


@pytest.fixture
def path(tmp_path):
    return tmp_path / "m.onnx"


@pytest.mark.parametrize(
    ("classes", "outputs"),
    [
        (0, [("prediction", "tensor(double)", ["rows"])]),
        (2, [("prediction", "tensor(int64)", ["rows"]), ("scores", "tensor(double)", ["rows"]),
             ("probabilities", "tensor(double)", ["rows", 2])]),
        (3, [("prediction", "tensor(int64)", ["rows"]), ("scores", "tensor(double)", ["rows", 3]),
             ("probabilities", "tensor(double)", ["rows", 3])]),
    ],
)  # fmt: skip
def test_it_is_valid_onnx_with_the_documented_signature(path, classes, outputs):
    settings = {"probability": True} if classes else {"task": "regress"}
    save_model(model_of(*blobs(classes), kernel="rbf + warp(poly, cos(x1), 2)", scale="minmax", **settings), path)
    onnx.checker.check_model(str(path), full_check=True)
    session = onnx_session(path)
    assert [(x.name, x.type, x.shape) for x in session.get_inputs()] == [("X", "tensor(double)", ["rows", 2])]
    assert [(y.name, y.type, y.shape) for y in session.get_outputs()] == outputs


@pytest.mark.parametrize("rows", [0, 1, 2, 6, 7, 8, 50])
def test_any_number_of_rows_in_any_number_of_blocks(path, rows, monkeypatch):
    model = model_of(*blobs(3), probability=True)
    monkeypatch.setattr("svmlab.engine.formats.models.onnx_graph.network._BLOCK_CELLS", 7 * model.vectors.size)
    save_model(model, path)
    X = blobs(3, seed=5)[0][:rows]
    answers = by_onnxruntime(path, X)
    assert (len(answers.labels), answers.scores.shape, answers.probabilities.shape) == (rows, (rows, 3), (rows, 3))
    if rows:
        assert_same(answers, model, X)


def test_nan_is_imputed_as_in_training_and_names_stay_text(path):
    model = model_of(with_text(AWKWARD, AWKWARD[:3], AWKWARD[2:]), scale="standard", probability=True)
    save_model(model, path)
    nan = np.nan
    given = np.array([[nan, 1, 0, 0, 2], [1, nan, nan, nan, nan], [-2, 0, 0, 0, 1]])
    filled = encode(model.features, np.array([[nan, 0, 2], [1, nan, nan], [-2, -1, 1]]))
    assert_same(by_onnxruntime(path, given), model, filled)
    described = onnx_session(path).get_modelmeta().custom_metadata_map
    assert json.loads(described["classes"]) == sorted(AWKWARD)
    assert json.loads(described["features"])[:2] == ["=1+1", 'two\nlines="""']


def test_no_label_is_guessed_where_the_kernel_has_no_value(path):
    X, y = blobs(2)
    save_model(model_of(np.abs(X), y, kernel="warp(rbf, log(x1), x2)"), path)
    for row in ([-1.0, 1.0], [0.0, 1.0], [1.0, np.inf]):
        with pytest.raises(Exception, match="the_kernel_must_be_finite_at_every_row"):
            by_onnxruntime(path, np.array([row]))
    save_model(model_of(np.abs(X), y, kernel="warp(rbf, log(x1), x2)", task="regress"), path)
    assert np.isnan(by_onnxruntime(path, np.array([[0.0, 1.0], [1.0, 1.0]])).labels).tolist() == [True, False]


@pytest.mark.parametrize("kernel", ["rbf", "poly", "linear", "1.00000002*linear", "linear*0.3", "sigmoid"])
def test_the_runtimes_optimiser_rounds_no_constant_to_a_float(path, kernel):
    X, y = blobs(0, width=1)
    model = model_of(X, y, task="regress", kernel=kernel, gamma=1 + 2e-8, coef0=0.1)
    model = replace(model, scaling=Scaling(np.zeros(1), np.array([1 + 2e-8])))
    save_model(model, path)
    assert_same(by_onnxruntime(path, X), model, X, 1e-11)


def test_a_tiny_bias_still_decides(path):
    model = replace(model_of(*blobs(2), kernel="linear", fit_intercept=False), bias=np.array([-1e-60]))
    save_model(model, path)
    assert by_onnxruntime(path, np.zeros((1, 2))).labels == [0]


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
def test_memory_does_not_grow_with_rows_times_vectors(path):
    model = model_of(*blobs(2, rows=1000, width=4), C=1e-3)
    assert len(model.vectors) == 1000
    save_model(model, path)
    code = (
        "import re, sys, numpy, onnxruntime\n"
        "peak = lambda: int(re.search(r'VmHWM:\\s*(\\d+)', open('/proc/self/status').read())[1])\n"
        "session = onnxruntime.InferenceSession(sys.argv[1]); before = peak()\n"
        "session.run(None, {'X': numpy.ones((20000, 4))}); print(peak() - before)"
    )
    kilobytes = subprocess.run([sys.executable, "-c", code, path], capture_output=True, check=True).stdout
    assert int(kilobytes) < 60_000  # the Gram matrix alone would take 160 MB
