"""A quick approximate fit of many points, which is shown while a slider moves."""

from dataclasses import replace

import numpy as np

from ..base.arrays import Floats, Ints, as_float_array
from ..base.errors import SvmLabError
from ..data.training_set import TrainingSet
from ..document.document import Document
from ..runtime.work import Progress, Work, WorkRunner
from ..solvers import SOLVERS
from ..solvers.auto import AUTO
from ..svm.fit import Fit
from ..svm.train import train_stepwise
from .score import has_same_rows

_GROUPS = 300  # about so many weighted points stand for all
_LEAST_POINTS = 5 * _GROUPS  # with fewer, the exact fit is hardly slower
_TOLERANCE = 0.02  # finer than the error that merging makes


def suits_provisional_fit(document: Document) -> bool:
    """Whether merging neighbours saves time, and leads to nearly the model that the exact fit will find."""
    settings = document.settings
    ends_at_optimum = settings.max_iter is None and settings.loss_function.penalised
    # A hard margin depends on the outermost points, which merging moves.
    is_stable = ends_at_optimum and not (settings.hard or SOLVERS[settings.solver].online)
    return is_stable and len(document) >= _LEAST_POINTS and not document.is_slice


class ProvisionalTrainer:
    """Trains on the merged points of a document, which it keeps while only the settings change."""

    def __init__(self) -> None:
        self._merged: tuple[Document, TrainingSet] | None = None
        self._fit: Fit | None = None

    def train(self, document: Document) -> Work[Fit | None]:
        """The fit, or None if it fails: only the exact fit may say what is wrong."""
        last = self._merged
        if last is None or not has_same_rows(last[0], document) or last[0].scaling is not document.scaling:
            last = self._merged = document, merge_neighbours(document.sample, document.points, _GROUPS)
            self._fit = None
        settings = document.settings.changed(probability=False, solver=AUTO.name, tol=_TOLERANCE)
        try:
            for _ in (runner := WorkRunner(train_stepwise(last[1], settings, self._fit))):
                yield Progress()  # without the solver's preview, which is no scene
            self._fit = runner.result
        except SvmLabError:
            self._fit = None
        return self._fit


def merge_neighbours(sample: TrainingSet, points: Floats, groups: int) -> TrainingSet:
    """Replace the rows of one class in each cell of a grid by their mean, which carries their total weight.

    `points` are the rows' places in the plane. The loss is nearly linear in a cell, so the objective hardly changes.
    """
    if sample.weights is not None:
        points, sample = points[sample.present], sample.rows(sample.present)
    if not len(points):
        return sample
    labels = sample.y if sample.task.is_classification else np.zeros(len(points), dtype=np.int64)
    group = _group_by_cell(points, labels, groups)
    weights = np.ones(len(group)) if sample.weights is None else sample.weights
    totals = as_float_array(np.bincount(group, weights))

    def means(values: Floats) -> Floats:
        return np.asarray(np.bincount(group, weights * values) / totals)

    y = means(sample.y)
    X = np.column_stack([means(column) for column in sample.X.T])
    return replace(
        sample, X=X, y=y if sample.task.is_regression else np.rint(y).astype(sample.y.dtype), raw=None, weights=totals
    )


def _group_by_cell(points: Floats, labels: Ints, groups: int) -> Ints:
    """Number the occupied cells of each class, on a grid whose size is adjusted to give about `groups` of them."""
    low, high = np.quantile(points, [0.02, 0.98], axis=0)  # so that a far outlier cannot coarsen the grid
    shares, cells = ((points - low) / np.where(high > low, high - low, 1.0)).clip(-1e3, 1e3), groups**0.5
    for _ in range(3):
        across, up = np.floor(shares * cells).astype(np.int64).T
        keys, group = np.unique((labels << 52) + (across << 26) + up, return_inverse=True)
        if 0.8 < len(keys) / groups < 1.2:
            break
        cells = min(cells * (groups / len(keys)) ** 0.6, 1e4)
    return np.asarray(group, dtype=np.int64)
