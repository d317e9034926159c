"""The SVM along a range of λ: its coefficients, its errors, and what an L1 penalty would do instead."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.formatting import format_number, format_percent
from ...base.parameters import Parameter
from ...base.task import Task
from ...data.scaling import Scaling
from ...data.training_set import TrainingSet
from ...document.create import from_example
from ...losses.hinge import HINGE
from ...runtime.work import Work, run_as_part
from ...scene.readout import Reading
from ...svm.fit import Fit
from ...svm.model import Model
from ..common.model_picture import ModelPicture, render_model
from ..lab import Lab, LabInput, LabResult, UnsuitablePoints
from .problem import (
    FACTOR,
    LAMBDA_FORM,
    RegularisedProblem,
    c_to_lambda,
    lambda_grid,
    nearest_factor,
)
from .sweeps import Fitter, PathEvaluator, RegularisationPath, fit_l1, fit_l2

_MAX_POINTS = {"path": 300, "frontier": 300, "noise": 200, "expansion": 100}
_MAX_TEST_POINTS, _MAX_FEATURES = 2000, 200


@dataclass(frozen=True, eq=False, kw_only=True)
class PathResult(LabResult):
    """The regularisation paths of one page, and the models at the chosen λ."""

    page: str
    task: Task
    factors: tuple[float, ...]
    paths: tuple[RegularisationPath, ...]  # under L2, and on the pages that compare them under L1
    current_row: int  # the row of the λ on show
    judged_by: str
    points: Floats
    labels: Ints
    costs: Floats  # C at each λ
    real_features: int  # on the noise page, how many features come before the noise
    pictures: tuple[ModelPicture, ...]
    note: str
    base: float  # the workbench's λ
    C: float  # that gives the workbench the λ on show
    scaled: bool  # the penalties and coefficients are those of scaled features

    @property
    def lam(self) -> float:
        return float(self.paths[0].lambdas[self.current_row])

    @property
    def alphas(self) -> Floats:
        """Each |α| at each λ, as a share of C."""
        return np.abs(self.paths[0].coef) / self.costs[:, None]

    @property
    def used(self) -> Floats:
        """The points that have a coefficient, under L1 where it is shown."""
        return (
            self.points[:0]
            if self.page == "noise"
            else self.points[np.flatnonzero(self.paths[-1].coef[self.current_row])]
        )

    @property
    def counted(self) -> str:
        return {"noise": "Features used", "expansion": "Points used"}.get(self.page, "Support vectors")

    @property
    def corner(self) -> tuple[float, float]:
        """J and L at the λ on show."""
        return float(self.paths[0].penalty[self.current_row]), float(self.paths[0].loss[self.current_row])

    @property
    def frontier_span(self) -> tuple[float, float]:
        """A window on the frontier in which its tangent has a slope that can be seen."""
        (penalty, loss), lam = self.corner, self.lam
        return 2.6 * penalty or 1.0, max(1.15 * loss + 2.6 * lam * penalty, 1e-300) if loss or penalty else 1.0

    @property
    def tangent(self) -> Floats:
        """The line on which L + λJ is at its least value."""
        (penalty, loss), across = self.corner, np.array([0.0, self.frontier_span[0]])
        return np.column_stack([across, loss + self.lam * (penalty - across)])

    def factor_at(self, lam: float) -> float:
        """The factor whose λ is nearest to this."""
        return nearest_factor(self.factors, lam / self.base)

    def factor_for_budget(self, penalty: float) -> float:
        """The factor whose J is nearest to this."""
        path = self.paths[0]
        return self.factor_at(float(path.lambdas[np.abs(path.penalty - penalty).argmin()]))

    def sequence_unit(self) -> float:
        return self.base

    def sequence_values(self) -> Sequence[Any]:
        return self.factors

    def numbers(self) -> dict[str, Any]:
        def of(path: RegularisationPath) -> dict[str, Any]:
            arrays = {name: getattr(path, name) for name in ("penalty", "loss", "training_error", "test_error")}
            return {**arrays, "nonzero": path.nonzero.astype(int), "coefficients": path.coef[self.current_row]}

        penalties = {name: of(path) for name, path in zip(("l2", "l1"), self.paths, strict=False)}
        return {
            "lambda": self.lam,
            "lambdas": self.paths[0].lambdas,
            "judged_by": self.judged_by or None,
            "scaled": self.scaled,
            **penalties,
        }

    @property
    def penalty_name(self) -> str:
        return "J = ‖w‖² (scaled features)" if self.scaled else "Penalty J = ‖w‖²"

    def _error(self, value: float) -> str:
        return format_number(value, 3) if self.task.is_regression else format_percent(value)

    def readings(self) -> list[Reading]:
        first, current_row, kind = self.paths[0], self.current_row, "RMSE" if self.task.is_regression else "error"
        lam = [
            Reading(f"λ in {LAMBDA_FORM}", format_number(self.lam, 3), "The λ of the model on the canvas."),
            Reading("C", format_number(self.C, 3), "The C that gives the workbench this λ: 1/(2λm), for m points."),
        ]
        if len(self.paths) > 1:
            lam = [
                Reading(
                    "λ in λJ + mean loss", format_number(self.lam, 3), "J is the L2 penalty ‖w‖², or the L1 penalty."
                )
            ]
        if self.page == "frontier":
            penalty, loss = self.corner
            return [
                *lam,
                Reading(self.penalty_name, format_number(penalty), "The budget on J that selects this model."),
                Reading(
                    "Training loss L", format_number(loss), "The mean loss: the budget on L that selects this model."
                ),
                Reading("L + λJ", format_number(loss + self.lam * penalty), "The minimum of the penalised objective."),
            ]
        both = "" if len(self.paths) == 1 else ", L2 and L1"
        counts = " and ".join(f"{path.nonzero[current_row]:.0f}" for path in self.paths)
        errors = " and ".join(self._error(path.test_error[current_row]) for path in self.paths)
        rows = [*lam, Reading(self.counted + both, f"{counts} of {first.coef.shape[1]}")]
        if not both:
            rows.append(Reading(f"Training {kind}", self._error(first.training_error[current_row])))
        return rows + [Reading(f"{self.judged_by} {kind}{both}", errors)] * bool(self.judged_by)

    def conclusion(self) -> str:
        unsolved = "" if all(path.converged for path in self.paths) else " Some fits did not converge."
        return self._finding() + unsolved + self.note

    def _finding(self) -> str:
        if self.page == "frontier":
            return (
                "No model lies below the frontier. So the minimum of L + λJ, the least L within the budget on J, and "
                "the least J within the budget on L are the same point, where the slope is −λ."
            )
        bests = [path.best for path in self.paths]
        if bests[0] is None or bests[-1] is None:
            return "There are too few points to hold any out, so the best λ cannot be estimated."
        l2, l1, (at_l2, at_l1) = self.paths[0], self.paths[-1], (bests[0], bests[-1])
        least = self._error(l2.test_error[at_l2])
        score = f"{self.judged_by.replace('Test', 'test')} {'RMSE' if self.task.is_regression else 'error'}"
        if self.page == "path":
            return (
                f"The lowest {score} on this path is {least}, at λ = {format_number(l2.lambdas[at_l2], 3)}, with "
                f"{l2.nonzero[at_l2]:.0f} support vectors. As a minimum over many λ, it is optimistically biased."
            )
        first, noun = (self.real_features, "noise features") if self.page == "noise" else (0, "points")
        used = [np.count_nonzero(path.coef[at, first:]) for path, at in ((l2, at_l2), (l1, at_l1))]
        return (
            f"At its own best λ, L2 has a {score} of {least} and uses {used[0]} of the {l2.coef.shape[1] - first} "
            f"{noun}; L1 has {self._error(l1.test_error[at_l1])} and uses {used[1]}."
        )


def _with_noise(sample: TrainingSet, scaling: Scaling, count: int, seed: list[int]) -> TrainingSet:
    """Standardised, and widened by columns of standard normal noise. More columns leave the first ones as they are."""
    noise = np.random.default_rng(seed).standard_normal((count, len(sample.y))).T
    return replace(sample, X=np.column_stack([scaling.apply(sample.X), noise]), features=(), scaling=None, raw=None)


def _without_noise(model: Model, problem: RegularisedProblem) -> Model:
    """A linear model of the widened points, where every noise feature is 0, as a model of the document's."""
    assert model.weights is not None
    real_features, scaling = problem.sample.X.shape[1], Scaling.learn("standard", problem.sample.X)
    bias = model.bias - model.weights[:, real_features:] @ model.origin[real_features:]
    return replace(
        model, scaling=scaling, origin=model.origin[:real_features], weights=model.weights[:, :real_features], bias=bias
    )


def _plan(problem: RegularisedProblem, page: str, noise: int) -> tuple[PathEvaluator, list[Fitter], Floats]:
    """The data, the fitting functions and the falling λ of a page."""
    sample, test, settings = problem.sample, problem.document.test_sample(), problem.settings.changed(loss=HINGE.name)
    if test is not None and len(test.y) > _MAX_TEST_POINTS:
        test = test.rows(np.linspace(0, len(test.y) - 1, _MAX_TEST_POINTS).astype(np.int64))
    unit = (float(sample.y.std()) or 1.0) if problem.task.is_regression else 1.0
    if page == "noise":
        if sample.X.shape[1] > _MAX_FEATURES:
            raise UnsuitablePoints(f"This page takes at most {_MAX_FEATURES} features. Train on the drawn columns.")
        scaling, seed = Scaling.learn("standard", sample.X), settings.random_state
        sample = _with_noise(sample, scaling, noise, [seed, 7])
        test = None if test is None else _with_noise(test, scaling, noise, [seed, 8])
        settings, size = settings.changed(kernel="linear", scale="none"), 1.0
    else:
        setup = problem.definite_setup()
        gram = setup.kernel.gram(setup.points, setup.points)
        size = float(gram.diagonal().mean() - gram.mean() * settings.fit_intercept)  # the variance in feature space
        size = size if size > 1e-80 else 1.0
    fitters: list[Fitter] = [partial(each, settings, page == "noise") for each in (fit_l2, fit_l1)]
    if page in ("path", "frontier"):
        return PathEvaluator(sample, test, 5), fitters[:1], lambda_grid(1e-6 * size / unit, size / unit, 37)
    # The λ of an L1 penalty, unlike that of L2, does not depend on the target's units.
    low, high = (1e-3, 10) if page == "noise" else (1e-4, 1)
    return (
        PathEvaluator(sample, test, 3),
        fitters,
        lambda_grid(low * size / max(unit, 1), high * size / min(unit, 1), 21),
    )


def _sweep_lambda(
    evaluator: PathEvaluator, fitters: list[Fitter], lambdas: Floats
) -> Work[list[tuple[RegularisationPath, Fit]]]:
    swept = []
    for index, fitter in enumerate(fitters):
        swept.append((yield from run_as_part(evaluator.sweep(fitter, lambdas), index, len(fitters))))
    return swept


def compute(lab_input: LabInput) -> Work[LabResult]:
    """Sweep λ, and add the chosen λ to the paths."""
    page = lab_input["page"]
    problem = RegularisedProblem.of(lab_input, _MAX_POINTS[page])
    evaluator, fitters, lambdas = _plan(problem, page, lab_input["noise"])
    slot, key = page.replace("frontier", "path"), (lab_input.fingerprint(C=1.0), lab_input["noise"] * (page == "noise"))
    swept = yield from lab_input.cached(slot, key, lambda: _sweep_lambda(evaluator, fitters, lambdas))
    lam = float(np.clip(problem.lam * lab_input["factor"], lambdas[-1] / 100, lambdas[0] * 100))
    shown = yield from lab_input.cached(
        "shown", (slot, key, lam), lambda: _sweep_lambda(evaluator, fitters, np.array([lam]))
    )
    merged = [path.with_point(single) for (path, _), (single, _) in zip(swept, shown, strict=True)]
    pictures = []
    for _, fit in shown:
        model = _without_noise(fit.model, problem) if page == "noise" else fit.model
        pictures.append((yield from render_model(model, problem.document, lab_input.view)))
    paths = tuple(path for path, _ in merged)
    return PathResult(
        page=page,
        task=problem.task,
        factors=tuple((lambdas[::-1] / problem.lam).tolist()),
        paths=paths,
        current_row=merged[0][1],
        judged_by=evaluator.judged_by,
        points=problem.points,
        labels=problem.labels,
        costs=np.array([c_to_lambda(at, len(problem.rows)) for at in paths[0].lambdas.tolist()]),
        real_features=problem.sample.X.shape[1],
        pictures=tuple(pictures),
        note=_note(problem, page),
        base=problem.lam,
        C=c_to_lambda(lam, len(problem.document)),
        scaled=problem.scaled or page == "noise",
    )


def _note(problem: RegularisedProblem, page: str) -> str:
    """How the lab's models differ from what the user might assume."""
    settings = problem.document.settings
    note = " λ and the penalty refer to the scaled features." * problem.scaled
    if page == "noise":
        note = " Both are linear in the standardised features, and are drawn where the noise is 0."
    if not settings.loss_function.has_svm_dual:
        note += f" This lab always uses the {HINGE.form(problem.task).title.lower()} loss."
    note += " This lab always uses a soft margin." * settings.hard
    note += " The loss includes the class weights." * (
        settings.class_weight is not None and problem.task.is_classification
    )
    return note + problem.sample_note


LAB = Lab(
    name="path",
    title="The λ path",
    group="Regularisation",
    order=32,
    summary="λ trades the loss against the penalty. Each λ gives a different model.",
    compute=compute,
    example=lambda: from_example("moons", 60, 0.45, gamma=0.5, C=0.5),
    parameters=(
        FACTOR,
        Parameter(
            "page",
            "Show",
            "What to follow along λ.",
            "choice",
            "path",
            choices={
                "path": "Coefficients and errors",
                "frontier": "Loss against penalty",
                "noise": "L2 and L1 on noise features",
                "expansion": "L2 and L1 on the expansion",
            },
        ),
        Parameter("noise", "Noise", "How many features of pure noise to add.", "integer", 30, 1, 200, slider=(1, 100)),
    ),
    sequence_option="factor",
    follows_view=True,
)
