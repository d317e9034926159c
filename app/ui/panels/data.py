"""The controls of the data: an example's size and noise, or a file's columns."""

from functools import partial
from typing import Any

from ...engine.base.parameters import Parameter
from ...engine.data.generators import NOISE, SIZE
from ...engine.document.columns import with_drawn_columns
from ...engine.document.create import regenerated
from ...engine.document.document import Document
from ...engine.scene.scene import PROJECTION
from ..command import Command
from ..store import Store
from ..widgets import small_button, tooltip
from .controls import ChoiceControl, NumberControl, SwitchControl
from .model_form import LOADED_HELP, StoreForm

_AXES = (  # lessons store these names
    Parameter("across", "Horizontal axis", "The feature on the horizontal axis.", "choice", 0),
    Parameter(
        "up", "Vertical axis", "The feature on the vertical axis. With none, the points lie on a line.", "choice", 1
    ),
)
_ALL_COLUMNS = Parameter(
    "all_columns",
    "Train on all features",
    "Otherwise the model is trained only on the features that are on the axes.",
    "switch",
    False,
)
_ONE_FEATURE = Parameter(
    "one_feature",
    "One feature only",
    "Use the horizontal position alone: the points lie on a line.",
    "switch",
    False,
)
_NO_AXIS = -1


def one_feature_command(store: Store) -> Command:
    return Command(
        _ONE_FEATURE.name,
        "&One feature only",
        lambda: _set_one_feature(store, not _has_one_feature(store.document)),
        help=_ONE_FEATURE.help,
        enabled=lambda: _can_switch_to_line(store.document),
        checked=lambda: _has_one_feature(store.document),
        needs_canvas=True,
    )


def _has_one_feature(document: Document) -> bool:
    return document.on_line and not document.is_slice


def _can_switch_to_line(document: Document) -> bool:
    return not document.settings.task.is_regression and not document.lacks_numeric_axes and document.loaded is None


def _set_one_feature(store: Store, wanted: bool) -> None:
    document = store.document
    horizontal = document.axes[0]
    others = (j for j, feature in enumerate(document.features) if feature.levels is None and j != horizontal)
    axes = horizontal, horizontal if wanted else next(others)
    store.edit_problem("Change features", lambda d: with_drawn_columns(d, axes, False))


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
        self.add(SwitchControl(_ONE_FEATURE), partial(_set_one_feature, store))
        self._shown_state: tuple[object, ...] = ()
        store.outline_changed.connect(self._refresh)
        self._refresh()

    def _resample(self) -> None:
        if (origin := self.store.document.origin) is not None:
            self._regenerate("New sample", seed=origin.seed + 1)

    def _regenerate(self, title: str, **changes: Any) -> None:
        self.store.regenerate(title, partial(regenerated, **changes))

    def _choose_axis(self, axis: int, column: int) -> None:
        document = self.store.document
        old = document.axes
        if column == _NO_AXIS or (document.on_line and axis == 0):
            axes = (old[0], old[0]) if column == _NO_AXIS else (column, column)
        else:
            other = old[axis] if column == old[1 - axis] else old[1 - axis]
            axes = (column, other) if axis == 0 else (other, column)
        if axes != old:
            self.store.edit_problem("Change columns", lambda d: with_drawn_columns(d, axes, d.all_columns))

    def _choose_all(self, wanted: bool) -> None:
        self.store.edit_problem("Change columns", lambda document: with_drawn_columns(document, document.axes, wanted))
        if wanted:  # a slice may not show the boundary at all
            self.store.set_view_state(layers=self.store.view_state.layers | {PROJECTION})

    def _refresh(self) -> None:
        document = self.store.document
        columns = document.features, document.axes, document.all_columns, document.is_table
        state = document.origin, columns, document.settings.task, document.loaded
        if state == self._shown_state:
            return
        self._shown_state = state
        if document.origin is not None:
            self.controls["size"].show_value(document.origin.size)
            self.controls["noise"].show_value(document.origin.noise)
        self._show_axes(document)
        self.controls["all_columns"].setEnabled(document.loaded is None)
        self.controls["all_columns"].setToolTip("" if document.loaded is None else tooltip(LOADED_HELP))
        self.controls["all_columns"].show_value(document.all_columns)
        self.controls["one_feature"].show_value(_has_one_feature(document))
        self.show_rows(_inapplicable_rows(document))

    def _show_axes(self, document: Document) -> None:
        horizontal, vertical = self._axes
        choices = {j: document.features[j].name for j in _drawable_features(document)}
        horizontal.set_choices(dict(choices))
        horizontal.show_value(document.axes[0])
        if document.on_line:
            del choices[document.axes[0]]
        vertical.set_choices({**choices, _NO_AXIS: "None: points on a line"})
        vertical.show_value(_NO_AXIS if document.on_line else document.axes[1])


def _drawable_features(document: Document) -> list[int]:
    """The numeric features, or all of them where none is numeric. A regression's target has the vertical axis."""
    target = document.axes[1] if document.settings.task.is_regression else None
    features = [j for j in range(len(document.features)) if j != target]
    return [j for j in features if document.features[j].levels is None] or features


def _inapplicable_rows(document: Document) -> set[str]:
    regression, drawable = document.settings.task.is_regression, _drawable_features(document)
    has_choice = len(document.features) > 2 or (document.is_table and (document.on_line or document.is_slice))
    applies = {
        "size": document.origin is not None,
        "noise": document.origin is not None,
        "across": has_choice and len(drawable) > 1,
        "up": has_choice and not regression and not document.lacks_numeric_axes,
        "all_columns": has_choice and len(document.features) > len(set(document.axes)),
        "one_feature": len(document.features) == 2 and _can_switch_to_line(document),
    }
    return {name for name, shown in applies.items() if not shown}
