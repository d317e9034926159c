"""Saving over a file that has changed, or is write-protected."""

from dataclasses import replace

import pytest
from driver import CTRL
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from svmlab import SvmLabError
from svmlab.engine.base.files import write_atomically
from svmlab.engine.document.create import from_example
from svmlab.engine.formats.documents import load_document, save_document
from svmlab.engine.formats.lessons import load_lesson, save_lesson

Button = QMessageBox.StandardButton


def test_save_asks_before_overwriting_a_document_that_changed_on_disk(user, tmp_path):
    save_document(from_example("blobs", 10), path := tmp_path / "shared.svmlab")
    user.window.opener.open(path)
    user.wait()
    for _ in range(2):
        user.key(Qt.Key.Key_Return)
        user.key(Qt.Key.Key_S, CTRL)
    assert not user.questions and len(load_document(path)) == 12

    save_document(from_example("blobs", 30), path)
    user.key(Qt.Key.Key_Return)
    user.answer(Button.No)
    user.key(Qt.Key.Key_S, CTRL)
    assert "changed on disk" in user.questions.pop() and len(load_document(path)) == 30 and user.store.modified
    user.answer(Button.Yes)
    user.key(Qt.Key.Key_S, CTRL)
    assert len(load_document(path)) == 13 and not user.store.modified


def test_save_asks_before_overwriting_a_lesson_that_changed_on_disk(user, tmp_path):
    user.will_name(path := tmp_path / "shared.svmlesson")
    for name in ("add_step", "save_lesson", "add_step", "save_lesson"):
        user.command(name)
    assert not user.questions
    save_lesson(replace(load_lesson(path), title="Theirs"), path)
    for answer, title in ((Button.No, "Theirs"), (Button.Yes, "My lesson")):
        user.answer(answer)
        user.command("save_lesson")
        assert "changed on disk" in user.questions.pop() and load_lesson(path).title == title


def protected(path):
    path.write_bytes(b"precious")
    path.chmod(0o444)
    return path


def test_a_write_protected_file_is_never_replaced(user, tmp_path):
    user.command("add_step")
    for command, name in (
        ("save_as", "a.svmlab"),
        ("save_lesson", "a.svmlesson"),
        ("save_points", "a.csv"),
        *(("export_model", f"a{suffix}") for suffix in (".json", ".model", ".py")),
    ):
        user.will_name(path := protected(tmp_path / name))
        user.command(command)
        assert f"{name}: it is write-protected" in user.banner and path.read_bytes() == b"precious"
    with pytest.raises(SvmLabError, match="write-protected"):
        write_atomically(protected(tmp_path / "a.png"), b"")


def test_a_refused_save_is_reported_in_a_lab_without_a_canvas(user, tmp_path):
    user.open_lab("structured")
    user.will_name(protected(tmp_path / "a.svmlab"))
    user.command("save_as")
    notice = user.window.status_bar.notice
    assert not user.canvas.isVisible() and notice.isVisible() and "write-protected" in notice.text()
