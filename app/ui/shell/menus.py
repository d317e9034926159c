"""The menu bar as data. Each function is handed the parts whose commands its menu holds."""

from collections.abc import Callable
from functools import partial

from ...engine.base.task import Task
from ...engine.data.generators import GENERATORS
from ...engine.document.create import with_example
from ...engine.labs import GROUPS, LABS
from ..canvas.canvas import Canvas
from ..canvas.commands import solution_command, weight_menu
from ..canvas.comparison import Comparison
from ..command import Command, Menu, StandardKey
from ..export.exporter import Exporter
from ..files.opener import FileOpener
from ..files.predict_command import PredictCommand
from ..files.saver import FileSaver
from ..lessons.author import LessonAuthor
from ..panels.classes import ClassBar
from ..panels.columns_command import ColumnsCommand
from ..panels.data import one_feature_command
from ..panels.table.toggle import TableToggle
from ..panels.tune import TunePanel
from ..store import Store
from .pen import PenOverlay
from .presenter import Presenter
from .settings_toggle import SettingsToggle
from .store_commands import history_commands, layer_commands, selection_commands, tool_commands
from .theme_switcher import ThemeSwitcher
from .user_solver_loader import UserSolverLoader


def file_menu(
    store: Store,
    opener: FileOpener,
    saver: FileSaver,
    author: LessonAuthor,
    exporter: Exporter,
    quit_program: Callable[[], None],
) -> Menu:
    # While a lesson's step is shown, the user's own file is never written.
    def save() -> None:
        if not store.borrowing:
            saver.save()
        elif author.edited:
            author.save()
        else:
            saver.save_step_copy()

    def save_as() -> None:
        if store.borrowing:
            saver.save_step_copy()
        else:
            saver.save_as()

    return Menu(
        "&File",
        (
            Command("new", "&New", opener.new, (StandardKey.New,)),
            Command("open", "&Open…", opener.ask_for_file, (StandardKey.Open,)),
            Menu("Open &recent", fill=opener.fill_recent_menu),
            Command("recover", "Recover &unsaved work", opener.recover, enabled=opener.can_recover),
            None,
            Command("save", "&Save", save, (StandardKey.Save,)),
            Command("save_as", "Save &as…", save_as, ("Ctrl+Shift+S",)),
            None,
            Command(
                "export_model",
                "&Export model…",
                saver.export_model,
                ("Ctrl+E",),
                help="Save the trained model, for SVM Lab or for your own programs.",
            ),
            Command("load_model", "&Load model…", opener.ask_for_model),
            Command("copy_code", "&Copy as scikit-learn code", saver.copy_code),
            None,
            *exporter.commands(),
            None,
            Command("quit", "&Quit", quit_program, ("Ctrl+Q",)),
        ),
    )


def edit_menu(store: Store, opener: FileOpener, class_bar: ClassBar) -> Menu:
    return Menu(
        "&Edit",
        (
            *history_commands(store),
            None,
            Command("paste", "&Paste table", opener.paste, (StandardKey.Paste,)),
            *selection_commands(store),
            None,
            Menu("&Tool", tool_commands(store)),
            weight_menu(store),
            *class_bar.menu_entries(),
        ),
    )


def data_menu(
    store: Store,
    opener: FileOpener,
    saver: FileSaver,
    table: TableToggle,
    columns: ColumnsCommand,
    tune_panel: TunePanel,
    predict: PredictCommand,
) -> Menu:
    def show_example(name: str) -> None:
        store.edit("Example", lambda document: with_example(document, name, None, None, 0), replaces=True)

    def examples(task: Task) -> list[Command]:
        return [
            Command(f"example_{name}", generator.title, partial(show_example, name), needs_canvas=True)
            for name, generator in GENERATORS.items()
            if generator.task == task
        ]

    iris = Command("example_iris", "Iris flowers", opener.open_iris, needs_canvas=True)
    return Menu(
        "&Data",
        (
            Menu(
                "&Examples",
                (*examples(Task.CLASSIFY), iris, None, *examples(Task.REGRESS), None, *examples(Task.NOVELTY)),
            ),
            table.command(),
            columns.command(),
            one_feature_command(store),
            None,
            tune_panel.command(),
            Command("load_test_set", "Load &test set…", opener.ask_for_test_set),
            Command(
                "drop_test_set",
                "&Remove test set",
                opener.drop_test_set,
                enabled=lambda: store.document.test is not None,
            ),
            None,
            predict.command(),
            Command("save_points", "&Save points…", saver.save_points, enabled=lambda: bool(len(store.document))),
        ),
    )


def view_menu(
    store: Store,
    canvas: Canvas,
    comparison: Comparison,
    settings_toggle: SettingsToggle,
    theme_switcher: ThemeSwitcher,
    presenter: Presenter,
    pen: PenOverlay,
) -> Menu:
    return Menu(
        "&View",
        (
            Command(
                "fit",
                "&Fit the points",
                canvas.fit_all,
                ("F",),
                help="Bring all points into view.",
                icon="fit-to-screen-outline",
                needs_canvas=True,
            ),
            Command("zoom_in", "Zoom &in", partial(canvas.zoom, 1.25), ("+", "="), needs_canvas=True),
            Command("zoom_out", "Zoom &out", partial(canvas.zoom, 0.8), ("-",), needs_canvas=True),
            None,
            solution_command(store),
            Menu("&Layers", layer_commands(store)),
            None,
            comparison.command(),
            None,
            settings_toggle.command(),
            theme_switcher.menu(),
            theme_switcher.size_menu(),
            None,
            *presenter.commands(),
            pen.menu(),
        ),
    )


def labs_menu(store: Store, solver_loader: UserSolverLoader) -> Menu:
    def entry(name: str | None, title: str, *shortcuts: str) -> Command:
        open_lab = partial(store.set_view_state, lab=name)
        return Command(f"lab_{name}", title, open_lab, shortcuts, checked=lambda: store.view_state.lab == name)

    entries: list[Command | None] = [entry(None, "&Workbench", "Ctrl+1")]
    for group in GROUPS:
        entries += [None, *(entry(lab.name, lab.title) for lab in LABS.values() if lab.group == group)]
    return Menu("&Labs", (*entries, None, *solver_loader.commands()))
