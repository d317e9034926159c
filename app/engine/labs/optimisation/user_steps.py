"""The user's solver in the lab Solver steps."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...base.arrays import Floats
from ...base.formatting import format_number
from ...base.wording import format_count
from ...runtime.user_solver.record import RunEnding
from ...runtime.work import Work
from ...scene.field import Regions
from ...scene.readout import Reading
from ...solvers import Iterate
from ..lab import LabInput, LabResult
from .objective import Objective, build_objective
from .recorded_run import FRAME_GROWTH, MAX_POINTS
from .solver_steps_result import played_frames
from .user_run import USER_SOLVER, UserRun, describe_excess, run_user_solver

_DEFAULT_STEPS = 10_000  # few enough for a solver in plain Python to follow a drag
_MAX_SECONDS = 2.0
_SHOWN_WEIGHTS = 3


@dataclass(frozen=True, eq=False, kw_only=True)
class UserStepsResult(LabResult):
    """One step of the user's solver. A solver that failed before its first step has no `index` and no `regions`."""

    run: UserRun
    index: int | None
    regions: Regions | None
    optimal_boundary: Floats
    scaled: bool
    note: str

    @property
    def steps(self) -> list[int]:
        steps: list[int] = self.run.yielded.numbers.tolist()
        return steps

    def sequence_values(self) -> Sequence[int]:
        return self.steps

    def played_values(self) -> Sequence[int]:
        return played_frames(self.steps)

    def user_solver_error(self) -> str:
        return self.run.yielded.error

    def numbers(self) -> dict[str, Any]:
        run, steps = self.run, self.steps
        inapplicable = dict.fromkeys(("dual", "violators", "mistakes", "step_rule", "step_rules"))
        return {
            "solver": USER_SOLVER,
            "step": None if self.index is None else steps[self.index],
            "iterations": max(steps, default=0),
            "rows": [],
            "explanation": self.conclusion(),
            "steps": steps,
            "primal": run.objectives / (2 * run.lam),
            "optimum": run.optimum / (2 * run.lam),
            **inapplicable,
            "my_solver": run.numbers(),
        }

    def readings(self) -> list[Reading]:
        run, index = self.run, self.index
        optimum = Reading(
            "Optimum", format_number(run.optimum, 5), "The least objective, certified by the duality gap."
        )
        if index is None:
            return [optimum]
        weights = run.yielded.weights[index].tolist()
        shown = [format_number(each) for each in weights[:_SHOWN_WEIGHTS]]
        if len(weights) > _SHOWN_WEIGHTS:
            shown.append("…")
        return [
            Reading("Objective", format_number(run.objectives[index], 5), "λ‖w‖² + mean hinge loss, at this step."),
            optimum,
            Reading(
                "Relative suboptimality",
                format_number(max(run.suboptimality[index], 0.0), 2),
                "(Objective − optimum) / optimum.",
            ),
            Reading("w", f"({', '.join(shown)})", "The weights that your solver yielded at this step."),
            Reading("b", format_number(run.yielded.biases[index]), "The bias that your solver yielded at this step."),
        ]

    def conclusion(self) -> str:
        return f"{self.run.arguments}{self._ending()}{self.note}".strip()

    def _ending(self) -> str:
        if self.index is None:
            return ""
        run, steps = self.run, format_count(self.steps[-1], "step")
        how = {
            RunEnding.RETURNED: f"It returned after {steps}",
            RunEnding.STEP_LIMIT: f"It was stopped at the limit of {steps}",
            RunEnding.TIME_LIMIT: f"It was stopped at the time limit, after {steps}",
        }.get(run.yielded.ending, f"It failed after {steps}")
        return f" {how}, with an objective {describe_excess(run.suboptimality[-1])}."


@dataclass(frozen=True, eq=False, kw_only=True)
class _Recording:
    objective: Objective
    optimum: Iterate
    run: UserRun
    iterates: list[Iterate]
    note: str


def _record(lab_input: LabInput) -> Work[_Recording]:
    objective, _, note = build_objective(lab_input, MAX_POINTS, for_user=True)
    optimum, _ = yield from objective.find_optimum()
    steps = lab_input.document.settings.max_iter or _DEFAULT_STEPS
    run, timed = yield from run_user_solver(
        lab_input, objective, optimum, max_steps=steps, max_seconds=_MAX_SECONDS, growth=FRAME_GROWTH
    )
    return _Recording(objective=objective, optimum=optimum, run=run, iterates=timed.iterates, note=note)


def compute_user_step(lab_input: LabInput, note: str) -> Work[LabResult]:
    key, view = (lab_input.fingerprint(), lab_input.user_solver), lab_input.view
    recording: _Recording = yield from lab_input.cached("user's run", key, lambda: _record(lab_input))
    objective, index, regions = recording.objective, None, None
    if recording.iterates:
        index = max(int(np.searchsorted(recording.run.yielded.numbers, lab_input["step"], side="right")) - 1, 0)
        regions = yield from objective.regions(recording.iterates[index], view)
    return UserStepsResult(
        run=recording.run,
        index=index,
        regions=regions,
        optimal_boundary=(yield from objective.regions(recording.optimum, view)).boundary,
        scaled=objective.scaled,
        note=recording.note + note,
    )
