"""A fit as a script that trains the same model in scikit-learn, or says where it can only come close."""

import textwrap

import numpy as np

from ...base.arrays import Floats
from ...base.errors import SvmLabError
from ...data.scaling import Scaling
from ...kernels import NamedKernel
from ...losses.base import SklearnForm
from ...solvers import SOLVERS
from ...svm.class_weights import class_weights
from ...svm.fit import Fit
from ...svm.model import NoticeKind
from .numpy_source import array_source, class_rule_source, kernel_source, script
from .sklearn_data import data_source, lists_data
from .sklearn_losses import ESTIMATORS

_TOLERANCE = 1e-6
_NU_TOLERANCE = 1e-8  # LIBSVM applies it before it divides f by the margin rho
_MOST_ITERATIONS = 10_000_000
_SINGLE_PRECISION = float(np.finfo(np.float32).eps)

_MULTICLASS = '''class MulticlassClassifier(ClassifierMixin, BaseEstimator):
    """A binary classifier for each row of CODE. scikit-learn's wrappers weight classes or break ties differently."""

    def __init__(self, estimator):
        self.estimator = estimator

    def fit(self, X, y, sample_weight=1.0):
        self.classes_ = np.unique(y)
        index = np.searchsorted(self.classes_, y)
        self.estimators_, weights = [], WEIGHTS[index] * sample_weight
        for sides in CODE[:, index]:
            seen = sides != 0
            binary = clone(self.estimator).fit(X[seen], sides[seen], sample_weight=weights[seen])
            self.estimators_.append(binary)
        return self

    def decision_function(self, X):
        return class_scores(np.column_stack([binary.decision_function(X) for binary in self.estimators_]))

    def predict(self, X):
        return self.classes_[self.decision_function(X).argmax(axis=1)]'''


def sklearn_code(fit: Fit) -> str:
    """A script that defines the data and the fitted `model`, which takes unscaled rows."""
    return _Script(fit).text()


class _Script:
    """Collects the imports, definitions and caveats of a script while its estimator is written."""

    def __init__(self, fit: Fit) -> None:
        self._fit, self._model, self._settings = fit, fit.model, fit.model.settings
        self._imports: dict[str, set[str]] = {}
        self._definitions: list[str] = []
        self._caveats: list[str] = []
        self._unit = 1.0  # the estimator's decision value times this is f
        self._weight_argument = "sample_weight"  # of the estimator's `fit`
        self._labels = labels = self._model.labels  # as scikit-learn is given them
        if labels.dtype.kind == "f" and (labels % 1).any():
            self._labels = np.arange(len(labels))
        self._weights = np.ones(len(self._model.classes))
        self._row_weights = _row_weights(fit)
        weighted = self._model.task.is_classification and self._settings.class_weight and not self._settings.hard
        if weighted and self._row_weights is None:
            self._weights = _present_weights(fit)

    def text(self) -> str:
        steps = [*self._scalers(), self._estimator()]
        pipeline = f"{self._import('pipeline', 'make_pipeline')}(\n" + "".join(f"    {s},\n" for s in steps) + ")"
        lines = [f"model = {steps[0] if len(steps) == 1 else pipeline}"]
        data = "X" if self._model.task.is_novelty else "X, y"
        if self._row_weights is None:
            lines += [*self._threshold("model"), f"model.fit({data})", *self._calibration(data)]
        else:
            step = steps[-1].partition("(")[0].lower().removeprefix("make_")  # as make_pipeline names it
            data += f", {'' if len(steps) == 1 else step + '__'}{self._weight_argument}=sample_weight"
            lines += [f"model.fit({data})", *self._calibration(data)]
            if self._model.threshold:  # its wrapper would not pass the weights on
                lines += [*self._threshold(f"{self._import('frozen', 'FrozenEstimator')}(model)"), "model.fit(X, y)"]
        lines.append(self._score())
        self._note_differences()
        source = data_source(self._fit, self._labels, self._row_weights)
        return script(self._head(), source, *self._definitions, "\n".join(lines))

    def _score(self) -> str:
        task = self._model.task
        if task.is_novelty:
            weights = "" if self._row_weights is None else ", weights=sample_weight"
            return f'print("Share of outliers in the training data:", np.average(model.predict(X) < 0{weights}))'
        score = "Accuracy" if task.is_classification else "R^2"
        if self._row_weights is None:
            return f'print("{score} on the training data:", model.score(X, y))'
        return f'print("{score} on the weighted training data:", model.score(X, y, sample_weight=sample_weight))'

    def _calibration(self, data: str) -> list[str]:
        if self._model.sigmoids is None or self._own_probabilities:
            return []
        self._caveats.append("calibrated.predict_proba uses other folds, and no pairwise coupling of classes.")
        calibrator = self._import("calibration", "CalibratedClassifierCV")
        return [f'calibrated = {calibrator}(model, method="sigmoid", cv=5, ensemble=False).fit({data})']

    def _threshold(self, inner: str) -> list[str]:
        if not self._model.threshold:
            return []
        wrapper = self._import("model_selection", "FixedThresholdClassifier")
        arguments = f"threshold={self._model.threshold / self._unit!r}, pos_label={self._labels.tolist()[1]!r}"
        return [
            "# Predict pos_label where the decision value reaches the threshold.",
            f'model = {wrapper}({inner}, {arguments}, response_method="decision_function")',
        ]

    @property
    def _own_probabilities(self) -> bool:
        pairwise = len(self._model.classes) == 2 or self._settings.multiclass == "ovo"
        return pairwise and self._settings.loss_function.log_odds is not None

    def _import(self, module: str, name: str) -> str:
        """Import `name` from that module of scikit-learn, and return it."""
        self._imports.setdefault(module, set()).add(name)
        return name

    def _head(self) -> str:
        lines = ["# SVM Lab's fit, in scikit-learn."]
        for caveat in self._caveats:
            lines += textwrap.wrap(f"Approximate: {caveat}", 110, initial_indent="# ", subsequent_indent="#   ")
        lines += (
            ["import numpy as np"] if lists_data(self._fit) else ["import csv\nimport warnings\n\nimport numpy as np"]
        )
        lines += [
            f"from sklearn.{key} import {', '.join(sorted(names))}" for key, names in sorted(self._imports.items())
        ]
        return "\n".join(lines)

    def _scalers(self) -> list[str]:
        scaling, X, kind = self._model.scaling, self._fit.sample.without_absent_rows().X, self._settings.scale
        steps = []
        if not scaling.is_identity:
            learnt = Scaling.learn(kind, X)
            same = np.array_equal(learnt.offset, scaling.offset) and np.array_equal(learnt.spread, scaling.spread)
            # scikit-learn has its own rules for a column that hardly varies.
            if same and (np.ptp(X, axis=0) > 1e-6 * (1 + np.abs(scaling.offset))).all():
                name = self._import("preprocessing", "StandardScaler" if kind == "standard" else "MinMaxScaler")
                steps.append(f"{name}()" if kind == "standard" else f"{name}(feature_range=(-1, 1))")
            else:
                self._definitions.append(
                    "# The model's own scaling, which a scaler fitted to these points would not give.\n"
                    f"OFFSET = {array_source(scaling.offset)}\nSPREAD = {array_source(scaling.spread)}"
                )
                steps.append(f"{self._import('preprocessing', 'FunctionTransformer')}(lambda X: (X - OFFSET) / SPREAD)")
        points = scaling.apply(X)
        kernel = self._model.kernel
        built_in = isinstance(kernel, NamedKernel) and kernel.sklearn_name is not None
        movable = (built_in and kernel.translation_invariant) or self._model.origin.any()
        if movable and (np.abs(points.mean(axis=0)) > 10 * np.ptp(points, axis=0).max()).any():
            self._definitions.append("# Centring changes nothing in theory, and keeps digits that LIBSVM would lose.")
            steps.append(f"{self._import('preprocessing', 'StandardScaler')}(with_std=False)")
        return steps

    def _estimator(self) -> str:
        model, settings = self._model, self._settings
        if settings.loss_function.sklearn_form is not SklearnForm.SVM:
            return self._other_loss()
        unbiased = not settings.fit_intercept and model.weights is not None
        kind = "SVC" if model.task.is_classification else "SVR"
        if settings.uses_nu:
            kind = "OneClassSVM" if model.task.is_novelty else f"Nu{kind}"
        if unbiased:
            kind = f"Linear{kind}"
            loss = "hinge" if model.task.is_classification else "epsilon_insensitive"
            arguments = [f"loss={loss!r}", "fit_intercept=False", "dual=True", "random_state=0"]
        else:
            arguments = self._kernel_arguments()
        if settings.uses_nu:
            arguments.append(f"nu={settings.nu!r}")
        if settings.uses_cost or settings.hard:
            arguments.append(f"C={self._cost()!r}")
        if settings.uses_epsilon:
            arguments.append(f"epsilon={settings.epsilon!r}")
        arguments.append(f"tol={min(settings.tol, _NU_TOLERANCE if settings.uses_nu else _TOLERANCE)!r}")
        if unbiased or self._ill_conditioned():
            arguments.append(f"max_iter={_MOST_ITERATIONS:_}")

        weighted = bool((self._weights != 1).any())
        if len(model.classes) == 2 and not self._has_sorted_classes():
            self._definitions.append("# scikit-learn sorts the classes, so its f has the opposite sign.")
        wrapped = len(model.classes) > 2 and (
            unbiased or settings.multiclass != "ovo" or not self._has_sorted_classes()
        )
        if weighted and not wrapped:
            pairs = dict(zip(self._labels.tolist(), self._weights.tolist(), strict=True))
            arguments.append(f"class_weight={'balanced' if settings.class_weight == 'balanced' else pairs!r}")
        if model.breaks_ties and not wrapped:
            arguments.append("break_ties=True")
        estimator = f"{self._import('svm', kind)}({', '.join(arguments)})"
        if not wrapped:
            return estimator
        if settings.multiclass == "ovr" and not weighted and self._row_weights is None:
            return f"{self._import('multiclass', 'OneVsRestClassifier')}({estimator})"
        return self._wrap_multiclass(estimator)

    def _other_loss(self) -> str:
        model, settings = self._model, self._settings
        if (form := settings.loss_function.sklearn_form) is None:
            raise SvmLabError(
                f"There is no scikit-learn code for the {settings.loss} loss. Export the model to .py instead."
            )
        own = ESTIMATORS[form](self._fit)
        for module, name in own.imports:
            self._import(module, name)
        self._definitions += own.definitions
        self._caveats += own.caveats
        self._unit, self._weight_argument = own.unit, own.weight_argument
        if len(model.classes) > 2:
            return self._wrap_multiclass(own.call())
        if model.task.is_classification and not self._has_sorted_classes():
            self._definitions.append("# scikit-learn sorts the classes, so its f has the opposite sign.")
        if (self._weights == 1).all():
            return own.call()
        return own.call(f"class_weight={dict(zip(self._labels.tolist(), self._weights.tolist(), strict=True))!r}")

    def _wrap_multiclass(self, estimator: str) -> str:
        model, by_label = self._model, np.argsort(self._labels)
        self._imports.setdefault("base", set()).update({"BaseEstimator", "ClassifierMixin", "clone"})
        lines = [
            "# A row for each binary classifier: the sorted classes on its + and - sides. WEIGHTS multiply C.",
            f"CODE = {array_source(model.code[:, by_label])}",
            f"WEIGHTS = {array_source(self._weights[by_label])}",
        ]
        if self._settings.multiclass == "ovo":
            lines.append(f"ORDER = {array_source(np.argsort(by_label))}")
        self._definitions += ["\n".join(lines), class_rule_source(model), _MULTICLASS]
        return f"MulticlassClassifier({estimator})"

    def _has_sorted_classes(self) -> bool:
        """Whether the classes are in scikit-learn's order, so that a tied vote goes the same way."""
        return np.array_equal(self._labels, np.sort(self._labels))

    def _kernel_arguments(self) -> list[str]:
        kernel = self._model.kernel
        if isinstance(kernel, NamedKernel) and kernel.sklearn_name:
            return [f"kernel={kernel.sklearn_name!r}", *(f"{k}={v!r}" for k, v in kernel.arguments.items())]
        self._definitions.append(kernel_source(kernel))
        return ["kernel=kernel"]

    def _cost(self) -> float:
        if not self._settings.hard:
            return self._settings.C
        self._definitions.append("# Any C above the largest dual coefficient gives the hard margin.")
        return float(f"{10 * np.abs(self._model.coef).max(initial=1e-300):.0e}")

    def _ill_conditioned(self) -> bool:
        """LIBSVM rounds kernel values to single precision, and then may never meet its tolerance."""
        model = self._model
        largest = np.abs(model.coef * model.kernel.diagonal(model.centres)).max(initial=0) if model.coef.size else 0
        if largest * _SINGLE_PRECISION < 1e-3:
            return False
        self._caveats.append(
            "scikit-learn keeps kernel values in single precision, which is coarse for this problem, so it may stop "
            "at max_iter or elsewhere. Scaling or a smaller C helps."
        )
        return True

    def _note_differences(self) -> None:
        model, settings = self._model, self._settings
        if not settings.loss_function.penalised:
            return
        if (
            not settings.fit_intercept
            and model.weights is None
            and settings.loss_function.sklearn_form is SklearnForm.SVM
        ):
            self._caveats.append("SVM Lab fitted no bias, and scikit-learn's SVC and SVR always fit one.")
        if SOLVERS[settings.solver].online or not model.outcome.converged:
            self._caveats.append(
                f"the solver {settings.solver!r} stopped near the optimum at best, and scikit-learn goes on to it."
            )
        if settings.uses_nu and model.task.is_classification and model.outcome.notice(NoticeKind.FLAT):
            self._caveats.append("the margin vanishes at this nu, and scikit-learn then divides f by a rounding error.")
        if model.outcome.notice(NoticeKind.INDEFINITE):
            self._caveats.append("the kernel is indefinite, so each solver may stop at another local optimum.")


def _row_weights(fit: Fit) -> Floats | None:
    """Each row's whole weight, unless `class_weight` can say it all. scikit-learn's NuSVC ignores that parameter."""
    sample, settings = fit.sample, fit.model.settings
    by_class = sample.task.is_classification and settings.class_weight is not None
    if settings.hard or (sample.weights is None and not (by_class and settings.uses_nu)):
        return None
    weights = np.ones(len(sample.y)) if sample.weights is None else sample.weights
    return weights * _present_weights(fit)[sample.y] if by_class else weights


def _present_weights(fit: Fit) -> Floats:
    """The weights of the model's classes. The settings may also weigh a class that has no points."""
    weights = fit.model.settings.class_weight
    if isinstance(weights, tuple):
        return np.array([dict(weights).get(label, 1.0) for label in fit.model.classes])
    return class_weights(fit.sample, fit.model.settings)
