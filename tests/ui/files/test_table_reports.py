"""What the window tells an analyst of a table: scores, thresholds, row numbers and lost data."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.svm import SVC

from svmlab.engine.document.create import from_example, from_points
from svmlab.engine.document.tuning import tune_document, with_tuning
from svmlab.engine.formats.documents import load_document, save_document
from svmlab.engine.formats.importing import ImportOptions, ImportSource, import_table
from svmlab.engine.formats.result_images import PixelGrid
from svmlab.engine.formats.results import training_results
from svmlab.engine.labs import LABS, LabInput
from svmlab.engine.runtime.work import run_to_completion
from svmlab.engine.scene.concerns import ConcernKind
from svmlab.engine.scene.score import score_by_cross_validation
from svmlab.engine.svm import tuning
from svmlab.engine.svm.train import train
from svmlab.engine.svm.tuning_gain import Gain
from worked_examples import FOUR_POINTS


def as_csv(X, y):
    header = ",".join([*(f"c{j}" for j in range(len(X[0]))), "label"])
    return "\n".join([header, *(",".join(map(str, [*row, label])) for row, label in zip(X, y, strict=True))])


def imported(text):
    return run_to_completion(import_table(ImportSource(text), ImportOptions(all_columns=True))).document


def score_of(document):
    return run_to_completion(score_by_cross_validation(document))


def readout(document):
    return {reading.name: reading.value for reading in score_of(document).readings}


def rare_class():
    random = np.random.default_rng(0)
    X = random.normal(size=(200, 3)).round(2)
    X[:12, 0] += 1.5
    return X, ["yes"] * 12 + ["no"] * 188


def test_tuning_says_what_it_gained_and_keeps_a_threshold_of_the_same_model(monkeypatch):
    monkeypatch.setattr(tuning, "_MOST_CELLS", 6)
    tuned, found = run_to_completion(tune_document(from_example("moons", 40, 0.2, C=0.001, gamma=0.001)))
    assert found.gain is Gain.BETTER and "Nested CV error" in readout(tuned)
    _, found = run_to_completion(tune_document(tuned.with_settings(C=1.01 * tuned.settings.C)))
    assert found.gain is Gain.WITHIN_NOISE and "no real improvement" in found.verdict

    moved = tuned.with_threshold(-0.3)
    again, found = run_to_completion(tune_document(moved))
    assert again.settings.threshold == -0.3 and found.verdict.startswith("Tuning kept")
    assert with_tuning(moved.with_settings(C=77.0).with_threshold(-0.3), found.record).settings.threshold == 0
    result = run_to_completion(LABS["evaluation"].compute(LabInput(moved, LABS["evaluation"].options({}))))
    assert f"Nested ROC AUC: {found.held_out.auc:.3f}" in result.conclusion() and "Non-nested CV error" in readout(
        moved
    )


def test_a_threshold_is_stale_once_f_changes_even_after_saving(tmp_path):
    document = from_example("moons", 20, class_weight="balanced").with_threshold(0.4)
    for same in (document.renamed(0, "ill"), document.with_probability(True), document.removed(np.array([0]))):
        assert not same.has_stale_threshold
    stale = document.with_settings(C=0.03)
    assert stale.has_stale_threshold and not stale.with_settings(C=document.settings.C).has_stale_threshold
    for each in (document, stale):
        save_document(each, tmp_path / "a.svmlab")
        assert load_document(tmp_path / "a.svmlab").has_stale_threshold == (each is stale)


def test_poor_precision_duplicates_and_the_baseline_of_four_points():
    X, y = rare_class()
    score = score_of(imported(as_csv(X, y)).with_settings(class_weight="balanced", C=0.3))
    (_, alarms), (_, found) = score.held_out.confusion
    assert score.concern.kind is ConcernKind.PRECISION and f"{found} of the {found + alarms} rows" in score.concern.text
    assert "Duplicate rows" not in {reading.name for reading in score.readings}
    assert readout(imported(as_csv([*X, *X[:30]], y + y[:30])))["Duplicate rows"] == "30"
    assert readout(FOUR_POINTS.document())["Baseline error"] == "50.0%"


def test_rows_are_found_in_the_file(tmp_path):
    document = imported("a,b,label\n1,1,\n2,1,x\n3,2,\n4,2,\n5,3,y\n6,1,x\n7,5,y\n")
    assert document.file_rows.tolist() == document.values[:, 0].tolist() == [2, 5, 6, 7]
    save_document(document.removed(np.array([1, 3])).with_typical_row(0), tmp_path / "a.svmlab")
    np.testing.assert_array_equal(load_document(tmp_path / "a.svmlab").file_rows, [2, 6, np.nan])
    assert imported("a,b,label\n1,1,x\n2,1,y\n").file_rows is None and from_points().file_rows is None


def test_digits_have_images_and_the_least_margin_of_scikit_learn():
    X, y = (each[:60] for each in load_digits(return_X_y=True))
    document = imported(as_csv(X, y)).with_settings(scale="none", gamma=0.001, C=1.0, tol=1e-8)
    np.testing.assert_allclose(PixelGrid.find(document).image(document, 3), X[3].reshape(8, 8) / 16)
    cancers = load_breast_cancer().data[:60, :25]
    for other in (np.random.default_rng(0).normal(size=(60, 64)), cancers):
        assert PixelGrid.find(imported(as_csv(other, y))) is None

    fit = train(document.sample, document.settings)
    columns = {
        each.title: each.column for each in run_to_completion(training_results(document, fit, fit.model)).columns
    }
    reference = SVC(gamma=0.001, tol=1e-8, decision_function_shape="ovo").fit(X, y)
    pairs = np.full((60, 10, 10), np.inf)
    first, second = np.triu_indices(10, 1)
    pairs[:, first, second] = reference.decision_function(X)
    pairs[:, second, first] = -reference.decision_function(X)
    expected = pairs[np.arange(60), reference.predict(X)].min(axis=1)
    assert columns["Least margin"].values == pytest.approx(expected, abs=1e-4)


def press_in_banner(user, title):
    user.press(next(button for button in user.canvas.banner.buttons if button.text() == title))


def test_notes_a_stale_threshold_and_an_example_in_place_of_the_file(user, tmp_path):
    X, y = rare_class()
    (tmp_path / "t.csv").write_text(as_csv([["?", 0, 0], *X, [0, 0, 0]], ["no", *y, ""]))
    user.start(tmp_path / "t.csv")
    user.store.set("Regularise", C=0.01)
    user.qtbot.waitUntil(lambda: user.window.workbench.score is not None)
    assert user.banner.count("no better") == 1
    user.command("new")
    assert user.questions == ["Save your work as an SVM Lab document? t.csv itself will not be changed."]

    user.start(tmp_path / "t.csv")
    assert user.banner.startswith("Read 201 rows, with") and "Imputed" not in user.banner
    press_in_banner(user, "Details")
    assert "Imputed" in user.banner and "--" not in user.banner
    user.store.set("Balance", class_weight="balanced")
    user.store.set("Threshold", threshold=-0.8)
    user.will_name(tmp_path / "mine.svmlab")
    user.command("save")
    user.open_lab("evaluation")
    user.store.set("Change C", C=0.001)
    user.wait()
    assert "set for other settings" in user.banner
    press_in_banner(user, "Reset the threshold")
    assert user.document.settings.threshold == 0

    own, saved = user.document, (tmp_path / "mine.svmlab").read_bytes()
    user.press(user.frame.example)
    assert "replaced your data" in user.banner and user.window.windowTitle().startswith("Untitled")
    press_in_banner(user, "Undo")
    assert user.document is own and user.window.windowTitle().startswith("mine.svmlab")
    user.command("redo")
    user.will_name(tmp_path / "toy.svmlab")
    user.command("save")
    assert (tmp_path / "mine.svmlab").read_bytes() == saved and (tmp_path / "toy.svmlab").exists()


def test_the_largest_errors_come_first_and_the_table_hides_no_message(user):
    user.show(from_example("sinc", 200))
    user.window.resize(1280, 720)
    user.open_lab("evaluation")
    user.press(user.frame.view.bar.table)
    dock, sizes = user.window.table_toggle.dock, np.abs(user.result.held_out.residuals)
    model = dock.table.model()
    listed = [model.headerData(row, Qt.Orientation.Vertical) - 1 for row in range(model.rowCount())]
    assert listed == np.argsort(-sizes)[:20].tolist() and dock.table.verticalScrollBar().value() == 0
    user.store.informed.emit("Saved.")
    banner = user.canvas.banner
    assert dock.isFloating() and banner.mapToGlobal(banner.rect().bottomLeft()).y() < dock.geometry().top()
