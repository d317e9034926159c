"""LIBSVM's model file: its side files, and models that LIBSVM itself wrote."""

import json
import shutil
import subprocess
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from consumers import (
    AWKWARD,
    around,
    assert_same,
    blobs,
    by_libsvm,
    by_loading,
    by_onnxruntime,
    libsvm_in_one_thread,
    live,
    model_of,
)

import svmlab
from support import case
from svmlab import SvmLabError
from svmlab.engine.formats.models import load_model, save_model

svmutil = pytest.importorskip("libsvm.svmutil")

PLAIN = "svm_type c_svc\nkernel_type rbf\ngamma 0.5\nnr_class 2\ntotal_sv 2\nrho 0\nlabel 1 -1\nnr_sv 1 1\nSV\n"
PLAIN += "1 1:1 \n-1 1:-1 \n"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "m.model"


def svm_train(path, X, y, options):
    libsvm_in_one_thread()
    svmutil.svm_save_model(str(path), svmutil.svm_train(list(y), X.tolist(), f"-q {options}"))
    return load_model(path)


def with_sides():
    X, y = blobs(5)
    return model_of(X, np.array(AWKWARD)[y], scale="standard"), X


def files(path):
    return {file.name: file.read_bytes() for file in path.parent.iterdir()}


@pytest.mark.parametrize("kernel", ["-t 0", "-t 1 -d 2 -r 1", "-t 2 -g 0.7", "-t 3 -g 0.1 -r -0.2"])
@pytest.mark.parametrize(
    ("kind", "labels"),
    [("-s 0 -b 1", [1, -1]), ("-s 0 -b 1", [0, 1]), ("-s 1 -b 1", [7, -2, 30, 4]), ("-s 3 -b 1", []), ("-s 4", [])],
)
def test_models_of_svm_train_predict_as_in_libsvm(path, kind, labels, kernel):
    X, y = blobs(len(labels), width=3)
    X[::2, 2] = X[::3, 0] = 0
    model = svm_train(path, X, np.array(labels)[y] if labels else y, f"{kind} {kernel}")
    assert list(model.classes) == sorted(labels)
    X, coupled = around(X), 5e-3 if len(labels) > 2 else 2e-7
    assert_same(by_libsvm(path, X), model, X, probability_tolerance=coupled)
    save_model(model, path)
    assert_same(by_libsvm(path, X), model, X, probability_tolerance=coupled)


@pytest.mark.parametrize("order", [(0, 1, 2), (1, 2, 0), (2, 0, 1), (2, 1, 0)])
def test_a_tied_vote_goes_to_the_first_label_in_the_file(path, order):
    X, y = case("vote_tie")
    rows = np.concatenate([np.flatnonzero(y == label) for label in order])
    model, tie = svm_train(path, X[rows], y[rows], "-t 0 -c 100"), np.array([[3.5, 1.75]])
    assert by_libsvm(path, tie).labels == live(model, tie).labels == [order[0]]
    assert live(model, tie).scores.argmax() == order[0]
    for suffix, consumer in ((".json", by_loading), (".onnx", by_onnxruntime)):
        save_model(model, path.with_suffix(suffix))
        assert consumer(path.with_suffix(suffix), tie).labels == [order[0]]


def test_zero_goes_to_the_later_label_in_the_file(path):
    path.write_text(PLAIN)
    loaded = svmlab.load(path)
    assert loaded.predict([[0], [1]]).tolist() == by_libsvm(path, np.array([[0.0], [1.0]])).labels == [-1, 1]
    assert loaded.decision_function([[1]]) == pytest.approx(1 - np.exp(-2))


@pytest.mark.parametrize("kernel", ["-t 0", "-t 1", "-t 2"])
def test_features_that_no_vector_lists_count_as_in_libsvm(path, kernel):
    X, y = blobs(3)
    model = svm_train(path, np.c_[X, np.zeros(len(X))], y, kernel)
    wide = np.c_[X, np.linspace(-2, 2, len(X))]
    assert len(model.features) == 2
    assert_same(by_libsvm(path, wide), model, wide)
    assert [feature.name for feature in model.widened(3).features] == ["x1", "x2", "x3"]
    save_model(model, path.with_suffix(".json"))
    assert_same(by_loading(path.with_suffix(".json"), wide), model, wide)


def test_a_model_without_vectors_loads(path):
    X, y = case("svr_inside_tube")
    assert live(svm_train(path, X, y, "-s 3"), X).labels == pytest.approx([1.02] * len(X))


@pytest.mark.parametrize("old", ["1:", "\n", "svm_type"])
def test_indices_from_zero_windows_line_ends_and_a_bom(path, old):
    new = {"1:": "0:", "\n": "\r\n", "svm_type": "\ufeffsvm_type"}[old]
    path.write_bytes(PLAIN.replace(old, new).encode())
    assert svmlab.load(path).decision_function([[1]]) == pytest.approx(1 - np.exp(-2))


@pytest.mark.parametrize("options", ["-s 2 -n 0.2", "-s 2 -t 0", "-s 2 -t 1 -r 1 -b 1"])
def test_a_one_class_model_predicts_as_libsvm_does(path, options):
    X, y = blobs(2)
    model, points = svm_train(path, X, y, options), around(X)[len(X) :]
    assert_same(by_libsvm(path, points), model, points)
    assert type(svmlab.load(path)) is svmlab.OneClassSVM and set(svmlab.load(path).predict(points)) == {-1, 1}


def test_a_model_with_a_precomputed_kernel_is_refused(path):
    path.write_text(PLAIN.replace("rbf", "precomputed"))
    with pytest.raises(SvmLabError, match="precomputed"):
        load_model(path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("1 1:1 ", "1 2000000000:1", "2,000,000,000 columns"),
        ("total_sv 2", "total_sv 2000000000", "limit"),
        ("nr_class 2", "nr_class 60000", "from 2 to 64"),
        ("nr_class 2", "nr_class 1", "from 2 to 64"),
        ("1:-1 \n", "1:-1", "ends early"),
        ("1:-1 \n", "1:-1\n1 1:2\n", "more than the 2"),
        ("1:1 ", "2:1 1:1", "line 10"),
        ("1:1 ", "1:1,5", "line 10"),
        ("rho 0", "rho nan", "finite"),
        ("gamma 0.5\n", "", "gamma"),
        ("label 1 -1", "label 1 1", "repeated"),
        ("nr_sv 1 1", "nr_sv 1 2", "add up"),
        ("SV\n", "probA 1\nSV\n", "probB"),
        ("svm_type c_svc", "solver_type L2R_LR", "not a LIBSVM model"),
    ],
)
def test_faults_are_named_before_memory_is_spent(path, old, new, message, monkeypatch):
    path.write_text(PLAIN.replace(old, new))
    monkeypatch.setattr("svmlab.engine.base.limits.FILE_BYTES", 2**16)  # reading a file reserves this much
    tracemalloc.start()
    try:
        with pytest.raises(SvmLabError, match=message):
            load_model(path)
        assert tracemalloc.get_traced_memory()[1] < 5_000_000
    finally:
        tracemalloc.stop()


def test_a_linear_machine_is_its_w(path):
    save_model(model_of(*case("offset_linear"), kernel="linear", C=10), path)
    exported = svmutil.svm_load_model(str(path))
    assert exported.get_sv_coef() == [(-1.0,)]
    assert exported.get_SV() == [pytest.approx({1: 1, 2: 0})]


def test_vectors_keep_every_digit_and_stand_under_their_own_class(path):
    X, y = blobs(4)
    model = model_of(X, y)
    save_model(model, path)
    exported = svmutil.svm_load_model(str(path))
    assert [[row[1], row[2]] for row in exported.get_SV()] == model.vectors.tolist()
    assert exported.nSV[:4] == np.bincount(y[model.support]).tolist()


def test_side_files_hold_labels_and_scaling(path):
    model, X = with_sides()
    save_model(model, path)
    assert list(json.loads(files(path)["m.model.labels"]).values()) == sorted(AWKWARD)
    assert files(path)["m.model.range"].startswith(b"x\n-1 1\n1 ")
    for name, content in files(path).items():
        (path.parent / name).write_bytes(content.replace(b"\n", b"\r\n"))
    assert_same(by_loading(path, X), model, X)
    assert svmlab.load(path).scale == "standard"
    path.with_name("m.model.info").unlink()
    assert_same(by_loading(path, X), model, X)


@pytest.mark.parametrize("side", ["m.model.range", "m.model.labels"])
def test_a_lost_or_changed_side_file_is_never_passed_over(path, side):
    save_model(with_sides()[0], path)
    path.with_name(side).write_bytes(files(path)[side].replace(b"1", b"2"))
    with pytest.raises(SvmLabError, match=f"{side} was changed"):
        load_model(path)
    path.with_name(side).unlink()
    with pytest.raises(SvmLabError, match=f"needs {side}"):
        load_model(path)


def test_a_new_export_removes_the_side_files_of_the_old(path):
    save_model(with_sides()[0], path)
    save_model(model_of(*blobs(2)), path)
    assert sorted(files(path)) == ["m.model", "m.model.info"]


def test_a_users_own_range_file_is_neither_used_nor_removed(path):
    path.with_name("m.model.range").write_text("x\n-1 1\n1 0 9\n2 0 9\n")
    X, y = blobs(2)
    save_model(model := model_of(X, y), path)
    assert "m.model.range" in files(path)
    assert_same(by_loading(path, X), model, X)


def test_side_files_are_ignored_once_svm_train_overwrites_the_model(path):
    save_model(with_sides()[0], path)
    X, y = blobs(5, width=3)
    model = svm_train(path, X, y, "")
    assert model.classes == (0, 1, 2, 3, 4)
    assert model.scaling.is_identity
    assert len(model.features) == 3


@pytest.mark.parametrize("failing", range(1, 9))
@pytest.mark.parametrize("scale", ["none", "minmax"])
def test_a_failure_at_any_rename_leaves_the_old_files(path, monkeypatch, failing, scale):
    save_model(with_sides()[0], path)
    before, calls, rename = files(path), [], Path.replace

    def replace(source, target):
        calls.append(target)
        if path not in calls[:-1] and (len(calls) == failing or target == path):
            raise PermissionError(13, "Permission denied")
        return rename(source, target)

    monkeypatch.setattr(Path, "replace", replace)
    with pytest.raises(SvmLabError, match="Permission denied"):
        save_model(model_of(*blobs(2), scale=scale), path)
    assert files(path) == before


@pytest.mark.skipif(not shutil.which("svm-scale"), reason="LIBSVM's programs are not installed")
def test_svm_scale_and_svm_predict_take_the_export(path):
    model, X = with_sides()
    save_model(model, path)
    path.with_name("data").write_text("".join(f"0 1:{a!r} 2:{b!r}\n" for a, b in X.tolist()))
    with path.with_name("scaled").open("w") as scaled:
        subprocess.run(["svm-scale", "-r", "m.model.range", "data"], cwd=path.parent, stdout=scaled, check=True)
    subprocess.run(["svm-predict", "-q", "scaled", "m.model", "out"], cwd=path.parent, check=True)
    labels = json.loads(files(path)["m.model.labels"])
    assert [labels[word] for word in files(path)["out"].decode().split()] == live(model, X).labels


def test_a_model_from_svm_train_takes_data_with_a_feature_that_its_vectors_lack(tmp_path):
    trained = svmutil.svm_train([1, 1, -1, -1], [{1: 1.0}, {1: 2.0}, {1: -1.0}, {1: -0.5}], "-q -g 0.5")
    svmutil.svm_save_model(str(tmp_path / "m.model"), trained)
    (tmp_path / "wide.libsvm").write_text("1 1:1 2:0.7\n-1 1:-1 2:1.5\n")
    *_, expected = svmutil.svm_predict([1, -1], [{1: 1.0, 2: 0.7}, {1: -1.0, 2: 1.5}], trained, "-q")
    model = svmlab.load(tmp_path / "m.model")
    for X in ([[1, 0.7], [-1, 1.5]], svmlab.read_data(tmp_path / "wide.libsvm")):
        np.testing.assert_allclose(model.decision_function(X), np.ravel(expected), atol=1e-7)
