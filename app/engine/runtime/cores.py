"""Independent pieces of work on several cores. It pays only where they spend their time in compiled loops."""

import os
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import TypeVar

from .blas_threads import one_blas_thread
from .work import Progress, Work, run_as_part

T = TypeVar("T")

_MOST_THREADS = 8  # each has a kernel matrix of its own
_REPORT_SECONDS = 0.02
_THREAD_NAME = "svmlab core"

_sparers: list[None] = []


@contextmanager
def reserve_one_core() -> Iterator[None]:
    """For a window, which must go on painting."""
    _sparers.append(None)
    try:
        yield
    finally:
        _sparers.pop()


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return cores - bool(_sparers)


def run_all(works: Sequence[Work[T]], threaded: bool) -> Work[list[T]]:
    """Their results, in order. If some fail, the error is that of the first of them, however many cores there are."""
    threads = min(len(works), usable_cores(), _MOST_THREADS)
    if threaded and threads > 1 and not threading.current_thread().name.startswith(_THREAD_NAME):
        return (yield from _on_threads(works, threads))
    results = []
    for index, work in enumerate(works):
        results.append((yield from run_as_part(work, index, len(works))))
    return results


def _on_threads(works: Sequence[Work[T]], threads: int) -> Work[list[T]]:
    fractions, ended = [0.0] * len(works), threading.Event()

    def drive(index: int) -> T:
        while not ended.is_set():
            try:
                fractions[index] = next(works[index]).fraction or 0.0
            except StopIteration as stop:
                fractions[index] = 1.0
                result: T = stop.value
                return result
        works[index].close()
        raise InterruptedError

    with one_blas_thread(), ThreadPoolExecutor(threads, _THREAD_NAME) as pool:
        try:
            results = []
            for job in [pool.submit(drive, index) for index in range(len(works))]:
                while not wait([job], _REPORT_SECONDS).done:
                    yield Progress(sum(fractions) / len(works))
                results.append(job.result())
            return results
        finally:
            ended.set()
