"""SVC and SVR: the engine behind scikit-learn's conventions, without depending on scikit-learn."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import msgspec
import numpy as np

from ._base_estimator import BaseEstimator, UnavailableError, default_parameters
from .engine.base.arrays import AnyArray, Floats
from .engine.base.files import PathLike
from .engine.base.task import Task
from .engine.formats.models import load_model
from .engine.svm.inputs import to_true_targets
from .engine.svm.metrics import r_squared
from .engine.svm.model import Model


class SVC(BaseEstimator):
    """Support vector classification.

    It minimises 1/2 |w|^2 + C sum(loss), and combines binary classifiers for more than two classes.

    Parameters
    ----------
    kernel : str, default="rbf"
        "linear", "poly", "rbf", "laplacian", "sigmoid", or an expression such as "(1 + a·b)^2",
        "exp(-||a-b||^2/2)" or "0.5*rbf(gamma=2) + linear". An expression is parsed, and never run.
    C : float, default=1.0
        The cost of slack. A larger C fits the training points more closely. `float("inf")` is the hard margin.
    gamma : float, "scale" or "auto", default="scale"
        The kernel's coefficient. "scale" is 1 / (n_features * X.var()), and "auto" is 1 / n_features.
    degree : int, default=3
        The degree of the polynomial kernel, up to 20.
    coef0 : float, default=0.0
        The constant term of the polynomial and sigmoid kernels.
    solver : {"auto", "smo", "qp", "pegasos", "ogd"}, default="auto"
        "auto" is exact at any C. "qp" takes up to 3,000 points. "pegasos" and "ogd" are online and approximate.
    loss : {"hinge", "perceptron", "deviance", "exponential", "squared"}, default="hinge"
        "hinge" gives the SVM, "deviance" kernel logistic regression and "squared" the least-squares SVM.
        Only "hinge" takes a hard margin, or a solver other than "auto".
    fit_intercept : bool, default=True
        Whether f has an unpenalised bias b.
    max_iter : int or None, default=None
        The most iterations for each problem. With None or -1, the solver decides.
    batch_size : int, default=1
        The number of points in one step of an online solver.
    multiclass : {"ovo", "ovr", "ecoc"}, default="ovo"
        One-versus-one, one-versus-rest, or error-correcting output codes.
    scale : {"none", "standard", "minmax"}, default="none"
        Standardise each feature, or map it to [-1, 1], before the kernel sees it. The model keeps the scaling.
    class_weight : dict, "balanced" or None, default=None
        A factor on C for each class. "balanced" weights each class by the inverse of its frequency.
    probability : bool, default=False
        Fit Platt's sigmoid on five held-out folds, for `predict_proba`. Each class needs five points.
    tol : float, default=0.001
        The largest KKT violation to accept. "auto" and "qp" go on to a relative duality gap of 1e-4.
    warm_start : bool, default=False
        Start each `fit` from the last solution, which is faster after a small change. A pickle does not keep it.
    random_state : int or None, default=0
        The seed of sampling, folds and output codes. With None, each `fit` draws a new one.
    threshold : float, default=0.0
        For two classes, `classes_[1]` is predicted where f >= threshold. It changes neither the fit, nor f, nor the
        probabilities, so it can be set on a fitted model. With more classes it must be 0.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels, sorted.
    support_ : ndarray of shape (n_support,)
        The rows of the training data that are support vectors.
    support_vectors_ : ndarray of shape (n_support, n_features)
        The support vectors.
    dual_coef_ : ndarray of shape (n_classifiers, n_support)
        Their signed coefficients in f.
    coef_ : ndarray of shape (n_classifiers, n_features)
        The weights w, in the units of X. Only the linear kernel has them.
    intercept_ : ndarray of shape (n_classifiers,)
        The bias b.
    objective_ : float
        The primal objective.
    duality_gap_ : float
        The relative duality gap, which bounds how far the objective is from its optimum.
    converged_ : bool
        Whether the KKT conditions hold.
    n_features_in_ : int
        The number of features.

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
        threshold: float = 0.0,
    ) -> None:
        _keep_arguments(self, locals())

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
            The points. Named columns are matched to the training columns by name.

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
        settings = self._model.settings if self._model else self
        if not getattr(settings, "probability", False):
            raise UnavailableError("predict_proba needs probabilities. Set probability=True, and fit.")

        def predict_proba(X: Any) -> Floats:
            return self._fitted.probabilities(self._values(X))

        return predict_proba

    def score(self, X: Any, y: Any = None) -> float:
        """Measure the accuracy on the given points.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features), data frame, or the result of `read_data`
            The points. Named columns are matched to the training columns by name.
        y : array-like of shape (n_samples,), optional
            The true classes. It may be left out for a `read_data` result.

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
        return float(np.mean(predicted == to_true_targets(self._fitted, X, y, len(predicted))))


class SVR(BaseEstimator):
    """Support vector regression.

    It minimises 1/2 |w|^2 + C sum(loss), where an error of up to `epsilon` costs nothing.

    Parameters
    ----------
    epsilon : float, default=0.1
        The half-width of the tube, in the units of y.
    kernel : str, default="rbf"
        "linear", "poly", "rbf", "laplacian", "sigmoid", or an expression such as "(1 + a·b)^2",
        "exp(-||a-b||^2/2)" or "0.5*rbf(gamma=2) + linear". An expression is parsed, and never run.
    C : float, default=1.0
        The cost of slack. A larger C fits the training points more closely.
    gamma : float, "scale" or "auto", default="scale"
        The kernel's coefficient. "scale" is 1 / (n_features * X.var()), and "auto" is 1 / n_features.
    degree : int, default=3
        The degree of the polynomial kernel, up to 20.
    coef0 : float, default=0.0
        The constant term of the polynomial and sigmoid kernels.
    solver : {"auto", "smo", "qp", "pegasos", "ogd"}, default="auto"
        "auto" is exact at any C. "qp" takes up to 3,000 points. "pegasos" and "ogd" are online and approximate.
    loss : {"hinge", "squared"}, default="hinge"
        "hinge" is the epsilon-insensitive loss. "squared" gives kernel ridge regression, and needs the solver "auto".
    fit_intercept : bool, default=True
        Whether f has an unpenalised bias b.
    max_iter : int or None, default=None
        The most iterations for each problem. With None or -1, the solver decides.
    batch_size : int, default=1
        The number of points in one step of an online solver.
    scale : {"none", "standard", "minmax"}, default="none"
        Standardise each feature, or map it to [-1, 1], before the kernel sees it. The model keeps the scaling.
    tol : float, default=0.001
        The largest KKT violation to accept. "auto" and "qp" go on to a relative duality gap of 1e-4.
    warm_start : bool, default=False
        Start each `fit` from the last solution, which is faster after a small change. A pickle does not keep it.
    random_state : int or None, default=0
        The seed of the online solvers' sampling. With None, each `fit` draws a new one.

    Attributes
    ----------
    support_ : ndarray of shape (n_support,)
        The rows of the training data that are support vectors.
    support_vectors_ : ndarray of shape (n_support, n_features)
        The support vectors.
    dual_coef_ : ndarray of shape (1, n_support)
        Their signed coefficients in f.
    coef_ : ndarray of shape (1, n_features)
        The weights w, in the units of X. Only the linear kernel has them.
    intercept_ : ndarray of shape (1,)
        The bias b.
    objective_ : float
        The primal objective.
    duality_gap_ : float
        The relative duality gap, which bounds how far the objective is from its optimum.
    converged_ : bool
        Whether the KKT conditions hold.
    n_features_in_ : int
        The number of features.

    Examples
    --------
    >>> import svmlab
    >>> X, y = [[0], [1], [2], [3], [4]], [1, 3, 5, 7, 9]
    >>> model = svmlab.SVR(kernel="linear", C=100, epsilon=0.5).fit(X, y)
    >>> model.coef_.round(2).tolist(), model.intercept_.round(2).tolist()
    ([[1.75]], [1.5])
    """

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
        """Measure the coefficient of determination on the given points.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features), data frame, or the result of `read_data`
            The points. Named columns are matched to the training columns by name.
        y : array-like of shape (n_samples,), optional
            The true targets. It may be left out for a `read_data` result.

        Returns
        -------
        float
            R^2: 1 for a perfect fit, and 0 for one that is no better than the mean.

        Examples
        --------
        >>> import svmlab
        >>> X, y = [[0], [1], [2], [3], [4]], [1, 3, 5, 7, 9]
        >>> model = svmlab.SVR(kernel="linear", C=100, epsilon=0.5).fit(X, y)
        >>> round(model.score(X, y), 3)
        0.984
        """
        predicted = self.predict(X)
        return r_squared(to_true_targets(self._fitted, X, y, len(predicted)), predicted)


def _keep_arguments(estimator: BaseEstimator, arguments: dict[str, Any]) -> None:
    """scikit-learn's `clone` wants each argument kept untouched, under its own name, until `fit`."""
    vars(estimator).update({name: value for name, value in arguments.items() if name != "self"})


def load(path: PathLike) -> SVC | SVR:
    """Read a model that `save`, `svmlab train`, the window or LIBSVM wrote.

    Parameters
    ----------
    path : str or path-like
        A .json or .model file. The side files of a .model are read from the same folder.

    Returns
    -------
    SVC or SVR
        A fitted estimator.

    Raises
    ------
    SvmLabError
        If the file is missing, damaged or from a newer release.

    Examples
    --------
    >>> import svmlab
    >>> X, y = [[0, 0], [2, 2], [2, 0], [3, 0]], ["no", "no", "yes", "yes"]
    >>> model = svmlab.SVC(kernel="linear", C=10).fit(X, y)
    >>> model.save("model.json")
    >>> svmlab.load("model.json").predict([[4, 1]]).tolist()
    ['yes']
    """
    return _estimator_for(load_model(path))


def _estimator_for(model: Model) -> SVC | SVR:
    settings = model.settings
    values: dict[str, Any] = msgspec.structs.asdict(settings) | {"kernel": settings.self_contained_kernel}
    values["threshold"] = model.threshold
    if settings.hard:
        values["C"] = math.inf
    if isinstance(settings.class_weight, tuple):
        values["class_weight"] = dict(settings.class_weight)
    kind = SVR if settings.task.is_regression else SVC
    estimator = kind(**{name: value for name, value in values.items() if name in default_parameters(kind)})
    estimator._model = model
    return estimator
