"""Working an exercise by hand in the real window."""

from xml.etree import ElementTree

import numpy as np
from driver import RIGHT
from PySide6.QtCore import Qt

from svmlab.engine.document.create import from_points
from svmlab.engine.runtime.work import run_to_completion
from svmlab.ui.export.figure import FigureSubject, run_on_this_thread, save_figure

Key = Qt.Key


def pixels(user):
    image = user.canvas.grab().toImage()
    return np.frombuffer(image.constBits(), np.uint32).copy()


def figure_text(user, path):
    subject = FigureSubject(user.document, user.store.view_state)
    run_to_completion(run_on_this_thread(save_figure(subject, path, (600, 400))))
    return " ".join(text for text in ElementTree.parse(path).getroot().itertext())


def test_an_exercise_is_entered_exactly_guessed_and_revealed(user, tmp_path):
    user.command("clear")
    user.press(user.window.control_strip.layer_bar.boxes["grid"])
    user.store.set("Exercise", kernel="linear", C=1.0)
    user.wait()
    points = [[3, 4], [2, 2], [4, 4], [1, 4], [2, 1], [4, 3], [-4, -1]]
    for index, point in enumerate(np.add(points, (0.13, -0.16))):
        user.click(point, *([RIGHT] if index < 4 else []))
    user.click((2.2, 0.8))  # it snaps onto a point that is there already
    assert user.document.points.tolist() == points and user.store.selected_rows.tolist() == [4]
    user.drag((-4, -1), (3.4, 1.1))
    assert user.document.points[6].tolist() == [3, 1]
    user.click((3, 1))
    user.key(Key.Key_Right)
    assert user.scene.equation == "Boundary: f(x) = (−8x₁ + 14x₂ − 11)/13 = 0"
    user.key(Key.Key_Escape)

    user.key(Key.Key_H)
    assert user.canvas.legend.texts == ["A (−1)", "B (+1)"] and not user.window.sidebar.readout.isVisible()
    assert user.hover((2, 2)) == "Row 2 at (2, 2): class B" and "support" not in user.window.status_bar.verdict.text()
    before = pixels(user)
    hidden = figure_text(user, tmp_path / "hidden.svg")
    assert "(+1)" in hidden and "Boundary" not in hidden and "Free SV" not in hidden
    user.command("pin")
    user.store.set("Another model", kernel="rbf", C=100.0)
    user.wait()
    assert (pixels(user) == before).all()
    user.press(user.canvas.banner.button)
    assert {"Boundary", "Pinned: linear, C = 1"} <= set(user.canvas.legend.texts) and "α" in user.hover((2, 2))
    assert "Free SV" in figure_text(user, tmp_path / "revealed.svg")


def test_points_of_one_feature_stay_on_their_line(user):
    settings = {"kernel": "(1 + a.b)^2", "hard_margin": True}
    user.store.toggle_layer("grid")
    user.show(from_points(**settings).with_columns((0, 0), False))
    for x in (-2, 3):
        user.click((x + 0.1, 0.7), RIGHT)
    for x in (-1, 1):
        user.click((x - 0.1, -1.2))
    user.drag((3, 0), (2.1, 2))
    assert user.document.points.tolist() == [[-2, 0], [2, 0], [-1, 0], [1, 0]]
    np.testing.assert_allclose(user.window.model.decision_function([[0], [3]]), [-5 / 3, 13 / 3])
    assert {"f(x)", "Margins (f = ±1)"} <= set(user.canvas.legend.texts)
