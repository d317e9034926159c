"""The interface of a data reader."""

import io
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice

from ...base.errors import SvmLabError
from ..read_options import GUESS_ALL, ReadOptions
from ..table import Table

_LINE_END = re.compile(r"\r\n?|\n")
_PIECE = 2**15  # characters


@dataclass(frozen=True)
class FileContent:
    """The bytes or the text of a file, with the user's options for reading it."""

    content: bytes = b""  # of a binary file
    text: str = ""  # of any other
    options: ReadOptions = GUESS_ALL

    def lines(self) -> Iterator[str]:
        """The lines with their ends, found a piece at a time so that other threads keep running."""
        return chain.from_iterable(io.StringIO(piece, newline="") for piece in self._pieces())

    def _pieces(self) -> Iterator[str]:
        first = 0
        while first < len(self.text):
            end = _LINE_END.search(self.text, first + _PIECE)
            last = end.end() if end else len(self.text)
            yield self.text[first:last]
            first = last

    def head(self, comment: str, count: int = 60) -> list[str]:
        """The first lines that are neither blank nor comments."""
        lines = (line[:100_000].rstrip("\r\n") for line in self.lines() if line.lstrip()[:1] not in comment)
        return list(islice(lines, count))


@dataclass(frozen=True, kw_only=True)
class Reader:
    """A data format: how to recognise it by its content, and how to read it."""

    name: str
    order: int  # the first reader that recognises a file reads it
    recognises: Callable[[FileContent], bool]
    read: Callable[[FileContent], Table]
    binary: bool = False  # it is given the bytes, and any other reader the text
    sheet_names: Callable[[bytes], list[str]] | None = None  # where a file can hold several tables


@contextmanager
def reporting_damage(message: str, kinds: tuple[type[BaseException], ...] = (Exception,)) -> Iterator[None]:
    """Silence a library's warnings, and report its errors of these kinds. `message` may quote one as {cause}."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (SvmLabError, KeyboardInterrupt, SystemExit):
        raise
    except kinds as error:
        raise SvmLabError(message.format(cause=str(error)[:80])) from error
