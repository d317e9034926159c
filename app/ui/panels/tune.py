"""The Tune button, which searches for the best settings in the background and adopts them."""

from collections.abc import Callable
from functools import partial
from typing import cast

from PySide6.QtWidgets import QHBoxLayout, QWidget

from ...engine.base.errors import SvmLabError
from ...engine.base.formatting import format_number
from ...engine.document.document import Document
from ...engine.document.tuning import tune_document
from ...engine.runtime.worker_process import WorkerProcess
from ...engine.svm.tuning import Tuning
from ...engine.svm.tuning_grid import searchable
from ..command import Command
from ..runtime.worker import LatestJobWorker
from ..store import BannerNote, Store
from ..widgets import plain_label, small_button, tooltip
from .progress import ProgressIndicator

_HELP = "Search for the best C, γ and ε, or ν, by cross-validation, and adopt them. Undo restores your own values."
_NOTHING_TO_TUNE = "This is a saved model, or it has no C, γ or ε to search."


class _TitledProgress(ProgressIndicator):
    """Says whose progress it is."""

    def __init__(self, cancel: Callable[[], object]) -> None:
        super().__init__(cancel)
        cast(QHBoxLayout, self.layout()).insertWidget(0, plain_label("Tuning…"))


class TunePanel(QWidget):
    """The button, with the search's progress beside it. An edit cancels the search, whose answer would be stale."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store, self._process, self._worker = store, WorkerProcess(), LatestJobWorker(self)
        self.button, self.progress = small_button("Tune", _HELP, self.start), ProgressIndicator(self.cancel)
        self.status_progress = _TitledProgress(self.cancel)  # for the status bar, while this is hidden
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 3, 0, 3)
        row.addWidget(self.button, 1)
        row.addWidget(self.progress)
        self.button.setSizePolicy(self.sizePolicy())
        self._worker.progressed.connect(self._progressed)
        self._worker.finished.connect(self._finished)
        self._worker.failed.connect(self._failed)
        store.document_changed.connect(self._document_changed)

    @property
    def busy(self) -> bool:
        return self._worker.busy

    @property
    def _applies(self) -> bool:
        document = self._store.document
        return document.loaded is None and not document.settings.task.is_novelty and bool(searchable(document.settings))

    def command(self) -> Command:
        return Command(
            "tune", "T&une the settings", self.start, help=_HELP, enabled=lambda: self._applies, needs_canvas=True
        )

    def start(self) -> None:
        self._worker.submit(partial(self._process.run, tune_document, self._store.document))
        self._show_state()

    def cancel(self) -> None:
        self._worker.cancel()
        self._show_state()

    def shut_down(self) -> None:
        self._process.close()
        self._worker.close()

    def _show_state(self) -> None:
        self.button.setEnabled(self._applies and not self.busy)
        self.button.setToolTip(tooltip(_HELP if self._applies else _NOTHING_TO_TUNE))
        self.button.setText("Tuning…" if self.busy else "Tune")
        if self.busy:
            self._show_progress(None)
        else:
            self.progress.finish()
            self.status_progress.finish()

    def _show_progress(self, fraction: float | None) -> None:
        self.progress.show_progress(fraction)
        if self.visibleRegion().isEmpty():
            self.status_progress.show_progress(fraction)
        else:
            self.status_progress.finish()

    def _progressed(self, fraction: float | None, preview: object, latest: bool) -> None:
        if fraction is not None:
            self._show_progress(fraction)

    def _finished(self, result: tuple[Document, Tuning], latest: bool) -> None:
        (document, tuning), before = result, self._store.document
        self._show_state()
        self._store.commit(document, "Tune")
        text = tuning.verdict
        if document.uses_threshold:
            text += f" That is at a threshold of 0. Yours stays at {format_number(document.settings.threshold)}."
        elif before.uses_threshold:
            text += " The threshold is 0 again, since it was set for other settings."
        details = [tuning.summary, tuning.held_out.caveat, *tuning.notes, tuning.held_out.duplicates_note]
        self._store.reported.emit(BannerNote(text, " ".join(filter(None, details)), is_lasting=True))

    def _failed(self, error: SvmLabError) -> None:
        self._show_state()
        self._store.refused.emit(str(error))

    def _document_changed(self) -> None:
        if self.busy:
            self.cancel()
            self._store.informed.emit("Tuning was cancelled, since the points or the settings changed.")
        elif self._applies != self.button.isEnabled():
            self._show_state()
