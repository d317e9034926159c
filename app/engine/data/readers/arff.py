"""Weka's ARFF, with dense or sparse rows, and KEEL's form of it."""

import re
from collections.abc import Iterator
from itertools import dropwhile

from ...base import limits
from ...base.errors import SvmLabError
from ...base.wording import quote
from ..table import Table
from .base import FileContent, Reader
from .column_types import ColumnParser
from .columns import EmptyRows, Row, gather
from .grid import unique_names

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_TOKEN = re.compile(rf"{_QUOTED}|%.*|[{{}},]|[^\s{{}},%]+")


def _recognises(source: FileContent) -> bool:
    return any(re.match(r"(?i)\s*@(relation|attribute)\s", line) for line in source.head("%", 2))


def _unquoted(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return re.sub(r"\\(.)", lambda m: {"n": "\n", "t": "\t", "r": "\r"}.get(m[1], m[1]), token[1:-1])


def _values(tokens: list[str]) -> list[str]:
    """The values between commas, or between spaces where there is no comma."""
    if "," not in tokens:
        return [_unquoted(token) for token in tokens]
    groups: list[list[str]] = [[]]
    for token in tokens:
        if token == ",":
            groups.append([])
        else:
            groups[-1].append(_unquoted(token))
    return [" ".join(group) for group in groups]


def _rows(lines: Iterator[Row], zeros: list[str], notes: list[str]) -> Iterator[Row]:
    for line, tokens in lines:
        if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
            tokens = tokens[:-4] if tokens[-4] == "," else tokens[:-3]
            if (note := "Left out the rows' weights.") not in notes:
                notes.append(note)
        if tokens[:1] != ["{"]:
            cells = _values(tokens)
            yield line, cells if any(cells[len(zeros) :]) else cells[: len(zeros)]  # a last comma separates nothing
            continue
        words = [_unquoted(token) for token in tokens[1:-1] if token != ","]
        places = [int(word) if re.fullmatch("[0-9]{1,9}", word) else len(zeros) for word in words[::2]]
        if tokens[-1] != "}" or 2 * len(set(places)) != len(words) or max(places, default=0) >= len(zeros):
            raise SvmLabError(f"Line {line} is no sparse row. Write {{index value, ...}}, each index once.")
        cells = zeros.copy()
        for place, value in zip(places, words[1::2], strict=True):
            cells[place] = value
        yield line, cells


def _read(source: FileContent) -> Table:
    lines = (
        (line, [token for token in _TOKEN.findall(text) if token[0] != "%"])
        for line, text in enumerate(source.lines(), 1)
        if not text.lstrip().startswith("%")
    )
    names, kinds, declared = [], [], []
    roles: dict[str, list[str]] = {}  # KEEL's
    for line, (keyword, *rest) in (row for row in lines if row[1]):
        if keyword.lower() == "@data":
            break
        if keyword.lower() == "@relation":
            continue
        if keyword.lower() in ("@input", "@inputs", "@output", "@outputs"):
            roles[keyword.lower().removesuffix("s")] = _values(rest)
            continue
        kind = rest[1].lower().partition("[")[0] if keyword.lower() == "@attribute" and len(rest) > 1 else ""
        if kind not in ("numeric", "real", "integer", "string", "date", "{"):
            raise SvmLabError(f"Line {line} must be @data, or a numeric, nominal, string or date @attribute.")
        names.append(_unquoted(rest[0]))
        kinds.append(kind)
        declared.append([value.strip() for value in _values(rest[2:-1])] if kind == "{" else [])
        limits.check_shape(1, len(names))
    if not names:
        raise SvmLabError("The ARFF file declares no columns. Add an @attribute line for each.")
    notes: list[str] = []
    names = unique_names(names, notes)
    # A nominal value that a sparse row leaves out is the first one declared.
    empty, zeros = EmptyRows(), [(levels or ["0"])[0] for levels in declared]
    rows = _rows(dropwhile(lambda row: not row[1], lines), zeros, notes)  # blank lines often follow @data
    numbers, gathered = gather(empty.skip(rows), len(names))
    columns, marks = [], ("?", "", "<null>")
    parser = ColumnParser(lines=numbers, missing=source.options.missing, usual_marks=(), format_marks=marks)
    for name, kind, levels, cells in zip(names, kinds, declared, gathered, strict=True):
        allowed = {*levels, *marks, *(source.options.missing or ())}
        for line, cell in zip(numbers, cells, strict=True) if levels else ():
            if cell not in allowed:
                raise SvmLabError(f"Line {line} has {quote(cell)}, unknown to {quote(name)}. Declare it.")
        is_text = kind in ("{", "string", "date")
        columns.append(parser.parse_text(name, cells) if is_text else parser.parse(name, cells, declared_numeric=True))
    if unknown := [name for listed in roles.values() for name in listed if name not in names]:
        raise SvmLabError(f"@inputs or @outputs names {quote(unknown[0])}, which is not an @attribute. Declare it.")
    target = next(iter(roles.get("@output", ())), None)
    inputs = set(roles.get("@input", names)).difference(roles.get("@output", ()))
    unused = [name for name in names if name not in inputs and name != target] if target is not None else []
    dates = [name for name, kind in zip(names, kinds, strict=True) if kind == "date"]
    return Table(
        tuple(columns),
        tuple(notes),
        target=target,
        target_is_last=True,
        meta=(*unused, *dates),
        positions=empty.positions(numbers, header=0),
    )


READER = Reader(name="arff", order=10, recognises=_recognises, read=_read)
