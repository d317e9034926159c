"""SVM Lab: support vector machines to explore, teach with and export. Importing it never imports Qt."""

import importlib
from types import ModuleType

from .engine.errors import SvmLabError
from .engine.roles import read_data
from .estimators import SVC, SVR, load

__all__ = ["SVC", "SVR", "SvmLabError", "load", "read_data"]


def __getattr__(name: str) -> ModuleType:
    if name == "ui":
        return importlib.import_module(".ui", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
