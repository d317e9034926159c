"""Windows: a shortcut in the Start menu, and two file types in the user's own part of the registry."""

import ctypes
import subprocess
import sys
import uuid
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QStandardPaths

from ...preferences import home
from .program import FILE_TYPES, IDENTIFIER, NAME, SUMMARY, FileType, save_icon, window_command

assert sys.platform == "win32"
import winreg  # noqa: E402

MENU = "Start menu"
_USER, _CLASSES = winreg.HKEY_CURRENT_USER, r"Software\Classes"
_ASSOCIATIONS_CHANGED = 0x08000000

# Qt's QFile.link makes a shortcut without arguments, so these are called through COM: each method by its place.
_SHELL_LINK = uuid.UUID("00021401-0000-0000-c000-000000000046").bytes_le
_I_SHELL_LINK = uuid.UUID("000214f9-0000-0000-c000-000000000046").bytes_le
_I_PERSIST_FILE = uuid.UUID("0000010b-0000-0000-c000-000000000046").bytes_le
_QUERY_INTERFACE, _RELEASE, _SAVE = 0, 2, 6
_SET_DESCRIPTION, _SET_FOLDER, _SET_ARGUMENTS, _SET_ICON, _SET_PATH = 7, 9, 11, 17, 20
_IN_PROCESS = 1


def is_added() -> bool:
    """Whether the files open with this installation, and not with another or one that has since moved."""
    command = _value(rf"{_class_name(FILE_TYPES[0])}\shell\open\command")
    return command == _open_command() and _shortcut_path().exists()


def add() -> None:
    for path in (_icon_path(), _shortcut_path()):
        path.parent.mkdir(parents=True, exist_ok=True)
    save_icon(_icon_path(), 256)
    for file_type in FILE_TYPES:
        name = _class_name(file_type)
        values = {
            name: file_type.title,
            rf"{name}\DefaultIcon": str(_icon_path()),
            rf"{name}\shell\open\command": _open_command(),
            file_type.suffix: name,
        }
        for key, value in values.items():
            winreg.SetValue(_USER, rf"{_CLASSES}\{key}", winreg.REG_SZ, value)
    _save_shortcut()
    _tell_explorer()


def remove() -> None:
    for file_type in FILE_TYPES:
        name = _class_name(file_type)
        if _value(file_type.suffix) == name:  # another program may have taken the suffix since
            _delete_key(rf"{_CLASSES}\{file_type.suffix}")
        _delete_key(rf"{_CLASSES}\{name}")
    for path in (_shortcut_path(), _icon_path()):
        path.unlink(missing_ok=True)
    _tell_explorer()


def _class_name(file_type: FileType) -> str:
    return f"{IDENTIFIER}.{file_type.kind}"


def _open_command() -> str:
    program, *arguments = window_command()
    return " ".join([f'"{program}"', *arguments, '"%1"'])


def _icon_path() -> Path:
    return home().absolute() / f"{IDENTIFIER}.ico"


def _shortcut_path() -> Path:
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.ApplicationsLocation), f"{NAME}.lnk")


def _value(key: str) -> str | None:
    try:
        return winreg.QueryValue(_USER, rf"{_CLASSES}\{key}")
    except OSError:
        return None


def _delete_key(key: str) -> None:
    with suppress(FileNotFoundError):
        with winreg.OpenKey(_USER, key) as opened:
            children = [winreg.EnumKey(opened, index) for index in range(winreg.QueryInfoKey(opened)[0])]
        for child in children:
            _delete_key(rf"{key}\{child}")
        winreg.DeleteKey(_USER, key)


def _tell_explorer() -> None:
    ctypes.windll.shell32.SHChangeNotify(_ASSOCIATIONS_CHANGED, 0, None, None)


def _save_shortcut() -> None:
    program, *arguments = window_command()
    link, file = ctypes.c_void_p(), ctypes.c_void_p()
    ctypes.windll.ole32.CoInitialize(None)  # which Qt has done already, unless it is offscreen
    ctypes.oledll.ole32.CoCreateInstance(_SHELL_LINK, None, _IN_PROCESS, _I_SHELL_LINK, ctypes.byref(link))
    try:
        _call(link, _SET_PATH, program)
        _call(link, _SET_ARGUMENTS, subprocess.list2cmdline(arguments))
        _call(link, _SET_FOLDER, QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation))
        _call(link, _SET_DESCRIPTION, SUMMARY)
        _call(link, _SET_ICON, str(_icon_path()), 0)
        _call(link, _QUERY_INTERFACE, _I_PERSIST_FILE, ctypes.byref(file))
        _call(file, _SAVE, str(_shortcut_path()), 1)
    finally:
        for interface in filter(None, (file, link)):
            _call(interface, _RELEASE)


def _call(interface: ctypes.c_void_p, method: int, *arguments: object) -> None:
    """Call a method of a COM interface. A failure raises OSError."""
    table = ctypes.cast(interface, ctypes.POINTER(ctypes.POINTER(ctypes.c_void_p))).contents
    prototype = ctypes.WINFUNCTYPE(ctypes.HRESULT, *[ctypes.c_void_p] * (1 + len(arguments)))
    prototype(table[method])(interface, *arguments)
