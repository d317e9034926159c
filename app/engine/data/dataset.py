"""A table whose columns have roles: what `read_data` returns."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..base.arrays import AnyArray, Floats, Ints
from ..base.task import Task
from .encoding import Feature, encode, encoded_names
from .roles import Role
from .table import Column, Table


@dataclass(frozen=True, eq=False, kw_only=True)
class Dataset:
    """A data file as features and a target. `X` is imputed and encoded, and `notes` says what was assumed."""

    table: Table  # every column and row of the file
    inputs: tuple[Column, ...]  # the columns that are features
    target: Column
    rows: Ints  # the rows of the table that have a target
    notes: list[str]
    task: Task  # as given, or else the likelier one
    doubts: tuple[str, ...] = ()  # guesses that may well be wrong, each with the option that settles it
    excluded: tuple[tuple[Column, Role], ...] = ()  # the ignored and ID columns
    weight_column: Column | None = None
    weights: Floats | None = None  # its values in `rows`

    @property
    def skipped_rows(self) -> tuple[int, ...]:
        """The file's data rows, from 0, that are empty or have no target, up to the last that is used."""
        places = self.rows if self.table.positions is None else self.table.positions[self.rows]
        return tuple(np.setdiff1d(np.arange(places[-1]), places, assume_unique=True).tolist())

    @cached_property
    def raw(self) -> Floats:
        return np.column_stack([column.values[self.rows] for column in self.inputs])

    @property
    def raw_if_incomplete(self) -> Floats | None:
        """`raw`, if a value is missing from it: what `TrainingSet.raw` holds."""
        return self.raw if np.isnan(self.raw).any() else None

    @cached_property
    def features(self) -> tuple[Feature, ...]:
        span = self.table.index_span
        return tuple(Feature.learn(self._kept(column), span, self.weights) for column in self.inputs)

    @cached_property
    def X(self) -> Floats:
        return encode(self.features, self.raw)

    @cached_property
    def y(self) -> AnyArray:
        return self._kept(self.target).cells()

    @property
    def feature_names(self) -> list[str]:
        return encoded_names(self.features)

    def _kept(self, column: Column) -> Column:
        return replace(column, values=column.values[self.rows], written=None)
