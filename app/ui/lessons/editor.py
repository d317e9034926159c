"""A second window, in which a lesson's steps are written and ordered. Every change shows at once."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QPoint, QSignalBlocker, QSize, Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QFormLayout,
    QGridLayout,
    QHBoxLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPlainTextEdit,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from ...engine.document.lesson import Step
from ...engine.labs import LABS, Lab
from ..canvas.layers import LAYERS
from ..panels.controls import Control
from ..scrolling import ScrollingPage
from ..widgets import plain_label, resize_within_screen, set_help, tooltip
from .author import LessonAuthor
from .goal_editor import GoalEditor
from .player import LessonPlayer

_NAME = Qt.ItemDataRole.UserRole
_TEXTS = {
    "caption": "Two lines suit a projector. Put formulas between dollar signs: $C = 1/(2\\lambda m)$.",
    "question": "Optional: a question for the class.",
    "answer": "Optional. It stays hidden until you reveal it.",
}


class LessonEditor(QDialog):
    """Lists the steps, and edits the text, the answer, the goal and the controls of the current one."""

    def __init__(
        self, player: LessonPlayer, author: LessonAuthor, workbench_controls: Mapping[str, Control], parent: QWidget
    ) -> None:
        super().__init__(parent)
        self._player, self._author, self._workbench_controls = player, author, workbench_controls
        self._offered: dict[str, tuple[str, str]] = {}
        self.setWindowTitle("Edit lesson[*]")
        # It is for the lecturer, so presenter mode does not enlarge it.
        self.setStyleSheet(f"QWidget {{ font-size: {min(13, parent.font().pixelSize())}px; }}")
        self.lesson_title, self.title, self.steps, self.controls = (
            QLineEdit(),
            QLineEdit(),
            QListWidget(),
            QListWidget(),
        )
        self.texts = {name: QPlainTextEdit(tabChangesFocus=True, placeholderText=hint) for name, hint in _TEXTS.items()}
        self.buttons: dict[str, QPushButton] = {}
        self.plays, self.goal = QCheckBox("Page Down plays the lab's sequence first"), GoalEditor()
        self.answer_note = plain_label(role="muted")
        set_help(self.plays, "Play first", "Only for a lab with a Play button. Playing takes at most 12 seconds.")
        set_help(self.lesson_title, "Title of the lesson", "")
        set_help(self.title, "Title of the step", "")
        set_help(self.steps, "Steps", "Choose a step to show it and edit it.")
        set_help(self.controls, "Controls", "The step shows only the ticked controls, where they apply.")
        self.steps.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.steps.setWordWrap(True)
        self.controls.setWrapping(True)
        self.controls.setResizeMode(QListWidget.ResizeMode.Adjust)
        self._lay_out()
        self.lesson_title.textEdited.connect(author.rename)
        self.title.textEdited.connect(lambda text: author.change_step(title=text))
        for name, field in self.texts.items():
            set_help(field, name.capitalize(), _TEXTS[name])
            field.textChanged.connect(partial(self._text_changed, name))
        self.steps.currentRowChanged.connect(player.go_to)
        self.controls.itemChanged.connect(self._control_toggled)
        self.plays.clicked.connect(lambda checked: author.change_step(plays=checked))
        self.goal.edited.connect(lambda goal: author.change_step(goal=goal))
        player.changed.connect(self._refresh)
        player.goal.changed.connect(self._show_goal)
        resize_within_screen(self, QSize(920, 500))
        # Low in the window, so that the caption can be seen as it is typed.
        corner = parent.geometry().bottomRight() - self.rect().bottomRight() - QPoint(20, 40)
        screen = self.screen().availableGeometry()
        self.move(max(corner.x(), screen.left()), max(corner.y(), screen.top()))
        self._refresh()

    def begin_typing(self) -> None:
        self.title.setFocus()
        self.title.selectAll()

    def _lay_out(self) -> None:
        author, ordering, form, footer = self._author, QGridLayout(), QFormLayout(), QHBoxLayout()
        buttons = (
            self._make_button("Move up", "Show this step earlier.", partial(author.move_step, -1)),
            self._make_button("Move down", "Show this step later.", partial(author.move_step, 1)),
            self._make_button("Delete", "Remove this step. A lesson keeps at least one.", author.delete_step),
            self._make_button("Restore", "Bring back the step that was deleted last.", author.restore_step),
        )
        for index, button in enumerate(buttons):
            ordering.addWidget(button, *divmod(index, 2))
        left = QVBoxLayout()
        for widget in (plain_label("LESSON", "heading"), self.lesson_title, self.steps):
            left.addWidget(widget)
        left.addLayout(ordering)
        form.addRow(plain_label("STEP", "heading"))
        form.addRow("&Title", self.title)
        for name, field in self.texts.items():
            field.setFixedHeight(62 if name == "caption" else 44)
            form.addRow(f"&{name.capitalize()}", field)
        form.addRow("", self._answer_row())
        form.addRow("", self.plays)
        form.addRow("Goal", self.goal)
        form.addRow("C&ontrols", self.controls)
        footer.addWidget(
            self._make_button("Add this as a step", "Record the main window as a new step.", author.add_step)
        )
        footer.addWidget(
            self._make_button("Retake", "Keep this step's text, and record its start again.", author.retake_step)
        )
        footer.addStretch()
        footer.addWidget(self._make_button("Save lesson", "Write all the steps to one file.", author.save))
        footer.addWidget(self._make_button("Done", "Close the editor. The lesson stays open.", self.accept))
        grid = QGridLayout(self)
        for layout in (left, ordering, form, footer):
            layout.setSpacing(6)
        grid.setSpacing(12)
        grid.addLayout(left, 0, 0)
        grid.addWidget(step_page := ScrollingPage(), 0, 1)
        step_page.column.addLayout(form)
        grid.addLayout(footer, 1, 0, 1, 2)
        grid.setColumnStretch(0, 1)
        grid.setColumnStretch(1, 3)

    def _answer_row(self) -> QHBoxLayout:
        row, author = QHBoxLayout(), self._author
        record = "Record the main window as the picture that Page Down shows with the answer."
        remove = "Let the answer leave the picture as it is. This needs a recorded picture."
        row.addWidget(self._make_button("Record answer", record, author.record_answer))
        row.addWidget(self._make_button("Remove picture", remove, partial(author.change_step, answer_state=None)))
        row.addWidget(self.answer_note, 1)
        return row

    def _make_button(self, text: str, help_text: str, clicked: Callable[[], object]) -> QPushButton:
        button = self.buttons[text] = QPushButton(text, autoDefault=False)
        set_help(button, text, help_text)
        button.clicked.connect(lambda: clicked())
        return button

    def _text_changed(self, name: str) -> None:
        self._author.change_step(**{name: self.texts[name].toPlainText()})
        self._player.show_answer_text(name == "answer")  # so that what is typed can be seen

    def _control_toggled(self, item: QListWidgetItem) -> None:
        if (step := self._player.step) is not None:
            name, ticked = item.data(_NAME), item.checkState() == Qt.CheckState.Checked
            others = tuple(each for each in step.controls if each != name)
            self._author.change_step(controls=(*others, name) if ticked else others)

    def _refresh(self) -> None:
        player, lesson, step = self._player, self._player.lesson, self._player.step
        if lesson is None or step is None:
            self.hide()
            return
        self.setWindowModified(self._author.edited)
        for line, text in ((self.lesson_title, lesson.title), (self.title, step.title)):
            if line.text() != text:
                line.setText(text)
        for name, field in self.texts.items():
            if field.toPlainText() != getattr(step, name):
                with QSignalBlocker(field):
                    field.setPlainText(getattr(step, name))
        self._list_steps()
        self._list_controls(step)
        self._show_stages(step)
        self._show_goal()
        self.buttons["Move up"].setEnabled(player.index > 0)
        self.buttons["Move down"].setEnabled(player.index + 1 < len(player.steps))
        self.buttons["Delete"].setEnabled(len(player.steps) > 1)
        self.buttons["Restore"].setEnabled(bool(self._author.deleted))

    def _show_stages(self, step: Step) -> None:
        recorded, lab = step.answer_state is not None, _lab_named(step.view.lab)
        self.buttons["Record answer"].setText("Retake answer" if recorded else "Record answer")
        self.buttons["Remove picture"].setEnabled(recorded)
        self.answer_note.setText("The answer has its own picture." if recorded else "The answer keeps the picture.")
        self.plays.setChecked(step.plays)
        self.plays.setEnabled(lab is not None and lab.sequence_option is not None)

    def _show_goal(self) -> None:
        if (step := self._player.step) is not None:
            lab_numbers = list(self._player.goal.lab_numbers()) if step.goal else []
            self.goal.show_goal(step.goal, lab_numbers, step.document.settings.task.is_regression)

    def _list_steps(self) -> None:
        steps = self._player.steps
        with QSignalBlocker(self.steps):
            if self.steps.count() != len(steps):
                self.steps.clear()
                self.steps.addItems([""] * len(steps))
            for index, step in enumerate(steps):
                self.steps.item(index).setText(f"{index + 1}  {step.title}")
            self.steps.setCurrentRow(self._player.index)

    def _list_controls(self, step: Step) -> None:
        with QSignalBlocker(self.controls):
            offered = self._available_controls(_lab_named(step.view.lab))
            if step.answer_state is not None:
                offered |= self._available_controls(_lab_named(step.answer_state.view.lab))
            if offered != self._offered:
                self._offered = offered
                self.controls.clear()
                for name, (title, help_text) in offered.items():
                    item = QListWidgetItem(title, self.controls)
                    item.setData(_NAME, name)
                    item.setToolTip(tooltip(help_text))
            for row, name in enumerate(offered):
                state = Qt.CheckState.Checked if name in step.controls else Qt.CheckState.Unchecked
                self.controls.item(row).setCheckState(state)

    def _available_controls(self, lab: Lab | None) -> dict[str, tuple[str, str]]:
        """Return each control's title and help. A lab's option hides a workbench control of its name."""
        offered: dict[str, tuple[str, str]] = {}
        if lab is not None:
            for option in lab.parameters:
                offered[option.name] = (
                    "Lab: Play" if option.name == lab.sequence_option else f"Lab: {option.title}",
                    option.help,
                )
        else:
            offered["task"] = "Task", "The buttons Classify, Regress and Novelty."
        if lab is None or lab.example is not None:
            for name, control in self._workbench_controls.items():
                offered.setdefault(name, (control.parameter.title, control.parameter.help))
            for layer in LAYERS:
                offered.setdefault(layer.name, (f"Show: {layer.title}", layer.help))
        return offered


def _lab_named(name: str | None) -> Lab | None:
    return None if name is None else LABS[name]
