"""Numbers as text: rounded for reading, or exact for files."""

import math


def format_number(value: float, digits: int = 4) -> str:
    """Round a number for reading, with a true minus sign and a short exponent."""
    if math.isnan(value):
        return "–"
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    if 10**digits <= abs(value) < 1e6:
        return f"{value:.0f}".replace("-", "−")
    mantissa, _, exponent = f"{value + 0.0:.{digits}g}".partition("e")
    return (f"{mantissa}e{int(exponent)}" if exponent else mantissa).replace("-", "−")


def format_percent(share: float) -> str:
    return "–" if math.isnan(share) else f"{share:.1%}"


def format_duration(seconds: float) -> str:
    return f"{format_number(seconds * 1000, 2 if seconds < 0.1 else 3)} ms" if seconds < 1 else f"{seconds:.1f} s"


def format_exact(value: float) -> str:
    """The shortest text that reads back as exactly `value`."""
    return repr(float(value)).removesuffix(".0")


def parse_plain_number(text: str) -> float:
    """The number that `text` spells with a decimal point, or NaN."""
    try:
        return math.nan if "_" in text else float(text)
    except ValueError:
        return math.nan
