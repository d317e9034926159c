"""The panels describe the model in the picture, and nothing changes that model unasked."""

import numpy as np
import pytest
from driver import CTRL, LEFT
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from sklearn.datasets import load_breast_cancer, make_moons
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import svmlab
from svmlab.engine.document.create import from_points
from svmlab.engine.scene.readout import Reading
from svmlab.ui.view_state import CanvasStyle
from svmlab.ui.widgets import ElidedLabel


def write_table(path, names, *columns):
    np.savetxt(path, np.column_stack(columns), delimiter=",", header=",".join(names), comments="")
    return path


def open_file(user, path):
    user.will_name(path)
    user.command("open")
    if user.window.opener.dialog is not None:
        user.window.opener.dialog.accept()
        user.window.activateWindow()
        user.wait()


def layer_switches(user):
    return {name for name, box in user.window.control_strip.layer_bar.boxes.items() if box.isVisible()}


def cut_off(widget):
    lines = [line for line in widget.findChildren(ElidedLabel) if line.isVisible()]
    return [
        line.text()
        for line in lines
        if line.fontMetrics().horizontalAdvance(line.text()) > line.width()
        or not widget.rect().contains(line.mapTo(widget, line.rect().bottomRight()))
    ]


def test_a_loaded_model_stays_until_the_user_retrains(user, tmp_path):
    X, y = load_breast_cancer(return_X_y=True)
    X, names = X[:, :4], ["x1", "x2", "x3", "x4", "label"]
    svmlab.SVC(gamma=0.25, scale="standard", tol=1e-8).fit(X[::2], y[::2]).save(tmp_path / "model.json")
    reference = make_pipeline(StandardScaler(), SVC(gamma=0.25, tol=1e-8)).fit(X[::2], y[::2])
    open_file(user, tmp_path / "model.json")
    user.store.set_view_state(tool="add", layers=user.store.view_state.layers - {"projection"})
    user.wait()
    model, error = user.window.workbench.model, f"{1 - reference.score(X[1::2], y[1::2]):.1%}"

    def assert_kept():
        assert user.window.workbench.model is model and user.readout["Test error"] == error
        assert not any("Training" in name for name in user.readout)

    user.will_name(write_table(tmp_path / "test.csv", names, X[1::2], y[1::2]))
    user.command("load_test_set")
    assert_kept()
    user.choose("up", "x4")
    assert user.document.axes == (0, 3)
    for name in ("undo", "redo", "layer_margins", "pin", "clear", "add_class"):
        user.command(name)
        assert_kept()
    assert layer_switches(user) == {"margins", "grid", "numbers"} and not user.control("C").isEnabled()
    user.open_lab("representer")
    assert user.result is None and "saved model" in user.frame.message.text()
    user.command("lab_None")
    assert_kept()

    for name, command in (("work.svmlab", "save"), ("again.json", "export_model")):
        user.will_name(tmp_path / name)
        user.command(command)
    assert (tmp_path / "again.json").read_bytes() == (tmp_path / "model.json").read_bytes()
    open_file(user, tmp_path / "work.svmlab")
    np.testing.assert_array_equal(user.window.workbench.model.coef, model.coef)
    model, count = user.window.workbench.model, len(user.document)
    assert_kept()

    user.command("tool_add")
    user.click((20, 500))
    assert_kept()
    assert "not made" in user.banner and user.canvas.banner.button.text() == "Change and retrain"
    user.press(user.canvas.banner.button)
    assert len(user.document) == count + 1 and "Training error" in user.readout
    user.command("undo")
    assert_kept()
    assert user.canvas.banner.button.text() == "Retrain"
    user.press(user.canvas.banner.button)
    assert user.document.loaded is None and user.control("C").isEnabled()


def test_the_target_is_named_and_only_its_list_changes_it(user, tmp_path):
    X = np.random.default_rng(0).normal(size=(40, 3)) * [1, 1, 100]
    open_file(user, write_table(tmp_path / "table.csv", ["a", "b", "c", "grade"], X, 5 + np.sign(X[:, 0])))
    target = user.control("target").box
    user.choose("up", "c")
    assert target.currentText() == "grade" and user.document.settings.scale == "standard"
    user.press(user.control("all_columns").box)
    user.type("gamma", "0.5")
    user.press(user.window.sidebar.task_panel.buttons["regress"])
    assert target.currentText() == user.window.workbench.model.target == "grade"
    assert "up" not in user.window.sidebar.data_form.shown and user.control("across").box.findText("grade") < 0
    assert user.document.settings.gamma == 0.5
    user.choose("target", "b")
    assert user.window.workbench.model.target == "b"
    user.press(user.window.sidebar.task_panel.buttons["classify"])
    assert "continuous" in user.banner and user.window.sidebar.task_panel.buttons["regress"].isChecked()

    user.command("example_iris")
    user.press(user.window.sidebar.task_panel.buttons["regress"])
    assert target.currentText() == "species" and user.window.sidebar.task_panel.buttons["classify"].isChecked()
    user.press(user.canvas.banner.button)
    assert target.currentText() == user.window.workbench.model.target == "petal_width"


def test_the_panels_obey_a_labs_style(user):
    sidebar = user.window.sidebar
    user.store.set("Hard margin", hard_margin=True)
    user.store.set_view_state(style=CanvasStyle(shows_model=False, used_settings=frozenset({"kernel", "gamma"})))
    user.wait()
    assert not any(
        part.isVisible() for part in (sidebar.readout, sidebar.task_panel, user.window.control_strip.layer_bar)
    )
    assert user.window.status_bar.verdict.text() == "" and not user.window.commands.actions["layer_margins"].isEnabled()
    assert sidebar.model_form.shown == ["kernel", "kernel formula", "gamma"]
    user.store.set_view_state(style=CanvasStyle(used_settings=frozenset({"C"})))
    assert user.control("C").isEnabled() and user.control("C").field.text() == "10"
    assert sidebar.readout.isVisible() and user.window.control_strip.layer_bar.isVisible()


def test_only_layers_that_can_draw_have_a_switch(user):
    user.press(user.window.control_strip.layer_bar.more)
    menu = QApplication.activePopupWidget()
    QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(menu.actions()[1]).center())
    assert "Boundary" not in user.canvas.legend.texts
    assert {"margins", "slack", "bayes"} <= layer_switches(user) and not {"weights", "ties"} & layer_switches(user)
    three = from_points([(0, 0), (2, 0), (0, 2)], [0, 1, 2], kernel="linear")
    user.show(three)
    assert "ties" in layer_switches(user) and not {"margins", "slack", "weights"} & layer_switches(user)
    user.show(three.removed(np.array([2])))
    assert {"margins", "slack", "weights"} <= layer_switches(user) and "ties" not in layer_switches(user)
    user.press(user.window.control_strip.layer_bar.boxes["probability"])
    margins = user.window.control_strip.layer_bar.boxes["margins"]
    assert not margins.isChecked() and not margins.isEnabled()


def test_the_first_click_highlights_the_lab_that_it_opens(user):
    navigator = user.window.lab_list
    places = [navigator.visualItemRect(item) for item in navigator.entries.values()]
    user.store.set_view_state(tool="probe")
    assert places == [navigator.visualItemRect(item) for item in navigator.entries.values()]
    entry = navigator.entries["calibration"]
    QTest.mouseClick(navigator.viewport(), LEFT, pos=navigator.visualItemRect(entry).center())
    assert user.store.view_state.lab == "calibration" and navigator.selectedItems() == [entry]


def test_shortcuts_work_after_typing_in_a_field(user, tmp_path):
    user.type("C", "3")
    field = user.control("C").field
    QTest.keyClick(field, Qt.Key.Key_Z, CTRL)
    assert user.document.settings.C == 10
    QTest.keyClick(field, Qt.Key.Key_A, CTRL)
    QTest.keyClicks(field, "7")
    user.will_name(tmp_path / "model.json")
    for key in (Qt.Key.Key_E, Qt.Key.Key_K):
        QTest.keyClick(field, key, CTRL)
        user.wait()
    assert svmlab.load(tmp_path / "model.json").C == 7 and user.window.comparison.pinned is not None


def test_no_reading_is_cut_off(user):
    sidebar = user.window.sidebar
    readings = [*user.scene.readings, Reading("Support vectors", "1,462 free + 11,137 bound")]
    sidebar.readout.show_readings(readings)
    user.qtbot.waitUntil(lambda: not cut_off(sidebar.readout))
    user.open_lab("representer")
    user.frame.readout.show_readings(readings)
    user.qtbot.waitUntil(lambda: not cut_off(user.frame.readout))


def test_a_slider_over_many_points_shows_a_provisional_picture_and_then_the_exact_model(user):
    X, y = make_moons(2000, noise=0.3, random_state=0)
    user.show(from_points(X, y, gamma=2.0, C=10.0))
    window, slider, seen, announced = user.window, user.control("gamma").slider, [], []
    workbench = window.workbench

    def note():
        if user.scene.provisional:
            workbench.state_changed.emit()
            seen.append(
                (window.model, window.sidebar.readout.isEnabled(), window.status_bar.verdict.text()[:11], window.idle)
            )

    workbench.scene_changed.connect(note)
    window.model_shown.connect(lambda: announced.append(window.model))
    QTest.mousePress(slider, LEFT, pos=QPoint(slider.width() // 3, 5))
    user.wait()  # the exact model follows while the slider is still held
    QTest.mouseRelease(slider, LEFT)
    assert seen == [(None, False, "Provisional", False)] and announced == [window.model]
    expected = SVC(gamma=user.document.settings.gamma, C=10.0, tol=1e-6).fit(X, y).decision_function(X)
    assert window.model.decision_function(X) == pytest.approx(expected, abs=5e-3)
    assert window.sidebar.readout.isEnabled() and user.document.settings.gamma != 2
