"""Scaling as a range file for `svm-scale -r`, which maps each feature's [min, max] to [lower, upper]."""

import numpy as np

from ....errors import SvmLabError
from ....scaling import Scaling
from .layout import digits

# Far from zero, offset ± spread is rounded coarsely. A wider range states the same map with more digits.
_REACHES = (1.0, 2.0**10, 2.0**20)


def range_file(scaling: Scaling) -> bytes:
    offset, spread = scaling.offset, scaling.spread
    errors = {}
    for reach in _REACHES:
        low, high = offset - reach * spread, offset + reach * spread
        stretch, shift = (high - low) / (2 * reach * spread) - 1, ((low + high) / 2 - offset) / spread
        errors[reach] = float((np.abs(stretch) + np.abs(shift)).max())
    reach = min(_REACHES, key=lambda reach: max(errors[reach], 1e-11))
    if not errors[reach] < 1e-6:
        raise SvmLabError(
            "An svm-scale range file cannot hold this scaling: a feature is too far from zero for its spread. "
            "Export to .json, .onnx or .py instead."
        )
    limits = zip(offset - reach * spread, offset + reach * spread, strict=True)
    rows = "".join(f"{j} {digits(low)} {digits(high)}\n" for j, (low, high) in enumerate(limits, 1))
    return f"x\n{digits(-reach)} {digits(reach)}\n{rows}".encode()


def read_range(content: bytes) -> Scaling:
    """The scaling that `range_file` wrote. Raises ValueError for anything else."""
    numbers = np.array([float(word) for word in content.split()[1:]])
    if len(numbers) < 5 or len(numbers) % 3 != 2 or not np.isfinite(numbers).all() or numbers[1] <= 0:
        raise ValueError("its range file is incomplete")
    _, low, high = numbers[2:].reshape(-1, 3).T
    if (low == high).any():
        raise ValueError("a range is empty")
    return Scaling((low + high) / 2, (high - low) / (2 * numbers[1]))
