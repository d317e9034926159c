"""Three regularisation networks on one input. The penalty decides the Green's function, and the loss the weights."""

from dataclasses import dataclass

import numpy as np

from ...base.arrays import Bools, Floats
from ...kernels.gaussian import Gaussian
from ...losses.hinge import HINGE
from ...losses.squared import SQUARED
from ...runtime.work import Progress, Work
from ...svm.fit import Fit
from ...svm.metrics import rmse
from ..common.model_picture import ModelPicture, inputs_along, render_model
from ..lab import LabInput, UnsuitablePoints
from .problem import RegularisedProblem, uncentred

_LEAST_WEIGHT = 1e-11  # on inputs of unit span; below it the cubes cancel all their digits


@dataclass(frozen=True, eq=False, kw_only=True)
class SmoothingSpline:
    """The minimum of sum (y - f)^2 + weight * integral f''^2: f = sum a_i |x - x_i|^3 / 12 + a line.

    It is held on t = (x - low) / span.
    """

    low: float
    span: float
    knots: Floats
    coef: Floats
    line: Floats
    weight: float
    degrees_of_freedom: float  # the trace of the map from y to the fitted values

    @classmethod
    def fit(cls, x: Floats, y: Floats, weight: float) -> "SmoothingSpline":
        """(G + weight I) a + line = y, with a orthogonal to every line: solved in a basis of such a."""
        low, span = float(x.min()), float(np.ptp(x))
        knots, ridge = (x - low) / span, float(np.clip(weight / span / span / span, _LEAST_WEIGHT, 1e100))
        lines, gram = np.column_stack([np.ones(len(x)), knots]), green(knots[:, None] - knots)
        basis = np.linalg.qr(lines, mode="complete")[0][:, 2:]
        eigenvalues, eigenvectors = np.linalg.eigh(basis.T @ gram @ basis)
        eigenvalues, eigenvectors = np.maximum(eigenvalues, 0.0), basis @ eigenvectors
        coef = eigenvectors @ ((y - y.mean()) @ eigenvectors / (eigenvalues + ridge))
        line = np.linalg.lstsq(lines, y - gram @ coef, rcond=None)[0]
        return cls(
            low=low,
            span=span,
            knots=knots,
            coef=coef,
            line=line,
            weight=ridge * span * span * span,
            degrees_of_freedom=2 + float((eigenvalues / (eigenvalues + ridge)).sum()),
        )

    def __call__(self, x: Floats) -> Floats:
        def within(t: Floats) -> Floats:
            return np.asarray(green(t[:, None] - self.knots) @ self.coef + self.line[0] + self.line[1] * t)

        # Past the knots it is straight, and going on from the ends keeps the digits.
        t = (x - self.low) / self.span
        ends = np.clip(t, 0.0, 1.0)
        slopes = np.sign(t - 0.5) * float(self.coef @ self.knots**2) / 4 + self.line[1]
        return np.asarray(within(ends) + slopes * (t - ends), dtype=np.float64)


def green(distances: Floats) -> Floats:
    """The Green's function of the penalty integral f''^2."""
    return np.asarray(np.abs(distances) ** 3 / 12, dtype=np.float64)


@dataclass(frozen=True, eq=False, kw_only=True)
class Network:
    """One fitted network, and its Green's function."""

    name: str
    title: str
    green_title: str
    picture: ModelPicture
    green: Floats  # rows of (x, G(x, centre))
    used: Bools  # the points that have a term
    rmse: float


def _kernel_network(
    lab_input: LabInput, fit: Fit, centre: float, *, name: str, title: str, green_title: str
) -> Work[Network]:
    model, document, xs = fit.model, lab_input.document, np.union1d(lab_input.view.grid(3.0)[0], [centre])
    along, at = (uncentred(model).embed(inputs_along(document, places)) for places in (xs, np.array([centre])))
    picture = yield from render_model(model, document, lab_input.view)
    with np.errstate(all="ignore"):
        basis = np.column_stack([xs, model.kernel.gram(along, at)[:, 0]])
    return Network(
        name=name,
        title=title,
        green_title=green_title,
        picture=picture,
        green=basis,
        used=fit.binary_fits[0].solution.coef != 0,
        rmse=rmse(fit.sample.y, fit.decision_values[:, 0]),
    )


def compare_networks(
    lab_input: LabInput, problem: RegularisedProblem
) -> Work[tuple[tuple[Network, ...], SmoothingSpline, float]]:
    """Fit the networks. Also return the spline, and the x about which the Green's functions are drawn."""
    x, y = problem.points.T
    if not np.ptp(x) > 1e-80:
        raise UnsuitablePoints("A spline needs points at two different x. Add or move some.")
    centre = float(np.sort(x)[2 * len(x) // 3])
    svr = yield from problem.fit_model(lab_input, "svr", loss=HINGE.name)
    gaussian = yield from problem.fit_model(lab_input, "gaussian", loss=SQUARED.name, kernel=Gaussian.name)
    networks = [
        (yield from _kernel_network(lab_input, svr, centre, name="svr", title="SVR", green_title="G = the kernel")),
        (
            yield from _kernel_network(
                lab_input, gaussian, centre, name="rbf", title="RBF network", green_title="G = a Gaussian"
            )
        ),
    ]
    yield Progress()
    assert problem.sample.scaling is not None
    # The other two networks' λ, on the scaled input that they see.
    weight = (
        len(x)
        * problem.lam
        * lab_input["stiffness"]
        * float(np.clip(problem.sample.scaling.spread[0], 1e-60, 1e60)) ** 3
    )
    spline, xs = SmoothingSpline.fit(x, y, weight), lab_input.view.grid(2.0)[0]
    networks.append(
        Network(
            name="spline",
            title="Cubic spline",
            green_title="G = |x−xᵢ|³/12",
            picture=ModelPicture(curve=np.column_stack([xs, spline(xs)])),
            green=np.column_stack([xs, green(xs - centre)]),
            used=spline.coef != 0,
            rmse=rmse(y, spline(x)),
        )
    )
    return tuple(networks), spline, centre
