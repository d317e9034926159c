"""The dialog that asks what a figure shows, and in which format and size."""

from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QSpinBox,
    QWidget,
)

from ...engine.base.errors import SvmLabError
from ...engine.formats.figures import (
    ANIMATION_FORMATS,
    DEFAULT_STYLE,
    FIGURE_FORMATS,
    PIXELS_PER_INCH,
    PRINT_PPI,
    FigureStyle,
    Size,
    check_figure_size,
)
from ...engine.labs import Lab
from ..labs import VIEWS
from ..widgets import plain_label, restyle, set_help
from .choices import FigureChoice
from .layout import check_type_size, usual_size
from .size_box import CENTIMETRES, INCHES, PIXELS, SizeBox, number_box
from .subject import Content, FigureSubject

_RESOLUTIONS = (150, PRINT_PPI, 600)
_USUAL_TYPE_SIZE = 9.0
_VECTOR_NOTE = f"Lines, points and text are vectors. Shading is a lossless image of at least {PRINT_PPI} ppi."


class FigureRequest(NamedTuple):
    """The user's answers in the dialog."""

    suffix: str
    size: Size
    style: FigureStyle = DEFAULT_STYLE
    choice: FigureChoice = FigureChoice("")
    with_text: bool = True
    speed: float = 5.0


class FigureDialog(QDialog):
    """Emits `requested` with a FigureRequest when the user accepts."""

    requested = Signal(object)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export figure")
        self._on_screen: FigureSubject | None = None
        self._lab: Lab | None = None
        self._choices: list[FigureChoice] = []
        self._typed_sizes: dict[Size, Size] = {}  # in place of each usual size
        self._build_controls()
        self._lay_out()
        self.subject.activated.connect(self._choose_subject)
        self.text.clicked.connect(self._show_size)
        self.size_box.changed.connect(self._size_typed)
        for signal in (self.format.activated, self.dpi.activated, self.type_size.valueChanged, self.pixel_box.changed):
            signal.connect(self._refresh)
        self.buttons.accepted.connect(self._accept_request)
        self.buttons.rejected.connect(self.reject)

    @property
    def request(self) -> FigureRequest:
        suffix, style = self.format.currentData(), FigureStyle(self.type_size.value(), self.dpi.currentData())
        size = (self.pixel_box if suffix in ANIMATION_FORMATS else self.size_box).figure_size
        return FigureRequest(suffix, size, style, self._choice, self.text.isChecked(), self.speed.value())

    def open_for(
        self, on_screen: FigureSubject, choices: list[FigureChoice], screen_size: Size, animated: bool
    ) -> None:
        """Open the dialog. An animation starts at `screen_size`."""
        lab, last_format = on_screen.lab, self.format.currentData()
        if self._on_screen is None or lab is not self._lab:
            self.pixel_box.show_size(screen_size)
            self.speed.setValue(1 if lab is None else VIEWS[lab.name].frames_per_second)
        self._on_screen, self._lab, self._choices = on_screen, lab, choices
        self.subject.clear()
        self.subject.addItems([choice.title for choice in choices])
        self.format.clear()
        plays = lab is not None and lab.sequence_option is not None
        for suffix, title in (FIGURE_FORMATS | (ANIMATION_FORMATS if plays else {})).items():
            self.format.addItem(title, suffix)
        wanted = ".gif" if animated else last_format if last_format in FIGURE_FORMATS else ".png"
        self.format.setCurrentIndex(max(0, self.format.findData(wanted)))
        self._form.setRowVisible(self.subject, len(choices) > 1)
        self._form.setRowVisible(self.text, lab is not None)
        self._choose_subject()
        self.open()

    @property
    def _choice(self) -> FigureChoice:
        return self._choices[self.subject.currentIndex()]

    @property
    def _chosen_subject(self) -> FigureSubject:
        assert self._on_screen is not None
        return self._choice.applied_to(self._on_screen, with_text=self.text.isChecked())

    def _build_controls(self) -> None:
        self.subject, self.format, self.dpi, self.speed = QComboBox(), QComboBox(), QComboBox(), QSpinBox()
        self.text = QCheckBox("With the lab's title and text")
        self.size_box, self.pixel_box = SizeBox((CENTIMETRES, INCHES)), SizeBox((PIXELS,))
        self.type_size = number_box()
        self.type_size.setDecimals(1)
        self.type_size.setRange(4, 36)
        self.type_size.setSuffix(" pt")
        self.type_size.setValue(_USUAL_TYPE_SIZE)
        for dpi in _RESOLUTIONS:
            self.dpi.addItem(f"{dpi} dpi", dpi)
        self.dpi.setCurrentIndex(_RESOLUTIONS.index(PRINT_PPI))
        self.speed.setRange(1, 50)
        self.summary = plain_label(role="muted", wrap=True)
        self.summary.setMinimumHeight(3 * self.summary.fontMetrics().lineSpacing())
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.save = self.buttons.addButton("Save…", QDialogButtonBox.ButtonRole.AcceptRole)
        set_help(self.subject, "Show", "All that is on screen, the canvas alone, or one of the lab's plots.")
        set_help(self.text, "With text", "Include the lab's title, summary, formula, readout and conclusion.")
        set_help(self.format, "Format", "PDF and SVG suit print, and PNG suits slides and the web.")
        set_help(self.type_size, "Type size", "The size of the labels and the legend, when printed at the size above.")
        set_help(self.dpi, "Resolution", "Pixels to the inch. The file states it, so programs place it at its size.")
        set_help(self.speed, "Frames a second", "How fast the animation plays.")

    def _lay_out(self) -> None:
        self._form = QFormLayout(self)
        for title, control in (
            ("Show", self.subject),
            ("", self.text),
            ("Format", self.format),
            ("Size", self.size_box),
            ("Size", self.pixel_box),
            ("Type size", self.type_size),
            ("Resolution", self.dpi),
            ("Frames a second", self.speed),
        ):
            self._form.addRow(title, control)
        self._form.addRow(self.summary)
        self._form.addRow(self.buttons)
        self.setMinimumWidth(60 * self.fontMetrics().averageCharWidth())

    def _choose_subject(self) -> None:
        """A single plot is usually for a page that has its own caption."""
        self.text.setChecked(self._choice.content is Content.BOTH)
        self._show_size()

    def _show_size(self) -> None:
        usual = usual_size(self._chosen_subject)
        self.size_box.show_size(self._typed_sizes.get(usual, usual))
        self._refresh()

    def _size_typed(self) -> None:
        self._typed_sizes[usual_size(self._chosen_subject)] = self.size_box.figure_size
        self._refresh()

    def _refresh(self) -> None:
        request, role = self.request, "muted"
        animated = request.suffix in ANIMATION_FORMATS
        for control in (self.pixel_box, self.speed):
            self._form.setRowVisible(control, animated)
        for field in (self.size_box, self.type_size):
            self._form.setRowVisible(field, not animated)
        self._form.setRowVisible(self.dpi, request.suffix == ".png")
        try:
            text = "It plays in a loop." if animated else self._describe_still(request)
        except SvmLabError as error:
            text, role = str(error), "problem"
        self.summary.setText(text)
        restyle(self.summary, role=role)
        self.save.setEnabled(role == "muted")

    def _describe_still(self, request: FigureRequest) -> str:
        """Raises SvmLabError if the figure cannot be made."""
        scale = request.style.dpi / PIXELS_PER_INCH
        check_figure_size(request.suffix, request.size, scale)
        check_type_size(self._chosen_subject, request.size, request.style)
        width, height = (round(side * scale) for side in request.size)
        return f"{width} × {height} pixels." if request.suffix == ".png" else _VECTOR_NOTE

    def _accept_request(self) -> None:
        for box in self.findChildren(QAbstractSpinBox):
            box.interpretText()
        if self.save.isEnabled():
            self.accept()
            self.requested.emit(self.request)
