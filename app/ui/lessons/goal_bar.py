"""The line under a caption that shows a goal: each condition, its present value, and whether it is met."""

import math

from PySide6.QtWidgets import QLabel, QWidget

from ...engine.document.goal import MOST_CONDITIONS
from ...engine.labs.goal_check import CheckedCondition
from ..panels.flow_layout import FlowLayout
from ..runtime.scheduling import Debouncer
from ..store import Store
from ..theme import blend
from ..widgets import plain_label
from .caption import TEXT_SCALE
from .goal_tracker import GoalTracker

_PENDING_MILLISECONDS = 120  # most numbers come back sooner, and the line must not flicker during a drag
_MOST_LABEL_CHARACTERS = 40


class GoalBar(QWidget):
    """A tick or a cross marks each condition, so that the colours are not needed."""

    def __init__(self, store: Store, tracker: GoalTracker) -> None:
        super().__init__()
        self._store, self._tracker = store, tracker
        self._shown: tuple[object, ...] = ()  # the goal and the theme
        self.verdict, self.conditions = plain_label(), [plain_label() for _ in range(MOST_CONDITIONS)]
        self.setAccessibleName("Goal")
        layout = FlowLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for label in (self.verdict, *self.conditions):
            layout.addWidget(label)
        self._late_refresh = Debouncer(self._refresh, self, _PENDING_MILLISECONDS)
        tracker.changed.connect(self._changed)
        self.hide()

    def _changed(self) -> None:
        if self._tracker.pending and self._shown == (self._tracker.goal, self._store.view_state.theme):
            self._late_refresh.request()
        else:
            self._refresh()

    def _refresh(self) -> None:
        self._late_refresh.cancel()
        tracker, theme = self._tracker, self._store.view_state.theme
        self._shown = tracker.goal, theme
        self.setVisible(bool(tracker.goal))
        if not tracker.goal:
            return
        checked, green = tracker.checked, theme.colour(2)
        if all(each.met for each in checked):
            self._show(self.verdict, "Goal met", theme.paper, blend(green, theme.ink, 0.25))
        else:
            self._show(self.verdict, "Goal", theme.paper, theme.accent)
        for label, each in zip(self.conditions, checked, strict=False):
            tint = theme.muted if math.isnan(each.actual) else green if each.met else theme.warning
            self._show(label, self._describe(each), theme.ink, blend(theme.paper, tint, 0.25))
        for index, label in enumerate(self.conditions):
            label.setVisible(index < len(checked))

    def _describe(self, checked: CheckedCondition) -> str:
        condition = checked.condition
        title = " ".join(condition.shown_as.title.split())[:_MOST_LABEL_CHARACTERS]
        if not math.isnan(checked.actual):
            mark, value = "✓" if checked.met else "✗", f"now {condition.format_actual(checked.actual)}"
        elif self._store.view_state.solution_hidden:
            mark, value = "?", "hidden"
        else:
            mark, value = "?", "computing…" if self._tracker.pending else "no value"
        return f"{mark} {title} {condition.target_text}: {value}"

    def _show(self, label: QLabel, text: str, colour: str, background: str) -> None:
        theme = self._store.view_state.theme
        size, space = theme.font(TEXT_SCALE).pixelSize(), round(6 * theme.zoom)
        style = (
            f"font-size: {size}px; font-weight: 600; color: {colour}; background: {background}; "
            f"border-radius: {space // 2}px; padding: 0 {space}px; margin-top: {space // 3}px;"
        )
        label.setText(text)
        if style != label.styleSheet():
            label.setStyleSheet(style)
