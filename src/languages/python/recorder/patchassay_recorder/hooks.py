"""What rewritten code calls. Each hook hands back what it was given, or something that acts the same."""

from __future__ import annotations

from contextlib import suppress
from functools import partial, update_wrapper
from sys import _getframe
from types import FrameType, FunctionType
from typing import Any

from .callees import Callee, classify
from .caller import call_from
from .names import own_attributes
from .objects import known
from .objects import release as release
from .session import MOST_REACHES, session
from .stand_ins import Context, Subject, take_await, take_loop
from .taking import start_await, take_call

CONTEXT_METHODS = (("__enter__", "__exit__"), ("__aenter__", "__aexit__"))


def begin(function: str, first: object = None) -> None:
    """A function starts whose name is that of a test, or of a part of one."""
    with suppress(Exception):
        if session.follow_pytest():
            return
        method = own_attributes(first).get("_testMethodName")
        if method and not function.endswith("earDown"):
            name = f"{type(first).__module__}.{type(first).__qualname__} > {method}"
            if name != session.name:
                session.begin(name)
        elif not function.startswith("test"):
            session.begin(None)
        elif " > " not in (session.name or "") and not session.running:
            session.begin(function)


def reach(file: str, name: str, *args: object) -> None:
    """A changed function starts."""
    if session.running:
        try:
            step = session.running[-1]
            step.reach_count += 1
            if step.reach_count <= MOST_REACHES or (file, name) not in step.reached:
                session.reach(step, (file, name), args)
        except Exception:
            pass


def subject(value: Any) -> Any:
    return Subject(value) if id(value) in known and session.is_open(_getframe(1)) else value


def iterated(value: Any) -> Any:
    if (
        id(value) not in known
        or type(value) in (list, tuple, dict, set)
        or not hasattr(type(value), "__iter__")
    ):
        return value
    return take_loop(_getframe(1), value) if session.is_open(_getframe(1)) else value


def entered(value: Any) -> Any:
    if id(value) in known:
        for methods in CONTEXT_METHODS:
            if all(hasattr(type(value), name) for name in methods):
                return Context(value) if session.is_open(_getframe(1)) else value
    return value


def awaited(value: Any) -> Any:
    if id(value) in known and session.is_open(_getframe(1)):
        return take_await(start_await(_getframe(1), value), value)
    return value


def callee(function: Any) -> Any:
    if not session.is_open(_getframe(1)):
        return function
    try:
        kind = classify(function)
    except Exception:
        return function
    if kind is Callee.COLLECTOR:
        release()
    return function if kind in (Callee.IGNORED, Callee.COLLECTOR) else partial(call, kind, function)


def call(kind: Callee, function: Any, /, *args: Any, **keywords: Any) -> Any:
    __tracebackhide__ = True
    frame = _getframe(1)
    if kind is Callee.RECORDED or (kind is Callee.CONSUMER and any(id(each) in known for each in args)):
        return take_call(frame, function, args, keywords)
    if kind is Callee.RUNNER and args and id(args[0]) in known:
        return start_await(frame, args[0]).run(frame, partial(function, *args, **keywords))
    if kind is Callee.EXPECTER:
        args = with_callable_recorded(frame, args)
    return call_from(frame, partial(function, *args, **keywords))


def with_callable_recorded(frame: FrameType, args: tuple[Any, ...]) -> tuple[Any, ...]:
    """The callable follows the error's class, and perhaps a pattern."""
    with suppress(Exception):
        index, function = next((at, each) for at, each in enumerate(args) if at and callable(each))
        if classify(function) in (Callee.RECORDED, Callee.CONSUMER):

            def recorded(*args: object, **keywords: object) -> Any:
                return take_call(frame, function, args, keywords)

            if type(function) is FunctionType:
                update_wrapper(recorded, function)
            return (*args[:index], recorded, *args[index + 1 :])
    return args
