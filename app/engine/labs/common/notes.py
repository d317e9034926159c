"""Sentences that labs of several groups append to their conclusions."""

from ...svm.settings import Settings


def scaling_note(settings: Settings, what: str) -> str:
    """Say that `what` are not in the user's units, or return "" where they are."""
    return "" if settings.scale == "none" else f" {what} are measured after scaling the features."
