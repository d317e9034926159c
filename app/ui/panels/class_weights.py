"""A field for each class's weight."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QVBoxLayout, QWidget

from ...engine.base.arrays import Label
from ...engine.base.wording import quote
from ...engine.document.document import Document
from ...engine.svm.setting_parameters import CLASS_WEIGHT
from ..store import Store
from ..widgets import clear_layout
from .controls import NumberControl
from .form import Form

_LONGEST_TITLE = 18


def weights_by_class(document: Document) -> dict[Label, float]:
    stored = document.settings.class_weight
    return dict.fromkeys(document.classes, 1.0) | dict(stored if isinstance(stored, tuple) else ())


class ClassWeightFields(QWidget):
    """Shows the document's class weights, and changes one when it is typed."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self.controls: dict[Label, NumberControl] = {}
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(12, 0, 0, 0)

    def refresh(self) -> None:
        weights = weights_by_class(self._store.document)
        if list(weights) != list(self.controls):
            self._rebuild()
        for label, weight in weights.items():
            self.controls[label].show_value(weight)

    def _rebuild(self) -> None:
        clear_layout(self._column)
        form, self.controls = Form(), {}
        for index, label in enumerate(self._store.document.classes):
            name = " ".join(str(label).split())
            parameter = replace(
                CLASS_WEIGHT,
                name=f"the weight of class {index + 1}",
                title=name if len(name) <= _LONGEST_TITLE else f"{name[:_LONGEST_TITLE]}…",
                help=f"C is multiplied by this weight for the points of class {quote(name)}.",
            )
            self.controls[label] = NumberControl(parameter)
            form.add(self.controls[label], partial(self._set_weight, label))
        form.show_rows()
        self._column.addWidget(form)

    def _set_weight(self, label: Label, weight: float) -> None:
        self._store.set("Change class weights", class_weight=weights_by_class(self._store.document) | {label: weight})
