"""One-against-one classifiers share the kernel values within each class."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from ..base.arrays import Floats, Ints
from ..kernels import Kernel
from ..runtime.cores import run_all
from ..runtime.work import Progress, Work, as_work
from ..solvers import Iterate
from ..solvers.certificate import AIMED_GAP
from ..solvers.pair_steps import solve_class_pairs

LARGEST_PAIR = 1500  # points, up to which a pair is worth its whole kernel matrix
_JOB_CELLS = 2**21  # of the pairs' matrices
_MOST_KEPT_POINTS = 3500  # the kernel values between so many take 50 MB
_SWEEPS = 20  # SMO gets so many steps for each point, before the pair is left to `auto`


class ClassBlocks:
    """The training points by class, with a cache of the kernel matrix within each class."""

    def __init__(self, kernel: Kernel, points: Floats, labels: Ints, is_reused: bool = False) -> None:
        """If it `is_reused`, it also keeps the values between the classes, unless they are many."""
        self.kernel, self._points = kernel, points
        self.rows = [np.flatnonzero(labels == label) for label in range(int(labels.max()) + 1)]
        self._within: dict[int, Floats] = {}
        self._joined = np.empty(0)  # all of `_within`, one after another
        self._keeps_strips = is_reused and len(points) <= _MOST_KEPT_POINTS
        self._strips: dict[tuple[int, int], Floats] = {}

    def gram(self, first: int, second: int) -> Floats:
        """The kernel matrix of the points of one class followed by those of another."""
        split, between = len(self.rows[first]), self.kernel.gram(self._points_of([first]), self._points_of([second]))
        gram = np.empty((sum(between.shape),) * 2)
        gram[:split, :split], gram[:split, split:] = self._gram_within(first), between
        gram[split:, :split], gram[split:, split:] = between.T, self._gram_within(second)
        return gram

    def solve_pairs(self, cost: Floats, tol: float) -> Work[list[Iterate]]:
        """Run SMO on every pair, in the order of `code_matrix`. A pair on which it is slow is left unconverged.

        Small pairs would otherwise spend most of their time in Python, and in many small matrix products.
        """
        if not len(self._joined):
            within = yield from run_all([as_work(self._gram_within, label) for label in range(len(self.rows))], True)
            self._joined = np.concatenate([gram.ravel() for gram in within])
        jobs: list[tuple[int, list[int]]] = []
        for first, rows in enumerate(self.rows):
            cells = _JOB_CELLS
            for second in range(first + 1, len(self.rows)):
                if cells >= _JOB_CELLS:
                    jobs.append((first, []))
                    cells = 0
                jobs[-1][1].append(second)
                cells += (len(rows) + len(self.rows[second])) ** 2
        solved = yield from run_all([self._solve_against(*job, cost, tol) for job in jobs], threaded=True)
        return [solution for solutions in solved for solution in solutions]

    def _solve_against(self, first: int, others: list[int], cost: Floats, tol: float) -> Work[list[Iterate]]:
        yield Progress()
        between, theirs = (
            self._strip(first, others),
            self._joined[sum(len(rows) ** 2 for rows in self.rows[: others[0]]) :],
        )
        own, counts = self.rows[first], np.array([len(self.rows[second]) for second in others])
        costs = cost[np.concatenate([rows for second in others for rows in (own, self.rows[second])])]
        (coef, scores), outcomes = np.empty((2, len(costs))), np.empty((len(others), 3))
        solve_class_pairs(
            self._gram_within(first), theirs, between, counts, costs, tol, AIMED_GAP, _SWEEPS, coef, scores, outcomes
        )
        parts = pairwise([0, *np.cumsum(counts + len(own)).tolist()])
        return [
            Iterate(coef=coef[a:b], bias=bias, iterations=int(steps), converged=bool(solved), scores=scores[a:b])
            for (a, b), (solved, bias, steps) in zip(parts, outcomes.tolist(), strict=True)
        ]

    def _strip(self, first: int, others: list[int]) -> Floats:
        """The kernel matrix between one class and some others."""
        if (between := self._strips.get((first, others[0]))) is None:
            with np.errstate(all="ignore"):
                between = self.kernel.gram(self._points_of([first]), self._points_of(others))
            if self._keeps_strips:
                self._strips[first, others[0]] = between
        return between

    def _points_of(self, labels: Sequence[int]) -> Floats:
        return self._points.take(np.concatenate([self.rows[label] for label in labels]), axis=0)

    def _gram_within(self, label: int) -> Floats:
        if label not in self._within:
            points = self._points_of([label])
            with np.errstate(all="ignore"):
                self._within[label] = self.kernel.gram(points, points)
        return self._within[label]


KeptBlocks: TypeAlias = list[ClassBlocks]  # those of the last fit of the same points, for one that differs only in C
