"""The same points under the plain dot product and under the document's kernel."""

from dataclasses import dataclass

import numpy as np

from ...base.arrays import Floats, Ints
from ...document.create import suits_equal_axes
from ...document.document import Document
from ...kernels import Kernel
from ...kernels.definiteness import definiteness
from ...kernels.linear import Linear
from ...runtime.work import Progress, Work
from ...scene.field import Regions, Viewport, contour, join_lines
from ...svm.settings import Settings
from ...svm.setup import kernel_of
from ..common.notes import scaling_note
from ..common.subsample import subsample_note, subsample_rows
from ..lab import UnsuitablePoints
from .gram import NO_FEATURE_SPACE, eigenvalue_tolerance, finite_gram
from .inputs import grid_over, kernel_inputs_at, scale_inputs

VARIANTS = ("linear", "kernel")
_MAX_POINTS = 400
_GRID = 130, 100
_SURROUND = 1.9, 1.45  # the grid runs past the points, to fill plots of any shape
_BLOCK = 1000


@dataclass(frozen=True, eq=False, kw_only=True)
class KernelMatrices:
    """One kernel's values among the points, and between a grid and the points."""

    kernel: Kernel
    origin: Floats  # the linear kernel's points are centred, which keeps their digits and changes no distance
    points: Floats
    gram: Floats
    grid: Floats  # K between the grid's places and the points

    def kernel_rows(self, inputs: Floats) -> Floats:
        """Return K between these inputs and the points, with NaN where it overflows."""
        with np.errstate(all="ignore"):
            rows = self.kernel.gram(inputs - self.origin, self.points)
        return np.where(np.abs(rows) < 1e200, rows, np.nan)


@dataclass(frozen=True, eq=False, kw_only=True)
class ComparedPoints:
    """The points that the methods use, in the plane, and the grid on which their results are evaluated."""

    rows: Ints
    places: Floats
    labels: Ints
    total: int
    frame: Viewport  # around the points
    view: Viewport  # of the grid
    xs: Floats
    ys: Floats
    settings: Settings

    @property
    def note(self) -> str:
        return scaling_note(self.settings, "Distances") + subsample_note(len(self.rows), self.total)

    def on_grid(self, values: Floats) -> Floats:
        return values.reshape(len(self.ys), len(self.xs))

    def regions(self, scores: Floats, labels: Ints) -> Regions:
        """Give each place of the grid the label of its highest score. A row of NaN gets none."""
        known = np.isfinite(scores).all(axis=1)
        winners, lines = scores.argmax(axis=1), []
        ranked = np.sort(scores, axis=1)
        lead = ranked[:, -1] - ranked[:, max(-2, -len(labels))] + 1e-300
        for column in np.unique(winners[known])[:-1]:
            lines.append(contour(self.xs, self.ys, self.on_grid(np.where(winners == column, lead, -lead)), 0.0))
        classes = np.where(known, labels[winners], -1).reshape(len(self.ys), -1)
        return Regions(
            view=self.view,
            classes=classes,
            strength=self.on_grid(np.where(known, 0.7, 0.0)),
            boundary=join_lines(lines),
            margins=join_lines([]),
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class KernelComparison:
    """What each method needs to run in both variants."""

    compared: ComparedPoints
    inputs: Floats
    grid_inputs: Floats
    matrices: tuple[KernelMatrices, ...]  # linear, then the kernel


def build_comparison(document: Document) -> Work[KernelComparison]:
    """Evaluate both kernels, and raise `UnsuitablePoints` where one has no usable distances."""
    rows = subsample_rows(document, _MAX_POINTS)
    inputs, kernel = scale_inputs(document, document.sample.X[rows]), kernel_of(document.settings)
    frame = Viewport.around(document.points[rows], 1, 1, equal=False)
    sizes = np.full(2, frame.pixel.max()) if suits_equal_axes(document) else frame.pixel
    across, up = (sizes * _SURROUND - frame.pixel) / 2
    view = Viewport(frame.left - across, frame.right + across, frame.bottom - up, frame.top + up, *_GRID)
    xs, ys, places = grid_over(document, view, 1.0)
    grid_inputs, all_matrices = kernel_inputs_at(document, places), []
    for variant_kernel in (Linear(), kernel):
        origin = inputs.mean(axis=0) * variant_kernel.is_linear
        points = inputs - origin
        matrices = KernelMatrices(
            kernel=variant_kernel,
            origin=origin,
            points=points,
            gram=finite_gram(variant_kernel, points),
            grid=np.empty((len(places), len(rows))),
        )
        if definiteness(variant_kernel, points) != "definite":
            raise UnsuitablePoints(NO_FEATURE_SPACE)
        squares = matrices.gram.diagonal() - 2 * matrices.gram[0] + matrices.gram[0, 0]
        if np.ptp(inputs, axis=0).any() and squares.max() <= 100 * eigenvalue_tolerance(matrices.gram):
            raise UnsuitablePoints(
                "Rounding errors hide the distances under this kernel. Scale the features, or change the kernel."
            )
        for first in range(0, len(places), _BLOCK):
            yield Progress()
            matrices.grid[first : first + _BLOCK] = matrices.kernel_rows(grid_inputs[first : first + _BLOCK])
        all_matrices.append(matrices)
    compared = ComparedPoints(
        rows=rows,
        places=document.points[rows],
        labels=document.labels[rows],
        total=len(document),
        frame=frame,
        view=view,
        xs=xs,
        ys=ys,
        settings=document.settings,
    )
    return KernelComparison(compared=compared, inputs=inputs, grid_inputs=grid_inputs, matrices=tuple(all_matrices))
