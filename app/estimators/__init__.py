"""The estimators: the engine behind scikit-learn's conventions, without depending on scikit-learn."""

import math
from typing import Any, TypeAlias

import msgspec

from ..engine.base.files import PathLike
from ..engine.formats.models import load_model
from ..engine.svm.model import Model
from ..engine.svm.settings import Settings
from .classifiers import SVC, NuSVC
from .one_class import OneClassSVM
from .parameters import default_parameters
from .regressors import SVR, NuSVR

__all__ = ["SVC", "SVR", "Estimator", "NuSVC", "NuSVR", "OneClassSVM", "load"]

Estimator: TypeAlias = SVC | NuSVC | SVR | NuSVR | OneClassSVM


def load(path: PathLike) -> Estimator:
    """Read a model that `save`, `svmlab train`, the window or LIBSVM wrote.

    Parameters
    ----------
    path : str or path-like
        A .json or .model file. The side files of a .model are read from the same folder.

    Returns
    -------
    SVC, NuSVC, SVR, NuSVR or OneClassSVM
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


def _estimator_for(model: Model) -> Estimator:
    settings = model.settings
    values: dict[str, Any] = msgspec.structs.asdict(settings) | {"kernel": settings.self_contained_kernel}
    values["threshold"] = model.threshold
    if settings.hard:
        values["C"] = math.inf
    if isinstance(settings.class_weight, tuple):
        values["class_weight"] = dict(settings.class_weight)
    kind = _class_for(settings)
    estimator = kind(**{name: value for name, value in values.items() if name in default_parameters(kind)})
    estimator._model = model
    return estimator


def _class_for(settings: Settings) -> type[Estimator]:
    if settings.task.is_novelty:
        return OneClassSVM
    if settings.task.is_regression:
        return NuSVR if settings.uses_nu else SVR
    return NuSVC if settings.uses_nu else SVC
