"""Saving over other people's changes, and being ended by the system."""

import os
import select
import signal
import subprocess
import sys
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
from svmlab.ui.preferences import home, recent_files

Button = QMessageBox.StandardButton
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it uses Linux's signals")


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
    news = user.window.status_bar.notice
    assert not user.canvas.isVisible() and news.isVisible() and "write-protected" in news.text()


@on_linux
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_keeps_unsaved_points_and_the_draft_of_a_lesson(name):
    # The event loop never runs, so no timer can have written the copies.
    script = f"""
import signal, svmlab
from svmlab.engine.document.create import from_example
signal.signal(signal.{name}, signal.SIG_DFL)
window = svmlab.ui.open_window()
window.store.commit(from_example("spirals", 33), "Example")
window.author.add_step()
{"window.player.go_to(0)" * (name == "SIGHUP")}
signal.raise_signal(signal.{name})
"""
    assert subprocess.run([sys.executable, "-c", script], timeout=120).returncode == -getattr(signal, name)
    (copy,) = home().glob("unsaved/*.svmlab")
    assert len(load_document(copy)) == len(load_lesson(recent_files()[0]).steps[0].document) == 33


@on_linux
def test_a_busy_child_ends_when_the_program_is_killed():
    # The child's sum never releases the GIL. Its output closes only when every process that shares it has ended.
    script = """
from svmlab.engine.runtime.worker_process import WorkerProcess
from svmlab.engine.runtime.work import as_work, run_to_completion
finish(Remote().run(at_once, exec, "import os; print(os.getpid(), flush=True); sum(range(10**15))"))
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, bufsize=0) as program:
        child = int(program.stdout.readline())
        program.kill()
        ended = bool(select.select([program.stdout], [], [], 60)[0])
        if not ended:
            os.kill(child, signal.SIGKILL)
        assert ended and program.stdout.read() == b""
