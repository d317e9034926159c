"""The envelope of our own JSON files: a format name and a version, checked before anything else."""

import codecs
import hashlib
import os
import re
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np

from . import limits
from .arrays import Floats
from .errors import SvmLabError
from .files import PathLike, read_start, write_atomically

T = TypeVar("T")


class _Envelope(msgspec.Struct):
    format: str = ""
    version: Any = None


def declared_format(path: PathLike) -> str:
    """The format that a file of ours declares at its start, and "" for any other file."""
    return format_declared_in(read_start(path))


def format_declared_in(start: bytes) -> str:
    match = re.search(rb'"format"\s*:\s*"(svmlab-\w+)"', start)
    return match[1].decode() if match else ""


def decode_versioned(content: bytes, shape: type[T], noun: str, version: int, name: str) -> T:
    """Read a file of the format "svmlab-<noun>", of at most `version`. `name` is for messages."""
    try:
        envelope = _decode(content, _Envelope)
        if envelope.format != f"svmlab-{noun}":
            actual = envelope.format.removeprefix("svmlab-") if envelope.format.startswith("svmlab-") else ""
            raise SvmLabError(f"{name} is not an SVM Lab {noun}." + (f" It is a {actual}." if actual else ""))
        if type(envelope.version) is not int or envelope.version < 1:
            raise damaged_file_error(name, noun, "it has no version")
        if envelope.version > version:
            raise SvmLabError(
                f"{name} was saved by a newer SVM Lab (format {envelope.version}; this one reads up to {version}). "
                "Update SVM Lab to open it."
            )
        return _decode(content, shape)
    except SvmLabError:
        raise
    except (msgspec.MsgspecError, ValueError, RecursionError) as error:
        raise damaged_file_error(name, noun, str(error)) from error


def write_versioned(path: PathLike, stored: msgspec.Struct) -> None:
    """Write JSON with a line for each field. NaN becomes null."""
    lines = [
        b" %s: %s" % (msgspec.json.encode(name), msgspec.json.encode(value))
        for name, value in msgspec.structs.asdict(stored).items()
        if value is not msgspec.UNSET
    ]
    content = b"{\n" + b",\n".join(lines) + b"\n}\n"
    if len(content) > limits.FILE_BYTES:
        raise SvmLabError(
            f"The file would pass the limit of {limits.FILE_BYTES >> 20} MB, and not open again. Use less data."
        )
    write_atomically(path, content)


def sidecar_path(path: Path, kind: str) -> Path:
    """The path of the side file of this kind that belongs to `path`."""
    return path.with_name(f"{path.name}.{kind}")


def digest(content: bytes) -> str:
    """A short hash that ties a side file to its main file. Line ends do not change it."""
    return hashlib.sha256(content.replace(b"\r", b"")).hexdigest()[:16]


def is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 - Path.is_file raises on a name that is too long


def damaged_file_error(name: str, noun: str, detail: str) -> SvmLabError:
    return SvmLabError(f"{name} is damaged, or is not an SVM Lab {noun}: {detail.rstrip('.')}.")


def checked_array(rows: Any, shape: tuple[int, ...], what: str) -> Floats:
    """Stored numbers as an array of a known shape, with null as NaN. Raises ValueError if they do not fit."""
    try:
        array = np.array(rows, dtype=np.float64)
    except ValueError:
        array = np.empty(())
    if array.shape != shape and not (array.size == 0 and 0 in shape):
        raise ValueError(f"{what} should hold {' by '.join(map(str, shape))} numbers")
    return array.reshape(shape)


def _decode(content: bytes, shape: type[T]) -> T:
    return msgspec.json.decode(content.removeprefix(codecs.BOM_UTF8), type=shape)
