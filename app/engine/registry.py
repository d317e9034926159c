"""Things that are chosen by a stable string name: kernels, solvers, formats and labs."""

import importlib
import pkgutil
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import TypeVar

from .errors import SvmLabError

T = TypeVar("T")


class Registry(Mapping[str, T]):
    """The entries that the modules of `package` offer under the module attribute `marker`.

    An entry has a `name` and an `order`. Adding one takes a new file and no edit elsewhere.
    """

    def __init__(self, noun: str, package: str, marker: str) -> None:
        self._noun, self._package, self._marker = noun, package, marker

    @cached_property
    def _entries(self) -> dict[str, T]:
        found = []
        for info in pkgutil.iter_modules(importlib.import_module(self._package).__path__):
            module = importlib.import_module(f"{self._package}.{info.name}")
            if hasattr(module, self._marker):
                found.append(getattr(module, self._marker))
        return {entry.name: entry for entry in sorted(found, key=lambda entry: entry.order)}

    def named(self, name: str) -> T:
        """Look up a name that a user gave."""
        if name not in self._entries:
            raise SvmLabError(f"There is no {self._noun} called {name!r}. Choose from {', '.join(self)}.")
        return self._entries[name]

    def __getitem__(self, name: str) -> T:
        return self._entries[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)
