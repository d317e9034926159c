"""Running work in a second process, for code that would hold the GIL against the window.

Both ends are this same program, so messages are pickled over the child's own pipes. No file ever is.
`multiprocessing` would import the user's script again in the child.
"""

import contextlib
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from functools import partial
from typing import IO, Any, TypeVar

from .errors import SvmLabError
from .work import Progress, Work

T = TypeVar("T")

_REPORT_SECONDS = 0.03
_PREVIEW_SECONDS = 0.15
_PATIENCE_SECONDS = 2.0  # after a cancel, before the process is replaced
_CANCEL = "cancel"


class Remote:
    """One child process, started on first use. One thread at a time may use it, and any may `close` it."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._unanswered = self._closed = False

    def running(self, function: Callable[..., Work[T]], *arguments: Any) -> Work[T]:
        """`function(*arguments)`, done in the child. The function must be importable by its name."""
        yield from self._settling()
        self._send((function, arguments))
        self._unanswered = True
        try:
            while True:
                kind, value = self._receive()
                if kind == "progress":
                    fraction, preview = value
                    yield Progress(fraction, None if preview is None else partial(_itself, preview), True)
                elif kind == "waiting":
                    yield Progress()
                elif kind == "result":
                    result: T = value
                    return result
                else:
                    raise value
        finally:
            if self._unanswered:
                self._send(_CANCEL)

    def close(self) -> None:
        self._closed = True
        self._kill()

    def _settling(self) -> Work[None]:
        """Wait for the end of cancelled work, and have a living child."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while self._unanswered and time.monotonic() < deadline:
            if self._receive()[0] == "waiting":
                yield Progress()
        if self._unanswered or self._process is None or self._process.poll() is not None:
            self._kill()
            self._start()

    def _start(self) -> None:
        if self._closed:
            raise SvmLabError("The window has closed.")
        threads = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"), "1")
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | threads | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self._inbox, self._unanswered = queue.SimpleQueue(), False
        lost = ("error", SvmLabError("The computation stopped unexpectedly, perhaps for want of memory. Try less."))
        threading.Thread(target=_forward, args=(self._process.stdout, self._inbox, lost), daemon=True).start()

    def _kill(self) -> None:
        if (process := self._process) is not None:
            process.kill()
            process.wait()
            with contextlib.suppress(OSError):
                assert process.stdin is not None
                process.stdin.close()

    def _send(self, message: Any) -> None:
        assert self._process is not None and self._process.stdin is not None
        with contextlib.suppress(OSError, ValueError):  # a dead child is noticed at the other pipe
            self._process.stdin.write(pickle.dumps(message, protocol=5))
            self._process.stdin.flush()

    def _receive(self) -> tuple[str, Any]:
        try:
            kind, value = self._inbox.get(timeout=_REPORT_SECONDS)
        except queue.Empty:
            return "waiting", None
        self._unanswered = kind == "progress"
        return kind, value


def _itself(value: T) -> T:
    return value


def _forward(pipe: IO[bytes], inbox: queue.SimpleQueue[Any], at_end: Any) -> None:
    with pipe, contextlib.suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            inbox.put(pickle.load(pipe))
    inbox.put(at_end)


def serve() -> None:
    """The child's whole life. It ends when the parent's end of the pipe closes."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.nice(5)  # the canvas comes first
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a library's prints must not land among the messages
    inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_forward, args=(os.fdopen(os.dup(0), "rb"), inbox, None), daemon=True).start()

    def answer(kind: str, value: Any) -> None:
        message = pickle.dumps((kind, value), protocol=5)
        try:
            answers.write(message)
            answers.flush()
        except OSError:
            os._exit(0)

    while (message := inbox.get()) is not None:
        if message == _CANCEL:
            continue
        try:
            answer("result", _perform(message[0](*message[1]), inbox, answer))
        except SvmLabError as error:
            answer("error", error)
        except Exception:
            answer("error", RuntimeError(traceback.format_exc()))


def _perform(work: Work[T], inbox: queue.SimpleQueue[Any], answer: Callable[[str, Any], None]) -> T | None:
    next_report, next_preview = time.monotonic() + _REPORT_SECONDS, time.monotonic() + _PREVIEW_SECONDS
    while inbox.empty():
        try:
            progress = next(work)
        except StopIteration as stop:
            result: T = stop.value
            return result
        if (now := time.monotonic()) >= next_report:
            preview = progress.preview() if progress.preview and now >= next_preview else None
            answer("progress", (progress.fraction, preview))
            next_report = time.monotonic() + _REPORT_SECONDS
            if preview is not None:
                next_preview = time.monotonic() + max(_PREVIEW_SECONDS, 3 * (time.monotonic() - now))
    work.close()
    return None
