"""The pinned model's settings and readout, beside those of the model on screen."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from ...engine.scene.pinned import ComparisonRow
from ..widgets import plain_label, tooltip

_STRETCHES = (10, 6, 7)
_LONGEST_WORD = 12


class ComparisonTable(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.pairs: Sequence[ComparisonRow] = ()
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setHorizontalSpacing(4)
        self._grid.setVerticalSpacing(0)
        for column, stretch in enumerate(_STRETCHES):
            self._grid.setColumnStretch(column, stretch)
        for label, text in zip(self._add_row(0, ("heading",) * 3), ("", "PINNED", "NOW"), strict=True):
            label.setText(text)
        self._rows: list[list[QLabel]] = []
        self.setAccessibleName("The pinned model beside the present one")

    def show_rows(self, pairs: Sequence[ComparisonRow]) -> None:
        previous, self.pairs = self.pairs, pairs
        while len(self._rows) < len(pairs):
            self._rows.append(self._add_row(len(self._rows) + 1, ("muted", "", "figure")))
        for index, labels in enumerate(self._rows):
            pair = pairs[index] if index < len(pairs) else None
            if pair == (previous[index] if index < len(previous) else None):
                continue
            for column, label in enumerate(labels):
                label.setVisible(pair is not None)
                if pair is not None:
                    label.setText(pair[column])
                    # A label keeps room for its longest word, but a long kernel expression must not take it all.
                    label.setMinimumWidth(int(any(len(word) > _LONGEST_WORD for word in pair[column].split())))
                    label.setToolTip(tooltip(f"{pair.name}: {pair.pinned} pinned, {pair.now} now. {pair.help}"))

    def _add_row(self, row: int, roles: tuple[str, ...]) -> list[QLabel]:
        labels = [plain_label(role=role, wrap=True) for role in roles]
        for column, label in enumerate(labels):
            if column:
                label.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            self._grid.addWidget(label, row, column)
        return labels
