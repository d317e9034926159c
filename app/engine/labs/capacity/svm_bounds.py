"""Bounds on an SVM's error beside its leave-one-out and cross-validation errors, as C or gamma sweeps."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.errors import SvmLabError
from ...base.formatting import format_number
from ...base.parameters import Parameter
from ...base.wording import format_count
from ...data.training_set import TrainingSet
from ...document.create import from_example
from ...document.document import Document
from ...kernels.parser import free_parameters
from ...runtime.work import Work, run_as_part
from ...scene.field import Regions
from ...scene.readout import Reading
from ...solvers import SOLVERS
from ...svm.fit import Fit
from ...svm.model import Model
from ...svm.settings import Settings
from ...svm.tuning_grid import half_decades, standard_axis
from ..common.model_picture import render_regions
from ..common.notes import threshold_note
from ..common.subsample import subsample_note, subsample_rows
from ..lab import Lab, LabInput, LabResult, UnsuitablePoints
from .error_bounds import (
    FOLDS,
    ErrorBounds,
    WarmStartedFolds,
    compute_bounds,
    leave_one_out_errors,
    require_two_per_class,
    train_to_optimum,
)
from .inputs import (
    NONSTANDARD_SVM_NOTE,
    drawn_columns,
    exact_fingerprint,
    exact_settings,
    is_standard_svm,
    unscale,
)
from .vc_theory import smallest_sphere, squared_ratio

MAX_POINTS = 400


@dataclass(frozen=True, eq=False)
class Assessment:
    """The bounds and the error estimates of one model."""

    bounds: ErrorBounds
    loo_errors: Ints | None  # the rows that leave-one-out gets wrong
    cross_validation: float

    def figures(self) -> dict[str, float]:
        bounds = self.bounds
        return {
            "diameter": bounds.diameter,
            "margin": bounds.margin,
            "squared_ratio": squared_ratio(bounds.diameter, bounds.margin),
            "vc_estimate": bounds.vc_estimate,
            "training_errors": bounds.training_errors,
            "support_vectors": bounds.support_vectors,
            "radius_margin": bounds.radius_margin,
            "leave_one_out_errors": math.nan if self.loo_errors is None else len(self.loo_errors),
            "cross_validation_error": self.cross_validation,
        }


@dataclass(frozen=True, eq=False)
class DrawnSphere:
    """The smallest enclosing sphere, in the plane and in the user's units."""

    touching: Floats
    outline: Floats | None  # only where feature space is the plane
    centre: Floats | None


@dataclass(frozen=True, eq=False, kw_only=True)
class SvmBoundsResult(LabResult):
    """The assessment of the document's settings, and of each value of the swept setting so far."""

    assessment: Assessment  # at the workbench's settings
    drawn_sphere: DrawnSphere
    loo_errors: Floats
    swept: str
    current: float
    values: list[float]
    sweep: tuple[Assessment | None, ...]  # for the values so far; None where no model could be trained
    regions: Regions | None  # of the assessed model, where that is not the workbench's
    hard: bool
    is_subsample: bool
    scaled: bool  # the kernel sees scaled points, so lengths are not in the user's units
    caveat: str

    def series(self, name: str) -> Floats:
        found = [math.nan if each is None else each.figures()[name] for each in self.sweep]
        return np.array(found + [math.nan] * (len(self.values) - len(found)))

    def rates(self, name: str) -> Floats:
        """A series of numbers of points, as shares of them all."""
        return self.series(name) / self.assessment.bounds.size

    def numbers(self) -> dict[str, Any]:
        figures = self.assessment.figures()
        sweep = {"parameter": self.swept, "values": self.values} | {name: self.series(name) for name in figures}
        return {"points": self.assessment.bounds.size, **figures, "lengths_scaled": self.scaled, "sweep": sweep}

    def readings(self) -> list[Reading]:
        bounds, loo_errors = self.assessment.bounds, self.assessment.loo_errors
        size, most = bounds.size, bounds.radius_margin
        return [
            Reading(
                "Leave-one-out errors",
                "–" if loo_errors is None else f"{len(loo_errors)} of {size}",
                "The points that are misclassified when each in turn is left out of training.",
            ),
            Reading(
                "Support vectors",
                f"{bounds.support_vectors} of {size}",
                "Only a support vector can be a leave-one-out error. Its expectation bounds the expected error.",
            ),
            Reading(
                "Radius–margin bound",
                f"{format_number(most, 3)}, vacuous" if most >= size else f"{format_number(most, 3)} of {size}",
                "4R²Σα bounds the leave-one-out errors of the hard margin on K + I/C, which squares its slack. "
                "R is the radius of the smallest sphere under that kernel.",
                curve="radius-margin",
            ),
            Reading(
                "VC estimate h",
                format_number(bounds.vc_estimate),
                "min(⌈D²/M²⌉, d) + 1. It is proved for gap-tolerant classifiers, and only suggestive for SVMs.",
            ),
        ]

    def conclusion(self) -> str:
        sentences = [self._compare_minima()]
        if not self.hard:
            sentences.append("The radius–margin bound is for a related model, with squared slack.")
        if self.scaled:
            sentences.append("Lengths are measured after scaling the features.")
        return " ".join(filter(None, [*sentences, self.caveat]))

    def _compare_minima(self) -> str:
        """Name the setting with the lowest bound, unless a subsample found it, since all the points would differ."""
        counts, errors = self.series("support_vectors"), self.series("leave_one_out_errors")
        if self.is_subsample or len(self.sweep) < len(self.values) or np.isnan(counts + errors).all():
            return "Only a support vector can be a leave-one-out error."
        at = int(np.nanargmin(counts + 0 * errors))
        setting = f"{'C' if self.swept == 'C' else 'γ'} = {format_number(self.values[at])}"
        return (
            f"Support vectors are fewest at {setting}, with {format_count(int(errors[at]), 'leave-one-out error')}"
            f"; the minimum over the sweep is {np.nanmin(errors):.0f}."
        )


def assesses_workbench(document: Document) -> bool:
    """Whether the bounds are for the workbench's own model: the exact SVM on all of the points."""
    settings = document.settings
    exact = is_standard_svm(settings) and not SOLVERS[settings.solver].online and settings.max_iter is None
    return exact and not settings.threshold and len(document) <= MAX_POINTS and document.loaded is None


def _assess(fit: Fit, folds: WarmStartedFolds, settings: Settings) -> Work[Assessment]:
    if fit.binary_fits[0].problem.definiteness != "definite":
        raise UnsuitablePoints("An indefinite kernel has no feature space, sphere or margin. Choose another kernel.")
    bounds, loo_errors = (yield from compute_bounds(fit)), (yield from leave_one_out_errors(fit))
    try:
        error = float((yield from folds.fold_errors(settings)).mean())
    except SvmLabError:
        error = math.nan
    return Assessment(bounds, loo_errors, error)


def _assess_current(
    lab_input: LabInput, sample: TrainingSet, settings: Settings
) -> Work[tuple[Assessment, DrawnSphere, Floats, Model]]:
    document, fit = lab_input.document, (yield from train_to_optimum(sample, settings, None))
    assessment = yield from _assess(fit, WarmStartedFolds(sample, lab_input["folds"], settings.random_state), settings)
    problem, places = fit.binary_fits[0].problem, document.points[subsample_rows(document, MAX_POINTS)]
    sphere = yield from smallest_sphere(problem.kernel.gram(problem.X, problem.X))
    drawn_sphere = DrawnSphere(places[sphere.weights > 1e-9], None, None)
    if problem.linear and not (document.is_slice or document.on_line):
        angles, middle = np.linspace(0, 2 * np.pi, 241), sphere.weights @ problem.X + fit.model.origin
        circle = middle + sphere.radius * np.column_stack([np.cos(angles), np.sin(angles)])
        columns = drawn_columns(document)
        drawn_sphere = replace(
            drawn_sphere, outline=unscale(fit.model.scaling, circle)[:, columns], centre=sphere.weights @ places
        )
    return (
        assessment,
        drawn_sphere,
        places[:0] if assessment.loo_errors is None else places[assessment.loo_errors],
        fit.model,
    )


def _caveat(lab_input: LabInput, sample: TrainingSet, swept: str) -> str:
    settings, notes = lab_input.document.settings, []
    if len(sample.y) < len(lab_input.document):
        notes.append(subsample_note(len(sample.y), len(lab_input.document)).strip())
    if not is_standard_svm(settings):
        notes.append(NONSTANDARD_SVM_NOTE)
    if moved := threshold_note(settings):
        notes.append(moved.strip())
    if swept != lab_input["sweep"]:
        notes.append("This kernel has no γ, so C is swept.")
    return " ".join(notes)


def compute(lab_input: LabInput) -> Work[LabResult]:
    """Assess the document's settings, and then sweep C or gamma."""
    lab_input.require_classes(2, 2)
    settings = exact_settings(lab_input.document.settings)
    sample = lab_input.document.sample.rows(subsample_rows(lab_input.document, MAX_POINTS))
    require_two_per_class(sample)
    swept = lab_input["sweep"] if "gamma" in free_parameters(settings.kernel) else "C"
    values = half_decades(-2, 4) if swept == "C" else list(standard_axis("gamma", sample, settings).values)
    fixed: dict[str, Any] = {"hard_margin": False} if swept == "C" else {}
    key, steps = (lab_input.fingerprint(), lab_input["folds"]), len(values) + 1
    assessment, drawn_sphere, loo_errors, model = yield from lab_input.cached(
        "now", key, lambda: run_as_part(_assess_current(lab_input, sample, settings), 0, steps)
    )
    regions = None
    if not assesses_workbench(lab_input.document):
        regions = yield from render_regions(model, lab_input.document, lab_input.view, margins=True)
    done = lab_input.remembered_dict(
        "sweep", (exact_fingerprint(lab_input, **fixed, **{swept: 1.0}), swept, lab_input["folds"])
    )
    current = math.inf if swept == "C" and settings.hard else float(settings.value_of(swept))

    def result() -> SvmBoundsResult:
        return SvmBoundsResult(
            assessment=assessment,
            drawn_sphere=drawn_sphere,
            loo_errors=loo_errors,
            swept=swept,
            current=current,
            values=values,
            sweep=tuple(done.values()),
            regions=regions,
            hard=settings.hard,
            is_subsample=len(sample.y) < len(lab_input.document),
            scaled=not model.scaling.is_identity,
            caveat=_caveat(lab_input, sample, swept),
        )

    folds, fit = WarmStartedFolds(sample, lab_input["folds"], settings.random_state), None
    for index in range(len(done), len(values)):
        changed = settings.changed(**fixed, **{swept: values[index]})
        try:
            fit = yield from run_as_part(train_to_optimum(sample, changed, fit), index + 1, steps, result)
            done[index] = yield from run_as_part(_assess(fit, folds, changed), index + 1, steps, result)
        except SvmLabError:
            done[index] = None
    return result()


LAB = Lab(
    name="svm-bounds",
    title="SVM bounds",
    group="Capacity",
    order=23,
    summary="Few support vectors, or a wide margin in a small sphere, imply few leave-one-out errors.",
    formula=r"\text{leave-one-out errors}\le\text{support vectors},\qquad\text{and}\le4R^2\sum_i\alpha_i",
    window_options={"sweep": "gamma"},
    compute=compute,
    example=lambda: from_example("moons", 160, 0.12, gamma=1.0, C=10.0),
    parameters=(
        Parameter(
            "sweep",
            "Sweep",
            "The hyperparameter along the horizontal axis.",
            "choice",
            "C",
            choices={"C": "C", "gamma": "γ, if the kernel has one"},
        ),
        FOLDS,
    ),
    follows_view=True,
)
