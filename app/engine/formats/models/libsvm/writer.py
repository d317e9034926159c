"""Writes LIBSVM's model file.

LIBSVM's value for two classes is positive for the earlier one, and ours for the later, so a classifier changes
sign. The ties then agree: zero goes to the later class, and a tied vote to the earliest.

LIBSVM's threshold is always 0, so the file holds f - threshold.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec
import numpy as np

from ....base import limits
from ....base.arrays import Floats, Ints
from ....base.errors import SvmLabError
from ....base.formatting import format_exact
from ....base.versioned_json import digest, sidecar_path
from ....base.wording import quote
from ....data.encoding import encoded_names, libsvm_indices, unused_indices
from ....data.scaling import Scaling
from ....data.table import default_name
from ....kernels import NamedKernel
from ....svm.model import Model
from . import sidecars
from .layout import KERNEL_TYPES, PARAMETER_KEYS, SVM_TYPES, are_libsvm_labels, classifiers_by_class, digits, shifted
from .ranges import range_file

_MOST_LISTED = 8
_INSTEAD = "Export to .json, .onnx or .py instead"


def save(model: Model, path: Path) -> list[str]:
    header = _kernel_lines(model)
    model = shifted(model, -model.threshold)
    if len(model.classes) > 2 and model.settings.multiclass != "ovo":
        raise SvmLabError(
            f"A LIBSVM model combines classes one against one, and this one uses {model.settings.multiclass!r}. "
            f"{_INSTEAD}, or train with 'ovo'."
        )
    if model.breaks_ties:
        raise SvmLabError(
            f"LIBSVM gives a tied vote to the first class, so it cannot hold break_ties=True. {_INSTEAD}."
        )
    indices, unused = libsvm_indices(model.features), unused_indices(model.features) or []
    scaling = _scaling(model, indices)
    # Only a distance is changed by the columns that the model was not trained on.
    must_drop = bool(unused) and model.kernel.translation_invariant
    needed = {"range": range_file(scaling, indices, unused)} if must_drop or not scaling.is_identity else {}
    if model.weights is None:
        vectors, coef, bias = scaling.apply(model.vectors), model.coef, model.bias
    else:
        # Summing far-off support vectors would cancel the digits that w still has.
        origin = model.origin + (model.scaling.offset - scaling.offset) / scaling.spread
        vectors, coef, bias = model.weights, np.eye(len(model.code)), model.bias - model.weights @ origin
    vectors, indices = vectors[:, np.argsort(indices)], sorted(indices)

    if model.task.is_classification:
        if are_libsvm_labels(model.labels):
            numbers = [int(label) for label in model.labels]
        else:
            numbers = list(range(len(model.classes)))
            needed["labels"] = _json(dict(enumerate(model.classes)))
        lines, rows = _classifier(model, numbers, vectors, indices, coef, bias)
    else:
        lines = ["nr_class 2", f"total_sv {len(vectors)}", _line("rho", -bias)]
        rows = _rows(coef.T, vectors, indices)
    kind = next(name for name, form in SVM_TYPES.items() if form == (model.task, model.settings.uses_nu))
    content = "\n".join([f"svm_type {kind}", *header, *lines, "SV" + sidecars.mark(needed), *rows, ""]).encode()
    if len(content) > limits.FILE_BYTES:
        raise SvmLabError(
            f"The file would pass the limit of {limits.FILE_BYTES >> 20} MB, and not open again. Export to .onnx."
        )
    info = sidecars.Info(
        format="svmlab-model-info",
        version=model.settings.format_version,
        model=digest(content),
        settings=model.settings.for_storage(),
        features=list(model.features),
        target=model.target,
        open_ended=model.open_ended,
    )
    sidecars.write_all(path, content, needed | {"info": _json(info)})
    return _usage_notes(model, path, "range" in needed)


def _usage_notes(model: Model, path: Path, has_range: bool) -> list[str]:
    """svm-predict accepts data with other indices, or without the scaling, and is then wrong in silence."""
    notes, span = [], model.features[0].file_indices
    pairs = sorted(zip(libsvm_indices(model.features), encoded_names(model.features), strict=True))
    if any(name != default_name(index - (span[0] if span else 1)) for index, name in pairs):
        listed = ", ".join(f"{index} for {quote(name)}" for index, name in pairs[:_MOST_LISTED])
        if len(pairs) > _MOST_LISTED:
            listed += f", and so on up to {pairs[-1][0]} for {quote(pairs[-1][1])}"
        notes.append(f"The model's feature indices are {listed}.")
    if model.threshold:
        threshold = format_exact(model.threshold)
        notes.append(f"The threshold {threshold} is part of rho, so LIBSVM's decision values are shifted by it.")
        if model.sigmoids is not None:
            notes.append("With -b 1, svm-predict ignores the threshold and predicts the most probable class.")
    if has_range:
        notes.append(f"Before svm-predict, pass the data through svm-scale -r {sidecar_path(path, 'range').name}.")
    return notes


def _scaling(model: Model, indices: list[int]) -> Scaling:
    """svm-scale leaves index 0 at zero on a line that omits it, so the scaling of that index must not shift it."""
    offset = np.where(np.equal(indices, 0), 0.0, model.scaling.offset)
    can_shift = model.weights is not None or model.kernel.translation_invariant
    if not can_shift and (offset != model.scaling.offset).any():
        raise SvmLabError(
            "svm-scale cannot centre the feature at index 0, as this scaled model's kernel needs. "
            f"{_INSTEAD}, or train on a file whose indices start at 1."
        )
    return Scaling(offset, model.scaling.spread)


def _kernel_lines(model: Model) -> list[str]:
    kernel = model.kernel
    if not isinstance(kernel, NamedKernel) or kernel.libsvm_type is None:
        raise SvmLabError(f"LIBSVM has only the kernels {', '.join(KERNEL_TYPES)}, not {kernel.text()}. {_INSTEAD}.")
    lines = [_line(name, [kernel.arguments[name]]) for name in PARAMETER_KEYS if name in kernel.arguments]
    return [f"kernel_type {kernel.libsvm_type}", *lines]


def _classifier(
    model: Model, numbers: list[int], vectors: Floats, indices: list[int], coef: Floats, bias: Floats
) -> tuple[list[str], list[str]]:
    """The header from nr_class on, and the vectors' lines."""
    order, signs, code = model.voting_order
    slots = classifiers_by_class(code)
    first, second = np.triu_indices(len(order), 1)
    pairs = slots[first, second - 1]  # the classifiers in LIBSVM's order
    groups = _by_class(-signs[:, None] * coef, code, slots, vectors, indices)
    lines = [
        f"nr_class {len(order)}",
        f"total_sv {sum(map(len, groups))}",
        _line("rho", (signs * bias)[pairs]),
        _line("label", [numbers[index] for index in order]),
    ]
    if model.sigmoids is not None:
        lines += [_line("probA", model.sigmoids[pairs, 0]), _line("probB", (-signs * model.sigmoids[:, 1])[pairs])]
    return [*lines, _line("nr_sv", map(len, groups))], [row for group in groups for row in group]


def _by_class(coef: Floats, code: Ints, slots: Ints, vectors: Floats, indices: list[int]) -> list[list[str]]:
    """List each vector under a class whose classifiers are all that use it, or failing that under several.

    `coef` is used up. Where either of two classes would do, the sign of a dual coefficient tells the right one.
    """
    groups: list[list[str]] = [[] for _ in slots]
    while (left := np.flatnonzero(coef.any(axis=0))).size:
        signs = [np.sign(coef[np.ix_(classifiers, left)]) for classifiers in slots]
        fits = [4 * len(slots) * np.abs(s).sum(axis=0) - code[slots[c], c] @ s for c, s in enumerate(signs)]
        homes = np.argmax(fits, axis=0)
        for home, classifiers in enumerate(slots):
            chosen = left[homes == home]
            groups[home] += _rows(coef[np.ix_(classifiers, chosen)].T, vectors[chosen], indices)
            coef[np.ix_(classifiers, chosen)] = 0.0
    return groups


def _rows(coef: Floats, vectors: Floats, indices: Sequence[int]) -> list[str]:
    """Zeros are left out, but for those at index 0 and at the last, which tell a reader what the features are."""
    ends = (0, indices[-1])
    return [
        " ".join(
            [
                *map(digits, weights),
                *(f"{j}:{digits(x)}" for j, x in zip(indices, row.tolist(), strict=True) if x or j in ends),
            ]
        )
        for weights, row in zip(coef.tolist(), vectors, strict=True)
    ]


def _line(key: str, values: Iterable[float]) -> str:
    return " ".join([key, *map(digits, values)])


def _json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=1) + b"\n"
