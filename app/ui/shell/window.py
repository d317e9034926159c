"""The main window, which creates its parts, connects them and shuts them down."""

from functools import partial
from pathlib import Path
from typing import ClassVar

from PySide6.QtCore import QCoreApplication, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QMainWindow

from ...engine.base.files import PathLike
from ...engine.document.create import from_example
from ...engine.runtime.worker_process import WorkerProcess
from ...engine.svm.model import Model
from ...estimators import Estimator, _estimator_for
from ..canvas.canvas import Canvas
from ..canvas.comparison import Comparison
from ..canvas.notices import Message
from ..export.exporter import Exporter
from ..export.handout.commands import HandoutCommands
from ..export.source import ExportSource
from ..files.opener import FileContent, FileOpener, read_at_once
from ..files.predict_command import PredictCommand
from ..files.recovery import Recovery
from ..files.saver import FileSaver
from ..formulas import typesetting
from ..labs.pane import LabPane
from ..labs.view_keeper import ViewKeeper
from ..lessons.author import LessonAuthor
from ..lessons.bar import LessonBar
from ..lessons.menu import LessonCommands
from ..lessons.player import LessonPlayer
from ..lessons.recorder import StepRecorder
from ..panels.classes import ClassBar
from ..panels.columns_command import ColumnsCommand
from ..panels.control_strip import ControlStrip
from ..panels.lab_list import LabList
from ..panels.sidebar import Sidebar
from ..panels.status import StatusBar
from ..panels.table.toggle import TableToggle
from ..runtime.tuning import ProcessTuning
from ..runtime.worker import LatestJobWorker
from ..store import Store
from ..workbench import Workbench
from .actions import CommandActions
from .desktop.menu_entry import desktop_commands
from .exception_handler import ExceptionHandler
from .geometry import remember_geometry, restore_geometry
from .help import help_menu, program_icon
from .layout import MainLayout
from .menus import data_menu, edit_menu, file_menu, labs_menu, view_menu
from .pen import PenOverlay
from .presenter import Presenter
from .settings_toggle import SettingsToggle
from .theme_switcher import ThemeSwitcher
from .toolbars import Toolbars
from .user_solver_loader import UserSolverLoader


class Window(QMainWindow):
    """The main window, as `svmlab.ui.open_window` returns it.

    The attributes below and those of QMainWindow are public. `close()` asks nothing, and keeps unsaved work for
    File > Recover unsaved work.

    Parameters
    ----------
    path : str or path-like, optional
        A document, data file, model or lesson to show in place of the example.

    Attributes
    ----------
    canvas : pyqtgraph.PlotWidget
        The plot of the points, which takes the mouse.
    model : SVC, NuSVC, SVR, NuSVR, OneClassSVM or None
        The fitted estimator on screen.
    model_shown : Signal
        Emitted, with no arguments, when the model of the latest edit is on the canvas.

    Raises
    ------
    SvmLabError
        If `path` cannot be read.

    Examples
    --------
    >>> window = svmlab.ui.open_window()  # doctest: +SKIP
    >>> window.model_shown.connect(lambda: print(len(window.model.support_)))  # doctest: +SKIP
    """

    model_shown = Signal()
    _estimator_cache: tuple[Model | None, Estimator | None] = None, None
    _is_application = False  # rather than a part of someone's script
    _open: ClassVar[set["Window"]] = set()  # a window lives until it is closed, whoever else keeps it

    def __init__(self, path: PathLike | None = None, *, _by_user: bool = False) -> None:
        initial = None if path is None else read_at_once(Path(path), _by_user)
        super().__init__()
        self._closed, self._tuning = False, ProcessTuning(self)
        try:
            self._build(path, initial, _by_user)
        except BaseException:
            self._abandon()
            raise
        Window._open.add(self)

    def _abandon(self) -> None:
        """End the threads of a window that could not be built, and restore the process."""
        self._closed = True
        for worker in self.findChildren(LatestJobWorker):
            worker.close()
        for recovery in self.findChildren(Recovery):
            recovery.close(keep_unsaved=False)
        for author in self.findChildren(LessonAuthor):
            author.shut_down(keep_unsaved=True)
        self._tuning.close()

    def _build(self, path: PathLike | None, initial: FileContent | None, by_user: bool) -> None:
        restore_geometry(self)  # first, since the theme's zoom depends on it
        self.store = Store(from_example("moons"), self)
        self.theme_switcher = ThemeSwitcher(self.store, self)
        self._compiler, self._lab_process = WorkerProcess(), WorkerProcess()
        self.workbench = Workbench(self.store, self._compiler, self)
        self.canvas = Canvas(self.store, self.workbench)
        self.labs = LabPane(self.store, self.canvas, self._lab_process)
        self._make_parts()
        self._make_menus()
        self._make_layout()
        self._connect()
        self.setAcceptDrops(True)
        self.setWindowIcon(program_icon())
        self.canvas.setFocus()
        if path is not None and initial is not None:
            self.opener.show_initial(Path(path), initial, by_user)
        self._update_title()
        self._offer_recovery()

    @property
    def model(self) -> Estimator | None:
        """The fitted estimator on screen.

        Returns
        -------
        SVC, NuSVC, SVR, NuSVR, OneClassSVM or None
            None while there is no model, as before the first fit ends or when the points have only one class.

        Examples
        --------
        >>> window.model.predict([[0.0, 0.5]])  # doctest: +SKIP
        """
        model = self.workbench.model
        if model is not self._estimator_cache[0]:
            self._estimator_cache = model, None if model is None else _estimator_for(model)
        return self._estimator_cache[1]

    @property
    def idle(self) -> bool:
        """Whether all background work has ended, and its results are on screen."""
        parts = (
            self.labs,
            self.opener,
            self.comparison,
            self.exporter,
            self.player,
            self.sidebar.tune_panel,
            self.theme_switcher,
            self.table_toggle,
            self.predict_command,
        )
        return self.workbench.idle and not (typesetting.busy() or any(part.busy for part in parts))

    def become_application(self, *, present: bool) -> None:
        """Act as the whole program: ask before closing on unsaved work, and report uncaught exceptions."""
        self._is_application = True
        QGuiApplication.setWindowIcon(self.windowIcon())
        ExceptionHandler(self.store, self.recovery, self.commands.actions["save_as"].trigger, self).install()
        if present:
            self.presenter.start()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if paths := [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]:
            event.acceptProposedAction()
            self.opener.open(paths[0])

    def closeEvent(self, event: QCloseEvent) -> None:
        # A program that closes the window has no one to answer a question, so the unsaved work is kept instead.
        by_user = event.spontaneous() or self._is_application
        if not self._closed and by_user and not self._confirm_close():
            event.ignore()
            return
        self._shut_down(keep_unsaved=not by_user)

    def quit(self) -> None:
        """Close the window, offering first to save any changes."""
        if self._confirm_close():
            self._shut_down(keep_unsaved=False)
            self.close()

    def _confirm_close(self) -> bool:
        if not self.author.confirm_discard():
            return False
        self.player.restore_own_work()
        return self.saver.confirm_discard()

    def _shut_down(self, keep_unsaved: bool = True) -> None:
        if self._closed:
            return
        self._closed = True
        try:
            self._close_parts(keep_unsaved)
        finally:
            self._tuning.close()
            Window._open.discard(self)

    def _close_parts(self, keep_unsaved: bool) -> None:
        remember_geometry(self.presenter.normal_geometry or self.saveGeometry())
        self.author.shut_down(keep_unsaved)
        self.player.close()
        self._compiler.close()
        self._lab_process.close()
        self.solver_loader.close()
        self.labs.shut_down()
        self.opener.close()
        self.exporter.close()
        self.sidebar.tune_panel.shut_down()
        self.comparison.close()
        self.table_toggle.close()
        self.columns_command.close()
        self.predict_command.close()
        self.workbench.close()
        self.recovery.close(keep_unsaved)
        typesetting.wait_for_all()

    def _make_parts(self) -> None:
        store, workbench, canvas, labs = self.store, self.workbench, self.canvas, self.labs
        self.view_keeper = ViewKeeper(store, canvas, labs)
        self.saver = FileSaver(store, workbench, self, views=self.view_keeper)
        self.recovery = Recovery(store, self, views=self.view_keeper)
        self.opener = FileOpener(store, self.saver, self.recovery, self, views=self.view_keeper)
        self.class_bar, self.lab_list, self.sidebar = ClassBar(store), LabList(store), Sidebar(store, workbench)
        self.control_strip, self.status_bar = ControlStrip(store), StatusBar(store, workbench)
        self.comparison = Comparison(store, workbench, canvas, self)
        self.player = LessonPlayer(store, canvas, labs, self.comparison, self, workbench=workbench)
        recorder = StepRecorder(store, labs, self.comparison, self.sidebar.model_form, view_keeper=self.view_keeper)
        self.author = LessonAuthor(store, self.player, recorder, self.saver, self)
        source = ExportSource(store, workbench, canvas, labs, self.comparison)
        self.exporter = Exporter(store, workbench, source, self.saver, self)
        self.presenter = Presenter(store, self.theme_switcher, canvas, self)
        self.solver_loader = UserSolverLoader(store, labs, self.saver, self)
        self.pen = PenOverlay(store, (canvas, labs), self)
        self.settings_toggle, self.columns_command = SettingsToggle(store, self), ColumnsCommand(store, self)
        self.table_toggle = TableToggle(store, workbench, canvas, self.saver.save_csv, self)
        self.predict_command = PredictCommand(store, workbench, self.opener, self.saver, self)

    def _make_menus(self) -> None:
        store, opener, saver = self.store, self.opener, self.saver
        self.commands = CommandActions(store, self)
        self.lesson_commands = LessonCommands(
            store, self.player, self.author, controls=self.sidebar.controls, actions=self.commands.actions, parent=self
        )
        handouts = HandoutCommands(self.exporter, saver, lambda: (self.player.lesson, self.author.path), self)
        menus = (
            file_menu(store, opener, saver, self.author, self.exporter, self.quit),
            edit_menu(store, opener, self.class_bar),
            data_menu(
                store,
                opener,
                saver,
                self.table_toggle,
                self.columns_command,
                self.sidebar.tune_panel,
                self.predict_command,
            ),
            view_menu(
                store, self.canvas, self.comparison, self.settings_toggle, self.theme_switcher, self.presenter, self.pen
            ),
            labs_menu(store, self.solver_loader),
            self.lesson_commands.menu(handouts.menu()),
        )
        desktop = desktop_commands(saver.notified.emit, store.refused.emit)
        self.commands.add_menus([*menus, help_menu(self, menus, desktop)])
        self.toolbars = Toolbars(store, self.commands, self.class_bar, self.menuBar())

    def _make_layout(self) -> None:
        self.lesson_bar = LessonBar(self.store, self.player, self.commands.actions)
        self.main_layout = MainLayout(
            self.store,
            self.settings_toggle,
            self.toolbars,
            lab_list=self.lab_list,
            lesson_bar=self.lesson_bar,
            canvas=self.canvas,
            control_strip=self.control_strip,
            labs=self.labs,
            sidebar=self.sidebar,
        )
        self.setStatusBar(self.status_bar)
        self.status_bar.add_progress(self.exporter.progress)
        self.status_bar.add_progress(self.sidebar.tune_panel.status_progress)
        self.addToolBar(self.toolbars.main)
        self.setCentralWidget(self.main_layout)
        self.main_layout.updated.connect(self._update_bars)
        self.main_layout.refresh()

    def _update_bars(self) -> None:
        view_state = self.store.view_state
        self.menuBar().setVisible(not view_state.presenting)
        self.toolbars.main.setVisible(not view_state.presenting)
        self.status_bar.setVisible(not view_state.presenting or view_state.lab is None)
        self.commands.refresh()

    def _connect(self) -> None:
        self.workbench.model_shown.connect(self.model_shown)
        self.store.outline_changed.connect(self._update_title)
        self.player.changed.connect(self.main_layout.refresh)
        self.player.changed.connect(self._update_title)
        self.player.changed.connect(lambda: self.pen.turn_to_step(self.player.step))
        self.player.about_to_switch.connect(self.settings_toggle.clear_override)
        self.opener.lesson_read.connect(self.author.open)
        self.opener.about_to_replace.connect(self.player.restore_own_work)
        self.saver.file_changed.connect(self._update_title)
        self.saver.file_changed.connect(self.recovery.schedule)
        self.comparison.changed.connect(self.sidebar.show_pinned)
        self.comparison.changed.connect(self.commands.refresh)
        self.saver.notified.connect(self.canvas.show_info)
        self.opener.notified.connect(self.canvas.show_info)
        self.solver_loader.notified.connect(self.status_bar.show_notice)
        self.opener.busy_changed.connect(partial(self.status_bar.show_reading, self.opener.cancel))
        for signal in (self.store.refused, self.saver.notified):
            signal.connect(self._notify_without_canvas)
        self.exporter.started.connect(self.status_bar.show_lasting_notice)
        self.exporter.ended.connect(self.status_bar.show_notice)
        self.table_toggle.visibility_changed.connect(self.commands.refresh)
        self.lesson_commands.open_requested.connect(self.opener.ask_for_lesson)
        self.lesson_commands.lab_switch_requested.connect(self.presenter.switch_lab)
        if (app := QCoreApplication.instance()) is not None:
            app.aboutToQuit.connect(self._shut_down)

    def _notify_without_canvas(self, text: str) -> None:
        """Use the status bar where a lab hides the canvas and its banner, so that a failed save is still seen."""
        if not self.canvas.isVisible():
            self.status_bar.show_notice(text)

    def _offer_recovery(self) -> None:
        if self.recovery.has_orphan():
            text = "Some work was left unsaved when SVM Lab last stopped."
            self.canvas.show_message(Message(text, True, "Recover it", self.opener.recover), 60)

    def _update_title(self) -> None:
        name = "Untitled" if self.saver.source is None else self.saver.source.name
        if self.player.on_step and self.player.lesson is not None:
            name = self.player.lesson.title
        self.setWindowTitle(f"{name.replace('[*]', '[*][*]')}[*] – SVM Lab")
        if (modified := self.store.modified or self.author.edited) != self.isWindowModified():
            self.setWindowModified(modified)  # Qt would tell the window system again, at every step of a drag
