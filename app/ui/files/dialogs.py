"""Dialogs that ask for a path, or for confirmation before anything is lost."""

from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from ...engine.base.files import FileStamp, file_stamp

Button = QMessageBox.StandardButton


def _ask(parent: QWidget, question: str, buttons: Button, default: Button) -> Button:
    box = QMessageBox(QMessageBox.Icon.Question, "SVM Lab", "", buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(question)
    box.setDefaultButton(default)
    answer = Button(box.exec())
    box.deleteLater()
    return answer


def confirm(parent: QWidget, question: str) -> bool:
    """Ask a yes-or-no question, whose default is No."""
    return _ask(parent, question, Button.Yes | Button.No, Button.No) == Button.Yes


def save_or_discard(parent: QWidget, question: str, save: Callable[[], bool]) -> bool:
    """Offer to save changes, and return whether they were saved or may be discarded."""
    answer = _ask(parent, question, Button.Save | Button.Discard | Button.Cancel, Button.Save)
    return save() if answer == Button.Save else answer == Button.Discard


def confirm_overwrite(parent: QWidget, path: Path, known: FileStamp | None) -> bool:
    """Return whether `path` may be written, asking first if its stamp is no longer `known`."""
    if file_stamp(path) in (None, known):
        return True
    question = (
        f"{path.name} has changed on disk since this window opened or saved it. Overwrite those changes?\n\n"
        "To keep both versions, choose No and save under another name."
    )
    return confirm(parent, question)


def ask_open_path(parent: QWidget, title: str, folder: Path, name_filter: str) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, str(folder), f"{name_filter};;All files (*)")
    return Path(name) if name else None


def ask_save_path(parent: QWidget, title: str, suggestion: Path, formats: Mapping[str, str]) -> Path | None:
    """Ask where to save. `formats` maps suffixes to titles, and a name without one gets the chosen suffix."""
    filters = {f"{description} (*{suffix})": suffix for suffix, description in formats.items()}
    start = suggestion.with_name(suggestion.name + next(iter(formats))) if len(formats) == 1 else suggestion
    name, chosen = QFileDialog.getSaveFileName(parent, title, str(start), ";;".join(filters))
    if not name:
        return None
    path = Path(name)
    if path.suffix.lower() in formats:
        return path
    path = path.with_name(path.name + filters.get(chosen, next(iter(formats))))
    # The dialog asked about the name without its suffix.
    if path.exists() and not confirm(parent, f"Replace {path.name}?"):
        return None
    return path
