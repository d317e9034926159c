"""The descriptions of parameters and attributes, which the estimators' docstrings share."""

import inspect
import re
import textwrap
from collections.abc import Callable
from typing import TypeAlias, TypeVar

import numpy as np

from .parameters import default_parameters

T = TypeVar("T")

Seed: TypeAlias = int | np.random.RandomState | np.random.Generator | None

NU_SOLVER = """{"auto", "smo", "qp"}
    "auto" is exact at any nu. "qp" takes up to 3,000 points."""

# The first line of an entry is its type.
_PARAMETERS = {
    "kernel": """str or callable
    "linear", "poly", "rbf", "laplacian", "sigmoid", or an expression such as "(1 + a·b)^2",
    "exp(-||a-b||^2/2)" or "0.5*rbf(gamma=2) + linear". An expression is parsed, and never run.
    A function `kernel(A, B)` returns the Gram matrix of two sets of points. With "precomputed", X is that matrix.
    A model with either of those two can be pickled, but not saved.""",
    "C": "float\nThe cost of slack. A larger C fits the training points more closely.",
    "gamma": """float, "scale" or "auto"
    The kernel's coefficient. "scale" is 1 / (n_features * X.var()), and "auto" is 1 / n_features.""",
    "degree": "int\nThe degree of the polynomial kernel, up to 20.",
    "coef0": "float\nThe constant term of the polynomial and sigmoid kernels.",
    "solver": """{"auto", "smo", "qp", "pegasos", "ogd"}
    "auto" is exact at any C. "qp" takes up to 3,000 points. "pegasos" and "ogd" are online and approximate.""",
    "fit_intercept": "bool\nWhether f has an unpenalised bias b.",
    "max_iter": "int or None\nThe largest number of iterations for each problem. With None or -1, the solver decides.",
    "batch_size": "int\nThe number of points in one step of an online solver.",
    "multiclass": '{"ovo", "ovr", "ecoc"}\nOne-versus-one, one-versus-rest, or error-correcting output codes.',
    "scale": """{"none", "standard", "minmax"}
    Standardise each feature, or map it to [-1, 1], before the kernel sees it. The model keeps the scaling.""",
    "class_weight": """dict, "balanced" or None
    A factor on C for each class. "balanced" weights each class by the inverse of its frequency.""",
    "probability": "bool\nFit Platt's sigmoid on five held-out folds, for `predict_proba`.",
    "tol": 'float\nThe largest KKT violation to accept. "auto" and "qp" go on to a relative duality gap of 1e-4.',
    "warm_start": """bool
    Start each `fit` from the last solution, which is faster after a small change. A pickle does not keep it.""",
    "random_state": """int, RandomState, Generator or None
    The seed of sampling, folds and output codes. Unless it is an integer, each `fit` draws a new seed.""",
    "threshold": """float
    For two classes, `classes_[1]` is predicted where f >= threshold. It changes neither the fit, nor f, nor the
    probabilities, so it can be set on a fitted model. With more classes it must be 0.""",
    "decision_function_shape": """{"ovr", "ovo"}
    For more than two classes, `decision_function` has a column for each class, or with "ovo" for each pair of
    classes. As in scikit-learn, a pair's value is positive for its first class.""",
    "break_ties": """bool
    Give a tied one-versus-one vote to the class with the largest sum of decision values, and not to the first.""",
    "cache_size": 'float\nThe size of the kernel cache of the solver "smo", in MB. "auto" may use twice as much.',
}

_ATTRIBUTE_TYPES = {
    "classes_": "ndarray of shape (n_classes,)",
    "support_": "ndarray of shape (n_support,)",
    "support_vectors_": "ndarray of shape (n_support, n_features)",
    "n_support_": "ndarray of shape (n_classes,) or (1,)",
    "dual_coef_": "ndarray of shape (n_functions, n_support)",
    "coef_": "ndarray of shape (n_functions, n_features)",
    "intercept_": "ndarray of shape (n_functions,)",
    "offset_": "ndarray of shape (1,)",
    "objective_": "float",
    "duality_gap_": "float",
    "converged_": "bool",
    "n_iter_": "ndarray of shape (n_functions,) or int",
    "n_features_in_": "int",
    "feature_names_in_": "ndarray of shape (n_features_in_,)",
}


def public_estimator(**own: str) -> Callable[[type[T]], type[T]]:
    """Add the sections Parameters and Attributes to a class's docstring. `own` describes its special parameters."""

    def decorate(kind: type[T]) -> type[T]:
        kind.__module__ = __name__.rpartition(".")[0]  # pickles name it, so it must not depend on the file
        if kind.__doc__:  # python -OO removes it
            sections = f"{_parameters(kind, _PARAMETERS | own)}\n\n{_attributes(kind)}\n\n"
            summary, heading, examples = re.split(r"(?m)^(Examples)$", inspect.cleandoc(kind.__doc__))
            kind.__doc__ = summary + sections + heading + examples
        return kind

    return decorate


def _parameters(kind: type, descriptions: dict[str, str]) -> str:
    lines = ["Parameters", "----------"]
    for name, default in default_parameters(kind).items():
        accepted, _, text = inspect.cleandoc(descriptions[name]).partition("\n")
        shown = f'"{default}"' if isinstance(default, str) else default
        lines += [f"{name} : {accepted}, default={shown}", textwrap.indent(text, "    ")]
    return "\n".join(lines)


def _attributes(kind: type) -> str:
    lines = ["Attributes", "----------"]
    for name, shape in _ATTRIBUTE_TYPES.items():
        if hasattr(kind, name):
            lines += [f"{name} : {shape}", textwrap.indent(inspect.cleandoc(getattr(kind, name).__doc__), "    ")]
    return "\n".join(lines)
