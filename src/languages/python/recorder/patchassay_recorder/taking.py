"""Takes a step for the test, and records it. A failure to record is never the test's."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from types import CoroutineType, FrameType, MethodType
from typing import Any

from .callees import receiver_of
from .caller import call_from
from .objects import known
from .outcome import Effects, is_method, note_error
from .session import session
from .values import Capture


class Taking:
    """One step. It runs within `with`, and `gave` ends it."""

    def __init__(self, effects: Effects | None) -> None:
        self.effects = effects

    def __enter__(self) -> None:
        if self.effects:
            session.running.append(self.effects.step)

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        if not self.effects:
            return
        step = self.effects.step
        if error is not None:
            with suppress(Exception):
                note_error(step, error)
            session.add(step)
        if step in session.running:
            session.running.remove(step)

    def gave(self, result: object) -> None:
        if self.effects:
            with suppress(Exception):
                self.effects.note_result(result)
                is_unfinished = is_method(result) or type(result) is CoroutineType
                if self.effects.step.reached or not is_unfinished:
                    session.add(self.effects.step)

    def run(self, frame: FrameType, call: Callable[[], Any]) -> Any:
        __tracebackhide__ = True
        with self:
            result = call_from(frame, call)
        self.gave(result)
        return result


def start_step(
    frame: FrameType,
    action: str,
    target: object,
    member: str | None,
    args: Sequence[object] = (),
    keywords: Mapping[str, object] | None = None,
) -> Taking:
    with suppress(Exception):
        capture = Capture()
        lookup = known.get(id(target)) if member is None and is_method(target) else None
        if lookup and lookup.origin.use["action"] == "get":
            # To look a method up and to call it are one step.
            capture.uses.extend(lookup.origin.uses)
            owner, member = lookup.origin.use["target"], lookup.origin.use["member"]
            target = receiver_of(target)
        else:
            owner = capture.value(target)
        step = capture.step(action, owner, member, args, keywords or {})
        session.place(step, frame)
        return Taking(Effects(step, [target, *args, *(keywords or {}).values()]))
    return Taking(None)


def start_await(frame: FrameType, awaitable: object) -> Taking:
    """To await a coroutine is the rest of the step that gave it."""
    made = known.get(id(awaitable))
    if not made or type(awaitable) is not CoroutineType:
        return start_step(frame, "call", awaitable, "__await__")
    made.origin.use["isAwaited"] = True
    return Taking(Effects(made.origin, []))


def spelled(function: Any, args: tuple[object, ...]) -> tuple[object, str | None, tuple[object, ...]]:
    """A call's target, member and arguments."""
    receiver = receiver_of(function)
    if receiver is None or id(function) in known:
        return function, None, args
    name = getattr(function, "__name__", "")
    is_class = issubclass(type(receiver), type)
    if type(function) is not MethodType or is_class:
        return receiver, name, args
    owners = map(vars, type(receiver).__mro__)
    if next((each[name] for each in owners if name in each), None) is function.__func__:
        return receiver, name, args
    # Such as a method that `super` gave.
    return function.__func__, None, (receiver, *args)


def take_call(frame: FrameType, function: Any, args: tuple[object, ...], keywords: dict[str, object]) -> Any:
    __tracebackhide__ = True
    action = "construct" if issubclass(type(function), type) else "call"
    taking = start_step(frame, action, *spelled(function, args), keywords)
    return taking.run(frame, partial(function, *args, **keywords))
