import pytest
from PySide6.QtCore import QPoint, QRect

from svmlab.ui.store import StepFocus


def area(widget):
    return QRect(widget.mapToGlobal(QPoint()), widget.size())


@pytest.mark.parametrize("hides_answer", [True, False])
def test_on_a_lessons_step_the_progress_bar_covers_nothing_and_moves_nothing(user, hides_answer):
    user.store.set_view_state(lab="margin", focus=StepFocus("margin", frozenset({"hulls"}), hides_answer))
    user.wait()
    frame = user.frame
    parts = [part for part in (frame.form, frame.view, frame.readout, frame.conclusion) if part.isVisible()]
    before = [area(part) for part in parts]
    frame.progress.show()
    user.wait()
    assert frame.progress.isVisible() and area(frame).contains(area(frame.progress))
    assert [area(part) for part in parts] == before
    assert not any(area(frame.progress).intersects(each) for each in before)
