"""Signs that the settings do not suit the data, for the command line and the estimators, which have no picture.

Training does not look for them, so that a drag in the window does not pay for it, and model files do not store them.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

import numpy as np

from ..base.errors import Remedy
from ..base.formatting import format_number, format_percent
from ..base.wording import quote
from ..data.encoding import encoded_names
from ..kernels.supplied import GramMatrixKernel
from ..runtime.work import run_to_completion
from .automatic import automatic_settings, settings_from_target, target_spread
from .diagnosis import ONE_SIDED
from .fit import Fit
from .held_out import HeldOut, predict_rows
from .metrics import mean, recall
from .model import Notice, NoticeKind

_DWARFED, _DWARFED_SHARE, _NEGLIGIBLE = 1 / 20, 1 / 5, 1 / 1000  # ranges are relative to the widest
_FEWEST_ROWS = 10  # with fewer, in all or in a class, a score says little
_DEGENERATE = (NoticeKind.FLAT, NoticeKind.ONE_SIDED, NoticeKind.SCALING)


class AdviceKind(Enum):
    """What is wrong."""

    NOTICE = auto()  # one of the model's own notices, whose text has the remedy
    UNLIKE_RANGES = auto()
    SMALL_COST = auto()
    BASELINE = auto()
    MISSED_CLASS = auto()


@dataclass(frozen=True)
class Advice:
    """A finding, and the settings that would probably mend it. Without any, the remedy is to search for them."""

    kind: AdviceKind
    text: str
    settings: Mapping[str, Any] = field(default_factory=dict)


def advise(fit: Fit, held_out: HeldOut | None = None) -> list[Advice]:
    """The model's notices, and what else is wrong. The fit is judged on `held_out`, or else on its training rows."""
    outcome = fit.model.outcome
    found = [Advice(AdviceKind.NOTICE, notice.text) for notice in outcome.notices if notice.kind not in _DEGENERATE]
    found += _continuous_target(fit)
    if degenerate := next((notice for notice in outcome.notices if notice.kind in _DEGENERATE), None):
        poor: Advice | None = _degenerate(fit, degenerate)
    elif outcome.notice(NoticeKind.UNCONVERGED) or np.count_nonzero(fit.sample.present) < _FEWEST_ROWS:
        poor = None
    elif fit.model.task.is_novelty:
        poor = _memorised(fit)
    else:
        poor = _small_cost(fit) or _poor_score(fit, held_out) or _memorised(fit)
    return found + [advice for advice in (_unlike_ranges(fit), poor) if advice]


def _continuous_target(fit: Fit) -> list[Advice]:
    """Several fractions as labels, or numbers that hardly recur, are probably measurements."""
    classes, rows = fit.model.classes, len(fit.sample.y)
    if len(classes) <= 2 or any(isinstance(label, str) for label in classes):
        return []
    fractions = [label for label in classes if isinstance(label, float) and not label.is_integer()]
    if not fractions and not 2 * len(classes) > rows > 2 * _FEWEST_ROWS:
        return []
    text = (
        f"The target looks continuous: it has {len(classes)} different values in {rows:,} rows, such as "
        f"{(fractions or classes)[0]:g}, and each became a class. To predict a number, use regression."
    )
    return [Advice(AdviceKind.NOTICE, text)]


def _unlike_ranges(fit: Fit) -> Advice | None:
    """A few narrow features are usual, such as the corner pixels of an image, and scaling them up does harm."""
    if fit.model.settings.scale != "none":
        return None
    X = fit.sample.without_absent_rows().X
    X = np.asfortranarray(X) if X.shape[1] < 8 else X  # numpy is slow along short rows
    ranges = X.max(axis=0) - X.min(axis=0)
    if ranges.min() >= _DWARFED * ranges.max():
        return None
    varying = np.flatnonzero(ranges)
    relative = ranges[varying] / ranges.max()
    if np.mean(relative < _DWARFED) < _DWARFED_SHARE and relative.min() > _NEGLIGIBLE:
        return None
    names, wide, narrow = encoded_names(fit.model.features), int(ranges.argmax()), int(varying[relative.argmin()])
    text = (
        f"The features are not scaled, and their ranges are unlike: {quote(names[wide])} spans "
        f"{format_number(ranges[wide])} and {quote(names[narrow])} only {format_number(ranges[narrow])}, "
        "so the widest dominate the model."
    )
    return Advice(AdviceKind.UNLIKE_RANGES, text, {"scale": "standard"})


def _degenerate(fit: Fit, notice: Notice) -> Advice:
    if notice.kind is NoticeKind.ONE_SIDED:
        return _baseline_advice(fit, ONE_SIDED)
    if notice.remedy is not Remedy.RAISE_NU and (settings := _automatic_remedy(fit)):
        return Advice(AdviceKind.BASELINE, notice.text, settings)
    return Advice(AdviceKind.NOTICE, notice.text)


def _small_cost(fit: Fit) -> Advice | None:
    settings, y, weights = fit.model.settings, fit.sample.y, fit.sample.weights
    if settings.task.is_classification or not settings.loss_function.has_svm_dual:
        return None
    suitable, f, spread = settings_from_target(fit.sample), fit.decision_values[:, 0], target_spread(fit.sample)
    f = f - mean(f, weights)
    variance, covariance = mean(f * f, weights), mean(f * (y - mean(y, weights)), weights)
    # Where C is what holds f back, a multiple of f would fit the target better than f does.
    shrunk = variance < spread**2 / 4 and covariance >= 1.5 * variance
    if not shrunk or suitable["C"] < 5 * settings.C:
        return None
    text = (
        f"The fitted function is nearly flat, because C = {format_number(settings.C)} is small for a target with a "
        f"standard deviation of {format_number(spread, 3)}."
    )
    remedy = {"C": suitable["C"]} | ({"epsilon": suitable["epsilon"]} if settings.uses_epsilon else {})
    return Advice(AdviceKind.SMALL_COST, text, remedy)


def _poor_score(fit: Fit, held_out: HeldOut | None) -> Advice | None:
    if held_out is None and _every_class_is_mostly_right(fit):
        return None
    rows = "training" if held_out is None else "cross-validated"
    scored = held_out or predict_rows(fit.model, fit.sample, fit.sample, run_to_completion(fit.deciding_values()))
    if fit.model.task.is_regression:
        error, baseline = scored.score("rmse"), target_spread(fit.sample)
        if not 0 < 0.995 * baseline <= error:
            return None
        comparison = f"RMSE is {format_number(error, 3)}, and predicting the mean gives {format_number(baseline, 3)}"
    else:
        counts = fit.sample.totals()
        accuracy, baseline = scored.score("accuracy"), float(counts.max() / counts.sum())
        # Class weights and a threshold may rightly give up accuracy for the recall of a small class.
        if accuracy > baseline or scored.score("balanced_accuracy") > 1 / len(counts) + 0.1:
            return _missed_class(fit, scored, rows)
        comparison = (
            f"accuracy is {format_percent(accuracy)}, and predicting the most frequent class gives "
            f"{format_percent(baseline)}"
        )
    return _baseline_advice(fit, f"The model is no better than the baseline: its {rows} {comparison}.")


def _every_class_is_mostly_right(fit: Fit) -> bool:
    """A quick proof from the solver's scores, since predicting with many classifiers takes as long as training."""
    if fit.model.task.is_regression or fit.model.threshold:
        return False
    wrong = np.zeros(len(fit.sample.y), dtype=bool)
    for binary in fit.binary_fits:
        assert binary.solution.scores is not None
        wrong[binary.rows[binary.problem.y * (binary.solution.scores + binary.solution.bias) <= 0]] = True
    totals = fit.sample.totals()
    if fit.sample.weights is None and 2 * np.count_nonzero(wrong) < totals.min():
        return True
    weights = None if fit.sample.weights is None else fit.sample.weights[wrong]
    return bool((np.bincount(fit.sample.y[wrong], weights, len(totals)) < totals / 2).all())


def _missed_class(fit: Fit, scored: HeldOut, rows: str) -> Advice | None:
    settings, counts = fit.model.settings, scored.confusion.sum(axis=1)
    recalls = np.where(counts >= _FEWEST_ROWS, recall(scored.confusion), 1.0)
    worst = int(recalls.argmin())
    if recalls[worst] > 0.5 or settings.threshold or settings.class_weight is not None:
        return None  # or the user has chosen which errors to accept
    missed = f"{counts[worst] - scored.confusion[worst, worst]:,} of the {counts[worst]:,} rows"
    text = (
        f"The model misses {missed if fit.sample.weights is None else 'at least half of the weight'} of class "
        f"{quote(str(scored.classes[worst]))}: its {rows} recall is {format_percent(recalls[worst])}."
    )
    return Advice(AdviceKind.MISSED_CLASS, text, _remedy(fit))


def _memorised(fit: Fit) -> Advice | None:
    """Where the Gram matrix is nearly diagonal, the training score is perfect and means nothing."""
    problem, solution = fit.binary_fits[0].problem, fit.binary_fits[0].solution
    rows = len(problem.y)
    if solution.scores is None or rows < 2 * _FEWEST_ROWS or np.count_nonzero(solution.coef) < 0.9 * rows:
        return None
    own = solution.coef * fit.model.kernel.diagonal(problem.X)
    if np.mean(np.abs(solution.scores - own) < 1e-3 * np.abs(own)) < 0.8:
        return None
    effect = "On new rows it will be no better than the baseline."
    if fit.model.task.is_novelty:
        effect = "Nearly every new row will be an outlier."
    text = (
        "The kernel is nearly zero between different points, so the model has only memorised its training rows. "
        f"{effect}"
    )
    return _baseline_advice(fit, text)


def _baseline_advice(fit: Fit, text: str) -> Advice:
    return Advice(AdviceKind.BASELINE, text, _remedy(fit))


def _remedy(fit: Fit) -> dict[str, Any]:
    settings = _automatic_remedy(fit)
    if settings or not fit.model.task.is_classification or fit.model.settings.class_weight is not None:
        return settings
    counts = fit.sample.totals()
    return {"class_weight": "balanced"} if counts.max() >= 2 * counts.min() else {}


def _automatic_remedy(fit: Fit) -> dict[str, Any]:
    """The automatic settings, where those in use are far from them."""
    settings = fit.model.settings
    if isinstance(fit.model.kernel, GramMatrixKernel):
        return {}  # there are no features to scale
    chosen = automatic_settings(fit.sample, settings, fixed=() if settings.scale == "none" else ("scale",))
    rescales = chosen.pop("scale", "none") != "none"
    far = {name: value for name, value in chosen.items() if not value / 10 < settings.value_of(name) < value * 10}
    if rescales:
        return {"scale": "standard"} | far | ({"gamma": chosen["gamma"]} if "gamma" in chosen else {})
    return far
