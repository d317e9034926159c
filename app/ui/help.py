"""The sheet of shortcuts, and the About box."""

import html
import platform
import re
from collections.abc import Iterable
from importlib import metadata

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QTextBrowser, QVBoxLayout, QWidget

_ON_THE_CANVAS = (
    ("Click, right-click", "Add a point of the current class, or of the next"),
    ("Drag a point", "Move it, with the rest of the selection"),
    ("Drag empty canvas", "Pan; the middle button pans with any tool"),
    ("Shift+drag", "Select with a rubber band"),
    ("Wheel", "Zoom about the pointer"),
    ("Enter", "Add a point in the middle, and select it"),
    ("Arrow keys", "Move the selection, finely with Shift; or pan"),
    (", and .", "Select the previous or the next point"),
)
# What the packages' own metadata leaves out, or says too briefly.
_BUNDLED = (("Material Design Icons", "", "Apache-2.0"), ("STIX Two Math", "", "OFL-1.1"))


def _table(rows: Iterable[Iterable[str]]) -> str:
    cells = ("".join(f"<td>{html.escape(cell)}</td>" for cell in row) for row in rows)
    return "<table cellspacing='0' cellpadding='3' width='100%'><tr>" + "</tr><tr>".join(cells) + "</tr></table>"


def _show(parent: QWidget, title: str, body: str) -> QDialog:
    dialog, page = QDialog(parent), QTextBrowser()
    dialog.setWindowTitle(title)
    page.setHtml(body)
    page.setAccessibleName(title)
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    buttons.rejected.connect(dialog.reject)
    dialog.finished.connect(dialog.deleteLater)
    column = QVBoxLayout(dialog)
    column.addWidget(page)
    column.addWidget(buttons)
    dialog.resize(600, 600)
    dialog.show()
    return dialog


def show_shortcuts(parent: QWidget, actions: Iterable[QAction]) -> QDialog:
    native = QKeySequence.SequenceFormat.NativeText
    keys = [(a.shortcut().toString(native), a.iconText()) for a in actions if not a.shortcut().isEmpty()]
    return _show(
        parent, "Keys and mouse", f"<h3>On the canvas</h3>{_table(_ON_THE_CANVAS)}<h3>Anywhere</h3>{_table(keys)}"
    )


def show_about(parent: QWidget) -> QDialog:
    names = dict.fromkeys(re.split(r"[^\w.-]", line)[0] for line in metadata.requires("svmlab") or ())
    packages = [(name, metadata.version(name), _licence(name)) for name in sorted(names, key=str.lower)]
    return _show(
        parent,
        "About SVM Lab",
        f"<h2>SVM Lab {metadata.version('svmlab')}</h2><p>Place points, and watch a support vector machine follow.</p>"
        f"<p>It runs on Python {platform.python_version()}, with:</p>{_table([*packages, *_BUNDLED])}"
        "<p>The iris data was measured by Edgar Anderson, and published by R. A. Fisher in 1936.</p>",
    )


def _licence(package: str) -> str:
    details = metadata.metadata(package)
    classified = [line.split(" :: ")[-1] for line in details.get_all("Classifier") or () if line.startswith("License")]
    stated = [*(details.get_all("License-Expression") or ()), *classified, *(details.get_all("License") or ())]
    return str(stated[0]).splitlines()[0][:60] if stated else "See its own files"
