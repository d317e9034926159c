"""Keeping BLAS to one thread while the products are small.

Its threads take longer to wake than such a product takes, and where the cores are busy they wait on each other
for many times as long.
"""

import functools
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_lock = threading.Lock()
_users: list[list[int]] = []  # the first holds the numbers of threads that the last to leave puts back


@functools.cache
def _libraries() -> list[Any]:
    from threadpoolctl import ThreadpoolController

    return list(ThreadpoolController().select(user_api="blas").lib_controllers)


@contextmanager
def one_blas_thread(wanted: bool = True) -> Iterator[None]:
    if not wanted:
        yield
        return
    with _lock:  # not by `limit`, which takes a tenth as long as a whole refit
        _users.append([] if _users else [library.get_num_threads() for library in _libraries()])
        for library in _libraries():
            library.set_num_threads(1)
    try:
        yield
    finally:
        with _lock:
            for library, threads in zip(_libraries(), _users.pop(), strict=False):
                library.set_num_threads(threads)
