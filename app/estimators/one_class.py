"""OneClassSVM."""

from typing import Any

from ..engine.base.arrays import AnyArray, Floats
from ..engine.base.errors import SvmLabWarning
from ..engine.base.task import Task
from ..engine.base.wording import quote
from ..engine.data.dataset import Dataset
from ..engine.kernels.supplied import KernelFunction
from .base import BaseEstimator
from .documentation import NU_SOLVER, public_estimator


@public_estimator(
    nu="""float
    An upper bound on the share of training points that are outliers, and a lower bound on the share of support
    vectors.""",
    solver=NU_SOLVER,
)
class OneClassSVM(BaseEstimator):
    """Novelty detection: the one-class SVM finds a region that holds most of the training points.

    It separates the points from the origin of the feature space, with f = sum(alpha K) - rho. As in scikit-learn,
    each alpha is at most 1, and they sum to nu times the number of points.

    Examples
    --------
    >>> import svmlab
    >>> X = [[0, 0], [0, 1], [1, 0], [1, 1], [0.5, 0.5]]
    >>> model = svmlab.OneClassSVM(nu=0.1, gamma=0.5).fit(X)
    >>> model.predict([[0.4, 0.6], [3, 3]]).tolist()
    [1, -1]
    """

    _task = Task.NOVELTY
    _estimator_type = "outlier_detector"  # scikit-learn before 1.6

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
        scale: str = "none",
        tol: float = 1e-3,
        warm_start: bool = False,
        cache_size: float = 200.0,
    ) -> None:
        self._keep(locals())

    @property
    def offset_(self) -> Floats:
        """rho, which is minus `intercept_`: `decision_function` is `score_samples` minus this."""
        return -self.intercept_

    def score_samples(self, X: Any) -> Floats:
        """Evaluate sum(alpha K) at each point. It is larger for a more typical one.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features), data frame, or the result of `read_data`
            The points, as for `predict`.

        Returns
        -------
        ndarray of shape (n_samples,)
            `decision_function` plus `offset_`.

        Examples
        --------
        >>> import svmlab
        >>> model = svmlab.OneClassSVM(nu=1, gamma=1).fit([[0], [1]])
        >>> model.score_samples([[0], [9]]).round(3).tolist()
        [1.368, 0.0]
        """
        return self._values(X)[:, 0] + self.offset_

    def fit_predict(self, X: Any, y: Any = None, sample_weight: Any = None) -> AnyArray:
        """Train the model, and tell which of its training points are outliers.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features), data frame, or the result of `read_data`
            The training points, as for `fit`.
        y : None
            Ignored.
        sample_weight : array-like of shape (n_samples,), optional
            The weight of each point, as for `fit`.

        Returns
        -------
        ndarray of shape (n_samples,)
            1 for an inlier, and -1 for an outlier.

        Examples
        --------
        >>> import svmlab
        >>> svmlab.OneClassSVM(nu=0.6, gamma=0.1).fit_predict([[0], [0.1], [0.2], [0.3], [0.4], [9]])[[2, 5]].tolist()
        [1, -1]
        """
        return self.fit(X, y, sample_weight).predict(X)

    def _doubt_about_target(self, X: Any, y: Any) -> Warning | None:
        """`read_data` always takes a column as the target, even from a file that has only measurements."""
        if not isinstance(X, Dataset) or not X.task.is_regression:
            return None
        return SvmLabWarning(
            f"The column {quote(X.target.name)} is not a feature, since read_data took it as the target. "
            "To train on it too, pass numpy.column_stack([data.X, data.y])."
        )
