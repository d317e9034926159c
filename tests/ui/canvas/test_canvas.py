from dataclasses import replace

import numpy as np
import pytest
from driver import CTRL, MIDDLE, RIGHT, SHIFT
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QWheelEvent
from PySide6.QtWidgets import QApplication
from sklearn import svm

from support import case
from svmlab.engine.document.create import from_example, from_points
from svmlab.ui.plots.markers import Marker, sprite

Key = Qt.Key


def assert_matches_a_cold_fit(user):
    document, settings = user.document, user.document.settings
    reference = svm.SVC(kernel=settings.kernel, C=settings.C, gamma=settings.gamma, tol=1e-8)
    reference.fit(document.points, document.labels)
    shown = user.window.model.decision_function(document.points)
    np.testing.assert_allclose(shown, reference.decision_function(document.points), atol=1e-3)


def test_it_opens_trained_with_equal_axes_and_a_hint(user):
    assert_matches_a_cold_fit(user)
    across, up = user.canvas.visible_area().pixel
    assert across == pytest.approx(up, rel=0.01)
    assert "right-click" in user.banner
    assert user.window.status_bar.verdict.text().startswith("Optimal")
    assert {"A (−1)", "B (+1)", "Boundary", "Margins", "Free SV", "Bound SV (α = C)"} <= set(user.canvas.legend.texts)
    assert {"Margin width", "Test error", "Baseline error", "½‖w‖² + C Σ ξ", "Relative duality gap"} <= set(
        user.readout
    )
    # The widget's own mapping and pyqtgraph's agree.
    scene_position = user.canvas.getViewBox().mapViewToScene(QPointF(1.0, -0.5))
    assert (user.canvas.mapFromScene(scene_position) - user.pixel((1.0, -0.5))).manhattanLength() <= 2


def test_clicks_build_a_model_from_nothing(user):
    user.command("clear")
    assert user.window.model is None and "empty" in user.banner
    user.choose("kernel", "Linear")
    user.click((-1, 0))
    assert "second class" in user.banner
    with user.qtbot.waitSignal(user.window.model_shown):
        user.click((1, 0), RIGHT)
    assert user.document.labels.tolist() == [0, 1]
    np.testing.assert_allclose(user.window.model.coef_, [[1, 0]], atol=0.02)
    assert float(user.readout["Margin width"]) == pytest.approx(2, abs=0.03)
    assert "Test error" not in user.readout

    image = user.canvas.viewport().grab().toImage()
    boundary_x = user.document.points[:, 0].mean()
    assert min(image.pixelColor(user.pixel((boundary_x, 1)) + QPoint(dx, 0)).lightness() for dx in (-1, 0, 1)) < 70
    left, right = image.pixelColor(user.pixel((-2, 1))), image.pixelColor(user.pixel((2, 1)))
    assert left.blue() > left.red() and right.red() > right.blue()
    assert image.pixelColor(user.pixel(user.document.points[0])) == QColor(user.canvas.theme.colour(0))


def test_the_model_follows_a_drag_that_is_one_step_of_undo(user):
    before, row = user.document, int(np.flatnonzero(user.scene.roles.free)[0])
    start, models = before.points[row], []

    def note():
        user.wait()
        models.append(user.window.model.intercept_[0])

    user.drag(start, 0.3 * start, each=note)
    np.testing.assert_allclose(user.document.points[row], 0.3 * start, atol=0.03)
    assert len(set(models)) > 1 and user.document.settings == before.settings
    assert_matches_a_cold_fit(user)
    after = user.document
    user.key(Key.Key_Z, CTRL)
    assert user.document is before and not user.window.isWindowModified()
    assert_matches_a_cold_fit(user)
    user.key(Key.Key_Z, CTRL | SHIFT)
    assert user.document is after and user.window.isWindowModified()


def test_deleting_a_point_that_is_no_support_vector_changes_nothing(user):
    user.choose("scale", "Standardise")
    user.choose("class_weight", "Balanced")
    points, roles = user.document.points, user.scene.roles
    before = user.window.model.decision_function(points)
    user.click(points[np.flatnonzero(roles.alpha == 0)[0]])
    user.key(Key.Key_Delete)
    assert len(user.document) == len(points) - 1
    np.testing.assert_allclose(user.window.model.decision_function(points), before, atol=1e-9)


def test_spray_erase_select_relabel_and_move(user):
    user.command("clear")
    user.key(Key.Key_B)
    user.drag((-2, -1), (-2, 1))
    sprayed = len(user.document)
    user.drag((2, -1), (2, 1), RIGHT)
    assert sprayed > 15 and ((user.document.points[:, 0] > 0) == user.document.labels).all()
    both = user.document

    user.key(Key.Key_E)
    user.drag((2, -1), (2, 1), steps=1)
    assert sprayed <= len(user.document) < len(both) - 10
    user.command("undo")
    assert user.document is both

    user.key(Key.Key_S)
    user.drag((-2.8, 0), (-1, 1.8))
    chosen = np.flatnonzero(
        (both.points[:, 0] < 0) & (both.points[:, 1] > user.canvas.map_to_data(QPointF(user.pixel((0, 0))))[1])
    )
    assert user.store.selected_rows.tolist() == chosen.tolist()
    user.press(user.window.class_bar.buttons[1])
    assert user.document.labels[chosen].all() and user.document.labels.sum() == both.labels.sum() + len(chosen)
    user.drag(both.points[chosen[0]], both.points[chosen[0]] + (1, 0))
    np.testing.assert_allclose(user.document.points[chosen] - both.points[chosen] - (1, 0), 0, atol=0.02)
    user.key(Key.Key_Delete)
    assert len(user.document) == len(both) - len(chosen)


def test_points_from_the_keyboard(user):
    count = len(user.document)
    user.key(Key.Key_Return)
    start = user.document.points[-1]
    user.key(Key.Key_Right)
    assert len(user.document) == count + 1
    np.testing.assert_allclose(
        user.document.points[-1] - start, (10 * user.canvas.visible_area().pixel[0], 0), atol=1e-9
    )
    user.key(Key.Key_Period)
    assert user.store.selected_rows.tolist() == [0]


def test_zoom_pan_and_fit_leave_the_model_alone(user):
    view, fit = user.canvas.visible_area(), user.scene.fit
    spot = QPointF(user.pixel((1, 1)))
    wheel = QWheelEvent(
        spot, spot, QPoint(), QPoint(0, 240), Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier,
        Qt.ScrollPhase.NoScrollPhase, False,
    )  # fmt: skip
    QApplication.sendEvent(user.canvas.viewport(), wheel)
    user.wait()
    assert user.canvas.visible_area().pixel[0] < 0.8 * view.pixel[0]
    np.testing.assert_allclose(user.canvas.map_to_data(spot), (1, 1), atol=0.02)
    left = user.canvas.visible_area().left
    user.drag((0, 0), (1, 0), MIDDLE)
    assert user.canvas.visible_area().left == pytest.approx(left - 1, abs=0.02)
    assert user.scene.regions.view == user.canvas.visible_area()
    user.key(Key.Key_F)
    assert user.canvas.visible_area().left == pytest.approx(view.left) and user.scene.fit is fit


def test_hover_and_probe_speak_in_words(user):
    user.show(from_points([[0, 0], [2, 0], [4, 1]], [0, 1, 1], kernel="linear"))
    assert "Free support vector" in user.hover((0, 0)) and "α = 0.5" in user.hover((0, 0))
    assert "Not a support vector" in user.hover((4, 1)) and "f(x) = 3" in user.hover((4, 1))
    assert user.hover((3, 0.5)) == ""
    user.key(Key.Key_P)
    assert float(user.hover((3, 0.5)).split()[2].rstrip(",")) == pytest.approx(2, abs=0.02)
    user.type("C", "0.1")
    assert "Bound support vector" in user.hover((0, 0))


def test_degenerate_states_are_explained_with_a_remedy(user):
    X, y = case("xor")
    user.show(from_points(X, y > 0, kernel="linear"))
    assert "no boundary" in user.banner and not len(user.scene.regions.boundary)
    user.press(user.control("hard_margin").box)
    assert "not separable" in user.banner and user.window.model is None
    assert not user.control("C").isEnabled()
    user.press(user.canvas.banner.button)
    assert user.window.model is not None

    X, y = case("duplicate_opposite")
    user.show(from_points(X, y > 0, hard_margin=True))
    assert "same place" in user.banner and user.scene.conflicting_rows.tolist() == [4, 5]

    X, y = case("tiny_scale")
    user.show(from_points(X, y > 0, kernel="linear", C=1.0))
    user.press(user.canvas.banner.button)
    assert user.document.settings.scale == "standard" and user.banner == ""


def test_regression_keeps_the_points_and_its_tube_can_be_dragged(user):
    moons = user.document
    user.press(user.window.sidebar.task_panel.buttons["regress"])
    assert {"Training RMSE", "Test RMSE", "Baseline RMSE"} <= set(
        user.readout
    ) and user.window.model.n_features_in_ == 1
    user.press(user.window.sidebar.task_panel.buttons["classify"])
    assert user.document.values is moons.values and user.document.labels is moons.labels

    user.show(from_points([[-2, -1], [0, 0], [2, 1], [3, 0]], [0] * 4, task="regress", kernel="linear", epsilon=0.2))
    f = float(user.window.model.predict([[1.0]])[0])
    user.drag((1, f + 0.2), (1, f + 0.6))
    assert user.document.settings.epsilon == pytest.approx(0.6, abs=0.02) and len(user.document) == 4
    user.command("undo")
    assert user.document.settings.epsilon == 0.2
    curves, (x, y) = user.scene.curves, user.document.points.T
    np.testing.assert_allclose(curves.least_squares, np.polyval(np.polyfit(x, y, 1), curves.xs), atol=1e-9)
    user.press(user.window.control_strip.layer_bar.boxes["slack"])
    assert {"Least squares", "Tube, ±ε", "Slack"} <= set(user.canvas.legend.texts)


def test_probabilities_follow_the_boundary_and_wait_for_a_drag_to_end(user):
    labels = user.window.model.predict(user.document.points)
    user.press(user.window.control_strip.layer_bar.boxes["probability"])
    assert "P(B)" in user.canvas.legend.texts and len(user.scene.probability_lines[0.9])
    assert (user.window.model.predict(user.document.points) == labels).all()
    user.key(Key.Key_P)
    told = float(user.hover((2.8, -1.5)).rsplit("= ", 1)[1])
    assert told == pytest.approx(user.window.model.predict_proba([[2.8, -1.5]])[0, 1], abs=0.01)

    before, calibrating = user.window.workbench.model.sigmoids, []
    user.key(Key.Key_A)
    start = user.document.points[np.flatnonzero(user.scene.roles.free)[0]]
    user.drag(start, -start, each=lambda: calibrating.append(user.window.workbench.calibrating))
    assert not any(calibrating) and not np.allclose(user.window.workbench.model.sigmoids, before)

    X, y = case("platt_tiny")
    user.show(from_points(X, y > 0, probability=True))
    assert "probabilities are rough" in user.banner and user.scene.probability_lines is not None


def test_a_long_fit_shows_progress_can_be_cancelled_and_never_passes_for_current(user):
    status, workbench = user.window.status_bar, user.window.workbench
    user.store.reset(from_example("overlap", 6000, solver="smo", C=1e9, gamma=3.0, max_iter=10**12))
    user.qtbot.waitUntil(lambda: status.progress.isVisible() and user.scene.unfinished, timeout=60_000)
    assert user.window.model is None and status.verdict.text() == "Training…"
    assert len(user.scene.regions.boundary)
    user.press(status.progress.button)
    assert "cancelled" in user.banner and user.window.model is None

    user.canvas.banner.button.click()
    assert not workbench.idle
    user.window.close()
    assert not workbench._scene_worker._thread.is_alive()


def test_pegasos_is_seen_to_move(user):
    boundaries = []
    user.window.workbench.scene_changed.connect(lambda: boundaries.append(user.scene.regions.boundary.tobytes()))
    user.choose("solver", "PEGASOS")
    assert len(set(boundaries)) >= 5
    assert (
        user.window.status_bar.verdict.text().startswith("Approximate")
        and user.readout["Relative duality gap"] == "none"
    )


def test_the_legend_stays_while_the_solver_is_at_work(user):
    """A shorter legend could lose a row, and so move the plot under a point that is being dragged."""
    texts = user.canvas.legend.texts
    user.canvas.draw(user.document, replace(user.scene, unfinished=True, roles=None), user.store.view_state)
    assert user.canvas.legend.texts == texts and "Free SV" in texts
    user.canvas.draw(user.document, None, user.store.view_state)
    assert "Free SV" not in user.canvas.legend.texts


def test_the_canvas_has_the_keyboard_after_a_file_is_opened(user, tmp_path):
    (path := tmp_path / "a.csv").write_text("x,y,kind\n0,0,a\n0,1,a\n2,0,b\n2,1,b\n")
    user.window.opener.open(path)
    user.wait()
    assert len(user.document) == 4 and user.window.focusWidget() is user.canvas


def test_hundreds_of_rings_do_not_paint_the_plot_black(user):
    rng = np.random.default_rng(0)
    user.show(from_points(rng.normal(size=(1500, 2)), rng.integers(2, size=1500), gamma=1.0, C=0.01))

    def dark_pixels(*layers):
        user.store.set_view_state(layers=frozenset(layers))
        user.wait()
        image = user.canvas.grab().toImage()
        pixels = np.frombuffer(image.constBits(), np.uint8).reshape(-1, 4)[:, :3]
        return (pixels.max(axis=1) < 120).sum()

    assert user.scene.roles.bound.sum() > 1000
    assert dark_pixels("support") < 2 * dark_pixels()


def test_a_small_dotted_ring_has_too_many_dots_to_look_like_a_cross(qapp):
    image = sprite(Marker("circle", 7, None, "#000000", 0.9, dashed=True), 8.0).toImage()
    around = image.width() / 2 + 28 * np.exp(2j * np.pi * np.arange(200) / 200).view(float).reshape(-1, 2)
    inked = np.array([image.pixelColor(int(x), int(y)).alpha() > 128 for x, y in around])
    assert (inked & ~np.roll(inked, 1)).sum() >= 10
