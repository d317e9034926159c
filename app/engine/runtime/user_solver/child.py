"""Following the user's solver step by step. All of this runs in the solver's own process, which imports little."""

import contextlib
import faulthandler
import io
import math
import os
import random
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...base.arrays import Floats
from ..work import Progress, Work
from .errors import describe_exception, with_location
from .loading import ContractError, load_solve, start_steps
from .record import RunEnding, SolveRequest, YieldedSteps
from .source import UserSolver
from .watchdog import Watchdog

_OUTPUT_BYTES = 20_000
_DIVERGED = 1e60
_REPORT_SECONDS = 0.02
_WALL_FACTOR = 2  # checking very quick steps takes longer than they do, and that must end too
_END = object()


class _BoundedOutput(io.BytesIO):
    """Keeps the start of what is written."""

    def write(self, data: Any) -> int:
        super().write(data[: max(0, _OUTPUT_BYTES - self.tell())])
        return len(data)

    def close(self) -> None:
        """It must stay readable, whatever the solver does with sys.stdout."""

    def text(self) -> str:
        text = self.getvalue().decode(errors="replace")
        return text if self.tell() < _OUTPUT_BYTES else f"{text}\n[Output after {_OUTPUT_BYTES:,} bytes is dropped.]"


class _NoInput(io.StringIO):
    def readline(self, *_: Any) -> Any:
        raise EOFError("a solver cannot read from the keyboard. Remove the call of input().")

    read = readline


class _Step(NamedTuple):
    number: int
    weights: Floats
    bias: float
    seconds: float


def detach_from_terminal() -> None:
    """Keep even compiled code from writing into the command's JSON, or from reading its input."""
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in range(3):
        os.dup2(nowhere, descriptor)


def follow_solver(solver: UserSolver, request: SolveRequest, dump: Path, silence: float) -> Work[YieldedSteps]:
    """Run the solver, and stop it after `silence` seconds without a step. A crash leaves its stack in `dump`."""
    output, originals, watchdog = _BoundedOutput(), (request.X.copy(), request.y.copy()), Watchdog(silence)
    recorder = _Recorder(request, watchdog)
    sys.stdout = sys.stderr = io.TextIOWrapper(output, "utf-8", "backslashreplace", "\n", write_through=True)
    sys.stdin = _NoInput()
    random.seed(request.seed)
    np.random.seed(request.seed)
    ending, error = RunEnding.FAILED, ""
    with _stack_dumps(dump, silence / 2):
        try:
            with watchdog.watching():
                ending = yield from recorder.follow(load_solve(solver))
        except GeneratorExit:
            raise
        except ContractError as fault:
            ending, error = recorder.ending, with_location(solver, str(fault), recorder.yield_location())
        except BaseException as fault:
            error = describe_exception(solver, fault)
        recorder.close()
    steps = recorder.steps
    return YieldedSteps(
        ending=ending,
        error=error,
        numbers=np.array([step.number for step in steps], dtype=np.int64),
        weights=np.array([step.weights for step in steps]).reshape(len(steps), originals[0].shape[1]),
        biases=np.array([step.bias for step in steps]),
        seconds=np.array([step.seconds for step in steps]),
        output=output.text(),
        changed_inputs=not all(map(np.array_equal, originals, (request.X, request.y))),
    )


@contextlib.contextmanager
def _stack_dumps(path: Path, seconds: float) -> Iterator[None]:
    with path.open("w") as file:
        faulthandler.enable(file)
        faulthandler.dump_traceback_later(seconds, repeat=True, file=file)
        try:
            yield
        finally:
            faulthandler.cancel_dump_traceback_later()
            faulthandler.disable()


class _Recorder:
    """Checks every step, and keeps copies of some. Its clock runs only inside the solver."""

    def __init__(self, request: SolveRequest, watchdog: Watchdog) -> None:
        self._request, self._features, self._watchdog = request, request.X.shape[1], watchdog
        self._generator: Any = None
        self._kept: list[_Step] = []
        self._latest: _Step | None = None
        self.ending = RunEnding.FAILED  # of a run that raises ContractError

    @property
    def steps(self) -> list[_Step]:
        latest = self._latest
        return self._kept if latest is None or latest is self._kept[-1] else [*self._kept, latest]

    def follow(self, solve: Any) -> Work[RunEnding]:
        request, clock, watchdog = self._request, time.perf_counter, self._watchdog
        watchdog.called_at = math.inf
        yield Progress(0.0, worth_showing=True)  # its imports have ended
        began = reported = watchdog.called_at = clock()
        self._generator = start_steps(solve, request)
        spent = clock() - began
        for number in range(1, request.max_steps + 1):
            before = watchdog.called_at = clock()
            value = next(self._generator, _END)
            now, watchdog.called_at = clock(), math.inf
            spent += now - before
            if value is _END:
                if number == 1:
                    raise ContractError("solve ended without yielding. Write `yield w, b` after each step.")
                return RunEnding.RETURNED
            self._record(_Step(number, *self._check(value, number), spent))
            used = max(spent, (now - began) / _WALL_FACTOR) / request.max_seconds
            if used >= 1:
                return RunEnding.TIME_LIMIT
            if now - reported > _REPORT_SECONDS:
                reported = now
                yield Progress(max(used, number / request.max_steps))
        return RunEnding.STEP_LIMIT

    def yield_location(self) -> list[tuple[str, int]]:
        """The line at which the solver is paused, inside any `yield from` first."""
        frames, generator = list[tuple[str, int]](), self._generator
        while (frame := getattr(generator, "gi_frame", None)) is not None:
            frames.insert(0, (frame.f_code.co_filename, frame.f_lineno))
            generator = generator.gi_yieldfrom
        return frames

    def close(self) -> None:
        with contextlib.suppress(BaseException):  # the steps are recorded, whatever its clean-up does
            self._generator.close()

    def _record(self, step: _Step) -> None:
        self._latest = step
        if not self._kept or step.number >= int((1 + self._request.growth) * self._kept[-1].number):
            self._kept.append(step)

    def _check(self, value: Any, number: int) -> tuple[Floats, float]:
        """Return a copy of (w, b), since the solver may go on to change its own arrays."""
        if not isinstance(value, tuple | list) or len(value) != 2:
            found = f"{len(value)} values" if isinstance(value, tuple | list) else f"one {type(value).__name__}"
            raise ContractError(f"Step {number:,} yielded {found}. Yield the pair w, b, with b = 0 for no bias.")
        weights, bias = _as_floats(value[0], "w", number), _as_floats(value[1], "b", number)
        if weights.shape != (self._features,):
            expected = f"({self._features},), with one weight for each column of X"
            raise ContractError(f"At step {number:,}, w has shape {weights.shape}. It must have shape {expected}.")
        if bias.size != 1:
            raise ContractError(f"At step {number:,}, b has shape {bias.shape}. It must be a single number.")
        b = bias.item()
        for name, size in (("w", np.abs(weights).max()), ("b", abs(b))):
            if math.isnan(size):
                raise ContractError(f"At step {number:,}, {name} is NaN. Look for 0/0 or an overflow before this.")
            if size >= _DIVERGED:
                raise ContractError(
                    f"At step {number:,}, {name} has diverged to {size:.1e}. "
                    "Look for a division by zero, or a step size that is too large."
                )
        if b and not self._request.has_bias:
            self.ending = RunEnding.UNEXPECTED_BIAS
            raise ContractError(
                f"At step {number:,}, b is {b:.3g}, but this problem has no bias. Yield b = 0, or turn the bias on."
            )
        return weights, b


def _as_floats(value: Any, name: str, number: int) -> Floats:
    try:
        array = np.array(value)
        if array.dtype.kind in "fiu":
            return array.astype(np.float64, copy=False)
        found = type(value).__name__ if array.ndim == 0 else f"an array of {array.dtype}"
    except ValueError:
        found = "a list of unequal parts"
    raise ContractError(f"At step {number:,}, {name} must consist of real numbers, but it is {found}.")
