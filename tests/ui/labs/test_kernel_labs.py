from types import SimpleNamespace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from svmlab.engine.labs.kernels.feature_space import QUADRATIC


def enter(user, field, text):
    field.setFocus()
    field.selectAll()
    QTest.keyClicks(field, text)
    QTest.keyClick(field, Qt.Key.Key_Return)
    user.wait()


def test_the_labs_that_set_the_kernel(user):
    drag_turn_and_play_the_feature_space(user)
    build_break_and_adopt_a_kernel(user)


def test_the_labs_that_kernelise(user):
    try_the_three_methods(user)
    type_structured_items(user)


def drag_turn_and_play_the_feature_space(user):
    user.open_lab("feature-space")
    view, labs = user.frame.view, user.window.labs
    user.drag(user.document.points[0], (0.1, 1.3), steps=2)
    x, y = user.document.points[0]
    assert (x, y) == pytest.approx((0.1, 1.3), abs=0.05)
    assert user.result.space.coordinates[0] == pytest.approx([x, y, x * x + y * y])

    before = dict(labs.options)
    user.drag((0, 0), (0.5, -0.3), plot=view.space, steps=2)
    assert labs.options["turn"] > before["turn"] and labs.options["tilt"] > before["tilt"]

    user.press(user.frame.playback.back)
    assert labs.options["lift"] < 1 and "Plane f = 0" not in view.space.legend.texts
    user.press(user.frame.playback.play)
    user.qtbot.waitUntil(lambda: labs.options["lift"] == 1)
    user.wait()
    assert "Plane f = 0" in view.space.legend.texts

    user.press(view.kernel_buttons[QUADRATIC])
    assert user.result.space.names[2] == "√2 x1·x2"
    user.press(view.kernel_buttons["rbf"])
    assert user.result.readings()[0].value.startswith("Projection")

    user.press(view.one_feature)
    assert view.lifted_line.isVisible() and not view.space.isVisible() and "Line f = 0" in view.lifted_line.legend.texts
    user.press(view.kernel_buttons["(1 + a·b)^2"])
    assert user.result.space.names == ["√2 x", "x²"] and not view.kernel_buttons[QUADRATIC].isVisible()
    user.press(user.frame.example)
    user.press(view.kernel_buttons["rbf"])


def build_break_and_adopt_a_kernel(user):
    user.open_lab("kernel-builder")
    user.press(user.frame.example)
    view, points = user.frame.view, user.document.points
    user.drag(user.result.pair[0], (-1, 0.2), steps=2)
    assert user.result.pair[0] == pytest.approx((-1, 0.2), abs=0.05) and user.document.points is points

    assert (
        user.store.view_state.style.used_settings == {"gamma", "scale"}
        and not user.window.control_strip.model_form.controls["C"].isVisible()
    )
    user.choose(SimpleNamespace(box=view.examples), "Not a kernel: sigmoid")
    assert "Witness" in user.canvas.legend.texts and "As far from a as b" not in user.canvas.legend.texts
    assert user.store.view_state.style.used_settings == {"scale"}
    for text, cause in (("rbf +", "At character"), ("outer(x3)", "x3")):
        enter(user, view.editor.field, text)
        assert view.problem.isVisible() and cause in view.problem.text() and view.editor.field.text() == text
    assert not view.use_button.isEnabled()

    enter(user, view.editor.field, "rbf + linear")
    user.choose(SimpleNamespace(box=view.rules), "Multiple, c K")
    assert view.editor.field.text() == "2*(rbf + linear)" and not view.problem.isVisible()
    user.press(view.use_button)
    assert user.scene.fit.model.kernel == user.result.kernel and not view.use_button.isEnabled()
    user.command("undo")
    assert user.document.settings.kernel == "rbf" and view.use_button.isEnabled()


def try_the_three_methods(user):
    user.open_lab("kernel-methods")
    assert not user.frame.playback.isVisible()
    user.type("component", "3")
    assert user.frame.view.maps[0].legend.texts == ["There is no component 3"]

    user.choose("method", "Nearest neighbours")
    for place, verdict in (((0, 0), "A"), ((-1.9, 0), "B")):
        user.drag(user.result.query, place, steps=2)
        assert user.result.predictions == (verdict, verdict)

    user.choose("method", "k-means")
    last = user.result.step
    user.press(user.frame.playback.back)
    assert user.result.step == last - 1


def type_structured_items(user):
    user.open_lab("structured")
    view = user.frame.view
    enter(user, view.query, "bothering")
    assert user.result.prediction == "English" and "th" in user.result.numbers()["parts"]

    view.items.setFocus()
    QTest.keyClick(view.items, Qt.Key.Key_End, Qt.KeyboardModifier.ControlModifier)
    QTest.keyClick(view.items, Qt.Key.Key_Return)
    QTest.keyClicks(view.items, "Italian")
    user.wait()
    assert view.items.isVisible() and "Line 17" in view.problem.text()
    QTest.keyClicks(view.items, ": pizza")
    user.wait()
    assert user.result.texts[-1] == "pizza" and not view.problem.isVisible()

    for title, prediction in (("Graphs (Weisfeiler-Lehman)", "ether"), ("Trees (subtrees)", "quadratic")):
        user.choose(view.form.controls["kind"], title)
        assert user.result.prediction == prediction and np.isfinite(user.result.node_places).all()
    enter(user, view.query, "(+ x")
    assert (
        "never closed" in view.problem.text() and view.gram.drawing.range_points and not view.bars.drawing.range_points
    )
    user.choose(view.form.controls["kind"], "Strings (spectrum)")
    assert view.items.toPlainText().endswith("pizza")
    user.press(view.restore)
    assert len(user.result.texts) == 16
    QTest.keyClick(view.items, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    user.wait()
    assert len(user.result.texts) == 17
