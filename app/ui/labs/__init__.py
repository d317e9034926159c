"""The labs' views. A module with a `VIEW` draws the lab of the same name in `engine/labs`."""

from ...engine.base.registry import Registry
from ...engine.labs import GROUPS
from .view import LabView

VIEWS: Registry[type[LabView]] = Registry("lab view", __name__, "VIEW", [group.lower() for group in GROUPS])
