"""The user's own solver, in the window and on the command line."""

import json
import subprocess
import sys
from xml.etree import ElementTree

from driver import LEFT, PATIENCE
from PIL import Image
from PySide6.QtTest import QTest

from svmlab.cli import main
from svmlab.ui.preferences import home

NOISY = """import os
def solve(X, y, lam):
    print("hello")
    os.write(1, b"noise")
    yield [1, 0], 0.5
    yield [1, 1], 0.25
"""


def save_by_renaming(user, path, text):
    draft = path.with_suffix(".tmp")
    draft.write_text(text)
    draft.replace(path)
    user.qtbot.waitUntil(lambda: user.store.view_state.user_solver.source == text.encode(), timeout=PATIENCE)


def test_a_student_starts_from_the_template_edits_it_and_unloads_it(user, tmp_path):
    file, started = tmp_path / "homework.py", tmp_path / "started"
    user.will_name(file)
    user.command("new_solver")
    view = user.frame.view
    assert "My solver" in user.canvas.legend.texts and user.result.run.suboptimality[-1] < 0.01
    assert not view.notice.isVisible() and "homework.py" in user.frame.conclusion.text()

    save_by_renaming(user, file, NOISY + "    1 / 0\n")
    user.wait()
    assert view.notice.isVisible() and "homework.py, line 7: `1 / 0`" in view.notice.label.text()
    user.press(user.frame.playback.back)
    user.press(user.frame.tabs.buttons["my-output"])
    assert user.result.readings()[-1].value == "0.5" and view.output.toPlainText() == "hello\n"

    save_by_renaming(user, file, f"open({str(started)!r}, 'w').close()\nwhile True: pass")
    user.qtbot.waitUntil(lambda: started.exists() and user.frame.progress.isVisible(), timeout=PATIENCE)
    QTest.mouseClick(user.frame.progress.button, LEFT)
    assert user.frame.message.text() == "Cancelled."
    user.choose("solver", "SMO")
    assert user.result.solver == "smo" and not view.notice.isVisible()

    file.unlink()
    user.qtbot.waitUntil(lambda: bool(user.store.view_state.user_solver.read_error), timeout=PATIENCE)
    user.choose("solver", "My solver")
    assert "Cannot read" in view.notice.label.text()
    user.command("unload_solver")
    assert user.result.solver == "smo" and user.control("solver").box.findText("My solver") == -1


def test_nothing_that_is_stored_runs_the_solver_again(user, tmp_path):
    file, ran, document = tmp_path / "homework.py", tmp_path / "ran", tmp_path / "work.svmlab"
    file.write_text(f"open({str(ran)!r}, 'w').close()\n{NOISY}")
    user.will_name(file)
    user.command("load_solver")
    user.will_name(document)
    user.command("save_as")
    user.click((0.3, 0.3))
    user.window.close()  # which leaves a recovery copy
    ran.unlink()
    stored = [document, *(path for path in home().rglob("*") if path.is_file())]
    assert len(stored) >= 3 and not any(b"homework" in path.read_bytes() for path in stored)
    user.start(document)
    assert "No solver of your own is loaded" in user.frame.view.notice.label.text() and not ran.exists()


def test_the_command_prints_only_json_whatever_the_solver_prints(tmp_path):
    (tmp_path / "mine.py").write_text(NOISY)
    command = [sys.executable, "-m", "svmlab", "lab", "solver-steps", "--my-solver", "mine.py"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120, check=True)
    mine = json.loads(done.stdout)["my_solver"]
    assert (mine["w"], mine["b"], mine["output"], done.stderr) == ([1, 1], 0.25, "hello\n", "")


def test_the_commands_figures_show_the_solver_and_its_errors_end_it(qapp, tmp_path, capfd, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(NOISY)
    for figure in ("a.svg", "a.gif"):
        assert main(["lab", "solver-steps", "--my-solver", "mine.py", "-o", figure, "--size", "500x300"]) == 0
    assert "My solver" in {text.strip() for text in ElementTree.parse("a.svg").getroot().itertext()}
    with Image.open("a.gif") as animation:
        assert animation.n_frames == 2
    capfd.readouterr()
    (tmp_path / "mine.py").write_text("\n1 / 0")
    for lab, file, message in (
        ("solver-steps", "mine.py", "mine.py, line 2: `1 / 0` ZeroDivisionError"),
        ("solver-race", "absent.py", "Cannot read"),
        ("margin", "mine.py", "takes no --my-solver"),
    ):
        assert main(["lab", lab, "--my-solver", file]) == 2
        output, error = capfd.readouterr()
        assert not output and message in error
