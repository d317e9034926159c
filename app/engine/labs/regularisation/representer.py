"""f as a sum of weighted basis functions a_i K(x, x_i), one for each point with a nonzero coefficient."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.formatting import format_number, format_percent
from ...base.parameters import Parameter
from ...document.create import from_example
from ...document.document import Document
from ...kernels.parser import free_parameters
from ...runtime.work import Work
from ...scene.field import Regions, Viewport, binary_regions, join_lines
from ...scene.readout import Reading
from ...svm.model import Model
from ...svm.validation import prediction_error
from ..common.model_picture import ModelPicture, inputs_along, render_model, without_rows
from ..common.notes import threshold_note
from ..lab import Lab, LabInput, LabResult
from .networks import Network, compare_networks
from .problem import RegularisedProblem, uncentred

_MAX_POINTS, _MAX_DRAWN_TERMS = 400, 120
_HIT_RADIUS = 14  # pixels


@dataclass(frozen=True, eq=False, kw_only=True)
class ExpansionTerm:
    """One term of f, along the horizontal line through its point."""

    index: int
    place: Floats
    caption: str
    xs: Floats
    own: Floats
    others: Floats  # the terms added so far, as lines
    partial: Floats
    whole: Floats
    regions: Regions | None  # the term over the plane, in units of `level`
    level: float  # |term| on the contour that is drawn


@dataclass(frozen=True, eq=False, kw_only=True)
class TermsResult(LabResult):
    """The terms of f, in the order in which they are added, and the sum of the first `count`."""

    model: Model
    empty_document: Document  # without its rows: it turns positions in the plane into inputs
    view: Viewport
    rows: Ints
    places: Floats
    labels: Ints
    coef: Floats
    centres: Floats  # as the kernel sees them: scaled, but never centred
    bias: float
    scaled: bool
    count: int  # of the terms added so far
    points: int
    picture: ModelPicture
    final: ModelPicture
    errors: tuple[float, float]  # of the partial sum and of f, on the training points
    note: str

    def term_at(self, x: float, y: float) -> int | None:
        """The term whose point is at or near this position, if any."""
        distances = np.hypot(*((self.places - (x, y)) / self.view.pixel).T)
        return int(distances.argmin()) if len(distances) and distances.min() <= _HIT_RADIUS else None

    def term(self, index: int) -> ExpansionTerm:
        model, view, place, coef = self.model, self.view, self.places[index], self.coef[index]
        xs = np.union1d(view.grid(4.0)[0], place[:1].clip(view.left, view.right))
        inputs, centre = inputs_along(self.empty_document, xs, place[1]), self.centres[index : index + 1]
        with np.errstate(all="ignore"):
            terms = model.kernel.gram(model.scaling.apply(inputs), self.centres) * self.coef
            own_value = float(model.kernel.gram(centre, centre)[0, 0] * coef)
        share = format_percent(abs(coef) / np.abs(self.coef).sum())
        caption = f"Term {index + 1}: a = {format_number(coef, 3)} ({share} of Σ|a|)"
        others = join_lines([np.column_stack([xs, basis]) for basis in terms.T[: min(self.count, _MAX_DRAWN_TERMS)]])
        # Far from the origin the terms of a linear kernel cancel, so the full sum comes from the model.
        whole = model.decision_values(inputs)[:, 0]
        partial = whole if self.count == len(self.coef) else terms[:, : self.count].sum(axis=1) + self.bias
        level = abs(own_value) / 2 or 1.0  # for a Gaussian, half its height
        return ExpansionTerm(
            index=index,
            place=place,
            caption=caption,
            xs=xs,
            own=terms[:, index],
            others=others,
            partial=partial,
            whole=whole,
            regions=self._term_regions(index, level) if model.task.is_classification else None,
            level=level,
        )

    def _term_regions(self, index: int, level: float) -> Regions:
        xs, ys = self.view.grid(10.0)
        inputs = self.model.scaling.apply(
            self.empty_document.inputs_at(np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2))
        )
        with np.errstate(all="ignore"):
            basis = self.model.kernel.gram(inputs, self.centres[index : index + 1]).reshape(len(ys), len(xs))
            basis = np.nan_to_num(basis * self.coef[index] / level, posinf=0.0, neginf=0.0)
        first, second = (self.empty_document.classes.index(label) for label in self.model.classes)
        return binary_regions(self.view, basis, (first, second))

    def sequence_values(self) -> Sequence[Any]:
        return range(len(self.coef) + 1)

    def numbers(self) -> dict[str, Any]:
        return {
            "rows": self.rows,
            "coefficients": self.coef,
            "intercept": self.bias,
            "scaled": self.scaled,
            "terms": self.count,
            "partial_error": self.errors[0],
            "training_error": self.errors[1],
        }

    def readings(self) -> list[Reading]:
        name = "Training error" if self.model.task.is_classification else "Training RMSE"
        so_far, whole = (
            format_percent(error) if self.model.task.is_classification else format_number(error, 3)
            for error in self.errors
        )
        return [
            Reading(
                "Terms", f"{self.count} of {len(self.coef)}", "In the order that approaches f fastest in feature space."
            ),
            Reading(
                "b (scaled features)" if self.scaled else "Bias b",
                format_number(self.bias, 3),
                "The sum starts from b.",
            ),
            Reading(f"{name}, partial sum", so_far, "Of b plus the terms added so far."),
            Reading(f"{name}, f", whole, "With all of the terms."),
        ]

    def conclusion(self) -> str:
        terms = len(self.coef)
        text = f"Only the {terms} support vectors among the {self.points} points have a nonzero coefficient."
        if terms == self.points:
            text = f"All {terms} points have a nonzero coefficient."
        elif not self.model.settings.loss_function.has_svm_dual:
            text = f"{terms} of the {self.points} points have a nonzero coefficient."
        text += " The kernel fixes the basis functions, and training only chooses their coefficients."
        if self.scaled:
            text += " K is applied to the scaled features, and a and b refer to them."
        if not self.model.outcome.converged:
            text += " Training did not converge."
        return text + self.note


@dataclass(frozen=True, eq=False, kw_only=True)
class NetworksResult(LabResult):
    """Three regularisation networks on one input."""

    networks: tuple[Network, ...]
    points: Floats
    view: Viewport
    centre: float
    lam: float
    spline_weight: float
    degrees_of_freedom: float
    note: str

    def sequence_values(self) -> Sequence[Any]:
        return (0,)

    def numbers(self) -> dict[str, Any]:
        each = {n.name: {"terms": np.count_nonzero(n.used), "rmse": n.rmse} for n in self.networks}
        return {"lambda": self.lam, "spline_lambda": self.spline_weight, **each}

    def readings(self) -> list[Reading]:
        return [
            Reading(
                f"{network.title}, {np.count_nonzero(network.used)} terms",
                f"Training RMSE {format_number(network.rmse, 2)}",
                "The root mean squared error on the training points.",
            )
            for network in self.networks
        ]

    def conclusion(self) -> str:
        return (
            "The penalty determines the Green's function G. Hollow points have a zero coefficient. "
            f"The spline has {self.degrees_of_freedom:.1f} degrees of freedom.{self.note}"
        )


def _greedy_order(model: Model) -> Ints:
    """Each next term is the one that leaves the least |w - w so far|. By size alone, the sums swing wildly."""
    coef = model.coef[0]
    if not len(coef):
        return np.arange(0)
    products = model.kernel.gram(model.centres, model.centres) * np.outer(coef, coef)
    gains, order = 2 * products.sum(axis=1) - products.diagonal(), np.empty(len(coef), dtype=np.int64)
    for step in range(len(coef)):
        order[step] = chosen = gains.argmax()
        gains -= 2 * products[chosen]
        gains[chosen] = -np.inf
    return order


def _expand_terms(lab_input: LabInput) -> Work[TermsResult]:
    problem, document, view = RegularisedProblem.of(lab_input, _MAX_POINTS), lab_input.document, lab_input.view
    hard = document.settings.hard and len(problem.rows) == len(document)
    fit = yield from problem.fit_model(lab_input, "fit", hard_margin=hard)
    model = fit.model
    expansion = uncentred(model)
    order = _greedy_order(expansion)
    count = len(order) if lab_input["terms"] is None else min(lab_input["terms"], len(order))
    partial = model
    if count < len(order):
        coef = model.coef * np.isin(np.arange(len(order)), order[:count])
        weights = None if model.weights is None else coef @ expansion.centres
        partial = replace(expansion, coef=coef, weights=weights, outcome=replace(model.outcome, notices=()))
    key = lab_input.fingerprint(), view
    final = yield from lab_input.cached("final", key, lambda: render_model(model, document, view))
    picture = final if partial is model else (yield from render_model(partial, document, view))
    used, empty_document = model.support[order], without_rows(document)
    return TermsResult(
        model=model,
        empty_document=empty_document,
        view=view,
        rows=problem.rows[used],
        places=problem.points[used],
        labels=problem.labels[used],
        coef=model.coef[0, order],
        centres=expansion.centres[order],
        bias=float(expansion.bias[0]),
        scaled=problem.scaled,
        count=count,
        points=len(problem.rows),
        picture=picture,
        final=final,
        errors=(prediction_error(partial, fit.sample), prediction_error(model, fit.sample)),
        note=threshold_note(document.settings) if hard else problem.note,
    )


def compute(lab_input: LabInput) -> Work[LabResult]:
    """Expand f into its terms, or in regression compare three networks."""
    if lab_input.document.settings.task.is_classification or lab_input["page"] == "bumps":
        return (yield from _expand_terms(lab_input))
    note = " All three are fitted to the drawn column alone." if lab_input.document.is_slice else ""
    settings = lab_input.document.settings
    note += f" The RBF network has γ = {format_number(settings.value_of('gamma'), 3)}."
    if "gamma" not in free_parameters(settings.kernel):
        note += " To change that, choose a kernel that has γ."
    lab_input = replace(lab_input, document=replace(lab_input.document, all_columns=False))
    problem = RegularisedProblem.of(lab_input, _MAX_POINTS)
    networks, spline, centre = yield from compare_networks(lab_input, problem)
    return NetworksResult(
        networks=networks,
        points=problem.points,
        view=lab_input.view,
        centre=centre,
        lam=problem.lam,
        spline_weight=spline.weight,
        degrees_of_freedom=spline.degrees_of_freedom,
        note=note + problem.note,
    )


LAB = Lab(
    name="representer",
    title="Representer",
    group="Regularisation",
    order=33,
    summary="By the representer theorem, the optimal f is a weighted sum of kernel functions.",
    formula=r"f(x)=\sum_{i=1}^m a_i\,K(x,x_i)+b",
    window_options={"page": "bumps"},
    compute=compute,
    example=lambda: from_example("moons", 50, 0.22, gamma=2.0, C=2.0),
    parameters=(
        Parameter("terms", "Terms", "How many terms to add.", "integer", None, 0, 1e9),
        Parameter(
            "page",
            "Show",
            "For regression, what to show.",
            "choice",
            "networks",
            choices={"networks": "Three networks", "bumps": "Term by term"},
        ),
        Parameter(
            "stiffness",
            "Spline's λ ×",
            "The spline's λ, as a multiple of that of the other two networks.",
            "number",
            1.0,
            high=1e30,
            positive=True,
            slider=(1e-4, 1e4),
            logarithmic=True,
        ),
    ),
    sequence_option="terms",
    follows_view=True,
)
