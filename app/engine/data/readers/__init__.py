"""Data files as tables. Each format is one module with a `READER`, and is known by content."""

import csv
from dataclasses import replace
from pathlib import Path

from ...base.errors import SvmLabError
from ...base.files import PathLike, read_bytes
from ...base.registry import Registry
from ...base.versioned_json import declared_format
from ..class_names import with_class_names
from ..table import Table
from . import workbook
from .base import FileContent, Reader

READERS: Registry[Reader] = Registry("data format", __name__, "READER")


def read_table(path: PathLike, sheet: str | None = None, decimal: str | None = None) -> Table:
    if kind := declared_format(path).removeprefix("svmlab-"):
        raise SvmLabError(f"{path} is an SVM Lab {kind}, and no table. Give a data file, or open it in the window.")
    content = read_bytes(path)
    if workbook.is_workbook(content):
        return _read(FileContent(content=content, sheet=sheet, decimal=decimal))
    if sheet is not None:
        raise SvmLabError(f"{path} is no workbook, so it has no sheets. Leave the sheet out.")
    text, notes = _decoded(content)
    table = parse_table(text, decimal)
    if table.sparse:
        table = with_class_names(table, Path(path), content)
    return replace(table, notes=(*notes, *table.notes))


def parse_table(text: str, decimal: str | None = None) -> Table:
    """Read text in any format, such as cells pasted from a spreadsheet."""
    if "\0" in text:
        raise SvmLabError("The file is not text or a workbook, or it is damaged. Save it again as CSV.")
    return _read(FileContent(text=text.lstrip("\ufeff").removesuffix("\x1a"), decimal=decimal))


def sheet_names(path: PathLike) -> list[str]:
    content = read_bytes(path)
    return workbook.sheet_names(content) if workbook.is_workbook(content) else []


def _read(source: FileContent) -> Table:
    if source.decimal not in (None, ".", ","):
        raise SvmLabError(f"The decimal mark cannot be {source.decimal!r}. Choose '.' or ','.")
    try:
        return next(reader for reader in READERS.values() if reader.recognises(source)).read(source)
    except csv.Error as error:
        raise SvmLabError(f"The text cannot be split into cells ({error}). Check its quotes.") from error


def _decoded(content: bytes) -> tuple[str, list[str]]:
    try:
        if b"\0" not in content:
            return content.decode(), []
    except UnicodeDecodeError:
        pass
    from charset_normalizer import from_bytes

    # Left free to choose, it takes a few accents among digits for some rare code page.
    wide = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
    match = from_bytes(content, cp_isolation=wide if b"\0" in content else ["cp1252"], threshold=1.0).best()
    if match is None:
        raise SvmLabError("The file is not text in a known encoding. Save it again as CSV in UTF-8.")
    return str(match), ["Read the text as Windows-1252."] if match.encoding == "cp1252" else []
