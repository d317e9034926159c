"""Losses. A module with a `LOSS` adds a machine to the estimators, the flags, the window and the Losses lab."""

from ..base.registry import Registry
from .base import Loss

LOSSES: Registry[Loss] = Registry("loss", __name__, "LOSS")

__all__ = ["LOSSES", "Loss", "losses_for"]


def losses_for(regression: bool) -> list[Loss]:
    return [loss for loss in LOSSES.values() if loss.regressing or not regression]
