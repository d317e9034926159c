"""Kernels as ONNX nodes. The support vectors' side of each is computed here, and stored as a constant."""

import numpy as np

from ....base.arrays import Floats
from ....base.errors import SvmLabError
from ....kernels import Kernel, algebra, scalar
from ....kernels.decay import DecayKernel
from ....kernels.linear import Linear, squared_norms
from ....kernels.polynomial import Polynomial
from ....kernels.sigmoid import Sigmoid
from ...codegen.numpy_source import constant_value, varies
from .graph import Graph, ints

_OPERATORS = {"+": "Add", "-": "Sub", "*": "Mul", "/": "Div", "^": "Pow"}
_FUNCTIONS = {"abs": "Abs", "exp": "Exp", "log": "Log", "sin": "Sin", "sqrt": "Sqrt", "tanh": "Tanh"}
# As in the live Gaussian kernel: a matrix product is faster for many features, and exact enough near the centre.
_PRODUCT_FEATURES, _PRODUCT_REACH = 12, 200.0


class Gram:
    """Builds K(points, centres). `depth` is then how many numbers it holds at once for each entry."""

    def __init__(self, graph: Graph) -> None:
        self._graph, self.depth = graph, 1

    def of(self, kernel: Kernel, points: str, centres: Floats) -> str:
        g = self._graph
        match kernel:
            case Linear():
                return g.dot(points, centres.T)
            case Polynomial(gamma, degree, coef0):
                return g("Pow", g("Add", g("Mul", g.dot(points, centres.T), gamma), coef0), degree)
            case Sigmoid(gamma, coef0):
                return g("Tanh", g("Add", g("Mul", g.dot(points, centres.T), gamma), coef0))
            case DecayKernel(gamma):
                return g("Exp", g("Mul", self._distances(kernel, points, centres), -gamma))
            case algebra.Constant(value):
                return g("Add", self._filled(points, 0.0), np.full(len(centres), value))
            case algebra.Sum(left, right, sign):
                return g("Add" if sign > 0 else "Sub", self.of(left, points, centres), self.of(right, points, centres))
            case algebra.Product(left, right):
                return g("Mul", self.of(left, points, centres), self.of(right, points, centres))
            case algebra.Outer(function):
                return g("Mul", self._column(function, points), function.values(centres))
            case algebra.Bilinear(matrix):
                return g.dot(g.dot(points, np.array(matrix)), centres.T)
            case algebra.Warp(inner, coordinates):
                mapped = g("Concat", *(self._column(function, points) for function in coordinates), axis=1)
                mapped_centres = np.column_stack([function.values(centres) for function in coordinates])
                return g.unless_undefined(self.of(inner, mapped, mapped_centres), mapped)
        raise SvmLabError(f"The ONNX export lacks the kernel {kernel.text()}. Export to .json instead.")

    def _distances(self, kernel: DecayKernel, points: str, centres: Floats) -> str:
        g = self._graph
        if kernel.squared and centres.shape[1] >= _PRODUCT_FEATURES:
            middle = centres.mean(axis=0)
            norms = squared_norms(centres - middle)
            if kernel.gamma * norms.max() < _PRODUCT_REACH:
                centred = g("Sub", points, middle)
                lengths = g("Add", g.total(g("Mul", centred, centred)), norms)
                return g("Max", g("Sub", lengths, g.dot(centred, 2 * (centres - middle).T)), 0.0)
        self.depth = max(self.depth, centres.shape[1])
        differences = g("Sub", g("Unsqueeze", points, ints(2)), centres.T)
        return g.total(g("Mul", differences, differences) if kernel.squared else g("Abs", differences), keep=False)

    def _filled(self, points: str, value: float) -> str:
        g = self._graph
        return g("Expand", np.array([[value]]), g("Shape", g("Gather", points, ints(0), axis=1)))

    def _column(self, function: scalar.Scalar, points: str) -> str:
        g = self._graph
        if not varies(function):
            return self._filled(points, constant_value(function))
        match function:
            case scalar.Coordinate(index):
                return g("Gather", points, ints(index), axis=1)
            case scalar.Negative(argument):
                return g("Neg", self._column(argument, points))
            case scalar.Call("cos", argument):
                # 1 - 2 sin(x/2)^2, since only recent runtimes have Cos for doubles.
                sine = g("Sin", g("Mul", self._column(argument, points), 0.5))
                return g("Sub", 1.0, g("Mul", g("Mul", sine, sine), 2.0))
            case scalar.Call(name, argument) if name in _FUNCTIONS:
                return g(_FUNCTIONS[name], self._column(argument, points))
            case scalar.Operation(operator, left, right):
                return g(_OPERATORS[operator], self._column(left, points), self._column(right, points))
        raise SvmLabError(f"The ONNX export lacks the function {function.text()}. Export to .json instead.")
