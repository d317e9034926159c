"""Writing the document, its points and its model."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QApplication, QWidget

from ...engine.base.errors import SvmLabError
from ...engine.base.files import FileStamp, file_stamp, write_atomically
from ...engine.document.cells import WEIGHT_COLUMN, whole_column
from ...engine.formats.codegen.numpy_source import script
from ...engine.formats.codegen.plot_source import plot_source
from ...engine.formats.codegen.sklearn_code import sklearn_code
from ...engine.formats.documents import SUFFIX, save_document
from ...engine.formats.exporting import export_model
from ...engine.formats.models import MODEL_FORMATS
from ...engine.formats.points import write_points
from ...engine.scene.cautions import export_caveats, export_objections
from ..labs.view_keeper import ViewKeeper
from ..preferences import remember_file
from ..store import Store
from ..workbench import Workbench
from .dialogs import ask_save_path, confirm, confirm_overwrite, save_or_discard

_POINT_FORMATS = {".csv": "CSV table", ".libsvm": "LIBSVM data"}


class FileSaver(QObject):
    """Knows the open document's file, and saves or exports to it and beside it."""

    notified = Signal(str)  # what was saved or copied
    file_changed = Signal()  # the document has another file, or was saved

    def __init__(self, store: Store, workbench: Workbench, parent: QWidget, views: ViewKeeper) -> None:
        super().__init__(parent)
        self._views = views
        self._store, self._workbench, self._parent = store, workbench, parent
        self._source: Path | None = None
        self._own_file = False
        self._stamp: FileStamp | None = None
        self._accepted_objections: list[str] = []

    @property
    def source(self) -> Path | None:
        """The document's file. An example that has replaced its points has none, so that Save cannot overwrite them."""
        return None if self._store.is_substitute else self._source

    @property
    def folder(self) -> Path:
        return Path.cwd() if self._source is None else self._source.parent

    def attach(self, path: Path | None, own_file: bool, stamp: FileStamp | None = None) -> None:
        """Record that the document came from `path`. Save writes there only with `own_file`, never to a data file.

        `stamp` is the file's when it was read, if that was some time ago.
        """
        self._stamp = None if path is None else stamp or file_stamp(path)
        self._source, self._own_file = None if path is None else path.absolute(), own_file
        self.file_changed.emit()

    def confirm_discard(self) -> bool:
        """Return whether the document may be replaced, offering first to save any changes."""
        if not self._store.modified:
            return True
        question = f"Save your changes to {'these points' if self.source is None else self.source.name}?"
        if self.source is not None and not self._own_file:
            question = f"Save your work as an SVM Lab document? {self.source.name} itself will not be changed."
        return save_or_discard(self._parent, question, self.save)

    def save(self) -> bool:
        return self._save_to(self.source) if self._own_file and self.source is not None else self.save_as()

    def save_as(self) -> bool:
        path = self._ask_path("Save", {SUFFIX: "SVM Lab document"})
        return path is not None and self._save_to(path)

    def save_step_copy(self) -> None:
        """Save the document of a lesson's step as a copy, which does not become the open file."""
        if path := ask_save_path(self._parent, "Save this step", self.folder / "step", {SUFFIX: "SVM Lab document"}):
            self.write(path, partial(save_document, self._store.document, path, self._views.capture()))

    def save_points(self) -> None:
        if path := self._ask_path("Save points", _POINT_FORMATS, "-points"):
            document = self._store.document
            classify, excluded = not document.settings.task.is_regression, document.excluded_columns()
            weights = None if document.weights is None else whole_column(document, WEIGHT_COLUMN)
            self.write(path, partial(write_points, path, *document.columns(), classify, excluded, weights))

    def save_csv(
        self,
        title: str,
        ending: str,
        text: Callable[[], str],
        source: Path | None = None,
        parent: QWidget | None = None,
    ) -> str:
        """Suggest a name from `source` or the open file, and save. Return the outcome, or "" if cancelled."""
        source = source or self.source
        suggestion = self.folder / f"untitled{ending}" if source is None else source.with_name(source.stem + ending)
        if (path := ask_save_path(parent or self._parent, title, suggestion, {".csv": "CSV table"})) is None:
            return ""
        saved = self.write(path, lambda: write_atomically(path, text().encode()))
        return f"Saved {path.name}." if saved else f"{path.name} could not be saved."

    def export_model(self) -> None:
        formats = {suffix: entry.title for suffix, entry in MODEL_FORMATS.items()}
        if self._has_model() and self._confirm_export() and (path := self._ask_path("Export model", formats, "-model")):
            self._workbench.when_idle(partial(self._export_to, path))

    def copy_code(self) -> None:
        self._workbench.when_idle(self._copy_code)

    def write(self, path: Path, write: Callable[[], Sequence[str] | None]) -> bool:
        """Call `write`, report its outcome with any notes that it returns, and return whether it succeeded."""
        try:
            notes = write() or ()
        except SvmLabError as error:
            self._store.refused.emit(str(error))
            return False
        self.notified.emit(" ".join([f"Saved {path.name}.", *notes]))
        return True

    def _ask_path(self, title: str, formats: dict[str, str], ending: str = "") -> Path | None:
        stem = "untitled" if self.source is None else self.source.stem
        return ask_save_path(self._parent, title, self.folder / (stem + ending), formats)

    def _save_to(self, path: Path) -> bool:
        if path.absolute() == self.source and not confirm_overwrite(self._parent, path, self._stamp):
            return False
        document = self._store.document
        if not self.write(path, partial(save_document, document, path, self._views.capture())):
            return False
        self._store.mark_saved(document)
        self.attach(path, own_file=True)
        remember_file(path)
        return True

    def _has_model(self) -> bool:
        """Return whether there is or may soon be a model, and report it if not."""
        scene = self._workbench.scene
        if self._workbench.current and scene is not None and scene.fit is None:
            self._store.refused.emit(f"There is no model to export. {scene.message}")
            return False
        return True

    def _confirm_export(self) -> bool:
        """Ask if the model is known to be poor, unless the user has accepted these very faults."""
        scene, model = self._workbench.scene, self._workbench.model
        objections = export_objections(model, scene) if scene and model and self._workbench.current else []
        if not objections or objections == self._accepted_objections:
            return True
        accepted = confirm(self._parent, "\n\n".join([*objections, "Export this model anyway?"]))
        self._accepted_objections = objections if accepted else []
        return accepted

    def _export_to(self, path: Path) -> None:
        scene, model = self._workbench.scene, self._workbench.model
        # The score may have arrived only while the file was being named.
        if self._has_model() and scene is not None and model is not None and self._confirm_export():
            caveats = export_caveats(model, scene)
            self.write(path, lambda: [*caveats, *export_model(model, path, scene.request.document)])

    def _copy_code(self) -> None:
        scene, model = self._workbench.scene, self._workbench.model
        if self._store.document.loaded is not None:
            self._store.refused.emit("A loaded model lacks its training points, so no code can fit it again.")
        elif self._has_model() and scene is not None and scene.fit is not None and model is not None:
            try:
                code = script(sklearn_code(replace(scene.fit, model=model)), plot_source(model, scene.request.document))
                QApplication.clipboard().setText(code)
            except SvmLabError as error:
                self._store.refused.emit(str(error))
            else:
                self.notified.emit("Copied a scikit-learn script that fits these points and draws the model.")
