"""From a sample and settings to a model. The window, the command line and the estimators all come here."""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from ..base import limits
from ..base.arrays import Floats, Ints
from ..base.errors import NotSeparableError, Remedy, SvmLabError
from ..data.encoding import Feature
from ..data.scaling import Scaling
from ..data.training_set import TrainingSet
from ..kernels import Kernel
from ..kernels.definiteness import definiteness
from ..kernels.linear import Linear
from ..kernels.parser import parse_kernel
from ..runtime.cores import run_all
from ..runtime.work import Progress, Work, run_to_completion
from ..solvers import SOLVERS, Budget, Iterate, Problem, Solver
from ..solvers.certificate import Certificate, certify
from ..solvers.newton import NEWTON
from ..solvers.rosenblatt import PERCEPTRON
from ..solvers.separability import solve_hard_margin
from . import multiclass
from .class_blocks import ClassBlocks
from .diagnosis import diagnose
from .model import Model, TrainingOutcome
from .settings import Settings

_FEWEST_THREADED_POINTS = 700  # smaller fits are mostly Python, and would only wait for the GIL
_OVERFLOW = "Scale the features, or lower gamma, the degree or C."


@dataclass(frozen=True, eq=False, kw_only=True)
class BinaryFit:
    """One two-class or regression problem, and its solution."""

    rows: Ints  # of the sample
    problem: Problem
    solution: Iterate
    certificate: Certificate | None = None  # none while it is being solved


@dataclass(frozen=True, eq=False, kw_only=True)
class Fit:
    model: Model
    sample: TrainingSet
    binary_fits: tuple[BinaryFit, ...]
    seconds: float = 0.0

    @cached_property
    def decision_values(self) -> Floats:
        """Each machine's f at every point of the sample."""
        return run_to_completion(self.evaluate_stepwise())

    def evaluate_stepwise(self) -> Work[Floats]:
        """Have `decision_values` ready, which can take as long as the training did."""
        if "decision_values" not in vars(self):
            known = [
                machine.solution.scores + machine.solution.bias
                for machine in self.binary_fits
                if machine.solution.scores is not None and len(machine.rows) == len(self.sample.y)
            ]
            whole = len(known) == len(self.binary_fits)
            vars(self)["decision_values"] = (
                np.column_stack(known) if whole else (yield from self.model.evaluate_stepwise(self.sample.X))
            )
        return self.decision_values


def automatic_gamma(rule: str, scaled: Floats) -> float:
    """scikit-learn's rules: "auto" is 1 / features, and "scale" divides that by the variance of all of X."""
    variance = float(scaled.var()) if rule == "scale" and scaled.size else 1.0
    return 1 / (scaled.shape[1] * variance) if variance > 1e-300 else 1.0


def kernel_of(settings: Settings) -> Kernel:
    """The kernel of settings whose gamma is a number."""
    return parse_kernel(
        settings.kernel, {"gamma": float(settings.gamma), "degree": settings.degree, "coef0": settings.coef0}
    )


def solver_of(settings: Settings) -> Solver:
    """For any loss but the hinge, "auto" stands for the one method that takes it."""
    if settings.loss_function.has_svm_dual:
        return SOLVERS[settings.solver]
    return PERCEPTRON if settings.loss_function.smooth is None else NEWTON


def class_weights(sample: TrainingSet, settings: Settings) -> Floats:
    classes = sample.classes
    if isinstance(settings.class_weight, str):
        counts = sample.counts()
        return np.where(counts > 0, len(sample.y) / np.maximum(np.count_nonzero(counts) * counts, 1), 1.0)
    weights = np.ones(len(classes))
    for label, weight in settings.class_weight or ():
        if label not in classes:
            known = ", ".join(map(repr, classes))
            raise SvmLabError(f"class_weight names {label!r}, but the classes are {known}.")
        weights[classes.index(label)] = weight
    return weights


class TrainingSetup:
    """The problems that a sample and settings pose, and the model that their solutions make."""

    def __init__(self, sample: TrainingSet, settings: Settings) -> None:
        if clash := settings.clash:
            raise SvmLabError(clash)
        _check_sample(sample)
        weighted = sample.task.is_classification and settings.class_weight is not None
        weights = class_weights(sample, settings)[sample.y] if weighted else 1.0
        self.sample = sample = sample.without_empty_classes()
        self.scaling = sample.scaling or Scaling.learn(settings.scale, sample.X)
        points = self.scaling.apply(sample.X)
        if isinstance(settings.gamma, str):
            settings = settings.changed(gamma=automatic_gamma(settings.gamma, points))
        self.settings, self.kernel = settings, kernel_of(settings)
        self.origin = np.zeros(points.shape[1])
        if isinstance(self.kernel, Linear) and settings.fit_intercept:
            self.origin = points.mean(axis=0)
            points = points - self.origin
        self.points, self._all_rows = points, np.arange(len(points))
        self._cost = np.full(len(points), math.inf if settings.hard else settings.C) * weights
        with np.errstate(all="ignore"):
            _check_diagonal(self.kernel.diagonal(points))
            self.definiteness = definiteness(self.kernel, points)
        if sample.task.is_regression:
            self.code = np.zeros((1, 0), dtype=np.int64)
        else:
            self.code = multiclass.code_matrix(settings.multiclass, len(sample.classes), settings.random_state)

    def problem(self, machine: int) -> tuple[Ints, Problem]:
        """The rows that a machine sees, and its problem."""
        regression = self.sample.task.is_regression
        rows, points, cost, gram = self._all_rows, self.points, self._cost, None
        if regression or self.code[machine].all():
            y = self.sample.y if regression else self.code[machine].astype(np.float64)[self.sample.y]
        elif not solver_of(self.settings).exact_at_any_cost:  # the order of the rows may matter
            y = self.code[machine].astype(np.float64)[self.sample.y]
            rows = np.flatnonzero(y)
            points, y, cost = points[rows], y[rows], cost[rows]
        else:
            blocks, pair = self._blocks, self.code[machine].nonzero()[0].tolist()
            rows, points = (np.concatenate([each[k] for k in pair]) for each in (blocks.rows, blocks.points))
            y, cost = np.array([-1.0, 1.0]).repeat([len(blocks.rows[k]) for k in pair]), cost.take(rows)
            gram = partial(blocks.gram, *pair)
        settings = self.settings
        return rows, Problem(
            kernel=self.kernel,
            X=points,
            y=y,
            cost=cost,
            task=settings.task,
            epsilon=settings.epsilon if regression else 0.0,
            fit_intercept=settings.fit_intercept,
            definiteness=self.definiteness,
            loss=settings.loss_function,
            shared_gram=gram,
        )

    @property
    def mean_problem_size(self) -> float:
        """The points that a machine of several sees, on average."""
        return float(((self.code != 0) @ self.sample.counts()).mean())

    @cached_property
    def _blocks(self) -> ClassBlocks:
        return ClassBlocks(self.kernel, self.points, self.sample.y)

    def budget(self, stride: int | None = None) -> Budget:
        settings = self.settings
        return Budget(settings.tol, settings.max_iter, settings.batch_size, settings.random_state, stride)

    def assemble(self, machines: Sequence[BinaryFit], outcome: TrainingOutcome | None = None) -> Fit:
        sample = self.sample
        used = np.zeros(len(sample.y), dtype=bool)
        for machine in machines:
            used[machine.rows[machine.solution.coef != 0]] = True
        support = np.flatnonzero(used)
        if sample.task.is_classification:  # grouped by class, as in LIBSVM and scikit-learn
            support = support[np.argsort(sample.y[support].astype(np.int8), kind="stable")]
        coef, places = np.zeros((len(machines), len(support))), np.empty(len(used), dtype=np.int64)
        places[support] = np.arange(len(support))
        for row, machine in zip(coef, machines, strict=True):
            own = machine.solution.coef != 0
            row[places[machine.rows[own]]] = machine.solution.coef[own]
        weights = None
        if isinstance(self.kernel, Linear):
            weights = np.array([_weights(machine) for machine in machines])
        bias = np.array([machine.solution.bias for machine in machines])
        features = sample.features or tuple(Feature(f"x{j + 1}") for j in range(sample.X.shape[1]))
        model = Model(
            settings=self.settings,
            kernel=self.kernel,
            features=features,
            target=sample.target,
            classes=sample.classes,
            scaling=self.scaling,
            origin=self.origin,
            support=support,
            vectors=sample.X.take(support, axis=0),
            coef=coef,
            bias=bias,
            weights=weights,
            code=self.code,
            outcome=outcome or TrainingOutcome(),
        )
        return Fit(
            model=model if self.settings.loss_function.has_svm_dual else _with_own_probabilities(model),
            sample=sample,
            binary_fits=tuple(machines),
        )


def train_stepwise(sample: TrainingSet, settings: Settings, previous: Fit | None = None) -> Work[Fit]:
    """Train, starting from `previous` where that helps. A preview is the `Fit` so far."""
    began = time.perf_counter()
    setup = TrainingSetup(sample, settings)
    count = len(setup.code)
    warm = previous is not None and np.array_equal(previous.model.code, setup.code)
    warm = warm and previous is not None and previous.model.settings.loss == settings.loss
    # Without convexity the answer would depend on where it started.
    warm = warm and not solver_of(settings).online and setup.definiteness == "definite"
    earlier = previous.binary_fits if warm and previous is not None else (None,) * count
    machines: list[BinaryFit] = []
    if count > 1 and suits_threads(settings, setup.mean_problem_size):
        machines = yield from run_all([_solve_binary(setup, index, earlier[index], []) for index in range(count)], True)
    for index in range(len(machines), count):
        machines.append((yield from _solve_binary(setup, index, earlier[index], machines)))
    fit = setup.assemble(machines, _outcome(setup, machines))
    return replace(fit, seconds=time.perf_counter() - began)


def train(sample: TrainingSet, settings: Settings, previous: Fit | None = None) -> Fit:
    return run_to_completion(train_stepwise(sample, settings, previous))


def _solve_binary(
    setup: TrainingSetup, index: int, earlier: BinaryFit | None, done: list[BinaryFit]
) -> Work[BinaryFit]:
    """One machine. Where all the others are `done`, it has previews."""
    settings, count, (rows, problem) = setup.settings, len(setup.code), setup.problem(index)
    solver, start = solver_of(settings), None
    if error := solver.declines(problem):
        raise error
    if earlier is not None and earlier.solution.converged and solver.warm_start is not None:
        start = solver.warm_start(earlier.problem, earlier.solution, problem)
    if problem.hard:
        exact = yield from _hard_margin(setup, index, rows, problem, start)
        start = exact if solver.exact_at_any_cost and settings.max_iter is None else start
    for solution in _without_overflow_warnings(solver.solve(problem, start, setup.budget())):
        fraction = None if solution.fraction is None and count == 1 else solution.fraction or 0.0
        preview = partial(_preview, setup, done, BinaryFit(rows=rows, problem=problem, solution=solution))
        yield Progress(None if fraction is None else (len(done) + fraction) / count, preview)
    return _certified(BinaryFit(rows=rows, problem=problem, solution=solution), solver.online)


def _without_overflow_warnings(iterates: Iterator[Iterate]) -> Iterator[Iterate]:
    """Overflow is caught at the end, with its remedy, so numpy need not warn on the way."""
    while True:
        with np.errstate(all="ignore"):
            iterate = next(iterates, None)
        if iterate is None:
            return
        yield iterate


def _hard_margin(
    setup: TrainingSetup, index: int, rows: Ints, problem: Problem, start: Iterate | None
) -> Work[Iterate]:
    if problem.definiteness != "definite":
        raise SvmLabError(
            "An indefinite kernel has no margin to maximise. Give a finite C, or another kernel.", Remedy.ALLOW_SLACK
        )
    try:
        return (yield from solve_hard_margin(problem, start, setup.settings.tol))
    except NotSeparableError as error:
        culprits, message = rows[list(error.rows)].tolist(), str(error)
        if len(setup.code) > 1:
            message = f"{multiclass.classifier_name(setup.code[index], setup.sample.classes)}: {message}"
        if 0 < len(culprits) <= 4:
            message += f" See rows {', '.join(str(row + 1) for row in culprits)}."
        raise NotSeparableError(message, tuple(culprits)) from None


def _preview(setup: TrainingSetup, done: list[BinaryFit], current: BinaryFit) -> Fit | None:
    return setup.assemble([*done, current]) if len(done) + 1 == len(setup.code) else None


def _with_own_probabilities(model: Model) -> Model:
    """Where each machine is a logistic regression between two classes, its f gives their odds."""
    log_odds = model.settings.loss_function.log_odds
    if log_odds is None or (len(model.code) > 1 and model.settings.multiclass != "ovo"):
        return model
    sigmoids = np.tile([-log_odds, 0.0], (len(model.code), 1))
    return replace(model, settings=model.settings.changed(probability=True), sigmoids=sigmoids)


def _weights(machine: BinaryFit) -> Floats:
    solution = machine.solution
    return solution.coef @ machine.problem.X if solution.weights is None else solution.weights


def _certified(machine: BinaryFit, online: bool) -> BinaryFit:
    solution = machine.solution
    assert solution.scores is not None, "a solver's answer has its scores"
    with np.errstate(all="ignore"):
        certificate = certify(machine.problem, solution, solution.scores, online)
    if not math.isfinite(certificate.primal + solution.bias + float(solution.scores.sum())):
        raise SvmLabError(f"The numbers overflowed in training. {_OVERFLOW}", Remedy.SCALE_FEATURES)
    return replace(machine, certificate=certificate)


def _outcome(setup: TrainingSetup, machines: list[BinaryFit]) -> TrainingOutcome:
    certificates = [machine.certificate for machine in machines if machine.certificate]
    outcome = TrainingOutcome(
        converged=all(machine.solution.converged for machine in machines),
        gap=float(np.max([certificate.gap for certificate in certificates])),
        penalty=sum(certificate.penalty for certificate in certificates),
        loss=sum(certificate.loss for certificate in certificates),
        dual=sum(certificate.dual for certificate in certificates),
        iterations=sum(machine.solution.iterations for machine in machines),
    )
    solved = [(machine.problem, machine.solution) for machine in machines]
    return replace(outcome, notices=diagnose(setup.settings, setup.points, solved, outcome))


def _check_sample(sample: TrainingSet) -> None:
    limits.check_shape(*sample.X.shape)
    if not len(sample.y):
        raise SvmLabError("There are no points to train on. Add some.")
    if sample.task.is_classification and np.count_nonzero(sample.counts()) < 2:
        raise SvmLabError(f"All points are of one class, {sample.classes[sample.y[0]]}. Add points of a second class.")


def _check_diagonal(diagonal: Floats) -> None:
    if not np.abs(diagonal).max() < 1e150:
        row = int(np.flatnonzero(~(np.abs(diagonal) < 1e150))[0])
        if np.isnan(diagonal[row]):
            raise SvmLabError(f"The kernel is undefined at row {row + 1}. Check the functions in it.")
        raise SvmLabError(f"The kernel overflows at row {row + 1}. {_OVERFLOW}", Remedy.SCALE_FEATURES)


def suits_threads(settings: Settings, points: float) -> bool:
    """Whether several fits of so many points each are worth running on threads."""
    return solver_of(settings).suits_threads and points >= _FEWEST_THREADED_POINTS
