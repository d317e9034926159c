"""A whole model as an ONNX graph. It scans the input in blocks of rows, which bounds its memory."""

import json

import numpy as np
from onnx import ModelProto, TensorProto, ValueInfoProto, helper

from ....base.errors import SvmLabError
from ....data.encoding import encode, encoded_names
from ....svm.model import Model
from .classes import probabilities, winners_and_scores
from .graph import Graph, ints
from .kernels import GramBuilder

_OPSET, _IR_VERSION = 17, 8  # fixed, since the onnx package defaults to versions newer than runtimes read
_BLOCK_CELLS = 2**18


def build_network(model: Model) -> ModelProto:
    g, width = Graph(), len(model.origin)
    with np.errstate(all="ignore"):
        values, cells = _values(g, model, "block")
    results = _results(g, model, values)
    block_outputs = [
        helper.make_tensor_value_info(g("Identity", tensor, output=f"block_{name}"), kind, [None, columns])
        for name, (tensor, kind, columns) in results.items()
    ]
    body = helper.make_graph(g.take_nodes(), "block", [_doubles("block", None, width)], block_outputs)

    height = max(1, _BLOCK_CELLS // max(cells, width, len(model.classes) ** 2))
    rows = g("Shape", "X", end=1)
    g.add("Scan", (_blocks(g, rows, height, width),), [f"all_{name}" for name in results], body=body, num_scan_inputs=1)
    outputs = []
    for name, (_, _, columns) in results.items():
        shape = [columns] if columns > 1 else []
        joined = g("Reshape", f"all_{name}", ints(-1, *shape))
        tensor = g("Slice", joined, ints(0), rows, output=name)
        outputs.append(_labels(g, model, tensor) if name == "winners" else _doubles(name, "rows", *shape))

    graph = helper.make_graph(g.take_nodes(), "svm", [_doubles("X", "rows", width)], outputs, [*g.constants.values()])
    proto = helper.make_model(
        graph, opset_imports=[helper.make_opsetid("", _OPSET)], ir_version=_IR_VERSION, producer_name="SVM Lab"
    )
    described: dict[str, object] = {
        "features": encoded_names(model.features),
        "target": model.target,
        "classes": model.labels.tolist(),
    }
    if len(model.classes) == 2:
        described["threshold"] = model.threshold
    helper.set_model_props(proto, {key: json.dumps(value) for key, value in described.items()})
    return proto


def _values(g: Graph, model: Model, block: str) -> tuple[str, int]:
    """`Model.values`, and the most numbers that a row takes on the way."""
    fills = encode(model.features, np.full((1, len(model.features)), np.nan))
    points = g("Where", g("IsNaN", block), fills, block)
    if not model.scaling.is_identity:
        points = g("Div", g("Sub", points, model.scaling.offset), model.scaling.spread)
    if model.weights is not None:
        sums, cells = g.dot(g("Sub", points, model.origin), model.weights.T), 1
    elif not len(model.vectors):
        sums, cells = g.dot(points, np.zeros((len(model.origin), len(model.code)))), 1
    else:
        gram = GramBuilder(g)
        sums = g.dot(gram.build(model.kernel, points, model.centres), model.coef.T)
        cells = gram.depth * len(model.vectors)
    return g.unless_undefined(g("Add", sums, model.bias), points), cells


def _results(g: Graph, model: Model, values: str) -> dict[str, tuple[str, int, int]]:
    """Each result of a block by name: its tensor, type and number of columns."""
    classes = len(model.classes)
    if model.task.is_regression:
        return {"prediction": (values, TensorProto.DOUBLE, 1)}
    winners, scores = winners_and_scores(g, model, values)
    # ONNX cannot raise an error, but an index past the last class stops the run where a label would be a guess.
    undefined = g("IsNaN", g.total(g("Sub", values, values)))
    results = {
        "winners": (g("Where", undefined, ints(max(classes, 2)), winners), TensorProto.INT64, 1),
        "scores": (scores, TensorProto.DOUBLE, classes if classes > 2 else 1),
    }
    if model.sigmoids is not None:
        results["probabilities"] = (probabilities(g, model, model.sigmoids, values), TensorProto.DOUBLE, classes)
    return {name: (tensor, int(kind), columns) for name, (tensor, kind, columns) in results.items()}


def _blocks(g: Graph, rows: str, most: int, width: int) -> str:
    """X in at least one block, all of equal height, with the last filled up by rows of zeros."""
    some = g("Max", rows, ints(1))
    height = g("Min", some, ints(most))
    count = g("Add", g("Div", g("Sub", some, ints(1)), height), ints(1))
    filler = g("Expand", np.zeros((1, 1)), g("Concat", g("Sub", g("Mul", count, height), rows), ints(width), axis=0))
    return g("Reshape", g("Concat", "X", filler, axis=0), g("Concat", count, height, ints(width), axis=0))


def _labels(g: Graph, model: Model, winners: str) -> ValueInfoProto:
    labels = ints(-1, 1) if model.task.is_novelty else model.labels
    if labels.dtype.kind == "O":
        raise SvmLabError("A label is too large for ONNX's 64-bit integers. Export to .json or .py instead.")
    # The node's name is in the runtime's message.
    g("Identity", g("Gather", labels, winners, output="the_kernel_must_be_finite_at_every_row"), output="prediction")
    kind = TensorProto.STRING if labels.dtype.kind == "U" else helper.np_dtype_to_tensor_dtype(labels.dtype)
    return helper.make_tensor_value_info("prediction", kind, ["rows"])


def _doubles(name: str, *shape: int | str | None) -> ValueInfoProto:
    return helper.make_tensor_value_info(name, TensorProto.DOUBLE, shape)
