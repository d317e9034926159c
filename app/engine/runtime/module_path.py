"""Keeps the working folder off the module path of our child processes.

Python puts it first, so a student's signal.py or random.py would be run in place of the standard library's.
"""

import os
import site
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


def safe_module_path() -> list[str]:
    """`sys.path` without the working folder."""
    return [entry for entry in sys.path if not _is_working_folder(entry)]


def safe_interpreter_flags() -> list[str]:
    """What keeps a new interpreter from the working folder until it is given `safe_module_path()`."""
    variable = os.environ.get("PYTHONPATH")
    return ["-P", "-E"] if variable and any(map(_is_working_folder, variable.split(os.pathsep))) else ["-P"]


@contextmanager
def spawning_safely() -> Iterator[None]:
    """Apply both to the processes that multiprocessing starts, its resource tracker included.

    It has no public way to. PYTHONSAFEPATH is ignored under -E, as in pipx's scripts, and a changed `sys.path` would
    fail an import on another thread.
    """
    from multiprocessing import spawn, util  # not above, since they import modules that a student's file could hide

    if getattr(sys, "frozen", False):  # a bundle imports only from itself, and tells its children by their flags
        yield
        return
    flags, preparation = vars(util)["_args_from_interpreter_flags"], spawn.get_preparation_data

    def safe_preparation(name: str) -> dict[str, Any]:
        return preparation(name) | {"sys_path": safe_module_path()}

    vars(util)["_args_from_interpreter_flags"] = lambda: [*flags(), *safe_interpreter_flags()]
    spawn.get_preparation_data = safe_preparation
    try:
        yield
    finally:
        vars(util)["_args_from_interpreter_flags"] = flags
        spawn.get_preparation_data = preparation


def _is_working_folder(entry: str) -> bool:
    """A folder of installed libraries does not count, even while it is the working one."""
    libraries = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    ours = Path(__file__).parents[2]
    if ours.name == "svmlab":  # and not a clone's app/
        libraries.append(str(ours.parent))
    try:
        folder = os.path.realpath(entry)
        return folder == os.path.realpath(os.curdir) and folder not in map(os.path.realpath, libraries)
    except OSError:  # the working folder was deleted
        return True
