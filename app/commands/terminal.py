"""What commands write: results, notes, JSON and a progress bar."""

import io
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO, TypeVar

import msgspec

from ..engine.base.errors import SvmLabError
from ..engine.base.files import is_closed_pipe
from ..engine.runtime.work import Progress, Work, run_to_completion

T = TypeVar("T")

INTERRUPTED = 130
_BAR_DELAY = 0.5  # seconds before a bar appears
_UNKNOWN_LENGTH = "{desc}: {elapsed}"
_KNOWN_LENGTH = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"


def write_output(text: str) -> None:
    """Write all of `text` to standard output, or raise."""
    _write(sys.stdout, "standard output", text)


def _write(stream: TextIO | None, name: str, text: str) -> None:
    if stream is None:
        if sys.platform == "win32":  # pythonw has no streams, and whoever uses it wants none
            return
        raise SvmLabError(f"Cannot write to {name}: it is closed.")
    try:
        if isinstance(getattr(stream, "buffer", None), io.RawIOBase):
            # An unbuffered text stream drops the rest of a short write. A buffered one retries, and so sees the error.
            with open(stream.fileno(), "w", encoding=stream.encoding, errors=stream.errors, closefd=False) as buffered:
                buffered.write(text)
        else:
            stream.write(text)
            stream.flush()
    except OSError as error:
        # Python flushes once more as it exits, and would complain then.
        with suppress(OSError), Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())
        if is_closed_pipe(error):
            raise BrokenPipeError(*error.args) from error
        raise SvmLabError(f"Cannot write to {name}: {error.strerror or error}. The output is incomplete.") from error


def print_message(kind: str, text: str) -> None:
    """Write one line on standard error. Control characters in a user's text would break it, or drive the terminal."""
    if sys.stderr is not None:
        _write(sys.stderr, "standard error", f"svmlab: {kind}: {printable(text)}\n")


def print_messages(kind: str, texts: Iterable[str]) -> None:
    for text in texts:
        print_message(kind, text)


def printable(text: str) -> str:
    """`text` with its control characters escaped."""
    return "".join(c if c.isprintable() else " " if c.isspace() else ascii(c)[1:-1] for c in text)


def print_json(value: object) -> None:
    """Write valid JSON, in which NaN and infinity are null."""
    write_output(msgspec.json.format(msgspec.json.encode(value), indent=2).decode() + "\n")


@contextmanager
def exit_on_interrupt(tidy: Callable[[], None] = lambda: None) -> Iterator[None]:
    """Ctrl-C ends the process, for work that writes no file. numba's compiler can swallow a KeyboardInterrupt."""

    def stop(*_: object) -> None:
        try:
            tidy()
        finally:
            os._exit(INTERRUPTED)

    ours = threading.current_thread() is threading.main_thread()
    if not ours or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    signal.signal(signal.SIGINT, stop)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def run_with_progress(work: Work[T], title: str) -> T:
    """Run `work`, with a bar where it is long and standard error is a terminal."""
    from tqdm import tqdm

    hidden = sys.stderr is None or not sys.stderr.isatty()
    bar = tqdm(desc=title, total=1.0, delay=_BAR_DELAY, leave=False, disable=hidden, miniters=0, smoothing=0)

    def show(progress: Progress) -> None:
        bar.bar_format = _UNKNOWN_LENGTH if progress.fraction is None else _KNOWN_LENGTH
        bar.update(max(0.0, min(progress.fraction or 0.0, 1.0 - 1e-9) - bar.n))

    with bar, exit_on_interrupt(bar.close):
        return run_to_completion(work, show)
