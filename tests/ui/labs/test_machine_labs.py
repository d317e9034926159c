import numpy as np
from driver import LEFT
from PySide6.QtTest import QTest

from support import case
from svmlab.engine.opening import from_points


def test_multiclass_shows_a_machine_alone_and_the_votes_at_a_tie(user):
    X, y = case("vote_tie")
    user.show(from_points(X, y, kernel="linear", C=100.0))
    user.open_lab("multiclass")
    assert user.result.names == ["B against A", "C against A", "C against B"]
    user.hover((3.5, 1.75))
    assert "Undecided; the rule picks A" in user.sheet.view.votes._title
    view, (rows, columns) = user.scene.regions.view, user.scene.ties.shape
    row = round((1.75 - view.bottom) / (view.top - view.bottom) * (rows - 1))
    column = round((3.5 - view.left) / (view.right - view.left) * (columns - 1))
    assert user.scene.ties[row, column] and user.scene.regions.classes[row, column] == 0

    table = user.sheet.view.table
    QTest.mouseClick(table.viewport(), LEFT, pos=table.visualRect(table.model().index(2, 0)).center())
    user.wait()
    assert user.scene.machine == 1 and user.scene.roles.seen.tolist() == (y != 1).tolist()
    assert "Margins" in user.canvas.legend.texts

    user.drag(X[0], (3, 4.5))
    assert user.result.document.points[0, 1] > 4
    user.open_lab(None)
    assert user.scene.machine is None and user.scene.ties is None


def test_calibration_follows_the_canvas_and_offers_points_that_suit_it(user):
    X, y = case("platt_tiny")
    user.show(from_points(X, y > 0))
    user.open_lab("calibration")
    assert "withheld" in user.sheet.message.text() and not user.sheet.shows_view
    user.press(user.sheet.remedy)
    slope = user.result.slope
    assert slope < 0 and user.result.true_brier < user.result.brier < 0.25
    user.type("gamma", "30")
    user.type("C", "1000")
    assert slope < user.result.slope <= 0
    user.type("bins", "4")
    assert len(user.result.reliability.counts) <= 4 and np.sum(user.result.reliability.counts) == 2000
