"""More data, less work (Shalev-Shwartz and Srebro 2008): PEGASOS's iterations to a fixed test error.

x ~ N(0, I / d), and y = sign(x_1), flipped with probability `noise`. So the true error of w follows from its angle
to the first axis, and no test sample is needed.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from ...base.arrays import Floats
from ...base.formatting import format_number, format_percent
from ...base.parameters import Parameter
from ...runtime.work import Progress, Work, run_as_part
from ...scene.readout import Reading
from ...solvers.iterates import weights_of
from ...solvers.pegasos import SOLVER as PEGASOS
from ...solvers.stepping import SteppingBudget, next_pause
from ..lab import Lab, LabInput, LabResult
from .extra_points import seed_parameter
from .objective import linear_problem, run_solver, solve_exactly

SIZES = (25, 50, 100, 200, 300, 400, 600, 1000, 2000, 4000, 10_000)
LAMBDAS = (0.001, 0.003, 0.01, 0.03, 0.1)  # the paper's, which are twice ours
DRAWS = 20
HORIZON = 40_000
_GROWTH = 0.1


def true_error(w: Floats, noise: float) -> Floats:
    """Return the error on the distribution for each row of `w`. A w of zero has the error of guessing."""
    angle = np.arctan2(np.linalg.norm(w[..., 1:], axis=-1), w[..., 0])
    return np.where(w.any(axis=-1), noise + (1 - 2 * noise) * angle / np.pi, 0.5)


def draw_sample(size: int, dimension: int, noise: float, seed: int, draw: int) -> tuple[Floats, Floats]:
    """Draw a training set. A larger sample of the same draw begins with the smaller one."""
    random = np.random.default_rng([seed, draw, 1])
    flipped = random.random(SIZES[-1])[:size] < noise
    X = random.standard_normal((size, dimension)) / math.sqrt(dimension)
    return X, np.where((X[:, 0] > 0) != flipped, 1.0, -1.0)


def list_checkpoints() -> list[int]:
    """Return the iterations at which the error is measured."""
    checkpoints, budget = [1], SteppingBudget(growth=_GROWTH)
    while checkpoints[-1] < HORIZON:
        checkpoints.append(min(next_pause(budget, checkpoints[-1]), HORIZON))
    return checkpoints


def measure_learning_curves(size: int, dimension: int, noise: float, seed: int) -> Work[Floats]:
    """The mean true error of PEGASOS's latest iterate, for each lambda and checkpoint."""
    checkpoints = list_checkpoints()
    errors = np.zeros((len(LAMBDAS), len(checkpoints)))
    for draw in range(DRAWS):
        X, y = draw_sample(size, dimension, noise, seed, draw)
        budget = SteppingBudget(max_iter=HORIZON, seed=seed * DRAWS + draw, growth=_GROWTH, averaged=False)
        for row, regularisation in zip(errors, LAMBDAS, strict=True):
            problem = linear_problem(X, y, regularisation / 2)
            path = {each.iterations: weights_of(problem, each) for each in run_solver(PEGASOS.name, problem, budget)}
            row += true_error(np.array([path[checkpoint] for checkpoint in checkpoints]), noise) / DRAWS
            yield Progress(draw / DRAWS)
    return errors


def limiting_error(size: int, dimension: int, noise: float, seed: int) -> Work[float]:
    """Where unlimited work would end: the mean true error of the exact optimum, at the best lambda."""
    errors = np.zeros(len(LAMBDAS))
    for draw in range(DRAWS):
        X, y = draw_sample(size, dimension, noise, seed, draw)
        for index, regularisation in enumerate(LAMBDAS):
            problem = linear_problem(X, y, regularisation / 2)
            optimum = yield from run_as_part(solve_exactly(problem, 1e-3), draw, DRAWS)
            errors[index] += true_error(weights_of(problem, optimum), noise) / DRAWS
    return float(errors.min())


def settling_time(checkpoints: Floats, errors: Floats, target: float) -> float:
    """The iterations after which `errors` stays under `target`, between two checkpoints; infinite if it does not."""
    above = np.flatnonzero(errors >= target)
    if not len(above):
        return float(checkpoints[0])
    if above[-1] == len(errors) - 1:
        return math.inf
    pair = [above[-1] + 1, above[-1]]
    return float(np.interp(target, errors[pair], checkpoints[pair]))


def predict_iterations(sizes: Floats, floor: float, wall: float) -> Floats:
    """T = floor / (1 - sqrt(wall / m))^2, which is 1 / (e / |w0| - c / sqrt(m))^2 with other constants."""
    return np.asarray(floor / np.square(1 - np.sqrt(wall / sizes)), dtype=np.float64)


def fit_shape(sizes: Floats, iterations: Floats) -> tuple[float, float] | None:
    """Fit the floor and the wall of `predict_iterations`, by least squares on log T.

    The floor is T with unlimited data. The wall is the size below which no T is enough.
    """
    reached = np.isfinite(iterations)
    if np.count_nonzero(reached) < 3:
        return None
    walls = sizes[reached].min() * np.linspace(0, 1, 2001)[:-1, None] ** 2
    residuals = np.log(iterations[reached] * np.square(1 - np.sqrt(walls / sizes[reached])))
    best = int(residuals.var(axis=1).argmin())
    return math.exp(residuals[best].mean()), float(walls[best, 0])


@dataclass(frozen=True, eq=False, kw_only=True)
class MoreDataResult(LabResult):
    """PEGASOS's learning curves at each training set size, and its iterations to the target error."""

    sizes: Floats  # those measured so far, rising
    checkpoints: Floats
    errors: Floats  # (sizes, lambdas, pauses)
    target: float
    noise: float
    bounded_up_to: float | None = None  # the largest size at which the exact optimum misses the target too
    finished: bool = False

    @cached_property
    def _times(self) -> Floats:
        return np.array(
            [[settling_time(self.checkpoints, curve, self.target) for curve in size] for size in self.errors]
        )

    @property
    def iterations(self) -> Floats:
        return np.asarray(self._times.min(axis=1))

    @property
    def best_lambdas(self) -> list[int]:
        """For each size, the index of the quickest lambda, or where none arrives of the one that ends lowest."""
        ends = self.errors[..., -1].argmin(axis=1)
        return [int(index) for index in np.where(np.isfinite(self.iterations), self._times.argmin(axis=1), ends)]

    @property
    def curves(self) -> Floats:
        return self.errors[np.arange(len(self.sizes)), self.best_lambdas]

    @cached_property
    def fitted_constants(self) -> tuple[float, float] | None:
        return fit_shape(self.sizes, self.iterations)

    def fitted_curve(self) -> Floats:
        """Rows of (m, T)."""
        if self.fitted_constants is None:
            return np.empty((0, 2))
        sizes = np.geomspace(max(1.02 * self.fitted_constants[1], SIZES[0] / 2), 2 * SIZES[-1], 200)
        return np.column_stack([sizes, predict_iterations(sizes, *self.fitted_constants)])

    def numbers(self) -> dict[str, Any]:
        floor, wall = self.fitted_constants or (None, None)
        return {
            "sizes": self.sizes.astype(np.int64),
            "iterations": [round(count) if count < math.inf else None for count in self.iterations],
            "lambdas": [LAMBDAS[index] for index in self.best_lambdas],
            "final_errors": self.curves[:, -1],
            "data_bounded_up_to": self.bounded_up_to and int(self.bounded_up_to),
            "fitted_floor": floor,
            "fitted_wall": wall,
        }

    def readings(self) -> list[Reading]:
        reached, bounded = np.flatnonzero(np.isfinite(self.iterations)), self.bounded_up_to
        readings = [
            Reading(f"{self.sizes[k]:,.0f} points", f"{self.iterations[k]:,.0f} iterations", "PEGASOS's iterations T.")
            for k in sorted({*reached[:1], *reached[-1:]})
        ]
        limit = "not observed" if bounded is None else f"up to {bounded:,.0f} points"
        if self.finished:
            readings.append(Reading("Data-bounded", limit, "At these sizes, even the exact optimum misses the target."))
        if self.fitted_constants is not None:
            floor, wall = (format_number(float(f"{value:.2g}")) for value in self.fitted_constants)
            help_text = "The theory gives the shape of the curve. Its two constants are fitted."
            readings.append(Reading("Fitted curve", f"T = {floor} / (1 − √({wall}/m))²", help_text))
        return readings

    def conclusion(self) -> str:
        reached = np.flatnonzero(np.isfinite(self.iterations))
        method = f"The test error is a mean over {DRAWS} training sets, at the best of {len(LAMBDAS)} values of λ."
        if self.target <= self.noise:
            noise = format_percent(self.noise)
            return f"No classifier has an error under the noise, {noise}. Raise the target, or lower the noise."
        if not self.finished:
            doing = "Measuring the training sets" if len(self.sizes) < len(SIZES) else "Solving exactly"
            return f"{doing}… {method}"
        if not len(reached):
            return f"No size reached the target in {HORIZON:,} iterations. Raise the target, or lower the dimension."
        first, last = reached[[0, -1]]
        saving = self.iterations[first] / self.iterations[last]
        if first == last:
            return f"Only {self.sizes[first]:,.0f} points reached the target. Raise it to compare sizes. {method}"
        if saving < 1.5:
            return f"At these settings more data saves little or no work. {method}"
        growth = format_number(self.sizes[last] / self.sizes[first], 2)
        return (
            f"With {growth} times the data, PEGASOS needs {format_number(saving, 2)} "
            "times fewer iterations: less estimation error allows more optimisation error. "
            f"{method}"
        )


def compute(lab_input: LabInput) -> Work[LabResult]:
    experiment = lab_input["dimension"], lab_input["noise"], lab_input["seed"]
    checkpoints, measured = np.array(list_checkpoints(), dtype=np.float64), list[Floats]()

    def result() -> MoreDataResult:
        sizes = np.array(SIZES[-len(measured) :], dtype=np.float64)
        return MoreDataResult(
            sizes=sizes,
            checkpoints=checkpoints,
            errors=np.array(measured),
            target=lab_input["target"],
            noise=lab_input["noise"],
        )

    for index, size in enumerate(reversed(SIZES)):
        work = lab_input.remembered(f"size {size}", experiment, partial(measure_learning_curves, size, *experiment))
        measured.insert(0, (yield from run_as_part(work, index, len(SIZES) + 1, result if measured else None)))

    # A size that missed the target may only have run out of iterations.
    curve = result()
    # The regime takes in all smaller sizes, so it ends before the first one that reached the target.
    for size in map(int, curve.sizes[np.logical_and.accumulate(np.isinf(curve.iterations))][::-1]):
        work = lab_input.remembered(f"limit {size}", experiment, partial(limiting_error, size, *experiment))
        if (
            curve.target <= curve.noise
            or (yield from run_as_part(work, len(SIZES), len(SIZES) + 1, result)) >= curve.target
        ):
            return replace(curve, bounded_up_to=size, finished=True)
    return replace(curve, finished=True)


LAB = Lab(
    name="more-data",
    title="More data",
    group="Optimisation",
    order=53,
    summary="To reach a fixed test error, a larger training set needs fewer iterations.",
    formula=r"T(m; \varepsilon) = O(1 / (\varepsilon / \|w_0\| - c / \sqrt{m})^2)"
    r"\quad\text{iterations to come within}\ \varepsilon\ \text{of the loss of a good predictor}\ w_0",
    compute=compute,
    example=None,
    parameters=(
        Parameter(
            name="target",
            title="Target error",
            help="The test error to reach.",
            kind="number",
            default=0.12,
            low=0.001,
            high=0.49,
            slider=(0.02, 0.3),
        ),
        Parameter(
            name="noise",
            title="Label noise",
            help="The probability that a label is flipped. It is the Bayes error.",
            kind="number",
            default=0.05,
            low=0,
            high=0.4,
            slider=(0, 0.2),
        ),
        Parameter(
            name="dimension",
            title="Dimension",
            help="The number of features.",
            kind="integer",
            default=20,
            low=2,
            high=200,
            slider=(2, 100),
            logarithmic=True,
        ),
        seed_parameter(default=1),
    ),
)
