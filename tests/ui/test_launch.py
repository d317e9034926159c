import os
import subprocess
import sys

import pytest

from support import TESTS
from svmlab import SvmLabError
from svmlab.engine.runtime.work import as_work, run_to_completion
from svmlab.engine.runtime.worker_process import WorkerProcess

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only there can a display be missing")


@on_linux
@pytest.mark.parametrize(("variables", "advice"), [({}, "no display"), ({"QT_QPA_PLATFORM": "none"}, "apt install")])
def test_where_qt_cannot_start_it_says_what_to_do(variables, advice):
    bare = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")}
    done = subprocess.run([sys.executable, "-m", "svmlab"], env=bare | variables, capture_output=True, text=True)
    assert done.returncode == 2 and advice in done.stderr and done.stderr.count("\n") == 1


def test_a_script_without_a_main_guard_opens_a_lab_and_ends_during_a_fit(tmp_path):
    (tmp_path / "script.py").write_text("""
import time, svmlab
from svmlab.engine.document.create import from_example
print("started")
window = svmlab.ui.open_window()
from PySide6.QtWidgets import QApplication
window.store.set_view_state(lab="multiclass")
while window.labs.result is None:
    QApplication.processEvents()
    time.sleep(0.01)
window.store.reset(from_example("overlap", 6000, solver="smo", C=1e9, gamma=3.0, max_iter=10**12))
while window.workbench.scene is None or not window.workbench.scene.unfinished:
    QApplication.processEvents()
    time.sleep(0.01)
""")
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, timeout=180)
    assert (done.returncode, done.stdout) == (0, "started\n") and "Traceback" not in done.stderr


_FIRST_LAUNCH = """
import functools, time, pytest
from driver import User
from svmlab.engine.document.create import from_example
from svmlab.engine.runtime.work import as_work
from svmlab.ui.runtime import compiler
from PySide6.QtWidgets import QApplication

class Bot:
    def waitUntil(self, condition, timeout=None):
        while not condition():
            QApplication.processEvents()
            time.sleep(0.005)

compiler.compile_loops = functools.partial(as_work, time.sleep, 600)  # so the cache stays empty
user = User(Bot(), pytest.MonkeyPatch())
before = user.scene.fit.model
user.click((2.8, 2))
assert len(user.scene.fit.sample.y) == 121 and user.scene.fit.model is not before
assert user.scene.status.startswith("Optimal") and "ompil" not in user.banner
user.store.reset(from_example("moons", 50_000))
Bot().waitUntil(lambda: "Compiling" in user.banner)
user.leave()
"""


def test_with_an_empty_cache_a_small_example_trains_and_a_large_one_says_that_it_waits(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "PYTHONPATH": str(TESTS)}
    script = [sys.executable, "-c", _FIRST_LAUNCH]
    done = subprocess.run(script, env=environment, capture_output=True, text=True, timeout=180)
    assert done.returncode == 0 and "Traceback" not in done.stderr and not list(tmp_path.rglob("*.nbc"))


def test_a_second_process_that_dies_is_reported_and_replaced():
    remote = WorkerProcess()
    with pytest.raises(SvmLabError, match="stopped"):
        run_to_completion(remote.run(as_work, os._exit, 1))
    assert run_to_completion(remote.run(as_work, os.getpid)) != os.getpid()
    with pytest.raises(RuntimeError, match="ZeroDivisionError"):
        run_to_completion(remote.run(as_work, divmod, 1, 0))
    remote.close()


def test_an_exception_while_painting_is_reported_and_the_window_lives(user, qtbot):
    user.canvas.overlay._add_step(lambda painter: 1 / 0)
    with qtbot.captureExceptions() as raised:
        user.canvas.viewport().repaint()
    user.canvas.overlay.clear()
    assert raised[0][0] is ZeroDivisionError


def test_the_program_shows_a_model_and_quits_cleanly():
    script = """
import sys
from svmlab.cli import main
from svmlab.ui import launch
show = launch.show_window
def watched(path, by_user):
    from PySide6.QtCore import QTimer
    window = show(path, by_user)
    window.model_shown.connect(lambda: (print(window.model.converged_), QTimer.singleShot(0, window.quit)))
    return window
launch.show_window = watched
sys.exit(main([]))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=180)
    assert (done.returncode, done.stdout) == (0, "True\n") and "Traceback" not in done.stderr
