"""The one objective that the optimisation labs give to every solver."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.errors import SvmLabError
from ...base.formatting import format_number
from ...data.training_set import TrainingSet
from ...document.document import Document
from ...kernels.linear import Linear
from ...losses.hinge import HINGE
from ...runtime.work import Progress, Work, run_as_part
from ...scene.field import NO_LINES, Regions, Viewport
from ...solvers import SOLVERS, Budget, Iterate, Problem
from ...solvers.auto import AUTO
from ...solvers.certificate import OPTIMAL_GAP, certify
from ...solvers.iterates import weights_of, without_warnings
from ...solvers.warm_start import rebalance
from ...svm.fit import BinaryFit
from ...svm.lambda_conventions import CONVENTIONS
from ...svm.model import Model
from ...svm.setting_parameters import KERNEL_SETTINGS
from ...svm.setup import TrainingSetup
from ..common.model_picture import render_regions
from ..common.subsample import subsample_rows
from ..lab import LabInput, UnsuitablePoints

# The settings that shape the objective, or an online solver's steps on it.
OBJECTIVE_SETTINGS = KERNEL_SETTINGS | {
    "task",
    "C",
    "nu",
    "class_weight",
    "fit_intercept",
    "scale",
    "batch_size",
    "random_state",
}
SUBOPTIMALITY_FLOOR = 1e-10  # the optimum itself is known no better
_CHUNK_CELLS = 4_000_000
_LARGEST = 1e100


def run_solver(solver: str, problem: Problem, budget: Budget) -> Iterator[Iterate]:
    """Start a solver from zero. It overflows silently, and `Objective.primal` reports that."""
    if reason := SOLVERS[solver].unavailable():  # without its remedy, which would change the canvas's solver instead
        raise SvmLabError(f"{reason} Choose another solver.")
    if error := SOLVERS[solver].declines(problem):
        raise error
    return without_warnings(SOLVERS[solver].solve(problem, None, budget))


def solve_exactly(problem: Problem, tol: float = 1e-9) -> Work[Iterate]:
    """Solve with the automatic solver, to a tolerance that makes its solution a reference."""
    for iterate in run_solver(AUTO.name, problem, Budget(tol)):  # noqa: B007
        yield Progress()
    return iterate


def linear_problem(X: Floats, y: Floats, regularisation: float) -> Problem:
    """Pose lambda |w|^2 + mean hinge loss, with no bias."""
    C = CONVENTIONS["mean"].convert(regularisation, len(y))
    return Problem(Linear(), X, y, np.full(len(y), C), fit_intercept=False)


@dataclass(frozen=True, eq=False)
class Objective:
    """The document's soft-margin hinge problem on `setup`'s sample, at the document's lambda."""

    document: Document
    setup: TrainingSetup
    for_user: bool = False

    @classmethod
    def from_sample(cls, document: Document, sample: TrainingSet, for_user: bool = False) -> "Objective":
        """Scale C to the sample's size and the weights to a mean of 1, so that lambda stays the document's.

        `for_user` poses the problem of the user's solver, which knows no kernel and no weights.
        """
        sample = sample.without_absent_rows()
        if sample.weights is not None:
            sample = replace(sample, weights=None if for_user else sample.weights / sample.weights.mean())
        C = document.settings.C * (document.total_weight / len(sample.y))
        settings = document.settings.changed(loss=HINGE.name, hard_margin=False, probability=False, C=min(C, _LARGEST))
        if for_user:
            settings = settings.changed(kernel=Linear.name, class_weight=None)
        setup = TrainingSetup(sample, settings.without_threshold)
        if setup.definiteness != "definite":
            raise UnsuitablePoints("The solvers share an optimum only if the kernel is positive semi-definite.")
        return cls(document, setup, for_user)

    @cached_property
    def problem(self) -> Problem:
        return self.setup.problem(0)[1]

    @property
    def regularisation(self) -> float:
        return CONVENTIONS["mean"].convert(self.setup.settings.C, len(self.problem.y))

    @property
    def weight_note(self) -> str:
        """A clause to follow lambda = 1/(2Cm), where m is not the number of points."""
        if not self.document.is_weighted:
            return ""
        C, m = format_number(self.document.settings.C), format_number(self.document.total_weight)
        return f", with C = {C} and the total weight m = {m}"

    @property
    def centred(self) -> bool:
        """Whether the solvers see x minus its mean. That leaves w and f at the optimum alone, but not online steps."""
        return bool(self.setup.origin.any())

    @property
    def weighted(self) -> bool:
        """Whether class weights or point weights multiply C."""
        return bool((self.problem.cost != self.setup.settings.C).any())

    @property
    def scaled(self) -> bool:
        """Whether w and the objective are those of the scaled features."""
        return not self.setup.scaling.is_identity

    @cached_property
    def gram(self) -> Floats:
        return self.problem.kernel.gram(self.problem.X, self.problem.X)

    def scores(self, iterate: Iterate) -> Floats:
        """Return f - bias at the points, for a problem small enough to keep its Gram matrix."""
        if iterate.scores is not None:
            return iterate.scores
        with np.errstate(all="ignore"):
            return (
                self.problem.X @ weights_of(self.problem, iterate) if self.problem.linear else self.gram @ iterate.coef
            )

    def scores_stepwise(self, iterate: Iterate) -> Work[Floats]:
        """Compute `scores` in cancellable chunks, for a problem of any size."""
        X, support = self.problem.X, np.flatnonzero(iterate.coef)
        if iterate.scores is not None or self.problem.linear or len(X) ** 2 <= _CHUNK_CELLS:
            return self.scores(iterate)
        parts = []
        for block in np.array_split(X, 1 + len(X) * len(support) // _CHUNK_CELLS):
            yield Progress()
            parts.append(self.problem.kernel.expand(block, X[support], iterate.coef[support]))
        return np.concatenate(parts)

    def primal(self, iterate: Iterate, scores: Floats) -> float:
        """Return the primal objective, or raise if it overflowed."""
        with np.errstate(all="ignore"):
            value = certify(self.problem, iterate, scores, online=True).primal
        if not value < _LARGEST**2:
            raise SvmLabError("The numbers overflowed. Scale the features, or lower gamma, the degree or C.")
        return value

    def find_optimum(self) -> Work[tuple[Iterate, float]]:
        """Return the exact optimum, and its objective value."""
        optimum = yield from solve_exactly(self.problem)
        scores = self.scores(optimum)
        optimal_value = self.primal(optimum, scores)
        if not certify(self.problem, optimum, scores).gap <= OPTIMAL_GAP:
            remedy = "Scale the features, or lower C" if self.setup.settings.scale == "none" else "Lower C"
            raise SvmLabError(f"Rounding errors prevent an exact optimum, which this lab needs. {remedy}.")
        return optimum, optimal_value

    def dual(self, iterate: Iterate) -> float:
        """Return a lower bound on the optimum from any iterate, whose alphas are first made feasible."""
        problem = self.problem
        coef = rebalance(problem.y * np.clip(problem.y * iterate.coef, 0, problem.cost), problem)
        return float(problem.y @ coef - coef @ self.scores(Iterate(coef=coef, bias=0.0, iterations=0)) / 2)

    def model(self, iterate: Iterate) -> Model:
        return self.setup.assemble(
            [BinaryFit(rows=np.arange(len(self.problem.y)), problem=self.problem, solution=iterate)]
        ).model

    def regions(self, iterate: Iterate, view: Viewport, cell: float = 5.0) -> Work[Regions]:
        """Compute the iterate's decision regions, boundary and margins over `view`."""
        work = render_regions(self.model(iterate), self.document, view, margins=True, cell=cell)
        regions = yield from run_as_part(work, 0, 1)
        # The contours of a constant would be noise.
        varies = iterate.coef.any() if iterate.weights is None else iterate.weights.any()
        return regions if varies else replace(regions, boundary=NO_LINES, margins=NO_LINES)


def with_equivalent_cost(lab_input: LabInput) -> Work[tuple[LabInput, str]]:
    """The solvers take C. Return the input with any nu replaced by the C of the same model, and a note on that."""
    lab_input.require_classes(2, 2)
    if (nu := lab_input.document.settings.nu) is None:
        return lab_input, ""
    C = (yield from lab_input.fit_model()).nu_summaries[0].C
    if not 0 < C < math.inf:
        raise UnsuitablePoints(f"The solvers take C, and ν = {format_number(nu)} has no equivalent C here. Raise ν.")
    note = f" This lab solves for C = {format_number(C)}, which is equivalent to ν = {format_number(nu)}."
    return replace(lab_input, document=lab_input.document.with_settings(nu=None, C=min(C, _LARGEST))), note


def build_objective(lab_input: LabInput, limit: int, for_user: bool = False) -> tuple[Objective, Ints, str]:
    """Return the objective on at most `limit` of the points, their rows, and a note on what differs."""
    document = lab_input.document
    present = document.sample.present
    counted = document if present.all() else document.removed(np.flatnonzero(~present))
    rows = np.flatnonzero(present)[subsample_rows(counted, limit)]
    objective = Objective.from_sample(document, document.sample.rows(rows), for_user)
    points = f"{limit:,} of the {len(counted):,} points" if len(counted) > limit else None
    return objective, rows, describe_differences(objective, points)


def describe_differences(objective: Objective, points: str | None = None) -> str:
    """Say how the objective differs from the document's. `points` names its points, if they are other ones."""
    document, cost, notes = objective.document, format_number(objective.setup.settings.C), []
    if points is not None:
        notes.append(f"{points}, with C = {cost} so that λ is unchanged")
    if objective.setup.settings.kernel != document.settings.kernel:
        notes.append("the linear kernel")
    if objective.setup.settings.class_weight != document.settings.class_weight:
        notes.append("no class weights")
    if objective.for_user and document.is_weighted:
        notes.append("equal weights for the points")
    if objective.scaled:
        notes.append("the scaled features")
    if not document.settings.loss_function.has_svm_dual:
        notes.append("the hinge loss")
    if document.settings.hard:
        notes.append("a soft margin" if points else f"a soft margin, C = {format_number(document.settings.C)}")
    if document.settings.threshold:
        notes.append("the threshold 0")
    return f" This lab uses {', and '.join(notes)}." if notes else ""
