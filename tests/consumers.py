"""The programs that take our model files. Each gives what it predicts: labels, scores and probabilities."""

import functools
import json
import subprocess
import sys
from typing import NamedTuple

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from svmlab.engine.base.task import Task
from svmlab.engine.data.encoding import Feature, encode
from svmlab.engine.data.training_set import TrainingSet
from svmlab.engine.formats.models import load_model
from svmlab.engine.runtime.work import run_to_completion
from svmlab.engine.svm.calibration import calibrate
from svmlab.engine.svm.settings import Settings
from svmlab.engine.svm.train import train

AWKWARD = ['"""', "<b>x</b>", "=1+1", "two\nlines", "back\\slash '{é}"]


class Answers(NamedTuple):
    labels: list
    scores: np.ndarray | None = None
    probabilities: np.ndarray | None = None


def blobs(classes, rows=60, width=2, seed=0):
    """Overlapping classes in features of unlike scales. With no classes, a noisy wave."""
    random = np.random.default_rng(seed)
    y = np.arange(rows) % max(classes, 1)
    X = random.normal(size=(rows, width))
    X[:, 0] += 2 * np.cos(2 * np.pi * y / max(classes, 1))
    X[:, -1] = 0.5 * X[:, -1] + np.sin(2 * np.pi * y / max(classes, 1)) + 1
    return X, (y if classes else np.sin(X[:, 0]) + 0.1 * random.normal(size=rows))


def fit_of(X, y=None, **settings):
    """X may be a whole sample."""
    settings = Settings().changed(**settings)
    return train(X if y is None else TrainingSet.of(X, y, settings.task), settings)


def model_of(X, y=None, **settings):
    fit = fit_of(X, y, **settings)
    return run_to_completion(calibrate(fit)).model if settings.get("probability") else fit.model


def weighted(data, task=Task.CLASSIFY):
    """A sample with weights from 0 to 3."""
    X, y = data
    return TrainingSet.of(X, y, task, np.random.default_rng(2).integers(0, 7, len(X)) / 2)


def with_text(labels=("no", "maybe", "yes"), levels=("blue", "green", "red"), names=("size", "colour", "weight")):
    """A sample with a text feature between two numbers."""
    X, y = blobs(len(labels))
    features = (Feature(names[0], 0.25), Feature(names[1], 1.0, tuple(levels)), Feature(names[2], 1.5))
    raw = np.column_stack([X[:, 0], (y + (np.arange(len(y)) % 7 == 0)) % len(levels), X[:, 1]])
    return TrainingSet.of(
        encode(features, raw), np.array(labels)[y], Task.CLASSIFY, features=features, target=names[0] + "?"
    )


def around(X, count=40):
    """The points, and others between and beside them."""
    random = np.random.default_rng(1)
    return np.vstack([X, X.mean(axis=0) + X.std(axis=0) * random.normal(size=(count, X.shape[1]))])


def live(model, X):
    values = model.decision_values(X)
    probabilities = None if model.sigmoids is None else model.probabilities(values)
    return Answers(model.predictions(values).tolist(), model.decisions(values), probabilities)


def assert_same(answers, model, X, tolerance=1e-10, probability_tolerance=None):
    expected = live(model, X)
    if not model.task.is_regression:
        assert answers.labels == expected.labels
    else:
        np.testing.assert_allclose(answers.labels, expected.labels, rtol=tolerance, atol=tolerance)
    if answers.scores is not None:
        assert (answers.scores.shape, answers.scores.dtype) == (expected.scores.shape, expected.scores.dtype)
        np.testing.assert_allclose(answers.scores, expected.scores, rtol=tolerance, atol=tolerance)
    assert (answers.probabilities is None) == (expected.probabilities is None)
    if expected.probabilities is not None:
        allowed = probability_tolerance or tolerance
        np.testing.assert_allclose(answers.probabilities, expected.probabilities, rtol=0, atol=allowed)


def by_loading(path, X):
    return live(load_model(path), X)


def svm_scale(path, X):
    """What `svm-scale -r` computes from the range file beside a model, if there is one."""
    ranges = path.with_name(path.name + ".range")
    if not ranges.exists():
        return X
    lower, upper = np.loadtxt(ranges, skiprows=1, max_rows=1)
    _, low, high = np.loadtxt(ranges, skiprows=2, ndmin=2).T
    return lower + (upper - lower) * (X - low) / (high - low)


@functools.cache
def libsvm_in_one_thread():
    """On a busy machine, its OpenMP threads wait on each other for seconds over a few points."""
    svmutil = pytest.importorskip("libsvm.svmutil")
    threadpool_limits(1, "openmp")
    return svmutil


def by_libsvm(path, X):
    """Scores only where there is one machine. Scores and probabilities are for the sorted labels."""
    svmutil = libsvm_in_one_thread()
    model, rows = svmutil.svm_load_model(str(path)), svm_scale(path, X).tolist()
    # svm_predict gives nu-SVC room for one decision value, and overruns it. C-SVC predicts in the same way.
    model.param.svm_type = 0 if model.get_svm_type() == 1 else model.get_svm_type()
    labels, _, values = svmutil.svm_predict([], rows, model, "-q")
    if model.get_svm_type() == 2:  # one class
        return Answers(labels, np.array(values)[:, 0])
    if model.get_svm_type() > 1:
        return Answers(labels, np.array(labels))
    numbers, scores, probabilities = model.get_labels(), None, None
    if len(numbers) == 2:
        scores = np.sign(numbers[0] - numbers[1]) * np.array(values)[:, 0]
    if model.is_probability_model():
        probabilities = np.array(svmutil.svm_predict([], rows, model, "-q -b 1")[2])[:, np.argsort(numbers)]
    if (label_map := path.with_name(path.name + ".labels")).exists():
        names = json.loads(label_map.read_bytes())
        labels = [names[str(int(label))] for label in labels]
    return Answers(labels, scores, probabilities)


def onnx_session(path):
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])


def by_onnxruntime(path, X):
    labels, *rest = onnx_session(path).run(None, {"X": X})
    return Answers(labels.tolist(), *rest)


_RUNNER = """
import json, runpy, sys
sys.modules.update(dict.fromkeys(["svmlab", "scipy", "sklearn", "pandas", "numba"]))
names = ("predict", "decision_function", "predict_proba")
for path, rows in json.load(sys.stdin):
    module = runpy.run_path(path)
    print(json.dumps([module[name](rows).tolist() for name in names if name in module]))
"""


def by_python_process(jobs):
    """Runs each (path, rows) in one other Python, which can import neither SVM Lab nor its other libraries."""
    request = json.dumps([(str(path), X.tolist() if isinstance(X, np.ndarray) else X) for path, X in jobs])
    done = subprocess.run([sys.executable, "-c", _RUNNER], input=request, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return [Answers(labels, *map(np.array, rest)) for labels, *rest in map(json.loads, done.stdout.splitlines())]
