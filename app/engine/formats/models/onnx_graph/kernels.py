"""Kernels as ONNX nodes. The support vectors' side of each is computed here, and stored as a constant."""

import math

import numpy as np

from ....base.arrays import Floats
from ....base.errors import SvmLabError
from ....kernels import Kernel, NamedKernel, algebra, formulas, scalar
from ....kernels.gaussian import PRODUCT_FEATURES, PRODUCT_REACH
from ....kernels.products import squared_norms
from ...codegen.numpy_source import constant_value, varies
from .graph import Graph, Operand, ints

_OPERATORS = {"+": "Add", "-": "Sub", "*": "Mul", "/": "Div", "^": "Pow"}
_FUNCTIONS = {"abs": "Abs", "exp": "Exp", "log": "Log", "sin": "Sin", "sqrt": "Sqrt", "tanh": "Tanh"}


class GramBuilder:
    """Builds K(points, centres), as the `OnnxNodes` of each named kernel.

    `depth` is then how many numbers the graph holds at once for each entry.
    """

    def __init__(self, graph: Graph) -> None:
        self._graph, self.depth = graph, 1

    def build(self, kernel: Kernel, points: str, centres: Floats) -> str:
        g = self._graph
        match kernel:
            case NamedKernel() if (gram := kernel.onnx_gram(self, points, centres)) is not None:
                return gram
            case algebra.Constant(value):
                return g("Add", self._filled(points, 0.0), np.full(len(centres), value))
            case algebra.Sum(left, right, sign):
                return g(
                    "Add" if sign > 0 else "Sub", self.build(left, points, centres), self.build(right, points, centres)
                )
            case algebra.Product(left, right):
                return g("Mul", self.build(left, points, centres), self.build(right, points, centres))
            case formulas.Quotient(left, right):
                return g("Div", self.build(left, points, centres), self.build(right, points, centres))
            case formulas.Power(base, exponent):
                return g("Pow", self.build(base, points, centres), exponent)
            case formulas.Applied(name, inner):
                return self._call(name, self.build(inner, points, centres))
            case formulas.Distance(euclidean=True):
                # Nothing is known of how the formula magnifies rounding, so ask for full precision.
                return g("Pow", self.squared_distances(points, centres, math.inf), kernel.exponent_of_sum)
            case formulas.Distance():
                return g("Pow", self.l1_distances(points, centres), kernel.exponent_of_sum)
            case algebra.Outer(function):
                return g("Mul", self._column(function, points), function.values(centres))
            case algebra.Bilinear(matrix):
                return g.dot(g.dot(points, np.array(matrix)), centres.T)
            case algebra.Warp(inner, coordinates):
                mapped = g("Concat", *(self._column(function, points) for function in coordinates), axis=1)
                mapped_centres = np.column_stack([function.values(centres) for function in coordinates])
                return g.unless_undefined(self.build(inner, mapped, mapped_centres), mapped)
        raise SvmLabError(f"The ONNX export lacks the kernel {kernel.text()}. Export to .json instead.")

    def apply(self, operator: str, *operands: Operand) -> str:
        return self._graph(operator, *operands)

    def dot_products(self, points: str, centres: Floats) -> str:
        return self._graph.dot(points, centres.T)

    def squared_distances(self, points: str, centres: Floats, gamma: float) -> str:
        g = self._graph
        # As in the Gaussian kernel: a matrix product is faster for many features, and exact enough near the centre.
        if centres.shape[1] >= PRODUCT_FEATURES:
            middle = centres.mean(axis=0)
            norms = squared_norms(centres - middle)
            if gamma * norms.max() < PRODUCT_REACH:
                centred = g("Sub", points, middle)
                lengths = g("Add", g.total(g("Mul", centred, centred)), norms)
                return g("Max", g("Sub", lengths, g.dot(centred, 2 * (centres - middle).T)), 0.0)
        differences = self._differences(points, centres)
        return g.total(g("Mul", differences, differences), keep=False)

    def l1_distances(self, points: str, centres: Floats) -> str:
        return self._graph.total(self._graph("Abs", self._differences(points, centres)), keep=False)

    def _differences(self, points: str, centres: Floats) -> str:
        self.depth = max(self.depth, centres.shape[1])
        return self._graph("Sub", self._graph("Unsqueeze", points, ints(2)), centres.T)

    def _filled(self, points: str, value: float) -> str:
        g = self._graph
        return g("Expand", np.array([[value]]), g("Shape", g("Gather", points, ints(0), axis=1)))

    def _call(self, function: str, argument: str) -> str:
        g = self._graph
        if function == "cos":  # as 1 - 2 sin(x/2)^2, since only recent runtimes have Cos for doubles
            sine = g("Sin", g("Mul", argument, 0.5))
            return g("Sub", 1.0, g("Mul", g("Mul", sine, sine), 2.0))
        if function not in _FUNCTIONS:
            raise SvmLabError(f"The ONNX export lacks the function {function}. Export to .json instead.")
        return g(_FUNCTIONS[function], argument)

    def _column(self, function: scalar.Scalar, points: str) -> str:
        g = self._graph
        if not varies(function):
            return self._filled(points, constant_value(function))
        match function:
            case scalar.Coordinate(index):
                return g("Gather", points, ints(index), axis=1)
            case scalar.SquaredNorm():
                return g.total(g("Mul", points, points))
            case scalar.Negative(argument):
                return g("Neg", self._column(argument, points))
            case scalar.Call(name, argument):
                return self._call(name, self._column(argument, points))
            case scalar.Operation(operator, left, right):
                return g(_OPERATORS[operator], self._column(left, points), self._column(right, points))
        raise SvmLabError(f"The ONNX export lacks the function {function.text()}. Export to .json instead.")
