"""Settling the doubts about a file in the import dialog."""

from driver import LEFT
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialogButtonBox

from support import CASES

FILES = CASES / "files"


def open_dialog(user, path):
    user.will_name(path)
    user.command("open")
    return user.window.opener.dialog


def settle(user, dialog):
    user.qtbot.waitUntil(lambda: not dialog.busy)


def choose(user, dialog, name, title):
    assert dialog.form.controls[name].isVisible()
    user.choose(dialog.form.controls[name], title)
    settle(user, dialog)


def type_in(user, dialog, name, text):
    field = dialog.form.controls[name].field
    assert field.isVisible()
    field.selectAll()
    QTest.keyClick(field, Qt.Key.Key_Delete)
    QTest.keyClicks(field, text)
    QTest.keyClick(field, Qt.Key.Key_Return)
    settle(user, dialog)


def choose_role(editor, row, title):
    QTest.mouseClick(editor.viewport(), LEFT, pos=editor.visualRect(editor.model().index(row, 1)).center())
    action = next(action for action in editor.menu.actions() if action.text() == title)
    QTest.mouseClick(editor.menu, LEFT, pos=editor.menu.actionGeometry(action).center())


def accept(user, dialog):
    user.press(dialog.buttons.button(QDialogButtonBox.StandardButton.Open))


def test_a_target_is_chosen_and_an_id_is_ignored_by_a_click_on_its_heading(user):
    dialog = open_dialog(user, FILES / "id_then_class.data")
    assert "'x2'" in dialog.problem.text() and "ID" in dialog.problem.text()
    assert not dialog.form.controls["encoding"].isVisible()
    choose(user, dialog, "target", "x2")
    header = dialog.table.horizontalHeader()
    QTest.mouseClick(header.viewport(), LEFT, pos=QPoint(header.sectionViewportPosition(0) + 20, 8))
    settle(user, dialog)
    assert not dialog.problem.isVisible() and dialog.editor.columns[0].role.role == "ignored"
    accept(user, dialog)
    assert (user.document.classes, user.document.points[0].tolist()) == (("B", "M"), [2.06, 5.42])


def test_a_refused_column_opens_the_reading_options(user):
    dialog = open_dialog(user, FILES / "below_limit.csv")
    assert "Line 4" in dialog.problem.text() and dialog.table.model().rowCount() == 20
    type_in(user, dialog, "missing", "<0.5")
    assert dialog.isVisible() and "Imputed" in dialog.notes.toPlainText()
    accept(user, dialog)
    assert len(user.document) == 20


def test_a_doubtful_header_is_asked_about_however_small_the_table(user):
    dialog = open_dialog(user, FILES / "pandas_012.csv")
    assert "header" in dialog.problem.text() and dialog.table.model().rowCount() == 20
    choose(user, dialog, "header", "None")
    assert dialog.table.model().rowCount() == 21


def test_the_encoding_is_chosen_and_keeps_the_roles_and_serves_the_test_set_too(user):
    dialog = open_dialog(user, FILES / "cp1251.csv")
    assert "import option Encoding" in dialog.notes.toPlainText()
    user.press(dialog.form.controls["unfold"].box)
    choose_role(dialog.editor, 0, "ID")
    settle(user, dialog)
    choose(user, dialog, "encoding", "Cyrillic (Windows-1251)")
    assert [column.role.role for column in dialog.editor.columns] == ["id", "feature", "target"]
    accept(user, dialog)
    user.command("load_test_set")
    assert user.document.classes == ("да", "нет") and user.readout["Test error"] == user.readout["Training error"]


def test_na_is_kept_as_a_class(user):
    dialog = open_dialog(user, FILES / "na_is_a_class.csv")
    user.press(dialog.form.controls["unfold"].box)
    type_in(user, dialog, "missing", "")
    accept(user, dialog)
    assert (len(user.document), user.document.classes) == (20, ("AS", "EU", "NA"))


def test_many_notes_are_shown_without_scrolling(user, tmp_path):
    rows = "".join(
        f"{k},{k / 3},{k % 7 / 2}%,,2024-01-0{k % 3 + 1},{'xy'[k % 2]},{'?' if k == 3 else k % 5},{k % 2}\n"
        for k in range(30)
    )
    (tmp_path / "d.csv").write_text("A title\nid,a,b,empty,day,kind,c,label\n" + rows)
    notes = open_dialog(user, tmp_path / "d.csv").notes
    assert len(notes.toPlainText().splitlines()) >= 8 and notes.verticalScrollBar().maximum() == 0


def test_escape_closes_the_dialog_from_a_text_field(user):
    dialog = open_dialog(user, FILES / "below_limit.csv")
    QTest.keyClick(dialog.form.controls["missing"].field, Qt.Key.Key_Escape)
    assert user.window.opener.dialog is None
