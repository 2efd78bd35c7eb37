"""Tells which step gave an object, while keeping few objects alive."""

from __future__ import annotations

import sys
import weakref

from .steps import Made

MOST_HELD = 1000

# By `id`.
known: dict[int, Made] = {}
watched: dict[int, weakref.ref[object]] = {}
# A list or a tuple allows no weak reference. It is held, so that no other object can get its `id`.
held: dict[int, object] = {}


def forget(key: int) -> None:
    known.pop(key, None)
    watched.pop(key, None)
    held.pop(key, None)


def remember(value: object, made: Made) -> None:
    key = id(value)
    known[key] = made
    try:
        watched[key] = weakref.ref(value, lambda _: forget(key))
    except TypeError:
        held[key] = value
        if len(held) > MOST_HELD:
            forget(next(iter(held)))


def release() -> None:
    """Lets go of what nothing else holds."""
    for key in list(held):
        # The two references are the table's and the argument.
        if sys.getrefcount(held.get(key)) <= 2:
            forget(key)
