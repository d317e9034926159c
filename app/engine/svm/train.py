"""Training a model. The window, the command line and the estimators all call this."""

import math
import time
from dataclasses import replace
from functools import partial

import numpy as np

from ..base.arrays import Ints
from ..base.errors import NotSeparableError, Remedy, SvmLabError
from ..data.training_set import TrainingSet
from ..runtime.cores import run_all
from ..runtime.work import Progress, Work, run_to_completion
from ..solvers import Iterate, Problem
from ..solvers.certificate import OPTIMAL_GAP, certify
from ..solvers.iterates import without_warnings
from ..solvers.repeats import solve_with_repeats
from ..solvers.separability import solve_hard_margin
from . import multiclass
from .class_blocks import KeptBlocks
from .diagnosis import diagnose, vanished_margins
from .fit import BinaryFit, Fit
from .model import TrainingOutcome
from .settings import Settings
from .setup import OVERFLOW_ADVICE, TrainingSetup, solver_of

_FEWEST_THREADED_POINTS = 700  # smaller fits are mostly Python, and would only wait for the GIL
_FEW_CELLS = 50_000


def train_stepwise(
    sample: TrainingSet, settings: Settings, previous: Fit | None = None, kept: KeptBlocks | None = None
) -> Work[Fit]:
    """Train, starting from `previous` where that helps. A preview is the `Fit` so far."""
    began = time.perf_counter()
    setup = TrainingSetup(sample, settings, kept)
    count = len(setup.code)
    warm = previous is not None and np.array_equal(previous.model.code, setup.code)
    warm = warm and previous is not None and previous.model.settings.loss == settings.loss
    # Without convexity the answer would depend on where it started.
    warm = warm and not solver_of(settings).online and setup.definiteness == "definite"
    earlier = previous.binary_fits if warm and previous is not None else (None,) * count
    binary_fits: list[BinaryFit] = []
    if not warm and setup.suits_pairs_at_once:
        binary_fits = yield from _solve_pairs(setup)
    elif count > 1 and suits_threads(settings, setup.mean_problem_size):
        binary_fits = yield from run_all(
            [_solve_binary(setup, index, earlier[index], []) for index in range(count)], True
        )
    for index in range(len(binary_fits), count):
        binary_fits.append((yield from _solve_binary(setup, index, earlier[index], binary_fits)))
    fit = setup.assemble(binary_fits, _outcome(setup, binary_fits))
    return replace(fit, seconds=time.perf_counter() - began)


def train(sample: TrainingSet, settings: Settings, previous: Fit | None = None) -> Fit:
    """Run `train_stepwise` to its end."""
    return run_to_completion(train_stepwise(sample, settings, previous))


def _solve_pairs(setup: TrainingSetup) -> Work[list[BinaryFit]]:
    """Solve all the pairs of classes at once. Any whose optimum is not proved then goes on alone."""
    solutions = yield from setup.solve_pairs()
    fits = [_certified(BinaryFit.of(*setup.problem(k), solution), False) for k, solution in enumerate(solutions)]
    unproved = [
        index
        for index, fit in enumerate(fits)
        if not (fit.solution.converged and fit.certificate and fit.certificate.gap <= OPTIMAL_GAP)
    ]
    works = [_solve_binary(setup, index, None, [], solutions[index]) for index in unproved]
    finished = yield from run_all(works, suits_threads(setup.settings, setup.mean_problem_size))
    for index, fit in zip(unproved, finished, strict=True):
        iterations = solutions[index].iterations + fit.solution.iterations
        fits[index] = replace(fit, solution=replace(fit.solution, iterations=iterations))
    return fits


def _solve_binary(
    setup: TrainingSetup, index: int, earlier: BinaryFit | None, done: list[BinaryFit], start: Iterate | None = None
) -> Work[BinaryFit]:
    """Solve one problem. Previews are offered once all the others are `done`."""
    settings, count, (rows, problem) = setup.settings, len(setup.code), setup.problem(index)
    solver = solver_of(settings)
    if error := solver.declines(problem):
        raise error
    if earlier is not None and earlier.solution.converged and solver.warm_start is not None:
        old = earlier.posed if earlier.posed and problem.nu else (earlier.problem, earlier.solution)
        start = solver.warm_start(*old, problem)
    if problem.hard:
        exact = yield from _hard_margin(setup, index, rows, problem, start)
        start = exact if solver.exact_at_any_cost and settings.max_iter is None else start
    iterates = solver.solve(problem, start, setup.budget())
    if solver.sequential and setup.sample.weights is not None:
        iterates = solve_with_repeats(solver, problem, setup.sample.weights[rows], setup.budget())
    for solution in without_warnings(iterates):
        fraction = None if solution.fraction is None and count == 1 else solution.fraction or 0.0
        preview = partial(_preview, setup, done, rows, problem, solution)
        yield Progress(None if fraction is None else (len(done) + fraction) / count, preview)
    if problem.shared_gram is not None and problem.X.size > _FEW_CELLS:
        problem = setup.problem(index)[1]  # without the copy of its rows
    return _certified(BinaryFit.of(rows, problem, solution), solver.online)


def _hard_margin(
    setup: TrainingSetup, index: int, rows: Ints, problem: Problem, start: Iterate | None
) -> Work[Iterate]:
    if problem.definiteness != "definite":
        reason = "An indefinite kernel has no margin to maximise."
        if problem.definiteness == "unknown":
            reason = "This kernel may be indefinite, and would then have no margin to maximise."
        raise SvmLabError(f"{reason} Give a finite C, or another kernel.", Remedy.ALLOW_SLACK)
    try:
        return (yield from solve_hard_margin(problem, start, setup.settings.tol))
    except NotSeparableError as error:
        conflicting_rows, message = rows[list(error.rows)].tolist(), str(error)
        if len(setup.code) > 1:
            message = f"{multiclass.classifier_name(setup.code[index], setup.sample.classes)}: {message}"
        if 0 < len(conflicting_rows) <= 4:
            message += f" See rows {', '.join(str(row + 1) for row in conflicting_rows)}."
        raise NotSeparableError(message, tuple(conflicting_rows)) from None


def _preview(
    setup: TrainingSetup, done: list[BinaryFit], rows: Ints, problem: Problem, solution: Iterate
) -> Fit | None:
    return setup.assemble([*done, BinaryFit.of(rows, problem, solution)]) if len(done) + 1 == len(setup.code) else None


def _certified(binary: BinaryFit, online: bool) -> BinaryFit:
    solution = binary.solution
    assert solution.scores is not None, "a solver's answer has its scores"
    with np.errstate(all="ignore"):
        certificate = certify(binary.problem, solution, solution.scores, online)
    if not math.isfinite(certificate.primal + solution.bias + float(solution.scores.sum())):
        cause = "" if binary.problem.kernel.mercer else ", or the kernel is undefined for some pair of points"
        raise SvmLabError(f"The numbers overflowed in training{cause}. {OVERFLOW_ADVICE}", Remedy.SCALE_FEATURES)
    return replace(binary, certificate=certificate)


def _outcome(setup: TrainingSetup, binary_fits: list[BinaryFit]) -> TrainingOutcome:
    certificates = [binary.certificate for binary in binary_fits if binary.certificate]
    outcome = TrainingOutcome(
        converged=all(binary.solution.converged for binary in binary_fits),
        gap=float(np.max([certificate.gap for certificate in certificates])),
        penalty=sum(certificate.penalty for certificate in certificates),
        loss=sum(certificate.loss for certificate in certificates),
        dual=sum(certificate.dual for certificate in certificates),
        iterations=sum(binary.solution.iterations for binary in binary_fits),
        iterations_each=tuple(binary.solution.iterations for binary in binary_fits),
    )
    solved = [(binary.problem, binary.solution) for binary in binary_fits]
    notices = diagnose(setup.settings, setup.present_points, solved, outcome)
    if setup.settings.uses_nu:
        notices += vanished_margins(solved, setup.code, setup.sample.classes)
    return replace(outcome, notices=notices)


def suits_threads(settings: Settings, points: float) -> bool:
    """Whether several fits of so many points each are worth running on threads."""
    return solver_of(settings).suits_threads and points >= _FEWEST_THREADED_POINTS
