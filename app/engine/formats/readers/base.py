"""What a reader is, and what it is given."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

from ...table import Table

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


@dataclass(frozen=True)
class Source:
    content: bytes = b""  # of a workbook
    text: str = ""  # of any other file
    sheet: str | None = None
    decimal: str | None = None

    def lines(self) -> Iterator[str]:
        """The lines with their ends, found one by one so that other threads keep running."""
        return map(re.Match.group, _LINE.finditer(self.text))

    def head(self, comment: str, count: int = 60) -> list[str]:
        """The first lines that are neither blank nor comments."""
        lines = (line[:100_000].rstrip("\r\n") for line in self.lines() if line.lstrip()[:1] not in comment)
        return list(islice(lines, count))


@dataclass(frozen=True)
class Reader:
    name: str
    order: int  # the first reader that recognises a file reads it
    recognises: Callable[[Source], bool]
    read: Callable[[Source], Table]
