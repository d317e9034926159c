"""A model that is kept to compare with later ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats
from ..base.formatting import format_number
from ..document.columns import cost_settings
from ..document.document import Document
from ..kernels.parser import free_parameters, sigma_of, uses_sigma
from ..runtime.work import Work
from ..solvers import SOLVERS
from ..svm.fit import Fit
from ..svm.model import Model
from ..svm.setting_parameters import KERNEL_PARAMETERS, PARAMETERS
from ..svm.settings import Settings
from .builder import SceneRequest, render_scene
from .field import Viewport
from .readout import Reading
from .score import Score

_ABSENT = "–"
_LONGEST_KERNEL = 24
_TITLE_PARAMETERS = [name for name, parameter in KERNEL_PARAMETERS.items() if parameter.in_legend]


class ComparisonRow(NamedTuple):
    """A setting or a reading, with its value in the pinned model and in the current one."""

    name: str
    pinned: str
    now: str
    help: str = ""


@dataclass(frozen=True, eq=False)
class PinnedModel:
    """A model with the document that it was trained on, and its readings."""

    document: Document
    model: Model
    readings: tuple[Reading, ...]
    score: Score | None = None  # on held-out rows, which some of the readings come from

    @property
    def title(self) -> str:
        """The kernel and the main settings, for a legend."""
        shown = settings_in_use(self.document)
        kernel = shown["Kernel"] if len(shown["Kernel"]) <= _LONGEST_KERNEL else "custom kernel"
        names = [PARAMETERS[name].title for name in ("C", "nu", *_TITLE_PARAMETERS, "epsilon")]
        values = [f"{name} = {shown[name]}" for name in names if name in shown]
        if self.model.threshold:
            values.append(f"threshold {format_number(self.model.threshold)}")
        return ", ".join([f"Pinned: {kernel}", *values])

    def fits(self, document: Document) -> bool:
        """Whether its line means anything on the axes of `document`."""
        return _plane(self.document) == _plane(document)

    def trace_boundary(self, view: Viewport) -> Work[Floats]:
        """Compute its decision boundary, or its regression curve."""
        fit = Fit(model=self.model, sample=self.document.sample, binary_fits=())
        scene = yield from render_scene(fit, SceneRequest(self.document, view))
        if scene.curves is not None:
            return np.column_stack([scene.curves.xs, scene.curves.f])
        assert scene.regions is not None
        return scene.regions.boundary

    def compare_with(self, document: Document, readings: Sequence[Reading]) -> list[ComparisonRow]:
        """The settings that both models use and that differ, and then every reading of either."""
        settings = _paired(settings_in_use(self.document), settings_in_use(document))
        # A score on other test rows must not stand beside this one.
        same_test = self.document.test is document.test and _source(self.document) == _source(document)
        scores = () if same_test or self.score is None else {reading.name for reading in self.score.readings}
        kept = [reading for reading in self.readings if reading.name not in scores]
        helps = {_shorten(reading).name: reading.help for reading in (*kept, *readings)}
        then, now = ({r.name: r.value for r in map(_shorten, each)} for each in (kept, readings))
        return [
            *(pair for pair in settings if pair.pinned != pair.now and _ABSENT not in (pair.pinned, pair.now)),
            *(pair._replace(help=helps[pair.name]) for pair in _paired(then, now)),
        ]


def _plane(document: Document) -> tuple[str, ...]:
    return document.settings.task, document.target_name, *(document.features[axis].name for axis in document.axes)


def _source(document: Document) -> tuple[str, float] | None:
    """The distribution that its test points are drawn from."""
    origin = document.origin
    return None if origin is None or document.test is not None else (origin.generator, origin.noise)


def _paired(then: dict[str, str], now: dict[str, str]) -> list[ComparisonRow]:
    return [ComparisonRow(name, then.get(name, _ABSENT), now.get(name, _ABSENT)) for name in then | now]


def _shorten(reading: Reading) -> Reading:
    return reading if reading.brief is None else Reading(*reading.brief, reading.help)


def settings_in_use(document: Document) -> dict[str, str]:
    """The title and the value of each setting that has an effect."""
    settings = document.settings
    costs = cost_settings(settings)
    names = ["kernel", *sorted(free_parameters(settings.kernel)), *costs, "loss", "solver", "fit_intercept", "scale"]
    if settings.task.is_classification:
        names.append("multiclass" if document.classes_present > 2 else "threshold")
    names += ["batch_size", "random_state"] if SOLVERS[settings.solver].online else ["tol"]
    shown = {PARAMETERS[name].title: _setting_text(settings, name) for name in (*names, "max_iter")}
    if uses_sigma(settings.kernel) and isinstance(settings.gamma, float):
        shown["σ"] = format_number(sigma_of(settings.gamma))
    if settings.task.is_classification:
        weights = settings.class_weight if isinstance(settings.class_weight, tuple) else ()
        shown["Class weights"] = " : ".join(format_number(weight, 3) for _, weight in weights) or "Equal"
    if document.loaded is None:
        shown["Points"] = f"{len(document):,}"
        shown["Weighted points"] = f"{0 if document.weights is None else np.count_nonzero(document.weights != 1):,}"
    elif not document.loaded.outcome.iterations:  # a LIBSVM file tells only the kernel
        known = {PARAMETERS[name].title for name in ("kernel", *free_parameters(settings.kernel))}
        shown = {title: text for title, text in shown.items() if title in known}
    return shown | {"Columns": f"{len(document.inputs):,}"}


def _setting_text(settings: Settings, name: str) -> str:
    value, parameter = settings.value_of(name), PARAMETERS[name]
    if name == "C" and settings.hard:
        return "∞"
    if value is None:
        return "Automatic"
    if name == "loss":
        return settings.loss_function.form(settings.task).full_title
    if parameter.kind == "choice":
        return parameter.choices[value]
    if parameter.kind == "switch":
        return "On" if value else "Off"
    return format_number(value) if isinstance(value, float) else str(value)
