"""Checks the arguments of `plot`, `run_lab` and `open_window`, and makes their documents."""

import math
import warnings
from typing import Any

from .engine.base.errors import SvmLabError, SvmLabWarning
from .engine.base.task import Task
from .engine.data.dataset import Dataset
from .engine.document.create import from_dataset, from_points, from_unlabelled
from .engine.document.document import Document
from .engine.document.from_arrays import (
    dataset_of_arrays,
    from_model_and_arrays,
    table_of_arrays,
    with_training_defaults,
)
from .engine.kernels.supplied import GramMatrixKernel, SuppliedKernel
from .engine.labs import Lab
from .engine.svm.model import Model
from .engine.svm.setting_parameters import PARAMETERS
from .estimators.base import BaseEstimator

_SETTINGS = (*PARAMETERS, "class_weight")


def document_for_window(data: Any, model: Any) -> tuple[Document, list[str]]:
    """What `open_window` shows for its arguments `data` and `model`, and notes on what was assumed."""
    X, y = _pair(data)
    if model is None:
        table = dataset_of_arrays(X, y)
        return from_dataset(table, all_columns=len(table.inputs) > (1 if table.task.is_regression else 2))
    if isinstance(_model_of(model).kernel, SuppliedKernel):
        raise SvmLabError("The window cannot show a model whose kernel is a Python function. Use svmlab.plot.")
    return document_for_model(model, X, y), []


def document_for_model(estimator: Any, X: Any, y: Any) -> Document:
    return from_model_and_arrays(_model_of(estimator), X, y, estimator._input.weights)


def _pair(data: Any) -> tuple[Any, Any]:
    if data is None or isinstance(data, Dataset):
        return data, None
    if not isinstance(data, tuple | list) or len(data) != 2:
        raise SvmLabError(
            f"data must be a pair (X, y) or the result of read_data, and not this {type(data).__name__}. "
            "Write data=(X, y)."
        )
    return data[0], data[1]


def _model_of(estimator: Any) -> Model:
    if not isinstance(estimator, BaseEstimator):
        kind = type(estimator)
        raise SvmLabError(
            f"The model must be a fitted estimator of SVM Lab, such as svmlab.SVC, and not a "
            f"{kind.__module__.partition('.')[0]}.{kind.__name__}. For a search, pass its best_estimator_; "
            "in place of a pipeline with a scaler, use the parameter scale."
        )
    model = estimator._fitted
    if isinstance(model.kernel, GramMatrixKernel):
        raise SvmLabError("A model that was trained on a Gram matrix alone has no features to draw.")
    return model


def split_options(lab: Lab, options: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """A value for each of the lab's options, and the settings that were given."""
    own = [parameter.name for parameter in lab.parameters]
    if unknown := [name for name in options if name not in (*own, *_SETTINGS)]:
        raise SvmLabError(
            f"The lab {lab.name} has no option {unknown[0]!r}. It has {', '.join(own) or 'none'}, and it takes the "
            f"model's settings: {', '.join(name for name in _SETTINGS if name not in own)}."
        )
    settings = {name: value for name, value in options.items() if name not in own}
    if isinstance(settings.get("C"), float) and settings["C"] == math.inf:
        del settings["C"]
        settings["hard_margin"] = True
    return lab.options({name: value for name, value in options.items() if name in own}), settings


def document_for_lab(lab: Lab, X: Any, y: Any, settings: dict[str, Any]) -> Document:
    if X is None:
        if y is not None:
            raise SvmLabError("y was given without X. Give both, or neither.")
        document, notes = from_points() if lab.example is None else lab.example(), list[str]()
    elif lab.example is None:
        raise SvmLabError(f"The lab {lab.name} has data of its own, and takes no points.")
    elif lab.ignores_labels:
        document, notes = from_unlabelled(X.table if isinstance(X, Dataset) else table_of_arrays(X))
    else:
        data = dataset_of_arrays(X, y, _task_in(settings))
        document = with_training_defaults(from_dataset(data, all_columns=True, scale="none")[0], settings)
        notes, settings = [] if data is X else data.notes, {}
    for note in notes:
        warnings.warn(note, SvmLabWarning, stacklevel=3)
    return document.with_settings(**settings) if settings else document


def _task_in(settings: dict[str, Any]) -> Task | None:
    """As on the command line, epsilon implies regression."""
    if "task" in settings:
        return Task(PARAMETERS["task"].check(settings["task"]))
    return Task.REGRESS if "epsilon" in settings else None
