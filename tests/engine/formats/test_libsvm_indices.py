"""An index in a LIBSVM file means the same feature in every file. The references are LIBSVM and scikit-learn."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from consumers import libsvm_in_one_thread
from sklearn import svm
from sklearn.datasets import dump_svmlight_file, load_iris, load_svmlight_file
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from support import CASES, TESTS
from svmlab import SVC, SVR, SvmLabError, load, read_data
from svmlab.cli import main
from svmlab.engine.base.task import Task
from svmlab.engine.data.encoding import Feature
from svmlab.engine.data.readers import read_table
from svmlab.engine.data.table import Column
from svmlab.engine.document.columns import with_target
from svmlab.engine.document.create import from_dataset, from_example, from_model, with_test_set
from svmlab.engine.formats.documents import load_document, save_document
from svmlab.engine.formats.exporting import export_model
from svmlab.engine.formats.models import load_model, save_model
from svmlab.engine.formats.points import write_points
from svmlab.engine.svm.train import train

FAULTS = CASES / "faults"
pytestmark = pytest.mark.filterwarnings("ignore::svmlab.engine.base.errors.SvmLabWarning")


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def iris_files(absent, zero_based=True):
    """Two classes of iris as the files `train` and `test`, with columns of zeros in those that `absent` names."""
    X, y = (each[50:] for each in load_iris(return_X_y=True))
    parts = {"train": X[::2] - 3, "test": X[1::2] - 3}
    for name, rows in parts.items():
        rows[:, absent.get(name, [])] = 0
        dump_svmlight_file(rows, y[::2], name, zero_based=zero_based)
    return parts["train"], parts["test"], y[::2]


def after_svm_scale(model, rows):
    """As svm-scale -r: it drops an index without a range, and fills in omitted zeros only from index 1 on."""
    try:
        lower, upper = np.loadtxt(f"{model}.range", skiprows=1, max_rows=1)
    except FileNotFoundError:
        return rows
    ranges = np.loadtxt(f"{model}.range", skiprows=2)
    return [
        {
            int(j): lower + (upper - lower) * (row.get(j, 0) - low) / (high - low)
            for j, low, high in ranges
            if low != high and (j or j in row)
        }
        for row in rows
    ]


def libsvm_decisions(model, data):
    svmutil = libsvm_in_one_thread()
    rows, loaded = after_svm_scale(model, svmutil.svm_read_problem(data)[1]), svmutil.svm_load_model(model)
    first, second = loaded.get_labels()
    return np.sign(first - second) * np.ravel(svmutil.svm_predict([], rows, loaded, "-q")[2])


@pytest.mark.parametrize("suffix", ["json", "model"])
@pytest.mark.parametrize(
    ("training", "test", "expected"),
    [("zero_based_train", "zero_based_test", ["1", "-1"]), ("train", "test_extra_index", ["-1", "1"])],
)
def test_the_command_line_predicts_as_libsvm_does(training, test, expected, suffix, capsys):
    assert main(["train", str(FAULTS / f"{training}.libsvm"), "-o", f"m.{suffix}"]) == 0
    capsys.readouterr()
    assert main(["predict", f"m.{suffix}", str(FAULTS / f"{test}.libsvm")]) == 0
    assert capsys.readouterr().out.split() == ["prediction", *expected]


ABSENT = [{}, {"test": [0]}, {"train": [0]}, {"train": [3]}, {"test": [3]}, {"train": [0], "test": [3]}]


@pytest.mark.parametrize("zero_based", [True, False])
@pytest.mark.parametrize("kernel", ["rbf", "linear", "poly"])
@pytest.mark.parametrize("absent", ABSENT, ids=str)
def test_a_column_may_be_absent_from_either_file(absent, kernel, zero_based, tmp_path):
    X, test, y = iris_files(absent, zero_based)
    expected = svm.SVC(kernel=kernel, gamma=0.2, tol=1e-9).fit(X, y).decision_function(test)
    model = SVC(kernel=kernel, gamma=0.2, tol=1e-9).fit(read_data("train"))
    for name in ("m.json", "m.model", "bare.model"):
        model.save(name)
    (tmp_path / "bare.model.info").unlink()
    for each in (model, pickle.loads(pickle.dumps(model)), load("m.json"), load("m.model"), load("bare.model")):
        np.testing.assert_allclose(each.decision_function(read_data("test")), expected, atol=2e-3)
    np.testing.assert_allclose(libsvm_decisions("m.model", "test"), model.decision_function(read_data("test")))


@pytest.mark.parametrize("absent", ABSENT, ids=str)
def test_a_model_from_svm_train_keeps_its_indices(absent):
    iris_files(absent)
    svmutil = libsvm_in_one_thread()
    svmutil.svm_save_model("m.model", svmutil.svm_train(*svmutil.svm_read_problem("train"), "-q -g 0.25"))
    expected = libsvm_decisions("m.model", "test")
    load("m.model").save("again.json")
    load("again.json").save("again.model")
    for name in ("m.model", "again.json", "again.model"):
        np.testing.assert_allclose(load(name).decision_function(read_data("test")), expected, atol=1e-9)
    np.testing.assert_allclose(libsvm_decisions("again.model", "test"), expected, atol=1e-9)


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
@pytest.mark.parametrize("absent", [{}, {"test": [0]}, {"train": [3]}], ids=str)
def test_the_range_file_keeps_the_indices(absent, kernel, tmp_path):
    X, test, y = iris_files(absent)
    kept = X.any(axis=0)
    reference = make_pipeline(StandardScaler(), svm.SVC(kernel=kernel, gamma=0.2, tol=1e-9)).fit(X[:, kept], y)
    expected = reference.decision_function(test[:, kept])
    model = SVC(kernel=kernel, gamma=0.2, tol=1e-9, scale="standard").fit(read_data("train"))
    model.save("m.model")
    np.testing.assert_allclose(libsvm_decisions("m.model", "test"), expected, atol=1e-4)
    loaded = load("m.model")
    (tmp_path / "m.model.info").unlink()
    for each in (model, loaded, load("m.model")):
        np.testing.assert_allclose(each.decision_function(read_data("test")), expected, atol=1e-4)


def test_a_scaling_that_svm_scale_would_apply_wrongly_is_refused():
    iris_files({})
    with pytest.raises(SvmLabError, match="index 0"):
        SVC(kernel="poly", scale="standard").fit(read_data("train")).save("m.model")


def test_a_model_of_two_drawn_columns_ignores_the_others(tmp_path):
    X, test, y = iris_files({"test": [0]})
    document, _ = from_dataset(read_data("train"), ("x4", "x3"), scale="none", gamma=0.5, tol=1e-9)
    save_model(train(document.sample, document.settings).model, "m.model")
    expected = svm.SVC(gamma=0.5, tol=1e-9).fit(X[:, 2:], y).decision_function(test[:, 2:])
    np.testing.assert_allclose(libsvm_decisions("m.model", "test"), expected, atol=1e-4)
    loaded = load("m.model")
    (tmp_path / "m.model.info").unlink()
    for each in (loaded, load("m.model")):
        np.testing.assert_allclose(each.decision_function(read_data("test")), expected, atol=1e-4)


def test_an_index_can_be_the_target():
    X, test, y = iris_files({"test": [0]})
    model = SVR(gamma=0.2, tol=1e-9).fit(read_data("train", target="x4"))
    reference = svm.SVR(gamma=0.2, tol=1e-9).fit(np.column_stack([X[:, :3], y]), X[:, 3])
    expected = reference.score(np.column_stack([test[:, :3], y]), test[:, 3])
    assert model.score(read_data("test")) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("absent", ABSENT, ids=str)
def test_a_saved_document_matches_its_test_set_by_index(absent):
    X, test, _ = iris_files(absent)
    save_document(from_dataset(read_data("train"), all_columns=True)[0], "d.svmlab")
    document, notes = with_test_set(load_document("d.svmlab"), read_table("test"), "test")
    np.testing.assert_allclose(document.test.values, test[:, X.any(axis=0)])
    assert any("Left out the values at index" in note for note in notes) == ("train" in absent)


@pytest.mark.parametrize("absent", ABSENT, ids=str)
def test_a_loaded_model_is_tested_as_libsvm_tests_it(absent):
    iris_files(absent)
    SVC().fit(read_data("train")).save("m.model")
    save_document(with_test_set(from_model(load_model("m.model")), read_table("test"), "test")[0], "d.svmlab")
    document = load_document("d.svmlab")
    extra = [] if document.test.extra is None else [document.test.extra]
    values = document.loaded.decision_values(np.hstack([document.test_sample().X, *extra]))
    np.testing.assert_allclose(values[:, 0], libsvm_decisions("m.model", "test"), atol=1e-9)


@pytest.mark.parametrize("zero_based", [True, False])
def test_a_model_stored_without_indices_takes_the_columns_in_order(zero_based, tmp_path):
    X, test, y = iris_files({}, zero_based)
    model = SVC(tol=1e-9).fit(X, y)
    model.save("m.json")
    model.save("m.model")
    assert "index" not in (tmp_path / "m.json").read_text() + (tmp_path / "m.model.info").read_text()
    expected = svm.SVC(tol=1e-9).fit(X, y).decision_function(test)
    for name in ("m.json", "m.model"):
        np.testing.assert_allclose(load(name).decision_function(read_data("test")), expected, atol=1e-4)


def test_a_model_without_indices_says_when_the_first_index_is_in_doubt():
    X, _, y = iris_files({"test": [0]})
    with pytest.warns(UserWarning, match="If the file counts from 0"):
        SVC().fit(X, y).predict(read_data("test"))


def test_arrays_must_still_have_the_right_width():
    with pytest.raises(SvmLabError, match="3 features"):
        SVC().fit(read_data(FAULTS / "train.libsvm")).predict([[1, 2, 3]])


def test_a_pickled_feature_without_indices_loads():
    assert pickle.loads(b"csvmlab.engine.encoding\nFeature\n(Va\nF1.5\nNtR.") == Feature("a", 1.5)


@pytest.mark.parametrize("change", [{"index": -1}, {"index": 1}, {"file_indices": [0, 10**12]}, {"file_indices": None}])
def test_damaged_indices_are_refused(change, tmp_path):
    SVC().fit(read_data(FAULTS / "zero_based_train.libsvm")).save("m.json")
    stored = json.loads((tmp_path / "m.json").read_text())
    stored["features"][0] |= change
    (tmp_path / "m.json").write_text(json.dumps(stored))
    with pytest.raises(SvmLabError, match="damaged"):
        load("m.json")


def test_libsvm_trains_on_saved_points_and_scores_the_exported_model_on_them():
    document = from_example("moons").renamed(0, "upper moon")
    write_points("p.libsvm", *document.columns())
    fit = train(document.sample, document.settings)
    save_model(fit.model, "m.model")
    svmutil = libsvm_in_one_thread()
    labels, rows = svmutil.svm_read_problem("p.libsvm")
    assert labels == document.labels.tolist()
    theirs = svmutil.svm_train(labels, rows, "-q -c 10 -g 0.5")
    predictions = [svmutil.svm_predict([], rows, m, "-q")[0] for m in (theirs, svmutil.svm_load_model("m.model"))]
    assert predictions[0] == predictions[1] == fit.model.predicted_indices(fit.decision_values).tolist()
    assert read_data("p.libsvm").y.tolist() == [document.classes[label] for label in document.labels]


def test_saved_points_keep_their_indices():
    X, _, y = iris_files({})
    write_points("p.libsvm", *from_dataset(read_data("train"))[0].columns())
    saved, labels = load_svmlight_file("p.libsvm", zero_based=True)
    np.testing.assert_allclose(saved.toarray(), X)
    assert labels.tolist() == y.tolist()


def test_fractional_classes_are_numbered_but_a_regression_target_is_not():
    columns, target = [Column(name="x1", values=np.arange(3.0))], Column(name="label", values=np.array([0.7, 0.2, 0.7]))
    for classify, expected in ((True, [1, 0, 1]), (False, [0.7, 0.2, 0.7])):
        write_points("p.libsvm", columns, target, classify=classify)
        assert load_svmlight_file("p.libsvm")[1].tolist() == expected
        assert read_data("p.libsvm").y.tolist() == [0.7, 0.2, 0.7]


def test_frozen_class_names_and_indices():
    frozen = TESTS / "frozen" / "libsvm"
    assert read_data(frozen / "points-1.libsvm").y.tolist() == ["A", "B"]
    for name in ("zero-based-1.json", "zero-based-1.model"):
        assert load(frozen / name).predict(read_data(FAULTS / "zero_based_test.libsvm")).tolist() == [1, -1]


def test_class_names_are_not_applied_to_changed_points(tmp_path):
    write_points("p.libsvm", *from_example("moons").columns())
    (tmp_path / "p.libsvm").write_text("0 1:1\n1 1:2\n")
    data = read_data("p.libsvm")
    assert data.y.tolist() == [0, 1] and "Ignored p.libsvm.labels" in data.notes[0]


def test_points_with_a_missing_value_are_refused():
    with pytest.raises(SvmLabError, match="missing"):
        write_points(
            "p.libsvm", [Column(name="x1", values=np.array([1, np.nan]))], Column(name="label", values=np.arange(2.0))
        )


@pytest.mark.parametrize("protected", ["m.model", "m.model.info", "m.model.range"])
def test_an_export_leaves_write_protected_files_alone(protected, tmp_path):
    data = read_data(FAULTS / "train.libsvm")
    SVC(scale="standard").fit(data).save("m.model")
    (tmp_path / protected).chmod(0o444)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(SvmLabError, match="write-protected"):
        SVC().fit(data).save("m.model")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_text_labels_are_not_scored_against_numbers():
    model = SVC().fit([[0], [1]], [0, 1])
    with pytest.raises(SvmLabError, match="text for both"):
        model.score([[0], [1]], ["A", "B"])


def iris_document(source):
    """Two columns of a table, in falling order; or a zero-based file after a change of its target."""
    if source == "table":
        X, y = (each[50:] for each in load_iris(return_X_y=True))
        np.savetxt("iris.csv", np.column_stack([X, y]), delimiter=",", header="a,b,c,d,label", comments="")
        return from_dataset(read_data("iris.csv"), drawn=("d", "b"))[0]
    iris_files({})
    document = from_dataset(read_data("train"), all_columns=source == "all columns")[0]
    return with_target(document, "x3", Task.REGRESS)


@pytest.mark.parametrize("settings", [{"kernel": "rbf"}, {"kernel": "poly"}, {"kernel": "linear", "scale": "standard"}])
@pytest.mark.parametrize("source", ["table", "two columns", "all columns"])
def test_a_documents_model_scores_its_saved_points_in_libsvm(source, settings):
    document = iris_document(source).with_settings(**{"scale": "none"} | settings)
    fit, svmutil = train(document.sample, document.settings), libsvm_in_one_thread()
    notes = export_model(fit.model, "m.model", document)
    write_points("p.libsvm", *document.columns())
    rows = svmutil.svm_read_problem("p.libsvm")[1]
    assert sorted(set().union(*rows)) == ([1, 2, 3, 4] if source == "table" else [0, 1, 3, 4])
    values = svmutil.svm_predict([], after_svm_scale("m.model", rows), svmutil.svm_load_model("m.model"), "-q")[2]
    expected = fit.decision_values[:, 0]
    np.testing.assert_allclose(np.ravel(values), -expected if source == "table" else expected, atol=1e-8)
    np.testing.assert_allclose(load("m.model").decision_function(read_data("p.libsvm")), expected, atol=1e-8)
    assert any("svm-scale -r m.model.range" in note for note in notes) == Path("m.model.range").exists()


def test_the_command_line_lists_the_indices_of_a_model_that_still_reads_its_table(capsys):
    document = iris_document("table")
    save_document(document, "d.svmlab")
    assert main(["train", "d.svmlab", "-o", "m.model"]) == 0
    notes = capsys.readouterr().err
    assert "indices are 2 for 'b', 4 for 'd'." in notes and "svm-scale -r m.model.range" in notes
    expected = train(document.sample, document.settings).decision_values[:, 0]
    np.testing.assert_allclose(load("m.model").decision_function(read_data("iris.csv")), expected, atol=1e-8)
