"""The pictures of a web page, compressed, and the budget that keeps the page small."""

import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from PIL import Image

from ...scene.readout import Reading
from .sliders import evenly_spaced

WEBP = "image/webp"
PICTURE_BYTES = 6_400_000  # of a page; base64 adds a third, and the formulas and the text still fit in 10 MB
_QUALITY, _EFFORT = 75, 2
_FEWEST_FRAMES = 5


class Panel(NamedTuple):
    """The canvas, or a lab's plots, as one image."""

    webp: bytes
    description: str
    size: tuple[int, int]  # in CSS pixels


class FigureText(NamedTuple):
    """What stands beside a figure."""

    readings: tuple[Reading, ...] = ()
    remark: str = ""  # the lab's conclusion, or why there is no model
    formula: str = ""


class PageFrame(NamedTuple):
    """One picture of a step."""

    panels: tuple[Panel, ...]
    text: FigureText
    label: str = ""  # the slider's value


@dataclass(frozen=True)
class Filmstrip:
    """The frames of a slider, or a single frame."""

    frames: tuple[PageFrame, ...]
    start: int = 0  # the index of the step's own picture
    title: str = ""  # of the slider

    @property
    def size(self) -> int:
        """In bytes. A panel that is the same in several frames is stored once."""
        return sum(map(len, {panel.webp for frame in self.frames for panel in frame.panels}))

    def thinned(self) -> "Filmstrip":
        """With fewer frames, among which are still the first, the last and the step's own."""
        count = len(self.frames)
        kept = sorted({self.start, *evenly_spaced(range(count), min(count - 2, 3 * count // 4))})
        return replace(self, frames=tuple(self.frames[index] for index in kept), start=kept.index(self.start))


def encode_webp(pixels: bytes, size: tuple[int, int]) -> bytes:
    """`pixels` has rows from the top, with four bytes to a pixel: red, green, blue and one that is ignored."""
    content = io.BytesIO()
    Image.frombytes("RGB", size, pixels, "raw", "RGBX").save(content, "WEBP", quality=_QUALITY, method=_EFFORT)
    return content.getvalue()


def within_budget(strips: Iterable[Filmstrip], budget: int = PICTURE_BYTES) -> Sequence[Filmstrip]:
    """Thin out the largest sliders until all fit in so many bytes, or none has frames to spare."""
    strips = list(strips)
    while sum(strip.size for strip in strips) > budget:
        spare = [index for index, strip in enumerate(strips) if len(strip.frames) > _FEWEST_FRAMES]
        if not spare:
            break
        largest = max(spare, key=lambda index: strips[index].size)
        strips[largest] = strips[largest].thinned()
    return strips
