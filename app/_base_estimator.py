"""What the estimators share: scikit-learn's protocol, and pickling."""

import functools
import inspect
import math
import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any, ClassVar, Self

import msgspec
import numpy as np

from . import _released_pickles
from .engine.base.arrays import AnyArray, Floats, Ints
from .engine.base.errors import SvmLabError, SvmLabWarning
from .engine.base.files import PathLike
from .engine.base.task import Task
from .engine.data.training_set import feature_matrix
from .engine.formats.models import save_model
from .engine.formats.models.native import decode_model, to_stored_model
from .engine.kernels import Plane
from .engine.runtime.blas_threads import one_blas_thread
from .engine.runtime.work import run_to_completion
from .engine.svm.advice import Advice, AdviceKind, advise
from .engine.svm.calibration import calibrate
from .engine.svm.fit import Fit
from .engine.svm.inputs import to_feature_rows, to_training_set
from .engine.svm.model import Model, require_finite
from .engine.svm.settings import PARAMETERS, Settings
from .engine.svm.setup import check_threshold, solver_of
from .engine.svm.train import train


class UnavailableError(SvmLabError, AttributeError):
    """Also an AttributeError, so that `hasattr` tells what a model has."""


class BaseEstimator:
    """What `SVC` and `SVR` share."""

    _task: ClassVar[Task]
    _model: Model | None = None
    _fit: Fit | None = None  # kept only for a warm start
    warm_start: bool

    def fit(self, X: Any, y: Any = None) -> Self:
        """Train the model. A degenerate fit, or settings that do not suit the data, give a `UserWarning`.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features), data frame, or the result of `read_data`
            The training points. The model keeps the encoding and imputation of a `read_data` result.
        y : array-like of shape (n_samples,), optional
            The classes, as numbers or text, or the targets. It may be left out for a `read_data` result.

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
        settings = self._settings()
        sample = to_training_set(X, y, settings.task, copy=self.warm_start)
        if settings.threshold and (classes := np.count_nonzero(sample.counts())) > 2:
            check_threshold(settings.threshold, int(classes))
        small_products = not solver_of(settings).needs_gram_matrix and sample.X.size < 1_000_000
        with one_blas_thread(small_products):
            fit = train(sample, settings, self._fit if self.warm_start else None)
            self._fit = fit if self.warm_start else None
            if settings.probability:
                fit = replace(fit, model=run_to_completion(calibrate(fit)).model)
            self._model, found = fit.model, advise(fit)
        for advice in found:
            warnings.warn(_warning_text(advice), SvmLabWarning, stacklevel=2)
        return self

    def predict(self, X: Any) -> AnyArray:
        """Predict the class of each point, or for regression its target.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features), data frame, or the result of `read_data`
            The points. Named columns are matched to the training columns by name.

        Returns
        -------
        ndarray of shape (n_samples,)
            Labels out of `classes_`, or numbers.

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
            The points. Named columns are matched to the training columns by name.

        Returns
        -------
        ndarray of shape (n_samples,) or (n_samples, n_classes)
            For two classes f, and `classes_[1]` is predicted where f >= `threshold`. For more, a score for each
            class, whose argmax is the prediction. For regression, the prediction.

        Examples
        --------
        >>> import svmlab
        >>> X, y = [[0, 0], [2, 2], [2, 0], [3, 0]], ["no", "no", "yes", "yes"]
        >>> model = svmlab.SVC(kernel="linear", C=10).fit(X, y)
        >>> model.decision_function(X).round(2).tolist()
        [-1.0, -1.0, 1.0, 2.0]
        """
        return self._fitted.decisions(self._values(X))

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
        if self.n_features_in_ != 2:
            raise SvmLabError(f"decision_grid needs two features, and this model has {self.n_features_in_}.")
        if np.ndim(xs) != 1 or np.ndim(ys) != 1 or not len(xs) or not len(ys):
            raise SvmLabError("xs and ys must each be a flat list of positions, as numpy.linspace gives.")
        plane = Plane(feature_matrix([xs])[0], feature_matrix([ys])[0], (0, 1), np.zeros(2))
        with one_blas_thread():
            return model.decisions(model.grid_values(plane))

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

    @property
    def support_(self) -> Ints:
        """The rows of the training data that are support vectors, class by class."""
        return self._fitted.support.copy()

    @property
    def support_vectors_(self) -> Floats:
        """The support vectors, in the units of X."""
        return self._fitted.vectors.copy()

    @property
    def dual_coef_(self) -> Floats:
        """Each support vector's coefficient, alpha y. With `scale`, it multiplies the kernel of scaled features."""
        return self._fitted.coef.copy()

    @property
    def intercept_(self) -> Floats:
        """b. For the linear kernel, f = coef_ . x + intercept_ in the units of X, whatever `scale` is."""
        return self._fitted.user_bias.copy()

    @property
    def coef_(self) -> Floats:
        """w in the units of X, for the linear kernel."""
        weights = self._fitted.user_weights
        if weights is None:
            raise UnavailableError("coef_ exists only for the linear kernel.")
        return weights

    @property
    def converged_(self) -> bool:
        """Whether the KKT conditions hold, to `tol` or to rounding. It is never true for the online solvers."""
        return self._fitted.outcome.converged

    @property
    def duality_gap_(self) -> float:
        """The duality gap relative to the primal objective, or NaN where there is no certificate."""
        return self._fitted.outcome.gap

    @property
    def objective_(self) -> float:
        """The primal objective, 1/2 |w|^2 + C sum(loss), summed over the binary classifiers.

        With `scale`, its w is that of the scaled features, and not `coef_`.
        """
        return self._fitted.outcome.primal

    @property
    def n_features_in_(self) -> int:
        """The number of features, after text columns are encoded."""
        return len(self._fitted.origin)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the estimator's parameters.

        Parameters
        ----------
        deep : bool, default=True
            Ignored, since there are no nested estimators.

        Returns
        -------
        dict
            Each keyword of the constructor, with its value.

        Examples
        --------
        >>> import svmlab
        >>> svmlab.SVC(C=10).get_params()["C"]
        10
        """
        return {name: getattr(self, name) for name in default_parameters(type(self))}

    def set_params(self, **parameters: Any) -> Self:
        """Change some parameters. They take effect at the next `fit`, except `threshold`, which does so at once.

        Parameters
        ----------
        **parameters
            Keywords of the constructor.

        Returns
        -------
        self
            The same estimator.

        Examples
        --------
        >>> import svmlab
        >>> svmlab.SVC().set_params(C=10)
        SVC(C=10)
        """
        for name, value in parameters.items():
            if name not in (known := default_parameters(type(self))):
                raise SvmLabError(f"{type(self).__name__} has no parameter {name!r}. It has {', '.join(known)}.")
            setattr(self, name, value)
        return self

    def __repr__(self) -> str:
        defaults = default_parameters(type(self))
        changed = [f"{k}={v!r}" for k, v in self.get_params().items() if repr(v) != repr(defaults[k])]
        return f"{type(self).__name__}({', '.join(changed)})"

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds the model as the content of a model file, so that it names nothing private."""
        state = {name: value for name, value in vars(self).items() if name != "_fit"}
        if self._model is not None:
            state["_model"] = _encode(to_stored_model(self._fitted))
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        model = state.get("_model")
        if isinstance(model, _released_pickles.Record):
            model = _encode(_released_pickles.model_version_1(model))
        restored = {"_model": None if model is None else decode_model(model, "The pickled estimator"), "_fit": None}
        # A parameter that is newer than the pickle gets its default.
        ours = next(kind for kind in type(self).__mro__ if "_task" in vars(kind))  # and not a user's subclass
        vars(self).update(default_parameters(ours) | state | restored)

    def __sklearn_is_fitted__(self) -> bool:
        return self._model is not None

    def __sklearn_tags__(self) -> Any:
        # Only scikit-learn calls this, so it is there to import.
        from sklearn import utils

        tags = utils.Tags(None, utils.TargetTags(required=True), input_tags=utils.InputTags(sparse=True))
        if self._task.is_regression:
            tags.estimator_type, tags.regressor_tags = "regressor", utils.RegressorTags()
        else:
            tags.estimator_type, tags.classifier_tags = "classifier", utils.ClassifierTags()
        return tags

    @property
    def _fitted(self) -> Model:
        if self._model is None:
            raise UnavailableError(f"This {type(self).__name__} is not fitted yet. Call fit first.")
        if self._task.is_regression:
            return self._model
        threshold = PARAMETERS["threshold"].check(getattr(self, "threshold", 0.0))
        check_threshold(threshold, len(self._model.classes))
        return self._model.with_threshold(threshold)

    def _values(self, X: Any) -> Floats:
        return require_finite(self._fitted.decision_values(to_feature_rows(self._fitted, X)))

    def _settings(self) -> Settings:
        values = self.get_params()
        del values["warm_start"]
        if isinstance(values["C"], float | np.floating) and values["C"] == math.inf:
            if self._task.is_regression:
                raise SvmLabError("C must be finite for regression. A large one, such as 1e6, comes close.")
            values |= {"C": 1.0, "hard_margin": True}
        if values["random_state"] is None:
            values["random_state"] = int(np.random.default_rng().integers(2**32))
        if isinstance(values["max_iter"], int) and values["max_iter"] == -1:  # scikit-learn's "no limit"
            values["max_iter"] = None
        return Settings(task=self._task).changed(**values)


def _warning_text(advice: Advice) -> str:
    if advice.kind is AdviceKind.NOTICE:
        return advice.text
    keywords = ", ".join(f"{name}={value!r}" for name, value in advice.settings.items())
    return f"{advice.text} Try {keywords or 'another kernel, or a search over C and gamma'}."


def _encode(model: object) -> bytes:
    return msgspec.json.encode(model, enc_hook=lambda numpy_value: numpy_value.tolist())


def _read_defaults(estimator: type) -> dict[str, Any]:
    return {name: parameter.default for name, parameter in inspect.signature(estimator).parameters.items()}


default_parameters: Callable[[type], dict[str, Any]] = functools.cache(_read_defaults)
