"""Unpacking gzip, bzip2, xz, and a zip of one table. The size is counted before any of it is kept."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import PurePosixPath
from typing import IO, Any

from ...base import limits
from ...base.errors import SvmLabError
from ...base.wording import format_list

ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
BLOCK_BYTES = 2**20
_COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}
_WORKBOOK_PARTS = ("xl/", "content.xml")
_NOT_DATA = re.compile(r"(?i)__MACOSX/.*|(.*/)?(\..*|(readme|licen[cs]e|index)(\.(md|txt))?|.*\.(names|md|pdf))")


def unpack(content: bytes) -> bytes:
    """The one file inside an archive. Anything else is returned as it is, workbooks and .npz files included."""
    for signature, open_stream in _COMPRESSIONS.items():
        if re.match(signature, content):
            with _reporting_damage():
                return _read_bounded(open_stream, content)
    if not content.startswith(ZIP_SIGNATURES) or is_zipped_workbook(content) or is_npz(content):
        return content
    with open_zip(content) as archive:
        files = [name for name in archive.namelist() if not name.endswith("/")]
        if "[Content_Types].xml" in files:
            raise SvmLabError("The file is an Office document, but not a workbook. Save its table as CSV.")
        tables = [name for name in files if not _NOT_DATA.fullmatch(name)]
        if len(tables) != 1:
            held = format_list(PurePosixPath(name).name for name in tables) or "no data file"
            raise SvmLabError(f"The zip archive holds {held}, and must hold one table. Unpack it, and open that.")
        with archive.open(tables[0]) as member:  # in blocks, or a false size would be found out only afterwards
            return b"".join(iter(partial(member.read, BLOCK_BYTES), b""))


def is_zipped_workbook(content: bytes) -> bool:
    return any(name.startswith(_WORKBOOK_PARTS) for name in _member_names(content))


def is_npz(content: bytes) -> bool:
    names = _member_names(content)
    return bool(names) and all(name.endswith(".npy") for name in names)


@contextmanager
def open_zip(content: bytes) -> Iterator[zipfile.ZipFile]:
    """Open a zip archive whose members are within the limit."""
    with _reporting_damage(), zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = archive.infolist()
        check_unpacked_size(sum(member.file_size for member in members))
        # zipfile stops at a member's stated size, but only for these methods does it do so in bounded memory.
        if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
            raise SvmLabError("The zip archive uses an unusual compression. Unpack it, and open what it holds.")
        yield archive


def check_unpacked_size(size: int) -> None:
    if size > limits.FILE_BYTES:
        raise SvmLabError(f"Unpacked, the file is over the limit of {limits.FILE_BYTES >> 20} MB. Use a part of it.")


def _member_names(content: bytes) -> list[str]:
    if not content.startswith(ZIP_SIGNATURES):
        return []
    with open_zip(content) as archive:
        return archive.namelist()


def _read_bounded(open_stream: Callable[[IO[bytes]], IO[bytes]], content: bytes) -> bytes:
    """Unpack twice: these formats state no size that can be trusted, so the first pass only counts."""
    size = 0
    with open_stream(io.BytesIO(content)) as stream:
        for block in iter(partial(stream.read, BLOCK_BYTES), b""):
            check_unpacked_size(size := size + len(block))
    with open_stream(io.BytesIO(content)) as stream:
        return stream.read()


@contextmanager
def _reporting_damage() -> Iterator[None]:
    try:
        yield
    except SvmLabError:
        raise
    except (OSError, EOFError, ValueError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise SvmLabError(
            f"The compressed file is damaged, incomplete or locked ({error}). Fetch or save it again."
        ) from error
