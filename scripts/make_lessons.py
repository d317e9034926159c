"""Write the lessons in resources/lessons/, or in the folder that is named, from the texts in lesson_texts/."""

import importlib
import sys
from pathlib import Path

from svmlab.engine.document.lesson import Lesson
from svmlab.engine.formats.lessons import BUNDLED, SUFFIX, save_lesson


def main(folder: Path) -> None:
    for stem, title in BUNDLED.items():
        steps = importlib.import_module(f"lesson_texts.{stem}").STEPS
        save_lesson(Lesson(title, steps), folder / f"{stem}{SUFFIX}")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "resources" / "lessons")
