"""An estimator's parameters, as scikit-learn's `clone` and searches expect them."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, Self

from ..engine.base.errors import SvmLabError


class HasParameters:
    """Keeps each keyword of the constructor untouched, under its own name, until `fit`."""

    def _keep(self, arguments: dict[str, Any]) -> None:
        vars(self).update({name: value for name, value in arguments.items() if name != "self"})

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the estimator's parameters.

        Parameters
        ----------
        deep : bool, default=True
            Also list the parameters of a kernel object that has `get_params`, as `kernel__NAME`.

        Returns
        -------
        dict
            Each keyword of the constructor, with its value.

        Examples
        --------
        >>> import svmlab
        >>> svmlab.SVC(C=10).get_params()["C"]
        10
        """
        own = {name: getattr(self, name) for name in default_parameters(type(self))}
        if deep and _has_parameters(kernel := own.get("kernel", "")):
            return own | {f"kernel__{name}": value for name, value in kernel.get_params().items()}
        return own

    def set_params(self, **parameters: Any) -> Self:
        """Change some parameters. They take effect at the next `fit`.

        `threshold`, `break_ties` and `decision_function_shape` do not change the fit, and take effect at once.

        Parameters
        ----------
        **parameters
            Keywords of the constructor.

        Returns
        -------
        self
            The same estimator.

        Examples
        --------
        >>> import svmlab
        >>> svmlab.SVC().set_params(C=10)
        SVC(C=10)
        """
        known = default_parameters(type(self))
        kernel = parameters.get("kernel", getattr(self, "kernel", ""))
        for name, value in parameters.items():
            if name in known:
                setattr(self, name, value)
            elif name.startswith("kernel__") and _has_parameters(kernel):
                kernel.set_params(**{name.removeprefix("kernel__"): value})
            else:
                raise SvmLabError(f"{type(self).__name__} has no parameter {name!r}. It has {', '.join(known)}.")
        return self

    def __repr__(self) -> str:
        defaults = default_parameters(type(self))
        changed = [f"{k}={v!r}" for k, v in self.get_params(deep=False).items() if repr(v) != repr(defaults[k])]
        return f"{type(self).__name__}({', '.join(changed)})"


def _has_parameters(kernel: object) -> bool:
    return hasattr(kernel, "get_params") and not isinstance(kernel, type)


def _read_defaults(estimator: type) -> dict[str, Any]:
    return {name: parameter.default for name, parameter in inspect.signature(estimator).parameters.items()}


default_parameters: Callable[[type], dict[str, Any]] = functools.cache(_read_defaults)
