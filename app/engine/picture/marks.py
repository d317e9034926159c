"""Lines that explain a fit: slacks, the weight vector, and a regression's curves."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..document import Document
from ..model import Model
from ..train import Fit
from .field import NO_LINES, View, joined, segments
from .roles import Roles

_MOST_SLACKS = 1500
_LEAST_SQUARES_POINTS = 400


@dataclass(frozen=True, eq=False)
class Curves:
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
        return joined([np.column_stack([self.xs, edge]) for edge in edges])

    def epsilon_through(self, x: float, y: float) -> float:
        """The epsilon that would put an edge of the tube on this place, to three digits."""
        return float(f"{np.nan_to_num(abs(y - np.interp(x, self.xs, self.f))):.3g}")


def curves_of(fit: Fit, document: Document, view: View, least_squares: bool) -> Curves:
    xs = view.grid(2.0)[0]
    X = document.inputs_at(np.column_stack([xs, np.zeros(len(xs))]))
    f, epsilon = fit.model.values(X)[:, 0], fit.model.settings.epsilon
    rival, title = _least_squares(fit, X) if least_squares else (None, "")
    return Curves(xs, f, f - epsilon, f + epsilon, rival, title, fit.model.settings.loss == "hinge")


def _least_squares(fit: Fit, X: Floats) -> tuple[Floats | None, str]:
    """Ordinary least squares for the linear kernel, and otherwise the squared loss under the same kernel and C."""
    model, problem = fit.model, fit.machines[0].problem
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


def residual_lines(fit: Fit, document: Document, roles: Roles) -> Floats:
    """From each point outside the tube, straight to its edge."""
    rows = np.flatnonzero(roles.bound)[:_MOST_SLACKS]
    starts = document.points[rows]
    ends = starts.copy()
    ends[:, 1] -= np.sign(starts[:, 1] - fit.values[rows, 0]) * roles.slack[rows]
    return segments(starts, ends)


def slack_lines(starts: Floats, margin: Floats, view: View) -> Floats:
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


def weight_arrow(model: Model, machine: int, view: View) -> Floats | None:
    """The direction of w, from the boundary to the + margin, near the middle of the view."""
    if model.weights is None or model.outcome.notice("flat") or not model.weights[machine].any():
        return None
    middle = np.array([(view.left + view.right) / 2, (view.bottom + view.top) / 2])
    w = model.weights[machine]
    unit_step = w / (w @ w) * model.scaling.spread
    tail = middle - model.values(middle[None])[0, machine] * unit_step
    # A margin too wide or too narrow to draw leaves the arrow its direction.
    pixels = float(np.hypot(*(unit_step / view.pixel)))
    return np.array([tail, tail + unit_step * np.clip(pixels, 36, view.height / 3) / pixels])


def contour_labels(lines: dict[float, Floats], points: Floats, view: View) -> tuple[tuple[float, Floats], ...]:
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
