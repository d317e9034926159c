"""The commands that need only the store: undo, the selection, the tools and the layers."""

from functools import partial

import numpy as np

from ..canvas.layers import LAYERS, Layer
from ..canvas.tools import TOOLS
from ..command import Command, StandardKey
from ..store import Store


def history_commands(store: Store) -> tuple[Command, ...]:
    def with_edit(verb: str, edit: str | None) -> str:
        return f"{verb} {edit[0].lower()}{edit[1:]}" if edit else verb

    return (
        Command(
            "undo",
            "&Undo",
            store.undo,
            (StandardKey.Undo,),
            help="Undo the last change.",
            icon="undo",
            enabled=lambda: bool(store.undo_title),
            needs_canvas=True,
            current_title=lambda: with_edit("&Undo", store.undo_title),
        ),
        Command(
            "redo",
            "&Redo",
            store.redo,
            ("Ctrl+Shift+Z", "Ctrl+Y"),
            help="Redo the change that was undone.",
            icon="redo",
            enabled=lambda: bool(store.redo_title),
            needs_canvas=True,
            current_title=lambda: with_edit("&Redo", store.redo_title),
        ),
    )


def selection_commands(store: Store) -> tuple[Command, ...]:
    def select_all() -> None:
        store.select(np.arange(len(store.document)))

    def select_none() -> None:
        store.set_view_state(selection=())

    def delete() -> None:
        store.edit("Delete points", lambda document: document.removed(store.selected_rows))

    def clear() -> None:
        store.edit("Clear all", lambda document: document.removed(np.arange(len(document))))

    def has_selection() -> bool:
        return bool(store.view_state.selection)

    return (
        Command("select_all", "Select &all", select_all, (StandardKey.SelectAll,), needs_canvas=True),
        Command("select_none", "Select &none", select_none, ("Esc",), enabled=has_selection, needs_canvas=True),
        Command("delete", "&Delete", delete, ("Del", "Backspace"), enabled=has_selection, needs_canvas=True),
        Command(
            "clear",
            "&Clear all",
            clear,
            ("Ctrl+Del",),
            help="Remove every point.",
            icon="trash-can-outline",
            enabled=lambda: bool(len(store.document)),
            needs_canvas=True,
        ),
    )


def tool_commands(store: Store) -> tuple[Command, ...]:
    def is_current(name: str) -> bool:
        return store.view_state.tool == name and store.view_state.pen is None

    return tuple(
        Command(
            f"tool_{tool.name}",
            tool.title,
            partial(store.set_view_state, tool=tool.name, pen=None),
            (tool.key,),
            help=tool.hint,
            icon=tool.icon,
            checked=partial(is_current, tool.name),
            needs_canvas=True,
            shortcut_row=(tool.key, f"{tool.title} tool"),
        )
        for tool in TOOLS
    )


def layer_commands(store: Store) -> tuple[Command, ...]:
    def can_toggle(layer: Layer) -> bool:
        document, style = store.document, store.view_state.style
        free = not layer.is_replaced(document, style) and layer.name not in style.forced_layers
        return style.shows_model and layer.is_offered(document, style) and free

    def is_drawn(layer: Layer) -> bool:
        forced = layer.name in store.view_state.style.forced_layers
        return forced or (can_toggle(layer) and store.shows_layer(layer.name))

    return tuple(
        Command(
            f"layer_{layer.name}",
            layer.title,
            partial(store.toggle_layer, layer.name),
            help=layer.help,
            enabled=partial(can_toggle, layer),
            checked=partial(is_drawn, layer),
            needs_canvas=True,
        )
        for layer in LAYERS
    )
