"""A setting is declared once. Its validation, its flag and its control all follow from that."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, Literal

import numpy as np

from .errors import SvmLabError

_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE | re.ASCII)
_AMBIGUOUS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_SWITCH_WORDS = {"true": True, "yes": True, "on": True, "1": True}
_SWITCH_WORDS |= {"false": False, "no": False, "off": False, "0": False}


def parse_number(text: str) -> float:
    """Read 1e-3, 0.001 or 0,001 in any locale. 1,000 could be either of two numbers, and is queried."""
    text = text.strip().replace("−", "-")
    if _AMBIGUOUS.fullmatch(text):
        grouped, decimal = text.replace(",", ""), float(text.replace(",", "."))
        raise SvmLabError(f"Is {text} meant as {grouped} or as {decimal:g}? Type one of those.")
    if not _NUMBER.fullmatch(text):
        raise SvmLabError(f"{text!r} is not a number. Type it like 0.001, 0,001 or 1e-3.")
    return float(text.replace(",", "."))


@dataclass(frozen=True)
class Parameter:
    """A setting or a lab's option: its name, its title, and the values that it takes."""

    name: str
    title: str
    help: str
    kind: Literal["number", "integer", "choice", "switch", "text"]
    default: Any
    low: float = -math.inf
    high: float = math.inf
    positive: bool = False  # zero is refused too
    slider: tuple[float, float] | None = None  # typed values may go past it, up to `low` and `high`
    logarithmic: bool = False
    choices: Mapping[str, str] = field(default_factory=dict)  # name -> title; for a number, words it takes

    def check(self, value: Any) -> Any:
        """Return `value` as a plain Python value, or say what is wrong with it."""
        if value is None and self.default is None:
            return None
        if isinstance(value, str) and (self.kind == "text" or value in self.choices):
            return str(value)
        if isinstance(value, bool | np.bool_):
            if self.kind == "switch":
                return bool(value)
        elif isinstance(value, Real) and self.kind in ("number", "integer") and self._admits(value):
            return int(float(value)) if self.kind == "integer" else float(value)
        raise SvmLabError(f"{self.name} must be {self._expected()}, not {value!r}.")

    def parse(self, text: str) -> Any:
        """Read a typed value."""
        if self.kind == "switch":
            return self.check(_SWITCH_WORDS.get(text.strip().lower(), text))
        if self.kind in ("number", "integer") and text.strip() not in self.choices:
            return self.check(parse_number(text))
        return self.check(text if self.kind == "text" else text.strip())

    def _admits(self, value: Any) -> bool:
        if not (self.low <= value <= self.high and abs(value) < 1e308) or (self.positive and value <= 0):
            return False
        return self.kind == "number" or bool(value == int(value))

    def _expected(self) -> str:
        words = [repr(name) for name in self.choices]
        if self.kind in ("choice", "switch", "text"):
            return {"choice": "one of " + ", ".join(words), "switch": "True or False", "text": "text"}[self.kind]
        noun = "a whole number" if self.kind == "integer" else "a finite number"
        if self.positive:
            noun += " above 0"
        elif self.low > -math.inf:
            noun += f" from {self.low:.12g}"
        if self.high < math.inf:
            noun += f" up to {self.high:.12g}"
        return " or ".join([noun, *words])
