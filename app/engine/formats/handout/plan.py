"""What a handout shows of each step, and what a student's copy withholds.

The writers of the page and the slides see only the plan, so they cannot write what it leaves out.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from ...document.lesson import Lesson, Step, StepState
from ...document.student_copy import pose_same_problem, student_copy
from ...scene.readout import Reading
from .sliders import StepSlider, find_slider

_NUMBER = re.compile(r"(?<![\d._^])(?<![_^]\{)\d+(?:\.\d+)?")  # but not a subscript or an exponent
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3})")


@dataclass(frozen=True)
class PlannedStep:
    """A step, its slider, and what its readout may show."""

    number: int
    step: Step
    slider: StepSlider | None
    shows_conclusion: bool  # with the step's own picture; it would often answer a question
    shows_readout: bool = True
    answer_numbers: frozenset[str] = frozenset()  # a reading that states one of them is withheld

    def withheld_names(self, readings: Iterable[Reading]) -> set[str]:
        """The names of the readings to leave out, given those of the step's own picture."""
        return {each.name for each in readings if not self.shows_readout or self._states_answer(each.value)}

    def _states_answer(self, text: str) -> bool:
        return any(_rounds_to(shown, stated) for shown in _numbers_in(text) for stated in self.answer_numbers)


@dataclass(frozen=True)
class HandoutPlan:
    """A lesson as it is to be handed out, with notes for the teacher on what was left out."""

    title: str
    steps: tuple[PlannedStep, ...]
    for_student: bool
    notes: tuple[str, ...] = ()


def plan_handout(lesson: Lesson, *, for_student: bool, with_sliders: bool) -> HandoutPlan:
    shown, notes = student_copy(lesson) if for_student else (lesson, [])
    steps, without_slider = [], []
    for number, (original, step) in enumerate(zip(lesson.steps, shown.steps, strict=True), 1):
        slider = find_slider(original) if with_sliders and not step.view.solution_hidden else None
        concludes = not (original.has_answer or original.question.strip())
        if not for_student:
            steps.append(PlannedStep(number, step, slider, concludes))
            continue
        if slider is not None and slider.leads_to_answer(original):
            slider = None
            without_slider.append(str(number))
        answered = [index for index, other in enumerate(lesson.steps, 1) if _shows_answer_of(step.start, other)]
        notes += [
            f"Step {number} has the points and settings of the answer to step {index}, so check what it gives away."
            for index in answered
            if index != number and _answer_changes_problem(lesson.steps[index - 1])
        ]
        steps.append(
            PlannedStep(number, step, slider, concludes and not answered, not answered, _answer_numbers(original))
        )
    if without_slider:
        notes.append(f"These steps have no slider, since it would show the answer: {', '.join(without_slider)}.")
    return HandoutPlan(lesson.title, tuple(steps), for_student, tuple(notes))


def _shows_answer_of(state: StepState, step: Step) -> bool:
    """Whether the readout of `state` is that of the step's answer, which may show another plot or further curves."""
    answer = step.answer_state
    return answer is not None and not state.view.solution_hidden and _have_same_readout(state, answer)


def _answer_changes_problem(step: Step) -> bool:
    return step.answer_state is not None and not _have_same_readout(step.start, step.answer_state)


def _have_same_readout(first: StepState, second: StepState) -> bool:
    same_lab = (first.view.lab, first.view.options) == (second.view.lab, second.view.options)
    return same_lab and pose_same_problem(first.document, second.document)


def _answer_numbers(step: Step) -> frozenset[str]:
    """The numbers that the answer states, and that the student has not been told."""
    return frozenset(_numbers_in(step.answer)) - set(_numbers_in(f"{step.caption} {step.question}"))


def _numbers_in(text: str) -> list[str]:
    return _NUMBER.findall(_THOUSANDS.sub("", text))


def _rounds_to(shown: str, stated: str) -> bool:
    """Whether both can be one number, each rounded to its own digits. A small whole number is taken as exact."""
    decimals = [len(text.partition(".")[2]) for text in (shown, stated)]
    if min(decimals) == 0 and float(stated) < 10:
        return float(shown) == float(stated)
    return bool(abs(float(shown) - float(stated)) <= 0.5001 * 10 ** -min(decimals))
