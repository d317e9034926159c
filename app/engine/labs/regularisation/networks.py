"""Three regularisation networks on one input. The penalty decides the Green's function, and the loss the weights."""

from dataclasses import dataclass

import numpy as np

from ...base.arrays import Bools, Floats
from ...losses.hinge import HINGE
from ...losses.squared import SQUARED
from ...runtime.work import Progress, Work
from ...svm.train import Fit
from ...svm.validation import rmse
from ..common.model_picture import ModelPicture, inputs_along, render_model
from ..lab import LabInput, UnsuitablePoints
from .problem import RegularisedProblem, uncentred

_LEAST_WEIGHT = 1e-11  # on inputs of unit span; below it the cubes cancel all their digits


@dataclass(frozen=True, eq=False, kw_only=True)
class Spline:
    """The minimum of sum (y - f)^2 + weight * integral f''^2: f = sum a_i |x - x_i|^3 / 12 + a line.

    It is held on t = (x - low) / span.
    """

    low: float
    span: float
    knots: Floats
    coef: Floats
    line: Floats
    weight: float
    freedom: float  # the trace of the map from y to the fitted values

    @classmethod
    def fitted(cls, x: Floats, y: Floats, weight: float) -> "Spline":
        """(G + weight I) a + line = y, with a orthogonal to every line: solved in a basis of such a."""
        low, span = float(x.min()), float(np.ptp(x))
        knots, ridge = (x - low) / span, float(np.clip(weight / span / span / span, _LEAST_WEIGHT, 1e100))
        lines, gram = np.column_stack([np.ones(len(x)), knots]), green(knots[:, None] - knots)
        basis = np.linalg.qr(lines, mode="complete")[0][:, 2:]
        bends, modes = np.linalg.eigh(basis.T @ gram @ basis)
        bends, modes = np.maximum(bends, 0.0), basis @ modes
        coef = modes @ ((y - y.mean()) @ modes / (bends + ridge))
        line = np.linalg.lstsq(lines, y - gram @ coef, rcond=None)[0]
        return cls(
            low=low,
            span=span,
            knots=knots,
            coef=coef,
            line=line,
            weight=ridge * span * span * span,
            freedom=2 + float((bends / (bends + ridge)).sum()),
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
    return np.asarray(np.abs(distances) ** 3 / 12, dtype=np.float64)


@dataclass(frozen=True, eq=False, kw_only=True)
class Network:
    name: str
    title: str
    green_title: str
    sketch: ModelPicture
    green: Floats  # rows of (x, G(x, centre))
    used: Bools  # the points that have a term
    rmse: float


def _of_machine(
    names: tuple[str, str, str], fit: Fit, study: RegularisedProblem, lab_input: LabInput, centre: float
) -> Work[Network]:
    model, document, xs = fit.model, study.document, np.union1d(lab_input.view.grid(3.0)[0], [centre])
    along, at = (uncentred(model).embed(inputs_along(document, places)) for places in (xs, np.array([centre])))
    sketch = yield from render_model(model, document, lab_input.view)
    with np.errstate(all="ignore"):
        bump = np.column_stack([xs, model.kernel.gram(along, at)[:, 0]])
    name, title, green_title = names
    return Network(
        name=name,
        title=title,
        green_title=green_title,
        sketch=sketch,
        green=bump,
        used=fit.binary_fits[0].solution.coef != 0,
        rmse=rmse(fit.sample.y, fit.decision_values[:, 0]),
    )


def comparing(lab_input: LabInput, study: RegularisedProblem) -> Work[tuple[tuple[Network, ...], Spline, float]]:
    """The networks, the spline itself, and the x about which their Green's functions are drawn."""
    x, y = study.points.T
    if not np.ptp(x) > 1e-80:
        raise UnsuitablePoints("A spline needs points at two different x. Add or move some.")
    centre = float(np.sort(x)[2 * len(x) // 3])
    svr = yield from study.fit_model(lab_input, "svr", loss=HINGE.name)
    gaussian = yield from study.fit_model(lab_input, "gaussian", loss=SQUARED.name, kernel="rbf")
    networks = [
        (yield from _of_machine(("svr", "SVR", "G = the kernel"), svr, study, lab_input, centre)),
        (yield from _of_machine(("rbf", "RBF network", "G = a Gaussian"), gaussian, study, lab_input, centre)),
    ]
    yield Progress()
    assert study.sample.scaling is not None
    # The machines' own λ, on the scaled input that they see.
    weight = (
        len(x) * study.lam * lab_input["stiffness"] * float(np.clip(study.sample.scaling.spread[0], 1e-60, 1e60)) ** 3
    )
    spline, xs = Spline.fitted(x, y, weight), lab_input.view.grid(2.0)[0]
    networks.append(
        Network(
            name="spline",
            title="Cubic spline",
            green_title="G = |x − xᵢ|³ / 12",
            sketch=ModelPicture(curve=np.column_stack([xs, spline(xs)])),
            green=np.column_stack([xs, green(xs - centre)]),
            used=spline.coef != 0,
            rmse=rmse(y, spline(x)),
        )
    )
    return tuple(networks), spline, centre
