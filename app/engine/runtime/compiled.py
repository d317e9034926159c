"""The one way in which loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

_NEWEST_KNOWN = (0, 68)  # numba's private parts were tried on each version from 0.58 to this one


def _compile(function: Function, fastmath: set[str], **more: Any) -> Function:
    """A newer numba than we know gets only its documented options, and loads its cache in its own way."""
    is_known = numba.version_info.short <= _NEWEST_KNOWN
    options = more | {"nogil": True, "fastmath": fastmath, "error_model": "numpy"}
    if is_known:
        options["no_cfunc_wrapper"] = True  # undocumented: omits a wrapper that only first-class functions need
    try:
        dispatcher = numba.njit(cache=True, **options)(function)
    except RuntimeError:  # no folder is writable, so every launch compiles
        return cast(Function, numba.njit(**options)(function))
    if is_known and hasattr(dispatcher, "_cache"):  # it has none under NUMBA_DISABLE_JIT
        _load_without_compiler(dispatcher._cache)
    return cast(Function, dispatcher)


def _load_without_compiler(cache: Any) -> None:
    """Patch numba's private cache to start only the runtime, which is all that a compiled loop needs.

    numba would initialise its whole compiler first, which takes longer than most fits.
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
