"""The same points under the plain dot product and under the workbench's kernel."""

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
from ...svm.train import kernel_of
from ..lab import UnsuitablePoints
from .kernel_space import (
    NO_SPACE,
    chosen_rows,
    finite_gram,
    grid_over,
    rounding_of,
    scaled,
    scaling_note,
    seen_at,
    subsample_note,
)

_MOST_POINTS = 400
_GRID = 130, 100
_SURROUND = 1.9, 1.45  # the grid runs past the points, to fill plots of any shape
_BLOCK = 1000


@dataclass(frozen=True, eq=False, kw_only=True)
class Side:
    kernel: Kernel
    origin: Floats  # the linear kernel's points are centred, which keeps their digits and changes no distance
    points: Floats
    gram: Floats
    grid: Floats  # K between the grid's places and the points

    def rows(self, inputs: Floats) -> Floats:
        with np.errstate(all="ignore"):
            rows = self.kernel.gram(inputs - self.origin, self.points)
        return np.where(np.abs(rows) < 1e200, rows, np.nan)


@dataclass(frozen=True, eq=False, kw_only=True)
class Scatter:
    """The points that the methods see, as the canvas shows them."""

    rows: Ints
    places: Floats
    labels: Ints
    total: int
    frame: Viewport  # round the points
    view: Viewport  # of the grid
    xs: Floats
    ys: Floats
    settings: Settings

    @property
    def note(self) -> str:
        return scaling_note(self.settings, "Distances") + subsample_note("This is", len(self.rows), self.total)

    def on_grid(self, values: Floats) -> Floats:
        return values.reshape(len(self.ys), len(self.xs))

    def regions(self, scores: Floats, names: Ints) -> Regions:
        """Where each column of `scores`, over the grid's places, is the highest. A row of NaN is nobody's."""
        known = np.isfinite(scores).all(axis=1)
        winners, lines = scores.argmax(axis=1), []
        ranked = np.sort(scores, axis=1)
        lead = ranked[:, -1] - ranked[:, max(-2, -len(names))] + 1e-300
        for column in np.unique(winners[known])[:-1]:
            lines.append(contour(self.xs, self.ys, self.on_grid(np.where(winners == column, lead, -lead)), 0.0))
        classes = np.where(known, names[winners], -1).reshape(len(self.ys), -1)
        return Regions(
            view=self.view,
            classes=classes,
            strength=self.on_grid(np.where(known, 0.7, 0.0)),
            boundary=join_lines(lines),
            margins=join_lines([]),
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Sides:
    scatter: Scatter
    inputs: Floats
    grid_inputs: Floats
    both: tuple[Side, ...]  # linear, then the kernel


def sides_of(document: Document) -> Work[Sides]:
    rows = chosen_rows(document, _MOST_POINTS)
    inputs, kernel = scaled(document, document.sample.X[rows]), kernel_of(document.settings)
    frame = Viewport.around(document.points[rows], 1, 1, equal=False)
    sizes = np.full(2, frame.pixel.max()) if suits_equal_axes(document) else frame.pixel
    across, up = (sizes * _SURROUND - frame.pixel) / 2
    view = Viewport(frame.left - across, frame.right + across, frame.bottom - up, frame.top + up, *_GRID)
    xs, ys, places = grid_over(document, view, 1.0)
    grid_inputs, both = seen_at(document, places), []
    for each in (Linear(), kernel):
        origin = inputs.mean(axis=0) * isinstance(each, Linear)
        points = inputs - origin
        side = Side(
            kernel=each,
            origin=origin,
            points=points,
            gram=finite_gram(each, points),
            grid=np.empty((len(places), len(rows))),
        )
        if definiteness(each, points) != "definite":
            raise UnsuitablePoints(NO_SPACE)
        squares = side.gram.diagonal() - 2 * side.gram[0] + side.gram[0, 0]
        if np.ptp(inputs, axis=0).any() and squares.max() <= 100 * rounding_of(side.gram):
            raise UnsuitablePoints(
                "Within 16 digits, this kernel cannot tell the points apart. Scale the features, or change the kernel."
            )
        for first in range(0, len(places), _BLOCK):
            yield Progress()
            side.grid[first : first + _BLOCK] = side.rows(grid_inputs[first : first + _BLOCK])
        both.append(side)
    scatter = Scatter(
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
    return Sides(scatter=scatter, inputs=inputs, grid_inputs=grid_inputs, both=tuple(both))
