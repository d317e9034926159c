"""The models of the losses other than the hinge, in scikit-learn's terms."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from ...base import limits
from ...losses.base import SklearnForm
from ...svm.fit import Fit
from ...svm.model import Model
from .numpy_source import kernel_source

_FEATURES = '''class KernelFeatures(TransformerMixin, BaseEstimator):
    """Coordinates in which the dot product is the kernel, exactly so for the training points."""

    def fit(self, X, y=None):
        values, vectors = np.linalg.eigh(kernel(X, X))
        kept = values > 1e-14 * values.max()
        self.points_, self.basis_ = X, vectors[:, kept] / np.sqrt(values[kept])
        return self

    def transform(self, X):
        return kernel(X, self.points_) @ self.basis_'''

_CLASSIFIER = '''class KernelClassifier(ClassifierMixin, BaseEstimator):
    """A linear classifier on `features`. Its decision value times `unit` is SVM Lab's f."""

    def __init__(self, features, linear, unit=1.0, class_weight=None):
        self.features, self.linear, self.unit, self.class_weight = features, linear, unit, class_weight

    def fit(self, X, y, sample_weight=None):
        self.classes_, self.features_ = np.unique(y), clone(self.features).fit(X)
        if self.class_weight:
            sample_weight = np.array([self.class_weight[label] for label in y.tolist()])
        self.linear_ = clone(self.linear).fit(self.features_.transform(X), y, sample_weight=sample_weight)
        return self

    def decision_function(self, X):
        return self.unit * self.linear_.decision_function(self.features_.transform(X))

    def predict(self, X):
        return self.classes_[(self.decision_function(X) >= 0).astype(int)]'''

_EXPONENTIAL = '''class ExponentialLoss(BaseEstimator):
    """scikit-learn has no such estimator, so scipy minimises 1/2 |w|^2 + C sum(exp(-y f))."""

    def __init__(self, C, fit_intercept):
        self.C, self.fit_intercept = C, fit_intercept

    def fit(self, X, y, sample_weight=None):
        from scipy.optimize import minimize

        signs, cost = np.where(y == np.unique(y)[1], 1, -1), self.C * (1 if sample_weight is None else sample_weight)
        rows = signs[:, None] * np.column_stack([X, np.full(len(X), float(self.fit_intercept))])
        penalised = np.append(np.ones(X.shape[1]), float(not self.fit_intercept))

        def objective(v):
            losses = cost * np.exp(-rows @ v)
            return penalised @ v**2 / 2 + losses.sum(), penalised * v - losses @ rows

        def hessian(v):
            return np.diag(penalised) + rows.T * (cost * np.exp(-rows @ v)) @ rows

        start = np.zeros(rows.shape[1])
        v = minimize(objective, start, jac=True, hess=hessian, method="trust-exact", options={"gtol": 1e-8}).x
        self.coef_, self.intercept_ = v[:-1], v[-1]
        return self

    def decision_function(self, X):
        return X @ self.coef_ + self.intercept_'''

_SQUARED_HINGE = '''class SquaredHingeSVC(ClassifierMixin, BaseEstimator):
    """The squared hinge is the hard margin on K + I / (2C). LinearSVC would penalise the bias too."""

    def __init__(self, C, class_weight=None):
        self.C, self.class_weight = C, class_weight

    def fit(self, X, y, sample_weight=1.0):
        if self.class_weight:
            sample_weight = np.array([self.class_weight[label] for label in y.tolist()])
        gram = kernel(X, X) + np.eye(len(X)) / (2 * self.C * sample_weight)
        self.svc_ = SVC(kernel="precomputed", C=1e30, tol=1e-6, max_iter=10_000_000).fit(gram, y)
        self.classes_, self.support_vectors_ = self.svc_.classes_, X[self.svc_.support_]
        return self

    def decision_function(self, X):
        return kernel(X, self.support_vectors_) @ self.svc_.dual_coef_[0] + self.svc_.intercept_[0]

    def predict(self, X):
        return self.classes_[(self.decision_function(X) >= 0).astype(int)]'''

_INTERCEPT_SCALING = 100.0


@dataclass(kw_only=True)
class EstimatorCode:
    """A call that makes the estimator, and what the script needs before it."""

    name: str
    arguments: list[str]
    imports: list[tuple[str, str]]  # of scikit-learn: (module, name)
    definitions: list[str] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)
    unit: float = 1.0  # its decision value times this is f
    weight_argument: str = "sample_weight"  # of its `fit`

    def call(self, *more: str) -> str:
        return f"{self.name}({', '.join([*self.arguments, *more])})"


def _linear(model: Model, name: str, *arguments: str, module: str = "linear_model") -> EstimatorCode:
    return EstimatorCode(
        name=name,
        arguments=[*arguments, f"fit_intercept={model.settings.fit_intercept}"],
        imports=[(module, name)],
    )


def _on_features(model: Model, linear: EstimatorCode, unit: float = 1.0, bare: bool = True) -> EstimatorCode:
    """`linear` under the model's kernel. With `bare`, it can stand alone where the kernel is linear."""
    if model.weights is not None and bare:
        return replace(linear, unit=unit)
    imports, definitions = [*linear.imports, ("base", "BaseEstimator")], list(linear.definitions)
    if model.weights is None:
        features = "KernelFeatures()"
        imports.append(("base", "TransformerMixin"))
        definitions += [kernel_source(model.kernel), _FEATURES]
    else:
        features = "FunctionTransformer()"
        imports.append(("preprocessing", "FunctionTransformer"))
    if model.task.is_regression:
        return EstimatorCode(
            name="make_pipeline",
            arguments=[features, linear.call()],
            imports=[*imports, ("pipeline", "make_pipeline")],
            definitions=definitions,
            weight_argument=f"{linear.name.lower()}__sample_weight",
        )
    imports += [("base", "ClassifierMixin"), ("base", "clone")]
    arguments = [features, linear.call()]
    if unit != 1:
        arguments.append(f"unit={unit}")
    return EstimatorCode(
        name="KernelClassifier",
        arguments=arguments,
        imports=imports,
        definitions=[*definitions, _CLASSIFIER],
        caveats=linear.caveats,
    )


def _squared_hinge(fit: Fit) -> EstimatorCode:
    model, cost = fit.model, f"C={fit.model.settings.C!r}"
    if model.settings.fit_intercept and (model.weights is None or len(fit.sample.y) <= limits.GRAM_POINTS):
        return EstimatorCode(
            name="SquaredHingeSVC",
            arguments=[cost],
            imports=[("base", "BaseEstimator"), ("base", "ClassifierMixin"), ("svm", "SVC")],
            definitions=[kernel_source(model.kernel), _SQUARED_HINGE],
        )
    linear = _linear(model, "LinearSVC", cost, 'loss="squared_hinge"', "dual=False", "tol=1e-10", module="svm")
    if model.settings.fit_intercept:
        linear.arguments.append(f"intercept_scaling={_INTERCEPT_SCALING}")
        linear.caveats.append("LinearSVC penalises the bias too, though intercept_scaling makes that penalty small.")
    return _on_features(model, linear)


def _squared(fit: Fit) -> EstimatorCode:
    model = fit.model
    alpha = f"alpha={1 / (2 * model.settings.C)!r}"
    if model.task.is_regression and model.weights is None and not model.settings.fit_intercept:
        arguments = [alpha, "kernel=lambda a, b: kernel(a[None], b[None]).item()"]
        return EstimatorCode(
            name="KernelRidge",
            arguments=arguments,
            imports=[("kernel_ridge", "KernelRidge")],
            definitions=[kernel_source(model.kernel)],
        )
    return _on_features(model, _linear(model, "RidgeClassifier" if model.task.is_classification else "Ridge", alpha))


def _deviance(fit: Fit) -> EstimatorCode:
    """Its w is twice ours, so its C is four times ours."""
    model = fit.model
    arguments = f"C={4 * model.settings.C!r}", 'solver="newton-cholesky"', "tol=1e-10", "max_iter=1000"
    linear = _linear(model, "LogisticRegression", *arguments)
    linear.definitions.append("# LogisticRegression's decision value is the log odds, which is twice SVM Lab's f.")
    return _on_features(model, linear, 0.5, bare=len(model.classes) == 2)


def _exponential(fit: Fit) -> EstimatorCode:
    model = fit.model
    arguments = [f"C={model.settings.C!r}", f"fit_intercept={model.settings.fit_intercept}"]
    return _on_features(
        model,
        EstimatorCode(name="ExponentialLoss", arguments=arguments, imports=[], definitions=[_EXPONENTIAL]),
        bare=False,
    )


def _perceptron(fit: Fit) -> EstimatorCode:
    model = fit.model
    linear = _linear(model, "Perceptron", "tol=None", "random_state=0")
    linear.caveats.append(
        "scikit-learn's perceptron visits the points in another order, moves the bias by another step, and keeps its "
        "last function and not its best. It finds another boundary."
    )
    return _on_features(model, linear)


ESTIMATORS: dict[SklearnForm, Callable[[Fit], EstimatorCode]] = {
    SklearnForm.SQUARED_HINGE: _squared_hinge,
    SklearnForm.PERCEPTRON: _perceptron,
    SklearnForm.LOGISTIC: _deviance,
    SklearnForm.EXPONENTIAL: _exponential,
    SklearnForm.RIDGE: _squared,
}
