"""A figure's width and height, in a unit that the user chooses."""

from typing import NamedTuple

from PySide6.QtCore import QLocale, Signal
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QHBoxLayout, QWidget

from ...engine.formats.figures import PIXELS_PER_INCH, Size
from ..widgets import plain_label, set_help


class Unit(NamedTuple):
    """A unit of length, and the sides that can be given in it."""

    name: str
    pixels: float
    decimals: int
    least: float
    most: float


CENTIMETRES = Unit("cm", PIXELS_PER_INCH / 2.54, 1, 2, 50.8)
INCHES = Unit("in", PIXELS_PER_INCH, 2, 0.8, 20)
PIXELS = Unit("px", 1, 0, 300, 2000)


class SizeBox(QWidget):
    """Its size is in CSS pixels, whatever the unit on show."""

    changed = Signal()

    def __init__(self, units: tuple[Unit, ...]) -> None:
        super().__init__()
        self._units, self._unit = units, units[0]
        self.width_box, self.height_box, self.unit_box = number_box(), number_box(), QComboBox()
        self.unit_box.addItems([unit.name for unit in units])
        self.unit_box.currentIndexChanged.connect(self._change_unit)
        set_help(self.width_box, "Width", "The width of the figure.")
        set_help(self.height_box, "Height", "The height of the figure.")
        set_help(self.unit_box, "Unit", "Centimetres or inches.")
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        for widget, stretch in ((self.width_box, 1), (plain_label("×"), 0), (self.height_box, 1)):
            row.addWidget(widget, stretch)
        row.addWidget(self.unit_box if len(units) > 1 else plain_label(units[0].name))
        for box in (self.width_box, self.height_box):
            box.valueChanged.connect(self.changed)

    @property
    def figure_size(self) -> Size:
        return self.width_box.value() * self._unit.pixels, self.height_box.value() * self._unit.pixels

    def show_size(self, size: Size) -> None:
        """It emits no signal."""
        unit = self._unit
        self.blockSignals(True)
        for box, side in zip((self.width_box, self.height_box), size, strict=True):
            box.setDecimals(unit.decimals)
            box.setRange(unit.least, unit.most)
            box.setValue(side / unit.pixels)
        self.blockSignals(False)

    def _change_unit(self, index: int) -> None:
        size, self._unit = self.figure_size, self._units[index]
        self.show_size(size)
        self.changed.emit()


def number_box() -> QDoubleSpinBox:
    """A box that reads a decimal point in every locale, as the window's other fields do."""
    box = QDoubleSpinBox()
    box.setLocale(QLocale.c())
    box.setCorrectionMode(QDoubleSpinBox.CorrectionMode.CorrectToNearestValue)
    return box
