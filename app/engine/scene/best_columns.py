"""Finding the columns whose scatter plot says most about the target."""

import itertools

import numpy as np

from ..base.arrays import Floats
from ..data.encoding import encode
from ..document.document import Document

_ROWS, _NEIGHBOURS = 500, 10
_FEW_VALUES = 6
_MOST_COLUMNS, _MOST_PAIRS = 40, 45


def drawable_features(document: Document) -> list[int]:
    """The numeric features that could lie along an axis, without a regression's target."""
    target = document.axes[1] if document.settings.task.is_regression else None
    return [j for j, feature in enumerate(document.features) if feature.levels is None and j != target]


def best_axes(document: Document) -> tuple[int, int]:
    """The pair of columns, or for regression the one column, from which nearest neighbours best predict the target.

    It is scored by leave-one-out on a sample of the rows. Where there are many candidates, those that explain least of
    the target linearly are left out first.
    """
    regression, features = document.settings.task.is_regression, drawable_features(document)
    if document.settings.task.is_novelty or len(document) < 3 or len(features) <= (1 if regression else 2):
        return document.axes
    rows = np.random.default_rng(0).permutation(len(document))[:_ROWS]
    X = _standardised(encode([document.features[j] for j in features], document.values[rows][:, features]))
    continuous = np.flatnonzero([len(np.unique(column)) > _FEW_VALUES for column in X.T]).tolist()
    if len(continuous) >= (1 if regression else 2):  # along a flag or a grade, the rows would hide each other
        features, X = [features[j] for j in continuous], X[:, continuous]
    y = document.sample.y[rows]
    targets = _standardised(y[:, None] if regression else (y[:, None] == np.unique(y)).astype(np.float64))
    columns = np.argsort(-np.square(X.T @ targets).sum(axis=1), kind="stable")[:_MOST_COLUMNS].tolist()
    candidates = [list(each) for each in itertools.combinations(columns, 1 if regression else 2)]
    candidates.sort(key=lambda each: _linear_error(X[:, each], targets))
    best = min(candidates[:_MOST_PAIRS], key=lambda each: _neighbour_error(X[:, each], targets))
    return features[best[0]], document.axes[1] if regression else features[best[1]]


def _standardised(columns: Floats) -> Floats:
    spread = columns.std(axis=0)
    return np.asarray((columns - columns.mean(axis=0)) / np.where(spread > 0, spread, 1.0), dtype=np.float64)


def _linear_error(X: Floats, targets: Floats) -> float:
    """The squared error of least squares, less a constant."""
    products = X.T @ targets
    return -float((products * np.linalg.solve(X.T @ X + 1e-6 * np.eye(X.shape[1]), products)).sum())


def _neighbour_error(X: Floats, targets: Floats) -> float:
    distances = np.square(X).sum(axis=1) - 2 * X @ X.T  # squared, less a constant in each row
    np.fill_diagonal(distances, np.inf)
    count = min(_NEIGHBOURS, len(X) // 3)
    nearest = np.argpartition(distances, count, axis=1)[:, :count]
    return float(np.square(targets[nearest].mean(axis=1) - targets).sum())
