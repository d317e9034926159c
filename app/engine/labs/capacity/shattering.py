"""Every labelling of a few points, and what their count proves about the VC dimension."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from ...base import limits
from ...base.arrays import Floats, Ints
from ...base.parameters import Parameter
from ...base.wording import format_count
from ...data.scaling import Scaling
from ...document.create import suits_equal_axes
from ...document.document import Document
from ...kernels.gaussian import Gaussian
from ...kernels.linear import Linear
from ...kernels.polynomial import Polynomial
from ...runtime.work import Work, run_as_part
from ...scene.field import NO_LINES, Viewport, binary_regions, contour
from ...svm.setting_parameters import KERNEL_PARAMETERS
from ...svm.setup import kernel_of
from ..common.hulls import hull
from ..lab import Lab, LabInput, LabResult, UnsuitablePoints
from ..variants import Variant
from .inputs import plane_scaling
from .labellings import FAILED, SEPARATED, ClassifierFamily, LabellingTable, LabellingVerdict
from .shattering_presets import PRESETS
from .shattering_result import LabellingTile, SelectedLabelling, ShatteringResult
from .vc_theory import smallest_sphere

_WHOLE_GALLERY, _PAGE = 64, 32


def _family(lab_input: LabInput) -> ClassifierFamily:
    points, name = lab_input.document.points, lab_input["family"]
    if name == "workbench":
        return ClassifierFamily(kernel_of(lab_input.document.settings), plane_scaling(lab_input.document))
    if name == "polynomial":
        middle = points.mean(axis=0)
        reach = float(np.hypot(*(points - middle).T).max()) or 1.0
        return ClassifierFamily(Polynomial(1.0, lab_input["degree"], 1.0), Scaling(middle, np.full(2, reach)))
    return ClassifierFamily(
        Linear() if name == "lines" else Gaussian(lab_input["gamma"]), plane_scaling(lab_input.document)
    )


def _decision_grids(table: LabellingTable, view: Viewport, cell: float, labellings: list[int]) -> Floats:
    """Each labelling's f on a grid of the view."""
    xs, ys = view.grid(cell)
    planes = table.planes[labellings]
    places = table.space.transform(np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2))
    with np.errstate(all="ignore"):
        return (planes[:, :-1] @ places.T + planes[:, -1:]).reshape(len(planes), len(ys), len(xs))


def _hulls(table: LabellingTable, points: Floats, labelling: int) -> tuple[Floats, ...]:
    positive = table.positive(labelling)
    meet = table.family.is_linear and table.witnesses[labelling] >= 0
    return (hull(points[~positive]), hull(points[positive])) if meet else ()


def _select_labelling(lab_input: LabInput, table: LabellingTable, verdicts: Ints, labelling: int) -> SelectedLabelling:
    points, regions, meeting, conflicting = lab_input.document.points, None, None, np.zeros(0, dtype=np.int64)
    if table.planes[labelling].any():
        regions = binary_regions(
            lab_input.view, _decision_grids(table, lab_input.view, 5.0, [labelling])[0].clip(-1e100, 1e100)
        )
        if math.isinf(table.margins[labelling]):
            regions = replace(regions, margins=NO_LINES)
    if (witness := table.witnesses[labelling]) >= 0:
        weights = table.dependences.weights[witness]
        conflicting = np.flatnonzero(weights)
        meeting = np.average(points, axis=0, weights=np.abs(weights)) if table.family.is_linear else None
    return SelectedLabelling(
        number=labelling + 1,
        positive=table.positive(labelling),
        verdict=LabellingVerdict(verdicts[labelling]),
        margin=float(table.margins[labelling]),
        regions=regions,
        hulls=_hulls(table, points, labelling),
        conflicting=conflicting,
        meeting=meeting,
    )


def _caveat(document: Document, table: LabellingTable, verdicts: Ints) -> str:
    if thin := np.count_nonzero(verdicts == LabellingVerdict.THIN):
        return f"For {format_count(int(thin), 'separable labelling')} the margin is too small to draw."
    if table.dependences.rounded:
        return "Points within rounding of a line or curve count as on it."
    return "Only the two drawn columns are used." if document.is_slice else ""


def _result(lab_input: LabInput, table: LabellingTable, diameter: float | None) -> ShatteringResult:
    points, verdicts = lab_input.document.points, table.verdicts(lab_input["least_margin"])
    wanted = {"all": tuple(LabellingVerdict), "separable": SEPARATED, "impossible": FAILED}[lab_input["show"]]
    listed = np.flatnonzero(np.isin(verdicts, wanted))
    chosen, page = min(lab_input["labelling"], len(verdicts)) - 1, listed
    if len(listed):
        place = int(np.abs(listed - chosen).argmin())
        chosen, size = int(listed[place]), _WHOLE_GALLERY if len(listed) <= _WHOLE_GALLERY else _PAGE
        page = listed[place - place % size :][:size]

    padded = points + 0.2 * (points - (points.min(axis=0) + points.max(axis=0)) / 2)
    frame = Viewport.around(padded, 100, 100, suits_equal_axes(lab_input.document))
    inside = (points - (frame.left, frame.bottom)) / (100 * frame.pixel)
    fields, tiles = _decision_grids(table, frame, 2.5 if len(page) > 16 else 1.5, page.tolist()), []
    for labelling, f in zip(page.tolist(), fields, strict=True):
        along = np.linspace(0, 1, len(f))
        boundary = contour(along, along, f, 0.0) if table.planes[labelling, :-1].any() else NO_LINES
        positive, verdict = table.positive(labelling), LabellingVerdict(verdicts[labelling])
        tiles.append(
            LabellingTile(
                number=labelling + 1,
                positive=positive,
                verdict=verdict,
                boundary=boundary,
                hulls=_hulls(table, inside, labelling),
            )
        )
    return ShatteringResult(
        points=points,
        family=table.family.title,
        vc=table.family.vc,
        rank=table.rank,
        verdicts=verdicts,
        least_margin=lab_input["least_margin"],
        diameter=diameter,
        scaled=not table.family.scaling.is_identity,
        caveat=_caveat(lab_input.document, table, verdicts),
        listed=listed + 1,
        tile_points=inside,
        tiles=tuple(tiles),
        selected=_select_labelling(lab_input, table, verdicts, chosen),
    )


def compute(lab_input: LabInput) -> Work[LabResult]:
    """Decide every labelling of the document's points."""
    lab_input.require_classes(0)
    lab_input.require_plane()
    points, most = lab_input.document.points, limits.SHATTER_POINTS
    if not 1 <= len(points) <= most:
        raise UnsuitablePoints(
            f"This lab tries every labelling of 1 to {most} points, and there are {len(points):,}. "
            + ("Remove some." if len(points) else "Add some.")
        )
    family = _family(lab_input)
    cached = lab_input.cached_dict("census", (lab_input.fingerprint(), lab_input["family"], family.kernel))
    if not cached:
        cached["census"] = LabellingTable(family, points, (yield from family.find_dependences(points)))
    table: LabellingTable = cached["census"]
    diameter = None
    if lab_input["least_margin"] > 0:
        space = table.space
        diameter = 2 * space.unit * (yield from smallest_sphere(space.coordinates @ space.coordinates.T)).radius
    result = partial(_result, lab_input, table, diameter)
    yield from run_as_part(table.solve_all(), 0, 1, result)
    return result()


LAB = Lab(
    name="shattering",
    title="Shattering",
    group="Capacity",
    order=21,
    summary="A family of classifiers shatters n points if it can separate all 2ⁿ of their labellings.",
    formula=r"h=\max\,\{\,n:\ \text{some set of }n\text{ points is shattered}\,\}",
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
            "Minimum margin",
            "M: a labelling counts only if its margin in feature space is at least this wide.",
            "number",
            0.0,
            low=0,
            slider=(0, 3),
        ),
        Parameter(
            "show",
            "Gallery",
            "The labellings to list and to step through.",
            "choice",
            "all",
            choices={"all": "All labellings", "separable": "Separable only", "impossible": "Non-separable only"},
        ),
        replace(KERNEL_PARAMETERS["degree"], default=2),
        replace(KERNEL_PARAMETERS["gamma"], default=1.0, choices={}),
        Parameter(
            "labelling",
            "Labelling",
            "The number of the labelling that the canvas shows.",
            "integer",
            3,
            1,
            2**limits.SHATTER_POINTS,
        ),
    ),
    sequence_option="labelling",
    takes=tuple(Variant),  # it uses only the positions and the kernel
    ignores_labels=True,
    follows_view=True,
)
