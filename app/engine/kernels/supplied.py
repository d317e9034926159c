"""Kernels that a Python program supplies: a function, or a Gram matrix. No file can hold one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..base import limits
from ..base.arrays import Floats
from ..base.errors import SvmLabError
from .base import Kernel

KernelFunction = Callable[[Any, Any], Any]

PRECOMPUTED = "precomputed"

_DIAGONAL_BLOCK = 32
_SYMMETRY_BLOCK = 256
_ASYMMETRY = 1e-5  # relative to the largest value; single precision stays well under it


class SuppliedKernel(Kernel):
    """A kernel that is known only by its values. Its `text` describes it, and does not parse."""

    checked_points = limits.GRAM_POINTS

    def latex(self) -> str:
        return r"\text{a Python function}"

    @property
    def mercer(self) -> bool:
        return False


@dataclass(frozen=True, eq=False)
class FunctionKernel(SuppliedKernel):
    """`function(A, B)` returns the Gram matrix of the rows of two arrays."""

    function: KernelFunction

    def gram(self, A: Floats, B: Floats) -> Floats:
        return call_kernel(self.function, A.copy(), B.copy())  # it may change its arguments

    def diagonal(self, A: Floats) -> Floats:
        blocks = np.split(A, range(_DIAGONAL_BLOCK, len(A), _DIAGONAL_BLOCK))
        return np.concatenate([self.gram(block, block).diagonal() for block in blocks])

    def text(self) -> str:
        return describe_function(self.function)


@dataclass(frozen=True, eq=False)
class GramMatrixKernel(SuppliedKernel):
    """A point has one feature, its row in `matrix`. A trained model keeps only the `description`."""

    matrix: Floats
    description: str = "a precomputed Gram matrix"

    def gram(self, A: Floats, B: Floats) -> Floats:
        return self.matrix[np.ix_(A[:, 0].astype(np.int64), B[:, 0].astype(np.int64))]

    def diagonal(self, A: Floats) -> Floats:
        return self.matrix.diagonal()[A[:, 0].astype(np.int64)]

    def text(self) -> str:
        return self.description

    def latex(self) -> str:
        return r"\text{precomputed}"


def describe_function(function: KernelFunction) -> str:
    return f"the callable {getattr(function, '__name__', type(function).__name__)!r}"


def call_kernel(function: KernelFunction, A: Any, B: Any) -> Floats:
    """The Gram matrix that a user's function gives for two sequences of points, as a new array."""
    shape = (len(A), len(B))
    if 0 in shape:
        return np.zeros(shape)
    result = function(A, B)
    try:
        gram = np.asarray(result.toarray() if hasattr(result, "toarray") else result)
        found = f"the shape {gram.shape}" if gram.dtype.kind in "biuf" else f"values of the type {gram.dtype}"
    except ValueError:
        gram, found = np.empty(()), "rows of unequal length"
    if gram.shape != shape or gram.dtype.kind not in "biuf":
        raise SvmLabError(
            f"kernel(A, B) must return a matrix of real numbers with K(a, b) for each point a of A and b of B, here "
            f"of the shape {shape}. The result of {describe_function(function)} has {found}."
        )
    return np.array(gram, dtype=np.float64, order="C")


def symmetrised(gram: Floats) -> Floats:
    """A square matrix without the asymmetry that rounding leaves. Any more is refused."""
    size, exact = float(max(gram.max(initial=0.0), -gram.min(initial=0.0))), True
    for top in range(0, len(gram), _SYMMETRY_BLOCK):
        block = slice(top, top + _SYMMETRY_BLOCK)
        differences = np.abs(gram[block] - gram[:, block].T)
        if differences.max() > _ASYMMETRY * size:
            row, column = divmod(top * len(gram) + int(differences.argmax()), len(gram))
            raise SvmLabError(
                f"A kernel must be symmetric, but K[{row}, {column}] is {gram[row, column]:.6g} and "
                f"K[{column}, {row}] is {gram[column, row]:.6g}. Use (K + K.T) / 2."
            )
        exact = exact and not differences.any()
    return gram if exact else (gram + gram.T) / 2
