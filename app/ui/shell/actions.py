"""Builds the menu bar's QActions from commands, and keeps them up to date."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from ..command import Command, Menu
from ..store import Store
from ..widgets import icon, tooltip

# macOS moves these to the program's own menu. Left to itself, it would go by the words of every title.
_MENU_ROLES = {"about": QAction.MenuRole.AboutRole, "quit": QAction.MenuRole.QuitRole}


class CommandActions(QObject):
    """The QAction of each command by its name, and the QMenu of each menu by its title."""

    def __init__(self, store: Store, parent: QMainWindow) -> None:
        super().__init__(parent)
        self._store, self._parent = store, parent
        self._commands: dict[str, Command] = {}
        self.actions: dict[str, QAction] = {}
        self.menus: dict[str, QMenu] = {}
        self._icon_colour = ""
        store.document_changed.connect(self.refresh)
        store.view_state_changed.connect(self.refresh)
        store.gesture_ended.connect(self.refresh)

    def add_menus(self, menus: Sequence[Menu]) -> None:
        """Add `menus` to the parent's menu bar."""
        for menu in menus:
            self._parent.menuBar().addMenu(self._build_menu(menu))
        self._icon_colour = ""  # so that the next refresh gives the new actions their icons

    def refresh(self) -> None:
        """Update each action's text, icon, and enabled and checked state, except during a drag."""
        if self._store.in_gesture:
            return
        view_state = self._store.view_state
        previous_colour, self._icon_colour = self._icon_colour, view_state.theme.ink
        for name, command in self._commands.items():
            action, applies = self.actions[name], view_state.has_canvas or not command.needs_canvas
            action.setEnabled(applies and (command.enabled is None or command.enabled()))
            if command.checked is not None:
                action.setChecked(command.checked())
            if command.current_title is not None:
                action.setText(command.current_title())
            if command.icon and self._icon_colour != previous_colour:
                action.setIcon(icon(command.icon, self._icon_colour))

    def _build_menu(self, menu: Menu) -> QMenu:
        built = self.menus[menu.plain_title] = QMenu(menu.title, self._parent)
        for entry in menu.entries:
            if entry is None:
                built.addSeparator()
            elif isinstance(entry, Menu):
                built.addMenu(self._build_menu(entry))
            else:
                built.addAction(self._build_action(entry))
        if menu.fill is not None:
            built.aboutToShow.connect(partial(menu.fill, built))
        return built

    def _build_action(self, command: Command) -> QAction:
        action = self.actions[command.name] = QAction(command.title, self._parent)
        self._commands[command.name] = command
        action.setObjectName(command.name)
        action.setMenuRole(_MENU_ROLES.get(command.name, QAction.MenuRole.NoRole))
        action.setIconText(command.plain_title)
        action.setShortcuts([QKeySequence(key) for key in command.shortcuts])
        action.setCheckable(command.checked is not None)
        action.setIconVisibleInMenu(False)
        key = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(tooltip(f"{command.help} ({key})" if command.help and key else command.help))
        action.triggered.connect(partial(self._run, command))
        self._parent.addAction(action)  # so that its shortcuts work while the menu bar is hidden
        return action

    def _run(self, command: Command, *_: object) -> None:
        self._store.end_gesture()
        command.run()
        self.refresh()
