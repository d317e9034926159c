"""Reading and writing whole files, with errors in plain words and no half-written result."""

import errno
import os
import re
import secrets
import shutil
import stat
import sys
import time
from pathlib import Path, PureWindowsPath
from typing import TypeAlias

from . import limits
from .errors import SvmLabError

PathLike: TypeAlias = str | os.PathLike[str]
FileStamp: TypeAlias = tuple[int, int, int]

_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[1-9¹²³]) *(\..*)?", re.IGNORECASE)
_WINDOWS_FORBIDDEN = re.compile(r'[<>:"|?*\x00-\x1f]')
_RENAME_PAUSES = 0.02, 0.05, 0.2  # seconds


def read_bytes(path: PathLike) -> bytes:
    path = Path(path)
    try:
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            fits = size <= limits.FILE_BYTES
            content = file.read(size + 1) if fits else b""
            if len(content) > size:  # a pipe has no size, so its read is bounded too
                content += file.read(limits.FILE_BYTES + 1 - len(content))
    except OSError as error:
        raise SvmLabError(f"Cannot read {path}: {explain_failure(error, path)}") from error
    if not fits or len(content) > limits.FILE_BYTES:
        raise SvmLabError(f"{path.name} is over the limit of {limits.FILE_BYTES >> 20} MB. Use a part of it.")
    return content


def read_start(path: PathLike) -> bytes:
    """The first bytes of a file, which show its format. None are read from a pipe, since that would use them up."""
    try:
        if not Path(path).is_file():
            return b""
        with Path(path).open("rb") as file:
            return file.read(200)
    except OSError:
        return b""


def file_stamp(path: PathLike) -> FileStamp | None:
    """A value that changes whenever the file is written or replaced, or None if there is no such file."""
    try:
        status = Path(path).stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


def is_closed_pipe(error: OSError) -> bool:
    """Whether a write failed because the reader has gone. Windows calls that an invalid argument."""
    return isinstance(error, BrokenPipeError) or (sys.platform == "win32" and error.errno == errno.EINVAL)


def explain_failure(error: OSError, path: PathLike) -> str:
    """The end of a message on why `path` could not be read or replaced."""
    # Windows says only "Access is denied" of a file that Excel or a PDF viewer has open.
    if sys.platform == "win32" and isinstance(error, PermissionError):
        if os.path.isfile(path):  # noqa: PTH113 (it raises nothing)
            return "it is open in another program, or you have no permission. Close it there, and try again."
        if os.path.isdir(path):  # noqa: PTH112
            return "it is a folder."
    return f"{str(error.strerror or error).rstrip('.')}."


def check_name(path: PathLike) -> None:
    """Refuse a name that Windows would take for a device or for a hidden stream of another file, or would alter."""
    if sys.platform == "win32":
        name = PureWindowsPath(path).name
        if device := _WINDOWS_DEVICE.fullmatch(name):
            reason = f"Windows reserves the name {device[1].upper()} for a device"
        elif character := _WINDOWS_FORBIDDEN.search(name):
            reason = f"Windows allows no {character[0]!r} in a name"
        elif name.endswith((".", " ")):
            reason = "Windows allows no dot or space at the end of a name"
        else:
            return
        raise SvmLabError(f"Cannot write {path}: {reason}. Choose another name.")


def replace_file(source: Path, target: Path) -> None:
    """Rename `source` over `target`. On Windows, wait a moment for a virus scanner or an indexer to let go."""
    for pause in _RENAME_PAUSES if sys.platform == "win32" else ():
        try:
            source.replace(target)
            return
        except PermissionError:
            time.sleep(pause)
    source.replace(target)


def check_writable(path: PathLike) -> None:
    """Refuse to replace a write-protected file. The system would allow it, since a rename only changes the folder."""
    check_name(path)
    try:
        mode = Path(path).stat().st_mode
    except OSError:  # there is nothing to replace, or the write itself will say what is wrong
        return
    if not stat.S_ISREG(mode):
        raise SvmLabError(f"Cannot write {path}: it is not an ordinary file. Choose another name.")
    # For root, os.access ignores the permissions.
    if not (mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH) and os.access(path, os.W_OK)):
        raise SvmLabError(f"Cannot write {path}: it is write-protected. Choose another name.")


def write_atomically(path: PathLike, content: bytes) -> None:
    """Replace the file in one step, so that a full disk or a kill leaves the old one whole."""
    check_writable(path)
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".svmlab-{secrets.token_hex(6)}.tmp")
    try:
        try:
            with draft.open("xb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            replace_file(draft, target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise SvmLabError(f"Cannot write {path}: {explain_failure(error, path)}") from error
