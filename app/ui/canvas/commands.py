"""The canvas's commands that need only the store."""

from ..command import Command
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
