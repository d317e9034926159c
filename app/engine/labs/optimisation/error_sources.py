"""Approximation, estimation and optimisation error. The losses are exact, and only the training sets are random."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ...base.arrays import Floats
from ...base.parameters import Parameter
from ...runtime.work import Progress, Work, as_work, run_as_part
from ...scene.readout import Reading
from ...solvers import Budget
from ...solvers.iterates import weights_of
from ...solvers.pegasos import SOLVER as PEGASOS
from ..lab import Lab, LabInput, LabResult
from .best_lambda import LAMBDAS, BestLambdaResult
from .extra_points import seed_parameter
from .objective import linear_problem, run_solver, solve_exactly
from .two_gaussians import approximation_error, draw_sample, expected_loss

SOURCES = ("approximation", "estimation", "optimisation")
GRIDS = {
    "lambda": (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0),
    "size": (10, 20, 50, 100, 200, 500, 1000),
    "iterations": (10, 30, 100, 300, 1000, 3000, 10_000, 30_000, 100_000),
}
_MAX_CACHED_LOSSES = 20_000
_ADVICE = {
    "approximation": "Only a smaller λ lowers it.",
    "estimation": "More points or a larger λ lower it, but more iterations do not.",
    "optimisation": "More iterations or a larger λ lower it.",
}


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
            Reading(
                "Approximation", f"{means[0]:.3f}", "The expected loss of the regularised optimum on unlimited data."
            ),
            Reading("Estimation", texts[1], "The extra loss of the exact optimum on a finite training set."),
            Reading("Optimisation", texts[2], "The extra loss from stopping PEGASOS after T iterations."),
            Reading("Total", texts[3], "The expected hinge loss of PEGASOS's result."),
        ]

    def conclusion(self) -> str:
        draws = self.draws
        avoidable = draws.mean(axis=0)[:3] - (self.least_loss, 0, 0)
        largest = SOURCES[int(avoidable.argmax())]
        count = f"{len(draws)}" if len(draws) == self.wanted_draws else f"{len(draws)} of {self.wanted_draws}"
        negative = ""
        if round(draws[:, 2].mean(), 3) < 0:
            negative = " The optimisation error is negative: early stopping generalises better than the exact optimum."
        return (
            f"The largest avoidable part is the {largest} error. {_ADVICE[largest]} "
            f"Figures are means ± one standard deviation over {count} training sets.{negative}"
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class _Losses:
    """Expected losses on the lab's training sets. Each is computed once."""

    dimension: int
    seed: int
    known: dict[Any, float]  # its keys hold all that a loss depends on

    def of_population_optimum(self, regularisation: float) -> float:
        if regularisation not in self.known:
            self.known[regularisation] = approximation_error(regularisation)
        return self.known[regularisation]

    def of_solution(self, draw: int, regularisation: float, size: int, iterations: int | None = None) -> Work[float]:
        """Of PEGASOS's result after so many iterations, or with None of the exact optimum."""
        sample = size, self.dimension, self.seed, draw
        if (key := (regularisation, sample, iterations)) not in self.known:
            problem = linear_problem(*draw_sample(*sample), regularisation)
            if iterations is None:
                solution = yield from solve_exactly(problem)
            else:
                for solution in run_solver(PEGASOS.name, problem, Budget(max_iter=iterations, seed=draw)):  # noqa: B007
                    yield Progress()
            self.known[key] = expected_loss(weights_of(problem, solution))
        return self.known[key]

    def of_all_three(self, draw: int, settings: dict[str, Any]) -> Work[list[float]]:
        regularisation, size, iterations = (settings[name] for name in GRIDS)
        exact = yield from self.of_solution(draw, regularisation, size)
        early = yield from self.of_solution(draw, regularisation, size, iterations)
        return [self.of_population_optimum(regularisation), exact, early]


def _find_best_lambdas(source: _Losses, count: int) -> Work[BestLambdaResult]:
    sizes = np.array(GRIDS["size"], dtype=np.float64)
    losses = np.empty((count, len(sizes), len(LAMBDAS)))

    def result(draws: int) -> BestLambdaResult:
        return BestLambdaResult(sizes=sizes, losses=losses[:draws].mean(axis=0), draws=draws)

    for draw, row, column in np.ndindex(losses.shape):
        work = source.of_solution(draw, LAMBDAS[column], int(sizes[row]))
        losses[draw, row, column] = yield from run_as_part(work, draw, count, partial(result, draw) if draw else None)
    return result(count)


def _split_errors(lab_input: LabInput, source: _Losses) -> Work[ErrorSourcesResult]:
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
                work = source.of_all_three(draw, chosen | {name: value})
                losses[name][draw, index] = yield from run_as_part(work, draw, count, preview)
    return result(count)


def compute(lab_input: LabInput) -> Work[LabResult]:
    known = yield from lab_input.remembered("losses", None, partial(as_work, dict))
    if len(known) > _MAX_CACHED_LOSSES:
        known.clear()
    source = _Losses(dimension=lab_input["dimension"], seed=lab_input["seed"], known=known)
    if lab_input["page"] == "best-lambda":
        return (yield from _find_best_lambdas(source, lab_input["draws"]))
    return (yield from _split_errors(lab_input, source))


LAB = Lab(
    name="error-sources",
    title="Error sources",
    group="Optimisation",
    order=52,
    summary="The expected loss ℓ has three sources: the regulariser, finite data and early stopping.",
    formula=r"\ell(w_T) = \underbrace{\ell(w^*_\lambda)}_{\text{approximation}} + "
    r"\underbrace{\ell(w_\lambda) - \ell(w^*_\lambda)}_{\text{estimation}} + "
    r"\underbrace{\ell(w_T) - \ell(w_\lambda)}_{\text{optimisation}}"
    r"\qquad \begin{array}{l} w^*_\lambda,\ w_\lambda:\ \text{the optima on unlimited data and on}\ m\ \text{points} \\"
    r"w_T:\ \text{PEGASOS after}\ T\ \text{iterations} \end{array}",
    compute=compute,
    example=None,
    parameters=(
        Parameter(
            name="lambda",
            title="λ",
            help="The objective is λ‖w‖² + mean hinge loss.",
            kind="number",
            default=0.03,
            low=1e-4,
            high=100,
            slider=(1e-3, 3),
            logarithmic=True,
        ),
        Parameter(
            name="size",
            title="Points m",
            help="The size of each training set.",
            kind="integer",
            default=40,
            low=2,
            high=5000,
            slider=(10, 1000),
            logarithmic=True,
        ),
        Parameter(
            name="iterations",
            title="Iterations T",
            help="The number of iterations after which PEGASOS is stopped.",
            kind="integer",
            default=50,
            low=1,
            high=10**6,
            slider=(10, 10**5),
            logarithmic=True,
        ),
        Parameter(
            name="dimension",
            title="Dimension",
            help="The number of features. Only the first separates the classes, and the others are noise.",
            kind="integer",
            default=10,
            low=1,
            high=100,
            slider=(1, 50),
        ),
        Parameter(
            name="draws",
            title="Training sets",
            help="The number of training sets to average over.",
            kind="integer",
            default=20,
            low=2,
            high=200,
            slider=(5, 50),
        ),
        seed_parameter(default=0),
        Parameter(
            name="page",
            title="Experiment",
            help="Split the loss into its sources, or find the best λ for each training set size.",
            kind="choice",
            default="sources",
            choices={"sources": "The three sources", "best-lambda": "The best λ"},
        ),
    ),
)
