"""Draws the pictures of a web page: a single one, or a slider's frames on axes that stay still."""

import contextlib
import time
from dataclasses import replace
from functools import partial

from PySide6.QtGui import QImage

from ....engine.base.errors import SvmLabError
from ....engine.document.lesson import StepState
from ....engine.formats.figures import FigureStyle, Size
from ....engine.formats.handout.frames import Filmstrip, PageFrame, Panel, encode_webp
from ....engine.formats.handout.plan import PlannedStep
from ....engine.formats.handout.readings import format_value
from ....engine.formats.handout.sliders import StepSlider, coarse_to_fine, start_with_room
from ....engine.runtime.work import Work
from ..subject import Content, FigureSubject
from .step_figure import StepFigure, draw_state, shows_all_plots
from .still_axes import StillAxes

# A panel is a little wider than a phone, where its type comes out at 11 pixels. A desktop shows two side by side.
_PANEL, _PANEL_OF_ALL_PLOTS = (430, 370), (600, 600)
_STYLE = FigureStyle(type_size=10, canvas_share=0.5)
_PIXEL_RATIO, _FRAME_PIXEL_RATIO = 2.25, 1.6  # a step's own picture is also printed
_SLIDER_SECONDS, _FEWEST_FRAMES = 10.0, 3  # of processor time; a slow experiment gets fewer frames


def draw_step(planned: PlannedStep) -> Work[Filmstrip]:
    state = start_with_room(planned.step, planned.slider)
    return draw_state(planned, state, _layout, partial(_draw, planned.shows_conclusion))


def draw_answer(planned: PlannedStep, state: StepState) -> Work[Filmstrip]:
    return draw_state(replace(planned, slider=None), state, _layout, partial(_draw, True))


def _layout(subject: FigureSubject) -> tuple[Size, FigureStyle]:
    width, height = _PANEL_OF_ALL_PLOTS if shows_all_plots(subject) else _PANEL
    return (width, height * len(_parts(subject))), _STYLE


def _parts(subject: FigureSubject) -> list[Content]:
    return [Content.CANVAS, Content.LAB] if subject.shows_canvas and subject.shows_lab_plots else [Content.BOTH]


def _draw(with_conclusion: bool, figure: StepFigure) -> Work[Filmstrip]:
    state, slider = figure.state, figure.planned.slider
    yield from figure.show(state)
    start = None if slider is None else slider.start_value(state, figure.result)
    if slider is None or start is None or len(values := slider.values(figure.planned.step, start, figure.result)) < 2:
        text = yield from figure.text(with_conclusion=with_conclusion)
        return Filmstrip((PageFrame(_panels(figure, _PIXEL_RATIO), text),))
    states = {value: state if value == start else slider.applied_to(state, value) for value in values}
    axes, frames, title = StillAxes(figure.widget), {}, ""
    yield from _survey(figure, states, start, axes)
    for value in axes.choose_frames(start, keep_all=figure.planned.step.plays):
        yield from figure.show(states[value])
        axes.hold()
        text = yield from figure.text(with_conclusion=with_conclusion, without_control=slider.parameter.name)
        title, label = _position(figure, slider, value)
        frames[value] = PageFrame(_panels(figure, _PIXEL_RATIO if value == start else _FRAME_PIXEL_RATIO), text, label)
    drawn = sorted(frames)
    return Filmstrip(tuple(frames[value] for value in drawn), drawn.index(start), title)


def _survey(figure: StepFigure, states: dict[float, StepState], start: float, axes: StillAxes) -> Work[None]:
    """Compose the frames, to learn which can be drawn and what their axes must hold."""
    deadline = time.process_time() + _SLIDER_SECONDS
    for count, value in enumerate(coarse_to_fine(list(states), start)):
        if count >= _FEWEST_FRAMES and time.process_time() > deadline:
            break
        with contextlib.suppress(SvmLabError):  # the lab refuses this value, though not the step's own
            yield from figure.show(states[value])
            axes.record(value)


def _position(figure: StepFigure, slider: StepSlider, value: float) -> tuple[str, str]:
    own = figure.sequence_position(value) if slider.is_sequence else None
    return own or (slider.parameter.title, format_value(slider.parameter, value))


def _panels(figure: StepFigure, ratio: float) -> tuple[Panel, ...]:
    panels = []
    for part in _parts(figure.subject):
        image = figure.widget.to_image(ratio, part).convertToFormat(QImage.Format.Format_RGBX8888)
        webp = encode_webp(bytes(image.constBits()), (image.width(), image.height()))
        size = round(image.width() / ratio), round(image.height() / ratio)
        panels.append(Panel(webp, figure.widget.describe(part), size))
    return tuple(panels)
