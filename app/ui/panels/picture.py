"""The choice of picture for a table of many columns: all the columns at once, or a slice along two of them."""

from functools import partial

from PySide6.QtWidgets import QHBoxLayout, QWidget

from ...engine.document.columns import with_drawn_columns
from ...engine.document.document import Document
from ...engine.scene.best_columns import best_axes, drawable_features
from ...engine.scene.scene import PROJECTION
from ..store import Store
from ..widgets import plain_label, set_help, small_button
from ..workbench import drawn_layers

_PROJECTION_HELP = "Place each row by the model's decision values, which use all the columns."
_NO_PROJECTION = "This lab draws on the slice."
_SLICE_HELP = "Draw the model over two columns, with the others held fixed. Points can be edited there."
_BEST_HELP = "Put on the axes the columns from which nearest neighbours predict the target best."
_ROW_HELP = "Hold the other columns at the values of the selected row, so that the slice is exact for that row."
_NO_ROW = "Select one row first. The slice then passes through it."
_MEDIANS_HELP = "Hold the other columns at their medians again."


class PictureBar(QWidget):
    """Switches between the projection and the slice, and chooses where the slice lies."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store, self._label = store, plain_label("View", "muted")
        self.projection = small_button("All columns", _PROJECTION_HELP, partial(self._show_projection, True))
        self.slice = small_button("Slice", _SLICE_HELP, partial(self._show_projection, False))
        self.best = small_button("Best pair of columns", _BEST_HELP, self._choose_best)
        self.through_row = small_button("Through the selected row", _ROW_HELP, self._slice_through_selection)
        self.through_medians = small_button("Through the medians", _MEDIANS_HELP, partial(self._slice_through, None))
        self._shown_state: tuple[object, ...] = ()
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(4)
        row.addWidget(self._label)
        for button in (self.projection, self.slice):
            button.setCheckable(True)
            button.setAutoExclusive(True)
            row.addWidget(button)
        row.addStretch()
        for button in (self.best, self.through_row, self.through_medians):
            row.addWidget(button)

    def refresh(self, allowed: bool) -> None:
        """Show the buttons that apply, or none if they are not `allowed`."""
        document, view_state = self._store.document, self._store.view_state
        projected = document.is_slice and PROJECTION in drawn_layers(view_state)
        regression, one_selected = document.settings.task.is_regression, len(view_state.selection) == 1
        task = document.settings.task
        state = allowed, projected, task, one_selected, view_state.style, document.features, document.inputs
        if (*state, document.slice_row is None) == self._shown_state:
            return
        self._shown_state = *state, document.slice_row is None
        has_choice = len(drawable_features(document)) > (1 if regression else 2) and not task.is_novelty
        self.setVisible(allowed and (document.is_slice or has_choice))
        for widget in (self._label, self.projection, self.slice):
            widget.setVisible(document.is_slice)
        (self.projection if projected else self.slice).setChecked(True)
        can_project = not view_state.style.forced_layers and view_state.style.shows_whole_model
        self.projection.setEnabled(can_project)
        set_help(self.projection, self.projection.text(), _PROJECTION_HELP if can_project else _NO_PROJECTION)
        self.best.setText("Best column" if regression else "Best pair of columns")
        self.best.setAccessibleName(self.best.text())
        self.best.setVisible(has_choice and not projected)
        self.through_row.setVisible(document.is_slice and (one_selected or not projected))
        self.through_row.setText("Slice through the selected row" if projected else "Through the selected row")
        self.through_row.setEnabled(one_selected)
        set_help(self.through_row, self.through_row.text(), _ROW_HELP if one_selected else _NO_ROW)
        self.through_medians.setVisible(document.is_slice and not projected and document.slice_row is not None)

    def _show_projection(self, wanted: bool) -> None:
        layers = self._store.view_state.layers
        self._store.set_view_state(layers=layers | {PROJECTION} if wanted else layers - {PROJECTION})

    def _choose_best(self) -> None:
        document = self._store.document
        axes = best_axes(document)
        if set(axes) == set(document.axes):
            self._store.informed.emit("The axes already show the columns that predict the target best.")
        else:
            self._store.edit_problem("Change columns", lambda d: with_drawn_columns(d, axes, d.all_columns))

    def _slice_through_selection(self) -> None:
        self._slice_through(int(self._store.selected_rows[0]))
        self._show_projection(False)

    def _slice_through(self, row: int | None) -> None:
        self._store.edit("Move the slice", partial(Document.with_slice_row, row=row))
