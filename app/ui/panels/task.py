"""The controls of what is predicted: the task, and a table's target and features."""

from functools import partial

from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QToolButton, QVBoxLayout, QWidget

from ...engine.base.parameters import Parameter
from ...engine.base.task import Task
from ...engine.base.wording import quote
from ...engine.document.columns import TextTargetError, target_choices, with_target, with_task
from ...engine.document.document import Document
from ...engine.svm.setting_parameters import PARAMETERS
from ..store import Store
from ..widgets import set_help, small_button, tooltip
from .controls import ChoiceControl
from .form import Form
from .model_form import LOADED_HELP

_TASK_HELP = {
    Task.CLASSIFY: "Classification: predict the class of a point.",
    Task.REGRESS: "Regression: predict a table's numeric target, or the vertical position of points that were drawn.",
    Task.NOVELTY: "Novelty detection: find the region in which most points lie, without labels. The rest are outliers.",
}
_TARGET = Parameter("target", "Target", "The column to predict.", "choice", None)
_COLUMNS_HELP = "Choose which columns are features, and which are left out of the model."


class TaskPanel(QWidget):
    """A button for each task, the list of a table's possible targets, and the way to its columns."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self.buttons: dict[Task, QToolButton] = {}
        self.form, self._target = Form(), ChoiceControl(_TARGET)
        self.form.add(self._target, self._choose_target)
        self.columns_button = small_button("Columns", _COLUMNS_HELP, store.columns_requested.emit)
        self.columns_button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.form.add_wide("columns", self.columns_button)
        self.form.show_rows()
        self._shown_state: tuple[object, ...] = ()
        row = QHBoxLayout()
        row.setSpacing(4)
        for task in _TASK_HELP:
            title = PARAMETERS["task"].choices[task]
            button = self.buttons[task] = QToolButton()
            button.setText(title)
            button.setCheckable(True)
            button.setAutoExclusive(True)
            button.setProperty("role", "segment")
            button.setStyleSheet("padding: 2px;")
            button.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
            set_help(button, title, _TASK_HELP[task])
            button.clicked.connect(partial(self._choose_task, task))
            row.addWidget(button)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(5)
        column.addLayout(row)
        column.addWidget(self.form)
        store.outline_changed.connect(self._refresh)
        self._refresh()

    def _choose_task(self, task: Task) -> None:
        self._store.edit_problem("Change task", partial(self._with_task, task))
        self._refresh()  # a refused choice must not stay on show

    def _with_task(self, task: Task, document: Document) -> Document:
        try:
            return with_task(document, task)
        except TextTargetError as error:
            if document.axis_levels is not None or len(document.features) < 2:  # no other target to offer
                raise
            vertical = document.features[document.axes[1]].name
            remedy = partial(self._choose_target, vertical, task)
            self._store.proposed.emit(f"{error} Choose another Target.", f"Predict {quote(vertical)}", remedy)
            return document

    def _choose_target(self, name: str | None, task: Task | None = None) -> None:
        if name is not None:
            self._store.edit_problem("Change target", lambda document: with_target(document, name, task))
        self._refresh()

    def _refresh(self) -> None:
        document = self._store.document
        self.buttons[document.settings.task].setChecked(True)
        self.setEnabled(document.loaded is None)
        self.setToolTip("" if document.loaded is None else tooltip(LOADED_HELP))
        self.form.setVisible(document.is_table)
        if document.is_table:
            self._show_columns(document)
            self._target.show_value(None if document.settings.task.is_novelty else document.target_name)

    def _show_columns(self, document: Document) -> None:
        state = document.features, document.source, document.inputs, document.target, document.has_label_column
        if (*state, is_novelty := document.settings.task.is_novelty) != self._shown_state:
            self._shown_state = *state, is_novelty
            names = target_choices(document)
            self._target.set_choices(({None: "None"} if is_novelty else {}) | {name: name for name in names})
            used, others = len(document.inputs), len(names) - (not is_novelty)
            self.columns_button.setText(f"Choose features… ({used:,} of {others:,})")
