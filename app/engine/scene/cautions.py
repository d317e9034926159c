"""What the user should know before exporting a model."""

from ..svm.model import Model, NoticeKind
from .scene import Scene

_FAULTS = (NoticeKind.UNCONVERGED, NoticeKind.FLAT, NoticeKind.ONE_SIDED, NoticeKind.SCALING)


def export_objections(model: Model, scene: Scene) -> list[str]:
    """Evidence that the model is poor, which is worth a question before it is exported."""
    sentences = [notice.text for notice in model.outcome.notices if notice.kind in _FAULTS]
    if scene.score is not None and scene.score.concern is not None:
        sentences.append(scene.score.concern.text)
    return sentences


def export_caveats(model: Model, scene: Scene) -> list[str]:
    """What is merely unusual or not known, which is said once the model is exported."""
    document, score = scene.request.document, scene.score
    sentences = [notice.text for notice in model.outcome.notices if notice.kind not in _FAULTS]
    if score is None and document.loaded is None:
        sentences.append("Cross-validation has not finished, so the model's accuracy on new data is not known yet.")
    elif score is not None and score.held_out is None and document.is_table:
        sentences.append(f"The model's accuracy on new data is not known. {score.reason}")
    return sentences
