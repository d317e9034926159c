"""Sentences that labs of several groups append to their conclusions."""

from ...svm.settings import Settings


def threshold_note(settings: Settings) -> str:
    """Say that a lab puts the boundary at f = 0, or return "" where the workbench does so too."""
    moved = settings.threshold and settings.task.is_classification
    return " This lab uses the threshold 0, unlike the workbench." if moved else ""


def scaling_note(settings: Settings, what: str) -> str:
    """Say that `what` are not in the user's units, or return "" where they are."""
    return "" if settings.scale == "none" else f" {what} are measured after scaling the features."
