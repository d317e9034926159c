"""Long work is a generator of `Progress` that returns its result. To cancel it, stop iterating."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Progress:
    fraction: float | None = None
    preview: Callable[[], Any] | None = None  # the result so far; call it before resuming the work
    worth_showing: bool = False  # show this preview, however soon after the last it comes


Work: TypeAlias = Generator[Progress, None, T]


def run_to_completion(work: Work[T], watch: Callable[[Progress], None] | None = None) -> T:
    """Run `work` to its end."""
    while True:
        try:
            progress = next(work)
        except StopIteration as stop:
            result: T = stop.value
            return result
        if watch is not None:
            watch(progress)


def as_work(function: Callable[..., T], *arguments: Any) -> Work[T]:
    """A plain call as work of one step."""
    yield Progress()
    return function(*arguments)


def run_as_part(work: Work[T], index: int, count: int, preview: Callable[[], Any] | None = None) -> Work[T]:
    """Run `work` as part `index` of `count` equal parts of a larger job, whose preview is `preview`."""
    while True:
        try:
            progress = next(work)
        except StopIteration as stop:
            result: T = stop.value
            return result
        yield Progress((index + (progress.fraction or 0.0)) / count, preview)
