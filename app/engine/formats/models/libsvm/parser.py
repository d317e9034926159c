"""The text of LIBSVM's model file as numbers. Whatever is malformed raises ValueError."""

import codecs
import io
import math
from array import array
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ....base import limits
from ....base.arrays import Floats, Ints
from ....base.errors import SvmLabError
from ....base.formatting import parse_plain_number
from ....base.wording import format_count, quote
from .layout import PARAMETER_KEYS

_KEYS = (
    "svm_type", "kernel_type", *PARAMETER_KEYS, "nr_class", "total_sv",
    "rho", "label", "probA", "probB", "prob_density_marks", "nr_sv",
)  # fmt: skip
_LINE_BYTES = 2**20  # more than a line with the most features, or with the most classes' pairs, can need


@dataclass(frozen=True, kw_only=True)
class Entries:
    """The support vectors' lines: their coefficients, and the values that they list."""

    coef: Floats
    rows: Ints
    indices: Ints
    values: Floats

    @property
    def span(self) -> range:
        """The indices up to the last one listed. svm-train also takes data whose indices count from 0."""
        first = int(self.indices.min(initial=1))
        return range(first, int(self.indices.max(initial=first)) + 1)

    def vectors(self, indices: Sequence[int]) -> Floats:
        """With a column for each of `indices`."""
        limits.check_shape(len(self.coef), len(indices))
        columns = np.full(max(*indices, self.span[-1]) + 1, -1)
        columns[indices] = np.arange(len(indices))
        if (columns[self.indices] < 0).any():
            raise ValueError("its side files have another number of features")
        vectors = np.zeros((len(self.coef), len(indices)))
        vectors[self.rows, columns[self.indices]] = self.values
        return vectors


class Parser:
    """Reads the header at once, and the vectors when asked, so that limits are checked in between."""

    def __init__(self, content: bytes) -> None:
        self._file, self._line = io.BytesIO(content.removeprefix(codecs.BOM_UTF8)), 0
        self.header: dict[str, list[str]] = {}
        while (words := self._next_words())[0] != "SV":
            if words[0] not in _KEYS or words[0] in self.header:
                raise ValueError(f"line {self._line} should not start with {quote(words[0])}")
            self.header[words[0]] = words[1:]
        if words[1:] and (words[1:3] != ["#", "needs"] or not words[3:]):
            raise ValueError(f"line {self._line} should be SV alone")

    def word(self, key: str) -> str:
        return self._words(key, 1)[0]

    def numbers(self, key: str, count: int) -> Floats:
        return np.array([_number(word, f"in {key}") for word in self._words(key, count)])

    def integers(self, key: str, count: int, low: int = 0) -> list[int]:
        numbers = self.numbers(key, count)
        if (numbers % 1).any() or numbers.min() < low or numbers.max() >= 2**31:
            raise ValueError(f"{key} is out of range, or not whole")
        return [int(number) for number in numbers]

    def entries(self, count: int, coefficients: int) -> Entries:
        coef, values, indices, lengths = array("d"), array("d"), array("q"), []
        widest = 0
        for _ in range(count):
            words = self._next_words()
            place, previous = f"on line {self._line}", -1
            if len(words) < coefficients:
                raise ValueError(f"there should be {format_count(coefficients, 'coefficient')} {place}")
            coef.extend(_number(word, place) for word in words[:coefficients])
            for word in words[coefficients:]:
                index, _colon, value = word.partition(":")
                if not index.isdecimal() or len(index) > 18 or int(index) <= previous:
                    raise ValueError(f"{quote(word)} {place} should be index:value, with rising indices")
                indices.append(previous := int(index))
                values.append(_number(value, place))
            lengths.append(len(words) - coefficients)
            if previous > widest:
                limits.check_shape(count, widest := previous)
        if self._file.read().strip():
            raise ValueError(f"it has more than the {format_count(count, 'support vector')} that total_sv declares")
        rows = np.repeat(np.arange(count), np.array(lengths, dtype=np.int64))
        return Entries(
            coef=np.array(coef).reshape(count, coefficients),
            rows=rows,
            indices=np.array(indices, dtype=np.int64),
            values=np.array(values),
        )

    def _words(self, key: str, count: int) -> list[str]:
        if len(self.header.get(key, ())) != count:
            raise ValueError(f"it should have a line {key} with {format_count(count, 'value')}")
        return self.header[key]

    def _next_words(self) -> list[str]:
        while True:
            line = self._file.readline(_LINE_BYTES)
            self._line += 1
            if len(line) == _LINE_BYTES:
                raise SvmLabError(f"Line {self._line} is too long for the limit of {limits.COLUMNS:,} features.")
            if not line.endswith(b"\n"):  # a number that was cut short would still read as one
                raise ValueError(f"it ends early, at line {self._line}")
            if words := line.decode("ascii", "replace").split():
                return words


def _number(word: str, place: str) -> float:
    number = parse_plain_number(word)
    if not math.isfinite(number):
        raise ValueError(f"{quote(word)} {place} should be a finite number")
    return number
