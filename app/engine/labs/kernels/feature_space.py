"""The points lifted into the kernel's feature space, where the decision boundary is a hyperplane."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.parameters import Parameter
from ...document.create import from_example, from_points
from ...document.document import Document
from ...runtime.work import Work
from ...scene.field import Viewport, contour, grid_values, join_lines
from ...scene.point_roles import roles_of
from ...svm.fit import Fit
from ..common.model_picture import inputs_along
from ..common.subsample import subsample_rows
from ..lab import Lab, LabInput, LabResult, UnsuitablePoints
from ..variants import Variant
from .cube import LiftedPoints
from .gram import NO_FEATURE_SPACE
from .lift_result import MAX_FITTED, FeatureSpaceResult
from .space_embedding import SpaceEmbedding, embed, weight_norm

PARABOLOID = "a·b + ‖a‖² ‖b‖²"
PARABOLA = "ab + (ab)²"
QUADRATIC = "(a·b)²"
_MAX_DRAWN = 6000
_CURVE_POINTS = 241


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


def _lift_plane(document: Document, fit: Fit) -> Work[FeatureSpaceResult]:
    """Map the points, the mesh and the boundary to feature space, and scale them to the cube."""
    rows = subsample_rows(document, _MAX_DRAWN)
    places, count = document.points[rows], len(rows)
    centre, half = (places.max(axis=0) + places.min(axis=0)) / 2, np.ptp(places, axis=0) / 2
    half = np.maximum(np.where(half > 0, half, half.max() or 1.0), 1e-9 * np.abs(centre))
    half *= max(float(np.hypot(*((places - centre) / half).T).max()), 1.0)

    norm, boundary, mesh_lines = weight_norm(fit), np.empty((0, 2)), _polar_mesh()
    if norm:
        xs, ys = Viewport(-1, 1, -1, 1, 80, 80).grid(1)
        f = yield from grid_values(fit.model, document, centre[0] + half[0] * xs, centre[1] + half[1] * ys)
        boundary = contour(xs, ys, f[..., 0], document.settings.threshold)
        boundary[np.hypot(*boundary.T) > 1] = np.nan
    flat = np.concatenate([(places - centre) / half, mesh_lines, boundary])
    gaps = np.isnan(flat[:, 0])
    inputs = np.concatenate([fit.sample.X[rows], document.inputs_at(centre + half * np.nan_to_num(flat[count:]))])

    space = yield from embed(fit, inputs, subsample_rows(document, MAX_FITTED), 3)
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
    plane = (normal * reach, space.offset + float(normal @ middle)) if norm else None
    return _result(
        document, fit, rows, space, points=points, mesh=mesh, boundary=line, directions=rotation, plane=plane
    )


def _lift_line(document: Document, fit: Fit) -> Work[FeatureSpaceResult]:
    """Map the points of one feature, the line that they lie on and the boundary's points to a plane."""
    rows = subsample_rows(document, _MAX_DRAWN)
    xs, count = document.points[rows, 0], len(rows)
    middle, half = (xs.max() + xs.min()) / 2, np.ptp(xs) / 2 or 1.0
    along = middle + half * np.linspace(-1.12, 1.12, _CURVE_POINTS)
    inputs = np.concatenate([fit.sample.X[rows], inputs_along(document, along)])
    space = yield from embed(fit, inputs, subsample_rows(document, MAX_FITTED), 2)
    lifted = np.where(np.isfinite(space.coordinates), space.coordinates, np.nan)

    # Before the lift, the points lie in their own order along the horizontal axis.
    first, across = lifted[:count, 0], np.concatenate([xs, along])
    start = (first.max() + first.min()) / 2 + (np.ptp(first) / 2 or 1.0) * (across - middle) / half
    flat = np.column_stack([start, np.zeros(len(start))])
    points, curve = map(LiftedPoints, np.split(flat, [count]), np.split(lifted, [count]))
    heights = curve.lifted @ space.normal + space.offset - document.settings.threshold
    if len(fit.model.origin) == 1:
        space = replace(space, names=[name.replace("x1", "x") for name in space.names])
    plane = (space.normal, space.offset) if weight_norm(fit) else None
    boundary = _crossings(curve, heights if plane else np.ones(len(heights)))
    return _result(
        document, fit, rows, space, points=points, mesh=curve, boundary=boundary, directions=np.eye(2), plane=plane
    )


def _crossings(curve: LiftedPoints, heights: Floats) -> LiftedPoints:
    """The places on a curve where `heights` change sign, by linear interpolation."""
    before = np.flatnonzero(((heights[:-1] < 0) != (heights[1:] < 0)) & np.isfinite(np.diff(heights)))
    share = (heights[before] / (heights[before] - heights[before + 1]))[:, None]
    return LiftedPoints(*((1 - share) * each[before] + share * each[before + 1] for each in (curve.flat, curve.lifted)))


def _result(document: Document, fit: Fit, rows: Ints, space: SpaceEmbedding, **picture: Any) -> FeatureSpaceResult:
    roles, norm = roles_of(fit), weight_norm(fit)
    return FeatureSpaceResult(
        space=replace(space, coordinates=space.coordinates[: len(rows)]),
        rows=rows,
        places=document.points[rows],
        labels=document.labels[rows],
        support=(roles.free | roles.bound)[rows],
        margin=2 / norm if norm else math.inf,
        errors=int(roles.wrong.sum()),
        total=len(document),
        settings=document.settings,
        inputs=tuple(name for feature in fit.model.features for name in feature.encoded_names),
        **picture,
    )


def compute(lab_input: LabInput) -> Work[LabResult]:
    lab_input.require_classes(2, 2)
    document, fit = lab_input.document, (yield from lab_input.fit_model())
    if fit.binary_fits[0].problem.definiteness != "definite":
        raise UnsuitablePoints(NO_FEATURE_SPACE)
    lift = _lift_line if document.on_line else _lift_plane
    result: FeatureSpaceResult = yield from lab_input.cached(
        "lifted", lab_input.fingerprint(), lambda: lift(document, fit)
    )
    return result


def one_feature_example() -> Document:
    """One class between two groups of the other, so that no threshold on x separates them."""
    xs, labels = [-3, -2.5, -2, -1, -0.5, 0, 0.5, 1, 2, 2.5, 3], [1, 1, 1, 0, 0, 0, 0, 0, 1, 1, 1]
    return from_points([(x, 0) for x in xs], labels, kernel=PARABOLA).with_columns((0, 0), False)


LAB = Lab(
    name="feature-space",
    title="Feature space",
    group="Kernels",
    order=40,
    summary="The curved decision boundary is a hyperplane in the kernel's feature space.",
    formula=r"K(x, x') = \varphi(x) \cdot \varphi(x'), \quad f(x) = w \cdot \varphi(x) + b",
    compute=compute,
    example=lambda: from_example("circles", 110, 0.14, kernel=PARABOLOID),
    takes=(Variant.NU,),
    parameters=(
        Parameter(
            "turn", "Turn", "The azimuth of the viewpoint, in degrees.", "number", -32.0, -180, 180, slider=(-180, 180)
        ),
        Parameter(
            "tilt", "Tilt", "The elevation of the viewpoint, in degrees.", "number", 12.0, -90, 90, slider=(-90, 90)
        ),
        Parameter("lift", "Lift", "From 0, the input space, to 1, the feature space.", "number", 1.0, 0, 1),
    ),
    sequence_option="lift",
)
