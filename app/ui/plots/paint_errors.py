"""Catch exceptions raised while painting, so that Qt does not abort."""

import functools
import sys
from collections.abc import Callable
from typing import Any


def catch_paint_errors(paint: Callable[..., None]) -> Callable[..., None]:
    """Pass an exception to `sys.excepthook`. One that escapes from a graphics item's `paint` crashes Qt."""

    @functools.wraps(paint)
    def guarded(*arguments: Any) -> None:
        try:
            paint(*arguments)
        except Exception as error:
            sys.excepthook(type(error), error, error.__traceback__)

    return guarded
