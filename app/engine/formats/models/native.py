"""Our own model file: versioned JSON that holds all of a model, to the last digit."""

import math
from pathlib import Path

import msgspec
import numpy as np

from ...base import limits
from ...base.arrays import Ints, Label
from ...base.files import read_bytes
from ...base.versioned_json import (
    checked_array,
    damaged_file_error,
    decode_versioned,
    format_declared_in,
    write_versioned,
)
from ...data.encoding import Feature, check_features, encoded_names
from ...data.scaling import Scaling
from ...kernels.parser import free_parameters
from ...svm.model import Model, Notice, NoticeKind, TrainingOutcome
from ...svm.multiclass import code_distance, code_matrix
from ...svm.settings import Settings
from ...svm.setup import kernel_of
from . import ModelFormat

VERSION = 2  # the latest. A model is written in the earliest version that holds it


class _DecisionFunction(msgspec.Struct, omit_defaults=True):
    """One binary classifier, or the only function of a model without classes."""

    code: list[int]
    bias: float
    coef: list[float]
    weights: list[float] | None = None


class _Notice(msgspec.Struct):
    """A stored warning about the fit."""

    kind: NoticeKind
    text: str


class _Training(msgspec.Struct):
    """The stored outcome of training. None stands for NaN."""

    converged: bool
    duality_gap: float | None
    penalty: float | None
    loss: float | None
    dual_objective: float | None
    iterations: int
    notices: list[_Notice]
    iterations_each: list[int] = []


class StoredModel(msgspec.Struct):
    """The fields of a model file."""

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
    machines: list[_DecisionFunction]
    sigmoids: list[tuple[float, float]] | None
    training: _Training
    tie_order: list[int] | None = None
    open_ended: bool = False
    support_classes: list[int] | None = None


def save(model: Model, path: Path) -> list[str]:
    write_versioned(path, to_stored_model(model))
    return []


def to_stored_model(model: Model) -> StoredModel:
    outcome = model.outcome
    machines = [
        _DecisionFunction(code.tolist(), float(model.bias[m]), model.coef[m].tolist())
        for m, code in enumerate(model.code)
    ]
    if model.weights is not None:
        for function, weights in zip(machines, model.weights.tolist(), strict=True):
            function.weights = weights
    training = _Training(
        converged=outcome.converged,
        duality_gap=outcome.gap,
        penalty=outcome.penalty,
        loss=outcome.loss,
        dual_objective=outcome.dual,
        iterations=outcome.iterations,
        notices=[_Notice(notice.kind, notice.text) for notice in outcome.notices],
        iterations_each=list(outcome.iterations_each),
    )
    return StoredModel(
        format="svmlab-model",
        version=model.settings.format_version,
        settings=model.settings.for_storage(),
        features=list(model.features),
        target=model.target,
        classes=list(model.classes),
        offset=model.scaling.offset.tolist(),
        spread=model.scaling.spread.tolist(),
        origin=model.origin.tolist(),
        support=model.support.tolist(),
        support_vectors=model.vectors.tolist(),
        machines=machines,
        sigmoids=None if model.sigmoids is None else model.sigmoids.tolist(),
        training=training,
        tie_order=None if model.tie_order is None else model.tie_order.tolist(),
        open_ended=model.open_ended,
        support_classes=None if model.support_classes is None else model.support_classes.tolist(),
    )


def load(path: Path) -> Model:
    return decode_model(read_bytes(path), path.name)


def decode_model(content: bytes, name: str) -> Model:
    """The model in the content of a model file. `name` is for messages."""
    stored = decode_versioned(content, StoredModel, "model", VERSION, name)
    try:
        return from_stored_model(stored)
    except (ValueError, OverflowError) as error:
        raise damaged_file_error(name, "model", str(error)) from error


def from_stored_model(stored: StoredModel) -> Model:
    """Raises ValueError or OverflowError if it makes no sense."""
    settings, machines, training = stored.settings.checked(), stored.machines, stored.training
    check_features(stored.features)
    if isinstance(settings.gamma, str) and "gamma" in free_parameters(settings.kernel):
        raise ValueError("its gamma should be a number")
    if len(training.iterations_each) not in (0, len(machines)):
        raise ValueError("iterations_each should have an entry for each binary classifier")
    kernel, classes = kernel_of(settings), len(stored.classes)
    width, vectors = len(encoded_names(stored.features)), len(stored.support)
    limits.check_shape(vectors, width)
    if classes > limits.CLASSES or len(machines) > math.comb(limits.CLASSES, 2):
        raise ValueError(f"it has more classes or classifiers than the limit of {limits.CLASSES} classes allows")
    with np.errstate(all="ignore"):
        kernel.diagonal(np.ones((1, width)))  # refuses an expression that names a feature past the last
    sides = checked_array([function.code for function in machines], (len(machines), classes), "code")
    code = np.clip(sides, -2, 2).astype(np.int64)
    _check_code(code, settings, len(set(stored.classes)))
    scaling = Scaling(
        checked_array(stored.offset, (width,), "offset"), checked_array(stored.spread, (width,), "spread")
    )
    origin, weights, sigmoids = checked_array(stored.origin, (width,), "origin"), None, None
    if not scaling.spread.all():
        raise ValueError("a spread is zero")
    if kernel.is_linear:
        weights = checked_array([function.weights or [] for function in machines], (len(machines), width), "weights")
    elif origin.any():
        raise ValueError("only the linear kernel has an origin")
    if stored.sigmoids is not None and classes:
        sigmoids = checked_array(stored.sigmoids, (classes * (classes - 1) // 2, 2), "sigmoids")
    numbers = (training.duality_gap, training.penalty, training.loss, training.dual_objective)
    gap, penalty, loss, dual = (math.nan if number is None else number for number in numbers)
    return Model(
        settings=settings,
        kernel=kernel,
        features=tuple(stored.features),
        target=stored.target,
        classes=tuple(stored.classes),
        scaling=scaling,
        origin=origin,
        support=np.array(stored.support, dtype=np.int64),
        vectors=checked_array(stored.support_vectors, (vectors, width), "support_vectors"),
        coef=checked_array([function.coef for function in machines], (len(machines), vectors), "coef"),
        bias=np.array([function.bias for function in machines]),
        weights=weights,
        code=code,
        outcome=TrainingOutcome(
            converged=training.converged,
            gap=gap,
            penalty=penalty,
            loss=loss,
            dual=dual,
            iterations=training.iterations,
            iterations_each=tuple(training.iterations_each),
            notices=tuple(Notice(notice.kind, notice.text) for notice in training.notices),
        ),
        sigmoids=sigmoids,
        support_classes=_support_classes(stored),
        tie_order=_tie_order(stored),
        open_ended=stored.open_ended,
    )


def _support_classes(stored: StoredModel) -> Ints | None:
    indices = stored.support_classes
    if indices is None:
        return None
    if len(indices) != len(stored.support) or not set(indices) <= set(range(len(stored.classes))):
        raise ValueError("support_classes should name a class for each support vector")
    return np.array(indices, dtype=np.int64)


def _tie_order(stored: StoredModel) -> Ints | None:
    if stored.tie_order is None or not stored.classes:
        return None
    if stored.settings.multiclass != "ovo" or sorted(stored.tie_order) != list(range(len(stored.classes))):
        raise ValueError("tie_order should name each class of a one-against-one model once")
    return np.array(stored.tie_order, dtype=np.int64)


def _check_code(code: Ints, settings: Settings, distinct_classes: int) -> None:
    classes = code.shape[1]
    if not settings.task.is_classification:
        fits = code.shape == (1, 0)
    elif not 2 <= classes == distinct_classes <= limits.CLASSES:
        fits = False
    elif settings.multiclass == "ecoc" and classes > 2:
        fits = bool((np.abs(code) == 1).all()) and code_distance(code) > 0
    else:
        fits = np.array_equal(code, code_matrix(settings.multiclass, classes))
    if not fits:
        raise ValueError("its binary classifiers do not fit its classes")


FORMAT = ModelFormat(
    name=".json",
    title="SVM Lab model",
    order=0,
    save=save,
    load=load,
    recognises=lambda start: format_declared_in(start) == "svmlab-model",
)
