"""The classes on the toolbar: choose one, rename it, or add another."""

from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QHBoxLayout, QInputDialog, QMenu, QToolButton, QWidget

from ..command import Command, Menu
from ..plots.markers import class_marker, sprite
from ..store import Store
from ..widgets import clear_layout, set_help

_MAX_BUTTONS = 8
_NAME_PIXELS = 230  # shared among the buttons


def escape_mnemonics(text: str) -> str:
    """Escape text for a button or a menu, where & marks a mnemonic and a tab starts a shortcut."""
    return " ".join(text.replace("&", "&&").split())


class ClassBar(QWidget):
    """A button for each class, and one to add a class."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self.buttons: dict[int, QToolButton] = {}
        self._shown_state: tuple[object, ...] = ()
        self._shows_names = True
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(0, 0, 0, 0)
        self._row.setSpacing(1)
        store.outline_changed.connect(self._refresh)
        store.view_state_changed.connect(self._refresh)
        self._refresh()

    def menu_entries(self) -> tuple[Command | Menu, ...]:
        store = self._store

        def has_class(label: int = 0) -> bool:
            return store.document.settings.task.is_classification and label < len(store.document.classes)

        choices = tuple(
            Command(
                f"class_{label + 1}",
                f"Class {label + 1}",
                partial(self.set_current_class, label),
                (str(label + 1),),
                enabled=partial(has_class, label),
                needs_canvas=True,
                shortcut_row=("1 to 9", "Choose the class of new and selected points"),
            )
            for label in range(9)
        )
        return (
            Menu("C&lass of new and selected points", choices),
            Command("add_class", "Add a cla&ss", self.add_class, enabled=has_class, needs_canvas=True),
            Command("rename_class", "Rena&me the class…", self.rename, ("F2",), enabled=has_class, needs_canvas=True),
        )

    def set_current_class(self, label: int) -> None:
        """Make a class the current one, and give it to the selected points."""
        store, rows = self._store, self._store.selected_rows
        if label < len(store.document.classes) and store.document.settings.task.is_classification:
            if (store.document.labels[rows] != label).any():
                store.edit("Relabel", lambda document: document.relabelled(rows, label))
            store.set_view_state(current_class=label)
            self._refresh()

    def show_names(self, shown: bool) -> None:
        """Without its name, a class is known by its marker, which the legend explains."""
        self._shows_names, styles = shown, Qt.ToolButtonStyle
        for button in self.buttons.values():
            button.setToolButtonStyle(
                styles.ToolButtonTextBesideIcon if shown and button.text() else styles.ToolButtonIconOnly
            )
        self.updateGeometry()

    def add_class(self) -> None:
        self._store.edit("Add class", lambda document: document.with_new_class())
        self.set_current_class(len(self._store.document.classes) - 1)

    def rename(self, label: int | None = None) -> None:
        chosen = self._store.view_state.current_class if label is None else label
        old = str(self._store.document.classes[chosen])
        name, accepted = QInputDialog.getText(self, "Rename class", "New name:", text=old)
        if accepted:
            self._store.edit("Rename class", lambda document: document.renamed(chosen, name))

    def _refresh(self) -> None:
        document, view_state = self._store.document, self._store.view_state
        shown = list(range(min(len(document.classes), _MAX_BUTTONS)))
        shown[-1] = max(shown[-1], view_state.current_class)
        if (state := (document.classes, view_state.theme, shown)) != self._shown_state:
            self._shown_state = state
            self._rebuild(shown)
        for label, button in self.buttons.items():
            button.setChecked(label == view_state.current_class)
        self.setEnabled(document.settings.task.is_classification)
        self.setToolTip("" if self.isEnabled() else "Only the task Classify uses classes.")

    def _rebuild(self, shown: list[int]) -> None:
        classes, zoom = self._store.document.classes, self._store.view_state.theme.zoom
        clear_layout(self._row)
        self.buttons = {}
        for label in shown:
            name, width = str(classes[label]), round(_NAME_PIXELS * zoom / len(shown))
            button = self.buttons[label] = self._add_button("", f"Class {name}")
            if len(shown) <= 4:
                button.setText(
                    escape_mnemonics(self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, width))
                )
            key = f" ({label + 1})" if label < 9 else ""
            set_help(
                button, f"Class {name}", f"Class {name}{key}, for new and selected points. Right-click to rename it."
            )
            button.setIcon(self._icon(label))
            button.setIconSize(QSize(16, 16) * zoom)
            button.setCheckable(True)
            button.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            button.clicked.connect(partial(self._clicked, label))
            button.customContextMenuRequested.connect(partial(self._context_menu_requested, label))
        if len(classes) > _MAX_BUTTONS:
            more = self._add_button("…", "All classes")
            menu = QMenu(more)
            for label, each in enumerate(classes):
                menu.addAction(self._icon(label), escape_mnemonics(str(each)), partial(self._clicked, label))
            more.setMenu(menu)
            more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.plus = self._add_button("+", "Add a class")
        self.plus.clicked.connect(self.add_class)
        self.show_names(self._shows_names)

    def _clicked(self, label: int) -> None:
        self.set_current_class(label)

    def _context_menu_requested(self, label: int, _: object) -> None:
        self.rename(label)

    def _add_button(self, text: str, name: str) -> QToolButton:
        button = QToolButton()
        button.setText(text)
        set_help(button, name, name)
        self._row.addWidget(button)
        return button

    def _icon(self, label: int) -> QIcon:
        theme = self._store.view_state.theme
        return QIcon(sprite(class_marker(theme, label, 12), 3.0 * theme.zoom))
