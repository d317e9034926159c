from driver import CTRL, LEFT
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

from svmlab.engine.formats.lessons import load_lesson
from svmlab.ui.preferences import recent_files

Key, Button = Qt.Key, QMessageBox.StandardButton


def titles(user):
    return [step.title for step in user.window.player.steps]


def click_row(user, view, item):
    """At its left end, where a tick box is."""
    view.scrollToItem(item)
    box = view.visualItemRect(item)
    QTest.mouseClick(view.viewport(), LEFT, pos=QPoint(box.left() + 9, box.center().y()))
    user.wait()


def test_a_lesson_is_recorded_edited_reordered_and_saved(user, tmp_path):
    window = user.window
    user.type("C", "7")
    user.key(Key.Key_L, CTRL)
    editor = window.lesson_commands.editor
    QTest.keyClicks(editor.title, "First")
    for name, text in (("caption", "Raise $C$."), ("question", "Why?"), ("answer", "So.")):
        QTest.keyClicks(editor.texts[name], text)
    assert window.lesson_bar.caption.toPlainText() == "Raise \ufffc.\nQuestion  Why?\nAnswer  So."
    assert window.player.step.controls == ("kernel", "gamma", "C")
    for title in ("Kernel", "Show: Slack"):
        click_row(user, editor.controls, editor.controls.findItems(title, Qt.MatchFlag.MatchExactly)[0])
    user.open_lab("calibration", bins=7)
    user.press(user.frame.tabs.buttons["reliability"])
    user.press(editor.buttons["Add this as a step"])
    QTest.keyClicks(editor.title, "Second")
    own = user.document

    user.press(editor.buttons["Move up"])
    assert titles(user) == ["Second", "First"]
    user.press(editor.buttons["Delete"])
    assert titles(user) == ["First"] and not editor.buttons["Delete"].isEnabled()
    user.press(editor.buttons["Restore"])
    click_row(user, editor.steps, editor.steps.item(1))
    assert (user.store.view_state.lab, editor.title.text()) == (None, "First")
    user.type("C", "9")
    user.press(editor.buttons["Retake"])

    user.answer(Button.Cancel)
    for name in ("close_lesson", "lesson_1", "quit"):
        user.command(name)
        assert "My lesson" in user.questions.pop() and titles(user) == ["Second", "First"]
    window.author.save_draft()
    draft = recent_files()[0]
    assert len(load_lesson(draft).steps) == 2

    user.answer(Button.Save)
    user.will_name(tmp_path / "mine")
    user.command("close_lesson")
    second, first = load_lesson(tmp_path / "mine.svmlesson").steps
    assert (first.caption, first.question, first.answer) == ("Raise $C$.", "Why?", "So.")
    assert (first.controls, first.document.settings.C) == (("gamma", "C", "slack"), 9)
    assert (second.view.lab, second.view.options["bins"], second.controls) == ("calibration", 7, ("bins",))
    assert second.view.shown_plot == "reliability"
    assert user.document is own and not editor.isVisible()
    assert recent_files() == [tmp_path / "mine.svmlesson"] and not draft.exists()


def test_an_unsaved_lesson_outlives_its_window_and_a_failed_save(user, tmp_path):
    user.command("add_step")
    user.answer(Button.Save)
    (tmp_path / "file").write_text("")
    user.will_name(tmp_path / "file" / "below.svmlesson")
    user.command("close_lesson")
    assert "below.svmlesson" in user.banner and titles(user) == ["Workbench"]
    user.window.close()
    user.start(recent_files()[0])
    assert titles(user) == ["Workbench"] and user.window.author.edited and user.window.author.path is None
