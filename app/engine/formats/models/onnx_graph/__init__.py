"""ONNX, from plain tensor operators in double precision. The SVM operators of ai.onnx.ml keep only floats."""

from pathlib import Path

from ....base.files import write_atomically
from ....svm.model import Model
from .. import ModelFormat


def save(model: Model, path: Path) -> list[str]:
    from .network import build_network  # onnx is slow to import

    write_atomically(path, build_network(model).SerializeToString())
    return []


FORMAT = ModelFormat(name=".onnx", title="ONNX model", order=2, save=save)
