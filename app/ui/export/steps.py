"""An export as a generator that runs on the GUI thread, and yields its slow jobs to be run elsewhere.

Whoever iterates must run each job to its end before asking for the next.
"""

from collections.abc import Callable, Generator
from functools import partial
from typing import Any, TypeAlias, TypeVar

from ...engine.runtime.work import Progress, Work, run_as_part

T = TypeVar("T")
Job: TypeAlias = Callable[[], Work[None]]
Steps: TypeAlias = Generator[Job, None, T]


def run_as_job(start: Callable[..., Work[T]], *arguments: Any) -> Steps[T]:
    """Yield `start(*arguments)` as a job, and return its result."""
    results: list[T] = []

    def job() -> Work[None]:
        results.append((yield from start(*arguments)))

    yield job
    return results.pop()


def report_as_part(steps: Steps[None], index: int, count: int) -> Steps[None]:
    """Yield the jobs of `steps`, with their progress reported as part `index` of `count`."""

    def run(job: Job) -> Work[None]:
        yield Progress(index / count, worth_showing=True)
        # Each job counts for the first tenth of the part only, or the bar would run back at the part's next job.
        yield from run_as_part(job(), 10 * index, 10 * count)

    for job in steps:
        yield partial(run, job)
