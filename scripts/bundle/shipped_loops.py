"""Lets a bundle carry its loops already compiled, so that its first launch is like any other.

numba ties its cache to a path, an executable and an exact processor. Here it is tied to the build and to a family of
processors. Run as a script, this fills the folder that it is given.
"""

import functools
import os
import shutil
import sys
import tempfile
import uuid
from pathlib import Path

FOLDER_NAME = "loops"
_FILLING = "SVMLAB_LOOPS_TO_SHIP"
_X86_64_V3 = "avx", "avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe", "xsave"  # most processors since 2015


def configure_numba() -> None:
    """Call this before numba is imported. Worker processes inherit its effect."""
    os.environ["NUMBA_CACHE_LOCATOR_CLASSES"] = "shipped_loops.Locator"
    if "NUMBA_CPU_NAME" not in os.environ and (family := _processor_family()):
        os.environ.update(NUMBA_CPU_NAME=family[0], NUMBA_CPU_FEATURES=family[1])


def _processor_family() -> tuple[str, str] | None:
    """LLVM's name for it, and a feature, since Windows has no empty variables. Others compile for themselves."""
    from llvmlite import binding

    if binding.get_process_triple().startswith("arm64-apple"):
        return "apple-m1", "+neon"
    features = binding.get_host_cpu_features()
    return ("x86-64-v3", "+avx2") if all(features.get(name) for name in _X86_64_V3) else None


class Locator:
    """Tells numba where a function's cache is, and what it must have been made from."""

    def __init__(self, function, file: str) -> None:
        self._line, self._py_file = function.__code__.co_firstlineno, file

    @classmethod
    def from_function(cls, function, file: str) -> "Locator | None":
        try:
            _cache_folder()
        except OSError:  # then nothing is cached
            return None
        return cls(function, file)

    def get_cache_path(self) -> str:
        return str(_cache_folder())

    def ensure_cache_path(self) -> None:
        _cache_folder().mkdir(parents=True, exist_ok=True)

    def get_source_stamp(self) -> str:
        return _build_id()

    def get_disambiguator(self) -> str:
        return str(self._line)


def _shipped_folder() -> Path:
    return Path(os.environ.get(_FILLING) or Path(__file__).with_name(FOLDER_NAME))


@functools.cache
def _build_id() -> str:
    return (_shipped_folder() / "build.txt").read_text(encoding="ascii")


def _suits_this_processor() -> bool:
    return (_shipped_folder() / "processor.txt").read_text(encoding="ascii") == os.environ.get("NUMBA_CPU_NAME")


@functools.cache
def _cache_folder() -> Path:
    """The user's own copy of the shipped loops, since the bundle may be read-only and numba may add to them."""
    if _FILLING in os.environ:
        return _shipped_folder()
    from numba.misc.appdirs import user_cache_dir

    folder = Path(os.environ.get("SVMLAB_HOME") or user_cache_dir("svmlab", False), f"{FOLDER_NAME}-{_build_id()}")
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            draft = Path(scratch, FOLDER_NAME)
            draft.mkdir()
            for file in _shipped_folder().iterdir() if _suits_this_processor() else ():
                shutil.copyfile(file, draft / file.name)
            try:
                draft.rename(folder)
            except OSError:
                if not folder.is_dir():  # or else another process was quicker
                    raise
    return folder


def _fill(folder: Path) -> None:
    folder.mkdir()
    (folder / "build.txt").write_text(uuid.uuid4().hex[:12], encoding="ascii")
    os.environ[_FILLING] = str(folder)
    configure_numba()
    (folder / "processor.txt").write_text(os.environ.get("NUMBA_CPU_NAME", "the builder's own"), encoding="ascii")
    sys.frozen = True  # so that the cache is marked as full for a bundle, which has no source files
    from svmlab.engine.svm.warm_up import compile_loops

    list(compile_loops())


if __name__ == "__main__":
    _fill(Path(sys.argv[1]))
