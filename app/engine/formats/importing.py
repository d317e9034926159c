"""From a file or pasted text to a document, by choices that the user can change."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..base.errors import Remedy, SvmLabError
from ..base.task import Task
from ..data.column_roles import assign_roles
from ..data.dataset import Dataset
from ..data.import_record import ImportRecord
from ..data.read_options import GUESS_ALL, ReadOptions
from ..data.readers import parse_table, refuse_faulty_columns, sheet_names
from ..data.role_guesses import exclusions
from ..data.roles import ColumnRole, ColumnSummary, Role, with_type
from ..data.subprocess_reader import read_in_subprocess
from ..data.table import Table
from ..document.create import drawable_columns, from_dataset, from_model
from ..document.document import Document
from ..document.lesson import Lesson
from ..document.saved_view import SavedView
from ..runtime.work import Progress, Work
from .documents import is_document, load_document_and_view
from .lessons import is_lesson, load_lesson
from .models import is_model, load_model


@dataclass(frozen=True)
class ImportOptions:
    """How to read a table. None leaves a choice to be guessed."""

    reading: ReadOptions = GUESS_ALL
    target: str | int | None = None  # a name, or a position from 0
    task: str | None = None
    horizontal: str | None = None
    vertical: str | None = None
    all_columns: bool = False
    # What the user chose for columns, by their positions, which another encoding does not change.
    roles: Mapping[int, Role] = field(default_factory=dict)
    categorical: Mapping[int, bool] = field(default_factory=dict)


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
        """The table with any faulty columns, since whether they matter depends on their roles."""
        if self._last is None or self._last[0] != options:
            if isinstance(self.content, Path):
                table = yield from read_in_subprocess(self.content, options, keep_faulty=True)
            else:
                table = parse_table(self.content, options, keep_faulty=True)
            self._last = options, table
        return self._last[1]


@dataclass(frozen=True, eq=False, kw_only=True)
class ImportResult:
    """An import, as far as it succeeded. Without a document, `problem` says why."""

    choices: ImportOptions  # with the guesses filled in
    sheets: list[str] = field(default_factory=list)
    table: Table | None = None
    columns: list[ColumnSummary] = field(default_factory=list)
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


@dataclass(frozen=True, eq=False)
class OpenedDocument:
    """A stored document or model, with the view that was saved in it."""

    document: Document
    view: SavedView | None = None


def open_source(source: ImportSource, all_columns: bool = False) -> Work[OpenedDocument | Lesson | ImportResult]:
    """A document, a lesson or a saved model at once, and a table as far as guesses take it."""
    if isinstance(path := source.content, Path):
        if is_lesson(path):
            return load_lesson(path)
        if is_document(path):
            return OpenedDocument(*load_document_and_view(path))
        if is_model(path):
            return OpenedDocument(from_model(load_model(path)))
    return (yield from import_table(source, ImportOptions(all_columns=all_columns)))


def import_table(source: ImportSource, choices: ImportOptions) -> Work[ImportResult]:
    result, data = ImportResult(choices=choices), None
    try:
        result = replace(result, sheets=source.sheets())
        table = yield from source.table(choices.reading)
        result = replace(result, table=table)
        yield Progress()
        data = _dataset(table, choices)
        choices = replace(choices, target=None if data.task.is_novelty else data.target.name, task=data.task)
        result = replace(result, choices=choices, doubts=data.doubts)
        yield Progress()
        document, notes = _document(source, data, choices)
        result = replace(result, document=document, notes=notes)
    except SvmLabError as error:
        result = replace(result, problem=str(error), remedy=error.remedy)
    return result if result.table is None else replace(result, columns=_summaries(result.table, choices, data))


def _chosen_roles(table: Table, choices: ImportOptions) -> dict[str, Role]:
    return {column.name: choices.roles[j] for j, column in enumerate(table.columns) if j in choices.roles}


def _weight_name(table: Table, choices: ImportOptions) -> str | None:
    roles = _chosen_roles(table, choices)
    return next((name for name, role in roles.items() if role is Role.WEIGHT), table.weights)


def _dataset(table: Table, choices: ImportOptions) -> Dataset:
    """The table with the user's types and roles, and guesses for the rest."""
    roles, columns = _chosen_roles(table, choices), list(table.columns)
    for j, column in enumerate(table.columns):
        if choices.categorical.get(j):  # which accepts a column of numbers that has words in it
            columns[j] = replace(with_type(column, True), problem="", doubt="")
        elif j in choices.categorical and not column.problem:
            columns[j] = with_type(column, False)
    ignored = (*table.ignored, *(name for name, role in roles.items() if role.is_excluded))
    meta = tuple(name for name in table.meta if name not in roles)
    table = replace(table, columns=tuple(columns), ignored=ignored, meta=meta, weights=_weight_name(table, choices))
    refuse_faulty_columns(table)
    return assign_roles(table, choices.target, choices.task, roles)


def _document(source: ImportSource, data: Dataset, choices: ImportOptions) -> tuple[Document, list[str]]:
    drawable = drawable_columns(data)
    chosen = [name for name in (choices.horizontal, choices.vertical) if name is not None and name in drawable]
    # With no more features than axes, the model follows the axes, so that the user can go down to one feature.
    all_columns = choices.all_columns and len(data.inputs) > (1 if data.task.is_regression else 2)
    document, notes = from_dataset(data, tuple(dict.fromkeys([*chosen, *drawable])), all_columns)
    record = ImportRecord(
        file=source.name if isinstance(source.content, Path) else "",
        rows=len(document),
        skipped=data.skipped_rows,
        reading=choices.reading,
        notes=(*data.doubts, *data.notes),
    )
    document = replace(document, source=replace(document.source, record=record))
    _ = document.bounding_box  # worked out here, or the window would pause for it
    return document, notes


def _summaries(table: Table, choices: ImportOptions, data: Dataset | None) -> list[ColumnSummary]:
    """Each column with its role. Where the import failed, the roles are those that were asked for."""
    if data is None:
        roles = {column.name: why.role for column, why in exclusions(table, _chosen_roles(table, choices)).items()}
    else:
        roles = {column.name: role for column, role in data.excluded}
    if (weights := _weight_name(table, choices)) is not None:
        roles[weights] = Role.WEIGHT
    summaries = []
    for j, column in enumerate(table.columns):
        role = roles.get(column.name, Role.FEATURE)
        categorical = choices.categorical.get(j, column.levels is not None and not column.problem)
        if choices.target in (j, column.name):
            role, categorical = Role.TARGET, categorical if choices.task is None else choices.task == Task.CLASSIFY
        summaries.append(ColumnSummary.of(column, ColumnRole(role, categorical)))
    return summaries
