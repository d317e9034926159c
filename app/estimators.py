"""SVC and SVR: the engine behind scikit-learn's conventions, without depending on scikit-learn."""

import functools
import inspect
import math
import warnings
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Self

import msgspec
import numpy as np

from . import _released_pickles
from .engine.base.arrays import AnyArray, Floats, Ints
from .engine.base.errors import SvmLabError, SvmLabWarning
from .engine.base.files import PathLike
from .engine.base.task import Task
from .engine.data.training_set import feature_matrix
from .engine.formats.models import load_model, save_model
from .engine.formats.models.native import decode_model, stored_model
from .engine.kernels import Plane
from .engine.runtime.blas_threads import one_blas_thread
from .engine.runtime.work import run_to_completion
from .engine.svm.calibration import calibrate
from .engine.svm.inputs import to_feature_rows, to_training_set, to_true_targets
from .engine.svm.model import Model, require_finite
from .engine.svm.settings import Settings
from .engine.svm.train import Fit, solver_of, train
from .engine.svm.validation import r_squared


class _Unavailable(SvmLabError, AttributeError):
    """Also an AttributeError, so that `hasattr` tells what a model has."""


class _Estimator:
    _task: ClassVar[Task]
    _model: Model | None = None
    _fit: Fit | None = None  # kept only for a warm start
    warm_start: bool

    def fit(self, X: Any, y: Any = None) -> Self:
        """Train on an array, a list of rows or a data frame with `y`, or on the result of `read_data`."""
        settings = self._settings()
        sample = to_training_set(X, y, settings.task, copy=self.warm_start)
        small_products = not solver_of(settings).needs_gram_matrix and sample.X.size < 1_000_000
        with one_blas_thread(small_products):
            fit = train(sample, settings, self._fit if self.warm_start else None)
            self._model = run_to_completion(calibrate(fit)).model if settings.probability else fit.model
        self._fit = fit if self.warm_start else None
        for notice in self._model.outcome.notices:
            warnings.warn(notice.text, SvmLabWarning, stacklevel=2)
        return self

    def predict(self, X: Any) -> AnyArray:
        return self._fitted.predictions(self._values(X))

    def decision_function(self, X: Any) -> Floats:
        """f, positive for the second of two classes. For k classes, k scores whose argmax is `predict`."""
        return self._fitted.decisions(self._values(X))

    def decision_grid(self, xs: Any, ys: Any) -> Floats:
        """`decision_function` of a two-feature model at every (x, y), with a row for each y."""
        model = self._fitted
        if self.n_features_in_ != 2:
            raise SvmLabError(f"decision_grid needs two features, and this model has {self.n_features_in_}.")
        if np.ndim(xs) != 1 or np.ndim(ys) != 1 or not len(xs) or not len(ys):
            raise SvmLabError("xs and ys must each be a flat list of positions, as numpy.linspace gives.")
        plane = Plane(feature_matrix([xs])[0], feature_matrix([ys])[0], (0, 1), np.zeros(2))
        with one_blas_thread():
            return model.decisions(model.grid_values(plane))

    def save(self, path: PathLike) -> None:
        """Write the model in the format that the suffix names."""
        save_model(self._fitted, path)

    @property
    def support_(self) -> Ints:
        return self._fitted.support.copy()

    @property
    def support_vectors_(self) -> Floats:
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
            raise _Unavailable("coef_ exists only for the linear kernel.")
        return weights

    @property
    def converged_(self) -> bool:
        return self._fitted.outcome.converged

    @property
    def duality_gap_(self) -> float:
        """Relative to the primal objective, and NaN where there is no certificate."""
        return self._fitted.outcome.gap

    @property
    def objective_(self) -> float:
        """The primal objective, 1/2 |w|^2 + C sum(loss), summed over the machines.

        With `scale`, its w is that of the scaled features, and not `coef_`.
        """
        return self._fitted.outcome.primal

    @property
    def n_features_in_(self) -> int:
        return len(self._fitted.origin)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _defaults(type(self))}

    def set_params(self, **parameters: Any) -> Self:
        for name, value in parameters.items():
            if name not in (known := _defaults(type(self))):
                raise SvmLabError(f"{type(self).__name__} has no parameter {name!r}. It has {', '.join(known)}.")
            setattr(self, name, value)
        return self

    def __repr__(self) -> str:
        defaults = _defaults(type(self))
        changed = [f"{k}={v!r}" for k, v in self.get_params().items() if repr(v) != repr(defaults[k])]
        return f"{type(self).__name__}({', '.join(changed)})"

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds the model as the content of a model file, so that it names nothing private."""
        state = {name: value for name, value in vars(self).items() if name != "_fit"}
        if self._model is not None:
            state["_model"] = _encode(stored_model(self._model))
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        model = state.get("_model")
        if isinstance(model, _released_pickles.Record):
            model = _encode(_released_pickles.model_version_1(model))
        restored = {"_model": None if model is None else decode_model(model, "The pickled estimator"), "_fit": None}
        # A parameter that is newer than the pickle gets its default.
        vars(self).update(_defaults(SVR if self._task.is_regression else SVC) | state | restored)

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
            raise _Unavailable(f"This {type(self).__name__} is not fitted yet. Call fit first.")
        return self._model

    def _values(self, X: Any) -> Floats:
        return require_finite(self._fitted.values(to_feature_rows(self._fitted, X)))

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


def _encode(model: object) -> bytes:
    return msgspec.json.encode(model, enc_hook=lambda numpy_value: numpy_value.tolist())


def _read_defaults(estimator: type) -> dict[str, Any]:
    return {name: parameter.default for name, parameter in inspect.signature(estimator).parameters.items()}


_defaults: Callable[[type], dict[str, Any]] = functools.cache(_read_defaults)


class SVC(_Estimator):
    """A support vector classifier. `C=float("inf")` is the hard margin, and `kernel` may be an expression."""

    _task = Task.CLASSIFY
    _estimator_type = "classifier"  # scikit-learn before 1.6

    def __init__(
        self,
        *,
        kernel: str = "rbf",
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
        random_state: int | None = 0,
    ) -> None:
        _keep_arguments(self, locals())

    @property
    def classes_(self) -> AnyArray:
        return self._fitted.labels.copy()

    @property
    def predict_proba(self) -> Callable[[Any], Floats]:
        """predict_proba(X): each class's probability. It exists where the model has probabilities."""
        settings = self._model.settings if self._model else self
        if not getattr(settings, "probability", False):
            raise _Unavailable("predict_proba needs probabilities. Set probability=True, and fit.")

        def predict_proba(X: Any) -> Floats:
            return self._fitted.probabilities(self._values(X))

        return predict_proba

    def score(self, X: Any, y: Any = None) -> float:
        """The share of points classified rightly."""
        predicted = self.predict(X)
        return float(np.mean(predicted == to_true_targets(self._fitted, X, y, len(predicted))))


class SVR(_Estimator):
    """Support vector regression: errors of up to `epsilon` cost nothing."""

    _task = Task.REGRESS
    _estimator_type = "regressor"  # scikit-learn before 1.6

    def __init__(
        self,
        *,
        epsilon: float = 0.1,
        kernel: str = "rbf",
        C: float = 1.0,
        gamma: float | str = "scale",
        degree: int = 3,
        coef0: float = 0.0,
        solver: str = "auto",
        loss: str = "hinge",
        fit_intercept: bool = True,
        max_iter: int | None = None,
        batch_size: int = 1,
        scale: str = "none",
        tol: float = 1e-3,
        warm_start: bool = False,
        random_state: int | None = 0,
    ) -> None:
        _keep_arguments(self, locals())

    def score(self, X: Any, y: Any = None) -> float:
        """R^2."""
        predicted = self.predict(X)
        return r_squared(to_true_targets(self._fitted, X, y, len(predicted)), predicted)


def _keep_arguments(estimator: _Estimator, arguments: dict[str, Any]) -> None:
    """scikit-learn's `clone` wants each argument kept untouched, under its own name, until `fit`."""
    vars(estimator).update({name: value for name, value in arguments.items() if name != "self"})


def load(path: PathLike) -> SVC | SVR:
    """Read a model that `save`, `svmlab train` or Export model wrote."""
    return _estimator_for(load_model(path))


def _estimator_for(model: Model) -> SVC | SVR:
    settings = model.settings
    values = msgspec.structs.asdict(settings)
    if settings.hard:
        values["C"] = math.inf
    if isinstance(settings.class_weight, tuple):
        values["class_weight"] = dict(settings.class_weight)
    kind = SVR if settings.task.is_regression else SVC
    estimator = kind(**{name: value for name, value in values.items() if name in _defaults(kind)})
    estimator._model = model
    return estimator
