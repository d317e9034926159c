"""The strip under the canvas: the layers' switches, and a few settings while the sidebar is hidden."""

from PySide6.QtWidgets import QVBoxLayout, QWidget

from ..store import Store
from .data import DataForm
from .layers import LayerBar
from .model_form import ModelForm
from .sidebar import rows_for


class ControlStrip(QWidget):
    """Holds the layer bar and the compact forms, and hides itself when it shows none of them."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self.layer_bar, self.model_form, self.data_form = (
            LayerBar(store),
            ModelForm(store, compact=True),
            DataForm(store),
        )
        column = QVBoxLayout(self)
        column.setContentsMargins(10, 6, 10, 6)
        column.setSpacing(3)
        for widget in (self.layer_bar, self.model_form, self.data_form):
            column.addWidget(widget)

    def show_controls(self, names: frozenset[str] | None, *, has_sidebar: bool) -> None:
        """Show those of `names` that the sidebar does not, or with None the usual controls."""
        view_state, rows = self._store.view_state, rows_for(names)
        self.layer_bar.limit_to(rows)
        self.model_form.limit_to(rows)
        self.data_form.limit_to(rows or ())
        wants_layers = (
            (has_sidebar or view_state.lab is None) if names is None else not names.isdisjoint(self.layer_bar.boxes)
        )
        visible = {
            self.layer_bar: wants_layers and view_state.style.shows_model,
            self.model_form: not has_sidebar and bool(self.model_form.shown),
            self.data_form: not has_sidebar and names is not None and not names.isdisjoint(self.data_form.controls),
        }
        for widget, is_visible in visible.items():
            widget.setVisible(is_visible)
        self.setVisible(any(visible.values()))
