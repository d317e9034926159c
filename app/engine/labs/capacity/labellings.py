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
from ...kernels.gaussian import Gaussian
from ...kernels.linear import Linear
from ...kernels.polynomial import Polynomial
from ...runtime.work import Progress, Work
from .dependence import Dependences, coincidences, dependences, monomials
from .vc_theory import feature_dimension


class Verdict(IntEnum):
    PENDING = 0
    SEPARABLE = 1
    THIN = 2  # separable, by a margin too small to draw
    IMPOSSIBLE = 3
    NARROW = 4  # separable, but not by the least margin
    UNDECIDED = 5


SEPARATED = (Verdict.SEPARABLE, Verdict.THIN)
FAILED = (Verdict.IMPOSSIBLE, Verdict.NARROW)


@dataclass(frozen=True, eq=False)
class Family:
    """The functions sum(a_i K(x, x_i)) + b of the scaled points."""

    kernel: Kernel
    scaling: Scaling

    @property
    def straight(self) -> bool:
        return isinstance(self.kernel, Linear) or (isinstance(self.kernel, Polynomial) and self.kernel.degree == 1)

    @property
    def vc(self) -> float | None:
        """The VC dimension in the plane, where it is known."""
        if isinstance(self.kernel, Linear | Polynomial):
            return feature_dimension(self.kernel, 2) + 1
        return math.inf if self.kernel.universal else None

    @property
    def title(self) -> str:
        if self.straight:
            return "lines"
        if not isinstance(self.kernel, Polynomial):
            return "Gaussian-kernel classifiers" if isinstance(self.kernel, Gaussian) else "this kernel's classifiers"
        if self.kernel.coef0 == 0:
            return f"homogeneous polynomials of degree {self.kernel.degree}"
        return "conics" if self.kernel.degree == 2 else f"polynomials of degree {self.kernel.degree}"

    def dependences(self, points: Floats) -> Work[Dependences]:
        """For an expression, only those that hold for all polynomials of its degree."""
        kernel, degree = self.kernel, self.kernel.polynomial_degree
        if degree is None:
            return coincidences(points)
        if isinstance(kernel, Polynomial) and kernel.coef0 == 0 and degree > 1:
            return (yield from dependences(self.scaling.apply(points), monomials([degree])))
        # Scaling leaves this family as it is, and degree n - 1 already fits any values at n points.
        return (yield from dependences(points, monomials(range(1, min(degree, len(points) - 1) + 1))))


class FeatureSpace:
    """Coordinates for the points in the part of the kernel's feature space that they span."""

    def __init__(self, family: Family, points: Floats) -> None:
        self._family, self._points = family, family.scaling.apply(points)
        self._linear = isinstance(family.kernel, Linear)
        if self._linear:
            self.places = self._points - self._points[0]
            self.unit, self.blur = float(np.abs(self.places).max()) or 1.0, 64 * EPSILON
            self.places /= self.unit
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
        self.unit, self.blur = math.sqrt(largest), 8 * math.sqrt(EPSILON)
        self._projection = vectors[:, kept] / np.sqrt(values[kept]) / self.unit
        self.places = gram @ self._projection

    def of(self, points: Floats) -> Floats:
        """Any places in the plane, projected onto these coordinates. Lengths are in units of `unit`."""
        scaled = self._family.scaling.apply(points)
        if self._linear:
            return as_float_array((scaled - self._points[0]) / self.unit)
        with np.errstate(all="ignore"):
            return as_float_array(self._family.kernel.gram(scaled, self._points) @ self._projection)


def widest_gap(places: Floats, positive: Bools) -> tuple[float, Floats | None]:
    """The distance between the two convex hulls, and (w, b) of the hard margin if that is seen to separate them.

    It is the least-distance problem on the differences of unlike points, which Lawson and Hanson reduce to NNLS.
    """
    from scipy.optimize import nnls

    differences = (places[positive][:, None] - places[~positive]).reshape(
        np.count_nonzero(positive) * np.count_nonzero(~positive), -1
    )
    system = np.vstack([differences.T, np.ones(len(differences))])
    try:
        mixture = nnls(system, np.eye(len(system))[-1], maxiter=2000)[0]
    except RuntimeError:
        return math.nan, None
    distance, touching = float(np.linalg.norm(mixture @ differences) / mixture.sum()), differences[mixture > 0]
    w = np.linalg.lstsq(touching, np.full(len(touching), 2.0), rcond=None)[0]
    scores = places @ w
    low, high = scores[~positive].max(), scores[positive].min()
    if abs(high - low - 2) > 0.01 or np.abs(w).max() * EPSILON > 1e-3:
        return distance, None
    return float((high - low) / np.linalg.norm(w)), np.append(w, -(high + low) / 2)


class Census:
    """Every labelling's widest margin. `taking` fills it in."""

    def __init__(self, family: Family, points: Floats, found: Dependences) -> None:
        self.family, self.found, self.space = family, found, FeatureSpace(family, points)
        total, self._bits = 2 ** len(points), 1 << np.arange(len(points))
        self._verdicts = np.full(total, Verdict.PENDING, dtype=np.int64)
        self.margins = np.zeros(total)  # of a separable labelling; for a thin one, an upper limit
        self.planes = np.zeros((total, self.space.places.shape[1] + 1))
        self.witnesses = np.full(total, -1)  # the dependence that rules each one out
        every = np.arange(total)
        for index in reversed(range(len(found.weights))):
            plus, minus = (int(self._bits[side * found.weights[index] > 0].sum()) for side in (1, -1))
            seen = every & (plus | minus)
            self.witnesses[(seen == plus) | (seen == minus)] = index
        self._verdicts[self.witnesses >= 0] = Verdict.IMPOSSIBLE
        self._verdicts[[0, -1]], self.margins[[0, -1]], self.planes[[0, -1], -1] = Verdict.SEPARABLE, math.inf, (-1, 1)

    def positive(self, labelling: int) -> Bools:
        return np.asarray(labelling & self._bits > 0)

    @property
    def rank(self) -> int:
        """Of the points in feature space, with one of them as the origin. Numerical where h is unknown."""
        if self.family.vc is not None:
            return self.found.rank - 1
        places = self.space.places
        return int(np.linalg.matrix_rank(places - places[0], self.space.blur)) if places.size else 0

    def taking(self) -> Work[None]:
        """A labelling and its opposite share one answer."""
        space, half = self.space, len(self.margins) // 2
        for labelling in np.flatnonzero(self._verdicts[:half] == Verdict.PENDING).tolist():
            distance, plane = widest_gap(space.places, self.positive(labelling)) if space.places.size else (0.0, None)
            if plane is not None and (self.family.vc is not None or distance > space.blur):
                verdict = Verdict.SEPARABLE
                self.planes[labelling], self.planes[~labelling] = plane, -plane
            elif self.family.vc is not None:
                verdict, distance = Verdict.THIN, distance + space.blur
            else:
                verdict = Verdict.UNDECIDED
            both = [labelling, ~labelling]
            self._verdicts[both], self.margins[both] = verdict, distance * space.unit
            yield Progress(labelling / half)

    def verdicts(self, least_margin: float) -> Ints:
        verdicts = self._verdicts.copy()
        if least_margin > 0:
            verdicts[self._verdicts == Verdict.THIN] = Verdict.UNDECIDED
            verdicts[np.isin(self._verdicts, SEPARATED) & (self.margins < least_margin * (1 - 1e-9))] = Verdict.NARROW
        return verdicts
