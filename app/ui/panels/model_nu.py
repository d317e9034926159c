"""The switch between the two ways to set a model: by C and ε, or by ν."""

from functools import partial
from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QSizePolicy

from ...engine.base.parameters import Parameter
from ...engine.base.task import Task
from ...engine.scene.nu_form import with_nu_form
from ..store import Store
from ..widgets import small_button
from ..workbench import Workbench
from .controls import Control

NU_FORM = Parameter(
    name="nu_form",
    title="Set by",
    help="ν bounds the shares of margin errors and of support vectors. It is another way to set the same model, so "
    "switching keeps the picture where an equivalent value exists.",
    kind="switch",
    default=False,
)


class NuSwitch(Control):
    """Two buttons, of which one is down. It emits whether ν is wanted."""

    def __init__(self) -> None:
        super().__init__(NU_FORM)
        self.buttons = {
            wanted: small_button("", NU_FORM.help, partial(self._choose, wanted)) for wanted in (False, True)
        }
        self._uses_nu = False
        for button in self.buttons.values():
            button.setCheckable(True)
            button.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
            self._add_widget(button, 1)

    def show_task(self, task: Task) -> None:
        for button, symbol in zip(self.buttons.values(), ("ε" if task.is_regression else "C", "ν"), strict=True):
            button.setText(symbol)
            button.setAccessibleName(f"Set by {symbol}")

    def show_value(self, value: Any) -> None:
        self._uses_nu = bool(value)
        for wanted, button in self.buttons.items():
            button.setChecked(wanted == self._uses_nu)

    def _choose(self, wanted: bool) -> None:
        self.show_value(self._uses_nu)  # it follows the document, which changes only once the model is trained
        if wanted != self._uses_nu:
            self.edited.emit(wanted)


class NuConverter(QObject):
    """Answers the store's requests for the other form, with the workbench's fit."""

    def __init__(self, store: Store, workbench: Workbench, parent: QObject) -> None:
        super().__init__(parent)
        self._store, self._workbench = store, workbench
        self._wanted: bool | None = None
        store.nu_requested.connect(self._request)
        store.document_changed.connect(self._forget)
        workbench.state_changed.connect(self._convert)

    def _request(self, uses_nu: bool) -> None:
        self._wanted = uses_nu
        self._convert()

    def _forget(self) -> None:
        self._wanted = None

    def _convert(self) -> None:
        store, scene, uses_nu = self._store, self._workbench.scene, self._wanted
        if uses_nu is None or scene is None or not self._workbench.current:
            return
        self._wanted, settings = None, store.document.settings
        if uses_nu != settings.uses_nu and not settings.task.is_novelty:
            document, outcome = with_nu_form(store.document, scene.fit, uses_nu)
            store.commit(document, "Switch to ν" if uses_nu else "Switch from ν")
            if store.document is document:
                store.informed.emit(outcome)
