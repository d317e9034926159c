import os
import select
import signal
import subprocess
import sys

import pytest

from svmlab.engine.formats.documents import load_document
from svmlab.engine.formats.lessons import load_lesson
from svmlab.ui.preferences import home, recent_files

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it uses Linux's signals")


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
run_to_completion(WorkerProcess().run(as_work, exec, "import os; print(os.getpid(), flush=True); sum(range(10**15))"))
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, bufsize=0) as program:
        child = int(program.stdout.readline())
        program.kill()
        ended = bool(select.select([program.stdout], [], [], 60)[0])
        if not ended:
            os.kill(child, signal.SIGKILL)
        assert ended and program.stdout.read() == b""


@on_linux
def test_the_last_window_restores_the_signal_handlers_in_any_order():
    # In its own process, which no other test's window has touched.
    script = """
import signal, svmlab
from svmlab.engine.document.create import from_example
from svmlab.ui.shell import window as window_module

def handlers():
    return [signal.getsignal(number) for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT)]

signal.signal(signal.SIGTERM, signal.SIG_DFL)
before = handlers()
for first_to_close in (0, 1):
    windows = [svmlab.ui.open_window(), svmlab.ui.open_window()]
    windows[0].store.commit(from_example("blobs"), "Example")
    windows[0].author.add_step()
    windows[0].player.go_to(0)  # which keeps a second copy of the unsaved work
    windows.pop(first_to_close).close()
    assert handlers() != before
    windows.pop().close()
    assert handlers() == before

window_module.MainLayout = None
try:
    svmlab.ui.open_window()
except TypeError:
    print(handlers() == before)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout) == (0, "True\n"), done.stderr
