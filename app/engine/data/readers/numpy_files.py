"""NumPy's .npy and .npz. An array of Python objects is a pickle, and is never loaded."""

import io
import math
import tokenize
from typing import IO, Any

import numpy as np

from ...base import limits
from ...base.arrays import AnyArray
from ...base.errors import SvmLabError
from ..read_options import ReadOptions
from ..table import Table
from .archives import check_unpacked_size, is_npz, open_zip
from .array_tables import array_column, matrix_table, read_arrays, table_names
from .base import FileContent, Reader, reporting_damage

_SIGNATURE = b"\x93NUMPY"


_DAMAGED = "The NumPy file is damaged ({cause}). Save it again."
_READ_ERRORS = (ValueError, TypeError, EOFError, SyntaxError, OverflowError, tokenize.TokenError)


def _read_header(file: IO[bytes]) -> tuple[tuple[int, ...], np.dtype[Any]]:
    """The shape and the type, checked against the limit, since numpy allocates whatever the header states."""
    formats = np.lib.format
    with reporting_damage(_DAMAGED, _READ_ERRORS):
        read = formats.read_array_header_1_0 if formats.read_magic(file) == (1, 0) else formats.read_array_header_2_0
        shape, _, dtype = read(file)
    check_unpacked_size(math.prod(max(abs(length), 1) for length in shape) * max(dtype.itemsize, 1))
    return shape, dtype


def _load(file: IO[bytes]) -> AnyArray:
    if _read_header(file)[1].hasobject:
        raise SvmLabError(
            "The array holds Python objects, which only pickle can load, and that could run code. "
            "Save it with astype(float) or astype(str), or as CSV."
        )
    file.seek(0)
    with reporting_damage(_DAMAGED, _READ_ERRORS):
        return np.asarray(np.lib.format.read_array(file, allow_pickle=False))


def _read_npy(content: bytes, options: ReadOptions) -> Table:
    shape, dtype = _read_header(io.BytesIO(content))
    names = dtype.names or ()
    if len(shape) != 2 - bool(names) or 0 in shape or any(dtype[name].shape for name in names):
        raise SvmLabError(
            f"The array has the shape {shape}. Save a matrix with a row for each point, or X and y in one .npz."
        )
    limits.check_shape(shape[0], len(names) or shape[1])
    array = _load(io.BytesIO(content))
    if names:
        return Table(tuple(array_column(name, array[name], options) for name in names))
    return matrix_table(array, options)


def _shapes(content: bytes) -> dict[str, tuple[int, ...]]:
    with open_zip(content) as archive:
        named = (member for member in archive.namelist() if member != ".npy")
        return {member.removesuffix(".npy"): _read_header(archive.open(member))[0] for member in named}


def _read(source: FileContent) -> Table:
    if source.content.startswith(_SIGNATURE):
        return _read_npy(source.content, source.options)
    with open_zip(source.content) as archive:
        return read_arrays(_shapes(source.content), lambda name: _load(archive.open(f"{name}.npy")), source.options)


READER = Reader(
    name="numpy",
    order=1,
    binary=True,
    recognises=lambda source: source.content.startswith(_SIGNATURE) or is_npz(source.content),
    read=_read,
    sheet_names=lambda content: table_names(_shapes(content)) if is_npz(content) else [],
)
