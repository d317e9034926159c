"""Typeset formulas, kept on disk. New ones are made in another process, since the typesetter holds the GIL."""

import contextlib
import hashlib
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path

from ...engine.base.errors import SvmLabError
from ...engine.base.files import write_atomically
from ...engine.runtime.work import as_work, run_to_completion
from ...engine.runtime.worker_process import WorkerProcess
from ..preferences import home
from .latex_svg import ANY_COLOUR, latex_as_svg

_MOST_KEPT = 400

_process, _waiter = WorkerProcess(), ThreadPoolExecutor(1, "svmlab typesetter")
_jobs: list[Future[None]] = []
_known: dict[str, bytes] = {}


def typeset(latex: str, size: float, colour: str) -> bytes:
    """As SVG. Where `typeset_later` has not seen to it, that takes a while. Raises SvmLabError as `latex_as_svg`."""
    place = _place(latex, size)
    svg = _recalled(place) or _keep(place, latex_as_svg(latex, size))
    # Without a stroke of its own, a glyph is outlined by the pen of a vector figure, and looks bold.
    return svg.replace(ANY_COLOUR.encode(), colour.encode()).replace(b"<svg ", b'<svg stroke="transparent" ', 1)


def typeset_later(latex: str, size: float) -> Future[None] | None:
    """The job that prepares a formula for `typeset`, or None where it is ready."""
    if _recalled(place := _place(latex, size)):
        return None
    job = _waiter.submit(_prepare, place, latex, size)
    _jobs[:] = [*(earlier for earlier in _jobs if not earlier.done()), job]
    return job


def busy() -> bool:
    return not all(job.done() for job in _jobs)


def wait_for_all() -> None:
    """Drop the jobs that have not begun. Their formulas are typeset when they are shown."""
    wait([job for job in _jobs if not job.cancel()])


def _prepare(place: Path, latex: str, size: float) -> None:
    if not _recalled(place):
        _keep(place, run_to_completion(_process.run(as_work, latex_as_svg, latex, size)))


def _place(latex: str, size: float) -> Path:
    return home() / "formulas" / f"{hashlib.sha256(f'{size} {latex}'.encode()).hexdigest()[:32]}.svg"


def _recalled(place: Path) -> bytes | None:
    try:
        return _known.get(place.name) or place.read_bytes()
    except OSError:
        return None


def _keep(place: Path, svg: bytes) -> bytes:
    if len(_known) >= _MOST_KEPT:
        _known.clear()
    _known[place.name] = svg
    with contextlib.suppress(OSError, SvmLabError):
        place.parent.mkdir(parents=True, exist_ok=True)
        if len(list(place.parent.iterdir())) < _MOST_KEPT:
            write_atomically(place, svg)
    return svg
