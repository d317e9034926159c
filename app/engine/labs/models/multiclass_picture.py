"""The boundaries of all the binary classifiers in one picture, with the votes in each cell that they enclose."""

import math
from dataclasses import dataclass

import numpy as np

from ...base.arrays import Floats
from ...document.create import suits_equal_axes
from ...document.document import Document
from ...runtime.work import Work
from ...scene.field import Regions, Viewport, contour, contours, cost_per_point, grid_values, regions_of
from ...svm import multiclass
from ...svm.model import Model

_MOST_BOUNDARIES = 15
_MOST_LABELLED_CLASSES = 4
_WIDTH, _HEIGHT = 480, 280  # in pixels: about the size at which the picture is shown
_CELL = 3.0  # in pixels, between grid points
_MAX_GRID_COST = 4e6
_SIDE_OFFSET = 2.0  # in pixels, from a boundary to the line on each of its sides
_LABEL_ROOM = 12.0  # in pixels: the least distance from a label's centre to its cell's edge
_LABEL_SHAPE = 2.0  # a label's width over its height


@dataclass(frozen=True, eq=False, kw_only=True)
class BinaryBoundary:
    """The line f = 0, and a line close beside it on each side."""

    negative_side: Floats
    middle: Floats
    positive_side: Floats


@dataclass(frozen=True, eq=False, kw_only=True)
class VoteCell:
    """A region in which no binary classifier changes its sign."""

    place: tuple[float, float]  # far from its edges
    votes: tuple[int, ...]  # for each class


@dataclass(frozen=True, eq=False, kw_only=True)
class VotePicture:
    """A multiclass model over the training points and their surroundings."""

    view: Viewport  # the part to show; the rest lets the picture fill a plot of any shape
    equal_axes: bool
    regions: Regions
    undecided: Floats  # closed outlines
    boundaries: dict[int, BinaryBoundary]  # by binary classifier
    cells: list[VoteCell]


def render_votes(model: Model, document: Document, chosen: int) -> Work[VotePicture]:
    """Picture the model. Of too many binary classifiers, only the `chosen` one gets its boundary."""
    equal, count = suits_equal_axes(document), len(model.code)
    view = Viewport.around(document.points, _WIDTH, _HEIGHT, equal)
    across, up = (view.right - view.left) / 2, (view.top - view.bottom) / 2
    around = Viewport(view.left - across, view.right + across, view.bottom - up, view.top + up, 2 * _WIDTH, 2 * _HEIGHT)
    cell = max(_CELL, math.sqrt(around.width * around.height * cost_per_point(model) / _MAX_GRID_COST))
    xs, ys = around.grid(cell)
    values = yield from grid_values(model, document, xs, ys)
    undecided = multiclass.undecided(model.settings.multiclass, model.code, values) & np.isfinite(values).all(axis=-1)
    drawn = [index for index in range(count) if count <= _MOST_BOUNDARIES or index == chosen]
    labelled = len(model.classes) <= _MOST_LABELLED_CLASSES
    return VotePicture(
        view=view,
        equal_axes=equal,
        regions=regions_of(model, document, around, values, margins=False),
        undecided=contour(np.pad(xs, 1, "edge"), np.pad(ys, 1, "edge"), np.pad(undecided, 1).astype(np.float64), 0.5),
        boundaries={index: _trace_boundary(xs, ys, values[..., index], cell) for index in drawn},
        cells=_find_cells(model, document.points, (xs, ys), values, view) if labelled else [],
    )


def _trace_boundary(xs: Floats, ys: Floats, f: Floats, cell: float) -> BinaryBoundary:
    with np.errstate(all="ignore"):
        distance = f / np.hypot(*np.gradient(f, cell))  # in pixels, to first order
    # Where f has an extremum or underflows, this ratio says nothing about a boundary.
    distance[~(np.abs(distance) < 4 * cell)] = np.nan
    negative, positive = contours(xs, ys, distance, -_SIDE_OFFSET, _SIDE_OFFSET)
    return BinaryBoundary(negative_side=negative, middle=contours(xs, ys, f, 0.0)[0], positive_side=positive)


def _find_cells(
    model: Model, points: Floats, grid: tuple[Floats, Floats], values: Floats, view: Viewport
) -> list[VoteCell]:
    """For each pattern of signs, find the place in `view` with the most room for a label, if there is enough."""
    from scipy.ndimage import distance_transform_edt

    xs, ys = grid
    columns, rows = (xs >= view.left) & (xs <= view.right), (ys >= view.bottom) & (ys <= view.top)
    spacing = (ys[1] - ys[0]) / view.pixel[1], (xs[1] - xs[0]) / view.pixel[0] / _LABEL_SHAPE
    xs, ys, values = xs[columns], ys[rows], values[rows][:, columns]
    patterns = np.where(np.isfinite(values).all(axis=-1), (values >= 0) @ 2 ** np.arange(len(model.code)), -1)
    empty = np.ones(patterns.shape, dtype=bool)
    empty[ys[:-1].searchsorted(points[:, 1]), xs[:-1].searchsorted(points[:, 0])] = False
    strategy, cells = model.settings.multiclass, []
    for pattern in np.unique(patterns[patterns >= 0]):
        for free in (empty & (patterns == pattern), patterns == pattern):  # a label covers points only if it must
            room = distance_transform_edt(np.pad(free, 1), spacing)[1:-1, 1:-1]
            if room.max() >= _LABEL_ROOM:
                row, column = np.unravel_index(room.argmax(), room.shape)
                votes = multiclass.votes(strategy, model.code, values[row, column])
                cells.append(VoteCell(place=(float(xs[column]), float(ys[row])), votes=tuple(map(int, votes))))
                break
    return cells
