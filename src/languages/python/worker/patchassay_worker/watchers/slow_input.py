"""Tells where an input spends its time, when the verifier asks for that with `profiles`."""

from __future__ import annotations

import json
import re
import signal
import traceback
from collections import defaultdict
from time import process_time
from types import FrameType
from typing import Any

from ..watch import Watcher

INTERVAL_SECONDS = 0.005
MOST_FRAMES = 30


def spot_at(top: FrameType) -> dict[str, Any]:
    named = [top.f_globals.get(name) for name in top.f_code.co_names] + list(top.f_locals.values())
    codes = [frame.f_code for frame, _line in traceback.walk_stack(top)][:MOST_FRAMES]
    return {
        "patterns": [str(value.pattern) for value in named if isinstance(value, re.Pattern)],
        "stack": [{"name": code.co_name, "file": code.co_filename, "line": code.co_firstlineno} for code in codes],
    }


class Profiler(Watcher):
    def __init__(self) -> None:
        self.seconds: dict[str, float] = defaultdict(float)
        self.sampled_at = 0.0
        signal.signal(signal.SIGPROF, self.sample)

    def sample(self, _signal: int, frame: FrameType | None) -> None:
        # By time, not by count: a long native call is sampled only once.
        if frame:
            self.seconds[json.dumps(spot_at(frame))] += process_time() - self.sampled_at
        self.sampled_at = process_time()

    def before(self) -> None:
        self.seconds.clear()
        self.sampled_at = process_time()
        signal.setitimer(signal.ITIMER_PROF, INTERVAL_SECONDS, INTERVAL_SECONDS)

    def after(self) -> Any:
        signal.setitimer(signal.ITIMER_PROF, 0)
        return json.loads(max(self.seconds, key=self.seconds.__getitem__, default="null"))


def start(options: dict[str, Any]) -> Watcher:
    return Profiler() if options.get("profiles") else Watcher()
