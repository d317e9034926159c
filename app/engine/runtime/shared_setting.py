"""Settings of the whole process, which several holders may need at the same time."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext


class SharedSetting:
    """The first holder enters the context `change`, and the last one exits it, in whatever order they leave."""

    def __init__(self, change: Callable[[], AbstractContextManager[object]] = nullcontext) -> None:
        self._change, self._restore = change, ExitStack()
        self._lock = threading.RLock()  # the collector may end a holding generator on a thread that has the lock
        self._holders = 0

    @property
    def is_held(self) -> bool:
        return self._holders > 0

    @contextmanager
    def hold(self) -> Iterator[None]:
        with self._lock:
            if not self._holders:
                self._restore.enter_context(self._change())
            self._holders += 1
        try:
            yield
        finally:
            with self._lock:
                self._holders -= 1
                if not self._holders:
                    self._restore.close()
