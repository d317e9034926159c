"""The one way in which loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

_NEWEST_KNOWN = (0, 68)  # `_load_lightly` was tried on each numba from 0.58 to this one


def _compile(function: Function, fastmath: set[str], **more: Any) -> Function:
    options = more | {"nogil": True, "fastmath": fastmath, "error_model": "numpy", "no_cfunc_wrapper": True}
    try:
        dispatcher = numba.njit(cache=True, **options)(function)
    except RuntimeError:  # no folder is writable, so every launch compiles
        return cast(Function, numba.njit(**options)(function))
    if numba.version_info.short <= _NEWEST_KNOWN and hasattr(dispatcher, "_cache"):
        _load_lightly(dispatcher._cache)
    return cast(Function, dispatcher)


def _load_lightly(cache: Any) -> None:
    """numba readies its whole compiler before it reads its cache, which takes longer than most fits.

    A finished loop needs only the runtime. This reaches into numba, so a newer one is left to do as it likes.
    """
    from numba.core.runtime import rtsys

    def load_overload(signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with cache._guard_against_spurious_io_errors():
            return cache._load_overload(signature, context)

    cache.load_overload = load_overload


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
