"""Standardising features, or mapping them to [-1, 1]."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import EPSILON, Floats, as_float_array


@dataclass(frozen=True, eq=False)
class Scaling:
    """The map x -> (x - offset) / spread."""

    offset: Floats
    spread: Floats

    @classmethod
    def learn(cls, kind: str, X: Floats) -> "Scaling":
        if kind == "none" or not len(X):
            return cls(np.zeros(X.shape[1]), np.ones(X.shape[1]))
        low, high = X.min(axis=0), X.max(axis=0)
        if kind == "standard":
            offset, spread = X.mean(axis=0), X.std(axis=0)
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
