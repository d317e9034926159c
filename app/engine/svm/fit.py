"""A trained model together with the problems and solutions that it came from."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..base.arrays import Floats, Ints
from ..data.training_set import TrainingSet
from ..runtime.work import Work, run_to_completion
from ..solvers import SOLVERS, Iterate, Problem
from ..solvers.certificate import Certificate
from ..solvers.equivalence import equivalent
from .model import Model
from .nu import NuSummary


@dataclass(frozen=True, eq=False, kw_only=True)
class BinaryFit:
    """One two-class, regression or one-class problem, and its solution."""

    rows: Ints  # of the sample
    problem: Problem
    solution: Iterate
    certificate: Certificate | None = None  # none while it is being solved
    posed: tuple[Problem, Iterate] | None = None  # with nu: what the solver saw and found, for the next warm start

    @classmethod
    def of(cls, rows: Ints, problem: Problem, solution: Iterate) -> "BinaryFit":
        """A problem with nu becomes the equivalent one with C or epsilon."""
        posed = None if problem.nu is None else (problem, solution)
        problem, solution = equivalent(problem, solution)
        return cls(rows=rows, problem=problem, solution=solution, posed=posed)


@dataclass(frozen=True, eq=False, kw_only=True)
class Fit:
    """A model, its training set, and the solution of each of its problems."""

    model: Model
    sample: TrainingSet
    binary_fits: tuple[BinaryFit, ...]
    weights: Floats | None = None  # each row's own times that of its class; a loaded model has none
    seconds: float = 0.0

    @cached_property
    def nu_summaries(self) -> tuple[NuSummary, ...]:
        """One for each binary classifier, where the dual of the hinge loss has been solved. Otherwise none."""
        settings = self.model.settings
        solved = all(binary.certificate is not None for binary in self.binary_fits)
        if (
            self.weights is None
            or not (solved and settings.loss_function.has_svm_dual)
            or SOLVERS[settings.solver].online
        ):
            return ()
        summaries = (NuSummary.of(each.problem, each.solution, self.weights[each.rows]) for each in self.binary_fits)
        return tuple(replace(summary, nu=settings.nu or summary.nu) for summary in summaries)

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

    def deciding_values(self) -> Work[Floats]:
        """Values that give the same predictions as `decision_values`, for less work.

        Under one against one, a point that wins every contest of its own class needs no others, which are left at 0.
        """
        model, sample = self.model, self.sample
        if len(self.binary_fits) < 2 or model.settings.multiclass != "ovo" or sample.weights is not None:
            return (yield from self.evaluate_stepwise())
        values, is_open = np.zeros((len(sample.y), len(self.binary_fits))), np.zeros(len(sample.y), dtype=bool)
        for index, binary in enumerate(self.binary_fits):
            assert binary.solution.scores is not None
            f = values[binary.rows, index] = binary.solution.scores + binary.solution.bias
            is_open[binary.rows[binary.problem.y * f <= 0]] = True
        if is_open.any():
            values[is_open] = yield from model.evaluate_stepwise(sample.X[is_open])
        return values

    def evaluate_stepwise(self) -> Work[Floats]:
        """Compute `decision_values` in steps, since that can take as long as the training did."""
        if "decision_values" not in vars(self):
            known = [
                binary.solution.scores + binary.solution.bias
                for binary in self.binary_fits
                if binary.solution.scores is not None and len(binary.rows) == len(self.sample.y)
            ]
            whole = 0 < len(known) == len(self.binary_fits)  # a loaded model has no solutions
            vars(self)["decision_values"] = (
                np.column_stack(known) if whole else (yield from self.model.evaluate_stepwise(self.sample.X))
            )
        return self.decision_values
