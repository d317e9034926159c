"""LIBSVM's model file, with side files for what it has no place for."""

from ....data.readers.foreign import is_libsvm_model
from .. import ModelFormat
from .reader import load
from .writer import save

FORMAT = ModelFormat(
    name=".model",
    title="LIBSVM model",
    order=1,
    save=save,
    load=load,
    recognises=is_libsvm_model,
    numbers_features=True,
)
