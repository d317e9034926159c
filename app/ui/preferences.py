"""What the window remembers between launches."""

import os
from pathlib import Path

from PySide6.QtCore import QSettings, QStandardPaths

_MOST_RECENT = 8


def home() -> Path:
    """The folder for preferences and unsaved work. SVMLAB_HOME moves it."""
    base = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation)
    return Path(os.environ.get("SVMLAB_HOME") or Path(base) / "svmlab")


def preferences() -> QSettings:
    return QSettings(str(home() / "preferences.ini"), QSettings.Format.IniFormat)


def is_unfolded(section: str, default: bool = False) -> bool:
    return bool(preferences().value(f"unfolded/{section}", default, bool))


def remember_unfolded(section: str, unfolded: bool) -> None:
    preferences().setValue(f"unfolded/{section}", unfolded)


def recent_files() -> list[Path]:
    stored = preferences().value("recent", [])
    return [Path(name) for name in (stored if isinstance(stored, list) else [stored]) if isinstance(name, str) and name]


def remember_file(path: Path) -> None:
    paths = dict.fromkeys([path.absolute(), *recent_files()])
    preferences().setValue("recent", [str(each) for each in paths][:_MOST_RECENT])


def forget_file(path: Path) -> None:
    preferences().setValue("recent", [str(each) for each in recent_files() if each != path.absolute()])
