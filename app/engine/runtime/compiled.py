"""The one way in which loops are compiled."""

import threading
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from .first_launch import call_uncached
from .interpreter import stand_ins
from .loop_cache import CheckedCacheFiles

Function = TypeVar("Function", bound=Callable[..., Any])

_NEWEST_KNOWN = (0, 68)  # numba's private parts were tried on each version from 0.58 to this one
IS_KNOWN_NUMBA = numba.version_info.short <= _NEWEST_KNOWN

_this_thread = threading.local()


class _NotCached(Exception):
    """Stops numba between looking in its cache and compiling."""


def _compile(function: Function, fastmath: set[str], **more: Any) -> Function:
    """A newer numba than we know gets only its documented options, and compiles and caches in its own way."""
    options = more | {"nogil": True, "fastmath": fastmath, "error_model": "numpy"}
    if IS_KNOWN_NUMBA:
        options["no_cfunc_wrapper"] = True  # undocumented: omits a wrapper that only first-class functions need
    try:
        dispatcher = numba.njit(cache=True, **options)(function)
    except RuntimeError:  # no folder is writable, so every launch compiles
        return cast(Function, numba.njit(**options)(function))
    if IS_KNOWN_NUMBA and hasattr(dispatcher, "_cache"):  # it has none under NUMBA_DISABLE_JIT
        dispatcher._cache._cache_file = CheckedCacheFiles(dispatcher._cache)
        _load_without_compiler(dispatcher._cache)
        _divert_uncached_calls(dispatcher)
    return cast(Function, dispatcher)


def _load_without_compiler(cache: Any) -> None:
    """Patch numba's private cache to start only the runtime, which is all that a compiled loop needs.

    numba would initialise its whole compiler first, which takes longer than most fits.
    """
    from numba.core.runtime import rtsys

    def load_overload(signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        loaded = cache._load_overload(signature, context)
        if loaded is None and getattr(_this_thread, "only_loading", False):
            raise _NotCached
        return loaded

    cache.load_overload = load_overload


def _divert_uncached_calls(dispatcher: Any) -> None:
    """Patch the private method that numba asks for something to call, when it has no code for the arguments' types.

    A loop that has been loaded never comes here, and so costs nothing more.
    """
    load_or_compile = dispatcher._compile_for_args

    def find_callable(*arguments: Any) -> Any:
        def load() -> Any:
            _this_thread.only_loading = True
            try:
                return load_or_compile(*arguments)
            except _NotCached:
                return None
            finally:
                _this_thread.only_loading = False

        def call(*_: Any) -> Any:
            return call_uncached(dispatcher, arguments, lambda: bool(load()), lambda: load_or_compile(*arguments))

        return load() or call

    dispatcher._compile_for_args = find_callable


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


def stands_in_for(loop: Callable[..., Any]) -> Callable[[Function], Function]:
    """Until `loop` is compiled, run this function of the same file in its place. It does the same with numpy."""

    def register(function: Function) -> Function:
        stand_ins[loop] = function
        return function

    return register
