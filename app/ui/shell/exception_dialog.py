"""The details of unexpected exceptions, to copy into a report."""

from collections.abc import Callable, Sequence

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QApplication, QDialog, QDialogButtonBox, QPlainTextEdit, QVBoxLayout, QWidget

from ..widgets import plain_label
from .help import versions

_ADVICE = (
    "Your points and settings are still here, and you can carry on. If the window misbehaves, save your work and "
    "start SVM Lab again. Should it stop first, the next start offers to recover what was unsaved."
)


class ExceptionDialog(QDialog):
    """Shows tracebacks and offers to save. It is not modal, so that a lecture can go on."""

    def __init__(self, parent: QWidget, save: Callable[[], object]) -> None:
        super().__init__(parent)
        self.setWindowTitle("SVM Lab")
        self.details = QPlainTextEdit(readOnly=True)
        self.details.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.details.setAccessibleName("Details")
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        self.copy = buttons.addButton("Copy the details", QDialogButtonBox.ButtonRole.ActionRole)
        self.save = buttons.addButton("Save my work…", QDialogButtonBox.ButtonRole.ActionRole)
        self.copy.clicked.connect(self._copy)
        self.save.clicked.connect(lambda: save())
        buttons.rejected.connect(self.reject)
        column = QVBoxLayout(self)
        column.addWidget(plain_label("Something went wrong inside SVM Lab", "title"))
        column.addWidget(plain_label(_ADVICE, wrap=True))
        column.addWidget(self.details, 1)
        column.addWidget(buttons)
        self.resize(640, 400)

    def show_reports(self, reports: Sequence[str]) -> None:
        self.details.setPlainText("\n".join([*reports, versions()]))
        self.copy.setText("Copy the details")
        self.show()

    def _copy(self) -> None:
        QApplication.clipboard().setText(self.details.toPlainText())
        self.copy.setText("Copied")
