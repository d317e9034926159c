"""Alternative text for a figure, read from what the figure shows."""

from ...engine.base.wording import format_count
from ...engine.document.document import Document
from ..labs.frame import LabFrame
from ..plots.plot import Plot

_MOST_PLOTS = 4  # to describe one by one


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


def _sentence(text: str) -> str:
    return text if text.endswith((".", "?", "!")) else f"{text}."
