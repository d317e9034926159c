"""What a desktop is told about the program: its icon, its files and how to start it."""

import sys
from importlib import resources
from pathlib import Path
from typing import NamedTuple

NAME = "SVM Lab"
SUMMARY = "Place points, and watch a support vector machine follow"
IDENTIFIER = "svmlab"
STARTED_BY_DESKTOP = "SVMLAB_FROM_DESKTOP"  # set where nobody reads standard error
WINDOWS_PROGRAM = "SVM Lab.exe"  # a bundle's program without a console


class FileType(NamedTuple):
    """A kind of file that a double-click opens."""

    suffix: str
    kind: str

    @property
    def title(self) -> str:
        return f"{NAME} {self.kind}"


FILE_TYPES = FileType(".svmlab", "document"), FileType(".svmlesson", "lesson")


def icon_svg() -> bytes:
    return (resources.files("svmlab.resources") / "icon.svg").read_bytes()


def save_icon(path: Path, pixels: int) -> None:
    """Write the icon in the format that the suffix names. An .ico or .icns file gets the smaller sizes too."""
    from PIL import Image
    from PySide6.QtGui import QImage, QPainter
    from PySide6.QtSvg import QSvgRenderer

    image = QImage(pixels, pixels, QImage.Format.Format_RGBA8888)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(icon_svg()).render(painter)
    Image.frombytes("RGBA", (pixels, pixels), bytes(image.constBits())).save(path)


def window_command() -> list[str]:
    """The command that opens this installation's window, with no console."""
    program = Path(sys.executable)
    if getattr(sys, "frozen", False):
        return [str(program.with_name(WINDOWS_PROGRAM) if sys.platform == "win32" else program)]
    # A desktop starts it in the file's folder, from which -P keeps Python from importing.
    return [str(program.with_name("pythonw.exe") if sys.platform == "win32" else program), "-P", "-m", "svmlab"]
