"""Pausing Python's garbage collector, and hiding long-lived objects from it."""

import gc
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from .shared_setting import SharedSetting

_FROZEN_BY_PYTHON = 1000  # at most: Python 3.12 counts a few hundred immortal objects as frozen

_frozen_here = False


@contextmanager
def _disable_collector() -> Iterator[None]:
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


_PAUSE = SharedSetting(_disable_collector)


def no_automatic_collection() -> AbstractContextManager[None]:
    """Within this context, garbage is collected only by `gc.collect`."""
    return _PAUSE.hold()


def freeze_objects() -> None:
    """Exempt all existing objects from collection, unless the host program uses `gc.freeze` itself.

    Python can only unfreeze everything at once, so ours could not be told from the host's afterwards.
    """
    global _frozen_here
    if _frozen_here or gc.get_freeze_count() <= _FROZEN_BY_PYTHON:
        gc.freeze()
        _frozen_here = True


def unfreeze_objects() -> None:
    """Undo `freeze_objects`."""
    global _frozen_here
    if _frozen_here:
        gc.unfreeze()
        _frozen_here = False
