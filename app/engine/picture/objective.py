"""The problem that the settings pose, as formulas, and which solvers can take it."""

from .. import limits
from ..document import Document
from ..kernels import KERNELS
from ..settings import Convention, Settings
from ..solvers import SOLVERS
from ..train import kernel_of


def kernel_latex(settings: Settings) -> str:
    named = settings.kernel in KERNELS
    return "K(a, b) = " + (KERNELS[settings.kernel].symbolic_latex() if named else kernel_of(settings).latex())


def objective_latex(settings: Settings, convention: Convention | None = None) -> str:
    """In terms of C, or of a convention's lambda."""
    if settings.hard:
        return r"\min \, \frac{1}{2} \Vert w \Vert^2 \quad \text{with all} \;\; y_i f(x_i) \geq 1"
    loss = r"(|y_i - f(x_i)| - \varepsilon)_+" if settings.regression else r"(1 - y_i f(x_i))_+"
    objective = convention.latex if convention else r"\frac{1}{2} \Vert w \Vert^2 + C \sum <loss>"
    return r"\min \, " + objective.replace("<loss>", loss)


def solver_objections(document: Document) -> dict[str, str]:
    """The solvers that plainly cannot be used, each with its reason."""
    objections: dict[str, str] = {}
    if document.settings.hard:
        reason = "It steps by 1/λ, and a hard margin has λ = 0."
        objections |= {name: reason for name, solver in SOLVERS.items() if solver.online}
    if len(document) > limits.GRAM_POINTS and len(document.classes) == 2:
        objections["qp"] = f"It needs the whole Gram matrix, and takes at most {limits.GRAM_POINTS:,} points."
    return objections
