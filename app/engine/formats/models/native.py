"""Our own model file: versioned JSON that holds all of a model, to the last digit."""

import math
from pathlib import Path

import msgspec
import numpy as np

from ...base import limits
from ...base.arrays import Ints, Label
from ...base.files import read_bytes
from ...base.versioned_json import checked_array, damaged_file_error, decode_versioned, write_versioned
from ...data.encoding import Feature, check_features, encoded_names
from ...data.scaling import Scaling
from ...kernels.linear import Linear
from ...svm.model import Model, Notice, TrainingOutcome
from ...svm.multiclass import code_distance, code_matrix
from ...svm.settings import Settings
from ...svm.train import kernel_of
from . import ModelFormat

VERSION = 1


class _Machine(msgspec.Struct, omit_defaults=True):
    code: list[int]
    bias: float
    coef: list[float]
    weights: list[float] | None = None


class _Training(msgspec.Struct):
    converged: bool
    duality_gap: float | None
    penalty: float | None
    loss: float | None
    dual_objective: float | None
    iterations: int
    notices: list[Notice]


class StoredModel(msgspec.Struct):
    format: str
    version: int
    settings: Settings
    features: list[Feature]
    target: str
    classes: list[Label]
    offset: list[float]
    spread: list[float]
    origin: list[float]
    support: list[int]
    support_vectors: list[list[float]]
    machines: list[_Machine]
    sigmoids: list[tuple[float, float]] | None
    training: _Training
    tie_order: list[int] | None = None
    open_ended: bool = False


def save(model: Model, path: Path) -> None:
    write_versioned(path, stored_model(model))


def stored_model(model: Model) -> StoredModel:
    outcome = model.outcome
    machines = [
        _Machine(code.tolist(), float(model.bias[m]), model.coef[m].tolist()) for m, code in enumerate(model.code)
    ]
    if model.weights is not None:
        for machine, weights in zip(machines, model.weights.tolist(), strict=True):
            machine.weights = weights
    training = _Training(
        outcome.converged, outcome.gap, outcome.penalty, outcome.loss, outcome.dual, outcome.iterations,
        list(outcome.notices),
    )  # fmt: skip
    return StoredModel(
        "svmlab-model", VERSION, model.settings, list(model.features), model.target, list(model.classes),
        model.scaling.offset.tolist(), model.scaling.spread.tolist(), model.origin.tolist(),
        model.support.tolist(), model.vectors.tolist(), machines,
        None if model.sigmoids is None else model.sigmoids.tolist(), training,
        None if model.tie_order is None else model.tie_order.tolist(), model.open_ended,
    )  # fmt: skip


def load(path: Path) -> Model:
    stored = decode_versioned(read_bytes(path), StoredModel, "model", VERSION, path.name)
    try:
        return restored_model(stored)
    except (ValueError, OverflowError) as error:
        raise damaged_file_error(path.name, "model", str(error)) from error


def restored_model(stored: StoredModel) -> Model:
    """Raises ValueError or OverflowError if it makes no sense."""
    settings, machines, training = stored.settings.checked(), stored.machines, stored.training
    check_features(stored.features)
    kernel, classes = kernel_of(settings), len(stored.classes)
    width, vectors = len(encoded_names(stored.features)), len(stored.support)
    limits.check_shape(vectors, width)
    if classes > limits.CLASSES or len(machines) > math.comb(limits.CLASSES, 2):
        raise ValueError(f"it has more classes or machines than the limit of {limits.CLASSES} classes allows")
    with np.errstate(all="ignore"):
        kernel.diagonal(np.ones((1, width)))  # refuses an expression that names a feature past the last
    sides = checked_array([machine.code for machine in machines], (len(machines), classes), "code")
    code = np.clip(sides, -2, 2).astype(np.int64)
    _check_code(code, settings, len(set(stored.classes)))
    scaling = Scaling(
        checked_array(stored.offset, (width,), "offset"), checked_array(stored.spread, (width,), "spread")
    )
    origin, weights, sigmoids = checked_array(stored.origin, (width,), "origin"), None, None
    if not scaling.spread.all():
        raise ValueError("a spread is zero")
    if isinstance(kernel, Linear):
        weights = checked_array([machine.weights or [] for machine in machines], (len(machines), width), "weights")
    elif origin.any():
        raise ValueError("only the linear kernel has an origin")
    if stored.sigmoids is not None and classes:
        sigmoids = checked_array(stored.sigmoids, (classes * (classes - 1) // 2, 2), "sigmoids")
    figures = (training.duality_gap, training.penalty, training.loss, training.dual_objective)
    gap, penalty, loss, dual = (math.nan if figure is None else figure for figure in figures)
    return Model(
        settings, kernel, tuple(stored.features), stored.target, tuple(stored.classes), scaling, origin,
        np.array(stored.support, dtype=np.int64),
        checked_array(stored.support_vectors, (vectors, width), "support_vectors"),
        checked_array([machine.coef for machine in machines], (len(machines), vectors), "coef"),
        np.array([machine.bias for machine in machines]), weights, code,
        TrainingOutcome(training.converged, gap, penalty, loss, dual, training.iterations, tuple(training.notices)),
        sigmoids, _tie_order(stored), stored.open_ended,
    )  # fmt: skip


def _tie_order(stored: StoredModel) -> Ints | None:
    if stored.tie_order is None or not stored.classes:
        return None
    if stored.settings.multiclass != "ovo" or sorted(stored.tie_order) != list(range(len(stored.classes))):
        raise ValueError("tie_order should name each class of a one-against-one model once")
    return np.array(stored.tie_order, dtype=np.int64)


def _check_code(code: Ints, settings: Settings, distinct_classes: int) -> None:
    classes = code.shape[1]
    if settings.regression:
        fits = code.shape == (1, 0)
    elif not 2 <= classes == distinct_classes <= limits.CLASSES:
        fits = False
    elif settings.multiclass == "ecoc" and classes > 2:
        fits = bool((np.abs(code) == 1).all()) and code_distance(code) > 0
    else:
        fits = np.array_equal(code, code_matrix(settings.multiclass, classes))
    if not fits:
        raise ValueError("its machines do not fit its classes")


FORMAT = ModelFormat(".json", "SVM Lab model", 0, save, load)
