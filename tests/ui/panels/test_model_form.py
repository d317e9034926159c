import numpy as np
import pytest
from driver import LEFT
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from sklearn.svm import SVC

from svmlab.engine.document.create import from_points


def test_lambda_says_what_m_counts_where_classifiers_train_on_pairs_of_classes(user):
    form = user.window.sidebar.model_form
    user.press(form.sections["lambda"])
    assert not form.lambda_note.isVisible()
    user.show(from_points([[0, 0], [0, 1], [2, 0], [2, 1], [1, 3]], [0, 0, 1, 1, 2]))
    assert form.lambda_note.isVisible() and form.lambda_note.text().startswith("m = 5 counts all points")
    user.choose("convention", "total loss + λ‖w‖²")
    assert not form.lambda_note.isVisible()
    user.choose("convention", "λ‖w‖² + mean loss")
    user.choose("multiclass", "One against the rest")
    assert not form.lambda_note.isVisible()


def visible_controls(user):
    return {name for name, control in user.window.sidebar.controls.items() if control.isVisible()}


def test_the_settings_and_the_labs_open_folded_and_are_remembered(user):
    form, labs = user.window.sidebar.model_form, user.window.lab_list
    assert visible_controls(user) == {"kernel", "gamma", "C"}
    assert [heading.isExpanded() for heading in labs.headings.values()] == [True] + [False] * (len(labs.headings) - 1)

    user.choose("scale", "Standardise")
    user.press(form.sections["scale"])
    assert visible_controls(user) == {"kernel", "gamma", "C"} and form.sections["scale"].summary == "Standardise"
    user.press(form.sections["lambda"])
    for group in ("Models", "Kernels"):
        QTest.mouseClick(labs.viewport(), LEFT, pos=labs.visualItemRect(labs.headings[group]).center())
    assert user.store.view_state.lab is None and labs.entries[None].isSelected()

    user.start()
    assert {"lambda", "hard_margin"} <= visible_controls(user) and "scale" not in visible_controls(user)
    assert [group for group, heading in user.window.lab_list.headings.items() if heading.isExpanded()] == ["Kernels"]


def test_typed_class_weights_and_a_threshold_reach_the_model(user):
    user.choose("class_weight", "Typed for each class")
    field = user.window.sidebar.model_form.weight_fields.controls["B"].field
    assert field.isVisible()
    field.selectAll()
    QTest.keyClicks(field, "7")
    QTest.keyClick(field, Qt.Key.Key_Return)
    user.type("threshold", "0.9")
    X, y = user.document.points, np.array(user.document.classes)[user.document.labels]
    reference = SVC(C=10, gamma=0.5, class_weight={"B": 7}, tol=1e-8).fit(X, y).decision_function(X)
    assert user.window.model.decision_function(X) == pytest.approx(reference, abs=5e-3)
    assert (user.window.model.predict(X) == "B").tolist() == (reference >= 0.9).tolist()


def test_tune_adopts_better_settings_as_one_step_and_an_edit_cancels_it(user):
    user.type("gamma", "1000")
    before, panel = user.document, user.window.sidebar.tune_panel
    QTest.mouseClick(panel.button, LEFT)
    user.click((0, -1.5))
    assert "cancelled" in user.banner and user.document.settings.gamma == 1000
    user.command("undo")

    user.press(panel.button)
    test = before.test_sample()
    X, y = test.X, np.array(test.classes)[test.y]
    assert "nested" in user.banner and user.window.model.score(X, y) > 0.93
    user.command("undo")
    assert user.document is before and user.window.model.score(X, y) < 0.85
