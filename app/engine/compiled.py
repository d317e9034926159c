"""The one way in which loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def _compile(function: Function, fastmath: set[str], **more: Any) -> Function:
    options = more | {"nogil": True, "fastmath": fastmath, "error_model": "numpy", "no_cfunc_wrapper": True}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # no folder is writable, so every launch compiles
        return cast(Function, numba.njit(**options)(function))


def compiled(function: Function) -> Function:
    """Compile a plain loop over arrays. It releases the GIL, and keeps the order of its arithmetic.

    numba's cache notices changes in the function's own file only, so loops that call each other share a file.
    """
    return _compile(function, {"contract"})


def compiled_sum(function: Function) -> Function:
    """As `compiled`, but sums may be reordered, which lets a dot product use vector instructions."""
    return _compile(function, {"contract", "reassoc"})


def inlined(function: Function) -> Function:
    """A part of a compiled loop. Merged into its caller before LLVM sees it, it vectorises where a call would not."""
    return _compile(function, {"contract"}, inline="always")
