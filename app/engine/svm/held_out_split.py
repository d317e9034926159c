"""Splitting rows into a training part and a held-out part, with the preprocessing learnt from the first alone."""

from dataclasses import dataclass, replace

import msgspec
import numpy as np

from ..base.arrays import Bools, Floats, Ints, as_float_array
from ..data.encoding import Feature, decode, encode
from ..data.scaling import weighted_median
from ..data.training_set import TrainingSet


@dataclass(frozen=True, eq=False)
class Split:
    """Both parts are encoded and imputed as the training part suggests. Training learns the scaling from it too."""

    training: TrainingSet
    held: TrainingSet
    held_rows: Ints  # of the whole sample
    kept: tuple[int, ...]  # the sample's features that the training part has values of

    @classmethod
    def of(cls, sample: TrainingSet, held: Bools) -> "Split":
        training, kept = ~held, tuple(range(len(sample.features) or sample.X.shape[1]))
        if (raw := _raw_values(sample)) is not None:
            seen = training & sample.present
            known = ~np.isnan(raw[seen]).all(axis=0)
            kept = tuple(np.flatnonzero(known).tolist()) or kept
            learnt = [_learn(sample.features[j], raw[:, j], seen, sample.weights) for j in kept]
            features, raw = tuple(feature for feature, _ in learnt), np.column_stack([column for _, column in learnt])
            sample = replace(sample, X=as_float_array(encode(features, raw)), features=features)
        sample = replace(sample, scaling=None, raw=None)
        return cls(sample.rows(training), sample.rows(held), np.flatnonzero(held), kept)


def _raw_values(sample: TrainingSet) -> Floats | None:
    """The columns before encoding, or None where there is nothing to learn: no category and no missing value."""
    has_gaps = sample.raw is not None and bool(np.isnan(sample.raw).any())
    if not has_gaps and all(feature.levels is None for feature in sample.features):
        return None
    return decode(sample.features, sample.X) if sample.raw is None else sample.raw


def _learn(feature: Feature, values: Floats, training: Bools, weights: Floats | None) -> tuple[Feature, Floats]:
    """The feature as the training rows define it, and all the values in its terms. A level that they lack is -1."""
    seen = values[training]
    if feature.levels is not None:
        levels = np.unique(seen[seen >= 0]).astype(np.int64)
        if not len(levels):
            return feature, np.full(len(values), -1.0)
        codes = np.full(len(feature.levels) + 1, -1.0)  # the last entry is for -1
        codes[levels] = np.arange(len(levels))
        values = np.where(np.isnan(values), np.nan, codes[np.nan_to_num(values).astype(np.int64)])
        feature = msgspec.structs.replace(feature, levels=tuple(feature.levels[k] for k in levels.tolist()))
        training = training & (values >= 0)
    training = training & ~np.isnan(values)
    if weights is None or not training.any():
        fill = Feature.learn(feature.column(values[training])).fill
    elif feature.levels is None:
        fill = weighted_median(values[training], weights[training])
    else:
        fill = float(np.bincount(values[training].astype(np.int64), weights[training]).argmax())
    return msgspec.structs.replace(feature, fill=fill), values
