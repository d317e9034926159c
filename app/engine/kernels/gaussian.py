"""The Gaussian (radial basis function) kernel."""

from dataclasses import dataclass

from ..base.arrays import Floats, as_float_array
from .decay import DecayKernel, decay_from_products, squared_norms

PRODUCT_FEATURES = 12  # from here on a matrix product beats direct differences
PRODUCT_REACH = 200.0  # past this gamma |a|^2, |a|^2 - 2ab + |b|^2 loses too many digits


@dataclass(frozen=True)
class Gaussian(DecayKernel):
    """exp(-gamma |a - b|^2)"""

    name = "rbf"
    aliases = ("gaussian",)
    title = "Gaussian (RBF)"
    short_title = "Gaussian"
    order = 2
    formula = r"\exp(-<gamma> \, \Vert a - b \Vert^2)"
    squared = True
    numpy_source = (
        "# Differences keep the digits that |a|^2 - 2ab + |b|^2 loses far from the origin.\n"
        "return np.exp(-gamma * sum((a[:, None] - b) ** 2 for a, b in zip(A.T, B.T)))"
    )
    libsvm_type = sklearn_name = "rbf"

    def gram(self, A: Floats, B: Floats) -> Floats:
        if A.shape[1] >= PRODUCT_FEATURES and min(len(A), len(B)) >= 8:
            for centred in (False, True):
                a, b = (
                    (as_float_array(A - B[0]), as_float_array(B - B[0]))
                    if centred
                    else (as_float_array(A), as_float_array(B))
                )
                norms = squared_norms(b)
                if self.gamma * norms.max() < PRODUCT_REACH:
                    products: Floats = a @ b.T
                    decay_from_products(products, norms if a is b else squared_norms(a), norms, self.gamma)
                    return products
        return super().gram(A, B)

    def _fuses(self, features: int) -> bool:
        return features < PRODUCT_FEATURES


KERNEL = Gaussian
