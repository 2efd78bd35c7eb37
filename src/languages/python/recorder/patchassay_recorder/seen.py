"""What a step gave, and what a changed function got. Nothing here runs an object's own code."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import islice
from typing import Any

from .job import LIMITS
from .names import own_attributes
from .values import LARGEST_INTEGER, SEQUENCES

MOST_RESULT_CHARACTERS = 10_000
LONGEST_TEXT = 2000
MOST_ITEMS = 50
DEEPEST_TEXT = 4


def text_of(value: Any, longest: int) -> str | None:
    if issubclass(type(value), str):
        return str.__getitem__(value, slice(longest))
    return value[:longest].decode("latin-1") if type(value) in (bytes, bytearray) else None


def as_result(result: object) -> dict[str, Any]:
    """A step's `result`, as a probe's would be shown. Empty if it is large, or no plain data."""
    room = MOST_RESULT_CHARACTERS

    def convert(value: Any, depth: int) -> Any:
        nonlocal room
        kind, text = type(value), text_of(value, MOST_RESULT_CHARACTERS)
        room -= len(text or "") + 8
        if room < 0 or depth >= LIMITS["depth"]:
            raise ValueError
        if text is not None or value is None:
            return text
        if kind is bool or (kind in (int, float) and abs(value) < LARGEST_INTEGER and math.isfinite(value)):
            return value
        if kind in (list, tuple) and len(value) <= LIMITS["items"]:
            return [convert(each, depth + 1) for each in value]
        if kind is dict and len(value) <= LIMITS["items"]:
            return {str(convert(key, depth + 1)): convert(each, depth + 1) for key, each in value.items()}
        raise ValueError

    try:
        return {"result": convert(result, 1)}
    except ValueError:
        return {}


def texts_in(value: Any, depth: int = 0) -> Iterator[str]:
    kind, text = type(value), text_of(value, LONGEST_TEXT)
    if text:
        yield text
    elif depth < DEEPEST_TEXT and issubclass(kind, (dict, *SEQUENCES)):
        base: Any = next(each for each in (dict, *SEQUENCES) if issubclass(kind, each))
        items = dict.items(value) if base is dict else base.__iter__(value)
        for item in list(islice(items, MOST_ITEMS)):
            for part in item if base is dict else [item]:
                yield from texts_in(part, depth + 1)


def state_of(value: Any) -> list[int]:
    """Differs after most changes to an object."""
    parts = [value, *own_attributes(value).values()]
    return [*map(id, parts), *(len(each) for each in parts if type(each) in (dict, list, set))]
