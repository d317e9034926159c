"""An analyst's jobs in the evaluation lab."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from svmlab.engine.document.create import from_example


def test_reaching_a_sensitivity_and_finding_the_missed_rows(user, qtbot):
    user.show(from_example("overlap", 80, 1.5))
    user.open_lab("evaluation")
    view, before = user.frame.view, user.document
    field = view.bar.sensitivity.field
    field.setFocus()
    field.selectAll()
    QTest.keyClicks(field, "95")
    QTest.keyClick(field, Qt.Key.Key_Return)
    user.wait()
    assert (user.result.sensitivity, field.text()) == (0.95, "95.0%")
    assert user.scene.fit.model.threshold == user.document.settings.threshold < 0

    user.click((0, -1), plot=view.confusion)
    missed = (user.document.labels == 1) & (user.result.held_out.values < user.document.settings.threshold)
    assert user.store.selected_rows.tolist() == np.flatnonzero(missed).tolist()
    assert view.bar.table.text() == "Show 2 rows"
    with qtbot.waitSignal(user.store.table_requested):
        user.press(view.bar.table)

    user.store.undo()
    assert user.document is before
    user.press(user.frame.tabs.buttons["values"])
    user.drag((0, 0.02), (0.6, 0.02), plot=view.values)
    assert abs(user.document.settings.threshold - 0.6) < 0.05
    user.store.undo()
    assert user.document is before

    user.press(user.frame.tabs.buttons["roc"])
    user.choose(view.bar.positive, "A")
    vertex = user.result.curves[0].roc[60]
    user.click(vertex, plot=view.roc)
    assert user.result.name(user.result.positive) == "A"
    assert np.allclose((user.result.false_positive_rate, user.result.sensitivity), vertex)
    user.press(view.bar.reset)
    assert user.document.settings.threshold == 0

    user.store.commit(user.document.renamed(0, "healthy"), "Rename")
    user.wait()
    assert user.frame.shows_view and user.result.name(user.result.positive) == "B"


def test_selecting_the_rows_with_large_residuals(user):
    user.show(from_example("sinc", 40))
    user.open_lab("evaluation")
    view, residuals = user.frame.view, user.result.residuals
    assert view.shown_page == "predictions" and "5-fold" in user.frame.conclusion.text()
    user.press(user.frame.tabs.buttons["residuals"])
    worst = int(residuals[:, 1].argmax())
    user.click(residuals[worst], plot=view.residuals)
    assert user.store.selected_rows.tolist() == [worst]
    area = view.residuals.visible_area()
    user.drag((area.left + 0.02, 0), (area.right, area.top), plot=view.residuals)
    chosen = set(user.store.selected_rows.tolist())
    assert set(np.flatnonzero(residuals[:, 1] > 0.02)) <= chosen <= set(np.flatnonzero(residuals[:, 1] > -0.02))
    user.press(user.frame.tabs.buttons["importance"])
    assert user.result.importance.mean[0] > 0
