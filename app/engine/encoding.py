"""How raw columns become the numbers that a machine sees. Models and documents store it."""

from collections.abc import Sequence

import msgspec
import numpy as np

from .arrays import Floats
from .table import Column


class Feature(msgspec.Struct, frozen=True, omit_defaults=True):
    """One raw column. A text column has `levels`, and becomes one 0/1 indicator for each."""

    name: str
    fill: float = 0.0  # stands in for a missing value: a number, or an index into the levels
    levels: tuple[str, ...] | None = None

    @classmethod
    def learn(cls, column: Column) -> "Feature":
        """Impute the median of numbers, and the commonest level of text."""
        known = column.values[~np.isnan(column.values)]
        if not len(known):
            return cls(column.name, 0.0, column.levels)
        fill = np.median(known) if column.levels is None else np.bincount(known.astype(np.int64)).argmax()
        return cls(column.name, float(fill), column.levels)

    @property
    def encoded_names(self) -> list[str]:
        return [self.name] if self.levels is None else [f"{self.name}={level}" for level in self.levels]


def encoded_names(features: Sequence[Feature]) -> list[str]:
    return [name for feature in features for name in feature.encoded_names]


def encode(features: Sequence[Feature], raw: Floats) -> Floats:
    """Impute and encode `raw`, which has a column for each feature. Level -1, unseen, sets no indicator."""
    filled = np.where(np.isnan(raw), [feature.fill for feature in features], raw)
    if all(feature.levels is None for feature in features):
        return filled
    blocks = [
        filled[:, [j]] if feature.levels is None else filled[:, [j]] == np.arange(len(feature.levels))
        for j, feature in enumerate(features)
    ]
    return np.hstack(blocks, dtype=np.float64)


def decode(features: Sequence[Feature], X: Floats) -> Floats:
    """The raw columns that encode as `X`."""
    ends = np.cumsum([len(feature.encoded_names) for feature in features])
    columns = [
        block[:, 0] if feature.levels is None else np.where(block.any(axis=1), block.argmax(axis=1), -1)
        for feature, block in zip(features, np.split(X, ends[:-1], axis=1), strict=True)
    ]
    return np.column_stack(columns).astype(np.float64)
