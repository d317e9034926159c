"""Running work in a second process, for code that would hold the GIL against the window."""

import contextlib
import ctypes
import multiprocessing
import os
import signal
import sys
import threading
import time
import traceback
import types
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from ..base.errors import SvmLabError
from .blas_threads import limit_blas_permanently
from .module_path import spawning_safely
from .throttle import ProgressThrottle
from .work import Progress, Work, WorkRunner

T = TypeVar("T")

_REPORT_SECONDS = 0.03
_PREVIEW_SECONDS = 0.15
_CANCEL_TIMEOUT_SECONDS = 5.0  # after a cancel, before the process is replaced
_CANCEL = "cancel"
_BELOW_NORMAL_PRIORITY = 0x4000  # of Windows
_process_lock = threading.Lock()


class WorkerProcess:
    """One child process, started on first use. One thread at a time may use it, and any may `close` it."""

    def __init__(self) -> None:
        self._process: Any = None
        self._pipe: Any = None
        self._awaiting_result = self._closed = False

    def run(self, function: Callable[..., Work[T]], *arguments: Any) -> Work[T]:
        """Run `function(*arguments)` in the child. The function must be importable by its name."""
        yield from self._wait_until_ready()
        self._send((function, arguments))
        self._awaiting_result = True
        try:
            while True:
                kind, value = self._receive()
                if kind == "progress":
                    fraction, preview = value
                    get_preview = None if preview is None else partial(_identity, preview)
                    yield Progress(fraction, get_preview, worth_showing=True)  # the child has throttled it
                elif kind == "waiting":
                    yield Progress()
                elif kind == "result":
                    result: T = value
                    return result
                else:
                    raise value
        finally:
            if self._awaiting_result:
                self._send(_CANCEL)

    def close(self) -> None:
        with _process_lock:
            self._closed = True
            self._kill()

    def _wait_until_ready(self) -> Work[None]:
        """Wait for cancelled work to end, and start a child if none is alive."""
        deadline = time.monotonic() + _CANCEL_TIMEOUT_SECONDS
        while self._awaiting_result and time.monotonic() < deadline:
            if self._receive()[0] == "waiting":
                yield Progress()
        with _process_lock:
            if self._closed:
                raise SvmLabError("The window has closed.")
            if self._awaiting_result or self._process is None or not self._process.is_alive():
                self._kill()
                self._start()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, child_end = context.Pipe()
        process = context.Process(target=_serve, args=(child_end,), daemon=True)
        # Spawning runs the main script again in the child, and a user's script may open a window unguarded.
        main, sys.modules["__main__"] = sys.modules["__main__"], types.ModuleType("__main__")
        try:
            with spawning_safely():
                process.start()
        finally:
            sys.modules["__main__"] = main
        child_end.close()
        self._process, self._awaiting_result = process, False

    def _kill(self) -> None:
        if self._process is not None:
            self._process.kill()
            self._process.join()
            self._process = None

    def _send(self, message: Any) -> None:
        with contextlib.suppress(OSError):  # a dead child is noticed at the next read
            self._pipe.send(message)

    def _receive(self) -> tuple[str, Any]:
        try:
            if not self._pipe.poll(_REPORT_SECONDS):
                return "waiting", None
            kind, value = self._pipe.recv()
        except (EOFError, OSError):
            with _process_lock:
                self._kill()  # it may seem alive for a moment yet
            kind, value = "error", SvmLabError("The computation stopped, perhaps for want of memory. Try less.")
        self._awaiting_result = kind == "progress"
        return kind, value


def _identity(value: T) -> T:
    return value


def _serve(pipe: Any) -> None:
    """The child's main loop. It ends when the parent's end of the pipe closes, or the parent dies."""
    _end_with_parent()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    limit_blas_permanently()
    _lower_priority()
    with contextlib.suppress(EOFError, OSError):
        while True:
            message = pipe.recv()
            if message == _CANCEL:
                continue
            try:
                pipe.send(("result", _perform(message[0](*message[1]), pipe)))
            except SvmLabError as error:
                pipe.send(("error", error))
            except Exception:
                pipe.send(("error", RuntimeError(traceback.format_exc())))


def _lower_priority() -> None:
    """On few cores, the window goes first."""
    if sys.platform == "win32":
        this_process = ctypes.c_void_p(-1)
        ctypes.windll.kernel32.SetPriorityClass(this_process, _BELOW_NORMAL_PRIORITY)
    else:
        os.nice(5)


def _end_with_parent() -> None:
    """Exit when the parent dies. A killed parent cannot stop its child, and a busy child does not read the pipe."""
    parent = multiprocessing.parent_process()
    assert parent is not None

    def watch() -> None:
        parent.join()
        os._exit(1)

    if sys.platform == "linux":
        import fcntl

        # The thread needs the GIL, which compiled code may never release. This has the kernel do the killing.
        with contextlib.suppress(OSError):
            fcntl.fcntl(parent.sentinel, fcntl.F_SETOWN, os.getpid())
            fcntl.fcntl(parent.sentinel, fcntl.F_SETSIG, signal.SIGKILL)
            fcntl.fcntl(parent.sentinel, fcntl.F_SETFL, os.O_ASYNC)
    threading.Thread(target=watch, name="svmlab parent watch", daemon=True).start()


def _perform(work: Work[T], pipe: Any) -> T | None:
    """Run `work`, reporting to the parent. Return None if the parent cancels it."""

    def send(fraction: float | None, preview: Any) -> None:
        pipe.send(("progress", (fraction, preview)))

    throttle = ProgressThrottle(send, report_seconds=_REPORT_SECONDS, preview_seconds=_PREVIEW_SECONDS)
    runner = WorkRunner(work)
    for progress in runner:
        if throttle.is_due(progress):
            if pipe.poll():
                work.close()
                return None
            throttle.report(progress)
    return runner.result
