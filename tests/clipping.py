"""Finds text and controls that a window cuts off, elides or covers."""

import itertools

from PySide6.QtGui import QFontMetricsF
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractScrollArea,
    QComboBox,
    QLabel,
    QLayout,
    QScrollArea,
    QWidget,
)

from svmlab.ui.plots.plot import Plot
from svmlab.ui.widgets import ComboBox, ElidedLabel


def cut_off(window):
    """A line for each fault among the window's visible widgets."""
    widgets = [each for each in window.findChildren(QWidget) if each.isVisible() and each.window() is window]
    faults = [f"{_name(each)} {fault}" for each in widgets if not _is_in_item_view(each) for fault in _faults(each)]
    for layout in window.findChildren(QLayout):
        placed = [each for index in range(layout.count()) if (each := layout.itemAt(index).widget()) in widgets]
        for first, second in itertools.combinations(placed, 2):
            if min((first.geometry() & second.geometry()).size().toTuple()) > 1:
                faults.append(f"{_name(first)} covers {_name(second)}")
    return faults


def _name(widget):
    text = widget.text() if isinstance(widget, QLabel | QAbstractButton) else ""
    return f"{type(widget).__name__} {(text or widget.accessibleName() or widget.objectName())[:50]!r}"


def _is_in_item_view(widget):
    return widget is not None and (isinstance(widget.parent(), QAbstractItemView) or _is_in_item_view(widget.parent()))


def _faults(widget):
    parent, width, height = widget.parentWidget(), widget.width(), widget.height()
    room, area = parent.rect().adjusted(-1, -1, 1, 1), parent.parentWidget()
    if isinstance(area, QScrollArea) and area.widget() is widget:
        if width > parent.width():
            yield "is wider than its scroll area"
    elif width and height and not room.contains(widget.geometry()) and not isinstance(parent, QAbstractScrollArea):
        yield "passes the edge of its parent"
    if widget.objectName() == "qt_toolbar_ext_button":
        yield "hides buttons"
    elif isinstance(widget, ElidedLabel):
        # The status bar's own labels leave out whole parts instead.
        if (shown := widget.shown_text()) != widget.text() and (type(widget) is ElidedLabel or shown.endswith("…")):
            yield "is elided"
    elif isinstance(widget, QLabel) and widget.text():
        wanted = widget.heightForWidth(width) if widget.wordWrap() else widget.sizeHint().height()
        if wanted > height + 1 or (not widget.wordWrap() and widget.sizeHint().width() > width + 1):
            yield "is clipped"
    elif isinstance(widget, ComboBox):
        if widget.shown_text() != widget.currentText():
            yield f"elides {widget.currentText()!r}"
    elif isinstance(widget, QAbstractButton | QComboBox) and widget.minimumSize() != widget.maximumSize():
        if widget.sizeHint().width() > width + 1 or widget.fontMetrics().height() > height:
            yield "is squeezed"
    elif isinstance(widget, Plot):
        yield from _plot_faults(widget)


def _plot_faults(plot):
    if min(plot.box.width(), plot.box.height()) < (60 if plot.axis else 30):
        yield f"leaves {plot.box.width():.0f} × {plot.box.height():.0f} pixels for its data"
    for side, axis in plot.axis.items():
        label = axis.label.mapRectToScene(axis.label.boundingRect().adjusted(5, 5, -5, -5))
        if axis.label.toPlainText().strip() and not plot.rect().toRectF().contains(label):
            yield f"cuts the title of its {side} axis"
        if axis.label.scale() < 0.65:
            yield f"shrinks the title of its {side} axis too far"
    metrics = QFontMetricsF(plot.legend.title_font)
    if any(metrics.horizontalAdvance(line) > plot.legend.width() + 1 for line in plot.legend.title_lines):
        yield "elides its title"
    if any(plot.legend.x() + box.right() > plot.width() + 1 for box in plot.legend._boxes):
        yield "cuts its legend"
