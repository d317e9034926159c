"""Decides which of the workbench's settings are shown, and offers the All settings command."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from ...engine.labs import LABS
from ..canvas.layers import LAYERS
from ..command import Command
from ..panels.sidebar import ESSENTIAL_CONTROLS
from ..preferences import preferences
from ..store import Store

_PRESENTER_CONTROLS = ESSENTIAL_CONTROLS | {"task", "loss", "hard_margin", *(layer.name for layer in LAYERS)}
_WIDTH_FOR_BOTH = 1700  # from which a lab and all the settings fit side by side


class SettingsToggle(QObject):
    """The All settings switch. It is remembered for the workbench and for labs, but not in a lesson or presentation."""

    toggled = Signal()

    def __init__(self, store: Store, parent: QWidget) -> None:
        super().__init__(parent)
        self._store, self._parent = store, parent
        self._overridden = False  # all settings were asked for in a restricted view

    @property
    def is_restricted(self) -> bool:
        """Whether presenter mode or a lesson's step asks for fewer controls."""
        return self._store.view_state.presenting or self._store.view_state.step_controls is not None

    @property
    def shows_all(self) -> bool:
        if self.is_restricted:
            return self._overridden
        default = self._store.view_state.lab is None or self._parent.width() >= _WIDTH_FOR_BOTH
        return bool(preferences().value(self._preference_key, default, bool))

    @property
    def wanted_controls(self) -> frozenset[str] | None:
        """The names of the workbench's controls to show, or None for all that apply."""
        view_state = self._store.view_state
        if self._overridden or not self.is_restricted:
            return None
        if view_state.step_controls is None:
            return _PRESENTER_CONTROLS if view_state.lab is None else ESSENTIAL_CONTROLS | {"hard_margin"}
        options = () if view_state.lab is None else LABS[view_state.lab].parameters
        return view_state.step_controls - {option.name for option in options}

    @property
    def _preference_key(self) -> str:
        return "layout/settings_on_workbench" if self._store.view_state.lab is None else "layout/settings_in_labs"

    def command(self) -> Command:
        return Command(
            "settings",
            "All &settings",
            self.toggle,
            ("F9",),
            help="Show or hide the panel of settings.",
            icon="tune-variant",
            checked=lambda: self.shows_all,
            needs_canvas=True,
        )

    def toggle(self) -> None:
        if self.is_restricted:
            self._overridden = not self._overridden
        else:
            preferences().setValue(self._preference_key, not self.shows_all)
        self.toggled.emit()

    def clear_override(self) -> None:
        """Go back to the controls that the step or presenter mode asks for."""
        self._overridden = False
