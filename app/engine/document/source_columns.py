"""What a document keeps of its data file besides the features and the target."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.formatting import parse_plain_number
from ..data.dataset import Dataset
from ..data.encoding import Feature
from ..data.import_record import ImportRecord
from ..data.roles import Role
from ..data.table import Column


@dataclass(frozen=True, eq=False)
class ExcludedColumn:
    """An ignored or ID column, ready to become a feature."""

    feature: Feature
    role: Role
    values: Floats

    @property
    def name(self) -> str:
        return self.feature.name


@dataclass(frozen=True, eq=False, kw_only=True)
class SourceColumns:
    """The rows are found by their ids, so that editing the points never has to copy them."""

    ids: Ints = field(default_factory=lambda: np.zeros(0, dtype=np.int64))
    order: tuple[str, ...] = ()  # the names of all columns, as in the file
    excluded: tuple[ExcludedColumn, ...] = ()
    texts: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # where the values lose the spelling, as of 007
    record: ImportRecord | None = None

    @classmethod
    def of(cls, data: Dataset) -> "SourceColumns":
        excluded, texts = [], {}
        for column, role in data.excluded:
            kept = Column(name=column.name, values=column.values[data.rows], levels=column.levels, index=column.index)
            excluded.append(ExcludedColumn(Feature.learn(kept, data.table.index_span), role, kept.values))
        candidates = [column for column, _ in data.excluded] + [c for c in data.inputs if c.may_be_numeric_code]
        for column in candidates:
            if column.written is not None and (written := column.texts()) != replace(column, written=None).texts():
                texts[column.name] = tuple(written[row] for row in data.rows.tolist())
        order = tuple(column.name for column in data.table.columns)
        return cls(
            ids=np.arange(len(data.rows) if excluded or texts else 0),
            order=order,
            excluded=tuple(excluded),
            texts=texts,
        )

    @property
    def next_id(self) -> int:
        """The first id that no row of the file has."""
        return max(int(self.ids[-1]) + 1 if len(self.ids) else 0, 0 if self.record is None else self.record.rows)

    def for_rows(self, ids: Ints) -> "SourceColumns":
        """With exactly these rows. One that was added after the import has missing values."""
        if np.array_equal(ids, self.ids):
            return self
        rows = find_rows(self.ids, ids)
        excluded = tuple(replace(each, values=np.append(each.values, np.nan)[rows]) for each in self.excluded)
        texts = {
            name: tuple(cells[row] if row >= 0 else "" for row in rows.tolist()) for name, cells in self.texts.items()
        }
        return replace(self, ids=ids, excluded=excluded, texts=texts)

    def text(self, column: ExcludedColumn, row_id: int) -> str:
        """One cell, as the file spelled it."""
        row = int(np.searchsorted(self.ids, row_id))
        if row == len(self.ids) or self.ids[row] != row_id:
            return ""
        if column.name in self.texts:
            return self.texts[column.name][row]
        return column.feature.column(column.values[row : row + 1]).texts()[0]

    def as_written(self, column: ExcludedColumn) -> Column:
        """The whole column, whose `texts` are the file's."""
        whole = column.feature.column(column.values)
        return replace(whole, written=self.texts.get(column.name) or whole.texts())


def find_rows(known: Ints, ids: Ints) -> Ints:
    """The position of each id among the rising `known`, or -1."""
    if not len(known):
        return np.full(len(ids), -1)
    rows = np.minimum(np.searchsorted(known, ids), len(known) - 1)
    return np.where(known[rows] == ids, rows, -1)


def unedited_texts(texts: tuple[str, ...], column: Column) -> tuple[str, ...]:
    """The file's spelling of each cell that still has the file's value, and the present value of the others."""
    return tuple(
        old if parse_plain_number(old) == parse_plain_number(new) else new
        for old, new in zip(texts, column.texts(), strict=True)
    )
