"""Predictions for a file or for pasted rows, beside their own columns. They follow the workbench's model."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QApplication, QDialog, QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from ...engine.base.formatting import format_number
from ...engine.base.wording import format_count, format_list, quote
from ...engine.data.read_options import with_dialog_names
from ...engine.formats.importing import ImportOptions, ImportResult, ImportSource
from ...engine.formats.predictions import Predictions, predict_source
from ...engine.svm.model import Model
from ..panels.progress import ProgressIndicator
from ..runtime.scheduling import Debouncer
from ..runtime.worker import LatestJobWorker
from ..store import Store
from ..widgets import ProblemLabel, plain_label, resize_within_screen, set_help
from ..workbench import Workbench
from .dialogs import ask_open_path
from .import_form import ImportForm
from .opener import DATA_PATTERNS, EMPTY_CLIPBOARD, FileOpener
from .predictions_table import PredictionsTable
from .saver import FileSaver

_DELAY_MILLISECONDS = 200


class PredictDialog(QDialog):
    """It never changes the document."""

    def __init__(
        self, store: Store, workbench: Workbench, opener: FileOpener, saver: FileSaver, parent: QWidget
    ) -> None:
        super().__init__(parent)
        self._store, self._workbench, self._opener, self._saver = store, workbench, opener, saver
        self._source: ImportSource | None = None
        self._options, self._requested = ImportOptions(), tuple[object, ...]()
        self.predictions: Predictions | None = None
        self.setWindowTitle("Predict new rows")
        self.setAcceptDrops(True)
        self.instruction, self.summary = plain_label(wrap=True), plain_label(role="muted")
        self.problem, self.notes = ProblemLabel(), plain_label(role="muted", wrap=True)
        self.form, self.table, self._progress = ImportForm(False), PredictionsTable(), ProgressIndicator(self._cancel)
        self.open_button = self._button("Open a file…", "Predict each row of a data file.", self._ask_for_file)
        self.paste_button = self._button("Paste", "Predict rows that were copied from a spreadsheet.", self._paste)
        self.model_button = self._button("Load a model…", "Open a saved model to predict with.", opener.ask_for_model)
        self.save_button = self._button("Save as CSV…", "Save the rows with their predictions.", self._save)
        self._lay_out()
        self._worker, self._later = LatestJobWorker(self), Debouncer(self._update, self, _DELAY_MILLISECONDS)
        self._worker.finished.connect(self._finished)
        self.form.options_changed.connect(self._set_options)
        QShortcut(QKeySequence.StandardKey.Paste, self).activated.connect(self._paste)
        for signal in (workbench.state_changed, store.view_state_changed, store.document_changed):
            signal.connect(self._request)

    @property
    def busy(self) -> bool:
        return self._worker.busy or self._later.pending

    def read(self, content: Path | str) -> None:
        """Predict a file, or pasted text."""
        self._source = ImportSource(content)
        self._set_options(ImportOptions(reading=self._opener.later_file_options))

    def shut_down(self) -> None:
        self._later.cancel()
        self._worker.close()
        self.close()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._update()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.read(next(Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()))

    def _button(self, text: str, help_text: str, clicked: Callable[[], object]) -> QPushButton:
        button = QPushButton(text, autoDefault=False)
        set_help(button, text.rstrip("…"), help_text)
        button.clicked.connect(lambda: clicked())
        return button

    def _lay_out(self) -> None:
        first_row, last_row = QHBoxLayout(), QHBoxLayout()
        first_row.addWidget(self.open_button)
        first_row.addWidget(self.paste_button)
        first_row.addStretch()
        first_row.addWidget(self.model_button)
        last_row.addWidget(self.summary, 1)
        last_row.addWidget(self.save_button)
        last_row.addWidget(self._button("Close", "Close this window.", self.reject))
        column = QVBoxLayout(self)
        column.addWidget(self.instruction)
        column.addLayout(first_row)
        for widget in (self.form, self.problem, self.table, self.notes, self._progress):
            column.addWidget(widget)
        column.setStretchFactor(self.table, 1)
        column.addLayout(last_row)
        self.form.hide()
        resize_within_screen(self, QSize(900, 560) * self._store.view_state.theme.zoom)

    def _ask_for_file(self) -> None:
        if path := ask_open_path(self, "Predict a file", self._saver.folder, f"Data ({DATA_PATTERNS})"):
            self.read(path)

    def _paste(self) -> None:
        if text := QApplication.clipboard().text():
            self.read(text)
        else:
            self.problem.show_problem(EMPTY_CLIPBOARD)

    def _set_options(self, options: ImportOptions) -> None:
        self._options, self._requested = options, ()
        self._update()

    def _request(self) -> None:
        if self.isVisible():
            self._later.request()

    def _cancel(self) -> None:
        self._worker.cancel()
        self._show(None, "Predicting was cancelled.")

    def _update(self) -> None:
        self._later.cancel()
        workbench = self._workbench
        scene, model = workbench.scene, workbench.model if workbench.current and not workbench.calibrating else None
        if model is None:
            self._worker.cancel()
            self._requested = ()
            failed = workbench.current and scene is not None and scene.fit is None
            self._show(None, f"There is no model. {scene.message}" if failed and scene is not None else "")
            self.summary.setText("" if failed else "Waiting for the model…")
            return
        self.instruction.setText(_instruction(model, self._store.document.loaded is not None))
        self.table.set_theme(self._store.view_state.theme)
        if self._source is None:
            self._show(None, "")
        elif (model, self._source) != self._requested:
            self._requested = model, self._source
            self.save_button.setEnabled(False)
            self._progress.show_progress()
            self._worker.submit(partial(predict_source, model, self._source, self._options))

    def _finished(self, outcome: tuple[ImportResult, Predictions | None], latest: bool) -> None:
        if latest:
            imported, predictions = outcome
            self.form.show_result(imported)
            self.form.show()
            self._show(predictions, imported.problem)

    def _show(self, predictions: Predictions | None, problem: str) -> None:
        self.predictions = predictions
        self._progress.finish()
        self.table.show_predictions(predictions)
        self.save_button.setEnabled(predictions is not None)
        self.problem.show_problem(with_dialog_names(problem if predictions is None else "\n".join(predictions.doubts)))
        self.notes.setText("" if predictions is None else with_dialog_names(" ".join(predictions.notes)))
        self.notes.setVisible(bool(self.notes.text()))
        if predictions is None or self._source is None:
            self.summary.setText("")
        else:
            self.summary.setText(f"{format_count(predictions.table.rows, 'row')} of {self._source.name}")

    def _save(self) -> None:
        if (predictions := self.predictions) is None or self._source is None:
            return
        source = self._source.content if isinstance(self._source.content, Path) else None
        text = partial(predictions.csv, predictions.table.columns, *predictions.available)
        outcome = self._saver.save_csv("Save the predictions", "-predictions", text, source, self)
        if outcome:
            self.summary.setText(outcome)


def _instruction(model: Model, loaded: bool) -> str:
    names = format_list((feature.name for feature in model.features), 6)
    threshold = f" Its decision threshold is {format_number(model.threshold)}." if model.threshold else ""
    does = "says whether each is an outlier" if model.task.is_novelty else f"predicts {quote(model.target)} for each"
    return (
        f"Open or paste rows, and the {'saved' if loaded else 'current'} model {does}. "
        f"It needs the columns {names}. Other columns, such as IDs, are kept.{threshold}"
    )
