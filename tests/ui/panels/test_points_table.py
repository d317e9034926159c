from dataclasses import replace

import numpy as np
from driver import CTRL, LEFT, NO_KEYS, SHIFT
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from svmlab.engine.data.encoding import Feature
from svmlab.engine.document import cells
from svmlab.engine.document.cells import cell_text, with_cell
from svmlab.engine.document.create import from_points
from svmlab.ui.panels.table.model import RowsModel
from svmlab.ui.panels.table.view import RowsTable
from svmlab.ui.store import Store

Key = Qt.Key


def click_cell(table, row, column, keys=NO_KEYS):
    QTest.mouseClick(table.viewport(), LEFT, keys, table.visualRect(table.model().index(row, column)).center())


def type_in(user, text):
    for character in text:
        QTest.keyClick(QApplication.focusWidget(), character)
    QTest.keyClick(QApplication.focusWidget(), Key.Key_Return)
    user.wait()


def test_the_table_edits_points_and_shares_the_selection(user):
    user.show(from_points([[0, 0], [1, 1], [2, 0.1234567890123], [3, 1]], [0, 0, 1, 1]))
    user.key(Key.Key_T, CTRL)
    dock, first = user.window.table_toggle.dock, user.document
    table = dock.table
    click_cell(table, 1, 0)
    type_in(user, "2,5")  # 2 is also the key of a class
    assert user.document.points[1].tolist() == [2.5, 1] and user.document.labels.tolist() == [0, 0, 1, 1]
    assert user.scene.request.document is user.document
    user.command("undo")
    assert user.document is first and table.model().index(1, 0).data() == "1"

    for text, cause in (("1,000", "meant as"), ("abc", "not a number"), ("1e999", "under")):
        type_in(user, text)
        assert user.document is first and dock.problem.isVisible() and cause in dock.problem.text()
    click_cell(table, 2, 1)
    type_in(user, "")
    type_in(user, "")  # opened and closed: the digits that are not shown survive
    assert user.document is first and not dock.problem.isVisible()

    click_cell(table, 0, 2)
    QTest.keyClick(table, Key.Key_F2)
    QTest.keyClick(QApplication.focusWidget(), Key.Key_Down)
    type_in(user, "")
    assert user.document.labels.tolist() == [1, 0, 1, 1]

    click_cell(table, 3, 0, SHIFT)
    click_cell(table, 1, 0, CTRL)
    assert user.store.selected_rows.tolist() == [0, 2, 3]
    QTest.keyClick(table, Key.Key_Down)
    assert user.store.selected_rows.tolist() == [2]
    user.key(Key.Key_Period)
    assert table.currentIndex().row() == 3 and table.rows_model.selected.tolist() == [False, False, False, True]
    user.press(dock.delete)
    assert table.model().rowCount() == 3
    user.press(dock.add)
    type_in(user, "-7e-1")
    assert user.document.points[3, 0] == -0.7
    user.press(user.window.sidebar.task_panel.buttons["regress"])
    assert table.rows_model.titles == ["x1", "x2", "Predicted", "Residual", "|α − α*|", "weight"]
    dock.close()
    assert not user.window.commands.actions["table"].isChecked()


def test_a_long_table_makes_only_the_cells_that_are_seen(qtbot, monkeypatch):
    made = []
    monkeypatch.setattr(cells, "cell_text", lambda _, row, *given, **more: made.append(row) or "")
    store = Store(from_points(np.random.default_rng(0).normal(size=(200_000, 2)), np.arange(200_000) % 2))
    table = RowsTable(store)
    qtbot.addWidget(table)
    table.show()
    store.select(np.arange(100_000, 200_000, 2))
    table.grab()
    assert 100_000 in made and len(made) < 1000

    monkeypatch.setattr(RowsModel, "headerData", lambda _, section, *given: made.append(section))
    table.scrollToBottom()
    store.edit("Delete", lambda document: document.removed(store.selected_rows))
    table.grab()
    assert table.model().rowCount() == 150_000 and len(made) < 10_000


def test_categories_and_gaps_in_cells():
    plain = from_points([[0, 0], [1e9 + 0.25, 1]], [0, 1])
    features = (*plain.features, Feature("colour", 0, ("red", "blue")))
    document = replace(plain, features=features, values=np.column_stack([plain.values, [np.nan, 0]]))
    assert [cell_text(document, 1, column) for column in range(4)] == ["1000000000.25", "1", "red", "B"]
    assert cell_text(document, 0, 2) == "" and with_cell(document, 0, 2, "") is document
    assert with_cell(document, 0, 2, "blue").values[0, 2] == 1
