"""What python-calamine does not tell of an xlsx or ods file: whether it is safe to load, and what it leaves blank."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import IO, TypeAlias
from xml.etree import ElementTree
from xml.parsers import expat

from ...base import limits
from ...base.errors import SvmLabError
from .archives import BLOCK_BYTES, open_zip

Position: TypeAlias = tuple[int, int]  # a row and a column, from 0

_REFERENCE = rb"""\br=["']([A-Z]{1,7})([0-9]{1,10})["']"""
_FILLED_CELL = re.compile(_REFERENCE + rb"(?![^<>]{0,200}(?:/>|>\s*</))")
_UNSAVED_FORMULA = re.compile(
    _REFERENCE + rb"""(?![^<>]*t=["']str)[^<>]*><f\b[^<>]*(?:/>|>[^<]*</f>)(?:<v\s*/>|<v></v>)?</c>"""
)
_FORMULA_VALUE = re.compile(_REFERENCE + rb"[^<>]*><f\b[^<>]*(?:/>|>[^<]*</f>)<v>([^<]+)</v>")


@dataclass
class SheetDetails:
    """The cells of one sheet that calamine gives as empty, though the user sees something in them."""

    unsaved_formulas: set[Position] = field(default_factory=set)
    merged: list[tuple[Position, Position]] = field(default_factory=list)  # the first and the last cell of each


def inspect_workbook(content: bytes) -> dict[str, SheetDetails]:
    """The details by sheet. Raises at the limits, since calamine allocates the whole rectangle round the cells."""
    with open_zip(content) as archive:
        if "content.xml" in archive.namelist():
            with archive.open("content.xml") as part:
                return _inspect_ods(part)
        details, uncalculated = {}, False
        if "xl/workbook.xml" in archive.namelist():
            with archive.open("xl/workbook.xml") as part:
                # A library that cannot calculate may store 0 for every formula, and ask Excel to do it on loading.
                uncalculated = b'fullCalcOnLoad="1"' in part.read(BLOCK_BYTES)
        for member in archive.namelist():
            with archive.open(member) as part:  # each is read, since only that finds out a false size
                details[PurePosixPath(member).name] = _inspect_part(part, "worksheets/" in member, uncalculated)
        if not any(each.unsaved_formulas for each in details.values()):
            return {}
        return {name: details[member] for name, member in _sheet_members(archive).items() if member in details}


def _position(letters: bytes, digits: bytes) -> Position:
    return int(digits) - 1, sum((letter - 64) * 26**power for power, letter in enumerate(letters[::-1])) - 1


def _blocks(part: IO[bytes]) -> Iterator[bytes]:
    """The part in blocks that end just before a cell's reference, so that no short cell is cut in two."""
    rest = b""
    while block := part.read(2**17):
        block = rest + block
        cut = block.rfind(b" r=", -4096)
        cut = len(block) - 32 if cut < 0 else cut
        yield block[:cut] if block[cut : cut + 3] == b" r=" else block
        rest = block[cut:]
    yield rest


def _inspect_part(part: IO[bytes], is_sheet: bool, may_be_uncalculated: bool) -> SheetDetails:
    details, rows, columns = SheetDetails(), 0, 0
    zeros: set[Position] | None = set() if may_be_uncalculated else None  # None once some formula has a real value
    for block in _blocks(part):
        if is_sheet and (cells := _FILLED_CELL.findall(block)):
            rows = max(rows, *(int(digits) for _, digits in cells))
            widest = max((len(letters), letters) for letters, _ in cells)[1]
            columns = max(columns, _position(widest, b"1")[1] + 1)
            if b"<f" in block:
                details.unsaved_formulas.update(_position(*cell) for cell in _UNSAVED_FORMULA.findall(block))
                if zeros is not None:
                    found = _FORMULA_VALUE.findall(block)
                    zeros.update(_position(letters, digits) for letters, digits, _ in found)
                    zeros = zeros if all(value == b"0" for _, _, value in found) else None
    details.unsaved_formulas |= zeros or set()
    if rows * columns > limits.CELLS:
        limits.check_shape(rows, columns)
    return details


def _sheet_members(archive: zipfile.ZipFile) -> dict[str, str]:
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    members = {link.get("Id"): PurePosixPath(link.get("Target", "")).name for link in links}
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    return {
        sheet.get("name", ""): members.get(value, "")
        for sheet in sheets
        for key, value in sheet.items()
        if key.endswith("}id")
    }


def _inspect_ods(part: IO[bytes]) -> dict[str, SheetDetails]:
    """In OpenDocument, a few bytes can repeat a row or a cell any number of times."""
    sheets, details = dict[str, SheetDetails](), SheetDetails()
    rows = columns = width = earlier_cells = height = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal rows, columns, width, height, earlier_cells, details

        def count(name: str) -> int:
            return abs(int(attributes.get(f"table:number-{name}", 1)))

        if tag == "table:table":
            earlier_cells += height * width
            rows = width = height = 0
            details = sheets[attributes.get("table:name", "")] = SheetDetails()
        elif tag == "table:table-row":
            rows, columns = rows + count("rows-repeated"), 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            columns += count("columns-repeated")
            has_value, here = any(name.startswith("office:") for name in attributes), (rows - 1, columns - 1)
            if has_value or "table:formula" in attributes:
                height, width = rows, max(width, columns)
                if earlier_cells + height * width > limits.CELLS:
                    raise SvmLabError(
                        f"The workbook has more cells than the limit of {limits.CELLS:,}. Use a part of it."
                    )
                last = here[0] + count("rows-spanned") - 1, here[1] + count("columns-spanned") - 1
                if last != here:
                    details.merged.append((here, last))

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    parser.ParseFile(part)
    return sheets
