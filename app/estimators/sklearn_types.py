"""Errors and warnings that are also scikit-learn's own, in a program that has imported scikit-learn."""

import functools
import sys
from typing import Any, TypeVar

from ..engine.base.errors import SvmLabError, SvmLabWarning

T = TypeVar("T", bound=Exception)


class UnavailableError(SvmLabError, AttributeError):
    """Also an AttributeError, so that `hasattr` tells what a model has."""


class NotFittedError(UnavailableError):
    """The estimator was used before `fit`."""


class DataConversionWarning(SvmLabWarning):
    """An argument was converted to the shape that it should have had."""


def as_in_sklearn(ours: type[T], message: str) -> T:
    """An instance of `ours`, and of scikit-learn's class of the same name if that is loaded.

    A program can only catch or filter that class after importing it, so this never has to import it.
    """
    theirs = getattr(sys.modules.get("sklearn.exceptions"), ours.__name__, None)
    base: type = ours
    joined: type[T] = ours if theirs is None else _subclass_of_both(base, theirs)
    return joined(message)


@functools.cache
def _subclass_of_both(ours: type, theirs: type) -> type:
    def reduce(self: Exception) -> tuple[Any, ...]:  # joblib's workers pickle the errors that they meet
        return as_in_sklearn, (ours, str(self))

    return type(ours.__name__, (ours, theirs), {"__module__": __name__, "__reduce__": reduce})
