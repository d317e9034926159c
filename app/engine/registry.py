"""Things that are chosen by a stable string name: kernels, solvers, formats and labs."""

import importlib
import pkgutil
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, TypeVar, cast

from .errors import SvmLabError

T = TypeVar("T")


class Registry(Mapping[str, T]):
    """The entries that the modules of `package` offer under the module attribute `marker`.

    An entry has a `name` and an `order`. Adding one takes a new file and no edit elsewhere.
    """

    def __init__(self, noun: str, package: str, marker: str) -> None:
        self._noun, self._package, self._marker = noun, package, marker

    @cached_property
    def _modules(self) -> list[str]:
        return [info.name for info in pkgutil.iter_modules(importlib.import_module(self._package).__path__)]

    @cached_property
    def _entries(self) -> dict[str, T]:
        found = [entry for entry in map(self._entry_in, self._modules) if entry is not None]
        return {entry.name: entry for entry in sorted(found, key=lambda entry: entry.order)}

    def _entry_in(self, module: str) -> Any:
        return getattr(importlib.import_module(f"{self._package}.{module}"), self._marker, None)

    def named(self, name: str) -> T:
        """Look up a name that a user gave."""
        if name not in self._entries:
            raise SvmLabError(f"There is no {self._noun} called {name!r}. Choose from {', '.join(self)}.")
        return self._entries[name]

    def __getitem__(self, name: str) -> T:
        """Where a module is named after its entry, that one alone is loaded."""
        if "_entries" not in vars(self) and (stem := str(name).replace("-", "_")) in self._modules:
            entry = self._entry_in(stem)
            if entry is not None and entry.name == name:
                return cast(T, entry)
        return self._entries[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)
