import gc
import multiprocessing
import os
import sys
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["MPLBACKEND"] = "Agg"  # generated scripts end by showing a plot, which would wait for a user
# Each core has a test process, so further threads would only spin while they wait for one.
os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"
# The libraries are installed as source, so without bytecode each of a hundred processes would compile them again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
# With every library loaded, a full collection takes half a second.
gc.set_threshold(20_000)


def pytest_collection_modifyitems(items):
    """The window's tests are the longest, so they go first, and no core is left with one of them at the end."""
    items.sort(key=lambda item: item.path.parent.name != "ui")


def pytest_sessionfinish():
    gc.freeze()  # or pytest and Python would walk every object several more times on their way out


@pytest.fixture(scope="session", autouse=True)
def compiled_loops():
    """On a stale cache, a test could otherwise change from interpreted loops to compiled ones between two fits."""
    from svmlab.engine.runtime.first_launch import stop_interpreting

    stop_interpreting()


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """No test reads or writes the user's own preferences and unsaved work."""
    monkeypatch.setenv("SVMLAB_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture(scope="session")
def fork_server():
    """A spawned worker takes two seconds to start, in each of a hundred tests. test_launch.py spawns real ones."""
    if "forkserver" not in multiprocessing.get_all_start_methods():
        return multiprocessing.get_context("spawn")
    from multiprocessing import forkserver

    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["warm_worker"])
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(Path(__file__).parent), prepend=os.pathsep)
        forkserver.ensure_running()
    return context


@pytest.fixture
def qtbot(qtbot):
    """pytest-qt's, with more patience than its five seconds, which a busy machine can exceed."""
    from driver import PATIENCE

    qtbot.waitUntil = partial(qtbot.waitUntil, timeout=PATIENCE)
    qtbot.waitSignal = partial(qtbot.waitSignal, timeout=PATIENCE)
    return qtbot


@pytest.fixture
def user(qtbot, monkeypatch, fork_server):
    """A window on the first example, and a `User` to drive it."""
    from driver import User

    forking = SimpleNamespace(get_context=lambda _: fork_server)
    monkeypatch.setattr("svmlab.engine.runtime.worker_process.multiprocessing", forking)
    user = User(qtbot, monkeypatch)
    yield user
    user.leave()
