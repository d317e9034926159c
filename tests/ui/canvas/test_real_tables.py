"""Judging the model of a table in the real window."""

import threading

import numpy as np
from PySide6.QtCore import Qt
from sklearn.datasets import load_breast_cancer

from svmlab.engine.data.column_roles import assign_roles
from svmlab.engine.data.readers import parse_table
from svmlab.engine.document.create import from_dataset, from_points
from svmlab.engine.runtime.work import Progress
from svmlab.engine.scene.cautions import export_caveats, export_objections
from svmlab.engine.scene.readout import Tone
from svmlab.ui.canvas.tools import show_as_table


def few_cancers():
    X, y = load_breast_cancer(return_X_y=True)
    rows = np.concatenate([np.flatnonzero(y == 1), np.flatnonzero(y == 0)[:20]])
    lines = [",".join([*map(str, X[row]), ("malignant", "benign")[y[row]]]) for row in rows]
    data = assign_roles(parse_table("\n".join([",".join([*(f"c{j}" for j in range(30)), "label"]), *lines])), "label")
    return from_dataset(data, all_columns=True, C=0.6)[0]


def wait_for_score(user):
    user.qtbot.waitUntil(lambda: user.window.workbench.score is not None, timeout=60_000)
    user.wait()


def test_a_model_that_misses_a_rare_class_is_reported_inspected_and_mended(user):
    workbench, picture = user.window.workbench, user.window.control_strip.layer_bar.picture_bar
    show_as_table(user.store)
    user.show(document := few_cancers())
    wait_for_score(user)
    recall = float(user.readout["Cross-validated recall of malignant"].rstrip("%"))
    assert recall <= 75 and "of the 20 rows of class 'malignant'" in user.banner
    assert export_objections(workbench.model, user.scene) == [user.banner]

    places, view = user.scene.projection.points, user.canvas.visible_area()
    user.drag((view.left + 0.02, 1.45), (0, 0.55))
    missed = user.store.selected_rows
    assert len(missed) and missed.tolist() == np.flatnonzero(user.scene.roles.wrong).tolist()
    assert "class malignant, predicted as benign" in user.hover(places[missed[0]])
    user.click(places[missed[0]])
    user.press(picture.through_row)
    user.press(picture.best)
    row = user.document.slice_row
    assert row == missed[0] and user.document.axes != document.axes and not user.canvas.is_projected
    f = workbench.model.decision_values(user.document.inputs_at(user.document.points[[row]]))
    np.testing.assert_allclose(f[0, 0], places[row, 0], atol=1e-9)

    user.drag(user.document.points[row], user.document.points.mean(axis=0))
    user.click(user.document.points.max(axis=0))
    user.key(Qt.Key.Key_Return)
    assert user.document.values is document.values
    user.press(picture.projection)
    assert user.canvas.banner.button.text() == "Balance classes"
    user.press(user.canvas.banner.button)
    wait_for_score(user)
    assert float(user.readout["Cross-validated recall of malignant"].rstrip("%")) > recall


def test_a_slow_score_is_marked_stale_holds_nothing_up_and_is_cancelled_by_an_edit(user, monkeypatch):
    started, ended, workbench = [], [], user.window.workbench
    user.show(from_points([(x, x % 2) for x in range(8)], [0] * 4 + [1] * 4, kernel="linear"))
    wait_for_score(user)
    error = user.readout["Cross-validated error"]

    def endless(document):
        started.append(document)
        try:
            while not threading.Event().wait(0.01):
                yield Progress()
        finally:
            ended.append(document)

    monkeypatch.setattr("svmlab.ui.held_out.score_by_cross_validation", endless)
    user.store.set("Move the threshold", threshold=9.0)
    user.wait()
    assert user.readout["Cross-validated error"] == "50.0%" != error and not started
    user.drag((0, 0), (0.5, 0.5), each=lambda: user.wait() or started.append(None))
    user.qtbot.waitUntil(lambda: started == [None] * 6 + [user.document])  # only once the drag has ended
    assert user.scene.readings[1][1:4:2] == ("50.0% …", Tone.STALE)
    assert "not finished" in export_caveats(workbench.model, user.scene)[0]
    user.store.undo()
    user.qtbot.waitUntil(lambda: bool(ended))
    user.wait()
    assert user.readout["Cross-validated error"] == "50.0%"
