"""Commands. A module with a `COMMAND` adds one to `svmlab`. All are imported, so import Qt only inside `run`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from dataclasses import dataclass

from ..engine.base.registry import Registry


@dataclass(frozen=True)
class Subcommand:
    """A command of `svmlab`: its flags, and what it runs."""

    name: str
    summary: str
    order: int
    add_flags: Callable[[ArgumentParser], None]
    run: Callable[[Namespace], int]  # returns the exit status, and raises SvmLabError for bad input


COMMANDS: Registry[Subcommand] = Registry("command", __name__, "COMMAND")
