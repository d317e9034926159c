"""Alternative text for a figure, read from what the figure shows."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTableView

from ...engine.base.wording import format_count
from ...engine.document.document import Document
from ..formulas.sheet import Sheet
from ..labs.frame import LabFrame
from ..plots.plot import Plot

_MOST_PLOTS = 4  # to describe one by one
_MOST_CELLS = 150


def describe_canvas(canvas: Plot, document: Document) -> str:
    return _describe_plot(canvas, f"Scatter plot of {format_count(len(document), 'point')}")


def describe_lab(frame: LabFrame) -> str:
    plots = [plot for plot in frame.view.findChildren(Plot) if plot.isVisible()]
    sentences = [_sentence(frame.lab.title)]
    if frame.message.isVisible():
        sentences.append(frame.message.text())
    if len(plots) > _MOST_PLOTS:
        sentences.append(f"{len(plots)} small plots.")
    else:
        sentences += [_describe_plot(plot, "Plot") for plot in plots]
    for sheet in frame.view.findChildren(Sheet):
        sentences += [_sentence(line) for line in sheet.lines if sheet.isVisible()]
    sentences += [_describe_table(table) for table in frame.view.findChildren(QTableView) if table.isVisible()]
    if frame.readout.isVisible():
        sentences += [_sentence(f"{reading.name}: {reading.value}") for reading in frame.readout.readings]
    if frame.conclusion.isVisible():
        sentences.append(frame.conclusion.text())
    return " ".join(filter(None, sentences))


def _describe_plot(plot: Plot, kind: str) -> str:
    horizontal, vertical = plot.labels
    axes = f"{vertical} against {horizontal}" if horizontal and vertical else horizontal or vertical
    shown = [entry.text for entry in plot.legend.entries if entry.text and entry.key not in plot.legend.hidden_keys]
    sentences = [plot.title, f"{kind}: {axes}" if axes else "", f"Legend: {'; '.join(shown)}" if shown else ""]
    return " ".join(_sentence(text) for text in sentences if text)


def _describe_table(table: QTableView) -> str:
    model = table.model()
    rows = [row for row in range(model.rowCount()) if not table.isRowHidden(row)]
    columns = [column for column in range(model.columnCount()) if not table.isColumnHidden(column)]
    if len(rows) * len(columns) > _MOST_CELLS:
        return f"Table of {format_count(len(rows), 'row')} and {format_count(len(columns), 'column')}."
    headings = [model.headerData(column, Qt.Orientation.Horizontal) for column in columns]
    cells = [headings, *([model.index(row, column).data() for column in columns] for row in rows)]
    return _sentence("Table: " + "; ".join(", ".join(str(cell) for cell in row if cell is not None) for row in cells))


def _sentence(text: str) -> str:
    return text if text.endswith((".", "?", "!")) else f"{text}."
