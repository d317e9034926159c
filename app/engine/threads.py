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
_users: list[Any] = []  # the first holds the limit, which the last to leave lifts


@functools.cache
def _libraries() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


@contextmanager
def one_blas_thread(wanted: bool = True) -> Iterator[None]:
    if not wanted:
        yield
        return
    with _lock:
        _users.append(None if _users else _libraries().limit(limits=1))
    try:
        yield
    finally:
        with _lock:
            if (limit := _users.pop()) is not None:
                limit.restore_original_limits()
