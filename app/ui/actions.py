"""The menus and the toolbar, built from `commands.py`."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QObject, QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QSizePolicy, QToolBar, QToolButton, QWidget

from .canvas.tools import TOOLS
from .commands import Command, Menu
from .store import Store
from .widgets import explain, icon, tooltip


class Actions(QObject):
    def __init__(self, window: QMainWindow, store: Store, menus: Sequence[Menu], classes: QWidget) -> None:
        super().__init__(window)
        self._window, self._store = window, store
        self._commands: dict[str, Command] = {}
        self.named: dict[str, QAction] = {}
        self.menus: dict[str, QMenu] = {}
        self._icon_colour = ""
        for menu in menus:
            window.menuBar().addMenu(self._menu(menu))
        self.toolbar = self._toolbar(classes)
        window.addToolBar(self.toolbar)
        store.document_changed.connect(self.refresh)
        store.choices_changed.connect(self.refresh)
        store.gesture_ended.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        store = self._store
        if store.in_gesture:
            return
        for name, command in self._commands.items():
            if command.enabled is not None:
                self.named[name].setEnabled(command.enabled())
            if command.checked is not None:
                self.named[name].setChecked(command.checked())
        for name, verb, title in (("undo", "&Undo", store.undo_title), ("redo", "&Redo", store.redo_title)):
            self.named[name].setText(f"{verb} {title[0].lower()}{title[1:]}" if title else verb)
        if (colour := store.choices.theme.ink) != self._icon_colour:
            self._icon_colour = colour
            for name, command in self._commands.items():
                if command.icon:
                    self.named[name].setIcon(icon(command.icon, colour))

    def _menu(self, menu: Menu) -> QMenu:
        built = self.menus[menu.title.replace("&", "")] = QMenu(menu.title, self._window)
        for entry in menu.entries:
            if entry is None:
                built.addSeparator()
            elif isinstance(entry, Menu):
                built.addMenu(self._menu(entry))
            else:
                built.addAction(self._action(entry))
        return built

    def _action(self, command: Command) -> QAction:
        action = self.named[command.name] = QAction(command.title, self._window)
        self._commands[command.name] = command
        action.setObjectName(command.name)
        action.setIconText(command.title.replace("&", "").rstrip("…"))
        action.setShortcuts([QKeySequence(key) for key in command.keys])
        action.setCheckable(command.checked is not None)
        action.setIconVisibleInMenu(False)
        key = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(tooltip(f"{command.help} ({key})" if command.help and key else command.help))
        action.triggered.connect(partial(self._run, command))
        self._window.addAction(action)  # so that its keys work while the menus are hidden
        return action

    def _run(self, command: Command, *_: object) -> None:
        self._store.end_gesture()
        command.run()
        self.refresh()

    def _toolbar(self, classes: QWidget) -> QToolBar:
        bar = QToolBar("Tools")
        bar.setMovable(False)
        bar.setIconSize(QSize(18, 18))
        bar.toggleViewAction().setVisible(False)

        def add(name: str, style: Qt.ToolButtonStyle = Qt.ToolButtonStyle.ToolButtonIconOnly) -> QToolButton:
            button = QToolButton()
            button.setDefaultAction(self.named[name])
            button.setToolButtonStyle(style)
            button.setIconSize(bar.iconSize())
            button.setAccessibleName(self.named[name].iconText())
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            bar.addWidget(button)
            return button

        for tool in TOOLS:
            add(f"tool_{tool.name}", Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        bar.addSeparator()
        bar.addWidget(classes)
        bar.addSeparator()
        examples = QToolButton()
        examples.setText("Examples ▾")
        examples.setMenu(self.menus["Examples"])
        examples.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        explain(examples, "Examples", "Replace the points with an example. Undo brings yours back.")
        bar.addWidget(examples)
        bar.addSeparator()
        for name in ("undo", "redo", "clear", "fit", "pin", "table"):
            add(name)
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        bar.addWidget(gap)
        add("settings")
        add("export_model", Qt.ToolButtonStyle.ToolButtonTextOnly).setProperty("role", "primary")
        return bar
