"""Which number of a step a web page keeps as a slider, and at which values it is drawn."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...base.parameters import Parameter
from ...data.generators import NOISE, SIZE
from ...document.create import regenerated
from ...document.lesson import Step, StepState
from ...document.student_copy import have_same_points
from ...labs import LABS, LabResult
from ...labs.goal_check import measure_lab
from ...scene.field import Viewport
from ...svm.setting_parameters import PARAMETERS

MOST_SEQUENCE_FRAMES = 20
_SPARE_FRAMES = 6  # a sequence that is only so much longer is drawn whole
_SAME_VALUE = 0.02  # relative
_DECADES = 2  # of a logarithmic slider, on each side of the step's own value
_LINEAR_INTERVALS = 16
_NEIGHBOURS = 3  # frames of a sequence that follow the step's own without a gap
_SAME_NUMBER = {"lambda": "C"}  # the workbench's λ is another way to write C


@dataclass(frozen=True)
class StepSlider:
    """A number that changes a step's picture."""

    parameter: Parameter
    is_option: bool  # of the step's lab; otherwise it is a control of the workbench
    is_sequence: bool = False  # the lab's result lists its values

    @property
    def moves_points(self) -> bool:
        """Whether it draws the example again."""
        return self.parameter in (SIZE, NOISE)

    def value_in(self, state: StepState) -> Any:
        name = self.parameter.name
        if self.moves_points:
            return getattr(state.document.origin, name, None)
        if self.is_option:
            return state.view.options.get(name, self.parameter.default)
        return state.document.settings.value_of(name)

    def applied_to(self, state: StepState, value: float) -> StepState:
        change = {self.parameter.name: self.parameter.check(value)}
        if self.is_option:
            return replace(state, view=state.view.changed(options=state.view.options | change))
        if self.moves_points:
            return replace(state, document=regenerated(state.document, **change))
        return replace(state, document=state.document.with_settings(**change))

    def is_moved_by_answer(self, step: Step) -> bool:
        answer = step.answer_state
        if answer is None or (self.is_option and answer.view.lab != step.view.lab):
            return False
        return bool(self.value_in(answer) != self.value_in(step.start))

    def leads_to_answer(self, step: Step) -> bool:
        """Whether the answer shows the step's own points, with this slider somewhere else."""
        answer = step.answer_state
        if answer is None or not self.is_moved_by_answer(step):
            return False
        return self.moves_points or have_same_points(answer.document, step.document)

    def start_value(self, state: StepState, result: LabResult | None) -> float | None:
        """Where the slider stands in the step's own picture, or None if that is automatic and not known."""
        value = self.value_in(state)
        if self.is_sequence and result is not None and len(frames := result.sequence_values()):
            if value is None:
                return float(frames[-1])
            if self.parameter.kind == "integer":  # the lab shows the nearest frame that it has
                return float(min(frames, key=lambda frame: abs(frame - value)))
        if value is None and result is not None:
            return measure_lab(result).get(self.parameter.name)
        return float(value) if isinstance(value, int | float) else None

    def values(self, step: Step, start: float, result: LabResult | None) -> list[float]:
        """The values to draw, in order. They include the step's own, and that of its answer."""
        answer = None if step.answer_state is None else self.value_in(step.answer_state)
        fixed = [start, *([answer] if self.leads_to_answer(step) and isinstance(answer, int | float) else [])]
        if not self.is_sequence:
            return self._merged(_round_values(self.parameter, fixed), fixed)
        if result is None or len(frames := list(result.sequence_values())) < 2:
            return [start]
        fixed = [start, *(value for value in fixed[1:] if min(frames) <= value <= max(frames))]
        following = [frame for frame in frames if frame > start and self.parameter.kind == "integer"][:_NEIGHBOURS]
        if len(played := list(result.played_values())) > MOST_SEQUENCE_FRAMES + _SPARE_FRAMES:
            played = evenly_spaced(played, MOST_SEQUENCE_FRAMES)
        return self._merged([*played, *following], fixed)

    def _merged(self, values: Sequence[float], fixed: Sequence[float]) -> list[float]:
        """In order, and without the values that are too close to a fixed one to be told from it."""
        close = 0.0 if self.parameter.kind == "integer" else _SAME_VALUE
        distinct = (value for value in values if not any(math.isclose(value, each, rel_tol=close) for each in fixed))
        return sorted(map(float, {*distinct, *fixed}))


def find_slider(step: Step) -> StepSlider | None:
    """The sequence that the step plays, the one number among its controls, or the one that its answer changes."""
    if step.view.solution_hidden:
        return None
    lab = None if step.view.lab is None else LABS[step.view.lab]
    if step.plays and lab is not None and lab.sequence_option is not None:
        return _slider_named(lab.sequence_option, step)
    options = lab_parameters(step.start)
    names = dict.fromkeys(name if name in options else _SAME_NUMBER.get(name, name) for name in step.controls)
    sliders = [slider for name in names if (slider := _slider_named(name, step)) is not None]
    if len(sliders) > 1:
        sliders = [slider for slider in sliders if slider.is_moved_by_answer(step)]
    return sliders[0] if len(sliders) == 1 else None


def start_with_room(step: Step, slider: StepSlider | None) -> StepState:
    """The step's start, with a view that holds the points of every frame if the slider moves them."""
    state = step.start
    if slider is None or not slider.moves_points or state.view.zoom is not None or state.document.on_line:
        return state
    values = slider.values(step, slider.value_in(state), None)
    view = Viewport.around(np.vstack([slider.applied_to(state, each).document.points for each in values]), equal=False)
    return replace(state, view=state.view.changed(zoom=(view.left, view.right, view.bottom, view.top)))


def lab_parameters(state: StepState) -> dict[str, Parameter]:
    return {} if state.view.lab is None else {each.name: each for each in LABS[state.view.lab].parameters}


def evenly_spaced(values: Sequence[Any], count: int) -> list[Any]:
    """At most `count` of the values, with the first and the last."""
    indices = np.linspace(0, len(values) - 1, min(count, len(values))).round().astype(int)
    return [values[index] for index in indices]


def coarse_to_fine(values: Sequence[float], start: float) -> Iterator[float]:
    """`start`, and then always the value that is farthest from those so far. Any first few span the slider."""
    distances = np.abs(np.arange(len(values)) - values.index(start))
    yield start
    while distances.any():
        index = int(distances.argmax())
        yield values[index]
        distances = np.minimum(distances, np.abs(np.arange(len(values)) - index))


def _slider_named(name: str, step: Step) -> StepSlider | None:
    option, lab = lab_parameters(step.start).get(name), step.view.lab
    if option is not None and lab is not None and name == LABS[lab].sequence_option:
        return StepSlider(option, is_option=True, is_sequence=True)
    of_example = {} if step.document.origin is None else {SIZE.name: SIZE, NOISE.name: NOISE}
    parameter = option or (PARAMETERS | of_example).get(name)
    if parameter is None or parameter.slider is None:
        return None
    has_no_effect = step.document.loaded is not None or (step.document.settings.hard and parameter is PARAMETERS["C"])
    return None if option is None and has_no_effect else StepSlider(parameter, is_option=option is not None)


def _round_values(parameter: Parameter, fixed: list[float]) -> list[float]:
    """Values that are 1, 2 or 5 times a power of ten, or multiples of one such, within the slider's range."""
    assert parameter.slider is not None
    low, high = parameter.slider
    if parameter.logarithmic:
        centre = min(max(fixed[0], low), high)
        low, high = max(low, min(centre / 10**_DECADES, *fixed)), min(high, max(centre * 10**_DECADES, *fixed))
        values = _one_two_five(low, high)
    else:
        least = (high - low) / _LINEAR_INTERVALS
        spacing = max(_one_two_five(least, 10 * least)[0], 1 if parameter.kind == "integer" else 0)
        multiples = range(math.ceil(low / spacing - 1e-9), math.floor(high / spacing + 1e-9) + 1)
        values = [round(multiple * spacing, 12) for multiple in multiples]
    return [value for value in values if parameter.kind != "integer" or value == int(value)]


def _one_two_five(low: float, high: float) -> list[float]:
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    values = (float(f"{digit}e{power}") for power in powers for digit in (1, 2, 5))
    return [value for value in values if low * (1 - 1e-9) <= value <= high * (1 + 1e-9)]
