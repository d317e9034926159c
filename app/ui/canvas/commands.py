"""The canvas's commands that need only the store."""

from collections.abc import Callable
from functools import partial

from ...engine.base.arrays import Ints
from ...engine.document.columns import without_weights
from ..command import Command, Menu
from ..store import Store


def solution_command(store: Store) -> Command:
    return Command(
        "hide_solution",
        "&Hide the solution",
        lambda: store.set_view_state(solution_hidden=not store.view_state.solution_hidden),
        ("H",),
        "Hide the model and all its numbers, so that the class can guess them. Press again to reveal them.",
        "eye-off-outline",
        checked=lambda: store.view_state.solution_hidden,
    )


def step_weights(store: Store, rows: Ints, heavier: bool) -> None:
    store.edit("Make heavier" if heavier else "Make lighter", lambda d: d.with_stepped_weights(rows, heavier))


def remove_weights(store: Store) -> None:
    store.edit_problem("Remove weights", without_weights)


def weight_menu(store: Store) -> Menu:
    def for_selection(name: str, title: str, key: str, help_text: str, run: Callable[[Ints], None]) -> Command:
        return Command(
            name,
            title,
            lambda: run(store.selected_rows),
            (key,),
            help_text,
            enabled=lambda: bool(store.view_state.selection),
            needs_canvas=True,
        )

    def leave_out(rows: Ints) -> None:
        weights = store.document.weights
        weight = store.document.unit_weight if weights is not None and not weights[rows].any() else 0.0
        store.edit("Change weights", lambda document: document.reweighted(rows, weight))

    heavier, lighter = (partial(step_weights, store, heavier=each) for each in (True, False))
    return Menu(
        "&Weight of selected points",
        (
            for_selection("heavier", "Make &heavier", "]", "Double the weights of the selected points.", heavier),
            for_selection("lighter", "Make &lighter", "[", "Halve the weights of the selected points.", lighter),
            for_selection("leave_out", "Leave &out, or put back", "0", "Give the selected points weight 0.", leave_out),
            None,
            Command(
                "remove_weights",
                "&Remove all weights",
                partial(remove_weights, store),
                help="Give every point the weight 1.",
                enabled=lambda: store.document.weights is not None,
                needs_canvas=True,
            ),
        ),
    )
