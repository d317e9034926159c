"""The error of the user's solver, or a warning about it, above a lab's plots."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QWidget

from ....engine.labs.optimisation.objective import OBJECTIVE_SETTINGS
from ....engine.labs.optimisation.user_run import UserRun
from ....engine.svm.setting_parameters import KERNEL_SETTINGS
from ...widgets import plain_label, set_help, small_button
from ..view import LabView

USER_OBJECTIVE_SETTINGS = OBJECTIVE_SETTINGS - KERNEL_SETTINGS - {"class_weight"}


class UserSolverNotice(QWidget):
    """It takes no room while there is nothing to say. Where the bias is the trouble, its button changes that."""

    def __init__(self, view: LabView) -> None:
        super().__init__()
        self._store, self._in_figure, self._needs_bias = view.store, view.in_figure, False
        self.label = plain_label(role="problem", wrap=True)
        self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.label.setMinimumWidth(1)  # a long word in the user's code must not widen the window
        self.button = small_button("", "", self._change_bias)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.label, 1)
        row.addWidget(self.button)
        view.grid.addWidget(self, 0, 1)
        self.hide()

    def show_run(self, run: UserRun | None) -> None:
        self.label.setText("" if run is None else run.warning)
        needs_bias = None if run is None else run.needs_bias
        self._needs_bias = bool(needs_bias)
        self.button.setText("Turn the bias on" if needs_bias else "Turn the bias off")
        set_help(self.button, self.button.text(), "Change the setting Bias b, for every solver and for the optimum.")
        self.button.setVisible(needs_bias is not None and not self._in_figure)
        self.setVisible(bool(self.label.text()))

    def _change_bias(self) -> None:
        self._store.set("Change bias", fit_intercept=self._needs_bias)
