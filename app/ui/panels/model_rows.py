"""Which rows of the model's form apply."""

from ...engine.document.columns import cost_settings
from ...engine.document.document import Document
from ...engine.kernels import KERNELS
from ...engine.kernels.parser import free_parameters, uses_sigma
from ...engine.solvers import SOLVERS
from ...engine.svm.setting_parameters import KERNEL_PARAMETERS, PARAMETERS
from ...engine.svm.settings import Settings
from ..view_state import ViewState
from .model_nu import NU_FORM
from .model_parameters import EXPRESSION, SIGMA

_FORMULAS = {"kernel formula", "objective", "lambda formula", "lambda note"}
_ONLY_IN_FULL = {"lambda", "convention", "solver", "scale", NU_FORM.name}
_ONLY_IN_FULL |= {"class_weight", "weight fields", "fit_intercept", "max_iter", "batch_size", "threshold"}
_SHOWN_FOR = {  # rows that a lab does not name, and the settings for which it shows them
    EXPRESSION.name: ("kernel",),
    "kernel formula": ("kernel",),
    SIGMA.name: ("kernel",),
    "objective": ("C",),
    "lambda formula": ("C",),
    "lambda note": ("C",),
    "lambda": ("C",),
    "tune": ("C",),
    "nu": ("C",),
    NU_FORM.name: ("C",),
    "weight fields": ("class_weight",),
    "convention": ("C", "convention"),
}
_LAMBDA_ROWS = {"lambda", "lambda formula", "lambda note", "convention"}
_TRAINING_ROWS = {"C", "epsilon", "hard_margin", "fit_intercept", "solver", "max_iter", "batch_size", "class_weight"}
_TRAINING_ROWS |= {"nu", NU_FORM.name}


def hidden_rows(document: Document, view_state: ViewState, settings: Settings, compact: bool) -> set[str]:
    """The rows that the model, the open lab or a `compact` form has no use for."""
    style, is_brief = view_state.style, compact and view_state.step_controls is None
    used = free_parameters(settings.kernel)
    hidden = {name for name, applies in _applicability(document, settings).items() if not applies}
    # A lab with a kernel of its own names the parameters that it takes from the workbench.
    hidden |= {name for name in KERNEL_PARAMETERS if name not in used and style.uses_setting("kernel")}
    rows = PARAMETERS.keys() | _SHOWN_FOR.keys() | {"class_weight"}
    hidden |= {name for name in rows if not any(map(style.uses_setting, _SHOWN_FOR.get(name, (name,))))}
    if document.loaded is not None:
        # Lambda depends on the number of training rows, and a LIBSVM file does not even say what C was.
        hidden |= _LAMBDA_ROWS | (set() if document.loaded.outcome.iterations else _TRAINING_ROWS)
    if is_brief:
        hidden |= _ONLY_IN_FULL | ({"loss"} if settings.loss_function.has_svm_dual else set())
        hidden |= {"hard_margin", "fit_intercept"} if settings.uses_nu else set()
    return hidden | _FORMULAS if compact else hidden


def _applicability(document: Document, settings: Settings) -> dict[str, bool]:
    task, loss, online = settings.task, settings.loss_function, SOLVERS[settings.solver].online
    costs, has_lambda = cost_settings(settings), loss.penalised and not settings.uses_nu
    return {
        EXPRESSION.name: settings.kernel not in KERNELS,
        SIGMA.name: uses_sigma(settings.kernel),
        **{name: name in costs for name in ("C", "nu", "epsilon")},
        **dict.fromkeys((NU_FORM.name, "tune", "loss", "fit_intercept"), not task.is_novelty),
        **dict.fromkeys(("lambda", "convention"), has_lambda),
        "lambda formula": has_lambda and not settings.hard,
        **dict.fromkeys(("hard_margin", "class_weight"), task.is_classification),
        "weight fields": task.is_classification and settings.class_weight is not None,
        "threshold": task.is_classification and document.classes_present == 2,
        "multiclass": task.is_classification and len(document.classes) > 2,
        "max_iter": online or settings.max_iter is not None,
        "batch_size": online,
    }
