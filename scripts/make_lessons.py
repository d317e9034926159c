"""Write the lessons in resources/lessons/, or in the folder that is named, from the texts in lesson_texts/."""

import importlib
import sys
from dataclasses import replace
from pathlib import Path

from svmlab.engine.document.lesson import Lesson, Step
from svmlab.engine.formats.lessons import BUNDLED, SUFFIX, save_lesson


def rounded(step: Step) -> Step:
    """Three decimals keep the files small, and the same on every platform."""
    return replace(step, document=replace(step.document, values=step.document.values.round(3) + 0.0))


def main(folder: Path) -> None:
    for stem, title in BUNDLED.items():
        steps = importlib.import_module(f"lesson_texts.{stem}").STEPS
        save_lesson(Lesson(title, tuple(map(rounded, steps))), folder / f"{stem}{SUFFIX}")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "resources" / "lessons")
