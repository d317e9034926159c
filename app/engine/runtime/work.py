"""Long work is a generator of `Progress` that returns its result. To cancel it, stop iterating."""

from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from typing import Any, Generic, TypeAlias, TypeVar

P = TypeVar("P")
T = TypeVar("T")


@dataclass(frozen=True)
class Progress:
    fraction: float | None = None
    preview: Callable[[], Any] | None = None  # the result so far; call it before resuming the work
    worth_showing: bool = False  # show this preview, however soon after the last it comes


Work: TypeAlias = Generator[Progress, None, T]


class WorkRunner(Generic[P, T]):
    """Iterates over what a generator yields, and keeps what it returns as `result`."""

    result: T  # set once the iteration has ended

    def __init__(self, work: Generator[P, None, T]) -> None:
        self._work = work

    def __iter__(self) -> Iterator[P]:
        self.result = yield from self._work


def run_to_completion(work: Work[T], watch: Callable[[Progress], None] | None = None) -> T:
    """Run `work` on this thread, passing each `Progress` to `watch`, and return its result."""
    runner = WorkRunner(work)
    for progress in runner:
        if watch is not None:
            watch(progress)
    return runner.result


def as_work(function: Callable[..., T], *arguments: Any) -> Work[T]:
    """A plain call as work of one step."""
    yield Progress()
    return function(*arguments)


def run_as_part(work: Work[T], index: int, count: int, preview: Callable[[], Any] | None = None) -> Work[T]:
    """Run `work` as part `index` of `count` equal parts of a larger job, whose preview is `preview`."""
    runner = WorkRunner(work)
    for progress in runner:
        yield Progress((index + (progress.fraction or 0.0)) / count, preview)
    return runner.result
