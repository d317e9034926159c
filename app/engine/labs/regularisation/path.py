"""The SVM along a range of λ: its coefficients, its errors, and what an L1 penalty would do instead."""

from dataclasses import replace
from functools import partial

import numpy as np

from ...base.arrays import Floats
from ...base.formatting import format_number
from ...base.parameters import Parameter
from ...data.scaling import Scaling
from ...data.training_set import TrainingSet
from ...document.create import from_example
from ...losses.hinge import HINGE
from ...runtime.work import Work, run_as_part
from ...svm.fit import Fit
from ...svm.model import Model
from ..common.model_picture import render_model
from ..common.notes import threshold_note
from ..lab import Lab, LabInput, LabResult, UnsuitablePoints
from .norm_balls import compare_norm_balls
from .path_result import PathResult
from .problem import (
    FACTOR,
    RegularisedProblem,
    c_to_lambda,
    lambda_grid,
)
from .sweeps import Fitter, PathEvaluator, RegularisationPath, fit_l1, fit_l2

_MAX_POINTS = {"path": 300, "frontier": 300, "noise": 200, "expansion": 100}
_MAX_TEST_POINTS, _MAX_FEATURES = 2000, 200
_REACH = 1e4  # how far past either end of the grid the chosen λ may lie, as a factor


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
    if page == "balls":
        return (yield from compare_norm_balls(lab_input))
    problem = RegularisedProblem.of(lab_input, _MAX_POINTS[page])
    evaluator, fitters, lambdas = _plan(problem, page, lab_input["noise"])
    slot, key = (
        page.replace("frontier", "path"),
        (lab_input.fingerprint(C=1.0), lab_input["noise"] if page == "noise" else 0),
    )
    swept = yield from lab_input.cached(slot, key, lambda: _sweep_lambda(evaluator, fitters, lambdas))
    wanted = problem.lam * lab_input["factor"]
    lam = float(np.clip(wanted, lambdas[-1] / _REACH, lambdas[0] * _REACH))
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
        note=("" if lam == wanted else f" λ is limited to {format_number(lam, 3)} here.") + _note(problem, page),
        is_subsample=problem.is_subsample,
        base=problem.lam,
        C=c_to_lambda(lam, len(problem.document)),
        scaled=problem.scaled or page == "noise",
    )


def _note(problem: RegularisedProblem, page: str) -> str:
    """How the lab's models differ from what the user might assume."""
    settings = problem.document.settings
    note = " λ and the penalty refer to the scaled features." if problem.scaled else ""
    if page == "noise":
        note = " Both are linear in the standardised features, and are drawn where the noise is 0."
    if not settings.loss_function.has_svm_dual:
        note += f" This lab always uses the {HINGE.form(problem.task).title.lower()} loss."
    if settings.hard:
        note += " This lab always uses a soft margin."
    if settings.class_weight is not None and problem.task.is_classification:
        note += " The loss includes the class weights."
    return note + threshold_note(settings) + problem.sample_note


LAB = Lab(
    name="path",
    title="The λ path",
    group="Regularisation",
    order=32,
    summary="λ trades the training loss against the penalty: too little overfits, too much underfits.",
    formula=r"\min_{w,b}\ \frac1m\sum_{i=1}^m\ell(y_i,f(x_i))+\lambda\|w\|^2,\qquad\lambda=1/(2Cm)",
    compute=compute,
    example=lambda: from_example("moons", 60, 0.45, seed=22, gamma=0.5, C=0.5),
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
                "balls": "The L1 and L2 balls",
                "noise": "L2 and L1 on noise features",
                "expansion": "L2 and L1 on the expansion",
            },
        ),
        Parameter(
            "radius",
            "Radius t",
            "The radius of both balls, for the weights of standardised features.",
            "number",
            0.7,
            low=1e-3,
            high=1e3,
            slider=(0.1, 4),
            logarithmic=True,
        ),
        Parameter(
            "noise", "Noise features", "How many features of pure noise to add.", "integer", 30, 1, 200, slider=(1, 100)
        ),
    ),
    sequence_option="factor",
    follows_view=True,
)
