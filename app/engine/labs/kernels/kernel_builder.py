"""A kernel composed by the closure rules: its shape, its distances, and Mercer's condition on the points."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...base.arrays import EPSILON, Floats, Ints, as_float_array
from ...base.errors import SvmLabError
from ...base.formatting import format_number
from ...base.parameters import Parameter
from ...base.wording import format_count
from ...data.training_set import LARGEST_VALUE
from ...document.create import from_example
from ...document.document import Document
from ...kernels import Kernel
from ...runtime.work import Progress, Work, as_work
from ...scene.field import NO_LINES, Viewport, contour
from ...scene.readout import Reading
from ...svm.settings import Settings
from ...svm.setup import kernel_of
from ..common.notes import scaling_note
from ..common.subsample import subsample_note, subsample_rows
from ..lab import Lab, LabInput, LabResult
from ..variants import Variant
from .gram import eigenvalue_tolerance, finite_gram
from .inputs import grid_over, kernel_inputs_at, require_planar_inputs, scale_inputs
from .invalid_text import InvalidTextResult
from .kernel_rules import RULES, MercerWitness, find_witness, rules_in, with_sums_for_differences

_MAX_POINTS = 300
MERCER = r"\sum_{i,j} \, g_i \, g_j \, K(x_i, x_j) \geq 0"


@dataclass(frozen=True, eq=False, kw_only=True)
class GramSpectrum:
    """The Gram matrix of the points, its eigenvalues, and any proof that it is indefinite."""

    rows: Ints  # of the document, class by class
    gram: Floats
    eigenvalues: Floats  # falling; those within rounding of zero are zero
    witness: MercerWitness | None  # its rows are the Gram matrix's

    @classmethod
    def compute(cls, kernel: Kernel, document: Document) -> "GramSpectrum":
        rows = subsample_rows(document, _MAX_POINTS)
        rows = rows[np.lexsort((document.points[rows, 0], document.labels[rows]))]
        points = scale_inputs(document, document.sample.X[rows])
        gram = finite_gram(kernel, points)
        rounding = eigenvalue_tolerance(finite_gram(with_sums_for_differences(kernel), points))
        values = as_float_array(np.linalg.eigvalsh(gram)[::-1])
        values[np.abs(values) <= rounding] = 0.0
        return cls(
            rows=rows,
            gram=gram,
            eigenvalues=values,
            witness=find_witness(gram, rounding) if values[-1] < 0 and not kernel.mercer else None,
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class KernelBuilderResult(LabResult):
    """A kernel's spectrum on the points, and its values and distances about a pair of points a and b."""

    kernel: Kernel
    spectrum: GramSpectrum
    places: Floats  # of the Gram matrix's points
    labels: Ints
    total: int
    pair: Floats  # a and b, in the plane
    pair_gram: Floats  # their Gram matrix
    squared_distance: float
    rounding: float  # of the squared distance
    euclidean_distance: float
    settings: Settings
    view: Viewport
    field: Floats  # K(a, .) over the view, from the bottom row up
    circle: Floats  # the places that are as far from a as b is

    def numbers(self) -> dict[str, Any]:
        spectrum, witness = self.spectrum, self.spectrum.witness
        defined = bool(np.isfinite(self.pair_gram).all())
        return {
            "kernel": self.kernel.text(),
            "scale": self.settings.scale,
            "rules": rules_in(self.kernel),
            "mercer": True if self.kernel.mercer else False if witness else None,
            "a": self.pair[0],
            "b": self.pair[1],
            "value": self.pair_gram[0, 1] if defined else None,
            "squared_distance": self.squared_distance if defined else None,
            "rows": spectrum.rows,
            "eigenvalues": spectrum.eigenvalues,
            "witness": witness
            and {"rows": spectrum.rows[witness.rows], "weights": witness.weights, "value": witness.value},
        }

    def readings(self) -> list[Reading]:
        (aa, ab), (_, bb) = ([format_number(value, 3) for value in row] for row in self.pair_gram.tolist())
        units = "" if self.settings.scale == "none" else " (scaled)"
        square = format_number(self.squared_distance, 3)
        return [
            Reading("K(a, a), K(a, b), K(b, b)", f"{aa}, {ab}, {bb}", "The kernel's values at the points a and b."),
            Reading(
                "Kernel distance",
                self._distance(),
                f"d² = K(a, a) − 2 K(a, b) + K(b, b) = {square}. It is a squared distance only if K is a kernel.",
            ),
            Reading(
                f"‖a − b‖{units}",
                format_number(self.euclidean_distance, 3),
                "The Euclidean distance, after any scaling.",
            ),
            Reading(
                "Smallest eigenvalue",
                format_number(self.spectrum.eigenvalues[-1], 3),
                "Of the Gram matrix. A value within rounding error of zero is shown as 0.",
            ),
        ]

    def _distance(self) -> str:
        square = self.squared_distance
        if square < 0 or self.spectrum.witness is not None:  # without a feature space, d measures nothing
            return "Undefined"
        if self.euclidean_distance > 0 and square < 100 * self.rounding:
            # The three terms nearly cancel, so few digits or none are left.
            if square == 0:
                return f"under {format_number(2 * math.sqrt(self.rounding), 1)}"
            return f"about {format_number(math.sqrt(square), 1)}"
        return format_number(math.sqrt(square), 3)

    def conclusion(self) -> str:
        witness, rules = self.spectrum.witness, rules_in(self.kernel)
        if self.kernel.mercer:
            built = f"Built by the closure rules ({', '.join(rules)})" if rules else "This is a standard kernel"
            text = f"{built}, so Mercer's condition holds: no set of points gives a negative eigenvalue."
        elif witness is None:
            text = (
                "The closure rules do not cover this function. These points give no negative eigenvalue, "
                "which proves nothing about other points."
            )
        elif len(witness.rows) == 1:
            value = format_number(witness.value, 3)
            text = f"Not a kernel: the ringed point has K(x, x) = {value}, a negative squared norm."
        else:
            text = (
                f"Not a kernel: weights g on the {format_count(len(witness.rows), 'ringed point')} give "
                f"Σ gᵢ gⱼ K(xᵢ, xⱼ) = {format_number(witness.value, 3)}, which would be a negative squared norm."
            )
        text += scaling_note(self.settings, "Kernel values and distances")
        return text + subsample_note(len(self.labels), self.total, "The Gram matrix")


def _chosen_pair(lab_input: LabInput) -> Floats:
    """Return a and b, with a default place among the points for each coordinate that is not set."""
    points = lab_input.document.points
    default = points.min(axis=0) + np.ptp(points, axis=0) * np.array([[0.7, 0.64], [0.52, 0.8]])
    chosen = np.array([[lab_input["ax"], lab_input["ay"]], [lab_input["bx"], lab_input["by"]]], dtype=np.float64)
    return np.where(np.isnan(chosen), default, chosen)


def _analyse_kernel(lab_input: LabInput) -> Work[LabResult]:
    document = lab_input.document
    kernel = kernel_of(document.settings.changed(kernel=lab_input["kernel"]))
    key = lab_input.fingerprint(), kernel
    spectrum: GramSpectrum = yield from lab_input.cached(
        "spectrum", key, lambda: as_work(GramSpectrum.compute, kernel, document)
    )
    yield Progress()
    pair = _chosen_pair(lab_input)
    xs, ys, places = grid_over(document, lab_input.view, max(4.0, lab_input.view.width / 160))
    pair_inputs, grid = kernel_inputs_at(document, pair), kernel_inputs_at(document, places)
    with np.errstate(all="ignore"):
        pair_gram, field = kernel.gram(pair_inputs, pair_inputs), kernel.gram(pair_inputs[:1], grid)[0]
        square = float(pair_gram[0, 0] - 2 * pair_gram[0, 1] + pair_gram[1, 1])
        squares = (pair_gram[0, 0] - 2 * field + kernel.diagonal(grid)).reshape(len(ys), len(xs))
    rounding = 16 * EPSILON * float(np.abs(pair_gram).max())
    square = 0.0 if abs(square) < rounding else square
    # Where the distance has levelled off, its contour would trace rounding noise.
    level = np.count_nonzero(np.abs(squares - square) <= rounding) > 0.01 * squares.size
    has_circle = 0 < square < math.inf and not level and spectrum.witness is None
    return KernelBuilderResult(
        kernel=kernel,
        spectrum=spectrum,
        places=document.points[spectrum.rows],
        labels=document.labels[spectrum.rows],
        total=len(document),
        pair=pair,
        pair_gram=pair_gram,
        squared_distance=square,
        rounding=rounding,
        euclidean_distance=float(np.linalg.norm(pair_inputs[0] - pair_inputs[1])),
        settings=document.settings,
        view=lab_input.view,
        field=field.reshape(squares.shape),
        circle=contour(xs, ys, squares, square) if has_circle else NO_LINES,
    )


def compute(lab_input: LabInput) -> Work[LabResult]:
    require_planar_inputs(lab_input)
    try:
        return (yield from _analyse_kernel(lab_input))
    except SvmLabError as error:
        if lab_input["kernel"] == _KERNEL.default:
            raise
        return InvalidTextResult(text=str(error))


_KERNEL = Parameter(
    "kernel",
    "Kernel",
    "A formula in a·b (type a.b) and ||a-b||, or in named kernels. γ, c and p take the workbench's values.",
    "text",
    RULES["product"].example,
)
_COORDINATE = Parameter(
    "", "Position", "A coordinate of the point a or b.", "number", None, -LARGEST_VALUE, LARGEST_VALUE
)

LAB = Lab(
    name="kernel-builder",
    title="Kernel builder",
    group="Kernels",
    order=41,
    summary="K is a kernel if and only if no Gram matrix of K has a negative eigenvalue.",
    formula=MERCER,
    compute=compute,
    example=lambda: from_example("xor", 40, 0.45),
    takes=tuple(Variant),  # it uses only the positions and the kernel
    parameters=(_KERNEL, *(replace(_COORDINATE, name=name) for name in ("ax", "ay", "bx", "by"))),
    ignores_labels=True,
    follows_view=True,
)
