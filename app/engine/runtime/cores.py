"""Independent pieces of work on several cores. It pays only where they spend their time in compiled loops."""

import os
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager
from typing import TypeVar

from .blas_threads import one_blas_thread
from .shared_setting import SharedSetting
from .work import Progress, Work, WorkRunner, run_as_part

T = TypeVar("T")

_MOST_THREADS = 8  # each has a kernel matrix of its own
_REPORT_SECONDS = 0.02
_THREAD_NAME = "svmlab core"

_SHARED_BYTES = 560 * 2**20

_RESERVED_CORE = SharedSetting()
_MEMORY, _SHARES = threading.Condition(), list[int]()


def reserve_one_core() -> AbstractContextManager[None]:
    """Within this context, `run_all` leaves one core free, so that a window can go on painting."""
    return _RESERVED_CORE.hold()


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return cores - _RESERVED_CORE.is_held


def run_all(works: Sequence[Work[T]], threaded: bool) -> Work[list[T]]:
    """Return the results in order. If several fail, raise the error of the first, however many cores there are."""
    threads = min(len(works), usable_cores(), _MOST_THREADS)
    if threaded and threads > 1 and not _is_on_pool():
        return (yield from _run_on_threads(works, threads))
    results = []
    for index, work in enumerate(works):
        results.append((yield from run_as_part(work, index, len(works))))
    return results


def _is_on_pool() -> bool:
    return threading.current_thread().name.startswith(_THREAD_NAME)


@contextmanager
def memory_share(size: int) -> Iterator[None]:
    """On a thread of `run_all`, wait until the others leave so many bytes, so that more cores need no more memory."""
    if not _is_on_pool():
        yield
        return
    with _MEMORY:
        _MEMORY.wait_for(lambda: not _SHARES or sum(_SHARES) + size <= _SHARED_BYTES)
        _SHARES.append(size)
    try:
        yield
    finally:
        with _MEMORY:
            _SHARES.remove(size)
            _MEMORY.notify_all()


def _run_on_threads(works: Sequence[Work[T]], threads: int) -> Work[list[T]]:
    fractions, ended = [0.0] * len(works), threading.Event()

    def run_one(index: int) -> T:
        if ended.is_set():
            raise InterruptedError
        runner = WorkRunner(works[index])
        for progress in runner:
            fractions[index] = progress.fraction or 0.0
            if ended.is_set():
                works[index].close()
                raise InterruptedError
        fractions[index] = 1.0
        return runner.result

    with one_blas_thread(), ThreadPoolExecutor(threads, _THREAD_NAME) as pool:
        try:
            results = []
            for job in [pool.submit(run_one, index) for index in range(len(works))]:
                while not wait([job], _REPORT_SECONDS).done:
                    yield Progress(sum(fractions) / len(works))
                results.append(job.result())
            return results
        finally:
            ended.set()
