"""Everything that a user chooses about a model."""

from collections.abc import Mapping
from typing import Any

import msgspec

from ..base.arrays import Label
from ..base.errors import SvmLabError
from ..base.task import Task
from ..base.wording import quote
from ..kernels import Kernel
from ..kernels.parameters import COEF0, DEGREE, GAMMA
from ..kernels.parser import bind_parameters, free_parameters, is_formula, parse_kernel
from ..losses import LOSSES, Loss, losses_for
from ..losses.hinge import HINGE
from ..solvers import SOLVERS
from ..solvers.auto import AUTO
from .setting_parameters import CLASS_WEIGHT, KERNEL_PARAMETERS, PARAMETERS, PYTHON_ONLY

DEFAULT_NU = 0.5
_REGRESSION_LOSSES = " or ".join(loss.name for loss in losses_for(Task.REGRESS))


class Settings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The choices that define a model. Files store them, so a new field needs a default that keeps the old meaning."""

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
    threshold: float = 0.0  # it has no effect on regression, or on more than two classes
    nu: float | None = None  # where it is given, training finds C for classes, or epsilon for regression
    # (name, value) of the kernel parameters that have no field above. While it is unset, files leave it out.
    kernel_parameters: tuple[tuple[str, float], ...] | msgspec.UnsetType = msgspec.UNSET
    break_ties: bool = False  # a tied one-against-one vote goes to the largest sum of decision values
    cache_size: float = 200.0  # in MB; files leave it out
    # A Python function or a Gram matrix, which stands in for `kernel`. No file can hold one.
    supplied_kernel: Kernel | msgspec.UnsetType = msgspec.UNSET

    def value_of(self, name: str) -> Any:
        """The value of any setting, whether or not it has a field of its own."""
        if name in _EXTRA_PARAMETERS:
            return self._extra_values.get(name, _EXTRA_PARAMETERS[name].default)
        return getattr(self, name)

    @property
    def _extra_values(self) -> dict[str, float]:
        return {} if self.kernel_parameters is msgspec.UNSET else dict(self.kernel_parameters)

    @property
    def has_linear_kernel(self) -> bool:
        return parse_kernel(self.kernel).is_linear

    @property
    def self_contained_kernel(self) -> str:
        """The expression with the values of the parameters that have no field written into it."""
        return bind_parameters(self.kernel, self._extra_values)

    @property
    def loss_function(self) -> Loss:
        return LOSSES[self.loss]

    @property
    def hard(self) -> bool:
        return self.hard_margin and self.task.is_classification

    @property
    def uses_nu(self) -> bool:
        return self.nu is not None or self.task.is_novelty

    @property
    def uses_cost(self) -> bool:
        """Whether C affects the model."""
        return self.loss_function.penalised and not self.hard and (self.task.is_regression or not self.uses_nu)

    @property
    def uses_epsilon(self) -> bool:
        return self.task.is_regression and self.loss_function.has_svm_dual and not self.uses_nu

    @property
    def without_threshold(self) -> "Settings":
        """All that the fit depends on. Where two of these are equal, `Fit.with_threshold` can replace training."""
        return msgspec.structs.replace(self, threshold=0.0) if self.threshold else self

    @property
    def format_version(self) -> int:
        """The earliest version of the model and document formats that can hold these settings."""
        if self.threshold or self.break_ties or self.uses_nu or is_formula(self.kernel):
            return 2
        return self.loss_function.format_version

    def changed(self, **values: Any) -> "Settings":
        """A copy with these values, each of them checked.

        Where a loss or nu clashes with another setting, the one that is not named here gives way, to the SVM's own
        choice. Nu also gives way to the C or epsilon that it replaces.
        """
        for name, value in values.items():
            if name == "class_weight":
                values[name] = _checked_weights(value)
            else:
                values[name] = (PYTHON_ONLY.get(name) or PARAMETERS[name]).check(value)
        if "task" in values:
            values["task"] = Task(values["task"])
        if "kernel" in values or values.keys() & _EXTRA_PARAMETERS.keys():
            extra = self._extra_values | {name: values.pop(name) for name in _EXTRA_PARAMETERS if name in values}
            values["kernel_parameters"] = _extra_pairs(values.get("kernel", self.kernel), extra)
        values = self._reconciled_with_nu(values)
        changed = msgspec.structs.replace(self, **values)
        if changed.loss_function.has_svm_dual or not values.keys() & {"loss", "task", "solver", "hard_margin"}:
            return changed
        if "loss" in values:
            return msgspec.structs.replace(self, **{"solver": AUTO.name, "hard_margin": False, **values})
        return msgspec.structs.replace(changed, loss=HINGE.name) if changed.clash else changed

    def _reconciled_with_nu(self, values: dict[str, Any]) -> dict[str, Any]:
        """`values`, and the further changes that they imply for nu, or that nu implies for other settings."""
        task = values.get("task", self.task)
        if task.is_novelty != self.task.is_novelty:  # a share of outliers says nothing about margin errors
            values = {"nu": None} | values
        if task.is_novelty and values.get("nu", self.nu) is None:
            values = values | {"nu": DEFAULT_NU}
        if values.get("nu", self.nu) is None:
            return values
        obstacles = msgspec.structs.replace(self, **values)._obstacles_to_nu()
        if "nu" in values or task.is_novelty:
            return {name: PARAMETERS[name].default for name in obstacles} | values
        replaced = "C" if task.is_classification else "epsilon"
        return values | {"nu": None} if obstacles or replaced in values else values

    def _obstacles_to_nu(self) -> dict[str, str]:
        """The settings that cannot go with nu, each with the reason."""
        subject, obstacles = "Novelty detection" if self.task.is_novelty else "A model that is set by ν", {}
        if not self.loss_function.has_svm_dual:
            obstacles["loss"] = f"{subject} needs the hinge loss, and not the {self.loss} loss."
        if self.hard:
            obstacles["hard_margin"] = "ν allows margin errors, and a hard margin allows none. Give only one of them."
        if not self.fit_intercept:
            obstacles["fit_intercept"] = f"{subject} needs the bias b. Turn the bias on."
        if not SOLVERS[self.solver].takes_nu:
            able = ", ".join(name for name, solver in SOLVERS.items() if solver.takes_nu)
            obstacles["solver"] = (
                f"{subject} needs a solver of the dual problem ({able}), and {self.solver} is not one."
            )
        return obstacles

    @property
    def clash(self) -> str | None:
        """Why nu or the loss cannot go with the other settings, if it cannot."""
        if self.uses_nu:
            return next(iter(self._obstacles_to_nu().values()), None)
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
        """These settings, with every value checked. For settings that were read from a file."""
        values = msgspec.structs.asdict(self)
        del values["kernel_parameters"], values["supplied_kernel"]
        values["break_ties"], values["cache_size"] = self.break_ties or False, self.cache_size or 200.0
        values["threshold"] = self.threshold or 0.0  # `for_storage` may have unset it
        values["nu"] = None if self.nu is msgspec.UNSET else self.nu  # type: ignore[comparison-overlap]
        if unknown := sorted(self._extra_values.keys() - _EXTRA_PARAMETERS.keys()):
            raise SvmLabError(
                f"Its kernel takes the parameter {quote(unknown[0])}, which this version of SVM Lab does not know."
            )
        return self.changed(**values, **self._extra_values)

    def for_storage(self) -> "Settings":
        """Without an unused threshold or nu, or values that only other kernels use: an earlier reader refuses them."""
        used = {name: value for name, value in self._extra_values.items() if name in free_parameters(self.kernel)}
        return msgspec.structs.replace(
            self,
            kernel_parameters=_extra_pairs(self.kernel, used),
            threshold=self.threshold or msgspec.UNSET,
            nu=self.nu or msgspec.UNSET,
            break_ties=self.break_ties or msgspec.UNSET,
            cache_size=msgspec.UNSET,
            supplied_kernel=msgspec.UNSET,
        )


_EXTRA_PARAMETERS = {
    name: parameter
    for name, parameter in KERNEL_PARAMETERS.items()
    if parameter not in (GAMMA, DEGREE, COEF0)  # these have fields
}


def _extra_pairs(kernel: str, values: Mapping[str, float]) -> tuple[tuple[str, float], ...] | msgspec.UnsetType:
    """The values that the kernel uses, even at their defaults, and those that the user set for other kernels."""
    used = free_parameters(kernel)
    pairs = tuple(
        (name, value)
        for name, parameter in sorted(_EXTRA_PARAMETERS.items())
        if (value := values.get(name, parameter.default)) != parameter.default or name in used
    )
    return pairs or msgspec.UNSET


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
