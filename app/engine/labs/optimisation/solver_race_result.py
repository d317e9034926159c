"""What the lab Solver race measured, and how that compares with the worst-case rates."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.formatting import format_duration, format_number
from ...scene.field import Regions, Viewport
from ...scene.readout import Reading
from ..lab import LabResult
from .objective import SUBOPTIMALITY_FLOOR
from .size_sweep import SizeSweep, describe_sweep
from .solver_profiles import SOLVER_PROFILES
from .user_run import USER_SOLVER, USER_TITLE, UserRun

MOMENTS = 40
TITLES = {name: profile.title for name, profile in SOLVER_PROFILES.items()} | {USER_SOLVER: USER_TITLE}
_SLOPE_SPAN = 1000  # a slope is fitted from this fraction of the last iteration on
_SLOPE_TOLERANCE = 0.15  # within it, a slope agrees with its worst case
_LEAST_CHECKPOINTS = 4
_WHY_BELOW_WORST_CASE = " Slopes below the theory's are expected: it gives worst cases, for very large m."


@dataclass(frozen=True, eq=False, kw_only=True)
class ConvergenceCurve:
    """One solver's measurements at each of its checkpoints."""

    iterations: Floats
    seconds: Floats
    suboptimality: Floats
    error: Floats
    theoretical_rate: Floats  # fitted, at the same iterations; NaN where it does not apply
    time_to_accuracy: float

    @property
    def slope(self) -> float | None:
        """Of log suboptimality against log iterations, over the last three decades of the run."""
        used = (self.iterations >= max(self.iterations[-1] / _SLOPE_SPAN, 1)) & (
            self.suboptimality > SUBOPTIMALITY_FLOOR
        )
        if np.count_nonzero(used) < _LEAST_CHECKPOINTS:
            return None
        return float(np.polyfit(np.log(self.iterations[used]), np.log(self.suboptimality[used]), 1)[0])

    def iterations_to(self, accuracy: float) -> int | None:
        """The first checkpoint from which the run stays within `accuracy`."""
        stays = np.maximum.accumulate(self.suboptimality[::-1])[::-1] <= accuracy
        return int(self.iterations[stays.argmax()]) if stays[-1] else None


@dataclass(frozen=True, eq=False, kw_only=True)
class RaceSnapshot:
    """Each solver's classifier at one moment of the race."""

    now: float  # in seconds or in iterations
    reached: dict[str, int]  # each solver's last checkpoint by then, or -1
    regions: dict[str, Regions | None]
    optimal_boundary: Floats
    view: Viewport
    equal_axes: bool
    places: Floats
    labels: Ints


@dataclass(frozen=True, eq=False, kw_only=True)
class SolverRaceResult(LabResult):
    """The solvers' convergence, with either a snapshot of the race or a sweep over sizes."""

    curves: dict[str, ConvergenceCurve]
    accuracy: float
    error_name: str
    best_error: float
    note: str
    linear: bool
    by_time: bool = True
    snapshot: RaceSnapshot | None = None
    sweep: SizeSweep | None = None
    source: str = ""  # of the sweep's points, in words
    jittered: bool = False  # those are not from the true distribution
    user_run: UserRun | None = None  # its curve is among the others, if it made any step
    user_sweep: SizeSweep | None = None  # apart, since it is neither kind of solver in the break-even

    @property
    def slopes(self) -> dict[str, float]:
        """The measured slope of each solver whose rate is a power of t, where the run is long enough for one."""
        found = {name: curve.slope for name, curve in self.curves.items() if _has_power_law(name)}
        return {name: slope for name, slope in found.items() if slope is not None}

    @property
    def whole_sweep(self) -> SizeSweep:
        """The sweep's times and fitted lines, with those of the user's solver."""
        assert self.sweep is not None
        sweep, own = self.sweep, self.user_sweep
        if own is None:
            return sweep
        return replace(sweep, seconds=sweep.seconds | own.seconds, timed_out=sweep.timed_out | own.timed_out)

    def clock(self, curve: ConvergenceCurve) -> Floats:
        """The moments of a solver's checkpoints, in seconds or in iterations."""
        return curve.seconds if self.by_time else curve.iterations

    def user_solver_error(self) -> str:
        return "" if self.user_run is None else self.user_run.yielded.error

    def sequence_values(self) -> range:
        return range(0 if self.sweep else MOMENTS + 1)

    def numbers(self) -> dict[str, Any]:
        fields = ("iterations", "seconds", "suboptimality", "error", "time_to_accuracy")
        numbers: dict[str, Any] = {
            "solvers": {name: {key: getattr(curve, key) for key in fields} for name, curve in self.curves.items()},
            "slopes": self.slopes,
            "error_name": self.error_name,
            "best_error": self.best_error,
        }
        if self.user_run is not None:
            numbers["my_solver"] = self.user_run.numbers()
        if (sweep := self.sweep) is not None:
            both = self.whole_sweep
            slopes = {name: line[0] for name, line in both.lines.items()}
            size, measured = sweep.break_even or (None, False)
            numbers["sweep"] = {
                "sizes": sweep.sizes,
                "seconds": both.seconds,
                "slopes": slopes,
                "break_even": size,
                "break_even_measured": measured,
                "timed_out": both.timed_out,
                "time_limit": sweep.time_limit,
            }
        return numbers

    def readings(self) -> list[Reading]:
        quantity = "" if self.sweep is None else " slope"
        return [Reading(TITLES[name] + quantity, *self._reading_of(name)) for name in self.curves]

    def conclusion(self) -> str:
        if self.user_run is None or self.sweep is not None:
            return self._findings()
        return f"{self.user_run.arguments} {self._findings()}"

    def _findings(self) -> str:
        if self.sweep is not None:
            kernel = "" if self.linear else " With a kernel, an online step also costs more as m grows."
            samples = f" The samples are {self.source}." if self.jittered else ""
            why = _WHY_BELOW_WORST_CASE if self.sweep.below_worst_cases else ""
            return f"{describe_sweep(self.sweep, self._accuracy_text)}{why}{samples}{kernel}{self.note}"
        if self.by_time and self.user_run is not None:
            times = f"The times are to come within {self._accuracy_text} of the optimum"
            return f"{times}. The built-in solvers are compiled, so compare iterations too.{self.note}"
        if self.by_time:
            return (
                f"The figures are each solver's time to come within {self._accuracy_text} of the optimum, "
                f"measured on this computer. Compiling, scoring and drawing are excluded.{self.note}"
            )
        if self.user_run is not None:
            slopes = ", ".join(f"{TITLES[name]} {format_number(round(each, 2))}" for name, each in self.slopes.items())
            return f"Slopes: {slopes or 'too few checkpoints to measure one'}.{self.note}"
        return explain_slopes(self.slopes) + self.note

    def _reading_of(self, solver: str) -> tuple[str, str]:
        """A solver's figure for the present page, and its tooltip."""
        curve, goal = self.curves[solver], f"to come within {self._accuracy_text} of the optimum and stay there"
        if self.sweep is not None:
            line, profile = self.whole_sweep.lines.get(solver), SOLVER_PROFILES.get(solver)
            slope = "–" if line is None else format_number(round(line[0], 1))
            help_text = "Time grows as m to this power, over the last three or four sizes that the solver finished."
            return slope if profile is None else f"{slope} (theory {format_number(profile.size_exponent)})", help_text
        if self.by_time:
            time = curve.time_to_accuracy
            return "not reached" if math.isnan(time) else format_duration(time), f"The time {goal}."
        count = curve.iterations_to(self.accuracy)
        wording = "{:,} iterations" if self.user_run is None else "t = {:,}"  # five figures must fit on one row
        return "not reached" if count is None else wording.format(count), f"The iterations {goal}, at a checkpoint."

    @property
    def _accuracy_text(self) -> str:
        return f"{format_number(100 * self.accuracy, 2)}%"


def _has_power_law(solver: str) -> bool:
    """The user's solver has no known rate, so its slope is always worth measuring."""
    return solver not in SOLVER_PROFILES or SOLVER_PROFILES[solver].worst_slope is not None


def explain_slopes(slopes: dict[str, float]) -> str:
    """Compare the measured slopes with the worst cases, and say why any differ."""
    if not slopes:
        return "The online runs have too few checkpoints above the rounding error to measure a slope."
    parts, differences = [], []
    for name, slope in slopes.items():
        profile = SOLVER_PROFILES[name]
        assert profile.worst_slope is not None
        worst = format_number(profile.worst_slope)
        parts.append(f"{profile.title} {format_number(round(slope, 2))} (worst case {worst})")
        differences.append(slope - profile.worst_slope)
    reasons = []
    if min(differences) < -_SLOPE_TOLERANCE:
        reasons.append(
            "A steeper slope means an easier problem than the worst case, or recovery from large first steps."
        )
    if max(differences) > _SLOPE_TOLERANCE:
        reasons.append("A run can be flatter for a while, since the theory bounds its height and not its slope.")
    agreement = "These agree with the theory. On easier problems, OGD is faster."
    return f"Slopes: {', '.join(parts)}. {' '.join(reasons) or agreement}"
