"""What a fitted estimator holds: its model, the attributes that describe it, and its pickled form."""

from typing import Any, ClassVar

import msgspec
import numpy as np

from .. import _released_pickles
from ..engine.base.arrays import AnyArray, Floats, Ints
from ..engine.base.task import Task
from ..engine.data.encoding import encoded_names
from ..engine.formats.models.native import decode_model, to_stored_model
from ..engine.svm.fit import Fit
from ..engine.svm.model import Model
from .parameters import HasParameters, default_parameters
from .sklearn_types import NotFittedError, UnavailableError, as_in_sklearn
from .training_input import TrainingInput


class HasModel(HasParameters):
    """The trained model behind an estimator."""

    _task: ClassVar[Task]
    _model: Model | None = None
    _fit: Fit | None = None  # kept only for a warm start
    _input = TrainingInput()

    @property
    def _fitted(self) -> Model:
        if self._model is None:
            raise as_in_sklearn(NotFittedError, f"This {type(self).__name__} is not fitted yet. Call fit first.")
        return self._model

    @property
    def support_(self) -> Ints:
        """The rows of the training data that are support vectors, class by class."""
        return self._fitted.support.copy()

    @property
    def support_vectors_(self) -> Floats:
        """The support vectors, in the units of X. It is empty where training saw only a Gram matrix."""
        vectors = self._fitted.vectors
        return np.empty((0, 0)) if self._input.gram_rows else vectors.copy()

    @property
    def n_support_(self) -> AnyArray:
        """The number of support vectors of each class. Without classes it has one entry."""
        model = self._fitted
        if not model.classes:
            return np.array([len(model.support)], dtype=np.int32)
        return np.bincount(_support_classes(model), minlength=len(model.classes)).astype(np.int32)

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
        """The number of features, after text columns are encoded. For a precomputed kernel, that of training points."""
        width = len(self._fitted.origin)
        if self._input.objects is not None:
            raise UnavailableError("n_features_in_ exists only where X is a matrix of numbers.")
        return self._input.gram_rows or width

    @property
    def feature_names_in_(self) -> AnyArray:
        """The names of those features, where X had names. A text column gives `column=level` for each level."""
        names = encoded_names(self._fitted.features)
        if not self._input.has_names(names):
            raise UnavailableError("feature_names_in_ exists only where the columns of X have names.")
        return np.array(names, dtype=object)

    @property
    def n_iter_(self) -> Any:
        """The solver's iterations: an array with an entry for each binary classifier, or a number without classes."""
        model = self._fitted
        if not model.classes:
            return model.outcome.iterations
        if len(model.code) > 1 and not model.outcome.iterations_each:
            raise UnavailableError("This model's file does not record the iterations of each binary classifier.")
        return np.array(model.outcome.iterations_each or [model.outcome.iterations])

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds the model as the content of a model file, so that it names nothing private."""
        state = {name: value for name, value in vars(self).items() if name != "_fit"}
        if self._model is not None:
            state |= {"_model": _encode(to_stored_model(self._fitted)), "_input": self._input._asdict()}
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        model, given = state.get("_model"), TrainingInput(**state.get("_input", {}))
        if isinstance(model, _released_pickles.Record):
            model = _encode(_released_pickles.model_version_1(model))
        if model is not None:
            model = given.with_own_kernel(decode_model(model, "The pickled estimator"))
        # A parameter that is newer than the pickle gets its default.
        ours = next(kind for kind in type(self).__mro__ if "_task" in vars(kind))  # and not a user's subclass
        vars(self).update(default_parameters(ours) | state | {"_model": model, "_fit": None, "_input": given})

    def __sklearn_is_fitted__(self) -> bool:
        return self._model is not None


def _support_classes(model: Model) -> Ints:
    """Each support vector's class. Where a file does not record it, the signs of its coefficients tell it."""
    if model.support_classes is not None:
        return model.support_classes
    signs = np.sign(model.coef).T
    agreement = signs @ model.code
    if model.settings.loss_function.has_support_vectors and (agreement.max(axis=1) == np.abs(signs).sum(axis=1)).all():
        return np.asarray(agreement.argmax(axis=1), dtype=np.int64)
    raise UnavailableError("This model's file does not record the classes of its support vectors.")


def _encode(model: object) -> bytes:
    return msgspec.json.encode(model, enc_hook=lambda numpy_value: numpy_value.tolist())
