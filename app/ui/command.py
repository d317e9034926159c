"""A command of the window as data, from which its menu entry, shortcut and button are built."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtGui import QKeySequence

Standard = QKeySequence.StandardKey


@dataclass(frozen=True)
class Command:
    name: str
    title: str
    run: Callable[[], object]
    keys: tuple[str | Standard, ...] = ()
    help: str = ""
    icon: str = ""
    enabled: Callable[[], bool] | None = None
    checked: Callable[[], bool] | None = None


@dataclass(frozen=True)
class Menu:
    title: str
    entries: tuple["Command | Menu | None", ...]  # None is a separator
