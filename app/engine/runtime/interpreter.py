"""Running a loop as plain Python, which for a small problem is over long before its compilation would be."""

import time
from collections.abc import Callable
from types import FunctionType
from typing import Any

import numpy as np
from numba.extending import is_jitted

_MOST_CELLS = 400_000  # in all the arguments
_STEPS_BETWEEN_CHECKS = 2000

stand_ins: dict[Any, Callable[..., Any]] = {}  # for some loops, a function that does the same with numpy


class NotInterpreted(Exception):
    """The loop has to be compiled. Its arguments are as they were."""


def interpret(loop: Any, arguments: tuple[Any, ...], seconds: float) -> Any:
    """Return what the compiled `loop` would, using at most about so many `seconds` of the processor."""
    arrays = [argument for argument in arguments if isinstance(argument, np.ndarray)]
    if seconds <= 0 or sum(array.size for array in arrays) > _MOST_CELLS:
        raise NotInterpreted
    originals = [(array, array.copy()) for array in arrays if array.flags.writeable]
    # As in compiled code, a division by zero gives infinity, and a float widens a float32.
    arguments = tuple(np.float64(argument) if type(argument) is float else argument for argument in arguments)
    try:
        with np.errstate(all="ignore"):
            return _as_python(_as_function(loop, _limited_range(seconds))(*arguments))
    except Exception as error:  # it is out of time, or has done something that only compiled code can
        for array, original in originals:
            array[...] = original
        raise NotInterpreted from error


def _as_function(loop: Any, limited_range: Callable[..., range]) -> Callable[..., Any]:
    """The loop's source, in a copy of its module in which no loop is compiled."""
    module = loop.py_func.__globals__
    names = module | {"range": limited_range}

    def plain(each: Any) -> Callable[..., Any]:
        source = stand_ins.get(each, each.py_func)
        return FunctionType(source.__code__, names, source.__name__, source.__defaults__, source.__closure__)

    for name, value in module.items():
        if is_jitted(value) and value.py_func.__globals__ is module:
            names[name] = plain(value)
    return plain(loop)


def _limited_range(seconds: float) -> Callable[..., range]:
    """A `range` that raises once the time is up. Any long loop calls it again and again."""
    deadline, unchecked = time.thread_time() + seconds, 0

    def limited_range(*bounds: int) -> range:
        nonlocal unchecked
        steps = range(*bounds)
        unchecked += len(steps) + 1
        if unchecked > _STEPS_BETWEEN_CHECKS:
            unchecked = 0
            if time.thread_time() > deadline:
                raise TimeoutError
        return steps

    return limited_range


def _as_python(value: Any) -> Any:
    """Compiled code returns Python's numbers, never numpy's."""
    if isinstance(value, tuple):
        return tuple(map(_as_python, value))
    return value.item() if isinstance(value, np.generic) else value
