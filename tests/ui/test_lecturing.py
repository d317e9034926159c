"""What a lecturer does at the board, and what the class must then see."""

import numpy as np
import pytest
from driver import LEFT, RIGHT
from PySide6.QtTest import QTest

from svmlab.engine.document.create import from_points
from svmlab.engine.labs import run_lab
from svmlab.engine.runtime.work import run_to_completion
from svmlab.engine.scene.field import Viewport
from svmlab.ui.formulas.typesetting import typeset_later
from svmlab.ui.plots.plot import Plot
from worked_examples import FOUR_POINTS, SEVEN_POINTS_HARD


def test_an_exercise_is_clicked_in_without_the_plot_moving_and_has_one_answer(user):
    user.open_lab("solution")
    user.store.toggle_layer("grid")
    user.show(from_points(kernel="linear", hard_margin=True))
    aims = [user.pixel((across + 0.3, up - 0.3)) for across, up in SEVEN_POINTS_HARD.points]
    origin, frame = user.pixel((0, 0)), user.canvas.plot_rect()
    for aim, label in zip(aims, SEVEN_POINTS_HARD.labels, strict=True):
        QTest.mouseClick(user.canvas.viewport(), RIGHT if label else LEFT, pos=aim)
        user.wait()
        assert user.pixel((0, 0)) == origin
    assert user.canvas.plot_rect() != frame, "The legend has grown."
    np.testing.assert_array_equal(user.document.points, SEVEN_POINTS_HARD.points)

    alpha = user.result.numbers()["alpha"]
    np.testing.assert_allclose(user.scene.roles.alpha, alpha, atol=1e-9)
    assert sorted(user.window.model.support_) == np.flatnonzero(alpha).tolist()
    assert "α = 2.5" in user.hover(SEVEN_POINTS_HARD.points[1]) and alpha[1] == pytest.approx(2.5)
    assert [text for text in user.canvas.legend.texts if "SV" in text or "vector" in text] == ["Support vector"]


def test_sigma_gets_a_control_and_two_points_a_class_a_fair_baseline(user):
    user.show(FOUR_POINTS.document(kernel="exp(-||a-b||^2/2σ^2)", gamma=2.0))
    assert user.control("sigma").field.text() == "0.5" and user.readout["Baseline error"] == "50.0%"
    user.type("sigma", "2")
    assert user.document.settings.gamma == 1 / 8
    user.show(FOUR_POINTS.document(kernel="exp(-||a-b||^2/2σ^2), σ = 3"))
    assert "sigma" not in user.window.sidebar.model_form.shown


def shows_its_colour(user, plot, place, label):
    colour = plot.viewport().grab().toImage().pixelColor(user.pixel(place, plot))
    return colour.name() == plot.theme.colour(int(label))


def test_no_label_hides_a_point(user):
    user.show(FOUR_POINTS.document())
    user.canvas.pan(0, 0)
    user.canvas.show_view(Viewport(1, 9, -3, 2.2), equal=False)  # the point (2, 2) is in the top left corner
    user.wait()
    assert user.scene.equation and shows_its_colour(user, user.canvas, (2, 2), 0)

    plot, drawn = Plot(user.canvas.theme, bare=True), np.array([(0.0, 0), (0.1, 0), (-0.1, 0)])
    user.qtbot.addWidget(plot)
    plot.resize(300, 300)
    plot.show_view(Viewport(-1, 1, -1, 1))
    plot.drawing.classes(drawn, np.zeros(3, dtype=int))
    plot.drawing.label_clear_of((0, 0), "x1² + x2²", drawn)
    assert all(shows_its_colour(user, plot, place, 0) for place in drawn)


def test_linear_pca_looks_like_a_rotation_and_does_not_give_the_kernels_answer_away(user):
    user.open_lab("kernel-methods")
    user.press(user.frame.tabs.buttons["linear-embedding"])
    assert "Contours of linear PC 1" in user.canvas.legend.texts
    across, up = user.frame.view.embeddings[0].visible_area().pixel
    assert across == pytest.approx(up, rel=0.01)


def test_a_solvers_formula_is_ready_and_its_points_are_numbered_once(user, monkeypatch):
    user.open_lab("solver-steps", step=1)
    user.frame.formula.repaint()
    user.wait()
    user.frame.formula.repaint()
    user.wait()
    written = []
    monkeypatch.setattr(user.canvas.overlay, "text", lambda place, text, *_, **__: written.append(text))
    user.store.toggle_layer("numbers")
    assert not written
    user.store.toggle_layer("numbers")
    assert written == [str(row + 1) for row in user.result.step_rows] != []

    options = user.window.labs.options | {"solver": "pegasos"}
    pegasos = run_to_completion(run_lab("solver-steps", user.document, options, Viewport()))
    assert typeset_later(pegasos.formula, 15.0) is None, "It has been typeset already."
