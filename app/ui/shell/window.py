"""The main window: it makes the parts, joins them and ends them."""

from functools import partial
from pathlib import Path
from typing import ClassVar

from PySide6.QtCore import QByteArray, QCoreApplication, QSize, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QMainWindow

from ...engine.base.errors import SvmLabError
from ...engine.base.files import PathLike
from ...engine.document.create import from_example
from ...engine.document.document import Document
from ...engine.document.lesson import Lesson
from ...engine.formats.documents import is_document
from ...engine.formats.importing import ImportResult, ImportSource, open_source
from ...engine.runtime.work import run_to_completion
from ...engine.runtime.worker_process import WorkerProcess
from ...engine.svm.model import Model
from ...estimators import SVC, SVR, _estimator_for
from ..canvas.canvas import Canvas
from ..canvas.comparison import Comparison
from ..canvas.notices import Message
from ..export.exporter import Exporter
from ..files.opener import FileOpener
from ..files.recovery import Recovery
from ..files.saver import FileSaver
from ..formulas import typesetting
from ..labs.pane import LabPane
from ..lessons.author import LessonAuthor
from ..lessons.menu import lessons_menu
from ..lessons.player import LessonPlayer
from ..panels.classes import ClassBar, escape_mnemonics
from ..panels.lab_list import LabList
from ..panels.layers import LayerBar
from ..panels.model_form import ModelForm
from ..panels.points_toggle import PointsDockToggle
from ..panels.sidebar import Sidebar
from ..panels.status import StatusBar
from ..preferences import preferences, recent_files
from ..runtime.garbage import GarbageCollector
from ..runtime.termination import add_termination_callback, remove_termination_callback
from ..store import Store
from ..theme import Theme, apply_palette, style_sheet, theme_for
from ..workbench import Workbench
from . import help as help_pages
from .actions import CommandActions
from .layout import MainLayout
from .menus import menus
from .presenter import Presenter

_TITLE_BAR_PIXELS = 32
_LEAST_SIZE = 900, 540  # stated, so that nothing inside can make the window outgrow a screen


class Window(QMainWindow):
    """Public: `canvas`, `model` and `model_shown`."""

    model_shown = Signal()
    _wrapped: tuple[Model | None, SVC | SVR | None] = None, None
    is_application = False  # rather than a part of someone's script
    _open: ClassVar[set["Window"]] = set()  # a window lives until it is closed, whoever else keeps it

    def __init__(self, path: PathLike | None = None) -> None:
        first = None if path is None else _read_first(Path(path))
        super().__init__()
        Window._open.add(self)
        self._closed, self._collector = False, GarbageCollector(self)
        self.theme_choice = str(preferences().value("theme", "system"))
        self.store = Store(from_example("moons"), self)
        self.set_theme(self.theme_choice)
        self._compiler, self._lab_process = WorkerProcess(), WorkerProcess()
        self.workbench = Workbench(self.store, self._compiler, self)
        self.canvas = Canvas(self.store, self.workbench)
        self.labs = LabPane(self.store, self.canvas, self._lab_process)
        self.saver = FileSaver(self.store, self.workbench, self)
        self.opener = FileOpener(self.store, self.saver, self)
        self.recovery = Recovery(self.store, self)
        self.player = LessonPlayer(self.store, self.labs, self)
        self.author, self.presenter = LessonAuthor(self, self.player), Presenter(self)
        self._make_panels()
        self.comparison = Comparison(self.store, self.workbench, self.canvas, self)
        self.exporter, self.points_toggle = Exporter(self), PointsDockToggle(self)
        self.commands = CommandActions(self, self.store, menus(self, lessons_menu(self)), self.class_bar)
        self.main_layout = MainLayout(self)
        self.setCentralWidget(self.main_layout)
        self.main_layout.arrange()
        self._connect()
        self._restore_size()
        self.setAcceptDrops(True)
        self.setWindowIcon(help_pages.program_icon())
        self.canvas.setFocus()
        self._start_with(path, first)
        self._show_title()
        self._offer_recovery()

    @property
    def model(self) -> SVC | SVR | None:
        """The fitted estimator on screen, or None."""
        model = self.workbench.model
        if model is not self._wrapped[0]:
            self._wrapped = model, None if model is None else _estimator_for(model)
        return self._wrapped[1]

    @property
    def idle(self) -> bool:
        parts = self.labs, self.opener, self.comparison, self.exporter
        return self.workbench.idle and not (typesetting.busy() or any(part.busy for part in parts))

    def set_theme(self, choice: str) -> None:
        if choice != self.theme_choice:
            preferences().setValue("theme", choice)
        self.theme_choice, view_state = choice, self.store.view_state
        self.show_theme(theme_for(choice, view_state.theme.zoom), view_state.presenting)

    def show_theme(self, theme: Theme, presenting: bool) -> None:
        apply_palette(theme)
        self.setStyleSheet(style_sheet(theme))
        self.store.set_view_state(theme=theme, presenting=presenting)

    def show_shortcuts(self) -> None:
        help_pages.show_shortcuts(self, self.commands.actions.values())

    def show_about(self) -> None:
        help_pages.show_about(self)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if paths := [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]:
            event.acceptProposedAction()
            self.opener.open(paths[0])

    def closeEvent(self, event: QCloseEvent) -> None:
        # A program that closes the window has no one to answer a question, so the unsaved work is kept instead.
        asked = event.spontaneous() or self.is_application
        if not self._closed and asked and not self._may_end():
            event.ignore()
            return
        self._shut_down(keep_unsaved=not asked)

    def quit(self) -> None:
        if self._may_end():
            self._shut_down(keep_unsaved=False)
            self.close()

    def _may_end(self) -> bool:
        if not self.author.confirm_discard():
            return False
        self.player.restore_own_work()
        return self.saver.confirm_discard()

    def _shut_down(self, keep_unsaved: bool = True) -> None:
        if self._closed:
            return
        self._closed = True
        preferences().setValue("geometry", self.presenter.normal_geometry or self.saveGeometry())
        (self.author.keep_draft if keep_unsaved else self.author.drop_draft)()
        remove_termination_callback(self.author.keep_draft)
        self.player.stop()
        self._compiler.close()
        self._lab_process.close()
        self.labs.shut_down()
        self.opener.close()
        self.exporter.close()
        self.comparison.close()
        self.workbench.close()
        self.recovery.close(keep_unsaved)
        typesetting.wait_for_all()
        self._collector.close()
        Window._open.discard(self)

    def _make_panels(self) -> None:
        store = self.store
        self.class_bar, self.lab_list, self.sidebar = ClassBar(store), LabList(store), Sidebar(store, self.workbench)
        self.layer_bar, self.compact_form = LayerBar(store), ModelForm(store, brief=True)
        self.status_bar = StatusBar(store, self.workbench)
        self.setStatusBar(self.status_bar)

    def _connect(self) -> None:
        self.workbench.model_shown.connect(self.model_shown)
        self.store.document_changed.connect(self._show_title)
        self.player.changed.connect(self._show_title)
        self.player.about_to_switch.connect(self.comparison.unpin)
        self.player.pin_requested.connect(self.comparison.pin_document)
        self.opener.lesson_read.connect(self.author.open)
        self.opener.about_to_replace.connect(self.player.restore_own_work)
        self.saver.renamed.connect(self._show_title)
        self.saver.renamed.connect(self.recovery.schedule)
        self.comparison.changed.connect(self.sidebar.show_pinned)
        self.comparison.changed.connect(self.commands.refresh)
        self.saver.notified.connect(self.canvas.show_info)
        self.opener.notified.connect(self.canvas.show_info)
        self.opener.busy_changed.connect(partial(self.status_bar.show_reading, self.opener.cancel))
        for spoken in (self.store.refused, self.saver.notified):
            spoken.connect(self._tell_without_canvas)
        self.commands.menus["Open recent"].aboutToShow.connect(self._list_recent)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_system)
        if (app := QCoreApplication.instance()) is not None:
            app.aboutToQuit.connect(self._shut_down)
        add_termination_callback(self.author.keep_draft)

    def _tell_without_canvas(self, text: str) -> None:
        """Some labs hide the canvas and its banner, and a save that fails there must still say so."""
        if not self.canvas.isVisible():
            self.exporter.say(text)

    def _restore_size(self) -> None:
        room = self.screen().availableGeometry()
        self.setMinimumSize(QSize(*_LEAST_SIZE).boundedTo(room.size()))
        self.resize(min(max(1280, round(0.8 * room.width())), 1600), min(max(720, round(0.8 * room.height())), 960))
        if QGuiApplication.platformName() != "offscreen":
            self.resize(self.size().boundedTo(room.size() - QSize(0, _TITLE_BAR_PIXELS)))
            if isinstance(geometry := preferences().value("geometry"), QByteArray):
                self.restoreGeometry(geometry)

    def _start_with(self, path: PathLike | None, first: Document | Lesson | ImportResult | None) -> None:
        if path is None or first is None:
            return
        if isinstance(first, Lesson):
            self.author.open(first, Path(path))
        elif isinstance(first, Document):
            self.opener.replace_document(first, Path(path), [], own_file=is_document(path))
        elif first.document is not None:
            self.opener.replace_document(first.document, Path(path), first.notes)
        else:
            QTimer.singleShot(0, self, partial(self.opener.show_opened, ImportSource(Path(path)), first))

    def _offer_recovery(self) -> None:
        if self.recovery.has_orphan():
            text = "Some work was left unsaved when SVM Lab last stopped."
            self.canvas.show_message(Message(text, True, "Recover it", self.recover), 60)

    def recover(self) -> None:
        self.player.restore_own_work()
        if self.saver.confirm_discard() and (document := self.recovery.take_orphan()) is not None:
            self.saver.attach(None, own_file=False)
            self.store.reset(document, saved=False)
            self.commands.refresh()

    def _follow_system(self) -> None:
        self.set_theme(self.theme_choice)

    def _show_title(self) -> None:
        name = "Untitled" if self.saver.source is None else self.saver.source.name
        if self.player.on_step and self.player.lesson is not None:
            name = self.player.lesson.title
        self.setWindowTitle(f"{name.replace('[*]', '[*][*]')}[*] – SVM Lab")
        if (modified := self.store.modified or self.author.edited) != self.isWindowModified():
            self.setWindowModified(modified)  # Qt would tell the window system again, at every step of a drag

    def _list_recent(self) -> None:
        menu = self.commands.menus["Open recent"]
        menu.clear()
        for path in recent_files():
            menu.addAction(escape_mnemonics(f"{path.name} – {path.parent}"), partial(self.opener.open, path))
        if menu.isEmpty():
            menu.addAction("No recent files").setEnabled(False)


def _read_first(path: Path) -> Document | Lesson | ImportResult:
    """Before there is a window, so that a bad file is an error to whoever named it."""
    first = run_to_completion(open_source(ImportSource(path)))
    if isinstance(first, ImportResult) and first.document is None and not first.can_be_mended:
        raise SvmLabError(first.problem)
    return first
