"""The worked solution: the answer above a table of the points, and the problems and the derivation behind tabs."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from PySide6.QtGui import QGuiApplication, QResizeEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from .....engine.base.arrays import Bools, Ints
from .....engine.labs.models.solution import CLASSIFIER, SUPPORT_ONLY
from .....engine.labs.models.solution.answer import write_answer, write_question
from .....engine.labs.models.solution.derivation import write_derivation
from .....engine.labs.models.solution.exercise import FEW_POINTS
from .....engine.labs.models.solution.latex_document import latex_document
from .....engine.labs.models.solution.paragraphs import LatexParagraph, Style
from .....engine.labs.models.solution.problems import write_dual, write_gram_caption, write_primal
from .....engine.labs.models.solution.result import SolutionResult
from ....formulas.sheet import Sheet, SheetParagraph
from ....panels.controls import ChoiceControl, control_for
from ....panels.form import Form
from ....theme import Theme
from ....view_state import CanvasStyle, ViewState
from ....widgets import small_button
from ...view import LabView
from .tables import GramTable, PointTable

_MOST_NUMBERED = 30  # points, whose numbers the canvas then shows
_SHEETS = {
    "primal": ("Primal", write_primal),
    "dual": ("Dual", write_dual),
    "derivation": ("Derivation", write_derivation),
}
_REGRESSION_FORMULA = (
    r"f(\mathbf{x}) = \sum_i \beta_i K(\mathbf{x}_i, \mathbf{x}) + b, \quad \beta_i = \alpha_i - \alpha_i^*"
)


class _CaptionedTable(QWidget):
    """A sheet above a table. The sheet gets the height that it needs, but never more than half."""

    def __init__(self, theme: Theme, name: str, table: QWidget, type_size: int) -> None:
        super().__init__()
        self.sheet, self._type_size = Sheet(theme, name), type_size
        self._needed = 0
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(2)
        column.addWidget(self.sheet)
        column.addWidget(table, 1)

    def show_paragraphs(self, paragraphs: list[SheetParagraph], *, may_shrink: bool) -> None:
        """In a drag the sheet only grows, or the table would jump whenever a fraction came or went."""
        self.sheet.show_paragraphs(paragraphs)
        self._share_height(0 if may_shrink else self._needed)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._share_height(0)

    def _share_height(self, least: int) -> None:
        self._needed = max(least, self.sheet.height_at(self._type_size, self.width()))
        self.sheet.setMaximumHeight(min(self._needed, self.height() * 9 // 20))
        self.sheet.setMinimumHeight(self.sheet.maximumHeight())


class SolutionView(LabView):
    """The view of the lab solution."""

    name = "solution"
    prompt = "Move point 4. When does the solution change? Turn on Grid for whole numbers."
    draws_hidden_solution = True

    def build(self) -> Iterator[None]:
        self.table, self.gram = PointTable(self.theme), GramTable(self.theme)
        self._answer = _CaptionedTable(self.theme, "Solution", self.table, 28)
        self._gram = _CaptionedTable(self.theme, "Kernel", self.gram, 22)
        self.sheets = {"answer": self._answer.sheet, "gram": self._gram.sheet}
        self.add_page("answer", "Solution", self._answer, in_all=False)
        yield
        for key, (title, _) in _SHEETS.items():
            self.sheets[key] = Sheet(self.theme, title)
            self.add_page(key, title, self.sheets[key], in_all=False)
        self.add_page("gram", "Gram matrix", self._gram, in_all=False)
        # Below the tabs, so that these stay in place when a control comes or goes.
        self.form, self.classifier = Form(2), ChoiceControl(CLASSIFIER)
        for control in (self.classifier, control_for(SUPPORT_ONLY)):
            self.form.add(control, partial(self.set_option, control.parameter.name))
        self.grid.addWidget(self.form, 0, 1)
        help_text = "Copy all pages as a LaTeX document. While the solution is hidden, copy the exercise alone."
        self.copy_button = small_button("Copy as LaTeX", help_text, self._copy)
        for table in (self.table, self.gram):
            table.points_chosen.connect(self._select_points)
        self.store.view_state_changed.connect(self._follow_selection)

    def heading_widgets(self) -> list[QWidget]:
        return [self.copy_button]

    def hidden_options(self) -> set[str]:
        return set(self.options)

    def formula(self) -> str:
        return _REGRESSION_FORMULA if self.document.settings.task.is_regression else super().formula()

    def canvas_style(self) -> CanvasStyle:
        classifier = None
        if self._has_several_classifiers:
            count = len(self.result.classifiers) if isinstance(self.result, SolutionResult) else 1
            classifier = max(min(self.options["classifier"], count), 1) - 1
        numbered = len(self.document) <= _MOST_NUMBERED
        return CanvasStyle(classifier=classifier, forced_layers=frozenset({"numbers"} if numbered else ()))

    def show_stale(self, stale: bool) -> None:
        self.page_area.setEnabled(not stale)

    def show_result(self, result: SolutionResult) -> None:
        exercise, hidden, may_shrink = result.exercise, self.solution_hidden, not self.store.in_gesture
        if self.shows("answer"):
            paragraphs = write_question(exercise) if hidden else write_answer(exercise)
            self._answer.show_paragraphs(self._styled(paragraphs), may_shrink=may_shrink)
            self.table.show_points(result, support_only=self.options["support_only"], hides_solution=hidden)
        if self.shows("gram"):
            caption = write_gram_caption(exercise, len(result.gram.indices))
            self._gram.show_paragraphs(self._styled(caption), may_shrink=may_shrink)
        for key, (_, write) in _SHEETS.items():
            if self.shows(key):
                withheld = hidden and write is write_derivation
                self.sheets[key].show_paragraphs(self._styled((write_question if withheld else write)(exercise)))
        self._show_selection(result, scroll=False)
        self._show_controls(result)

    def _show_controls(self, result: SolutionResult) -> None:
        """The classifiers and their names come with the result."""
        self.classifier.set_choices(dict(enumerate(result.classifiers, 1)))
        self.classifier.show_value(result.classifier + 1)
        self.form.controls[SUPPORT_ONLY.name].show_value(support_only := self.options[SUPPORT_ONLY.name])
        can_filter = (len(result.ids) > FEW_POINTS or support_only) and self.shows("answer")
        applies = {
            CLASSIFIER.name: len(result.classifiers) > 1,
            SUPPORT_ONLY.name: can_filter and not self.solution_hidden,
        }
        self.form.show_rows({name for name, shown in applies.items() if not shown})
        self.form.setVisible(bool(self.form.shown) and not self.in_figure)
        if self.canvas_style() != self.store.view_state.style:
            self.refresh_options()

    @property
    def _has_several_classifiers(self) -> bool:
        return self.document.settings.task.is_classification and self.document.classes_present > 2

    def _styled(self, paragraphs: list[LatexParagraph]) -> list[SheetParagraph]:
        theme = self.theme
        looks = {Style.HEADING: (theme.accent, 0.85), Style.BODY: (theme.ink, 1.0), Style.NOTE: (theme.ink, 0.85)}
        return [SheetParagraph(latex, *looks[style]) for latex, style in paragraphs]

    def _selected(self, result: SolutionResult) -> Bools:
        return np.isin(result.ids, self.store.view_state.selection)

    def _show_selection(self, result: SolutionResult, *, scroll: bool) -> None:
        if self.shows("answer") and self.table.indices.max(initial=0) < len(result.ids):
            self.table.show_selection(self._selected(result), scroll=scroll)
        if self.shows("gram"):
            self.gram.show_matrix(result, self._selected(result))

    def _follow_selection(self, previous: ViewState) -> None:
        if previous.selection != self.store.view_state.selection and isinstance(self.result, SolutionResult):
            self._show_selection(self.result, scroll=not self.table.hasFocus())

    def _select_points(self, indices: Ints) -> None:
        if isinstance(self.result, SolutionResult):
            rows = self.document.rows_of(self.result.ids[indices])
            self.store.select(rows[rows >= 0])

    def _copy(self) -> None:
        if not isinstance(self.result, SolutionResult) or not self.page_area.isEnabled():
            self.store.informed.emit("There is no current solution to copy yet.")
            return
        QGuiApplication.clipboard().setText(latex_document(self.result.exercise, not self.solution_hidden))
        self.store.informed.emit(
            f"Copied the {'exercise' if self.solution_hidden else 'solution'} as a LaTeX document."
        )


VIEW = SolutionView
