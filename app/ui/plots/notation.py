"""The numbers along an axis, which are either all decimals or all in scientific notation."""

from collections.abc import Iterable

import numpy as np

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def linear_axis_is_scientific(low: float, high: float) -> bool:
    return not 1e-3 <= max(abs(low), abs(high)) < 1e6


def log_axis_is_scientific(lowest_power: float, highest_power: float) -> bool:
    """Decimals serve from 0.001 to 10000."""
    return lowest_power <= -4 or highest_power >= 5


def format_tick(value: float, digits: int, *, scientific: bool, bare_powers: bool = False) -> str:
    """A number to so many significant digits. With `bare_powers`, 1×10³ is written 10³."""
    if value == 0:
        return "0"
    if not scientific:
        digits = max(digits, len(f"{abs(value):.0f}"))
        return np.format_float_positional(value, digits, unique=False, fractional=False, trim="-").replace("-", "−")
    mantissa, exponent = f"{abs(value):.{digits - 1}e}".split("e")
    mantissa = mantissa.rstrip("0").removesuffix(".")
    factor = "" if bare_powers and mantissa == "1" else f"{mantissa}×"
    return f"{'−' if value < 0 else ''}{factor}10{str(int(exponent)).translate(_SUPERSCRIPTS)}"


def numbered_ticks(positions: Iterable[float], values: Iterable[float], digits: int = 3) -> list[tuple[float, str]]:
    """Ticks for `Plot.set_ticks` that show these values, in one notation."""
    numbers = list(values)
    powers = np.log10([abs(value) for value in numbers if value] or [1.0])
    scientific = log_axis_is_scientific(powers.min(), powers.max())
    texts = (format_tick(value, digits, scientific=scientific, bare_powers=True) for value in numbers)
    return [(float(position), text) for position, text in zip(positions, texts, strict=True)]
