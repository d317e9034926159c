"""Training samples of any size, and other points on which to measure the true risk."""

from functools import cached_property

import numpy as np

from ...base.arrays import Ints
from ...data.training_set import TrainingSet
from ...document.document import Document
from ..common.subsample import stratified_order
from ..lab import UnsuitablePoints

MAX_POINTS = 5000
_MAX_TEST_POINTS = 10_000


class RiskSampler:
    """Supplies training samples and a test set.

    The test set comes from the example's generator, or else is the document's, or else is a third of its points.
    """

    def __init__(self, document: Document) -> None:
        self._document, self._seed = document, document.settings.random_state
        self.pool = document.sample.rows(self._random_order(document.sample))
        self.generated = document.generate_test_set(2) is not None
        test = None if self.generated else document.test_sample()
        if self.generated:
            self.test_set, noun = self._generate(_MAX_TEST_POINTS, 0), "test points"
        elif test is not None:
            self.test_set, noun = test.rows(np.sort(self._random_order(test)[:_MAX_TEST_POINTS])), "test rows"
        elif len(document) < 6:
            raise UnsuitablePoints("This lab holds out a third of the points, and needs at least 6. Add some.")
        else:
            kept = np.arange(len(document)) < len(document) - min(len(document) // 3, _MAX_TEST_POINTS)
            self.pool, self.test_set, noun = self.pool.rows(kept), self.pool.rows(~kept), "held-out points"
        self.judged_on = f"{len(self.test_set.y):,} {noun}"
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

    def training_set(self, size: int | None) -> TrainingSet:
        """A sample of up to `size` points. The document's come first, so that a larger sample holds a smaller one."""
        pool = self.pool
        size = min(size or len(pool.y), MAX_POINTS)
        if size <= len(pool.y) or not self.generated:
            return pool.rows(np.arange(min(size, len(pool.y))))
        more = self._generate(MAX_POINTS, 1).rows(np.arange(size - len(pool.y)))
        return TrainingSet(np.vstack([pool.X, more.X]), np.append(pool.y, more.y), pool.classes)

    def resample(self, size: int, draw: int) -> tuple[TrainingSet, TrainingSet]:
        """Another training sample, and as many points that the first model has never seen.

        Without a generator they are drawn with replacement from the training and the held-out points.
        """
        if self.generated:
            sample = self._generate(size, 2 + draw)
            return sample, sample
        random = np.random.default_rng([self._seed, draw])
        again, unseen = (rows.rows(random.integers(len(rows.y), size=size)) for rows in (self.pool, self.test_set))
        return again, unseen

    def _random_order(self, sample: TrainingSet) -> Ints:
        """Shuffle by the document's seed. The bound is about random samples, so `subsample_rows` would not do."""
        return stratified_order(np.random.default_rng(self._seed).permutation(len(sample.y)), sample.y)

    def _generate(self, size: int, draw: int) -> TrainingSet:
        """Draw points of the document's classes. A generator gives its classes fixed shares, so draw more and cut."""
        sample = self._document.generate_test_set(min(max(16 * size, 400), 8 * size + 4000), draw)
        assert sample is not None
        rows = np.flatnonzero(np.isin(sample.y, np.unique(self.pool.y)))
        return sample.rows(np.resize(rows, size))
