"""A lab's numbers as CSV: a column for each series, named by its keys in the JSON."""

from collections.abc import Iterator, Mapping
from itertools import zip_longest
from typing import Any

from ..base.files import PathLike, write_atomically
from .points import csv_text


def write_numbers(path: PathLike, numbers: Mapping[str, Any]) -> None:
    """`numbers` holds Python's own types. A single number is a column of one row."""
    columns = list(_columns((), numbers))
    rows = [[name for name, _ in columns], *zip_longest(*(cells for _, cells in columns))]
    write_atomically(path, csv_text(rows).encode())


def _columns(keys: tuple[str, ...], value: Any) -> Iterator[tuple[str, list[Any]]]:
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from _columns((*keys, key), item)
    elif not isinstance(value, list):
        yield ".".join(keys), [value]
    elif _is_flat(value):
        yield ".".join(keys), value
    elif all(isinstance(item, list | Mapping) and _is_flat(_named(item).values()) for item in value):
        # Records, or the rows of a matrix: each stays a row.
        records = [_named(item) for item in value]
        for key in dict.fromkeys(key for record in records for key in record):
            yield ".".join((*keys, key)), [record.get(key) for record in records]
    else:
        yield from _columns(keys, _named(value))


def _is_flat(items: Any) -> bool:
    return not any(isinstance(item, list | Mapping) for item in items)


def _named(items: list[Any] | Mapping[str, Any]) -> Mapping[str, Any]:
    return items if isinstance(items, Mapping) else {str(index): item for index, item in enumerate(items)}
