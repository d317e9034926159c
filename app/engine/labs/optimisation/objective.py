"""The one objective on which the optimisation labs set the solvers to work, and more points for it."""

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
from ...scene.field import NO_LINES, Regions, Viewport, grid_values, regions_of
from ...solvers import SOLVERS, Budget, Iterate, Problem
from ...solvers.certificate import OPTIMAL_GAP, certify
from ...solvers.warm_start import rebalance
from ...svm.model import Model
from ...svm.settings import CONVENTIONS
from ...svm.train import BinaryFit, TrainingSetup
from ..lab import LabInput, UnsuitablePoints

SOLVER_TITLES = {"smo": "SMO", "qp": "Interior point", "pegasos": "PEGASOS", "ogd": "OGD"}
# The settings that shape the objective, or an online solver's steps on it.
OBJECTIVE_SETTINGS = frozenset(
    {"task", "kernel", "gamma", "degree", "coef0", "C", "class_weight", "fit_intercept", "scale"}
    | {"batch_size", "random_state"}
)
_CHUNK_CELLS = 4_000_000
_LARGEST = 1e100


def iterates(solver: str, problem: Problem, budget: Budget) -> Iterator[Iterate]:
    """A solver's run, which overflows quietly: `Objective.primal` says so."""
    if error := SOLVERS[solver].declines(problem):
        raise error
    run = SOLVERS[solver].solve(problem, None, budget)
    while True:
        with np.errstate(all="ignore"):
            iterate = next(run, None)
        if iterate is None:
            return
        yield iterate


def optimum_of(problem: Problem, tol: float = 1e-9) -> Work[Iterate]:
    for iterate in iterates("auto", problem, Budget(tol)):  # noqa: B007
        yield Progress()
    return iterate


def weights_of(problem: Problem, iterate: Iterate) -> Floats:
    """w, for the linear kernel."""
    return iterate.coef @ problem.X if iterate.weights is None else iterate.weights


def linear_problem(X: Floats, y: Floats, regularisation: float) -> Problem:
    """lambda |w|^2 + mean hinge, with no bias, as in the online lecture."""
    C = CONVENTIONS["mean"].convert(regularisation, len(y))
    return Problem(Linear(), X, y, np.full(len(y), C), fit_intercept=False)


@dataclass(frozen=True, eq=False)
class Objective:
    """The document's soft-margin hinge problem on `setup`'s sample, at the document's lambda."""

    document: Document
    setup: TrainingSetup

    @classmethod
    def on(cls, document: Document, sample: TrainingSet) -> "Objective":
        C = document.settings.C * (len(document) / len(sample.y))
        settings = document.settings.changed(loss=HINGE.name, hard_margin=False, probability=False, C=min(C, _LARGEST))
        setup = TrainingSetup(sample, settings)
        if setup.definiteness != "definite":
            raise UnsuitablePoints("The solvers share an optimum only if the kernel is positive semi-definite.")
        return cls(document, setup)

    @cached_property
    def problem(self) -> Problem:
        return self.setup.problem(0)[1]

    @property
    def regularisation(self) -> float:
        return CONVENTIONS["mean"].convert(self.setup.settings.C, len(self.problem.y))

    @property
    def centred(self) -> bool:
        """Whether the solvers see x minus its mean. That leaves w and f at the optimum alone, but not online steps."""
        return bool(self.setup.origin.any())

    @property
    def scaled(self) -> bool:
        """Whether w and the objective are those of the scaled features."""
        return not self.setup.scaling.is_identity

    @cached_property
    def gram(self) -> Floats:
        return self.problem.kernel.gram(self.problem.X, self.problem.X)

    def scores(self, iterate: Iterate) -> Floats:
        """f - bias at the points, for a problem small enough to keep its Gram matrix."""
        if iterate.scores is not None:
            return iterate.scores
        with np.errstate(all="ignore"):
            return (
                self.problem.X @ weights_of(self.problem, iterate) if self.problem.linear else self.gram @ iterate.coef
            )

    def scoring(self, iterate: Iterate) -> Work[Floats]:
        """As `scores`, for a problem of any size."""
        X, support = self.problem.X, np.flatnonzero(iterate.coef)
        if iterate.scores is not None or self.problem.linear or len(X) ** 2 <= _CHUNK_CELLS:
            return self.scores(iterate)
        parts = []
        for block in np.array_split(X, 1 + len(X) * len(support) // _CHUNK_CELLS):
            yield Progress()
            parts.append(self.problem.kernel.expand(block, X[support], iterate.coef[support]))
        return np.concatenate(parts)

    def primal(self, iterate: Iterate, scores: Floats) -> float:
        with np.errstate(all="ignore"):
            value = certify(self.problem, iterate, scores, online=True).primal
        if not value < _LARGEST**2:
            raise SvmLabError("The numbers overflowed. Scale the features, or lower gamma, the degree or C.")
        return value

    def solving(self) -> Work[tuple[Iterate, float]]:
        """The exact optimum, and its objective."""
        optimum = yield from optimum_of(self.problem)
        scores = self.scores(optimum)
        least = self.primal(optimum, scores)
        if not certify(self.problem, optimum, scores).gap <= OPTIMAL_GAP:
            remedy = "Scale the features, or lower C" if self.setup.settings.scale == "none" else "Lower C"
            raise SvmLabError(f"Rounding hides the optimum that the solvers are measured against. {remedy}.")
        return optimum, least

    def dual(self, iterate: Iterate) -> float:
        """A lower bound on the optimum from any iterate: its alphas are first brought within the constraints."""
        problem = self.problem
        coef = rebalance(problem.y * np.clip(problem.y * iterate.coef, 0, problem.cost), problem)
        return float(problem.y @ coef - coef @ self.scores(Iterate(coef=coef, bias=0.0, iterations=0)) / 2)

    def model(self, iterate: Iterate) -> Model:
        return self.setup.assemble(
            [BinaryFit(rows=np.arange(len(self.problem.y)), problem=self.problem, solution=iterate)]
        ).model

    def regions(self, iterate: Iterate, view: Viewport, cell: float = 5.0) -> Work[Regions]:
        model = self.model(iterate)
        values = yield from run_as_part(grid_values(model, self.document, *view.grid(cell)), 0, 1)
        regions = regions_of(model, self.document, view, values)
        # The contours of a constant would be noise.
        return regions if iterate.coef.any() else replace(regions, boundary=NO_LINES, margins=NO_LINES)


def posed(lab_input: LabInput, most: int) -> tuple[Objective, Ints, str]:
    """The objective on at most `most` of the canvas's points, their rows, and a note on what differs."""
    lab_input.require_classes(2, 2)
    document = lab_input.document
    rows = np.arange(len(document))
    if len(rows) > most:
        order = np.random.default_rng(0).permutation(len(rows))
        firsts = np.unique(document.labels[order], return_index=True)[1]  # a rare class must not be lost
        rows = np.sort(np.concatenate([order[firsts], np.delete(order, firsts)[: most - 2]]))
    objective = Objective.on(document, document.sample.rows(rows))
    points = f"{most:,} of the {len(document):,} points" if len(document) > most else None
    return objective, rows, departures(objective, points)


def departures(objective: Objective, points: str | None = None) -> str:
    """A sentence on how the objective differs from the document's. `points` names them, if they are other ones."""
    document, cost, notes = objective.document, format_number(objective.setup.settings.C), []
    if points is not None:
        notes.append(f"{points}, with C = {cost} so that C m is unchanged")
    if objective.scaled:
        notes.append("the scaled features")
    if not document.settings.loss_function.has_svm_dual:
        notes.append("the hinge loss")
    if document.settings.hard:
        notes.append("a soft margin" if points else f"a soft margin, C = {cost}")
    return f" This lab uses {', and '.join(notes)}." if notes else ""


def knows_distribution(document: Document) -> bool:
    """Whether the example that made the document gives just its classes."""
    fresh = document.generate_test_set(200)
    return fresh is not None and np.array_equal(np.unique(fresh.y), np.unique(document.labels))


def source_of_points(document: Document) -> str:
    return (
        "new points from the example's distribution"
        if knows_distribution(document)
        else "jittered copies of your points"
    )


def more_points(document: Document, size: int, draw: int) -> TrainingSet:
    """From the document's distribution, or else from a kernel density estimate of each class, by Scott's rule."""
    if knows_distribution(document):
        fresh = document.generate_test_set(size, draw)
        assert fresh is not None
        return fresh
    sample, random = document.sample, np.random.default_rng([draw, size])
    rows = random.integers(len(sample.y), size=size)
    firsts = np.unique(sample.y, return_index=True)[1]
    rows[random.choice(size, len(firsts), replace=False)] = firsts
    X, y = sample.X[rows], sample.y[rows]
    for label in sample.y[firsts]:
        own = sample.X[sample.y == label]
        width = own.std(axis=0) * len(own) ** (-1 / (X.shape[1] + 4))
        X[y == label] += width * random.standard_normal(X[y == label].shape)
    return replace(sample, X=X, y=y)
