"""A step's goal: conditions on numbers, held as data. `labs/goal_check.py` evaluates them."""

import math
import operator
from collections.abc import Callable
from typing import Literal, NamedTuple

import msgspec

from ..base.formatting import format_number, format_percent

Relation = Literal["<", "<=", "=", ">=", ">"]
MOST_CONDITIONS = 4
_ROUNDING = 1e-9  # relative; numbers this close count as equal, so that a margin of 2 is "at least 2"

RELATION_SIGNS: dict[Relation, str] = {"<": "<", "<=": "≤", "=": "=", ">=": "≥", ">": ">"}
_COMPARISONS: dict[Relation, Callable[[float, float], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    ">=": operator.ge,
    ">": operator.gt,
}


class Quantity(NamedTuple):
    """How a number is shown."""

    title: str
    percent: bool = False


MODEL_QUANTITIES = {
    "test_error": Quantity("Test error", percent=True),
    "training_error": Quantity("Training error", percent=True),
    "cross_validated_error": Quantity("Cross-validated error", percent=True),
    "test_rmse": Quantity("Test RMSE"),
    "training_rmse": Quantity("Training RMSE"),
    "cross_validated_rmse": Quantity("Cross-validated RMSE"),
    "support_vectors": Quantity("Support vectors"),
    "margin_width": Quantity("Margin width"),
    "points": Quantity("Training points"),
}


class Condition(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Says that a number of the workbench's model, or of the open lab, stands in a relation to a value."""

    quantity: str  # a key of MODEL_QUANTITIES, or of the lab's numbers, with dots between nested keys
    relation: Relation
    value: float  # a percentage is held as a fraction
    source: Literal["model", "lab"] = "model"
    label: str = ""  # in place of the quantity's own name
    percent: bool = False  # show a lab's number as a percentage

    def __post_init__(self) -> None:
        if self.source == "model" and self.quantity not in MODEL_QUANTITIES:
            raise ValueError(f"a model has no quantity {self.quantity!r}; it has {', '.join(MODEL_QUANTITIES)}")
        if not math.isfinite(self.value):
            raise ValueError("the value of a condition should be a finite number")

    @property
    def shown_as(self) -> Quantity:
        if self.source == "model":
            title, percent = MODEL_QUANTITIES[self.quantity]
        else:
            title, percent = self.quantity.replace("_", " ").replace(".", ": "), self.percent
        return Quantity(self.label.strip() or title[:1].upper() + title[1:], percent)

    @property
    def target_text(self) -> str:
        """Such as "≤ 15" or "< 10%"."""
        number = f"{format_number(100 * self.value, 6)}%" if self.shown_as.percent else format_number(self.value, 6)
        return f"{RELATION_SIGNS[self.relation]} {number}"

    def holds_for(self, actual: float) -> bool:
        """NaN, which stands for a number that is not known, meets no condition."""
        if math.isclose(actual, self.value, rel_tol=_ROUNDING):
            actual = self.value
        return _COMPARISONS[self.relation](actual, self.value)

    def format_actual(self, actual: float) -> str:
        """`actual` as text, with more digits where rounding would put it on the wrong side of the value."""
        percent = self.shown_as.percent
        rounded = round(actual, 3) if percent and math.isfinite(actual) else float(f"{actual:.4g}")
        if self.holds_for(rounded) == self.holds_for(actual):
            return format_percent(actual) if percent else format_number(actual)
        return f"{format_number(100 * actual, 10)}%" if percent else format_number(actual, 10)
