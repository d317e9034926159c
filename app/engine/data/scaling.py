"""Standardising features, or mapping them to [-1, 1]."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import EPSILON, Floats, as_float_array


def column_means(X: Floats, weights: Floats | None) -> Floats:
    return np.asarray(X.mean(axis=0) if weights is None or not weights.any() else (weights / weights.sum()) @ X)


def column_variances(X: Floats, weights: Floats | None) -> Floats:
    """Of each column, or of a vector. They are those of the rows repeated according to their weights."""
    if weights is None:
        return np.asarray(X.var(axis=0))
    X = X - X[weights.argmax()]  # so that a constant column has a variance of exactly 0
    return column_means(np.square(X - column_means(X, weights)), weights)


def weighted_median(values: Floats, weights: Floats) -> float:
    """The median of the values repeated according to their weights, which are above 0."""
    order = np.argsort(values)
    shares = np.cumsum(weights[order]) / weights.sum()
    return float(values[order[np.searchsorted(shares, [0.5 - 1e-12, 0.5 + 1e-12])]].mean())


@dataclass(frozen=True, eq=False)
class Scaling:
    """The map x -> (x - offset) / spread."""

    offset: Floats
    spread: Floats

    @classmethod
    def learn(cls, kind: str, X: Floats, weights: Floats | None = None) -> "Scaling":
        """A row counts as often as its weight says, and one of weight 0 not at all."""
        if weights is not None and kind != "none" and weights.any():
            X, weights = X[weights > 0], weights[weights > 0]
        if kind == "none" or not len(X):
            return cls(np.zeros(X.shape[1]), np.ones(X.shape[1]))
        low, high = X.min(axis=0), X.max(axis=0)
        if kind == "standard":
            offset, spread = column_means(X, weights), np.sqrt(column_variances(X, weights))
        else:
            offset, spread = (low + high) / 2, (high - low) / 2
        # A constant column would otherwise have its rounding noise blown up.
        constant = (high - low <= 4 * EPSILON * np.abs(offset)) | (spread == 0)
        return cls(offset, np.where(constant, 1.0, spread))

    @property
    def is_identity(self) -> bool:
        return not self.offset.any() and bool((self.spread == 1).all())

    def apply(self, X: Floats) -> Floats:
        return as_float_array(X if self.is_identity else (X - self.offset) / self.spread)
