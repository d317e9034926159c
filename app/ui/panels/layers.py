"""The row of switches for what the canvas shows."""

from collections.abc import Collection
from functools import partial

from PySide6.QtWidgets import QCheckBox, QSizePolicy, QWidget

from ..canvas.layers import LAYERS
from ..store import Store
from ..widgets import set_help, tooltip
from .flow_layout import FlowLayout

_REPLACED = "The probabilities are drawn in its place. Untick Probability to see it."
_FORCED = "This lab always draws it."


class LayerBar(QWidget):
    """A check box for each layer that the canvas can draw."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self.boxes: dict[str, QCheckBox] = {}
        self._shown_state: tuple[object, ...] = ()
        self._limit: Collection[str] | None = None
        layout = FlowLayout(self)
        for layer in LAYERS:
            box = self.boxes[layer.name] = QCheckBox(layer.title)
            set_help(box, layer.title, layer.help)
            box.clicked.connect(partial(self._toggle, layer.name))
            layout.addWidget(box)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Minimum)
        store.document_changed.connect(self._refresh)
        store.view_state_changed.connect(self._refresh)
        self._refresh()

    def limit_to(self, names: Collection[str] | None) -> None:
        """Show only the switches in `names`, or with None all that apply."""
        self._limit = names
        self._refresh()

    def _toggle(self, name: str) -> None:
        self._store.toggle_layer(name)

    def _refresh(self) -> None:
        store, style = self._store, self._store.view_state.style
        offered = [
            layer.is_offered(store.document, style) and (self._limit is None or layer.name in self._limit)
            for layer in LAYERS
        ]
        state = store.view_state.layers, store.document.settings, style, offered
        if state == self._shown_state:
            return
        self._shown_state = state
        self.setEnabled(style.shows_model)
        for layer, shown in zip(LAYERS, offered, strict=True):
            # These are disabled and not hidden, or the other switches would move under the pointer.
            box, replaced = self.boxes[layer.name], layer.is_replaced(store.document, style)
            forced = layer.name in style.forced_layers
            box.setChecked(not replaced and (forced or store.shows_layer(layer.name)))
            box.setEnabled(not (replaced or forced))
            box.setToolTip(tooltip(_REPLACED if replaced else _FORCED if forced else layer.help))
            box.setVisible(shown)
