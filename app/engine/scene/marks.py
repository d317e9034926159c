"""Lines that explain a fit: slacks, the weight vector, and a regression's curves."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats
from ..base.formatting import format_number
from ..document.document import Document
from ..svm.fit import Fit
from ..svm.model import Model, NoticeKind
from .field import NO_LINES, Regions, Viewport, join_lines, segments
from .point_roles import PointRoles

_MOST_SLACKS = 1500
_LEAST_SQUARES_POINTS = 400
_USUAL_SIDES = 2.5, 15.0  # of a picture in which w is drawn at its own length
_SHORTEST_ARROW, _LONGEST_ARROW = 0.03, 0.48  # as fractions of the picture's shorter side
_LABEL_CLEARANCE = 8  # grid cells


class WeightArrow(NamedTuple):
    """The weight vector w, as it is drawn."""

    tail: Floats
    head: Floats
    label: str


@dataclass(frozen=True, eq=False, kw_only=True)
class Curves:
    """A regression's f, its tube and the least-squares baseline, at the positions `xs`."""

    xs: Floats
    f: Floats
    lower: Floats
    upper: Floats
    least_squares: Floats | None
    least_squares_title: str
    has_tube: bool

    @property
    def tube(self) -> Floats:
        edges = (self.lower, self.upper) if self.has_tube else ()
        return join_lines([np.column_stack([self.xs, edge]) for edge in edges])

    def epsilon_through(self, x: float, y: float) -> float:
        """The epsilon that would put an edge of the tube on this place, to three digits."""
        return float(f"{np.nan_to_num(abs(y - np.interp(x, self.xs, self.f))):.3g}")


def curves_of(fit: Fit, document: Document, view: Viewport, least_squares: bool) -> Curves:
    xs = view.grid(2.0)[0]
    X = document.inputs_at(np.column_stack([xs, np.zeros(len(xs))]))
    f, epsilon = fit.model.decision_values(X)[:, 0], fit.model.settings.epsilon
    baseline, title = _least_squares(fit, X) if least_squares else (None, "")
    return Curves(
        xs=xs,
        f=f,
        lower=f - epsilon,
        upper=f + epsilon,
        least_squares=baseline,
        least_squares_title=title,
        has_tube=fit.model.settings.loss_function.has_support_vectors,
    )


def _least_squares(fit: Fit, X: Floats) -> tuple[Floats | None, str]:
    """Ordinary least squares for the linear kernel, and otherwise the squared loss under the same kernel and C."""
    model, problem = fit.model, fit.binary_fits[0].problem
    points, y, at, bias = problem.X, problem.y, model.embed(X), float(problem.fit_intercept)
    if problem.linear:
        level = bias * y.mean()
        return at @ np.linalg.lstsq(points, y - level, rcond=None)[0] + level, "Least squares"
    title, share = "Least squares, same kernel", min(1.0, _LEAST_SQUARES_POINTS / len(y))
    if share < 1:
        chosen = np.random.default_rng(0).choice(len(y), _LEAST_SQUARES_POINTS, replace=False)
        points, y, title = points[chosen], y[chosen], f"Least squares, on {_LEAST_SQUARES_POINTS} of the points"
    with np.errstate(all="ignore"):
        matrix = model.kernel.gram(points, points) + np.eye(len(y)) * share / (2 * model.settings.C)
        try:
            for_y, for_ones = np.linalg.solve(matrix, np.column_stack([y, np.ones(len(y))])).T
        except np.linalg.LinAlgError:
            return None, ""
        level = bias * for_y.sum() / for_ones.sum()
        return model.kernel.expand(at, points, for_y - level * for_ones) + level, title


def diagonal_curves(model: Model, view: Viewport) -> Curves:
    """Where a regression's predicted value equals the actual one, with the tube around that line."""
    xs, epsilon = view.grid(2.0)[0], model.settings.epsilon
    return Curves(
        xs=xs,
        f=xs,
        lower=xs - epsilon,
        upper=xs + epsilon,
        least_squares=None,
        least_squares_title="",
        has_tube=model.settings.loss_function.has_support_vectors,
    )


def graph_slacks(x: Floats, f: Floats, sides: Floats) -> Floats:
    """For a classifier of one feature: from the graph of f at each x, straight to the level of its class."""
    return segments(np.column_stack([x, f])[:_MOST_SLACKS], np.column_stack([x, sides])[:_MOST_SLACKS])


def residual_lines(fit: Fit, document: Document, roles: PointRoles) -> Floats:
    """From each point outside the tube, straight to its edge."""
    rows = np.flatnonzero(roles.bound)[:_MOST_SLACKS]
    starts = document.points[rows]
    ends = starts.copy()
    ends[:, 1] -= np.sign(starts[:, 1] - fit.decision_values[rows, 0]) * roles.slack[rows]
    return segments(starts, ends)


def slack_lines(starts: Floats, margin: Floats, view: Viewport) -> Floats:
    """From each point to the nearest place on its own margin."""
    margin = (margin - (view.left, view.bottom)) / view.pixel
    tails, heads = margin[:-1], margin[1:]
    whole = np.isfinite(tails[:, 0] + heads[:, 0])
    if not whole.any():
        return NO_LINES
    starts, tails, spans = starts[:_MOST_SLACKS], tails[whole], (heads - tails)[whole]
    pixels = (starts - (view.left, view.bottom)) / view.pixel
    middles = tails + spans / 2
    nearest = (np.square(middles).sum(axis=1) - 2 * pixels @ middles.T).argmin(axis=1)
    tails, spans = tails[nearest], spans[nearest]
    along = ((pixels - tails) * spans).sum(axis=1) / np.maximum(np.square(spans).sum(axis=1), 1e-12)
    feet = tails + np.clip(along, 0, 1)[:, None] * spans
    # Where the margin leaves the view, its nearest visible place is not its nearest.
    inside = ((feet > 1) & (feet < (view.width - 1, view.height - 1))).all(axis=1)
    return segments(starts[inside], feet[inside] * view.pixel + (view.left, view.bottom))


def weight_arrow(model: Model, classifier: int, view: Viewport) -> WeightArrow | None:
    """The vector w in the user's units, starting on the boundary near the middle of the view."""
    weights = model.user_weights
    if weights is None or model.outcome.notice(NoticeKind.FLAT) or not weights[classifier].any():
        return None
    middle = np.array([(view.left + view.right) / 2, (view.bottom + view.top) / 2])
    sides = np.array([view.right - view.left, view.top - view.bottom])
    w = weights[classifier]
    direction = w / np.hypot(*w)
    # The foot and the size are measured on screen, so that the arrow is in view on unequal axes too.
    to_boundary = direction * np.square(view.pixel)
    foot = (model.threshold - model.decision_values(middle[None])[0, classifier]) * to_boundary / (w @ to_boundary)
    size = float(min(view.width, view.height) / np.hypot(*(direction / view.pixel)))
    with np.errstate(divide="ignore"):
        to_edge = float(np.min((sides / 2 - np.sign(w) * foot) / np.abs(direction)))
    tail, head, label = arrow_along(foot, w, size, room=max(0.93 * to_edge, size / 4))
    note = "" if (model.scaling.spread == 1).all() else ", in the units of the axes"
    if not math.isclose(*view.pixel, rel_tol=0.02):  # only on equal axes does w look perpendicular to the boundary
        note = ", skewed by unequal axes"
    return WeightArrow(tail=middle + tail, head=middle + head, label=label + note)


def arrow_along(tail: Floats, w: Floats, size: float, room: float | None = None) -> WeightArrow:
    """An arrow whose length is proportional to |w|, for a picture whose shorter side is `size`.

    In a picture of the usual size it is w itself. Points that are s times as far apart have a w that is s times as
    short, so other pictures show w times a power of ten near s^2, which the label names. That factor does not depend
    on w, so that arrows can be compared while points are dragged. `room` is the greatest length that fits.
    """
    least, most = _USUAL_SIDES
    factor = 1.0 if least <= size <= most else 10.0 ** round(math.log10(size / least) + math.log10(size / most))
    label, length = "w" if factor == 1 else f"{factor:g} w", factor * float(np.hypot(*w))
    shown = min(max(length, _SHORTEST_ARROW * size), room or _LONGEST_ARROW * size)
    if shown != length:
        label = f"w (not to scale), ‖w‖ = {format_number(length / factor, 3)}"
    return WeightArrow(tail=tail, head=tail + factor * w * shown / length, label=label)


def region_labels(regions: Regions, points: Floats) -> dict[int, Floats]:
    """For each class whose region has room, the place in it that is farthest from its edges and from the points."""
    view, classes = regions.view, regions.classes
    corner, last = np.array([view.left, view.bottom]), np.array(classes.shape[::-1]) - 1
    cell = np.array([view.right - view.left, view.top - view.bottom]) / last
    taken = np.rint((points[:: 1 + len(points) // 300] - corner) / cell)
    taken = taken[((taken >= 0) & (taken <= last)).all(axis=1)].astype(np.int64)
    inner = classes.astype(np.int64)
    inner[taken[:, 1], taken[:, 0]] = -1
    depth = np.zeros(classes.shape, dtype=np.int64)
    for _ in range(_LABEL_CLEARANCE):  # each pass peels one cell off every region
        around = np.pad(inner, 1, constant_values=-1)
        neighbours = around[:-2, 1:-1], around[2:, 1:-1], around[1:-1, :-2], around[1:-1, 2:]
        inner = np.where(np.logical_and.reduce([each == inner for each in neighbours]), inner, -1)
        depth += inner >= 0
    labels = {}
    for label in np.unique(classes[depth > 0]).tolist():
        own = np.where(classes == label, depth, 0)
        deepest = np.argwhere(own == own.max())[:, ::-1]
        labels[label] = corner + cell * deepest[np.abs(deepest - deepest.mean(axis=0)).sum(axis=1).argmin()]
    return labels


def contour_labels(lines: dict[float, Floats], points: Floats, view: Viewport) -> tuple[tuple[float, Floats], ...]:
    """For each level, a place on its line that is clear of the points, the other labels and the frame."""
    corner = np.array([view.left, view.bottom])
    taken = (points[:: 1 + len(points) // 300] - corner) / view.pixel
    labels = []
    for level, line in lines.items():
        places = line[np.isfinite(line[:, 0])][:: 1 + len(line) // 150]
        if not len(places):
            continue
        pixels = (places - corner) / view.pixel
        clearance = np.abs(pixels[:, None] - taken).max(axis=2).min(axis=1)
        to_frame = np.minimum(pixels, (view.width, view.height) - pixels).min(axis=1)
        best = int(np.minimum(clearance, to_frame / 2).argmax())
        labels.append((level, places[best]))
        taken = np.vstack([taken, pixels[best]])
    return tuple(labels)
