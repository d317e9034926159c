"""Makes a handout, in a process that has no window."""

from ....engine.document.lesson import Lesson
from ....engine.formats.handout import PAGE_SUFFIX
from ....engine.formats.handout.plan import plan_handout
from ....engine.runtime.work import Work
from .slides import write_slides
from .web_page import write_page


def make_handout(lesson: Lesson, suffix: str, for_student: bool) -> Work[tuple[bytes, list[str]]]:
    """The content of the web page or of the slides, and notes for the teacher."""
    is_page = suffix == PAGE_SUFFIX
    plan = plan_handout(lesson, for_student=for_student, with_sliders=is_page)
    content = yield from (write_page(plan) if is_page else write_slides(plan))
    return content, list(plan.notes)
