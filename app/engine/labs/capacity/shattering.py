"""Every labelling of a few points, and what their count proves about the VC dimension."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ...base import limits
from ...base.arrays import Bools, Floats, Ints
from ...base.formatting import format_number
from ...base.parameters import Parameter
from ...base.wording import format_count
from ...data.scaling import Scaling
from ...document.create import from_points, suits_equal_axes
from ...document.document import Document
from ...kernels.gaussian import Gaussian
from ...kernels.linear import Linear
from ...kernels.polynomial import Polynomial
from ...runtime.work import Work, run_as_part
from ...scene.field import NO_LINES, Regions, Viewport, binary_regions, contour
from ...scene.readout import Reading
from ...svm.settings import KERNEL_PARAMETERS
from ...svm.train import kernel_of
from ..common.hulls import hull
from ..lab import Lab, LabInput, LabResult, UnsuitablePoints
from .inputs import plane_scaling
from .labellings import FAILED, SEPARATED, Census, Family, Verdict
from .vc_theory import enclosing, gap_tolerant_vc, growth

_WHOLE_GALLERY, _PAGE = 64, 32


class Preset(NamedTuple):
    title: str
    points: Any
    degree: int
    labelling: int  # the one to look at first

    def document(self) -> Document:
        return from_points(self.points, np.zeros(len(self.points)), kernel="linear")

    def options(self) -> dict[str, Any]:
        family = {"family": "lines"} if self.degree == 1 else {"family": "polynomial", "degree": self.degree}
        return {**family, "labelling": self.labelling, "least_margin": 0.0, "show": "all"}


_SIX = [(-1.6, -0.9), (0.1, -1.5), (1.6, -0.7), (1.1, 1.3), (-1.0, 1.3), (0.0, 0.0)]
PRESETS = (
    Preset("Triangle", [(-1.5, -1.0), (0.0, 1.4), (1.5, -1.0)], 1, 3),
    Preset("Collinear", [(-1.5, -1.0), (0.0, 0.0), (1.5, 1.0)], 1, 3),
    Preset("Square", [(-1.2, -1.2), (1.2, -1.2), (1.2, 1.2), (-1.2, 1.2)], 1, 6),
    Preset("Six for conics", _SIX, 2, 33),
    Preset("Seven for conics", [*_SIX, (0.7, 0.4)], 2, 45),
    Preset("Hexagon", [(1.6 * math.cos(k * math.pi / 3), 1.6 * math.sin(k * math.pi / 3)) for k in range(6)], 2, 22),
)


@dataclass(frozen=True, eq=False, kw_only=True)
class Tile:
    number: int  # from 1
    positive: Bools
    verdict: Verdict
    boundary: Floats  # in the gallery's coordinates, from 0 to 1
    hulls: tuple[Floats, ...]  # of the - and + points, where they meet


@dataclass(frozen=True, eq=False, kw_only=True)
class Enlarged:
    number: int
    positive: Bools
    verdict: Verdict
    margin: float
    regions: Regions | None
    hulls: tuple[Floats, ...]
    culprits: Ints  # the fewest points that already make it impossible
    meeting: Floats | None  # a place in both hulls


@dataclass(frozen=True, eq=False, kw_only=True)
class ShatteringResult(LabResult):
    points: Floats
    family: str
    vc: float | None
    rank: int
    verdicts: Ints
    least_margin: float
    diameter: float | None  # of the points' smallest sphere in feature space, where there is a least margin
    scaled: bool  # the kernel sees scaled points, so margins are not in the canvas's units
    caveat: str
    listed: Ints  # the numbers of the labellings in the gallery
    tile_points: Floats
    tiles: tuple[Tile, ...]  # one page of it
    enlarged: Enlarged

    def count(self, *verdicts: Verdict) -> int:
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
            "undecided": self.count(Verdict.UNDECIDED),
            "too_thin_to_draw": self.count(Verdict.THIN),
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
        so_far, chosen = " so far" * bool(self.count(Verdict.PENDING)), self.enlarged
        test = f"{self.rank} = n − 1: independent" if self.rank == needed else f"{self.rank} < {needed}: dependent"
        if self.vc is None and self.rank < needed:
            test = f"about {self.rank}, of {needed} needed"
        margin = f"margin {format_number(chosen.margin, 3)}{' (scaled)' * self.scaled}"
        state = {
            Verdict.PENDING: "…",
            Verdict.SEPARABLE: margin,
            Verdict.THIN: "margin too small to draw",
            Verdict.IMPOSSIBLE: "impossible",
            Verdict.NARROW: "margin too narrow",
            Verdict.UNDECIDED: "undecided",
        }[chosen.verdict]
        name, reason = "Separable", Reading(
            "Rank test", test,
            "Take one point as the origin of feature space. The points are shattered if and only if the vectors to "
            "the other n − 1 are linearly independent.",
        )  # fmt: skip
        if self.margin_vc is not None:  # the rank test knows nothing of margins
            name, reason = f"With margin ≥ {format_number(self.least_margin, 3)}", Reading(
                "Margin bound", f"h ≤ {format_number(self.margin_vc)}",
                "min(⌈D²/M²⌉, d) + 1, for margins of at least M in a sphere of diameter D in d dimensions.",
            )  # fmt: skip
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
        if self.count(Verdict.PENDING):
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
        failed = self.count(Verdict.NARROW)
        narrow = f" The margin rules out {format_count(failed, 'separable labelling')}." * bool(failed)
        return f"With {lengths}{' (both after scaling)' * self.scaled}, {bound}{effect}.{narrow}"

    def _proof(self) -> str:
        n, h, family = len(self.points), self.vc, self.family
        if self.shattered is None:
            return f"{format_count(self.count(Verdict.UNDECIDED), 'labelling')} could not be decided, so nothing is proved."
        if self.diameter is not None:
            return self._margin_effect(self.diameter)
        if self.shattered:
            proved = f"Shattered, so {family} have VC dimension h ≥ {n}: one such set is enough."
            if n == h:
                return f"{proved} This cannot show that {n + 1} points always fail. The rank test does, so h = {n}."
            return f"{proved} It sets no upper limit" + ("." if h is None else f", and in fact h = {format_number(h)}.")
        if h is None:
            return f"Not shattered. That proves nothing about the VC dimension: some other {n} points might be."
        if n <= h:
            example = "any distinct points are" if math.isinf(h) else "points in general position are"
            example = "a triangle is" if (n, family) == (3, "lines") else example
            return (
                f"Not shattered, yet {family} still have VC dimension {format_number(h)}. It asks only that some set of "
                f"{n} points be shattered, not every set, and {example}."
            )
        return (
            f"Not shattered, though one failing set proves nothing. The rank test does: any {n} points need rank "
            f"{n - 1}, and {family} allow at most {format_number(h - 1)}. So all such sets fail: h ≤ {format_number(h)}."
        )


def _family(lab_input: LabInput) -> Family:
    points, name = lab_input.document.points, lab_input["family"]
    if name == "workbench":
        return Family(kernel_of(lab_input.document.settings), plane_scaling(lab_input.document))
    if name == "polynomial":
        middle = points.mean(axis=0)
        reach = float(np.hypot(*(points - middle).T).max()) or 1.0
        return Family(Polynomial(1.0, lab_input["degree"], 1.0), Scaling(middle, np.full(2, reach)))
    return Family(Linear() if name == "lines" else Gaussian(lab_input["gamma"]), plane_scaling(lab_input.document))


def _fields(census: Census, view: Viewport, cell: float, labellings: list[int]) -> Floats:
    """Each labelling's f on a grid of the view."""
    xs, ys = view.grid(cell)
    planes = census.planes[labellings]
    places = census.space.of(np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2))
    with np.errstate(all="ignore"):
        return (planes[:, :-1] @ places.T + planes[:, -1:]).reshape(len(planes), len(ys), len(xs))


def _hulls(census: Census, points: Floats, labelling: int) -> tuple[Floats, ...]:
    positive = census.positive(labelling)
    meet = census.family.straight and census.witnesses[labelling] >= 0
    return (hull(points[~positive]), hull(points[positive])) if meet else ()


def _enlarged(lab_input: LabInput, census: Census, verdicts: Ints, labelling: int) -> Enlarged:
    points, regions, meeting, culprits = lab_input.document.points, None, None, np.zeros(0, dtype=np.int64)
    if census.planes[labelling].any():
        regions = binary_regions(
            lab_input.view, _fields(census, lab_input.view, 5.0, [labelling])[0].clip(-1e100, 1e100)
        )
        if math.isinf(census.margins[labelling]):
            regions = replace(regions, margins=NO_LINES)
    if (witness := census.witnesses[labelling]) >= 0:
        weights = census.found.weights[witness]
        culprits = np.flatnonzero(weights)
        meeting = np.average(points, axis=0, weights=np.abs(weights)) if census.family.straight else None
    return Enlarged(
        number=labelling + 1,
        positive=census.positive(labelling),
        verdict=Verdict(verdicts[labelling]),
        margin=float(census.margins[labelling]),
        regions=regions,
        hulls=_hulls(census, points, labelling),
        culprits=culprits,
        meeting=meeting,
    )


def _caveat(document: Document, census: Census, verdicts: Ints) -> str:
    if thin := np.count_nonzero(verdicts == Verdict.THIN):
        return f"For {format_count(int(thin), 'separable labelling')} the margin is too small to draw."
    if census.found.rounded:
        return "Points within rounding of a line or curve count as on it."
    return "Only the two drawn columns are used." if document.is_slice else ""


def _result(lab_input: LabInput, census: Census, diameter: float | None) -> ShatteringResult:
    points, verdicts = lab_input.document.points, census.verdicts(lab_input["least_margin"])
    wanted = {"all": tuple(Verdict), "separable": SEPARATED, "impossible": FAILED}[lab_input["show"]]
    listed = np.flatnonzero(np.isin(verdicts, wanted))
    chosen, page = min(lab_input["labelling"], len(verdicts)) - 1, listed
    if len(listed):
        place = int(np.abs(listed - chosen).argmin())
        chosen, size = int(listed[place]), _WHOLE_GALLERY if len(listed) <= _WHOLE_GALLERY else _PAGE
        page = listed[place - place % size :][:size]

    roomy = points + 0.2 * (points - (points.min(axis=0) + points.max(axis=0)) / 2)
    frame = Viewport.around(roomy, 100, 100, suits_equal_axes(lab_input.document))
    inside = (points - (frame.left, frame.bottom)) / (100 * frame.pixel)
    fields, tiles = _fields(census, frame, 2.5 if len(page) > 16 else 1.5, page.tolist()), []
    for labelling, f in zip(page.tolist(), fields, strict=True):
        along = np.linspace(0, 1, len(f))
        boundary = contour(along, along, f, 0.0) if census.planes[labelling, :-1].any() else NO_LINES
        positive, verdict = census.positive(labelling), Verdict(verdicts[labelling])
        tiles.append(
            Tile(
                number=labelling + 1,
                positive=positive,
                verdict=verdict,
                boundary=boundary,
                hulls=_hulls(census, inside, labelling),
            )
        )
    return ShatteringResult(
        points=points,
        family=census.family.title,
        vc=census.family.vc,
        rank=census.rank,
        verdicts=verdicts,
        least_margin=lab_input["least_margin"],
        diameter=diameter,
        scaled=not census.family.scaling.is_identity,
        caveat=_caveat(lab_input.document, census, verdicts),
        listed=listed + 1,
        tile_points=inside,
        tiles=tuple(tiles),
        enlarged=_enlarged(lab_input, census, verdicts, chosen),
    )


def compute(lab_input: LabInput) -> Work[LabResult]:
    lab_input.require_classes(0)
    points, most = lab_input.document.points, limits.SHATTER_POINTS
    if not 1 <= len(points) <= most:
        raise UnsuitablePoints(
            f"This lab tries every labelling of 1 to {most} points, and there are {len(points):,}. "
            + ("Remove some." if len(points) else "Click the canvas to add some.")
        )
    family = _family(lab_input)
    kept = lab_input.cached_dict("census", (lab_input.fingerprint(), lab_input["family"], family.kernel))
    if not kept:
        kept["census"] = Census(family, points, (yield from family.dependences(points)))
    census: Census = kept["census"]
    diameter = None
    if lab_input["least_margin"] > 0:
        space = census.space
        diameter = 2 * space.unit * (yield from enclosing(space.places @ space.places.T)).radius
    result = partial(_result, lab_input, census, diameter)
    yield from run_as_part(census.taking(), 0, 1, result)
    return result()


LAB = Lab(
    name="shattering",
    title="Shattering",
    group="Capacity",
    order=21,
    summary="Points are shattered if every one of their 2ⁿ labellings can be separated.",
    compute=compute,
    example=PRESETS[0].document,
    parameters=(
        Parameter(
            "family",
            "Family",
            "The classifiers that may be used.",
            "choice",
            "workbench",
            choices={
                "workbench": "Workbench's kernel",
                "lines": "Lines",
                "polynomial": "Polynomials",
                "gaussian": "Gaussian kernel",
            },
        ),
        Parameter(
            "least_margin",
            "Least margin",
            "M. A labelling counts only if its margin in feature space is this wide.",
            "number",
            0.0,
            low=0,
            slider=(0, 3),
        ),
        Parameter(
            "show",
            "Gallery",
            "The labellings that the gallery lists and Play goes through.",
            "choice",
            "all",
            choices={"all": "All labellings", "separable": "The separable", "impossible": "The impossible"},
        ),
        replace(KERNEL_PARAMETERS["degree"], default=2),
        replace(KERNEL_PARAMETERS["gamma"], default=1.0, choices={}),
        Parameter("labelling", "Labelling", "The one to enlarge, from 1.", "integer", 3, 1, 2**limits.SHATTER_POINTS),
    ),
    sequence_option="labelling",
    ignores_labels=True,
    follows_view=True,
)
