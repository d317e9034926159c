"""A trained model together with the problems and solutions that it came from."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..base.arrays import Floats, Ints
from ..data.training_set import TrainingSet
from ..runtime.work import Work, run_to_completion
from ..solvers import Iterate, Problem
from ..solvers.certificate import Certificate
from .model import Model


@dataclass(frozen=True, eq=False, kw_only=True)
class BinaryFit:
    """One two-class or regression problem, and its solution."""

    rows: Ints  # of the sample
    problem: Problem
    solution: Iterate
    certificate: Certificate | None = None  # none while it is being solved


@dataclass(frozen=True, eq=False, kw_only=True)
class Fit:
    """A model, its training set, and the solution of each of its problems."""

    model: Model
    sample: TrainingSet
    binary_fits: tuple[BinaryFit, ...]
    seconds: float = 0.0

    @cached_property
    def decision_values(self) -> Floats:
        """The f of each binary classifier at each training point."""
        return run_to_completion(self.evaluate_stepwise())

    def with_threshold(self, threshold: float) -> "Fit":
        """The same solution and decision values, with the model's threshold moved."""
        if (model := self.model.with_threshold(threshold)) is self.model:
            return self
        moved = replace(self, model=model)
        if "decision_values" in vars(self):
            vars(moved)["decision_values"] = self.decision_values
        return moved

    def evaluate_stepwise(self) -> Work[Floats]:
        """Compute `decision_values` in steps, since that can take as long as the training did."""
        if "decision_values" not in vars(self):
            known = [
                binary.solution.scores + binary.solution.bias
                for binary in self.binary_fits
                if binary.solution.scores is not None and len(binary.rows) == len(self.sample.y)
            ]
            whole = len(known) == len(self.binary_fits)
            vars(self)["decision_values"] = (
                np.column_stack(known) if whole else (yield from self.model.evaluate_stepwise(self.sample.X))
            )
        return self.decision_values
