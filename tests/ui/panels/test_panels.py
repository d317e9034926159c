import numpy as np
import pytest
from driver import LEFT, move
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QComboBox, QInputDialog, QLabel, QLineEdit, QSlider

from svmlab.engine.data.generators import GENERATORS
from svmlab.engine.document.create import from_example
from svmlab.ui.theme import DARK, LIGHT


def problems(user):
    labels = user.window.findChildren(QLabel)
    return " ".join(label.text() for label in labels if label.property("role") == "problem" and label.isVisible())


def test_typed_numbers_and_their_link_to_lambda(user):
    for text in ("1e-3", "0.001", "0,001"):
        user.type("C", "5")
        user.type("C", text)
        assert user.document.settings.C == 0.001
    for text, complaint in (("1,000", "1000 or as 1"), ("-2", "above 0"), ("ten", "not a number")):
        user.type("C", text)
        assert user.document.settings.C == 0.001 and complaint in problems(user)

    rows = len(user.document)
    for title, C in (
        ("λ‖w‖² + mean loss", 1 / (2 * 0.02 * rows)),
        ("½λ‖w‖² + mean loss", 1 / (0.02 * rows)),
        ("total loss + λ‖w‖²", 1 / (2 * 0.02)),
    ):
        user.choose("convention", title)
        user.type("lambda", "0.02")
        assert pytest.approx(C) == user.document.settings.C
        assert float(user.control("C").field.text()) == pytest.approx(C, rel=1e-3)
    assert problems(user) == ""


def test_a_slider_trains_live_and_is_one_step_of_undo(user):
    before, slider, seen = user.document, user.control("C").slider, []
    QTest.mousePress(slider, LEFT, pos=QPoint(30, 8))
    for x in (45, 60, slider.width()):
        move(slider, QPoint(x, 8), LEFT)
        user.wait()
        seen.append(user.window.model.C)
    QTest.mouseRelease(slider, LEFT, pos=QPoint(slider.width(), 8))
    assert seen == sorted(set(seen)) and seen[-1] == 1e6
    user.command("undo")
    assert user.document is before and user.control("C").field.text() == "10"


def test_only_the_controls_that_apply_are_shown(user):
    def shown():
        return {name for name, control in user.window.sidebar.model_form.controls.items() if control.isVisible()}

    assert "gamma" in shown() and not {"degree", "coef0", "epsilon", "multiclass", "batch_size"} & shown()
    user.choose("kernel", "Polynomial")
    assert {"gamma", "degree", "coef0"} <= shown() and user.window.model.coef0 == 1
    assert "c_0" in user.window.sidebar.model_form.kernel_formula.latex
    user.choose("kernel", "Linear")
    user.press(user.window.control_strip.layer_bar.boxes["weights"])
    tail, head, _ = user.scene.arrow
    w = user.window.model.coef_[0]
    assert (head - tail) / np.linalg.norm(head - tail) == pytest.approx(w / np.linalg.norm(w))

    user.command("example_blobs")
    user.press(user.control("hard_margin").box)
    solvers = user.control("solver").box
    pegasos = solvers.model().item(solvers.findText("PEGASOS"))
    assert not pegasos.isEnabled() and "hard margin" in pegasos.toolTip()


def test_kernel_expressions(user):
    user.choose("kernel", "Expression…")
    text = "0.5*rbf(gamma=2) + poly(degree=2)*linear"
    user.type("expression", text)
    assert user.window.model.kernel == text and user.window.model.converged_
    user.type("expression", "rbf + * linear")
    assert "character 7" in problems(user) and user.control("expression").field.selectedText() == "*"
    assert user.window.model.kernel == text
    user.type("expression", "rbf - 0.5*linear")
    assert "indefinite" in user.banner and "Optimal" not in user.window.status_bar.verdict.text()
    user.choose("solver", "QP (interior point)")
    assert "QP needs a convex problem" in user.banner
    user.press(user.canvas.banner.button)
    assert user.document.settings.solver == "auto"


def test_examples_have_a_size_and_a_noise(user):
    for name, generator in GENERATORS.items():
        user.command(f"example_{name}")
        assert len(user.document) == generator.size and user.window.model.converged_
    user.command("example_blobs")
    user.type("size", "30")
    user.type("noise", "0")
    assert len(user.document) == 30 and len(np.unique(user.document.points, axis=0)) == 2
    user.command("example_iris")
    assert user.document.classes == ("setosa", "versicolor", "virginica") and "Fisher" in user.banner


def test_classes_are_added_renamed_and_stay_text(user, monkeypatch):
    user.press(user.window.class_bar.plus)
    user.click((2.8, 2))
    assert user.window.model.classes_.tolist() == ["A", "B", "D"]
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: ("<b>x</b>&", True))
    user.key(Qt.Key.Key_F2)
    assert user.window.model.predict([[2.8, 2]])[0] == "<b>x</b>&"
    assert "class <b>x</b>&" in user.hover(user.document.points[-1])
    assert user.canvas.tip.textFormat() == Qt.TextFormat.PlainText
    assert "&lt;b&gt;x" in user.window.class_bar.buttons[2].toolTip()
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: ("A", True))
    user.key(Qt.Key.Key_F2)
    assert "already a class" in user.banner and user.document.classes[2] == "<b>x</b>&"

    user.show(from_example("eight"))
    for title in ("One against the rest", "Output codes", "One against one"):
        user.choose("multiclass", title)
        assert set(np.unique(user.scene.regions.classes)) == set(range(8))


@pytest.mark.parametrize("theme", [LIGHT, DARK])
def test_every_class_has_a_look_of_its_own(theme):
    assert len({theme.colour(k) for k in range(8)}) == len({theme.shape(k) for k in range(8)}) == 8
    assert len({(theme.colour(k), theme.shape(k)) for k in range(64)}) == 64


def test_it_fits_a_small_screen_and_every_control_explains_itself(user):
    assert user.window.size().toTuple() == (1280, 720)
    assert not user.window.sidebar.scroll_area.verticalScrollBar().isVisible()
    kinds = (QAbstractButton, QComboBox, QSlider, QLineEdit)
    controls = [widget for kind in kinds for widget in user.window.findChildren(kind) if widget.isVisible()]
    assert len(controls) > 30
    for control in controls:
        assert control.toolTip() and control.accessibleName(), control
        assert control.focusPolicy() & Qt.FocusPolicy.TabFocus, control


def test_the_theme_is_remembered(user):
    user.command("theme_dark")
    assert user.canvas.viewport().grab().toImage().pixelColor(2, 2).name() == DARK.paper
    user.start()
    assert user.store.view_state.theme == DARK
