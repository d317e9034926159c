"""SVM Lab: support vector machines to explore, teach with and export. Importing it never imports Qt."""

import importlib
from typing import TYPE_CHECKING, Any

from . import _released_pickles
from .engine.base.errors import SvmLabError

if TYPE_CHECKING:
    from .engine.data.column_roles import read_data
    from .estimators import SVC, SVR, NuSVC, NuSVR, OneClassSVM, load
    from .plotting import plot, run_lab

__all__ = ["SVC", "SVR", "NuSVC", "NuSVR", "OneClassSVM", "SvmLabError", "load", "plot", "read_data", "run_lab"]

# Loaded on first use, so that the command line is already answering Ctrl-C while numba is imported.
_HOMES = dict.fromkeys(("SVC", "SVR", "NuSVC", "NuSVR", "OneClassSVM", "load"), ".estimators")
_HOMES |= {"read_data": ".engine.data.column_roles", "plot": ".plotting", "run_lab": ".plotting"}

_released_pickles.register_modules()


def __getattr__(name: str) -> Any:
    if name == "ui":
        return importlib.import_module(".ui", __name__)
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    found = globals()[name] = getattr(importlib.import_module(_HOMES[name], __name__), name)
    return found


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__, "ui"})
