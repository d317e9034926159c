"""What a model predicts. Settings, training sets, problems and models all carry their `Task`."""

from enum import StrEnum


class Task(StrEnum):
    """The values are stored in files, and are those of the flag `--task`."""

    CLASSIFY = "classify"
    REGRESS = "regress"
    NOVELTY = "novelty"  # the one-class SVM: there is no target, and f >= 0 marks the region of the usual points

    @property
    def is_classification(self) -> bool:
        return self is Task.CLASSIFY

    @property
    def is_regression(self) -> bool:
        return self is Task.REGRESS

    @property
    def is_novelty(self) -> bool:
        return self is Task.NOVELTY
