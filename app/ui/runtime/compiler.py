"""Filling numba's cache in the background, while the window interprets its loops."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from ...engine.runtime.first_launch import compiling_elsewhere, is_waiting_for_compiler
from ...engine.runtime.work import Work
from ...engine.runtime.worker_process import WorkerProcess
from ...engine.svm.warm_up import compile_loops, needs_compiling
from .worker import LatestJobWorker


class BackgroundCompiler(QObject):
    """Compiles the loops in `process`, if the cache lacks them. If that fails, each is compiled when it is needed."""

    changed = Signal()

    def __init__(self, process: WorkerProcess, parent: QObject) -> None:
        super().__init__(parent)
        self.is_awaited = False  # some work is too large to be interpreted, and waits for its loops
        self.fraction: float | None = None
        self._worker = LatestJobWorker(self)
        self._worker.progressed.connect(self._progressed)
        self._worker.finished.connect(self._ended)
        self._worker.failed.connect(self._ended)
        if needs_compiling():
            self._worker.submit(partial(_compile, process))

    @property
    def busy(self) -> bool:
        return self._worker.busy

    def close(self) -> None:
        self._worker.close()

    def _progressed(self, fraction: float | None) -> None:
        before = self.is_awaited, self.fraction
        self.is_awaited, self.fraction = is_waiting_for_compiler(), self.fraction if fraction is None else fraction
        if (self.is_awaited, self.fraction) != before:
            self.changed.emit()

    def _ended(self) -> None:
        self.is_awaited = False
        self.changed.emit()


def _compile(process: WorkerProcess) -> Work[None]:
    try:
        with compiling_elsewhere():
            yield from process.run(compile_loops)
    finally:
        process.close()
