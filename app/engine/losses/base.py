"""A machine minimises 1/2 |w|^2 + sum_i cost_i loss(y_i, f(x_i)). Machines differ in the loss alone."""

from collections.abc import Callable
from dataclasses import dataclass

from ..base.arrays import Floats


@dataclass(frozen=True)
class SmoothLoss:
    """What Newton's method and the Fenchel dual need of a convex loss with two derivatives."""

    derivatives: Callable[[Floats, Floats], tuple[Floats, Floats]]  # the first and second in f, given y and f
    dual: Callable[[Floats, Floats], Floats]  # min over f of loss(y, f) + u f, given y and u = coef / cost
    most_pull: float | None = None  # that minimum is finite for 0 <= y u <= this; with None, for any u
    quadratic: bool = False


@dataclass(frozen=True)
class LossNotation:
    """A loss as it is named and written for one task."""

    title: str
    machine: str  # the method that it makes
    latex: str  # of point i

    @property
    def full_title(self) -> str:
        return f"{self.title} ({self.machine})"


@dataclass(frozen=True)
class Loss:
    name: str
    order: int
    value: Callable[[Floats, Floats, float | None], Floats]  # given y, f and, in regression, epsilon
    classifying: LossNotation
    regressing: LossNotation | None = None
    smooth: SmoothLoss | None = None
    penalised: bool = True  # False where w = 0 would minimise the objective, so that an algorithm defines the machine
    log_odds: float | None = None  # ln(P(+) / P(-)) is this times f, where the loss is a likelihood

    def form(self, regression: bool) -> LossNotation:
        return self.regressing if regression and self.regressing else self.classifying
