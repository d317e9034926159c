"""The problems that a training set and settings pose, and the model that their solutions make."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from ..base import limits
from ..base.arrays import Floats, Ints
from ..base.errors import Remedy, SvmLabError
from ..data.encoding import Feature
from ..data.scaling import Scaling
from ..data.training_set import TrainingSet
from ..kernels import Kernel
from ..kernels.definiteness import definiteness
from ..kernels.parser import free_parameters, parse_kernel
from ..solvers import SOLVERS, Budget, Problem, Solver
from ..solvers.iterates import weights_of
from ..solvers.newton import NEWTON
from ..solvers.rosenblatt import PERCEPTRON
from . import multiclass
from .class_blocks import ClassBlocks
from .fit import BinaryFit, Fit
from .model import Model, TrainingOutcome
from .settings import Settings

OVERFLOW_ADVICE = "Scale the features, or lower gamma, the degree or C."


def automatic_gamma(rule: str, scaled: Floats) -> float:
    """scikit-learn's rules: "auto" is 1 / features, and "scale" divides that by the variance of all of X."""
    variance = float(scaled.var()) if rule == "scale" and scaled.size else 1.0
    return 1 / (scaled.shape[1] * variance) if variance > 1e-300 else 1.0


def kernel_of(settings: Settings) -> Kernel:
    """The kernel of settings whose gamma is a number."""
    return parse_kernel(settings.kernel, {name: settings.value_of(name) for name in free_parameters(settings.kernel)})


def solver_of(settings: Settings) -> Solver:
    """The solver to run. A loss without the SVM dual has only one method, for which "auto" stands."""
    if settings.loss_function.has_svm_dual:
        return SOLVERS[settings.solver]
    return PERCEPTRON if settings.loss_function.smooth is None else NEWTON


def class_weights(sample: TrainingSet, settings: Settings) -> Floats:
    """The factor on C for each class."""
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


def check_threshold(threshold: float, classes: int) -> None:
    """Refuse a threshold that would have no effect. Training itself ignores one, since a document may keep it."""
    if threshold and classes != 2:
        problem = f"there are {classes} classes" if classes else "this is regression"
        raise SvmLabError(f"A threshold applies only to two classes, and {problem}. Leave it at 0.")


class TrainingSetup:
    """A training set, scaled and checked, from which each binary problem is posed."""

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
        if len(sample.classes) != 2:
            settings = settings.without_threshold
        self.settings, self.kernel = settings, kernel_of(settings)
        self.origin = np.zeros(points.shape[1])
        if self.kernel.is_linear and settings.fit_intercept:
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

    def problem(self, index: int) -> tuple[Ints, Problem]:
        """The training rows of one binary classifier, and its problem."""
        regression = self.sample.task.is_regression
        rows, points, cost, gram = self._all_rows, self.points, self._cost, None
        if regression or self.code[index].all():
            y = self.sample.y if regression else self.code[index].astype(np.float64)[self.sample.y]
        elif not solver_of(self.settings).exact_at_any_cost:  # the order of the rows may matter
            y = self.code[index].astype(np.float64)[self.sample.y]
            rows = np.flatnonzero(y)
            points, y, cost = points[rows], y[rows], cost[rows]
        else:
            blocks, pair = self._blocks, self.code[index].nonzero()[0].tolist()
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
        """The number of points that a binary classifier is trained on, on average."""
        return float(((self.code != 0) @ self.sample.counts()).mean())

    @cached_property
    def _blocks(self) -> ClassBlocks:
        return ClassBlocks(self.kernel, self.points, self.sample.y)

    def budget(self, stride: int | None = None) -> Budget:
        settings = self.settings
        return Budget(settings.tol, settings.max_iter, settings.batch_size, settings.random_state, stride)

    def assemble(self, binary_fits: Sequence[BinaryFit], outcome: TrainingOutcome | None = None) -> Fit:
        sample = self.sample
        used = np.zeros(len(sample.y), dtype=bool)
        for binary in binary_fits:
            used[binary.rows[binary.solution.coef != 0]] = True
        support = np.flatnonzero(used)
        if sample.task.is_classification:  # grouped by class, as in LIBSVM and scikit-learn
            support = support[np.argsort(sample.y[support].astype(np.int8), kind="stable")]
        coef, places = np.zeros((len(binary_fits), len(support))), np.empty(len(used), dtype=np.int64)
        places[support] = np.arange(len(support))
        for row, binary in zip(coef, binary_fits, strict=True):
            own = binary.solution.coef != 0
            row[places[binary.rows[own]]] = binary.solution.coef[own]
        weights = None
        if self.kernel.is_linear:
            weights = np.array([weights_of(binary.problem, binary.solution) for binary in binary_fits])
        bias = np.array([binary.solution.bias for binary in binary_fits])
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
            binary_fits=tuple(binary_fits),
        )


def _with_own_probabilities(model: Model) -> Model:
    """Add the sigmoids where each binary classifier is a logistic regression, whose f gives the odds."""
    log_odds = model.settings.loss_function.log_odds
    if log_odds is None or (len(model.code) > 1 and model.settings.multiclass != "ovo"):
        return model
    sigmoids = np.tile([-log_odds, 0.0], (len(model.code), 1))
    return replace(model, settings=model.settings.changed(probability=True), sigmoids=sigmoids)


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
        raise SvmLabError(f"The kernel overflows at row {row + 1}. {OVERFLOW_ADVICE}", Remedy.SCALE_FEATURES)
