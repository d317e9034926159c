"""LIBSVM's model file, with side files for what it has no place for."""

from .. import ModelFormat
from .reader import load
from .writer import save

FORMAT = ModelFormat(name=".model", title="LIBSVM model", order=1, save=save, load=load, numbers_features=True)
