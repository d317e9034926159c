"""Numbers as a textbook writes them: as simple fractions and surds where they are such, and otherwise rounded.

A value is taken for p/q only if p has at most four digits, q at most three, and the two agree to `TOLERANCE`.
Fewer than one arbitrary number in 100,000 passes that test. The automatic solver ends a small problem by solving for
its active set, and so is exact to rounding. An answer that is only good to the solver's `tol` is shown in decimals.
"""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from .formatting import format_number

TOLERANCE = 1e-12  # relative
_LARGEST_NUMERATOR, _LARGEST_DENOMINATOR, _LARGEST_RADICAND = 9999, 999, 999
_ZERO = Fraction(0)
_INDEXED_LETTER = re.compile(r"([A-Za-z])_?([0-9]{1,4})")
_SYMBOL = re.compile(r"([A-Za-zα-ω][₀-₉]*[⁰¹²³⁴-⁹]*)")
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def simple_fraction(value: float) -> Fraction | None:
    """The simple fraction that equals `value` up to rounding, or None. Only 0 is 0: see `without_noise`."""
    if not abs(value) <= _LARGEST_NUMERATOR + 0.5:
        return None
    if not value:  # most of a column of alphas, which may be long
        return _ZERO
    fraction = Fraction(float(value)).limit_denominator(_LARGEST_DENOMINATOR)
    agrees = abs(float(fraction) - value) <= TOLERANCE * abs(value)
    return fraction if agrees and abs(fraction.numerator) <= _LARGEST_NUMERATOR else None


def simple_surd(value: float) -> tuple[Fraction, int] | None:
    """(a, r) such that `value` is a √r, with r square-free and above 1; or None."""
    square = simple_fraction(value * value) if abs(value) < _LARGEST_NUMERATOR else None
    if not square:
        return None
    outside, inside = 1, square.numerator * square.denominator
    for factor in range(2, math.isqrt(max(square.numerator, square.denominator)) + 1):
        while inside % (factor * factor) == 0:
            outside, inside = outside * factor, inside // (factor * factor)
    if not 1 < inside <= _LARGEST_RADICAND:
        return None
    return Fraction(outside if value > 0 else -outside, square.denominator), inside


def without_noise(coefficients: Sequence[float], sizes: Sequence[float] | None = None) -> list[float]:
    """The coefficients of a sum, with 0 for each whose term is lost in the rounding of the largest term.

    `sizes` are the largest magnitudes of what the coefficients multiply, so that units do not matter.
    """
    sizes = [1.0] * len(coefficients) if sizes is None else sizes
    terms = [abs(float(coefficient)) * (size or 1.0) for coefficient, size in zip(coefficients, sizes, strict=True)]
    noise = TOLERANCE * max((term for term in terms if math.isfinite(term)), default=0.0)
    return [0.0 if term <= noise else float(value) for value, term in zip(coefficients, terms, strict=True)]


def variable_text(name: str) -> str:
    """A column's name for a formula in plain text: x1 becomes x₁, and other names stay."""
    match = _INDEXED_LETTER.fullmatch(name)
    return match[1] + match[2].translate(_SUBSCRIPTS) if match else name


@dataclass(frozen=True)
class Notation:
    """Writes numbers and sums, as plain text or as LaTeX. With `exact` off, everything is in decimals."""

    latex: bool = False
    exact: bool = True
    digits: int = 4

    def suited_to(self, values: Iterable[float]) -> "Notation":
        """This notation, but in decimals unless all the values are fractions, so that they can be compared."""
        return (
            self if self.exact and all(simple_fraction(v) is not None for v in values) else replace(self, exact=False)
        )

    def decimal(self, value: float, digits: int | None = None) -> str:
        text = format_number(value, digits or self.digits)
        if not self.latex:
            return text
        mantissa, _, exponent = text.replace("−", "-").partition("e")
        if exponent:
            return rf"{mantissa} \times 10^{{{exponent}}}"
        return mantissa.replace("∞", r"\infty").replace("–", r"\text{undefined}")

    def number(self, value: float) -> str:
        """Such as −8/13, or −0.6154 for a value that is not a simple fraction."""
        fraction = simple_fraction(value) if self.exact else None
        if fraction is None:
            return self.decimal(value)
        if _is_plainer_in_decimals(fraction.denominator):
            return self.decimal(float(fraction), 12)
        return self._sign(value) + self._quotient(str(abs(fraction.numerator)), str(fraction.denominator))

    def root(self, value: float) -> str:
        """Like `number`, for a length, which may also be a surd such as √2, 1/√2 or 2√5/3."""
        surd = simple_surd(value) if self.exact else None
        if surd is None:
            return self.number(value)
        factor, radicand = abs(surd[0]), surd[1]
        radical = rf"\sqrt{{{radicand}}}" if self.latex else f"√{radicand}"
        if factor.denominator % radicand:
            above, below = _multiple(factor.numerator, radical), str(factor.denominator)
        else:
            above, below = str(factor.numerator), _multiple(factor.denominator // radicand, radical)
            if not self.latex and below != radical:
                below = f"({below})"
        return self._sign(value) + self._quotient(above, below)

    def linear(
        self, coefficients: Sequence[float], names: Sequence[str], constant: float = 0.0, *, factored: bool = True
    ) -> str:
        """A sum such as x₁ − x₂ − 1 or (2x² − 5)/3. Terms that are exactly 0 are left out.

        `names` are in this notation already. Fractions are used only if every coefficient is one, and are put over a
        common denominator if `factored`.
        """
        terms = [(float(c), name) for c, name in zip([*coefficients, constant], [*names, ""], strict=True) if c]
        fractions = [fraction for value, _ in terms if (fraction := simple_fraction(value)) is not None]
        if not self.exact or len(fractions) < len(terms):
            return replace(self, exact=False)._sum(terms)
        common = math.lcm(*(fraction.denominator for fraction in fractions))
        if not factored or len(terms) < 2 or common > _LARGEST_DENOMINATOR or _is_plainer_in_decimals(common):
            return self._sum(terms)
        whole = self._sum([(float(f * common), name) for f, (_, name) in zip(fractions, terms, strict=True)])
        return self._quotient(whole if self.latex else f"({whole})", str(common))

    def _sum(self, terms: Sequence[tuple[float, str]]) -> str:
        parts: list[str] = []
        for value, name in terms:
            sign = self._sign(value)
            parts.append(f" {sign or '+'} " if parts else sign)
            parts.append(self._product(self.number(abs(value)), name))
        return "".join(parts) or "0"

    def _product(self, factor: str, name: str) -> str:
        if not name:
            return factor
        if factor == "1":
            return name
        if self.latex:
            return rf"{factor}\,{name}"
        if "/" in factor or "e" in factor:
            factor = f"({factor})"
        return factor + name if _SYMBOL.fullmatch(name) else f"{factor}·{name}"

    def _sign(self, value: float) -> str:
        return "" if not value < 0 else "-" if self.latex else "−"

    def _quotient(self, above: str, below: str) -> str:
        if below == "1":
            return above
        return rf"\frac{{{above}}}{{{below}}}" if self.latex else f"{above}/{below}"


TEXT = Notation()


def _is_plainer_in_decimals(denominator: int) -> bool:
    """Whole numbers, and such as 0.37, which nobody writes as 37/100."""
    return denominator == 1 or (denominator >= 50 and 1000 % denominator == 0)


def _multiple(count: int, radical: str) -> str:
    return radical if count == 1 else f"{count}{radical}"
