"""What the user should know before exporting a model."""

from ..base.formatting import format_number
from ..base.wording import quote
from ..svm.model import Model, Notice, NoticeKind
from .concerns import Concern, ConcernKind
from .scene import Scene

_FAULTS = (NoticeKind.UNCONVERGED, NoticeKind.FLAT, NoticeKind.ONE_SIDED, NoticeKind.SCALING)


def export_objections(model: Model, scene: Scene) -> list[str]:
    """Evidence that the model is poor, which is worth a question before it is exported."""
    concern = None if scene.score is None else scene.score.concern
    faults = [notice for notice in model.outcome.notices if notice.kind in _FAULTS and not restates(notice, concern)]
    sentences = [*(notice.text for notice in faults), threshold_warning(scene), concern.text if concern else ""]
    return list(filter(None, sentences))


def restates(notice: Notice, concern: Concern | None) -> bool:
    """Whether the notice adds nothing to the concern."""
    return notice.kind is NoticeKind.ONE_SIDED and concern is not None and concern.kind is ConcernKind.BASELINE


def threshold_warning(scene: Scene) -> str:
    """Why the threshold may not suit the model, if it was set for another."""
    document, fit = scene.request.document, scene.fit
    if fit is None or scene.unfinished or not document.has_stale_threshold:
        return ""
    threshold, effect = document.settings.threshold, "no longer gives the same sensitivity"
    above = fit.decision_values[:, 0] >= threshold
    if above.all() or not above.any():
        effect = f"now gives every row the class {quote(str(fit.model.classes[int(above[0])]))}"
    return f"The threshold {format_number(threshold)} was set for other settings, and {effect}."


def export_caveats(model: Model, scene: Scene) -> list[str]:
    """What is merely unusual or not known, which is said once the model is exported."""
    document, score = scene.request.document, scene.score
    sentences = [notice.text for notice in model.outcome.notices if notice.kind not in _FAULTS]
    if score is None and document.loaded is None:
        sentences.append("Cross-validation had not finished, so the model's accuracy on new data was not known yet.")
    elif score is not None and score.held_out is None and document.is_table:
        sentences.append(f"The model's accuracy on new data is not known. {score.reason}")
    elif score is not None and score.held_out is not None and score.held_out.duplicates and document.is_table:
        sentences.append(score.held_out.duplicates_note)
    return sentences
