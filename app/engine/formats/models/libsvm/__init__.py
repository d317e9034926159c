"""LIBSVM's model file, with side files for what it has no place for."""

from .. import ModelFormat
from .reader import load
from .writer import save

FORMAT = ModelFormat(".model", "LIBSVM model", 1, save, load)
