"""A copy of unsaved work, which outlives a crash."""

import contextlib
import secrets
import threading
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject

from ...engine.base.errors import SvmLabError
from ...engine.document.document import Document
from ...engine.document.saved_view import SavedView
from ...engine.formats.documents import SUFFIX, load_document_and_view, save_document
from ...engine.formats.importing import OpenedDocument
from ...engine.runtime.work import as_work
from ..labs.view_keeper import ViewKeeper
from ..preferences import home
from ..runtime.scheduling import Debouncer
from ..runtime.termination import add_termination_callback, remove_termination_callback
from ..runtime.worker import LatestJobWorker
from ..store import Store
from ..view_state import ViewState

_DELAY_MILLISECONDS = 1500


class Recovery(QObject):
    """Keeps one window's copy, and locks it. An orphan is a copy whose lock has no living owner."""

    def __init__(self, store: Store, parent: QObject, views: ViewKeeper) -> None:
        super().__init__(parent)
        self._views = views
        self._view: SavedView | None = None  # captured beforehand, since other threads write the copy
        self._store, self._folder = store, home() / "unsaved"
        with contextlib.suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
        self._path = self._folder / f"{secrets.token_hex(6)}{SUFFIX}"
        self._file_lock = _lock_for(self._path)
        self._file_lock.tryLock(0)
        self._orphans = self._find_orphans()
        self._write_lock, self._closed = threading.RLock(), False
        self._worker, self._warned = LatestJobWorker(self), False
        self._worker.failed.connect(self._failed)
        self._debouncer = Debouncer(self.update_copy, self, _DELAY_MILLISECONDS)
        store.document_changed.connect(self.schedule)
        store.view_state_changed.connect(self._view_state_changed)
        add_termination_callback(self._write_final_copy)

    def has_orphan(self) -> bool:
        return bool(self._orphans)

    def take_orphan(self) -> OpenedDocument | None:
        """Load the newest orphan, which becomes this window's copy."""
        path = self._orphans.pop(0)
        try:
            opened = OpenedDocument(*load_document_and_view(path))
        except SvmLabError as error:
            self._store.refused.emit(str(error))
            return None
        with contextlib.suppress(OSError):
            path.replace(self._path)
        return opened

    def _find_orphans(self) -> list[Path]:
        orphans = []
        with contextlib.suppress(OSError):
            for path in sorted(self._folder.glob(f"*{SUFFIX}"), key=lambda each: -each.stat().st_mtime):
                if (lock := _lock_for(path)).tryLock(0):
                    lock.unlock()
                    orphans.append(path)
        return orphans

    def update_copy(self) -> None:
        """Bring the copy up to date: there is one only while there are unsaved changes."""
        if self._store.in_gesture:
            self._debouncer.request()
        else:
            self._capture_view()
            self._worker.submit(partial(as_work, self._write, self._store.unsaved_document))

    def close(self, keep_unsaved: bool) -> None:
        self._debouncer.cancel()
        self._worker.close()
        self._capture_view()
        self._write_final_copy(keep_unsaved)
        remove_termination_callback(self._write_final_copy)

    def schedule(self) -> None:
        """Update the copy soon."""
        self._debouncer.request()

    def _view_state_changed(self, previous: ViewState) -> None:
        if previous.lab != self._store.view_state.lab and self._store.modified:
            self.schedule()

    def _capture_view(self) -> None:
        """A lesson's view is not that of the user's own document."""
        if self._store.modified:
            self._view = self._views.capture()

    def _write_final_copy(self, keep_unsaved: bool = True) -> None:
        """Write on this thread, and let no job of the worker follow with an older document."""
        with self._write_lock:
            with contextlib.suppress(SvmLabError):
                self._write(self._store.unsaved_document if keep_unsaved else None)
            self._closed = True
        self._file_lock.unlock()

    def _write(self, document: Document | None) -> None:
        """Write `document` as the copy, or with None remove the copy."""
        with self._write_lock:
            if self._closed:
                return
            if document is not None:
                save_document(document, self._path, self._view)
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
