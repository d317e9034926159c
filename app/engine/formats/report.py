"""What a model's report says. `ui/export/report.py` sets it as a web page, with the figures."""

from dataclasses import dataclass, fields
from pathlib import Path

from ..base.errors import SvmLabError
from ..base.formatting import format_number, format_percent
from ..base.wording import format_count, format_list, quote
from ..data.generators import GENERATORS
from ..data.import_record import ImportRecord
from ..document.document import Document
from ..labs import LABS, run_lab
from ..labs.models.evaluation_result import EvaluationResult
from ..runtime.work import Work, run_as_part
from ..scene.builder import Scene, SceneBuilder, SceneRequest
from ..scene.field import Viewport
from ..scene.pinned import settings_in_use
from ..svm.advice import advise
from ..svm.held_out import METRICS, Source
from ..svm.verdict import describe_outcome
from .report_command import TrainCommand, train_command

EVALUATION = "evaluation"
_MOST_NAMES = 60
Row = tuple[str, ...]


@dataclass(frozen=True, eq=False, kw_only=True)
class Report:
    """The facts of a report as text, and the results that its figures are drawn from."""

    title: str
    scene: Scene
    data: list[Row]
    import_notes: tuple[str, ...]
    settings: list[Row]
    training: list[Row]
    evaluation: EvaluationResult | None
    scores: list[Row]  # a metric, the model's held-out score, and the baseline's
    score_note: str  # on which rows the scores are measured, or why there are none
    warnings: list[str]
    command: TrainCommand


def make_report(document: Document, path: Path | None) -> Work[Report]:
    """Train and evaluate the document's model. `path` is the file that the document came from or was saved to."""
    training_work = SceneBuilder().build_calibrated(SceneRequest(document, Viewport(), quick=True))
    scene = yield from run_as_part(training_work, 0, 3)
    if scene.fit is None:
        raise SvmLabError(f"There is no model to report on. {scene.message}")
    evaluation, score_note = yield from run_as_part(_evaluate(document), 1, 3)
    fit, held_out, record = scene.fit, None if evaluation is None else evaluation.held_out, document.source.record
    of_test_set = () if scene.score is None else scene.score.readings
    training: list[Row] = [(reading.name, reading.value) for reading in scene.readings if reading not in of_test_set]
    if document.loaded is None:
        training.append(("Result", describe_outcome(fit.model)))
        warnings = [advice.text for advice in advise(fit, held_out)]
    else:
        warnings = [notice.text for notice in fit.model.outcome.notices]
    if evaluation is not None and evaluation.caveat():
        warnings.append(evaluation.caveat())
    name = record.file if record is not None and record.file else "" if path is None else path.name
    return Report(
        title=f"Model report: {name}" if name else "Model report",
        scene=scene,
        data=[("Source", _source(document, path)), *_shape(document), *_reading_options(record)],
        import_notes=() if record is None else record.notes,
        settings=list(settings_in_use(document).items()),
        training=training,
        evaluation=evaluation,
        scores=[] if evaluation is None else _scores(evaluation),
        score_note=score_note,
        warnings=warnings,
        command=train_command(document, path),
    )


def _evaluate(document: Document) -> Work[tuple[EvaluationResult | None, str]]:
    if document.settings.task.is_novelty:
        return None, "There are no held-out scores, since novelty detection has no labels to compare with."
    try:
        result = yield from run_lab(EVALUATION, document, LABS[EVALUATION].options({}), Viewport())
    except SvmLabError as error:
        return None, f"There are no held-out scores. {error}"
    assert isinstance(result, EvaluationResult)
    held_out, rows = result.held_out, format_count(len(result.held_out.truth), "row")
    if held_out.source is Source.TEST_SET and document.test is not None:
        note = f"Measured on the {rows} of the test set {quote(document.test.name)}."
    else:
        note = f"Measured by {held_out.method} of {rows}, each predicted by a model that was not trained on it."
    if held_out.weights is not None:
        note += " Each row counts as often as its weight says."
    baseline = "the mean" if held_out.task.is_regression else "the most frequent class"
    nested = held_out.caveat if held_out.source is Source.NESTED else ""
    return result, f"{note} {nested} The baseline always predicts {baseline}.".replace("  ", " ")


def _scores(evaluation: EvaluationResult) -> list[Row]:
    baseline = evaluation.held_out.of_baseline()
    of_baseline = {
        metric.heading: metric.format(baseline.score(name))
        for name, metric in METRICS.items()
        if metric.task is baseline.task
    }
    return [(reading.name, reading.value, of_baseline.get(reading.name, "")) for reading in evaluation.readings()]


def _source(document: Document, path: Path | None) -> str:
    record, origin = document.source.record, document.origin
    if record is not None:
        name = record.file or "A pasted table"
        return name if record.rows == len(document) else f"{name}, from which {record.rows:,} rows were imported"
    if document.loaded is not None:
        return "A model that was trained elsewhere" if path is None else f"The saved model in {path.name}"
    if origin is not None:
        title, noise = GENERATORS[origin.generator].title, format_number(origin.noise)
        return f"The example {quote(title)} ({origin.size:,} points, noise {noise}, seed {origin.seed}), with any edits"
    if path is not None:
        return path.name
    return "A table whose source is not recorded" if document.is_table else "Points drawn on the canvas"


def _shape(document: Document) -> list[Row]:
    sample, task = document.sample, document.settings.task
    used = [feature.name for feature in sample.features]
    rows: list[Row] = [("Rows", f"{len(document):,}"), (f"Features ({len(used):,})", _listed(used))]
    if not task.is_novelty:
        rows.append(("Target", document.target_name))
    if task.is_classification:
        counts = zip(document.classes, sample.totals().tolist(), strict=True)
        total = sample.total_weight
        shares = (
            f"{name}: {format_number(count, 6)} ({format_percent(count / total)})" for name, count in counts if count
        )
        rows.append(("Classes" if sample.weights is None else "Classes, by weight", "; ".join(shares)))
    if document.is_weighted:
        rows.append(("Weights", document.weight_column or "Given by hand"))
    taken = {*used, document.weight_column, None if task.is_novelty else document.target_name}
    if unused := [name for name in document.column_names if name not in taken]:
        rows.append(("Columns not used", _listed(unused)))
    return rows


def _listed(names: list[str]) -> str:
    listed = ", ".join(names[:_MOST_NAMES])
    return listed if len(names) <= _MOST_NAMES else f"{listed} and {len(names) - _MOST_NAMES:,} more"


def _reading_options(record: ImportRecord | None) -> list[Row]:
    if record is None:
        return []
    values = {each.name: getattr(record.reading, each.name) for each in fields(record.reading)}
    chosen = [
        f"{name}: {format_list(map(str, value)) if isinstance(value, tuple) else repr(value)}"
        for name, value in values.items()
        if value not in (None, ())
    ]
    return [("Reading options", "; ".join(chosen))] if chosen else []
