"""A file's columns as they were read, before any of them is given a role."""

from dataclasses import dataclass

import numpy as np

from .arrays import AnyArray, Floats


@dataclass(frozen=True, eq=False)
class Column:
    """`values` holds numbers, or indices into the sorted `levels` of a text column. NaN is missing."""

    name: str
    values: Floats
    levels: tuple[str, ...] | None = None

    def cells(self) -> AnyArray:
        """The values as users know them: text, whole numbers or fractions. None may be missing."""
        if self.levels is not None:
            return np.array(self.levels)[self.values.astype(np.int64)]
        whole = np.all(self.values == np.round(self.values)) and np.all(np.abs(self.values) < 2**53)
        return self.values.astype(np.int64) if whole else self.values


@dataclass(frozen=True, eq=False)
class Table:
    columns: tuple[Column, ...]
    notes: tuple[str, ...] = ()  # what the reader assumed or left out
    named: bool = True  # False where the file had no header, so that columns match by position
    target: str | None = None  # the column that the format itself declares as the target
    sparse: bool = False  # columns past the last one are all zero, as in LIBSVM files

    @property
    def rows(self) -> int:
        return len(self.columns[0].values) if self.columns else 0
