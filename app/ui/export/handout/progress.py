"""The progress of a handout, counted in figures."""

from collections.abc import Sequence
from typing import TypeVar

from ....engine.runtime.work import Progress, Work, WorkRunner

T = TypeVar("T")


def run_in_turn(parts: Sequence[Work[T]]) -> Work[list[T]]:
    """A part's own fractions are ignored, since they start again with each model that it trains."""
    results = []
    for index, part in enumerate(parts):
        runner = WorkRunner(part)
        yield Progress(index / len(parts), worth_showing=True)
        for _ in runner:
            yield Progress(index / len(parts))
        results.append(runner.result)
    return results
