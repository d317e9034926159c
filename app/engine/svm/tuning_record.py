"""What a document remembers of a search, so that the score which chose its settings is never reported as theirs."""

import hashlib

import msgspec
import numpy as np

from ..base.arrays import AnyArray, Ints
from .setting_parameters import PARAMETERS
from .settings import Settings

Choice = dict[str, int | float]  # a value for each setting that was searched


class TuningRecord(msgspec.Struct, frozen=True, kw_only=True):
    """Settings that were chosen by cross-validation. Nothing has to clear it: it says itself whether it applies."""

    kernel: str
    chosen: Choice
    # For nested cross-validation: what the same search chose without each fold, and a digest of those folds.
    fold_choices: tuple[Choice, ...] = ()
    digest: str = ""

    def __hash__(self) -> int:
        return hash(msgspec.json.encode(self))

    def applies_to(self, settings: Settings) -> bool:
        """Whether these are still the tuned settings."""
        if not self.chosen or not self.chosen.keys() <= PARAMETERS.keys() or self.kernel != settings.kernel:
            return False
        return all(settings.value_of(name) == value for name, value in self.chosen.items())

    def is_nested_in(self, y: AnyArray, assigned: Ints) -> bool:
        """Whether `fold_choices` were made without the rows of these very folds."""
        complete = all(choice.keys() == self.chosen.keys() for choice in self.fold_choices)
        return complete and len(self.fold_choices) == assigned.max() + 1 and self.digest == fold_digest(y, assigned)


def fold_digest(y: AnyArray, assigned: Ints) -> str:
    """A digest of the targets and the folds, which is the same on every platform."""
    return hashlib.sha256(np.concatenate([y, assigned]).astype("<f8").tobytes()).hexdigest()[:16]
