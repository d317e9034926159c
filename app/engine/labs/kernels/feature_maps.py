"""The explicit map phi of a kernel whose feature space is small enough to draw."""

import itertools
import math
import re
from collections import Counter
from typing import NamedTuple

import numpy as np

from ...base import limits
from ...base.arrays import Floats
from ...base.formatting import format_number
from ...kernels import Kernel
from ...kernels.algebra import Bilinear, Constant, Outer, Product, Sum, Warp
from ...kernels.formulas import Power
from ...kernels.scalar import Scalar, SquaredNorm

_MAX_TERMS = 12  # an expansion is given up past this, since it cannot shrink to three


class _Term(NamedTuple):
    """One feature of an expansion, which adds weight * values(a) * values(b) to K(a, b)."""

    factors: tuple[str, ...]  # sorted; none for a constant
    weight: float
    values: Floats

    @property
    def name(self) -> str:
        root = math.sqrt(self.weight)
        number = (
            "" if math.isclose(root, 1) else "√2 " if math.isclose(root, math.sqrt(2)) else f"{format_number(root, 3)} "
        )
        alone = not number and len(self.factors) == 1
        powers = (
            (text if alone or re.fullmatch(r"\w+", text) else f"({text})") + (f"^{power}" if power > 1 else "")
            for text, power in Counter(self.factors).items()
        )
        return re.sub(r"\^2(?![\d.])", "²", number + "·".join(powers).replace("*", "·"))


def explicit_map(kernel: Kernel, points: Floats) -> tuple[list[str], Floats] | None:
    """Return the names and values of up to three features with K(a, b) = phi(a) . phi(b) + a constant, or None."""
    with np.errstate(all="ignore"):
        terms = _expand(kernel, points, [f"x{j + 1}" for j in range(points.shape[1])])
    varying = [term for term in terms or () if term.factors and term.weight > 0]
    if not 0 < len(varying) <= 3:
        return None
    if points.shape[1] == 1:
        varying.sort(key=lambda term: len(term.factors))  # x, and then x²
    varying.sort(key=lambda term: len(set(term.factors)) > 1)  # a cross term goes on the vertical axis
    return [term.name for term in varying], np.column_stack([math.sqrt(t.weight) * t.values for t in varying])


def _expand(kernel: Kernel, points: Floats, names: list[str]) -> list[_Term] | None:
    """Write the kernel as a sum of terms, or return None where it has too many. `names` are those of the columns."""

    def format_function(function: Scalar) -> str:
        def name(match: re.Match[str]) -> str:
            text = names[int(match[1]) - 1]
            return text if text.isalnum() else f"({text})"

        is_norm = isinstance(function, SquaredNorm)
        text = " + ".join(f"x{j + 1}^2" for j in range(len(names))) if is_norm else function.text()
        return re.sub(r"x(\d+)", name, text)

    if not kernel.mercer:
        return None
    ones = np.ones(len(points))
    if (power := kernel.dot_product_power) is not None:
        linear = [_Term((name,), power.gamma, column) for name, column in zip(names, points.T, strict=True)]
        return _raise(_collect_like_terms([*linear, _Term((), power.coef0, ones)]), power.degree)
    match kernel:
        case Constant():
            return [_Term((), kernel.value, ones)]
        case Power() if kernel.is_repeated_product and kernel.exponent <= limits.DEGREE:
            return _raise(_expand(kernel.base, points, names), int(kernel.exponent))
        case Outer():
            values = kernel.function.values(points)
            return [_Term((format_function(kernel.function),), 1.0, values)]
        case Warp():
            mapped = np.column_stack([coordinate.values(points) for coordinate in kernel.coordinates])
            return _expand(kernel.inner, mapped, [format_function(coordinate) for coordinate in kernel.coordinates])
        case Bilinear():
            sizes, directions = np.linalg.eigh(np.array(kernel.matrix))
            return _collect_like_terms(
                [
                    _Term((_format_combination(direction, names),), float(size), points @ direction)
                    for size, direction in zip(sizes, directions.T, strict=True)
                    if size > 1e-14 * sizes[-1]
                ]
            )
        case Sum() | Product():
            left, right = _expand(kernel.left, points, names), _expand(kernel.right, points, names)
            if isinstance(kernel, Product):
                return _multiply(left, right)
            return None if left is None or right is None else _collect_like_terms(left + right)
    return None


def _format_combination(direction: Floats, names: list[str]) -> str:
    parts = [
        name if size == 1 else f"{format_number(size, 6)} {name}"
        for size, name in zip(direction, names, strict=True)
        if size
    ]
    return " + ".join(parts).replace("+ −", "− ")


def _raise(base: list[_Term] | None, exponent: int) -> list[_Term] | None:
    terms = base
    for _ in range(exponent - 1):
        terms = _multiply(terms, base)
    return terms


def _multiply(left: list[_Term] | None, right: list[_Term] | None) -> list[_Term] | None:
    if left is None or right is None:
        return None
    return _collect_like_terms(
        [
            _Term(tuple(sorted(a.factors + b.factors)), a.weight * b.weight, a.values * b.values)
            for a, b in itertools.product(left, right)
        ]
    )


def _collect_like_terms(terms: list[_Term]) -> list[_Term] | None:
    found: dict[tuple[str, ...], _Term] = {}
    for term in terms:
        if term.weight:
            earlier = found[term.factors].weight if term.factors in found else 0.0
            found[term.factors] = term._replace(weight=term.weight + earlier)
    return list(found.values()) if len(found) <= _MAX_TERMS else None
