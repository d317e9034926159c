"""A lesson without its answers, to hand out as homework."""

from dataclasses import replace

import numpy as np

from .document import Document
from .lesson import Lesson, Step


def student_copy(lesson: Lesson) -> tuple[Lesson, list[str]]:
    """The lesson without any answer or hidden solution, and notes for the teacher. The steps keep their numbers."""
    steps, notes = [], []
    for number, step in enumerate(lesson.steps, 1):
        if (exercise := _exercise_solved_by(step, lesson)) is not None:
            reason = f"shows the solution of step {exercise + 1}, so it is left out"
            notes.append(f"Step {number} {reason}.")
            hidden = lesson.steps[exercise]
            step = Step(step.title, f"This step {reason} of this copy.", hidden.document, hidden.view)
        steps.append(_without_answer(step))
    return Lesson(lesson.title, tuple(steps)), notes


def have_same_points(first: Document, second: Document) -> bool:
    return np.array_equal(first.values, second.values, equal_nan=True) and np.array_equal(first.labels, second.labels)


def pose_same_problem(first: Document, second: Document) -> bool:
    return first.settings == second.settings and first.inputs == second.inputs and have_same_points(first, second)


def _exercise_solved_by(step: Step, lesson: Lesson) -> int | None:
    """The index of a step that hides the very solution which this one shows."""
    if step.view.solution_hidden:
        return None
    for index, other in enumerate(lesson.steps):
        if other.view.solution_hidden and pose_same_problem(step.document, other.document):
            return index
    return None


def _without_answer(step: Step) -> Step:
    step = replace(step, answer="", answer_state=None)
    if not step.view.solution_hidden:
        return step
    # A document can store a trained model, and the settings that a search found in each fold.
    return replace(step, document=replace(step.document, tuned=None).with_loaded(None), pinned=None)
