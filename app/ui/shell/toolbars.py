"""The window's toolbar, and the smaller one of presenter mode."""

from functools import partial

from PySide6.QtCore import QObject, QSize, Qt
from PySide6.QtWidgets import QHBoxLayout, QMenu, QMenuBar, QSizePolicy, QToolBar, QToolButton, QWidget

from ..canvas.tools import TOOLS
from ..panels.classes import ClassBar
from ..store import Store
from ..widgets import action_button, set_help
from .actions import CommandActions
from .toolbar_fitter import Extra, ToolbarFitter

ButtonStyle = Qt.ToolButtonStyle
_ICON_PIXELS = 18


class Toolbars(QObject):
    """Builds both toolbars from the commands' actions. `presenter` is None until it is first needed."""

    def __init__(self, store: Store, commands: CommandActions, class_bar: ClassBar, menu_bar: QMenuBar) -> None:
        super().__init__(commands)
        self._store, self._commands, self._menu_bar = store, commands, menu_bar
        self._needing_canvas: list[QWidget] = []
        self._buttons: dict[tuple[QToolBar, str], QToolButton] = {}
        self.main = self._build_main(class_bar)
        self.presenter: QToolBar | None = None
        store.view_state_changed.connect(self._refresh)
        self._refresh()

    def ensure_presenter(self) -> QToolBar:
        """Return the toolbar of presenter mode: a few tools, and one button for all the menus."""
        if self.presenter is None:
            bar = self.presenter = _new_toolbar("Presenter's tools")
            bar.setObjectName("presenter")
            all_menus = QMenu(bar)
            all_menus.addActions(self._menu_bar.actions())
            _add_menu_button(bar, "Menu", "The labs, the lessons and all other commands.", all_menus)
            for name in (
                "stop_presenting",
                "tool_add",
                "tool_erase",
                "tool_probe",
                "undo",
                "hide_solution",
                "pen_draw",
                "pen_erase",
            ):
                self._add_button(bar, name)
            class_names = self._add_class_bar(bar, ClassBar(self._store))
            extras = [*self._extras(bar, "pen_erase", "tool_probe"), class_names]
            ToolbarFitter(
                bar, extras + self._extras(bar, "tool_erase", "tool_add", "undo", "hide_solution", "pen_draw")
            )
            self._refresh()
        return self.presenter

    def show_labs_button(self, shown: bool) -> None:
        self._labs_button.setVisible(shown)

    def _build_main(self, class_bar: ClassBar) -> QToolBar:
        bar = _new_toolbar("Tools")
        _add_menu_button(bar, "Labs", "Open a lab, or go back to the workbench.", self._commands.menus["Labs"])
        self._labs_button = bar.actions()[-1]
        tools = [self._add_button(bar, f"tool_{tool.name}", ButtonStyle.ToolButtonTextBesideIcon) for tool in TOOLS]
        class_names = self._add_class_bar(bar, class_bar)
        bar.addSeparator()
        help_text = "Replace the points with an example. Undo brings yours back."
        self._needing_canvas.append(_add_menu_button(bar, "Examples", help_text, self._commands.menus["Examples"]))
        self._add_button(bar, "clear", ButtonStyle.ToolButtonTextOnly).defaultAction().setIconText("Clear")
        bar.addSeparator()
        for name in ("undo", "redo", "fit", "hide_solution", "pin", "table"):
            self._add_button(bar, name)
        _add_stretch(bar)
        self._add_button(bar, "present")
        self._add_button(bar, "settings")
        self._add_button(bar, "predict")
        self._add_button(bar, "export_model", ButtonStyle.ToolButtonTextOnly).setProperty("role", "primary")
        # The menus have all that a narrow toolbar does without.
        extras: list[Extra] = [partial(_show_name, button) for button in reversed(tools)]
        extras += [*self._extras(bar, "predict", "clear", "pin", "present", "redo"), class_names]
        ToolbarFitter(bar, extras + self._extras(bar, "hide_solution", "fit", "table", "undo"))
        return bar

    def _add_button(self, bar: QToolBar, name: str, style: ButtonStyle = ButtonStyle.ToolButtonIconOnly) -> QToolButton:
        button = action_button(self._commands.actions[name])
        button.setToolButtonStyle(style)
        self._buttons[bar, name] = button
        bar.addWidget(button)
        return button

    def _add_class_bar(self, bar: QToolBar, class_bar: ClassBar) -> Extra:
        """Return the switch of the classes' names."""
        holder = QWidget()  # disabled in the class bar's place, since that one enables itself
        row = QHBoxLayout(holder)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(class_bar)
        bar.addSeparator()
        bar.addWidget(holder)
        self._needing_canvas.append(holder)

        def show_names(shown: bool) -> None:
            class_bar.show_names(shown)
            holder.updateGeometry()

        return show_names

    def _extras(self, bar: QToolBar, *names: str) -> list[Extra]:
        places = {bar.widgetForAction(place): place for place in bar.actions()}
        return [places[self._buttons[bar, name]].setVisible for name in names]

    def _refresh(self) -> None:
        view_state = self._store.view_state
        for widget in self._needing_canvas:
            widget.setEnabled(view_state.has_canvas)
        side = round(_ICON_PIXELS * view_state.theme.zoom)
        for bar in filter(None, (self.main, self.presenter)):
            bar.setIconSize(QSize(side, side))
        for button in self._buttons.values():
            if button.toolButtonStyle() != ButtonStyle.ToolButtonTextOnly:
                button.setMinimumWidth(side + 8)  # a crowded window would squeeze its icon to nothing


def _show_name(button: QToolButton, shown: bool) -> None:
    button.setToolButtonStyle(ButtonStyle.ToolButtonTextBesideIcon if shown else ButtonStyle.ToolButtonIconOnly)


def _new_toolbar(title: str) -> QToolBar:
    bar = QToolBar(title, movable=False)
    bar.toggleViewAction().setVisible(False)
    return bar


def _add_menu_button(bar: QToolBar, title: str, help_text: str, menu: QMenu) -> QToolButton:
    button = QToolButton()
    button.setText(f"{title} ▾")
    button.setMenu(menu)
    button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    set_help(button, title, help_text)
    bar.addWidget(button)
    return button


def _add_stretch(bar: QToolBar) -> None:
    gap = QWidget()
    gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
    bar.addWidget(gap)
