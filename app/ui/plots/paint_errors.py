"""A net under painting code."""

import functools
import sys
from collections.abc import Callable
from typing import Any


def catch_paint_errors(paint: Callable[..., None]) -> Callable[..., None]:
    """Hand an exception to `sys.excepthook`. One that leaves a graphics item's `paint` crashes Qt."""

    @functools.wraps(paint)
    def guarded(*arguments: Any) -> None:
        try:
            paint(*arguments)
        except Exception as error:
            sys.excepthook(type(error), error, error.__traceback__)

    return guarded
