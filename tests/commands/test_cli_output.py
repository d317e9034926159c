"""A command that cannot write all of its output says so in one line, and fails."""

import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from support import CASES, case
from svmlab import SVC, SVR, load
from svmlab.cli import main
from svmlab.engine.document.create import from_model
from svmlab.engine.formats.documents import save_document
from svmlab.engine.formats.models import load_model

OVERLAP = str(CASES / "overlap40.csv")
REGRESSION = str(CASES / "faults" / "regress_probability.svmlab")
FULL = Path("/dev/full")
needs_full_device = pytest.mark.skipif(not FULL.exists(), reason="needs /dev/full")


@pytest.fixture(autouse=True)
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    SVC().fit(*case("overlap40")).save("m.json")


def full_stream(buffered):
    return io.TextIOWrapper(FULL.open("wb", buffering=-1 if buffered else 0), "utf-8", write_through=not buffered)


@needs_full_device
@pytest.mark.parametrize("buffered", [True, False])
@pytest.mark.parametrize(
    "words",
    [
        ["--help"],
        ["--version"],
        ["train", "--help"],
        ["train", OVERLAP, "--solver", "smo", "--max-iter", "1"],
        ["train", OVERLAP, "--json"],
        ["predict", "m.json", OVERLAP],
        ["lab"],
        ["lab", "representer", OVERLAP],
    ],
    ids=lambda words: " ".join(Path(word).name for word in words),
)
def test_standard_output_on_a_full_disk(words, buffered, capsys, monkeypatch):
    with full_stream(buffered) as stream, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", stream)
        status = main(words)
    err = capsys.readouterr().err
    assert (status, err.count("\n")) == (2, 1) and "No space left" in err


@needs_full_device
def test_a_warning_that_cannot_be_written_is_a_failure(monkeypatch):
    with full_stream(buffered=True) as stream, monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", stream)
        assert main(["train", OVERLAP, "--solver", "smo", "--max-iter", "1"]) == 2


def test_closed_streams(capsys, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", None)
        assert main(["lab"]) == 2
    assert "closed" in capsys.readouterr().err
    Path("new.csv").write_text("1,2\n")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", None)
        assert main(["predict", "m.json", "new.csv"]) == 0
    assert len(capsys.readouterr().out.splitlines()) == 2  # no note among the predictions


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on the size of files")
def test_a_short_write_to_unbuffered_output():
    SVC(kernel="linear").fit(*case("overlap40")).save("m.json")
    program = (
        "import resource, sys; from svmlab.cli import main; "
        "resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)); sys.exit(main())"
    )
    with Path("out.csv").open("wb") as out:
        words = [sys.executable, "-B", "-u", "-c", program, "predict", "m.json", OVERLAP, "--decision"]
        done = subprocess.run(words, stdout=out, stderr=subprocess.PIPE, text=True, check=False)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1) and "incomplete" in done.stderr


@pytest.mark.parametrize("name", ["m.json", "m.model", "m.py"])
def test_a_model_file_on_a_full_disk(name, capsys, monkeypatch, tmp_path):
    def fail(_):
        raise OSError(28, "No space left on device")

    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    monkeypatch.setattr(os, "fsync", fail)
    assert main(["train", OVERLAP, "-o", name]) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1) and f"Cannot write {name}" in err and "No space left" in err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_regression_ignores_a_document_s_settings_for_classes(capsys):
    from sklearn import svm

    stored = json.loads(Path(REGRESSION).read_text())
    stored["settings"] |= {"hard_margin": True, "multiclass": "ecoc", "class_weight": [["A", 5]]}
    Path("more.svmlab").write_text(json.dumps(stored))
    X, y = [[x] for x in stored["columns"][0]], stored["columns"][1]
    expected = svm.SVR(C=10, gamma=0.5, tol=1e-8).fit(X, y)
    for document, output in ((REGRESSION, "m.json"), ("more.svmlab", "m.model")):
        assert main(["train", document, "--json", "--cv", "2", "-o", output]) == 0
        assert json.loads(capsys.readouterr().out)["r2"] == pytest.approx(expected.score(X, y), abs=1e-3)
        assert isinstance(load(output), SVR)
        assert load(output).predict(X) == pytest.approx(expected.predict(X), abs=5e-3)


@pytest.mark.parametrize("command", [["train"], ["lab", "representer"]])
def test_flags_that_do_not_apply_to_a_document_get_a_note(command, capsys):
    assert main([*command, REGRESSION, "--probability", "--target", "x1"]) == 0
    err = capsys.readouterr().err
    assert "Ignored --probability" in err and "Ignored --target" in err


def test_a_change_of_task_names_the_new_target(capsys):
    assert main(["train", REGRESSION, "--task", "classify"]) == 0
    assert "the target is 'label'" in capsys.readouterr().err


def test_training_on_a_saved_model_s_support_vectors_says_so(capsys):
    save_document(from_model(load_model("m.json")), "loaded.svmlab")
    for words in (["train", "loaded.svmlab"], ["lab", "representer", "m.json", "--C", "2"]):
        assert main(words) == 0
        assert capsys.readouterr().err.count("It is not the saved model") == 1
