import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from driver import CTRL
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication, QDialogButtonBox, QMessageBox, QToolButton

import svmlab
from support import CASES, shared
from svmlab.engine.document.create import from_example
from svmlab.ui.preferences import recent_files

Button = QMessageBox.StandardButton


def open_file(user, path):
    user.will_name(path)
    user.key(Qt.Key.Key_O, CTRL)


def finish_import(user):
    dialog = user.window.opener.dialog
    user.qtbot.waitUntil(lambda: not dialog.busy)
    user.press(dialog.buttons.button(QDialogButtonBox.StandardButton.Open))


def choose_in_dialog(user, name, title):
    dialog = user.window.opener.dialog
    user.choose(dialog.form.controls[name], title)
    user.qtbot.waitUntil(lambda: not dialog.busy)


@pytest.fixture
def wide_file(tmp_path):
    random = np.random.default_rng(0)
    lines = ["class;height;weight;site;age"]
    for row in range(60):
        height, weight = random.normal(1.5 + 0.2 * (row % 2), 0.1), random.normal(4000 + 500 * (row % 2), 300)
        cells = [("cat", "dog")[row % 2], f"{height:.2f}", f"{weight:.1f}", "NS"[row % 3 > 0], f"{random.random():.2f}"]
        lines.append(";".join([*cells[:4], "NA" if row == 7 else cells[4]]).replace(".", ","))
    path = tmp_path / "animals.csv"
    path.write_text("\n".join(lines))
    return path


def test_save_reopen_export_and_load(user, tmp_path):
    user.click((2.8, 2))
    user.type("C", "3")
    points, f = user.document.points, user.window.model.decision_function(user.document.points)
    user.will_name(tmp_path / "work")
    user.key(Qt.Key.Key_S, CTRL)
    assert not user.window.isWindowModified() and recent_files() == [tmp_path / "work.svmlab"]

    user.will_name(tmp_path / "model.json")
    buttons = user.window.toolbars.main.findChildren(QToolButton)
    user.press(next(button for button in buttons if button.text() == "Export model"))
    np.testing.assert_array_equal(svmlab.load(tmp_path / "model.json").decision_function(points), f)

    user.start(tmp_path / "work.svmlab")
    np.testing.assert_array_equal(user.document.points, points)
    np.testing.assert_allclose(user.window.model.decision_function(points), f, atol=1e-7)

    user.command("load_model")
    np.testing.assert_array_equal(user.window.model.decision_function(points), f)
    assert "saved model" in user.banner and len(user.document) == len(user.window.model.support_)
    user.type("C", "3.0000001")
    np.testing.assert_allclose(user.window.model.decision_function(points), f, atol=1e-5)


def test_an_export_waits_for_the_current_model(user, tmp_path):
    user.will_name(tmp_path / "model.json")
    user.store.set("Change", C=0.123, probability=True)
    user.command("export_model")
    exported = svmlab.load(tmp_path / "model.json")
    assert exported.C == 0.123 and exported.predict_proba([[0, 0]]).sum() == pytest.approx(1)

    user.choose("kernel", "Laplacian")
    user.will_name(tmp_path / "model.model")
    user.command("export_model")
    assert ".json" in user.banner and not (tmp_path / "model.model").exists()
    user.command("copy_code")
    assert "sklearn" in QApplication.clipboard().text()
    user.command("clear")
    user.command("export_model")
    assert "no model to export" in user.banner


def test_a_poor_model_is_exported_only_after_a_question(user, tmp_path):
    user.will_name(path := tmp_path / "model.json")
    user.command("export_model")
    assert path.exists() and not user.questions

    path.unlink()
    user.show(from_example("circles", kernel="linear"))
    user.answer(Button.No)
    user.command("export_model")
    assert "On the test set, the model" in user.questions[0] and not path.exists()
    user.answer(Button.Yes)
    user.command("export_model")
    user.command("export_model")
    assert len(user.questions) == 2 and path.exists()


def test_it_asks_before_discarding_and_never_saves_over_a_data_file(user, tmp_path):
    data = tmp_path / "points.csv"
    data.write_bytes(original := (CASES / "overlap40.csv").read_bytes())
    user.click((2.8, 2))
    edited = user.document
    user.answer(Button.Cancel)
    open_file(user, data)
    user.command("new")
    user.command("quit")
    assert user.document is edited and len(user.questions) == 3 and user.window.isVisible()

    user.answer(Button.Discard)
    open_file(user, data)
    assert len(user.document) == 40 and user.window.model.classes_.tolist() == [-1, 1]
    user.command("clear")
    user.will_name(tmp_path / "kept.svmlab")
    user.answer(Button.Save)
    user.window.commands.actions["quit"].trigger()
    assert data.read_bytes() == original and (tmp_path / "kept.svmlab").exists() and not user.window.isVisible()


def test_a_bad_file_leaves_the_document_alone(user, tmp_path):
    before = user.document
    for name, content, complaint in (
        ("cut.svmlab", '{"format": "svmlab-document", "version": 1, "sett', "damaged"),
        ("newer.svmlab", '{"format": "svmlab-document", "version": 99}', "newer"),
        ("huge.libsvm", "1 2000000000:1\n", "limit"),
    ):
        (tmp_path / name).write_text(content)
        open_file(user, tmp_path / name)
        assert complaint in user.banner and user.document is before
        with pytest.raises(svmlab.SvmLabError, match=complaint):
            svmlab.ui.open_window(tmp_path / name)
    user.will_name(tmp_path / "no such folder" / "work.svmlab")
    user.click((2.8, 2))
    user.command("save")
    assert "Cannot write" in user.banner and user.window.isWindowModified()


def test_the_import_dialog_and_a_slice_through_all_columns(user, wide_file, tmp_path):
    open_file(user, wide_file)
    dialog = user.window.opener.dialog
    assert dialog.imported.choices.target == "class" and dialog.table.model().rowCount() == 60
    assert "mputed" in dialog.notes.toPlainText() and "Standardised" in dialog.notes.toPlainText()
    finish_import(user)
    assert user.window.model.n_features_in_ == 5
    user.press(user.control("all_columns").box)
    user.choose("up", "age")
    assert [feature.name for feature in user.window.workbench.model.features] == ["height", "age"]
    user.will_name(tmp_path / "two.model")
    user.command("export_model")
    assert user.banner.startswith("Saved two.model. ") and "svm-scale" in user.banner

    user.choose("up", "weight")
    user.press(user.control("all_columns").box)
    user.store.toggle_layer("projection")
    user.wait()
    model, data = user.window.model, svmlab.read_data(wide_file)
    assert model.n_features_in_ == 5 and "Slice" in user.canvas._title
    with pytest.warns(UserWarning):
        np.testing.assert_allclose(model.decision_function(data), user.scene.fit.decision_values[:, 0], atol=1e-9)
    x, y = next(place for place in user.scene.regions.boundary if np.isfinite(place).all())
    assert model.decision_function([[x, y, 0, 1, np.nanmedian(data.raw[:, 3])]])[0] == pytest.approx(0, abs=0.01)

    user.will_name(wide_file)
    user.command("load_test_set")
    assert user.readout["Test error"] == user.readout["Training error"]
    user.will_name(tmp_path / "out.csv")
    user.command("save_points")
    again = svmlab.read_data(tmp_path / "out.csv", "class")
    np.testing.assert_array_equal(again.raw, data.raw)
    assert again.y.tolist() == data.y.tolist()

    open_file(user, wide_file)
    choose_in_dialog(user, "target", "weight")
    finish_import(user)
    assert user.document.settings.task.is_regression and user.window.workbench.model.target == "weight"


def test_paste_drop_and_recent_files(user):
    QApplication.clipboard().setText("a\tb\tlabel\n0\t0\tno\n2\t0,5\tyes\n")
    user.key(Qt.Key.Key_V, CTRL)
    assert user.document.points.tolist() == [[0, 0], [2, 0.5]] and user.window.isWindowModified()

    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(str(CASES / "xor.csv"))])
    buttons, keys = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    user.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, dropped, buttons, keys))
    user.wait()
    assert len(user.document) == 4

    user.command("new")
    recent = user.window.commands.menus["Open recent"]
    recent.aboutToShow.emit()
    recent.actions()[0].trigger()
    user.wait()
    assert len(user.document) == 4

    QApplication.clipboard().setText("a\tb\tlabel\n1,234\t0\tno\n2,500\t1\tyes\n")
    user.command("paste")
    assert "1,234" in user.window.opener.dialog.problem.text()
    choose_in_dialog(user, "decimal", "Comma: 1,5")
    finish_import(user)
    assert user.document.points[:, 0].tolist() == [1.234, 2.5]


def test_a_sheet_of_a_workbook_is_chosen(user):
    open_file(user, shared("wild/datasets.xlsx"))
    choose_in_dialog(user, "sheet", "quakes")
    choose_in_dialog(user, "target", "mag")
    finish_import(user)
    assert len(user.document) == 1000 and user.window.model.converged_


def test_unsaved_work_outlives_a_kill(user):
    script = """
import os, time, svmlab
from svmlab.engine.document.create import from_example
from svmlab.ui.preferences import home
window = svmlab.ui.open_window()
from PySide6.QtWidgets import QApplication
window.store.commit(from_example("spirals", 33), "Example")
while not list(home().glob("unsaved/*.svmlab")):
    QApplication.processEvents()
    time.sleep(0.02)
os._exit(1)
"""
    subprocess.run([sys.executable, "-c", script], timeout=120, cwd=Path.home())
    user.start()
    assert "left unsaved" in user.banner
    user.press(user.canvas.banner.button)
    np.testing.assert_array_equal(user.document.points, from_example("spirals", 33).points)
    assert user.window.isWindowModified()
    user.start()
    assert not user.window.recovery.has_orphan()  # its new owner is alive
