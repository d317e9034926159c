"""Whole jobs on a table: its columns, its results, new rows, and the view in a saved document."""

import csv

import numpy as np
import pytest
from driver import LEFT
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import svmlab
from svmlab.engine.document.create import from_points


@pytest.fixture
def patients(tmp_path):
    random = np.random.default_rng(1)
    age, dose, noise = random.normal(size=(3, 60))
    ill = np.where(age + dose + random.normal(size=60) > 0, "yes", "no")
    rows = (f"{k:04},{50 + 9 * age[k]:.0f},{dose[k]:.2f},{noise[k]:.2f},{'fm'[k % 2]},{ill[k]}\n" for k in range(60))
    (tmp_path / "patients.csv").write_text("id,age,dose,noise,sex,ill\n" + "".join(rows))
    return tmp_path / "patients.csv"


def read_rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def shown_column(table, title):
    model = table.model()
    return [model.index(row, model.titles.index(title)).data() for row in range(model.rowCount())]


def click_heading(table, title):
    header = table.horizontalHeader()
    place = QPoint(header.sectionViewportPosition(table.model().titles.index(title)) + 15, 8)
    QTest.mouseClick(header.viewport(), LEFT, pos=place)


def test_leave_a_column_out_read_the_errors_and_predict_new_rows(user, patients, tmp_path):
    window = user.window
    user.will_name(patients)
    user.command("open")
    window.opener.dialog.accept()
    user.wait()
    QTest.mouseClick(user.canvas.viewport(), LEFT, pos=user.canvas.rect().center())
    assert len(user.document) == 60 and len(window.workbench.model.features) == 4

    user.press(window.sidebar.task_panel.columns_button)
    dialog = window.columns_command.dialog
    for row in (3, 5):  # the target cannot be left out
        cell = dialog.editor.visualRect(dialog.editor.model().index(row, 0))
        QTest.mouseClick(dialog.editor.viewport(), LEFT, pos=QPoint(cell.left() + 10, cell.center().y()))
    assert "needs one target" in dialog.problem.text()
    dialog.close()
    user.command("table")
    user.qtbot.waitUntil(lambda: window.workbench.score is not None and window.idle)
    assert [feature.name for feature in window.workbench.model.features] == ["age", "dose", "sex"]

    dock, held_out = window.table_toggle.dock, window.workbench.score.held_out
    user.choose(dock.row_filter, "Errors only")
    click_heading(dock.table, "f")
    missed = sorted(np.flatnonzero(held_out.misclassified), key=lambda row: held_out.values[row])
    assert shown_column(dock.table, "id") == [f"{row:04}" for row in missed] and "cross-val" in dock.count.text()
    user.will_name(tmp_path / "missed.csv")
    user.press(dock.export)
    saved = read_rows(tmp_path / "missed.csv")
    assert [row["id"] for row in saved] == [f"{row:04}" for row in missed] and "noise" in saved[0]
    assert all(row["held_out_prediction"] != row["ill"] for row in saved)

    user.store.show_in_table(np.array([7, 30]))
    QTest.mouseClick(dock.table.viewport(), LEFT, pos=dock.table.visualRect(dock.table.model().index(1, 0)).center())
    listed = shown_column(dock.table, "id")
    assert sorted(listed) == ["0007", "0030"] and user.store.selected_rows.tolist() == [int(listed[1])]

    user.will_name(patients)
    user.command("load_test_set")
    user.choose(dock.row_filter, "Errors only")
    user.choose(dock.kind, "Training fit")
    training = shown_column(dock.table, "f")
    user.choose(dock.kind, "Test set")
    assert training and shown_column(dock.table, "f") == training
    user.store.set_view_state(solution_hidden=True)
    assert dock.table.model().titles == ["id", "ill", "age", "dose", "sex", "noise"]
    assert dock.table.model().rowCount() == 60

    user.will_name(tmp_path / "model.json")
    user.command("export_model")
    user.command("predict")
    dialog = window.predict_command.dialog
    QApplication.clipboard().setText("name\tage\tsex\n007\t70\tf\n")
    user.press(dialog.paste_button)
    assert "lacks 'dose'" in dialog.problem.text() and not dialog.save_button.isEnabled()
    QApplication.clipboard().setText("name\tsex\tdose\tage\n007\tf\t1.0\t60\n008\tm\t-1.0\t40\n")
    user.press(dialog.paste_button)
    user.will_name(tmp_path / "new.csv")
    user.press(dialog.save_button)
    rows, model = read_rows(tmp_path / "new.csv"), svmlab.load(tmp_path / "model.json")
    assert [(row["name"], row["dose"], row["prediction"]) for row in rows] == [
        ("007", "1.0", "yes"),
        ("008", "-1.0", "no"),
    ]
    expected = model.decision_function([[60, 1, 1, 0], [40, -1, 0, 1]])
    np.testing.assert_allclose([float(row["decision"]) for row in rows], expected)

    dialog.close()
    user.command("new")
    assert user.store.view_state.tool == "add"


def test_a_script_gets_the_released_columns_and_a_saved_document_its_view(user, patients, tmp_path):
    user.start(patients)
    assert user.window.model.n_features_in_ == 2 and user.store.view_state.tool == "add"

    user.show(from_points())
    user.press(user.control("one_feature").box)
    for x, label in ((-2, 1), (2, 1), (-1, 0), (1, 0)):
        user.store.set_view_state(current_class=label)
        user.click((x, 0))
    np.testing.assert_allclose(user.document.sample.X, [[-2], [2], [-1], [1]], atol=0.05)
    user.store.toggle_layer("numbers")
    user.canvas.zoom(0.5)
    view = user.window.view_keeper.capture()
    user.will_name(tmp_path / "line.svmlab")
    user.command("save")
    user.store.toggle_layer("numbers")
    user.command("new")
    user.command("open")
    restored = user.window.view_keeper.capture()
    assert user.document.on_line and restored.layers == view.layers and restored.zoom == pytest.approx(view.zoom)
