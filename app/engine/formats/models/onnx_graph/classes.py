"""From the binary decision values to classes and probabilities: multiclass.py and probability.py as ONNX nodes."""

import numpy as np
from onnx import TensorProto

from ....base.arrays import AnyArray, Floats, Ints
from ....svm.model import Model
from ....svm.multiclass import pair_contrasts
from .graph import Graph, ints

_FLOOR = 1e-7


def winners_and_scores(g: Graph, model: Model, values: str) -> tuple[str, str]:
    """A column of indices as `Model.predicted_indices` gives them, and `Model.decisions` with a row for each point."""
    if model.task.is_novelty:
        return g("Cast", g("GreaterOrEqual", values, 0.0), to=TensorProto.INT64), values
    if model.breaks_ties:
        scores = g("Add", _votes(g, values, model.code), _squashed(g, g.dot(values, model.code), 3.0))
        return g("ArgMax", scores, axis=1), scores
    order, signs, code = model.voting_order
    strategy = model.settings.multiclass if len(code) > 1 else "ovo"
    if strategy == "ovr":
        return g("ArgMax", values, axis=1), values
    signed = g("Mul", values, signs.astype(np.float64))
    counts = _votes(g, signed, code, signs * model.threshold)
    if strategy == "ecoc":
        below, above = (g("Max", g(operator, 1.0, values), 0.0) for operator in ("Sub", "Add"))
        hinge = g("Add", g.dot(below, code > 0), g.dot(above, code < 0))
        scores = g("Add", counts, g("Div", 0.5, g("Add", hinge, 1.0)))
        return g("ArgMax", scores, axis=1), scores
    first = g("ArgMax", counts, axis=1)  # the first of the largest
    winners = g("Gather", order, first)
    if len(code) == 1:
        return winners, values
    leaders = g.total(g.double(g("GreaterOrEqual", counts, g("ReduceMax", counts, axes=[1]))))
    tie_break = g("And", g("Equal", first, np.arange(len(order))), g("Greater", leaders, 1.0))
    ranking = _squashed(g, g.dot(signed, code), 7.0)
    scores = g("Add", g("Add", counts, ranking), g("Div", g.double(tie_break), 3.0))
    return winners, g("Gather", scores, np.argsort(order), axis=1)


def _votes(g: Graph, values: str, code: Ints, threshold: AnyArray | float = 0.0) -> str:
    positive = g.double(g("GreaterOrEqual", values, threshold))
    return g("Add", g.dot(positive, code), (code < 0).sum(axis=0).astype(np.float64))


def _squashed(g: Graph, confidence: str, divisor: float) -> str:
    """Mapped into (-1 / divisor, 1 / divisor)."""
    return g("Div", confidence, g("Mul", g("Add", g("Abs", confidence), 1.0), divisor))


def probabilities(g: Graph, model: Model, sigmoids: Floats, values: str) -> str:
    one_against_one = len(model.code) == 1 or model.settings.multiclass == "ovo"
    scores = values if one_against_one else g.dot(values, pair_contrasts(model.code))
    exponent = g("Add", g("Mul", scores, sigmoids[:, 0]), sigmoids[:, 1])
    pairwise = g("Div", 1.0, g("Add", g("Exp", exponent), 1.0))
    if len(model.classes) == 2:
        return g("Concat", g("Sub", 1.0, pairwise), pairwise, axis=1)
    return _coupled(g, g("Min", g("Max", pairwise, _FLOOR), 1 - _FLOOR), len(model.classes))


def _coupled(g: Graph, pairwise: str, classes: int) -> str:
    """The linear system of `probability.couple`, by Gauss-Jordan elimination: it is definite, so needs no pivoting."""
    first, second = np.triu_indices(classes, 1)
    identity, pairs = np.eye(classes), np.arange(len(first))
    places = np.zeros((classes, classes), dtype=np.int64)
    places[second, first], places[first, second] = pairs, len(pairs) + pairs
    both = g("Concat", pairwise, g("Sub", 1.0, pairwise), axis=1)
    beats = g("Mul", g("Gather", both, places, axis=1), 1 - identity)
    matrix = g("Sub", 1.0, g("Mul", beats, g("Transpose", beats, perm=[0, 2, 1])))
    matrix = g("Add", matrix, g("Mul", g.total(g("Mul", beats, beats)), identity))
    system = g("Pad", matrix, ints(0, 0, 0, 0, 0, 1), 1.0)  # the right-hand side is a column of ones
    for step in range(classes):
        row, column = (g("Gather", system, ints(step), axis=axis) for axis in (1, 2))
        unit_row = g("Div", row, g("Gather", row, ints(step), axis=2))
        system = g("Sub", system, g("Mul", g("Sub", column, identity[:, [step]]), unit_row))
    solution = g("Max", g("Gather", system, np.array(classes, dtype=np.int64), axis=2), 0.0)
    return g("Div", solution, g.total(solution))
