"""Nearest neighbours, written with dot products alone."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.formatting import format_percent
from ...runtime.work import Progress, Work
from ...scene.field import Regions
from ...scene.readout import Reading
from ..lab import LabInput, LabResult
from .inputs import kernel_inputs_at
from .kernel_comparison import VARIANTS, ComparedPoints, KernelComparison, KernelMatrices

MAX_NEIGHBOURS = 25
_BLOCK = 1000
_UNDERFLOW = 1e-140  # the kernels that decay level off a little below this


def rank_by_kernel_distance(rows: Floats, diagonal: Floats, euclidean: Callable[[], Floats], count: int) -> Ints:
    """For each x, the `count` points b with the least K(x, x) - 2 K(x, b) + K(b, b), nearest first.

    `rows` are the K(x, b), and `euclidean` gives the ordinary distances, which decide where the kernel has underflowed.
    """
    # Constants are left out: beside them, the Gaussian kernel's small values would round to nothing.
    gaps = (diagonal - diagonal.min()) - 2 * rows
    if (lost := np.abs(gaps) < _UNDERFLOW).any():
        distances = euclidean()
        gaps = np.where(lost, distances / (distances.max() or 1.0) * _UNDERFLOW, gaps)
    chosen = np.sort(np.argpartition(gaps, count - 1, axis=1)[:, :count], axis=1)
    return np.take_along_axis(chosen, np.argsort(np.take_along_axis(gaps, chosen, 1), axis=1, kind="stable"), 1)


def majority_votes(labels: Ints) -> Ints:
    """Return the majority among the first 1, 2, ... labels of each row. A tie goes to the earlier class."""
    winners, most = np.zeros_like(labels), np.zeros_like(labels)
    for label in np.unique(labels):
        votes = np.cumsum(labels == label, axis=1)
        winners[votes > most] = label
        most = np.maximum(most, votes)
    return winners


@dataclass(frozen=True, eq=False)
class NeighboursVariant:
    """The nearest-neighbour classifier under one kernel's distance."""

    regions: Regions
    errors: Floats  # leave-one-out, for k = 1, 2, ...
    distances: Floats  # the Euclidean distances of each point's k neighbours among the others, rising


@dataclass(frozen=True, eq=False, kw_only=True)
class NeighboursResult(LabResult):
    """Nearest neighbours by the Euclidean and the kernel distance, and their votes at a query point."""

    compared: ComparedPoints
    variants: tuple[NeighboursVariant, ...]
    count: int
    query: Floats
    neighbours: tuple[Ints, ...]  # the query's, in each variant; none where the kernel is undefined there
    predictions: tuple[str | None, ...]

    @property
    def agreement(self) -> float:
        """The share of points with the same neighbours in both variants, counting equally distant ones as the same."""
        euclidean, kernel = (variant.distances for variant in self.variants)
        return float(np.isclose(euclidean, kernel, rtol=1e-7, atol=1e-7 * euclidean.max()).all(axis=1).mean())

    def numbers(self) -> dict[str, Any]:
        rows = self.compared.rows
        scale = self.compared.settings.scale
        return {"scale": scale, "rows": rows, "query": self.query, "same_neighbours": self.agreement} | {
            name: {"errors": variant.errors, "neighbours": rows[near], "prediction": prediction}
            for name, variant, near, prediction in zip(
                VARIANTS, self.variants, self.neighbours, self.predictions, strict=True
            )
        }

    def readings(self) -> list[Reading]:
        errors = ", ".join(format_percent(variant.errors[self.count - 1]) for variant in self.variants)
        return [
            Reading(
                "Query: linear, kernel",
                ", ".join(prediction or "–" for prediction in self.predictions),
                "The predicted class.",
            ),
            Reading(
                "Leave-one-out error: linear, kernel", errors, "The error when each point is classified by the others."
            ),
            Reading(
                "Same neighbours", format_percent(self.agreement), "The fraction of points whose neighbours agree."
            ),
        ]

    def conclusion(self) -> str:
        if self.agreement < 1:
            text = "For some points, the kernel distance selects different neighbours from the Euclidean distance."
        else:
            text = (
                "Both distances select the same neighbours. With the Gaussian kernel they always do, since its "
                "distance increases with the Euclidean one. A polynomial kernel can differ."
            )
        if len(self.compared.rows) < self.compared.total:
            return f"{text}{self.compared.note} The errors, and the best k, hold for that subsample only."
        return text + self.compared.note


def _find_neighbours(
    comparison: KernelComparison, matrices: KernelMatrices, inputs: Floats, rows: Floats, count: int
) -> Ints:
    linear = comparison.matrices[0]
    centred = inputs - linear.origin

    def euclidean() -> Floats:
        squares = np.square(centred).sum(axis=1)[:, None] - 2 * centred @ linear.points.T + linear.gram.diagonal()
        return np.asarray(squares, dtype=np.float64)

    return rank_by_kernel_distance(rows, matrices.gram.diagonal(), euclidean, count)


def _classify_grid(comparison: KernelComparison, count: int) -> Work[tuple[NeighboursVariant, ...]]:
    """Classify the grid by `count` neighbours, and measure the leave-one-out errors."""
    labels, found = comparison.compared.labels, []
    most, classes = min(MAX_NEIGHBOURS, len(labels) - 1), np.unique(labels)
    for matrices in comparison.matrices:
        others = _find_neighbours(
            comparison, matrices, comparison.inputs, np.where(np.eye(len(labels)), -np.inf, matrices.gram), most
        )
        scores = np.full((len(matrices.grid), len(classes)), np.nan)
        for first in range(0, len(matrices.grid), _BLOCK):
            yield Progress()
            block = first + np.flatnonzero(np.isfinite(matrices.grid[first : first + _BLOCK]).all(axis=1))
            if len(block):
                near = _find_neighbours(
                    comparison, matrices, comparison.grid_inputs[block], matrices.grid[block], count
                )
                scores[block] = majority_votes(labels[near])[:, -1:] == classes
        errors = (majority_votes(labels[others]) != labels[:, None]).mean(axis=0)
        distances = np.sort(
            [np.linalg.norm(comparison.inputs[near] - comparison.inputs, axis=1) for near in others.T[:count]], 0
        ).T
        found.append(NeighboursVariant(comparison.compared.regions(scores, classes), errors, distances))
    return tuple(found)


def compare_neighbours(lab_input: LabInput, comparison: KernelComparison, key: object) -> Work[LabResult]:
    """Run nearest neighbours in both variants. `key` identifies the comparison in the cache."""
    lab_input.require_classes(2)
    compared, document = comparison.compared, lab_input.document
    count = min(lab_input["neighbours"], len(compared.rows) - 1)
    found = yield from lab_input.cached("votes", (key, count), lambda: _classify_grid(comparison, count))
    default = compared.places.min(axis=0) + np.ptp(compared.places, axis=0) * (0.72, 0.68)
    chosen = np.array([lab_input["x"], lab_input["y"]], dtype=np.float64)
    query = np.where(np.isnan(chosen), default, chosen)
    inputs, neighbours, predictions = kernel_inputs_at(document, query[None]), [], []
    for matrices in comparison.matrices:
        rows = matrices.kernel_rows(inputs)
        near = _find_neighbours(comparison, matrices, inputs, rows, count)[0, : count * bool(np.isfinite(rows).all())]
        neighbours.append(near)
        predictions.append(
            str(document.classes[majority_votes(compared.labels[near][None])[0, -1]]) if len(near) else None
        )
    return NeighboursResult(
        compared=compared,
        variants=found,
        count=count,
        query=query,
        neighbours=tuple(neighbours),
        predictions=tuple(predictions),
    )
