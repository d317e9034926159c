"""Textbook exercises are entered with the mouse, and their answers read off the screen."""

from driver import LEFT, RIGHT, SHIFT
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

from svmlab.cli import main
from svmlab.engine.document.create import from_example, from_points
from worked_examples import FOUR_POINTS, PARABOLA, SEVEN_POINTS_HARD, XOR

ALPHA, SLACK, MARGIN, CASE = 3, 4, 5, 6


def enter(user, example, empty):
    """Click a little beside each place, as a hand would, and let the grid snap the point."""
    user.show(empty)
    for (across, up), label in zip(example.points, example.labels, strict=True):
        QTest.mouseClick(user.canvas.viewport(), RIGHT if label else LEFT, pos=user.pixel((across + 0.06, up - 0.05)))
    user.wait()


def page(user, key):
    user.press(user.frame.tabs.buttons[key])
    sheet = user.frame.view.sheets[key]
    assert sheet.isVisible() and not sheet.horizontalScrollBar().maximum()
    return sheet.lines


def column(user, number):
    table = user.frame.view.table
    return [table.text_at(row, number) for row in range(table.model().rowCount())]


def click_cell(user, table, row, number):
    QTest.mouseClick(table.viewport(), LEFT, pos=table.visualRect(table.model().index(row, number)).center())
    user.wait()


def test_the_examples_worked_by_hand(user):
    user.open_lab("solution")
    user.store.toggle_layer("grid")
    linear, quadratic = (from_points(kernel=kernel, hard_margin=True) for kernel in ("linear", "(1 + a·b)^2"))

    enter(user, FOUR_POINTS, linear)
    assert page(user, "answer") == [
        "w = (1, −1) b = −1 Margin 2/‖w‖ = √2",
        "Boundary: x₁ − x₂ − 1 = 0",
        "y = +1: B y = −1: A",
    ]
    assert column(user, ALPHA) == ["1/2", "1/2", "1", "0"] and column(user, MARGIN) == ["1", "1", "1", "2"]
    assert "(2) −(2w₁ + 2w₂ + b) ≥ 1" in page(user, "primal")
    assert page(user, "dual")[-2] == "Maximise α₁ + α₂ + α₃ + α₄ − 1/2(8α₂² + 4α₃² + 9α₄² − 8α₂α₃ − 12α₂α₄ + 12α₃α₄)"

    enter(user, SEVEN_POINTS_HARD, linear)
    assert page(user, "answer")[0] == "w = (−2, 2) b = 1 Margin 2/‖w‖ = 1/√2"
    assert "α is not unique" in user.frame.conclusion.text()
    assert page(user, "derivation")[-1].endswith("= 8 − 4 = 4")
    user.press(user.control("hard_margin").box)
    user.type("C", "1")
    assert page(user, "answer")[0].startswith("w = (−8/13, 14/13) b = −11/13")
    assert column(user, SLACK)[1] == "12/13" and column(user, CASE)[1:3] == ["α = C, y f ≤ 1", "0 < α < C, y f = 1"]

    enter(user, PARABOLA, quadratic.with_columns((0, 0), False))
    assert page(user, "answer")[1] == "Boundary: f(x) = (2x² − 5)/3 = 0"

    enter(user, XOR, quadratic)
    assert page(user, "answer")[1] == "Boundary: f(x) = x₁x₂ = 0" and column(user, ALPHA) == ["1/8"] * 4
    page(user, "gram")
    gram = user.frame.view.gram
    assert [gram.text_at(0, j) for j in range(4)] == ["9", "1", "1", "1"] and gram.rowHeight(0) == gram.columnWidth(0)


def test_selecting_dragging_hiding_and_copying(user):
    user.open_lab("solution")
    view = user.frame.view
    click_cell(user, view.table, 2, ALPHA)
    assert user.store.selected_rows.tolist() == [2]
    user.click((2, 2), keys=SHIFT)
    assert sorted(index.row() for index in view.table.selectionModel().selectedRows()) == [1, 2]
    page(user, "gram")
    click_cell(user, view.gram, 0, 3)
    assert user.store.selected_rows.tolist() == [0, 3]

    user.key(Qt.Key.Key_Escape)
    user.store.toggle_layer("grid")
    user.drag((3, 0), (1, 0), steps=2)
    assert page(user, "answer")[1] == "Boundary: 2x₁ − 2x₂ − 1 = 0"
    user.press(view.copy_button)
    assert r"2\,x_{1} - 2\,x_{2} - 1 = 0" in QGuiApplication.clipboard().text()

    user.key(Qt.Key.Key_H)
    assert column(user, ALPHA) == ["?"] * 4 and page(user, "derivation")[0] == "Find α, b, w and the margin."
    user.press(view.copy_button)
    assert "Boundary" not in QGuiApplication.clipboard().text()
    user.press(user.frame.reveal_button)

    user.show(from_example("three", 30, kernel="linear", loss="squared"))
    user.press(user.frame.remedy)
    page(user, "answer")
    user.choose(view.classifier, "D against B")
    user.press(view.form.controls["support_only"].box)
    assert user.store.view_state.style.classifier == 2 and view.sheets["answer"].lines[2] == "y = +1: D y = −1: B"
    assert column(user, ALPHA) and "0" not in column(user, ALPHA)


def test_it_is_saved_as_a_figure(qapp, tmp_path):
    assert main(["lab", "solution", "-o", str(tmp_path / "solution.svg")]) == 0
    svg = (tmp_path / "solution.svg").read_text(encoding="utf-8")
    assert "KKT case" in svg and "1/2" in svg and "STIX" not in svg
