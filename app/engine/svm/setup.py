"""The problems that a training set and settings pose, and the model that their solutions make."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial

import msgspec
import numpy as np

from ..base import limits
from ..base.arrays import AnyArray, Floats, Ints
from ..base.errors import Remedy, SvmLabError
from ..data.encoding import Feature
from ..data.scaling import Scaling, column_means, column_variances
from ..data.training_set import ALL_WEIGHTS_ZERO, TrainingSet
from ..kernels import Kernel
from ..kernels.definiteness import definiteness
from ..kernels.parser import free_parameters, parse_kernel
from ..kernels.products import is_sparse, sampled_rows
from ..runtime.work import Work
from ..solvers import SOLVERS, Budget, Iterate, Problem, Solver
from ..solvers.auto import AUTO
from ..solvers.equivalence import has_vanished
from ..solvers.iterates import weights_of
from ..solvers.newton import NEWTON
from ..solvers.problem import SomeRows
from ..solvers.ridge_dual import RIDGE_DUAL
from ..solvers.rosenblatt import PERCEPTRON
from . import multiclass
from .class_blocks import LARGEST_PAIR, ClassBlocks, KeptBlocks
from .class_weights import class_weights
from .fit import BinaryFit, Fit
from .model import Model, TrainingOutcome
from .nu import check_nu
from .setting_parameters import PARAMETERS
from .settings import DEFAULT_NU, Settings

OVERFLOW_ADVICE = "Scale the features, or lower gamma, the degree or C."
_FEWEST_PAIR_FEATURES, _FEWEST_PAIR_POINTS = 5, 400  # a smaller table may as well have the last digits
_FEW_CELLS = 2**20  # of a larger table, the variance is taken in parts, which spares a copy


def automatic_gamma(rule: str, scaled: Floats, weights: Floats | None = None) -> float:
    """scikit-learn's rules: "auto" is 1 / features, and "scale" divides that by the variance of all of X."""
    variance = 1.0
    if rule == "scale" and scaled.size > _FEW_CELLS and weights is None:
        mean, parts = scaled.mean(), np.array_split(scaled.ravel(), scaled.size // _FEW_CELLS * 16)
        variance = math.fsum(np.square(part - mean).sum() for part in parts) / scaled.size
    elif rule == "scale" and scaled.size:
        each_cell = None if weights is None else weights.repeat(scaled.shape[1])
        variance = float(column_variances(scaled.ravel(), each_cell))
    return 1 / (scaled.shape[1] * variance) if variance > 1e-300 else 1.0


def kernel_of(settings: Settings) -> Kernel:
    """The kernel of settings whose gamma is a number."""
    if isinstance(settings.supplied_kernel, Kernel):
        return settings.supplied_kernel
    return parse_kernel(settings.kernel, {name: settings.value_of(name) for name in free_parameters(settings.kernel)})


def solver_of(settings: Settings) -> Solver:
    """The solver to run. A loss without the SVM dual has only one method, for which "auto" stands."""
    if settings.loss_function.has_svm_dual:
        return SOLVERS[settings.solver]
    if settings.loss_function.dual_ridge is not None:
        return RIDGE_DUAL
    return PERCEPTRON if settings.loss_function.smooth is None else NEWTON


def check_threshold(threshold: float, classes: int) -> None:
    """Refuse a threshold that would have no effect. Training itself ignores one, since a document may keep it."""
    if threshold and classes != 2:
        problem = f"there are {classes} classes" if classes else "this is regression"
        raise SvmLabError(f"A threshold applies only to two classes, and {problem}. Leave it at 0.")


class TrainingSetup:
    """A training set, scaled and checked, from which each binary problem is posed."""

    def __init__(self, sample: TrainingSet, settings: Settings, kept: KeptBlocks | None = None) -> None:
        self._kept = kept
        if clash := settings.clash:
            raise SvmLabError(clash)
        _check_sample(sample)
        check_nu(sample, settings)
        self.weights = np.ones(len(sample.y)) if sample.weights is None else sample.weights  # with the class weights
        if sample.task.is_classification and settings.class_weight is not None:
            self.weights = self.weights * class_weights(sample, settings)[sample.y]
        self.sample = sample = sample.without_empty_classes()
        self.scaling = sample.scaling or Scaling.learn(settings.scale, sample.X, sample.weights)
        points = self.scaling.apply(sample.X)
        if isinstance(settings.gamma, str):
            settings = settings.changed(gamma=automatic_gamma(settings.gamma, points, sample.weights))
        if settings.task.is_novelty and settings.nu is None:
            settings = settings.changed(nu=DEFAULT_NU)
        if len(sample.classes) != 2:
            settings = settings.without_threshold
        self.settings, self.kernel = settings, kernel_of(settings)
        self.origin = np.zeros(points.shape[1])
        # The one-class SVM separates the points from the origin, so it must stay where it is.
        if self.kernel.is_linear and settings.fit_intercept and not settings.task.is_novelty:
            self.origin = _origin_of(points, sample.weights)
            points = points - self.origin if self.origin.any() else points
        self.points = points
        self._present_rows = np.arange(len(points)) if sample.weights is None else np.flatnonzero(sample.weights)
        self.present_points = self._of_present(points)
        with np.errstate(all="ignore"):
            self._cost = self.weights * _base_cost(settings)
            self._diagonal = self.kernel.diagonal(self.present_points)
            _check_diagonal(self._diagonal, self._present_rows)
            self.definiteness = definiteness(self.kernel, self.present_points)
        if not sample.task.is_classification:
            self.code = np.zeros((1, 0), dtype=np.int64)
        else:
            self.code = multiclass.code_matrix(settings.multiclass, len(sample.classes), settings.random_state)

    def _of_present(self, values: AnyArray) -> AnyArray:
        return values if len(self._present_rows) == len(values) else values[self._present_rows]

    def problem(self, index: int) -> tuple[Ints, Problem]:
        """The training rows of one binary classifier, and its problem. Rows of weight 0 are left out."""
        task, y, cost = self.sample.task, self._of_present(self.sample.y), self._of_present(self._cost)
        rows, gram = self._present_rows, None
        points: Floats | SomeRows = self.present_points
        if not task.is_classification:
            y = y if task.is_regression else np.ones(len(y))
        elif self.code[index].all():
            y = self.code[index].astype(np.float64)[y]
        elif not solver_of(self.settings).exact_at_any_cost:  # the order of the rows may matter
            y = self.code[index].astype(np.float64)[y]
            seen = np.flatnonzero(y)
            rows, points, y, cost = rows[seen], self.present_points[seen], y[seen], cost[seen]
        else:
            blocks, pair = self._blocks, self.code[index].nonzero()[0].tolist()
            seen = np.concatenate([blocks.rows[k] for k in pair])
            rows, points, cost = rows[seen], SomeRows(self.present_points, seen, self._diagonal), cost[seen]
            y = np.array([-1.0, 1.0]).repeat([len(blocks.rows[k]) for k in pair])
            gram = partial(blocks.gram, *pair)
        settings = self.settings
        return rows, Problem(
            kernel=self.kernel,
            X=points,
            y=y,
            cost=cost,
            task=settings.task,
            epsilon=settings.epsilon if task.is_regression and settings.nu is None else 0.0,
            nu=settings.nu,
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
        labels = self._of_present(self.sample.y)
        if self._kept is None:
            return ClassBlocks(self.kernel, self.present_points, labels)
        if not self._kept or self._kept[0].kernel != self.kernel:
            self._kept[:] = [ClassBlocks(self.kernel, self.present_points, labels, is_reused=True)]
        return self._kept[0]

    @property
    def suits_pairs_at_once(self) -> bool:
        """Whether the problems are small pairs of classes, with enough features for SMO to be quick on them."""
        settings, counts = self.settings, self.sample.counts() if len(self.code) > 1 else None
        if counts is None or settings.multiclass != "ovo" or solver_of(settings) is not AUTO:
            return False
        if settings.hard or settings.nu or settings.max_iter or not settings.fit_intercept or self.kernel.is_linear:
            return False
        if self.definiteness != "definite" or self.points.shape[1] < _FEWEST_PAIR_FEATURES:
            return False
        cached = 8 * int(counts @ counts) <= settings.cache_size * 2**20
        return bool(cached and counts.sum() >= _FEWEST_PAIR_POINTS and np.sort(counts)[-2:].sum() <= LARGEST_PAIR)

    def solve_pairs(self) -> Work[list[Iterate]]:
        return self._blocks.solve_pairs(self._of_present(self._cost), self.settings.tol)

    def budget(self, stride: int | None = None) -> Budget:
        settings = self.settings
        cache = int(settings.cache_size * 2**20)
        return Budget(settings.tol, settings.max_iter, settings.batch_size, settings.random_state, stride, cache)

    def assemble(self, binary_fits: Sequence[BinaryFit], outcome: TrainingOutcome | None = None) -> Fit:
        sample = self.sample
        used = np.zeros(len(sample.y), dtype=bool)
        nonzero = [(binary.solution.coef != 0).nonzero()[0] for binary in binary_fits]
        for binary, own in zip(binary_fits, nonzero, strict=True):
            used[binary.rows[own]] = True
        support = np.flatnonzero(used)
        if sample.task.is_classification:  # grouped by class, as in LIBSVM and scikit-learn
            support = support[np.argsort(sample.y[support].astype(np.int8), kind="stable")]
        coef, places = np.zeros((len(binary_fits), len(support))), np.empty(len(used), dtype=np.int64)
        places[support] = np.arange(len(support))
        for row, binary, own in zip(coef, binary_fits, nonzero, strict=True):
            row[places[binary.rows[own]]] = binary.solution.coef[own]
        weights = None
        if self.kernel.is_linear:
            weights = np.array([weights_of(binary.problem, binary.solution) for binary in binary_fits])
        bias = np.array([binary.solution.bias for binary in binary_fits])
        features = sample.features or tuple(Feature(f"x{j + 1}") for j in range(sample.X.shape[1]))
        model = Model(
            settings=self._settings_found(binary_fits),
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
            support_classes=sample.y[support] if sample.task.is_classification else None,
        )
        return Fit(
            model=model if self.settings.loss_function.has_svm_dual else _with_own_probabilities(model),
            sample=sample,
            binary_fits=tuple(binary_fits),
            weights=self.weights,
        )

    def _settings_found(self, binary_fits: Sequence[BinaryFit]) -> Settings:
        """With the epsilon, or for two classes the C, that nu stands for."""
        settings, first = self.settings, binary_fits[0]
        if settings.nu is None or settings.task.is_novelty or has_vanished(first.problem, first.solution):
            return settings
        if settings.task.is_regression:
            return msgspec.structs.replace(settings, epsilon=first.problem.epsilon)
        if len(binary_fits) > 1:
            return settings
        C = float(first.problem.cost[0] / self.weights[first.rows[0]])
        return msgspec.structs.replace(settings, C=min(C, PARAMETERS["C"].high))


def _origin_of(points: Floats, weights: Floats | None) -> Floats:
    """The mean. In a sparse table, a column that is mostly zeros has no far offset, and centring would fill it."""
    if not is_sparse(points):
        return column_means(points, weights)
    origin, filled = np.zeros(points.shape[1]), np.flatnonzero((sampled_rows(points) != 0).mean(axis=0) > 0.5)
    origin[filled] = column_means(points[:, filled], weights)
    return origin


def _base_cost(settings: Settings) -> float:
    """The cost of a point of weight 1. Where nu replaces C, the dual is in LIBSVM's scale, 0 <= alpha <= 1."""
    if settings.nu is not None and not settings.task.is_regression:
        return 1.0
    return math.inf if settings.hard else settings.C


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
    if not sample.total_weight:
        raise SvmLabError(ALL_WEIGHTS_ZERO, Remedy.REMOVE_WEIGHTS)
    if sample.task.is_classification and np.count_nonzero(sample.counts()) < 2:
        label = sample.classes[int(sample.counts().argmax())]
        if (sample.y != sample.y[0]).any():
            raise SvmLabError(
                f"All points with a weight above zero are of one class, {label}. Give weight to a second class.",
                Remedy.REMOVE_WEIGHTS,
            )
        raise SvmLabError(f"All points are of one class, {label}. Add points of a second class.", Remedy.DETECT_NOVELTY)


def _check_diagonal(diagonal: Floats, rows: Ints) -> None:
    if not np.abs(diagonal).max() < 1e150:
        place = int(np.flatnonzero(~(np.abs(diagonal) < 1e150))[0])
        row = int(rows[place])
        if np.isnan(diagonal[place]):
            raise SvmLabError(f"The kernel is undefined at row {row + 1}. Check the functions in it.")
        raise SvmLabError(f"The kernel overflows at row {row + 1}. {OVERFLOW_ADVICE}", Remedy.SCALE_FEATURES)
