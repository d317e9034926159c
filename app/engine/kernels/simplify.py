"""Builds the nodes of a formula, folding constants and recognising the named kernels.

A formula that is recognised is as fast as the named kernel, and has its proofs and its export forms.
"""

import math
from dataclasses import replace

import numpy as np

from ..base import limits
from ..base.errors import SvmLabError
from .algebra import Constant, Product
from .base import DotProductPower, Kernel
from .decay import DecayKernel
from .formulas import ONE, Applied, Distance, Power, Quotient, terms_of
from .gaussian import Gaussian
from .laplacian import Laplacian
from .linear import Linear
from .polynomial import Polynomial
from .scalar import FUNCTIONS
from .sigmoid import Sigmoid

_DECAYS: dict[Kernel, type[DecayKernel]] = {Distance(2.0): Gaussian, Distance(euclidean=False): Laplacian}


def constant_value(kernel: Kernel) -> float | None:
    terms = terms_of(kernel)
    return _finite(terms.get(ONE, 0.0)) if terms.keys() <= {ONE} else None


def affine_form(kernel: Kernel) -> DotProductPower | None:
    """The numbers of gamma a.b + coef0, where the kernel has that form with a positive gamma."""
    terms = terms_of(kernel)
    if not terms.keys() <= {ONE, Linear()} or not terms.get(Linear(), 0.0) > 0:
        return None
    return DotProductPower(_finite(terms[Linear()]), 1, _finite(terms.get(ONE, 0.0)))


def multiply(left: Kernel, right: Kernel) -> Kernel:
    """The product, with all constant factors gathered in front."""
    (first, left_rest), (second, right_rest) = _factored(left), _factored(right)
    factor = _finite(first * second)
    rest = Product(left_rest, right_rest) if left_rest and right_rest else left_rest or right_rest
    if rest is None:
        return Constant(factor)
    return rest if factor == 1 else Product(Constant(factor), rest)


def _factored(kernel: Kernel) -> tuple[float, Kernel | None]:
    if (value := constant_value(kernel)) is not None:
        return value, None
    if isinstance(kernel, Product) and isinstance(kernel.left, Constant):
        return kernel.left.value, kernel.right
    return 1.0, kernel


def divide(left: Kernel, right: Kernel) -> Kernel:
    if (divisor := constant_value(right)) is None:
        return Quotient(left, right)
    if not divisor:
        raise SvmLabError("This divides by zero.")
    if (dividend := constant_value(left)) is not None:
        return Constant(_finite(dividend / divisor))
    return multiply(Constant(_finite(1 / divisor)), left)


def raise_to(base: Kernel, power: Kernel) -> Kernel:
    number, exponent = constant_value(base), constant_value(power)
    if exponent is None:
        if number is None or number <= 0:
            raise SvmLabError("An exponent must be a number, unless the base is a positive number.")
        return apply_function("exp", multiply(Constant(math.log(number)), power))
    if number is not None:
        with np.errstate(all="ignore"):
            return Constant(_finite(float(np.power(number, exponent))))
    if exponent == 0:
        return ONE
    if exponent > 0 and isinstance(base, Distance):
        return replace(base, exponent=_positive(base.exponent * exponent))
    if exponent > 0 and isinstance(base, DecayKernel):
        return replace(base, gamma=_positive(base.gamma * exponent))
    result = Power(base, exponent)
    if (degree := result.polynomial_degree) is None:
        return result
    if degree > limits.DEGREE:
        raise SvmLabError(f"The degree of this polynomial is too high: the limit is {limits.DEGREE}.")
    form = base.dot_product_power or affine_form(base)
    return result if form is None else Polynomial(form.gamma, degree, form.coef0)


def apply_function(function: str, inner: Kernel) -> Kernel:
    if (value := constant_value(inner)) is not None:
        with np.errstate(all="ignore"):
            return Constant(_finite(float(FUNCTIONS[function](np.array([value]))[0])))
    if function == "tanh" and (form := affine_form(inner)) is not None:
        return Sigmoid(form.gamma, form.coef0)
    if function == "sqrt" and isinstance(inner, Distance):
        return raise_to(inner, Constant(0.5))
    if function == "exp":
        terms = terms_of(inner)
        offset, (term, weight) = terms.pop(ONE, 0.0), next(iter(terms.items()))
        if len(terms) == 1 and term in _DECAYS and weight < 0:
            return multiply(apply_function("exp", Constant(offset)), _DECAYS[term](_positive(-weight)))
    return Applied(function, inner)


def _finite(value: float) -> float:
    if not math.isfinite(value):
        raise SvmLabError("This gives a number that is undefined or too large.")
    return value


def _positive(value: float) -> float:
    if not value:
        raise SvmLabError("This gives a number that is too small.")
    return _finite(value)
