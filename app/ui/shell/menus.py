"""Every command of the window, as data: menus, shortcuts and the toolbar are built from this."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ...engine.base.task import Task
from ...engine.data.generators import GENERATORS
from ...engine.document.create import with_example
from ...engine.formats.documents import SUFFIX, save_document
from ...engine.labs import GROUPS, LABS
from ..canvas.layers import LAYERS, Layer
from ..canvas.tools import TOOLS
from ..command import Command, Menu, Standard
from ..files.dialogs import ask_save_path

if TYPE_CHECKING:
    from .window import Window


def menus(window: "Window", lessons: Menu) -> tuple[Menu, ...]:
    return _file(window), _edit(window), _data(window), _view(window), _labs(window), lessons, _help(window)


def _file(window: "Window") -> Menu:
    opener, saver, store = window.opener, window.saver, window.store

    def save() -> None:
        if not store.borrowing:
            saver.save()
        elif window.author.edited:
            window.author.save()
        else:
            save_as()

    def save_as() -> None:
        """A step's points are saved as a copy, and never over the user's own file."""
        if not store.borrowing:
            saver.save_as()
        elif path := ask_save_path(window, "Save this step", saver.folder / "step", {SUFFIX: "SVM Lab document"}):
            saver.write(path, partial(save_document, store.document, path))

    return Menu(
        "&File",
        (
            Command("new", "&New", opener.new, (Standard.New,)),
            Command("open", "&Open…", opener.choose, (Standard.Open,)),
            Menu("Open &recent", ()),
            Command("recover", "Recover &unsaved work", window.recover, enabled=window.recovery.has_orphan),
            None,
            Command("save", "&Save", save, (Standard.Save,)),
            Command("save_as", "Save &as…", save_as, ("Ctrl+Shift+S",)),
            None,
            Command(
                "export_model",
                "&Export model…",
                saver.export_model,
                ("Ctrl+E",),
                "Save the trained model, for SVM Lab or for your own programs.",
            ),
            Command("load_model", "&Load model…", opener.choose_model),
            Command("copy_code", "&Copy as scikit-learn code", saver.copy_code),
            None,
            *window.exporter.commands(),
            None,
            Command("quit", "&Quit", window.quit, ("Ctrl+Q",)),
        ),
    )


def _edit(window: "Window") -> Menu:
    store, classes = window.store, window.class_bar

    def remove(title: str, everything: bool) -> None:
        rows = np.arange(len(store.document)) if everything else store.selected_rows
        store.edit(title, lambda document: document.removed(rows))

    def classifies() -> bool:
        return store.view_state.has_canvas and store.document.settings.task.is_classification

    def has_selection() -> bool:
        return store.view_state.has_canvas and bool(store.view_state.selection)

    def has_class(label: int) -> bool:
        return classifies() and label < len(store.document.classes)

    tools = tuple(
        Command(
            f"tool_{tool.name}",
            tool.title,
            partial(store.set_view_state, tool=tool.name),
            (tool.key,),
            tool.hint,
            tool.icon,
            checked=partial(lambda name: store.view_state.tool == name, tool.name),
        )
        for tool in TOOLS
    )
    labels = tuple(
        Command(
            f"class_{k + 1}", f"Class {k + 1}", partial(classes.choose, k), (str(k + 1),), enabled=partial(has_class, k)
        )
        for k in range(9)
    )
    return Menu(
        "&Edit",
        (
            Command(
                "undo",
                "&Undo",
                store.undo,
                (Standard.Undo,),
                "Take back the last change.",
                "undo",
                lambda: bool(store.undo_title),
            ),
            Command(
                "redo",
                "&Redo",
                store.redo,
                ("Ctrl+Shift+Z", "Ctrl+Y"),
                "Make the change again.",
                "redo",
                lambda: bool(store.redo_title),
            ),
            None,
            Command("paste", "&Paste table", window.opener.paste, (Standard.Paste,)),
            Command(
                "select_all", "Select &all", lambda: store.select(np.arange(len(store.document))), (Standard.SelectAll,)
            ),
            Command(
                "select_none",
                "Select &none",
                partial(store.set_view_state, selection=()),
                ("Esc",),
                enabled=has_selection,
            ),
            Command(
                "delete",
                "&Delete",
                partial(remove, "Delete points", False),
                ("Del", "Backspace"),
                enabled=has_selection,
            ),
            Command(
                "clear",
                "&Clear all",
                partial(remove, "Clear all", True),
                ("Ctrl+Del",),
                "Remove every point.",
                "trash-can-outline",
                lambda: bool(len(store.document)),
            ),
            None,
            Menu("&Tool", tools),
            Menu("C&lass of new and selected points", labels),
            Command("add_class", "Add a cla&ss", classes.add_class, enabled=classifies),
            Command("rename_class", "Rena&me the class…", classes.rename, ("F2",), enabled=classifies),
        ),
    )


def _data(window: "Window") -> Menu:
    store, opener = window.store, window.opener

    def show(name: str) -> None:
        store.edit("Example", lambda document: with_example(document, name, None, None, 0), replaces=True)

    def examples(task: Task) -> list[Command]:
        return [Command(f"example_{n}", g.title, partial(show, n)) for n, g in GENERATORS.items() if g.task == task]

    iris = Command("example_iris", "Iris flowers", opener.open_iris)
    return Menu(
        "&Data",
        (
            Menu("&Examples", (*examples(Task.CLASSIFY), iris, None, *examples(Task.REGRESS))),
            window.points_toggle.command(),
            None,
            Command("load_test_set", "Load &test set…", opener.choose_test_set),
            Command(
                "drop_test_set",
                "&Remove test set",
                opener.drop_test_set,
                enabled=lambda: store.document.test is not None,
            ),
            None,
            Command(
                "save_points", "&Save points…", window.saver.save_points, enabled=lambda: bool(len(store.document))
            ),
        ),
    )


def _view(window: "Window") -> Menu:
    store, canvas, presenter = window.store, window.canvas, window.presenter

    def can_toggle(layer: Layer) -> bool:
        document, style = store.document, store.view_state.style
        free = not layer.is_replaced(document, style) and layer.name not in style.forced_layers
        return style.shows_model and layer.is_offered(document, style) and free

    def is_drawn(layer: Layer) -> bool:
        return layer.name in store.view_state.style.forced_layers or (
            can_toggle(layer) and store.shows_layer(layer.name)
        )

    layers = (
        Command(
            f"layer_{layer.name}",
            layer.title,
            partial(store.toggle_layer, layer.name),
            help=layer.help,
            enabled=partial(can_toggle, layer),
            checked=partial(is_drawn, layer),
        )
        for layer in LAYERS
    )
    themes = tuple(
        Command(
            f"theme_{name}",
            title,
            partial(window.set_theme, name),
            checked=partial(lambda n: window.theme_choice == n, name),
        )
        for name, title in (("system", "As the &system"), ("light", "&Light"), ("dark", "&Dark"))
    )
    return Menu(
        "&View",
        (
            Command(
                "fit",
                "&Fit the points",
                canvas.fit_all,
                ("F", "Ctrl+0"),
                "Bring all points into view.",
                "fit-to-screen-outline",
            ),
            Command("zoom_in", "Zoom &in", partial(canvas.zoom, 1.25), ("Ctrl++", "Ctrl+=")),
            Command("zoom_out", "Zoom &out", partial(canvas.zoom, 0.8), ("Ctrl+-",)),
            None,
            *layers,
            None,
            window.comparison.command(),
            None,
            Command(
                "settings",
                "All &settings",
                lambda: window.main_layout.toggle_settings(),
                ("F9",),
                "Show or hide the panel of settings.",
                "tune-variant",
                checked=lambda: window.main_layout.shows_all_settings,
            ),
            Menu("&Theme", themes),
            None,
            Command(
                "present",
                "&Presenter mode",
                presenter.toggle,
                ("F5", "Shift+F5"),
                "Fill the screen with large type and few controls, or go back.",
                "presentation-play",
                checked=lambda: presenter.active,
            ),
            Command(
                "stop_presenting",
                "Lea&ve presenter mode",
                presenter.stop,
                ("Esc",),  # which first lets go of a selection
                "Go back to the ordinary window.",
                "fullscreen-exit",
                lambda: presenter.active and not (store.view_state.selection and store.view_state.has_canvas),
            ),
        ),
    )


def _labs(window: "Window") -> Menu:
    store = window.store

    def entry(name: str | None, title: str, *keys: str) -> Command:
        return Command(
            f"lab_{name}",
            title,
            partial(store.set_view_state, lab=name),
            keys,
            checked=lambda: store.view_state.lab == name,
        )

    entries: list[Command | None] = [entry(None, "&Workbench", "Ctrl+1")]
    for group in GROUPS:
        entries += [None, *(entry(lab.name, lab.title) for lab in LABS.values() if lab.group == group)]
    return Menu("&Labs", tuple(entries))


def _help(window: "Window") -> Menu:
    return Menu(
        "&Help",
        (
            Command("shortcuts", "&Keys and mouse", window.show_shortcuts, ("F1",)),
            Command("about", "&About SVM Lab", window.show_about),
        ),
    )
