import threading

import numpy as np
from driver import CTRL, MIDDLE
from PySide6.QtCore import Qt
from sklearn.svm import SVC, SVR

from svmlab.engine.document.create import from_example, from_points
from svmlab.engine.scene.pinned import PinnedModel


def pinned_line(user):
    line = user.canvas.pinned_line
    return line[np.isfinite(line[:, 0])]


def pairs(user):
    return {pair.name: (pair.pinned, pair.now) for pair in user.window.sidebar.comparison_table.rows}


def violet_pixels(user):
    image = user.canvas.grab(user.canvas.plot_rect()).toImage()
    return np.count_nonzero(np.frombuffer(image.constBits(), np.uint32) & 0xFFFFFF == 0x7A3FC4)


def test_the_pinned_line_is_the_old_boundary_in_every_view(user, monkeypatch):
    threads, tracing = set(), PinnedModel.trace_boundary
    monkeypatch.setattr(
        PinnedModel, "trace_boundary", lambda *args: threads.add(threading.current_thread()) or tracing(*args)
    )
    user.show(from_example("moons", C=10.0, gamma=0.5))
    reference = SVC(C=10, gamma=0.5, tol=1e-8).fit(user.document.points, user.document.labels)
    before = user.readout
    assert not violet_pixels(user)
    user.key(Qt.Key.Key_K, CTRL)
    user.type("C", "0.1")
    user.click((0, 2.2))
    assert "Pinned: rbf, C = 10, γ = 0.5" in user.canvas.legend.texts and violet_pixels(user) > 50
    assert np.abs(reference.decision_function(pinned_line(user))).max() < 0.01
    assert user.window.sidebar.comparison_table.isVisible() and not user.window.sidebar.readout.isVisible()
    shown = pairs(user)
    assert (shown["C"], shown["Points"]) == (("10", "0.1"), ("120", "121")) and "γ" not in shown
    assert shown["Margin width"] == (before["Margin width"], user.readout["Margin width"])

    place = pinned_line(user)[np.abs(pinned_line(user)).sum(axis=1).argmin()]
    user.canvas.zoom(200, tuple(place))
    user.wait()
    user.drag(place, place + 0.002, MIDDLE)
    view = user.canvas.visible_area()
    assert len(pinned_line(user)) > 50 and np.abs(reference.decision_function(pinned_line(user))).max() < 0.01
    assert view.left <= pinned_line(user)[:, 0].min() and pinned_line(user)[:, 0].max() <= view.right + 1e-12
    assert threads and threading.main_thread() not in threads

    user.command("pin")
    assert not violet_pixels(user) and not any("Pinned" in text for text in user.canvas.legend.texts)
    assert user.window.sidebar.readout.isVisible() and not user.window.commands.actions["pin"].isChecked()


def test_a_curve_is_pinned_until_the_task_or_the_axes_change(user):
    xs = np.linspace(-3, 3, 25)
    user.show(from_points(np.column_stack([xs, np.sin(xs)]), [0] * 25, task="regress", gamma=1.0, C=5.0, epsilon=0.2))
    user.command("pin")
    user.type("epsilon", "0.6")
    reference = SVR(gamma=1, C=5, epsilon=0.2, tol=1e-8).fit(xs[:, None], np.sin(xs))
    np.testing.assert_allclose(pinned_line(user)[:, 1], reference.predict(pinned_line(user)[:, :1]), atol=5e-3)
    assert pairs(user)["ε"] == ("0.2", "0.6")
    user.store.edit("Swap", lambda document: document.with_columns((1, 0), False))
    assert user.window.comparison.pinned is None and "removed" in user.banner
    user.wait()
    user.command("pin")
    user.press(user.window.sidebar.task_panel.buttons["classify"])
    assert not len(pinned_line(user)) and not user.window.commands.actions["pin"].isChecked()
    user.command("pin")
    assert user.banner.startswith("There is no model to pin.") and not user.window.commands.actions["pin"].isChecked()

    user.show(from_example("moons"))
    user.command("pin")
    user.command("clear")
    assert len(pinned_line(user)) and pairs(user)["Training error"][1] == "–"
