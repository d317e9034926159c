"""Figures without a window, for `svmlab render` and `svmlab lab`."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QHBoxLayout, QWidget

from ..engine.document import Document
from ..engine.errors import SvmLabError
from ..engine.formats.files import PathLike
from ..engine.model import Model
from ..engine.picture.scene import Director, Request, Scene
from ..engine.theory import Lab, LabResult, computing
from ..engine.work import finish
from .canvas.picture import Picture
from .figures import save_figure
from .labs.host import LabHost
from .store import Store
from .theme import LIGHT, apply_palette, style_sheet


def _settle() -> None:
    for _ in range(3):  # a layout's change of size posts further requests
        QApplication.processEvents()


def _show_unseen(widget: QWidget, width: int, height: int) -> None:
    apply_palette(LIGHT)
    widget.setStyleSheet(style_sheet(LIGHT))
    widget.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    widget.resize(width, height)
    widget.show()
    _settle()


def _stage(picture: Picture, store: Store, document: Document) -> Scene:
    """Twice, since the first scene's legend changes the room that is left for the plot."""
    choices, director = store.choices, Director()
    for _ in range(2):
        picture.fit_points(document)
        _settle()
        request = Request(document, picture.visible(), choices.layers | choices.style.layers, choices.style.machine)
        scene = finish(director.completing(request))
        picture.draw(document, scene, choices)
        _settle()
    return scene


def render_canvas(document: Document, path: PathLike, size: tuple[int, int]) -> Model:
    """Save the canvas, and return the model on it. Raises SvmLabError where there is no model."""
    picture = Picture(LIGHT)
    _show_unseen(picture, *size)
    scene = _stage(picture, Store(document), document)
    if scene.fit is None:
        raise SvmLabError(scene.message)
    save_figure(picture, path)
    picture.deleteLater()
    return scene.fit.model


def render_lab(
    lab: Lab, document: Document, options: Mapping[str, Any], result: LabResult, path: PathLike, size: tuple[int, int]
) -> None:
    """Save the lab beside its canvas."""
    store, picture, figure = Store(document), Picture(LIGHT), QWidget()
    host = LabHost(store, picture)
    host.open(lab, options)
    assert host.sheet is not None
    host.sheet.strip_controls()
    row = QHBoxLayout(figure)
    row.setContentsMargins(0, 0, 0, 0)
    row.setSpacing(0)
    row.addWidget(picture, 2)
    row.addWidget(host, 3)
    picture.setVisible(lab.example is not None)
    _show_unseen(figure, *size)
    host.show_result(result)
    if lab.example is not None:
        _stage(picture, store, document)
    if lab.follows_view:
        result = finish(computing(lab.name, document, options, picture.visible()))
    host.show_result(result)
    _settle()
    save_figure(figure, path)
    figure.deleteLater()
