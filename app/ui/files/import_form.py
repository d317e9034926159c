"""The options of an import. Those on how to read the text stay folded away until they are asked for or needed."""

import csv
import io
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Signal

from ...engine.base.parameters import Parameter
from ...engine.base.task import Task
from ...engine.data.cells import MISSING
from ...engine.data.read_options import DELIMITER_NAMES
from ...engine.formats.importing import ImportOptions, ImportResult
from ...engine.svm.settings import PARAMETERS
from ..panels.controls import ChoiceControl, SwitchControl, TextControl
from ..panels.form import Form

_CHOICES = (
    Parameter("sheet", "Sheet", "The sheet of the workbook, or the array, to read.", "choice", None),
    Parameter("target", "Target", "The column to predict.", "choice", None),
    PARAMETERS["task"],
    Parameter("horizontal", "Horizontal axis", "The column on the horizontal axis.", "choice", None),
    Parameter("vertical", "Vertical axis", "The column on the vertical axis.", "choice", None),
)
_IGNORE = Parameter("ignore", "Ignore", "Columns to leave out, with commas between their names.", "text", "")
_ALL_COLUMNS = Parameter(
    "all_columns", "Train on all columns", "Otherwise, only on those that are drawn.", "switch", False
)
_UNFOLD = Parameter(
    "unfold", "Show reading options", "The header, delimiter, encoding and missing values.", "switch", False
)
_MISSING = Parameter("missing", "Missing", "The marks of a missing value. An empty cell is always missing.", "text", "")
_USUAL_MARKS = tuple(sorted(MISSING - {""}))
_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16-le": "UTF-16, little-endian",
    "utf-16-be": "UTF-16, big-endian",
    "cp1252": "Western (Windows-1252)",
    "mac-roman": "Western (Mac Roman)",
    "cp1250": "Central European (Windows-1250)",
    "iso-8859-2": "Central European (ISO 8859-2)",
    "cp1251": "Cyrillic (Windows-1251)",
    "koi8-r": "Cyrillic (KOI8-R)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp1257": "Baltic (Windows-1257)",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Simplified Chinese (GB 18030)",
    "big5": "Traditional Chinese (Big5)",
    "cp949": "Korean (EUC-KR)",
}
_READING: dict[tuple[str, str, str], dict[Any, str]] = {
    ("header", "Header", "Whether the first row holds the columns' names."): {True: "First row", False: "None"},
    ("delimiter", "Delimiter", "The character between cells."): {
        mark: name.title() for name, mark in DELIMITER_NAMES.items() if name.isalpha()
    },
    ("decimal", "Decimal mark", "How to read a number such as 1,234."): {".": "Point: 1.5", ",": "Comma: 1,5"},
    ("encoding", "Encoding", "How the file's bytes spell letters."): _ENCODINGS,
}
_FOLDED = {*(name for name, _, _ in _READING), _MISSING.name}
# A choice was made among what the earlier ones offered, so changing one of those resets it.
_COLUMN_CHOICES = ("target", "task", "horizontal", "vertical")
_DEPENDENTS = {"target": _COLUMN_CHOICES[1:], "task": ("vertical",)}
_RENAMING = ("sheet", "header", "delimiter", "encoding")


class ImportForm(Form):
    """Shows the options of the latest result, and emits new ones when the user changes any."""

    options_changed = Signal(object)

    def __init__(self) -> None:
        super().__init__(2)
        self._options, self._unfolded, self._inapplicable = ImportOptions(), False, set[str]()
        self._lists = {parameter.name: ChoiceControl(parameter) for parameter in _CHOICES}
        ignore = TextControl(_IGNORE, _split)
        ignore.field.setPlaceholderText("Click a column's heading")
        for control in (*self._lists.values(), ignore, SwitchControl(_ALL_COLUMNS)):
            self.add(control, partial(self._set_option, control.parameter.name))
        self.add(SwitchControl(_UNFOLD), self._set_unfolded)
        for (name, title, help_text), choices in _READING.items():
            drop_down = ChoiceControl(Parameter(name, title, help_text, "choice", None))
            drop_down.set_choices({None: "Detect", **choices})
            self.add(drop_down, partial(self._set_option, name))
        self.add(TextControl(_MISSING, _split), partial(self._set_option, _MISSING.name))

    def show_result(self, imported: ImportResult) -> None:
        self._options, table = imported.choices, imported.table
        reading = self._options.reading
        available = {
            "sheet": imported.sheets if len(imported.sheets) > 1 else [],
            "target": [column.name for column in table.columns if column.name not in table.ignored] if table else [],
            "horizontal": imported.drawable,
            "vertical": [] if self._options.task is Task.REGRESS else imported.drawable,
        }
        for name, names in available.items():
            self._lists[name].set_choices(dict(zip(names, names, strict=True)))
        self._inapplicable = {name for name, names in available.items() if not names}
        self._inapplicable |= {"task", "all_columns"} if table is None else set()
        values = vars(self._options) | vars(reading)
        values |= {"sheet": table.sheet if table else reading.sheet, "ignore": _join(map(str, reading.ignore))}
        values["missing"] = _join(_USUAL_MARKS if reading.missing is None else reading.missing)
        for name in self.controls.keys() & values.keys():
            self.controls[name].show_value(values[name])
        self._set_unfolded(self._unfolded or imported.needs_read_options or bool(table and table.doubts))

    def toggle_ignored(self, name: str) -> None:
        ignored = self._options.reading.ignore
        self._set_option(
            "ignore", tuple(each for each in ignored if each != name) if name in ignored else (*ignored, name)
        )

    def _set_unfolded(self, unfolded: bool) -> None:
        self._unfolded = unfolded
        self.controls[_UNFOLD.name].show_value(unfolded)
        self.show_rows(self._inapplicable | (set() if unfolded else _FOLDED))

    def _set_option(self, name: str, value: Any) -> None:
        old = self._options
        changes: dict[str, Any] = dict.fromkeys(_DEPENDENTS.get(name, ()))
        if name in vars(old.reading):
            kept = replace(old.reading, ignore=()) if name in _RENAMING else old.reading
            reading = changes["reading"] = replace(kept, **{name: value})
            if name in _RENAMING or old.target in reading.ignore:
                changes |= dict.fromkeys(_COLUMN_CHOICES)
        else:
            changes[name] = value
        if (name, value) in (("horizontal", old.vertical), ("vertical", old.horizontal)):
            changes |= {"horizontal": old.vertical, "vertical": old.horizontal}
        self._options = replace(old, **changes)
        self.options_changed.emit(self._options)


def _split(text: str) -> tuple[str, ...]:
    """Read a list as a row of CSV, so that a name with a comma can be quoted."""
    return tuple(filter(None, map(str.strip, next(csv.reader([text], skipinitialspace=True), []))))


def _join(items: Iterable[str]) -> str:
    quoted = io.StringIO()
    csv.writer(quoted, lineterminator="").writerow(items)
    return quoted.getvalue()
