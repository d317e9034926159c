"""Loads the user's own solver, and reads its file again whenever it is saved. Nothing here runs it."""

from importlib.resources import files
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from ...engine.base.errors import SvmLabError
from ...engine.base.files import write_atomically
from ...engine.labs import LABS
from ...engine.runtime.user_solver.source import UserSolver, read_user_solver
from ..command import Command
from ..files.dialogs import ask_open_path, ask_save_path
from ..files.saver import FileSaver
from ..labs.pane import LabPane
from ..store import Store

# Polling sees what a file system watcher misses: a save by renaming, and any save on a network drive.
_POLL_MILLISECONDS = 250


class UserSolverLoader(QObject):
    """The only part that sets `ViewState.user_solver`."""

    notified = Signal(str)

    def __init__(self, store: Store, labs: LabPane, saver: FileSaver, parent: QWidget) -> None:
        super().__init__(parent)
        self._store, self._labs, self._saver, self._parent = store, labs, saver, parent
        self._last_read: UserSolver | None = None
        self._timer = QTimer(self, interval=_POLL_MILLISECONDS)
        self._timer.timeout.connect(self._poll)

    def commands(self) -> tuple[Command, ...]:
        return (
            Command(
                "load_solver",
                "&Load my solver…",
                self.ask_for_solver,
                help="Step through and race a Python file that defines solve(X, y, lam). It runs as any program does.",
            ),
            Command(
                "new_solver",
                "&New solver from a template…",
                self.ask_for_new_solver,
                help="Save a short working solver to edit, and load it.",
            ),
            Command(
                "unload_solver",
                "&Unload my solver",
                self.unload,
                enabled=lambda: self._store.view_state.user_solver is not None,
            ),
        )

    def ask_for_solver(self) -> None:
        if path := ask_open_path(self._parent, "Load my solver", self._folder, "Python files (*.py)"):
            self.load(path)

    def ask_for_new_solver(self) -> None:
        if path := ask_save_path(self._parent, "New solver", self._folder / "my_solver", {".py": "Python file"}):
            try:
                write_atomically(path, (files("svmlab.resources") / "solver_template.py").read_bytes())
            except SvmLabError as error:
                self._store.refused.emit(str(error))
            else:
                self.load(path)

    def load(self, path: Path) -> None:
        """Show the solver in the open lab if that takes one, or else in the first lab that does."""
        try:
            self._last_read = solver = read_user_solver(path)
        except SvmLabError as error:
            self._store.refused.emit(str(error))
            return
        lab = self._labs.lab
        if lab is None or lab.user_solver_options is None:
            lab = next(each for each in LABS.values() if each.user_solver_options is not None)
        self._store.set_view_state(user_solver=solver, lab=lab.name)
        self._labs.set_options(**lab.user_solver_options or {})
        self._timer.start()
        self.notified.emit(f"Loaded {solver.name}. Edit it in any editor: it runs again each time you save.")

    def unload(self) -> None:
        """Stop the solver, and reset the options that showed it, also in the labs that are not open."""
        self.close()
        labs = self._labs
        self._store.set_view_state(user_solver=None)
        for lab in LABS.values():
            shown, defaults = lab.user_solver_options or {}, lab.options(lab.window_options)
            options = labs.options if lab is labs.lab else labs.kept_options.get(lab.name, {})
            if not any(options.get(name) == value for name, value in shown.items()):
                continue
            reset = {name: defaults[name] for name in shown}
            if lab is labs.lab:
                labs.set_options(**reset)
            else:
                options.update(reset)

    def close(self) -> None:
        self._timer.stop()

    @property
    def _folder(self) -> Path:
        solver = self._store.view_state.user_solver
        return self._saver.folder if solver is None else solver.path.parent

    def _poll(self) -> None:
        """Take a change once two readings agree, since a file is missing or half written while it is being saved."""
        if (loaded := self._store.view_state.user_solver) is None:
            return
        try:
            solver = read_user_solver(loaded.path)
        except SvmLabError as error:
            solver = UserSolver(path=loaded.path, read_error=str(error))
        if solver == self._last_read and solver != loaded:
            self._store.set_view_state(user_solver=solver)
        self._last_read = solver
