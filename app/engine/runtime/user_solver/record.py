"""What the user's solver is asked to do, and what it did. Both travel between the processes."""

from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

from ...base.arrays import Floats, Ints


@dataclass(frozen=True, eq=False, kw_only=True)
class SolveRequest:
    """The arguments of `solve`, and how long to follow it."""

    X: Floats
    y: Floats
    lam: float
    has_bias: bool
    seed: int
    max_steps: int
    max_seconds: float
    growth: float  # each step that is kept comes this share later than the last


class RunEnding(StrEnum):
    """Why a run ended. The values appear in JSON."""

    RETURNED = "returned"
    STEP_LIMIT = "step-limit"
    TIME_LIMIT = "time-limit"
    UNEXPECTED_BIAS = "unexpected-bias"
    FAILED = "failed"


@dataclass(frozen=True, eq=False, kw_only=True)
class YieldedSteps:
    """The steps that were kept, which include the last valid one. A run that failed may have none."""

    ending: RunEnding
    error: str = ""
    numbers: Ints = field(default_factory=lambda: np.zeros(0, dtype=np.int64))  # from 1
    weights: Floats = field(default_factory=lambda: np.zeros((0, 0)))
    biases: Floats = field(default_factory=lambda: np.zeros(0))
    seconds: Floats = field(default_factory=lambda: np.zeros(0))  # spent inside `solve` by each step
    output: str = ""  # the start of what it printed
    changed_inputs: bool = False
