"""The kinds of figure, known without Qt so that a bad name is refused before any work."""

from collections.abc import Mapping
from pathlib import Path

from ..base.errors import SvmLabError
from ..base.files import PathLike

FIGURE_FORMATS = {".png": "PNG image", ".svg": "SVG drawing", ".pdf": "PDF document"}
ANIMATION_FORMATS = {".gif": "Animated GIF"}
NUMBER_FORMATS = {".csv": "CSV table"}
SIDES = range(300, 8001)
_LONGEST_ANIMATED_SIDE = 2000
_MOST_PIXELS = 16_000**2


def check_figure_name(path: PathLike, formats: Mapping[str, str] = FIGURE_FORMATS) -> str:
    """Return the suffix of `path`, or raise if it is not one of `formats`."""
    suffix = Path(path).suffix.lower()
    if suffix not in formats:
        raise SvmLabError(f"The suffix chooses the format, so end {Path(path).name} in {', '.join(formats)}.")
    return suffix


def check_figure_size(suffix: str, size: tuple[int, int], scale: float) -> None:
    if suffix in ANIMATION_FORMATS and max(size) > _LONGEST_ANIMATED_SIDE:
        raise SvmLabError(f"A GIF may be at most {_LONGEST_ANIMATED_SIDE} pixels each way. Choose a smaller size.")
    if suffix == ".png" and size[0] * size[1] * scale**2 > _MOST_PIXELS:
        raise SvmLabError(f"A PNG may have at most {_MOST_PIXELS // 10**6} million pixels. Choose a smaller size.")
