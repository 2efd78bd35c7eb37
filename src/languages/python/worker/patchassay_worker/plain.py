"""Results and errors as JSON."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from typing import Any

MOST_CHARACTERS = 2**20
DEEPEST = 100
LONGEST_ERROR = 500
# Larger integers lose digits in the verifier's JSON.
LARGEST_INTEGER = 2**53


def describe_error(error: BaseException) -> str:
    try:
        return f"{type(error).__name__}: {error}"[:LONGEST_ERROR]
    except Exception:
        return type(error).__name__


def plain(result: Any) -> Any:
    """Raises OverflowError past the size limit."""
    room = MOST_CHARACTERS

    def convert(value: Any, parents: tuple[int, ...]) -> Any:
        nonlocal room
        room -= len(value) + 2 if isinstance(value, str) else 8
        if room < 0:
            raise OverflowError("The result is larger than 1 MiB.")
        if value is None or isinstance(value, (str, bool)):
            return value
        if isinstance(value, int):
            return value if abs(value) < LARGEST_INTEGER else hex(value)
        if isinstance(value, float):
            return value if math.isfinite(value) else str(value)
        if isinstance(value, (bytes, bytearray)):
            return convert(value.decode("latin-1"), parents)
        if len(parents) >= DEEPEST or id(value) in parents:
            return "[nested]"
        parents += (id(value),)
        if isinstance(value, Mapping):
            return {str(key): convert(item, parents) for key, item in value.items()}
        if isinstance(value, (set, frozenset)):
            return sorted((convert(item, parents) for item in value), key=repr)
        if isinstance(value, (list, tuple, Iterator)):
            return [convert(item, parents) for item in value]
        # The default text of an object is its address, which differs in every run.
        has_text = any({"__str__", "__repr__"} & vars(kind).keys() for kind in type(value).__mro__[:-1])
        return convert(str(value) if has_text else getattr(value, "__dict__", type(value).__name__), parents)

    return convert(result, ())
