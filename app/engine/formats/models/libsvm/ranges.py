"""Scaling as a range file for `svm-scale -r`, which maps each feature's [min, max] to [lower, upper]."""

from collections.abc import Sequence

import numpy as np

from ....base import limits
from ....base.errors import SvmLabError
from ....data.scaling import Scaling
from .layout import digits

# Far from zero, offset ± spread is rounded coarsely. A wider range states the same map with more digits.
_REACHES = (1.0, 2.0**10, 2.0**20)


def range_file(scaling: Scaling, indices: Sequence[int], unused: Sequence[int]) -> bytes:
    """`indices` are those of the scaling's columns. An empty range makes svm-scale drop each of the `unused`."""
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
    ranges = [
        *zip(indices, offset - reach * spread, offset + reach * spread, strict=True),
        *((j, 0, 0) for j in unused),
    ]
    rows = "".join(f"{j} {digits(low)} {digits(high)}\n" for j, low, high in sorted(ranges))
    return f"x\n{digits(-reach)} {digits(reach)}\n{rows}".encode()


def read_range(content: bytes) -> tuple[range, dict[int, tuple[float, float]]]:
    """The indices that `range_file` listed, and the offset and spread of those in use. Otherwise raises ValueError."""
    numbers = np.array([float(word) for word in content.split()[1:]])
    if len(numbers) < 5 or len(numbers) % 3 != 2 or not np.isfinite(numbers).all() or numbers[1] <= 0:
        raise ValueError("its range file is incomplete")
    rows = numbers[2:].reshape(-1, 3)
    limits.check_shape(1, len(rows))
    first = 0 if rows[0, 0] == 0 else 1
    span = range(first, first + len(rows))
    if not np.array_equal(rows[:, 0], span):
        raise ValueError("its range file skips an index")
    used = {int(j): ((low + high) / 2, (high - low) / (2 * numbers[1])) for j, low, high in rows if low != high}
    if not used:
        raise ValueError("every range is empty")
    return span, used
