"""Whether a kernel behaves as a dot product on the points at hand."""

from typing import Literal, TypeAlias

import numpy as np

from ..base.arrays import EPSILON, Floats
from .base import Kernel

Definiteness: TypeAlias = Literal["definite", "indefinite", "unknown"]

_SAMPLE = 400  # eigenvalues cost the cube of this


def definiteness(kernel: Kernel, X: Floats) -> Definiteness:
    """Definite stands for positive semi-definite. A sample can disprove that, but never prove it."""
    if kernel.mercer:
        return "definite"
    # A few points nearly always show an indefinite kernel for what it is.
    for size in (_SAMPLE // 10, _SAMPLE):
        sample = X[np.linspace(0, len(X) - 1, min(size, len(X))).astype(np.int64)]
        eigenvalues = np.linalg.eigvalsh(kernel.gram(sample, sample))
        if eigenvalues[0] < -64 * len(sample) * EPSILON * np.abs(eigenvalues).max():
            return "indefinite"
    return "definite" if len(X) <= _SAMPLE else "unknown"
