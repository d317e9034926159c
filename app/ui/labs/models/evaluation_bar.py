"""The row under the evaluation lab's plots: the positive class, the sensitivity, and the way to the table."""

from collections.abc import Callable

from PySide6.QtWidgets import QHBoxLayout, QWidget

from ....engine.base.formatting import format_number, format_percent
from ....engine.base.parameters import Parameter
from ....engine.base.wording import format_count
from ....engine.labs.models.evaluation import POSITIVE
from ....engine.labs.models.evaluation_classes import ClassEvaluation, parse_sensitivity
from ....engine.labs.models.evaluation_result import EvaluationResult
from ...panels.controls import ChoiceControl, TextControl
from ...panels.form import Form
from ...widgets import HIDDEN_IN_LESSONS, set_help, small_button

_CLASS_PIXELS = 110
_SENSITIVITY = Parameter(
    name="sensitivity",
    title="Sensitivity",
    help="Type the share of the positive rows that must be found, such as 95%. The model's threshold moves to match.",
    kind="text",
    default="",
)


class EvaluationBar(QWidget):
    """Shows only the controls that apply to the result."""

    def __init__(
        self,
        zoom: float,
        *,
        choose_positive: Callable[[str], None],
        ask_sensitivity: Callable[[float], None],
        reset_threshold: Callable[[], None],
        show_table: Callable[[], None],
    ) -> None:
        super().__init__()
        self.positive, self.sensitivity = ChoiceControl(POSITIVE), TextControl(_SENSITIVITY, parse_sensitivity)
        self.sensitivity.field.setObjectName("number")
        self.positive.box.setMinimumWidth(round(_CLASS_PIXELS * zoom))
        self.form = Form(2)
        self.form.add(self.positive, choose_positive)
        self.form.add(self.sensitivity, ask_sensitivity)
        self.reset, self.table = small_button("Reset", "", reset_threshold), small_button("", "", show_table)
        self.table.setObjectName(HIDDEN_IN_LESSONS)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.form)
        row.addWidget(self.reset)
        row.addStretch()
        row.addWidget(self.table)

    def show_result(self, result: EvaluationResult, selected: int, uses_class: bool) -> None:
        """`uses_class` says whether the plots on screen depend on the positive one of several classes."""
        hidden, threshold = {POSITIVE.name, _SENSITIVITY.name}, 0.0
        if isinstance(result, ClassEvaluation):
            self.positive.set_choices({name: name for name in map(result.name, result.held_out.trained.tolist())})
            self.positive.show_value(result.name(result.positive))
            self.sensitivity.show_value(format_percent(result.sensitivity))
            if result.held_out.is_binary:
                hidden, threshold = set(), result.threshold
            elif uses_class:
                hidden = {_SENSITIVITY.name}
        self.form.show_rows(hidden)
        self.reset.setVisible(bool(threshold) and _SENSITIVITY.name in self.form.shown)
        set_help(self.reset, "Reset the threshold", f"Return the threshold from {format_number(threshold)} to 0.")
        self._label_table_button(result, selected)

    def _label_table_button(self, result: EvaluationResult, selected: int) -> None:
        worst = "errors" if isinstance(result, ClassEvaluation) else "largest errors"
        text = f"Show {format_count(selected, 'row') if selected else worst}"
        help_text = f"List {'the selected rows' if selected else f'the rows with {worst}'} in the table."
        if result.ids is None:
            help_text = "The table lists training rows, and these are test rows. Point at the plot for their numbers."
        elif not selected and not len(result.worst_rows):
            help_text = "No row is misclassified."
        self.table.setEnabled(result.ids is not None and bool(selected or len(result.worst_rows)))
        self.table.setText(text)
        set_help(self.table, text, help_text)
