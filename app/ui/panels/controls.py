"""A control for any `Parameter`, and a form of them."""

import math
from collections.abc import Callable, Collection, Mapping
from typing import Any

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QMouseEvent, QStandardItemModel, QWheelEvent
from PySide6.QtWidgets import QCheckBox, QGridLayout, QHBoxLayout, QLineEdit, QSlider, QStyle, QWidget

from ...engine.base.errors import SvmLabError
from ...engine.base.formatting import format_number
from ...engine.base.parameters import Parameter
from ...engine.kernels.parser import ExpressionError
from ..widgets import ComboBox, plain_label, set_help, tooltip

_STEPS_PER_DECADE = 40
_HANDLE_PIXELS = 14
_Standard = QKeySequence.StandardKey
_TEXT_KEYS = (_Standard.Copy, _Standard.Cut, _Standard.Paste, _Standard.SelectAll)


class Control(QWidget):
    edited = Signal(object)
    drag_started = Signal()
    drag_finished = Signal()
    problem_changed = Signal(str)  # what is wrong with the typed text, or "" once nothing is

    def __init__(self, parameter: Parameter) -> None:
        super().__init__()
        self.parameter = parameter
        self.setObjectName(parameter.name)
        self.row = QHBoxLayout(self)
        self.row.setContentsMargins(0, 0, 0, 0)
        self.row.setSpacing(5)

    def show_value(self, value: Any) -> None:
        raise NotImplementedError

    def _place(self, widget: QWidget, stretch: int = 0) -> None:
        set_help(widget, self.parameter.title, self.parameter.help)
        self.row.addWidget(widget, stretch)


class Slider(QSlider):
    """It jumps to a click, and lets a panel scroll past it."""

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setMinimumWidth(60)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.setSliderDown(True)
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            along, span = round(event.position().x()) - _HANDLE_PIXELS // 2, self.width() - _HANDLE_PIXELS
            self.setSliderPosition(QStyle.sliderValueFromPosition(self.minimum(), self.maximum(), along, span))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class ValueEdit(QLineEdit):
    """Typed text counts on Enter or on leaving, and Escape takes it back."""

    def __init__(self, control: Control, read: Callable[[str], Any]) -> None:
        super().__init__()
        self._control, self._read, self._shown = control, read, ""
        self.editingFinished.connect(self._finish)

    def show_text(self, text: str) -> None:
        if text != self._shown or not self.isModified():
            self._shown = text
            self._revert()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            if event.key() == Qt.Key.Key_Escape and self.isModified():
                event.accept()  # before the window takes it to end a presentation
                return True
            if self._is_for_the_window(event):
                self._finish()  # so that Save or Export acts on what the field shows
                event.ignore()
                return True
        return super().event(event)

    def _is_for_the_window(self, event: QKeyEvent) -> bool:
        """On Linux a line edit would keep Ctrl+E and Ctrl+K for itself, and everywhere it would keep Undo."""
        keys = event.modifiers()
        with_control = keys & Qt.KeyboardModifier.ControlModifier and not keys & Qt.KeyboardModifier.AltModifier
        if not (with_control and Qt.Key.Key_A <= event.key() <= Qt.Key.Key_Z) or any(map(event.matches, _TEXT_KEYS)):
            return False
        return not (self.isModified() and event.key() in (Qt.Key.Key_Z, Qt.Key.Key_Y))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._revert()
        else:
            super().keyPressEvent(event)

    def _revert(self) -> None:
        if self.text() != self._shown or self.isModified():
            self.setText(self._shown)
            self.setCursorPosition(0)
            self._control.problem_changed.emit("")

    def _finish(self) -> None:
        if not self.isModified():
            return
        try:
            value = self._read(self.text())
        except ExpressionError as error:
            self.setSelection(min(error.position, len(self.text()) - 1), 1)
            self._control.problem_changed.emit(f"At character {error.position + 1}: {error.problem}")
        except SvmLabError as error:
            self._control.problem_changed.emit(str(error))
        else:
            self.setModified(False)
            self._control.problem_changed.emit("")
            self._control.edited.emit(value)


class NumberControl(Control):
    def __init__(self, parameter: Parameter) -> None:
        super().__init__(parameter)
        self.slider, self.field = Slider(), ValueEdit(self, self._read)
        self._span, self._value = parameter.slider, None
        if parameter.slider is not None:
            self._place(self.slider, 1)
            self.set_span(*parameter.slider)
        self._place(self.field)
        self.field.setObjectName("number")
        self.field.setPlaceholderText("auto" if parameter.default is None else "")
        if parameter.slider is None:
            self.row.addStretch()
        self.slider.actionTriggered.connect(self._slid)
        self.slider.sliderPressed.connect(self.drag_started)
        self.slider.sliderReleased.connect(self.drag_finished)

    def set_span(self, low: float, high: float) -> None:
        self._span = low, high
        if self.parameter.logarithmic:
            self.slider.setRange(*(round(_STEPS_PER_DECADE * math.log10(end)) for end in (low, high)))
            self.slider.setSingleStep(_STEPS_PER_DECADE // 10)
            self.slider.setPageStep(_STEPS_PER_DECADE)
        else:
            self.slider.setRange(round(low / self._step), round(high / self._step))

    def show_value(self, value: Any) -> None:
        self._value = value
        whole = isinstance(value, int) and abs(value) < 1e7
        self.field.show_text("" if value is None else str(value) if whole or isinstance(value, str) else _short(value))
        if self._span is not None and isinstance(value, int | float) and not self.slider.isSliderDown():
            value = min(max(value, self._span[0]), self._span[1])
            position = _STEPS_PER_DECADE * math.log10(value) if self.parameter.logarithmic else value / self._step
            if value != self._value_at(self.slider.sliderPosition()):
                self.slider.setValue(round(position))

    @property
    def _step(self) -> float:
        assert self._span is not None
        width = self._span[1] - self._span[0]
        return 1 if self.parameter.kind == "integer" else 10.0 ** math.floor(math.log10(width / 50))

    def _value_at(self, position: int) -> float:
        assert self._span is not None
        if self.parameter.logarithmic:
            value = float(f"{10 ** (position / _STEPS_PER_DECADE):.3g}")
        else:
            value = round(position * self._step, 12)
        value = min(max(value, self._span[0]), self._span[1])
        return round(value) if self.parameter.kind == "integer" else value

    def _slid(self) -> None:
        if (value := self._value_at(self.slider.sliderPosition())) != self._value:
            self.edited.emit(value)

    def _read(self, text: str) -> Any:
        return None if not text.strip() and self.parameter.default is None else self.parameter.parse(text)


class ChoiceControl(Control):
    def __init__(self, parameter: Parameter) -> None:
        super().__init__(parameter)
        self.box = ComboBox()
        self._choices: dict[Any, str] = {}
        self._reasons: Mapping[Any, str] = {}
        self.set_choices(parameter.choices)
        self._place(self.box, 1)
        self.box.activated.connect(lambda index: self.edited.emit(list(self._choices)[index]))

    def set_choices(self, choices: Mapping[Any, str], reasons: Mapping[Any, str] | None = None) -> None:
        """A choice with a reason is disabled, and its tooltip says why."""
        if (dict(choices), reasons or {}) == (self._choices, self._reasons):
            return
        self._choices, self._reasons = dict(choices), reasons or {}
        self.box.clear()
        self.box.addItems(list(choices.values()))
        model = self.box.model()
        assert isinstance(model, QStandardItemModel)
        for index, name in enumerate(choices):
            model.item(index).setEnabled(name not in self._reasons)
            model.item(index).setToolTip(tooltip(self._reasons.get(name, "")))

    def show_value(self, value: Any) -> None:
        self.box.setCurrentIndex(list(self._choices).index(value) if value in self._choices else -1)


class SwitchControl(Control):
    def __init__(self, parameter: Parameter) -> None:
        super().__init__(parameter)
        self.box = QCheckBox(parameter.title)
        self._place(self.box)
        self.box.clicked.connect(lambda: self.edited.emit(self.box.isChecked()))

    def show_value(self, value: Any) -> None:
        self.box.setChecked(bool(value))


class TextControl(Control):
    def __init__(self, parameter: Parameter, read: Callable[[str], Any] | None = None) -> None:
        super().__init__(parameter)
        self.field = ValueEdit(self, read or parameter.parse)
        self._place(self.field, 1)

    def show_value(self, value: Any) -> None:
        self.field.show_text(value or "")


def _short(value: float) -> str:
    """As many digits as the field has room for."""
    return next(text for digits in (4, 3, 2, 1) if len(text := format_number(value, digits)) <= 8 or digits == 1)


def control_for(parameter: Parameter) -> Control:
    kinds = {"choice": ChoiceControl, "switch": SwitchControl, "text": TextControl}
    return kinds.get(parameter.kind, NumberControl)(parameter)


class Form(QWidget):
    """Labelled controls in one or more columns. Rows close up when some are hidden."""

    def __init__(self, columns: int = 1) -> None:
        super().__init__()
        self.controls: dict[str, Control] = {}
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
        parameter, problem = control.parameter, plain_label(role="problem", wrap=True)
        label = None if isinstance(control, SwitchControl) else plain_label(parameter.title)
        if label is not None:
            label.setToolTip(tooltip(parameter.help))
        self.controls[parameter.name], self._rows[parameter.name] = control, (label, control, problem)
        self._take_in(parameter.name)
        control.edited.connect(edited)
        control.problem_changed.connect(problem.setText)
        control.problem_changed.connect(lambda text: problem.setVisible(bool(text)))

    def add_wide(self, name: str, widget: QWidget) -> None:
        self._rows[name] = None, widget, None
        self._take_in(name)

    def add_heading(self, text: str) -> None:
        heading = plain_label(text.upper(), "heading")
        heading.setContentsMargins(0, 5, 0, 0)
        self.add_wide(f"heading {text}", heading)

    def pair(self, first: str, second: str) -> None:
        """Let two switches share a row of a one-column form."""
        self._partners[second] = first

    @property
    def shown(self) -> list[str]:
        return self._shown or []

    def limit_to(self, names: Collection[str] | None) -> None:
        """Show no rows but these, or with None all that apply."""
        self._limit = names
        self.show_rows(self._hidden)

    def show_rows(self, hidden: Collection[str] = ()) -> None:
        self._hidden = hidden
        shown = [name for name in self._rows if name not in hidden and (self._limit is None or name in self._limit)]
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

    def _take_in(self, name: str) -> None:
        for widget in filter(None, self._rows[name]):
            widget.setParent(self)
            widget.hide()
