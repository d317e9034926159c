"""Excel and OpenDocument workbooks, through python-calamine."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import IO, TYPE_CHECKING

from ...base import limits
from ...base.errors import SvmLabError
from ...base.formatting import format_exact
from ...base.wording import format_list, quote
from ..cells import is_number
from ..table import Table, name_key
from .base import FileContent, Reader
from .grid import grid_table

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook

_CELL = re.compile(rb"""\br=["']([A-Z]{1,7})([0-9]{1,10})["']""")


def is_workbook(content: bytes) -> bool:
    return content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def sheet_names(content: bytes) -> list[str]:
    with _opened(content) as book:
        return book.sheet_names


@contextmanager
def _opened(content: bytes) -> Iterator["CalamineWorkbook"]:
    from python_calamine import CalamineWorkbook

    try:
        if content.startswith(b"PK"):
            _check_archive(content)
        yield CalamineWorkbook.from_filelike(io.BytesIO(content))
    except (SvmLabError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in calamine is not an Exception
        raise SvmLabError("The workbook is damaged or locked. Save it again, as xlsx or CSV.") from error


def _check_archive(content: bytes) -> None:
    """Calamine unpacks without a bound, and allocates the whole rectangle round a sheet's cells."""
    import zipfile

    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.FILE_BYTES:
            raise SvmLabError(
                f"Unpacked, the workbook is over the limit of {limits.FILE_BYTES >> 20} MB. Use a part of it."
            )
        for member in archive.infolist():
            if member.filename == "content.xml":
                with archive.open(member) as part:
                    _check_repeats(part)
                continue
            rows, columns, tail = 0, 0, b""
            with archive.open(member) as part:  # a false size fails the checksum here
                while block := part.read(2**17):
                    if "worksheets/" in member.filename and (cells := _CELL.findall(tail + block)):
                        rows = max(rows, *(int(digits) for _, digits in cells))
                        letters = max((len(letters), letters) for letters, _ in cells)[1]
                        columns = max(columns, sum((c - 64) * 26**k for k, c in enumerate(letters[::-1])))
                    tail = block[-32:]
            if rows * columns > limits.CELLS:
                limits.check_shape(rows, columns)


def _check_repeats(part: IO[bytes]) -> None:
    """In OpenDocument, a few bytes can repeat a row or a cell any number of times."""
    from xml.parsers import expat

    rows = columns = width = earlier_cells = height = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal rows, columns, width, height, earlier_cells
        if tag == "table:table":
            earlier_cells += height * width
            rows = width = height = 0
        elif tag == "table:table-row":
            rows, columns = rows + abs(int(attributes.get("table:number-rows-repeated", 1))), 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            columns += abs(int(attributes.get("table:number-columns-repeated", 1)))
            if any(name.startswith("office:") or name == "table:formula" for name in attributes):
                height, width = rows, max(width, columns)
                if earlier_cells + height * width > limits.CELLS:
                    raise SvmLabError(
                        f"The workbook has more cells than the limit of {limits.CELLS:,}. Use a part of it."
                    )

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    parser.ParseFile(part)


def _text(cell: object, decimal: str) -> str:
    if isinstance(cell, float):
        text = format_exact(cell)
        # A fourth decimal keeps 1.234 from reading as a thousand and more.
        return (text + "0" * bool(re.fullmatch(r"-?\d+\.\d{3}", text))).replace(".", decimal)
    return str(cell).upper() if isinstance(cell, bool) else str(cell).replace("\0", "")


def _read(source: FileContent) -> Table:
    with _opened(source.content) as book:
        names = book.sheet_names
        wanted = [n for n in names if source.sheet is None or name_key(n) == name_key(str(source.sheet))]
        if not wanted:
            raise SvmLabError(f"There is no sheet {quote(str(source.sheet))}. Choose from {format_list(names)}.")
        sheet = None
        for candidate in map(book.get_sheet_by_name, wanted):
            if candidate.height > 1 and candidate.width > 1:  # so not a cover sheet
                sheet = candidate
                break
            if sheet is None and candidate.height:
                sheet = candidate
        if sheet is None:
            raise SvmLabError(f"There are no cells in {format_list(wanted)}. Choose a sheet that has data.")
        # Numbers stored as text have a decimal mark of their own.
        texts = (c for row in sheet.iter_rows() for c in row if isinstance(c, str) and "," in c)
        comma = any(is_number(c) and not re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", c) for c in texts)
        mark = source.decimal or ("," if comma else ".")
        rows = ([_text(cell, mark) for cell in row] for row in sheet.iter_rows())
        table = grid_table(enumerate(rows, 1), source.decimal, likely=".")
    if source.sheet is None and len(names) > 1:
        return replace(table, notes=(f"Read the sheet {quote(sheet.name)} of {format_list(names)}.", *table.notes))
    return table


READER = Reader(name="workbook", order=0, recognises=lambda source: bool(source.content), read=_read)
