"""The pinned model's settings and readout, beside those of the model on screen."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from ...engine.scene.pinned import ComparisonRow
from ..widgets import plain_label, tooltip

_STRETCHES = (10, 6, 7)
_LONGEST_WORD = 12


class ComparisonTable(QWidget):
    """A row for each setting or reading, with its pinned and its current value."""

    def __init__(self) -> None:
        super().__init__()
        self.rows: Sequence[ComparisonRow] = ()
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setHorizontalSpacing(4)
        self._grid.setVerticalSpacing(0)
        for column, stretch in enumerate(_STRETCHES):
            self._grid.setColumnStretch(column, stretch)
        for label, text in zip(self._add_row(0, ("heading",) * 3), ("", "PINNED", "NOW"), strict=True):
            label.setText(text)
        self._labels: list[list[QLabel]] = []
        self.setAccessibleName("The pinned model beside the present one")

    def show_rows(self, rows: Sequence[ComparisonRow]) -> None:
        previous, self.rows = self.rows, rows
        while len(self._labels) < len(rows):
            self._labels.append(self._add_row(len(self._labels) + 1, ("muted", "", "figure")))
        for index, labels in enumerate(self._labels):
            row = rows[index] if index < len(rows) else None
            if row == (previous[index] if index < len(previous) else None):
                continue
            for column, label in enumerate(labels):
                label.setVisible(row is not None)
                if row is not None:
                    label.setText(row[column])
                    # A label keeps room for its longest word, but a long kernel expression must not take it all.
                    label.setMinimumWidth(int(any(len(word) > _LONGEST_WORD for word in row[column].split())))
                    label.setToolTip(tooltip(f"{row.name}: {row.pinned} pinned, {row.now} now. {row.help}"))

    def _add_row(self, row: int, roles: tuple[str, ...]) -> list[QLabel]:
        labels = [plain_label(role=role, wrap=True) for role in roles]
        for column, label in enumerate(labels):
            if column:
                label.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            self._grid.addWidget(label, row, column)
        return labels
