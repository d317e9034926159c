"""A copy of unsaved work, which outlives a crash."""

import contextlib
import secrets
import threading
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer

from ...engine.base.errors import SvmLabError
from ...engine.document.document import Document
from ...engine.formats.documents import SUFFIX, load_document, save_document
from ...engine.runtime.work import as_work
from ..preferences import home
from ..runtime.termination import add_termination_callback, remove_termination_callback
from ..runtime.worker import LatestJobWorker
from ..store import Store

_DELAY_MILLISECONDS = 1500


class Recovery(QObject):
    """Each window locks its own copy. A copy whose lock has no living owner was left by a crash."""

    def __init__(self, store: Store, parent: QObject) -> None:
        super().__init__(parent)
        self._store, self._folder = store, home() / "unsaved"
        with contextlib.suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
        self._path = self._folder / f"{secrets.token_hex(6)}{SUFFIX}"
        self._lock = _lock_for(self._path)
        self._lock.tryLock(0)
        self._orphans = self._find_orphans()
        self._writing, self._closed = threading.RLock(), False
        self._worker, self._warned = LatestJobWorker(self), False
        self._worker.failed.connect(self._failed)
        self._timer = QTimer(self, singleShot=True, interval=_DELAY_MILLISECONDS)
        self._timer.timeout.connect(self.keep)
        store.document_changed.connect(self.schedule)
        add_termination_callback(self._keep_last)

    def has_orphan(self) -> bool:
        return bool(self._orphans)

    def take_orphan(self) -> Document | None:
        """The newest work that a crash left behind. It becomes this window's copy."""
        path = self._orphans.pop(0)
        try:
            document = load_document(path)
        except SvmLabError as error:
            self._store.refused.emit(str(error))
            return None
        with contextlib.suppress(OSError):
            path.replace(self._path)
        return document

    def _find_orphans(self) -> list[Path]:
        orphans = []
        with contextlib.suppress(OSError):
            for path in sorted(self._folder.glob(f"*{SUFFIX}"), key=lambda each: -each.stat().st_mtime):
                if (lock := _lock_for(path)).tryLock(0):
                    lock.unlock()
                    orphans.append(path)
        return orphans

    def keep(self) -> None:
        """Bring the copy up to date: there is one only while there are unsaved changes."""
        if self._store.in_gesture:
            self._timer.start()
        else:
            self._worker.submit(partial(as_work, self._write, self._store.document if self._store.modified else None))

    def close(self, keep_unsaved: bool) -> None:
        self._timer.stop()
        self._worker.close()
        self._keep_last(keep_unsaved)
        remove_termination_callback(self._keep_last)

    def schedule(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _keep_last(self, keep_unsaved: bool = True) -> None:
        """On this thread, and so that no job of the lane can follow it with an older document."""
        with self._writing:
            with contextlib.suppress(SvmLabError):
                self._write(self._store.document if keep_unsaved and self._store.modified else None)
            self._closed = True
        self._lock.unlock()

    def _write(self, document: Document | None) -> None:
        """None removes the copy."""
        with self._writing:
            if self._closed:
                return
            if document is not None:
                save_document(document, self._path)
            else:
                with contextlib.suppress(OSError):
                    self._path.unlink()

    def _failed(self, error: SvmLabError) -> None:
        if not self._warned:
            self._warned = True
            self._store.refused.emit(f"Unsaved work would not survive a crash. {error}")


def _lock_for(path: Path) -> QLockFile:
    lock = QLockFile(str(path.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # only the owner's death frees it, never its age
    return lock
