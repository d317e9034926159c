"""Why an L1 penalty gives zero weights: the least training loss inside an L1 ball and inside an L2 ball.

The model is linear in two standardised features. L(w) is its mean loss at the best bias, so that the level sets of L
lie in the plane of the two weights.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...base.arrays import Floats
from ...base.formatting import format_number
from ...data.scaling import Scaling
from ...data.training_set import TrainingSet
from ...losses.hinge import HINGE
from ...runtime.work import Progress, Work
from ...scene.field import Viewport, binary_regions, contours, join_lines
from ...scene.readout import Reading
from ...solvers import Problem
from ...svm.setup import TrainingSetup
from ..common.model_picture import ModelPicture
from ..lab import LabInput, LabResult
from .problem import RegularisedProblem
from .sweeps import sparse_fit

_MAX_POINTS = 200
_NEGLIGIBLE_LAMBDA = 1e-7
_DIRECTIONS, _REFINEMENTS = 360, 5
_GRID = 121, 61  # across and up; it is wider than the part that must be seen, to fill a wide plot
_BACKGROUND_LEVELS = (0.03, 0.12, 0.3, 0.5, 0.7, 0.9)  # as quantiles of L over the grid


class LossSurface:
    """The mean hinge or ε-insensitive loss of f = w . x + b, as a function of w."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        y, count = problem.y, len(problem.y)
        # Both losses are sums of cost * max(0, sign * (target - f)), with one term for each point or two.
        if problem.task.is_classification:
            rows, self._signs, self._targets = np.arange(count), y, y
        else:
            rows, self._signs = np.tile(np.arange(count), 2), np.repeat([1.0, -1.0], count)
            self._targets = y[rows] - self._signs * problem.epsilon
        self._X, self._costs = problem.X[rows], problem.cost[rows] / count

    def bias(self, weights: Floats) -> Floats:
        """The best b for each row of `weights`: a weighted quantile of the kinks, where the slope in b turns."""
        if not self.problem.fit_intercept:
            return np.zeros(len(weights))
        kinks = self._targets - weights @ self._X.T
        order = kinks.argsort(axis=1)
        turned = np.cumsum(self._costs[order], axis=1) >= self._costs[self._signs > 0].sum()
        rows = np.arange(len(weights))
        return np.asarray(kinks[rows, order[rows, turned.argmax(axis=1)]], dtype=np.float64)

    def __call__(self, weights: Floats) -> Floats:
        shortfalls = self._signs * (self._targets - weights @ self._X.T - self.bias(weights)[:, None])
        return np.asarray(np.maximum(shortfalls, 0.0) @ self._costs, dtype=np.float64)


@dataclass(frozen=True, eq=False, kw_only=True)
class BallOptimum:
    """The least loss inside one ball."""

    weights: Floats
    loss: float
    on_boundary: bool  # the constraint is active
    outline: Floats

    @property
    def is_sparse(self) -> bool:
        return not self.weights.all()


@dataclass(frozen=True, eq=False, kw_only=True)
class NormBallsResult(LabResult):
    """Both optima, with the level sets of the loss, and their models on the canvas."""

    radius: float
    names: tuple[str, str]  # of the two features
    optima: tuple[BallOptimum, BallOptimum]  # in the L2 ball, then in the L1 ball
    touching: tuple[Floats, Floats]  # the level set through each optimum
    level_sets: Floats
    unconstrained: Floats
    window: Viewport  # of the plane of the weights
    pictures: tuple[ModelPicture, ...]
    note: str

    def numbers(self) -> dict[str, Any]:
        l2, l1 = ({"coefficients": each.weights, "loss": each.loss} for each in self.optima)
        return {"radius": self.radius, "scaled": True, "unconstrained": self.unconstrained, "l2": l2, "l1": l1}

    def readings(self) -> list[Reading]:
        readings = []
        for name, optimum in zip(("L2", "L1"), self.optima, strict=True):
            w = ", ".join(format_number(weight, 3) for weight in optimum.weights)
            readings += [
                Reading(f"w in the {name} ball", f"({w})", "The weights of the two standardised features."),
                Reading(f"Training loss, {name}", format_number(optimum.loss, 3), "The mean loss of that w."),
            ]
        return readings

    def conclusion(self) -> str:
        l2, l1 = self.optima
        if not l1.on_boundary:
            return "Both balls contain the unconstrained minimum, so neither constraint is active. Lower t." + self.note
        if not l1.is_sparse:
            return "The level set touches the L1 ball on an edge, so neither weight is zero. Lower t." + self.note
        dropped = self.names[int(np.abs(l1.weights).argmin())]
        text = f"The level set touches the L1 ball at a corner, where the weight of {dropped} is exactly zero."
        if not l2.is_sparse:
            text += " The L2 ball has no corners, and keeps both weights."
        return text + self.note


def _sphere_points(turns: Floats, radius: float, norm: int) -> Floats:
    """Points of a ball's boundary, by the fraction of a full turn. Those on an axis are exactly on it."""
    directions = np.column_stack([np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns)])
    directions[np.abs(directions) < 1e-12] = 0.0
    return np.asarray(radius * directions / np.linalg.norm(directions, norm, axis=1, keepdims=True), dtype=np.float64)


def minimise_in_ball(surface: LossSurface, unconstrained: Floats, radius: float, norm: int) -> BallOptimum:
    """L is convex, so its least value is at its unconstrained minimum or else on the boundary, which is searched."""
    step = 1 / _DIRECTIONS
    turns = np.arange(_DIRECTIONS + 1) / _DIRECTIONS
    outline = _sphere_points(turns, radius, norm)
    weights, on_boundary = unconstrained, bool(np.linalg.norm(unconstrained, norm) > radius)
    if on_boundary:
        best = turns[surface(outline).argmin()]
        for _ in range(_REFINEMENTS):
            step /= 10
            turns = best + step * np.array(sorted(range(-10, 11), key=abs))  # a tie keeps the corner
            best = turns[surface(_sphere_points(turns, radius, norm)).argmin()]
        weights = _sphere_points(np.array([best]), radius, norm)[0]
    return BallOptimum(weights=weights, loss=float(surface(weights[None])[0]), on_boundary=on_boundary, outline=outline)


@dataclass(frozen=True, eq=False)
class _TwoFeatures:
    """The drawn features, standardised. Where only one is drawn, the second is pure noise."""

    surface: LossSurface
    unconstrained: Floats
    scaling: Scaling
    unit: float  # of the target
    has_noise: bool

    @classmethod
    def of(cls, problem: RegularisedProblem) -> "_TwoFeatures":
        X, y, unit = problem.points.copy(), problem.sample.y, 1.0
        if has_noise := problem.task.is_regression or problem.document.on_line:
            X[:, 1] = np.random.default_rng([problem.settings.random_state, 7]).standard_normal(len(X))
        if problem.task.is_regression:
            unit = float(y.std()) or 1.0
            y = y / unit
        scaling, epsilon = Scaling.learn("standard", X), problem.settings.epsilon / unit
        settings = problem.settings.changed(kernel="linear", scale="none", loss=HINGE.name, C=1.0, epsilon=epsilon)
        sample = TrainingSet(scaling.apply(X), y, problem.sample.classes, task=problem.task)
        _, binary = TrainingSetup(sample, settings).problem(0)
        return cls(LossSurface(binary), sparse_fit(binary.X, binary, _NEGLIGIBLE_LAMBDA)[0], scaling, unit, has_noise)

    def picture(self, weights: Floats, problem: RegularisedProblem, view: Viewport) -> ModelPicture:
        """The model over the canvas, where any noise is at its mean."""
        xs, ys = view.grid(6.0)
        (across, up), (left, low) = weights / self.scaling.spread, self.scaling.offset
        along = across * (xs - left) + self.surface.bias(weights[None])[0]
        if problem.task.is_regression:
            return ModelPicture(curve=np.column_stack([xs, self.unit * along]))
        f = along + (0.0 if self.has_noise else up) * (ys - low)[:, None]
        first, second = np.unique(problem.labels).tolist()
        return ModelPicture(binary_regions(view, f, (first, second), margins=False))


def _window(unconstrained: Floats, radius: float) -> Viewport:
    """A square that holds both balls, and the unconstrained minimum unless that is far away."""
    length = float(np.hypot(*unconstrained))
    target = unconstrained * min(1.0, 2.6 * radius / length) if length else unconstrained
    return Viewport.around(np.array([[-radius, -radius], [radius, radius], target]) * 0.96, 100, 100)


def _loss_grid(surface: LossSurface, window: Viewport) -> Work[tuple[Floats, Floats, Floats]]:
    side = window.right - window.left
    xs = np.linspace(window.left - 0.9 * side, window.right + 0.9 * side, _GRID[0])
    ys = np.linspace(window.bottom - 0.2 * side, window.top + 0.2 * side, _GRID[1])
    rows = []
    for y in ys:
        rows.append(surface(np.column_stack([xs, np.full(len(xs), y)])))
        yield Progress()
    return xs, ys, np.array(rows)


def compare_norm_balls(lab_input: LabInput) -> Work[NormBallsResult]:
    """Minimise the loss inside both balls of the chosen radius."""
    problem, radius = RegularisedProblem.of(lab_input, _MAX_POINTS), lab_input["radius"]
    document, features = problem.document, _TwoFeatures.of(problem)
    l2, l1 = (minimise_in_ball(features.surface, features.unconstrained, radius, norm) for norm in (2, 1))
    window = _window(features.unconstrained, radius)
    key = lab_input.fingerprint(C=1.0), radius
    xs, ys, losses = yield from lab_input.cached("balls", key, lambda: _loss_grid(features.surface, window))
    background = np.unique(np.quantile(losses, _BACKGROUND_LEVELS)).tolist()
    through_l2, through_l1, *others = contours(xs, ys, losses, l2.loss, l1.loss, *background)
    first, second = (document.features[axis].name for axis in document.axes)
    note = " The second feature is pure noise." if features.has_noise else ""
    if document.is_slice:
        note += " Only the drawn columns are used."
    return NormBallsResult(
        radius=radius,
        names=(first, "the noise" if features.has_noise else second),
        optima=(l2, l1),
        touching=(through_l2, through_l1),
        level_sets=join_lines(others),
        unconstrained=features.unconstrained,
        window=window,
        pictures=tuple(features.picture(each.weights, problem, lab_input.view) for each in (l2, l1)),
        note=note + problem.sample_note,
    )
