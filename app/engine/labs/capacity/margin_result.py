"""What the margin lab found for the user's line and for the optimal one."""

from dataclasses import dataclass
from typing import Any

from ...base.arrays import Bools, Floats
from ...base.formatting import format_number
from ...base.wording import format_count
from ...scene.marks import WeightArrow
from ...scene.readout import Reading
from ..lab import LabResult


@dataclass(frozen=True, eq=False, kw_only=True)
class MarginBand:
    """A line and the edges of its margin. Lengths are measured after scaling, and positions are in the user's units."""

    distances: Floats  # of every point, positive on the + side
    d_plus: float  # negative where a + point is on the wrong side
    d_minus: float
    errors: int
    angle: float  # of the normal, in degrees
    centre: Floats
    edges: Floats  # two ends of the - edge, then two of the + edge

    @property
    def separates(self) -> bool:
        return min(self.d_plus, self.d_minus) > 0

    @property
    def margin(self) -> float | None:
        return self.d_plus + self.d_minus if self.separates else None


@dataclass(frozen=True, eq=False, kw_only=True)
class OptimalLine:
    """The linear SVM's solution."""

    band: MarginBand  # its edges are f = -1 and f = +1
    w: Floats  # in the user's units
    b: float
    width: float
    arrow: WeightArrow
    support: Floats
    slacks: Floats
    total_slack: float
    hull_segment: Floats  # for the hard margin, the shortest segment between the hulls


@dataclass(frozen=True, eq=False, kw_only=True)
class MarginResult(LabResult):
    """The user's line beside the optimum."""

    classes: tuple[int, int]  # the document's, on the - and + side
    names: tuple[str, str]
    positive: Bools
    handles: Floats
    user_line: MarginBand
    rulers: tuple[Floats, Floats]  # from the line to the nearest - and + point
    hulls: tuple[Floats, Floats]
    separations: Floats  # rows of (the normal's angle, the separation of the classes along it)
    optimum: OptimalLine | None
    no_optimum_reason: str
    conflicting: Floats  # points which show that no line separates the classes
    revealed: bool
    scaled: bool  # lengths are not in the user's units
    caveat: str

    @property
    def slack(self) -> bool:
        return self.optimum is not None and self.optimum.total_slack > 0

    def numbers(self) -> dict[str, Any]:
        user_line, best = self.user_line, self.optimum
        return {
            "d_plus": user_line.d_plus,
            "d_minus": user_line.d_minus,
            "margin": user_line.margin,
            "errors": user_line.errors,
            "best_margin": best and best.width,
            "w": best and best.w,
            "b": best and best.b,
            "total_slack": best and best.total_slack,
            "lengths_scaled": self.scaled,
        }

    def readings(self) -> list[Reading]:
        user_line, best = self.user_line, self.optimum
        width, w = "none", "none"
        if best is not None:
            width = format_number(best.width, 3) if self.slack else _format_margin(best.band)
            w = f"({format_number(best.w[0], 3)}, {format_number(best.w[1], 3)})" if self.revealed else "hidden"
        # After scaling, the w that is shown is not the one in 2/‖w‖.
        units, formula = (" (scaled)", "") if self.scaled else ("", " = 2/‖w‖")
        rows = [
            Reading(
                f"Your margin d₊ + d₋{units}",
                _format_margin(user_line)
                if user_line.separates
                else f"none: d₊ = {format_number(user_line.d_plus, 2)}, d₋ = {format_number(user_line.d_minus, 2)}",
                "From your line to the nearest point of each class. A negative distance is on the wrong side.",
            ),
            Reading(
                f"{'Soft margin' if self.slack else 'Maximum margin'}{formula}{units}",
                width,
                "The width of the optimum's margin.",
            ),
            Reading(
                "w (original units)" if self.scaled else "w",
                w,
                "The optimum is w·x + b = 0, and w points to the + class.",
            ),
        ]
        if self.slack and best is not None:
            rows.append(
                Reading(
                    "Slack Σξ", format_number(best.total_slack, 3), "The sum of the slack variables, max(0, 1 − y f)."
                )
            )
        return rows

    def conclusion(self) -> str:
        return f"{self._verdict()} {self.caveat.strip()}".strip()

    def _verdict(self) -> str:
        user_line, best = self.user_line, self.optimum
        if best is None:
            return self.no_optimum_reason
        if self.slack:
            errors = format_count(best.band.errors, "training error")
            text = (
                "A soft margin lets points violate the margin, at a cost of C per unit of slack. "
                f"The optimum has {errors}, and your line {user_line.errors:,}."
            )
            return text if self.revealed else f"{text} Reveal it to see the slack."
        if user_line.margin is None:
            failed = format_count(user_line.errors, "point")
            return f"Your line misclassifies {failed}, so it has no margin. Move it between the two convex hulls."
        share = user_line.margin / best.width
        if share < 0.995:
            return f"Your margin is {share:.0%} of the maximum, which is the distance between the two convex hulls."
        if abs(user_line.d_plus - user_line.d_minus) > 0.05 * user_line.margin:
            return "Your line has the best direction. The optimum also lies midway, where d₊ = d₋."
        return "You have found the optimum: the perpendicular bisector of the shortest segment between the hulls."


def _format_margin(band: MarginBand) -> str:
    d_plus, d_minus = band.d_plus, band.d_minus
    return f"{format_number(d_plus, 3)} + {format_number(d_minus, 3)} = {format_number(d_plus + d_minus, 3)}"
