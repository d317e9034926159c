"""f as a sum of weighted kernel bumps, one for each point that the loss lets pull."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..arrays import Floats, Ints
from ..document import Document
from ..model import Model
from ..opening import from_example
from ..parameters import Parameter
from ..picture.field import Regions, View, joined, two_sided
from ..picture.readout import Reading, figure, percent
from ..validation import error_of
from ..work import Work
from .lab import Lab, LabInput, LabResult
from .networks import Network, comparing
from .penalised import Sketch, Study, inputs_along, sketching

_MOST_POINTS, _MOST_DRAWN_BUMPS = 400, 120
_REACH = 14  # pixels


@dataclass(frozen=True, eq=False)
class Term:
    """One bump, seen on the horizontal line through its point."""

    index: int
    place: Floats
    caption: str
    xs: Floats
    own: Floats
    others: Floats  # the bumps added so far, as lines
    partial: Floats
    whole: Floats
    regions: Regions | None  # the bump over the plane, tinted against its own peak


@dataclass(frozen=True, eq=False)
class BumpsResult(LabResult):
    """Terms are in the order in which they are added."""

    model: Model
    plane: Document  # without its rows: it turns places on the canvas into inputs
    view: View
    rows: Ints
    places: Floats
    labels: Ints
    coef: Floats
    centres: Floats
    count: int  # of the terms added so far
    points: int
    sketch: Sketch
    final: Sketch
    errors: tuple[float, float]  # of the partial sum and of f, on the training points
    note: str

    def term_at(self, x: float, y: float) -> int | None:
        distances = np.hypot(*((self.places - (x, y)) / self.view.pixel).T)
        return int(distances.argmin()) if len(distances) and distances.min() <= _REACH else None

    def term(self, index: int) -> Term:
        model, view, place, coef = self.model, self.view, self.places[index], self.coef[index]
        xs, bias = np.union1d(view.grid(4.0)[0], place[:1].clip(view.left, view.right)), float(model.bias[0])
        with np.errstate(all="ignore"):
            bumps = model.kernel.gram(model.embed(inputs_along(self.plane, xs, place[1])), self.centres) * self.coef
            at_home = model.kernel.gram(self.centres[index : index + 1], self.centres)[0] * self.coef
        caption = (
            f"a = {figure(coef, 3)}, {percent(abs(coef) / np.abs(self.coef).sum())} of Σ|a|. "
            f"At its own point it adds {figure(at_home[index], 3)}, and f = {figure(at_home.sum() + bias, 3)}"
        )
        others = joined([np.column_stack([xs, bump]) for bump in bumps.T[: min(self.count, _MOST_DRAWN_BUMPS)]])
        partial, whole = bumps[:, : self.count].sum(axis=1) + bias, bumps.sum(axis=1) + bias
        regions = self._map(index) if model.classes else None
        return Term(index, place, caption, xs, bumps[:, index], others, partial, whole, regions)

    def _map(self, index: int) -> Regions:
        xs, ys = self.view.grid(10.0)
        inputs = self.model.embed(self.plane.inputs_at(np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)))
        with np.errstate(all="ignore"):
            bump = self.model.kernel.gram(inputs, self.centres[index : index + 1]).reshape(len(ys), len(xs))
        bump = np.nan_to_num(bump * self.coef[index], posinf=0.0, neginf=0.0)
        first, second = (self.plane.classes.index(label) for label in self.model.classes)
        # At twice its peak, the lines at ±1 are where it has half its height.
        return two_sided(self.view, 2 * bump / (float(np.abs(bump).max()) or 1.0), (first, second))

    def frames(self) -> Sequence[Any]:
        return range(len(self.coef) + 1)

    def numbers(self) -> dict[str, Any]:
        return {
            "rows": self.rows,
            "coefficients": self.coef,
            "intercept": self.model.bias[0],
            "terms": self.count,
            "partial_error": self.errors[0],
            "training_error": self.errors[1],
        }

    def readings(self) -> list[Reading]:
        name = "Training error" if self.model.classes else "Training RMSE"
        so_far, whole = (percent(error) if self.model.classes else figure(error, 3) for error in self.errors)
        return [
            Reading("Terms", f"{self.count} of {len(self.coef)}", "Each is the one that brings the sum nearest to f."),
            Reading("Bias b", figure(self.model.bias[0], 3), "The sum starts from it."),
            Reading(f"{name} so far", so_far, "Of the sum of the terms added so far."),
            Reading("With all terms", whole),
        ]

    def conclusion(self) -> str:
        terms = len(self.coef)
        text = f"Only {terms} of the {self.points} points have a term: the loss is flat at the others."
        if terms == self.points:
            text = f"All {terms} points have a term."
        elif self.model.settings.loss != "hinge":
            text = f"{terms} of the {self.points} points have a term."
        return f"{text} The penalty gives the bumps their shape, and the loss and λ their heights.{self.note}"


@dataclass(frozen=True, eq=False)
class NetworksResult(LabResult):
    networks: tuple[Network, ...]
    points: Floats
    view: View
    centre: float
    lam: float
    spline_weight: float
    freedom: float
    note: str

    def frames(self) -> Sequence[Any]:
        return (0,)

    def numbers(self) -> dict[str, Any]:
        each = {n.name: {"terms": np.count_nonzero(n.used), "rmse": n.rmse} for n in self.networks}
        return {"lambda": self.lam, "spline_lambda": self.spline_weight, **each}

    def readings(self) -> list[Reading]:
        return [
            Reading(n.title, f"{np.count_nonzero(n.used)} terms, RMSE {figure(n.rmse, 2)}", "On the training points.")
            for n in self.networks
        ]

    def conclusion(self) -> str:
        return (
            "Each is a sum of its Green's function G at the points. The penalty decides G: ‖w‖², high frequencies, "
            f"or ∫f″². The spline adds a free line, and has {self.freedom:.1f} degrees of freedom.{self.note}"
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


def _building(given: LabInput) -> Work[BumpsResult]:
    study, document, view = Study.of(given, _MOST_POINTS), given.document, given.view
    hard = document.settings.hard and len(study.rows) == len(document)
    fit = yield from study.fitting(given, "fit", hard_margin=hard)
    model = fit.model
    order = _greedy_order(model)
    count = len(order) if given["terms"] is None else min(given["terms"], len(order))
    partial = model
    if count < len(order):
        coef = model.coef * np.isin(np.arange(len(order)), order[:count])
        weights = None if model.weights is None else coef @ model.centres
        partial = replace(model, coef=coef, weights=weights, outcome=replace(model.outcome, notices=()))
    key = given.fingerprint(), view
    final = yield from given.remembered("final", key, lambda: sketching(model, document, view))
    sketch = final if partial is model else (yield from sketching(partial, document, view))
    used, plane = model.support[order], replace(document.removed(np.arange(len(document))), test=None)
    return BumpsResult(
        model, plane, view, study.rows[used], study.points[used], study.labels[used], model.coef[0, order],
        model.centres[order], count, len(study.rows), sketch, final,
        (error_of(partial, fit.sample), error_of(model, fit.sample)), "" if hard else study.note,
    )  # fmt: skip


def compute(given: LabInput) -> Work[LabResult]:
    if not given.document.settings.regression or given["page"] == "bumps":
        return (yield from _building(given))
    note = " They see the drawn column alone." * given.document.is_slice
    given = replace(given, document=replace(given.document, all_columns=False))
    study = Study.of(given, _MOST_POINTS)
    networks, spline, centre = yield from comparing(given, study)
    return NetworksResult(
        networks, study.points, given.view, centre, study.lam, spline.weight, spline.freedom, note + study.note
    )


LAB = Lab(
    "representer",
    "Representer",
    "Regularisation",
    33,
    "The best f is a sum of kernel bumps at the points: f = Σ aᵢ K(x, xᵢ) + b.",
    "Play, and hover on a support vector. With Regress, compare three networks.",
    compute,
    lambda: from_example("moons", 50, 0.22, gamma=2.0, C=2.0),
    (
        Parameter("terms", "Terms", "How many terms to add.", "integer", None, 0, 1e9),
        Parameter(
            "page", "Show", "For regression, what to show.", "choice", "networks",
            choices={"networks": "Three networks", "bumps": "Bump by bump"},
        ),
        Parameter(
            "stiffness", "Stiffness", "The spline's λ, as a multiple of the other two's.",
            "number", 1.0, high=1e30, positive=True, slider=(1e-4, 1e4), logarithmic=True,
        ),
    ),
    played="terms",
    speed=2,
    follows_view=True,
)  # fmt: skip
