"""What a lab is: a function of the document, its own options and the visible part of the plane."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..base.errors import SvmLabError
from ..base.parameters import Parameter
from ..data.training_set import TrainingSet
from ..document.document import Document
from ..runtime.user_solver.source import UserSolver
from ..runtime.work import Work, as_work, run_as_part, run_to_completion
from ..scene.field import Viewport
from ..scene.readout import Reading
from ..svm.fit import Fit
from ..svm.least_norm import with_least_norm_alphas
from ..svm.settings import Settings
from ..svm.train import train_stepwise
from .variants import Variant

GROUPS = ("Models", "Capacity", "Regularisation", "Kernels", "Optimisation")
GROUP_PACKAGES = ("models", "capacity", "regularisation", "kernels", "optimisation")
_REMEMBERED = 4  # results of each slow experiment


class UnsuitablePoints(SvmLabError):
    """The lab cannot use this document. `Lab.example` makes one that it can use."""


class LabResult(ABC):
    """What a lab computed. It is frozen and picklable, and holds all that the lab's view draws."""

    @abstractmethod
    def numbers(self) -> dict[str, Any]:
        """What `svmlab lab` prints. Values may be numpy's."""

    @abstractmethod
    def readings(self) -> list[Reading]:
        """The live readout: up to six short figures."""

    def shown_readings(self, hidden_curves: frozenset[str]) -> list[Reading]:
        """The readings that give no hidden curve away."""
        return [reading for reading in self.readings() if reading.curve not in hidden_curves]

    def conclusion(self) -> str:
        """A sentence or two on what these numbers show."""
        return ""

    def user_solver_error(self) -> str:
        """Why the user's solver failed, or "". The rest of the result still holds."""
        return ""

    def sequence_values(self) -> Sequence[Any]:
        """The values that the lab's `sequence_option` can take for this document, in order."""
        return ()

    def played_values(self) -> Sequence[Any]:
        """Those of `sequence_values` that Play visits. A long sequence skips some, to end within half a minute."""
        return self.sequence_values()

    def sequence_unit(self) -> float:
        """What 1 stands for where `sequence_option` is a multiple, such as of the workbench's λ."""
        return 1.0


def to_builtins(value: Any) -> Any:
    """Convert numpy's arrays and scalars to Python's types, at any depth."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Mapping):
        return {str(key): to_builtins(item) for key, item in value.items()}
    return [to_builtins(item) for item in value] if isinstance(value, list | tuple) else value


@dataclass(frozen=True, eq=False)
class LabInput:
    """What a lab computes from, and a cache that lasts from one run of the lab to the next."""

    document: Document
    options: Mapping[str, Any]  # a checked value for each of the lab's parameters
    view: Viewport = field(default_factory=Viewport)  # the visible part of the plane
    cache: dict[str, Any] = field(default_factory=dict)  # slot: (key, value); it may save time, never change a result
    finished: dict[str, list[tuple[Any, Any]]] = field(default_factory=dict)  # for `remembered`; the newest is last
    user_solver: UserSolver | None = None  # apart from the options, since documents and lessons store those

    def __getitem__(self, option: str) -> Any:
        return self.options[option]

    def cached(self, slot: str, key: Any, work: Callable[[], Work[Any]]) -> Work[Any]:
        """Return the result of `work()`, which runs again only when `key` changes."""
        if slot not in self.cache or self.cache[slot][0] != key:
            self.cache[slot] = key, (yield from work())
        return self.cache[slot][1]

    def remembered(self, slot: str, key: Any, work: Callable[[], Work[Any]]) -> Work[Any]:
        """As `cached`, for a slow experiment with a small result. The last few are kept, even while other labs run."""
        results = self.finished.setdefault(slot, [])
        index = next((index for index, (known, _) in enumerate(results) if known == key), None)
        result = (yield from work()) if index is None else results.pop(index)[1]
        results[:] = [*results, (key, result)][-_REMEMBERED:]
        return result

    def cached_dict(self, slot: str, key: Any) -> dict[Any, Any]:
        """Return a dictionary that lasts until `key` changes, so that cancelled work can go on where it stopped."""
        if slot not in self.cache or self.cache[slot][0] != key:
            self.cache[slot] = key, {}
        entries: dict[Any, Any] = self.cache[slot][1]
        return entries

    def remembered_dict(self, slot: str, key: Any) -> dict[Any, Any]:
        """As `cached_dict`, but the last few are kept, even while other labs run."""
        entries: dict[Any, Any] = run_to_completion(self.remembered(slot, key, lambda: as_work(dict)))
        return entries

    def last_cached(self, slot: str) -> Any:
        """Return the value in `slot` whatever its key, or None. It serves as a warm start."""
        return self.cache.get(slot, (None, None))[1]

    def fingerprint(self, **changes: Any) -> tuple[Any, ...]:
        """Return a cache key that is equal for documents that pose the same problem.

        `changes` override settings. Giving one a fixed value makes the key independent of that setting.
        """
        document = self.document
        arrays = [document.values, document.labels, document.ids, document.scaling.offset, document.scaling.spread]
        arrays += [] if document.weights is None else [document.weights]
        test = None if document.test is None else hash(document.test.values.tobytes())
        shape = (document.features, document.classes, document.axes, document.all_columns, document.origin, test)
        settings = document.settings.changed(**changes) if changes else document.settings
        return (*(hash(array.tobytes()) for array in arrays), settings, document.slice_id, *shape)

    def fit_model(self, **changes: Any) -> Work[Fit]:
        """Train the document's model, with these settings changed and without probabilities."""
        settings = self.document.settings.changed(probability=False, **changes)
        return self.fit_cached(f"fit {sorted(changes)}", self.document.sample, settings)

    def fit_cached(self, slot: str, sample: TrainingSet, settings: Settings) -> Work[Fit]:
        """Train on `sample`, which is the document's or its subsample, warm-started from the last fit in `slot`."""
        key, previous = (self.fingerprint(), settings, len(sample.y)), self.last_cached(slot)
        fit = yield from self.cached(slot, key, lambda: run_as_part(train_stepwise(sample, settings, previous), 0, 1))
        shown: Fit = yield from self.cached(f"{slot}, least norm", key, lambda: with_least_norm_alphas(fit))
        return shown

    def require_points(self, least: int) -> None:
        """Raise `UnsuitablePoints` unless the document has at least so many points."""
        if len(self.document) < least:
            raise UnsuitablePoints(f"This lab needs at least {least} points, and the data has {len(self.document)}.")

    def require_plane(self) -> None:
        """Raise `UnsuitablePoints` if the points have one feature, and so lie on a line."""
        if self.document.on_line:
            raise UnsuitablePoints("This lab needs points in a plane, and these have only one feature.")

    def require_classes(self, least: int = 2, most: int | None = None) -> None:
        """Raise `UnsuitablePoints` unless the task is to classify, with points of so many classes."""
        if self.document.settings.task.is_regression:
            raise UnsuitablePoints("This lab is about classification, and the task is regression.")
        present = self.document.classes_present
        if present < least or present > (most or present):
            wanted = "exactly" if most == least else "at least" if present < least else "at most"
            count = least if present < least else most
            raise UnsuitablePoints(f"This lab needs points of {wanted} {count} classes, and the data has {present}.")


@dataclass(frozen=True, kw_only=True)
class Lab:
    """A lab's declaration: its texts, its options and the function that computes it.

    `compute` yields often, since that is when it can be cancelled. Its previews are partial `LabResult`s.
    """

    name: str
    title: str
    group: str  # one of GROUPS
    order: int
    summary: str  # one sentence on what to see
    formula: str  # its theorem or definition, in LaTeX
    compute: Callable[[LabInput], Work[LabResult]]
    example: Callable[[], Document] | None = None  # points that suit it; None for a lab with data of its own
    parameters: tuple[Parameter, ...] = ()
    sequence_option: str | None = None  # the option that picks one of a sequence of results, such as a solver's step
    window_options: Mapping[str, Any] = field(default_factory=dict)  # where the window opens it off the defaults
    user_solver_options: Mapping[str, Any] | None = None  # those that show the user's solver; None if it takes none
    takes_saved_model: bool = False  # it can work with a loaded model, which lacks its training points
    takes: tuple[Variant, ...] = ()  # `run_lab` refuses a document that uses any other
    ignores_labels: bool = False
    follows_view: bool = False  # its result depends on `LabInput.view`

    def options(self, overrides: Mapping[str, Any], typed: bool = False) -> dict[str, Any]:
        """Return a value for each option: its default, or its checked override. With `typed`, overrides are text."""
        declared = {parameter.name: parameter for parameter in self.parameters}
        options = {name: parameter.default for name, parameter in declared.items()}
        for name, value in overrides.items():
            if name not in declared:
                raise SvmLabError(
                    f"The lab {self.name} has no option {name!r}. It has {', '.join(declared) or 'none'}."
                )
            options[name] = declared[name].parse(value) if typed else declared[name].check(value)
        return options
