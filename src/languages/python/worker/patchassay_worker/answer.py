"""Calls a probe on one input, and says what it did."""

from __future__ import annotations

import signal
import traceback
from time import process_time
from typing import Any, NoReturn

from .load import Call
from .plain import describe_error, plain
from .watch import Watcher


MOST_FRAMES = 30


class Timeout(BaseException):
    """Not an Exception, so that probed code does not swallow it."""


def on_alarm(_signal: int, _frame: Any) -> NoReturn:
    raise Timeout


def trace_of(error: BaseException) -> str:
    """In the form of `faulthandler`, which prints the stack of a fatal signal."""
    frames = list(traceback.walk_tb(error.__traceback__))[: -MOST_FRAMES - 1 : -1]
    return "\n".join(
        f'  File "{at.f_code.co_filename}", line {line} in {at.f_code.co_name}' for at, line in frames
    )


def attempt(call: Call, value: Any, timeout_seconds: float, is_traced: bool) -> tuple[dict[str, Any], Any]:
    try:
        if timeout_seconds:
            signal.setitimer(signal.ITIMER_REAL, timeout_seconds)
        try:
            return {}, call(value)
        finally:
            if timeout_seconds:
                signal.setitimer(signal.ITIMER_REAL, 0)
    except Timeout:
        return {"died": "hang"}, None
    except BaseException as error:
        trace = {"trace": trace_of(error)} if is_traced else {}
        if isinstance(error, SystemExit):
            return {"died": "crash", "detail": f"it exited with {error.code}", **trace}, None
        return {"threw": describe_error(error), **trace}, None


def answer_for(
    call: Call, value: Any, timeout_seconds: float, watchers: dict[str, Watcher], is_traced: bool = False
) -> dict[str, Any]:
    for watcher in watchers.values():
        watcher.before()
    start = process_time()
    answer, result = attempt(call, value, timeout_seconds, is_traced)
    cpu_ms = (process_time() - start) * 1000
    for name, watcher in watchers.items():
        effect = watcher.after()
        if effect is not None:
            answer.setdefault("effects", {})[name] = effect
    if cpu_ms >= 1:
        answer["cpuMs"] = round(cpu_ms)
    if "threw" not in answer and "died" not in answer:
        try:
            answer["result"] = plain(result)
        except Exception as error:
            answer.update(died="limit", detail=describe_error(error))
    return answer
