"""The dot products between two sets of points: dense or sparse, in double or single precision."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np

from ..base.arrays import AnyArray, Bools, Floats
from .tiles import Tiles

Points: TypeAlias = Any  # rows of float64, as a numpy array or as scipy's csr_array
Finish: TypeAlias = Callable[[AnyArray, slice, slice], AnyArray]

_FEWEST_SPARSE_FEATURES, _MOST_DENSITY, _SAMPLED_ROWS = 256, 0.03, 64
_FEWEST_MIXED_FEATURES, _FEWEST_MIXED_ROWS, _THIN_DENSITY, _LEAST_THIN_SHARE = 128, 256, 0.04, 0.2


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


def product_tiles(A: Points, B: Points, single: bool, finish: Finish) -> Tiles:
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
    A, B = to_dense(A), to_dense(B)
    if A.shape[1] >= _FEWEST_MIXED_FEATURES and min(shape) >= _FEWEST_MIXED_ROWS:
        is_thin = (B[:: len(B) // _FEWEST_MIXED_ROWS] != 0).mean(axis=0) < _THIN_DENSITY
        if is_thin.mean() > _LEAST_THIN_SHARE:
            return _mixed_tiles(A, B, is_thin, precision, finish)
    a = A.astype(precision, copy=False)
    b = a if A is B else B.astype(precision, copy=False)
    return Tiles(
        shape=shape,
        values=lambda rows, columns: finish(a[rows] @ b[columns].T, rows, columns),
        cost=_dense_cost(A.shape[1], precision),
    )


def _mixed_tiles(A: Floats, B: Floats, is_thin: Bools, precision: type, finish: Finish) -> Tiles:
    """Features that are nearly always 0, such as an image's edges or rare categories, go by a sparse product."""
    thin, full = np.flatnonzero(is_thin), np.flatnonzero(~is_thin)

    @lru_cache(maxsize=64)  # every tile of a band needs the same rows
    def split(is_column: bool, start: int, stop: int) -> tuple[AnyArray, Points]:
        points = (B if is_column else A)[start:stop]
        sparse = to_sparse(points.take(thin, axis=1)).astype(precision)
        return points.take(full, axis=1).astype(precision, copy=False), sparse

    def values(rows: slice, columns: slice) -> AnyArray:
        (a, sparse_a), (b, sparse_b) = split(A is B, rows.start, rows.stop), split(True, columns.start, columns.stop)
        products, rest = a @ b.T, (sparse_a @ sparse_b.T).tocoo()
        products[rest.row, rest.col] += rest.data
        return finish(products, rows, columns)

    return Tiles(shape=(len(A), len(B)), values=values, cost=1 + _dense_cost(len(full), precision))


def _dense_cost(features: int, precision: type) -> float:
    return (0.8 + features / 22) * np.dtype(precision).itemsize / 8


def to_dense(points: Points) -> AnyArray:
    return points if isinstance(points, np.ndarray) else np.asarray(points.toarray())
