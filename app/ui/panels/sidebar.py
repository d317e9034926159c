"""The panel on the right: the task, the settings and the readout."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QScrollArea, QVBoxLayout, QWidget

from ...engine.base.task import Task
from ...engine.scene.pinned import PinnedModel
from ...engine.scene.readout import Reading, blank_readings
from ...engine.svm.setting_parameters import KERNEL_SETTINGS
from ..store import Store
from ..widgets import separator_line
from ..workbench import Workbench
from .comparison_table import ComparisonTable
from .controls import Control
from .data import DataForm
from .model_form import ModelForm
from .model_nu import NuConverter
from .readout import Readout
from .task import TaskPanel
from .tune import TunePanel

# What a lesson's new step and presenter mode show.
ESSENTIAL_CONTROLS = KERNEL_SETTINGS | {"expression", "C", "nu", "epsilon", "multiclass"}
_COMPANION_ROWS = {
    "kernel": ("expression", "kernel formula"),
    "gamma": ("sigma",),
    "C": ("objective",),
    "nu": ("objective",),
    "class_weight": ("weight fields",),
    "loss": ("objective",),
    "lambda": ("lambda formula",),
}
_WIDTH, _UNZOOMED_WIDTH = 304, 110  # the margins, the sliders and the scroll bar do not shrink with the text


def rows_for(controls: frozenset[str] | None) -> frozenset[str] | None:
    """Return the rows of a form that show `controls`: their own, and those of their formulas."""
    return controls and controls.union(*(_COMPANION_ROWS.get(name, ()) for name in controls))


class Sidebar(QWidget):
    """Scrolls the forms above a fixed readout, or above the comparison with a pinned model."""

    def __init__(self, store: Store, workbench: Workbench) -> None:
        super().__init__()
        self._store, self._workbench = store, workbench
        self.tune_panel = TunePanel(store)
        self.model_form = ModelForm(store, tune_panel=self.tune_panel)
        self.data_form, self.readout = DataForm(store), Readout()
        self.task_panel, self.comparison_table, self._line = TaskPanel(store), ComparisonTable(), separator_line()
        self._pinned: PinnedModel | None = None
        self._task_of_readings: Task | None = None
        self._nu_converter = NuConverter(store, workbench, self)

        settings = QWidget()
        column = QVBoxLayout(settings)
        column.setContentsMargins(10, 7, 10, 5)
        column.setSpacing(5)
        column.addWidget(self.task_panel)
        column.addWidget(self.model_form)
        column.addWidget(self.data_form)
        column.addStretch()
        self.scroll_area = QScrollArea(widgetResizable=True)
        self.scroll_area.setFrameShape(QFrame.Shape.NoFrame)
        self.scroll_area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.scroll_area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.scroll_area.setWidget(settings)
        self.readout.setContentsMargins(10, 6, 10, 6)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.scroll_area, 1)
        layout.addWidget(self._line)
        layout.addWidget(self.readout)
        layout.addWidget(self.comparison_table)
        self.comparison_table.setContentsMargins(10, 6, 10, 6)

        store.view_state_changed.connect(self._refresh)
        workbench.state_changed.connect(self._show_readings)
        self._refresh()

    @property
    def controls(self) -> dict[str, Control]:
        """The controls of the model and of the data, by name."""
        return self.model_form.controls | self.data_form.controls

    def show_controls(self, names: frozenset[str] | None) -> None:
        """Show only the controls in `names`, or with None all that apply."""
        uses_task = self._store.view_state.style.uses_setting("task")
        self.task_panel.setVisible((names is None or "task" in names) and uses_task)
        self.model_form.limit_to(rows_for(names))
        self.data_form.limit_to(rows_for(names))

    def show_pinned(self, pinned: PinnedModel | None) -> None:
        self._pinned = pinned
        self._refresh()
        self._show_readings()

    def _refresh(self) -> None:
        view_state = self._store.view_state
        drawn = view_state.style.shows_whole_model and not view_state.solution_hidden
        self._line.setVisible(drawn)
        self.readout.setVisible(drawn and self._pinned is None)
        self.comparison_table.setVisible(drawn and self._pinned is not None)
        zoom = view_state.theme.zoom
        self.setFixedWidth(round(max(_WIDTH * zoom, _UNZOOMED_WIDTH + (_WIDTH - _UNZOOMED_WIDTH) * zoom)))

    def _show_readings(self) -> None:
        scene = self._workbench.scene
        if scene is not None and scene.readings:
            self._task_of_readings = scene.request.document.settings.task
            self.readout.show_readings(scene.readings)
        elif scene is None or scene.fit is None:
            self._show_blank_readings()
        self.readout.setEnabled(not self._workbench.lagging and scene is not None and not scene.unfinished)
        if self._pinned is not None and scene is not None and not scene.unfinished:
            self.comparison_table.show_rows(self._pinned.compare_with(scene.request.document, scene.readings))
        self.comparison_table.setEnabled(self.readout.isEnabled())

    def _show_blank_readings(self) -> None:
        """While a model is on its way, the rows of the same task stay, so that the panel does not jump."""
        document = self._store.document
        if self._task_of_readings is document.settings.task and not self._workbench.current:
            self.readout.show_readings([Reading(reading.name, "–") for reading in self.readout.readings])
        else:
            self._task_of_readings = None
            self.readout.show_readings(blank_readings(document.settings))
