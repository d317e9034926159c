"""The points lifted into three dimensions of the kernel's feature space, where the boundary is a plane."""

import math
import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.formatting import format_number, format_percent
from ...base.parameters import Parameter
from ...base.wording import quote
from ...document.create import from_example
from ...document.document import Document
from ...runtime.work import Progress, Work
from ...scene.field import Viewport, contour, grid_values, join_lines
from ...scene.point_roles import roles_of
from ...scene.readout import Reading
from ...svm.fit import Fit
from ...svm.model import NoticeKind
from ...svm.settings import Settings
from ..common.notes import scaling_note
from ..common.subsample import subsample_note, subsample_rows
from ..lab import Lab, LabInput, LabResult, UnsuitablePoints
from .cube import LiftedPoints
from .feature_maps import explicit_map
from .gram import NO_FEATURE_SPACE, finite_gram, fit_orthogonal_pca

PARABOLOID = "warp(linear, x1, x2, x1^2 + x2^2)"
QUADRATIC = "poly(gamma=1, degree=2, coef0=0)"
_MAX_DRAWN = 6000
_MAX_FITTED = 400  # the points to which the principal components are fitted
_BLOCK = 500
_LIFT_STEPS = 30


@dataclass(frozen=True, eq=False, kw_only=True)
class SpaceEmbedding:
    """Coordinates in feature space, in which f = normal . p + offset."""

    names: list[str]
    coordinates: Floats
    normal: Floats
    offset: float
    variance_ratio: float | None  # the share of the variance that a projection keeps; None for an exact map


@dataclass(frozen=True, eq=False, kw_only=True)
class FeatureSpaceResult(LabResult):
    """The points, a mesh and the boundary in three coordinates of feature space, with the separating plane."""

    space: SpaceEmbedding  # of the drawn points
    rows: Ints
    places: Floats  # in the plane
    labels: Ints
    support: Bools
    points: LiftedPoints
    mesh: LiftedPoints  # rings and spokes in the plane, which show how phi bends it
    boundary: LiftedPoints
    directions: Floats  # in the cube, of each coordinate's axis
    plane: tuple[Floats, float] | None  # f's normal and offset in the cube; None where w = 0
    margin: float
    errors: int
    total: int
    settings: Settings
    inputs: tuple[str, ...]  # the names of the columns that the kernel calls x1, x2, ...

    def sequence_values(self) -> list[float]:
        return [step / _LIFT_STEPS for step in range(_LIFT_STEPS + 1)]

    def numbers(self) -> dict[str, Any]:
        return {
            "scale": self.settings.scale,
            "exact": self.space.variance_ratio is None,
            "axes": self.space.names,
            "rows": self.rows,
            "coordinates": self.space.coordinates,
            "normal": self.space.normal,
            "offset": self.space.offset,
            "margin": self.margin if math.isfinite(self.margin) else None,
            "variance_shown": 1.0 if self.space.variance_ratio is None else self.space.variance_ratio,
        }

    def readings(self) -> list[Reading]:
        variance_ratio = self.space.variance_ratio
        shown = (
            "Exact map" if variance_ratio is None else f"Projection, {format_percent(variance_ratio)} of the variance"
        )
        width = "Margin 2/‖w‖" if self.settings.loss_function.has_svm_dual else "2/‖w‖"
        return [
            Reading("Picture", shown, "A projection leaves out the other directions of feature space."),
            Reading(
                width + ("" if self.settings.scale == "none" else ", after scaling"),
                format_number(self.margin, 3),
                "The distance in feature space between the planes f = −1 and f = +1.",
            ),
            Reading("Training errors", f"{self.errors:,} of {self.total:,}", "The points on the wrong side."),
        ]

    def conclusion(self) -> str:
        if self.plane is None:
            text = "Here w = 0, so there is no plane. Try another kernel."
        elif self.space.variance_ratio is None:
            names = ", ".join(name for name in self.space.names if name)
            text = f"φ(x) = ({names}){self._input_names_note(names)}. "
            text += "The plane cuts the lifted sheet along the canvas's boundary."
        else:
            text = "Height is the exact coordinate along w. The floor is two principal components orthogonal to w."
            text += subsample_note(_MAX_FITTED, self.total, "Their fit")
        text += scaling_note(self.settings, "Coordinates")
        return text + subsample_note(len(self.rows), self.total, "The picture")

    def _input_names_note(self, formula: str) -> str:
        """A kernel numbers its inputs, and the user's columns may have other names, or these in another order."""
        used = set(re.findall(r"x\d+", formula))
        renamed = [
            f"{symbol} is {quote(name)}"
            for index, name in enumerate(self.inputs, 1)
            if (symbol := f"x{index}") in used and symbol != name
        ]
        return f", where {' and '.join(renamed)}" if renamed else ""


def _weight_norm(fit: Fit) -> float:
    model = fit.model
    if model.outcome.notice(NoticeKind.FLAT):
        return 0.0
    if model.weights is not None:
        return float(np.linalg.norm(model.weights))
    return math.sqrt(max(float(model.coef[0] @ (fit.decision_values[model.support, 0] - model.bias[0])), 0.0))


def _exact_space(fit: Fit, inputs: Floats) -> SpaceEmbedding | None:
    """Return the coordinates under the kernel's explicit map, or None where it has more than three features."""
    model = fit.model
    found = explicit_map(model.kernel, model.scaling.apply(np.concatenate([inputs, model.vectors])))
    if found is None:
        return None
    names, (features, vectors) = found[0], np.split(found[1], [len(inputs)])
    normal = model.coef[0] @ vectors if model.weights is None else model.weights[0]
    offset = float(model.decision_values(inputs[:1])[0, 0] - features[0] @ normal)
    missing = (0, 3 - len(names))
    return SpaceEmbedding(
        names=names + [""] * missing[1],
        coordinates=np.pad(features, ((0, 0), missing)),
        normal=np.pad(normal, missing),
        offset=offset,
        variance_ratio=None,
    )


def _projected_space(fit: Fit, inputs: Floats, fitted: Ints) -> Work[SpaceEmbedding]:
    """Project on w and on two principal components orthogonal to it, which are fitted to the rows `fitted`."""
    model, norm = fit.model, _weight_norm(fit)
    basis, bias = model.embed(fit.sample.X[fitted]), float(model.bias[0])
    per_unit = 1 / norm if norm else 0.0
    along = (fit.decision_values[fitted, 0] - bias) * per_unit
    components = fit_orthogonal_pca(finite_gram(model.kernel, basis), along, 2)
    blocks = []
    for first in range(0, len(inputs), _BLOCK):
        yield Progress(first / len(inputs))
        block = inputs[first : first + _BLOCK]
        height = (model.decision_values(block)[:, 0] - bias) * per_unit
        with np.errstate(all="ignore"):
            rows = model.kernel.gram(model.embed(block), basis) - np.outer(height, along)
            blocks.append(np.column_stack([components.project(rows), height]))
    on_w = float(along.var()) * len(along)
    variance_ratio = (components.eigenvalues.sum() + on_w) / (components.total + on_w) if components.total else 1.0
    sizes = (*components.eigenvalues, norm)
    names = [name if size else "" for name, size in zip(("Kernel PC 1", "Kernel PC 2", "w"), sizes, strict=True)]
    coordinates = np.concatenate(blocks)
    if model.weights is not None:  # the linear kernel is solved on centred points, but heights start at the origin
        centring = float(model.weights[0] @ model.origin)
        coordinates[:, 2] += centring * per_unit
        bias -= centring
    return SpaceEmbedding(
        names=names,
        coordinates=coordinates,
        normal=np.array([0.0, 0.0, norm]),
        offset=bias,
        variance_ratio=float(variance_ratio),
    )


def _polar_mesh() -> Floats:
    """Rings and spokes over the unit disc."""
    circle, along = np.exp(2j * np.pi * np.linspace(0, 1, 65)), np.linspace(0, 1, 25)
    lines = [radius * circle for radius in along[4::4]] + [along * spoke for spoke in circle[:-1:4]]
    return join_lines([np.column_stack([line.real, line.imag]) for line in lines])


def _align_with_plane(coordinates: Floats, flat: Floats) -> Floats:
    """Return the rotation about the vertical that best lays the first two coordinates on the plane's (Procrustes).

    Two components of like variance swing round at the least edit, though the plane that they span does not.
    """
    left, _, right = np.linalg.svd((coordinates[:, :2] - coordinates[:, :2].mean(axis=0)).T @ flat)
    rotation = np.eye(3)
    rotation[:2, :2] = left @ right
    return rotation


def _lift(document: Document, fit: Fit) -> Work[FeatureSpaceResult]:
    """Map the points, the mesh and the boundary to feature space, and scale them to the cube."""
    if fit.binary_fits[0].problem.definiteness != "definite":
        raise UnsuitablePoints(NO_FEATURE_SPACE)
    rows = subsample_rows(document, _MAX_DRAWN)
    places, count = document.points[rows], len(rows)
    centre, half = (places.max(axis=0) + places.min(axis=0)) / 2, np.ptp(places, axis=0) / 2
    half = np.maximum(np.where(half > 0, half, half.max() or 1.0), 1e-9 * np.abs(centre))
    half *= max(float(np.hypot(*((places - centre) / half).T).max()), 1.0)

    norm, boundary, mesh_lines = _weight_norm(fit), np.empty((0, 2)), _polar_mesh()
    if norm:
        xs, ys = Viewport(-1, 1, -1, 1, 80, 80).grid(1)
        f = yield from grid_values(fit.model, document, centre[0] + half[0] * xs, centre[1] + half[1] * ys)
        boundary = contour(xs, ys, f[..., 0], 0.0)
        boundary[np.hypot(*boundary.T) > 1] = np.nan
    flat = np.concatenate([(places - centre) / half, mesh_lines, boundary])
    gaps = np.isnan(flat[:, 0])
    inputs = np.concatenate([fit.sample.X[rows], document.inputs_at(centre + half * np.nan_to_num(flat[count:]))])

    space = _exact_space(fit, inputs) or (
        yield from _projected_space(fit, inputs, subsample_rows(document, _MAX_FITTED))
    )
    rotation = np.eye(3) if space.variance_ratio is None else _align_with_plane(space.coordinates[:count], flat[:count])
    lifted = space.coordinates @ rotation
    lifted[gaps | ~np.isfinite(lifted).all(axis=1)] = np.nan
    low, top = lifted[:count].min(axis=0), lifted[:count].max(axis=0)
    middle, reach = (low + top) / 2, (top - low) / 2 * 1.12
    reach = np.where(reach > 1e-12 * np.abs(middle), reach, reach.max() or 1.0)
    if space.variance_ratio is not None:
        reach[:2] = reach[:2].max()
    lifted = (lifted - middle) / reach
    lifted[np.abs(lifted).max(axis=1) > 1.35] = np.nan  # the mesh, where it runs far past the points
    normal = space.normal @ rotation
    cuts = [count, count + len(mesh_lines)]
    floor = np.column_stack([flat, np.full(len(flat), -1.0)])
    points, mesh, line = map(LiftedPoints, np.split(floor, cuts), np.split(lifted, cuts))
    roles = roles_of(fit)
    return FeatureSpaceResult(
        space=replace(space, coordinates=space.coordinates[:count]),
        rows=rows,
        places=places,
        labels=document.labels[rows],
        support=(roles.free | roles.bound)[rows],
        points=points,
        mesh=mesh,
        boundary=line,
        directions=rotation,
        plane=(normal * reach, space.offset + float(normal @ middle)) if norm else None,
        margin=2 / norm if norm else math.inf,
        errors=int(roles.wrong.sum()),
        total=len(document),
        settings=document.settings,
        inputs=tuple(name for feature in fit.model.features for name in feature.encoded_names),
    )


def compute(lab_input: LabInput) -> Work[LabResult]:
    lab_input.require_classes(2, 2)
    fit = yield from lab_input.fit_model()
    result: FeatureSpaceResult = yield from lab_input.cached(
        "lifted", lab_input.fingerprint(), lambda: _lift(lab_input.document, fit)
    )
    return result


LAB = Lab(
    name="feature-space",
    title="Feature space",
    group="Kernels",
    order=40,
    summary="The boundary on the canvas is a flat plane among the lifted points.",
    compute=compute,
    example=lambda: from_example("circles", 110, 0.14, kernel=PARABOLOID),
    parameters=(
        Parameter("turn", "Turn", "Degrees about the vertical.", "number", -32.0, -180, 180, slider=(-180, 180)),
        Parameter("tilt", "Tilt", "Degrees above the floor.", "number", 12.0, -90, 90, slider=(-90, 90)),
        Parameter("lift", "Lift", "From 0, flat on the floor, to 1, in feature space.", "number", 1.0, 0, 1),
    ),
    sequence_option="lift",
)
