import json
import os
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageSequence

from support import CASES
from svmlab.cli import main
from svmlab.engine.document.create import from_example
from svmlab.engine.formats.documents import save_document
from svmlab.ui.canvas.scene_plot import ScenePlot

OVERLAP = CASES / "overlap40.csv"
SVG = "{http://www.w3.org/2000/svg}"
VIEWERS = {
    "svg": "rsvg-convert -w 2000 -h 1200 -o seen.png a.svg",
    "pdf": "pdftoppm -scale-to-x 2000 -scale-to-y 1200 -png -singlefile a.pdf seen",
}


@pytest.fixture
def run(qapp, capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *words: (main(list(map(str, words))), *capfd.readouterr())


def pixels(path):
    with Image.open(path) as image:
        return np.asarray(image.convert("RGB"), dtype=float)


def texts(path):
    return {element.text.strip() for element in ElementTree.parse(path).iter(f"{SVG}text")}


# Margin draws far outside its plots, and multiclass has a table.
@pytest.mark.parametrize(("lab", "suffix"), [("margin", "svg"), ("multiclass", "svg"), ("multiclass", "pdf")])
def test_another_viewer_sees_the_png_in_a_vector_figure(run, lab, suffix):
    viewer = VIEWERS[suffix]
    if not shutil.which(viewer.split()[0]):
        pytest.skip(f"{viewer.split()[0]} is not installed")
    for name in ("a.png", f"a.{suffix}"):
        status, _, error = run("lab", lab, "-o", name, "--size", "1000x600")
        assert (status, error) == (0, "")
    subprocess.run(viewer.split(), check=True, timeout=60)
    blocks = (pixels("seen.png") - pixels("a.png")).reshape(30, 40, 50, 40, 3).mean(axis=(1, 3))
    assert np.mean(np.abs(blocks).max(axis=2) > 12) < 0.004


def test_only_the_shading_is_an_image_and_names_stay_text(run, tmp_path):
    (tmp_path / "d.csv").write_text("<i>a</i>,b & c,y\n0,0,<b>x</b>\n0,1,<b>x</b>\n2,0,&amp;\n2,1,&amp;\n")
    for name in ("d.svg", "d.pdf"):
        assert run("render", "d.csv", "-o", name)[0] == 0
    assert {"<b>x</b> (+1)", "&amp; (−1)", "<i>a</i>", "b & c", "Boundary"} <= texts("d.svg")
    assert len(list(ElementTree.parse("d.svg").iter(f"{SVG}image"))) == 1
    pdf = (tmp_path / "d.pdf").read_bytes()
    assert pdf.count(b"/Subtype /Image") == 1 and b"/FontFile" in pdf


@pytest.mark.parametrize(
    "flags",
    ["", "--kernel poly --degree 2 --lambda 0.01 --scale standard", "--task regress --target x2", "--solver pegasos"],
)
def test_render_draws_the_machine_of_train(run, monkeypatch, flags):
    scenes, draw = [], ScenePlot.draw
    monkeypatch.setattr(ScenePlot, "draw", lambda self, *given: scenes.append(given[1]) or draw(self, *given))
    report = json.loads(run("train", OVERLAP, "--json", *flags.split())[1])
    assert run("render", OVERLAP, "-o", "a.png", "--size", "300x300", *flags.split())[0] == 0
    assert scenes[-1].fit.model.outcome.primal == pytest.approx(report["objective"], rel=1e-9)
    assert pixels("a.png").shape == (600, 600, 3)


def test_documents_and_models_are_rendered(run):
    save_document(from_example("moons").renamed(0, "first"), "d.svmlab")
    assert run("render", "d.svmlab", "-o", "d.svg", "--probability")[0] == 0
    assert {"first (−1)", "P(B)"} <= texts("d.svg")
    for name in ("m.json", "m.model"):
        assert run("train", OVERLAP, "-o", name)[0] == run("render", name, "-o", "m.svg")[0] == 0
        assert "Boundary" in texts("m.svg")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("render", OVERLAP), "-o"),
        (("render", OVERLAP, "-o", "a.gif"), ".png, .svg, .pdf."),
        (("render", OVERLAP, "-o", "a.png", "--size", "10x10"), "800x600"),
        (("render", OVERLAP, "-o", "absent/a.png"), "absent"),
        (("render", "absent.csv", "-o", "a.png"), "absent.csv"),
        (("render", CASES / "single_class.csv", "-o", "a.png"), "class"),
        (("render", CASES / "xor.csv", "-o", "a.png", "--kernel", "linear", "--C", "inf"), "separa"),
        (("lab", "nothing"), "no lab called"),
        (("lab", "-o", "a.png"), "Name a lab"),
        (("lab", "margin", "--set", "colour=red"), "no option"),
        (("lab", "margin", "--set", "colour"), "KEY=VALUE"),
        (("lab", "margin", "-o", "a.gif"), "does not play"),
        (("lab", "path", "-o", "a.gif", "--size", "4000x400"), "at most 2000"),
        (("lab", "structured", OVERLAP), "data of its own"),
    ],
)
def test_bad_input_gets_one_line(run, tmp_path, words, cause):
    status, out, error = run(*words)
    assert (status, out, error.count("\n")) == (2, "", 1) and cause in error
    assert not list(tmp_path.iterdir())


def test_a_gif_shows_each_frame_of_the_lab(run):
    assert run("lab", "shattering", "-o", "a.gif", "--size", "1000x560")[0] == 0
    with Image.open("a.gif") as gif:
        frames = [frame.convert("RGB") for frame in ImageSequence.Iterator(gif)]
    assert len({frame.tobytes() for frame in frames}) == len(frames) == 8
    assert run("lab", "shattering", "--set", "labelling=5", "-o", "a.png", "--size", "1000x560")[0] == 0
    still = pixels("a.png").reshape(560, 2, 1000, 2, 3).mean(axis=(1, 3))
    assert np.argmin([np.abs(np.asarray(frame) - still).mean() for frame in frames]) + 1 == 5


def test_render_needs_no_display_and_no_pillow(tmp_path):
    environment = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")}
    script = "import sys; sys.modules['PIL'] = None; from svmlab.cli import main; sys.exit(main())"
    words = [sys.executable, "-c", script, "render", OVERLAP, "-o", tmp_path / "a.png"]
    done = subprocess.run(words, env=environment, capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stderr) == (0, "") and pixels(tmp_path / "a.png").shape == (1200, 1600, 3)
