"""Variants of the SVM that a lab must declare before it is given one, so that none is silently ignored."""

from collections.abc import Collection
from enum import Enum, auto

from ..base.errors import Remedy, SvmLabError
from ..document.document import Document


class Variant(Enum):
    """A lab that takes one either honours it, or computes nothing that it could change."""

    NOVELTY = auto()
    WEIGHTS = auto()  # of single points
    NU = auto()  # in classification or regression


def variants_of(document: Document) -> list[Variant]:
    settings = document.settings
    used = {
        Variant.NOVELTY: settings.task.is_novelty,
        Variant.WEIGHTS: document.is_weighted,
        Variant.NU: settings.uses_nu and not settings.task.is_novelty,
    }
    return [variant for variant, is_used in used.items() if is_used]


def require_variants(document: Document, taken: Collection[Variant]) -> None:
    """Raise `SvmLabError`, with a remedy, if the document uses a variant that is not `taken`."""
    replaced = "ε" if document.settings.task.is_regression else "C"
    refusals = {
        Variant.NOVELTY: ("This lab needs labels or a target, and novelty detection uses neither.", Remedy.CLASSIFY),
        Variant.WEIGHTS: ("This lab counts every point once, and these points have weights.", Remedy.REMOVE_WEIGHTS),
        Variant.NU: (f"This lab works with {replaced}, and the model is set by ν.", Remedy.USE_C),
    }
    for variant in variants_of(document):
        if variant not in taken:
            raise SvmLabError(*refusals[variant])
