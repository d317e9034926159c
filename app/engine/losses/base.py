"""A model minimises 1/2 |w|^2 + sum_i cost_i loss(y_i, f(x_i)). A loss declares here all that other code asks of it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum, auto

from ..base.arrays import Floats
from ..base.task import Task


@dataclass(frozen=True, kw_only=True)
class SmoothLoss:
    """What Newton's method and the Fenchel dual need of a convex loss with two derivatives."""

    derivatives: Callable[[Floats, Floats], tuple[Floats, Floats]]  # the first and second in f, given y and f
    dual: Callable[[Floats, Floats], Floats]  # min over f of loss(y, f) + u f, given y and u = coef / cost
    dual_limit: float | None = None  # that minimum is finite for 0 <= y u <= this; with None, for any u
    quadratic: bool = False


@dataclass(frozen=True, kw_only=True)
class LossForm:
    """A loss as it is named, written and computed for one task."""

    title: str
    method: str  # the usual name of the model that it gives
    latex: str  # of point i
    value: Callable[[Floats, Floats, float], Floats]  # given y, f and epsilon

    @property
    def full_title(self) -> str:
        return f"{self.title} ({self.method})"


class SklearnForm(Enum):
    """The kinds of script that "Copy as scikit-learn code" can write."""

    SVM = auto()
    SQUARED_HINGE = auto()
    PERCEPTRON = auto()
    LOGISTIC = auto()
    EXPONENTIAL = auto()
    RIDGE = auto()


@dataclass(frozen=True, eq=False, kw_only=True)
class Loss:
    """A loss and its abilities.

    It is solved through the SVM dual if it has one, by Newton's method if it is smooth, and else as a perceptron.
    """

    name: str
    order: int
    forms: Mapping[Task, LossForm]  # one for each task that it can serve
    has_svm_dual: bool = False  # that of solvers/dual.py, so that it takes every solver, nu, and an infinite C
    has_support_vectors: bool = False  # it is zero beyond a margin or inside a tube, where points get no coefficient
    dual_ridge: float | None = None  # its dual is that of the hard margin, with this / cost added to K's diagonal
    smooth: SmoothLoss | None = None
    penalised: bool = True  # False where w = 0 would minimise the objective, so that an algorithm defines the model
    log_odds: float | None = None  # ln(P(+) / P(-)) is this times f, where the loss is a likelihood
    residual: Callable[[Floats], Floats] | None = None  # y - f at the optimum, where coef / cost determines it
    sklearn_form: SklearnForm | None = None
    format_version: int = 1  # the earliest version of the model and document formats that knows it

    def form(self, task: Task) -> LossForm:
        """The form for `task`. A loss that cannot serve it is named by its first form."""
        return self.forms.get(task) or next(iter(self.forms.values()))
