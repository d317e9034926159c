"""The controls of the data: an example's size and noise, or a file's columns."""

from dataclasses import replace
from functools import partial
from typing import Any

import msgspec

from ...engine.base.parameters import Parameter
from ...engine.data.generators import NOISE, SIZE
from ...engine.document.columns import with_drawn_columns
from ...engine.document.create import with_example
from ...engine.document.document import Document
from ..store import Store
from ..widgets import small_button, tooltip
from .controls import ChoiceControl, NumberControl, SwitchControl
from .model_form import LOADED_HELP, StoreForm

_AXES = (  # lessons store these names
    Parameter("across", "Horizontal axis", "The column on the horizontal axis.", "choice", 0),
    Parameter("up", "Vertical axis", "The column on the vertical axis.", "choice", 1),
)
_ALL_COLUMNS = Parameter(
    "all_columns",
    "Train on all columns",
    "The canvas is then a slice, with the other columns at their medians.",
    "switch",
    False,
)


class DataForm(StoreForm):
    """Regenerates an example, or chooses the columns to draw and to train on."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._axes = [ChoiceControl(parameter) for parameter in _AXES]
        self.add_heading("Data")
        self.add(NumberControl(SIZE), lambda size: self._regenerate("Change size", size=size))
        self.add(NumberControl(NOISE), lambda noise: self._regenerate("Change noise", noise=noise))
        self.controls["noise"].row.addWidget(small_button("New", "Draw another sample.", self._resample))
        for axis, control in enumerate(self._axes):
            self.add(control, partial(self._choose_axis, axis))
        self.add(SwitchControl(_ALL_COLUMNS), self._choose_all)
        self._shown_state: tuple[object, ...] = ()
        store.document_changed.connect(self._refresh)
        self._refresh()

    def _resample(self) -> None:
        if (origin := self.store.document.origin) is not None:
            self._regenerate("New sample", seed=origin.seed + 1)

    def _regenerate(self, title: str, **changes: Any) -> None:
        def regenerated(document: Document) -> Document:
            assert document.origin is not None
            origin = msgspec.structs.replace(document.origin, **changes)
            example = with_example(document, origin.generator, origin.size, origin.noise, origin.seed)
            return replace(example, classes=document.classes).with_settings(task=document.settings.task)

        self.store.edit(title, regenerated, replaces=True)

    def _choose_axis(self, axis: int, column: int) -> None:
        old = self.store.document.axes
        other = old[axis] if column == old[1 - axis] else old[1 - axis]
        axes = (column, other) if axis == 0 else (other, column)
        if axes != old:
            self.store.edit_problem("Change columns", lambda d: with_drawn_columns(d, axes, d.all_columns))

    def _choose_all(self, wanted: bool) -> None:
        self.store.edit_problem("Change columns", lambda document: with_drawn_columns(document, document.axes, wanted))

    def _refresh(self) -> None:
        document = self.store.document
        regression = document.settings.task.is_regression
        state = document.origin, document.features, document.axes, document.all_columns, regression, document.loaded
        if state == self._shown_state:
            return
        self._shown_state = state
        hidden = set()
        if document.origin is None:
            hidden |= {"size", "noise"}
        else:
            self.controls["size"].show_value(document.origin.size)
            self.controls["noise"].show_value(document.origin.noise)
        numeric = {index: feature.name for index, feature in enumerate(document.features) if feature.levels is None}
        if regression:  # the vertical axis is the target, which only the Target list changes
            hidden.add("up")
            del numeric[document.axes[1]]
        self.controls["all_columns"].setEnabled(document.loaded is None)
        self.controls["all_columns"].setToolTip("" if document.loaded is None else tooltip(LOADED_HELP))
        for control, column in zip(self._axes, document.axes, strict=True):
            control.set_choices(numeric)
            control.show_value(column)
        self.controls["all_columns"].show_value(document.all_columns)
        if len(document.features) == 2:
            hidden |= {"across", "up", "all_columns", *(["heading Data"] if "size" in hidden else [])}
        self.show_rows(hidden)
