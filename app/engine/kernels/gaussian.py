"""The Gaussian (radial basis function) kernel."""

from dataclasses import dataclass

from ..arrays import Floats
from .decay import DecayKernel, decay_from_products
from .linear import squared_norms

_PRODUCT_FEATURES = 12  # from here on a matrix product beats direct differences
_PRODUCT_REACH = 200.0  # past this gamma |a|^2, |a|^2 - 2ab + |b|^2 loses too many digits


@dataclass(frozen=True)
class Gaussian(DecayKernel):
    name = "rbf"
    title = "Gaussian (RBF)"
    order = 2
    formula = r"\exp(-<gamma> \, \Vert a - b \Vert^2)"
    squared = True

    def gram(self, A: Floats, B: Floats) -> Floats:
        if A.shape[1] >= _PRODUCT_FEATURES and min(len(A), len(B)) >= 8:
            centred_a, centred_b = A - B[0], B - B[0]
            norms_a, norms_b = squared_norms(centred_a), squared_norms(centred_b)
            if self.gamma * norms_b.max() < _PRODUCT_REACH:
                products: Floats = centred_a @ centred_b.T
                decay_from_products(products, norms_a, norms_b, self.gamma)
                return products
        return super().gram(A, B)

    def _fuses(self, features: int) -> bool:
        return features < _PRODUCT_FEATURES


KERNEL = Gaussian
