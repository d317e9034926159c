"""`--nu`, `--task novelty`, `--weights` and the squared hinge, with scikit-learn as the reference."""

import json

import numpy as np
import pytest
from sklearn import svm

import svmlab
from problems import blobs
from svmlab.cli import main

X, y = blobs(0, apart=2)
WEIGHTS = np.arange(len(y)) % 5


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, header, table in (
        ("classes", "a,b,label", np.c_[X, y]),
        ("values", "a,b,target", np.c_[X, np.sin(X[:, 0])]),
        ("points", "a,b", X),
        ("weighted", "a,w,b,label", np.c_[X[:, 0], WEIGHTS, X[:, 1], y]),
        ("repeated", "a,b,label", np.c_[X, y].repeat(WEIGHTS, axis=0)),
    ):
        np.savetxt(f"{name}.csv", table, delimiter=",", header=header, comments="", fmt="%.17g")

    def run(line, status=0):
        try:
            code = main(line.split())
        except SystemExit as stop:
            code = stop.code
        out, err = capsys.readouterr()
        assert code == status, err
        return err if status else json.loads(out) if "--json" in line else out

    return run


def test_nu_reports_the_c_that_gives_the_same_model(run):
    report = run("train classes.csv --kernel linear --nu 0.35 --json --cv 3")
    (bounds,) = report["nu_bounds"]
    assert bounds["margin_errors"] <= report["nu"] == 0.35 <= bounds["support_vectors"]
    for reference in (svm.NuSVC(nu=0.35, kernel="linear", tol=1e-9), svm.SVC(C=report["C"], kernel="linear", tol=1e-9)):
        np.testing.assert_allclose(report["coef"], reference.fit(X, y).coef_, atol=1e-4)
    text = run("train classes.csv --kernel linear --nu 0.35")
    assert f"C = {report['C']:.6g}" in text and f"margin errors {bounds['margin_errors']:.2%} <= nu = 0.35 <=" in text


def test_nu_finds_epsilon_and_is_left_alone_by_tuning(run):
    report = run("train values.csv --nu 0.3 --auto --json")
    assert report["nu"] == 0.3 and f"epsilon = {report['epsilon']:.6g}" in run("train values.csv --nu 0.3 --auto")
    tuned = run("train classes.csv --nu 0.4 --tune --cv 2 --json")
    assert tuned["nu"] == 0.4 and tuned["tuned"].keys() == {"scale", "gamma"}


def test_novelty_trains_on_every_column_and_predicts(run):
    report = run("train points.csv --task novelty --nu 0.2 --gamma 0.5 --json -o m.json")
    assert (report["features"], report["target"], report["C"]) == (2, None, None) and report["outliers"] <= 0.2
    assert "Training outliers" in run("train classes.csv --task novelty --auto")
    predicted = np.loadtxt(run("predict m.json points.csv --decision").splitlines(), delimiter=",", skiprows=1)
    expected = svm.OneClassSVM(nu=0.2, gamma=0.5, tol=1e-9).fit(X).decision_function(X)
    np.testing.assert_allclose(predicted[:, 1], expected, atol=1e-4)
    assert np.array_equal(predicted[:, 0], svmlab.load("m.json").predict(X))
    assert "Novelty detection has none" in run("predict m.json points.csv --probability", 2)


@pytest.mark.parametrize("flags", ["--lambda 0.01", "--nu 0.4 --scale standard", "--loss squared_hinge --auto"])
def test_a_weight_is_a_number_of_repeats(run, flags):
    weighted = run(f"train weighted.csv --weights w --json -o m.json {flags}")
    repeated = run(f"train repeated.csv --json {flags}")
    assert weighted["total_weight"] == repeated["rows"]
    for key in ("C", "lambda", "objective", "accuracy", "intercept"):
        assert weighted[key] == pytest.approx(repeated[key], rel=1e-5)
    assert run("predict m.json weighted.csv") == run("predict m.json classes.csv")
    assert "of the total weight" in run(f"train weighted.csv --weights w --cv 2 {flags}")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("classes.csv --nu 0.3 --C 2", "--nu takes the place of --C"),
        ("classes.csv --nu 0.3 --lambda 2", "--nu takes the place of --lambda"),
        ("values.csv --nu 0.3 --epsilon 1", "--nu takes the place of --epsilon"),
        ("classes.csv --nu 0.3 --hard-margin", "hard margin allows none"),
        ("classes.csv --nu 0.3 --loss squared_hinge", "needs the hinge loss"),
        ("classes.csv --nu 0.3 --solver pegasos", "solver of the dual"),
        ("classes.csv --nu 1.5", "up to 1"),
        ("classes.csv --nu 0.9 --class-weight 1=4", "largest that works is 0.4"),
        ("values.csv --loss squared_hinge", "is for classes"),
        ("points.csv --task novelty --C 2", "has no C"),
        ("points.csv --task novelty --probability", "novelty detection has none"),
        ("points.csv --task novelty --cv 3", "cannot be cross-validated"),
        ("points.csv --task novelty --tune", "cannot be cross-validated or tuned"),
        ("classes.csv --weights a", "weight"),
        ("classes.csv --kernel precomputed", "only in Python"),
    ],
)
def test_a_clash_is_explained(run, line, words):
    assert words in run(f"train {line}", 2)


def test_the_default_nu_of_novelty_and_a_threshold_are_pointed_out(run, capsys):
    assert "up to 50% of the training rows" in " ".join(run("train points.csv --task novelty --json")["notes"])
    assert "--nu" not in " ".join(run("train points.csv --task novelty --nu 0.5 --json")["notes"])
    run("train classes.csv --threshold -0.5 -o m.json")
    assert main(["predict", "m.json", "points.csv", "--decision"]) == 0
    assert "predicts '1' where the decision value is at least -0.5" in capsys.readouterr().err
