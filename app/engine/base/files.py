"""Reading and writing whole files, with errors in plain words and no half-written result."""

import os
import secrets
import shutil
import stat
from pathlib import Path
from typing import TypeAlias

from . import limits
from .errors import SvmLabError

PathLike: TypeAlias = str | os.PathLike[str]
FileStamp: TypeAlias = tuple[int, int, int]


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
        raise SvmLabError(f"Cannot read {path}: {error.strerror or error}.") from error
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


def check_writable(path: PathLike) -> None:
    """Refuse to replace a write-protected file. The system would allow it, since a rename only changes the folder."""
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
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".svmlab-{secrets.token_hex(6)}.tmp")
    check_writable(path)
    try:
        try:
            with draft.open("xb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise SvmLabError(f"Cannot write {path}: {error.strerror or error}.") from error
