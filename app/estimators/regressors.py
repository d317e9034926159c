"""SVR and NuSVR."""

from typing import Any

from ..engine.base.task import Task
from ..engine.kernels.supplied import KernelFunction
from ..engine.svm.inputs import to_true_targets, to_weights
from ..engine.svm.metrics import r_squared
from .base import BaseEstimator
from .documentation import NU_SOLVER, Seed, public_estimator


class Regressor(BaseEstimator):
    """What `SVR` and `NuSVR` share."""

    _estimator_type = "regressor"  # scikit-learn before 1.6

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Measure the coefficient of determination on the given points.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features), data frame, or the result of `read_data`
            The points, as for `predict`.
        y : array-like of shape (n_samples,), optional
            The true targets. It may be left out for a `read_data` result.
        sample_weight : array-like of shape (n_samples,), optional
            The weight of each point in the score. By default a `read_data` result brings its own.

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
        truth = to_true_targets(self._fitted, X, y, len(predicted))
        return r_squared(truth, predicted, to_weights(X, sample_weight, len(predicted)))


@public_estimator(
    epsilon="float\nThe half-width of the tube, in the units of y.",
    loss="""{"hinge", "squared"}
    "hinge" is the epsilon-insensitive loss. "squared" gives kernel ridge regression, and needs the solver "auto".""",
)
class SVR(Regressor):
    """Support vector regression.

    It minimises 1/2 |w|^2 + C sum(loss), where an error of up to `epsilon` costs nothing.

    Examples
    --------
    >>> import svmlab
    >>> X, y = [[0], [1], [2], [3], [4]], [1, 3, 5, 7, 9]
    >>> model = svmlab.SVR(kernel="linear", C=100, epsilon=0.5).fit(X, y)
    >>> model.coef_.round(2).tolist(), model.intercept_.round(2).tolist()
    ([[1.75]], [1.5])
    """

    _task = Task.REGRESS

    def __init__(
        self,
        *,
        epsilon: float = 0.1,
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
        scale: str = "none",
        tol: float = 1e-3,
        warm_start: bool = False,
        random_state: Seed = 0,
        cache_size: float = 200.0,
    ) -> None:
        self._keep(locals())


@public_estimator(
    nu="""float
    An upper bound on the share of points outside the tube, and a lower bound on the share of support vectors.""",
    solver=NU_SOLVER,
)
class NuSVR(Regressor):
    """Support vector regression, with nu in place of epsilon.

    It finds the half-width of the tube itself. The result is that of `SVR` at that epsilon and the same C.

    Examples
    --------
    >>> import svmlab
    >>> X, y = [[0], [1], [2], [3], [4]], [1, 3, 5, 7, 9]
    >>> model = svmlab.NuSVR(nu=0.5, kernel="linear", C=100).fit(X, y)
    >>> model.predict([[5]]).round(2).tolist()
    [11.0]
    """

    _task = Task.REGRESS

    def __init__(
        self,
        *,
        nu: float = 0.5,
        kernel: str | KernelFunction = "rbf",
        C: float = 1.0,
        gamma: float | str = "scale",
        degree: int = 3,
        coef0: float = 0.0,
        solver: str = "auto",
        max_iter: int | None = None,
        scale: str = "none",
        tol: float = 1e-3,
        warm_start: bool = False,
        cache_size: float = 200.0,
    ) -> None:
        self._keep(locals())
