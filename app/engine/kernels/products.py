"""The dot products between two sets of points: dense or sparse, in double or single precision."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from ..base.arrays import AnyArray, Floats
from .tiles import Tiles

Points: TypeAlias = Any  # rows of float64, as a numpy array or as scipy's csr_array

_FEWEST_SPARSE_FEATURES, _MOST_DENSITY, _SAMPLED_ROWS = 256, 0.03, 64


def sampled_rows(X: Floats) -> Floats:
    return X[:: 1 + len(X) // _SAMPLED_ROWS]


def is_sparse(points: Points) -> bool:
    """Whether sparse products would be the quicker. It is judged on a sample of the rows."""
    if not isinstance(points, np.ndarray):
        return True
    if points.shape[1] < _FEWEST_SPARSE_FEATURES or len(points) < _SAMPLED_ROWS:
        return False
    sample = sampled_rows(points)
    return bool(np.count_nonzero(sample) < _MOST_DENSITY * sample.size)


def to_sparse(points: Points) -> Points:
    from scipy.sparse import csr_array

    if not isinstance(points, np.ndarray):
        return points
    places = np.flatnonzero(points != 0)  # several times as fast as scipy's own conversion
    return csr_array((points.take(places), np.divmod(places, points.shape[1])), shape=points.shape)


def squared_norms(points: Points) -> Floats:
    if isinstance(points, np.ndarray):
        return np.asarray(np.einsum("ij,ij->i", points, points))
    return np.asarray(points.multiply(points).sum(axis=1))


def product_tiles(A: Points, B: Points, single: bool, finish: Callable[[AnyArray, slice, slice], AnyArray]) -> Tiles:
    """`finish` turns the dot products of some rows and columns into kernel values, and may overwrite them."""
    shape, precision = (A.shape[0], B.shape[0]), np.float32 if single else np.float64
    if is_sparse(A) and is_sparse(B):
        a = to_sparse(A).astype(precision)
        b = (a if A is B else to_sparse(B).astype(precision)).T.tocsr()
        return Tiles(
            shape=shape,
            values=lambda rows, columns: finish((a[rows] @ b).toarray(), rows, columns),
            cost=1 + 5 * (a.nnz / max(shape[0], 1)) * (b.nnz / max(shape[1], 1)) / A.shape[1],
            whole_rows=True,
        )
    a = to_dense(A).astype(precision, copy=False)
    b = a if A is B else to_dense(B).astype(precision, copy=False)
    return Tiles(
        shape=shape,
        values=lambda rows, columns: finish(a[rows] @ b[columns].T, rows, columns),
        cost=(0.8 + A.shape[1] / 22) / (1 + single),
    )


def to_dense(points: Points) -> AnyArray:
    return points if isinstance(points, np.ndarray) else np.asarray(points.toarray())
