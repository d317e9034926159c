"""The process in which the user's solver runs. If it hangs or crashes, nothing else is lost."""

import multiprocessing
import tempfile
import time
from contextlib import closing
from pathlib import Path

from ...base.errors import SvmLabError
from ..work import Progress, Work, WorkRunner, as_work
from ..worker_process import WorkerProcess
from .child import detach_from_terminal, follow_solver
from .errors import dumped_frames, with_location
from .record import RunEnding, SolveRequest, YieldedSteps
from .source import UserSolver
from .watchdog import describe_stall

SILENCE_SECONDS = 10.0  # without a step, before the solver is stopped
GRACE_SECONDS = 2.0  # more, before the process is killed: compiled code, or a bare `except`, defeats its watchdog

# At most one. It is kept while the file is unchanged, since starting a process for each run would slow a drag.
_processes: dict[UserSolver, WorkerProcess] = {}


def end_solver_process() -> None:
    while _processes:
        _processes.popitem()[1].close()


def run_in_process(solver: UserSolver, request: SolveRequest) -> Work[YieldedSteps]:
    """Return the solver's steps. Any failure of the solver is part of the result, and is not raised."""
    if solver.read_error:
        return YieldedSteps(ending=RunEnding.FAILED, error=solver.read_error)
    process = yield from _ready_process(solver)
    with tempfile.TemporaryDirectory(prefix="svmlab-", ignore_cleanup_errors=True) as folder:
        dump = Path(folder, "stack.txt")
        dump.touch()
        outcome: YieldedSteps | str = ""
        try:
            outcome = yield from _watch(process.run(follow_solver, solver, request, dump, SILENCE_SECONDS))
        finally:
            if isinstance(outcome, str):  # also on Cancel, which an endless loop would never notice
                end_solver_process()
        if isinstance(outcome, YieldedSteps):
            return outcome
        frames = dumped_frames(solver, dump.read_text(encoding="ascii", errors="replace"))
    return YieldedSteps(ending=RunEnding.FAILED, error=with_location(solver, outcome, frames))


def _ready_process(solver: UserSolver) -> Work[WorkerProcess]:
    if solver not in _processes:
        end_solver_process()
        _processes[solver] = WorkerProcess()
    # A lab's worker is a daemon, which Python forbids to have children. Ours end with their parent regardless.
    multiprocessing.current_process().daemon = False
    process = _processes[solver]
    yield from process.run(as_work, detach_from_terminal)
    return process


def _watch(work: Work[YieldedSteps]) -> Work[YieldedSteps | str]:
    """Return the steps, or why the process gave none."""
    runner, last_report, fraction = WorkRunner(work), time.monotonic(), None
    try:
        with closing(work):
            for progress in runner:
                if progress.fraction is not None:
                    last_report, fraction = time.monotonic(), progress.fraction or None
                elif time.monotonic() - last_report > SILENCE_SECONDS + GRACE_SECONDS:
                    return describe_stall(SILENCE_SECONDS)
                yield Progress(fraction)
    except (SvmLabError, RuntimeError):
        return "The solver's process ended abruptly: compiled code crashed, memory ran out, or it called os._exit."
    return runner.result
