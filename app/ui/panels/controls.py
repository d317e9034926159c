"""A control for each kind of `Parameter`."""

import math
from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QMouseEvent, QStandardItemModel, QWheelEvent
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QLineEdit, QSlider, QStyle, QStyleOptionSlider, QWidget

from ...engine.base.errors import SvmLabError
from ...engine.base.formatting import format_number
from ...engine.base.parameters import Parameter
from ...engine.kernels.parser import ExpressionError
from ..widgets import ComboBox, set_help, tooltip

_STEPS_PER_DECADE = 40
_Standard = QKeySequence.StandardKey
_TEXT_KEYS = (_Standard.Copy, _Standard.Cut, _Standard.Paste, _Standard.SelectAll)


class Control(QWidget):
    """Shows one parameter's value, and emits `edited` when the user changes it."""

    edited = Signal(object)
    drag_started = Signal()
    drag_finished = Signal()
    problem_changed = Signal(str)  # what is wrong with the typed text, or "" once nothing is

    def __init__(self, parameter: Parameter) -> None:
        super().__init__()
        self.parameter = parameter
        self.setObjectName(parameter.name)
        self._widgets: list[QWidget] = []
        self.row = QHBoxLayout(self)
        self.row.setContentsMargins(0, 0, 0, 0)
        self.row.setSpacing(5)

    def show_value(self, value: Any) -> None:
        raise NotImplementedError

    def set_disabled_because(self, reason: str) -> None:
        """Disable the control, with `reason` as its tooltip. An empty reason enables it again."""
        self.setEnabled(not reason)
        text = tooltip(reason or self.parameter.help)
        for widget in self._widgets:
            if widget.toolTip() != text:  # Qt sends an event even for the same text
                widget.setToolTip(text)

    def _add_widget(self, widget: QWidget, stretch: int = 0) -> None:
        set_help(widget, self.parameter.title, self.parameter.help)
        self.row.addWidget(widget, stretch)
        self._widgets.append(widget)


class Slider(QSlider):
    """A slider that jumps to a click, and ignores the wheel so that a panel can scroll."""

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setMinimumWidth(44)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.setSliderDown(True)
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            self.initStyleOption(option := QStyleOptionSlider())
            control, part = QStyle.ComplexControl.CC_Slider, QStyle.SubControl.SC_SliderHandle
            handle = self.style().subControlRect(control, option, part, self).width()
            along, span = round(event.position().x()) - handle // 2, self.width() - handle
            self.setSliderPosition(QStyle.sliderValueFromPosition(self.minimum(), self.maximum(), along, span))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class ValueEdit(QLineEdit):
    """A line edit that commits on Enter or on losing the focus, and reverts on Escape."""

    def __init__(self, control: Control, read: Callable[[str], Any]) -> None:
        super().__init__()
        self._control, self._read, self._shown = control, read, ""
        self.editingFinished.connect(self._commit)

    def show_text(self, text: str) -> None:
        if text != self._shown or not self.isModified():
            self._shown = text
            self._revert()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            if event.key() == Qt.Key.Key_Escape and self.isModified():
                event.accept()  # before the window takes it to end a presentation
                return True
            if self._is_window_shortcut(event):
                self._commit()  # so that Save or Export acts on what the field shows
                event.ignore()
                return True
        return super().event(event)

    def _is_window_shortcut(self, event: QKeyEvent) -> bool:
        """Return whether to pass a key on. A line edit would keep Undo, and on Linux Ctrl+E and Ctrl+K."""
        keys = event.modifiers()
        with_control = keys & Qt.KeyboardModifier.ControlModifier and not keys & Qt.KeyboardModifier.AltModifier
        if not (with_control and Qt.Key.Key_A <= event.key() <= Qt.Key.Key_Z) or any(map(event.matches, _TEXT_KEYS)):
            return False
        return not (self.isModified() and event.key() in (Qt.Key.Key_Z, Qt.Key.Key_Y))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and (self.isModified() or self.text() != self._shown):
            self._revert()
        else:
            super().keyPressEvent(event)

    def _revert(self) -> None:
        if self.text() != self._shown or self.isModified():
            self.setText(self._shown)
            self.setCursorPosition(0)
            self._control.problem_changed.emit("")

    def _commit(self) -> None:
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
    """A field for a number, with a slider if the parameter has a range for one."""

    def __init__(self, parameter: Parameter) -> None:
        super().__init__(parameter)
        self.slider, self.field = Slider(), ValueEdit(self, self._read)
        self._span, self._value = parameter.slider, None
        if parameter.slider is not None:
            self._add_widget(self.slider, 1)
            self.set_span(*parameter.slider)
        self._add_widget(self.field)
        self.field.setObjectName("number")
        self.field.setPlaceholderText("auto" if parameter.default is None else "")
        if parameter.slider is None:
            self.row.addStretch()
        self.slider.actionTriggered.connect(self._slider_moved)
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
        self.field.show_text(
            "" if value is None else str(value) if whole or isinstance(value, str) else _format_short(value)
        )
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

    def _slider_moved(self) -> None:
        if (value := self._value_at(self.slider.sliderPosition())) != self._value:
            self.edited.emit(value)

    def _read(self, text: str) -> Any:
        return None if not text.strip() and self.parameter.default is None else self.parameter.parse(text)


class ChoiceControl(Control):
    """A drop-down list."""

    def __init__(self, parameter: Parameter) -> None:
        super().__init__(parameter)
        self.box = ComboBox()
        self._choices: dict[Any, str] = {}
        self._reasons: Mapping[Any, str] = {}
        self.set_choices(parameter.choices)
        self._add_widget(self.box, 1)
        self.box.activated.connect(lambda index: self.edited.emit(list(self._choices)[index]))

    def set_choices(self, choices: Mapping[Any, str], reasons: Mapping[Any, str] | None = None) -> None:
        """List `choices`. One that has an entry in `reasons` is disabled, and its tooltip says why."""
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
    """A check box."""

    def __init__(self, parameter: Parameter) -> None:
        super().__init__(parameter)
        self.box = QCheckBox(parameter.title)
        self._add_widget(self.box)
        self.box.clicked.connect(lambda: self.edited.emit(self.box.isChecked()))

    def show_value(self, value: Any) -> None:
        self.box.setChecked(bool(value))


class TextControl(Control):
    """A field for text, which `read` parses."""

    def __init__(self, parameter: Parameter, read: Callable[[str], Any] | None = None) -> None:
        super().__init__(parameter)
        self.field = ValueEdit(self, read or parameter.parse)
        self._add_widget(self.field, 1)

    def show_value(self, value: Any) -> None:
        self.field.show_text(value or "")


def _format_short(value: float) -> str:
    """Format `value` with as many digits as fit the field."""
    return next(text for digits in (4, 3, 2, 1) if len(text := format_number(value, digits)) <= 8 or digits == 1)


def control_for(parameter: Parameter) -> Control:
    kinds = {"choice": ChoiceControl, "switch": SwitchControl, "text": TextControl}
    return kinds.get(parameter.kind, NumberControl)(parameter)
