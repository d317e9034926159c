"""A model as a readable Python module that needs only numpy."""

from pathlib import Path

import numpy as np

from ...base.files import write_atomically
from ...svm.model import Model
from ..codegen.numpy_source import (
    array_source,
    class_rule_source,
    encoder_source,
    features_source,
    kernel_source,
    list_source,
    script,
)
from . import ModelFormat

_HEAD = '''"""A model trained in SVM Lab. It needs only numpy, and defines {functions}.

X has a row for each point, with a value for each of FEATURES, which are listed below with the model's numbers.
The values are as in the training data: unscaled, with text as text, and None or NaN where missing. Rows whose
text is already encoded as 0/1 columns work too. A data frame's columns are matched by name.
"""

import warnings

import numpy as np'''

_LINEAR = '''def decision_values(X):
    """Each decision function f(x) = w . z + b, where z is x scaled and centred."""
    return finite((scaled(encode(X)) - ORIGIN) @ WEIGHTS.T + BIAS)'''

_EXPANSION = '''def decision_values(X):
    """Each decision function f(x) = sum_i coef_i K(x, vector_i) + b, over blocks of rows to bound the memory."""
    points, vectors = scaled(encode(X)), scaled(VECTORS)
    f = np.empty((len(points), len(BIAS)))
    height = 1 + 2**17 // (1 + len(vectors))
    with np.errstate(all="ignore"):
        for top in range(0, len(points), height):
            f[top : top + height] = kernel(points[top : top + height], vectors) @ COEF.T + BIAS
    return finite(f)'''

_PREPARATION = '''def scaled(X):
    return (X - OFFSET) / SPREAD


def finite(values):
    undefined = np.flatnonzero(~np.isfinite(values).all(axis=1))
    if len(undefined):
        raise ValueError(f"The model has no finite value at row {undefined[0] + 1}.")
    return values


def encode(X):
    """X as numbers, with missing values filled in."""
    fills = np.array(encode_row([fill for _, fill, _ in FEATURES]))
    if hasattr(X, "columns"):
        X = by_name(X)
    rows = np.asarray(X)
    if rows.dtype.kind not in "biuf":
        rows = np.array(X, dtype=object)  # or numbers beside text would become text
    if rows.shape == (0,):
        return np.zeros((0, len(fills)))
    if rows.ndim != 2 or rows.shape[1] not in (len(FEATURES), len(fills)):
        raise ValueError(f"X needs a row of {len(FEATURES)} values for each point, but its shape is {rows.shape}.")
    if rows.shape[1] != len(FEATURES) or (rows.dtype != object and len(fills) == len(FEATURES)):
        rows = rows.astype(float)
    else:
        rows = np.array([encode_row(row) for row in rows]).reshape(len(rows), len(fills))
    return finite(np.where(np.isnan(rows), fills, rows))


def by_name(frame):
    given = list(frame.columns)
    raw = [name for name, _, _ in FEATURES]
    encoded = [
        name if level is None else f"{name}={level}" for name, _, levels in FEATURES for level in levels or [None]
    ]
    for names in (raw, encoded):
        if set(names) <= set(given):
            return frame[names]
    numbered = raw == [f"x{j + 1}" for j in range(len(raw))]
    if not all(isinstance(name, str) for name in given) or (numbered and not set(raw) & set(given)):
        return frame  # without names on one side, columns match by position
    raise ValueError(f"X lacks the columns {[name for name in raw if name not in given]}.")'''

_REGRESSION = '''def predict(X):
    """The predicted value for each row."""
    return decision_function(X)


def decision_function(X):
    return decision_values(X)[:, 0]'''

_ONE_CLASS = '''def predict(X):
    """1 for each row that is an inlier, and -1 for an outlier."""
    return np.where(decision_function(X) >= 0, 1, -1)


def decision_function(X):
    """The decision value f, which is negative for an outlier."""
    return decision_values(X)[:, 0]'''

_TWO_CLASSES = '''def predict(X):
    """The class of each row."""
    return CLASSES[(decision_function(X) {comparison} THRESHOLD).astype(int)]


def decision_function(X):
    """The decision value f, which is larger for the second of CLASSES."""
    return decision_values(X)[:, 0]'''

_MORE_CLASSES = '''def predict(X):
    """The class of each row."""
    return CLASSES[decision_function(X).argmax(axis=1)]


def decision_function(X):
    """A score for each of CLASSES. The first of the largest wins."""
    return class_scores(decision_values(X))'''

_PLATT = '''def predict_proba(X):
    """The probability of each of CLASSES, by Platt's sigmoid 1 / (1 + exp(A f + B))."""
    A, B = SIGMOIDS[0]
    p = np.exp(-np.logaddexp(0, A * decision_function(X) + B))
    return np.column_stack([1 - p, p])'''

_COUPLING = '''def predict_proba(X):
    """The probability of each of CLASSES: Platt's sigmoid for each pair, coupled (Wu, Lin and Weng 2004)."""
    k = len(CLASSES)
    first, second = np.triu_indices(k, 1)
    # A pair's f is the mean of the binary classifiers that tell it apart, signed to favour its second class.
    contrasts = np.where(CODE[:, first] * CODE[:, second] < 0, CODE[:, second], 0)
    f = decision_values(X) @ (contrasts / np.abs(contrasts).sum(axis=0))
    pairwise = np.exp(-np.logaddexp(0, SIGMOIDS[:, 0] * f + SIGMOIDS[:, 1])).clip(1e-7, 1 - 1e-7)
    result, height = np.empty((len(f), k)), 1 + 2**17 // k**2
    for top in range(0, len(f), height):
        block = pairwise[top : top + height]
        beats = np.zeros((len(block), k, k))
        beats[:, second, first], beats[:, first, second] = block, 1 - block
        matrix = 1 - beats * beats.transpose(0, 2, 1) + np.eye(k) * (beats**2).sum(axis=1, keepdims=True)
        result[top : top + height] = np.linalg.solve(matrix, np.ones((len(block), k, 1)))[..., 0].clip(0)
    return result / result.sum(axis=1, keepdims=True)'''


def source(model: Model) -> str:
    functions = ["predict(X)", "decision_function(X)"]
    if model.sigmoids is not None:
        functions.append("predict_proba(X)")
    expansion = [_LINEAR] if model.weights is not None else [_EXPANSION, kernel_source(model.kernel)]
    head = _HEAD.format(functions=", ".join(functions))
    return script(head, *_prediction_functions(model), *expansion, _PREPARATION, encoder_source(), _numbers(model))


def _prediction_functions(model: Model) -> list[str]:
    calibrated = model.sigmoids is not None
    if model.task.is_regression:
        return [_REGRESSION]
    if model.task.is_novelty:
        return [_ONE_CLASS]
    if len(model.classes) == 2:
        _, signs, _ = model.voting_order
        return [_TWO_CLASSES.format(comparison=">=" if signs[0] > 0 else ">"), _PLATT if calibrated else ""]
    return [_MORE_CLASSES, _COUPLING if calibrated else "", class_rule_source(model)]


def _numbers(model: Model) -> str:
    # Negating a binary classifier moves f = 0 to its other class, and changes nothing else.
    order, signs, _ = model.voting_order
    several = len(model.classes) > 2
    signs = signs if several else np.ones_like(signs)
    lines = [features_source(model.features)]
    if model.task.is_classification:
        lines.append(f"CLASSES = np.array({list_source(model.labels.tolist())})")
    if len(model.classes) == 2:
        lines.append(f"THRESHOLD = {model.threshold!r}")
    if several:
        lines.append("# A row for each binary classifier: the classes on its + and - sides.")
        lines.append(f"CODE = {array_source(model.code * signs[:, None])}")
        if model.settings.multiclass == "ovo" and not model.breaks_ties:
            lines.append(f"ORDER = {array_source(order)}")
    arrays = {"OFFSET": model.scaling.offset, "SPREAD": model.scaling.spread, "BIAS": model.bias * signs}
    if model.sigmoids is not None:
        arrays["SIGMOIDS"] = model.sigmoids
    if model.weights is None:
        arrays |= {"COEF": model.coef * signs[:, None], "VECTORS": model.vectors}
    else:
        lines.append("# WEIGHTS and BIAS apply to scaled and centred points. In the units of X, w = WEIGHTS / SPREAD")
        lines.append("# and b = BIAS - WEIGHTS @ (OFFSET / SPREAD + ORIGIN).")
        arrays |= {"ORIGIN": model.origin, "WEIGHTS": model.weights * signs[:, None]}
    return "\n".join([*lines, *(f"{name} = {array_source(array)}" for name, array in arrays.items())])


def save(model: Model, path: Path) -> list[str]:
    write_atomically(path, source(model).encode())
    return []


FORMAT = ModelFormat(name=".py", title="Python module", order=3, save=save)
