"""The panel on the right: the task, the settings and the readout."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QScrollArea, QSizePolicy, QToolButton, QVBoxLayout, QWidget

from ...engine.picture.pinned import Pinned
from ...engine.settings import PARAMETERS
from ..store import Store
from ..widgets import explain, rule
from ..workbench import Workbench
from .compared import Compared
from .data import DataForm
from .machine import MachineForm
from .readout import Readout

_WIDTH = 304
_TASK_HELP = {"classify": "Separate the classes.", "regress": "Predict the vertical position from the horizontal one."}


class Sidebar(QWidget):
    def __init__(self, store: Store, workbench: Workbench) -> None:
        super().__init__()
        self._store, self._workbench = store, workbench
        self.machine, self.data, self.readout = MachineForm(store), DataForm(store), Readout()
        self.compared = Compared()
        self._pinned: Pinned | None = None
        self.tasks: dict[str, QToolButton] = {}
        tasks = QHBoxLayout()
        tasks.setSpacing(4)
        for name, title in PARAMETERS["task"].choices.items():
            button = self.tasks[name] = QToolButton()
            button.setText(title)
            button.setCheckable(True)
            button.setAutoExclusive(True)
            button.setProperty("role", "segment")
            button.setStyleSheet("padding: 2px;")
            button.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
            explain(button, title, _TASK_HELP[name])
            button.clicked.connect(partial(self._choose_task, name))
            tasks.addWidget(button)

        settings = QWidget()
        column = QVBoxLayout(settings)
        column.setContentsMargins(10, 7, 10, 5)
        column.setSpacing(5)
        column.addLayout(tasks)
        column.addWidget(self.machine)
        column.addWidget(self.data)
        column.addStretch()
        self.scroller = QScrollArea(widgetResizable=True)
        self.scroller.setFrameShape(QFrame.Shape.NoFrame)
        self.scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.scroller.setWidget(settings)
        self.readout.setContentsMargins(10, 6, 10, 6)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.scroller, 1)
        layout.addWidget(rule())
        layout.addWidget(self.readout)
        layout.addWidget(self.compared)
        self.compared.setContentsMargins(10, 6, 10, 6)
        self.compared.hide()

        store.document_changed.connect(self._refresh)
        store.choices_changed.connect(self._refresh)
        workbench.state_changed.connect(self._show_readings)
        self._refresh()

    def show_pinned(self, pinned: Pinned | None) -> None:
        self._pinned = pinned
        self.readout.setVisible(pinned is None)
        self.compared.setVisible(pinned is not None)
        self._show_readings()

    def _choose_task(self, name: str) -> None:
        self._store.set("Change task", task=name)

    def _refresh(self) -> None:
        self.tasks[self._store.document.settings.task].setChecked(True)
        self.setFixedWidth(round(_WIDTH * self._store.choices.theme.zoom))

    def _show_readings(self) -> None:
        scene = self._workbench.scene
        if scene is not None and scene.readings:
            self.readout.show_readings(scene.readings)
        elif scene is None or scene.fit is None:
            self.readout.show_readings([reading._replace(value="–", help="") for reading in self.readout.readings])
        self.readout.setEnabled(not self._workbench.lagging and scene is not None and not scene.unfinished)
        if self._pinned is not None and scene is not None and not scene.unfinished:
            self.compared.show_pairs(self._pinned.beside(scene.request.document, scene.readings))
        self.compared.setEnabled(self.readout.isEnabled())
