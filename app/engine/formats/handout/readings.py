"""The numbers beside a handout's figure that no readout has: the settings, the goal, and an exercise's points."""

import math
from collections.abc import Sequence
from typing import Any

from ...base.formatting import format_number
from ...base.parameters import Parameter
from ...document.goal import Condition
from ...document.lesson import StepState
from ...labs import LabResult
from ...labs.goal_check import check_goal, measure_lab, measure_model
from ...scene.readout import Reading
from ...scene.scene import Scene
from ...svm.lambda_conventions import CONVENTIONS
from ...svm.setting_parameters import PARAMETERS
from .sliders import lab_parameters

_MOST_LISTED_POINTS = 12


def control_readings(state: StepState, controls: Sequence[str]) -> list[Reading]:
    """The values of these controls, which the window shows in its forms."""
    options, settings, readings = lab_parameters(state), state.document.settings, []
    for name in controls:
        if name in options:
            readings += _reading(options[name], state.view.options.get(name, options[name].default))
        elif name in PARAMETERS and not (settings.hard and PARAMETERS[name] is PARAMETERS["C"]):
            readings += _reading(PARAMETERS[name], settings.value_of(name))
        elif name == "lambda" and not settings.hard:
            convention = CONVENTIONS[state.view.convention]
            value = convention.convert(settings.C, len(state.document))
            readings.append(Reading(f"λ in {convention.title}", format_number(value)))
    return readings


def format_value(parameter: Parameter, value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, str):
        return parameter.choices.get(value, value)
    return f"{value:,.0f}" if parameter.kind == "integer" else format_number(value, 3)


def goal_text(goal: Sequence[Condition]) -> str:
    return "; ".join(f"{condition.shown_as.title} {condition.target_text}" for condition in goal)


def goal_readings(goal: Sequence[Condition], scene: Scene | None, result: LabResult | None) -> list[Reading]:
    """Whether the goal is met, where that is known."""
    if not goal:
        return []
    of_model, of_lab = {} if scene is None else measure_model(scene), {} if result is None else measure_lab(result)
    checked = check_goal(goal, of_model, of_lab)
    if any(math.isnan(each.actual) for each in checked):
        return []
    return [Reading("Goal", "met" if all(each.met for each in checked) else "not met")]


def is_exercise(state: StepState) -> bool:
    return state.view.solution_hidden and "grid" in (state.view.layers or ())


def point_readings(state: StepState) -> list[Reading]:
    """The coordinates of an exercise's few points, so that nobody has to estimate them from the grid."""
    document, readings = state.document, []
    if not is_exercise(state) or len(document) > _MOST_LISTED_POINTS or document.is_slice:
        return []
    for number, (point, label) in enumerate(zip(document.points, document.labels, strict=True), 1):
        text = ", ".join(format_number(float(value), 6) for value in point[: 1 if document.on_line else 2])
        text = text if document.on_line else f"({text})"
        if document.settings.task.is_classification:
            text = f"{text}, class {document.classes[label]}"
        readings.append(Reading(f"Point {number}", text))
    return readings


def _reading(parameter: Parameter, value: Any) -> list[Reading]:
    return [] if value is None or value == "" else [Reading(parameter.title, format_value(parameter, value))]
