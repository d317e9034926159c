"""Cells separated by commas, semicolons, tabs, bars or spaces."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import dropwhile, islice

from ...base.errors import SvmLabError
from ..cells import MISSING, is_number
from ..table import Table
from .base import FileContent, Reader
from .columns import Row
from .grid import grid_table


def split(lines: Iterable[str], separator: str) -> Iterator[Row]:
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 1
    for cells in reader:
        if reader.line_num > line and any(cell.count(separator) > 1 and "\n" in cell for cell in cells):
            raise SvmLabError(f"A quote on line {line} takes in the lines below it. Close or remove it.")
        yield line, cells
        line = reader.line_num + 1


def _separator_score(lines: list[str], separator: str) -> tuple[bool, float, float]:
    """Rank a separator by the rows of equal width and the numeric cells that it gives."""
    try:
        rows = [cells for _, cells in split(lines, separator) if cells]
    except (csv.Error, SvmLabError):
        rows = [line.split(separator) for line in lines]
    if not rows:
        return False, 0, 0
    width, count = Counter(map(len, reversed(rows))).most_common(1)[0]
    cells = [cell.strip() for row in rows for cell in row[:50] if cell.strip()]
    # 1,5 2,5 splits at commas too, but into cells that are not numbers.
    numbers = sum(is_number(cell) and " " not in cell for cell in cells) / max(len(cells), 1)
    mixed = separator in ", " and all(re.search("[;\t]" if separator == "," else ";", line) for line in lines)
    return width > 1 and not mixed, (width > 1) * (count / len(rows) + numbers / 2), count


def _guess_separator(source: FileContent) -> str:
    sample = list(islice((line for line in source.lines() if line.strip()), 60))
    # Comments above the data are prose, which would count against the true separator.
    sample = list(dropwhile(lambda line: line.startswith("# "), sample)) or sample
    scores = {mark: _separator_score(sample, mark) for mark in "\t;,| "}
    # Tabs and semicolons are rare inside cells, and commas and spaces are not.
    sure = [mark for mark in "\t;," if scores[mark][0] and scores[mark][2] == len(sample)]
    if sure == [","] and re.fullmatch(r"(?:[-+]?\d+(?:,\d+)?\s+){2,}", sample[-1].strip() + " "):
        sure = []
    if sure[:1] == ["\t"] and all(any(map(_is_several_numbers, line.split("\t"))) for line in sample):
        return " "  # spaces between the numbers, and a tab before a name
    return sure[0] if sure else max(scores, key=scores.__getitem__)


def _is_several_numbers(cell: str) -> bool:
    words = cell.split()
    return len(words) > 1 and all(is_number(word) or word in MISSING for word in words) and not is_number(cell.strip())


def _read(source: FileContent) -> Table:
    hint = re.match(r'"?sep=([^\r\n"])"?[\r\n]', source.text)  # Excel's own way to name the separator
    separator = source.options.delimiter or (hint[1] if hint else _guess_separator(source))
    rows = islice(split(source.lines(), separator), 1 if hint else 0, None)
    return grid_table(rows, source.options, likely=None if separator == ";" else ".")


READER = Reader(name="delimited", order=100, recognises=lambda source: True, read=_read)
