"""The solvers that the optimisation labs show, and all that the labs need to know of each.

A solver of the registry that has no profile here is left out of these labs.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from ...base.arrays import Floats
from ...solvers import SOLVERS, Problem, ogd, pegasos, qp, smo
from ...solvers.stepping import NewtonStep, OnlineStep, PairStep, StepRule

_QUADRATIC_CHECKPOINTS = 4  # Newton's method has its rate only near the end


def _fit_sublinear_rate(power: float, t: Floats, logs: Floats) -> Floats:
    """Fit c / t^power, with the least c that bounds the later half of the run."""
    shape = -power * np.log(t)
    return np.asarray(shape + (logs - shape)[len(t) // 2 :].max(), dtype=np.float64)


def _fit_linear_rate(t: Floats, logs: Floats) -> Floats:
    """Fit a exp(-c t) through the highest checkpoint and the last."""
    return _line_to_last(t, logs, int(logs.argmax()))


def _fit_quadratic_rate(t: Floats, logs: Floats) -> Floats:
    """Fit a exp(-c 2^t) to the last few checkpoints."""
    return _line_to_last(2 ** (t - t[-1]), logs, max(int(logs.argmax()), len(t) - _QUADRATIC_CHECKPOINTS))


def _line_to_last(x: Floats, y: Floats, first: int) -> Floats:
    """Return the straight line from point `first` to the last point, with NaN before it."""
    line = np.full(len(x), np.nan)
    if first < len(x) - 1:
        line[first:] = np.interp(x[first:], x[[first, -1]], y[[first, -1]])
    return line


@dataclass(frozen=True, kw_only=True)
class SolverProfile:
    """What the labs say and assume about one solver, beyond what its `Solver` declares."""

    title: str  # short enough for a legend
    rate: str  # the theoretical suboptimality after t iterations
    fit_rate: Callable[[Floats, Floats], Floats]  # from iterations and log suboptimality, to the log of that rate
    size_exponent: float  # in the worst case, the time to an accuracy grows as m to this power
    step_type: type[PairStep | NewtonStep | OnlineStep]  # of its `Iterate.step`
    opening: str  # explains the state before the first step
    has_few_iterations: bool = False  # each is a checkpoint, and a run needs no limit on their number
    rounds_to_bounds: bool = False  # it ends by putting alphas on their bounds, and those iterates have no scores
    step_rule: Callable[[Problem], StepRule] | None = None  # an online solver's default
    worst_slope: float | None = None  # of log suboptimality against log t, where the rate is a power of t


_ZERO_START = "so f = 0 and every point has slack 1."

SOLVER_PROFILES = {
    smo.SOLVER.name: SolverProfile(
        title="SMO",
        rate="exp(−ct)",
        fit_rate=_fit_linear_rate,
        size_exponent=2,
        step_type=PairStep,
        opening=f"Every α is 0, {_ZERO_START}",
    ),
    qp.SOLVER.name: SolverProfile(
        title="Interior point",
        rate="exp(−c·2ᵗ)",
        fit_rate=_fit_quadratic_rate,
        size_exponent=3.5,
        step_type=NewtonStep,
        opening="The method will start inside the box 0 < α < C, and approach its sides without reaching them.",
        has_few_iterations=True,
        rounds_to_bounds=True,
    ),
    pegasos.SOLVER.name: SolverProfile(
        title="PEGASOS",
        rate="1/t",
        fit_rate=partial(_fit_sublinear_rate, 1.0),
        size_exponent=0,
        step_type=OnlineStep,
        opening=f"Initially w = 0, {_ZERO_START}",
        step_rule=pegasos.step_rule,
        worst_slope=-1.0,
    ),
    ogd.SOLVER.name: SolverProfile(
        title="OGD",
        rate="1/√t",
        fit_rate=partial(_fit_sublinear_rate, 0.5),
        size_exponent=0,
        step_type=OnlineStep,
        opening=f"Initially w = 0, {_ZERO_START}",
        step_rule=ogd.step_rule,
        worst_slope=-0.5,
    ),
}


def available_solvers() -> list[str]:
    """The solvers with a profile that can run on this computer."""
    return [name for name in SOLVER_PROFILES if not SOLVERS[name].unavailable()]


def describe_unavailable_solvers() -> str:
    """A note that says why each of the others is left out."""
    return "".join(f" {reason}" for name in SOLVER_PROFILES if (reason := SOLVERS[name].unavailable()))
