"""Opens documents, lessons, tables and models. A failure leaves the open document alone."""

from collections.abc import Callable
from functools import partial
from importlib.resources import as_file, files
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from ...engine.base.errors import SvmLabError
from ...engine.base.files import file_stamp
from ...engine.base.wording import format_count
from ...engine.data.read_options import GUESS_ALL, ReadOptions, with_dialog_names
from ...engine.data.subprocess_reader import read_in_subprocess
from ...engine.document.create import from_points, with_test_set
from ...engine.document.document import Document
from ...engine.document.lesson import Lesson
from ...engine.formats.documents import is_document
from ...engine.formats.importing import (
    ImportOptions,
    ImportResult,
    ImportSource,
    OpenedDocument,
    import_table,
    open_source,
)
from ...engine.formats.lessons import SUFFIX as LESSON_SUFFIX
from ...engine.runtime.work import Work, run_to_completion
from ..canvas.tools import READ_ONLY_TOOL, show_as_table
from ..labs.view_keeper import ViewKeeper
from ..panels.classes import escape_mnemonics
from ..preferences import recent_files, remember_file
from ..runtime.worker import LatestJobWorker
from ..store import BannerNote, Store
from .dialogs import ask_open_path
from .recovery import Recovery
from .saver import FileSaver

if TYPE_CHECKING:
    from .import_dialog import ImportDialog

DATA_PATTERNS = "*.csv *.tsv *.txt *.dat *.data *.tab *.arff *.libsvm *.svm *.svmlight *.xlsx *.xls *.ods"
DATA_PATTERNS += " *.json *.jsonl *.mat *.npy *.npz *.zip *.gz *.bz2 *.xz"
EMPTY_CLIPBOARD = "The clipboard holds no text. Copy some cells from a spreadsheet first."
_SHORT_LINE = 90  # characters

FileContent: TypeAlias = OpenedDocument | Lesson | ImportResult


def read_at_once(path: Path, by_user: bool = False) -> FileContent:
    """Read `path` on this thread, and raise SvmLabError if not even the import dialog could open it.

    A table that a user opens is trained on all of its features, and one that a script opens on the two that are drawn.
    """
    content = run_to_completion(open_source(ImportSource(path), all_columns=by_user))
    if isinstance(content, ImportResult) and content.document is None and not content.has_other_options:
        raise SvmLabError(content.problem)
    return content


class FileOpener(QObject):
    """Reads files in the background, and puts what they hold in the store."""

    notified = Signal(str)
    busy_changed = Signal(bool)
    lesson_read = Signal(object, object)  # and its path
    about_to_replace = Signal()  # the user's own document, which a lesson's step must first give back

    def __init__(self, store: Store, saver: FileSaver, recovery: Recovery, parent: QWidget, views: ViewKeeper) -> None:
        super().__init__(parent)
        self._views = views
        self._store, self._saver, self._recovery, self._parent = store, saver, recovery, parent
        self._on_finished: Callable[[Any], None] = lambda result: None
        self.dialog: ImportDialog | None = None
        self.later_file_options = GUESS_ALL  # for a test set or new rows: as for the table that was imported
        self._worker = LatestJobWorker(self)
        self._worker.finished.connect(self._finished)
        self._worker.failed.connect(self._failed)
        self._tool_before_table: str | None = None
        store.replaced.connect(self._restore_tool)

    @property
    def busy(self) -> bool:
        return self._worker.busy or (self.dialog is not None and self.dialog.isHidden())

    def new(self) -> None:
        self.replace_document(from_points(task=self._store.document.settings.task), None, [])

    def ask_for_file(self) -> None:
        name_filter = f"Documents, lessons, data and models (*.svmlab *{LESSON_SUFFIX} {DATA_PATTERNS} *.model)"
        if path := ask_open_path(self._parent, "Open", self._saver.folder, name_filter):
            self.open(path)

    def ask_for_lesson(self) -> None:
        if path := ask_open_path(self._parent, "Open lesson", self._saver.folder, f"Lessons (*{LESSON_SUFFIX})"):
            self.open(path)

    def ask_for_model(self) -> None:
        if path := ask_open_path(self._parent, "Load model", self._saver.folder, "Models (*.json *.model)"):
            self.open(path)

    def open(self, path: Path) -> None:
        self._read(ImportSource(path))

    def show_initial(self, path: Path, content: FileContent, by_user: bool = False) -> None:
        """Show what `read_at_once` returned. The import dialog opens only if the table cannot be read without it."""
        if not isinstance(content, ImportResult):
            self._show_content(ImportSource(path), content, by_user)
        elif content.document is not None:
            if self.replace_document(content.document, path, content.notes, doubts=content.doubts) and by_user:
                self._show_as_table()
        else:  # once the window is on screen
            QTimer.singleShot(0, self, partial(self._show_content, ImportSource(path), content))

    def show_document(self, document: Document, notes: list[str]) -> None:
        """Show a document that a program made from its arrays."""
        if self.replace_document(document, None, notes) and document.is_slice:
            self._show_as_table()

    def fill_recent_menu(self, menu: QMenu) -> None:
        menu.clear()
        for path in recent_files():
            menu.addAction(escape_mnemonics(f"{path.name} – {path.parent}"), partial(self.open, path))
        if menu.isEmpty():
            menu.addAction("No recent files").setEnabled(False)

    def can_recover(self) -> bool:
        return self._recovery.has_orphan()

    def recover(self) -> None:
        """Open the newest unsaved work that an earlier window left behind."""
        self.about_to_replace.emit()
        if self._saver.confirm_discard() and (opened := self._recovery.take_orphan()) is not None:
            self._saver.attach(None, own_file=False)
            self._store.reset(opened.document, saved=False)
            self._restore_view(opened, by_user=True)

    def paste(self) -> None:
        if text := QApplication.clipboard().text():
            self._read(ImportSource(text))
        else:
            self._store.refused.emit(EMPTY_CLIPBOARD)

    def open_iris(self) -> None:
        with as_file(files("svmlab.resources") / "iris.csv") as path:
            imported = run_to_completion(
                import_table(ImportSource(path), ImportOptions(horizontal="petal_length", vertical="petal_width"))
            )
        if imported.document is not None:
            were_own = self._store.holds_own_points  # the store then reports that they were replaced
            self._store.commit(imported.document, "Example", replaces=True)
            if not were_own:
                self.notified.emit("Iris flowers, measured by Edgar Anderson and published by R. A. Fisher in 1936.")

    def ask_for_test_set(self) -> None:
        if path := ask_open_path(self._parent, "Load test set", self._saver.folder, f"Data ({DATA_PATTERNS})"):
            self._start(
                partial(read_in_subprocess, path, self.later_file_options), partial(self._set_test_set, path.name)
            )

    def drop_test_set(self) -> None:
        self._store.commit(self._store.document.with_test(None), "Remove test set")

    def replace_document(
        self,
        document: Document,
        path: Path | None,
        notes: list[str],
        own_file: bool = False,
        reading: ReadOptions = GUESS_ALL,
        doubts: tuple[str, ...] = (),
    ) -> bool:
        """Make `document` the open one, and return whether the user agreed. With `own_file`, Save writes to `path`."""
        self.about_to_replace.emit()
        stamp = None if path is None else file_stamp(path)  # the file may be written while the question is open
        if not self._saver.confirm_discard():
            return False
        self._saver.attach(path, own_file, stamp)
        self.later_file_options = ReadOptions(encoding=reading.encoding, missing=reading.missing)
        self._store.reset(document, saved=path is not None or not len(document))
        if path is not None:
            QTimer.singleShot(0, self, partial(remember_file, path))  # it waits for the disk, so it is put off
        if notes or doubts:
            self._store.reported.emit(_report_on_reading(len(document), notes, doubts))
        return True

    def cancel(self) -> None:
        self._worker.cancel()
        self.busy_changed.emit(False)

    def close(self) -> None:
        if self.dialog is not None:
            self.dialog.reject()
        self._worker.close()

    def _start(self, job: Callable[[], Work[Any]], on_finished: Callable[[Any], None]) -> None:
        self._on_finished = on_finished
        self._worker.submit(job)
        self.busy_changed.emit(True)

    def _finished(self, result: Any, latest: bool) -> None:
        if latest:
            self.busy_changed.emit(False)
            self._on_finished(result)

    def _failed(self, error: SvmLabError) -> None:
        self.busy_changed.emit(False)
        self._store.refused.emit(with_dialog_names(str(error)))

    def _read(self, source: ImportSource) -> None:
        self._start(partial(open_source, source, all_columns=True), partial(self._show_content, source))

    def _show_content(self, source: ImportSource, result: FileContent, by_user: bool = True) -> None:
        """Show what was read from `source`, after the import dialog if a table needs it."""
        path = source.content if isinstance(source.content, Path) else None
        if isinstance(result, Lesson):
            self.lesson_read.emit(result, path)
        elif isinstance(result, OpenedDocument):
            if self.replace_document(result.document, path, [], own_file=path is not None and is_document(path)):
                self._restore_view(result, by_user)
        elif result.is_plain and result.document is not None:
            if self.replace_document(result.document, path, result.notes):
                self._show_as_table()
        elif result.document is not None or result.has_other_options or result.needs_read_options:
            from .import_dialog import ImportDialog

            self.dialog = ImportDialog(self._parent, self._store.view_state.theme, source, result)
            self.dialog.finished.connect(partial(self._import_finished, path))
            self.dialog.open_in_steps()
        else:
            self._store.refused.emit(with_dialog_names(result.problem))

    def _import_finished(self, path: Path | None, accepted: int) -> None:
        dialog, self.dialog = self.dialog, None
        if dialog is not None:
            dialog.deleteLater()
            document, reading = dialog.imported.document, dialog.imported.choices.reading
            if accepted and document is not None and self.replace_document(document, path, [], reading=reading):
                self._show_as_table()

    def _restore_view(self, opened: OpenedDocument, by_user: bool) -> None:
        if by_user and opened.document.is_table:
            self._show_as_table()
        if opened.view is not None:
            self._views.restore(opened.view)

    def _show_as_table(self) -> None:
        """A stray click must add no row, so the tool changes until there are points to draw again."""
        tool = self._tool_before_table or self._store.view_state.tool
        show_as_table(self._store)
        self._tool_before_table = tool

    def _restore_tool(self) -> None:
        """Points that are meant to be drawn get back the tool that a table took away."""
        if self._tool_before_table is not None and not self._store.document.is_table:
            tool, self._tool_before_table = self._tool_before_table, None
            if self._store.view_state.tool == READ_ONLY_TOOL:
                self._store.set_view_state(tool=tool)

    def _set_test_set(self, name: str, table: Any) -> None:
        try:
            document, notes = with_test_set(self._store.document, table, name)
        except SvmLabError as error:
            self._store.refused.emit(with_dialog_names(str(error)))
        else:
            self._store.commit(document, "Load test set")
            self.notified.emit(with_dialog_names(" ".join([f"The test score is now measured on {name}.", *notes])))


def _report_on_reading(rows: int, notes: list[str], doubts: tuple[str, ...]) -> BannerNote:
    """One short line, so that it does not cover the picture."""
    details = with_dialog_names(" ".join([*doubts, *notes]))
    if len(details) <= _SHORT_LINE:
        return BannerNote(details)
    remarks = f"{format_count(len(doubts), 'assumption')} to check" if doubts else format_count(len(notes), "note")
    return BannerNote(f"Read {format_count(rows, 'row')}, with {remarks}.", details, is_lasting=bool(doubts))
