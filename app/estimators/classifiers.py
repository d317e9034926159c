"""SVC and NuSVC."""

import math
import warnings
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..engine.base.arrays import AnyArray, Floats
from ..engine.base.errors import InfeasibleNuError, SvmLabError, SvmLabWarning
from ..engine.base.parameters import Parameter
from ..engine.base.task import Task
from ..engine.data.training_set import TrainingSet
from ..engine.kernels.supplied import KernelFunction
from ..engine.svm.fit import Fit
from ..engine.svm.inputs import to_true_targets, to_weights
from ..engine.svm.model import Model
from ..engine.svm.nu import largest_nu
from ..engine.svm.setting_parameters import PARAMETERS
from ..engine.svm.settings import Settings
from ..engine.svm.setup import check_threshold
from ..engine.svm.train import train
from .base import BaseEstimator
from .documentation import NU_SOLVER, Seed, public_estimator
from .sklearn_types import UnavailableError

_SHAPE = Parameter(
    name="decision_function_shape",
    title="Shape",
    help="The columns of decision_function for more than two classes.",
    kind="choice",
    default="ovr",
    choices={"ovr": "One for each class", "ovo": "One for each pair of classes"},
)


class Classifier(BaseEstimator):
    """What `SVC` and `NuSVC` share."""

    _estimator_type = "classifier"  # scikit-learn before 1.6
    threshold: float
    break_ties: bool
    decision_function_shape: str

    @property
    def classes_(self) -> AnyArray:
        """The class labels, sorted."""
        return self._fitted.labels.copy()

    @property
    def predict_proba(self) -> Callable[[Any], Floats]:
        """Estimate the probability of each class. The method exists only with `probability=True` or `loss="deviance"`.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features), data frame, or the result of `read_data`
            The points, as for `predict`.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            The columns follow `classes_`. Near a boundary, the likeliest class may differ from `predict`.

        Examples
        --------
        >>> import svmlab
        >>> model = svmlab.SVC(kernel="linear", loss="deviance").fit([[-1], [1]], ["no", "yes"])
        >>> model.predict_proba([[0]]).round(2).tolist()
        [[0.5, 0.5]]
        """
        self._require_probabilities("predict_proba")

        def predict_proba(X: Any) -> Floats:
            return self._fitted.probabilities(self._values(X))

        return predict_proba

    @property
    def predict_log_proba(self) -> Callable[[Any], Floats]:
        """Estimate the natural logarithm of each class's probability. The method exists where `predict_proba` does.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features), data frame, or the result of `read_data`
            The points, as for `predict`.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            The columns follow `classes_`. A probability that rounds to 0 gives minus infinity.

        Examples
        --------
        >>> import svmlab
        >>> model = svmlab.SVC(kernel="linear", loss="deviance").fit([[-1], [1]], ["no", "yes"])
        >>> model.predict_log_proba([[0]]).round(2).tolist()
        [[-0.69, -0.69]]
        """
        self._require_probabilities("predict_log_proba")

        def predict_log_proba(X: Any) -> Floats:
            probabilities = self._fitted.probabilities(self._values(X))
            with np.errstate(divide="ignore"):
                return np.log(probabilities)

        return predict_log_proba

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Measure the accuracy on the given points.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features), data frame, or the result of `read_data`
            The points, as for `predict`.
        y : array-like of shape (n_samples,), optional
            The true classes. It may be left out for a `read_data` result.
        sample_weight : array-like of shape (n_samples,), optional
            The weight of each point in the score. By default a `read_data` result brings its own.

        Returns
        -------
        float
            The share of the points that are classified correctly.

        Examples
        --------
        >>> import svmlab
        >>> X, y = [[0, 0], [2, 2], [2, 0], [3, 0]], ["no", "no", "yes", "yes"]
        >>> model = svmlab.SVC(kernel="linear", C=10).fit(X, y)
        >>> model.score([[0, 1], [4, 1]], ["yes", "yes"])
        0.5
        """
        predicted = self.predict(X)
        correct = predicted == to_true_targets(self._fitted, X, y, len(predicted))
        return float(np.average(correct, weights=to_weights(X, sample_weight, len(predicted))))

    @property
    def _fitted(self) -> Model:
        """The model, with the present values of the parameters that need no new fit."""
        model = super()._fitted
        threshold = PARAMETERS["threshold"].check(self.threshold)
        check_threshold(threshold, len(model.classes))
        if self.break_ties is not model.settings.break_ties:
            model = replace(model, settings=model.settings.changed(break_ties=self.break_ties))
        return model.with_threshold(threshold)

    def _decisions(self, values: Floats) -> Floats:
        model = self._fitted
        # scikit-learn's value for a pair is positive for its first class.
        return -values if self._lists_pairs(model.settings, len(model.classes)) else model.decisions(values)

    def _check_problem(self, sample: TrainingSet, settings: Settings) -> None:
        classes = int(np.count_nonzero(sample.counts()))
        if classes > 2:
            check_threshold(settings.threshold, classes)
        self._lists_pairs(settings, classes)

    def _lists_pairs(self, settings: Settings, classes: int) -> bool:
        """Whether `decision_function` has a column for each pair of classes."""
        if _SHAPE.check(self.decision_function_shape) == _SHAPE.default or classes <= 2:
            return False
        if settings.multiclass != "ovo":
            raise SvmLabError(
                f"decision_function_shape='ovo' needs a binary classifier for each pair of classes, and "
                f"multiclass={settings.multiclass!r} has none. Leave one of them at its default."
            )
        return True

    def _require_probabilities(self, method: str) -> None:
        settings = self._model.settings if self._model else self
        if not getattr(settings, "probability", False):
            raise UnavailableError(f"{method} needs probabilities. Set probability=True, and fit.")


@public_estimator(
    C='float\nThe cost of slack. A larger C fits the training points more closely. `float("inf")` is the hard margin.',
    loss="""{"hinge", "squared_hinge", "perceptron", "deviance", "exponential", "squared"}
    "hinge" gives the SVM, "squared_hinge" the L2-SVM, "deviance" kernel logistic regression and "squared" the
    least-squares SVM. Only "hinge" takes a hard margin, or a solver other than "auto".""",
)
class SVC(Classifier):
    """Support vector classification.

    It minimises 1/2 |w|^2 + C sum(loss), and combines binary classifiers for more than two classes.

    Examples
    --------
    >>> import svmlab
    >>> X, y = [[0, 0], [2, 2], [2, 0], [3, 0]], ["no", "no", "yes", "yes"]
    >>> model = svmlab.SVC(kernel="linear", C=10).fit(X, y)
    >>> model.coef_.round(2).tolist(), model.intercept_.round(2).tolist()
    ([[1.0, -1.0]], [-1.0])
    >>> model.predict([[4, 1]]).tolist()
    ['yes']
    """

    _task = Task.CLASSIFY

    def __init__(
        self,
        *,
        kernel: str | KernelFunction = "rbf",
        C: float = 1.0,
        gamma: float | str = "scale",
        degree: int = 3,
        coef0: float = 0.0,
        solver: str = "auto",
        loss: str = "hinge",
        fit_intercept: bool = True,
        max_iter: int | None = None,
        batch_size: int = 1,
        multiclass: str = "ovo",
        scale: str = "none",
        class_weight: Mapping[Any, float] | str | None = None,
        probability: bool = False,
        tol: float = 1e-3,
        warm_start: bool = False,
        random_state: Seed = 0,
        threshold: float = 0.0,
        decision_function_shape: str = "ovr",
        break_ties: bool = False,
        cache_size: float = 200.0,
    ) -> None:
        self._keep(locals())


@public_estimator(
    nu="""float
    An upper bound on the share of margin errors, and a lower bound on the share of support vectors. It can be at
    most twice the share of the smaller class, in each binary problem.""",
    solver=NU_SOLVER,
    class_weight="""dict, "balanced" or None
    A factor on the weight of each class's points. With "balanced", every nu is feasible for two classes.
    Where only these factors make nu infeasible, `fit` warns, and they multiply the C that nu gives without them.""",
)
class NuSVC(Classifier):
    """Support vector classification, with nu in place of C.

    The result is that of `SVC` at an equivalent C, with its margins at f = -1 and f = 1.

    Examples
    --------
    >>> import svmlab
    >>> X, y = [[0], [1], [2], [3]], ["no", "no", "yes", "yes"]
    >>> model = svmlab.NuSVC(nu=0.25, kernel="linear").fit(X, y)
    >>> model.decision_function(X).round(2).tolist()
    [-3.0, -1.0, 1.0, 3.0]
    >>> model.n_support_.tolist()
    [1, 1]
    """

    _task = Task.CLASSIFY
    nu: float

    def __init__(
        self,
        *,
        nu: float = 0.5,
        kernel: str | KernelFunction = "rbf",
        gamma: float | str = "scale",
        degree: int = 3,
        coef0: float = 0.0,
        solver: str = "auto",
        max_iter: int | None = None,
        multiclass: str = "ovo",
        scale: str = "none",
        class_weight: Mapping[Any, float] | str | None = None,
        probability: bool = False,
        tol: float = 1e-3,
        warm_start: bool = False,
        random_state: Seed = 0,
        threshold: float = 0.0,
        decision_function_shape: str = "ovr",
        break_ties: bool = False,
        cache_size: float = 200.0,
    ) -> None:
        self._keep(locals())

    def _train(self, sample: TrainingSet, settings: Settings, previous: Fit | None) -> Fit:
        """scikit-learn's NuSVC ignores class weights, so they must not turn a program that runs there into an error."""
        try:
            return train(sample, settings, previous)
        except InfeasibleNuError as error:
            plain = settings.changed(class_weight=None)
            if settings.class_weight is None or largest_nu(sample, plain) < self.nu:
                raise
            costs = [each.C for each in train(sample, plain).nu_summaries if math.isfinite(each.C)]
            if not costs:
                raise
            C = float(np.median(costs))
            text = (
                f"nu={self.nu:g} is infeasible with these class weights, for which the largest that works is "
                f"{error.largest:g}. Trained SVC with the weights and C={C:.4g}, which nu stands for without them, "
                "so nu is no bound on this model's margin errors."
            )
        warnings.warn(text, SvmLabWarning, stacklevel=3)
        return train(sample, settings.changed(C=C))
