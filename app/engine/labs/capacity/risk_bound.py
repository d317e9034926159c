"""Structural risk minimisation over the degree of a polynomial."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.formatting import format_number, format_percent
from ...base.parameters import Parameter
from ...data.training_set import TrainingSet
from ...document.create import from_example
from ...runtime.work import Progress, Work, run_as_part
from ...scene.field import Regions
from ...scene.readout import Reading
from ...svm.model import Model
from ...svm.settings import Settings
from ...svm.train import train_stepwise
from ...svm.validation import prediction_error
from ..common.model_picture import render_regions
from ..lab import Lab, LabInput, LabResult
from ..variants import Variant
from .inputs import exact_fingerprint, plane_positions
from .risk_samples import MAX_POINTS, RiskSampler
from .vc_theory import DEFAULT_ETA, confidence, polynomial_vc

DEGREES = np.arange(1, 11)
_C = 1000.0
_CHUNK = 2000


@dataclass(frozen=True, eq=False, kw_only=True)
class RiskBoundResult(LabResult):
    """The empirical risk, the bound and the test error of each degree so far."""

    size: int
    eta: float
    vc: list[int]
    empirical: Floats  # for each degree so far
    true: Floats  # the error on the test points, which estimates the true risk
    judged_on: str
    test_size: int
    generated: bool
    held_out: bool
    edited: bool  # the training points are not a sample of the distribution that tests them
    intervals: Floats  # a 95% confidence interval for each true risk
    caveat: str
    requested_degree: int | None
    regions: Regions | None = None
    points: Floats | None = None  # the training sample's places, where it is not just the canvas's points
    labels: Ints | None = None
    draws: Floats | None = None  # rows of (the one model's empirical risk, a refit's empirical risk, its true risk)

    @property
    def degrees(self) -> Ints:
        return DEGREES[: len(self.empirical)]

    @property
    def confidence(self) -> Floats:
        return np.array([confidence(h, self.size, self.eta) for h in self.vc[: len(self.empirical)]])

    @property
    def bound(self) -> Floats:
        return self.empirical + self.confidence

    @property
    def choice(self) -> int | None:
        return int(self.bound.argmin()) + 1 if np.isfinite(self.bound).any() else None

    @property
    def best(self) -> int:
        return int(self.true.argmin()) + 1

    @property
    def best_degrees(self) -> Ints:
        """All that tie for the least test error."""
        return np.flatnonzero(self.true == self.true.min()) + 1

    @property
    def error_name(self) -> str:
        return "held-out error" if self.held_out else "test error"

    @property
    def risk_name(self) -> str:
        """Only the generator gives enough test points for their error to stand for the true risk."""
        return "True risk (estimate)" if self.generated else self.error_name.capitalize()

    @property
    def degree(self) -> int:
        """The degree that is drawn and resampled."""
        return min(self.requested_degree or self.choice or 1, len(self.empirical))

    @property
    def violations(self) -> int:
        assert self.draws is not None
        return int(np.count_nonzero(self.draws[:, 2] > self.draws[:, 1] + self.confidence[self.degree - 1]))

    def numbers(self) -> dict[str, Any]:
        numbers = {
            "N": self.size,
            "degrees": self.degrees,
            "h": [float(h) if h > 2**53 else h for h in self.vc],
            "empirical_risk": self.empirical,
            "confidence": self.confidence,
            "bound": self.bound,
            "vacuous": self.bound >= 1,
            "true_risk": self.true,
            "true_risk_interval": self.intervals,
            "judged_on": self.judged_on,
            "chosen_degree": self.choice,
            "best_degree": self.best,
        }
        if self.draws is None:
            return numbers
        names = ("fixed_empirical_risk", "refitted_empirical_risk", "refitted_true_risk")
        return numbers | dict(zip(names, self.draws.T, strict=True)) | {"violations": self.violations}

    def readings(self) -> list[Reading]:
        at = self.degree - 1
        parts = round(self.empirical[at], 2), round(self.confidence[at], 2)
        adds_up = f"{sum(parts):.2f}" == f"{self.bound[at]:.2f}"
        terms = f"{parts[0]:.2f} + {parts[1]:.2f} {'=' if adds_up else '≈'} {self.bound[at]:.2f}"
        terms = "none: h > N" if self.vc[at] > self.size else f"{terms}, vacuous" if self.bound[at] >= 1 else terms
        error = f"{self.true[at]:.3f}"
        if not self.generated:
            error = f"{round(self.true[at] * self.test_size):,} of {self.test_size:,}"
        rows = [
            Reading("N", f"{self.size:,}", "The number of training points."),
            Reading(
                f"Bound: degree {self.degree}, h = {format_number(self.vc[at])}",
                terms,
                "Empirical risk + confidence term.",
            ),
            Reading(self.risk_name, error, f"The error of degree {self.degree} on {self.judged_on}.", curve="true"),
        ]
        if self.draws is not None:
            exceeded = f"in {self.violations} of {len(self.draws):,} samples"
            return [
                *rows,
                Reading(
                    "Bound exceeded",
                    "no bound" if self.vc[at] > self.size else exceeded,
                    f"By the error on {self.judged_on}. The true risk may exceed it with probability η.",
                ),
            ]
        tied = self.best_degrees.tolist()
        best = f"Degree{'s' if len(tied) > 1 else ''} {', '.join(map(str, tied))}"
        return [
            *rows,
            Reading(
                f"Lowest {self.error_name}",
                f"{len(tied)} degrees tie" if len(tied) > 3 else best,
                f"On {self.judged_on}.",
                curve="true",
            ),
        ]

    def conclusion(self) -> str:
        if self.draws is not None and len(self.draws):
            return self._resampling_conclusion(*self.draws.mean(axis=0).tolist())
        if self.choice is None or self.bound.min() >= 1:
            verdict = "Every bound is vacuous: it says only that the risk is at most 1."
        elif self.edited:
            verdict = "The edited points are not a random sample of the example, so the bounds need not hold."
        else:
            least = self.bound[self.choice - 1]
            verdict = (
                f"Each bound holds with probability at least {format_number(1 - self.eta)}. The lowest is {least:.2f}, "
                f"at degree {self.choice}"
                f"{', no better than guessing' if least >= 0.5 else ''}."
            )
        estimate = f"The true risk is estimated on {self.judged_on}."
        if not self.generated:
            low, high = self.intervals[self.degree - 1]
            estimate = f"From {self.judged_on}, the true risk is between {low:.2f} and {high:.2f} (95% confidence)."
        return f"{verdict} {estimate} {self.caveat}".strip()

    def _resampling_conclusion(self, fixed: float, empirical: float, tested: float) -> str:
        refits = (
            f"A model fitted to each sample averages {format_percent(empirical)} on it and {format_percent(tested)} on"
        )
        if not self.generated:
            return (
                f"{refits} {self.judged_on}. Samples are drawn from your points with replacement, so they only "
                "imitate new samples and do not test the bound."
            )
        optimism = " The bound allows for that optimistic bias." if empirical < tested else ""
        return (
            f"One fixed model's error averages {format_percent(fixed)} on new samples. {refits} test points.{optimism}"
        )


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
