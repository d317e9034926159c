"""Pictures of the rows of a table of pixels."""

import html

import numpy as np
from PySide6.QtCore import QBuffer
from PySide6.QtGui import QImage

from ....engine.base.arrays import Floats


def row_image(shades: Floats, pixels: int) -> QImage:
    """Dark ink on white, with square pixels where there is room for them."""
    grey = np.ascontiguousarray(np.rint(255 * (1 - shades)), dtype=np.uint8)
    side = len(grey)
    image = QImage(grey.tobytes(), side, side, side, QImage.Format.Format_Grayscale8).copy()
    return image.scaled(pixels, pixels)


def image_tooltip(image: QImage, caption: str) -> str:
    """`caption` is plain text."""
    buffer = QBuffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    data = bytes(buffer.data().toBase64().data()).decode()
    return f'<qt><img src="data:image/png;base64,{data}"><br>{html.escape(caption)}</qt>'
