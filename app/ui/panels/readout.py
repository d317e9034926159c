"""Shows named values, such as the margin and the number of support vectors."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QFont, QFontMetrics, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QVBoxLayout, QWidget

from ...engine.scene.readout import Reading, Tone
from ..widgets import ElidedLabel, plain_label, restyle, tooltip
from .flow_layout import FlowLayout

_SPARE_PIXELS = 6
_ROLES = {Tone.PLAIN: "figure", Tone.STALE: "muted", Tone.WARNING: "problem"}


class _Cell(QWidget):
    """One reading. Its value is beside its name, or under it if `horizontal` or if both do not fit on a line."""

    def __init__(self, horizontal: bool) -> None:
        super().__init__()
        self._horizontal = horizontal
        self.name, self.value = ElidedLabel("muted") if horizontal else plain_label(role="muted"), ElidedLabel("figure")
        self._layout = QVBoxLayout(self) if horizontal else QHBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(0)
        self._layout.addWidget(self.name)
        self._layout.addWidget(self.value, 1)
        if not horizontal:
            self.value.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)

    def show_reading(self, reading: Reading) -> None:
        renamed = reading.name != self.name.text()
        self.name.setText(reading.name)
        self.value.setText(reading.value)
        if self.value.property("role") != _ROLES[reading.tone]:
            restyle(self.value, role=_ROLES[reading.tone])
        self.setToolTip(tooltip(reading.help))
        self._fit_to_text(may_shrink=renamed)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._fit_to_text(may_shrink=True)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_to_text(may_shrink=False)

    def _fit_to_text(self, may_shrink: bool) -> None:
        self.ensurePolished()
        bold = self.font()
        bold.setWeight(QFont.Weight.Bold)
        name = self.fontMetrics().horizontalAdvance(self.name.text())
        value = QFontMetrics(bold).horizontalAdvance(self.value.text())
        if self._horizontal:  # it does not shrink with its value, or its neighbours would shake during a drag
            self.setFixedWidth(
                max(name + _SPARE_PIXELS, value + _SPARE_PIXELS, 0 if may_shrink else self.minimumWidth())
            )
        else:
            fits = name + value + _SPARE_PIXELS <= self.width()
            self._layout.setDirection(QBoxLayout.Direction.LeftToRight if fits else QBoxLayout.Direction.TopToBottom)


class Readout(QWidget):
    """A list of names and values, or with `horizontal` a row of them that wraps."""

    def __init__(self, horizontal: bool = False) -> None:
        super().__init__()
        self._horizontal = horizontal
        self._cells: list[_Cell] = []
        self.readings: Sequence[Reading] = ()
        self._layout = FlowLayout(self) if horizontal else QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(0)

    def show_readings(self, readings: Sequence[Reading]) -> None:
        previous, self.readings = self.readings, readings
        # Each label that appears in a widget that is seen would lay out the whole window again.
        growing = self.isVisible() and len(readings) > len(previous)
        if growing:
            self.hide()
        while len(self._cells) < len(readings):
            self._cells.append(_Cell(self._horizontal))
            self._layout.addWidget(self._cells[-1])
        for index, cell in enumerate(self._cells):
            reading = readings[index] if index < len(readings) else None
            if reading == (previous[index] if index < len(previous) else None):
                continue
            if reading is not None:
                cell.show_reading(reading)
            cell.setVisible(reading is not None)
        if growing:
            self.show()
