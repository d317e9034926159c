"""What the kernel labs share: the points as a kernel sees them, and geometry from a Gram matrix alone."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...base.arrays import EPSILON, Floats, Ints
from ...base.errors import SvmLabError
from ...document.document import Document
from ...kernels import Kernel
from ...scene.field import Viewport
from ...scene.readout import Reading
from ...svm.settings import Settings
from ..lab import LabResult, UnsuitablePoints

NO_SPACE = (
    "This kernel is indefinite on these points, so it has no feature space and no distances. "
    "Choose another kernel, or see why in the kernel builder."
)
_MOST_GRID_CELLS = 4e6  # grid points times columns


@dataclass(frozen=True, kw_only=True)
class Objection(LabResult):
    """Typed text that cannot be used. As a result, not an error, it leaves the lab's editors on screen."""

    text: str
    rest: LabResult | None = None  # what can be shown without that text

    def numbers(self) -> dict[str, Any]:
        raise SvmLabError(self.text)

    def readings(self) -> list[Reading]:
        return []


def require_plane(document: Document) -> None:
    if document.settings.task.is_regression:
        raise UnsuitablePoints("This lab needs both axes of the canvas as inputs. Switch the task to Classify.")
    if len(document) < 2:
        raise UnsuitablePoints(f"This lab needs at least 2 points, and the canvas has {len(document)}.")


def chosen_rows(document: Document, most: int) -> Ints:
    """At most so many rows, spread evenly by their ids, so that an edit hardly changes the choice."""
    return np.sort(np.argsort(document.ids * 0.6180339887498949 % 1, kind="stable")[:most])


def subsample_note(what: str, used: int, total: int) -> str:
    return f" {what} a subsample of {used:,} of the {total:,} points." if used < total else ""


def scaling_note(settings: Settings, what: str) -> str:
    """A sentence that says so, where `what` are not in the canvas's units."""
    return "" if settings.scale == "none" else f" {what} are measured after scaling the features."


def scaled(document: Document, inputs: Floats) -> Floats:
    scaling = document.sample.scaling
    assert scaling is not None
    return scaling.apply(inputs)


def seen_at(document: Document, places: Floats) -> Floats:
    """What the kernel is given at places on the canvas."""
    return scaled(document, document.inputs_at(places))


def grid_over(document: Document, view: Viewport, cell: float) -> tuple[Floats, Floats, Floats]:
    """The xs and ys of a grid, and its places row by row. It is coarser where the document has many columns."""
    least = np.sqrt(view.width * view.height * document.sample.X.shape[1] / _MOST_GRID_CELLS)
    xs, ys = view.grid(max(cell, float(least)))
    return xs, ys, np.column_stack([np.tile(xs, len(ys)), np.repeat(ys, len(xs))])


def finite_gram(kernel: Kernel, points: Floats) -> Floats:
    with np.errstate(all="ignore"):
        gram = kernel.gram(points, points)
    if not (np.abs(gram) < 1e150).all():
        raise SvmLabError(
            "The kernel overflows or is undefined at some of the points. "
            "Scale the features, lower gamma or the degree, or check the functions in it."
        )
    return (gram + gram.T) / 2


def rounding_of(gram: Floats) -> float:
    """An eigenvalue smaller than this cannot be told from zero."""
    return 64 * len(gram) * EPSILON * float(np.abs(gram).max(initial=0.0))


@dataclass(frozen=True, eq=False, kw_only=True)
class Components:
    """Kernel PCA: the eigenvectors of the Gram matrix of the centred points, as directions in feature space."""

    eigenvalues: Floats  # falling; zero for a component that does not exist
    total: float  # the sum of all eigenvalues
    weights: Floats  # of each point in each unit direction; a column sums to zero
    offsets: Floats

    @classmethod
    def of(cls, gram: Floats, count: int, rounding: float | None = None) -> "Components":
        means, rounding = gram.mean(axis=0), rounding_of(gram) if rounding is None else rounding
        values, vectors = np.linalg.eigh(gram - means - means[:, None] + means.mean())
        values, vectors = values[::-1], vectors[:, ::-1]
        kept = min(count, int(np.count_nonzero(values > rounding)))
        weights = np.zeros((len(gram), count))
        weights[:, :kept] = vectors[:, :kept] / np.sqrt(values[:kept])
        weights -= weights.mean(axis=0)
        # A sign is arbitrary. This one depends on all points, so it seldom flips while one is dragged.
        weights *= np.where(np.cos(np.arange(len(gram)) ** 2.0) @ weights < 0, -1.0, 1.0)
        total = float(values[values > rounding].sum())
        return cls(
            eigenvalues=np.pad(values[:kept], (0, count - kept)), total=total, weights=weights, offsets=means @ weights
        )

    @property
    def shares(self) -> Floats:
        """Of the variance in feature space."""
        return self.eigenvalues / (self.total or 1.0)

    def project(self, rows: Floats) -> Floats:
        """The coordinates of any points, from their kernel values with the fitted ones."""
        return rows @ self.weights - self.offsets


def components_beside(gram: Floats, along: Floats, count: int) -> Components:
    """Those at right angles to a unit direction, on which the points have the coordinates `along`."""
    return Components.of(gram - np.outer(along, along), count, 16 * rounding_of(gram))
