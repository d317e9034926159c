"""One-against-one classifiers share the kernel values within each class."""

import numpy as np

from ..base.arrays import Floats, Ints
from ..kernels import Kernel


class ClassBlocks:
    """The training points by class, with a cache of the kernel matrix within each class."""

    def __init__(self, kernel: Kernel, points: Floats, labels: Ints) -> None:
        self._kernel = kernel
        self.rows = [np.flatnonzero(labels == label) for label in range(int(labels.max()) + 1)]
        self.points = [points.take(rows, axis=0) for rows in self.rows]
        self._within: dict[int, Floats] = {}

    def gram(self, first: int, second: int) -> Floats:
        """The kernel matrix of the points of one class followed by those of another."""
        for label in {first, second} - self._within.keys():
            self._within[label] = self._kernel.gram(self.points[label], self.points[label])
        split, between = len(self.rows[first]), self._kernel.gram(self.points[first], self.points[second])
        gram = np.empty((sum(between.shape),) * 2)
        gram[:split, :split], gram[:split, split:] = self._within[first], between
        gram[split:, :split], gram[split:, split:] = between.T, self._within[second]
        return gram
