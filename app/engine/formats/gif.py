"""An animated GIF, encoded a frame at a time, so that only the last frame is held unpacked."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from PIL import GifImagePlugin, Image, ImageChops

T = TypeVar("T")

MOST_FRAMES = 200
_LAST_FRAME_MILLISECONDS = 1500
_COMMON_COLOURS, _UNSEEN_ERROR = 160, 8
_KEEP_THE_LAST_FRAME = 1  # GIF89a's disposal method "do not dispose"


def subsample_frames(frames: Sequence[T]) -> list[T]:
    """At most `MOST_FRAMES`, evenly spaced, with the first and the last."""
    if len(frames) <= MOST_FRAMES:
        return list(frames)
    return [frames[round(index * (len(frames) - 1) / (MOST_FRAMES - 1))] for index in range(MOST_FRAMES)]


class GifEncoder:
    """Encodes a looping GIF that pauses on its last frame."""

    def __init__(self, size: tuple[int, int], frames: int, speed: float) -> None:
        self._size, self._frames_left = size, frames
        self._milliseconds = 10 * max(2, round(100 / speed))  # browsers slow down anything under 20
        self._parts: list[bytes] = []
        self._last: Image.Image | None = None

    def add(self, pixels: bytes) -> None:
        """Rows from the top, of four bytes to a pixel: red, green, blue and one that is ignored."""
        frame = Image.frombytes("RGB", self._size, pixels, "raw", "RGBX")
        box = (0, 0, *self._size)
        if self._last is not None:
            box = ImageChops.difference(frame, self._last).getbbox() or (0, 0, 1, 1)
        changed = _with_palette(frame.crop(box))
        if self._last is None:
            self._parts += GifImagePlugin.getheader(changed.copy(), info={"loop": 0})[0]
        self._last, self._frames_left = frame, self._frames_left - 1
        self._parts += GifImagePlugin.getdata(
            changed,
            box[:2],
            duration=self._milliseconds if self._frames_left else _LAST_FRAME_MILLISECONDS,
            disposal=_KEEP_THE_LAST_FRAME,
            include_color_table=True,
        )

    def content(self) -> bytes:
        return b"".join([*self._parts, b";"])


def _with_palette(image: Image.Image) -> Image.Image:
    """Median cut keeps the shading smooth but greys thin lines, so the pixels that it misses get further colours."""
    common = image.quantize(_COMMON_COLOURS, Image.Quantize.MEDIANCUT, dither=Image.Dither.NONE)
    errors = np.asarray(ImageChops.difference(image, common.convert("RGB")))
    missed = np.maximum(np.maximum(errors[..., 0], errors[..., 1]), errors[..., 2]) > _UNSEEN_ERROR
    if not missed.any():
        return common
    rare = Image.fromarray(np.asarray(image)[missed][None]).quantize(256 - _COMMON_COLOURS, Image.Quantize.MAXCOVERAGE)
    indices, palette = np.array(common), (common.getpalette() or [])[: 3 * _COMMON_COLOURS]
    indices[missed] = np.asarray(rare)[0] + len(palette) // 3
    merged = Image.frombytes("P", image.size, indices.tobytes())
    merged.putpalette((palette + (rare.getpalette() or []))[: 3 * 256])
    return merged
