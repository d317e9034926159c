"""What all the estimators do: train, predict and save."""

import math
import warnings
from dataclasses import replace
from functools import lru_cache
from numbers import Integral
from typing import Any, Self

import numpy as np

from ..engine.base.arrays import AnyArray, Floats
from ..engine.base.errors import SvmLabError, SvmLabWarning
from ..engine.base.files import PathLike
from ..engine.base.task import Task
from ..engine.data.training_set import TrainingSet, feature_matrix
from ..engine.formats.models import save_model
from ..engine.kernels import Plane
from ..engine.runtime.blas_threads import one_blas_thread
from ..engine.runtime.work import run_to_completion
from ..engine.svm.advice import Advice, AdviceKind, advise
from ..engine.svm.calibration import calibrate
from ..engine.svm.fit import Fit
from ..engine.svm.model import require_finite
from ..engine.svm.settings import Settings
from ..engine.svm.setup import solver_of
from ..engine.svm.train import train
from .fitted import HasModel
from .sklearn_types import DataConversionWarning, as_in_sklearn
from .training_input import NO_EXPRESSION, is_precomputed, read_training_input

_COLUMN_VECTOR = "A column-vector y was passed when a 1d array was expected. Pass y.ravel() instead."
_PLAIN_TYPES = frozenset({str, bool, int, float, type(None)})


class BaseEstimator(HasModel):
    """What the five estimators share."""

    kernel: Any
    warm_start: bool

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Train the model. A degenerate fit, or settings that do not suit the data, give a `UserWarning`.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features), data frame, or the result of `read_data`
            The training points. The model keeps the encoding and imputation of a `read_data` result.
            For a precomputed kernel, the Gram matrix. A kernel function also takes a list of any objects.
        y : array-like of shape (n_samples,), optional
            The classes, as numbers or text, or the targets. It may be left out for a `read_data` result.
            `OneClassSVM` ignores it.
        sample_weight : array-like of shape (n_samples,), optional
            A factor on each point's loss: 2 is the same as repeating the point, and 0 as leaving it out.
            By default a `read_data` result brings its own weights, and otherwise all are 1.

        Returns
        -------
        self
            The fitted estimator.

        Examples
        --------
        >>> import svmlab
        >>> X, y = [[0, 0], [2, 2], [2, 0], [3, 0]], ["no", "no", "yes", "yes"]
        >>> model = svmlab.SVC(kernel="linear", C=10).fit(X, y)
        >>> model.converged_
        True
        """
        sample, settings, given = read_training_input(
            self.kernel, self._settings(), X, y, sample_weight, copy=self.warm_start
        )
        if doubt := self._doubt_about_target(X, y):
            warnings.warn(doubt, stacklevel=2)
        self._check_problem(sample, settings)
        # A row of one Gram matrix has nothing to do with the same row of another.
        warm = self.warm_start and not given.gram_rows
        small_products = not solver_of(settings).needs_gram_matrix and sample.X.size < 1_000_000
        with one_blas_thread(small_products):
            fit = self._train(sample, settings, self._fit if warm else None)
            self._fit = fit if warm else None
            if settings.probability:
                fit = replace(fit, model=run_to_completion(calibrate(fit)).model)
            found = advise(fit)
        self._input = given.after_training(fit.model)
        self._model = self._input.with_own_kernel(fit.model)
        for advice in found:
            warnings.warn(self._warning_text(advice), SvmLabWarning, stacklevel=2)
        return self

    def predict(self, X: Any) -> AnyArray:
        """Predict the class of each point, its target, or whether it is an inlier.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features), data frame, or the result of `read_data`
            The points. Named columns are matched to the training columns by name. Rows may be raw, with text,
            and with None for a missing value. For a precomputed kernel, K(point, training point) for each pair.

        Returns
        -------
        ndarray of shape (n_samples,)
            Labels out of `classes_`; or numbers; or for `OneClassSVM`, 1 for an inlier and -1 for an outlier.

        Examples
        --------
        >>> import svmlab
        >>> X, y = [[0, 0], [2, 2], [2, 0], [3, 0]], ["no", "no", "yes", "yes"]
        >>> model = svmlab.SVC(kernel="linear", C=10).fit(X, y)
        >>> model.predict([[0, 1], [4, 1]]).tolist()
        ['no', 'yes']
        """
        return self._fitted.predictions(self._values(X))

    def decision_function(self, X: Any) -> Floats:
        """Evaluate the decision function f at each point.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features), data frame, or the result of `read_data`
            The points, as for `predict`.

        Returns
        -------
        ndarray of shape (n_samples,) or (n_samples, n_classes)
            For two classes f, and `classes_[1]` is predicted where f >= `threshold`. For more, a score for each
            class, whose argmax is the prediction, or as `decision_function_shape` says. For regression, the
            prediction. For `OneClassSVM`, it is negative for an outlier.

        Examples
        --------
        >>> import svmlab
        >>> X, y = [[0, 0], [2, 2], [2, 0], [3, 0]], ["no", "no", "yes", "yes"]
        >>> model = svmlab.SVC(kernel="linear", C=10).fit(X, y)
        >>> model.decision_function(X).round(2).tolist()
        [-1.0, -1.0, 1.0, 2.0]
        """
        return self._decisions(self._values(X))

    def decision_grid(self, xs: Any, ys: Any) -> Floats:
        """Evaluate `decision_function` over a grid, for a model of two features. It is faster than point by point.

        Parameters
        ----------
        xs, ys : array-like of one dimension
            The grid's positions along the first and the second feature.

        Returns
        -------
        ndarray of shape (len(ys), len(xs)) or (len(ys), len(xs), n_classes)
            In the layout that `matplotlib.pyplot.contour` takes.

        Examples
        --------
        >>> import svmlab
        >>> X, y = [[0, 0], [2, 2], [2, 0], [3, 0]], ["no", "no", "yes", "yes"]
        >>> model = svmlab.SVC(kernel="linear", C=10).fit(X, y)
        >>> model.decision_grid([0, 2, 3], [0, 3]).round(2).tolist()
        [[-1.0, 1.0, 2.0], [-4.0, -2.0, -1.0]]
        """
        model = self._fitted
        if self._input.gram_rows:
            raise SvmLabError(f"decision_grid needs two features, and this model has only {model.kernel.text()}.")
        if self.n_features_in_ != 2:
            raise SvmLabError(f"decision_grid needs two features, and this model has {self.n_features_in_}.")
        if np.ndim(xs) != 1 or np.ndim(ys) != 1 or not len(xs) or not len(ys):
            raise SvmLabError("xs and ys must each be a flat list of positions, as numpy.linspace gives.")
        plane = Plane(feature_matrix([xs])[0], feature_matrix([ys])[0], (0, 1), np.zeros(2))
        with one_blas_thread():
            return self._decisions(model.grid_values(plane))

    def save(self, path: PathLike) -> None:
        """Write the model to a file. A format that cannot hold the model is refused, with the reason.

        Parameters
        ----------
        path : str or path-like
            Its suffix chooses the format: .json (SVM Lab), .model (LIBSVM), .onnx or .py.

        Examples
        --------
        >>> import svmlab
        >>> X, y = [[0, 0], [2, 2], [2, 0], [3, 0]], ["no", "no", "yes", "yes"]
        >>> model = svmlab.SVC(kernel="linear", C=10).fit(X, y)
        >>> model.save("model.onnx")
        """
        save_model(self._fitted, path)

    def __sklearn_tags__(self) -> Any:
        # Only scikit-learn calls this, so it is there to import.
        from sklearn import utils

        inputs = utils.InputTags(sparse=True, pairwise=is_precomputed(self.kernel))
        tags = utils.Tags("outlier_detector", utils.TargetTags(required=not self._task.is_novelty), input_tags=inputs)
        if self._task.is_regression:
            tags.estimator_type, tags.regressor_tags = "regressor", utils.RegressorTags()
        elif self._task.is_classification:
            tags.estimator_type, tags.classifier_tags = "classifier", utils.ClassifierTags()
        return tags

    def _values(self, X: Any) -> Floats:
        return require_finite(self._input.decision_values(self._fitted, X, type(self).__name__))

    def _decisions(self, values: Floats) -> Floats:
        return self._fitted.decisions(values)

    def _doubt_about_target(self, X: Any, y: Any) -> Warning | None:
        is_column = y is not None and np.asarray(y).ndim == 2
        return as_in_sklearn(DataConversionWarning, _COLUMN_VECTOR) if is_column else None

    def _train(self, sample: TrainingSet, settings: Settings, previous: Fit | None) -> Fit:
        return train(sample, settings, previous)

    def _check_problem(self, sample: TrainingSet, settings: Settings) -> None:
        """Refuse before training what `predict` would refuse after it."""

    def _settings(self) -> Settings:
        values = self.get_params(deep=False)
        del values["warm_start"]
        values.pop("decision_function_shape", None)
        if callable(self.kernel) or is_precomputed(self.kernel):
            values["kernel"] = NO_EXPRESSION
        elif not isinstance(self.kernel, str):
            raise SvmLabError(
                f"kernel must be a name, an expression, 'precomputed' or a function, not {self.kernel!r}."
            )
        if isinstance(values.get("C"), float | np.floating) and values["C"] == math.inf:
            if self._task.is_regression:
                raise SvmLabError("C must be finite for regression. A large one, such as 1e6, comes close.")
            values |= {"C": 1.0, "hard_margin": True}
        if "nu" in values and values["nu"] is None:
            raise SvmLabError("nu must be a finite number above 0 up to 1, not None.")
        if isinstance(values["max_iter"], Integral) and values["max_iter"] == -1:  # scikit-learn's "no limit"
            values["max_iter"] = None
        values["random_state"] = _seed(values.get("random_state", 0))
        is_hashable = _PLAIN_TYPES.issuperset(map(type, values.values()))
        return (_checked_settings if is_hashable else _checked_settings.__wrapped__)(self._task, **values)

    def _warning_text(self, advice: Advice) -> str:
        if advice.kind is AdviceKind.NOTICE:
            return advice.text
        own = self.get_params(deep=False)
        keywords = ", ".join(f"{name}={value!r}" for name, value in advice.settings.items() if name in own)
        searched = " and ".join(name for name in ("nu", "C", "gamma") if name in own)
        return f"{advice.text} Try {keywords or f'another kernel, or a search over {searched}'}."


@lru_cache(maxsize=8, typed=True)  # checking them again would be a tenth of a refit
def _checked_settings(task: Task, **values: Any) -> Settings:
    return Settings(task=task).changed(**values)


def _seed(random_state: Any) -> Any:
    """A generator is advanced, as in scikit-learn. Any other value is left for the settings to check."""
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**32, dtype=np.uint32))
    if random_state is None or isinstance(random_state, np.random.Generator):
        return int(np.random.default_rng(random_state).integers(2**32))
    return random_state
