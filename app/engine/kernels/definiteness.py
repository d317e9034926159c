"""Whether a kernel behaves as a dot product on the points at hand."""

from typing import Literal, TypeAlias

import numpy as np

from ..base.arrays import EPSILON, AnyArray, Floats
from ..base.errors import SvmLabError
from .base import Kernel

Definiteness: TypeAlias = Literal["definite", "indefinite", "unknown"]

CHECKED_POINTS = 400  # eigenvalues cost the cube of this


def definiteness(kernel: Kernel, X: Floats) -> Definiteness:
    """Definite stands for positive semi-definite. A sample can disprove that, but never prove it."""
    if kernel.mercer:
        return "definite"
    # A few points nearly always show an indefinite kernel for what it is.
    for size in (CHECKED_POINTS // 10, CHECKED_POINTS):
        rows = np.linspace(0, len(X) - 1, min(size, len(X))).astype(np.int64)
        with np.errstate(all="ignore"):
            gram = kernel.gram(X[rows], X[rows])
        if not np.isfinite(gram).all():
            raise _undefined_error(rows[np.argwhere(~np.isfinite(gram))[0]])
        eigenvalues = np.linalg.eigvalsh(gram)
        if eigenvalues[0] < -64 * len(rows) * EPSILON * np.abs(eigenvalues).max():
            return "indefinite"
    if len(X) <= CHECKED_POINTS:
        return "definite"
    if len(X) > kernel.checked_points:
        return "unknown"
    return "definite" if _factorises(kernel.gram(X, X)) else "indefinite"


def _factorises(gram: Floats) -> bool:
    """Whether no eigenvalue is below minus the rounding error. Cholesky's method is the quickest test of that."""
    if not np.isfinite(gram).all():
        raise _undefined_error(np.argwhere(~np.isfinite(gram))[0])
    gram[np.diag_indices_from(gram)] += 64 * len(gram) * EPSILON * np.linalg.norm(gram) + 1e-300
    try:
        np.linalg.cholesky(gram)
    except np.linalg.LinAlgError:
        return False
    return True


def _undefined_error(pair: AnyArray) -> SvmLabError:
    return SvmLabError(
        f"The kernel has no finite value between rows {pair[0] + 1} and {pair[1] + 1}. Look in it for an overflow, "
        "a division by zero, or a root or logarithm of a negative number."
    )
