"""The files in which numba keeps compiled loops, in a format that shows when one is damaged.

numba's own format raises on a truncated file, and runs whatever bytes it finds in place of the machine code. It also
writes an index before the code, so that another process can read the code of an older source in between.
"""

import contextlib
import hashlib
import pickle
from pathlib import Path
from typing import Any

import numba
from numba.core.serialize import dumps

from ..base.errors import SvmLabError
from ..base.files import write_atomically

_DIGEST_BYTES = 16

used_files: set[Path] = set()  # that this process has read or written


class CheckedCacheFiles:
    """Stands in for numba's `IndexDataCacheFile`, with one file for each signature and processor.

    A file holds a digest of the rest, a digest of all that the code was made from, and the code.
    """

    def __init__(self, cache: Any) -> None:
        self._folder, self._name = Path(cache.cache_path), cache._impl.filename_base
        self._source = numba.__version__, cache._impl.locator.get_source_stamp()

    def load(self, key: tuple[Any, ...]) -> Any:
        """The code, or None where it is missing, stale or damaged."""
        path = self._path(key)
        content = read_intact(path)
        if content is None or not content.startswith(self._origin(key)):
            return None
        used_files.add(path)
        return pickle.loads(content[_DIGEST_BYTES:])

    def save(self, key: tuple[Any, ...], code: Any) -> None:
        path, content = self._path(key), self._origin(key) + dumps(code)
        with contextlib.suppress(SvmLabError):  # on a full disk, the next launch compiles again
            write_atomically(path, _digest(content) + content)
            used_files.add(path)

    def _path(self, key: tuple[Any, ...]) -> Path:
        signature, processor = key[:2]
        types = [str(each) for each in signature]
        return self._folder / f"{self._name}.{_digest(repr((types, processor)).encode()).hex()[:12]}.nbc"

    def _origin(self, key: tuple[Any, ...]) -> bytes:
        return _digest(repr((self._source, key[2:])).encode())


def read_intact(path: Path) -> bytes | None:
    """What follows the file's digest, or None where the file is missing or damaged."""
    try:
        whole = path.read_bytes()
    except OSError:
        return None
    content = whole[_DIGEST_BYTES:]
    return content if whole[:_DIGEST_BYTES] == _digest(content) else None


def _digest(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()[:_DIGEST_BYTES]
