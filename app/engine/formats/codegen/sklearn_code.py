"""A fit as a script that trains the same model in scikit-learn, or says where it can only come close."""

import textwrap

import numpy as np

from ...base.arrays import Floats
from ...base.errors import SvmLabError
from ...data.cells import needs_text_marker
from ...data.encoding import encoded_names
from ...data.scaling import Scaling
from ...kernels import NamedKernel
from ...losses.base import SklearnForm
from ...solvers import SOLVERS
from ...svm.fit import Fit
from ...svm.model import NoticeKind
from ...svm.setup import class_weights
from .numpy_source import (
    array_source,
    class_rule_source,
    encoder_source,
    features_source,
    kernel_source,
    list_source,
    script,
)
from .sklearn_losses import ESTIMATORS

INLINE_CELLS = 50_000  # about a megabyte of text
_TOLERANCE = 1e-6
_MOST_ITERATIONS = 10_000_000
_SINGLE_PRECISION = float(np.finfo(np.float32).eps)

_LOADER = '''def unguarded(cell):
    """SVM Lab saves an apostrophe before text that a spreadsheet would take for something else."""
    return GUARDED.get(cell, cell)


# The data is too large to list here, so it is read from a CSV file. Save the points under this name.
DATA = "points.csv"
with open(DATA, newline="", encoding="utf-8-sig") as file:
    header, *rows = filter(None, csv.reader(file))
*columns, target = (list(map(unguarded, header)).index(name) for name in [*(f[0] for f in FEATURES), TARGET])
rows = [row for row in rows if not missing(row[target])]
X = np.array([encode_row([None if missing(row[j]) else unguarded(row[j]) for j in columns]) for row in rows])
y = np.array([{label} for row in rows])
assert len(y) == {rows}, "The model was trained on {rows} rows."'''

_MULTICLASS = '''class MulticlassClassifier(ClassifierMixin, BaseEstimator):
    """A binary classifier for each row of CODE. scikit-learn's wrappers weight classes or break ties differently."""

    def __init__(self, estimator):
        self.estimator = estimator

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        index = np.searchsorted(self.classes_, y)
        self.estimators_ = []
        for sides in CODE[:, index]:
            seen = sides != 0
            binary = clone(self.estimator).fit(X[seen], sides[seen], sample_weight=WEIGHTS[index[seen]])
            self.estimators_.append(binary)
        return self

    def decision_function(self, X):
        return class_scores(np.column_stack([binary.decision_function(X) for binary in self.estimators_]))

    def predict(self, X):
        return self.classes_[self.decision_function(X).argmax(axis=1)]'''


def sklearn_code(fit: Fit) -> str:
    """A script that defines `X`, `y` and the fitted `model`, which takes unscaled rows."""
    return _Script(fit).text()


class _Script:
    """Collects the imports, definitions and caveats of a script while its estimator is written."""

    def __init__(self, fit: Fit) -> None:
        self._fit, self._model, self._settings = fit, fit.model, fit.model.settings
        self._imports: dict[str, set[str]] = {}
        self._definitions: list[str] = []
        self._caveats: list[str] = []
        self._unit = 1.0  # the estimator's decision value times this is f
        self._inline = fit.sample.X.size <= INLINE_CELLS
        self._labels = labels = self._model.labels  # as scikit-learn is given them
        if labels.dtype.kind == "f" and (labels % 1).any():
            self._labels = np.arange(len(labels))
        self._weights = np.ones(len(self._model.classes))
        if self._model.task.is_classification and self._settings.class_weight and not self._settings.hard:
            self._weights = _present_weights(fit)

    def text(self) -> str:
        steps = [*self._scalers(), self._estimator()]
        pipeline = f"{self._import('pipeline', 'make_pipeline')}(\n" + "".join(f"    {s},\n" for s in steps) + ")"
        lines = [f"model = {steps[0] if len(steps) == 1 else pipeline}", *self._threshold(), "model.fit(X, y)"]
        score = "Accuracy" if self._model.task.is_classification else "R^2"
        lines.append(f'print("{score} on the training data:", model.score(X, y))')
        if self._model.sigmoids is not None and not self._own_probabilities:
            self._caveats.append("calibrated.predict_proba uses other folds, and no pairwise coupling of classes.")
            calibrator = self._import("calibration", "CalibratedClassifierCV")
            lines.append(f'calibrated = {calibrator}(model, method="sigmoid", cv=5, ensemble=False).fit(X, y)')
        self._note_differences()
        return script(self._head(), self._data(), *self._definitions, "\n".join(lines))

    def _threshold(self) -> list[str]:
        if not self._model.threshold:
            return []
        wrapper = self._import("model_selection", "FixedThresholdClassifier")
        arguments = f"threshold={self._model.threshold / self._unit!r}, pos_label={self._labels.tolist()[1]!r}"
        return [
            "# Predict pos_label where the decision value reaches the threshold.",
            f'model = {wrapper}(model, {arguments}, response_method="decision_function")',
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
        lines += ["import numpy as np"] if self._inline else ["import csv\nimport warnings\n\nimport numpy as np"]
        lines += [
            f"from sklearn.{key} import {', '.join(sorted(names))}" for key, names in sorted(self._imports.items())
        ]
        return "\n".join(lines)

    def _data(self) -> str:
        model, sample, lines = self._model, self._fit.sample, []
        if self._labels is not model.labels:
            lines.append(
                "# scikit-learn takes no fractions as labels, so y and the predictions are indices into these."
            )
            lines.append(f"CLASSES = np.array({list_source(model.labels.tolist())})")
        if self._inline:
            y = self._labels[sample.y] if model.task.is_classification else sample.y
            lines.append(f"feature_names = {list_source(map(str, encoded_names(model.features)))}")
            return "\n".join([*lines, f"X = {array_source(sample.X)}", f"y = np.array({list_source(y.tolist())})"])
        texts = [model.target, *(text for f in model.features for text in (f.name, *(f.levels or ())))]
        texts += [label for label in model.labels.tolist() if isinstance(label, str)]
        guarded = {f"'{text}": str(text) for text in texts if needs_text_marker(text)}
        lines += [features_source(model.features), f"TARGET = {str(model.target)!r}", f"GUARDED = {guarded}"]
        textual = model.labels.dtype.kind in "Ub"
        label = "unguarded(row[target])" if textual else "float(row[target])"
        if model.task.is_classification:
            keys = model.labels.astype(str) if textual else model.labels
            lines.append(f"LABELS = {dict(zip(keys.tolist(), self._labels.tolist(), strict=True))}")
            label = f"LABELS[{label}]"
        return script(encoder_source(), "\n".join(lines), _LOADER.format(label=label, rows=len(sample.y)))

    def _scalers(self) -> list[str]:
        scaling, X, kind = self._model.scaling, self._fit.sample.X, self._settings.scale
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
        if unbiased:
            kind = f"Linear{kind}"
            loss = "hinge" if model.task.is_classification else "epsilon_insensitive"
            arguments = [f"loss={loss!r}", "fit_intercept=False", "dual=True", "random_state=0"]
        else:
            arguments = self._kernel_arguments()
        arguments.append(f"C={self._cost()!r}")
        if model.task.is_regression:
            arguments.append(f"epsilon={settings.epsilon!r}")
        arguments.append(f"tol={min(settings.tol, _TOLERANCE)!r}")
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
        estimator = f"{self._import('svm', kind)}({', '.join(arguments)})"
        if not wrapped:
            return estimator
        if settings.multiclass == "ovr" and not weighted:
            return f"{self._import('multiclass', 'OneVsRestClassifier')}({estimator})"
        return self._wrap_multiclass(estimator)

    def _other_loss(self) -> str:
        model, settings = self._model, self._settings
        if (form := settings.loss_function.sklearn_form) is None:
            raise SvmLabError(
                f"There is no scikit-learn code for the {settings.loss} loss. Export the model to .py instead."
            )
        own = ESTIMATORS[form](model)
        for module, name in own.imports:
            self._import(module, name)
        self._definitions += own.definitions
        self._caveats += own.caveats
        self._unit = own.unit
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
        self._definitions += ["\n".join(lines), class_rule_source(self._settings.multiclass), _MULTICLASS]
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
        if model.outcome.notice(NoticeKind.INDEFINITE):
            self._caveats.append("the kernel is indefinite, so each solver may stop at another local optimum.")


def _present_weights(fit: Fit) -> Floats:
    """The weights of the model's classes. The settings may also weigh a class that has no points."""
    weights = fit.model.settings.class_weight
    if isinstance(weights, tuple):
        return np.array([dict(weights).get(label, 1.0) for label in fit.model.classes])
    return class_weights(fit.sample, fit.model.settings)
