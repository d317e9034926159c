"""Everything that a user chooses about a machine."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import msgspec

from ..base.arrays import Label
from ..base.errors import SvmLabError
from ..base.parameters import Parameter
from ..base.task import Task
from ..kernels.base import KERNEL_PARAMETERS
from ..kernels.parser import free_parameters
from ..losses import LOSSES, Loss, losses_for
from ..losses.hinge import HINGE
from ..solvers import SOLVERS
from ..solvers.auto import AUTO

PARAMETERS = {
    parameter.name: parameter
    for parameter in (
        Parameter(
            "task", "Task", "Predict a class, or a number.",
            "choice", Task.CLASSIFY.value, choices={task.value: task.title() for task in Task},
        ),
        Parameter(
            "kernel", "Kernel",
            "How alike two points are: linear, poly, rbf, laplacian, sigmoid, or an expression of them.",
            "text", "rbf",
        ),
        *KERNEL_PARAMETERS.values(),
        Parameter(
            "C", "C", "The price of slack. A larger C fits the points more closely, with a narrower margin.",
            "number", 1.0, high=1e100, positive=True, slider=(1e-3, 1e6), logarithmic=True,
        ),
        Parameter(
            "hard_margin", "Hard margin", "Allow no slack at all, as if C were infinite.", "switch", False,
        ),
        Parameter(
            "epsilon", "ε", "Half the height of the tube, inside which an error costs nothing.",
            "number", 0.1, low=0, slider=(1e-3, 10), logarithmic=True,
        ),
        Parameter(
            "loss", "Loss", "What a point costs, given how well it is fitted. The hinge makes an SVM.",
            "choice", HINGE.name, choices={name: loss.form(Task.CLASSIFY).full_title for name, loss in LOSSES.items()},
        ),
        Parameter(
            "solver", "Solver", "The method that minimises the objective.",
            "choice", AUTO.name, choices={name: solver.title for name, solver in SOLVERS.items()},
        ),
        Parameter("fit_intercept", "Bias b", "Add an unpenalised constant b to f.", "switch", True),
        Parameter(
            "max_iter", "Iterations", "Stop each machine after this many iterations.",
            "integer", None, low=1, high=1e15, slider=(1, 1e7), logarithmic=True,
        ),
        Parameter(
            "batch_size", "Batch", "How many points an online solver samples for each step.",
            "integer", 1, low=1, high=65536, slider=(1, 256), logarithmic=True,
        ),
        Parameter(
            "multiclass", "Classes", "How two-class machines are combined for more than two classes.",
            "choice", "ovo", choices={"ovo": "One against one", "ovr": "One against the rest", "ecoc": "Output codes"},
        ),
        Parameter(
            "scale", "Scaling", "Put the features on like scales before the kernel sees them.",
            "choice", "none", choices={"none": "None", "standard": "Standardise", "minmax": "To [−1, 1]"},
        ),
        Parameter("probability", "Probability", "Calibrate probabilities on held-out scores.", "switch", False),
        Parameter("tol", "Tolerance", "The largest KKT violation to accept.", "number", 1e-3, positive=True),
        Parameter(
            "random_state", "Seed", "The seed of sampling, folds and output codes.",
            "integer", 0, low=0, high=2**32 - 1,
        ),
    )
}  # fmt: skip

_REGRESSION_LOSSES = " or ".join(loss.name for loss in losses_for(Task.REGRESS))

CLASS_WEIGHT = Parameter("a class weight", "Weight", "Multiplies C for one class.", "number", 1.0, positive=True)


class Settings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Stored in documents and models: a new field needs a default that keeps the old meaning."""

    task: Task = Task.CLASSIFY
    kernel: str = "rbf"
    gamma: float | str = "scale"
    degree: int = 3
    coef0: float = 0.0
    C: float = 1.0
    hard_margin: bool = False
    epsilon: float = 0.1
    loss: str = HINGE.name
    solver: str = AUTO.name
    fit_intercept: bool = True
    max_iter: int | None = None
    batch_size: int = 1
    multiclass: str = "ovo"
    scale: str = "none"
    class_weight: str | tuple[tuple[Label, float], ...] | None = None  # "balanced", or (class, weight) pairs
    probability: bool = False
    tol: float = 1e-3
    random_state: int = 0

    @property
    def loss_function(self) -> Loss:
        return LOSSES[self.loss]

    @property
    def hard(self) -> bool:
        return self.hard_margin and self.task.is_classification

    def changed(self, **values: Any) -> "Settings":
        """A copy with these values, each of them checked.

        Where a loss and another setting clash, the one that is not named here gives way, to the SVM's own choice.
        """
        for name, value in values.items():
            values[name] = _checked_weights(value) if name == "class_weight" else PARAMETERS[name].check(value)
        if "task" in values:
            values["task"] = Task(values["task"])
        if "kernel" in values:
            free_parameters(values["kernel"])
        changed = msgspec.structs.replace(self, **values)
        if changed.loss_function.has_svm_dual or not values.keys() & {"loss", "task", "solver", "hard_margin"}:
            return changed
        if "loss" in values:
            return msgspec.structs.replace(self, **{"solver": AUTO.name, "hard_margin": False, **values})
        return msgspec.structs.replace(changed, loss=HINGE.name) if changed.clash else changed

    @property
    def clash(self) -> str | None:
        """Why the loss cannot go with the other settings, if it cannot."""
        if self.loss_function.has_svm_dual:
            return None
        if self.task not in self.loss_function.forms:
            return f"The {self.loss} loss is for classes. For regression use the loss {_REGRESSION_LOSSES}."
        if self.hard:
            return f"A hard margin belongs to the hinge loss. Give the {self.loss} loss a finite C."
        if self.solver != AUTO.name:
            return f"The solver {self.solver} takes only the hinge loss. For the {self.loss} loss use the solver auto."
        return None

    def checked(self) -> "Settings":
        """For settings that were read from a file."""
        return self.changed(**msgspec.structs.asdict(self))


def _checked_weights(weights: Any) -> str | tuple[tuple[Label, float], ...] | None:
    if weights is None or (isinstance(weights, str) and weights == "balanced"):
        return weights
    if not isinstance(weights, Mapping | tuple):
        raise SvmLabError(
            f"class_weight must be None, 'balanced' or a dictionary from class to weight, not {weights!r}."
        )
    return tuple(
        (label.item() if hasattr(label, "item") else label, CLASS_WEIGHT.check(weight))
        for label, weight in dict(weights).items()
    )


@dataclass(frozen=True)
class LambdaConvention:
    """One way of writing the objective with a lambda. Then C = 1 / (factor * lambda * m ** mean)."""

    title: str
    latex: str  # with <loss> for the loss of point i
    factor: float
    mean: bool

    def convert(self, value: float, rows: int) -> float:
        """C for a lambda, or lambda for a C: the relation is its own inverse."""
        product = self.factor * value * (max(rows, 1) if self.mean else 1)
        return 1 / product if product else math.inf


CONVENTIONS = {
    "mean": LambdaConvention("λ‖w‖² + mean loss", r"\lambda \Vert w \Vert^2 + \frac{1}{m} \sum <loss>", 2, True),
    "pegasos": LambdaConvention(
        "½λ‖w‖² + mean loss", r"\frac{\lambda}{2} \Vert w \Vert^2 + \frac{1}{m} \sum <loss>", 1, True
    ),
    "sum": LambdaConvention("total loss + λ‖w‖²", r"\sum <loss> + \lambda \Vert w \Vert^2", 2, False),
}
