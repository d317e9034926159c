"""A form of labelled controls, in sections that fold."""

from collections.abc import Callable, Collection
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from ..widgets import ProblemLabel, plain_label, tooltip
from .controls import Control, SwitchControl
from .fold_button import FoldButton


class Form(QWidget):
    """Labelled controls in one or more columns. Rows close up when some are hidden."""

    def __init__(self, columns: int = 1) -> None:
        super().__init__()
        self.controls: dict[str, Control] = {}
        self.sections: dict[str, FoldButton] = {}  # the heading of each row that is under one
        self._heading: FoldButton | None = None  # of the rows that are being added
        self._columns = columns
        self._rows: dict[str, tuple[QWidget | None, QWidget, QWidget | None]] = {}
        self._shown: list[str] | None = None
        self._hidden: Collection[str] = ()
        self._limit: Collection[str] | None = None
        self._partners: dict[str, str] = {}
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setHorizontalSpacing(8)
        self._grid.setVerticalSpacing(2)

    def add(self, control: Control, edited: Callable[[Any], object]) -> None:
        parameter, problem = control.parameter, ProblemLabel()
        label = None if isinstance(control, SwitchControl) else plain_label(parameter.title)
        if label is not None:
            label.setToolTip(tooltip(parameter.help))
        self.controls[parameter.name], self._rows[parameter.name] = control, (label, control, problem)
        self._add_hidden(parameter.name)
        control.edited.connect(edited)
        control.problem_changed.connect(problem.show_problem)

    def add_wide(self, name: str, widget: QWidget) -> None:
        self._rows[name] = None, widget, None
        self._add_hidden(name)

    def add_heading(self, title: str, unfolded: bool = False) -> FoldButton:
        """Start a section of a one-column form. It folds, except while `limit_to` names the rows."""
        heading, self._heading = FoldButton(title, unfolded), None
        self.add_wide(f"heading {title}", heading)
        self._heading = heading
        heading.toggled.connect(lambda: self.show_rows(self._hidden))
        return heading

    def pair(self, first: str, second: str) -> None:
        """Let two switches share a row of a one-column form."""
        self._partners[second] = first

    @property
    def shown(self) -> list[str]:
        return self._shown or []

    def limit_to(self, names: Collection[str] | None) -> None:
        """Show only the rows in `names`, or with None all that apply."""
        self._limit = names
        self.show_rows(self._hidden)

    def show_rows(self, hidden: Collection[str] = ()) -> None:
        self._hidden = hidden
        shown = self._rows_to_show()
        if shown == self._shown:
            return
        self._shown = shown
        while self._grid.takeAt(0) is not None:
            pass
        for name, (label, widget, problem) in self._rows.items():
            for each in filter(None, (label, widget)):
                each.setVisible(name in shown)
            if problem is not None and name not in shown:
                problem.hide()
        for column in range(self._columns):  # a lone control has the whole row
            self._grid.setColumnStretch(2 * column + 1, int(column < max(len(shown), 1)))
        for index, name in enumerate(shown):
            row, column = divmod(index, self._columns)
            label, widget, problem = self._rows[name]
            if self._columns == 1 and index and self._partners.get(name) == shown[index - 1]:
                self._grid.addWidget(widget, 2 * row - 2, 1, Qt.AlignmentFlag.AlignRight)
                continue
            if label is not None:
                self._grid.addWidget(label, 2 * row, 2 * column)
            leads = self._columns == 1 and name in self._partners.values()
            alignment = Qt.AlignmentFlag.AlignLeft if leads else Qt.AlignmentFlag(0)
            self._grid.addWidget(widget, 2 * row, 2 * column + (label is not None), 1, 1 + (label is None), alignment)
            if problem is not None:
                self._grid.addWidget(problem, 2 * row + 1, 2 * column, 1, 2)

    def _rows_to_show(self) -> list[str]:
        applicable = [name for name in self._rows if name not in self._hidden]
        if self._limit is not None:
            return [name for name in applicable if name in self._limit]
        empty = set(self.sections.values()) - {self.sections.get(name) for name in applicable}
        unfolded = (name for name in applicable if name not in self.sections or self.sections[name].isChecked())
        return [name for name in unfolded if self._rows[name][1] not in empty]

    def _add_hidden(self, name: str) -> None:
        if self._heading is not None:
            self.sections[name] = self._heading
        for widget in filter(None, self._rows[name]):
            widget.setParent(self)
            widget.hide()
