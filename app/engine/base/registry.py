"""Things that are chosen by a stable string name: kernels, solvers, formats and labs."""

import importlib
import pkgutil
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeVar, cast

from .errors import SvmLabError

T = TypeVar("T")


class Registry(Mapping[str, T]):
    """The entries that the modules of `package` offer under the module attribute `marker`.

    An entry has a `name` and an `order`. Adding one takes a new file and no edit elsewhere.
    With `groups`, the modules lie in the subpackages of those names.
    """

    def __init__(self, noun: str, package: str, marker: str, groups: Sequence[str] = ()) -> None:
        self._noun, self._package, self._marker, self._groups = noun, package, marker, groups

    @cached_property
    def _modules(self) -> dict[str, str]:
        """Each module's own name, by its full name."""
        packages = [f"{self._package}.{group}" for group in self._groups] or [self._package]
        return {
            f"{package}.{info.name}": info.name
            for package in packages
            for info in pkgutil.iter_modules(importlib.import_module(package).__path__)
        }

    @cached_property
    def _entries(self) -> dict[str, T]:
        found = [entry for entry in map(self._entry_in, self._modules) if entry is not None]
        return {entry.name: entry for entry in sorted(found, key=lambda entry: entry.order)}

    def _entry_in(self, module: str) -> Any:
        return getattr(importlib.import_module(module), self._marker, None)

    def named(self, name: str) -> T:
        """Look up a name that a user gave."""
        if name not in self:
            raise SvmLabError(f"There is no {self._noun} called {name!r}. Choose from {', '.join(self)}.")
        return self[name]

    def __getitem__(self, name: str) -> T:
        """Where a module is named after its entry, that one alone is loaded."""
        if "_entries" not in vars(self):
            for module, stem in self._modules.items():
                entry = self._entry_in(module) if stem == str(name).replace("-", "_") else None
                if entry is not None and entry.name == name:
                    return cast(T, entry)
        return self._entries[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)
