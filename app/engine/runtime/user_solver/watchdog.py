"""Interrupts an endless loop from inside the solver's process, so that its steps and its output survive."""

import _thread
import math
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_CHECKS = 20  # within the time allowed


class Stalled(BaseException):
    """Raised inside the solver. It is no `Exception`, which the solver's own code might catch."""


def describe_stall(seconds: float) -> str:
    return (
        f"The solver ran for {seconds:g} s without yielding, and was stopped. "
        "Look for an endless loop, and write `yield w, b` inside the loop over the steps."
    )


class Watchdog:
    """Raises `Stalled` on the main thread, once `seconds` have passed since `called_at`."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self.called_at = math.inf  # on `time.perf_counter`; infinite while the solver's code is not running

    @contextmanager
    def watching(self) -> Iterator[None]:
        ended = threading.Event()

        def tick() -> None:
            while not ended.wait(self._seconds / _CHECKS):
                _thread.interrupt_main()

        previous, thread = signal.signal(signal.SIGINT, self._check), threading.Thread(target=tick, daemon=True)
        thread.start()
        self.called_at = time.perf_counter()
        try:
            yield
        finally:
            self.called_at = math.inf
            ended.set()
            thread.join()
            signal.signal(signal.SIGINT, previous)

    def _check(self, *_: object) -> None:
        if time.perf_counter() - self.called_at > self._seconds:
            self.called_at = math.inf
            raise Stalled(describe_stall(self._seconds))
