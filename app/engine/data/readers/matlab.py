"""MATLAB's .mat files of versions 5 to 7, through scipy."""

import io
import math
import struct
import zlib
from collections.abc import Iterator

import numpy as np

from ...base import limits
from ...base.arrays import AnyArray
from ...base.errors import SvmLabError
from ...base.wording import quote
from ..table import Table
from .archives import BLOCK_BYTES, check_unpacked_size
from .array_tables import read_arrays, table_names
from .base import FileContent, Reader, reporting_damage

_DAMAGED = "The MATLAB file cannot be read ({cause}). Save X and y again."
_HEADER_BYTES = 128
_MATRIX, _COMPRESSED = 14, 15
_PLAIN_TYPES = frozenset({1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18})
_CELL_CLASS, _SPARSE_CLASS, _COMPLEX_FLAG = 1, 5, 0x800
_UNREADABLE = ("struct", "object", "function", "opaque", "unknown")


def _recognises(source: FileContent) -> bool:
    return source.content.startswith(b"MATLAB") and source.content[126:_HEADER_BYTES] in (b"IM", b"MI")


def _elements(data: memoryview, order: str) -> Iterator[tuple[int, memoryview]]:
    """The type and the bytes of each data element."""
    start = 0
    while start < len(data):
        kind, size = struct.unpack_from(f"{order}II", data, start)
        if kind >> 16:  # a small element, packed into its tag
            yield kind & 0xFFFF, data[start + 4 : start + 8]
            start += 8
        elif start + 8 + size > len(data):
            raise ValueError("it ends in the middle of an array")
        else:
            yield kind, data[start + 8 : start + 8 + size]
            start += 8 + size + (0 if kind == _COMPRESSED else -size % 8)


def _unpacked_size(packed: memoryview, used: int) -> int:
    """`used` plus this element's size. Nothing is kept, since scipy would unpack it without a bound."""
    unpacker, rest = zlib.decompressobj(), bytes(packed)
    while block := unpacker.decompress(rest, BLOCK_BYTES):
        check_unpacked_size(used := used + len(block))
        rest = unpacker.unconsumed_tail
    return used


def _check_matrix(data: memoryview, order: str, in_cell: bool = False) -> None:
    """Raise ValueError for a structure on which scipy's reader, which trusts the tags, would crash the process."""
    (_, flags), (_, dimensions), _, *parts = _elements(data, order)
    (word,) = struct.unpack_from(f"{order}I", flags)
    shape = np.frombuffer(dimensions, f"{order}i4").tolist()
    array_class, kinds = word & 0xFF, [kind for kind, _ in parts]
    sound = len(flags) == 8 and len(shape) >= 2 and min(shape) >= 0
    if array_class == _SPARSE_CLASS:
        sound = sound and not in_cell and len(kinds) == 3 and _PLAIN_TYPES.issuperset(kinds)
    elif array_class == _CELL_CLASS:
        sound = sound and not in_cell and len(kinds) == math.prod(shape) and set(kinds) <= {_MATRIX}
    else:
        sound = sound and 4 <= array_class <= 15 and len(kinds) == 1 and kinds[0] in _PLAIN_TYPES
        sound = sound and math.prod(shape) <= len(data)
    if not sound or word & _COMPLEX_FLAG:
        raise ValueError("an array is malformed, or holds more than real numbers and text")
    for _, part in parts if array_class == _CELL_CLASS else ():
        _check_matrix(part, order, in_cell=True)


class _MatFile:
    """The variables of a file that is within the limit when it is unpacked."""

    def __init__(self, content: bytes) -> None:
        from scipy.io import whosmat

        self._header, self._order = content[:_HEADER_BYTES], "<" if content[126:128] == b"IM" else ">"
        with reporting_damage(_DAMAGED):
            elements, used = list(_elements(memoryview(content)[_HEADER_BYTES:], self._order)), 0
            for kind, data in elements:
                used = _unpacked_size(data, used) if kind == _COMPRESSED else used + len(data)
            listed = whosmat(io.BytesIO(content))
            self._elements = {name: element for (name, _, _), element in zip(listed, elements, strict=True)}
        self.shapes = {name: shape for name, shape, kind in listed if name and kind not in _UNREADABLE}
        self.structs = [name for name, _, kind in listed if kind == "struct"]

    def load(self, name: str) -> AnyArray:
        from scipy.io import loadmat

        kind, data = self._elements[name]
        with reporting_damage(_DAMAGED):
            if kind == _COMPRESSED:
                ((kind, data),) = _elements(memoryview(zlib.decompress(data)), self._order)
            _check_matrix(data, self._order)
            alone = self._header + struct.pack(f"{self._order}II", _MATRIX, len(data)) + data
            array = loadmat(io.BytesIO(alone))[name]
            if hasattr(array, "toarray"):
                array.check_format(full_check=True)
                if (np.diff(array.indptr) < 0).any():  # that check lets this pass in a matrix without values
                    raise ValueError("a sparse matrix is malformed")
                limits.check_shape(*sorted(array.shape, reverse=True))
                array = array.toarray()
            if array.dtype.kind == "O":  # a cell array, as labels often are
                array = np.array([str(cell.item()) if cell.size else "" for cell in array.flat]).reshape(array.shape)
        if array.size != math.prod(self.shapes[name]):
            raise SvmLabError(f"The array {quote(name)} is damaged. Save it again.")
        return np.asarray(array)


def _read(source: FileContent) -> Table:
    file = _MatFile(source.content)
    if file.structs and not table_names(file.shapes):
        raise SvmLabError(
            f"{quote(file.structs[0])} is a struct, and only plain arrays are read. "
            f"In MATLAB, save its fields with save(FILE, '-struct', {quote(file.structs[0])})."
        )
    return read_arrays(file.shapes, file.load, source.options)


READER = Reader(
    name="matlab",
    order=2,
    binary=True,
    recognises=_recognises,
    read=_read,
    sheet_names=lambda content: table_names(_MatFile(content).shapes),
)
