"""The Gaussian (radial basis function) kernel."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import AnyArray, Floats, as_float_array
from .decay import DecayKernel, decay_from_products, single_decay_from_products, squared_norms
from .products import Points, product_tiles, sampled_rows, to_dense
from .products import squared_norms as norms_of
from .tiles import Tiles

PRODUCT_FEATURES = 12  # from here on a matrix product beats direct differences
PRODUCT_REACH = 200.0  # past this gamma |a|^2, |a|^2 - 2ab + |b|^2 loses too many digits
_NARROW_REACH, _MOST_DIFFERENCES = 1e5, 2**22
_TILE_FEATURES = 7  # a product pays sooner where many tiles share the norms
_SINGLE_FEATURES, _SINGLE_REACH = 2, 50.0  # in single precision


@dataclass(frozen=True)
class Gaussian(DecayKernel):
    """exp(-gamma |a - b|^2)"""

    name = "rbf"
    aliases = ("gaussian",)
    title = "Gaussian (RBF)"
    short_title = "Gaussian"
    order = 2
    formula = r"\exp(-<gamma> \, \Vert a - b \Vert^2)"
    squared = takes_sparse_points = True
    numpy_source = (
        "# Differences keep the digits that |a|^2 - 2ab + |b|^2 loses far from the origin.\n"
        "return np.exp(-gamma * sum((a[:, None] - b) ** 2 for a, b in zip(A.T, B.T)))"
    )
    libsvm_type = sklearn_name = "rbf"

    def gram(self, A: Floats, B: Floats) -> Floats:
        if A.shape[1] < PRODUCT_FEATURES or min(len(A), len(B)) < 8:
            return super().gram(A, B)
        a, b = as_float_array(A), as_float_array(B)
        norms = squared_norms(b)
        if (
            self.gamma * norms.max() >= PRODUCT_REACH
            and np.square(middle := b[:32].mean(axis=0)).sum() > norms.min() / 2
        ):
            a, b = a - middle, b - middle
            norms = squared_norms(b)
        if not (reach := self.gamma * norms.max()) < _NARROW_REACH:
            return super().gram(A, B)
        values: Floats = a @ b.T
        decay_from_products(values, norms if a is b else squared_norms(a), norms, self.gamma)
        if reach >= PRODUCT_REACH:
            # The error is in proportion to the value and to the norm, so only close pairs far out need differences.
            doubtful = np.flatnonzero(values > PRODUCT_REACH / np.maximum(self.gamma * norms, 1.0))
            if len(doubtful) > min(values.size // 32, _MOST_DIFFERENCES // A.shape[1]):
                return super().gram(A, B)
            rows, columns = np.divmod(doubtful, len(B))
            values[rows, columns] = np.exp(-self.gamma * norms_of(A[rows] - B[columns]))
        return values

    def tiles(self, A: Points, B: Points, single: bool = False) -> Tiles:
        if A.shape[1] >= (_SINGLE_FEATURES if single else _TILE_FEATURES) and B.shape[0]:
            if tiles := self._tiles_by_products(A, B, single, _SINGLE_REACH / 4 if single else PRODUCT_REACH):
                return tiles
            a, b = to_dense(A), to_dense(B)
            middle = sampled_rows(b).mean(axis=0)
            a = a - middle
            if tiles := self._tiles_by_products(
                a, a if A is B else b - middle, single, _SINGLE_REACH if single else PRODUCT_REACH
            ):
                return tiles
        return self.tiles(A, B) if single else super().tiles(to_dense(A), to_dense(B))

    def _tiles_by_products(self, A: Points, B: Points, single: bool, reach: float) -> Tiles | None:
        """None where they would lose too many digits."""
        norms_b = norms_of(B)
        largest = float(norms_b.max())
        if self.gamma * largest >= reach:
            return None
        if single and not 1e-20 < largest < 1e20:
            return None
        precision, decay = (np.float32, single_decay_from_products) if single else (np.float64, decay_from_products)
        norms: tuple[AnyArray, AnyArray] = (
            (norms_b if A is B else norms_of(A)).astype(precision),
            norms_b.astype(precision),
        )

        def finish(products: AnyArray, rows: slice, columns: slice) -> AnyArray:
            decay(products, norms[0][rows], norms[1][columns], self.gamma)
            return products

        return product_tiles(A, B, single, finish)

    def _uses_products(self, features: int) -> bool:
        return features >= PRODUCT_FEATURES


KERNEL = Gaussian
