"""The sizes of input above which the product refuses at once."""

from .errors import SvmLabError

FILE_BYTES = 256 * 2**20
ROWS = 200_000
COLUMNS = 10_000
CELLS = 50_000_000
CLASSES = 64
EXPRESSION_CHARACTERS = 500
EXPRESSION_DEPTH = 32
FORMULA_CHARACTERS = 5_000  # of LaTeX, which is longer than the kernel expression that it shows
FORMULA_LAYOUT_STEPS = 3_000  # about seven levels of nesting
DEGREE = 20
SHATTER_POINTS = 12
GRAM_POINTS = 3_000


def check_shape(rows: int, columns: int) -> None:
    """Refuse a table of this shape if it is too large. Call it before allocating."""
    for count, limit, unit in (
        (rows, ROWS, "rows"),
        (columns, COLUMNS, "columns"),
        (rows * columns, CELLS, "cells"),
    ):
        if count > limit:
            raise SvmLabError(f"The data has {count:,} {unit}, and the limit is {limit:,}. Use a part of it.")
