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

_MAX_CACHED = 400

_process, _executor = WorkerProcess(), ThreadPoolExecutor(1, "svmlab typesetter")
_jobs: list[Future[None]] = []
_in_memory: dict[str, bytes] = {}


def typeset(latex: str, size: float, colour: str) -> bytes:
    """Return the SVG, slowly unless `typeset_later` has cached it. Raises SvmLabError as `latex_as_svg` does."""
    path = _cache_path(latex, size)
    svg = _read_cache(path) or _write_cache(path, latex_as_svg(latex, size))
    # Without a stroke of its own, a glyph is outlined by the pen of a vector figure, and looks bold.
    return svg.replace(ANY_COLOUR.encode(), colour.encode()).replace(b"<svg ", b'<svg stroke="transparent" ', 1)


def typeset_later(latex: str, size: float) -> Future[None] | None:
    """Start caching a formula for `typeset`. Return the job, or None if it is cached already."""
    if _read_cache(path := _cache_path(latex, size)):
        return None
    job = _executor.submit(_prepare, path, latex, size)
    _jobs[:] = [*(earlier for earlier in _jobs if not earlier.done()), job]
    return job


def busy() -> bool:
    return not all(job.done() for job in _jobs)


def wait_for_all() -> None:
    """Wait for the running job, and drop the others. Their formulas are typeset when they are shown."""
    wait([job for job in _jobs if not job.cancel()])


def _prepare(path: Path, latex: str, size: float) -> None:
    if not _read_cache(path):
        _write_cache(path, run_to_completion(_process.run(as_work, latex_as_svg, latex, size)))


def _cache_path(latex: str, size: float) -> Path:
    return home() / "formulas" / f"{hashlib.sha256(f'{size} {latex}'.encode()).hexdigest()[:32]}.svg"


def _read_cache(path: Path) -> bytes | None:
    try:
        return _in_memory.get(path.name) or path.read_bytes()
    except OSError:
        return None


def _write_cache(path: Path, svg: bytes) -> bytes:
    if len(_in_memory) >= _MAX_CACHED:
        _in_memory.clear()
    _in_memory[path.name] = svg
    with contextlib.suppress(OSError, SvmLabError):
        path.parent.mkdir(parents=True, exist_ok=True)
        if len(list(path.parent.iterdir())) < _MAX_CACHED:
            write_atomically(path, svg)
    return svg
