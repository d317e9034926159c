"""The dialog that asks what a figure shows, and in which format and size."""

from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QFormLayout, QHBoxLayout, QSpinBox, QWidget

from ...engine.base.errors import SvmLabError
from ...engine.formats.figures import ANIMATION_FORMATS, FIGURE_FORMATS, SIDES, check_figure_size
from ...engine.labs import Lab
from ..labs import VIEWS
from ..widgets import plain_label, restyle, set_help

_SCALES = (1, 2, 3, 4)


class FigureRequest(NamedTuple):
    """The user's answers in the dialog."""

    with_lab: bool
    suffix: str
    size: tuple[int, int]
    scale: float
    speed: float


class FigureDialog(QDialog):
    """Emits `requested` with a FigureRequest when the user accepts."""

    requested = Signal(object)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export figure")
        self._lab: Lab | None = None
        self._sizes: dict[bool, tuple[int, int]] = {}  # by whether the lab is shown
        self._typed_sizes: dict[bool, tuple[int, int]] = {}
        self.subject, self.format, self.scale = QComboBox(), QComboBox(), QComboBox()
        self.width_box, self.height_box, self.speed = QSpinBox(), QSpinBox(), QSpinBox()
        self.summary = plain_label(role="muted", wrap=True)
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.save = self.buttons.addButton("Save…", QDialogButtonBox.ButtonRole.AcceptRole)
        for scale in _SCALES:
            self.scale.addItem(f"{scale}×", scale)
        self.scale.setCurrentIndex(1)
        self.speed.setRange(1, 50)
        size = QHBoxLayout()
        for side in (self.width_box, self.height_box):
            side.setRange(SIDES[0], SIDES[-1])
            side.setCorrectionMode(QSpinBox.CorrectionMode.CorrectToNearestValue)
            side.valueChanged.connect(self._size_typed)
            size.addWidget(side, 1)
        size.insertWidget(1, plain_label("×"))
        set_help(self.subject, "Show", "What the figure shows.")
        set_help(self.format, "Format", "SVG and PDF stay sharp at any size.")
        set_help(self.width_box, "Width", "Type and lines keep their size, so a smaller figure has larger lettering.")
        set_help(self.height_box, "Height", "Type and lines keep their size, so a smaller figure has larger lettering.")
        set_help(self.scale, "Resolution", "Pixels of the image for each unit of the size.")
        set_help(self.speed, "Frames a second", "How fast the animation plays.")
        self._form = QFormLayout(self)
        self._form.addRow("Show", self.subject)
        self._form.addRow("Format", self.format)
        self._form.addRow("Size", size)
        self._form.addRow("Resolution", self.scale)
        self._form.addRow("Frames a second", self.speed)
        self._form.addRow(self.summary)
        self._form.addRow(self.buttons)
        self.setMinimumWidth(380)
        self.subject.activated.connect(lambda: self._list_formats(self.format.currentData()))
        self.format.activated.connect(self._refresh)
        self.scale.activated.connect(self._refresh)
        self.buttons.accepted.connect(self._accept_request)
        self.buttons.rejected.connect(self.reject)

    @property
    def request(self) -> FigureRequest:
        size = self.width_box.value(), self.height_box.value()
        return FigureRequest(
            self.subject.currentData(), self.format.currentData(), size, self.scale.currentData(), self.speed.value()
        )

    def open_for(
        self, lab: Lab | None, canvas_size: tuple[int, int], full_size: tuple[int, int], animated: bool
    ) -> None:
        """Open the dialog. The two sizes are those on screen, without the lab and with it."""
        if lab is not None and lab is not self._lab:
            self.speed.setValue(VIEWS[lab.name].frames_per_second)
        self._lab, self._sizes = lab, {False: canvas_size, True: full_size}
        self.subject.clear()
        if lab is not None:
            self.subject.addItem(lab.title if lab.example is None else f"{lab.title}, with the canvas", True)
        if lab is None or lab.example is not None:
            self.subject.addItem("The canvas", False)
        self.subject.setEnabled(self.subject.count() > 1)
        last = self.format.currentData()
        self._list_formats(".gif" if animated else last if last in FIGURE_FORMATS else ".png")
        self.open()

    def _list_formats(self, wanted: str) -> None:
        with_lab = self.subject.currentData()
        plays = with_lab and self._lab is not None and self._lab.sequence_option is not None
        self.format.clear()
        for suffix, title in (FIGURE_FORMATS | (ANIMATION_FORMATS if plays else {})).items():
            self.format.addItem(title, suffix)
        self.format.setCurrentIndex(max(0, self.format.findData(wanted)))
        for side, length in zip(
            (self.width_box, self.height_box), (self._sizes | self._typed_sizes)[with_lab], strict=True
        ):
            side.blockSignals(True)
            side.setValue(length)
            side.blockSignals(False)
        self._refresh()

    def _size_typed(self) -> None:
        if self.subject.count():
            self._typed_sizes[self.request.with_lab] = self.request.size
            self._refresh()

    def _refresh(self) -> None:
        request, problem = self.request, ""
        (width, height), scale = request.size, request.scale if request.suffix == ".png" else 1
        self._form.setRowVisible(self.scale, request.suffix == ".png")
        self._form.setRowVisible(self.speed, request.suffix == ".gif")
        try:
            check_figure_size(request.suffix, request.size, scale)
        except SvmLabError as error:
            problem = str(error)
        text = f"{width * scale:.0f} × {height * scale:.0f} pixels."
        if request.suffix in (".svg", ".pdf"):
            text = f"{width * 2.54 / 96:.1f} × {height * 2.54 / 96:.1f} cm, and sharp at any size."
        self.summary.setText(problem or text)
        restyle(self.summary, role="problem" if problem else "muted")
        self.save.setEnabled(not problem)

    def _accept_request(self) -> None:
        self.width_box.interpretText()
        self.height_box.interpretText()
        if self.save.isEnabled():
            self.accept()
            self.requested.emit(self.request)
