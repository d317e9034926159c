"""Functions over the visible part of the plane, and their contour lines."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import contourpy
import numpy as np

from ..base.arrays import AnyArray, Floats, Ints, as_float_array
from ..document.document import Document
from ..kernels import Plane
from ..runtime.work import Progress, Work
from ..svm.model import Model, NoticeKind

NO_LINES = np.empty((0, 2))
_CHUNK_VALUES = 4_000_000
_NOVELTY_CONTRAST = 8.0  # inside the region, f seldom exceeds a fraction of ρ


@dataclass(frozen=True)
class Viewport:
    """A rectangle of the plane, and its size in pixels."""

    left: float = -3.0
    right: float = 3.0
    bottom: float = -2.25
    top: float = 2.25
    width: int = 640
    height: int = 480

    @classmethod
    def around(cls, points: Floats, width: int = 640, height: int = 480, equal: bool = True) -> "Viewport":
        """All of `points` with room to spare. With `equal`, a unit is as long on both axes."""
        middle, half = np.zeros(2), np.array([2.5, 2.0])
        if len(points):
            low, high = points.min(axis=0), points.max(axis=0)
            middle, half = (low + high) / 2, (high - low) * 0.6
            half = np.maximum(np.where(half > 0, half, half.max() or 1.0), 1e-9 * np.abs(middle))
        if equal:
            half = max(half[0] / width, half[1] / height) * np.array([width, height])
        (left, bottom), (right, top) = (middle - half).tolist(), (middle + half).tolist()
        return cls(left, right, bottom, top, width, height)

    @property
    def pixel(self) -> Floats:
        """The size of a pixel along each axis."""
        return np.array([(self.right - self.left) / self.width, (self.top - self.bottom) / self.height])

    def grid(self, cell: float = 4.0) -> tuple[Floats, Floats]:
        """Positions about `cell` pixels apart, from edge to edge."""
        columns, rows = (max(8, math.ceil(size / cell) + 1) for size in (self.width, self.height))
        return np.linspace(self.left, self.right, columns), np.linspace(self.bottom, self.top, rows)


@dataclass(frozen=True, eq=False, kw_only=True)
class Regions:
    """A classifier over a view. Lines are rows of (x, y), with a row of NaN between two lines."""

    view: Viewport
    classes: AnyArray  # the document's class at each grid point, from the bottom row up; -1 for none
    strength: AnyArray  # from 0 to 1: how deep to tint it
    boundary: Floats
    margins: Floats


def contour(xs: Floats, ys: Floats, values: Floats, *levels: float) -> Floats:
    """The lines on which `values`, shaped (ys, xs), equals any of the levels."""
    return join_lines(contours(xs, ys, values, *levels))


def contours(xs: Floats, ys: Floats, values: Floats, *levels: float) -> list[Floats]:
    """As `contour`, with each level apart."""
    # contour_generator's masked arrays take longer than the tracing itself.
    finite = np.isfinite(values)
    tracer = contourpy.SerialContourGenerator(
        *_mesh(as_float_array(xs).tobytes(), as_float_array(ys).tobytes()),
        as_float_array(values),
        None if finite.all() else ~finite,  # type: ignore[arg-type]
        corner_mask=True,
        line_type=contourpy.LineType.ChunkCombinedNan,
        fill_type=contourpy.FillType.OuterOffset,
        quad_as_tri=False,
        z_interp=contourpy.ZInterp.Linear,
    )
    found: list[AnyArray | None] = [tracer.lines(level)[0][0] for level in levels]
    return [NO_LINES if lines is None else lines for lines in found]


@lru_cache(maxsize=2)
def _mesh(xs: bytes, ys: bytes) -> tuple[Floats, Floats]:
    x, y = np.meshgrid(np.frombuffer(xs), np.frombuffer(ys))
    return x, y


def join_lines(lines: list[Floats]) -> Floats:
    """Concatenate lines, with a row of NaN after each."""
    gap = np.full((1, 2), np.nan)
    return np.concatenate([part for line in lines if len(line) for part in (line, gap)] or [NO_LINES])


def segments(starts: Floats, ends: Floats) -> Floats:
    """Straight lines from each start to its end."""
    return np.stack([starts, ends, np.full_like(starts, np.nan)], axis=1).reshape(-1, 2)


def cost_per_point(model: Model) -> float:
    """Roughly the kernel values' worth of work for one point of a grid."""
    classifiers = len(model.code)
    if model.weights is not None:
        return classifiers
    return classifiers + (np.count_nonzero(model.coef) / 60 if model.kernel.fast_grid else len(model.support))


def grid_values(model: Model, document: Document, xs: Floats, ys: Floats) -> Work[Floats]:
    """Each binary classifier's f over the canvas, shaped (ys, xs, classifiers)."""
    if document.on_line:
        along = yield from model.evaluate_stepwise(document.inputs_at(np.column_stack([xs, np.zeros(len(xs))])))
        return np.tile(along, (len(ys), 1, 1))
    axes = document.input_column(0), document.input_column(1)
    base = document.inputs_at(np.zeros((1, 2)))[0] if document.is_slice else np.zeros(2)
    height = max(1, int(_CHUNK_VALUES / (len(xs) * cost_per_point(model))))
    height = max(height, 32) if model.kernel.fast_grid else height
    strips: list[Floats] = []
    for first in range(0, len(ys), height):
        if strips:
            yield Progress(first / len(ys))
        strips.append(model.grid_values(Plane(xs, ys[first : first + height], axes, base)))
    return strips[0] if len(strips) == 1 else np.concatenate(strips)


def binary_regions(
    view: Viewport, f: Floats, sides: tuple[int, int] = (0, 1), margins: bool = True, threshold: float = 0.0
) -> Regions:
    """The regions of one decision function on a grid of `view`. `sides` are the classes below `threshold` and from it.

    The margins stay at f = ±1, whatever the threshold.
    """
    xs, ys = np.linspace(view.left, view.right, f.shape[1]), np.linspace(view.bottom, view.top, f.shape[0])
    # From 0 at the boundary, through 0.6 at the margin, towards 1. fmax makes it 0 where f has no value.
    strength = np.fmax(1 - 1 / (1 + 1.5 * np.minimum(np.abs(f - threshold), 1e6).astype(np.float32)), 0)
    boundary, *others = contours(xs, ys, f, threshold, *((-1.0, 1.0) if margins else ()))
    classes = (f >= threshold) * np.int8(sides[1] - sides[0]) + np.int8(sides[0])
    return Regions(view=view, classes=classes, strength=strength, boundary=boundary, margins=join_lines(others))


def regions_of(model: Model, document: Document, view: Viewport, values: Floats, margins: bool = True) -> Regions:
    """The predicted classes, from `grid_values`."""
    if model.task.is_novelty:
        return _inlier_region(model, view, values[..., 0])
    in_document = np.array([document.classes.index(label) for label in model.classes])
    if len(model.code) == 1:
        f = values[..., 0]
        if model.outcome.notice(NoticeKind.FLAT):  # its contours would trace rounding noise
            f = np.full_like(f, f.mean())
        return binary_regions(view, f, (in_document[0], in_document[1]), margins, model.threshold)
    xs, ys = np.linspace(view.left, view.right, values.shape[1]), np.linspace(view.bottom, view.top, values.shape[0])
    winners = model.predicted_indices(values)
    classes = np.where(np.isfinite(values[..., 0]), in_document[winners], -1)
    return Regions(
        view=view,
        classes=classes,
        strength=np.full(winners.shape, 0.65),
        boundary=_edges(model, xs, ys, values, winners),
        margins=NO_LINES,
    )


def novelty_scale(model: Model) -> float:
    """|ρ|, the natural unit of a one-class model's f: under a decaying kernel, f is −ρ far from all points."""
    return abs(float(model.bias[0])) or 1.0


def _inlier_region(model: Model, view: Viewport, f: Floats) -> Regions:
    """Where f >= 0, in the first class's tint, which deepens inward. The rest has no tint."""
    if model.outcome.notice(NoticeKind.FLAT):
        f = np.zeros_like(f)
    regions = binary_regions(view, f * (_NOVELTY_CONTRAST / novelty_scale(model)), (0, 0), margins=False)
    return replace(regions, strength=np.where(f >= 0, 0.5 + 0.5 * regions.strength, 0.0))


def _edges(model: Model, xs: Floats, ys: Floats, values: Floats, winners: Ints) -> Floats:
    """Where the predicted class changes, found to a fraction of a cell."""
    # Only cells beside a change matter: there, the distance to the change places the line.
    beside = np.zeros(winners.shape, dtype=bool)
    horizontal, vertical = winners[:, 1:] != winners[:, :-1], winners[1:] != winners[:-1]
    beside[:, 1:] |= horizontal
    beside[:, :-1] |= horizontal
    beside[1:] |= vertical
    beside[:-1] |= vertical
    near, strategy = values[beside], model.settings.multiclass
    if strategy == "ovo":
        # The binary classifiers that matter are those of the winner and of the runner-up.
        leaders = np.argsort(-model.decisions(near), axis=1)[:, :2]
        lead = np.where((model.code.T[leaders] != 0).any(axis=1), np.abs(near), np.inf).min(axis=1, initial=np.inf)
    else:
        scores = np.sort(model.decisions(near), axis=1)
        lead = scores[:, -1] - scores[:, -2]
        if strategy == "ecoc":
            lead = np.minimum(lead, np.abs(near).min(axis=1, initial=np.inf))
    distance = np.ones(winners.shape)
    distance[beside] = lead + 1e-300
    present = np.unique(winners[beside])
    return join_lines([contour(xs, ys, np.where(winners == k, distance, -distance), 0.0) for k in present[:-1]])
