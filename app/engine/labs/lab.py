"""A lab is a function of the document, its own options and the visible part of the plane."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..base.errors import SvmLabError
from ..base.parameters import Parameter
from ..document.document import Document
from ..runtime.work import Work, run_as_part
from ..scene.field import Viewport
from ..scene.readout import Reading
from ..svm.train import Fit, train_stepwise

GROUPS = ("Machines", "Capacity", "Regularisation", "Kernels", "Optimisation")


class UnsuitablePoints(SvmLabError):
    """The lab cannot use these points. The window offers the lab's own example instead."""


class LabResult(ABC):
    """Frozen and picklable. It holds all that the lab's view draws."""

    @abstractmethod
    def numbers(self) -> dict[str, Any]:
        """What `svmlab lab` prints. Values may be numpy's."""

    @abstractmethod
    def readings(self) -> list[Reading]:
        """The live readout: up to six short figures."""

    def conclusion(self) -> str:
        """A sentence or two on what these numbers show."""
        return ""

    def frames(self) -> Sequence[Any]:
        """The values of the lab's `played` option, in the order in which Play shows them."""
        return ()


def to_builtins(value: Any) -> Any:
    """A result's numbers, with Python's types for numpy's."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Mapping):
        return {str(key): to_builtins(item) for key, item in value.items()}
    return [to_builtins(item) for item in value] if isinstance(value, list | tuple) else value


@dataclass(frozen=True, eq=False)
class LabInput:
    document: Document
    options: Mapping[str, Any]  # a checked value for each of the lab's parameters
    view: Viewport = field(default_factory=Viewport)  # the canvas's
    memory: dict[str, Any] = field(default_factory=dict)  # lasts from run to run, and may only save time

    def __getitem__(self, option: str) -> Any:
        return self.options[option]

    def remembered(self, slot: str, key: Any, work: Callable[[], Work[Any]]) -> Work[Any]:
        """The result of `work()`, which is done again only when `key` changes."""
        if slot not in self.memory or self.memory[slot][0] != key:
            self.memory[slot] = key, (yield from work())
        return self.memory[slot][1]

    def fingerprint(self) -> tuple[Any, ...]:
        """Equal for documents that pose the same problem: a key for `remembered`."""
        document = self.document
        arrays = (document.values, document.labels, document.scaling.offset, document.scaling.spread)
        test = None if document.test is None else hash(document.test.values.tobytes())
        shape = (document.features, document.classes, document.axes, document.all_columns, document.origin, test)
        return (*(hash(array.tobytes()) for array in arrays), document.settings, *shape)

    def fitting(self, **changes: Any) -> Work[Fit]:
        """The workbench's machine, or the one with these settings changed, started from the last such fit."""
        settings = self.document.settings.changed(probability=False, **changes)
        slot = f"fit {sorted(changes)}"
        previous = self.memory.get(slot, (None, None))[1]
        fit: Fit = yield from self.remembered(
            slot,
            (self.fingerprint(), settings),
            lambda: run_as_part(train_stepwise(self.document.sample, settings, previous), 0, 1),
        )
        return fit

    def require_classes(self, least: int = 2, most: int | None = None) -> None:
        """Raise `UnsuitablePoints` unless the task is to classify, with so many classes on the canvas."""
        if self.document.settings.task.is_regression:
            raise UnsuitablePoints("This lab is about classification. Switch the task to Classify.")
        present = len(np.unique(self.document.labels))
        if present < least or present > (most or present):
            wanted = "exactly" if most == least else "at least" if present < least else "at most"
            count = least if present < least else most
            raise UnsuitablePoints(f"This lab needs points of {wanted} {count} classes, and the canvas has {present}.")


@dataclass(frozen=True, kw_only=True)
class Lab:
    """`compute` yields often, since that is when it can be cancelled. A preview is a partial `LabResult`."""

    name: str
    title: str
    group: str  # one of GROUPS
    order: int
    summary: str  # one sentence on what to see
    prompt: str  # "Try this"
    compute: Callable[[LabInput], Work[LabResult]]
    example: Callable[[], Document] | None = None  # points that suit it; None for a lab with data of its own
    parameters: tuple[Parameter, ...] = ()
    played: str | None = None  # the option that Play advances
    speed: int = 5  # frames a second, to begin with
    ignores_labels: bool = False
    follows_view: bool = False  # it draws over the canvas, and so computes again after a zoom

    def options(self, given: Mapping[str, Any], typed: bool = False) -> dict[str, Any]:
        """The defaults, overlaid with the checked `given`. With `typed`, those are text."""
        declared = {parameter.name: parameter for parameter in self.parameters}
        options = {name: parameter.default for name, parameter in declared.items()}
        for name, value in given.items():
            if name not in declared:
                raise SvmLabError(
                    f"The lab {self.name} has no option {name!r}. It has {', '.join(declared) or 'none'}."
                )
            options[name] = declared[name].parse(value) if typed else declared[name].check(value)
        return options
