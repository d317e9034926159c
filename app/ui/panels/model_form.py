"""The controls of the model: kernel, objective and solver."""

from dataclasses import replace
from functools import partial
from typing import Any

from ...engine.base.parameters import Parameter
from ...engine.document.create import with_automatic_gamma, with_new_scaling
from ...engine.kernels import KERNELS
from ...engine.kernels.parser import free_parameters
from ...engine.scene.objective import (
    describe_lambda_rows,
    kernel_latex,
    loss_objections,
    loss_titles,
    objective_latex,
    solver_objections,
    solver_titles,
)
from ...engine.solvers import SOLVERS
from ...engine.svm.settings import CONVENTIONS, KERNEL_PARAMETERS, PARAMETERS, Settings
from ..formulas.formula import Formula
from ..store import Store
from ..widgets import plain_label, small_button, tooltip
from .controls import ChoiceControl, Control, NumberControl, TextControl, control_for
from .form import Form

_EXPRESSION = "expression"
_FIRST_EXPRESSION = "0.5*rbf + poly(degree=2)"
_KERNEL = replace(
    PARAMETERS["kernel"],
    kind="choice",
    help="How alike two points are. It decides the shapes that f can take.",
    choices={**{name: kernel.title for name, kernel in KERNELS.items()}, _EXPRESSION: "Expression…"},
)
_EXPRESSION_TEXT = Parameter(
    name=_EXPRESSION,
    title="K =",
    help="Combine kernels with +, * and numbers. "
    "Also outer(x1*x2), warp(rbf, x1^2, sin(x2)) and bilinear([[2,1],[1,2]]).",
    kind="text",
    default="",
)
_LAMBDA = Parameter(
    name="lambda",
    title="λ",
    help="The weight of the penalty. It is C seen from the other side: raising one lowers the other.",
    kind="number",
    default=1.0,
    positive=True,
    slider=(1e-9, 1e3),
    logarithmic=True,
)
_CONVENTION = Parameter(
    name="convention",
    title="Form",
    help="Books write the objective in three ways, and each has its own λ for the same C.",
    kind="choice",
    default="mean",
    choices={name: convention.title for name, convention in CONVENTIONS.items()},
)
_BALANCE = Parameter(
    name="class_weight",
    title="Weights",
    help="Balanced weights make each class count as much as any other, whatever its size.",
    kind="choice",
    default="none",
)
_FORMULAS = {"kernel formula", "objective", "lambda formula", "lambda note"}
_ONLY_IN_FULL = {"lambda", "convention", "solver", "scale"}
_ONLY_IN_FULL |= {"class_weight", "fit_intercept", "max_iter", "batch_size"}
_SHOWN_FOR = {  # the rows that are not settings themselves, and the settings that they show
    _EXPRESSION: ("kernel",),
    "kernel formula": ("kernel",),
    "objective": ("C",),
    "lambda formula": ("C",),
    "lambda note": ("C",),
    "lambda": ("C",),
    "convention": ("C", "convention"),
}
_LAMBDA_ROWS = {"lambda", "lambda formula", "lambda note", "convention"}
_TRAINING_ROWS = {"C", "epsilon", "hard_margin", "fit_intercept", "solver", "max_iter", "batch_size", "class_weight"}
LOADED_HELP = "A saved model keeps the settings that it was trained with. Press Retrain on the canvas to change them."


class StoreForm(Form):
    """A form whose slider drags are single steps of undo."""

    def __init__(self, store: Store, columns: int = 1) -> None:
        super().__init__(columns)
        self.store = store

    def add(self, control: Control, edited: Any) -> None:
        super().add(control, edited)
        control.drag_started.connect(self.store.begin_gesture)
        control.drag_finished.connect(self.store.end_gesture)


class ModelForm(StoreForm):
    """The controls of the settings. If `compact`, only the kernel and C or a lesson step's controls, in two columns."""

    def __init__(self, store: Store, compact: bool = False) -> None:
        super().__init__(store, 2 if compact else 1)
        self._compact, self._expression = compact, _FIRST_EXPRESSION
        theme = store.view_state.theme
        self.kernel_formula, self.objective, self._with_lambda = Formula(theme), Formula(theme), Formula(theme)
        self._solver, self._weights = ChoiceControl(PARAMETERS["solver"]), ChoiceControl(_BALANCE)
        self._lambda, self._loss = NumberControl(_LAMBDA), ChoiceControl(PARAMETERS["loss"])
        self.lambda_note = plain_label(role="muted", wrap=True)

        self.add(ChoiceControl(_KERNEL), self._choose_kernel)
        self.add(TextControl(_EXPRESSION_TEXT, _checked_expression), partial(self._set, "kernel"))
        self.add_wide("kernel formula", self.kernel_formula)
        self._add_settings(*KERNEL_PARAMETERS)
        if not compact:
            automatic = partial(store.edit, "Choose γ", with_automatic_gamma)
            self.controls["gamma"].row.addWidget(small_button("Auto", "Choose γ from the points' spread.", automatic))
        self._add_settings("C", "epsilon")
        if not compact:
            self.add_heading("Objective")
        self.add(self._loss, partial(self._set, "loss"))
        self.add_wide("objective", self.objective)
        self.add_wide("lambda formula", self._with_lambda)
        self.add_wide("lambda note", self.lambda_note)
        self.add(self._lambda, self._set_lambda)
        self.add(ChoiceControl(_CONVENTION), lambda name: store.set_view_state(convention=name))
        self._add_settings("hard_margin", "fit_intercept", "multiclass")
        self.pair("hard_margin", "fit_intercept")
        if not compact:
            self.add_heading("Training")
        self.add(self._solver, partial(self._set, "solver"))
        self._add_settings("max_iter", "batch_size", "scale")
        self.add(self._weights, self._set_weights)
        rescale = partial(store.edit, "Rescale", with_new_scaling)
        self._rescale = small_button("Auto", "Measure the scaling again, on today's points.", rescale)
        self.controls["scale"].row.addWidget(self._rescale)

        self._shown_state: tuple[object, ...] = ()
        store.document_changed.connect(self._refresh)
        store.view_state_changed.connect(self._refresh)
        self._refresh()

    def _add_settings(self, *names: str) -> None:
        for name in names:
            self.add(control_for(PARAMETERS[name]), partial(self._set, name))

    def _set(self, name: str, value: Any) -> None:
        self.store.set(f"Change {PARAMETERS[name].title}", **{name: value})

    def _choose_kernel(self, name: str) -> None:
        self._set("kernel", self._expression if name == _EXPRESSION else name)

    def _set_lambda(self, value: float) -> None:
        self.store.set(
            "Change λ", C=CONVENTIONS[self.store.view_state.convention].convert(value, len(self.store.document))
        )

    def _set_weights(self, choice: str) -> None:
        if choice != "custom":
            self.store.set("Change class weights", class_weight=None if choice == "none" else choice)

    def _refresh(self) -> None:
        document, view_state = self.store.document, self.store.view_state
        settings, convention = self._used_settings(), CONVENTIONS[view_state.convention]
        shown = view_state.convention, view_state.theme, view_state.step_controls, view_state.style.used_settings
        state = settings, len(document), document.classes, document.loaded, *shown
        if state == self._shown_state:
            return
        self._shown_state = state
        self.setEnabled(document.loaded is None)
        self.setToolTip("" if document.loaded is None else tooltip(LOADED_HELP))
        named = settings.kernel in KERNELS
        self._expression = self._expression if named else settings.kernel
        self._solver.set_choices(solver_titles(settings), solver_objections(document))
        self._loss.set_choices(loss_titles(settings), loss_objections(document))
        weights = {"none": "Equal", "balanced": "Balance now"}
        if isinstance(settings.class_weight, tuple):
            weights["custom"] = " : ".join(f"{weight:.2g}" for _, weight in settings.class_weight)
        self._weights.set_choices(weights)
        ends = PARAMETERS["C"].slider or ()
        self._lambda.set_span(*sorted(convention.convert(end, len(document)) for end in ends))
        special = {
            "kernel": settings.kernel if named else _EXPRESSION,
            _EXPRESSION: self._expression,
            "C": "∞" if settings.hard else settings.C,
            "lambda": 0.0 if settings.hard else convention.convert(settings.C, len(document)),
            "convention": view_state.convention,
            "class_weight": "custom" if "custom" in weights else "none",
        }
        for name, control in self.controls.items():
            control.show_value(special[name] if name in special else settings.value_of(name))
        self.lambda_note.setText(describe_lambda_rows(settings, convention, document))
        for name in ("C", "lambda", "convention"):
            self.controls[name].setEnabled(not settings.hard)
            self.controls[name].setToolTip("A hard margin has C = ∞ and λ = 0." if settings.hard else "")
        if note := self.lambda_note.text():
            self._lambda.setToolTip(tooltip(note))
        svm = settings.loss_function.has_support_vectors
        self.controls["hard_margin"].setEnabled(svm)
        self.controls["hard_margin"].setToolTip("" if svm else "Only the hinge loss has a margin.")
        self._rescale.setVisible(settings.scale != "none")
        if not self._compact:
            self.kernel_formula.show_formula(view_state.theme, kernel_latex(settings))
            self.objective.show_formula(view_state.theme, objective_latex(settings))
            self._with_lambda.show_formula(view_state.theme, objective_latex(settings, convention))
        self.show_rows(self._hidden_rows(settings))

    def _used_settings(self) -> Settings:
        """A hard margin or a loss that the open lab ignores must not disable or hide the controls that it uses."""
        settings, style = self.store.document.settings, self.store.view_state.style
        usual = {name: PARAMETERS[name].default for name in ("hard_margin", "loss") if not style.uses_setting(name)}
        return settings.changed(**usual) if usual else settings

    def _hidden_rows(self, settings: Settings) -> set[str]:
        document, view_state = self.store.document, self.store.view_state
        step_controls, style = view_state.step_controls, view_state.style
        online, used = SOLVERS[settings.solver].online, free_parameters(settings.kernel)
        svm, penalised = settings.loss_function.has_support_vectors, settings.loss_function.penalised
        applies = {
            **dict.fromkeys(("C", "lambda", "convention"), penalised),
            # A lab with a kernel of its own names the parameters that it takes from the workbench.
            **{name: name in used or not style.uses_setting("kernel") for name in KERNEL_PARAMETERS},
            _EXPRESSION: settings.kernel not in KERNELS,
            "loss": not (svm and self._compact and step_controls is None),
            "lambda formula": penalised and not settings.hard,
            "lambda note": bool(self.lambda_note.text()),
            "epsilon": settings.task.is_regression and svm,
            "hard_margin": settings.task.is_classification,
            "class_weight": settings.task.is_classification,
            "multiclass": settings.task.is_classification and len(document.classes) > 2,
            "max_iter": online or settings.max_iter is not None,
            "batch_size": online,
        }
        hidden = {name for name, shown in applies.items() if not shown}
        hidden |= {
            name
            for name in (*self.controls, *_FORMULAS)
            if not any(map(style.uses_setting, _SHOWN_FOR.get(name, (name,))))
        }
        if document.loaded is not None:
            # Lambda depends on the number of training rows, and a LIBSVM file does not even say what C was.
            hidden |= _LAMBDA_ROWS | (set() if document.loaded.outcome.iterations else _TRAINING_ROWS)
        if not self._compact:
            return hidden
        return hidden | _FORMULAS | (_ONLY_IN_FULL if step_controls is None else set())


def _checked_expression(text: str) -> str:
    free_parameters(text)
    return text.strip()
