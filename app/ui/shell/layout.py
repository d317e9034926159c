"""Places the window's panels, and shows those that suit the workbench, a lab, a lesson or presenter mode."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QSplitter, QVBoxLayout, QWidget

from ..labs.pane import LabPane
from ..panels.control_strip import ControlStrip
from ..panels.sidebar import Sidebar
from ..preferences import preferences
from ..store import Store
from ..view_state import ViewState
from ..widgets import separator_line
from .settings_toggle import SettingsToggle
from .toolbars import Toolbars

_SHARE_KEY = "layout/canvas_share"  # of the width that the canvas and a lab divide
_WIDTH_FOR_LIST = 1120
_DEFAULT_SHARE, _PRESENTER_SHARE = 0.43, 0.39


class MainLayout(QWidget):
    """The window's central widget."""

    updated = Signal()

    def __init__(
        self,
        store: Store,
        settings_toggle: SettingsToggle,
        toolbars: Toolbars,
        *,
        lab_list: QWidget,
        lesson_bar: QWidget,
        canvas: QWidget,
        control_strip: ControlStrip,
        labs: LabPane,
        sidebar: Sidebar,
    ) -> None:
        super().__init__()
        self._store, self._settings_toggle, self._toolbars = store, settings_toggle, toolbars
        self._lab_list, self._lesson_bar, self._strip = lab_list, lesson_bar, control_strip
        self._labs, self._sidebar = labs, sidebar
        self._canvas_area, self._work_area, above_canvas, below_lesson = QWidget(), QWidget(), QWidget(), QWidget()
        self._list_line, self._sidebar_line = separator_line(vertical=True), separator_line(vertical=True)
        self._strip_line = separator_line()
        self.splitter = QSplitter(Qt.Orientation.Horizontal, childrenCollapsible=False, handleWidth=1)
        self.splitter.addWidget(self._canvas_area)
        self.splitter.addWidget(labs)
        self._above_canvas = _fill(QVBoxLayout(above_canvas))
        _fill(QVBoxLayout(self._canvas_area), above_canvas, canvas, self._strip_line, control_strip).setStretch(1, 1)
        _fill(QHBoxLayout(below_lesson), self.splitter, self._sidebar_line, sidebar).setStretch(0, 1)
        self._work_column = _fill(QVBoxLayout(self._work_area), lesson_bar, below_lesson)
        self._work_column.setStretch(1, 1)
        _fill(QHBoxLayout(self), lab_list, self._list_line, self._work_area).setStretch(2, 1)
        lesson_bar.hide()
        self._is_narrow = False
        self._restore_share()
        self.splitter.splitterMoved.connect(self._remember_share)
        store.view_state_changed.connect(self._view_state_changed)
        labs.building_changed.connect(self._suspend_painting)
        settings_toggle.toggled.connect(self.refresh)

    def refresh(self) -> None:
        """Show and hide the panels to suit the view state."""
        view_state, toggle = self._store.view_state, self._settings_toggle
        has_sidebar = toggle.shows_all or (toggle.is_restricted and view_state.lab is None)
        for widget in (self._lab_list, self._list_line):
            widget.setVisible(not (view_state.presenting or self._is_narrow))
        self._toolbars.show_labs_button(self._is_narrow)
        # Three panels would crush each other, so the settings take the place of the canvas until they are closed.
        is_crowded = self._is_narrow and has_sidebar and view_state.lab is not None and not view_state.presenting
        self._canvas_area.setVisible(view_state.has_canvas and not is_crowded)
        for widget in (self._sidebar, self._sidebar_line):
            widget.setVisible(has_sidebar and view_state.has_canvas)
        self._sidebar.show_controls(toggle.wanted_controls)
        self._strip.show_controls(toggle.wanted_controls, has_sidebar=has_sidebar)
        self._strip_line.setVisible(not self._strip.isHidden())
        self._place_presenter_toolbar()
        self.updated.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._follow_width()

    def _follow_width(self) -> None:
        """In a narrow window, a button on the toolbar takes the place of the list of labs."""
        if self._is_narrow != (
            is_narrow := self.window().width() < _WIDTH_FOR_LIST * self._store.view_state.theme.zoom
        ):
            self._is_narrow = is_narrow
            self.refresh()

    def _place_presenter_toolbar(self) -> None:
        """Put it above the canvas alone where there is one, since a projector has little height to spare."""
        view_state = self._store.view_state
        if not view_state.presenting and self._toolbars.presenter is None:
            return
        bar = self._toolbars.ensure_presenter()
        if view_state.has_canvas:
            self._above_canvas.addWidget(bar)
        else:
            self._work_column.insertWidget(0, bar)
        bar.setVisible(view_state.presenting and (view_state.has_canvas or self._lesson_bar.isHidden()))

    def _view_state_changed(self, old: ViewState) -> None:
        new = self._store.view_state
        self._follow_width()
        if (new.lab, new.presenting, new.step_controls) != (old.lab, old.presenting, old.step_controls):
            self._settings_toggle.clear_override()
            self.refresh()
        elif new.style.used_settings != old.style.used_settings:
            self.refresh()
        elif new.style.shows_model != old.style.shows_model and (new.style.shows_model or self._labs.result is None):
            # A lab may hide the model only while the pointer is over a plot, and the canvas must not resize for that.
            self.refresh()
        if new.presenting != old.presenting:
            self._restore_share()

    def _suspend_painting(self, suspended: bool) -> None:
        self._work_area.setUpdatesEnabled(not suspended)

    def _restore_share(self) -> None:
        share = _PRESENTER_SHARE if self._store.view_state.presenting else _stored_share()
        self.splitter.setSizes([round(10000 * share), round(10000 * (1 - share))])

    def _remember_share(self) -> None:
        canvas, lab = self.splitter.sizes()
        if canvas and lab and not self._store.view_state.presenting:
            preferences().setValue(_SHARE_KEY, canvas / (canvas + lab))


def _stored_share() -> float:
    try:
        share = float(str(preferences().value(_SHARE_KEY, _DEFAULT_SHARE)))
    except ValueError:
        return _DEFAULT_SHARE
    return share if 0 < share < 1 else _DEFAULT_SHARE


def _fill(layout: QBoxLayout, *widgets: QWidget) -> QBoxLayout:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(0)
    for widget in widgets:
        layout.addWidget(widget)
    return layout
