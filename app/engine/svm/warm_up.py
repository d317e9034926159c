"""Filling numba's cache on disk, so that another process can load the loops instead of compiling them."""

import contextlib
import functools
import json
import sys
from pathlib import Path

import numba
import numpy as np

from ..data.training_set import TrainingSet
from ..kernels.decay import decay_from_products
from ..runtime import loop_cache
from ..runtime.compiled import IS_KNOWN_NUMBA
from ..runtime.first_launch import stop_interpreting, wait_for_compiler
from ..runtime.work import Progress, Work
from ..solvers import SOLVERS
from .settings import Settings
from .train import train


def _stamp() -> tuple[Path, str] | None:
    """A file that lists the files of a full cache, and what they must be made from. None without a cache."""
    folder = getattr(getattr(decay_from_products, "stats", None), "cache_path", None)
    if folder is None:
        return None
    engine = Path(__file__).parents[1]
    sources = sorted([*engine.glob("kernels/*.py"), *engine.glob("solvers/*.py")])
    if getattr(sys, "frozen", False):  # each build of a bundle has a folder of its own, filled on another computer
        sources = []
    state = f"{numba.__version__} {[source.stat().st_mtime_ns for source in sources]}"
    return Path(folder) / f"warm.{sys.implementation.cache_tag}.nbi", state


def needs_compiling() -> bool:
    """Whether the cache is empty, stale or damaged."""
    stamp = _stamp()
    if stamp is None:
        return False
    try:
        files = json.loads(stamp[0].read_bytes())[stamp[1]]
        return not all(loop_cache.read_intact(stamp[0].parent / file) for file in files)
    except (OSError, ValueError, LookupError, TypeError):
        return True


@functools.cache
def load_loops() -> None:
    """Load the usual loops from the cache, so that the first fit's time is the solver's own."""
    # Loading their libraries holds the GIL, which later would stall a fit or a drag.
    import scipy.linalg  # noqa: F401

    with contextlib.suppress(ImportError):
        import cvxopt  # noqa: F401
    if not IS_KNOWN_NUMBA:  # it interprets nothing, and would compile here what is being compiled elsewhere
        wait_for_compiler()
    sample = TrainingSet(np.eye(2), np.arange(2), (0, 1))
    train(sample, Settings(), train(sample, Settings()))


def compile_loops() -> Work[None]:
    """Run every compiled loop once, the usual ones first."""
    stop_interpreting()
    X, y = np.random.default_rng(0).normal(size=(420, 12)), np.arange(420) % 2
    trials = [
        Settings(solver=name, max_iter=100 if solver.online else None)
        for name, solver in SOLVERS.items()
        if not solver.unavailable()
    ]
    trials += [Settings(fit_intercept=False), Settings(kernel="laplacian"), Settings(loss="perceptron")]
    trials += [Settings(nu=0.5), Settings(nu=0.5, solver="smo")]
    for index, settings in enumerate(trials):
        yield Progress(index / len(trials))
        fit = train(TrainingSet(X, y, (0, 1)), settings)
        train(TrainingSet(X[1:], y[1:], (0, 1)), settings, fit)
    wide = np.random.default_rng(0).normal(size=(420, 128))
    for classes in (2, 3):  # a large round, and the pairs of classes at once
        yield Progress(1.0)
        train(TrainingSet(wide, np.arange(420) % classes, tuple(range(classes))), Settings())
    if stamp := _stamp():
        with contextlib.suppress(OSError):
            files = sorted(file.name if file.parent == stamp[0].parent else str(file) for file in loop_cache.used_files)
            stamp[0].write_text(json.dumps({stamp[1]: files}), encoding="utf-8")
