"""Showing a row as a picture, where the features are the pixels of a square image."""

import math
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Floats
from ..document.document import Document

_SMALLEST_SIDE, _SAMPLED_ROWS = 5, 50
_SMOOTHNESS = 0.85  # the most that pixels above each other may differ, relative to distant ones


@dataclass(frozen=True)
class PixelGrid:
    """The features that hold an image row by row, and the range of their values."""

    features: list[int]
    low: float
    high: float

    @classmethod
    def find(cls, document: Document) -> "PixelGrid | None":
        """A square number of numeric features is an image if they share a range, and vertical neighbours are alike."""
        target = document.axes[1] if document.settings.task.is_regression else None
        features = [j for j, feature in enumerate(document.features) if feature.levels is None and j != target]
        side = math.isqrt(len(features))
        if side < _SMALLEST_SIDE or side * side != len(features) or not len(document):
            return None
        pixels = np.nan_to_num(document.values[:: 1 + len(document) // _SAMPLED_ROWS][:, features])
        if np.quantile(np.ptp(pixels, axis=0), 0.75) < np.ptp(pixels) / 2:
            return None
        near = np.abs(pixels[:, side:] - pixels[:, :-side]).mean()
        distant = np.abs(pixels - np.roll(pixels, side // 2 * (side + 1), axis=1)).mean()
        return cls(features, float(pixels.min()), float(pixels.max())) if near < _SMOOTHNESS * distant else None

    def image(self, document: Document, row: int) -> Floats:
        """The row's pixels, from 0 to 1. A missing one is 0."""
        shades = np.nan_to_num((document.values[row, self.features] - self.low) / (self.high - self.low))
        return np.asarray(shades.clip(0, 1).reshape(math.isqrt(len(shades)), -1))
