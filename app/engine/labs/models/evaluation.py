"""How good the model is, judged on rows that it was not trained on."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ...base.errors import SvmLabError
from ...base.parameters import Parameter
from ...base.wording import format_list, quote
from ...data.encoding import encoded_names
from ...data.scaling import column_variances
from ...document.create import from_example
from ...document.document import Document
from ...runtime.work import Work, WorkRunner, run_as_part
from ...svm.held_out import METRICS, HeldOut, default_metric, predict_rows
from ...svm.held_out_split import Split
from ...svm.importance import permutation_importance
from ...svm.model import Model, require_finite
from ...svm.train import train_stepwise
from ...svm.validation import DEFAULT_FOLDS, TooFewRowsError, run_cross_validation
from ..lab import Lab, LabInput, LabResult, UnsuitablePoints
from ..variants import Variant
from .evaluation_classes import ClassCurves, ClassEvaluation, all_curves, default_positive
from .evaluation_result import EvaluationResult, LinearWeights, RegressionEvaluation

SOURCE = Parameter(
    name="source",
    title="Score on",
    help="The rows to score on. Automatic takes a test set that you opened, and otherwise cross-validates.",
    kind="choice",
    default="auto",
    choices={"auto": "Automatic", "folds": "Cross-validation", "test": "Test set"},
)
POSITIVE = Parameter("positive", "Positive class", "The class to detect. All the others are negative.", "text", "")


@dataclass(frozen=True, eq=False)
class _Predictions:
    """Held-out predictions at a threshold of 0, and each model that made some of them, with its rows."""

    held_out: HeldOut
    parts: list[tuple[Model, Split]]

    @cached_property
    def curves(self) -> dict[int, ClassCurves]:
        return all_curves(self.held_out)

    @cached_property
    def adopted_curves(self) -> dict[int, ClassCurves]:
        adopted = self.held_out.of_adopted_settings()
        return self.curves if adopted is self.held_out else all_curves(adopted)


def has_test_rows(document: Document) -> bool:
    """Whether it has a test set, or can draw one from the distribution of its example."""
    return bool(len(document.scored_test_rows)) or (document.test is None and document.generate_test_set(2) is not None)


def trained_class_names(document: Document) -> list[str]:
    return [
        str(document.classes[label])
        for label in np.flatnonzero(np.bincount(document.labels, document.weights)).tolist()
    ]


def _uses_test_set(lab_input: LabInput) -> bool:
    document, source = lab_input.document, lab_input["source"]
    if document.loaded is not None and not len(document.scored_test_rows):
        raise UnsuitablePoints(
            "A saved model holds only its support vectors, so it cannot be cross-validated. Open a test set for it."
        )
    if document.loaded is not None or source == SOURCE.default:
        return bool(len(document.scored_test_rows))
    if source == "test" and not has_test_rows(document):
        raise SvmLabError("There is no test set. Open one, or score by cross-validation.")
    return bool(source == "test")


def _cross_validate(document: Document, folds: int) -> Work[_Predictions]:
    try:
        work = run_cross_validation(document.sample, document.settings.without_threshold, document.tuned, folds)
        done = yield from run_as_part(work, 0, 1)
    except TooFewRowsError as error:
        raise UnsuitablePoints(str(error)) from error
    return _Predictions(done.held_out, [(fold.fit.model, fold.split) for fold in done.fits])


def _predict_test_set(document: Document, model: Model) -> Work[_Predictions]:
    training, test = document.sample, document.test_sample()
    assert test is not None
    if document.loaded is not None:
        # Its support vectors say nothing of the commonest class or the mean, so the baseline takes the test set's.
        known = test.rows(test.y >= 0) if test.task.is_classification else test
        training = known if len(known.y) else training
        if document.test is not None and document.test.extra is not None:
            test = replace(test, X=np.hstack([test.X, document.test.extra[document.scored_test_rows]]))
    values = require_finite((yield from model.evaluate_stepwise(test.X)))
    split = Split(training, test, np.arange(len(test.y)), tuple(range(len(model.features))))
    return _Predictions(predict_rows(model, training, test, values), [(model, split)])


def _whole_model(lab_input: LabInput, key: Any) -> Work[Model]:
    """The model of all the rows, at a threshold of 0."""
    document = lab_input.document
    if document.loaded is not None:
        return document.loaded.with_threshold(0.0)
    settings, previous = document.settings.changed(probability=False, threshold=0.0), lab_input.last_cached("fit")
    fit = yield from lab_input.cached(
        "fit", key, lambda: run_as_part(train_stepwise(document.sample, settings, previous), 0, 1)
    )
    model: Model = fit.model
    return model


def _positive_class(lab_input: LabInput, held_out: HeldOut) -> int:
    names = {str(held_out.classes[label]): label for label in held_out.trained.tolist()}
    if not (wanted := lab_input["positive"]):
        return default_positive(held_out, lab_input.document.sample.totals())
    if wanted not in names:
        raise SvmLabError(f"There is no class {quote(wanted)} to take as positive. Choose from {format_list(names)}.")
    return int(names[wanted])


def _linear_weights(document: Document, model: Model, result: EvaluationResult) -> LinearWeights | None:
    if (weights := model.user_weights) is None:
        return None
    shown = weights[0]
    if isinstance(result, ClassEvaluation) and not result.held_out.is_binary:
        sides = model.code[:, model.classes.index(document.classes[result.positive])]
        sides = np.maximum(sides, 0) if model.settings.multiclass == "ovr" else sides
        shown = sides @ weights / np.abs(sides).sum()
    names, deviations = (
        encoded_names(model.features),
        np.sqrt(column_variances(document.sample.X, document.sample_weights)),
    )
    return LinearWeights(names=names, of_classifiers=weights, shown=shown, deviations=deviations)


def _result(lab_input: LabInput, predictions: _Predictions, tested: bool) -> EvaluationResult:
    document, held_out = lab_input.document, predictions.held_out
    common: dict[str, Any] = {
        "ids": None if tested else document.ids,
        "test_rows": document.scored_test_rows if tested and document.test is not None else None,
        "target": document.target_name,
        "columns": [feature.name for feature in document.sample.features],
    }
    if held_out.task.is_regression:
        return RegressionEvaluation(held_out=held_out, **common)
    threshold, of_adopted = document.settings.threshold, held_out.of_adopted_settings()
    adopted = ClassEvaluation(
        held_out=of_adopted.at_threshold(threshold),
        positive=_positive_class(lab_input, held_out),
        threshold=threshold,
        curves=predictions.adopted_curves,
        nested_auc=held_out.auc if threshold and of_adopted is not held_out else None,
        is_threshold_stale=document.has_stale_threshold,
        **common,
    )
    if threshold or of_adopted is held_out:
        return adopted
    return replace(adopted, held_out=held_out, curves=predictions.curves, adopted=adopted)


def compute(lab_input: LabInput) -> Work[LabResult]:
    """Predict the held-out rows. A change of the threshold alone trains nothing."""
    document, tested = lab_input.document, _uses_test_set(lab_input)
    if document.settings.task.is_classification and document.loaded is None:
        lab_input.require_classes(2)
    lab_input.require_points(1)
    problem = lab_input.fingerprint(threshold=0.0, probability=False), document.inputs, document.loaded is None
    model = (yield from _whole_model(lab_input, problem)) if tested or document.settings.has_linear_kernel else None
    key = problem, document.tuned, None if tested else lab_input["folds"]

    def predict() -> Work[_Predictions]:
        if tested and model is not None:
            return _predict_test_set(document, model)
        return _cross_validate(document, lab_input["folds"])

    predictions: _Predictions = yield from lab_input.cached("predictions", key, predict)
    result = _result(lab_input, predictions, tested)
    if model is not None:
        result = replace(result, weights=_linear_weights(document, model, result))
    if not lab_input["importance"]:
        return result

    # The AUC does not depend on the threshold, and it varies less from one shuffle to the next than an accuracy.
    held_out = predictions.held_out
    ranked = held_out.is_binary and bool(predictions.curves)
    metric = METRICS["auc"] if ranked else default_metric(held_out.task, held_out.truth, held_out.weights)
    shuffling = permutation_importance(predictions.parts, len(result.columns), metric, document.settings.random_state)
    for progress in (runner := WorkRunner(lab_input.cached("importance", key, lambda: shuffling))):
        yield replace(progress, preview=lambda: result)
    return replace(result, importance=runner.result)


LAB = Lab(
    name="evaluation",
    title="Evaluation",
    group="Models",
    order=0,
    summary="How well the model predicts rows that it was not trained on.",
    formula=r"\text{recall} = \frac{TP}{TP + FN} \qquad \text{precision} = \frac{TP}{TP + FP}",
    compute=compute,
    example=lambda: from_example("moons", 200, 0.6, gamma=1.0, C=1.0),
    takes=(Variant.NU, Variant.WEIGHTS),
    takes_saved_model=True,
    parameters=(
        SOURCE,
        Parameter("folds", "Folds", "The folds of cross-validation.", "integer", DEFAULT_FOLDS, 2, 20, slider=(2, 10)),
        POSITIVE,
        Parameter("importance", "Importance", "Compute each column's permutation importance.", "switch", False),
    ),
)
