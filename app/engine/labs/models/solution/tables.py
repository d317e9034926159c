"""The table of the points and the Gram matrix. A cell is formatted only when it is asked for."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ....base.arrays import Floats, Ints
from ....base.formatting import format_number
from ....base.fractions import Notation, without_noise
from .exercise import Exercise
from .optimum import KktCase

_MOST_COORDINATES = 3
_MOST_GRAM_POINTS = 60
_TO_LATEX = str.maketrans(
    {"α": r"\alpha", "β": r"\beta", "ε": r"\varepsilon", "ξ": r"\xi", "≤": r"\leq", "≥": r"\geq", "−": "-", "ᵢ": "_i"}
)


class TableColumn(NamedTuple):
    """One column of the table of points."""

    title: str
    help: str
    cell: Callable[[int], str]  # of a point, by its index in the exercise
    is_given: bool = False  # it belongs to the question, and stays when the solution is hidden
    shows_class: bool = False
    shows_support: bool = False


def table_columns(exercise: Exercise, latex: bool = False) -> list[TableColumn]:
    """The columns, with titles and cells in plain text, or as LaTeX mathematics."""
    optimum, exact, data = exercise.optimum, replace(exercise.notation, latex=latex), Notation(latex, exact=False)

    def symbols(text: str) -> str:
        return text.translate(_TO_LATEX).replace(", ", r",\quad ") if latex else text

    def computed(title: str, help_text: str, values: Floats, **role: bool) -> TableColumn:
        notation = exact.suited_to(values)
        return TableColumn(symbols(title), help_text, lambda i: notation.number(values[i]), **role)

    def place(index: int) -> str:
        entries = ", ".join(data.decimal(value) for value in exercise.inputs[index])
        return entries if len(exercise.columns) == 1 else f"({entries})"

    columns = [TableColumn("i", "The point's number on the canvas.", lambda i: str(exercise.label(i)), True)]
    if len(exercise.columns) <= _MOST_COORDINATES:
        columns.append(TableColumn(r"\mathbf{x}" if latex else "x", "The point, in the original units.", place, True))
    if exercise.is_regression:
        columns += [
            TableColumn("y", "The target.", lambda i: data.number(optimum.y[i]), True),
            computed(
                "β",
                "The dual coefficient α − α*: positive above the tube, negative below it.",
                optimum.coef,
                shows_support=True,
            ),
            computed("ξ", "The slack: the distance from the point to the tube, 0 inside it.", optimum.slack),
            computed("r = y − f", "The residual.", residuals(exercise)),
        ]
    else:
        columns += [
            TableColumn(
                "y",
                "The class, as +1 or −1.",
                lambda i: symbols("+1" if optimum.y[i] > 0 else "−1"),
                is_given=True,
                shows_class=True,
            ),
            computed(
                "α", "The Lagrange multiplier. Support vectors, in bold, have α > 0.", optimum.alpha, shows_support=True
            ),
            computed("ξ", "The slack, max(0, 1 − y f). Above 1, the point is misclassified.", optimum.slack),
            computed(
                "y f", "The functional margin: 1 on the margin, negative on the wrong side.", optimum.y * optimum.f
            ),
        ]
    cases = [symbols(text) for text in _kkt_conditions(exercise)]
    title = r"\text{KKT case}" if latex else "KKT case"
    return [*columns, TableColumn(title, _KKT_HELP, lambda i: cases[optimum.cases[i]])]


_KKT_HELP = (
    "The Karush-Kuhn-Tucker condition that the point meets. A free support vector, with a multiplier strictly between "
    "0 and C, lies exactly on the margin or on the edge of the tube."
)


def residuals(exercise: Exercise) -> Floats:
    y, f = exercise.optimum.y, exercise.optimum.f
    return np.array(without_noise([*(y - f), np.abs(y).max()])[:-1]) if exercise.optimum.exact else y - f


def _kkt_conditions(exercise: Exercise) -> list[str]:
    cost = "Cᵢ" if exercise.is_weighted else "C"
    if exercise.is_regression:
        texts = {
            KktCase.ZERO: "β = 0, |r| ≤ ε",
            KktCase.FREE: "0 < |β| < C, |r| = ε",
            KktCase.BOUND: "|β| = C, |r| ≥ ε",
        }
    else:
        texts = {
            KktCase.ZERO: "α = 0, y f ≥ 1",
            KktCase.FREE: "α > 0, y f = 1" if exercise.optimum.is_hard else f"0 < α < {cost}, y f = 1",
            KktCase.BOUND: f"α = {cost}, y f ≤ 1",
        }
    return [texts[case] for case in KktCase]


@dataclass(frozen=True, eq=False)
class GramMatrix:
    """K between some of the exercise's points."""

    indices: Ints
    values: Floats

    @classmethod
    def of(cls, exercise: Exercise, most: int = _MOST_GRAM_POINTS) -> "GramMatrix":
        """Of the first points, so that the choice neither jumps in a drag nor gives the solution away."""
        indices = np.arange(min(len(exercise.rows), most))
        return cls(indices, exercise.gram(indices, indices))

    def text(self, value: float) -> str:
        """An entry, short enough for a square cell."""
        return format_number(value if self._decimals is None else round(value, self._decimals))

    @cached_property
    def _decimals(self) -> int | None:
        """As many as give the largest entry three digits; or None where all entries are short as they are."""
        largest = float(np.abs(self.values).max())
        if not 0.01 <= largest < 1e6 or np.array_equal(self.values, self.values.round(2)):
            return None
        return max(2 - math.floor(math.log10(largest)), 0)
