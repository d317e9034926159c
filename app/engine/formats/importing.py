"""From a file or pasted text to a document, by choices that the user can change."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from ..base.errors import Remedy, SvmLabError
from ..base.task import Task
from ..data.column_roles import assign_roles
from ..data.read_options import GUESS_ALL, ReadOptions
from ..data.readers import FaultyColumnError, parse_table, sheet_names
from ..data.subprocess_reader import read_in_subprocess
from ..data.table import Table
from ..document.create import drawable_columns, from_dataset, from_model
from ..document.document import Document
from ..document.lesson import Lesson
from ..runtime.work import Progress, Work
from .documents import is_document, load_document
from .lessons import is_lesson, load_lesson
from .models import is_model, load_model


@dataclass(frozen=True)
class ImportOptions:
    """How to read a table. None leaves a choice to be guessed."""

    reading: ReadOptions = GUESS_ALL
    target: str | None = None
    task: str | None = None
    horizontal: str | None = None
    vertical: str | None = None
    all_columns: bool = False


@dataclass(eq=False)
class ImportSource:
    """A file's path, or pasted text. It keeps the last table that it read."""

    content: Path | str
    _last: tuple[ReadOptions, Table] | None = None

    @property
    def name(self) -> str:
        return self.content.name if isinstance(self.content, Path) else "the pasted table"

    def sheets(self) -> list[str]:
        return sheet_names(self.content) if isinstance(self.content, Path) else []

    def table(self, options: ReadOptions) -> Work[Table]:
        if self._last is None or self._last[0] != options:
            if isinstance(self.content, Path):
                table = yield from read_in_subprocess(self.content, options)
            else:
                table = parse_table(self.content, options)
            self._last = options, table
        return self._last[1]


@dataclass(frozen=True, eq=False, kw_only=True)
class ImportResult:
    """An import, as far as it succeeded. Without a document, `problem` says why."""

    choices: ImportOptions  # with the guesses filled in
    sheets: list[str] = field(default_factory=list)
    table: Table | None = None
    drawable: list[str] = field(default_factory=list)
    document: Document | None = None
    notes: list[str] = field(default_factory=list)
    doubts: tuple[str, ...] = ()
    problem: str = ""
    remedy: Remedy | None = None

    @property
    def is_plain(self) -> bool:
        """Whether there is nothing to choose."""
        if self.document is None or self.table is None or self.doubts:
            return False
        return len(self.table.columns) <= 3 and len(self.sheets) < 2 and not self.table.invites_options

    @property
    def needs_read_options(self) -> bool:
        """Whether it failed in a way that the encoding, the delimiter or their like might mend."""
        return self.remedy in (Remedy.CHANGE_READ_OPTIONS, Remedy.CHOOSE_DECIMAL_MARK)

    @property
    def has_other_options(self) -> bool:
        """Whether another choice might give a document."""
        readable = self.table is not None and not any(column.problem for column in self.table.columns)
        return readable or len(self.sheets) > 1 or self.remedy is Remedy.CHOOSE_DECIMAL_MARK


def open_source(source: ImportSource) -> Work[Document | Lesson | ImportResult]:
    """A document, a lesson or a saved model at once, and a table as far as guesses take it."""
    if isinstance(path := source.content, Path):
        if is_lesson(path):
            return load_lesson(path)
        if is_document(path):
            return load_document(path)
        if is_model(path):
            return from_model(load_model(path))
    return (yield from import_table(source, ImportOptions()))


def import_table(source: ImportSource, choices: ImportOptions) -> Work[ImportResult]:
    result = ImportResult(choices=choices)
    try:
        sheets = source.sheets()
        result = ImportResult(choices=choices, sheets=sheets)
        table = yield from source.table(choices.reading)
        result = replace(result, table=table)
        yield Progress()
        data = assign_roles(table, choices.target, choices.task)
        drawable = drawable_columns(data)
        chosen = [name for name in (choices.horizontal, choices.vertical) if name in drawable]
        drawn = tuple(dict.fromkeys([*chosen, *drawable]))[: 1 if data.task is Task.REGRESS else 2]
        horizontal, vertical = (*drawn, None, None)[:2]
        choices = replace(choices, target=data.target.name, task=data.task, horizontal=horizontal, vertical=vertical)
        result = replace(result, choices=choices, drawable=drawable, doubts=data.doubts)
        yield Progress()
        document, notes = from_dataset(data, drawn, choices.all_columns)
    except SvmLabError as error:
        if isinstance(error, FaultyColumnError):
            result = replace(result, table=error.table)
        return replace(result, problem=str(error), remedy=error.remedy)
    _ = document.bounding_box  # worked out here, or the window would pause for it
    return replace(result, document=document, notes=notes)
