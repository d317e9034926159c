"""The controls of the model: kernel, objective and solver."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from ...engine.base.formatting import format_number
from ...engine.document.create import with_automatic_gamma, with_new_scaling
from ...engine.document.document import Document
from ...engine.kernels import KERNELS
from ...engine.kernels.parser import free_parameters, gamma_of, sigma_of
from ...engine.scene.objective import (
    NEEDS_C,
    describe_symbols,
    kernel_latex,
    loss_objections,
    loss_titles,
    nu_objection,
    objective_latex,
    solver_objections,
    solver_titles,
)
from ...engine.svm.lambda_conventions import CONVENTIONS
from ...engine.svm.setting_parameters import KERNEL_PARAMETERS, PARAMETERS
from ...engine.svm.settings import Settings
from ..formulas.formula import Formula
from ..store import Store
from ..widgets import plain_label, small_button
from .class_weights import ClassWeightFields, weights_by_class
from .controls import ChoiceControl, Control, NumberControl, TextControl, control_for
from .form import Form
from .model_nu import NU_FORM, NuSwitch
from .model_parameters import CLASS_WEIGHTS, CONVENTION, EXPRESSION, KERNEL, LAMBDA, NU, SIGMA
from .model_rows import hidden_rows

_HARD_MARGIN_HELP = "A hard margin has C = ∞ and λ = 0. Untick Hard margin, under Objective, to allow slack."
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

    def __init__(self, store: Store, compact: bool = False, tune_panel: QWidget | None = None) -> None:
        super().__init__(store, 2 if compact else 1)
        self._compact, self._expression = compact, EXPRESSION.default
        theme = store.view_state.theme
        self.kernel_formula, self.objective, self._with_lambda = Formula(theme), Formula(theme), Formula(theme)
        self._solver, self._weights = ChoiceControl(PARAMETERS["solver"]), ChoiceControl(CLASS_WEIGHTS)
        self._lambda, self._loss = NumberControl(LAMBDA), ChoiceControl(PARAMETERS["loss"])
        self.weight_fields, self.nu_switch = ClassWeightFields(store), NuSwitch()
        self.lambda_note = plain_label(role="muted", wrap=True)

        self.add(ChoiceControl(KERNEL), self._choose_kernel)
        self.add(TextControl(EXPRESSION, _checked_expression), partial(self._set, "kernel"))
        self.add_wide("kernel formula", self.kernel_formula)
        self.add(NumberControl(SIGMA), lambda sigma: store.set("Change σ", gamma=gamma_of(sigma)))
        self._add_settings(*KERNEL_PARAMETERS)
        if not compact:
            automatic = partial(store.edit, "Choose γ", with_automatic_gamma)
            self.controls["gamma"].row.addWidget(
                small_button("Auto", "Choose γ from the variance of the features.", automatic)
            )
        self._add_settings("C", "epsilon")
        self.add(NumberControl(NU), partial(self._set, "nu"))
        if tune_panel is not None:
            self.add_wide("tune", tune_panel)
        if not compact:
            self.add_heading("Objective")
        self.add(self.nu_switch, store.nu_requested.emit)
        self._add_settings("hard_margin", "fit_intercept")
        self.pair("hard_margin", "fit_intercept")
        self.add(self._loss, partial(self._set, "loss"))
        self.add_wide("objective", self.objective)
        self.add_wide("lambda formula", self._with_lambda)
        self.add_wide("lambda note", self.lambda_note)
        self.add(self._lambda, self._set_lambda)
        self.add(ChoiceControl(CONVENTION), lambda name: store.set_view_state(convention=name))
        if not compact:
            self.add_heading("Classes")
        self.add(self._weights, self._set_weights)
        self.add_wide("weight fields", self.weight_fields)
        self.add(control_for(PARAMETERS["threshold"]), self._set_threshold)
        self._add_settings("multiclass")
        if not compact:
            self.add_heading("Training")
        self.add(self._solver, partial(self._set, "solver"))
        self._add_settings("max_iter", "batch_size", "scale")
        rescale = partial(store.edit, "Rescale", with_new_scaling)
        self._rescale = small_button("Auto", "Measure the scaling again, on the present points.", rescale)
        self.controls["scale"].row.addWidget(self._rescale)

        self._shown_state: tuple[object, ...] = ()
        store.outline_changed.connect(self._refresh)
        store.view_state_changed.connect(self._refresh)
        self._refresh()

    def _add_settings(self, *names: str) -> None:
        for name in names:
            self.add(control_for(PARAMETERS[name]), partial(self._set, name))

    def _set(self, name: str, value: Any) -> None:
        self.store.set(f"Change {PARAMETERS[name].title}", **{name: value})

    def _choose_kernel(self, name: str) -> None:
        self._set("kernel", self._expression if name == EXPRESSION.name else name)

    def _set_lambda(self, value: float) -> None:
        convention = CONVENTIONS[self.store.view_state.convention]
        self.store.set("Change λ", C=convention.convert(value, self.store.document.total_weight))

    def _set_weights(self, choice: str) -> None:
        weights = {"none": None, "balanced": "balanced", "typed": weights_by_class(self.store.document)}
        self.store.set("Change class weights", class_weight=weights[choice])

    def _set_threshold(self, threshold: float) -> None:
        self.store.edit("Change threshold", lambda document: document.with_threshold(threshold))

    def _refresh(self) -> None:
        document, view_state = self.store.document, self.store.view_state
        settings, convention = self._used_settings(), CONVENTIONS[view_state.convention]
        shown = view_state.convention, view_state.theme, view_state.step_controls, view_state.style.used_settings
        state = (
            settings,
            len(document),
            document.total_weight,
            document.is_weighted,
            document.classes,
            document.classes_present,
            document.loaded,
            _weights_choice(document),
            *shown,
        )
        if state == self._shown_state:
            return
        self._shown_state = state
        named = settings.kernel in KERNELS
        self._expression = self._expression if named else settings.kernel
        self._solver.set_choices(solver_titles(settings), solver_objections(document))
        self._loss.set_choices(loss_titles(settings), loss_objections(document))
        if settings.class_weight is not None:
            self.weight_fields.refresh()
        ends = PARAMETERS["C"].slider or ()
        self._lambda.set_span(*sorted(convention.convert(end, document.total_weight) for end in ends))
        special = {
            "kernel": settings.kernel if named else EXPRESSION.name,
            EXPRESSION.name: self._expression,
            SIGMA.name: sigma_of(settings.gamma) if isinstance(settings.gamma, float) else None,
            "C": "∞" if settings.hard else settings.C,
            "lambda": 0.0 if settings.hard else convention.convert(settings.C, document.total_weight),
            "convention": view_state.convention,
            NU_FORM.name: settings.uses_nu,
            "class_weight": _weights_choice(document),
        }
        for name, control in self.controls.items():
            control.show_value(special[name] if name in special else settings.value_of(name))
        self.nu_switch.show_task(settings.task)
        self.lambda_note.setText(describe_symbols(settings, convention, document))
        self._disable_controls(settings)
        self._summarise_sections(settings)
        self._rescale.setVisible(settings.scale != "none")
        if not self._compact:
            self.kernel_formula.show_formula(view_state.theme, kernel_latex(settings))
            self.objective.show_formula(view_state.theme, objective_latex(settings, None, document.is_weighted))
            self._with_lambda.show_formula(
                view_state.theme, objective_latex(settings, convention, document.is_weighted)
            )
        self.show_rows(self._hidden_rows(settings))

    def _disable_controls(self, settings: Settings) -> None:
        reasons = dict.fromkeys(("C", "lambda", "convention") if settings.hard else (), _HARD_MARGIN_HELP)
        reasons[NU_FORM.name] = nu_objection(settings)
        if not settings.loss_function.has_svm_dual:
            reasons["hard_margin"] = "A hard margin needs the hinge loss."
        if settings.uses_nu:
            reasons |= dict.fromkeys(("hard_margin", "fit_intercept"), NEEDS_C)
        if self.store.document.loaded is not None:
            reasons = dict.fromkeys(self.controls.keys() - {"threshold"}, LOADED_HELP)
        self.weight_fields.setEnabled("class_weight" not in reasons)
        for name, control in self.controls.items():
            control.set_disabled_because(reasons.get(name, ""))

    def _summarise_sections(self, settings: Settings) -> None:
        """Name on each folded heading the settings under it that are not at their defaults."""
        hidden, document = self._hidden_rows(settings), self.store.document
        unusual = {name: _describe_if_unusual(name, settings) for name in self.sections if name in PARAMETERS}
        if (weights := _weights_choice(document)) != "none":
            unusual["class_weight"] = f"{weights.title()} weights"
        for heading in set(self.sections.values()):
            names = (name for name in unusual if self.sections[name] is heading and name not in hidden)
            heading.show_summary(", ".join(filter(None, map(unusual.get, names))))

    def _used_settings(self) -> Settings:
        """A hard margin or a loss that the open lab ignores must not disable or hide the controls that it uses."""
        settings, style = self.store.document.settings, self.store.view_state.style
        usual = {name: PARAMETERS[name].default for name in ("hard_margin", "loss") if not style.uses_setting(name)}
        return settings.changed(**usual) if usual else settings

    def _hidden_rows(self, settings: Settings) -> set[str]:
        hidden = hidden_rows(self.store.document, self.store.view_state, settings, self._compact)
        return hidden if self.lambda_note.text() else hidden | {"lambda note"}


def _weights_choice(document: Document) -> str:
    if document.settings.class_weight is None:
        return "none"
    return "typed" if document.has_typed_weights else "balanced"


def _describe_if_unusual(name: str, settings: Settings) -> str:
    parameter, value = PARAMETERS[name], settings.value_of(name)
    if value == parameter.default:
        return ""
    if name == "loss":
        return loss_titles(settings)[value]
    if parameter.kind == "switch":
        return parameter.title if value else f"No {parameter.title.lower()}"
    return parameter.choices[value] if parameter.kind == "choice" else f"{parameter.title} {format_number(value, 3)}"


def _checked_expression(text: str) -> str:
    free_parameters(text)
    return text.strip()
