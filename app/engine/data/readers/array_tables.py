"""Finding the table among a file's named arrays, for NumPy's and MATLAB's formats."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from ...base import limits
from ...base.arrays import AnyArray
from ...base.errors import SvmLabError
from ...base.wording import format_list, quote
from ..read_options import ReadOptions, option_name
from ..table import DEFAULT_TARGET, Column, Table, default_name, name_key
from .column_types import ColumnParser
from .columns import ColumnCells
from .grid import name_target_column

Shapes: TypeAlias = Mapping[str, tuple[int, ...]]


def table_names(shapes: Shapes) -> list[str]:
    """The arrays that could hold the features, the likeliest first."""
    named = [
        name for name, shape in shapes.items() if name[0] in "Xx" and len(shape) in (1, 2) and math.prod(shape) > 1
    ]
    matrices = [name for name, shape in shapes.items() if len(shape) == 2 and min(shape) > 1]
    return sorted(
        dict.fromkeys(named + matrices), key=lambda name: (name_key(name) != "x", "train" not in name.lower())
    )


def read_arrays(shapes: Shapes, load: Callable[[str], AnyArray], options: ReadOptions) -> Table:
    """A matrix of features with its vector of targets, or a matrix alone. `load` is called only within the limits."""
    names = table_names(shapes)
    wanted = [name for name in names if options.sheet in (None, name)]
    if not wanted:
        held = ", ".join(f"{quote(name)} ({' × '.join(map(str, shapes[name])) or 1})" for name in list(shapes)[:8])
        asked = "matrix" if options.sheet is None else f"matrix called {quote(str(options.sheet))}"
        raise SvmLabError(
            f"The file has no {asked}; it holds {held or 'nothing'}. Save X, with a row for each point, and y."
        )
    name, target = wanted[0], _target_of(wanted[0], shapes)
    notes = [f"Read the array {quote(name)}{'' if target is None else f', with {quote(target)} as the target'}."]
    if len(names) > 1 and options.sheet is None:
        notes.append(f"The file also holds {format_list(names[1:])}, which {option_name('sheet')} can choose.")
    shape = (*shapes[name], 1)[:2]
    transposed = target is not None and shape[0] != math.prod(shapes[target])
    limits.check_shape(*(shape[::-1] if transposed else shape))
    matrix = load(name).reshape(shape)
    if target is None:
        table = matrix_table(matrix, options)
        return replace(table, notes=(*notes, *table.notes), sheet=name)
    if transposed:
        matrix = matrix.T
        notes.append(f"Took each column of {quote(name)} as a point, to match {quote(target)}.")
    columns = [array_column(default_name(j), values, options) for j, values in enumerate(matrix.T)]
    columns.append(array_column(DEFAULT_TARGET, load(target).ravel(), options))
    return Table(tuple(columns), tuple(notes), named=False, target=DEFAULT_TARGET, sheet=name)


def matrix_table(matrix: AnyArray, options: ReadOptions) -> Table:
    """A matrix as a table without a header."""
    columns = [array_column(default_name(j), values, options) for j, values in enumerate(matrix.T)]
    return Table(name_target_column(columns), ("An array has no header, so the columns are named by position.",), False)


def array_column(name: str, values: AnyArray, options: ReadOptions) -> Column:
    if not len(values):
        raise SvmLabError("The data has no rows. Give it one row for each point.")
    if values.dtype.kind in "biuf":
        with np.errstate(all="ignore"):
            numbers = values.astype(np.float64)
        if not np.isinf(numbers).any():
            return Column(name=name, values=numbers)
    elif values.dtype.kind not in "SUMm":
        raise SvmLabError(f"The column {quote(name)} holds {values.dtype}. Save real numbers or text.")
    cells = ColumnCells()
    texts = [cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell) for cell in values.tolist()]
    cells.add([text.replace("\0", "") for text in texts])
    return ColumnParser(lines=range(1, len(values) + 1), missing=options.missing, row_noun="Row").parse(name, cells)


def _target_of(matrix: str, shapes: Shapes) -> str | None:
    """The vector that is named after the matrix, as ytest is after Xtest, or else the only one of a fitting length."""
    fitting = [
        name
        for name, shape in shapes.items()
        if name != matrix and shape and max(shape) == math.prod(shape) > 1 and max(shape) in shapes[matrix]
    ]
    for name in shapes if matrix[0] in "Xx" else ():
        if name_key(name) == f"y{name_key(matrix)[1:]}":
            if name not in fitting:
                raise SvmLabError(
                    f"{quote(matrix)} has the shape {shapes[matrix]} and {quote(name)} has {shapes[name]}. "
                    "The target must be a vector with one value for each point."
                )
            return name
    by_row = [name for name in fitting if max(shapes[name]) == shapes[matrix][0]]
    if len(by_row) > 1:
        raise SvmLabError(f"Any of {format_list(by_row)} could be the target. Save the features as X and it as y.")
    return next(iter(by_row), None)
