"""What a pen mark is fixed to: a plot's coordinates, a sheet's text, or else a share of a panel."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from PySide6.QtCore import QPointF
from PySide6.QtGui import QTransform
from PySide6.QtWidgets import QAbstractScrollArea, QWidget

from ..formulas.sheet import Sheet
from ..plots.plot import Plot


class Anchor(NamedTuple):
    """Names a widget, since a lab's widgets are built anew for each size."""

    surface: int
    name: str
    ordinal: int  # among those of that name


def anchor_at(surfaces: Sequence[QWidget], window: QWidget, position: QPointF) -> Anchor:
    """The innermost anchor at a position in the window."""
    widgets = dict(_anchors(surfaces))
    under = (key for key, widget in reversed(widgets.items()) if _contains(widget, window, position))
    return next(under, next(iter(widgets)))


def anchor_transforms(surfaces: Sequence[QWidget], window: QWidget) -> dict[Anchor, QTransform]:
    """From the coordinates of each anchor that is on screen to the window's."""
    return {anchor: _to_window(widget, window) for anchor, widget in _anchors(surfaces)}


def _anchors(surfaces: Sequence[QWidget]) -> Iterator[tuple[Anchor, QWidget]]:
    for index, surface in enumerate(surfaces):
        seen = Counter[str]()
        for widget in (surface, *surface.findChildren(QAbstractScrollArea)):
            if widget.isVisible():
                name = f"{type(widget).__name__} {widget.accessibleName()}"
                seen[name] += 1
                yield Anchor(index, name, seen[name]), widget


def _contains(widget: QWidget, window: QWidget, position: QPointF) -> bool:
    return widget.rect().contains(widget.mapFrom(window, position).toPoint())


def _to_window(widget: QWidget, window: QWidget) -> QTransform:
    if isinstance(widget, Plot):
        own = widget.view_transform()
    elif isinstance(widget, Sheet):
        own = QTransform(widget.type_size or 1, 0, 0, widget.type_size or 1, 0, -widget.verticalScrollBar().value())
    else:
        own = QTransform.fromScale(widget.width(), widget.height())
    return own * QTransform.fromTranslate(*widget.mapTo(window, QPointF()).toTuple())
