"""The frame that every lab shares: its text, its formula, its controls and its readout."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Protocol

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QHBoxLayout,
    QPushButton,
    QSizePolicy,
    QStackedLayout,
    QVBoxLayout,
    QWidget,
)

from ...engine.document.saved_view import ALL_PLOTS
from ...engine.labs import Lab, LabResult
from ..formulas.formula import Formula
from ..panels.controls import ChoiceControl, Control, control_for
from ..panels.form import Form
from ..panels.progress import ProgressIndicator
from ..panels.readout import Readout
from ..widgets import HIDDEN_IN_LESSONS, plain_label, small_button
from .heading import LabHeading
from .pages import choose_pages, options_for_tab, options_without_control
from .playback import PlaybackBar
from .tabs import TabRow
from .view import LabView

_REVEAL = "Reveal the solution"
_FORMULA_ZOOM = 1.15  # mathematics at the size of the text looks smaller than it


class FrameActions(Protocol):
    """What the frame's controls do."""

    def set_option(self, name: str, value: object) -> None: ...
    def choose_tab(self, key: str) -> None: ...
    def use_example(self) -> None: ...
    def reveal(self) -> None: ...
    def cancel(self) -> None: ...


class LabFrame(QWidget):
    """A lab's title, formula, controls and readout, around its view or a message in place of the view."""

    def __init__(self, lab: Lab, view: LabView, actions: FrameActions) -> None:
        super().__init__(view.parentWidget())
        self.lab, self.view, self._actions = lab, view, actions
        self._on_remedy: Callable[[], None] | None = None
        self.wants_playback = True
        self.withholds_answer = False  # a figure of a lesson's step leaves out the summary and the conclusion
        self.figure_has_text = True
        self._stand_in: QWidget | None = None
        self.summary = plain_label(lab.summary, wrap=True)
        self._formula_theme = replace(view.theme, zoom=view.theme.zoom * _FORMULA_ZOOM)
        self.formula = Formula(self._formula_theme, lines=view.formula_lines / _FORMULA_ZOOM)
        self.form = Form(2 if lab.example is not None else 3)
        for parameter in lab.parameters:
            self.form.add(control_for(parameter), partial(actions.set_option, parameter.name))
        self.tabs = TabRow(view.theme)
        self.tabs.chosen.connect(actions.choose_tab)
        self.playback = self._make_playback()
        self.readout = Readout(horizontal=True)
        self.conclusion = plain_label(wrap=True)
        self.conclusion.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.reveal_button = small_button(_REVEAL, "Show the solution, which is hidden.", actions.reveal)
        self.prompt = plain_label(role="prompt", wrap=True)
        self._build_heading()
        self._build_notice()
        self._column = QVBoxLayout(self)
        self._lay_out()
        self.show_message("Computing…")

    @property
    def shows_view(self) -> bool:
        return self._stack.currentIndex() == 0

    @property
    def controls_shown(self) -> list[str]:
        names = list(self.form.shown)
        names += [control.parameter.name for control in self.view.findChildren(Control) if control.isVisible()]
        return list(dict.fromkeys(names if self.lab.sequence_option is None else [*names, self.lab.sequence_option]))

    def adopt_view(self) -> None:
        """Make the tabs of the view, which is now built. On a lesson's step, hide all controls but the step's."""
        titles = {page.key: page.title for page in self.view.page_area.pages if page.has_tab}
        self.tabs.add_tabs(titles | {ALL_PLOTS: "All"})
        if not self.view.in_figure:
            for widget in self.view.heading_widgets():
                self.heading.row.insertWidget(self.heading.row.indexOf(self.more_options), widget)
        step_controls = self.view.store.view_state.step_controls
        for part in self.view.findChildren(QWidget, HIDDEN_IN_LESSONS):
            part.setVisible(step_controls is None and not self.view.in_figure)
        for form in self.findChildren(Form):
            form.limit_to(step_controls)

    def refresh(self) -> None:
        """Show the pages, controls and texts that suit the view state, the options and the result."""
        view, options = self.view, self.view.options
        pages = view.available_pages()
        choice = choose_pages(pages, view.store.view_state.shown_plot, options)
        if choice.tab != view.shown_page:
            self.conclusion.setMinimumHeight(0)
        view.page_area.show_choice(choice)
        self.prompt.setText(f"Try this: {(len(choice.pages) == 1 and choice.pages[0].prompt) or view.prompt}")
        tabs = [key for key in self.tabs.buttons if options_for_tab(pages, key, options) is not None]
        if view.store.view_state.step_controls is not None and view.shown_page != ALL_PLOTS:
            tabs = [key for key in tabs if key != ALL_PLOTS]  # under a caption, there is room for one plot only
        self.tabs.show_tabs(tabs, view.shown_page)
        self.formula.show_formula(self._formula_theme, self.lab.formula if view.is_concealed else view.formula())
        self.formula.prepare(view.other_formulas())
        self._show_option_rows()
        self._show_parts(has_tabs=len(tabs) > 1)

    def show_option_values(self) -> None:
        for name, control in self.form.controls.items():
            if isinstance(control, ChoiceControl) and (choices := self.view.option_choices(name)) is not None:
                control.set_choices(choices, self.view.option_objections(name))
            control.show_value(self.view.options[name])

    def hide_view_controls(self) -> None:
        """Hide the view's own buttons and forms, for a figure."""
        for widget in (*self.view.findChildren(QAbstractButton), *self.view.findChildren(Form)):
            widget.hide()

    def show_instead_of_view(self, widget: QWidget) -> None:
        """Put the lab's text round another widget, as in a figure of the canvas alone."""
        self._stand_in = widget
        self.view.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._stack.setCurrentIndex(self._stack.addWidget(widget))

    def remove_margins(self) -> None:
        self._column.setContentsMargins(0, 0, 0, 0)

    def show_result(self, result: LabResult) -> None:
        if self.view.is_concealed:
            self.show_message("The solution is hidden. What do you expect to see?", _REVEAL, self._actions.reveal)
            return
        hidden = self.view.solution_hidden
        hidden_curves = self.view.store.view_state.hidden_curves
        self.readout.show_readings(() if hidden else result.shown_readings(hidden_curves))
        self.conclusion.setText("" if hidden else result.conclusion())
        # It never shrinks, or the plots would jump about as the sentence changes.
        if self.isVisible():
            lines = 4 * self.conclusion.fontMetrics().lineSpacing()
            needed = min(self.conclusion.heightForWidth(self.conclusion.width()), lines)
            self.conclusion.setMinimumHeight(max(self.conclusion.minimumHeight(), needed))
        self._stack.setCurrentWidget(self._stand_in or self.view)  # last, so that the plots are laid out once

    def show_message(self, text: str, remedy: str = "", on_remedy: Callable[[], None] | None = None) -> None:
        self._stack.setCurrentWidget(self._stand_in or self._notice)
        self._on_remedy = on_remedy
        self.message.setText(text)
        self.remedy.setText(remedy)
        self.remedy.setVisible(on_remedy is not None)
        self.readout.show_readings(())
        self.conclusion.clear()
        if self.playback is not None and on_remedy is not None:
            self.playback.set_playing(False)

    def _make_playback(self) -> PlaybackBar | None:
        option = next((each for each in self.lab.parameters if each.name == self.lab.sequence_option), None)
        if option is None:
            return None
        playback = PlaybackBar(self.view.theme, self.view.frames_per_second, option, self.view.playback_symbol)
        playback.moved.connect(partial(self._actions.set_option, option.name))
        return playback

    def _build_heading(self) -> None:
        self.progress = ProgressIndicator(self._actions.cancel)
        self.heading = LabHeading(self.lab.title, self.progress)
        self.more_options = small_button(
            "More options", "Show or hide the options that are seldom needed.", self.refresh
        )
        self.more_options.setCheckable(True)
        self.example = small_button(
            "Load example", "Replace your points with an example that suits this lab.", self._actions.use_example
        )
        for widget in (self.more_options, self.example):
            self.heading.row.addWidget(widget)
        self.example.setVisible(self.lab.example is not None and not self.view.in_figure)

    def _build_notice(self) -> None:
        self._notice, self.message, self.remedy = QWidget(), plain_label(wrap=True), QPushButton()
        self.remedy.clicked.connect(lambda: self._on_remedy and self._on_remedy())
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        centred = QVBoxLayout(self._notice)
        centred.setContentsMargins(40, 0, 40, 0)
        centred.addStretch()
        centred.addWidget(self.message)
        centred.addWidget(self.remedy, 0, Qt.AlignmentFlag.AlignCenter)
        centred.addStretch()

    def _lay_out(self) -> None:
        zoom, column = self.view.theme.zoom, self._column
        column.setContentsMargins(*(round(pixels * zoom) for pixels in (12, 5, 12, 5)))
        column.setSpacing(round(3 * zoom))
        for widget in (self.heading, self.summary, self.formula, self.form, self.tabs):
            column.addWidget(widget)
        self._stack, self._footer = QStackedLayout(), QHBoxLayout()
        column.addLayout(self._stack, 1)
        self._stack.addWidget(self.view)
        self._stack.addWidget(self._notice)
        if self.playback is not None:
            column.addWidget(self.playback)
        column.addWidget(self.readout)
        column.addLayout(self._footer)
        self._footer.addWidget(self.conclusion, 1)
        self._footer.addWidget(self.reveal_button, 0, Qt.AlignmentFlag.AlignCenter)
        column.addWidget(self.prompt)

    def _show_option_rows(self) -> None:
        view, area = self.view, self.view.page_area
        hidden = view.hidden_options() | options_without_control(area.pages, area.choice.pages)
        hidden.add(self.lab.sequence_option or "")
        # A lesson's step has chosen its controls already.
        rare = set(view.rare_options) - hidden if view.store.view_state.step_controls is None else set()
        self.more_options.setVisible(bool(rare) and not view.in_figure)
        self.form.show_rows(hidden if self.more_options.isChecked() else hidden | rare)

    def _show_parts(self, *, has_tabs: bool) -> None:
        view, view_state = self.view, self.view.store.view_state
        step_controls, focus = view_state.step_controls, view_state.focus
        on_step, live = step_controls is not None, not view.in_figure
        roomy = view.page_area.enlarged is None if live else self.figure_has_text
        # The conclusion would often give a step's answer away.
        withheld = self.withholds_answer or (on_step and focus is not None and focus.hides_answer)
        withheld |= on_step and view_state.presenting  # the caption says it, in larger type
        visible: dict[QWidget, bool] = {
            self.heading: roomy and not on_step,
            self.summary: roomy and not (on_step or withheld or view_state.presenting or view.solution_hidden),
            self.formula: roomy and bool(self.formula.latex),
            self.form: live and (roomy or on_step) and bool(self.form.shown),
            self.tabs: live and has_tabs and not view.is_concealed,
            self.readout: roomy and not view.solution_hidden,
            self.conclusion: roomy and not (withheld or view.solution_hidden),
            self.reveal_button: live and view.solution_hidden and not view.is_concealed,
            self.prompt: live and roomy and not (on_step or view.is_concealed or view_state.presenting),
        }
        if self.playback is not None:
            offered = step_controls is None or self.lab.sequence_option in step_controls
            visible[self.playback] = live and offered and self.wants_playback and not view.is_concealed
        for widget, is_visible in visible.items():
            widget.setVisible(is_visible)
        if live:
            self._place_progress(in_heading=visible[self.heading])

    def _place_progress(self, *, in_heading: bool) -> None:
        """Without the heading, the indicator gets room of its own, so that it covers nothing and moves no plot."""
        if in_heading == (self.progress.parent() is self.heading):
            return
        policy, was_hidden = self.progress.sizePolicy(), self.progress.isHidden()
        policy.setRetainSizeWhenHidden(not in_heading)
        self.progress.setSizePolicy(policy)
        self.progress.setParent(self.heading if in_heading else self)
        if in_heading:
            self.heading.add_progress()
        else:
            self._footer.addWidget(self.progress, 0, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom)
        self.progress.setVisible(not was_hidden)
