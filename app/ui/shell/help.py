"""The Help menu with its pages, and the program's icon."""

import html
import platform
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from importlib import metadata, resources

from PySide6.QtCore import QSize, QUrl, qVersion
from PySide6.QtGui import QIcon, QKeySequence, QTextDocument
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QTextBrowser, QVBoxLayout, QWidget

from ..command import Command, Menu
from .manual import GLOSSARY, show_manual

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
_CONTROL_KEY = "⌘" if sys.platform == "darwin" else "Ctrl"  # on a Mac, Ctrl+click is a right click
_IN_THE_TABLE = (
    ("Type, Enter or F2", "Edit the cell"),
    (f"Shift+click, {_CONTROL_KEY}+click", "Select a range of points, or one more"),
)
# What the packages' own metadata leaves out.
_BUNDLED = (("Material Design Icons", "", "Apache-2.0"), ("STIX Two Math", "", "OFL-1.1"))
_UNNAMED_LICENCES = {"cvxopt": "GPL-3.0-or-later"}
_CREDITS = (
    "Each package's own files hold its full licence. "
    "The iris data was measured by Edgar Anderson, and published by R. A. Fisher in 1936."
)


def program_icon() -> QIcon:
    return QIcon(str(resources.files("svmlab.resources") / "icon.svg"))


def versions() -> str:
    """Return the versions of the program and its dependencies, for a bug report."""
    packages = ", ".join(f"{name} {version}" for name, version, _ in _packages())
    system = f"Python {platform.python_version()}, Qt {qVersion()}, {platform.platform()}"
    return f"SVM Lab {metadata.version('svmlab')}, {system}\n{packages}"


def help_menu(parent: QWidget, other_menus: Sequence[Menu], desktop_commands: Sequence[Command]) -> Menu:
    """Return the Help menu, which lists its own shortcuts after those of `other_menus`."""
    menu: Menu = Menu(
        "&Help",
        (
            Command("manual", "&Manual", lambda: show_manual(parent), ("Shift+F1",)),
            Command("glossary", "&Glossary", lambda: show_manual(parent, GLOSSARY)),
            Command("shortcuts", "&Keys and mouse", lambda: _show_shortcuts(parent, [*other_menus, menu]), ("F1",)),
            None,
            *desktop_commands,
            Command("about", "&About SVM Lab", lambda: _show_about(parent)),
        ),
    )
    return menu


def _show_shortcuts(parent: QWidget, menus: Iterable[Menu]) -> QDialog:
    groups = {
        "On the canvas": _ON_THE_CANVAS,
        **{menu.plain_title: _shortcut_rows(menu) for menu in menus},
        "In the table of points": _IN_THE_TABLE,
    }
    body = "".join(f"<h3>{html.escape(title)}</h3>{_html_table(rows)}" for title, rows in groups.items() if rows)
    return _show_page(parent, "Keys and mouse", body)


def _shortcut_rows(menu: Menu) -> tuple[tuple[str, str], ...]:
    rows = []
    for command in menu.commands():
        keys = [QKeySequence(key).toString(QKeySequence.SequenceFormat.NativeText) for key in command.shortcuts]
        if any(keys):
            rows.append(command.shortcut_row or (" or ".join(dict.fromkeys(keys)), command.plain_title))
    return tuple(dict.fromkeys(rows))


def _show_about(parent: QWidget) -> QDialog:
    return _show_page(
        parent,
        "About SVM Lab",
        "<table cellpadding='3'><tr><td><img src='icon' width='64' height='64'></td><td valign='middle'>"
        f"<h2>SVM Lab {metadata.version('svmlab')}</h2>Place points, and watch a support vector machine follow."
        f"</td></tr></table><p>It runs on Python {platform.python_version()} and Qt {qVersion()}, with:</p>"
        f"{_html_table([*_packages(), *_BUNDLED])}<p>{_CREDITS}</p>",
    )


def _html_table(rows: Iterable[tuple[str, ...]]) -> str:
    lines = (
        f"<tr><td width='33%'><b>{html.escape(first)}</b></td><td>{'</td><td>'.join(map(html.escape, rest))}</td></tr>"
        for first, *rest in rows
    )
    return f"<table cellspacing='0' cellpadding='2' width='100%'>{''.join(lines)}</table>"


def _show_page(parent: QWidget, title: str, body: str) -> QDialog:
    """Show `body` in a dialog, or raise the one that already shows it."""
    for shown in parent.findChildren(QDialog, title):
        if shown.isVisible():
            shown.raise_()
            shown.activateWindow()
            return shown
    dialog, page = QDialog(parent), QTextBrowser()
    dialog.setObjectName(title)
    dialog.setWindowTitle(title)
    page.document().setDocumentMargin(12)
    page.document().addResource(QTextDocument.ResourceType.ImageResource, QUrl("icon"), program_icon().pixmap(128))
    page.setHtml(body)
    page.setAccessibleName(title)
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    buttons.rejected.connect(dialog.reject)
    dialog.finished.connect(dialog.deleteLater)
    column = QVBoxLayout(dialog)
    column.addWidget(page)
    column.addWidget(buttons)
    dialog.resize(QSize(700, 620).boundedTo(parent.screen().availableSize() * 0.9))
    dialog.show()
    return dialog


def _packages() -> Iterator[tuple[str, str, str]]:
    """The name, version and licence of each dependency."""
    names = {re.split(r"[^\w.-]", line)[0] for line in metadata.requires("svmlab") or ()}
    for name in sorted(names, key=str.lower):
        try:
            yield name, metadata.version(name), _licence(name)
        except metadata.PackageNotFoundError:
            yield name, "not installed", ""


def _licence(package: str) -> str:
    """The most exact name that the metadata gives. Its field "License" may hold a whole text instead."""
    details = metadata.metadata(package)
    classified = [line.split(" :: ")[-1] for line in details.get_all("Classifier") or () if line.startswith("License")]
    named = [text for text in details.get_all("License") or () if 0 < len(text) <= 60 and "\n" not in text]
    stated = [*(details.get_all("License-Expression") or ()), *named, *classified]
    return str(stated[0]) if stated else _UNNAMED_LICENCES.get(package, "See its own files")
