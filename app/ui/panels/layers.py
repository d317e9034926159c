"""The row of switches for what the canvas shows."""

from collections.abc import Collection
from functools import partial
from itertools import compress

from PySide6.QtWidgets import QCheckBox, QMenu, QSizePolicy, QVBoxLayout, QWidget

from ...engine.scene.scene import PROJECTION
from ..canvas.layers import LAYERS, Layer
from ..store import Store
from ..widgets import set_help, small_button, tooltip
from ..workbench import drawn_layers
from .flow_layout import FlowLayout
from .picture import PictureBar

_REPLACED = "The probabilities are drawn in its place. Untick Probability to see it."
_FORCED = "This lab always draws it."
_CHECKED_LAYERS = tuple(layer for layer in LAYERS if layer.name != PROJECTION)  # that one has a switch of its own
_RARELY_SWITCHED = ("shading", "boundary")  # these are in a menu, so that the others fit on one line


class LayerBar(QWidget):
    """A check box for each layer that the canvas can draw, under the choice of picture for a table of many columns."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self.boxes: dict[str, QCheckBox] = {}
        self._shown_state: tuple[object, ...] = ()
        self._limit: Collection[str] | None = None
        self.picture_bar, row = PictureBar(store), QWidget()
        column, layout = QVBoxLayout(self), FlowLayout(row)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(4)
        column.addWidget(self.picture_bar)
        column.addWidget(row)
        for layer in _CHECKED_LAYERS:
            box = self.boxes[layer.name] = QCheckBox(layer.title)
            set_help(box, layer.title, layer.help)
            box.clicked.connect(partial(self._toggle, layer.name))
            layout.addWidget(box)
        self.more = small_button("More ▾", "Show or hide the shading and the boundary.", self._show_menu)
        self.more.setStyleSheet("padding: 0; border: 0;")  # as high as a check box
        self._menu = QMenu(self)
        layout.addWidget(self.more)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Minimum)
        store.outline_changed.connect(self._refresh)
        store.view_state_changed.connect(self._refresh)
        self._refresh()

    def limit_to(self, names: Collection[str] | None) -> None:
        """Show only the switches in `names`, or with None all that apply."""
        self._limit = names
        self._refresh()

    def _toggle(self, name: str) -> None:
        self._store.toggle_layer(name)

    def _is_in_menu(self, layer: Layer) -> bool:
        return layer.name in _RARELY_SWITCHED and self._store.view_state.step_controls is None

    def _show_menu(self) -> None:
        self._menu.clear()
        for layer in filter(self._is_offered, filter(self._is_in_menu, _CHECKED_LAYERS)):
            box, action = self.boxes[layer.name], self._menu.addAction(layer.title)
            action.setCheckable(True)
            action.setChecked(box.isChecked())
            action.setEnabled(box.isEnabled())
            action.triggered.connect(box.click)
        self._menu.popup(self.more.mapToGlobal(self.more.rect().bottomLeft()))

    def _is_offered(self, layer: Layer) -> bool:
        document, view_state = self._store.document, self._store.view_state
        if document.is_slice and PROJECTION in drawn_layers(view_state) and not layer.suits_projection(document):
            return False
        return layer.is_offered(document, view_state.style) and (self._limit is None or layer.name in self._limit)

    def _refresh(self) -> None:
        store, style = self._store, self._store.view_state.style
        offered = [self._is_offered(layer) for layer in _CHECKED_LAYERS]
        is_wanted = self._limit is None or PROJECTION in self._limit
        self.picture_bar.refresh(allowed=is_wanted and not store.view_state.solution_hidden)
        state = store.view_state.layers, store.document.settings, style, offered, store.view_state.step_controls
        if state == self._shown_state:
            return
        self._shown_state = state
        self.setEnabled(style.shows_model)
        for layer, shown in zip(_CHECKED_LAYERS, offered, strict=True):
            # These are disabled and not hidden, or the other switches would move under the pointer.
            box, replaced = self.boxes[layer.name], layer.is_replaced(store.document, style)
            forced = layer.name in style.forced_layers
            box.setChecked(not replaced and (forced or store.shows_layer(layer.name)))
            box.setEnabled(not (replaced or forced))
            box.setToolTip(tooltip(_REPLACED if replaced else _FORCED if forced else layer.help))
            box.setVisible(shown and not self._is_in_menu(layer))
        self.more.setVisible(any(map(self._is_in_menu, compress(_CHECKED_LAYERS, offered))))
