"""An editor for a kernel, its Gram matrix and eigenvalues, and K(a, .) on the canvas."""

import math
from functools import partial

import numpy as np
from PySide6.QtWidgets import QVBoxLayout

from ....engine.base.arrays import Floats
from ....engine.base.errors import SvmLabError
from ....engine.base.formatting import format_number
from ....engine.kernels.parser import free_parameters, parse_kernel
from ....engine.labs.kernels.invalid_text import InvalidTextResult
from ....engine.labs.kernels.kernel_builder import LAB, MERCER, KernelBuilderResult
from ....engine.labs.kernels.kernel_rules import EXAMPLES
from ....engine.scene.field import segments
from ...panels.controls import TextControl
from ...plots.legend import LegendEntry
from ...plots.markers import Marker
from ...plots.notation import numbered_ticks
from ...view_state import CanvasStyle
from ...widgets import ComboBox, ProblemLabel, plain_label, set_help, small_button
from ..view import LabView
from .shared import draw_field, draw_gram, row_of

_BUILDING_RULES = [rule for rule in EXAMPLES if rule.template]
_MAX_WEIGHTS = 8
_DECADES = 4  # the least that the axis of eigenvalues spans


def _signed_log_axis(eigenvalues: Floats) -> tuple[Floats, list[tuple[float, str]]]:
    """Place falling values on an axis that is logarithmic on both sides of a linear middle, and give its ticks."""
    top = math.ceil(math.log10(np.abs(eigenvalues).max() or 1.0))
    bottom = top - _DECADES
    if eigenvalues[-1] < 0:
        bottom = min(bottom, math.floor(math.log10(-eigenvalues[-1])) - 1)
    unit, powers = 10.0 ** max(bottom, -300), range(top, bottom, -math.ceil((top - bottom) / 5))
    ticks = [0.0, *(sign * 10.0**power for power in powers for sign in (1, -1))]
    return np.arcsinh(eigenvalues / unit), numbered_ticks((math.asinh(tick / unit) for tick in ticks), ticks)


def _checked_expression(text: str) -> str:
    parse_kernel(text)
    return text.strip()


class KernelBuilderView(LabView):
    """The view of the lab kernel-builder."""

    name = "kernel-builder"
    prompt = "Type a formula such as (1 + a.b)^2. Then choose an example that is not a kernel."

    def build(self) -> None:
        self.examples, self.rules = ComboBox(), ComboBox()
        for box, rules, title, help_text in (
            (
                self.examples,
                EXAMPLES,
                "Examples",
                "An example of each closure rule, and functions that are not kernels.",
            ),
            (
                self.rules,
                _BUILDING_RULES,
                "Apply a rule",
                "Apply a closure rule to this kernel, then edit the result.",
            ),
        ):
            box.setPlaceholderText(title)
            box.addItems([rule.title for rule in rules])
            set_help(box, title, help_text)
        self.examples.activated.connect(lambda index: self._set_expression(EXAMPLES[index].example))
        self.rules.activated.connect(self._apply_rule)
        self.use_button = small_button(
            "Use in the workbench", "Train the workbench's model with this kernel.", self._use_in_workbench
        )
        self.editor, self.problem = TextControl(LAB.parameters[0], _checked_expression), ProblemLabel()
        self.editor.edited.connect(self._set_expression)
        self.editor.problem_changed.connect(self.problem.show_problem)
        self._rows = (
            row_of(plain_label("K(a, b) ="), self.editor, stretched=(self.editor,)),
            row_of(self.examples, self.rules, self.use_button, stretched=(self.examples, self.rules)),
        )
        controls = QVBoxLayout()
        for widget in (*self._rows, self.problem):
            controls.addWidget(widget)
        self.grid.addLayout(controls, 0, 1)
        self.spectrum = self.add_plot_page(
            "eigenvalues", "Eigenvalues", "Eigenvalues of the Gram matrix, in order", "Value (signed log scale)"
        )
        self.gram = self.add_plot_page("gram", "Gram matrix", "Point j, sorted by class", "Point i")
        self.gram.box.setAspectLocked(True)

    def formula(self) -> str:
        if not isinstance(result := self.result, KernelBuilderResult):
            return MERCER
        return rf"K(a, b) = {result.kernel.latex()}, \qquad {MERCER} \, ?"

    def hidden_options(self) -> set[str]:
        return set(self.options)

    def canvas_style(self) -> CanvasStyle:
        # The expression replaces the workbench's kernel, and takes from there only the parameters that it leaves out.
        try:
            borrowed = frozenset(free_parameters(self.options["kernel"]))
        except SvmLabError:
            borrowed = frozenset()
        return CanvasStyle(shows_model=False, used_settings=borrowed | {"scale"})

    def show_result(self, result: KernelBuilderResult | InvalidTextResult) -> None:
        text, examples = self.options["kernel"], [rule.example for rule in EXAMPLES]
        step_controls = self.store.view_state.step_controls
        for row in self._rows:
            row.setVisible(not self.in_figure and (step_controls is None or "kernel" in step_controls))
        self.editor.show_value(text)
        self.examples.setCurrentIndex(examples.index(text) if text in examples else -1)
        in_use = text == self.document.settings.kernel
        self.use_button.setEnabled(isinstance(result, KernelBuilderResult) and not in_use)
        self.use_button.setText("In the workbench" if in_use else "Use in the workbench")
        if isinstance(result, InvalidTextResult):
            self.problem.show_problem(result.text)
            return
        if not self.editor.field.isModified():
            self.problem.show_problem("")
        self._draw_canvas(result)
        self._draw_matrix(result)
        self._draw_spectrum(result)

    def _set_expression(self, text: str) -> None:
        self.set_option("kernel", text)

    def _apply_rule(self, index: int) -> None:
        self.rules.setCurrentIndex(-1)
        try:
            self._set_expression(_checked_expression(_BUILDING_RULES[index].applied_to(self.options["kernel"])))
        except SvmLabError as error:
            self.problem.show_problem(str(error))

    def _use_in_workbench(self) -> None:
        self.store.set("Use the built kernel", kernel=self.options["kernel"])

    def _move_point(self, name: str, x: float, y: float) -> None:
        self.set_options(**{f"{name}x": x, f"{name}y": y})

    def _draw_canvas(self, result: KernelBuilderResult) -> None:
        theme, witness = self.theme, result.spectrum.witness
        self.add_canvas_legend_entry(draw_field(self.underlay, result.view, result.field, "K(a, ·)"))
        if len(result.circle):
            self.underlay.line(result.circle, theme.ink, 1.5, "dashed")
            self.add_canvas_legend_entry(LegendEntry("As far from a as b", line=theme.ink, dash="dashed", width=1.5))
        if witness is not None:
            places = result.places[witness.rows]
            self.overlay.markers(places, self._witness_marker(22))
            self.add_canvas_legend_entry(LegendEntry("Witness", self._witness_marker(13)))
            if 1 < len(places) <= _MAX_WEIGHTS:
                for place, weight in zip(places, witness.weights, strict=True):
                    anchor = (0.5, 1.8 if place[1] > places[:, 1].min() else -0.8)  # the lowest goes below its point
                    self.overlay.text(place, f"g = {format_number(weight, 2)}", theme.warning, anchor, 1, True, True)
        for name, (x, y) in zip("ab", result.pair.tolist(), strict=True):
            self.overlay.markers((x, y), Marker("square", 20, theme.paper, theme.ink, 1.8))
            self.overlay.text((x, y), name, scale=1.15, bold=True)
            self.add_handle((x, y), partial(self._move_point, name))

    def _witness_marker(self, size: float) -> Marker:
        return Marker("circle", size, None, self.theme.warning, 2.2)

    def _draw_matrix(self, result: KernelBuilderResult) -> None:
        witness, size = result.spectrum.witness, len(result.labels)
        self.gram.set_legend([draw_gram(self.gram, result.spectrum.gram, result.labels)])
        if witness is not None and len(witness.rows) <= _MAX_WEIGHTS:
            self.gram.drawing.markers(
                [(j + 1, -i - 1) for i in witness.rows for j in witness.rows], self._witness_marker(11)
            )
        ticks = sorted({1, *range(0, size + 1, 10 * math.ceil(size / 50) if size > 12 else 2)} - {0})
        self.gram.set_ticks("left", [(-tick, str(tick)) for tick in ticks])
        for plot in (self.gram, self.spectrum):
            plot.set_ticks("bottom", [(tick, str(tick)) for tick in ticks])

    def _draw_spectrum(self, result: KernelBuilderResult) -> None:
        theme, drawing, entries = self.theme, self.spectrum.drawing, []
        heights, ticks = _signed_log_axis(result.spectrum.eigenvalues)
        tips = np.column_stack([np.arange(len(heights)) + 1, heights])
        drawing.reference_line(theme.muted, y=0.0, dash="solid")
        for name, chosen, marker in (
            ("Positive", heights > 0, Marker("circle", 8, theme.colour(2))),
            ("Zero", heights == 0, Marker("circle", 7, theme.paper, theme.muted)),
            ("Negative", heights < 0, Marker("down", 12, theme.warning)),
        ):
            if chosen.any():
                drawing.line(segments(tips[chosen] * (1, 0), tips[chosen]), marker.fill or theme.ink, 1.5)
                drawing.markers(tips[chosen], marker)
                entries.append(LegendEntry(f"{name}: {chosen.sum()}", marker))
        self.spectrum.set_legend(entries)
        self.spectrum.set_ticks("left", ticks)
        self.spectrum.fit_view(y=(min(heights.min(), -2.5) - 0.8, max(heights.max(), 2.5) + 0.8))


VIEW = KernelBuilderView
