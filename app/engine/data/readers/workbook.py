"""Excel and OpenDocument workbooks, through python-calamine, as the user sees them."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ...base.errors import SvmLabError
from ...base.wording import format_list, quote
from ..cells import cell_text, is_number
from ..read_options import option_name
from ..table import Column, Table, name_key
from .archives import is_zipped_workbook
from .base import FileContent, Reader, reporting_damage
from .grid import grid_table
from .workbook_xml import Position, SheetDetails, inspect_workbook

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_UNSAVED = "(a formula without a saved value)"


@contextmanager
def _open(content: bytes) -> Iterator[tuple["CalamineWorkbook", dict[str, SheetDetails]]]:
    from python_calamine import CalamineWorkbook

    # A panic in calamine is not an Exception.
    with reporting_damage("The workbook is damaged or locked. Save it again, as xlsx or CSV.", (BaseException,)):
        details = {} if content.startswith(_OLD_EXCEL) else inspect_workbook(content)
        yield CalamineWorkbook.from_filelike(io.BytesIO(content)), details


def _visible_sheets(book: "CalamineWorkbook") -> list[str]:
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    wanted = SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible
    return [sheet.name for sheet in book.sheets_metadata if (sheet.typ, sheet.visible) == wanted] or book.sheet_names


def _sheet_names(content: bytes) -> list[str]:
    with _open(content) as (book, _):
        return _visible_sheets(book)


def _choose_sheet(book: "CalamineWorkbook", name: str | None) -> "CalamineSheet":
    """The sheet of this name, hidden or not. Without a name, the first visible one that holds a table."""
    wanted = (
        _visible_sheets(book) if name is None else [n for n in book.sheet_names if name_key(n) == name_key(str(name))]
    )
    if not wanted:
        raise SvmLabError(f"There is no sheet {quote(str(name))}. Choose from {format_list(book.sheet_names)}.")
    filled = None
    for sheet in map(book.get_sheet_by_name, wanted):
        if sheet.height > 1 and sheet.width > 1:  # so not a cover sheet
            return sheet
        if filled is None and sheet.height:
            filled = sheet
    if filled is None:
        raise SvmLabError(f"There are no cells in {format_list(wanted)}. Choose a sheet that has data.")
    return filled


def _rows_as_seen(sheet: "CalamineSheet", details: SheetDetails) -> Iterator[list[Any]]:
    """The rows, from the sheet's first, with a merged cell's value in each cell that it covers."""
    offset = sheet.start[1] if sheet.start else 0
    starting: dict[int, list[tuple[Position, Position]]] = defaultdict(list)
    for first, last in sheet.merged_cell_ranges or details.merged:
        starting[first[0]].append((first, last))
    covered: dict[int, tuple[int, Any]] = {}  # by column: the last row that is covered, and the value
    for number, values in enumerate(sheet.iter_rows()):
        row: list[Any] = list(values)
        # In a row without numbers, a wide cell is a title, which stands once.
        spreads = number in starting and any(isinstance(cell, int | float) for cell in row)
        for (_, left), (bottom, right) in starting.get(number, ()):
            if 0 <= left - offset < len(row):
                columns = range(left - offset, min((right if spreads else left) - offset + 1, len(row)))
                covered |= dict.fromkeys(columns, (bottom, row[left - offset]))
        covered = {column: cover for column, cover in covered.items() if cover[0] >= number}
        for column, (_, value) in covered.items() if any(cell != "" for cell in row) else ():
            row[column] = value
        if details.unsaved_formulas:
            row = [_UNSAVED if (number, j + offset) in details.unsaved_formulas else cell for j, cell in enumerate(row)]
        yield row


def _with_formula_problem(column: Column) -> Column:
    problem = (
        f"The formulas in the column {quote(column.name)} have no saved values. Open the workbook in a spreadsheet "
        f"program and save it, or leave the column out with {option_name('ignore')}."
    )
    return replace(column, problem=problem) if _UNSAVED in (column.levels or ()) else column


def _read(source: FileContent) -> Table:
    options = source.options
    with _open(source.content) as (book, details):
        sheet, names = _choose_sheet(book, options.sheet), _visible_sheets(book)
        # Numbers stored as text have a decimal mark of their own.
        texts = (c for row in sheet.iter_rows() for c in row if isinstance(c, str) and "," in c)
        comma = any(is_number(c) and not re.search(r"(?<![\d,])[1-9]\d{0,2}(,\d{3})+(?!\d)", c) for c in texts)
        mark = options.decimal or ("," if comma else ".")
        rows = _rows_as_seen(sheet, details.get(sheet.name, SheetDetails()))
        table = grid_table(enumerate(([cell_text(cell, mark) for cell in row] for row in rows), 1), options, likely=".")
    guessed = [f"Read the sheet {quote(sheet.name)} of {format_list(names)}."] * (
        options.sheet is None and len(names) > 1
    )
    columns = tuple(map(_with_formula_problem, table.columns))
    return replace(table, columns=columns, notes=(*guessed, *table.notes), sheet=sheet.name)


READER = Reader(
    name="workbook",
    order=0,
    binary=True,
    recognises=lambda source: source.content.startswith(_OLD_EXCEL) or is_zipped_workbook(source.content),
    read=_read,
    sheet_names=_sheet_names,
)
