"""The menus and the toolbars, built from the commands of `commands.py`."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QObject, QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QHBoxLayout, QMainWindow, QMenu, QSizePolicy, QToolBar, QToolButton, QWidget

from ..canvas.tools import TOOLS
from ..command import Command, Menu
from ..panels.classes import ClassBar
from ..store import Store
from ..widgets import action_button, icon, set_help, tooltip

# The commands that act on the canvas, by how their names begin. They wait while a lab hides it.
_ON_THE_CANVAS = (
    "tool_",
    "layer_",
    "example_",
    "zoom_",
    "undo",
    "redo",
    "select_all",
    "clear",
    "fit",
    "settings",
    "pin",
    "table",
)


class CommandActions(QObject):
    def __init__(self, window: QMainWindow, store: Store, menus: Sequence[Menu], classes: QWidget) -> None:
        super().__init__(window)
        self._window, self._store = window, store
        self._commands: dict[str, Command] = {}
        self.actions: dict[str, QAction] = {}
        self.menus: dict[str, QMenu] = {}
        self._icon_colour = ""
        self._canvas_parts: list[QWidget] = []
        for menu in menus:
            window.menuBar().addMenu(self._menu(menu))
        self.toolbar = self._toolbar(classes)
        window.addToolBar(self.toolbar)
        self.presenter_bar: QToolBar | None = None
        store.document_changed.connect(self.refresh)
        store.view_state_changed.connect(self.refresh)
        store.gesture_ended.connect(self.refresh)

    def refresh(self) -> None:
        store = self._store
        if store.in_gesture:
            return
        for name, command in self._commands.items():
            in_reach = store.view_state.has_canvas or not name.startswith(_ON_THE_CANVAS)
            self.actions[name].setEnabled(in_reach and (command.enabled is None or command.enabled()))
            if command.checked is not None:
                self.actions[name].setChecked(command.checked())
        for holder in self._canvas_parts:
            holder.setEnabled(store.view_state.has_canvas)
        for name, verb, title in (("undo", "&Undo", store.undo_title), ("redo", "&Redo", store.redo_title)):
            self.actions[name].setText(f"{verb} {title[0].lower()}{title[1:]}" if title else verb)
        if (colour := store.view_state.theme.ink) != self._icon_colour:
            self._icon_colour = colour
            for name, command in self._commands.items():
                if command.icon:
                    self.actions[name].setIcon(icon(command.icon, colour))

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
        action = self.actions[command.name] = QAction(command.title, self._window)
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

    def presenter_toolbar(self) -> QToolBar:
        """The few tools of presenter mode, with one button for all the menus. It is built on first use."""
        if self.presenter_bar is None:
            bar = self.presenter_bar = _bar("Presenter's tools", 22)
            bar.setObjectName("presenter")
            everything = QMenu(bar)
            everything.addActions(self._window.menuBar().actions())
            _add_menu(bar, "Menu", "The labs, the lessons and all other commands.", everything)
            for name in ("stop_presenting", "tool_add", "tool_brush", "tool_erase", "tool_probe", "undo"):
                self._add(bar, name)
            self._add_classes(bar, ClassBar(self._store))
            self.refresh()
        return self.presenter_bar

    def _toolbar(self, classes: QWidget) -> QToolBar:
        bar = _bar("Tools", 18)
        for tool in TOOLS:
            self._add(bar, f"tool_{tool.name}", Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._add_classes(bar, classes)
        bar.addSeparator()
        about = "Replace the points with an example. Undo brings yours back."
        self._canvas_parts.append(_add_menu(bar, "Examples", about, self.menus["Examples"]))
        bar.addSeparator()
        for name in ("undo", "redo", "clear", "fit", "pin", "table"):
            self._add(bar, name)
        _add_gap(bar)
        self._add(bar, "present")
        self._add(bar, "settings")
        self._add(bar, "export_model", Qt.ToolButtonStyle.ToolButtonTextOnly).setProperty("role", "primary")
        return bar

    def _add(
        self, bar: QToolBar, name: str, style: Qt.ToolButtonStyle = Qt.ToolButtonStyle.ToolButtonIconOnly
    ) -> QToolButton:
        button = action_button(self.actions[name])
        button.setToolButtonStyle(style)
        button.setIconSize(bar.iconSize())
        button.setMinimumWidth(bar.iconSize().width() + 8)  # a crowded window would squeeze its icon to nothing
        bar.addWidget(button)
        return button

    def _add_classes(self, bar: QToolBar, classes: QWidget) -> None:
        holder = QWidget()  # since the classes enable themselves
        row = QHBoxLayout(holder)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(classes)
        bar.addSeparator()
        bar.addWidget(holder)
        self._canvas_parts.append(holder)


def _bar(title: str, icon_pixels: int) -> QToolBar:
    bar = QToolBar(title, movable=False, iconSize=QSize(icon_pixels, icon_pixels))
    bar.toggleViewAction().setVisible(False)
    return bar


def _add_menu(bar: QToolBar, title: str, help_text: str, menu: QMenu) -> QToolButton:
    button = QToolButton()
    button.setText(f"{title} ▾")
    button.setMenu(menu)
    button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    set_help(button, title, help_text)
    bar.addWidget(button)
    return button


def _add_gap(bar: QToolBar) -> None:
    gap = QWidget()
    gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
    bar.addWidget(gap)
