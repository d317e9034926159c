"""Losses. A module with a `LOSS` adds one to the estimators, the flags, the window and the Losses lab."""

from ..base.registry import Registry
from ..base.task import Task
from .base import Loss

LOSSES: Registry[Loss] = Registry("loss", __name__, "LOSS")

__all__ = ["LOSSES", "Loss", "losses_for"]


def losses_for(task: Task) -> list[Loss]:
    """The losses that can serve `task`."""
    return [loss for loss in LOSSES.values() if task in loss.forms]
