"""Captures what is on screen as a `SavedView`, and shows one again."""

from typing import Any

from ...engine.document.create import suits_equal_axes
from ...engine.document.saved_view import SavedView
from ...engine.scene.field import Viewport
from ..canvas.canvas import Canvas
from ..store import Store
from ..view_state import DEFAULT_LAYERS
from .pane import LabPane
from .saved_views import SHARED_FIELDS, lab_and_options, view_state_fields


class ViewKeeper:
    """Serves saved documents and the steps of lessons alike."""

    def __init__(self, store: Store, canvas: Canvas, labs: LabPane) -> None:
        self._store, self._canvas, self._labs = store, canvas, labs

    def capture(self) -> SavedView:
        view_state = self._store.view_state
        return SavedView(
            lab=view_state.lab,
            options=dict(self._labs.options),
            zoom=self._capture_zoom(),
            layers=None if view_state.layers == DEFAULT_LAYERS else view_state.layers,
            convention=view_state.convention,
            **{name: getattr(view_state, name) for name in SHARED_FIELDS},
        )

    def restore(self, view: SavedView, **view_state: Any) -> None:
        """Show the store's document as `view` says, leaving out whatever this version does not know.

        `view_state` has further fields of the view state to set in the same change.
        """
        store, labs = self._store, self._labs
        lab, options = lab_and_options(view)
        if labs.lab is lab:
            labs.set_options(**options)
        else:
            labs.close_lab()
        if lab is not None:
            labs.kept_options[lab.name] = options
        store.set_view_state(lab=None if lab is None else lab.name, **view_state_fields(view), **view_state)
        labs.open_lab()
        self._restore_zoom(view)

    def _capture_zoom(self) -> tuple[float, float, float, float] | None:
        if self._canvas.fitted:
            return None
        # Equal axes widen the range to the canvas's shape, which means nothing while it is hidden.
        box = self._canvas.box
        (left, right), (bottom, top) = box.viewRange() if self._canvas.isVisible() else box.targetRange()
        return left, right, bottom, top

    def _restore_zoom(self, view: SavedView) -> None:
        if view.zoom is None:
            self._canvas.fit_all()
        else:
            self._canvas.pan(0, 0)  # so that a resize no longer fits the points
            self._canvas.show_view(Viewport(*view.zoom), suits_equal_axes(self._store.document))
