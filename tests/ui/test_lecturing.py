"""What a lecturer does at the board, and what the class must then see."""

import numpy as np
import pytest
from driver import LEFT, RIGHT
from PySide6.QtTest import QTest

from svmlab.engine.document.create import from_points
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
