"""Answers the verifier's requests."""

from __future__ import annotations

import faulthandler
import json
import os
import signal
import traceback
from time import monotonic
from typing import Any, NoReturn

from .answer import answer_for, on_alarm
from .coverage import covering
from .load import load
from .plain import describe_error
from .watch import start_watchers

FLUSH_EVERY_SECONDS = 0.005


def serve(requests: int, replies: int) -> NoReturn:
    for descriptor in (requests, replies):
        os.set_blocking(descriptor, True)
        os.set_inheritable(descriptor, False)
    lines = os.fdopen(requests, "rb")
    channel = os.fdopen(replies, "wb")

    def send(**reply: Any) -> None:
        channel.write(json.dumps(reply).encode() + b"\n")
        channel.flush()

    def fail(why: str) -> NoReturn:
        send(failed=why)
        os._exit(1)

    briefing = json.loads(lines.readline())
    is_traced = briefing["watch"].get("crash", {}).get("isOwn", False)
    if is_traced:
        faulthandler.enable(all_threads=False)
    watchers = start_watchers(briefing["watch"])
    try:
        call = load(briefing["entry"]["call"], briefing["entry"]["name"])
    except BaseException as error:
        traceback.print_exc()
        fail(f"did not load: {describe_error(error)}")
    for watcher in watchers.values():
        watcher.loaded()
    signal.signal(signal.SIGALRM, on_alarm)
    send(ready=True)

    for request in map(json.loads, lines):
        start = flushed = monotonic()
        careful = request["careful"]
        answers: list[dict[str, Any]] = []
        covered: list[str] = []
        with covering(briefing["cover"] if request["cover"] else [], covered):
            for value in request["inputs"]:
                now = monotonic()
                if answers and (careful or now - flushed > FLUSH_EVERY_SECONDS):
                    send(answers=answers)
                    answers, flushed = [], now
                if (now - start) * 1000 > request["withinMs"]:
                    break
                if (
                    "reset" in briefing
                    and not request["keepsState"]
                    and (status := os.system(briefing["reset"]))
                ):
                    fail(f"could not be reset: `reset` exited with status {status >> 8}")
                timeout_seconds = request["timeoutMs"] / 1000 if careful else 0
                answers.append(answer_for(call, value, timeout_seconds, watchers, is_traced))
                # Code that was stopped halfway may have left anything behind. The verifier starts a new worker.
                if answers[-1].get("died") == "hang":
                    break
        send(answers=answers, done=True, covered=covered)
    # Threads that the probe started must not keep the sandbox alive.
    os._exit(0)
