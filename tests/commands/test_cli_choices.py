"""`--auto`, `--tune`, `--threshold`, and the warnings about settings that do not suit the data."""

import csv
import json
from argparse import Namespace

import numpy as np
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.model_selection import PredefinedSplit, cross_val_score

import svmlab
from support import CASES, TESTS, case, shared
from svmlab.cli import main
from svmlab.commands.flags import apply_flags
from svmlab.engine.base.task import Task
from svmlab.engine.data.training_set import TrainingSet
from svmlab.engine.document.create import from_dataset, from_model
from svmlab.engine.document.tuning import tune_document
from svmlab.engine.formats.documents import save_document
from svmlab.engine.formats.models import load_model
from svmlab.engine.runtime.work import run_to_completion
from svmlab.engine.svm.validation import assign_folds

UNSCALED, PRICES = CASES / "faults" / "unscaled.csv", CASES / "faults" / "svr_large_target.csv"
OVERLAP = CASES / "overlap40.csv"


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *words: (main(list(map(str, words))), *capsys.readouterr())


@pytest.fixture
def train(run):
    def report(*words):
        status, out, err = run("train", *words, "--json")
        assert status == 0, err
        return json.loads(out)

    return report


@pytest.mark.parametrize(("path", "cause"), [(UNSCALED, "--scale standard"), (PRICES, "--C 90000")])
def test_the_defaults_warn_and_auto_mends_it(run, train, path, cause):
    status, _, err = run("train", path)
    assert status == 0 and "svmlab: warning: " in err and "--auto" in err and cause in err
    mended = train(path, "--auto")
    assert not mended["warnings"] and mended.get("accuracy", mended.get("r2")) > 0.8


@pytest.mark.parametrize("path", [UNSCALED, PRICES, OVERLAP])
def test_auto_chooses_as_the_window_does(train, path):
    train(path, "--auto", "-o", "m.json")
    model, window = svmlab.load("m.json"), from_dataset(svmlab.read_data(path), all_columns=True)[0].settings
    names = model.get_params().keys() & {"scale", "gamma", "C", "epsilon"}
    assert {name: getattr(model, name) for name in names} == {name: getattr(window, name) for name in names}


def test_a_flag_overrides_auto_and_auto_overrides_a_document(train):
    found = train(UNSCALED, "--auto", "--lambda", 0.005, "--scale", "minmax")
    assert (found["C"], found["scale"]) == (5, "minmax")
    save_document(from_dataset(svmlab.read_data(UNSCALED), scale="none", C=7)[0], "d.svmlab")
    assert train("d.svmlab", "--auto")["objective"] == pytest.approx(train(UNSCALED, "--auto")["objective"])


@pytest.mark.parametrize(
    ("name", "flags", "least"), [("penguins.csv", ["--target", "species"], 0.97), ("Heart.csv", [], 0.80)]
)
def test_auto_on_real_tables(train, name, flags, least):
    found = train(shared(f"wild/{name}"), *flags, "--auto", "--cv", 5)
    assert found["cv"]["mean"] >= least and not found["warnings"]


def test_the_baseline_is_scored_on_the_same_folds(run, train):
    data = svmlab.read_data(PRICES)
    folds = PredefinedSplit(assign_folds(TrainingSet.of(data.X, data.y, Task.REGRESS), 4, 0))
    expected = -cross_val_score(DummyRegressor(), data.X, data.y, cv=folds, scoring="neg_root_mean_squared_error")
    assert train(PRICES, "--cv", 4)["cv"]["baseline"] == pytest.approx(expected.mean())
    assert "Baseline          mean accuracy 50.00%" in run("train", OVERLAP, "--cv", 4)[1]


def test_tune_adopts_what_it_reports_and_is_not_fooled_by_noise(train):
    random = np.random.default_rng(5)
    rows = np.column_stack([random.normal(size=(30, 4)), np.arange(30) % 2])
    np.savetxt("noise.csv", rows, delimiter=",", header="p,q,r,s,label", comments="", fmt="%g")
    found = train("noise.csv", "--tune", "--cv", 3, "-o", "m.json")
    assert found["tuned"].keys() == {"scale", "gamma", "C"}
    assert found["tuned"].items() <= svmlab.load("m.json").get_params().items()
    flags = [word for name, value in found["tuned"].items() for word in (f"--{name}", value)]
    assert found["cv"]["mean"] < train("noise.csv", *flags, "--cv", 3)["cv"]["mean"]  # the score that chose them


def test_tune_leaves_a_flag_alone(train):
    found = train(PRICES, "--tune", "--gamma", 0.1, "--epsilon", 100)
    assert found["tuned"].keys() == {"scale", "C"} and found["kernel"] == "rbf(gamma=0.1)"
    assert found["cv"]["mean"] < found["cv"]["baseline"] / 4


def test_a_tuned_score_that_is_not_nested_says_so(train):
    document = from_dataset(svmlab.read_data(UNSCALED), kernel="linear")[0]
    save_document(run_to_completion(tune_document(document))[0], "d.svmlab")
    assert not train("d.svmlab", "--cv", 5)["warnings"]
    assert "optimistically biased" in train("d.svmlab", "--cv", 5, "--threshold", 0.2)["warnings"][0]


def test_the_threshold_reaches_the_report_and_the_predictions(run, train):
    found, (X, y) = train(OVERLAP, "--threshold", "-0.6", "-o", "m.json"), case("overlap40")
    expected = np.unique(y)[(svmlab.SVC().fit(X, y).decision_function(X) >= -0.6).astype(int)]
    assert found["accuracy"] == pytest.approx(np.mean(expected == y))
    assert [float(row[0]) for row in csv.reader(run("predict", "m.json", OVERLAP)[1].split()[1:])] == expected.tolist()
    assert "only to two classes" in run("train", CASES / "vote_tie.csv", "--threshold", 1)[2]
    assert "regression has none" in run("train", PRICES, "--task", "regress", "--threshold", 1)[2]


def test_the_report_says_how_mercer_s_condition_was_checked(run):
    assert "Proved" in run("train", OVERLAP, "--kernel", "exp(-||a-b||)")[1]
    assert "no negative eigenvalue" in run("train", OVERLAP, "--kernel", "(1 + ||a-b||) exp(-||a-b||)")[1]


def test_a_threshold_is_moved_on_a_saved_model_without_training():
    document = TESTS / "frozen" / "models" / "threshold-2.json"
    flagged, notes = apply_flags(from_model(load_model(document)), Namespace(threshold=-1.0))
    assert flagged.loaded.threshold == -1 and not notes


def test_keep_copies_a_column_s_exact_text(run, train, tmp_path):
    train(UNSCALED, "--auto", "-o", "m.json")
    ids = ["007", "1e3", "12345678901234567890", "NA", "-5"]
    rows = "".join(f'{each},5000,{sugar},"a, b"\n' for each, sugar in zip(ids, ["1.50", 4, 1, 4, 1], strict=True))
    (tmp_path / "new.csv").write_text(f"id,grams,sugar,remark\n{rows}")
    status, out, _ = run("predict", "m.json", "new.csv", "--keep", "id", "--keep", "remark", "--keep", 2)
    header, *found = csv.reader(out.splitlines())
    assert (status, header) == (0, ["id", "remark", "sugar", "prediction"])
    assert [row[0] for row in found] == ids
    assert found[:2] == [["007", "a, b", "1.50", "green"], ["1e3", "a, b", "4", "ripe"]]
    assert "no column called 'ID2'" in run("predict", "m.json", "new.csv", "--keep", "ID2")[2]


def test_a_kept_id_is_not_taken_for_a_feature_of_a_model_without_names(run, tmp_path):
    model = svmlab.SVC(kernel="linear").fit([[0, 0], [2, 2]], ["low", "high"])
    model.save("m.json")
    (tmp_path / "new.csv").write_text("id,p,q\n900,0,0.1\n901,2,2.1\n")
    assert run("predict", "m.json", "new.csv", "--keep", "id")[1].split() == ["id,prediction", "900,low", "901,high"]
