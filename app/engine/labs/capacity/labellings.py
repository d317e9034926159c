"""A family of classifiers, and its verdict on every labelling of a few points in the plane.

Labelling k gives point i the + label if bit i of k is set. Every family has a bias.
"""

import math
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from ...base.arrays import EPSILON, Bools, Floats, Ints, as_float_array
from ...base.errors import SvmLabError
from ...data.scaling import Scaling
from ...kernels import Kernel
from ...kernels.definiteness import definiteness
from ...runtime.work import Progress, Work
from .dependence import Dependences, find_coincidences, find_dependences, monomials
from .vc_theory import feature_dimension


class LabellingVerdict(IntEnum):
    """Whether a family of classifiers separates one labelling."""

    PENDING = 0
    SEPARABLE = 1
    THIN = 2  # separable, by a margin too small to draw
    IMPOSSIBLE = 3
    NARROW = 4  # separable, but not by the least margin
    UNDECIDED = 5


SEPARATED = (LabellingVerdict.SEPARABLE, LabellingVerdict.THIN)
FAILED = (LabellingVerdict.IMPOSSIBLE, LabellingVerdict.NARROW)


@dataclass(frozen=True, eq=False)
class ClassifierFamily:
    """The functions sum(a_i K(x, x_i)) + b of the scaled points."""

    kernel: Kernel
    scaling: Scaling

    @property
    def is_linear(self) -> bool:
        power = self.kernel.dot_product_power
        return power is not None and power.degree == 1

    @property
    def vc(self) -> float | None:
        """The VC dimension in the plane, where it is known."""
        if self.kernel.dot_product_power is not None:
            return feature_dimension(self.kernel, 2) + 1
        return math.inf if self.kernel.universal else None

    @property
    def title(self) -> str:
        if self.is_linear:
            return "lines"
        if (power := self.kernel.dot_product_power) is None:
            name = self.kernel.short_title
            return f"{name}-kernel classifiers" if name else "this kernel's classifiers"
        if power.coef0 == 0:
            return f"homogeneous polynomials of degree {power.degree}"
        return "conics" if power.degree == 2 else f"polynomials of degree {power.degree}"

    def find_dependences(self, points: Floats) -> Work[Dependences]:
        """Find the dependences in feature space. For an expression, only those of all polynomials of its degree."""
        power, degree = self.kernel.dot_product_power, self.kernel.polynomial_degree
        if degree is None:
            return find_coincidences(points)
        if power is not None and power.coef0 == 0 and degree > 1:
            return (yield from find_dependences(self.scaling.apply(points), monomials([degree])))
        # Scaling leaves this family as it is, and degree n - 1 already fits any values at n points.
        return (yield from find_dependences(points, monomials(range(1, min(degree, len(points) - 1) + 1))))


class FeatureCoordinates:
    """Coordinates for the points in the part of the kernel's feature space that they span."""

    def __init__(self, family: ClassifierFamily, points: Floats) -> None:
        self._family, self._points = family, family.scaling.apply(points)
        self._linear = family.kernel.is_linear
        if self._linear:
            self.coordinates = self._points - self._points[0]
            self.unit, self.resolution = float(np.abs(self.coordinates).max()) or 1.0, 64 * EPSILON
            self.coordinates /= self.unit
            return
        with np.errstate(all="ignore"):
            gram = family.kernel.gram(self._points, self._points)
        if not np.abs(gram).max() < 1e300:
            raise SvmLabError("The kernel overflows or is undefined at these points. Scale them, or change the kernel.")
        if definiteness(family.kernel, self._points) != "definite":
            raise SvmLabError("This kernel is indefinite here, so it has no feature space. Choose another family.")
        values, vectors = np.linalg.eigh(gram)
        largest = float(values[-1]) if values[-1] > 0 else 1.0
        kept = values > 16 * EPSILON * largest
        self.unit, self.resolution = math.sqrt(largest), 8 * math.sqrt(EPSILON)
        self._projection = vectors[:, kept] / np.sqrt(values[kept]) / self.unit
        self.coordinates = gram @ self._projection

    def transform(self, points: Floats) -> Floats:
        """Project points of the plane onto these coordinates. Lengths are in units of `unit`."""
        scaled = self._family.scaling.apply(points)
        if self._linear:
            return as_float_array((scaled - self._points[0]) / self.unit)
        with np.errstate(all="ignore"):
            return as_float_array(self._family.kernel.gram(scaled, self._points) @ self._projection)


def max_margin(coordinates: Floats, positive: Bools) -> tuple[float, Floats | None]:
    """The distance between the two convex hulls, and (w, b) of the hard margin if that is seen to separate them.

    It is the least-distance problem on the differences of unlike points, which Lawson and Hanson reduce to NNLS.
    """
    from scipy.optimize import nnls

    differences = (coordinates[positive][:, None] - coordinates[~positive]).reshape(
        np.count_nonzero(positive) * np.count_nonzero(~positive), -1
    )
    system = np.vstack([differences.T, np.ones(len(differences))])
    try:
        mixture = nnls(system, np.eye(len(system))[-1], maxiter=2000)[0]
    except RuntimeError:
        return math.nan, None
    distance, touching = float(np.linalg.norm(mixture @ differences) / mixture.sum()), differences[mixture > 0]
    w = np.linalg.lstsq(touching, np.full(len(touching), 2.0), rcond=None)[0]
    scores = coordinates @ w
    low, high = scores[~positive].max(), scores[positive].min()
    if abs(high - low - 2) > 0.01 or np.abs(w).max() * EPSILON > 1e-3:
        return distance, None
    return float((high - low) / np.linalg.norm(w)), np.append(w, -(high + low) / 2)


class LabellingTable:
    """The verdict and the widest margin of every labelling. `solve_all` fills it in."""

    def __init__(self, family: ClassifierFamily, points: Floats, dependences: Dependences) -> None:
        self.family, self.dependences, self.space = family, dependences, FeatureCoordinates(family, points)
        total, self._bits = 2 ** len(points), 1 << np.arange(len(points))
        self._verdicts = np.full(total, LabellingVerdict.PENDING, dtype=np.int64)
        self.margins = np.zeros(total)  # of a separable labelling; for a thin one, an upper limit
        self.planes = np.zeros((total, self.space.coordinates.shape[1] + 1))
        self.witnesses = np.full(total, -1)  # the dependence that rules each one out
        every = np.arange(total)
        for index in reversed(range(len(dependences.weights))):
            plus, minus = (int(self._bits[side * dependences.weights[index] > 0].sum()) for side in (1, -1))
            seen = every & (plus | minus)
            self.witnesses[(seen == plus) | (seen == minus)] = index
        self._verdicts[self.witnesses >= 0] = LabellingVerdict.IMPOSSIBLE
        self._verdicts[[0, -1]], self.margins[[0, -1]], self.planes[[0, -1], -1] = (
            LabellingVerdict.SEPARABLE,
            math.inf,
            (-1, 1),
        )

    def positive(self, labelling: int) -> Bools:
        """Which points have the + label."""
        return np.asarray(labelling & self._bits > 0)

    @property
    def rank(self) -> int:
        """Of the points in feature space, with one of them as the origin. Numerical where h is unknown."""
        if self.family.vc is not None:
            return self.dependences.rank - 1
        coordinates = self.space.coordinates
        return (
            int(np.linalg.matrix_rank(coordinates - coordinates[0], self.space.resolution)) if coordinates.size else 0
        )

    def solve_all(self) -> Work[None]:
        """Solve each labelling that is still pending. A labelling and its opposite share one answer."""
        space, half = self.space, len(self.margins) // 2
        for labelling in np.flatnonzero(self._verdicts[:half] == LabellingVerdict.PENDING).tolist():
            distance, plane = (
                max_margin(space.coordinates, self.positive(labelling)) if space.coordinates.size else (0.0, None)
            )
            if plane is not None and (self.family.vc is not None or distance > space.resolution):
                verdict = LabellingVerdict.SEPARABLE
                self.planes[labelling], self.planes[~labelling] = plane, -plane
            elif self.family.vc is not None:
                verdict, distance = LabellingVerdict.THIN, distance + space.resolution
            else:
                verdict = LabellingVerdict.UNDECIDED
            both = [labelling, ~labelling]
            self._verdicts[both], self.margins[both] = verdict, distance * space.unit
            yield Progress(labelling / half)

    def verdicts(self, least_margin: float) -> Ints:
        """Each labelling's verdict, where a margin narrower than `least_margin` does not count."""
        verdicts = self._verdicts.copy()
        if least_margin > 0:
            verdicts[self._verdicts == LabellingVerdict.THIN] = LabellingVerdict.UNDECIDED
            verdicts[np.isin(self._verdicts, SEPARATED) & (self.margins < least_margin * (1 - 1e-9))] = (
                LabellingVerdict.NARROW
            )
        return verdicts
