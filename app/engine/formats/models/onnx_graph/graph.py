"""Builds a list of ONNX nodes from nested calls."""

import hashlib
import itertools
from typing import Any, TypeAlias

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

from ....base.arrays import AnyArray
from ....base.errors import SvmLabError

Operand: TypeAlias = str | float | AnyArray  # the name of a tensor, or a constant
_MOST_BYTES = 2**31 - 2**24  # a protocol buffer ends at 2 GB


class Graph:
    """The nodes and the constants that have been added so far."""

    def __init__(self) -> None:
        self.constants: dict[str, TensorProto] = {}
        self._nodes: list[NodeProto] = []
        self._numbers = itertools.count()
        self._bytes = 0

    def __call__(self, operator: str, *operands: Operand, output: str = "", **attributes: Any) -> str:
        """Add a node, and return the name of its output."""
        if operator in ("Add", "Sub", "Mul", "Div") and _nearly_neutral(operands[1]):
            # onnxruntime drops arithmetic with a constant that is 0 or 1 as a float, but not with a computed value.
            operands = (operands[0], self("Expand", operands[1], self("Shape", operands[0])))
        output = output or f"{operator.lower()}_{next(self._numbers)}"
        self.add(operator, operands, [output], **attributes)
        return output

    def add(self, operator: str, operands: tuple[Operand, ...], outputs: list[str], **attributes: Any) -> None:
        inputs = [operand if isinstance(operand, str) else self._constant(operand) for operand in operands]
        self._nodes.append(helper.make_node(operator, inputs, outputs, name=outputs[0], **attributes))

    def take_nodes(self) -> list[NodeProto]:
        """The nodes that were added since the last call."""
        nodes, self._nodes = self._nodes, []
        return nodes

    def dot(self, rows: str, matrix: AnyArray) -> str:
        # Not MatMul: onnxruntime fuses that with a neighbouring factor, which it rounds to a float.
        return self("Gemm", rows, matrix.astype(np.float64))

    def double(self, tensor: str) -> str:
        return self("Cast", tensor, to=TensorProto.DOUBLE)

    def total(self, tensor: str, axis: int = 1, keep: bool = True) -> str:
        return self("ReduceSum", tensor, ints(axis), keepdims=int(keep))

    def unless_undefined(self, tensor: str, source: str) -> str:
        """`tensor`, with NaN in each row where `source` is not finite."""
        return self("Add", tensor, self.total(self("Sub", source, source)))

    def _constant(self, value: float | AnyArray) -> str:
        array = value if isinstance(value, np.ndarray) else np.array(value, dtype=np.float64)
        content = hashlib.sha256(f"{array.dtype} {array.shape}".encode() + array.tobytes())
        name = f"constant_{content.hexdigest()[:16]}"
        if name not in self.constants:
            self._bytes += array.nbytes
            if self._bytes > _MOST_BYTES:
                raise SvmLabError("This model is over ONNX's limit of 2 GB. Export to .py, or train on less data.")
            self.constants[name] = numpy_helper.from_array(
                array.astype(object) if array.dtype.kind == "U" else array, name
            )
        return name


def _nearly_neutral(operand: Operand) -> bool:
    if isinstance(operand, str) or np.size(operand) != 1:
        return False
    value = float(np.ravel(operand)[0])
    return 0 < abs(value) < 1e-30 or 0 < abs(value - 1) < 1e-6


def ints(*values: int) -> AnyArray:
    return np.array(values, dtype=np.int64)
