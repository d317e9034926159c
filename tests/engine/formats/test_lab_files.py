import io

import numpy as np
from PIL import Image, ImageSequence

from svmlab.engine.formats.gif import GifEncoder, subsample_frames
from svmlab.engine.formats.lab_numbers import write_numbers


def test_numbers_become_columns(tmp_path):
    numbers = {
        "C": 0.1,
        "path": {"error": [0.5, float("nan"), 1e-20], "name": "=cmd"},
        "gram": [[1, 2], [3, 4]],
        "steps": [{"i": 1}, {"i": 2, "j": 7}],
        "runs": [{"t": [1, 2]}, {"t": []}],
    }
    write_numbers(tmp_path / "n.csv", numbers)
    assert (tmp_path / "n.csv").read_text().splitlines() == [
        "C,path.error,path.name,gram.0,gram.1,steps.i,steps.j,runs.0.t,runs.1.t",
        "0.1,0.5,'=cmd,1,2,1,,1,",
        ",,,3,4,2,7,2,",
        ",1e-20,,,,,,,",
    ]


def test_a_gif_keeps_every_frame_even_one_that_changes_nothing():
    frames = np.full((4, 20, 30, 4), 255, dtype=np.uint8)
    frames[1:3, 5:9, 11:20, :3] = np.random.default_rng(0).integers(0, 256, (4, 9, 3))
    gif = GifEncoder((30, 20), 4, 12)
    for frame in frames:
        gif.add(frame.tobytes())
    with Image.open(io.BytesIO(gif.content())) as read:
        assert read.info["loop"] == 0
        seen = [(np.asarray(frame.convert("RGB")), frame.info["duration"]) for frame in ImageSequence.Iterator(read)]
    np.testing.assert_array_equal([pixels for pixels, _ in seen], frames[..., :3])
    assert [duration for _, duration in seen] == [80, 80, 80, 1500]


def test_a_thin_line_keeps_its_colour_on_shading():
    frame = np.full((200, 200, 4), 255, dtype=np.uint8)
    frame[..., 0], frame[..., 1] = np.mgrid[:200, :200] // 4 + 200
    frame[100, :9, :3] = 204, 121, 167
    gif = GifEncoder((200, 200), 1, 5)
    gif.add(frame.tobytes())
    with Image.open(io.BytesIO(gif.content())) as read:
        assert np.abs(np.asarray(read.convert("RGB"), dtype=int) - frame[..., :3]).max() <= 8


def test_thinning_keeps_both_ends():
    kept = subsample_frames(range(4096))
    assert (len(set(kept)), kept[0], kept[-1]) == (200, 0, 4095) and subsample_frames(range(3)) == [0, 1, 2]
