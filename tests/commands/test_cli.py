import csv
import json
import os
import select
import signal
import subprocess
import sys

import numpy as np
import pytest

from problems import blobs
from support import CASES, TESTS, case
from svmlab import SVC, load
from svmlab.cli import main
from svmlab.commands.flags import RETRAINED

OVERLAP = CASES / "overlap40.csv"
SVMLAB = [sys.executable, "-m", "svmlab"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and a pseudo-terminal")


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *words: (main(list(map(str, words))), *capsys.readouterr())


def report(run, *words):
    status, out, _ = run("train", *words, "--json")
    assert status == 0
    return json.loads(out, parse_constant=pytest.fail)


def test_the_report(run):
    found = report(run, CASES / "two_points.csv", "--kernel", "linear")
    assert (found["objective"], found["dual_objective"], found["coef"]) == (0.5, -0.5, [[1, 0]])
    assert found["converged"] and (found["support_vectors"], found["accuracy"]) == (2, 1)
    assert report(run, OVERLAP, "--solver", "pegasos")["duality_gap"] is None
    assert report(run, CASES / "xor.csv", "--C", "inf")["C"] is None
    line = report(run, CASES / "svr_line.csv", "--task", "regress", "--kernel", "linear", "--C", 100, "--epsilon", 0.5)
    X, y = case("svr_line")
    assert line["rmse"] == pytest.approx(np.sqrt(np.mean((1.75 * X[:, 0] + 1.5 - y) ** 2)))


def test_flags_reach_the_model(run):
    found = report(
        run, OVERLAP, "--lambda", "0,005", "--class-weight", "-1=3", "--coef0", "-1e-3", "--no-fit-intercept"
    )
    expected = SVC(C=2.5, class_weight={-1: 3}, fit_intercept=False).fit(*case("overlap40"))
    assert found["objective"] == pytest.approx(expected.objective_)


def test_cross_validation_with_a_fold_for_each_row_is_leave_one_out(run):
    X, y = case("overlap40")
    right = [SVC(gamma=1).fit(np.delete(X, i, 0), np.delete(y, i)).score(X[[i]], y[[i]]) for i in range(40)]
    assert report(run, OVERLAP, "--gamma", 1, "--cv", 40)["cv"]["mean"] == pytest.approx(np.mean(right))


def test_warnings_go_to_standard_error(run):
    status, out, err = run("train", OVERLAP, "--kernel", "sigmoid", "--gamma", 1, "--cv", 2)
    assert status == 0 and "indefinite" in err and "no certificate" in out and "Optimal" not in out


def test_predict(run):
    assert "Optimal" in run("train", OVERLAP, "--probability", "-o", "m.json")[1]
    header, *rows = csv.reader(run("predict", "m.json", OVERLAP, "--decision", "--probability")[1].splitlines())
    model, X = load("m.json"), case("overlap40")[0]
    assert header == ["prediction", "decision", "probability_-1", "probability_1"]
    expected = np.column_stack([model.predict(X), model.decision_function(X), model.predict_proba(X)])
    np.testing.assert_allclose(np.array(rows, dtype=float), expected)


def test_predict_takes_every_row_and_keeps_text_as_text(run, tmp_path):
    (tmp_path / "d.csv").write_text('a,label\n0,=1+1\n1,=1+1\n5,"é, b"\n6,"é, b"\n7,\n', encoding="utf-8")
    run("train", "d.csv", "-o", "m.json")
    rows = list(csv.reader(run("predict", "m.json", "d.csv")[1].splitlines()))
    assert rows[1:] == [["'=1+1"]] * 2 + [["é, b"]] * 3


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["trian", OVERLAP], "no file or command"),
        (["absent.csv"], "no file or command"),
        (["--frobnicate"], "unrecognized"),
        (["train"], "DATA"),
        (["train", "absent.csv"], "Cannot read"),
        (["train", "absent.csv", "-o", "m.txt"], "suffix"),
        (["train", OVERLAP, "-o", "absent/m.json"], "no folder"),
        (["train", OVERLAP, "--C", "-1"], "above 0"),
        (["train", OVERLAP, "--C", "1,000"], "meant as"),
        (["train", OVERLAP, "--C", "1", "--lambda", "1"], "one of them"),
        (["train", OVERLAP, "--kernel", "rbf +\n?"], "character 7"),
        (["train", OVERLAP, "--kernel", "linear", "--C", "inf"], "not separable"),
        (["train", OVERLAP, "--task", "regress", "--C", "inf"], "regression"),
        (["train", OVERLAP, "--cv", "41"], "40 folds"),
        (["train", OVERLAP, "--class-weight", "9=2"], "classes are"),
        (["train", CASES / "single_class.csv"], "second class"),
        (["predict", OVERLAP, OVERLAP], "model"),
    ],
)
def test_bad_input_is_one_line_and_status_2(run, words, message):
    status, out, err = run(*words)
    assert (status, out, err.count("\n")) == (2, "", 1) and message in err


@pytest.mark.parametrize("words", [["--version"], ["--help"], ["train", "--help"], ["predict", "-h"]])
def test_help_and_version(run, words):
    status, out, _ = run(*words)
    assert status == 0 and "svmlab" in out


@posix
def test_a_closed_pipe_is_quiet():
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*SVMLAB, "train", OVERLAP], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")


@posix
def test_a_long_fit_shows_a_bar_and_stops_at_ctrl_c(tmp_path):
    import termios

    np.savetxt(tmp_path / "d.csv", np.column_stack(blobs(0)), delimiter=",", header="a,b,label", comments="")
    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    words = ["train", "d.csv", "--solver", "pegasos", "--max-iter", "1e12", "-o", "m.json"]
    # A shell starts its background jobs with SIGINT ignored.
    process = subprocess.Popen(
        [*SVMLAB, *words],
        stderr=terminal,
        cwd=tmp_path,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        shown = b""
        while b"%|" not in shown and select.select([screen], [], [], 60)[0]:
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
        while select.select([screen], [], [], 0)[0]:
            shown += os.read(screen, 4096)
    finally:
        process.kill()
        os.close(screen)
        os.close(terminal)
    assert b"Training" in shown and b"Traceback" not in shown and not (tmp_path / "m.json").exists()


def test_a_document_trains_under_its_own_settings_and_is_no_table(run):
    document = TESTS / "frozen" / "documents" / "regression-1.svmlab"
    status, out, _ = run("train", document, "--json", "--C", "3", "-o", "m.json")
    report = json.loads(out)
    assert (status, report["task"], report["C"], report["rows"]) == (0, "regress", 3, 8)
    assert report["kernel"] == "rbf(gamma=0.5) + 0.1*linear"
    status, _, error = run("predict", "m.json", document)
    assert status == 2 and "is an SVM Lab document" in error


def test_a_lab_trains_on_the_points_of_a_saved_model_and_says_so(run):
    model = SVC(C=3, gamma=0.5).fit(*case("overlap40"))
    model.save("m.json")
    status, out, err = run("lab", "losses", "m.json")
    found = json.loads(out)
    assert (status, err) == (0, f"svmlab: note: {RETRAINED}\n") and len(found["rows"]) == len(model.support_)
    assert found["machines"]["hinge"]["intercept"] == pytest.approx(model.intercept_[0], abs=1e-2)
    document = TESTS / "frozen" / "documents" / "loaded-1.svmlab"
    for flags in ([], ["--C", 2]):
        assert run("lab", "losses", document, *flags)[::2] == (0, err)
