"""The problem that the settings pose, as formulas, and which solvers can take it."""

from ..base import limits
from ..base.formatting import format_number
from ..base.task import Task
from ..document.document import Document
from ..kernels import KERNELS
from ..losses import LOSSES
from ..solvers import SOLVERS
from ..solvers.auto import AUTO
from ..svm.lambda_conventions import LambdaConvention
from ..svm.settings import Settings
from ..svm.setup import kernel_of, solver_of

NEEDS_C = "It is not available while ν sets the model. Switch back under Objective first."
_NU_OBJECTIVES = {
    Task.CLASSIFY: r"\frac{1}{2} \Vert w \Vert^2 - \nu \rho + \frac{1}{m} \sum (\rho - y_i g(x_i))_+",
    Task.REGRESS: r"\frac{1}{2} \Vert w \Vert^2 + C \nu m \varepsilon + C \sum <loss>",
    Task.NOVELTY: r"\frac{1}{2} \Vert w \Vert^2 - \nu m \rho + \sum (\rho - w \cdot \phi(x_i))_+",
}
_NU_NOTES = {
    Task.CLASSIFY: "g(x) = w·φ(x) + b, and ρ is optimised too. The canvas shows f = g/ρ, with margins at ±1.",
    Task.REGRESS: "ε is optimised too.",
    Task.NOVELTY: "ρ is optimised too, and f(x) = w·φ(x) − ρ.",
}


def kernel_latex(settings: Settings) -> str:
    """The kernel's formula: with symbols for a named kernel, and with numbers for an expression."""
    named = settings.kernel in KERNELS
    return "K(a, b) = " + (KERNELS[settings.kernel].symbolic_latex() if named else kernel_of(settings).latex())


def objective_latex(settings: Settings, convention: LambdaConvention | None = None, is_weighted: bool = False) -> str:
    """The objective in terms of C or ν, or of a convention's lambda. With `is_weighted`, point i has the weight s_i."""
    if settings.hard:
        return r"\min \, \frac{1}{2} \Vert w \Vert^2 \quad \text{with all} \;\; y_i f(x_i) \geq 1"
    loss = settings.loss_function.form(settings.task).latex
    if not settings.loss_function.penalised:
        return rf"\sum {loss} \quad \text{{by}} \;\; w \leftarrow w + y_i \phi(x_i)"
    objective = convention.latex if convention else r"\frac{1}{2} \Vert w \Vert^2 + C \sum <loss>"
    if settings.uses_nu:
        objective = _NU_OBJECTIVES[settings.task]
    if is_weighted:
        objective = objective.replace(r"\sum ", r"\sum s_i \, ")
    return r"\min \, " + objective.replace("<loss>", loss)


def describe_symbols(settings: Settings, convention: LambdaConvention, document: Document) -> str:
    """What the objective's less usual symbols mean. It is empty where it has none."""
    sentences = [
        _NU_NOTES[settings.task] if settings.uses_nu else _describe_lambda_rows(settings, convention, document)
    ]
    if document.is_weighted and settings.loss_function.penalised and not settings.hard:
        total = f"m = Σ sᵢ = {format_number(document.total_weight)}".replace(" ", "\u00a0")  # kept on one line
        sentences.append(f"sᵢ is the weight of point i, and {total}.")
    return " ".join(filter(None, sentences))


def nu_objection(settings: Settings) -> str:
    """Why ν cannot set this model, or an empty text."""
    return "" if settings.loss_function.has_svm_dual else "ν needs the hinge or the ε-insensitive loss."


def _describe_lambda_rows(settings: Settings, convention: LambdaConvention, document: Document) -> str:
    """What m is, where it is not the number of terms in a binary classifier's sum. Otherwise an empty text."""
    pairwise = settings.task.is_classification and settings.multiclass == "ovo" and len(document.classes) > 2
    if not (pairwise and convention.mean and settings.loss_function.penalised) or settings.hard:
        return ""
    m = format_number(document.total_weight, 6)
    return f"m = {m} counts all points, but each binary classifier sums over its two classes only."


def loss_titles(settings: Settings) -> dict[str, str]:
    return {name: loss.form(settings.task).full_title for name, loss in LOSSES.items()}


def solver_titles(settings: Settings) -> dict[str, str]:
    """Under another loss, "auto" goes by the name of the method that it stands for."""
    titles = {name: solver.title for name, solver in SOLVERS.items()}
    return titles if settings.loss_function.has_svm_dual else titles | {AUTO.name: solver_of(settings).title}


def loss_objections(document: Document) -> dict[str, str]:
    """The losses that cannot be used, each with its reason."""
    settings, objections = document.settings, dict[str, str]()
    trains_on_all_points = settings.task.is_regression or len(document.classes) == 2 or settings.multiclass != "ovo"
    if len(document) > limits.GRAM_POINTS and trains_on_all_points and not settings.has_linear_kernel:
        reason = f"Unless the kernel is linear, it takes at most {limits.GRAM_POINTS:,} points."
        objections |= {name: reason for name, loss in LOSSES.items() if not loss.has_support_vectors}
    if settings.uses_nu:
        objections |= {name: NEEDS_C for name, loss in LOSSES.items() if not loss.has_svm_dual}
    if settings.task.is_regression:
        objections |= {
            name: "It is a loss for classification." for name, loss in LOSSES.items() if Task.REGRESS not in loss.forms
        }
    return objections


def solver_objections(document: Document) -> dict[str, str]:
    """The solvers that cannot be used, each with its reason."""
    objections: dict[str, str] = {}
    if not document.settings.loss_function.has_svm_dual:
        return {name: "It needs the hinge or the ε-insensitive loss." for name in SOLVERS if name != AUTO.name}
    if document.settings.hard:
        reason = "It minimises λ‖w‖² + mean loss, and a hard margin has λ = 0."
        objections |= {name: reason for name, solver in SOLVERS.items() if solver.online}
    if document.settings.uses_nu:
        objections |= {name: "It cannot solve for ν." for name, solver in SOLVERS.items() if not solver.takes_nu}
    if len(document) > limits.GRAM_POINTS and (len(document.classes) == 2 or document.settings.task.is_novelty):
        reason = f"It needs the whole Gram matrix, and takes at most {limits.GRAM_POINTS:,} points."
        objections |= {name: reason for name, solver in SOLVERS.items() if solver.needs_gram_matrix}
    return objections | {name: reason for name, solver in SOLVERS.items() if (reason := solver.unavailable())}
