"""What the shattering lab found, and what that proves about the VC dimension."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.formatting import format_number
from ...base.wording import format_count
from ...scene.field import Regions
from ...scene.readout import Reading
from ..lab import LabResult
from .labellings import FAILED, SEPARATED, LabellingVerdict
from .vc_theory import gap_tolerant_vc, growth


@dataclass(frozen=True, eq=False, kw_only=True)
class LabellingTile:
    """One labelling, as a small picture."""

    number: int  # from 1
    positive: Bools
    verdict: LabellingVerdict
    boundary: Floats  # in the gallery's coordinates, from 0 to 1
    hulls: tuple[Floats, ...]  # of the - and + points, where they meet


@dataclass(frozen=True, eq=False, kw_only=True)
class SelectedLabelling:
    """The chosen labelling, in detail."""

    number: int
    positive: Bools
    verdict: LabellingVerdict
    margin: float
    regions: Regions | None
    hulls: tuple[Floats, ...]
    conflicting: Ints  # the fewest points that already make it impossible
    meeting: Floats | None  # a place in both hulls


@dataclass(frozen=True, eq=False, kw_only=True)
class ShatteringResult(LabResult):
    """The verdict on every labelling, with pictures of one page of them."""

    points: Floats
    family: str
    vc: float | None
    rank: int
    verdicts: Ints
    least_margin: float
    diameter: float | None  # of the points' smallest sphere in feature space, where there is a least margin
    scaled: bool  # the kernel sees scaled points, so margins are not in the user's units
    caveat: str
    listed: Ints  # the numbers of the labellings in the gallery
    tile_points: Floats
    tiles: tuple[LabellingTile, ...]  # one page of it
    selected: SelectedLabelling

    def count(self, *verdicts: LabellingVerdict) -> int:
        return int(np.isin(self.verdicts, verdicts).sum())

    @property
    def shattered(self) -> bool | None:
        if self.count(*SEPARATED) == len(self.verdicts):
            return True
        return False if self.count(*FAILED) else None

    @property
    def margin_vc(self) -> float | None:
        """The bound on h that the least margin gives inside the points' smallest sphere."""
        if self.diameter is None:
            return None
        return gap_tolerant_vc(self.diameter, self.least_margin, (self.vc or math.inf) - 1)

    @property
    def margin_lowers_vc(self) -> bool:
        return self.margin_vc is not None and self.margin_vc < (self.vc or math.inf)

    def growth(self, size: int) -> int | None:
        return None if self.vc is None else growth(size, self.vc)

    def numbers(self) -> dict[str, Any]:
        return {
            "points": len(self.points),
            "labellings": len(self.verdicts),
            "separable": self.count(*SEPARATED),
            "shattered": self.shattered,
            "undecided": self.count(LabellingVerdict.UNDECIDED),
            "too_thin_to_draw": self.count(LabellingVerdict.THIN),
            "impossible": np.flatnonzero(np.isin(self.verdicts, FAILED)) + 1,
            "growth_function": self.growth(len(self.points)),
            "rank": self.rank,
            "diameter": self.diameter,
            "margin_vc_bound": self.margin_vc,
            "lengths_scaled": self.scaled,
        }

    def sequence_values(self) -> Sequence[Any]:
        return list(self.listed.tolist())

    def readings(self) -> list[Reading]:
        separable, needed = self.count(*SEPARATED), len(self.points) - 1
        so_far, chosen = " so far" if self.count(LabellingVerdict.PENDING) else "", self.selected
        test = f"{self.rank} = n − 1: independent" if self.rank == needed else f"{self.rank} < {needed}: dependent"
        if self.vc is None and self.rank < needed:
            test = f"about {self.rank}, of {needed} needed"
        margin = f"margin {format_number(chosen.margin, 3)}{' (scaled)' if self.scaled else ''}"
        state = {
            LabellingVerdict.PENDING: "…",
            LabellingVerdict.SEPARABLE: margin,
            LabellingVerdict.THIN: "margin too small to draw",
            LabellingVerdict.IMPOSSIBLE: "not separable",
            LabellingVerdict.NARROW: "margin too narrow",
            LabellingVerdict.UNDECIDED: "undecided",
        }[chosen.verdict]
        if self.margin_vc is None:
            name = "Separable"
            reason = Reading(
                "Rank test",
                test,
                "Take one point as the origin of feature space. The points are shattered if and only if the vectors to "
                "the other n − 1 are linearly independent.",
            )
        else:  # the rank test takes no account of margins
            name = f"With margin ≥ {format_number(self.least_margin, 3)}"
            reason = Reading(
                "Margin bound",
                f"h ≤ {format_number(self.margin_vc)}",
                "min(⌈D²/M²⌉, d) + 1, for margins of at least M in a sphere of diameter D in d dimensions.",
            )
        return [
            Reading(name, f"{separable:,} of {len(self.verdicts):,}{so_far}", "Out of all 2ⁿ labellings."),
            Reading(
                "Shattered",
                {True: "Yes", False: "No", None: "Undecided"}[self.shattered],
                "Yes if every labelling is separated.",
            ),
            reason,
            Reading(f"Labelling {chosen.number:,}", state, "The one on the canvas. Its margin is in feature space."),
        ]

    def conclusion(self) -> str:
        if self.count(LabellingVerdict.PENDING):
            return "Trying every labelling…"
        return f"{self._proof()} {self.caveat}".strip()

    def _margin_effect(self, diameter: float) -> str:
        lengths = (
            f"M = {format_number(self.least_margin, 3)} and the sphere's diameter D = {format_number(diameter, 3)}"
        )
        bound = f"h ≤ min(⌈D²/M²⌉, d) + 1 = {format_number(self.margin_vc or math.inf)}"
        effect = ""
        if self.vc is not None:
            without = f"h = {format_number(self.vc)}"
            effect = f", down from {without}" if self.margin_lowers_vc else ", which holds without a margin too"
        failed = self.count(LabellingVerdict.NARROW)
        narrow = f" The margin rules out {format_count(failed, 'separable labelling')}." if failed else ""
        return f"With {lengths}{' (both after scaling)' if self.scaled else ''}, {bound}{effect}.{narrow}"

    def _proof(self) -> str:
        n, h, family = len(self.points), self.vc, self.family
        if self.shattered is None:
            undecided = format_count(self.count(LabellingVerdict.UNDECIDED), "labelling")
            return f"{undecided} could not be decided, so nothing is proved."
        if self.diameter is not None:
            return self._margin_effect(self.diameter)
        if self.shattered:
            proved = f"Shattered, so {family} have VC dimension h ≥ {n}: one such set is enough."
            if n == h:
                return f"{proved} The rank test shows that no {n + 1} points are shattered, so h = {n}."
            return f"{proved} It gives no upper bound" + (
                "." if h is None else f", and in fact h = {format_number(h)}."
            )
        if h is None:
            return f"Not shattered. That proves nothing about the VC dimension: some other {n} points might be."
        if n <= h:
            example = "any distinct points are" if math.isinf(h) else "points in general position are"
            example = "a triangle is" if (n, family) == (3, "lines") else example
            return (
                f"Not shattered, yet {family} still have VC dimension {format_number(h)}. That asks only that some "
                f"set of {n} points be shattered, not every set, and {example}."
            )
        return (
            f"Not shattered, though one failing set proves nothing. The rank test does: any {n} points need rank "
            f"{n - 1}, and {family} allow at most {format_number(h - 1)}. "
            f"So all such sets fail: h ≤ {format_number(h)}."
        )
