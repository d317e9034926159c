"""Slowing background work down, so that its steps can be watched."""

import time
from dataclasses import replace
from typing import TypeVar

from ...engine.runtime.work import Work, WorkRunner

T = TypeVar("T")


def in_slow_motion(work: Work[T], steps: int, seconds: float) -> Work[T]:
    """Have the first `steps` previews of `work` shown, for `seconds` each. It sleeps, so run it on a worker."""
    runner = WorkRunner(work)
    for progress in runner:
        if steps and progress.preview is not None:
            steps -= 1
            yield replace(progress, worth_showing=True)
            time.sleep(seconds)
        else:
            yield progress
    return runner.result
