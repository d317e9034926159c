"""Data files as tables. Each format is one module with a `READER`, and is recognised by its content."""

import csv
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...base.errors import Remedy, SvmLabError
from ...base.files import PathLike, read_bytes
from ...base.registry import Registry
from ...base.versioned_json import declared_format
from ..cells import read_number
from ..class_names import with_class_names
from ..read_options import GUESS_ALL, ReadOptions, option_name
from ..table import Column, Table
from .archives import unpack
from .base import FileContent, Reader
from .foreign import refuse_foreign_format, refuse_own_format

READERS: Registry[Reader] = Registry("data format", __name__, "READER")

_GUESSED_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_NOT_TEXT = (
    "The file is not text in UTF-8, UTF-16 or Windows-1252, or it is damaged. "
    f"Name its encoding with {option_name('encoding')}, or save it again as CSV in UTF-8."
)


def read_table(path: PathLike, options: ReadOptions = GUESS_ALL, keep_faulty: bool = False) -> Table:
    """Read a data file of any format, after unpacking it if it is compressed.

    With `keep_faulty`, a column that has a `problem` is returned as text, for the caller to show or to refuse.
    """
    refuse_own_format(declared_format(path), str(path))
    content = unpack(read_bytes(path))
    refuse_foreign_format(content, Path(path).name)
    source = FileContent(content=content, options=options)
    reader = _binary_reader(source)
    if options.sheet is not None and (reader is None or reader.sheet_names is None):
        raise SvmLabError(f"{path} is not a workbook, so it has no sheets. Leave the sheet out.")
    if reader is not None:
        return _apply_options(reader.read(source), options, keep_faulty)
    text, notes = _decode(content, options.encoding)
    table = parse_table(text, options, keep_faulty)
    if table.sparse:
        table = with_class_names(table, Path(path), content)
    return replace(table, notes=(*notes, *table.notes), guessed_encoding=bool(notes))


def parse_table(text: str, options: ReadOptions = GUESS_ALL, keep_faulty: bool = False) -> Table:
    """Read text in any format, such as cells pasted from a spreadsheet."""
    if "\0" in text:
        raise SvmLabError(_NOT_TEXT, Remedy.CHANGE_READ_OPTIONS)
    source = FileContent(text=text.lstrip("\ufeff").removesuffix("\x1a"), options=options)
    try:
        table = next(reader for reader in READERS.values() if reader.recognises(source)).read(source)
    except csv.Error as error:
        raise SvmLabError(f"The text cannot be split into cells ({error}). Check its quotes.") from error
    return _apply_options(table, options, keep_faulty)


def sheet_names(path: PathLike) -> list[str]:
    """The tables that the option `sheet` can choose from. A compressed file is not unpacked to look for them."""
    source = FileContent(content=read_bytes(path))
    reader = _binary_reader(source)
    return [] if reader is None or reader.sheet_names is None else reader.sheet_names(source.content)


def refuse_faulty_columns(table: Table) -> None:
    """Raise SvmLabError if a column that is not left out has a `problem`. Weights have a check of their own."""
    for column in table.columns:
        if column.problem and column.name not in (*table.ignored, *table.meta, table.weights):
            raise SvmLabError(column.problem, Remedy.CHANGE_READ_OPTIONS)


def _binary_reader(source: FileContent) -> Reader | None:
    return next((reader for reader in READERS.values() if reader.binary and reader.recognises(source)), None)


def _decode(content: bytes, encoding: str | None) -> tuple[str, list[str]]:
    """The text, and a note where its encoding is only the last resort."""
    if encoding is not None:
        try:
            return content.decode(encoding), []
        except (UnicodeError, LookupError) as error:
            message = f"The file is not text in {encoding} ({error}). Change {option_name('encoding')}."
            raise SvmLabError(message, Remedy.CHANGE_READ_OPTIONS) from error
    from charset_normalizer import from_bytes

    # A table is not prose, so judging more of it would take a UTF-8 column of prices in euros for Windows-1252.
    match = from_bytes(content, cp_isolation=_GUESSED_ENCODINGS, threshold=100, steps=1, chunk_size=1).best()
    if match is None:
        raise SvmLabError(_NOT_TEXT, Remedy.CHANGE_READ_OPTIONS)
    note = f"Read the text as Windows-1252. If its letters look wrong, use {option_name('encoding')}."
    return str(match), [note] if match.encoding == "cp1252" else []


def _apply_options(table: Table, options: ReadOptions, keep_faulty: bool) -> Table:
    """Apply the options that are the same in every format, and refuse a faulty column."""
    ignored = tuple(table.find(key, "to ignore").name for key in options.ignore)
    weights = None if options.weights is None else table.find(options.weights, "of the weights").name
    table = replace(table, ignored=ignored, weights=weights)
    if not keep_faulty:
        refuse_faulty_columns(table)
    marks = [read_number(mark, options.decimal or ".") for mark in options.missing or () if mark]

    def without_marks(column: Column) -> Column:
        marked = np.isin(column.values, marks if column.levels is None else [])
        return replace(column, values=np.where(marked, np.nan, column.values), labels=None) if marked.any() else column

    if not marks:
        return table
    note = "A model does not store the marks of a missing value, so give them for each file."
    return replace(table, columns=tuple(map(without_marks, table.columns)), notes=(*table.notes, note))
