import threading

import numpy as np
import pytest
from sklearn.datasets import make_blobs

import svmlab
from svmlab.engine.base.task import Task
from svmlab.engine.data.training_set import TrainingSet
from svmlab.engine.runtime import cores
from svmlab.engine.runtime.work import Progress, run_to_completion
from svmlab.engine.svm.settings import Settings
from svmlab.engine.svm.validation import fold_errors, predict_held_out


@pytest.fixture
def with_cores(monkeypatch):
    return lambda count: monkeypatch.setattr(cores, "usable_cores", lambda: count)


@pytest.mark.parametrize("multiclass", ["ovo", "ovr"])
def test_more_cores_change_no_digit(with_cores, multiclass):
    X, y = make_blobs(1600, centers=4, cluster_std=2.5, random_state=0)
    found = []
    for count in (1, 3):
        with_cores(count)
        model = svmlab.SVC(multiclass=multiclass, probability=True).fit(X, y)
        errors = fold_errors(
            run_to_completion(predict_held_out(TrainingSet.of(X, y, Task.CLASSIFY), Settings(), None, 3))
        )
        found.append((model.dual_coef_, model.intercept_, model.predict_proba(X[:50]), errors))
    assert all(map(np.array_equal, *found))


def test_they_run_at_once_and_the_first_error_in_their_order_counts(with_cores):
    with_cores(2)
    second_failed = threading.Event()

    def first():
        yield Progress()
        assert second_failed.wait(30)
        raise svmlab.SvmLabError("first")

    def second():
        yield Progress()
        second_failed.set()
        raise svmlab.SvmLabError("second")

    with pytest.raises(svmlab.SvmLabError, match="first"):
        run_to_completion(cores.run_all([first(), second()], True))


def test_cancelling_ends_every_thread(with_cores):
    with_cores(2)

    def endless():
        while True:
            yield Progress(0.5)

    work = cores.run_all([endless() for _ in range(4)], True)
    assert 0 <= next(work).fraction <= 0.25
    work.close()
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("svmlab core")]


def test_a_window_keeps_a_core():
    every = cores.usable_cores()
    with cores.reserve_one_core():
        assert cores.usable_cores() == every - 1
