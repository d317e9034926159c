"""Asking for a file's name, and asking before anything is lost."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from ...engine.base.files import FileStamp, file_stamp

Button = QMessageBox.StandardButton


def ask_question(parent: QWidget, question: str, buttons: Button, default: Button) -> Button:
    box = QMessageBox(QMessageBox.Icon.Question, "SVM Lab", "", buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(question)
    box.setDefaultButton(default)
    answer = Button(box.exec())
    box.deleteLater()
    return answer


def confirm_overwrite(parent: QWidget, path: Path, known: FileStamp | None) -> bool:
    """Ask first if the file is no longer the one that had the stamp `known`."""
    if file_stamp(path) in (None, known):
        return True
    question = (
        f"{path.name} has changed on disk since this window opened or saved it. Overwrite those changes?\n\n"
        "To keep both versions, choose No and save under another name."
    )
    return ask_question(parent, question, Button.Yes | Button.No, Button.No) == Button.Yes


def ask_open_path(parent: QWidget, title: str, folder: Path, kinds: str) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, str(folder), f"{kinds};;All files (*)")
    return Path(name) if name else None


def ask_save_path(parent: QWidget, title: str, suggestion: Path, kinds: Mapping[str, str]) -> Path | None:
    """`kinds` maps suffixes to titles. A name without one of them gets the chosen kind's."""
    filters = {f"{kind} (*{suffix})": suffix for suffix, kind in kinds.items()}
    start = suggestion.with_name(suggestion.name + next(iter(kinds))) if len(kinds) == 1 else suggestion
    name, chosen = QFileDialog.getSaveFileName(parent, title, str(start), ";;".join(filters))
    if not name:
        return None
    path = Path(name)
    if path.suffix.lower() in kinds:
        return path
    path = path.with_name(path.name + filters.get(chosen, next(iter(kinds))))
    # The dialog asked about the name without its suffix.
    if path.exists() and ask_question(parent, f"Replace {path.name}?", Button.Yes | Button.No, Button.No) != Button.Yes:
        return None
    return path
