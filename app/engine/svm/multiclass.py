"""Several classes from binary classifiers.

A code has a row for each classifier and a column for each class: +1 and -1 are the classifier's two sides, and 0 is a
class that it never sees. `values` are the classifiers' decision values, with the classifiers along the last axis.
"""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from ..base.arrays import Bools, Floats, Ints

_EXHAUSTIVE_CLASSES = 5


def code_matrix(strategy: str, classes: int, seed: int = 0) -> Ints:
    if classes == 2 or strategy == "ovo":
        pairs = np.array(list(itertools.combinations(range(classes), 2)))
        code = np.zeros((len(pairs), classes), dtype=np.int64)
        code[np.arange(len(pairs)), pairs[:, 0]], code[np.arange(len(pairs)), pairs[:, 1]] = -1, 1
        return code
    if strategy == "ovr":
        return 2 * np.eye(classes, dtype=np.int64) - 1
    if classes <= _EXHAUSTIVE_CLASSES:
        # Every split of the classes in two (Dietterich and Bakiri 1995).
        splits = np.arange(1, 2 ** (classes - 1))[:, None] >> np.arange(classes) & 1
        return np.asarray(2 * splits - 1, dtype=np.int64)
    random = np.random.default_rng(seed)
    return max((_random_code(classes, random) for _ in range(30)), key=code_distance)


def _random_code(classes: int, random: np.random.Generator) -> Ints:
    """10 log2(k) distinct splits, the length that Allwein, Schapire and Singer 2000 use."""
    length = math.ceil(10 * math.log2(classes))
    rows: dict[bytes, Ints] = {}
    while len(rows) < length:
        row = 2 * random.integers(2, size=classes) - 1
        if abs(row.sum()) < classes:
            rows.setdefault((row * row[0]).tobytes(), row)
    return np.array(list(rows.values()))


def code_distance(code: Ints) -> int:
    """The least number of classifiers that put two classes on opposite sides."""
    sides = (code > 0).T.astype(np.int64) @ (code < 0)
    return int((sides + sides.T)[~np.eye(code.shape[1], dtype=bool)].min())


def votes(strategy: str, code: Ints, values: Floats) -> Floats:
    """How many classifiers speak for each class. At f = 0 a classifier takes its + side, as in LIBSVM."""
    positive = (values >= 0).astype(np.float64)
    if strategy == "ovr" and len(code) > 1:
        return positive
    counts: Floats = positive @ code + (code < 0).sum(axis=0)
    return counts


def undecided(strategy: str, code: Ints, values: Floats) -> Bools:
    """Where the votes alone name no single class: a tie, or no claim at all."""
    counts = votes(strategy, code, values)
    tied: Bools = (counts == counts.max(axis=-1, keepdims=True)).sum(axis=-1) > 1
    return tied


def class_scores(strategy: str, code: Ints, values: Floats) -> Floats:
    """A score for each class. The first of the largest wins."""
    if strategy == "ovr" and len(code) > 1:
        return values
    counts = votes(strategy, code, values)
    if strategy == "ecoc" and len(code) > 1:
        # The nearest code word wins, and the smaller hinge loss breaks a tie.
        hinge = np.maximum(0, 1 - values) @ (code > 0) + np.maximum(0, 1 + values) @ (code < 0)
        return np.asarray(counts + 0.5 / (1 + hinge), dtype=np.float64)
    # Confidence only ranks points: the first of the tied classes wins, as in LIBSVM.
    confidence = values @ code
    first = np.arange(code.shape[1]) == counts.argmax(axis=-1)[..., None]
    tie_break = first & undecided(strategy, code, values)[..., None]
    return np.asarray(counts + confidence / (7 * (np.abs(confidence) + 1)) + tie_break / 3, dtype=np.float64)


def votes_with_confidence(code: Ints, values: Floats) -> Floats:
    """scikit-learn's scores: the votes, plus the summed decision values mapped into (-1/3, 1/3)."""
    confidence = values @ code
    return np.asarray(votes("ovo", code, values) + confidence / (3 * (np.abs(confidence) + 1)), dtype=np.float64)


def predicted_indices(strategy: str, code: Ints, values: Floats) -> Ints:
    if len(code) == 1:
        return (values[..., 0] >= 0).astype(np.int64)
    scores = votes(strategy, code, values) if strategy == "ovo" else class_scores(strategy, code, values)
    return np.asarray(scores.argmax(axis=-1), dtype=np.int64)


def pair_contrasts(code: Ints) -> Floats:
    """For each pair i < j, the mean of the classifiers that tell the two apart, signed to favour j."""
    first, second = np.triu_indices(code.shape[1], 1)
    contrasts = np.where(code[:, first] * code[:, second] < 0, code[:, second], 0)
    return np.asarray(contrasts / np.abs(contrasts).sum(axis=0), dtype=np.float64)


def classifier_name(code_row: Ints, classes: Sequence[object]) -> str:
    """Name a binary classifier by its classes, such as "B against A"."""
    plus, minus = ([str(classes[k]) for k in np.flatnonzero(code_row == side).tolist()] for side in (1, -1))
    rest = len(plus) == 1 and len(minus) == len(classes) - 1 > 1
    return f"{', '.join(plus)} against {'the rest' if rest else ', '.join(minus)}"
