"""Weights, nu and novelty detection, each as a whole job in the window."""

import csv

import numpy as np
from driver import RIGHT
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QDialogButtonBox
from pytest import approx
from sklearn.svm import SVC, NuSVC, OneClassSVM

from svmlab.engine.base.task import Task
from svmlab.engine.data.roles import Role
from svmlab.engine.document.create import from_example, from_points


def shown_f(user):
    return user.window.workbench.model.decision_values(user.document.sample.X)[:, 0]


def test_points_are_weighted_with_the_mouse_the_keys_and_the_table(user):
    user.show(from_example("overlap", 20, kernel="linear", C=1))
    points, (heavy, absent) = user.document.points, np.flatnonzero(user.scene.roles.bound)[:2]
    user.key(Qt.Key.Key_W)
    for row, button in ((heavy, {}), (heavy, {}), (absent, {"button": RIGHT}), (absent, {"button": RIGHT})):
        user.click(points[row], **button)
    weights = user.document.weights
    assert (weights[heavy], weights[absent], weights.sum()) == (4, 0, 22)
    assert user.canvas.sizes.each[heavy] == 2 * user.canvas.sizes.usual
    kept = weights > 0
    reference = SVC(kernel="linear", tol=1e-9).fit(points[kept], user.document.labels[kept], weights[kept])
    assert shown_f(user) == approx(reference.decision_function(points), abs=1e-4)
    assert "at most weight × C = 4" in user.hover(points[heavy]) and "absent" in user.hover(points[absent])
    assert {"Area ∝ weight", "Weight 0 (absent)", "Bound SV (α = weight × C)"} <= set(user.canvas.legend.texts)

    user.command("select_all")
    user.key(Qt.Key.Key_BracketRight)
    assert user.document.total_weight == 44.5
    user.command("undo")
    assert user.document.weights is weights

    user.open_lab("margin")
    assert "have weights" in user.frame.message.text()
    user.press(user.frame.remedy)
    assert user.document.weights is None and user.result is not None

    user.command("lab_None")
    user.command("table")
    model = user.window.table_toggle.dock.table.model()
    assert model.setData(model.index(2, model.titles.index("weight")), "2.5") and user.document.weights[2] == 2.5


def test_nu_is_another_way_to_set_the_same_model(user):
    user.show(from_example("imbalanced", 50, C=2))
    f, switch = shown_f(user), user.control("nu_form")
    user.press(switch.buttons[True])
    assert shown_f(user) == approx(f, abs=1e-4) and user.readout["Equivalent C"] == "2"
    assert not user.window.sidebar.controls["C"].isVisible()

    user.type("nu", "0.5")
    assert "infeasible" in user.banner and user.canvas.banner.button.text() == "Use ν = 0.2"
    assert user.readout == {"Training error": "–", "Support vectors": "–"}
    user.press(user.canvas.banner.button)
    assert user.scene.fit is not None and user.document.settings.nu == 0.2

    user.type("nu", "0.15")
    points, labels = user.document.points, user.document.labels
    reference = NuSVC(nu=0.15, gamma=0.5, tol=1e-9).fit(points, labels)
    errors = np.mean((2 * labels - 1) * (f := reference.decision_function(points)) < 1 - 1e-3)
    shares = f"{errors:.1%} ≤ ν = 15.0% ≤ {len(reference.support_) / 50:.1%}"
    assert user.readout["Margin errors ≤ ν ≤ support vectors"] == shares

    user.open_lab("margin")
    user.press(user.frame.remedy)
    assert user.document.settings.nu is None and shown_f(user) == approx(f, abs=1e-3)

    user.command("lab_None")
    user.command("example_sinc")
    f = shown_f(user)
    user.press(switch.buttons[True])
    assert shown_f(user) == approx(f, abs=1e-4) and user.readout["ε found"] == "0.1"


def test_one_class_is_offered_novelty_detection_and_keeps_its_labels(user, tmp_path):
    points = from_example("clusters", 60).points
    user.show(from_points(points, [1] * 60))
    user.press(user.canvas.banner.button)
    settings = user.document.settings
    f = OneClassSVM(nu=settings.nu, gamma=settings.gamma, tol=1e-9).fit(points).decision_function(points)
    assert shown_f(user) == approx(f, abs=1e-4) and user.scene.roles.wrong.tolist() == (f < -1e-4).tolist()
    assert user.readout["Training outliers"] == f"{np.mean(f < -1e-4):.1%}" and "Outlier" in user.hover(
        points[f.argmin()]
    )
    user.key(Qt.Key.Key_P)
    assert user.hover((-2.0, 1.8)).endswith("an outlier")

    user.will_name(tmp_path / "region.json")
    user.command("export_model")
    user.press(user.window.sidebar.task_panel.buttons[Task.CLASSIFY])
    assert user.document.labels.all() and user.document.settings.nu is None
    user.command("load_model")
    assert user.window.workbench.model.decision_values(points)[:, 0] == approx(f, abs=1e-4)
    assert "Inliers (f ≥ 0)" in user.canvas.legend.texts and "Row" in user.hover(user.document.points[0])


def test_a_table_without_labels_is_searched_for_outliers(user, tmp_path):
    X = np.random.default_rng(0).normal(size=(40, 3)).round(2)
    X[6] = 6
    rows = [",".join(map(str, [*row, 1 + index % 2])) for index, row in enumerate(X)]
    (tmp_path / "parts.csv").write_text("\n".join(["a,b,c,count", *rows]))
    user.will_name(tmp_path / "parts.csv")
    user.command("open")
    dialog = user.window.opener.dialog
    for change in (
        lambda: user.choose(dialog.form.controls["task"], "Novelty"),
        lambda: dialog.editor.role_chosen.emit([3], Role.WEIGHT),
    ):
        change()
        user.qtbot.waitUntil(lambda: not dialog.busy)
    user.press(dialog.buttons.button(QDialogButtonBox.StandardButton.Open))
    assert user.document.total_weight == 60 and user.scene.projection.points[:, 0].argmin() == 6

    user.command("table")
    dock = user.window.table_toggle.dock
    user.choose(dock.row_filter, "Outliers only")
    assert 6 in dock.table.model().rows and len(dock.table.model().rows) < 20

    user.command("predict")
    QApplication.clipboard().setText("a\tb\tc\n0\t0\t0\n-9\t9\t0\n")
    user.press(user.window.predict_command.dialog.paste_button)
    user.will_name(tmp_path / "new.csv")
    user.press(user.window.predict_command.dialog.save_button)
    assert [row["prediction"] for row in csv.DictReader((tmp_path / "new.csv").read_text().splitlines())] == ["1", "-1"]


def test_weighting_a_point_neither_moves_it_nor_covers_the_boundary(user):
    user.show(from_example("overlap", 20, kernel="linear", C=1))
    place = user.document.points[user.document.points[:, 1].argmax()]
    user.key(Qt.Key.Key_W)
    pixel, height = user.pixel(place), user.canvas.box.height()
    assert "Row" in user.hover(place)
    user.click(place)
    assert user.canvas.tip.text() == "Weight 2"
    user.canvas.lab_legend_entries = list(user.canvas.legend.entries)  # more lines, whatever the font
    user.canvas.refresh_legend()
    user.wait()
    assert user.canvas.box.height() < height and (user.pixel(place) - pixel).manhattanLength() <= 1
