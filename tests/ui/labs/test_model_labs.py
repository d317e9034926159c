import numpy as np
import pytest
from driver import LEFT, NO_KEYS
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from support import case
from svmlab.engine.document.create import from_points
from svmlab.ui.plots.drawing import Drawing
from svmlab.ui.plots.table import Cell, FittedTableView, ReadOnlyTable


@pytest.fixture
def written(monkeypatch):
    """The x, y and words of each text that a plot draws."""
    found, draw = [], Drawing.text

    def text(drawing, place, words, *rest, **named):
        found.append((*place, words))
        draw(drawing, place, words, *rest, **named)

    monkeypatch.setattr(Drawing, "text", text)
    return found


def test_multiclass_opens_on_ties_and_draws_what_each_rule_compares(user, written):
    user.open_lab("multiclass")
    view, share = user.frame.view, user.result.undecided_share
    assert user.scene.ties.mean() > 0.02 and view.boundaries.isVisible()
    assert {"1 : 1 : 1", "2 : 1 : 0"} <= {words for *_, words in written}
    width, middle = user.canvas.visible_area().pixel[0], QPointF(user.pixel((0, 0)))
    wheel = QWheelEvent(middle, middle, QPoint(), QPoint(0, -600), Qt.NoButton, NO_KEYS, Qt.NoScrollPhase, False)
    QApplication.sendEvent(user.canvas.viewport(), wheel)
    user.wait()
    assert user.canvas.visible_area().pixel[0] > 1.2 * width
    user.window.labs.compute()
    user.wait()
    assert user.result.undecided_share == share

    user.press(user.frame.tabs.buttons["probe"])
    user.choose("multiclass", "One against the rest")
    decision = user.result.decision_at_centre()
    assert view.votes._title == "Decision values at the probe" and decision.scores.max() < 0
    assert (decision.scores.argmax(), 0, "largest f") in written
    assert view.votes.visible_area().bottom < decision.scores.min()
    user.choose("multiclass", "Output codes")
    assert view.votes._title == "Codewords at the probe"


def test_multiclass_shows_a_machine_alone_and_the_votes_at_a_tie(user, written):
    X, y = case("vote_tie")
    user.show(from_points(X, y, kernel="linear", C=100.0))
    user.open_lab("multiclass")
    assert user.result.names == ["B against A", "D against A", "D against B"]
    user.press(user.frame.tabs.buttons["all"])
    user.hover((3.5, 1.75))
    assert (0, 1, "wins the tie") in written
    view, (rows, columns) = user.scene.regions.view, user.scene.ties.shape
    row = round((1.75 - view.bottom) / (view.top - view.bottom) * (rows - 1))
    column = round((3.5 - view.left) / (view.right - view.left) * (columns - 1))
    assert user.scene.ties[row, column] and user.scene.regions.classes[row, column] == 0

    table = user.frame.view.table
    QTest.mouseClick(table.viewport(), LEFT, pos=table.visualRect(table.model().index(2, 0)).center())
    user.wait()
    assert user.scene.classifier == 1 and user.scene.roles.seen.tolist() == (y != 1).tolist()
    assert "Margins" in user.canvas.legend.texts

    user.drag(X[0], (3, 4.5))
    assert user.result.document.points[0, 1] > 4
    user.open_lab(None)
    assert user.scene.classifier is None and user.scene.ties is None


def test_calibration_follows_the_canvas_and_offers_points_that_suit_it(user):
    X, y = case("platt_tiny")
    user.show(from_points(X, y > 0))
    user.open_lab("calibration")
    assert "needs 5 points" in user.frame.message.text() and not user.frame.shows_view
    user.press(user.frame.remedy)
    result, plot = user.result, user.frame.view.sigmoids
    assert (
        result.true_scores.brier < result.held_out.scores.brier < 0.25 and "too steep" in user.frame.conclusion.text()
    )
    assert plot.isVisible() and {"Held-out fit", "Training fit"} <= set(plot.legend.texts)
    axis = plot.visible_area().left, plot.visible_area().right
    assert "Lower γ to 0.3" in user.frame.prompt.text()
    user.type("gamma", "0.3")
    assert user.result.training.slope > result.training.slope / 1.5
    assert (plot.visible_area().left, plot.visible_area().right) == axis
    user.press(user.frame.tabs.buttons["reliability"])
    user.type("bins", "4")
    counts = user.result.held_out.scores.reliability.counts
    assert len(counts) <= 4 and np.sum(counts) == 2000


def test_the_code_matrix_lowers_its_rows_only_where_that_shows_them_all(qtbot):
    cells = ReadOnlyTable(None)
    qtbot.addWidget(table := FittedTableView(cells, 40))
    table.resize(300, 500)
    table.show()
    for rows, is_lowered, scrolls in ((4, False, False), (16, True, False), (100, False, True)):
        cells.show_cells(rows, ["Classifier"], lambda *_: Cell("A"))
        table.doItemsLayout()
        is_cut_off = table.verticalHeader().length() > table.viewport().height()
        assert (table.rowHeight(0) < 40, is_cut_off) == (is_lowered, scrolls)
