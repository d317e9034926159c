"""Windows tune their process, and the last to close restores it."""

import gc
import sys

import pytest
from threadpoolctl import ThreadpoolController

import svmlab
from svmlab.engine.runtime.blas_threads import one_blas_thread
from svmlab.engine.runtime.cores import usable_cores
from svmlab.engine.runtime.garbage import unfreeze_objects
from svmlab.ui.runtime.tuning import ProcessTuning
from svmlab.ui.shell import window as window_module

MANY = 5000  # frozen objects; some versions of Python freeze a few hundred of their own


@pytest.fixture
def process_state(qapp):
    """Reads the true state, which starts at values that are nobody's defaults."""
    blas, switch_seconds = ThreadpoolController().select(user_api="blas"), sys.getswitchinterval()
    unfreeze_objects()  # an earlier test may have run the command line
    sys.setswitchinterval(0.00397)
    with blas.limit(limits=3):
        yield lambda: {
            "collects": gc.isenabled(),
            "frozen": gc.get_freeze_count() > MANY,
            "blas": [library["num_threads"] for library in blas.info()],
            "switch": sys.getswitchinterval(),
            "cores": usable_cores(),
        }
    sys.setswitchinterval(switch_seconds)
    gc.unfreeze()
    gc.enable()


def collect_after_an_import(window):
    new_objects = [[] for _ in range(60_000)]
    window.findChild(ProcessTuning).collect_garbage()
    del new_objects


def fit():
    svmlab.SVC().fit([[0, 0], [1, 1]], [0, 1])


def close(window):
    window.close()
    window.deleteLater()


@pytest.mark.parametrize("first_to_close", [0, 1])
def test_the_last_window_restores_the_process(process_state, first_to_close):
    before = process_state()
    windows = [svmlab.ui.open_window()]
    collect_after_an_import(windows[0])
    tuned = process_state()
    assert [name for name in before if tuned[name] == before[name]] == ([] if before["blas"] else ["blas"])
    fit()
    windows.append(svmlab.ui.open_window())
    close(windows.pop(first_to_close))
    fit()
    assert process_state() == tuned
    close(windows.pop())
    assert process_state() == before


def test_a_fit_that_began_before_a_window_may_end_before_it(process_state):
    before = process_state()
    with one_blas_thread():  # as a fit on another thread holds it
        window = svmlab.ui.open_window()
        tuned = process_state()
    assert process_state() == tuned
    with one_blas_thread():
        close(window)
        assert process_state() == before | {"blas": tuned["blas"]}
    assert process_state() == before


def test_a_window_that_cannot_be_built_holds_nothing(process_state, monkeypatch):
    def fail_to_open():
        with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
            patch.setattr(window_module, "LabPane", lambda *_, **__: 1 / 0)
            svmlab.ui.open_window()

    before = process_state()
    fail_to_open()
    assert process_state() == before
    window = svmlab.ui.open_window()
    tuned = process_state()
    fail_to_open()
    assert process_state() == tuned
    close(window)
    assert process_state() == before


def test_a_program_that_manages_the_collector_keeps_its_choices(process_state):
    gc.disable()
    gc.freeze()
    before, frozen = process_state(), gc.get_freeze_count()
    window = svmlab.ui.open_window()
    collect_after_an_import(window)
    close(window)
    assert process_state() == before and gc.get_freeze_count() <= frozen
