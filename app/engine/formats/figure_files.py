"""The kinds of figure, known without Qt so that a bad name is refused before any work."""

from pathlib import Path

from ..errors import SvmLabError
from .files import PathLike

FIGURE_FORMATS = {".png": "PNG image", ".svg": "SVG drawing", ".pdf": "PDF document"}


def check_figure_name(path: PathLike) -> str:
    """Returns the suffix."""
    suffix = Path(path).suffix.lower()
    if suffix not in FIGURE_FORMATS:
        raise SvmLabError(f"The suffix chooses the format, so end {Path(path).name} in {', '.join(FIGURE_FORMATS)}.")
    return suffix
