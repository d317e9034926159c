import numpy as np
from driver import LEFT, PATIENCE
from PySide6.QtGui import QPainter
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton

from support import TESTS


def test_stepping_playing_and_streaming(user):
    user.open_lab("solver-steps")
    playback, view, first = user.frame.playback, user.frame.view, user.result
    assert {"Updated", "Violates KKT"} <= set(user.canvas.legend.texts)
    user.press(playback.forward)
    assert user.result.iteration == first.iteration + 1 and user.result.explanation != first.explanation
    user.press(playback.back)
    assert user.frame.conclusion.text() == first.explanation

    user.press(user.frame.tabs.buttons["objectives"])
    user.click((first.steps[-1] - 2, first.optimal_value), plot=view.objectives)
    assert user.result.iteration == first.steps[-1] - 2
    user.press(playback.play)
    user.qtbot.waitUntil(lambda: user.result.finished, timeout=PATIENCE)
    assert "KKT conditions hold" in user.frame.conclusion.text()
    playback.set_playing(False)

    point = user.document.points[first.step_rows[0]]
    user.drag(point, point + 0.5)
    assert user.result.optimal_value != first.optimal_value

    user.choose("solver", "Interior point")
    assert len(user.result.relative_alphas) and "Size of α" in user.canvas.legend.texts
    user.choose("solver", "PEGASOS")
    user.press(user.control("stream").findChild(QAbstractButton) or user.control("stream"))
    arrived = len(user.result.places)
    user.press(playback.forward)
    assert len(user.result.places) == arrived + 1 and "Loss term" in view.detail.legend.texts


def test_choosing_a_fixed_step_shows_it_stall(user):
    user.open_lab("solver-steps")
    user.choose("solver", "PEGASOS")
    view = user.frame.view
    assert view.rules.isVisible() and r"1/(2\lambda t)" in view.formula()
    user.choose("step_rule", "Fixed")
    user.type("step_size", "2")
    assert "η = 2" in view.rules.legend.texts and r"\eta_t = \eta_1," in view.formula()
    assert user.result.rule_curves["fixed"].stalled
    user.click((1000, 0.1), plot=view.rules)
    assert 900 < user.result.iteration < 1100


def test_the_race_can_be_rewound(user):
    user.open_lab("solver-race")
    view, end = user.frame.view, user.result.snapshot
    assert view.rates.isVisible() and not user.result.by_time and "worst case −1" in user.frame.conclusion.text()
    user.press(user.frame.playback.back)
    assert user.result.snapshot.now < end.now
    user.press(user.frame.tabs.buttons["boundaries"])
    user.type("accuracy", "0.05")
    shown = [name for name, plot in view.boundaries.items() if plot.isVisible()]
    assert shown == ["smo", "qp", "pegasos", "ogd"] and "5%" in user.frame.conclusion.text()
    user.window.labs.set_option("page", "sweep")
    user.qtbot.waitUntil(lambda: user.result.sweep is not None, timeout=PATIENCE)
    assert view.sweep.isVisible() and not view.rates.isVisible() and "Fitted" in view.sweep.legend.texts


def test_a_click_chooses_lambda_and_more_data_can_be_cancelled(user):
    user.open_lab("error-sources", draws=3)
    before = user.result.draws[0, 0]
    user.click((1.0, 0.4), plot=user.frame.view.plots["lambda"])
    assert abs(user.window.labs.options["lambda"] - 1) < 0.11 and user.result.draws[0, 0] > before

    user.press(user.frame.tabs.buttons["best-lambda"])
    assert user.result.best[0] > user.result.best[-1] and "Measured" in user.frame.view.best.legend.texts

    user.window.labs.kept_options["more-data"] = {"seed": 11}  # which no earlier test has left finished
    user.store.set_view_state(lab="more-data", shown_plot="learning-curves")
    user.qtbot.waitUntil(
        lambda: user.result is not None and user.frame.view.learning_curves.frames_painted > 0, timeout=PATIENCE
    )
    assert not user.result.finished and np.isfinite(user.result.iterations[-1])
    strict, plot = user.result, user.frame.view.learning_curves
    QTest.mouseClick(plot.viewport(), LEFT, pos=user.pixel((1000, 0.2), plot))
    user.qtbot.waitUntil(lambda: user.result.target > 0.18, timeout=PATIENCE)
    assert user.result.iterations[-1] < strict.iterations[-1]
    QTest.mouseClick(user.frame.progress.button, LEFT)
    assert user.frame.message.text() == "Cancelled." and not user.window.labs.busy


def test_the_playback_bar_counts_as_the_lab_does(user):
    def counts():
        return user.frame.playback._counter.text(), user.result.readings()[0].value

    user.open_lab("solver-steps", solver="qp", step=5)
    total = user.result.numbers()["iterations"]
    assert counts() == (f"5 / {total}", f"5 of {total}")
    user.window.labs.set_option("step", total + 1)
    user.wait()
    assert counts() == ("Result", f"Result, after {total}") and "After the last iteration" in user.result.explanation
    for plot in (user.frame.view.detail, user.frame.view.objectives):
        assert np.nanmax(np.concatenate(plot.drawing.range_points)[:, 0]) == total


def test_the_race_shows_the_workbench_model_only_if_it_is_the_optimum(user):
    user.open_lab("solver-race")
    assert user.store.view_state.style.shows_model
    user.store.set("Change loss", loss="squared")
    assert not user.store.view_state.style.shows_model and "loss" not in user.store.view_state.style.used_settings


def test_a_negative_optimisation_error_is_marked_as_negative(user):
    user.open_lab("error-sources", draws=4, size=20, iterations=1000)
    assert user.result.draws[:, 2].mean() < 0 and "error is negative" in user.frame.conclusion.text()
    assert "Negative error" in user.frame.view.plots["iterations"].legend.texts


def test_the_names_of_the_rates_cover_no_curve_and_not_each_other(user):
    user.window.opener.open(TESTS / "cases" / "overlap40.csv")
    user.wait()
    user.store.set("Change the kernel", kernel="linear")
    user.open_lab("solver-race")
    plot, boxes = user.frame.view.rates, {}

    class Recorder(QPainter):
        def drawText(self, box, flags, text):
            boxes[text] = box.translated(plot.box.pos())

    image = plot.grab()
    with Recorder(image) as painter:
        for step in plot.drawing._steps:
            step(painter)
    assert not boxes["1/t"].intersects(boxes["1/√t"])
    ends = [plot.map_from_data(curve.iterations[-1], 1).x() for curve in user.result.curves.values()]
    assert min(boxes["1/t"].left(), boxes["1/√t"].left()) >= max(ends)
