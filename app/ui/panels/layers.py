"""The row of switches for what the canvas shows."""

from collections.abc import Collection
from functools import partial

from PySide6.QtWidgets import QCheckBox, QSizePolicy, QWidget

from ..canvas.layers import LAYERS
from ..store import Store
from ..widgets import explain
from .flow import FlowLayout


class LayerBar(QWidget):
    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self.boxes: dict[str, QCheckBox] = {}
        self._shown_state: tuple[object, ...] = ()
        self._limit: Collection[str] | None = None
        layout = FlowLayout(self)
        for layer in LAYERS:
            box = self.boxes[layer.name] = QCheckBox(layer.title)
            explain(box, layer.title, layer.help)
            box.clicked.connect(partial(self._toggle, layer.name))
            layout.addWidget(box)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Minimum)
        store.document_changed.connect(self._refresh)
        store.choices_changed.connect(self._refresh)
        self._refresh()

    def limit_to(self, names: Collection[str] | None) -> None:
        """Show no switches but these, or with None all that apply."""
        self._limit = names
        self._refresh()

    def _toggle(self, name: str) -> None:
        self._store.toggle_layer(name)

    def _refresh(self) -> None:
        document = self._store.document
        state = self._store.choices.layers, document.settings, document.classes, document.is_slice, self._limit
        if state == self._shown_state:
            return
        self._shown_state = state
        for layer in LAYERS:
            self.boxes[layer.name].setChecked(self._store.shows_layer(layer.name))
            wanted = self._limit is None or layer.name in self._limit
            self.boxes[layer.name].setVisible(wanted and layer.applies(document))
