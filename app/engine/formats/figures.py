"""The formats and sizes of figures, known without Qt so that a bad one is refused before any work."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ..base.errors import SvmLabError
from ..base.files import PathLike

FIGURE_FORMATS = {".png": "PNG image", ".svg": "SVG drawing", ".pdf": "PDF document"}
ANIMATION_FORMATS = {".gif": "Animated GIF"}
NUMBER_FORMATS = {".csv": "CSV table"}
SIDES = range(300, 8001)
_LONGEST_ANIMATED_SIDE = 2000
_MOST_PIXELS = 16_000**2

# A figure's size is held in the pixels of CSS and SVG, which are a unit of length.
PIXELS_PER_INCH = 96
PIXELS_PER_POINT = PIXELS_PER_INCH / 72
PRINT_PPI = 300
Size = tuple[float, float]


@dataclass(frozen=True)
class FigureStyle:
    """The lettering and the resolution of a figure."""

    type_size: float | None = None  # in points; None keeps the sizes on screen, and shrinks a figure that is too small
    dpi: float = 2 * PIXELS_PER_INCH  # of a PNG
    shading_ppi: float = PRINT_PPI  # the least, in an SVG or a PDF; 0 keeps the screen's grid, for a small file
    canvas_share: float = 0.4  # of a figure that also has a lab's plots


DEFAULT_STYLE = FigureStyle()


def check_figure_name(path: PathLike, formats: Mapping[str, str] = FIGURE_FORMATS) -> str:
    """Return the suffix of `path`, or raise if it is not one of `formats`."""
    suffix = Path(path).suffix.lower()
    if suffix not in formats:
        raise SvmLabError(f"The suffix chooses the format, so end {Path(path).name} in {', '.join(formats)}.")
    return suffix


def check_figure_size(suffix: str, size: Size, scale: float) -> None:
    if suffix in ANIMATION_FORMATS and max(size) > _LONGEST_ANIMATED_SIDE:
        raise SvmLabError(f"A GIF may be at most {_LONGEST_ANIMATED_SIDE} pixels each way. Choose a smaller size.")
    if suffix == ".png" and size[0] * size[1] * scale**2 > _MOST_PIXELS:
        raise SvmLabError(f"A PNG may have at most {_MOST_PIXELS // 10**6} million pixels. Choose a smaller size.")
