"""Model files. A module with a `FORMAT` adds one to `save`, `train -o` and Export model."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ...base.errors import SvmLabError
from ...base.files import PathLike, read_bytes, read_start
from ...base.registry import Registry
from ...kernels.supplied import SuppliedKernel
from ...svm.model import Model


@dataclass(frozen=True, kw_only=True)
class ModelFormat:
    """A kind of model file. `save` raises SvmLabError for a model that the format cannot hold."""

    name: str  # the file's suffix
    title: str
    order: int
    save: Callable[[Model, Path], list[str]]  # returns notes on how to use the file
    load: Callable[[Path], Model] | None = None
    recognises: Callable[[bytes], bool] | None = None  # given the first bytes of a file
    numbers_features: bool = False  # it knows a feature by an index, and not by its name


MODEL_FORMATS: Registry[ModelFormat] = Registry("model format", __name__, "FORMAT")


def format_for(path: PathLike) -> ModelFormat:
    suffix = Path(path).suffix.lower()
    if suffix not in MODEL_FORMATS:
        raise SvmLabError(f"The suffix chooses the format, so end {Path(path).name} in {', '.join(MODEL_FORMATS)}.")
    return MODEL_FORMATS[suffix]


def save_model(model: Model, path: PathLike) -> list[str]:
    """Save in the format that the suffix names, and return notes on how to use the file."""
    chosen = format_for(path)
    if isinstance(model.kernel, SuppliedKernel):
        raise SvmLabError(
            f"No {chosen.name} file, nor any other model file, can hold this model's kernel, {model.kernel.text()}. "
            "Keep the estimator with pickle or joblib, or write the kernel as an expression, such as (1 + a·b)^2."
        )
    return chosen.save(model, Path(path))


def load_model(path: PathLike) -> Model:
    path = Path(path)
    chosen = _format_by_content(path) or MODEL_FORMATS.get(path.suffix.lower(), MODEL_FORMATS[".json"])
    if chosen.load is None:
        readable = " or ".join(name for name, entry in MODEL_FORMATS.items() if entry.load)
        raise SvmLabError(f"{path.name} is for other programs. SVM Lab loads models from {readable} files.")
    return chosen.load(path)


def is_model(path: Path) -> bool:
    """Whether a file is meant as a model. Data comes as .json too, so there the content decides."""
    suffix = path.suffix.lower()
    if suffix == ".json":  # a tool that sorts the keys moves the format's name far from the start
        return b'"svmlab-model"' in read_bytes(path) or _format_by_content(path) is not None
    return suffix in MODEL_FORMATS or _format_by_content(path) is not None


def _format_by_content(path: Path) -> ModelFormat | None:
    start = read_start(path)
    return next((entry for entry in MODEL_FORMATS.values() if entry.recognises and entry.recognises(start)), None)
