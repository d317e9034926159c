"""The weights of single rows. A weight of 2 counts as a repeated row, and one of 0 as an absent row."""

import numpy as np

from ..base.arrays import Floats, Ints, as_float_array
from ..base.errors import SvmLabError
from ..base.formatting import format_exact, parse_plain_number
from ..base.wording import quote
from .table import Column

LARGEST_WEIGHT = 1e50
WEIGHT_RULE = f"A weight must be a number from 0 up to {LARGEST_WEIGHT:g}."


def are_valid_weights(weights: Floats) -> bool:
    return bool(((weights >= 0) & (weights <= LARGEST_WEIGHT)).all())


def weights_in(column: Column, rows: Ints, positions: Ints | None = None) -> Floats:
    """The column's values in these rows, or an error that names the first bad one. `positions` are rows in a file."""
    numbers = column.values if column.levels is None else column.recoded(list(map(parse_plain_number, column.levels)))
    weights, name = as_float_array(numbers[rows] + 0.0), quote(column.name)
    if not are_valid_weights(weights):
        row = int(rows[np.argmin((weights >= 0) & (weights <= LARGEST_WEIGHT))])
        place = row if positions is None else int(positions[row])
        raise SvmLabError(f"The weight in row {place + 1:,} of {name} is {_spelling(column, row)}. {WEIGHT_RULE}")
    if len(weights) and not weights.any():
        raise SvmLabError(f"Every weight in {name} is 0, so no row is left to train on. Choose another column.")
    return weights


def _spelling(column: Column, row: int) -> str:
    value = float(column.values[row])
    if np.isnan(value) or (column.levels is not None and value < 0):
        return "missing"
    return format_exact(value) if column.levels is None else quote(column.levels[int(value)])
