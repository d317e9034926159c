"""The text of the user's solver at one moment. Reading it runs nothing."""

import re
from dataclasses import dataclass
from pathlib import Path

from ...base.errors import SvmLabError
from ...base.files import FileStamp, PathLike, file_stamp, read_bytes

_MAX_BYTES = 2**20
_IMPORT_LINE = re.compile(rb"^.*\bimport\b.*$", re.MULTILINE)


@dataclass(frozen=True, kw_only=True)
class UserSolver:
    """A solver's file as it was read. This text is what runs, and is the key of its results, so none can be stale.

    Only the user's choice of a file makes one. It is never a lab's option, and no file format stores it.
    """

    path: Path
    source: bytes = b""
    modules: tuple[tuple[str, bytes], ...] = ()  # the names and texts of the files beside it that it imports
    stamp: FileStamp | None = None  # so that saving an unchanged text runs it again
    read_error: str = ""  # why a file that was once loaded can no longer be read

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def sources(self) -> dict[str, bytes]:
        """The text of each of its files, by the file's path."""
        beside = {str(self.path.with_name(f"{name}.py")): source for name, source in self.modules}
        return beside | {str(self.path): self.source}


def read_user_solver(path: PathLike) -> UserSolver:
    """Read a solver's file, and the modules in its folder that it imports."""
    path = Path(path).absolute()
    stamp, source = file_stamp(path), _read_source(path)
    modules, unsearched = dict[str, bytes](), [source]
    while unsearched:
        for name in _imported_names(unsearched.pop()):
            module = path.with_name(f"{name}.py")
            if name not in modules and module != path and file_stamp(module) is not None:
                modules[name] = _read_source(module)
                unsearched.append(modules[name])
    return UserSolver(path=path, source=source, modules=tuple(sorted(modules.items())), stamp=stamp)


def _read_source(path: Path) -> bytes:
    stamp = file_stamp(path)
    if stamp is not None and not path.is_file():  # a pipe would block the reader
        raise SvmLabError(f"Cannot read {path}: it is not an ordinary file. Choose a Python file.")
    if stamp is not None and stamp[1] > _MAX_BYTES:
        raise SvmLabError(f"{path.name} is over the limit of {_MAX_BYTES >> 20} MB for a solver. Choose a Python file.")
    return read_bytes(path)


def _imported_names(source: bytes) -> set[str]:
    """Every word on a line with an import. The text may not parse, and a name too many does no harm."""
    return set(re.findall(r"\w+", b" ".join(_IMPORT_LINE.findall(source)).decode(errors="replace")))
