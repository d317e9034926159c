"""Runs callbacks before a signal ends the process, as at logout or when the terminal closes."""

import os
import signal
import threading
from collections.abc import Callable
from contextlib import ExitStack
from types import FrameType

# SIGINT is left alone while it raises KeyboardInterrupt, as it does in a user's script.
_FATAL = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGINT") if hasattr(signal, name)]

_callbacks: dict[Callable[[], None], int] = {}  # each with its process, since a forked child inherits them


def add_termination_callback(callback: Callable[[], None]) -> None:
    """Take over each signal that would end the process at once. One that is ignored or handled stays so.

    Python runs the handler between two of its own instructions, so the callback must not rely on the event loop.
    While the window is idle, the garbage collector's timer gives it that chance twice a second.
    """
    _callbacks[callback] = os.getpid()
    _replace_handler(signal.SIG_DFL, _terminate)


def remove_termination_callback(callback: Callable[[], None]) -> None:
    """Forget `callback`, and give the signals their default handlers back once no callback is left."""
    _callbacks.pop(callback, None)
    if not _callbacks:
        _replace_handler(_terminate, signal.SIG_DFL)


def _replace_handler(old: object, new: signal.Handlers | Callable[[int, FrameType | None], None]) -> None:
    if threading.current_thread() is threading.main_thread():
        for number in _FATAL:
            if signal.getsignal(number) is old:
                signal.signal(number, new)


def _terminate(number: int, frame: FrameType | None) -> None:
    _replace_handler(_terminate, signal.SIG_IGN)  # a logout sends two signals, and the second must not cut in
    try:
        with ExitStack() as stack:  # which runs every callback, even if one fails
            for callback, process in _callbacks.items():
                if process == os.getpid():
                    stack.callback(callback)
    finally:
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)
