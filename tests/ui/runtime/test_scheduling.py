"""The window spreads its work over turns of the event loop. What reaches the screen must still be whole."""

import numpy as np
import pytest
from PySide6.QtCore import QObject
from PySide6.QtGui import QImage

from svmlab.engine.document.create import from_points
from svmlab.engine.labs import LABS
from svmlab.ui.labs import VIEWS
from svmlab.ui.labs.frame import LabFrame
from svmlab.ui.plots.plot import Plot
from svmlab.ui.runtime.scheduling import Debouncer
from svmlab.ui.runtime.worker import LatestJobWorker


def pixels(pixmap):
    image = pixmap.toImage().convertToFormat(QImage.Format.Format_RGBX8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)


def stale_pixels(window):
    """Of the screen, against a new painting. Text is smoothed a little differently in the two."""
    shown = pixels(window.screen().grabWindow(window.winId()))
    return int((np.abs(shown - pixels(window.grab())).max(axis=-1) > 128).sum())


def assert_screen_catches_up(user):
    """Grabbing paints into a picture of its own, so it cannot mend a part of the screen that nobody updates."""

    def check():
        assert stale_pixels(user.window) == 0

    user.wait()
    user.qtbot.waitUntil(check, timeout=30_000)


def shown_plots(user):
    return [plot for plot in user.frame.view.findChildren(Plot) if plot.isVisible()]


@pytest.mark.parametrize("name", ["losses", "margin", "representer", "solver-steps"])
def test_the_screen_is_up_to_date_after_opening_dragging_and_leaving(user, name):
    user.open_lab(name)
    assert_screen_catches_up(user)
    start = user.document.points[0]
    user.drag(start, start + np.array([0.4, 0.3]))
    assert_screen_catches_up(user)
    user.open_lab(None)
    assert_screen_catches_up(user)


def test_results_that_never_stop_coming_starve_no_plot(user):
    user.open_lab("losses")
    labs, plots = user.window.labs, [user.canvas, *shown_plots(user)]
    result, before = labs.result, [plot.frames_painted for plot in plots]

    def all_painted_twice():
        labs.findChild(LatestJobWorker).finished.emit(result, True)
        labs.redraw()
        return all(plot.frames_painted >= old + 2 for plot, old in zip(plots, before, strict=True))

    user.qtbot.waitUntil(all_painted_twice, timeout=30_000)


def test_a_lab_can_be_left_at_any_step_of_its_opening(user):
    labs = user.window.labs
    for steps in range(12):
        user.store.set_view_state(lab="representer")
        for _ in range(steps):
            labs.opening.step()
        user.store.set_view_state(lab="margin" if steps % 2 else None)
        user.wait()
        frames = [frame for frame in labs.findChildren(LabFrame) if frame.isVisible()]
        assert frames == ([labs.frame] if steps % 2 else [])
        assert_screen_catches_up(user)


def test_an_option_that_is_set_while_a_lab_opens_counts(user):
    user.store.set_view_state(lab="model-selection")
    user.window.labs.set_options(folds=3)
    user.qtbot.waitUntil(lambda: user.result is not None, timeout=60_000)
    assert user.result.folds == 3 and user.control("folds").field.text() == "3"


@pytest.mark.parametrize("method", ["build", "show_result"])
def test_a_fault_in_a_view_does_not_freeze_the_window(user, qtbot, monkeypatch, method):
    monkeypatch.setattr(VIEWS["margin"], method, lambda *_: 1 / 0)
    with qtbot.captureExceptions() as raised:
        user.open_lab("margin")
        frames = user.canvas.frames_painted
        user.click((0.1, 0.2))
    assert raised[0][0] is ZeroDivisionError and user.canvas.frames_painted > frames


def test_each_lab_is_found_without_loading_the_others():
    assert all(VIEWS[name].__module__.endswith("." + name.replace("-", "_")) for name in LABS)


def test_a_new_formula_is_typeset_elsewhere_and_then_appears(user):
    formula = user.window.sidebar.model_form.kernel_formula
    formula.show_formula(user.store.view_state.theme, r"\frac{271828}{314159}")
    assert pixels(formula.grab()).min() > 200
    user.wait()
    user.qtbot.waitUntil(lambda: bool(pixels(formula.grab()).min() < 150), timeout=30_000)
    assert_screen_catches_up(user)


def test_a_lone_point_shows_beside_a_crowd(user):
    X = np.concatenate([[[9.0, 9.0]], np.random.default_rng(0).normal(size=(50_000, 2))])
    user.show(from_points(X, np.zeros(len(X), dtype=int)))
    image = pixels(user.canvas.viewport().grab())
    lone, middle, empty = (user.pixel(place) for place in ((9, 9), (0, 0), (9, 0)))
    inked = image.sum(axis=-1) < 600
    # Each marker has a light rim, so a single pixel of the crowd may be light.
    crowd, blank = (inked[at.y() - 8 : at.y() + 8, at.x() - 8 : at.x() + 8] for at in (middle, empty))
    assert inked[lone.y(), lone.x()] and crowd.mean() > 0.5 and not blank.any()


@pytest.mark.parametrize("milliseconds", [None, 1])
def test_many_requests_make_one_call_and_a_cancelled_one_makes_none(qtbot, milliseconds):
    parent, calls = QObject(), []
    dropped = Debouncer(lambda: calls.append("dropped"), parent, milliseconds)
    kept = Debouncer(lambda: calls.append("kept"), parent, milliseconds)
    for debouncer in (dropped, kept, kept):
        debouncer.request()
    dropped.cancel()
    assert calls == []
    qtbot.waitUntil(lambda: not kept.pending)
    assert calls == ["kept"]
