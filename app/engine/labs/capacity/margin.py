"""The margin of a line that the user draws, against the widest one."""

import math
from dataclasses import dataclass

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.errors import NotSeparableError
from ...base.parameters import Parameter
from ...data.scaling import Scaling
from ...data.training_set import LARGEST_VALUE, TrainingSet
from ...document.create import from_example
from ...document.document import Document
from ...runtime.work import Work
from ...scene.field import NO_LINES, segments
from ...scene.marks import WeightArrow, arrow_along
from ...scene.readout import margin_width
from ...svm.fit import Fit
from ..common.hulls import hull, line_across
from ..common.notes import threshold_note
from ..lab import Lab, LabInput, LabResult
from .error_bounds import slack_variables, train_to_optimum
from .inputs import NONSTANDARD_SVM_NOTE, exact_settings, is_standard_svm, plane_scaling, unscale
from .margin_result import MarginBand, MarginResult, OptimalLine

HANDLES = (("x1", "y1"), ("x2", "y2"))
_MAX_DRAWN_SLACKS = 300


@dataclass(frozen=True, eq=False, kw_only=True)
class _ScaledPoints:
    """The points and the view's corners, scaled and centred."""

    scaling: Scaling
    points: Floats
    positive: Bools
    corners: Floats

    def band(self, through: Floats, normal: Floats, half_width: float | None = None) -> MarginBand:
        distances = (self.points - through) @ normal
        d_plus, d_minus = float(distances[self.positive].min()), float(-distances[~self.positive].max())
        errors = int(np.count_nonzero(np.where(self.positive, distances, -distances) <= 0))
        offsets = (0.0, -(half_width or d_minus), half_width or d_plus)
        lines = [unscale(self.scaling, line_across(through + o * normal, normal, self.corners)) for o in offsets]
        angle = math.degrees(math.atan2(normal[1], normal[0]))
        return MarginBand(
            distances=distances,
            d_plus=d_plus,
            d_minus=d_minus,
            errors=errors,
            angle=angle,
            centre=lines[0],
            edges=np.concatenate(lines[1:]),
        )

    def optimum(self, fit: Fit) -> OptimalLine | None:
        width, w = margin_width(fit), fit.model.user_weights
        if w is None or math.isinf(width):
            return None
        w, b, coef = w[0], float(fit.model.user_bias[0]), fit.binary_fits[0].solution.coef
        normal, side = w / np.hypot(*w), np.where(self.positive, 1.0, -1.0)
        slack = slack_variables(fit)
        loose = np.flatnonzero(slack)[:_MAX_DRAWN_SLACKS]
        feet = self.points[loose] + np.outer(side[loose] * slack[loose] * width / 2, normal)
        ends = [np.average(self.points, axis=0, weights=np.maximum(s * coef, 0)) for s in (-1, 1)]
        size = float(np.ptp(self.corners, axis=0).min())
        foot = self.corners.mean(axis=0) + np.array([-normal[1], normal[0]]) * size / 5
        foot -= (foot @ w + b) * normal * width / 2
        tail, head, label = arrow_along(foot, w, size)
        if (self.scaling.spread != 1).any():
            label += ", in scaled features"
        canvas_w = w / self.scaling.spread
        return OptimalLine(
            band=self.band(-b * normal * width / 2, normal, width / 2),
            w=canvas_w,
            b=b - float(canvas_w @ self.scaling.offset),
            width=width,
            arrow=WeightArrow(tail=unscale(self.scaling, tail), head=unscale(self.scaling, head), label=label),
            support=unscale(self.scaling, self.points[coef != 0]),
            slacks=unscale(self.scaling, segments(self.points[loose], feet)),
            total_slack=float(slack.sum()),
            hull_segment=NO_LINES if slack.any() else unscale(self.scaling, np.array(ends)),
        )


def _handles(lab_input: LabInput) -> Floats:
    """The two points that define the user's line. By default it is vertical, in the middle of the view."""
    view = lab_input.view
    middle, height = (view.left + view.right) / 2, view.top - view.bottom
    first = np.array([[middle, view.bottom + 0.2 * height], [middle, view.top - 0.2 * height]])
    chosen = np.array([[lab_input[name] for name in pair] for pair in HANDLES], dtype=np.float64)
    handles = np.where(np.isnan(chosen), first, chosen)
    if (handles[0] == handles[1]).all():
        handles[1, 1] += height / 100
    return handles


def _separations(minus: Floats, plus: Floats, special: list[float]) -> Floats:
    """Rows of (a normal's angle, the separation of the two hulls along it)."""
    angles = np.sort([*np.linspace(-180, 180, 721), *special])
    normals = np.array([np.cos(np.radians(angles)), np.sin(np.radians(angles))])
    return np.column_stack([angles, (plus @ normals).min(axis=0) - (minus @ normals).max(axis=0)])


def _solve(lab_input: LabInput, plane: _ScaledPoints) -> Work[Fit | NotSeparableError]:
    document = lab_input.document
    settings = exact_settings(document.settings).changed(kernel="linear", scale="none")
    try:
        return (
            yield from train_to_optimum(TrainingSet(plane.points, document.labels, document.classes), settings, None)
        )
    except NotSeparableError as error:
        return error.with_traceback(None)


def _explain_no_optimum(outcome: Fit | NotSeparableError) -> tuple[str, Ints]:
    if isinstance(outcome, Fit):
        return "The optimum is w = 0: no line does better than a constant here. Move some points.", np.arange(0)
    if not outcome.rows:
        return (
            "The convex hulls almost touch, and the margin is too small to compute. A soft margin would allow slack.",
            np.arange(0),
        )
    text = "The convex hulls meet, so the classes are not linearly separable. A soft margin would allow slack."
    return text, np.array(outcome.rows if len(outcome.rows) <= 6 else (), dtype=np.int64)


def _caveat(document: Document) -> str:
    notes = {
        "This lab always uses the linear kernel.": not document.settings.has_linear_kernel,
        NONSTANDARD_SVM_NOTE: not is_standard_svm(document.settings),
        "Lengths and angles are measured after scaling the features.": not plane_scaling(document).is_identity,
        "Only the two drawn columns are used.": document.is_slice,
    }
    return " ".join(note for note, applies in notes.items() if applies) + threshold_note(document.settings)


def compute(lab_input: LabInput) -> Work[LabResult]:
    """Measure the user's line, and solve for the optimum."""
    lab_input.require_classes(2, 2)
    lab_input.require_plane()
    document, view = lab_input.document, lab_input.view
    minus, plus = np.unique(document.labels).tolist()
    positive, scaling = document.labels == plus, Scaling(document.points.mean(axis=0), plane_scaling(document).spread)
    corners = scaling.apply(np.array([[view.left, view.bottom], [view.right, view.top]]))
    plane = _ScaledPoints(scaling=scaling, points=scaling.apply(document.points), positive=positive, corners=corners)
    outcome = yield from lab_input.cached("optimum", lab_input.fingerprint(), lambda: _solve(lab_input, plane))
    optimum = plane.optimum(outcome) if isinstance(outcome, Fit) else None
    no_optimum_reason, conflicting = _explain_no_optimum(outcome) if optimum is None else ("", np.arange(0))

    handles = _handles(lab_input)
    along = (handles[1] - handles[0]) / scaling.spread
    normal = np.array([along[1], -along[0]]) / np.hypot(*along)
    sides = [(plane.band(scaling.apply(handles)[0], sign * normal), sign * normal) for sign in (1, -1)]
    user_line, normal = min(sides, key=lambda side: (side[0].errors, -side[0].d_plus - side[0].d_minus))
    nearest = (
        np.where(positive, -np.inf, user_line.distances).argmax(),
        np.where(positive, user_line.distances, np.inf).argmin(),
    )
    feet = [unscale(scaling, plane.points[row] - np.outer([user_line.distances[row], 0], normal)) for row in nearest]
    hulls = hull(document.points[~positive]), hull(document.points[positive])
    angles = [user_line.angle, *([optimum.band.angle] if optimum else [])]
    return MarginResult(
        classes=(minus, plus),
        names=(str(document.classes[minus]), str(document.classes[plus])),
        positive=positive,
        handles=handles,
        user_line=user_line,
        rulers=(feet[0], feet[1]),
        hulls=hulls,
        separations=_separations(scaling.apply(hulls[0]), scaling.apply(hulls[1]), angles),
        optimum=optimum,
        no_optimum_reason=no_optimum_reason,
        conflicting=document.points[conflicting],
        revealed=lab_input["reveal"],
        scaled=not plane_scaling(document).is_identity,
        caveat=_caveat(document),
    )


LAB = Lab(
    name="margin",
    title="Margin",
    group="Capacity",
    order=20,
    summary="Many lines separate the classes. The SVM chooses the one with the maximum margin.",
    formula=r"\max_{w,b}\ 2/\|w\|\qquad\text{subject to}\qquad y_i\,(w\cdot x_i+b)\ge1",
    compute=compute,
    example=lambda: from_example("blobs", 24, 0.45, kernel="linear", hard_margin=True),
    parameters=(
        Parameter("reveal", "Reveal the optimum", "Draw the maximum-margin line, and w.", "switch", False),
        Parameter("hulls", "Convex hulls", "Shade the convex hull of each class.", "switch", True),
        *(
            Parameter(
                name, name, "A coordinate of a handle of your line.", "number", None, -LARGEST_VALUE, LARGEST_VALUE
            )
            for pair in HANDLES
            for name in pair
        ),
    ),
    follows_view=True,
)
