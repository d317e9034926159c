"""JSON and JSON Lines: an object for each row, or the layouts that pandas writes by columns or as split."""

import json
import re
from collections.abc import Iterator
from typing import Any

from ...base import limits
from ...base.errors import SvmLabError
from ..cells import cell_text
from ..table import Table
from .base import FileContent, Reader
from .column_types import parse_columns
from .columns import EmptyRows, check_growth, gather
from .foreign import refuse_own_format
from .grid import grid_table, unique_names

# A comment above it is refused as invalid JSON, where otherwise the lines would be read as CSV.
_START = re.compile(r'\s*(?:(?://|#|```).*\n\s*){0,50}(?:\{\s*["}]|\[\s*(?:[\[{\]]|"[^"\n]*"\s*,|[-\d][\d.eE+-]*\s*,))')
_MAX_CONTAINERS = 10 * limits.ROWS  # each is a Python object, so they are counted before any is made
_LAYOUT = 'Save a list with an object for each row, such as [{"x": 1.5, "label": "a"}].'


def _load(text: str) -> tuple[Any, bool]:
    """The value, and whether it is the list of the values on each line, with None for an empty line."""
    if text.count(",") > limits.CELLS or text.count("{") + text.count("[") > _MAX_CONTAINERS:
        raise SvmLabError(
            f"The JSON is over the limits of {limits.ROWS:,} rows and {limits.CELLS:,} cells. Use a part of it."
        )
    line = 0
    try:
        value, end = json.JSONDecoder().raw_decode(text := text.strip())
        if end == len(text):
            return value, False
        values = []
        for line, record in enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n")):
            check_growth(line + 1, 1)
            values.append(json.loads(record) if record.strip() else None)
    except SvmLabError:
        raise
    except json.JSONDecodeError as error:
        raise SvmLabError(f"Line {line + error.lineno} is not valid JSON ({error.msg}). Correct it.") from error
    except ValueError as error:
        raise SvmLabError("The JSON has a number that is too long. Correct it.") from error
    return values, True


def _records(value: Any) -> list[Any]:
    """The rows, each an object or a list."""
    if isinstance(value, list):
        return value
    refuse_own_format(str(value.get("format")), "The file")
    names, rows = value.get("columns"), value.get("data")
    if isinstance(names, list) and isinstance(rows, list) and all(isinstance(row, list) for row in rows):
        return [dict(zip(map(str, names), row, strict=False)) for row in rows]
    wrapped = [each for each in value.values() if isinstance(each, list) and each and isinstance(each[0], dict)]
    if len(wrapped) == 1:
        return wrapped[0]
    if value and all(isinstance(each, list | dict) for each in value.values()):
        columns = {name: each if isinstance(each, dict) else dict(enumerate(each)) for name, each in value.items()}
        keys = next(iter(columns.values())).keys()
        if any(column.keys() != keys for column in columns.values()):
            raise SvmLabError(f"The JSON's columns differ in length. {_LAYOUT}")
        if all(name.isdigit() for name in columns) and not all(str(key).isdigit() for key in keys):
            return list(columns.values())  # keyed by row
        return [{name: column[key] for name, column in columns.items()} for key in keys]
    return [value]


def _flatten(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    """Nested objects and lists become columns with names such as size.width and pixels.0."""
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _flatten(item, f"{name}.{key}" if name else str(key))
    else:
        yield name, value


def _table(source: FileContent) -> Table:
    value, by_line = _load(source.text)
    records, options = _records(value), source.options
    mark, noun = options.decimal or ".", "Line" if by_line else "Record"
    kinds = {type(record) for record in records} - {type(None)}
    if kinds == {list}:
        rows = ([cell_text(cell, mark) for _, cell in _flatten(record)] for record in records)
        return grid_table(enumerate(rows, 1), options, likely=".")
    if kinds != {dict}:
        raise SvmLabError(f"The JSON holds no table. {_LAYOUT}")
    flat, keys = [], dict[str, None]()
    for record in records:
        flat.append(dict(_flatten(record or {})))
        keys.update(dict.fromkeys(flat[-1]))
        check_growth(len(flat), len(keys))
    empty, notes = EmptyRows(), list[str]()
    cells = ([cell_text(record.get(key), mark) for key in keys] for record in flat)
    lines, gathered = gather(empty.skip(enumerate(cells, 1)), max(len(keys), 1))
    names = unique_names([cell_text(key, mark) for key in keys], notes)
    columns = parse_columns(names, gathered, lines, options, notes, likely=".", row_noun=noun)
    return Table(tuple(columns), tuple(notes), positions=empty.positions(lines, header=0))


def _read(source: FileContent) -> Table:
    try:
        return _table(source)
    except RecursionError as error:
        raise SvmLabError(f"The JSON is nested too deeply. {_LAYOUT}") from error


READER = Reader(name="json", order=5, recognises=lambda source: _START.match(source.text) is not None, read=_read)
