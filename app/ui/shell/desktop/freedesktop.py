"""Linux: a desktop entry, an icon and two MIME types, as freedesktop.org specifies them."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from ....engine.base.files import write_atomically
from .program import FILE_TYPES, IDENTIFIER, NAME, STARTED_BY_DESKTOP, SUMMARY, FileType, icon_svg, window_command

MENU = "applications menu"
_ENTRY = f"applications/{IDENTIFIER}.desktop"


def is_added() -> bool:
    """Whether the entry starts this installation, and not another or one that has since moved."""
    try:
        return _exec_line() in (_data_home() / _ENTRY).read_text(encoding="utf-8", errors="replace").splitlines()
    except OSError:
        return False


def add() -> None:
    for name, content in _files().items():
        path = _data_home() / name
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, content)
    _update_databases()


def remove() -> None:
    for name in _files():
        (_data_home() / name).unlink(missing_ok=True)
    _update_databases()


def _data_home() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share")


def _files() -> dict[str, bytes]:
    """The entry comes last, so that it exists only if the rest does."""
    return {
        f"icons/hicolor/scalable/apps/{IDENTIFIER}.svg": icon_svg(),
        f"mime/packages/{IDENTIFIER}.xml": _mime_package().encode(),
        _ENTRY: os.fsencode(_entry()),
    }


def _mime_type(file_type: FileType) -> str:
    return f"application/x-{IDENTIFIER}-{file_type.kind}"


def _mime_package() -> str:
    types = "".join(
        f'  <mime-type type="{_mime_type(each)}">\n'
        f'    <comment>{each.title}</comment>\n    <icon name="{IDENTIFIER}"/>\n    <glob pattern="*{each.suffix}"/>\n'
        "  </mime-type>\n"
        for each in FILE_TYPES
    )
    namespace = "http://www.freedesktop.org/standards/shared-mime-info"
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<mime-info xmlns="{namespace}">\n{types}</mime-info>\n'


def _entry() -> str:
    lines = [
        "[Desktop Entry]",
        "Type=Application",
        f"Name={NAME}",
        f"Comment={SUMMARY}",
        _exec_line(),
        f"Icon={IDENTIFIER}",
        "Categories=Education;Math;",
        f"MimeType={''.join(f'{_mime_type(each)};' for each in FILE_TYPES)}",
        f"StartupWMClass={NAME}",
    ]
    return "\n".join(lines) + "\n"


def _exec_line() -> str:
    return f"Exec=env {STARTED_BY_DESKTOP}=1 {' '.join(map(_quoted, window_command()))} %f"


def _quoted(word: str) -> str:
    """An argument is escaped once for the command line, and then again as a value of the file."""
    if re.fullmatch(r"[\w./-]+", word):
        return word
    escaped = re.sub(r'["`$\\]', r"\\\g<0>", word).replace("\\", "\\\\")
    return '"' + escaped.replace("%", "%%").replace("\n", "\\n") + '"'


def _update_databases() -> None:
    """A desktop that lacks one of these tools does not read its database either."""
    # The system's tools must not load a bundle's libraries.
    environment = {name: value for name, value in os.environ.items() if name != "LD_LIBRARY_PATH"}
    for tool, folder in (("update-mime-database", "mime"), ("update-desktop-database", "applications")):
        if program := shutil.which(tool):
            subprocess.run([program, _data_home() / folder], env=environment, capture_output=True, check=False)
