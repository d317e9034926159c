"""Least squares on nearly collinear features, and how a ridge penalty steadies it.

Ridge regression minimises λ |w|^2 + mean (y - w . x - b)^2, so that w = (X'X + m λ I)^-1 X'y with X and y centred.
The singular values of X give w for every λ at once.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...base.arrays import EPSILON, Floats
from ...base.formatting import format_number
from ...base.parameters import Parameter
from ...document.create import from_points
from ...document.document import Document
from ...losses.squared import SQUARED
from ...runtime.work import Progress, Work
from ...scene.field import join_lines
from ...scene.readout import Reading
from ..common.model_picture import inputs_along
from ..common.notes import threshold_note
from ..lab import Lab, LabInput, LabResult, UnsuitablePoints
from .problem import FACTOR, LAMBDA_FORM, RegularisedProblem, lambda_grid, nearest_factor

_MAX_POINTS, _MAX_FEATURES = 2000, 100
_DRAWN_FITS = 40
_STEPS = 41


@dataclass(frozen=True, eq=False, kw_only=True)
class RidgeSolution:
    """The ridge fit of one sample, for every λ at once."""

    middle: Floats
    target_mean: float
    directions: Floats  # the eigenvectors of X'X, as rows, from the best determined down
    eigenvalues: Floats  # of X'X / m; 0 for those that are lost in rounding
    moments: Floats  # X'y / m along each direction

    @classmethod
    def of(cls, X: Floats, y: Floats, biased: bool) -> "RidgeSolution":
        middle, target_mean = X.mean(axis=0) * biased, float(y.mean()) * biased
        left, singular, directions = np.linalg.svd((X - middle) / math.sqrt(len(y)), full_matrices=False)
        singular[singular <= 8 * EPSILON * max(singular[0] * max(X.shape), float(np.abs(middle).max()))] = 0.0
        return cls(
            middle=middle,
            target_mean=target_mean,
            directions=directions,
            eigenvalues=singular**2,
            moments=singular * ((y - target_mean) @ left) / math.sqrt(len(y)),
        )

    def weights(self, lam: float) -> Floats:
        """At λ = 0, the shortest of the least-squares solutions."""
        return self.moments / np.where(self.eigenvalues > 0, self.eigenvalues + lam, 1.0) @ self.directions

    def bias(self, lam: float) -> float:
        return self.target_mean - float(self.middle @ self.weights(lam))

    def condition(self, lam: float) -> float:
        least = lam + (float(self.eigenvalues[-1]) if len(self.eigenvalues) == len(self.middle) else 0.0)
        return (float(self.eigenvalues[0]) + lam) / least if least else math.inf


@dataclass(frozen=True, eq=False)
class BootstrapFits:
    """The resampled fits at one λ."""

    weights: Floats
    biases: Floats

    @classmethod
    def of(cls, ridges: Sequence[RidgeSolution], lam: float) -> "BootstrapFits":
        return cls(np.array([ridge.weights(lam) for ridge in ridges]), np.array([ridge.bias(lam) for ridge in ridges]))

    @property
    def spread(self) -> float:
        """The root mean squared distance of the w from their mean."""
        return math.sqrt(float(self.weights.var(axis=0).sum()))


@dataclass(frozen=True, eq=False, kw_only=True)
class IllPosedResult(LabResult):
    """Least squares beside ridge regression, on all the points and on bootstrap samples."""

    lam: float
    base: float  # the workbench's λ
    factors: tuple[float, ...]  # 0, and then one for each of `lambdas`
    lambdas: Floats
    conditions: Floats
    spreads: Floats
    condition: tuple[float, float]  # each pair is without the penalty, and with it
    spread: tuple[float, float]
    rmse: tuple[float, float]
    weights: Floats
    bias: float
    axis_names: tuple[str, str]
    clouds: tuple[Floats, Floats]  # in the plane of `axis_names`
    centre: Floats
    bootstrap_lines: tuple[Floats, Floats]  # the resampled fits, as lines in the plane
    line: Floats
    scaled: bool  # w is that of other features than the user's
    subject: str
    note: str

    @property
    def true_plane(self) -> bool:
        """Whether the clouds are w itself, and not a projection."""
        return len(self.weights) == 2

    @property
    def extent(self) -> Floats:
        return np.concatenate([*self.clouds, np.zeros((1, 2))])

    def factor_at(self, lam: float) -> float:
        return nearest_factor(self.factors[1:], lam / self.base)

    def sequence_unit(self) -> float:
        return self.base

    def sequence_values(self) -> Sequence[Any]:
        return self.factors

    def numbers(self) -> dict[str, Any]:
        return {
            "lambda": self.lam,
            "weights": self.weights,
            "intercept": self.bias,
            "scaled": self.scaled,
            "condition": self.condition[0],
            "ridge_condition": self.condition[1],
            "spread": self.spread[0],
            "ridge_spread": self.spread[1],
        }

    def readings(self) -> list[Reading]:
        def change(pair: tuple[float, float]) -> str:
            return " → ".join(format_number(float(f"{value:.3g}"), 3) for value in (pair if self.lam else pair[:1]))

        both = "at λ = 0, and then at the λ shown."
        return [
            Reading("λ", format_number(self.lam, 3), f"In {LAMBDA_FORM}, where the loss is the squared error."),
            Reading("Condition number", change(self.condition), f"Of XᵀX + mλI, for m points: {both}"),
            Reading(
                "Spread of scaled w" if self.scaled else "Spread of w",
                change(self.spread),
                f"The root mean squared distance of the bootstrap estimates from their mean: {both}",
            ),
            Reading("Training RMSE", change(self.rmse), f"Of the fit to all the points: {both}"),
        ]

    def conclusion(self) -> str:
        state = "well-conditioned: its condition number is at most 100"
        if math.isinf(self.condition[0]):
            state = "singular: many w fit equally well, and λ = 0 shows the one of least norm"
        elif self.condition[0] > 100:
            state = "ill-conditioned: the data hardly determine w in one direction"
        return f"XᵀX is {state}. {self.subject}{self.note}"


def _features(problem: RegularisedProblem, degree: int) -> Callable[[Floats], Floats]:
    """The scaled columns; or where there is only one, its powers, with the points' span mapped to [-1, 1]."""
    X, scaling = problem.sample.X, problem.sample.scaling
    assert scaling is not None
    if X.shape[1] > _MAX_FEATURES:
        raise UnsuitablePoints(f"This lab takes at most {_MAX_FEATURES} features. Train on the drawn columns alone.")
    if X.shape[1] > 1:
        return scaling.apply
    middle, half = float(X.min() + X.max()) / 2, float(np.ptp(X)) / 2 or 1.0
    return lambda inputs: np.clip((inputs - middle) / half, -1e6, 1e6) ** np.arange(1, degree + 1)


def _fit_resamples(X: Floats, y: Floats, problem: RegularisedProblem, count: int) -> Work[list[RidgeSolution]]:
    """The whole sample's fits, and then those of each bootstrap sample."""
    random, biased = np.random.default_rng(problem.settings.random_state), problem.settings.fit_intercept
    ridges = [RidgeSolution.of(X, y, biased)]
    for index in range(count):
        if index % (1 + 20_000 // X.size) == 0:
            yield Progress(index / count)
        rows = random.integers(len(y), size=len(y))
        ridges.append(RidgeSolution.of(X[rows], y[rows], biased))
    return ridges


def _sweep_lambda(
    X: Floats, y: Floats, problem: RegularisedProblem, count: int
) -> Work[tuple[list[RidgeSolution], Floats, Floats]]:
    ridges = yield from _fit_resamples(X, y, problem, count)
    found = ridges[0].eigenvalues[ridges[0].eigenvalues > 0]
    if not len(found):
        raise UnsuitablePoints("The features are the same at every point, so there is nothing to fit. Move some.")
    lambdas = lambda_grid(max(found[-1] / 100, found[0] * 1e-16), found[0] * 10, _STEPS)[::-1]
    spreads = np.empty(len(lambdas))
    for index, lam in enumerate(lambdas.tolist()):
        spreads[index] = math.sqrt(float(np.var([ridge.weights(lam) for ridge in ridges[1:]], axis=0).sum()))
        yield Progress(1.0)
    return ridges, lambdas, spreads


def _plane_lines(lab_input: LabInput, features: Callable[[Floats], Floats], cloud: BootstrapFits) -> Floats:
    """Each fit's curve, or its boundary."""
    document, view = lab_input.document, lab_input.view
    weights, biases = cloud.weights[:_DRAWN_FITS], cloud.biases[:_DRAWN_FITS]
    if document.settings.task.is_regression or document.on_line:
        xs, height = view.grid(5.0)[0], view.top - view.bottom
        heights = features(inputs_along(document, xs)) @ weights.T + biases
        return join_lines([np.column_stack([xs, f]) for f in heights.T.clip(view.bottom - height, view.top + height)])
    corner, size = np.array([view.left, view.bottom]), np.array([view.right - view.left, view.top - view.bottom])
    f = features(document.inputs_at(corner + size * np.array([[0.5, 0.5], [1.5, 0.5], [0.5, 1.5]]))) @ weights.T
    lines = []
    for slope, middle in zip((f[1:] - f[0]).T, f[0] + biases, strict=True):
        if (length := float(np.hypot(*slope))) > abs(middle):  # or else the line is out of view
            foot, along = 0.5 - middle / length * slope / length, np.array([-slope[1], slope[0]]) / length
            lines.append(corner + size * np.array([foot - along, foot + along]))
    return join_lines(lines)


def _describe_design(problem: RegularisedProblem, degree: int | None) -> str:
    """Say what X and y of the formula hold. `degree` is the highest power of a single input."""
    centred = "centred " if problem.settings.fit_intercept else ""
    text = f"X holds the {centred}{'scaled ' if problem.scaled else ''}features"
    if degree is not None:
        text = f"X holds the first {degree} {centred}powers of the input, scaled to [−1, 1]"
    return f"{text}." if problem.task.is_regression else f"{text}, and y the labels ±1."


def compute(lab_input: LabInput) -> Work[LabResult]:
    """Fit the bootstrap samples, and compare them at λ = 0 and at the chosen λ."""
    problem = RegularisedProblem.of(lab_input, _MAX_POINTS)
    features, sample = _features(problem, lab_input["degree"]), problem.sample
    X, y = (
        features(sample.X),
        sample.y if problem.task.is_regression else np.where(sample.y == sample.y.max(), 1.0, -1.0),
    )
    key = lab_input.fingerprint(C=1.0), lab_input["degree"], lab_input["resamples"]
    ridges, lambdas, spreads = yield from lab_input.cached(
        "ridges", key, lambda: _sweep_lambda(X, y, problem, lab_input["resamples"])
    )
    whole = ridges[0]
    lam = float(np.clip(problem.lam * lab_input["factor"], 1e-200, 1e200)) if lab_input["factor"] else 0.0
    powers = sample.X.shape[1] == 1
    scaled = powers or problem.scaled
    unpenalised, penalised, fitted = (
        BootstrapFits.of(ridges[1:], 0.0),
        BootstrapFits.of(ridges[1:], lam),
        BootstrapFits.of([whole], lam),
    )
    suffix = " (scaled features)" if scaled else ""
    plane, names = np.eye(2), (f"w₁{suffix}", f"w₂{suffix}")
    if X.shape[1] > 2:
        plane = whole.directions[[np.flatnonzero(whole.eigenvalues)[-1], 0]].T
        plane, w = plane * np.sign(plane[0] + 1e-300), "Scaled w" if scaled else "w"
        names = f"{w}, least determined direction", f"{w}, best determined direction"

    def rmse(at: float) -> float:
        return math.sqrt(float(np.mean(np.square((X - whole.middle) @ whole.weights(at) + whole.target_mean - y))))

    return IllPosedResult(
        lam=lam,
        base=problem.lam,
        factors=(0.0, *(lambdas / problem.lam).tolist()),
        lambdas=lambdas,
        conditions=np.array([whole.condition(at) for at in lambdas]),
        spreads=spreads,
        condition=(whole.condition(0.0), whole.condition(lam)),
        spread=(unpenalised.spread, penalised.spread),
        rmse=(rmse(0.0), rmse(lam)),
        weights=fitted.weights[0],
        bias=float(fitted.biases[0]),
        axis_names=names,
        clouds=(unpenalised.weights @ plane, penalised.weights @ plane),
        centre=fitted.weights[0] @ plane,
        bootstrap_lines=(_plane_lines(lab_input, features, unpenalised), _plane_lines(lab_input, features, penalised)),
        line=_plane_lines(lab_input, features, fitted),
        scaled=scaled,
        subject=_describe_design(problem, lab_input["degree"] if powers else None),
        note=threshold_note(problem.document.settings) + problem.sample_note,
    )


def _example() -> Document:
    random, labels = np.random.default_rng(3), np.arange(40) % 2
    along = 1.6 * labels - 0.8 + 0.55 * random.standard_normal(40)
    points = along[:, None] + 0.05 * random.standard_normal((40, 2))
    return from_points(points, labels, kernel="linear", loss=SQUARED.name, C=0.25)


LAB = Lab(
    name="ill-posed",
    title="Ill-posed fits",
    group="Regularisation",
    order=31,
    summary="Nearly collinear features make least squares unstable. A ridge penalty stabilises it.",
    formula=r"\hat w=(X^\top X+m\lambda I)^{-1}X^\top y",
    compute=compute,
    example=_example,
    parameters=(
        replace(FACTOR, positive=False, low=0),
        Parameter(
            "resamples", "Resamples", "The number of bootstrap samples.", "integer", 100, 10, 500, slider=(10, 300)
        ),
        Parameter(
            "degree", "Degree", "A single input x gives the features x, x², …", "integer", 12, 2, 20, slider=(2, 20)
        ),
    ),
    sequence_option="factor",
    follows_view=True,
)
