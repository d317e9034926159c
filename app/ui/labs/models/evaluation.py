"""The evaluation lab. A click selects rows, and a drag moves the model's threshold."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from PySide6.QtCore import QSize

from ....engine.base.arrays import Ints
from ....engine.base.errors import SvmLabError
from ....engine.base.formatting import format_number
from ....engine.document.saved_view import ALL_PLOTS
from ....engine.labs.models.evaluation import SOURCE, has_test_rows, trained_class_names
from ....engine.labs.models.evaluation_classes import ClassEvaluation
from ....engine.labs.models.evaluation_result import EvaluationResult, RegressionEvaluation
from ....engine.svm.held_out import Metric
from ...plots.plot import Plot
from ...view_state import ViewState
from ...widgets import tooltip
from ..view import LabView
from .evaluation_bar import EvaluationBar
from .evaluation_confusion import ConfusionMatrix
from .evaluation_curves import draw_histogram, draw_precision_recall, draw_predictions, draw_residuals, draw_roc
from .evaluation_features import draw_importance, draw_weights
from .evaluation_picker import PointPicker

_CLASS_PAGES, _REGRESSION_PAGES = {"confusion", "values", "roc", "precision"}, {"predictions", "residuals"}
_LISTED_ROWS = 12
_FORMULAS = {
    "values": r"\text{predict the second class where}\ \ f(x) \ge \text{threshold}",
    "scores": r"\hat y = \arg\max_k\ s_k(x) \qquad \text{(score } s_k \text{ of class } k \text{)}",
    "roc": r"\text{sensitivity} = \frac{TP}{TP + FN} \qquad \text{specificity} = \frac{TN}{TN + FP}",
    "regression": r"r_i = y_i - f(x_i) \qquad \text{RMSE}^2 = \frac{1}{m} \sum_i r_i^2",
    "weights": r"f(x) = w \cdot x + b",
}
_PROMPTS = {
    "confusion": "Click a cell to select its rows.",
    "values": "With two classes, drag the threshold. With more, click a bar to select its rows.",
    "roc": "Choose the positive class. With two classes, drag the threshold along the curve.",
    "predictions": "Click a point or drag a rectangle, and then show those rows in the table.",
    "importance": "Leave out a column of no importance (Data > Columns), and compare the scores.",
    "weights": "Lower C, and watch the weights shrink.",
}
_PROMPTS |= {"precision": _PROMPTS["roc"], "residuals": _PROMPTS["predictions"]}


class EvaluationView(LabView):
    """The view of the evaluation lab."""

    name = "evaluation"
    prompt = "Change C, and watch the held-out scores follow."
    rare_options = ("source", "folds")

    def build(self) -> Iterator[None]:
        self._test_selection: Ints = np.zeros(0, dtype=np.int64)  # the store's selection is of training rows
        self._confusion_drawn: tuple[QSize, str] | None = None
        self.confusion = self._add("confusion", "Confusion", "Predicted class", "True class")
        self.values = self._add("values", "Histogram")
        yield
        self.roc = self._add("roc", "ROC", "1 − specificity", "Sensitivity", "roc")
        self.precision = self._add("precision", "Precision–recall", "Recall", "Precision")
        yield
        self.predictions = self._add("predictions", "Predictions", formula="regression")
        self.residuals = self._add("residuals", "Residuals", formula="regression")
        yield
        self.importance = self.add_plot_page(
            "importance", "Importance", sets={"importance": True}, prompt=_PROMPTS["importance"]
        )
        self.weights = self.add_plot_page(
            "weights",
            "Weights",
            sets={"importance": False},
            in_all=False,
            formula=_FORMULAS["weights"],
            prompt=_PROMPTS["weights"],
        )
        self.bar = EvaluationBar(
            self.theme.zoom,
            choose_positive=partial(self.set_option, "positive"),
            ask_sensitivity=self._ask_sensitivity,
            reset_threshold=partial(self._set_threshold, 0.0),
            show_table=self._show_table,
        )
        self.grid.addWidget(self.bar, 2, 1)
        self.bar.setVisible(not self.in_figure)
        self._connect()
        self._drop_stale_options()

    def _add(self, key: str, title: str, x_label: str = "", y_label: str = "", formula: str = "") -> Plot:
        latex = _FORMULAS[formula] if formula else ""
        return self.add_plot_page(
            key, title, x_label, y_label, sets={"importance": False}, formula=latex, prompt=_PROMPTS[key]
        )

    def _connect(self) -> None:
        self.confusion.pressed.connect(self._select_cell)
        self.confusion.hovered.connect(self._describe_cell)
        self.confusion.box.sigResized.connect(self._confusion_resized)
        self.values.show_percent("left")
        self.values.pressed.connect(self._select_bin)
        for plot in (self.values, self.roc, self.precision):
            plot.pressed.connect(partial(self._start_drag, plot))
            plot.dragged.connect(partial(self._drag_threshold, plot))
            plot.released.connect(self.store.end_gesture)
        for plot in (self.roc, self.precision):
            plot.show_percent("left")
            plot.show_percent("bottom")
        self._pickers = {
            plot: PointPicker(plot, self._select, self.redraw) for plot in (self.predictions, self.residuals)
        }
        for plot in self._pickers:
            plot.hovered.connect(partial(self._describe_point, plot))
        self.store.view_state_changed.connect(self._view_state_changed)
        self.store.document_changed.connect(self._drop_stale_options)

    def hidden_options(self) -> set[str]:
        hidden = {"positive"}  # the bar lists the classes
        if self.document.loaded is not None or not has_test_rows(self.document):
            hidden.add("source")
        if isinstance(self.result, EvaluationResult) and self.result.ids is None:
            hidden.add("folds")
        return hidden

    def hidden_pages(self) -> set[str]:
        settings = self.document.settings
        hidden = _CLASS_PAGES if settings.task.is_regression else _REGRESSION_PAGES
        return hidden if settings.has_linear_kernel else hidden | {"weights"}

    def formula(self) -> str:
        if self.document.settings.task.is_regression and self.shown_page == ALL_PLOTS:
            return _FORMULAS["regression"]
        if self.shown_page == "values":
            return _FORMULAS["values" if self.document.classes_present == 2 else "scores"]
        if self.shown_page == "importance":
            importance = self.result.importance if isinstance(self.result, EvaluationResult) else None
            return _importance_formula(
                importance.metric if importance else None, self.document.settings.task.is_regression
            )
        return super().formula()

    def show_result(self, result: EvaluationResult) -> None:
        selected, area = self._selected_rows(result), self.page_area
        has_room = len(area.choice.pages) == 1 or area.enlarged is not None
        title = result.source_title if has_room else ""  # side by side, each plot has its tab's title
        if isinstance(result, ClassEvaluation):
            self._show_classes(result, title)
        elif isinstance(result, RegressionEvaluation):
            self._show_regression(result, selected, title)
        if self.shows("importance"):
            draw_importance(self.importance, result, title)
        if self.shows("weights"):
            draw_weights(self.weights, result)
        self.bar.show_result(result, len(selected), uses_class=self.shown_page not in ("confusion", "importance"))

    def _show_classes(self, result: ClassEvaluation, title: str) -> None:
        if self.shows("confusion"):
            self._draw_confusion(result, title)
        if self.shows("values"):
            draw_histogram(self.values, result.for_threshold, title and result.for_threshold.source_title)
        if self.shows("roc"):
            draw_roc(self.roc, result, title)
        if self.shows("precision"):
            draw_precision_recall(self.precision, result, title)

    def _draw_confusion(self, result: ClassEvaluation, title: str) -> None:
        self._confusion_drawn = self.confusion.size(), title
        ConfusionMatrix(self.confusion, result).draw(self._selected_rows(result), title)

    def _confusion_resized(self) -> None:
        """Its text is sized to its cells."""
        if self._confusion_drawn is None or not isinstance(result := self.result, ClassEvaluation):
            return
        size, title = self._confusion_drawn
        if size != self.confusion.size() and not self.is_concealed:
            self.confusion.drawing.clear()
            self._draw_confusion(result, title)

    def _show_regression(self, result: RegressionEvaluation, selected: Ints, title: str) -> None:
        for plot, points, draw in (
            (self.predictions, result.predictions, draw_predictions),
            (self.residuals, result.residuals, draw_residuals),
        ):
            draw(plot, result, selected, title)
            self._pickers[plot].points = points
            self._pickers[plot].draw_rectangle()

    def _drop_stale_options(self) -> None:
        """Another document may lack the positive class or the test set that was chosen."""
        if self.store.view_state.lab != self.name or not self.options:  # closed, but not yet deleted
            return
        self._test_selection = self._test_selection[:0]
        if self.options["positive"] and self.options["positive"] not in trained_class_names(self.document):
            self.set_option("positive", "")
        if self.options["source"] == "test" and not has_test_rows(self.document):
            self.set_option("source", SOURCE.default)

    # Selecting rows

    def _selected_rows(self, result: EvaluationResult) -> Ints:
        if result.ids is None:
            return self._test_selection
        return np.flatnonzero(np.isin(result.ids, self.store.view_state.selection))

    def _document_rows(self, result: EvaluationResult, rows: Ints) -> Ints:
        """The result may be older than the document."""
        found = rows[:0] if result.ids is None else self.document.rows_of(result.ids[rows])
        return found[found >= 0]

    def _select(self, rows: Ints) -> None:
        if not isinstance(result := self.result, EvaluationResult):
            return
        if result.ids is None:
            self._test_selection = rows
            self.redraw()
        else:
            self.store.select(self._document_rows(result, rows))

    def _select_cell(self, x: float, y: float) -> None:
        if isinstance(result := self.result, ClassEvaluation):
            self._select(result.rows_of(*ConfusionMatrix(self.confusion, result).cell_at(x, y)))

    def _select_bin(self, x: float, y: float) -> None:
        if isinstance(result := self.result, ClassEvaluation) and not result.held_out.is_binary:
            self._select(result.histogram.rows_at(x))

    def _show_table(self) -> None:
        if isinstance(result := self.result, EvaluationResult):
            selected = self._selected_rows(result)
            rows = result.in_listing_order(selected if len(selected) else result.worst_rows)
            self.store.show_in_table(self._document_rows(result, rows))

    def _view_state_changed(self, previous: ViewState) -> None:
        if self.store.view_state.selection != previous.selection and self.isVisible():
            self.redraw()

    def _describe_cell(self, x: float, y: float) -> None:
        if isinstance(result := self.result, ClassEvaluation):
            matrix = ConfusionMatrix(self.confusion, result)
            cell = matrix.cell_at(x, y)
            self.confusion.setToolTip(tooltip(f"{matrix.describe(cell)} {_list_rows(result, result.rows_of(*cell))}"))

    def _describe_point(self, plot: Plot, x: float, y: float) -> None:
        text = ""
        if isinstance(result := self.result, RegressionEvaluation) and len(rows := self._pickers[plot].nearest(x, y)):
            actual, predicted = map(format_number, result.predictions[rows[0]])
            text = f"Actual {actual}, predicted {predicted}. {_list_rows(result, rows)}"
        plot.setToolTip(tooltip(text))

    # The threshold

    def _start_drag(self, plot: Plot, x: float, y: float) -> None:
        self.store.begin_gesture()
        self._drag_threshold(plot, x, y)

    def _drag_threshold(self, plot: Plot, x: float, y: float) -> None:
        if not isinstance(result := self.result, ClassEvaluation) or not result.held_out.is_binary:
            return
        if plot is self.values:
            self._set_threshold(result.for_threshold.histogram.rounded(x))
        elif result.positive in result.curves:
            self._set_threshold(result.threshold_near((x, y), on_roc=plot is self.roc))

    def _ask_sensitivity(self, share: float) -> None:
        if isinstance(result := self.result, ClassEvaluation):
            try:
                self._set_threshold(result.threshold_for(share))
            except SvmLabError as error:
                self.store.refused.emit(str(error))
            self.redraw()  # so that the field shows what was reached, even where the threshold stays

    def _set_threshold(self, threshold: float) -> None:
        if threshold != self.document.settings.threshold:
            self.store.edit("Move the threshold", lambda document: document.with_threshold(threshold))
            self.store.set_view_state(selection=())  # the rows of a cell are now others


def _importance_formula(metric: Metric | None, is_regression: bool) -> str:
    """In the metric of the plot's axis, once that is known."""
    intact = rf"\text{{{metric.title if metric else 'RMSE' if is_regression else 'score'}}}"
    shuffled = rf"{intact}(\text{{column }} j \text{{ shuffled}})"
    return r"\text{importance}_j = " + (f"{shuffled} - {intact}" if is_regression else f"{intact} - {shuffled}")


def _list_rows(result: EvaluationResult, rows: Ints) -> str:
    """The first few row numbers of a test set from a file, which the table does not list."""
    if result.test_rows is None or not len(rows):
        return ""
    numbers = [str(row + 1) for row in result.test_rows[rows[:_LISTED_ROWS]].tolist()]
    return f"In the test set: {', '.join(numbers)}{', …' if len(rows) > _LISTED_ROWS else '.'}"


VIEW = EvaluationView
