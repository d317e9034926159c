"""Where the window's parts lie, and which of them show: at the desk, in a lesson and on a projector."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QSplitter, QVBoxLayout, QWidget

from ...engine.labs import LABS
from ..canvas.layers import LAYERS
from ..lessons.bar import LessonBar
from ..panels.data import DataForm
from ..preferences import preferences
from ..store import ViewState
from ..widgets import separator_line

if TYPE_CHECKING:
    from .window import Window

ESSENTIALS = frozenset({"kernel", "expression", "gamma", "degree", "coef0", "C", "epsilon", "multiclass"})
_ON_THE_PROJECTOR = ESSENTIALS | {"task", "loss", "hard_margin", *(layer.name for layer in LAYERS)}
_COMPANIONS = {  # the rows that come with a control
    "kernel": ("expression", "kernel formula"),
    "C": ("objective",),
    "loss": ("objective",),
    "lambda": ("lambda formula",),
}
_ROOM_FOR_BOTH = 1700  # the width from which a lab and all the settings fit side by side
_SIDEBAR_KEYS = {False: "layout/settings_on_workbench", True: "layout/settings_in_labs"}
_SHARE_KEY, _USUAL_SHARE, _PRESENTED_SHARE = "layout/canvas_share", 0.43, 0.39


class MainLayout(QWidget):
    def __init__(self, window: "Window") -> None:
        super().__init__()
        self._window, self._store = window, window.store
        self._unlimited = False  # all settings were asked for, on a step or on the projector
        self.lesson_bar = LessonBar(window.store, window.player, window.commands.actions)
        self.compact_data_form = DataForm(window.store)
        self.stage, self._strip, self._tools = QWidget(), QWidget(), QWidget()
        self._side_rules, self._strip_rule = (separator_line(True), separator_line(True)), separator_line()
        self.splitter = QSplitter(Qt.Orientation.Horizontal, childrenCollapsible=False, handleWidth=1)
        self.splitter.addWidget(self.stage)
        self.splitter.addWidget(window.labs)
        self._over_canvas = _fill(QVBoxLayout(self._tools))
        strip = _fill(QVBoxLayout(self._strip), window.layer_bar, window.compact_form, self.compact_data_form)
        strip.setContentsMargins(10, 6, 10, 6)
        strip.setSpacing(3)
        _fill(QVBoxLayout(self.stage), self._tools, window.canvas, self._strip_rule, self._strip).setStretch(1, 1)
        beside, self._work_area = QWidget(), QWidget()
        _fill(QHBoxLayout(beside), self.splitter, self._side_rules[1], window.sidebar).setStretch(0, 1)
        self._work = _fill(QVBoxLayout(self._work_area), self.lesson_bar, beside)
        self._work.setStretch(1, 1)
        _fill(QHBoxLayout(self), window.lab_list, self._side_rules[0], self._work_area).setStretch(2, 1)
        self.lesson_bar.hide()
        self._restore_share()
        self.splitter.splitterMoved.connect(self._remember_share)
        self._store.view_state_changed.connect(self._view_state_changed)
        window.labs.building_changed.connect(self._hold_picture)
        window.player.changed.connect(self.arrange)
        window.player.about_to_switch.connect(self._pare_again)

    @property
    def shows_all_settings(self) -> bool:
        if self._is_pared:
            return self._unlimited
        in_lab = self._store.view_state.lab is not None
        usual = not in_lab or self._window.width() >= _ROOM_FOR_BOTH
        return bool(preferences().value(_SIDEBAR_KEYS[in_lab], usual, bool))

    @property
    def _is_pared(self) -> bool:
        return self._store.view_state.presenting or self._store.view_state.step_controls is not None

    def toggle_settings(self) -> None:
        if self._is_pared:
            self._unlimited = not self._unlimited
        else:
            preferences().setValue(_SIDEBAR_KEYS[self._store.view_state.lab is not None], not self.shows_all_settings)
        self.arrange()

    def arrange(self) -> None:
        window, view_state = self._window, self._store.view_state
        in_lab, everything, names = view_state.lab is not None, self.shows_all_settings, self._wanted()
        sidebar = everything or (self._is_pared and not in_lab)
        for widget in (window.menuBar(), window.commands.toolbar, window.lab_list, self._side_rules[0]):
            widget.setVisible(not view_state.presenting)
        window.status_bar.setVisible(not (view_state.presenting and in_lab))
        self.stage.setVisible(view_state.has_canvas)
        for part in (window.sidebar, self._side_rules[1]):
            part.setVisible(sidebar and view_state.has_canvas)
        window.sidebar.task_panel.setVisible(
            (names is None or "task" in names) and view_state.style.uses_setting("task")
        )
        rows = names and names.union(*(_COMPANIONS.get(name, ()) for name in names))
        for form in (window.sidebar.model_form, window.sidebar.data_form, window.layer_bar, window.compact_form):
            form.limit_to(rows)
        self.compact_data_form.limit_to(rows or ())
        layers = (sidebar or not in_lab) if names is None else not names.isdisjoint(window.layer_bar.boxes)
        layers = layers and view_state.style.shows_model
        brief = not sidebar and bool(window.compact_form.shown)
        data = not sidebar and names is not None and not names.isdisjoint(self.compact_data_form.controls)
        window.layer_bar.setVisible(layers)
        window.compact_form.setVisible(brief)
        self.compact_data_form.setVisible(data)
        self._strip.setVisible(layers or brief or data)
        self._strip_rule.setVisible(layers or brief or data)
        self._place_tools()
        window.commands.refresh()

    def _wanted(self) -> frozenset[str] | None:
        """The workbench's controls to show, or None for the usual ones."""
        view_state = self._store.view_state
        if self._unlimited or not self._is_pared:
            return None
        if view_state.step_controls is None:
            return _ON_THE_PROJECTOR if view_state.lab is None else ESSENTIALS | {"hard_margin"}
        options = () if view_state.lab is None else LABS[view_state.lab].parameters
        return view_state.step_controls - {option.name for option in options}

    def _place_tools(self) -> None:
        """A projector has little height to spare, so its tools sit over the canvas alone."""
        view_state, commands = self._store.view_state, self._window.commands
        if not view_state.presenting and commands.presenter_bar is None:
            return
        bar = commands.presenter_toolbar()
        if view_state.has_canvas:
            self._over_canvas.addWidget(bar)
        else:
            self._work.insertWidget(0, bar)
        bar.setVisible(view_state.presenting and (view_state.has_canvas or self._window.player.lesson is None))

    def _view_state_changed(self, previous: ViewState) -> None:
        view_state = self._store.view_state
        if (view_state.lab, view_state.presenting, view_state.step_controls) != (
            previous.lab,
            previous.presenting,
            previous.step_controls,
        ):
            self._pare_again()
            self.arrange()
        elif view_state.style.used_settings != previous.style.used_settings:
            self.arrange()
        elif view_state.style.shows_model != previous.style.shows_model and (
            view_state.style.shows_model or self._window.labs.result is None
        ):
            # A lab may hide the model only while the pointer is over a plot, and the canvas must not resize for that.
            self.arrange()
        if view_state.presenting != previous.presenting:
            self._restore_share()

    def _hold_picture(self, held: bool) -> None:
        self._work_area.setUpdatesEnabled(not held)

    def _pare_again(self) -> None:
        self._unlimited = False

    def _restore_share(self) -> None:
        try:
            share = float(str(preferences().value(_SHARE_KEY, _USUAL_SHARE)))
        except ValueError:
            share = _USUAL_SHARE
        share = _PRESENTED_SHARE if self._store.view_state.presenting else share if 0 < share < 1 else _USUAL_SHARE
        self.splitter.setSizes([round(10000 * share), round(10000 * (1 - share))])

    def _remember_share(self) -> None:
        canvas, lab = self.splitter.sizes()
        if canvas and lab and not self._store.view_state.presenting:
            preferences().setValue(_SHARE_KEY, canvas / (canvas + lab))


def _fill(layout: QBoxLayout, *widgets: QWidget) -> QBoxLayout:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(0)
    for widget in widgets:
        layout.addWidget(widget)
    return layout
