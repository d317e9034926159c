"""A lesson as a PDF, with a page for each step and another for each answer."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QPointF, QRectF, QSizeF
from PySide6.QtGui import QPageSize, QPainter, QPdfWriter

from ....engine.document.lesson import StepState
from ....engine.formats.figures import PIXELS_PER_INCH, FigureStyle, Size
from ....engine.formats.handout.frames import FigureText
from ....engine.formats.handout.plan import HandoutPlan, PlannedStep
from ....engine.formats.handout.readings import goal_text
from ....engine.runtime.work import Work
from ...plots.text import one_line
from ...theme import LIGHT
from ..subject import FigureSubject
from .progress import run_in_turn
from .slide_text import SlideParagraph, fit_text, paint_formula
from .step_figure import StepFigure, draw_state, shows_all_plots

_PAGE = QRectF(0, 0, 1280, 720)  # 16:9, in pixels of which 96 make an inch
_BODY = _PAGE.marginsRemoved(QMarginsF(44, 26, 44, 40))
_GAP, _READOUT_WIDTH, _FORMULA_HEIGHT = 12, 230, 56
_TITLE_SIZE, _TITLE_HEIGHT = 32, 60
_TEXT_SIZE, _TEXT_HEIGHT = 22, 170
_SMALL_TEXT_SIZE, _LONG_TEXT_HEIGHT = 16, 340  # text that is too long for that size takes room from the figure
_READOUT_SIZE, _FOOTER_SIZE = 17, 13
_LEAST_FIGURE = QSizeF(940, 380)  # a smaller one is laid out at this size, and shrunk
_LEAST_FIGURE_OF_ALL_PLOTS = QSizeF(1280, 480)
_WIDEST_LONE_PLOT = 1.9  # its width over its height
_STYLE = FigureStyle(type_size=11.5, canvas_share=0.45, shading_ppi=150)


class _Slide(NamedTuple):
    planned: PlannedStep
    state: StepState
    paragraphs: list[SlideParagraph]
    is_answer: bool = False


def write_slides(plan: HandoutPlan) -> Work[bytes]:
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    pdf = QPdfWriter(buffer)
    pdf.setResolution(PIXELS_PER_INCH)
    inches = _PAGE.size() / PIXELS_PER_INCH
    pdf.setPageSize(QPageSize(inches, QPageSize.Unit.Inch, "", QPageSize.SizeMatchPolicy.ExactMatch))
    pdf.setPageMargins(QMarginsF())
    pdf.setTitle(one_line(plan.title))
    pdf.setCreator("SVM Lab")

    def write(slide: _Slide, painter: QPainter, *, is_first: bool) -> Work[None]:
        if not is_first:
            pdf.newPage()
        _paint_footer(painter, plan, slide)
        area = _paint_text(painter, slide)
        yield from draw_state(slide.planned, slide.state, partial(_layout, area), partial(_draw, painter, area, slide))

    with QPainter(pdf) as painter:
        slides = enumerate(_slides(plan))
        yield from run_in_turn([write(slide, painter, is_first=index == 0) for index, slide in slides])
    return bytes(buffer.data().data())


def _slides(plan: HandoutPlan) -> Iterator[_Slide]:
    for planned in plan.steps:
        step = planned.step
        caption = SlideParagraph(step.caption, has_formulas=True)
        question = SlideParagraph(step.question, "Question", has_formulas=True)
        yield _Slide(planned, step.start, [caption, SlideParagraph(goal_text(step.goal), "Goal"), question])
        if step.has_answer:
            answer = SlideParagraph(step.answer, "Answer", has_formulas=True)
            yield _Slide(planned, step.answer_state or step.start, [question, answer], is_answer=True)


def _paint_footer(painter: QPainter, plan: HandoutPlan, slide: _Slide) -> None:
    parts = [one_line(plan.title).strip(), f"Step {slide.planned.number} of {len(plan.steps)}"]
    if plan.for_student:
        parts.append("Student’s copy")
    footer = SlideParagraph(" · ".join(filter(None, parts)), colour=LIGHT.muted)
    room = _PAGE.bottom() - _BODY.bottom() - _GAP
    fit_text([footer], _BODY.width(), room, _FOOTER_SIZE).paint(painter, _BODY.bottomLeft() + QPointF(0, _GAP / 2))


def _paint_text(painter: QPainter, slide: _Slide) -> QRectF:
    """Paint the title and the paragraphs, and return the area that is left for the figure."""
    title = " ".join(f"{slide.planned.number}. {slide.planned.step.title}".split())
    heading = SlideParagraph(f"{title}: answer" if slide.is_answer else title, bold=True)
    text = fit_text(slide.paragraphs, _BODY.width(), _TEXT_HEIGHT, _TEXT_SIZE, _SMALL_TEXT_SIZE)
    text = fit_text(slide.paragraphs, _BODY.width(), _LONG_TEXT_HEIGHT, text.size)
    area = QRectF(_BODY)
    for block in (fit_text([heading], _BODY.width(), _TITLE_HEIGHT, _TITLE_SIZE), text):
        block.paint(painter, area.topLeft())
        area.setTop(area.top() + block.height + _GAP)
    return area


def _figure_area(area: QRectF, subject: FigureSubject) -> QRectF:
    """What the readout on the right, and a lab's formula above, leave of `area`."""
    figure = area.adjusted(0, _FORMULA_HEIGHT if subject.shows_lab_plots else 0, -_READOUT_WIDTH - 2 * _GAP, 0)
    if not subject.shows_lab_plots:
        figure.setWidth(min(figure.width(), _WIDEST_LONE_PLOT * figure.height()))
    return figure


def _layout(area: QRectF, subject: FigureSubject) -> tuple[Size, FigureStyle]:
    size = _figure_area(area, subject).size()
    least = _LEAST_FIGURE_OF_ALL_PLOTS if shows_all_plots(subject) else _LEAST_FIGURE
    least_width = least.width() if subject.shows_lab_plots else 0.0
    size *= max(1.0, least_width / size.width(), least.height() / size.height())
    return (size.width(), size.height()), _STYLE


def _draw(painter: QPainter, area: QRectF, slide: _Slide, figure: StepFigure) -> Work[None]:
    step, state = slide.planned.step, figure.state
    yield from figure.show(state, _STYLE.shading_ppi)
    # The last page of a step that plays has its last frame, unless that page is a question or a recorded answer.
    ends_playing = step.plays and (step.answer_state is None if slide.is_answer else slide.planned.shows_conclusion)
    lab, values = figure.subject.lab, () if figure.result is None else figure.result.sequence_values()
    if ends_playing and lab and lab.sequence_option and len(values):
        view = state.view.changed(options=state.view.options | {lab.sequence_option: values[-1]})
        yield from figure.show(StepState(state.document, view, state.pinned), _STYLE.shading_ppi)
    text = yield from figure.text(with_conclusion=slide.is_answer or slide.planned.shows_conclusion)
    place = _figure_area(area, figure.subject)
    figure.widget.paint_on(painter, place)
    if text.formula:
        above = QRectF(place.left(), area.top(), place.width(), _FORMULA_HEIGHT - _GAP / 2)
        paint_formula(painter, text.formula, above, _TEXT_SIZE - 2)
    column = QRectF(QPointF(place.right() + 2 * _GAP, area.top() + _GAP), area.bottomRight())
    fit_text(_readout(text), column.width(), column.height(), _READOUT_SIZE).paint(painter, column.topLeft())


def _readout(text: FigureText) -> list[SlideParagraph]:
    paragraphs = []
    for reading in text.readings:
        paragraphs.append(SlideParagraph(reading.name, colour=LIGHT.muted))
        paragraphs.append(SlideParagraph(reading.value, bold=True, space_above=-0.1))
    return [*paragraphs, SlideParagraph(text.remark, space_above=0.8)]
