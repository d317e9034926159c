"""Flags that do not go with each other, or with the task."""

import math
from argparse import Namespace

from ..engine.base.errors import SvmLabError
from ..engine.base.task import Task

_FOR_CLASSES = ("class_weight", "hard_margin", "multiclass", "probability", "threshold")
_COSTS = ("C", "lambda")
_TASK_NAMES = {Task.CLASSIFY: "classification", Task.REGRESS: "regression", Task.NOVELTY: "novelty detection"}


def flag_for_classes(arguments: Namespace) -> str | None:
    """A flag that was given, and that makes sense only with classes."""
    if getattr(arguments, "C", None) == math.inf:
        return "--C inf"
    return next((_flag(name) for name in _FOR_CLASSES if getattr(arguments, name, None)), None)


def check_clashes(arguments: Namespace, task: Task) -> None:
    """Refuse flags that contradict each other. `task` is the one to be trained, whether or not a flag named it."""
    if "task" in arguments and not task.is_classification and (name := flag_for_classes(arguments)):
        raise SvmLabError(f"{name} is for classes, and {_TASK_NAMES[task]} has none. Leave it out.")
    if task.is_novelty:
        if "task" in arguments and (name := _first_given(arguments, *_COSTS, "epsilon")):
            raise SvmLabError(f"Novelty detection has no {name[2:]}. Leave {name} out, and set the outliers with --nu.")
    elif "nu" in arguments:
        replaced = _COSTS if task.is_classification else ("epsilon",)
        if name := _first_given(arguments, *replaced):
            raise SvmLabError(f"In {_TASK_NAMES[task]}, --nu takes the place of {name}. Give one of them.")


def notes_on_other_tasks(arguments: Namespace, task: Task) -> list[str]:
    """For the flags that a document's own task has no use for."""
    reason, notes = f"because the document's task is {_TASK_NAMES[task]}", []
    if not task.is_classification and (name := flag_for_classes(arguments)):
        notes.append(f"Ignored {name}, {reason}, which has no classes.")
    unused = {Task.CLASSIFY: ("epsilon",), Task.REGRESS: (), Task.NOVELTY: (*_COSTS, "epsilon")}[task]
    return notes + [f"Ignored {_flag(name)}, {reason}." for name in unused if name in arguments]


def _first_given(arguments: Namespace, *names: str) -> str | None:
    return next((_flag(name) for name in names if name in arguments), None)


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
