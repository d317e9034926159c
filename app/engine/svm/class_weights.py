"""The factor by which each class multiplies the weights of its points."""

import numpy as np

from ..base.arrays import Floats
from ..base.errors import SvmLabError
from ..data.training_set import TrainingSet
from .settings import Settings


def class_weights(sample: TrainingSet, settings: Settings) -> Floats:
    """The factor on C for each class. "balanced" gives every class the same total weight."""
    classes = sample.classes
    weights = np.ones(len(classes))
    if isinstance(settings.class_weight, str):
        totals = sample.totals()
        np.divide(totals.sum(), np.count_nonzero(totals) * totals, out=weights, where=totals > 0)
        return weights
    for label, weight in settings.class_weight or ():
        if label not in classes:
            known = ", ".join(map(repr, classes))
            raise SvmLabError(f"class_weight names {label!r}, but the classes are {known}.")
        weights[classes.index(label)] = weight
    return weights
