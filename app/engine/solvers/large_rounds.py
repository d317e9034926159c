"""The rounds of `auto` where many variables are free, as with many features or a narrow kernel.

A round takes thousands of variables, computes their kernel matrix once, and runs SMO on it in single precision. Before
the fit can end, the scores are computed in double precision, so that this rounding never reaches the certificate. What
it has left undone the next round corrects, as in iterative refinement.
"""

from collections.abc import Generator
from functools import cached_property

import numpy as np

from ..base.arrays import Bools, Floats, Ints
from ..runtime.cores import memory_share
from .band_matrix import BandMatrix, positions_of
from .dual import Dual
from .problem import Budget, Iterate
from .subproblem import Ending, Subproblem, is_merged

_MANY_FREE, _FEW_FEATURES, _MANY_FEATURES = 400, 4, 128
_LEAST_CELLS = 2**20  # of a round's matrix, however small the cache is
_NEWCOMERS = 1000  # variables at a bound that any round may take
_MEMORY = 0.5  # of the average slope


class LargeRounds:
    def __init__(self, dual: Dual, budget: Budget) -> None:
        self._dual, self._budget, self._count, self._is_defeated = dual, budget, 0, False
        self._trend: Floats | None = None

    @cached_property
    def _positions(self) -> Floats | None:
        return positions_of(self._dual.problem)

    def suit(self, free: int) -> bool:
        """With few features, kernel values are cheap and SMO is slow, so small rounds keep their lead for longer."""
        dual, problem, features = self._dual, self._dual.problem, self._dual.problem.X.shape[1]
        expects_many = features >= _MANY_FEATURES and len(dual.beta) > _MANY_FREE and not dual.beta.any()
        if not expects_many and free <= _MANY_FREE * (1 if features > _FEW_FEATURES or self._count else 2):
            return False
        if self._is_defeated or problem.definiteness != "definite" or not 1e-15 < problem.kernel_size < 1e15:
            return False
        if not problem.fit_intercept or (problem.linear and features <= _MANY_FREE):  # the latter ends with few free
            return False
        # With a ridge all support vectors are free. Few features and a wide kernel then make SMO's worst case.
        return dual.ridge is None or features > 2 * _FEW_FEATURES or self._positions is not None

    def run(self, slopes: Floats, violation: float, goal: float) -> Generator[Iterate, None, bool]:
        """Make one round, from the dual's `slopes`. Returns whether SMO has stalled."""
        dual, before = self._dual, self._dual.gradient()
        working, layout, has_all_violators = self._choose(slopes, violation, goal)
        subproblem = Subproblem(dual, working, layout, slopes)
        with memory_share(4 * layout.cells):
            ending = yield from subproblem.solve(violation, goal, has_all_violators, self._budget.max_iter or 2**62)
        change = subproblem.dual_beta() - dual.beta
        moved = np.flatnonzero(change)
        # Under nu, a margin can be far smaller than the kernel's values, and rough scores would hide it.
        roughly = ending is Ending.ROUGH and (dual.problem.nu is None or dual.problem.task.is_regression)
        kept = dual.beta.copy(), dual.scores.copy(), dual.weights, dual.drift
        yield from dual.move_many(moved, change[moved], roughly)
        if not change @ (slopes + (dual.gradient() - before) / 2) > 0:  # it has run out of digits, so undo it
            self._is_defeated, (dual.beta, dual.scores, dual.weights, dual.drift) = True, kept
            return False
        self._count += 1
        return ending is Ending.STALLED

    def _choose(self, slopes: Floats, violation: float, goal: float) -> tuple[Ints, BandMatrix, bool]:
        """The free variables, some violators, and those nearest to becoming one; and whether it has every violator."""
        dual, positions = self._dual, self._positions
        self._trend = slopes if self._trend is None else _MEMORY * self._trend + (1 - _MEMORY) * slopes
        (pull, free), (usual, _) = self._pulls(slopes), self._pulls(self._trend)
        count, violators = int(np.count_nonzero(free)), int(np.count_nonzero((pull > goal / 2) & ~free))
        # Each round pays for all the scores, so it takes more where they cost more, or where its matrix is a band.
        room = max(_NEWCOMERS + dual.problem.X.shape[1] // 2, dual.points // 7, count // 2)
        near = min(int(np.count_nonzero((pull > -violation / 2) & ~free)), int(1.5 * violators + 0.3 * count) + 256)
        size = count + min(room * (1 if positions is None else 4), max(near, violators + count // 16 + 64))
        size = len(pull) if size > 0.85 * len(pull) else size

        # The worst violators crowd, so those that usually violate are drawn by lot, as in `working_set.py`.
        lots = 1 + np.random.default_rng(self._count).random(len(pull))
        if size >= count + violators:
            priority = np.where(pull > goal / 2, lots, np.minimum(np.maximum(pull, usual), 0))
        else:
            priority = np.where(usual > goal / 2, lots, np.minimum(usual, 0))
        priority[self._worst_pairs(slopes) % len(pull)] = np.inf  # with these, every round makes headway
        while True:
            # Where even the free variables are too many, they too are drawn by lot.
            ranks = np.where(free, np.maximum(priority, lots + (size > min(1.2 * count, count + violators))), priority)
            working, places = np.sort(np.argpartition(-ranks, size - 1)[:size]), None
            if positions is not None:
                working = working[np.argsort(positions[working % dual.points], kind="stable")]
                places = positions[working % dual.points]
            layout = BandMatrix(size, places)
            if layout.cells <= max(_LEAST_CELLS, self._budget.cache_bytes // 2) and not layout.is_too_wide:
                return working, layout, size >= count + violators
            size = int(0.95 * size)

    def _pulls(self, slopes: Floats) -> tuple[Floats, Bools]:
        """How steeply each of a subproblem's variables gains by moving, and whether it is free."""
        rises, falls = self._dual.beta < self._dual.high, self._dual.beta > self._dual.low
        pull, free = np.maximum(np.where(rises, slopes, -np.inf), np.where(falls, -slopes, -np.inf)), rises & falls
        if is_merged(self._dual):
            return pull.reshape(2, -1).max(axis=0), np.logical_or(*free.reshape(2, -1))
        return pull, free

    def _worst_pairs(self, slopes: Floats) -> Ints:
        dual = self._dual
        groups = [True] if dual.groups is None else [dual.groups == 0, dual.groups == 1]
        sides = (dual.beta < dual.high, slopes), (dual.beta > dual.low, -slopes)
        return np.array([np.where(group & moves, pull, -np.inf).argmax() for group in groups for moves, pull in sides])
