"""One kernel and one λ under every loss."""

from dataclasses import replace

import numpy as np

from ...base.arrays import Floats
from ...base.parameters import Parameter
from ...document.create import from_example, suits_equal_axes
from ...document.document import Document
from ...losses import LOSSES, Loss, losses_for
from ...losses.hinge import HINGE
from ...runtime.work import Work, run_as_part
from ...scene.field import Viewport
from ...solvers import Problem
from ...svm.fit import Fit
from ...svm.validation import prediction_error
from ..common.model_picture import render_model
from ..lab import Lab, LabInput, LabResult
from .losses_result import LossesResult, LossFit
from .problem import RegularisedProblem

_MAX_POINTS = 400
_OVERVIEW_SPAN = -6.0, 2.5  # of the margin y f


def _loss_at(loss: Loss, places: Floats, binary: Problem) -> Floats:
    y, f = (np.ones(len(places)), places) if binary.task.is_classification else (places, np.zeros(len(places)))
    with np.errstate(over="ignore"):
        return np.minimum(loss.form(binary.task).value(y, f, binary.epsilon), 1e300)


def _curve(loss: Loss, span: tuple[float, float], binary: Problem) -> Floats:
    kinks = [0.0, 1.0] if binary.task.is_classification else [-binary.epsilon, binary.epsilon]
    places = np.union1d(np.linspace(*span, 240), np.clip(kinks, *span))
    return np.column_stack([places, _loss_at(loss, places, binary)])


def _places(fit: Fit) -> Floats:
    binary, f = fit.binary_fits[0].problem, fit.decision_values[:, 0]
    return binary.y * f if binary.task.is_classification else binary.y - f


def _shared_span(fits: dict[str, Fit], problem: RegularisedProblem) -> tuple[float, float]:
    """A range of places that holds every point of every penalised fit. The perceptron's margins have no scale."""
    places = np.concatenate([_places(fit) for name, fit in fits.items() if LOSSES[name].penalised])
    if problem.task.is_classification:
        return min(-0.5, float(places.min())) - 0.3, max(1.5, float(places.max())) + 0.3
    reach = 1.08 * max(float(np.abs(places).max()), 2 * problem.settings.epsilon) or 1.0
    return -reach, reach


def _describe_fit(
    fit: Fit, loss: Loss, problem: RegularisedProblem, view: Viewport, span: tuple[float, float]
) -> Work[LossFit]:
    picture = yield from render_model(fit.model, problem.document, view)
    binary, coef, places = fit.binary_fits[0].problem, fit.binary_fits[0].solution.coef, _places(fit)
    form, test = loss.form(problem.task), problem.document.test_sample()
    unit = float(_loss_at(loss, np.zeros(1), binary)[0]) or 1.0
    overview = _curve(loss, span if problem.task.is_regression else _OVERVIEW_SPAN, binary) / (1.0, unit)
    return LossFit(
        name=loss.name,
        title=form.title,
        method=form.method,
        picture=picture,
        places=places,
        losses=binary.losses(fit.decision_values[:, 0]),
        curve=_curve(loss, (min(span[0], places.min()), max(span[1], places.max())), binary),
        overview=overview,
        unit=unit,
        bounds_zero_one=bool((overview[:, 1] >= (overview[:, 0] <= 0)).all()),
        coef=coef,
        alphas=coef if problem.task.is_regression else coef * binary.y,
        bias=float(fit.model.user_bias[0]),
        converged=fit.model.outcome.converged,
        gap=fit.model.outcome.gap,
        training_error=prediction_error(fit.model, fit.sample, fit.decision_values),
        test_error=None if test is None else prediction_error(fit.model, test.rows(np.arange(min(len(test.y), 5000)))),
    )


def _compare_losses(lab_input: LabInput) -> Work[LossesResult]:
    problem = RegularisedProblem.of(lab_input, _MAX_POINTS)
    problem.definite_setup()
    equal, losses, fits = suits_equal_axes(problem.document), losses_for(problem.task), {}
    for index, loss in enumerate(losses):
        work = problem.fit_model(lab_input, loss.name, loss=loss.name)
        fits[loss.name] = yield from run_as_part(work, index, len(losses))
    places, span = _places(fits[HINGE.name]), _shared_span(fits, problem)
    worst = int(np.abs(places).argmax() if problem.task.is_regression else places.argmin())
    view, loss_fits = Viewport.around(problem.points, 280, 260, equal), {}
    for loss in losses:
        loss_fits[loss.name] = yield from _describe_fit(fits[loss.name], loss, problem, view, span)
    adopted, binary = loss_fits[problem.settings.loss], fits[HINGE.name].binary_fits[0].problem
    means = {
        each.scaled_title: float(_loss_at(LOSSES[name], adopted.places, binary).mean()) / each.unit
        for name, each in loss_fits.items()
        if each.bounds_zero_one
    }
    return LossesResult(
        task=problem.task,
        lam=problem.lam,
        view=view,
        equal_axes=equal,
        points=problem.points,
        labels=problem.labels,
        rows=problem.rows,
        worst=worst,
        loss_fits=tuple(loss_fits.values()),
        adopted=adopted,
        surrogate_means=means,
        scaled=problem.scaled,
        note=problem.note,
    )


def compute(lab_input: LabInput) -> Work[LabResult]:
    """Fit every loss with the document's kernel and λ."""
    result: LossesResult = yield from lab_input.cached(
        "result", lab_input.fingerprint(), lambda: _compare_losses(lab_input)
    )
    return replace(result, page=lab_input["page"])


def _example() -> Document:
    document = from_example("blobs", 40, 0.5, kernel="linear", C=1.0)
    stray = np.flatnonzero(document.labels == 0)[:1]
    return document.moved(stray, np.array([[3.0, 0.2]]))


LAB = Lab(
    name="losses",
    title="Losses",
    group="Regularisation",
    order=30,
    summary="The loss function sets the cost of each point's error, and so decides which model is fitted.",
    formula=r"\ell_{0\text{-}1}(z)\le\ell_{\text{hinge}}(z)=\max(0,\,1-z),\qquad z=y\,f(x)",
    window_options={"page": "losses"},
    compute=compute,
    example=_example,
    parameters=(
        Parameter(
            "page",
            "Show",
            "What to compare.",
            "choice",
            "fits",
            choices={
                "losses": "All the losses on one plot",
                "fits": "The fits, with rings for |α|",
                "curves": "The points on each loss",
                "coefficients": "The coefficients",
            },
        ),
    ),
)
