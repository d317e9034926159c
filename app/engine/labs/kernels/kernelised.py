"""Nearest neighbours and k-means, written with dot products alone."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...base.arrays import Floats, Ints
from ...runtime.work import Progress, Work

_MOST_STEPS = 100
_UNDERFLOW = 1e-140  # the kernels that decay level off a little below this
STARTS = 10


def nearest(rows: Floats, diagonal: Floats, plain: Callable[[], Floats], count: int) -> Ints:
    """For each x, the `count` points b with the least K(x, x) - 2 K(x, b) + K(b, b), nearest first.

    `rows` are the K(x, b), and `plain` gives the ordinary distances, which decide where the kernel has underflowed.
    """
    # Constants are left out: beside them, the Gaussian kernel's small values would round to nothing.
    gaps = (diagonal - diagonal.min()) - 2 * rows
    if (lost := np.abs(gaps) < _UNDERFLOW).any():
        distances = plain()
        gaps = np.where(lost, distances / (distances.max() or 1.0) * _UNDERFLOW, gaps)
    chosen = np.sort(np.argpartition(gaps, count - 1, axis=1)[:, :count], axis=1)
    return np.take_along_axis(chosen, np.argsort(np.take_along_axis(gaps, chosen, 1), axis=1, kind="stable"), 1)


def majorities(labels: Ints) -> Ints:
    """The vote of the first 1, 2, ... labels of each row. A tie goes to the earlier class."""
    winners, most = np.zeros_like(labels), np.zeros_like(labels)
    for label in np.unique(labels):
        votes = np.cumsum(labels == label, axis=1)
        winners[votes > most] = label
        most = np.maximum(most, votes)
    return winners


@dataclass(frozen=True, eq=False, kw_only=True)
class Clustering:
    """Centre c is sum_i weights[i, c] phi(x_i), and each point belongs to its nearest centre."""

    weights: Floats
    norms: Floats  # |centre|^2
    members: Ints
    objective: float  # the sum of the points' squared distances from their centres

    @classmethod
    def about(cls, gram: Floats, weights: Floats) -> "Clustering":
        products = gram @ weights
        norms = (weights * products).sum(axis=0)
        gaps = norms - 2 * products
        return cls(
            weights=weights,
            norms=norms,
            members=gaps.argmin(axis=1),
            objective=max(float((gram.diagonal() + gaps.min(axis=1)).sum()), 0.0),
        )

    def gaps(self, rows: Floats) -> Floats:
        """The squared distance of any x from each centre, less K(x, x)."""
        return self.norms - 2 * rows @ self.weights


def lloyd(gram: Floats, seeds: Ints) -> list[Clustering]:
    """Lloyd's algorithm from centres at the points `seeds`, until no point moves. An empty cluster keeps its centre."""
    steps = [Clustering.about(gram, (np.arange(len(gram))[:, None] == seeds).astype(np.float64))]
    while len(steps) <= _MOST_STEPS and not settled(steps):
        inside = steps[-1].members[:, None] == np.arange(len(seeds))
        sizes = inside.sum(axis=0)
        steps.append(Clustering.about(gram, np.where(sizes > 0, inside / np.maximum(sizes, 1), steps[-1].weights)))
    return steps


def settled(steps: list[Clustering]) -> bool:
    return len(steps) > 1 and np.array_equal(steps[-1].members, steps[-2].members)


def best_run(gram: Floats, clusters: int, seed: int) -> Work[list[Clustering]]:
    """Of several seeded starts, the one that ends lowest: the algorithm finds only local minima."""
    random, best = np.random.default_rng(seed), list[Clustering]()
    for start in range(STARTS):
        yield Progress(start / STARTS)
        steps = lloyd(gram, random.choice(len(gram), clusters, replace=False))
        if not best or steps[-1].objective < best[-1].objective * (1 - 1e-9):
            best = steps
    return best
