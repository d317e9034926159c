"""Messages that point to a line of the user's solver."""

import re
import traceback
from pathlib import Path

from .source import UserSolver
from .watchdog import Stalled

_LONGEST_TEXT = 240
_DUMPED_FRAME = re.compile(r'^  File "(.*)", line (\d+) in ', re.MULTILINE)


def with_location(solver: UserSolver, message: str, frames: list[tuple[str, int]]) -> str:
    """Add the first of `frames`, as (file, line), that lies in the solver's own files, and that line's text."""
    sources = solver.sources
    for file, line in frames:
        if file in sources and 0 < line <= len(lines := sources[file].splitlines()):
            text = lines[line - 1].decode("utf-8-sig", errors="replace").strip()
            return f"{Path(file).name}, line {line}: `{_shorten(text)}`\n{message}"
    return f"{solver.name}: {message}"


def describe_exception(solver: UserSolver, error: BaseException) -> str:
    """Name an exception, and the innermost line of the user's code that it passed through."""
    frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)][::-1]
    if isinstance(error.__cause__, StopIteration):  # Python replaces one that leaves a generator, and its traceback
        return describe_exception(solver, error.__cause__)
    if isinstance(error, Stalled):
        return with_location(solver, str(error), frames)
    if isinstance(error, SystemExit):
        return with_location(solver, "The solver called exit(). To end a run, return from solve.", frames)
    if isinstance(error, SyntaxError):
        frames.insert(0, (error.filename or "", error.lineno or 0))
    text = _shorten(str(error.msg if isinstance(error, SyntaxError) else error))
    return with_location(solver, f"{type(error).__name__}: {text}" if text else type(error).__name__, frames)


def dumped_frames(solver: UserSolver, dump: str) -> list[tuple[str, int]]:
    """The solver's frames in the last of faulthandler's dumps, innermost first. It writes paths in escaped ASCII."""
    paths = {path.encode("ascii", "backslashreplace").decode(): path for path in solver.sources}
    last = re.split(r"^Timeout \(|^Fatal Python error", dump, flags=re.MULTILINE)[-1]
    return [(paths[file], int(line)) for file, line in _DUMPED_FRAME.findall(last) if file in paths]


def _shorten(text: str) -> str:
    text = " ".join(text[: 10 * _LONGEST_TEXT].encode(errors="replace").decode().split())
    return text if len(text) <= _LONGEST_TEXT else f"{text[: _LONGEST_TEXT - 1]}…"
