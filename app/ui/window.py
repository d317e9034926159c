"""The main window: it makes the parts, lays them out and ends them."""

from functools import partial
from pathlib import Path
from typing import ClassVar

from PySide6.QtCore import QByteArray, QCoreApplication, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QHBoxLayout, QMainWindow, QSplitter, QVBoxLayout, QWidget

from ..engine.document import Document
from ..engine.errors import SvmLabError
from ..engine.formats.files import PathLike
from ..engine.importing import Import, Source, opening
from ..engine.opening import from_example
from ..engine.remote import Remote
from ..engine.theory import LABS
from ..engine.work import finish
from ..estimators import SVC, SVR, _estimator_for
from . import help as help_pages
from .actions import Actions
from .canvas.canvas import Canvas
from .canvas.notices import Message
from .collector import Collector
from .commands import menus
from .compare import Comparison
from .files.exporter import Exporter
from .files.opener import Opener
from .files.preferences import preferences, recent_files
from .files.recovery import Recovery
from .files.saver import Saver
from .labs.pane import LabPane
from .panels.classes import ClassBar, mnemonic_free
from .panels.layers import LayerBar
from .panels.machine import MachineForm
from .panels.navigator import Navigator
from .panels.sidebar import Sidebar
from .panels.status import StatusBar
from .panels.table_switch import TableSwitch
from .store import Choices, Store
from .theme import apply_palette, style_sheet, theme_for
from .widgets import rule
from .workbench import Workbench

_ROOM_FOR_BOTH = 1700  # the width from which a lab and all the settings fit side by side


class Window(QMainWindow):
    """Public: `canvas`, `model` and `model_shown`."""

    model_shown = Signal()
    is_the_program = False  # rather than a part of someone's script
    _open: ClassVar[set["Window"]] = set()  # a window lives until it is closed, whoever else keeps it

    def __init__(self, path: PathLike | None = None) -> None:
        first = None if path is None else _read_first(Path(path))
        super().__init__()
        Window._open.add(self)
        self._closed, self._collector = False, Collector(self)
        self.theme_choice = str(preferences().value("theme", "system"))
        self.store = Store(from_example("moons"), self)
        self.set_theme(self.theme_choice)
        self._compiler, self._lab_process = Remote(), Remote()
        self.workbench = Workbench(self.store, self._compiler, self)
        self.canvas = Canvas(self.store, self.workbench)
        self.labs = LabPane(self.store, self.canvas, self._lab_process)
        self.saver = Saver(self.store, self.workbench, self)
        self.opener = Opener(self.store, self.saver, self)
        self.recovery = Recovery(self.store, self)
        self._sidebar_choices: dict[bool, bool] = {}  # by whether a lab is open
        self._lay_out()
        self.comparison = Comparison(self.store, self.workbench, self.canvas, self)
        self.exporter, self.table = Exporter(self), TableSwitch(self)
        self.commands = Actions(self, self.store, menus(self), self.class_bar)
        self._connect()
        self._arrange()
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
        return None if self.workbench.model is None else _estimator_for(self.workbench.model)

    @property
    def idle(self) -> bool:
        return self.workbench.idle and not any(p.busy for p in (self.labs, self.opener, self.comparison, self.exporter))

    @property
    def shows_sidebar(self) -> bool:
        in_lab = self.store.choices.lab is not None
        return self._sidebar_choices.get(in_lab, not in_lab or self.width() >= _ROOM_FOR_BOTH)

    def toggle_sidebar(self) -> None:
        self._sidebar_choices[self.store.choices.lab is not None] = not self.shows_sidebar
        self._arrange()

    def set_theme(self, choice: str) -> None:
        if choice != self.theme_choice:
            preferences().setValue("theme", choice)
        self.theme_choice, theme = choice, theme_for(choice, self.store.choices.theme.zoom)
        apply_palette(theme)
        self.setStyleSheet(style_sheet(theme))
        self.store.choose(theme=theme)

    def show_shortcuts(self) -> None:
        help_pages.show_shortcuts(self, self.commands.named.values())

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
        asked = event.spontaneous() or self.is_the_program
        if not self._closed and asked and not self.saver.may_discard():
            event.ignore()
            return
        self._shut_down(keep_unsaved=not asked)

    def quit(self) -> None:
        if self.saver.may_discard():
            self._shut_down(keep_unsaved=False)
            self.close()

    def _shut_down(self, keep_unsaved: bool = True) -> None:
        if self._closed:
            return
        self._closed = True
        preferences().setValue("geometry", self.saveGeometry())
        self._compiler.close()
        self._lab_process.close()
        self.labs.close_lane()
        self.opener.close()
        self.exporter.close()
        self.comparison.close()
        self.workbench.close()
        self.recovery.close(keep_unsaved)
        self._collector.close()
        Window._open.discard(self)

    def _lay_out(self) -> None:
        store = self.store
        self.class_bar, self.navigator, self.sidebar = ClassBar(store), Navigator(store), Sidebar(store, self.workbench)
        self.layer_bar, self.brief_form = LayerBar(store), MachineForm(store, brief=True)
        self.status = StatusBar(store, self.workbench)
        self.setStatusBar(self.status)

        self._strip = QWidget()
        strip = QVBoxLayout(self._strip)
        strip.setContentsMargins(10, 6, 10, 6)
        strip.addWidget(self.layer_bar)
        strip.addWidget(self.brief_form)
        self._stage = QWidget()
        stage = QVBoxLayout(self._stage)
        self._splitter = QSplitter(Qt.Orientation.Horizontal, childrenCollapsible=False, handleWidth=1)
        self._splitter.addWidget(self._stage)
        self._splitter.addWidget(self.labs)
        self._splitter.setSizes([4300, 5700])
        centre = QWidget()
        self.setCentralWidget(centre)
        row = QHBoxLayout(centre)
        for layout, widgets in (
            (stage, (self.canvas, rule(), self._strip)),
            (row, (self.navigator, rule(True), self._splitter, rule(True), self.sidebar)),
        ):
            layout.setContentsMargins(0, 0, 0, 0)
            layout.setSpacing(0)
            for widget in widgets:
                layout.addWidget(widget, int(widget in (self.canvas, self._splitter)))

    def _connect(self) -> None:
        self.workbench.model_shown.connect(self.model_shown)
        self.store.document_changed.connect(self._show_title)
        self.store.choices_changed.connect(self._choices_changed)
        self.saver.renamed.connect(self._show_title)
        self.saver.renamed.connect(self.recovery.schedule)
        self.comparison.changed.connect(self.sidebar.show_pinned)
        self.comparison.changed.connect(self.commands.refresh)
        self.saver.told.connect(self.canvas.inform)
        self.opener.told.connect(self.canvas.inform)
        self.opener.busy_changed.connect(partial(self.status.show_reading, self.opener.cancel))
        self.commands.menus["Open recent"].aboutToShow.connect(self._list_recent)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_system)
        if (app := QCoreApplication.instance()) is not None:
            app.aboutToQuit.connect(self._shut_down)

    def _restore_size(self) -> None:
        room = self.screen().availableGeometry()
        self.resize(min(max(1280, round(0.8 * room.width())), 1600), min(max(720, round(0.8 * room.height())), 960))
        if QGuiApplication.platformName() != "offscreen":
            self.resize(self.size().boundedTo(room.size()))
            if isinstance(geometry := preferences().value("geometry"), QByteArray):
                self.restoreGeometry(geometry)

    def _start_with(self, path: PathLike | None, first: Document | Import | None) -> None:
        if path is None or first is None:
            return
        if isinstance(first, Document):
            self.opener.adopt(first, Path(path), [], own_file=first.loaded is None)
        elif first.document is not None:
            self.opener.adopt(first.document, Path(path), first.notes)
        else:
            QTimer.singleShot(0, self, partial(self.opener.arrived, Source(Path(path)), first))

    def _offer_recovery(self) -> None:
        if self.recovery.has_orphan():
            text = "Some work was left unsaved when SVM Lab last stopped."
            self.canvas.tell(Message(text, True, "Recover it", self.recover), 60)

    def recover(self) -> None:
        if self.saver.may_discard() and (document := self.recovery.take_orphan()) is not None:
            self.saver.attach(None, own_file=False)
            self.store.reset(document, saved=False)
            self.commands.refresh()

    def _choices_changed(self, previous: Choices) -> None:
        if previous.lab != self.store.choices.lab:
            self._arrange()

    def _arrange(self) -> None:
        name, sidebar = self.store.choices.lab, self.shows_sidebar
        has_canvas = name is None or LABS[name].example is not None
        self._stage.setVisible(has_canvas)
        self.sidebar.setVisible(sidebar and has_canvas)
        self.layer_bar.setVisible(name is None or sidebar)
        self.brief_form.setVisible(not sidebar)
        self.commands.refresh()

    def _follow_system(self) -> None:
        self.set_theme(self.theme_choice)

    def _show_title(self) -> None:
        name = "Untitled" if self.saver.source is None else self.saver.source.name.replace("[*]", "[*][*]")
        self.setWindowTitle(f"{name}[*] – SVM Lab")
        self.setWindowModified(self.store.modified)

    def _list_recent(self) -> None:
        menu = self.commands.menus["Open recent"]
        menu.clear()
        for path in recent_files():
            menu.addAction(mnemonic_free(f"{path.name} – {path.parent}"), partial(self.opener.open, path))
        if menu.isEmpty():
            menu.addAction("No recent files").setEnabled(False)


def _read_first(path: Path) -> Document | Import:
    """Before there is a window, so that a bad file is an error to whoever named it."""
    first = finish(opening(Source(path)))
    if isinstance(first, Import) and first.document is None and not first.can_be_mended:
        raise SvmLabError(first.problem)
    return first
