"""Permutation importance (Breiman 2001): how much a held-out score worsens when one column is shuffled."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Floats
from ..runtime.work import Progress, Work, run_as_part
from .held_out import HeldOut, Metric, predict_rows
from .held_out_split import Split
from .model import Model, require_finite
from .tuning_grid import WORK_PER_SECOND
from .validation import pool

_MOST_REPEATS = 10
_BUDGET = 3 * WORK_PER_SECOND
_PREDICTION_WORK = 3e5  # of predicting and scoring one fold, however small


@dataclass(frozen=True, eq=False)
class Importance:
    """How much worse the metric gets, with a row for each original column and a column for each shuffle."""

    metric: Metric
    losses: Floats

    @property
    def mean(self) -> Floats:
        return np.asarray(self.losses.mean(axis=1))

    @property
    def spread(self) -> Floats:
        """The standard deviation over the shuffles."""
        return np.asarray(self.losses.std(axis=1))


def permutation_importance(
    parts: Sequence[tuple[Model, Split]], columns: int, metric: Metric, seed: int
) -> Work[Importance]:
    """Shuffle each column among the held-out rows of each split. A category's indicators are shuffled together."""
    work = sum(_work_of_predicting(model, split) for model, split in parts)
    repeats = int(np.clip(_BUDGET // (columns * work), 1, _MOST_REPEATS))
    random, losses = np.random.default_rng(seed), np.empty((columns, repeats))

    def loss(column: int | None) -> Work[float]:
        predictions: list[HeldOut] = []
        for model, split in parts:
            X = _shuffled(model, split, column, random)
            values = require_finite((yield from model.evaluate_stepwise(X)), split.held_rows)
            predictions.append(predict_rows(model, split.training, split.held, values))
        return metric.loss(metric.compute(pool(predictions, [split.held_rows for _, split in parts])))

    intact = yield from run_as_part(loss(None), 0, losses.size)
    for step, (column, repeat) in enumerate(np.ndindex(losses.shape)):
        yield Progress(step / losses.size)
        losses[column, repeat] = (yield from run_as_part(loss(column), step, losses.size)) - intact
    return Importance(metric, losses)


def _shuffled(model: Model, split: Split, column: int | None, random: np.random.Generator) -> Floats:
    if column not in split.kept:
        return split.held.X
    place, X = split.kept.index(column), split.held.X.copy()
    starts = [0, *itertools.accumulate(len(feature.encoded_names) for feature in model.features[: place + 1])]
    rows = np.flatnonzero(split.held.present)
    X[rows, starts[-2] : starts[-1]] = X[random.permutation(rows), starts[-2] : starts[-1]]
    return X


def _work_of_predicting(model: Model, split: Split) -> float:
    rows, width = split.held.X.shape
    vectors = 1 if model.weights is not None else len(model.support)
    return float(_PREDICTION_WORK + rows * vectors * (4 + (width + len(model.code)) / 16))
