"""Approximation, estimation and optimisation error, on a distribution whose expected hinge loss has a closed form.

The classes are equally likely, and x ~ N(y mu, I) with mu along the first axis. So y w.x is normal, with mean
w.mu and standard deviation |w|. Only the training samples are random.
"""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ...base.arrays import Floats
from ...base.parameters import Parameter
from ...runtime.work import Progress, Work, run_as_part
from ...scene.readout import Reading
from ...solvers import Budget
from ...solvers.iterates import weights_of
from ...solvers.pegasos import SOLVER as PEGASOS
from ..lab import Lab, LabInput, LabResult
from .objective import linear_problem, run_solver, solve_exactly

SEPARATION = 1.5  # |mu|
SOURCES = ("approximation", "estimation", "optimisation")
GRIDS = {
    "lambda": (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0),
    "size": (10, 20, 50, 100, 200, 500, 1000),
    "iterations": (10, 30, 100, 300, 1000, 3000, 10_000, 30_000, 100_000),
}
_MAX_CACHED_LOSSES = 20_000
_ADVICE = {
    "approximation": "Only a smaller λ can lower it, and never past the least possible loss.",
    "estimation": "More points would lower it, or a larger λ. More iterations would not.",
    "optimisation": "More iterations would lower it, or a larger λ.",
}


def _hinge_of_normal(mean: float, deviation: float) -> float:
    """E max(0, 1 - Z) for a normal Z."""
    if not deviation:
        return max(0.0, 1 - mean)
    z = (1 - mean) / deviation
    return (1 - mean) * math.erfc(-z / math.sqrt(2)) / 2 + deviation * math.exp(-z * z / 2) / math.sqrt(2 * math.pi)


def expected_loss(w: Floats) -> float:
    """Return the expected hinge loss of w on the distribution."""
    return _hinge_of_normal(SEPARATION * float(w[0]), float(np.linalg.norm(w)))


def ideal_length(regularisation: float) -> float:
    """|w| of the best regularised predictor. It lies along mu, since any other part adds variance and length."""
    from scipy.optimize import minimize_scalar

    def risk(length: float) -> float:
        return regularisation * length**2 + _hinge_of_normal(SEPARATION * length, length)

    return float(minimize_scalar(risk, bounds=(0, 10), method="bounded", options={"xatol": 1e-12}).x)


def approximation_error(regularisation: float) -> float:
    """Return the expected loss of the best regularised predictor."""
    return expected_loss(np.array([ideal_length(regularisation)]))


def draw_sample(size: int, dimension: int, seed: int, draw: int) -> tuple[Floats, Floats]:
    """Draw a training set. A larger sample of the same draw begins with the smaller one."""
    numbers = np.random.default_rng([seed, draw]).standard_normal((size, dimension + 1))
    X, y = numbers[:, 1:].copy(), np.where(numbers[:, 0] < 0, -1.0, 1.0)
    X[:, 0] += SEPARATION * y
    return X, y


@dataclass(frozen=True, eq=False)
class ErrorCurve:
    """The expected losses as one setting varies, and the others are held."""

    values: Floats
    losses: Floats  # (draws, values, 3): of the best regularised predictor, the sample's optimum and the iterate

    @property
    def errors(self) -> Floats:
        """The three sources, in the same shape."""
        return np.diff(self.losses, axis=-1, prepend=0.0)

    @property
    def levels(self) -> Floats:
        """The three losses, averaged over the draws."""
        return np.asarray(self.losses.mean(axis=0))

    def bands(self) -> tuple[Floats, Floats]:
        """`values` and `levels`, with a row added wherever two levels cross on a logarithmic axis.

        Between neighbouring rows, each mean error then keeps one sign.
        """
        logs, levels = np.log(self.values), self.levels
        errors = np.diff(levels, axis=1)
        rows, sources = np.nonzero(errors[:-1] * errors[1:] < 0)
        before, after = errors[rows, sources], errors[rows + 1, sources]
        refined = np.union1d(logs, logs[rows] + np.diff(logs)[rows] * before / (before - after))
        return np.exp(refined), np.column_stack([np.interp(refined, logs, level) for level in levels.T])

    @property
    def spread(self) -> Floats:
        return np.asarray(self.losses.std(axis=0))


@dataclass(frozen=True, eq=False, kw_only=True)
class ErrorSourcesResult(LabResult):
    """The three sources of error at the chosen settings, and along each setting."""

    chosen: dict[str, float]
    curves: dict[str, ErrorCurve]
    least_loss: float  # the least expected loss of any w
    wanted_draws: int

    @property
    def draws(self) -> Floats:
        """At the chosen settings, a row for each draw: the three errors, and the total."""
        curve = self.curves["lambda"]
        index = int(np.searchsorted(curve.values, self.chosen["lambda"]))
        return np.column_stack([curve.errors[:, index], curve.losses[:, index, -1]])

    def numbers(self) -> dict[str, Any]:
        def summary(draws: Floats) -> dict[str, Any]:
            names = enumerate((*SOURCES, "total"))
            return {
                name: {"mean": draws[..., k].mean(axis=0), "spread": draws[..., k].std(axis=0)} for k, name in names
            }

        curves = {
            name: {"values": curve.values, **summary(np.concatenate([curve.errors, curve.losses[..., -1:]], axis=-1))}
            for name, curve in self.curves.items()
        }
        return {**summary(self.draws), "least_loss": self.least_loss, "curves": curves}

    def readings(self) -> list[Reading]:
        means, spreads = self.draws.mean(axis=0), self.draws.std(axis=0)
        texts = [
            f"{round(mean, 3) + 0.0:.3f} ± {spread:.3f}".replace("-", "−")
            for mean, spread in zip(means, spreads, strict=True)
        ]
        return [
            Reading("Approximation", f"{means[0]:.3f}", "The loss of the best regularised w for the distribution."),
            Reading("Estimation", texts[1], "What the sample's exact optimum adds to that."),
            Reading("Optimisation", texts[2], "What stopping PEGASOS early adds to that."),
            Reading("Total", texts[3], "The expected hinge loss of PEGASOS's answer."),
        ]

    def conclusion(self) -> str:
        draws = self.draws
        avoidable = draws.mean(axis=0)[:3] - (self.least_loss, 0, 0)
        largest = SOURCES[int(avoidable.argmax())]
        count = f"{len(draws)}" if len(draws) == self.wanted_draws else f"{len(draws)} of {self.wanted_draws}"
        negative = " The last two errors can be negative on a lucky sample." if (draws < 0).any() else ""
        if round(draws[:, 2].mean(), 3) < 0:
            negative = " Optimisation error is negative: the unfinished w generalises better than the sample's optimum."
        return (
            f"The largest avoidable part of the loss is {largest} error. {_ADVICE[largest]} "
            f"The figures are means ± one standard deviation over {count} samples from two Gaussians.{negative}"
        )


def _measure_losses(lab_input: LabInput, draw: int, settings: dict[str, Any]) -> Work[list[float]]:
    """Return the expected losses of the best regularised predictor, the sample's optimum and PEGASOS's iterate."""
    regularisation, size, iterations = (settings[name] for name in GRIDS)
    cache = lab_input.cached_dict("losses", None)  # its keys hold all that a loss depends on
    if len(cache) > _MAX_CACHED_LOSSES:
        cache.clear()
    sample = size, lab_input["dimension"], lab_input["seed"], draw
    ideal, exact, early = keys = regularisation, (regularisation, sample), (regularisation, sample, iterations)
    if ideal not in cache:
        cache[ideal] = approximation_error(regularisation)
    if exact not in cache or early not in cache:
        problem = linear_problem(*draw_sample(*sample), regularisation)
        if exact not in cache:
            cache[exact] = expected_loss(weights_of(problem, (yield from solve_exactly(problem))))
        for iterate in run_solver(PEGASOS.name, problem, Budget(max_iter=iterations, seed=draw)):  # noqa: B007
            yield Progress()
        cache[early] = expected_loss(weights_of(problem, iterate))
    return [cache[key] for key in keys]


def compute(lab_input: LabInput) -> Work[LabResult]:
    chosen, count = {name: lab_input[name] for name in GRIDS}, lab_input["draws"]
    grids = {name: sorted({*grid, chosen[name]}) for name, grid in GRIDS.items()}
    losses = {name: np.empty((count, len(grid), 3)) for name, grid in grids.items()}
    least_loss = approximation_error(0.0)

    def result(draws: int) -> ErrorSourcesResult:
        curves = {
            name: ErrorCurve(np.array(grid, dtype=np.float64), losses[name][:draws]) for name, grid in grids.items()
        }
        return ErrorSourcesResult(chosen=chosen, curves=curves, least_loss=least_loss, wanted_draws=count)

    for draw in range(count):
        preview = partial(result, draw) if draw > 1 else None
        for name, grid in grids.items():
            for index, value in enumerate(grid):
                work = _measure_losses(lab_input, draw, chosen | {name: value})
                losses[name][draw, index] = yield from run_as_part(work, draw, count, preview)
    return result(count)


LAB = Lab(
    name="error-sources",
    title="Error sources",
    group="Optimisation",
    order=52,
    summary="The expected loss has three sources: the regulariser, the finite sample, and stopping the solver early.",
    compute=compute,
    example=None,
    parameters=(
        Parameter(
            "lambda",
            "λ",
            "The objective is λ‖w‖² + mean hinge loss.",
            "number",
            0.03,
            1e-4,
            100,
            slider=(1e-3, 3),
            logarithmic=True,
        ),
        Parameter(
            "size",
            "Points",
            "The size of a training sample.",
            "integer",
            40,
            2,
            5000,
            slider=(10, 1000),
            logarithmic=True,
        ),
        Parameter(
            "iterations",
            "Iterations",
            "The steps that PEGASOS may take.",
            "integer",
            50,
            1,
            10**6,
            slider=(10, 10**5),
            logarithmic=True,
        ),
        Parameter(
            "dimension",
            "Dimension",
            "Only the first feature tells the classes apart. The others are noise.",
            "integer",
            10,
            1,
            100,
            slider=(1, 50),
        ),
        Parameter("draws", "Draws", "How many samples to average over.", "integer", 20, 2, 200, slider=(5, 50)),
        Parameter("seed", "Seed", "Another seed gives other samples.", "integer", 0, 0, 2**32 - 1, slider=(0, 20)),
    ),
)
