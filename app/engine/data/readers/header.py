"""Finding the comments, titles and header above a table's rows."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice

import numpy as np

from ...base import limits
from ...base.wording import quote
from ..cells import MISSING, MISSING_NUMBER, is_bound, is_number, read_number, strip_text_marker
from ..table import TARGET_NAMES, name_key
from .columns import ColumnCells, Row

_ENOUGH_ROWS = 7  # in fewer, a class can occur only once by chance


def take_header(head: list[Row], width: int, wanted: bool | None, notes: list[str]) -> Row | None:
    """Remove what stands above the data from `head`, the first rows, and return the header if there is one."""
    title: list[str] = []
    while len(head) > 1 and (_is_comment(head, width, wanted) or _is_title(head, width, wanted)):
        line, title = head.pop(0)
        notes.append(f"Left out line {line}, {quote(' '.join(title).strip())}, as a title.")
    line, names = head[0][0], _uncommented(head[0][1], width)
    if wanted is False or not (wanted or names != head[0][1] or _has_header(head)):
        return None
    head.pop(0)
    if wanted is None and all(is_number(name) for name in names if name.strip()):
        notes.append("Took the first row, which counts 0, 1, 2, ..., as the header.")
    if len(title) == len(names) > len(set(names)) and sum(bool(cell.strip()) for cell in title) > 1:
        notes[-1] = f"Took the titles above line {line} to tell its repeated names apart."
        names = _join_headers(title, names)
    elif len(head) > 2 and len(head[0][1]) == len(names) and _is_second_header(head):
        notes.append(f"Took both line {line} and line {head[0][0]} as the header.")
        line, names = head[0][0], _join_headers(names, head.pop(0)[1])
    return line, [strip_text_marker(name.strip()) for name in names]


def header_of_numbers(gathered: Sequence[ColumnCells]) -> bool | None:
    """Judge a first row that passed for a point, by the whole of each column.

    None means that it is plainly a point. Otherwise it is in doubt, and True says that a header is the likelier.
    """
    first = [next(iter(cells)) for cells in gathered]
    counts = first == [str(index) for index in range(len(first))]
    lone = [name for name, cells in zip(first, gathered, strict=True) if _is_only_in_first_row(cells)]
    if not (counts or lone):
        return None
    unlike = [_is_unlike_its_column(cells) for name, cells in zip(first, gathered, strict=True) if name not in lone]
    if any(name_key(name) in TARGET_NAMES for name in lone) or (unlike and all(unlike)):
        return True
    return False if lone or len(first) > 2 else None


def _is_word(cell: str) -> bool:
    return not (cell in MISSING or cell.lower() in MISSING_NUMBER or is_number(cell) or is_bound(cell))


def _uncommented(cells: list[str], width: int) -> list[str]:
    """The names in a header that NumPy wrote as a comment. Any other row is returned as it is."""
    if cells[0] == "#" and len(cells) == width + 1:
        return cells[1:]
    if re.match(r"# (?!of\b)\S", cells[0]) and len(cells) == width:  # but not "# of rooms"
        return [cells[0][2:], *cells[1:]]
    return cells


def _is_comment(head: list[Row], width: int, wanted: bool | None) -> bool:
    first, second = head[0][1], head[1][1]
    if not re.match(r"#( |$)", first[0]):
        return False
    fits = len(_uncommented(first, width)) in (width, width - 1) and len(first) > 1
    return wanted is False or not fits or second[0].startswith("# ") or second[0] == "#" or _has_header(head[1:], True)


def _is_title(head: list[Row], width: int, wanted: bool | None) -> bool:
    filled = [cell.strip() for cell in head[0][1] if cell.strip()]
    if is_number(filled[0]) or filled[0] in MISSING or width == 1:
        return False
    if len(filled) == 1 and len(head[0][1]) == 1:
        return True
    # Any other line is a title only where a fuller line of words, the header, follows it.
    for _, cells in head[1:12] if wanted is not False else ():
        words = [cell.strip() for cell in cells if cell.strip()]
        if is_number(words[0]):
            break
        if len(words) > 1 and not any(is_number(word) or word in MISSING for word in words):
            fits = len(cells) == width and (len(words) > len(filled) + 1 or len(head[0][1]) != width)
            if len(filled) == 1 or (fits and _has_header([(0, cells), head[-1]], surely=True)):
                return True
    return False


def _columns_below(head: list[Row]) -> list[list[str]]:
    return [
        [cell for _, cells in head[1:] if index < len(cells) and (cell := cells[index].strip()) not in MISSING]
        for index in range(len(head[0][1]))
    ]


def _has_header(head: list[Row], surely: bool = False) -> bool:
    first, below = [cell.strip() for cell in head[0][1]], _columns_below(head)
    for name, cells in zip(first, below, strict=True):
        if _is_word(name) and 2 * sum(map(is_number, cells)) > len(cells):
            return True
    names = [name for name in first if name]
    if len(first) > 3 and len(head) > 2 and names == [str(index) for index in range(len(names))]:
        return not first[0] or any("." in cell for cells in below for cell in cells)  # as pandas writes
    recurs = any(name in cells for name, cells in zip(first, below, strict=True))
    return not (surely or recurs or any(map(is_number, first)))


def _is_second_header(head: list[Row]) -> bool:
    """Whether the first row is all words, none of which is a value, with at least two above numbers or classes."""
    pairs = [
        (name.strip(), cells) for name, cells in zip(head[0][1], _columns_below(head), strict=True) if name.strip()
    ]
    if not all(_is_word(name) and name not in cells for name, cells in pairs) or not _has_header(head, surely=True):
        return False
    return (
        sum(2 * sum(map(is_number, cells)) > len(cells) or 2 * len(set(cells)) <= len(cells) for _, cells in pairs) > 1
    )


def _join_headers(upper: list[str], lower: list[str]) -> list[str]:
    """The lower row names the columns under group titles. Under names, it holds their units."""
    upper, lower = ([cell.strip() for cell in row] for row in (upper, lower))
    for row in (lower, upper):
        if all(name and name[0] not in "([" for name in row) and len(set(row)) == len(row):
            return row
    names, group = [], ""
    for above, name in zip(upper, lower, strict=True):
        group = above or group
        names.append(name if lower.count(name) == 1 and name else f"{group} {name}".strip())
    return names


def _is_only_in_first_row(cells: ColumnCells) -> bool:
    """Whether the rest of the column is classes, written as words, and its first cell is none of them."""
    if cells.numbers is not None:
        return False
    rest, counts = iter(cells), Counter[str]()
    first = next(rest)
    for cell in rest:
        counts[cell] += 1
        if cell == first or len(counts) > limits.CLASSES:
            return False
    few = counts.total() >= max(_ENOUGH_ROWS, 3 * len(counts))
    return few and first not in MISSING and any(map(_is_word, counts)) and not any(map(is_number, counts))


def _is_unlike_its_column(cells: ColumnCells) -> bool:
    """Whether the first cell is a whole number above decimals, or far outside the range of the others."""
    first, *rest = islice(cells, 1000)
    numbers = np.array([read_number(cell.replace(",", "."), ".") for cell in (first, *rest)])
    value, others = numbers[0], numbers[1:][np.isfinite(numbers[1:])]
    if math.isnan(value) or len(others) < 2:
        return first not in rest
    if first.isdigit() and sum("." in cell or "," in cell for cell in rest) >= 0.8 * len(others):
        return True
    return bool(abs(value - others.max() / 2 - others.min() / 2) >= others.max() - others.min() > 0)
