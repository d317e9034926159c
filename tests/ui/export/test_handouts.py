"""Lessons as web pages and slides, read back from their bytes."""

import base64
import io
import json
import re
import zlib
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest
from PIL import Image
from PySide6.QtWidgets import QApplication

from svmlab.engine.document.create import from_example, from_points
from svmlab.engine.document.goal import Condition
from svmlab.engine.document.lesson import Lesson, Step, StepState
from svmlab.engine.document.saved_view import SavedView
from svmlab.engine.formats.lessons import load_lesson, save_lesson
from svmlab.engine.runtime.work import run_to_completion
from svmlab.ui.export.handout import filmstrip
from svmlab.ui.export.handout.slide_text import SlideParagraph, fit_text
from svmlab.ui.export.handout.writer import make_handout
from svmlab.ui.plots.plot import Plot

MARKUP = "</script><b>\"&amp;'"
PAIR = from_points([(-1, 0), (1, 0)], [0, 1], kernel="linear", C=1)
ASKED = Step(
    "Cost", "Caption", PAIR, question="Wider?", answer="Жes.", answer_state=StepState(PAIR.with_settings(C=0.1))
)
EXERCISE = Step("By hand", "Solve it.", PAIR, SavedView(solution_hidden=True, layers=frozenset({"grid", "boundary"})))


class WebPage(HTMLParser):
    """The elements of a page, each with its attributes and the tags that enclose it, and the page's text."""

    def __init__(self, content):
        super().__init__()
        self.elements, self.text, self._open = [], "", []
        self.feed(content.decode())

    def handle_starttag(self, tag, attributes):
        self.elements.append({"tag": tag, "inside": tuple(self._open), **dict(attributes)})
        if tag not in ("img", "input", "meta", "link"):
            self._open.append(tag)

    def handle_endtag(self, tag):
        assert self._open.pop() == tag

    def handle_data(self, data):
        self.text += data

    def all(self, tag):
        return [element for element in self.elements if element["tag"] == tag]

    @property
    def pictures(self):
        return [image for image in self.all("img") if image.get("class") != "formula"]

    @property
    def sliders(self):
        return [json.loads(figure["data-frames"]) for figure in self.all("figure") if "data-frames" in figure]


@pytest.fixture
def export(qapp, monkeypatch):
    monkeypatch.setattr("svmlab.engine.formats.handout.sliders._DECADES", 0.5)
    monkeypatch.setattr("svmlab.engine.formats.handout.sliders.MOST_SEQUENCE_FRAMES", 2)

    def run(suffix, *steps, student=False, title="Lesson"):
        return run_to_completion(make_handout(Lesson(title, steps), suffix, student))[0]

    return run


def unpacked(pdf):
    """The content of every compressed stream: the pages, the images and the fonts."""
    streams = re.findall(rb"/FlateDecode.*?stream\r?\n(.*?)endstream", pdf, re.DOTALL)
    return [zlib.decompressobj().decompress(stream) for stream in streams]


def page_count(pdf):
    return len(re.findall(rb"/Type /Page\b", pdf))


def test_a_page_has_a_slider_over_true_frames_a_folded_answer_and_only_text_from_the_user(export):
    named = PAIR.renamed(0, MARKUP)
    step = replace(
        ASKED,
        title=MARKUP,
        caption=rf"{MARKUP} $a < b$ and $\frac{{</script>$",
        document=named,
        controls=("C",),
        goal=(Condition("margin_width", ">", 4),),
    )
    page = WebPage(export(".html", step, title=MARKUP))
    assert page.text.count(MARKUP) == 4 and "Margin width > 4" in page.text
    assert len(page.all("script")) == 1 and [element["inside"][-1] for element in page.all("b")] == ["label"]
    assert all(url.startswith("data:") for e in page.elements for url in (e.get("src"), e.get("href")) if url)
    assert "a < b" in [image["alt"] for image in page.all("img")]

    own, answer = page.pictures
    assert MARKUP in own["alt"] and "details" in answer["inside"] and "open" not in page.all("details")[0]
    assert Image.open(io.BytesIO(base64.b64decode(own["src"].partition(",")[2]))).width > 2 * int(own["width"])
    (slider,) = page.sliders
    readings = {frame["label"]: dict(frame["readings"]) for frame in slider["frames"]}
    # Both multipliers are min(C, 1/2), so w = min(2C, 1) and the margin is max(1/C, 2).
    margins = {"0.1": "10", "0.2": "5", "0.5": "2", "1": "2", "2": "2"}
    assert {label: each["Margin width"] for label, each in readings.items()} == margins
    assert [each["Goal"] for each in readings.values()] == ["met"] * 2 + ["not met"] * 3
    start = slider["frames"][slider["start"]]
    assert (start["label"], start["panels"][0][0], page.all("input")[0]["value"]) == ("1", 0, str(slider["start"]))


@pytest.fixture
def seen(monkeypatch):
    """For each frame that is drawn, the range and the place of each of its plots."""
    seen, draw = [], filmstrip._panels

    def watched(figure, ratio):
        panels = draw(figure, ratio)
        plots = [plot for plot in figure.widget.findChildren(Plot) if plot.isVisible()]
        seen.append([[*np.ravel(plot.box.viewRange()), *plot.box.geometry().getRect()] for plot in plots])
        return panels

    monkeypatch.setattr(filmstrip, "_panels", watched)
    return seen


def test_the_axes_stay_still_while_the_noise_moves_the_points(export, seen, monkeypatch):
    monkeypatch.setattr("svmlab.engine.formats.handout.sliders._LINEAR_INTERVALS", 2)
    (slider,) = WebPage(export(".html", Step("", "", from_example("blobs", 10, 0.2), controls=("noise",)))).sliders
    assert [frame["label"] for frame in slider["frames"]] == ["0", "0.2", "1"] and len(slider["images"]) == 2
    assert np.allclose(seen, seen[0])


def test_the_axes_stay_still_while_a_lab_plays(export, seen):
    points = from_points([(0, 0), (2, 2), (2, 0), (3, 0), (1, 3)], [0, 0, 1, 1, 0], kernel="linear")
    view = SavedView(lab="solver-steps", options={"solver": "smo", "step": 1}, shown_plot="objectives")
    page = WebPage(export(".html", Step("SMO", "", points, view, plays=True)))
    (slider,) = page.sliders
    assert len(page.pictures) == 2 and slider["frames"][slider["start"]]["label"].startswith("1 /")
    assert len(seen) == len(slider["frames"]) > 2 and np.allclose(seen, seen[0])


def test_a_lab_that_refuses_the_points_says_why_beside_them(export):
    page = WebPage(export(".html", Step("", "", PAIR.relabelled([1], 0), SavedView(lab="solver-steps"), plays=True)))
    assert "Solver steps: " in page.text and len(page.pictures) == 1 and not page.sliders


def test_a_students_page_does_not_depend_on_any_answer_or_hidden_solution(export):
    asked = replace(ASKED, document=PAIR.with_settings(C=2), controls=("C",))
    content = export(".html", asked, EXERCISE, student=True)
    other_answer = replace(asked, answer="No.", answer_state=StepState(PAIR.with_settings(C=7)))
    other_solution = replace(EXERCISE, document=PAIR.with_settings(C=0.01))
    assert export(".html", other_answer, other_solution, student=True) == content
    page = WebPage(content)
    assert (len(page.pictures), page.sliders, page.all("details")) == (2, [], [])
    assert "Wider?" in page.text and "Ж" not in page.text and "(−1, 0), class A" in page.text
    assert "Boundary" in page.pictures[0]["alt"] and "Boundary" not in page.pictures[1]["alt"]


def test_slides_have_a_page_for_each_step_and_answer_and_a_students_have_no_answer(export):
    asked = replace(ASKED, document=PAIR.with_settings(C=2))
    whole, copy = (export(".pdf", asked, EXERCISE, student=student) for student in (False, True))
    assert (page_count(whole), page_count(copy)) == (3, 2)
    # Text is selectable through the font's table of characters, where Ж is 0416.
    assert [b"<0416>" in b"".join([pdf, *unpacked(pdf)]) for pdf in (whole, copy)] == [True, False]
    other_answer = replace(asked, answer="No.", answer_state=StepState(PAIR.with_settings(C=7)))
    other_solution = replace(EXERCISE, document=PAIR.with_settings(C=0.01))
    assert unpacked(export(".pdf", other_answer, other_solution, student=True)) == unpacked(copy)


def test_long_text_shrinks_until_it_fits(qapp):
    short, long = ([SlideParagraph("𝛼 word, $x$, and more words. " * count, has_formulas=True)] for count in (1, 30))
    assert fit_text(short, 600, 100, 22).size == 22
    block = fit_text(long, 600, 100, 22)
    assert 70 < block.height <= 100 and block.size < 14


def test_the_window_exports_cancels_and_never_overwrites_the_open_lesson(user, tmp_path):
    window, refusals, source = user.window, [], tmp_path / "mine.svmlesson"
    assert not window.commands.actions["export_lesson_page"].isEnabled()
    save_lesson(Lesson("Mine", (ASKED,)), source)
    window.author.open(load_lesson(source), source)
    user.store.refused.connect(refusals.append)
    user.wait()

    user.will_name(tmp_path / "cancelled.pdf")
    window.commands.actions["export_lesson_slides"].trigger()
    QApplication.processEvents()
    assert window.exporter.busy
    window.exporter.cancel()
    for command, name in (("lesson_page", "a.html"), ("student_lesson", "b.svmlesson"), ("student_lesson", source)):
        user.will_name(tmp_path / name)
        user.command(f"export_{command}")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.html", "b.svmlesson", "mine.svmlesson"]
    assert "Жes." in WebPage((tmp_path / "a.html").read_bytes()).text
    assert [load_lesson(path).steps[0].answer for path in (tmp_path / "b.svmlesson", source)] == ["", "Жes."]
    assert len(refusals) == 1 and "is the open lesson" in refusals[0]
