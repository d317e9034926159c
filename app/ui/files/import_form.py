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
from ...engine.data.roles import Role
from ...engine.formats.importing import ImportOptions, ImportResult
from ...engine.svm.setting_parameters import PARAMETERS
from ..panels.controls import ChoiceControl, SwitchControl, TextControl
from ..panels.form import Form

_CHOICES = (
    Parameter("sheet", "Sheet", "The sheet of the workbook, or the array, to read.", "choice", None),
    Parameter("target", "Target", "The column to predict.", "choice", None),
    PARAMETERS["task"],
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
    ("encoding", "Encoding", "The character encoding of the file."): _ENCODINGS,
}
_FOLDED = {*(name for name, _, _ in _READING), _MISSING.name}
_RESHAPING = ("sheet", "delimiter")  # these give other columns, so the roles are guessed again


class ImportForm(Form):
    """Shows the options of the latest result, and emits new ones when the user changes any."""

    options_changed = Signal(object)

    def __init__(self, has_target: bool = True) -> None:
        super().__init__(3)
        self._has_target = has_target
        self._options, self._unfolded, self._inapplicable = ImportOptions(), False, set[str]()
        self._lists = {parameter.name: ChoiceControl(parameter) for parameter in _CHOICES}
        self._positions: dict[str, int] = {}
        for control in self._lists.values():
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
        self._positions = {column.name: position for position, column in enumerate(imported.columns)}
        available = {"sheet": imported.sheets if len(imported.sheets) > 1 else [], "target": list(self._positions)}
        for name, names in available.items():
            self._lists[name].set_choices(dict(zip(names, names, strict=True)))
        self._inapplicable = {name for name, names in available.items() if not names}
        self._inapplicable |= {"task"} if table is None or not self._has_target else set()
        self._inapplicable |= {"target"} if self._options.task == Task.NOVELTY else set()
        values = vars(self._options) | vars(reading) | {"sheet": table.sheet if table else reading.sheet}
        values["target"] = next((each.name for each in imported.columns if each.role.role is Role.TARGET), None)
        values["missing"] = _join(_USUAL_MARKS if reading.missing is None else reading.missing)
        for name in self.controls.keys() & values.keys():
            self.controls[name].show_value(values[name])
        self._set_unfolded(self._unfolded or imported.needs_read_options or bool(table and table.doubts))

    def choose_role(self, positions: list[int], role: Role) -> None:
        """If the target gets another role, a new one is guessed."""
        if role is Role.TARGET:
            self._choose_target(positions[0])
        else:
            unset = {"target": None, "task": None} if self._target_position in positions else {}
            roles = dict(self._options.roles)
            if role is Role.WEIGHT:  # only one column has that role
                roles = {other: Role.IGNORED if old is role else old for other, old in roles.items()}
            self._change(roles=roles | dict.fromkeys(positions, role), **unset)

    def choose_type(self, positions: list[int], categorical: bool) -> None:
        if positions == [self._target_position]:
            self._change(task=Task.CLASSIFY if categorical else Task.REGRESS)
        else:
            self._change(categorical={**self._options.categorical, **dict.fromkeys(positions, categorical)})

    @property
    def _target_position(self) -> int | None:
        target = self._options.target
        return self._positions.get(target) if isinstance(target, str) else target

    def _choose_target(self, position: int) -> None:
        roles = {other: role for other, role in self._options.roles.items() if other != position}
        self._change(target=position, task=None, roles=roles)

    def _set_unfolded(self, unfolded: bool) -> None:
        self._unfolded = unfolded
        self.controls[_UNFOLD.name].show_value(unfolded)
        self.show_rows(self._inapplicable | (set() if unfolded else _FOLDED))

    def _set_option(self, name: str, value: Any) -> None:
        if name == "target":
            self._choose_target(self._positions[value])
        elif name == "task":
            self._change(task=value, target=None if value == Task.NOVELTY else self._options.target)
        else:
            reading = replace(self._options.reading, **{name: value})
            if name in _RESHAPING:
                self._change(reading=reading, target=None, task=None, roles={}, categorical={})
            else:  # the names may change, but not the positions
                task = None if name == "header" and self._options.task != Task.NOVELTY else self._options.task
                self._change(reading=reading, target=self._target_position, task=task)

    def _change(self, **changes: Any) -> None:
        self._options = replace(self._options, **changes)
        self.options_changed.emit(self._options)


def _split(text: str) -> tuple[str, ...]:
    """Read a list as a row of CSV, so that a name with a comma can be quoted."""
    return tuple(filter(None, map(str.strip, next(csv.reader([text], skipinitialspace=True), []))))


def _join(items: Iterable[str]) -> str:
    quoted = io.StringIO()
    csv.writer(quoted, lineterminator="").writerow(items)
    return quoted.getvalue()
