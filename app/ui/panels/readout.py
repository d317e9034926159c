"""Named figures."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from ...engine.picture.readout import Reading
from ..widgets import Line, plain_label, tooltip


class Readout(QWidget):
    """A list of names with their values; or with `across`, a row of values with their names above."""

    def __init__(self, across: bool = False) -> None:
        super().__init__()
        self._across = across
        self._cells: list[tuple[QLabel, QLabel]] = []
        self.readings: Sequence[Reading] = ()
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setHorizontalSpacing(14 if across else 6)
        self._grid.setVerticalSpacing(0)
        if not across:
            self._grid.setColumnStretch(1, 1)

    def show_readings(self, readings: Sequence[Reading]) -> None:
        previous, self.readings = self.readings, readings
        while len(self._cells) < len(readings):
            self._add_cell()
        # Each label that appears in a widget that is seen would lay out the whole window again.
        growing = self.isVisible() and len(readings) > len(previous)
        if growing:
            self.hide()
        for index, (name, value) in enumerate(self._cells):
            reading = readings[index] if index < len(readings) else None
            if reading == (previous[index] if index < len(previous) else None):
                continue
            for label in (name, value):
                label.setVisible(reading is not None)
                label.setToolTip(tooltip(reading.help if reading else ""))
            if reading is not None:
                name.setText(reading.name)
                value.setText(reading.value)
            if self._across:
                texts = (name.text(), value.text()) if reading else ("",)
                self._grid.setColumnStretch(
                    index, max(map(value.fontMetrics().horizontalAdvance, texts)) // 12 + bool(reading)
                )
        if growing:
            self.show()

    def _add_cell(self) -> None:
        index, value = len(self._cells), Line("figure")
        name = Line("muted") if self._across else plain_label(role="muted")
        if self._across:
            self._grid.addWidget(name, 0, index)
            self._grid.addWidget(value, 1, index)
        else:
            value.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            self._grid.addWidget(name, index, 0)
            self._grid.addWidget(value, index, 1)
        self._cells.append((name, value))
