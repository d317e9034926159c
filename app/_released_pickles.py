"""Loads the estimators that release 0.1 pickled.

Those files name the engine's private classes. Each such name that has gone now resolves to a plain record, from which
`model_version_1` builds the versioned model that later estimators are pickled with.
"""

import importlib
import sys
from functools import partial
from types import ModuleType, SimpleNamespace
from typing import Any


class Record(SimpleNamespace):
    """The attributes of an object of release 0.1."""

    def gram(self) -> None:
        """Never called: a fit that was kept for a warm start refers to a method of this name."""


# For each module that has gone, where its classes are now. With None they become records.
_MODULES = {
    "class_blocks": None,
    "model": None,
    "sample": None,
    "scaling": None,
    "settings": None,
    "train": None,
    "dataset": ".engine.data.dataset",
    "encoding": ".engine.data.encoding",
    "table": ".engine.data.table",
}


def register_modules() -> None:
    """Put a stand-in for each of those modules where pickle looks for it."""
    for name, successor in _MODULES.items():
        module = ModuleType(f"{__package__}.engine.{name}")
        vars(module)["__getattr__"] = partial(_find_class, successor)
        sys.modules[module.__name__] = module


def _find_class(successor: str | None, name: str) -> Any:
    if not name[0].isupper():
        raise AttributeError(name)
    return Record if successor is None else getattr(importlib.import_module(successor, __package__), name)


def model_version_1(model: Record) -> dict[str, Any]:
    """A pickled `Model` as the content of a model file."""
    outcome = model.outcome
    weights = [None] * len(model.code) if model.weights is None else model.weights.tolist()
    machines = zip(model.code.tolist(), model.bias.tolist(), model.coef.tolist(), weights, strict=True)
    figures = {"duality_gap": outcome.gap, "penalty": outcome.penalty, "loss": outcome.loss}
    figures["dual_objective"] = outcome.dual
    return {
        "format": "svmlab-model",
        "version": 1,
        "settings": vars(model.settings),
        "features": [{"name": each.name, "fill": each.fill, "levels": each.levels} for each in model.features],
        "target": model.target,
        "classes": model.classes,
        "offset": model.scaling.offset,
        "spread": model.scaling.spread,
        "origin": model.origin,
        "support": model.support,
        "support_vectors": model.vectors,
        "machines": [dict(zip(("code", "bias", "coef", "weights"), each, strict=True)) for each in machines],
        "sigmoids": model.sigmoids,
        "training": {
            **figures,
            "converged": outcome.converged,
            "iterations": outcome.iterations,
            "notices": [vars(notice) for notice in outcome.notices],
        },
        "tie_order": model.tie_order,
        "open_ended": model.open_ended,
    }
