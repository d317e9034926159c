"""Executing the user's files from the text that was read, so that no bytecode is cached. Only for the child process."""

import importlib.util
import inspect
import sys
from collections.abc import Iterator
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import CodeType
from typing import Any

from .record import SolveRequest
from .source import UserSolver

_MODULE_NAME = "my_solver"  # not __main__, so that a guarded test at the end of the file is skipped


class ContractError(Exception):
    """The file ran, but is not a solver: `solve` is missing, or gave something other than steps."""


class _TextLoader(SourceFileLoader):
    def __init__(self, name: str, path: str, source: bytes) -> None:
        super().__init__(name, path)
        self._source = source

    def get_code(self, fullname: str) -> CodeType:
        return compile(self._source, self.path, "exec", dont_inherit=True)


class _ModuleFinder:
    """Imports the modules that were read beside the solver's file."""

    def __init__(self, solver: UserSolver) -> None:
        self._solver, self._modules = solver, dict(solver.modules)

    def find_spec(self, name: str, *_: Any, **__: Any) -> ModuleSpec | None:
        if name not in self._modules:
            return None
        return _spec(name, str(self._solver.path.with_name(f"{name}.py")), self._modules[name])


def _spec(name: str, path: str, source: bytes) -> ModuleSpec:
    spec = importlib.util.spec_from_file_location(name, path, loader=_TextLoader(name, path, source))
    assert spec is not None
    return spec


def load_solve(solver: UserSolver) -> Any:
    """Execute the solver's files afresh, so that no run inherits another's variables, and return `solve`."""
    sys.meta_path[:] = [_ModuleFinder(solver), *(each for each in sys.meta_path if not isinstance(each, _ModuleFinder))]
    for name, _ in solver.modules:
        if isinstance(getattr(sys.modules.get(name), "__loader__", None), _TextLoader):
            del sys.modules[name]
    spec = _spec(_MODULE_NAME, str(solver.path), solver.source)
    module = importlib.util.module_from_spec(spec)
    sys.modules[_MODULE_NAME] = module
    assert spec.loader is not None
    spec.loader.exec_module(module)
    solve = getattr(module, "solve", None)
    if not callable(solve):
        raise ContractError("There is no function called solve. Define solve(X, y, lam), which yields (w, b).")
    try:
        inspect.signature(solve).bind("X", "y", "lam")
    except TypeError:
        raise ContractError(f"solve must take the arguments (X, y, lam), not {inspect.signature(solve)}.") from None
    return solve


def start_steps(solve: Any, request: SolveRequest) -> Iterator[Any]:
    """Call `solve`, and return its generator."""
    steps = solve(request.X, request.y, request.lam)
    if not isinstance(steps, Iterator):
        returned = "None" if steps is None else f"a value of type {type(steps).__name__}"
        raise ContractError(f"solve is not a generator: it returned {returned}. Write `yield w, b` after each step.")
    return steps
