"""What becomes of a call to a loop that is not in numba's cache yet.

A short call is interpreted. A long one waits for the process that is filling the cache, where there is one, and is
otherwise compiled on the spot.
"""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..base.errors import Remedy, SvmLabError
from .interpreter import NotInterpreted, interpret

_CALL_SECONDS = 1.0
# Where no process is filling the cache, interpreting stops before it has cost more than compiling would.
_PROCESS_SECONDS = 3.0
_ALL_PROCESSES_SECONDS = 20.0
_TICK_SECONDS = 0.1  # what each byte of the tally file stands for
_POLL_SECONDS = 0.05


@dataclass(eq=False)
class _Compiler:
    running: bool = True
    succeeded: bool = False


_compilers: list[_Compiler] = []
_waiting_threads: set[int] = set()
_announcements: list[Callable[[], None]] = []
_interpreted_seconds = 0.0
_may_interpret = True


def call_uncached(loop: Any, arguments: tuple[Any, ...], load: Callable[[], bool], compile: Callable[[], Any]) -> Any:
    """Return the result of the call. `load` tries the cache again, and says whether the loop is there now."""
    tally = Path(loop.stats.cache_path) / "interpreted.nbi"
    with contextlib.suppress(NotInterpreted):
        if _compilers and _may_interpret:
            return interpret(loop, arguments, _CALL_SECONDS)
        if _may_interpret:
            return _interpret_on_account(loop, arguments, tally)
    if not wait_for_compiler(load):
        stop_interpreting()  # or the next launch would still be interpreting the short calls of this long work
        with contextlib.suppress(OSError):
            tally.unlink()
        while _announcements:
            _announcements.pop()()
        compile()
    return loop(*arguments)


def _interpret_on_account(loop: Any, arguments: tuple[Any, ...], tally: Path) -> Any:
    global _interpreted_seconds
    ever = 0.0
    with contextlib.suppress(OSError):
        ever = tally.stat().st_size * _TICK_SECONDS
    seconds = min(_CALL_SECONDS, _PROCESS_SECONDS - _interpreted_seconds, _ALL_PROCESSES_SECONDS - ever)
    began, before = time.thread_time(), _interpreted_seconds
    result = interpret(loop, arguments, seconds)
    _interpreted_seconds += time.thread_time() - began
    if ticks := int(_interpreted_seconds / _TICK_SECONDS) - int(before / _TICK_SECONDS):
        with contextlib.suppress(OSError), tally.open("ab") as file:
            file.write(b"." * ticks)
    return result


def stop_interpreting() -> None:
    """From now on this process runs only compiled loops, as it must to time them or to fill the cache."""
    global _may_interpret
    _may_interpret = False


@contextlib.contextmanager
def compiling_elsewhere() -> Iterator[None]:
    """Within this context another process is filling the cache, so this one compiles nothing and keeps its GIL free."""
    compiler = _Compiler()
    _compilers.append(compiler)
    try:
        yield
        compiler.succeeded = True
    finally:
        _compilers.remove(compiler)
        compiler.running = False


def wait_for_compiler(is_ready: Callable[[], bool] = lambda: False) -> bool:
    """Wait until `is_ready`, or until no other process is filling the cache. Return whether it is ready."""
    for compiler in _compilers[:1]:
        _waiting_threads.add(threading.get_ident())
        try:
            while compiler.running and threading.main_thread().is_alive():
                if is_ready():
                    return True
                time.sleep(_POLL_SECONDS)
        finally:
            _waiting_threads.discard(threading.get_ident())
        if not compiler.succeeded:
            raise SvmLabError("The compilation of the solvers was interrupted.", Remedy.TRAIN_AGAIN)
    return is_ready()


def is_waiting_for_compiler() -> bool:
    return bool(_waiting_threads)


@contextlib.contextmanager
def announcing_compilation(announce: Callable[[], None]) -> Iterator[None]:
    """Within this context, call `announce` before the first loop is compiled on the spot."""
    _announcements.append(announce)
    try:
        yield
    finally:
        _announcements.clear()
