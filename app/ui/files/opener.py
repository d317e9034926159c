"""Bringing documents, tables and models into the window. A failure leaves the open document alone."""

from collections.abc import Callable
from functools import partial
from importlib.resources import as_file, files
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QApplication, QWidget

from ...engine.base.errors import SvmLabError
from ...engine.base.files import file_stamp
from ...engine.data.subprocess_reader import read_in_subprocess
from ...engine.document.create import from_points, with_test_set
from ...engine.document.document import Document
from ...engine.document.lesson import Lesson
from ...engine.formats.documents import is_document
from ...engine.formats.importing import ImportChoices, ImportResult, ImportSource, import_table, open_source
from ...engine.formats.lessons import SUFFIX as LESSON_SUFFIX
from ...engine.runtime.work import Work, run_to_completion
from ..preferences import remember_file
from ..runtime.worker import LatestJobWorker
from ..store import Store
from .dialogs import ask_open_path
from .saver import FileSaver

if TYPE_CHECKING:
    from .import_dialog import ImportDialog

_DATA = "*.csv *.tsv *.txt *.dat *.data *.tab *.arff *.libsvm *.svm *.svmlight *.xlsx *.xls *.ods"


class FileOpener(QObject):
    notified = Signal(str)
    busy_changed = Signal(bool)
    lesson_read = Signal(object, object)  # and its path
    about_to_replace = Signal()  # the user's own document, which a lesson's step must first give back

    def __init__(self, store: Store, saver: FileSaver, window: QWidget) -> None:
        super().__init__(window)
        self._store, self._saver, self._window = store, saver, window
        self._then: Callable[[Any], None] = lambda result: None
        self.dialog: ImportDialog | None = None
        self._worker = LatestJobWorker(self)
        self._worker.finished.connect(self._finished)
        self._worker.failed.connect(self._failed)

    @property
    def busy(self) -> bool:
        return self._worker.busy or (self.dialog is not None and self.dialog.isHidden())

    def new(self) -> None:
        self.replace_document(from_points(task=self._store.document.settings.task), None, [])

    def choose(self) -> None:
        kinds = f"Documents, lessons, data and models (*.svmlab *{LESSON_SUFFIX} {_DATA} *.json *.model)"
        if path := ask_open_path(self._window, "Open", self._saver.folder, kinds):
            self.open(path)

    def choose_lesson(self) -> None:
        if path := ask_open_path(self._window, "Open lesson", self._saver.folder, f"Lessons (*{LESSON_SUFFIX})"):
            self.open(path)

    def choose_model(self) -> None:
        if path := ask_open_path(self._window, "Load model", self._saver.folder, "Models (*.json *.model)"):
            self.open(path)

    def open(self, path: Path) -> None:
        self._read(ImportSource(path))

    def paste(self) -> None:
        if text := QApplication.clipboard().text():
            self._read(ImportSource(text))
        else:
            self._store.refused.emit("The clipboard holds no text. Copy some cells from a spreadsheet first.")

    def open_iris(self) -> None:
        with as_file(files("svmlab.resources") / "iris.csv") as path:
            outcome = run_to_completion(
                import_table(ImportSource(path), ImportChoices(across="petal_length", up="petal_width"))
            )
        if outcome.document is not None:
            self._store.commit(outcome.document, "Example", replaces=True)
            self.notified.emit("Iris flowers, measured by Edgar Anderson and published by R. A. Fisher in 1936.")

    def choose_test_set(self) -> None:
        if path := ask_open_path(self._window, "Load test set", self._saver.folder, f"Data ({_DATA})"):
            self._start(partial(read_in_subprocess, path), partial(self._adopt_test_set, path.name))

    def drop_test_set(self) -> None:
        self._store.commit(self._store.document.with_test(None), "Remove test set")

    def replace_document(self, document: Document, path: Path | None, notes: list[str], own_file: bool = False) -> None:
        """Make it the open document. With `own_file`, Save writes to `path`."""
        self.about_to_replace.emit()
        stamp = None if path is None else file_stamp(path)  # the file may be written while the question is open
        if not self._saver.confirm_discard():
            return
        self._saver.attach(path, own_file, stamp)
        self._store.reset(document, saved=path is not None or not len(document))
        if path is not None:
            QTimer.singleShot(0, self, partial(remember_file, path))  # it waits for the disk, so not in this turn
        if notes:
            self.notified.emit(" ".join(notes))

    def cancel(self) -> None:
        self._worker.cancel()
        self.busy_changed.emit(False)

    def close(self) -> None:
        if self.dialog is not None:
            self.dialog.reject()
        self._worker.close()

    def _start(self, job: Callable[[], Work[Any]], then: Callable[[Any], None]) -> None:
        self._then = then
        self._worker.submit(job)
        self.busy_changed.emit(True)

    def _finished(self, result: Any, latest: bool) -> None:
        if latest:
            self.busy_changed.emit(False)
            self._then(result)

    def _failed(self, error: SvmLabError) -> None:
        self.busy_changed.emit(False)
        self._store.refused.emit(str(error))

    def _read(self, source: ImportSource) -> None:
        self._start(partial(open_source, source), partial(self.show_opened, source))

    def show_opened(self, source: ImportSource, result: Document | Lesson | ImportResult) -> None:
        path = source.content if isinstance(source.content, Path) else None
        if isinstance(result, Lesson):
            self.lesson_read.emit(result, path)
        elif isinstance(result, Document):
            self.replace_document(result, path, [], own_file=path is not None and is_document(path))
        elif result.is_plain and result.document is not None:
            self.replace_document(result.document, path, result.notes)
        elif result.document is not None or result.can_be_mended:
            from .import_dialog import ImportDialog

            self.dialog = ImportDialog(self._window, self._store.view_state.theme, source, result)
            self.dialog.finished.connect(partial(self._imported, path))
            self.dialog.open_in_steps()
        else:
            self._store.refused.emit(result.problem)

    def _imported(self, path: Path | None, accepted: int) -> None:
        dialog, self.dialog = self.dialog, None
        if dialog is not None:
            dialog.deleteLater()
            if accepted and dialog.outcome.document is not None:
                self.replace_document(dialog.outcome.document, path, [])

    def _adopt_test_set(self, name: str, table: Any) -> None:
        try:
            document, notes = with_test_set(self._store.document, table, name)
        except SvmLabError as error:
            self._store.refused.emit(str(error))
        else:
            self._store.commit(document, "Load test set")
            self.notified.emit(" ".join([f"The test score is now measured on {name}.", *notes]))
