"""Training samples of any size, and other points on which to measure the true risk."""

from functools import cached_property

import numpy as np

from ...base.arrays import Ints
from ...data.training_set import TrainingSet
from ...document.document import Document
from ..common.subsample import stratified_order
from ..lab import UnsuitablePoints

MOST_POINTS = 5000
_JUDGES = 10_000


class RiskSampler:
    """The example's generator if there is one; else the test set; else a third of the points, held out."""

    def __init__(self, document: Document) -> None:
        self._document, self._seed = document, document.settings.random_state
        self.pool = document.sample.rows(self._random_order(document.sample))
        self.generated = document.generate_test_set(2) is not None
        test = None if self.generated else document.test_sample()
        if self.generated:
            self.judges, noun = self._fresh(_JUDGES, 0), "test points"
        elif test is not None:
            self.judges, noun = test.rows(np.sort(self._random_order(test)[:_JUDGES])), "test rows"
        elif len(document) < 6:
            raise UnsuitablePoints("This lab holds out a third of the points, and needs at least 6. Add some.")
        else:
            kept = np.arange(len(document)) < len(document) - min(len(document) // 3, _JUDGES)
            self.pool, self.judges, noun = self.pool.rows(kept), self.pool.rows(~kept), "held-out points"
        self.judged_on = f"{len(self.judges.y):,} {noun}"
        self.held_out = not self.generated and test is None

    @cached_property
    def edited(self) -> bool:
        """Whether the points differ from the generator's, so that they are not a sample of its distribution."""
        document = self._document
        if not self.generated or document.origin is None:
            return False
        points, labels = document.origin.points()
        # A lesson stores its points to three decimals.
        return not (np.array_equal(labels, document.labels) and np.allclose(points, document.values, atol=1e-3))

    def training(self, size: int | None) -> TrainingSet:
        """The canvas's own points come first, so that a larger sample holds a smaller one."""
        pool = self.pool
        size = min(size or len(pool.y), MOST_POINTS)
        if size <= len(pool.y) or not self.generated:
            return pool.rows(np.arange(min(size, len(pool.y))))
        more = self._fresh(MOST_POINTS, 1).rows(np.arange(size - len(pool.y)))
        return TrainingSet(np.vstack([pool.X, more.X]), np.append(pool.y, more.y), pool.classes)

    def resampled(self, size: int, draw: int) -> tuple[TrainingSet, TrainingSet]:
        """Another training sample, and as many points that the first model has never seen.

        Without a generator they are drawn with replacement from the training and the held-out points.
        """
        if self.generated:
            sample = self._fresh(size, 2 + draw)
            return sample, sample
        random = np.random.default_rng([self._seed, draw])
        again, unseen = (rows.rows(random.integers(len(rows.y), size=size)) for rows in (self.pool, self.judges))
        return again, unseen

    def _random_order(self, sample: TrainingSet) -> Ints:
        """Shuffle by the document's seed. The bound is about random samples, so `subsample_rows` would not do."""
        return stratified_order(np.random.default_rng(self._seed).permutation(len(sample.y)), sample.y)

    def _fresh(self, size: int, draw: int) -> TrainingSet:
        """Of the classes on the canvas. A generator deals its classes in fixed shares, so take from a larger deal."""
        sample = self._document.generate_test_set(min(max(16 * size, 400), 8 * size + 4000), draw)
        assert sample is not None
        rows = np.flatnonzero(np.isin(sample.y, np.unique(self.pool.y)))
        return sample.rows(np.resize(rows, size))
