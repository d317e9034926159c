"""The result of a lab whose text options cannot be parsed."""

from dataclasses import dataclass
from typing import Any

from ...base.errors import SvmLabError
from ...scene.readout import Reading
from ..lab import LabResult


@dataclass(frozen=True, kw_only=True)
class InvalidTextResult(LabResult):
    """A text option that cannot be used. It is a result, not an error, so that the lab stays open to correct it."""

    text: str
    rest: LabResult | None = None  # what can be shown without that text

    def numbers(self) -> dict[str, Any]:
        raise SvmLabError(self.text)

    def readings(self) -> list[Reading]:
        return []
