"""Which column of a table is the target, which are features, and which only name the rows."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..base import limits
from ..base.arrays import Floats, Ints
from ..base.errors import Remedy, SvmLabError, SvmLabWarning
from ..base.files import PathLike
from ..base.task import Task
from ..base.wording import format_count, format_list, quote
from .dataset import Dataset
from .read_options import ReadOptions, option_name
from .readers import read_table
from .role_doubts import id_doubts, target_doubts, total_doubts
from .role_guesses import Exclusion, exclusions, guess_target
from .roles import Role
from .table import DEFAULT_TARGET, TARGET_NAMES, Column, Table, name_key
from .weights import weights_in


def read_data(
    path: PathLike,
    target: str | int | None = None,
    *,
    sheet: str | None = None,
    decimal: str | None = None,
    ignore: Iterable[str | int] = (),
    weights: str | int | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    header: bool | None = None,
    missing: Iterable[str | float] | None = None,
) -> Dataset:
    """Read a data file, guessing what is not given, and note each guess.

    A guess that may well be wrong also gives a `UserWarning`, which names the option that settles it.

    Parameters
    ----------
    path : str or path-like
        Delimited text, a workbook, or a LIBSVM, ARFF, KEEL, Orange, JSON, MATLAB or NumPy file, which may be
        compressed. The format is recognised by its content.
    target : str or int, optional
        The target column's name, or its index from 0.
    sheet : str, optional
        The sheet of a workbook, or the array of features in a .mat or .npz file.
    decimal : {".", ","}, optional
        The decimal mark, for a file in which 1,234 could be read in two ways.
    ignore : list of str or int, default=()
        Columns to leave out, by name or by index from 0.
    weights : str or int, optional
        The column of the rows' weights, by name or by index from 0. It is not a feature. A weight of 2 counts as a
        repeated row, and one of 0 as an absent row.
    encoding : str, optional
        The text's encoding, where it is not UTF-8, UTF-16 or Windows-1252.
    delimiter : str, optional
        The character between cells.
    header : bool, optional
        Whether the first row holds the columns' names.
    missing : list of str or float, optional
        The marks of a missing value, in place of the usual NA, ? and the like. An empty cell is always missing.

    Returns
    -------
    Dataset
        With `X` (the features, imputed and encoded), `y`, `weights` (or None), `feature_names` and `notes`. The
        estimators take it whole.

    Raises
    ------
    SvmLabError
        If the file cannot be read. The message names the cause, and the line where there is one.

    Examples
    --------
    >>> from importlib.resources import files
    >>> import svmlab
    >>> data = svmlab.read_data(files("svmlab.resources") / "iris.csv", target="species")
    >>> data.X.shape, len(set(data.y))
    ((150, 4), 3)
    """
    options = ReadOptions.from_user(
        sheet=sheet,
        decimal=decimal,
        ignore=ignore,
        weights=weights,
        encoding=encoding,
        delimiter=delimiter,
        header=header,
        missing=missing,
    )
    data = assign_roles(read_table(path, options), target)
    for doubt in data.doubts:
        warnings.warn(doubt, SvmLabWarning, stacklevel=2)
    return replace(data, notes=[*data.notes, *data.doubts])


def assign_roles(
    table: Table, target: str | int | None = None, task: str | None = None, roles: Mapping[str, Role] | None = None
) -> Dataset:
    """Split `table` into features and a target, guessing `target` and `task` where they are None.

    `roles` has those that the user chose for other columns, by name. Novelty detection has no target: a column of
    labels is left out, and the dataset's target is 1 in every row.
    """
    roles = roles or {}
    if task not in (None, *Task):
        raise SvmLabError(f"There is no task called {task!r}. Choose classify, regress or novelty.")
    notes, doubts, unfit = _reading_notes(table), list(table.doubts), exclusions(table, roles)
    if task != Task.NOVELTY:
        chosen = _target_column(table, target, unfit, notes, doubts)
    elif (labels := _label_column(table, target, roles)) is None:
        chosen = Column(name=DEFAULT_TARGET, values=np.ones(table.rows))
    else:
        chosen, unfit = Column(name=labels.name, values=np.ones(table.rows)), {labels: Exclusion.LABELS} | unfit
    rows = _rows_with_values(chosen, notes)
    others = [column for column in table.columns if column is not chosen]
    weight_column, weights = _weights_of(table, rows, notes)
    empty = (column for column in others if column is not weight_column and np.isnan(column.values[rows]).all())
    unfit |= dict.fromkeys(empty, Exclusion.EMPTY)
    left_out = [column for column in others if column in unfit and column is not weight_column]
    inputs = tuple(column for column in others if column not in unfit)
    if not inputs:
        raise SvmLabError(
            f"No column is left as a feature. {quote(others[0].name)} is left out, as {unfit[others[0]]}. "
            "Add a column of measurements, or choose another target."
        )
    notes += [f"Left out the column {quote(c.name)}: {unfit[c]}." for c in left_out]
    check_encoded_size(inputs, len(rows))
    task = _settle_task(chosen, None if task is None else Task(task), notes)
    notes += _preparation_notes(inputs, [int(np.isnan(c.values[rows]).sum()) for c in inputs])
    notes += [column.note for column in (*inputs, chosen.as_target()) if column.note]
    doubts += [column.doubt for column in inputs if column.doubt]
    doubts += [] if table.columns[0].name in roles else id_doubts(table, inputs)
    doubts += total_doubts(table) if rows[-1] == table.rows - 1 else []
    return Dataset(
        table=table,
        inputs=inputs,
        target=chosen.as_target(),
        rows=rows,
        notes=notes,
        task=task,
        doubts=tuple(doubts),
        excluded=tuple((c, unfit[c].role) for c in left_out),
        weight_column=weight_column,
        weights=weights,
    )


def _reading_notes(table: Table) -> list[str]:
    notes = list(table.notes)
    if 0 in table.indexed:
        notes.append("The indices start at 0, so index 0 is x1.")
    if table.empty_rows:
        notes.append(f"Left out {format_count(table.empty_rows, 'empty row')}.")
    return notes


def _target_column(
    table: Table, target: str | int | None, unfit: Mapping[Column, Exclusion], notes: list[str], doubts: list[str]
) -> Column:
    """The column that is named, declared or guessed. A guess adds to `notes`, and may add to `doubts`."""
    if len(table.columns) < 2:
        raise SvmLabError(
            "The data has only one column, and needs a feature and a target. "
            f"Separate the columns with commas, semicolons, tabs or spaces, or use {option_name('delimiter')}.",
            Remedy.CHANGE_READ_OPTIONS,
        )
    if target is None and table.target in (None, table.weights, *table.ignored):
        usable = [column for column in table.columns if column not in unfit]
        chosen = guess_target(usable or table.columns, table.target_is_last)
        if not table.named or name_key(chosen.name) not in (*TARGET_NAMES[:4], "y"):
            notes.append(f"Took column {table.columns.index(chosen) + 1}, {quote(chosen.name)}, as the target.")
        doubts += target_doubts(chosen, usable, table)
    else:
        chosen = table.find(str(table.target) if target is None else target, "to predict")
    if chosen.name in table.ignored:
        raise SvmLabError(f"The target {quote(chosen.name)} is among the columns to ignore. Choose another.")
    if chosen.name == table.weights:
        raise SvmLabError(f"The column {quote(chosen.name)} cannot be both the target and the weights. Choose another.")
    if chosen.problem:
        raise SvmLabError(chosen.problem)
    return chosen


def _label_column(table: Table, target: str | int | None, roles: Mapping[str, Role]) -> Column | None:
    """The column that novelty detection leaves out: one that is named or declared as the target, or is called so."""
    if target is not None:
        return table.find(target, "of the labels")
    candidates = [column for column in table.columns if column.name not in roles and column.name != table.weights]
    # In a file without a header, the reader calls the last column "label" whatever it holds.
    is_label = {c: c.looks_like_classes() or table.named for c in candidates if name_key(c.name) in TARGET_NAMES}
    return next((column for column in candidates if column.name == table.target or is_label.get(column)), None)


def _rows_with_values(target: Column, notes: list[str]) -> Ints:
    rows = np.flatnonzero(~np.isnan(target.values))
    if not len(rows):
        raise SvmLabError(f"The target {quote(target.name)} has no values. Choose another column.")
    if missing := len(target.values) - len(rows):
        notes.append(f"Left out {format_count(missing, 'row')} with no {quote(target.name)}.")
    return rows


def _weights_of(table: Table, rows: Ints, notes: list[str]) -> tuple[Column | None, Floats | None]:
    """The column of the weights, if the table has one, and its checked values in `rows`."""
    if table.weights is None or (column := table.column(table.weights)) is None:
        return None, None
    if column.name in table.ignored:
        raise SvmLabError(f"The weights {quote(column.name)} are among the columns to ignore. Choose another.")
    weights = weights_in(column, rows, table.positions)
    absent = int(np.count_nonzero(weights == 0))
    ending = f" A weight of 0 leaves out {format_count(absent, 'row')}." if absent else ""
    notes.append(f"Weighted the rows by {quote(column.name)}.{ending}")
    return column, weights


def check_encoded_size(inputs: Sequence[Column], rows: int) -> None:
    widths = [len(column.levels or "1") for column in inputs]
    width = sum(widths)
    if width > len(inputs) and (width > limits.COLUMNS or rows * width > limits.CELLS):
        widest = inputs[widths.index(max(widths))]
        raise SvmLabError(
            f"With its text encoded, the data has {width:,} columns and {rows * width:,} cells, and the "
            f"limits are {limits.COLUMNS:,} and {limits.CELLS:,}. "
            f"Leave out the column {quote(widest.name)}, which has {max(widths):,} different values."
        )
    limits.check_shape(rows, width)


def _settle_task(target: Column, task: Task | None, notes: list[str]) -> Task:
    name, distinct = quote(target.name), len(np.unique(target.known()))
    is_text = target.as_target().levels is not None
    if task is None:
        task = Task.CLASSIFY if is_text or target.looks_like_classes() else Task.REGRESS
        if task is Task.REGRESS:
            notes.append(f"The target {name} has {distinct:,} different numbers, which suggests regression.")
    if task is Task.REGRESS and is_text:
        raise SvmLabError(f"The target {name} is text, and regression needs numbers. Classify it instead.")
    if task is Task.CLASSIFY and distinct > limits.CLASSES:
        raise SvmLabError(
            f"The target {name} has {distinct:,} classes, and the limit is {limits.CLASSES}. "
            f"Choose another target{'' if is_text else ', or regression'}."
        )
    return task


def _preparation_notes(inputs: Sequence[Column], missing: Sequence[int]) -> list[str]:
    notes = []
    if texts := [column.name for column in inputs if column.levels is not None]:
        notes.append(f"Encoded {format_list(texts, 20)} as one 0/1 column for each value.")
    for is_text, filler in ((False, "median"), (True, "most frequent value")):
        gaps = {c.name: n for c, n in zip(inputs, missing, strict=True) if n and bool(c.levels) == is_text}
        if gaps:
            count = format_count(sum(gaps.values()), "missing value")
            notes.append(f"Imputed {count} in {format_list(gaps, 20)} with the column's {filler}.")
    return notes
