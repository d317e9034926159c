"""The `svmlab` command: the window, or one of the commands in `commands/`."""

import argparse
import functools
import importlib.metadata
import io
import os
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from .commands import COMMANDS
from .commands.terminal import INTERRUPTED, print_message, write_output
from .engine.base.errors import SvmLabError
from .engine.runtime.garbage import freeze_objects, no_automatic_collection

_BAD_INPUT = 2
_CLOSED_PIPE = 141  # what a shell reports for a program that SIGPIPE ended


class _Parser(argparse.ArgumentParser):
    """Raises SvmLabError for a bad command line, and reads -1e-3 as a value."""

    def __init__(self, **options: Any) -> None:
        # An abbreviation would stop working as soon as another flag began with it.
        super().__init__(allow_abbrev=False, **options)
        if sys.version_info < (3, 14):  # these take -1e-3 for a flag, and have no public way to change that
            self._negative_number_matcher = re.compile(r"-[.,]?\d")

    def error(self, message: str) -> NoReturn:
        raise SvmLabError(f"{message.rstrip('.')}. See {self.prog} --help.")

    def print_help(self, file: Any = None) -> None:
        write_output(self.format_help())  # argparse would ignore a failure to write it


class _PrintVersion(argparse.Action):
    """As argparse's own action, but a failure to write is an error."""

    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        write_output(f"svmlab {importlib.metadata.version('svmlab')}\n")
        parser.exit()


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command line, and return its exit status."""
    _configure_streams()
    try:
        return _run(list(sys.argv[1:] if argv is None else argv))
    except SvmLabError as error:
        return _report_error(str(error))
    except MemoryError:
        return _report_error("There is not enough memory. Use a part of the data.")
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        return _CLOSED_PIPE


def _report_error(message: str) -> int:
    with suppress(SvmLabError, BrokenPipeError):  # where standard error fails too, only the status is left
        print_message("error", message)
    return _BAD_INPUT


def _run(words: list[str]) -> int:
    _load_commands()
    command = COMMANDS.get(words[0]) if words else None
    if command is None:
        parser = _window_parser()
    else:
        parser = _Parser(prog=f"svmlab {command.name}", description=command.summary)
        command.add_flags(parser)
    if command is None and len(words) > 1 and not words[0].startswith("-") and not os.path.lexists(words[0]):
        raise _unknown_word_error(words[0])
    try:
        arguments = parser.parse_intermixed_args(words[command is not None :])
    except SystemExit:  # --help and --version; errors raise SvmLabError
        return 0
    if command is None:
        return _open_window(arguments.file, arguments.present)
    from .engine.runtime.first_launch import announcing_compilation

    with announcing_compilation(_announce_compilation):
        return command.run(arguments)


def _announce_compilation() -> None:
    from tqdm import tqdm

    from .engine.svm.warm_up import needs_compiling

    if needs_compiling():  # otherwise it is one rare loop, and soon done
        with tqdm.external_write_mode(sys.stderr):
            print_message("note", "Compiling the solvers, which takes some seconds and happens only once.")


@functools.cache
def _load_commands() -> None:
    """They import numpy and numba, which leave no garbage, and looking for it would add a tenth to the time."""
    with no_automatic_collection():
        len(COMMANDS)
        freeze_objects()


def _window_parser() -> _Parser:
    commands = "".join(f"  {name:<10}{command.summary}\n" for name, command in COMMANDS.items())
    parser = _Parser(
        prog="svmlab",
        usage="svmlab [--present] [FILE]\n       svmlab COMMAND ...",
        description="Place points, and watch a support vector machine follow. Without a command, the window opens.",
        epilog=f"commands:\n{commands}\nsvmlab COMMAND --help lists a command's flags.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("file", nargs="?", metavar="FILE", help="a data file, a document or a lesson to open")
    parser.add_argument("--present", action="store_true", help="start in presenter mode: full screen, with large type")
    parser.add_argument("--version", action=_PrintVersion, nargs=0, help="show program's version number and exit")
    return parser


def _open_window(file: str | None, present: bool) -> int:
    if file is not None and not os.path.lexists(file):
        raise _unknown_word_error(file)
    from .ui import launch

    status: int = launch.run(None if file is None else Path(file), present)
    return status


def _unknown_word_error(word: str) -> SvmLabError:
    return SvmLabError(f"There is no file or command called {word!r}. The commands are {', '.join(COMMANDS)}.")


def _configure_streams() -> None:
    """Pipes and files get UTF-8 in every locale, and a terminal an escape for what it cannot show."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")
