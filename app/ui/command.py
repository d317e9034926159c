"""A command of the window as data, from which its menu entry, shortcut and button are built."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu

StandardKey = QKeySequence.StandardKey


@dataclass(frozen=True)
class Command:
    """Something that the user can do from a menu, a shortcut or a toolbar."""

    name: str
    title: str
    run: Callable[[], object]
    shortcuts: tuple[str | StandardKey, ...] = ()
    help: str = ""
    icon: str = ""
    _: KW_ONLY
    enabled: Callable[[], bool] | None = None
    checked: Callable[[], bool] | None = None
    needs_canvas: bool = False  # it is disabled while a lab hides the canvas
    current_title: Callable[[], str] | None = None  # where the menu's text changes, as that of Undo does
    shortcut_row: tuple[str, str] | None = None  # keys and description for Help, in place of `shortcuts` and `title`

    @property
    def plain_title(self) -> str:
        """The title without its mnemonic and ellipsis."""
        return self.title.replace("&", "").rstrip("…")


@dataclass(frozen=True)
class Menu:
    """A menu of commands and submenus."""

    title: str
    entries: tuple["Command | Menu | None", ...] = ()  # None is a separator
    fill: Callable[[QMenu], None] | None = None  # makes the entries each time that the menu opens

    @property
    def plain_title(self) -> str:
        """The title without its mnemonic."""
        return self.title.replace("&", "")

    def commands(self) -> list[Command]:
        """Return the commands of this menu and its submenus, in order."""
        found: list[Command] = []
        for entry in filter(None, self.entries):
            found += entry.commands() if isinstance(entry, Menu) else [entry]
        return found
