"""Reads LIBSVM's model file: our own exports, and what `svm-train` writes."""

import math
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from ....base import limits
from ....base.arrays import Floats, Ints, Label
from ....base.errors import SvmLabError
from ....base.files import read_bytes
from ....base.wording import quote
from ....data.encoding import Feature, check_features, libsvm_indices
from ....data.scaling import Scaling
from ....data.table import DEFAULT_TARGET, default_name
from ....kernels import KERNELS
from ....svm.model import Model
from ....svm.multiclass import code_matrix
from ....svm.settings import Settings
from ....svm.setup import kernel_of
from . import sidecars
from .layout import KERNEL_TYPES, SVM_TYPES, classifiers_by_class, shifted
from .parser import Entries, Parser
from .ranges import read_range


@dataclass(frozen=True, kw_only=True)
class _Expansions:
    """The decision functions in the file, in our order and with our signs."""

    entries: Entries
    coef: Floats
    bias: Floats
    code: Ints
    classes: tuple[Label, ...] = ()
    support_classes: Ints | None = None
    tie_order: Ints | None = None
    sigmoids: Floats | None = None


def load(path: Path) -> Model:
    content = read_bytes(path)
    try:
        with np.errstate(all="ignore"):
            return _model(Parser(content), sidecars.read_needed(path, content), sidecars.read_info(path, content))
    except SvmLabError as error:
        raise SvmLabError(f"Cannot load {path.name}. {error}") from error
    except (ValueError, msgspec.MsgspecError) as error:
        raise SvmLabError(f"{path.name} is damaged, or is not a LIBSVM model: {error}.") from error


def _model(parser: Parser, needed: dict[str, bytes], info: sidecars.Info | None) -> Model:
    settings = _settings(parser, info.settings.checked() if info else Settings(gamma=1.0))
    expansions = _classifier(parser, needed.get("labels")) if settings.task.is_classification else _function(parser)
    settings = settings.changed(probability=expansions.sigmoids is not None)
    span, ranges = read_range(needed["range"]) if "range" in needed else (expansions.entries.span, None)
    if info:
        features = info.features
        check_features(features)
    else:
        features = [
            Feature(name=default_name(j - span[0]), index=j, file_indices=(span[0], span[-1])) for j in ranges or span
        ]
    indices = libsvm_indices(features)
    width = len(indices)
    if ranges is None:
        scaling = Scaling(np.zeros(width), np.ones(width))
    elif sorted(indices) == list(ranges):
        scaling = Scaling(np.array([ranges[j][0] for j in indices]), np.array([ranges[j][1] for j in indices]))
    else:
        raise ValueError("its side files have another number of features")
    centres = expansions.entries.vectors(indices)
    vectors = centres * scaling.spread + scaling.offset
    weights = expansions.coef @ centres if settings.has_linear_kernel else None
    if not np.isfinite(vectors).all() or (weights is not None and not np.isfinite(weights).all()):
        raise ValueError("its numbers overflow")
    model = Model(
        settings=settings,
        kernel=kernel_of(settings),
        features=tuple(features),
        target=info.target if info else DEFAULT_TARGET,
        classes=expansions.classes,
        scaling=scaling,
        origin=np.zeros(width),
        support=np.arange(len(vectors)),
        vectors=vectors,
        coef=expansions.coef,
        bias=expansions.bias,
        weights=weights,
        code=expansions.code,
        sigmoids=expansions.sigmoids,
        support_classes=expansions.support_classes,
        tie_order=expansions.tie_order,
        open_ended=info.open_ended if info else "range" not in needed,
    )
    return shifted(model, model.threshold)  # the file holds f - threshold


def _settings(parser: Parser, known: Settings) -> Settings:
    kind, kernel_type = parser.word("svm_type"), parser.word("kernel_type")
    if kernel_type == "precomputed":
        raise SvmLabError("Its kernel is precomputed, so it holds no points to predict from. Use svm-predict.")
    kernel = next((ours for ours, theirs in KERNEL_TYPES.items() if theirs == kernel_type), None)
    if kind not in SVM_TYPES or kernel is None:
        raise ValueError(f"LIBSVM has no type {quote(kernel_type if kind in SVM_TYPES else kind)}")
    parameters = {name: float(parser.numbers(name, 1)[0]) for name in KERNELS[kernel].parameter_names()}
    # The file does not hold nu, so without an info file a model with classes or a target stands for its equivalent.
    return known.changed(task=SVM_TYPES[kind][0], kernel=kernel, multiclass="ovo", **parameters)


def _count(parser: Parser, classifiers: int) -> int:
    count = parser.integers("total_sv", 1)[0]
    if count > limits.ROWS or count * classifiers > limits.CELLS:
        most = min(limits.ROWS, limits.CELLS // classifiers)
        raise SvmLabError(f"It has {count:,} support vectors, and the limit for its classes is {most:,}.")
    return count


def _function(parser: Parser) -> _Expansions:
    """The one function of a regression or a one-class model. Its sign is the same as ours."""
    if parser.integers("nr_class", 1) != [2]:
        raise ValueError("nr_class should be 2 for a model without classes")
    entries = parser.entries(_count(parser, 1), 1)
    return _Expansions(
        entries=entries,
        coef=entries.coef.T.copy(),
        bias=-parser.numbers("rho", 1),
        code=np.zeros((1, 0), dtype=np.int64),
    )


def _classifier(parser: Parser, label_map: bytes | None) -> _Expansions:
    """Sorts the classes, and turns each binary classifier to be positive for the larger of its two."""
    classes = parser.integers("nr_class", 1)[0]
    if not 2 <= classes <= limits.CLASSES:
        raise SvmLabError(f"Its nr_class is {classes:,}, and a model needs from 2 to {limits.CLASSES} classes.")
    pairs = math.comb(classes, 2)
    count = _count(parser, pairs)
    numbers, sizes = parser.integers("label", classes, -(2**31)), parser.integers("nr_sv", classes)
    if len(set(numbers)) < classes:
        raise ValueError("a label is repeated")
    if sum(sizes) != count:
        raise ValueError("nr_sv does not add up to total_sv")
    entries = parser.entries(count, classes - 1)

    code, order = code_matrix("ovo", classes), np.argsort(np.argsort(numbers))
    slots = classifiers_by_class(code[:, order])
    first, second = np.triu_indices(classes, 1)
    listed = np.argsort(slots[first, second - 1])  # where each of our classifiers stands in the header
    signs = np.sign(code @ np.argsort(order))
    coef = np.zeros((pairs, count))
    coef[np.repeat(slots, sizes, axis=0), np.arange(count)[:, None]] = entries.coef
    coef *= -signs[:, None]
    sigmoids = None
    if "probA" in parser.header or "probB" in parser.header:
        slopes, offsets = (parser.numbers(key, pairs)[listed] for key in ("probA", "probB"))
        sigmoids = np.column_stack([slopes, -signs * offsets])
    return _Expansions(
        entries=entries,
        coef=coef,
        bias=signs * parser.numbers("rho", pairs)[listed],
        code=code,
        classes=_classes(sorted(numbers), label_map),
        support_classes=np.repeat(order, sizes),
        tie_order=None if numbers == sorted(numbers) else order,
        sigmoids=sigmoids,
    )


def _classes(numbers: list[int], label_map: bytes | None) -> tuple[Label, ...]:
    if label_map is None:
        return tuple(numbers)
    labels = msgspec.json.decode(label_map, type=dict[int, Label])
    if sorted(labels) != numbers or len(set(labels.values())) < len(numbers):
        raise ValueError("its labels are not those of its label map")
    return tuple(labels[number] for number in numbers)
