"""Keeping BLAS to one thread while the products are small.

Its threads take longer to wake than such a product takes, and where the cores are busy they wait on each other
for many times as long.
"""

import functools
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from .shared_setting import SharedSetting


@functools.cache
def _libraries() -> list[Any]:
    from threadpoolctl import ThreadpoolController

    return list(ThreadpoolController().select(user_api="blas").lib_controllers)


@contextmanager
def _limit_libraries() -> Iterator[None]:
    # Not by threadpoolctl's `limit`, which takes a tenth as long as a whole refit.
    previous = [library.get_num_threads() for library in _libraries()]
    for library in _libraries():
        library.set_num_threads(1)
    try:
        yield
    finally:
        for library, threads in zip(_libraries(), previous, strict=True):
            library.set_num_threads(threads)


_ONE_THREAD = SharedSetting(_limit_libraries)


def one_blas_thread(wanted: bool = True) -> AbstractContextManager[None]:
    """Within this context, BLAS uses one thread in the whole process."""
    return _ONE_THREAD.hold() if wanted else nullcontext()


def limit_blas_permanently() -> None:
    """For a process of our own: keep to one thread, also in libraries that are loaded later, such as scipy's."""
    from threadpoolctl import threadpool_limits

    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    threadpool_limits(1)
