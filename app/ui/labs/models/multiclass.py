"""The binary boundaries, the code matrix, the scores of the classes at the probe, and the training confusion matrix."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon
from PySide6.QtWidgets import QAbstractItemView, QHeaderView

from ....engine.base.formatting import format_number
from ....engine.labs.models.multiclass import FORMULAS, MulticlassResult, PointDecision
from ...plots.drawing import colour_ramp
from ...plots.legend import LegendEntry, text_colour_on
from ...plots.markers import Marker, class_marker, sprite
from ...plots.plot import Plot
from ...plots.table import Cell, FittedTableView, ReadOnlyTable
from ...theme import blend
from ...view_state import CanvasStyle
from ...widgets import set_help
from ..view import LabView
from .multiclass_picture import draw_boundaries

_MAX_LABELLED_CLASSES = 12
# The title and the vertical axis of the bars, for each strategy.
_SCORES = {
    "ovo": ("Votes at the probe", "Votes"),
    "ovr": ("Decision values at the probe", "f, against the rest"),
    "ecoc": ("Codewords at the probe", "Matching bits"),
}


class MulticlassView(LabView):
    """The view of the lab multiclass."""

    name = "multiclass"
    prompt = "Count the votes in each region. Then choose one against the rest."

    def build(self) -> None:
        self._probe_place: tuple[float, float] | None = None
        self.boundaries = self.add_plot_page("boundaries", "Boundaries", "", "", bare=True)
        self._cells = ReadOnlyTable(self)
        self.table = FittedTableView(self._cells, round(22 * self.theme.zoom))
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.table.horizontalHeader().setMinimumSectionSize(round(30 * self.theme.zoom))
        self.table.setTabKeyNavigation(False)
        help_text = "Each row is a binary classifier: + and − are its two sides. Click one to see it alone."
        set_help(self.table, "Code matrix", help_text)
        self.table.pressed.connect(lambda index: self._select_classifier(index.row()))
        self.table.activated.connect(
            lambda index: self._select_classifier(index.row()) if not self.table.underMouse() else None
        )
        self.add_page("code", "Code matrix", self.table)
        self.votes = self.add_plot_page("probe", "At the probe", "Class", "Votes")
        self.confusion = self.add_plot_page("confusion", "Training confusion matrix", "Predicted class", "True class")

    def formula(self) -> str:
        return FORMULAS[self.document.settings.multiclass]

    def hidden_options(self) -> set[str]:
        return {"machine"}

    def canvas_style(self) -> CanvasStyle:
        classifier = self.options["machine"]
        return CanvasStyle(classifier=classifier - 1 if classifier else None, forced_layers=frozenset({"ties"}))

    def probe(self, x: float, y: float) -> None:
        self._probe_place = x, y
        if self._shows_probe:
            self.redraw()

    @property
    def _shows_probe(self) -> bool:
        return self.shows("code") or self.shows("probe")

    def show_result(self, result: MulticlassResult) -> None:
        decision = result.decision_at_centre() if self._probe_place is None else result.decision_at(*self._probe_place)
        labels = [result.document.classes.index(label) for label in result.model.classes]
        names = [str(label) for label in result.model.classes]
        if self._shows_probe:
            probe = Marker("plus", 13, self.theme.paper, self.theme.ink, 1.5)
            self.overlay.markers(decision.place, probe)
            self.add_canvas_legend_entry(LegendEntry("Probe", probe))
        chosen = self.options["machine"] - 1
        draw_boundaries(self.boundaries, result, labels, chosen if 0 <= chosen < len(result.names) else None)
        self._fill_table(result, decision, labels, names)
        ticks = [
            (k, name if len(name) <= 40 // len(names) else name[: max(1, 40 // len(names) - 1)] + "…")
            for k, name in enumerate(names)
        ]
        self._draw_scores(result.model.settings.multiclass, decision, labels, ticks)
        self._draw_confusion(self.confusion, result, ticks)

    def _select_classifier(self, row: int) -> None:
        self.set_option("machine", 0 if row == self.options["machine"] else row)

    def _fill_table(
        self, result: MulticlassResult, decision: PointDecision, labels: list[int], names: list[str]
    ) -> None:
        theme, code, count = self.theme, result.model.code, len(names)
        chosen = self.options["machine"] if self.options["machine"] <= len(code) else 0

        def cell(row: int, column: int) -> Cell:
            background = blend(theme.paper, theme.accent, 0.2) if row == chosen else None
            if row == 0:
                return Cell("" if column else "All, combined", background, Qt.AlignmentFlag.AlignLeft, row == chosen)
            classifier = row - 1
            if column == 0:
                return Cell(result.names[classifier], background, Qt.AlignmentFlag.AlignLeft, row == chosen)
            if column > count:
                numbers = (result.support_vectors[classifier], result.margins[classifier], decision.values[classifier])
                return Cell(format_number(numbers[column - count - 1], 3), background, Qt.AlignmentFlag.AlignRight)
            side = int(code[classifier, column - 1])
            supports = bool(decision.supporting[classifier, column - 1])
            shade = blend(theme.paper, theme.colour(labels[column - 1]), 0.45) if supports else background
            return Cell("·+−"[side], shade, bold=supports)

        icons = [QIcon(sprite(class_marker(theme, label, 11), 3.0)) for label in labels]
        used = "SVs" if result.model.settings.loss_function.has_support_vectors else "Terms"
        headings = ["Classifier", *(names if count <= 4 else [""] * count), used, "Margin", "f at probe"]
        if self._cells.show_cells(len(code) + 1, headings, cell, [None, *icons]):
            header = self.table.horizontalHeader()
            header.setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
            for column in range(1, len(headings)):
                header.resizeSection(
                    column,
                    min(header.sectionSizeHint(column) + 6, round(120 * theme.zoom))
                    if headings[column]
                    else round(30 * theme.zoom),
                )
            header.setSectionResizeMode(
                0, QHeaderView.ResizeMode.Stretch if count <= 8 else QHeaderView.ResizeMode.Interactive
            )

    def _draw_scores(
        self, strategy: str, decision: PointDecision, labels: list[int], ticks: list[tuple[int, str]]
    ) -> None:
        plot, scores, winner, (title, quantity) = self.votes, decision.scores, decision.winner, _SCORES[strategy]
        for k, label in enumerate(labels):
            plot.drawing.bars([k], [scores[k]], 0.7, self.theme.colour(label))
        if strategy == "ovr":
            reach = 1.3 * max(float(np.abs(scores).max()), 1.0)
            verdict, heights, steps = "largest f", (-reach, reach), None
            plot.drawing.reference_line(self.theme.ink, y=0.0, dash="solid")
        else:
            most = max(int(scores.max()), 1)
            verdict, heights = "wins the tie" if decision.undecided else "wins", (0.0, 1.2 * most)
            steps = [(v, str(v)) for v in range(0, most + 1, 1 + most // 6)]
        if winner is None:
            title = "The kernel has no value here"
        else:
            plot.drawing.text((winner, max(scores[winner], 0.0)), verdict, anchor=(0.5, 1), bold=True)
        plot.set_legend([], title)
        plot.set_labels("Class", quantity)
        plot.set_ticks("bottom", ticks)
        plot.set_ticks("left", steps)
        plot.fit_view((-0.6, len(labels) - 0.4), heights)

    def _draw_confusion(self, plot: Plot, result: MulticlassResult, ticks: list[tuple[int, str]]) -> None:
        counts, size = result.confusion, len(ticks)
        shades = colour_ramp(self.theme.paper, self.theme.accent)[
            np.round(255 * np.sqrt(counts / counts.max())).astype(int)
        ]
        plot.drawing.image(shades[::-1], -0.5, size - 0.5, -0.5, size - 0.5)
        if size <= _MAX_LABELLED_CLASSES:
            for (row, column), count in np.ndenumerate(counts):
                if count or size <= 4:
                    plot.drawing.text(
                        (column, size - 1 - row),
                        format_number(float(count)),
                        text_colour_on(QColor(int(shades[row, column])).name()),
                    )
        plot.set_ticks("bottom", ticks)
        plot.set_ticks("left", [(size - 1 - k, name) for k, name in ticks])
        plot.fit_view((-0.5, size - 0.5), (-0.5, size - 0.5))


VIEW = MulticlassView
