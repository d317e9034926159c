"""How large a figure is laid out, so that its type comes out at the size that was asked for."""

import math
from dataclasses import dataclass, fields, replace
from typing import NamedTuple

from PySide6.QtCore import QSize
from PySide6.QtGui import QFont

from ...engine.base.errors import SvmLabError
from ...engine.document.saved_view import ALL_PLOTS
from ...engine.formats.figures import PIXELS_PER_INCH, PIXELS_PER_POINT, FigureStyle, Size
from ..theme import Theme, style_sheet
from .subject import FigureSubject

TYPE_PIXELS = 12  # of `Theme.font()`
_SCREEN_LAB, _SCREEN_CANVAS = (1000, 560), (400, 300)  # without a type size, a smaller figure is laid out so and shrunk
# With a type size: the least room for each part, in pixels of a layout whose type is TYPE_PIXELS high.
_ONE_PLOT, _MANY_PLOTS, _TEXT = (220, 170), (520, 340), (300, 150)
_PIXELS_PER_CM = PIXELS_PER_INCH / 2.54
_PRINT_ZOOM = 0.75  # of lines and markers against the type: a page is read from closer than a projector's screen
_ROOMY_PLOT = 480 * 360  # in the layout's pixels; a plot with less area has smaller markers, which would crowd
_LEAST_MARKER_SCALE = 0.6
# Qt cannot write its own headers' gradients to a PDF, and the application's palette may be another theme's.
_TABLES = """
    QHeaderView, QHeaderView::section {{ background: {theme.panel}; border: 0; }}
    QHeaderView::section {{ padding: 2px 4px; }}
    QAbstractItemView {{ background: {theme.paper}; gridline-color: {theme.line}; }}
"""
_ONE_TYPE_SIZE = f"QWidget, QLabel[role=heading] {{ font-size: {TYPE_PIXELS}px; }}"


@dataclass(frozen=True)
class _PrintTheme(Theme):
    """A theme in which all lettering of a plot has one size, as publishers ask."""

    def font(self, scale: float = 1.0, bold: bool = False) -> QFont:
        return super().font((1.0 if 0.8 < scale < 1.5 else scale) / _PRINT_ZOOM, bold)


class FigureLayout(NamedTuple):
    """The size and the look of a figure's widget."""

    size: QSize
    scale: float  # from the widget to the figure
    theme: Theme
    style_sheet: str
    canvas_height: int | None = None  # where the canvas is above the lab, and not beside it


def lay_out(subject: FigureSubject, size: Size, style: FigureStyle) -> FigureLayout:
    """Raises SvmLabError if type of the given size leaves no room for the plots."""
    theme, (width, height) = subject.view_state.theme, size
    if style.type_size is None:
        least = _SCREEN_LAB if subject.shows_lab_plots and subject.shows_text else _SCREEN_CANVAS
        enlargement = max(1.0, theme.zoom * least[0] / width, theme.zoom * least[1] / height)
        widget = QSize(round(width * enlargement), round(height * enlargement))
        theme = replace(theme, marker_scale=_marker_scale(subject, widget / theme.zoom))
        return FigureLayout(widget, 1 / enlargement, theme, style_sheet(theme) + _TABLES.format(theme=theme))
    check_type_size(subject, size, style)
    theme = replace(_PrintTheme(**{each.name: getattr(theme, each.name) for each in fields(Theme)}), zoom=_PRINT_ZOOM)
    scale = style.type_size * PIXELS_PER_POINT / TYPE_PIXELS
    sheet = style_sheet(replace(theme, zoom=1.0)) + _TABLES.format(theme=theme) + _ONE_TYPE_SIZE
    widget, stacked = QSize(int(width / scale), int(height / scale)), height > width
    theme = replace(theme, marker_scale=_marker_scale(subject, widget))
    return FigureLayout(widget, scale, theme, sheet, round(style.canvas_share * widget.height()) if stacked else None)


def usual_size(subject: FigureSubject) -> Size:
    """A size that suits type of about 9 points: a page's width or more for several plots, and less for one."""
    width, height = (18.0, 12.0) if _shows_many_plots(subject) else (12.0, 9.0)
    if subject.shows_canvas and subject.shows_lab_plots:
        width *= 1.5
    if subject.shows_text:
        height += 3
    return width * _PIXELS_PER_CM, height * _PIXELS_PER_CM


def check_type_size(subject: FigureSubject, size: Size, style: FigureStyle) -> None:
    least = _least_room(subject, style.canvas_share, stacked=size[1] > size[0])
    largest = min(size[0] / least[0], size[1] / least[1]) * TYPE_PIXELS / PIXELS_PER_POINT
    if style.type_size is not None and style.type_size > largest:
        raise SvmLabError(
            f"A figure of this size has room for type of at most {math.floor(2 * largest) / 2:g} pt. "
            "Make it larger, or show less."
        )


def _marker_scale(subject: FigureSubject, size: QSize) -> float:
    """The factor that lets the markers cover no more of a small plot than of a roomy one."""
    area = size.width() * size.height() / (subject.shows_canvas + subject.shows_lab_plots)
    return min(1.0, max(_LEAST_MARKER_SCALE, math.sqrt(area / _ROOMY_PLOT)))


def _shows_many_plots(subject: FigureSubject) -> bool:
    return subject.shows_lab_plots and (subject.is_tiled or subject.view_state.shown_plot == ALL_PLOTS)


def _least_room(subject: FigureSubject, canvas_share: float, *, stacked: bool) -> Size:
    width, height = _MANY_PLOTS if _shows_many_plots(subject) else _ONE_PLOT
    if subject.shows_text:
        width, height = max(width, _TEXT[0]), height + _TEXT[1]
    if not (subject.shows_canvas and subject.shows_lab_plots):
        return width, height
    if stacked:
        return width, max(height / (1 - canvas_share), _ONE_PLOT[1] / canvas_share)
    return max(width / (1 - canvas_share), _ONE_PLOT[0] / canvas_share), height
