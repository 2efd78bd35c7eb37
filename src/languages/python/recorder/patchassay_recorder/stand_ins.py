"""Each stands in for a known object during one operation of a test, which it records. None is ever stored."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from sys import _getframe
from types import FrameType
from typing import Any

from .outcome import MOST_ITEMS, item_of, track
from .session import session
from .steps import Made
from .taking import Taking, start_await, start_step, take_call

MOST_KEPT_ITEMS = 201
END = object()


def held_by(stand_in: object) -> Any:
    return object.__getattribute__(stand_in, "value")


def by_name(action: str, operation: Callable[..., Any]) -> Any:
    def take(stand_in: object, name: str, *args: object) -> Any:
        frame, value = _getframe(1), held_by(stand_in)
        return start_step(frame, action, value, name, args).run(frame, partial(operation, value, name, *args))

    return take


def by_member(member: str, operation: Callable[..., Any]) -> Any:
    def take(stand_in: object, *args: object) -> Any:
        frame, value = _getframe(1), held_by(stand_in)
        return start_step(frame, "call", value, member, args).run(frame, partial(operation, value, *args))

    return take


def by_function(function: Callable[..., Any]) -> Any:
    return lambda stand_in, other: take_call(_getframe(1), function, (held_by(stand_in), other), {})


class Subject:
    """For an attribute, an item or an operator."""

    __slots__ = ("value",)

    def __init__(self, value: object) -> None:
        object.__setattr__(self, "value", value)

    __getattribute__ = by_name("get", getattr)
    __setattr__ = by_name("set", setattr)
    __delattr__ = by_function(delattr)
    __getitem__ = by_member("__getitem__", operator.getitem)
    __setitem__ = by_member("__setitem__", operator.setitem)
    __delitem__ = by_member("__delitem__", operator.delitem)
    __contains__ = by_member("__contains__", operator.contains)
    __add__ = by_function(operator.add)
    __truediv__ = by_function(operator.truediv)
    __mod__ = by_function(operator.mod)


async def take_await(taking: Taking, awaitable: Any) -> Any:
    with taking:
        result = await awaitable
    taking.gave(result)
    return result


class Context:
    """For `with` and `async with`."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def take(self, frame: FrameType, member: str, *args: object) -> Any:
        call = partial(getattr(type(self.value), member), self.value, *args)
        # A probe has no error to hand over.
        if (args and args[0] is not None) or not session.is_open(frame):
            return call()
        return start_step(frame, "call", self.value, member, args).run(frame, call)

    def take_async(self, frame: FrameType, member: str, *args: object) -> Any:
        awaitable = self.take(frame, member, *args)
        return take_await(start_await(frame, awaitable), awaitable)

    def __enter__(self) -> Any:
        return self.take(_getframe(1), "__enter__")

    def __exit__(self, *error: object) -> Any:
        return self.take(_getframe(1), "__exit__", *error)

    def __aenter__(self) -> Any:
        return self.take_async(_getframe(1), "__aenter__")

    def __aexit__(self, *error: object) -> Any:
        return self.take_async(_getframe(1), "__aexit__", *error)


def take_loop(frame: FrameType, iterable: Any) -> Iterator[Any]:
    """A loop is the step `list(iterable)`, if it runs to the end. One that is left may have none."""
    taking = start_step(frame, "construct", list, None, [iterable])
    with taking:
        iterator = iter(iterable)

    def items() -> Iterator[Any]:
        kept: list[object] = []
        while True:
            with taking:
                item = next(iterator, END)
            if item is END:
                return taking.gave(kept)
            if taking.effects and len(kept) < MOST_ITEMS:
                with suppress(Exception):
                    track(item, item_of(Made(taking.effects.step), len(kept)))
            if len(kept) < MOST_KEPT_ITEMS:
                # Only plain data is kept, so that no object lives longer.
                kept.append(item if type(item) in (str, bytes, int, float, tuple, dict) else END)
            yield item

    return items()
