"""Draws figures for a Python program in a child process, so that Qt never starts in the program's own.

The child lives for one call. It is no `WorkerProcess`, since multiprocessing would leave its resource tracker behind.
"""

import contextlib
import gc
import os
import pickle
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import IO, Any

from .engine.base.arrays import Floats
from .engine.base.errors import SvmLabError
from .engine.base.files import is_closed_pipe
from .engine.document.document import Document
from .engine.formats.figures import FigureStyle, Size
from .engine.kernels.supplied import FunctionKernel
from .engine.labs import LabResult
from .engine.runtime.module_path import safe_interpreter_flags, safe_module_path

# The child finds its modules where the parent does. Imports make no garbage, so it looks for none until they are done.
_BOOTSTRAP = """
import gc, pickle, sys
gc.disable()
sys.path[:] = pickle.load(sys.stdin.buffer)
from svmlab._figures import serve
serve()
"""
_KEPT_QT_VARIABLES = ("QT_QPA_FONTDIR",)  # the others suit the program's own Qt, which may be another binding's


@dataclass(frozen=True, eq=False)
class Picture:
    """What to draw, without Qt's types."""

    document: Document
    size: Size
    lab: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    result: LabResult | None = None


class _Pickler(pickle.Pickler):
    """Keeps a program's kernel functions in the parent, since a lambda or a notebook's function cannot be sent."""

    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file)
        self.kernels: list[FunctionKernel] = []

    def persistent_id(self, value: Any) -> int | None:
        if not isinstance(value, FunctionKernel):
            return None
        self.kernels.append(value)
        return len(self.kernels) - 1


def draw(picture: Picture, suffixes: Sequence[str], style: FigureStyle) -> list[bytes]:
    """The content of a file for each suffix."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith("QT_") or k in _KEPT_QT_VARIABLES}
    command, pipe = [sys.executable, *safe_interpreter_flags(), "-c", _BOOTSTRAP], subprocess.PIPE
    with tempfile.TemporaryFile() as errors:
        child = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=errors, env=environment)
        assert child.stdin is not None and child.stdout is not None
        try:
            return _converse(child.stdin, child.stdout, (picture, suffixes, style))
        except (EOFError, OSError) as error:
            if isinstance(error, OSError) and not is_closed_pipe(error):  # but a fault of the program's kernel
                raise
            errors.seek(0)
            cause = errors.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise SvmLabError(f"The figure could not be drawn. {cause or 'There may be too little memory.'}") from error
        finally:
            child.kill()
            child.wait()
            child.stdout.close()
            with contextlib.suppress(OSError):  # it may still hold bytes for the child
                child.stdin.close()


def _converse(to_child: IO[bytes], from_child: IO[bytes], request: object) -> list[bytes]:
    """Send the request, and evaluate the program's kernels for the child until it answers."""
    pickle.dump(safe_module_path(), to_child)
    pickler = _Pickler(to_child)
    pickler.dump(request)
    while True:
        to_child.flush()
        match pickle.load(from_child):
            case SvmLabError() as error:
                raise error
            case list() as files:
                return files
            case (index, A, B):
                pickle.dump(pickler.kernels[index].gram(A, B), to_child)


class _Parent(pickle.Unpickler):
    """The child's side of the pipes."""

    def __init__(self) -> None:
        super().__init__(sys.stdin.buffer)
        self._output, self._lock = os.fdopen(os.dup(1), "wb"), threading.Lock()
        os.dup2(2, 1)  # whatever a library prints must stay out of the pipe

    def persistent_load(self, index: int) -> FunctionKernel:
        return FunctionKernel(partial(self._gram, index))

    def send(self, message: object) -> None:
        pickle.dump(message, self._output)
        self._output.flush()

    def _gram(self, index: int, A: Floats, B: Floats) -> Any:
        with self._lock:
            self.send((index, A, B))
            return pickle.load(sys.stdin.buffer)


def serve() -> None:
    """The child's main function."""
    parent = _Parent()
    try:
        parent.send(_draw_here(*parent.load()))
    except SvmLabError as error:
        parent.send(error)


def _draw_here(picture: Picture, suffixes: Sequence[str], style: FigureStyle) -> list[bytes]:
    from .ui.runtime.application import application

    application(needs_display=False)
    from .engine.labs import LABS
    from .engine.runtime.work import run_to_completion
    from .ui.export.figure import encode_figures, run_on_this_thread
    from .ui.export.subject import subject_of_table

    gc.freeze()
    gc.enable()
    lab = None if picture.lab is None else LABS[picture.lab]
    subject = subject_of_table(picture.document, lab=lab, options=picture.options, result=picture.result)
    return run_to_completion(run_on_this_thread(encode_figures(subject, suffixes, picture.size, style)))
