"""The command that adds the program to the desktop, or takes it off again."""

import sys
from collections.abc import Callable

from ....engine.base.errors import SvmLabError
from ...command import Command
from .program import FILE_TYPES, NAME

if sys.platform == "win32":
    from . import windows as desktop
else:
    from . import freedesktop as desktop


def desktop_commands(notify: Callable[[str], None], refuse: Callable[[str], None]) -> list[Command]:
    """None on macOS, where the bundle declares its own files."""
    added = desktop.is_added()  # read once, since a command's state is asked for after every edit
    suffixes = " and ".join(file_type.suffix for file_type in FILE_TYPES)

    def toggle() -> None:
        nonlocal added
        try:
            if added:
                desktop.remove()
                notify(f"{NAME} was removed from the {desktop.MENU}, and a double-click no longer opens its files.")
            else:
                desktop.add()
                notify(f"{NAME} is now in the {desktop.MENU}, and a double-click opens {suffixes} files.")
        except (OSError, SvmLabError) as error:
            refuse(f"The {desktop.MENU} could not be changed. {error}")
        added = desktop.is_added()

    def title() -> str:
        return f"&Remove from the {desktop.MENU}" if added else f"A&dd to the {desktop.MENU}"

    help_text = f"An entry in the {desktop.MENU}, with which a double-click also opens {suffixes} files."
    command = Command("desktop_entry", title(), toggle, help=help_text, current_title=title)
    return [] if sys.platform == "darwin" else [command]
