"""Structural risk minimisation over the degree of a polynomial."""

from dataclasses import replace

import numpy as np

from ...base.arrays import Floats
from ...base.parameters import Parameter
from ...data.training_set import TrainingSet
from ...document.create import from_example
from ...runtime.work import Progress, Work, run_as_part
from ...svm.model import Model
from ...svm.settings import Settings
from ...svm.train import train_stepwise
from ...svm.validation import prediction_error
from ..common.model_picture import render_regions
from ..lab import Lab, LabInput, LabResult
from ..variants import Variant
from .inputs import exact_fingerprint, plane_positions
from .risk_bound_result import DEGREES, RiskBoundResult
from .risk_samples import MAX_POINTS, RiskSampler
from .vc_theory import DEFAULT_ETA, polynomial_vc

_C = 1000.0
_CHUNK = 2000


def _fit_polynomial(sample: TrainingSet, degree: int) -> Work[Model]:
    """Fit with a large C, for nearly the least empirical risk. The bound holds for whichever polynomial comes out."""
    settings = Settings(kernel="poly", degree=degree, gamma=2 / sample.X.shape[1], coef0=1.0, C=_C, scale="minmax")
    fit = yield from run_as_part(train_stepwise(replace(sample, scaling=None), settings), 0, 1)
    return fit.model


def _risk(model: Model, sample: TrainingSet) -> Work[float]:
    values = []
    for first in range(0, len(sample.y), _CHUNK):
        values.append(model.decision_values(sample.X[first : first + _CHUNK]))
        yield Progress()
    return prediction_error(model, sample, np.concatenate(values))


def _fit_and_test(sampler: RiskSampler, sample: TrainingSet, degree: int) -> Work[tuple[Model, float, float]]:
    """Return the model, its empirical risk and its test error."""
    model = yield from _fit_polynomial(sample, degree)
    return model, (yield from _risk(model, sample)), (yield from _risk(model, sampler.test_set))


def _resample_risks(sampler: RiskSampler, model: Model, size: int, draw: int) -> Work[tuple[float, float, float]]:
    """Return one row of `RiskBoundResult.draws`."""
    again, unseen = sampler.resample(size, draw)
    if np.ptp(again.y) == 0:  # the fit is a constant
        empirical, true = 0.0, float(np.mean(sampler.test_set.y != again.y[0]))
    else:
        _, empirical, true = yield from _fit_and_test(sampler, again, model.settings.degree)
    return (yield from _risk(model, unseen)), empirical, true


def _intervals(errors: Floats, size: int) -> Floats:
    """The exact (Clopper-Pearson) 95% confidence interval for each error rate that was measured on `size` points."""
    from scipy.special import betaincinv

    wrong = np.round(errors * size)
    low = np.where(wrong > 0, betaincinv(np.maximum(wrong, 1), size - wrong + 1, 0.025), 0.0)
    high = np.where(wrong < size, betaincinv(wrong + 1, np.maximum(size - wrong, 1), 0.975), 1.0)
    return np.column_stack([low, high])


def _caveat(lab_input: LabInput, sampler: RiskSampler, size: int) -> str:
    if lab_input["N"] is not None and size < lab_input["N"]:
        return f"There are only {size:,} points to train on."
    if size > len(sampler.pool.y):
        return f"The generator adds {size - len(sampler.pool.y):,} points to yours."
    return f"This lab trains on {size:,} of your points." if size < len(sampler.pool.y) else ""


def compute(lab_input: LabInput) -> Work[LabResult]:
    """Fit each degree, and on the resampling page repeat one of them on new samples."""
    lab_input.require_classes(2, 2)
    document = lab_input.document
    cached = lab_input.remembered_dict("risks", (exact_fingerprint(lab_input), lab_input["N"]))
    if not cached:
        cached["source"] = RiskSampler(document)
    sampler: RiskSampler = cached["source"]
    sample = sampler.training_set(lab_input["N"])
    size, resamples = len(sample.y), lab_input["page"] == "resample"
    vc = [polynomial_vc(degree, sample.X.shape[1]) for degree in DEGREES.tolist()]

    def so_far() -> RiskBoundResult | None:
        risks = np.array([cached[degree][1:] for degree in DEGREES.tolist() if degree in cached])
        if not len(risks):
            return None
        return RiskBoundResult(
            size=size,
            eta=lab_input["eta"],
            vc=vc,
            empirical=risks[:, 0],
            true=risks[:, 1],
            judged_on=sampler.judged_on,
            test_size=len(sampler.test_set.y),
            generated=sampler.generated,
            held_out=sampler.held_out,
            edited=sampler.edited,
            intervals=_intervals(risks[:, 1], len(sampler.test_set.y)),
            caveat=_caveat(lab_input, sampler, size),
            requested_degree=lab_input["degree"],
        )

    for degree in DEGREES.tolist():
        if degree not in cached:
            work = _fit_and_test(sampler, sample, degree)
            cached[degree] = yield from run_as_part(work, degree - 1, len(DEGREES), None if resamples else so_far)
    result = so_far()
    assert result is not None
    model = cached[result.degree][0]
    result = replace(result, regions=(yield from render_regions(model, document, lab_input.view)))
    if size != len(document) and document.axis_levels is None:
        result = replace(result, points=plane_positions(document, sample.X), labels=sample.y)
    if not resamples:
        return result

    draws = cached.setdefault(("draws", result.degree), [])

    def drawn() -> RiskBoundResult:
        return replace(result, draws=np.array(draws[: lab_input["draws"]]).reshape(-1, 3))

    for draw in range(len(draws), lab_input["draws"]):
        draws.append(
            (yield from run_as_part(_resample_risks(sampler, model, size, draw), draw, lab_input["draws"], drawn))
        )
    return drawn()


LAB = Lab(
    name="risk-bound",
    title="Risk bound",
    group="Capacity",
    order=22,
    summary="Capacity lowers the empirical risk but raises the confidence term. Minimise their sum.",
    formula=r"R\le R_{\text{emp}}+\sqrt{(h(\ln(2N/h)+1)-\ln(\eta/4))/N}\quad\text{with probability}\ge1-\eta",
    compute=compute,
    takes=(Variant.NU,),  # it trains classifiers of its own
    example=lambda: from_example("circles", 140, 0.32),
    parameters=(
        Parameter(
            "N",
            "N",
            "The number of training points. Left empty, it is the canvas's, less any that are held out.",
            "integer",
            None,
            4,
            MAX_POINTS,
            slider=(10, 2000),
            logarithmic=True,
        ),
        Parameter(
            "eta",
            "η",
            "The bound holds with probability at least 1 − η.",
            "number",
            DEFAULT_ETA,
            high=1,
            positive=True,
            slider=(1e-4, 1),
            logarithmic=True,
        ),
        Parameter(
            "page",
            "Show",
            "Compare the degrees, or repeat the experiment at one of them.",
            "choice",
            "degrees",
            choices={"degrees": "Risk by degree", "resample": "Many samples"},
        ),
        Parameter(
            "degree",
            "Degree",
            "The degree to draw and to resample. Left empty, it is the one with the lowest bound.",
            "integer",
            None,
            1,
            len(DEGREES),
            slider=(1, len(DEGREES)),
        ),
        Parameter(
            "draws",
            "Samples",
            "How many samples of N points to draw.",
            "integer",
            100,
            2,
            2000,
            slider=(10, 1000),
            logarithmic=True,
        ),
    ),
    follows_view=True,
)
