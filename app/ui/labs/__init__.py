"""The labs' views. A module with a `VIEW` draws the lab of the same name in `engine/theory`."""

from ...engine.registry import Registry
from .view import LabView

VIEWS: Registry[type[LabView]] = Registry("lab view", __name__, "VIEW")
