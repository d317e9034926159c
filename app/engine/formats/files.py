"""Reading and writing whole files, with errors in plain words and no half-written result."""

import os
import secrets
import shutil
from pathlib import Path
from typing import TypeAlias

from .. import limits
from ..errors import SvmLabError

PathLike: TypeAlias = str | os.PathLike[str]


def read_bytes(path: PathLike) -> bytes:
    path = Path(path)
    try:
        with path.open("rb") as file:
            # A pipe has no size, so the read is bounded too.
            fits = os.fstat(file.fileno()).st_size <= limits.FILE_BYTES
            content = file.read(limits.FILE_BYTES + 1) if fits else b""
    except OSError as error:
        raise SvmLabError(f"Cannot read {path}: {error.strerror or error}.") from error
    if not fits or len(content) > limits.FILE_BYTES:
        raise SvmLabError(f"{path.name} is over the limit of {limits.FILE_BYTES >> 20} MB. Use a part of it.")
    return content


def write_atomically(path: PathLike, content: bytes) -> None:
    """Replace the file in one step, so that a full disk or a kill leaves the old one whole."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".svmlab-{secrets.token_hex(6)}.tmp")
    try:
        if target.exists() and not target.is_file():
            raise SvmLabError(f"Cannot write {path}: it is not an ordinary file. Choose another name.")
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
