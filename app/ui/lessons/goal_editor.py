"""The part of the lesson editor that sets a step's goal."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Literal

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QLineEdit, QPushButton, QVBoxLayout, QWidget

from ...engine.base.errors import SvmLabError
from ...engine.base.parameters import Parameter
from ...engine.document.goal import MODEL_QUANTITIES, MOST_CONDITIONS, RELATION_SIGNS, Condition
from ..widgets import ComboBox, plain_label, set_help, small_button

_VALUE = Parameter("The goal's value", "Value", "The number to compare with, such as 10 for 10%.", "number", 0.0)
_RELATIONS = list(RELATION_SIGNS)


class ConditionRow(QWidget):
    """The controls of one condition. They emit only on user input."""

    edited = Signal(object)  # the new condition, or None to remove it
    refused = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._quantities: list[tuple[Literal["model", "lab"], str]] = []
        self._condition: Condition | None = None
        self.quantity, self.relation, self.value = ComboBox(), ComboBox(), QLineEdit()
        self.percent, self.label = QCheckBox("%"), QLineEdit(placeholderText="Name on screen")
        self.remove = small_button("Remove", "Remove this condition.", lambda: self.edited.emit(None))
        set_help(self.quantity, "Quantity", "A number of the model, or of the step's lab while that is open.")
        set_help(self.relation, "Relation", "How the quantity must compare with the value.")
        set_help(self.value, _VALUE.title, _VALUE.help)
        set_help(self.percent, "Percentage", "Show a lab's number as a percentage. A model's have fixed units.")
        set_help(self.label, "Name on screen", "Optional: what to call the quantity under the caption.")
        self.relation.addItems(list(RELATION_SIGNS.values()))
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        stretches = {self.quantity: 3, self.value: 1, self.label: 2}
        for widget in (self.quantity, self.relation, self.value, self.percent, self.label, self.remove):
            row.addWidget(widget, stretches.get(widget, 0))
        for signal in (self.quantity.activated, self.relation.activated, self.percent.clicked):
            signal.connect(self._commit)
        self.value.editingFinished.connect(self._commit)
        self.label.textEdited.connect(self._commit)

    def show_condition(self, condition: Condition, lab_numbers: Iterable[str]) -> None:
        own = condition.source, condition.quantity
        quantities: list[tuple[Literal["model", "lab"], str]] = [("model", key) for key in MODEL_QUANTITIES]
        quantities += [("lab", key) for key in lab_numbers]
        if (quantities := list(dict.fromkeys([*quantities, own]))) != self._quantities:
            self._quantities = quantities
            self.quantity.clear()
            self.quantity.addItems(
                [MODEL_QUANTITIES[key].title if source == "model" else f"Lab: {key}" for source, key in quantities]
            )
        self.quantity.setCurrentIndex(quantities.index(own))
        if condition == self._condition:  # a value may be half typed
            return
        self._condition, percent = condition, condition.shown_as.percent
        self.relation.setCurrentIndex(_RELATIONS.index(condition.relation))
        self.value.setText(f"{condition.value * (100 if percent else 1):.12g}")
        self.percent.setChecked(percent)
        self.percent.setEnabled(condition.source == "lab")
        if self.label.text() != condition.label:
            self.label.setText(condition.label)

    def _commit(self) -> None:
        source, key = self._quantities[self.quantity.currentIndex()]
        # A lab's number starts as a plain one, whatever the unit of the model's quantity that it replaces.
        lab_percent = source == "lab" and self.percent.isEnabled() and self.percent.isChecked()
        percent = MODEL_QUANTITIES[key].percent if source == "model" else lab_percent
        try:
            value = _VALUE.parse(self.value.text().strip().removesuffix("%"))
        except SvmLabError as error:
            self.refused.emit(str(error))
            return
        relation = _RELATIONS[self.relation.currentIndex()]
        self.edited.emit(
            Condition(key, relation, value / 100 if percent else value, source, self.label.text(), lab_percent)
        )


class GoalEditor(QWidget):
    """A row for each condition, and a button that adds one."""

    edited = Signal(object)  # the new goal

    def __init__(self) -> None:
        super().__init__()
        self._goal: tuple[Condition, ...] = ()
        self._suggestion = Condition("training_error", "<", 0.1)
        self.rows = [ConditionRow() for _ in range(MOST_CONDITIONS)]
        self.add, self.problem = QPushButton("Add a condition", autoDefault=False), plain_label("", "problem", True)
        set_help(self.add, "Add a condition", f"A goal has up to {MOST_CONDITIONS} conditions, which are checked live.")
        column, footer = QVBoxLayout(self), QHBoxLayout()
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(3)
        for index, row in enumerate(self.rows):
            column.addWidget(row)
            row.edited.connect(partial(self._row_edited, index))
            row.refused.connect(self.problem.setText)
        footer.addWidget(self.add)
        footer.addWidget(self.problem, 1)
        column.addLayout(footer)
        self.add.clicked.connect(lambda: self._replace(len(self._goal), self._suggestion))

    def show_goal(self, goal: tuple[Condition, ...], lab_numbers: Sequence[str], is_regression: bool) -> None:
        if goal != self._goal:
            self.problem.clear()
        self._goal = goal
        self._suggestion = Condition("training_rmse" if is_regression else "training_error", "<", 0.1)
        for row, condition in zip(self.rows, goal, strict=False):
            row.show_condition(condition, lab_numbers)
        for index, row in enumerate(self.rows):
            row.setVisible(index < len(goal))
        self.add.setEnabled(len(goal) < MOST_CONDITIONS)

    def _row_edited(self, index: int, condition: Condition | None) -> None:
        if index < len(self._goal):  # a removed row's field commits once more, as it loses the focus
            self._replace(index, condition)

    def _replace(self, index: int, condition: Condition | None) -> None:
        self.problem.clear()
        goal = (*self._goal[:index], *(() if condition is None else (condition,)), *self._goal[index + 1 :])
        if goal != self._goal:
            self.edited.emit(goal)
