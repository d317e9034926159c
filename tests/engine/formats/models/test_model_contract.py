"""Every model format, run by its real consumer, predicts as the live model does, or refuses."""

import functools
import subprocess
import sys
from dataclasses import replace

import consumers
import numpy as np
import pytest
from consumers import AWKWARD, around, assert_same, blobs, model_of, weighted

from support import case
from svmlab import SvmLabError
from svmlab.engine.base.task import Task
from svmlab.engine.formats.models import MODEL_FORMATS, load_model, save_model
from svmlab.engine.kernels import KERNELS

CONSUMERS = {".json": consumers.by_loading, ".model": consumers.by_libsvm, ".onnx": consumers.by_onnxruntime}
EXPRESSIONS = [
    "0.3*rbf + poly(degree=2, coef0=1)*laplacian(gamma=0.2) + 1.5",
    "rbf - (0.1*linear - 0.2*(rbf(gamma=2) + 1))",
    "linear*0.1 + outer(x1*x2 - (x1 - 2)/(3*(1 + x2^2))) + outer(2)",
    "warp(rbf, -x1^2, sin(x2), cos(x1), tanh(x1), (-2)^2, 2^-x2)",
    "warp(warp(linear, exp(x1/9), (x2^2)^0.5), log(1 + abs(x1)), sqrt(abs(x2))) * 3",
    "bilinear([[2, 1], [1, 2]])",
    "2",
    "a·b + ‖a‖² ‖b‖²",
    "rbf + outer(x1/sin(pi)/1e16 + 1/(1/0))",
    "exp(a·b/9)/(1 + ||a-b||^2) + 2 exp(-||a-b||) + (rbf + 1)^2^1 + (1 + ||a-b||_1^0.5)^-1.5",
    "cos(||a-b||/9)*(1/(2 + tanh(||a-b||))) + log(2 + abs(a·b))/sqrt(3 + sin(ab)) - ((1 - ab/9)^2)^0.75",
    "rbf + outer(" + "1/" * 240 + "2)",
]


def dense(model):
    """As another loss would give: a coefficient for each point in each machine, and fixed sigmoids."""
    coef = np.random.default_rng(0).normal(size=model.coef.shape)
    return replace(model, coef=coef, sigmoids=np.tile([-2.0, 0.0], (len(coef), 1)))


def relabelled(labels):
    X, y = blobs(len(labels))
    return X, np.array(labels)[y]


def out_of_order(classes, order, **settings):
    """Whole-number machines, so that f = 0 and tied votes are common and exact."""
    model = model_of(*blobs(classes), kernel="linear", fit_intercept=False, **settings)
    random = np.random.default_rng(3)
    weights = random.choice([-1.0, 1.0, 2.0], size=model.weights.shape)
    grid = np.mgrid[-3:4, -3:4].reshape(2, -1).T.astype(float)
    return replace(model, weights=weights, bias=np.arange(len(weights)) % 2.0, tie_order=order), grid


def trained(data, change=lambda model: model, **settings):
    return lambda: (change(model_of(*data, **settings)), around(data[0]))


MODELS = {
    **{name: trained(blobs(2), kernel=name, gamma=0.3, coef0=0.1) for name in KERNELS},
    **{f"{name}, regression": trained(blobs(0), kernel=name, task="regress", scale="minmax") for name in KERNELS},
    **{f"expression {i}": trained(blobs(3), kernel=text, gamma=0.4) for i, text in enumerate(EXPRESSIONS)},
    **{
        f"{strategy}, {kernel}": trained(blobs(4), kernel=kernel, multiclass=strategy, probability=True, scale=scale)
        for strategy in ("ovo", "ovr", "ecoc")
        for kernel, scale in (("linear", "standard"), ("rbf", "minmax"))
    },
    "ecoc, random code": trained(blobs(7), multiclass="ecoc"),
    "two classes named ovr": trained(blobs(2), multiclass="ovr", probability=True),
    "named kernel with parameters": trained(blobs(2), kernel="poly(degree=2, gamma=0.7, coef0=3)", gamma=9),
    "polynomial formula": trained(blobs(2), kernel="(1 + a·b)^2"),
    "Gaussian formula": trained(blobs(3), kernel="exp(-‖x - z‖²/2σ²)", gamma=0.7),
    "sigmoid formula": trained(blobs(2), kernel="tanh(<a,b>/9 - 1)"),
    "linear formula": trained(blobs(2), kernel="a'b"),
    "many features": trained(blobs(3, rows=200, width=40), scale="standard"),
    "one feature": trained(blobs(2, width=1), scale="standard"),
    "constant feature": trained((np.c_[blobs(2)[0], np.zeros(60)], blobs(2)[1]), scale="standard"),
    "no bias": trained(blobs(3), fit_intercept=False),
    "online solver": trained(blobs(3), solver="pegasos", kernel="linear", max_iter=500),
    "dense coefficients": trained(blobs(4), dense),
    "awkward labels": trained(relabelled(AWKWARD)),
    "fractional labels": trained(relabelled([0.2, 0.7])),
    "true and false": trained(relabelled([False, True])),
    "labels past 32 bits": trained(relabelled([-5, 2**31, 2**40])),
    "offset_linear": trained(case("offset_linear"), kernel="linear", C=10),
    "offset_linear, rbf": trained(case("offset_linear"), gamma=0.5, C=10),
    "onnx_offset": trained(case("onnx_offset"), gamma=1, C=10),
    "onnx_offset, scaled": trained(case("onnx_offset"), gamma=1, C=10, scale="standard"),
    "svr_inside_tube": trained(case("svr_inside_tube"), task="regress", kernel="linear"),
    "svr_inside_tube, rbf": trained(case("svr_inside_tube"), task="regress"),
    "vote_tie": lambda: (model_of(*case("vote_tie"), kernel="linear", C=100), np.array([[3.5, 1.75], [6, 0]])),
    "exact ties": lambda: out_of_order(4, None),
    "exact ties of two": lambda: out_of_order(2, None),
    "exact ties, reordered": lambda: out_of_order(4, np.array([2, 0, 3, 1]), probability=True),
    "threshold": trained(blobs(2), threshold=0.6, probability=True, scale="standard"),
    "threshold, linear": trained(relabelled(["no", "yes"]), threshold=-1.3, kernel="linear", loss="deviance"),
    "threshold, exact ties": lambda: out_of_order(2, None, threshold=2),
    "threshold, exact ties, reordered": lambda: out_of_order(2, np.array([1, 0]), threshold=-2, probability=True),
    "threshold without effect": trained(blobs(3), threshold=0.6),
    "exact ties of two, reordered": lambda: out_of_order(2, np.array([1, 0]), probability=True),
    "nu": trained(blobs(2), nu=0.3, probability=True),
    "nu, three classes": trained(blobs(3), nu=0.4, kernel="linear", scale="standard"),
    "nu, regression": trained(blobs(0), task="regress", nu=0.3),
    "one class": trained(blobs(2), task="novelty", nu=0.2, scale="standard"),
    "one class, linear": trained(blobs(2), task="novelty", kernel="linear"),
    "one class, polynomial": trained(blobs(2), task="novelty", kernel="poly", coef0=1, scale="minmax"),
    "squared hinge": trained(blobs(3), loss="squared_hinge"),
    "weights": lambda: (model_of(weighted(blobs(3)), scale="standard"), around(blobs(3)[0])),
    "weights, one class": lambda: (model_of(weighted(blobs(2), Task.NOVELTY), task="novelty"), around(blobs(2)[0])),
    "broken ties": lambda: out_of_order(4, None, break_ties=True),
}
NOT_IN_LIBSVM = ("broken ties", "laplacian", "expression", "ovr,", "ecoc,")
# LIBSVM's file has no origin, so w.x cancels at 1.7e9; and a range is as coarse as doubles are at 5e6.
LIBSVM_TOLERANCES = {"offset_linear": 1e-6, "onnx_offset, scaled": 1e-9}


@functools.cache
def example(name):
    return MODELS[name]()


@pytest.fixture(scope="module")
def python_answers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("modules")
    jobs = [(folder / f"m{i}.py", example(name)[1]) for i, name in enumerate(MODELS)]
    for name, (path, _) in zip(MODELS, jobs, strict=True):
        save_model(example(name)[0], path)
    return dict(zip(MODELS, consumers.by_python_process(jobs), strict=True))


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("suffix", MODEL_FORMATS)
def test_the_consumer_predicts_as_the_live_model(suffix, name, tmp_path, request):
    model, X = example(name)
    path = tmp_path / f"m{suffix}"
    if suffix == ".model" and name.startswith(NOT_IN_LIBSVM):
        with pytest.raises(SvmLabError, match=r"\.json, \.onnx or \.py"):
            save_model(model, path)
        assert not list(tmp_path.iterdir())
        return
    save_model(model, path)
    answers = request.getfixturevalue("python_answers")[name] if suffix == ".py" else CONSUMERS[suffix](path, X)
    if suffix == ".model" and model.threshold:  # LIBSVM's own threshold is always 0
        answers = answers._replace(scores=answers.scores + model.threshold)
    tolerance = LIBSVM_TOLERANCES.get(name, 1e-10) if suffix == ".model" else 1e-10
    # LIBSVM clips at 1e-7, and couples more than two classes by an iteration that stops at 0.005 / k.
    coupled = suffix == ".model" and (5e-3 if len(model.classes) > 2 else 2e-7)
    assert_same(answers, model, X, tolerance, coupled)
    if MODEL_FORMATS[suffix].load:
        assert_same(consumers.by_loading(path, X), model, X, tolerance)
        assert (load_model(path).classes, load_model(path).features) == (model.classes, model.features)
        assert load_model(path).threshold == model.threshold
        assert (load_model(path).task, load_model(path).settings.nu) == (model.task, model.settings.nu)


def test_the_cases_have_their_known_answers():
    assert consumers.live(*example("vote_tie")).labels == [0, 1]
    assert consumers.live(*example("svr_inside_tube, rbf")).labels == pytest.approx(
        [1.02] * len(example("svr_inside_tube")[1])
    )
    model, X = example("exact ties, reordered")
    assert (model.decision_values(X) == 0).any()
    assert consumers.live(model, X).labels != consumers.live(replace(model, tie_order=None), X).labels
    assert consumers.live(model, X).scores.argmax(axis=1).tolist() == consumers.live(model, X).labels


@pytest.mark.parametrize("suffix", MODEL_FORMATS)
def test_a_full_disk_leaves_the_old_files_whole(suffix, tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    save_model(example("awkward labels")[0], tmp_path / f"m{suffix}")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(SvmLabError, match=rf"Cannot write .*m\{suffix}.*No space"):
        save_model(example("ovo, rbf")[0], tmp_path / f"m{suffix}")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("suffix", MODEL_FORMATS)
def test_a_missing_folder_is_named(suffix, tmp_path):
    with pytest.raises(SvmLabError, match=r"Cannot write .*absent"):
        save_model(example("rbf")[0], tmp_path / "absent" / f"m{suffix}")


def test_listing_the_formats_does_not_import_onnx():
    code = "import sys; from svmlab.engine.formats.models import MODEL_FORMATS as F; print(*F, 'onnx' in sys.modules)"
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert printed.split() == [".json", ".model", ".onnx", ".py", "False"]
