"""How raw columns become the numbers that a model is trained on. Models and documents store the encoding."""

from collections.abc import Sequence

import msgspec
import numpy as np

from ..base import limits
from ..base.arrays import Floats
from .scaling import weighted_median
from .table import Column


class Feature(msgspec.Struct, frozen=True, omit_defaults=True):
    """One raw column. A text column has `levels`, and becomes one 0/1 indicator for each."""

    name: str
    fill: float = 0.0  # stands in for a missing value: a number, or an index into the levels
    levels: tuple[str, ...] | None = None
    # Of a feature from a LIBSVM file: its index, and the file's first and last. Any index outside those was zero.
    index: int | None = None
    file_indices: tuple[int, int] | None = None

    @classmethod
    def learn(
        cls, column: Column, file_indices: tuple[int, int] | None = None, weights: Floats | None = None
    ) -> "Feature":
        """Impute the median of numbers, and the most frequent level of text."""
        counted = ~np.isnan(column.values) if weights is None else ~np.isnan(column.values) & (weights > 0)
        known, weights = column.values[counted], None if weights is None else weights[counted]
        if not len(known):
            fill = 0.0
        elif column.levels is not None:
            fill = float(np.bincount(known.astype(np.int64), weights).argmax())
        else:
            fill = float(np.median(known)) if weights is None else weighted_median(known, weights)
        return cls(
            name=column.name,
            fill=fill,
            levels=column.levels,
            index=column.index,
            file_indices=None if column.index is None else file_indices,
        )

    def column(self, values: Floats) -> Column:
        return Column(name=self.name, values=values, levels=self.levels, index=self.index)

    @property
    def encoded_names(self) -> list[str]:
        return [self.name] if self.levels is None else [f"{self.name}={level}" for level in self.levels]


def encoded_names(features: Sequence[Feature]) -> list[str]:
    return [name for feature in features for name in feature.encoded_names]


def libsvm_indices(features: Sequence[Feature]) -> list[int]:
    """The index of each encoded column in a LIBSVM file: the one that it was read from, or else 1, 2, ..."""
    indices = [feature.index for feature in features if feature.index is not None]
    return indices if len(indices) == len(features) else list(range(1, len(encoded_names(features)) + 1))


def unused_indices(features: Sequence[Feature]) -> list[int] | None:
    """The indices of their LIBSVM file that are not among the features. None unless all came from such a file."""
    spans = {feature.file_indices for feature in features}
    if len(spans) != 1 or (span := spans.pop()) is None:
        return None
    return sorted(set(range(span[0], span[1] + 1)).difference(libsvm_indices(features)))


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


def check_features(features: Sequence[Feature]) -> None:
    """Raises ValueError if stored features make no sense."""
    if not features:
        raise ValueError("it has no features")
    for feature in features:
        if feature.levels is not None and feature.fill not in range(len(feature.levels)):
            raise ValueError(f"the fill of {feature.name} is none of its levels")
        if feature.index is not None or feature.file_indices is not None:
            first, last = feature.file_indices or (1, 0)
            fits = feature.index in range(first, last + 1) and first in (0, 1) and last <= limits.COLUMNS
            if not fits or feature.levels is not None:
                raise ValueError(f"the index of {feature.name} is out of range")
    indices = [feature.index for feature in features if feature.index is not None]
    if len(set(indices)) < len(indices):
        raise ValueError("two features have the same index")
