"""The labs' views. A module with a `VIEW` draws the lab of the same name in `engine/labs`."""

from ...engine.base.registry import Registry
from ...engine.labs.lab import GROUP_PACKAGES
from .view import LabView

VIEWS: Registry[type[LabView]] = Registry("lab view", __name__, "VIEW", GROUP_PACKAGES)
